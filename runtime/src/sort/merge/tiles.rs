//! How segments are cut into tiles, and the tiles shared out among blocks.

use super::tuning::{THREADS, TileSize, max_small_tiles, max_tiny_tiles};
use crate::Result;
use crate::host::{Arena, Suballocation};
use crate::prelude::*;
use crate::sort::common::segments::{SegmentMap, Segments};

/// Sorted runs that a pass merges into one.
pub const WAYS: usize = 4;

/// Segments fall into size classes by the threads that they need: 1, 2, 4 and so on. Those of more
/// than one tile are in the last class, `LONG`.
const CLASSES: usize = LONG + 1;
const LONG: usize = THREADS.ilog2() as usize + 1;

#[derive(Clone, Copy, DeviceType)]
pub struct Tiling {
    items_per_thread: usize,
    tile_len: usize,
    longest: usize,
    /// Of the longest segment. Tile `t` of segment `s` has the number `s * tiles_per_segment + t`.
    tiles_per_segment: usize,
}

/// The part of a segment that a block or a group sorts. Positions are in the whole slice.
#[derive(Clone, Copy, DeviceType)]
pub struct Tile {
    pub start: usize,
    pub len: u32,
    /// The tiles before this one in its segment.
    pub index: usize,
    pub segment_end: usize,
    /// The merge passes that its segment takes in all.
    pub passes: u32,
    pub full_len: usize,
}

/// The tiles of ragged segments, which the device lists class by class, from the longest segments on.
pub struct RaggedTiles {
    numbers: Suballocation<usize>,
    /// The tiles of each class, and then as many of them as have been listed.
    counts: Suballocation<[usize; CLASSES]>,
}

/// The tiles of a sort.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct TileList<'a> {
    tiling: Tiling,
    segments: SegmentMap<'a>,
    /// These two are those of [`RaggedTiles`].
    numbers: Option<&'a [usize]>,
    counts: Option<&'a [[usize; CLASSES]]>,
}

/// The sizes of the tiles that are sorted, and of those that the passes make. Smaller ones pay if they
/// are few and take no more passes.
pub fn sizes<E>(segments: Segments, limits: &Limits) -> (TileSize, TileSize) {
    use TileSize::{Large, Small, Tiny};

    let Segments::Equal { len, count } = segments else { return (Large, Large) };
    let [large, small] =
        [Large, Small].map(|size| Tiling::new(segments, size.items_per_thread::<E>()));
    if small.items_per_thread == large.items_per_thread
        || len * count > max_small_tiles(limits) * small.tile_len
        || small.passes(len) > large.passes(len)
    {
        return (Large, Large);
    }
    let quarters = count * small.quartered().tiles_per_segment;
    (Small, if quarters <= max_tiny_tiles(limits) { Tiny } else { Small })
}

impl RaggedTiles {
    pub fn new(scratch: &mut Arena, tiling: Tiling, segments: Segments) -> Self {
        let most = segments.count().min(tiling.longest / 2) + tiling.tiles_per_segment;
        Self { numbers: scratch.take(most), counts: scratch.take(2) }
    }

    pub fn list(&mut self, tiling: Tiling, segments: Segments) -> Result<()> {
        let (dev, Self { numbers, counts }) = (&self.counts.device().clone(), self);
        counts.clear()?;
        count_tiles(segments.map(), tiling, counts).launch(dev, segments.count())?;
        list_tiles(segments.map(), tiling, counts, numbers).launch(dev, segments.count())
    }
}

impl Tiling {
    pub fn new(segments: Segments, items_per_thread: usize) -> Self {
        // A thread loads only one run's part of a tile, so each further part can waste a thread.
        // A multiple of eight keeps the tiles of 4-byte items aligned to memory's sectors.
        let tile_len = (THREADS - (WAYS - 1)) / 8 * 8 * items_per_thread;
        let longest = segments.longest();
        Self { items_per_thread, tile_len, longest, tiles_per_segment: longest.div_ceil(tile_len) }
    }

    /// The tiling whose first pass would make this one's tiles.
    pub fn quartered(self) -> Self {
        let tile_len = self.tile_len / WAYS;
        Self { tile_len, tiles_per_segment: self.longest.div_ceil(tile_len), ..self }
    }

    pub fn list<'a>(
        self,
        segments: Segments<'a>,
        ragged: Option<&'a RaggedTiles>,
    ) -> TileListArgs<'a> {
        let (numbers, counts) = ragged.map(|tiles| (&*tiles.numbers, &*tiles.counts)).unzip();
        TileListArgs { tiling: self, segments: segments.map(), numbers, counts }
    }

    /// The most blocks that sorting all tiles can take.
    pub fn sorting_blocks(self, segments: Segments) -> usize {
        match segments {
            Segments::Equal { len, count } => {
                (count * self.tiles_per_segment).div_ceil(THREADS / threads_of(self.class(len)))
            }
            // But for those of one thread, a segment fills at least half of what its threads can hold.
            Segments::Ragged { len, .. } => {
                segments.count().min(len / 2) / THREADS + self.long_tiles(segments) + CLASSES
            }
        }
    }

    /// The most tiles that the long segments can have.
    pub fn long_tiles(self, segments: Segments) -> usize {
        match segments {
            Segments::Equal { count, .. } => count * self.tiles_per_segment,
            Segments::Ragged { .. } => 2 * self.tiles_per_segment,
        }
    }

    pub fn most_passes(self) -> u32 {
        self.passes(self.longest)
    }
}

/// The threads that sort a tile of this class.
#[device]
fn threads_of(class: usize) -> usize {
    THREADS.min(1 << class)
}

#[device]
impl TileList<'_> {
    /// The tile that this thread helps to sort, which may be empty, and how many threads do.
    pub fn own(self) -> (Tile, u32) {
        let (mut block, mut first) = (block::idx().x as usize, 0);
        let (mut class, mut count) = (self.tiling.class(self.tiling.longest), self.long_count());
        if let Some(counts) = self.counts {
            #[unroll]
            for i in 0..CLASSES {
                (class, count) = (LONG - i, counts[0][LONG - i]);
                let blocks = (count * threads_of(class)).div_ceil(THREADS);
                if block < blocks || class == 0 {
                    break;
                }
                (block, first) = (block - blocks, first + count);
            }
        }
        let threads = threads_of(class);
        let i = (block * THREADS + thread::idx().x as usize) >> threads.trailing_zeros();
        (if i < count { self.get(first + i) } else { self.tiling.empty_tile() }, threads as u32)
    }

    /// If so, whole blocks may have no tile.
    pub fn is_ragged(self) -> bool {
        self.counts.is_some()
    }

    /// A tile of the long segments, or an empty one beyond those.
    pub fn long(self, i: usize) -> Tile {
        if i < self.long_count() { self.get(i) } else { self.tiling.empty_tile() }
    }

    fn long_count(self) -> usize {
        self.counts
            .map_or(self.segments.count * self.tiling.tiles_per_segment, |counts| counts[0][LONG])
    }

    fn get(self, i: usize) -> Tile {
        let Tiling { tile_len, tiles_per_segment, .. } = self.tiling;
        let number = if let Some(numbers) = self.numbers { numbers[i] } else { i };
        // A division is a good part of a short block's time.
        let segment = if number < tiles_per_segment { 0 } else { number / tiles_per_segment };
        let index = number - segment * tiles_per_segment;
        let (segment_start, segment_end) =
            (self.segments.start(segment), self.segments.start(segment + 1));
        let start = segment_start + index * tile_len;
        let len = (segment_end - start).min(tile_len) as u32;
        let passes = self.tiling.passes(segment_end - segment_start);
        Tile { start, len, index, segment_end, passes, full_len: tile_len }
    }
}

#[device]
impl Tiling {
    fn passes(self, segment_len: usize) -> u32 {
        if segment_len <= self.tile_len {
            return 0;
        }
        // The doublings that make a tile as long as the segment, without a division.
        let nearly = self.tile_len.leading_zeros() - segment_len.leading_zeros();
        (nearly + (self.tile_len << nearly < segment_len) as u32).div_ceil(WAYS.ilog2())
    }

    fn class(self, segment_len: usize) -> usize {
        if segment_len > self.tile_len {
            return LONG;
        }
        segment_len.div_ceil(self.items_per_thread).next_power_of_two().ilog2() as usize
    }

    fn empty_tile(self) -> Tile {
        Tile { start: 0, len: 0, index: 0, segment_end: 0, passes: 0, full_len: self.tile_len }
    }

    /// The class and the number of tiles of this thread's segment, if it has one that needs sorting.
    fn own_segment(self, segments: SegmentMap) -> Option<(usize, usize)> {
        let segment = thread::global_id();
        let len = if segment < segments.count {
            segments.start(segment + 1) - segments.start(segment)
        } else {
            0
        };
        (len >= 2).then(|| (self.class(len), len.div_ceil(self.tile_len)))
    }
}

/// A thread for each segment counts the tiles of each class.
#[kernel]
fn count_tiles(segments: SegmentMap<'_>, tiling: Tiling, counts: &mut [[usize; CLASSES]]) {
    let Some((class, tiles)) = tiling.own_segment(segments) else { return };
    reserve(&mut counts[0][class], class, tiles);
}

/// A thread for each segment lists its tiles, together.
#[kernel]
fn list_tiles(
    segments: SegmentMap<'_>,
    tiling: Tiling,
    counts: &mut [[usize; CLASSES]],
    numbers: &mut [usize],
) {
    let Some((class, tiles)) = tiling.own_segment(segments) else { return };
    let in_class = reserve(&mut counts[1][class], class, tiles);
    let first = counts[0][class + 1..].iter().sum::<usize>() + in_class;
    for index in 0..tiles {
        numbers[first + index] = thread::global_id() * tiling.tiles_per_segment + index;
    }
}

/// Adds a segment's `tiles` to the count of its class, and gives the earlier count.
#[device]
fn reserve(count: &mut usize, class: usize, tiles: usize) -> usize {
    // Segments of one tile can be many, so a warp makes one atomic addition for each class of them.
    let peers = warp::match_any(if class == LONG { CLASSES + thread::global_id() } else { class });
    let (leader, mut first) = (peers.trailing_zeros(), 0);
    if warp::lane() == leader {
        first = atomic::add(count, tiles * peers.count_ones() as usize);
    }
    warp::shuffle(first, leader) + (peers & warp::lanes_below()).count_ones() as usize
}
