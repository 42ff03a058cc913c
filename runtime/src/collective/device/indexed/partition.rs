//! Stable partitions: a filter that also writes the rest.
//!
//! Into two slices, that takes one pass. In one slice, where the rest starts is known only when every element has
//! been tested. So a first pass counts, and the second then needs no look-back.

use crate::Result;
use crate::collective::block::{LookBack, TileStatus};
use crate::collective::device::filter::{Packed, copy_what_fits, count_earlier, write_what_fits};
use crate::collective::device::tile::Tile;
use crate::collective::device::tuning::{resident_blocks, with_tile_shape};
use crate::prelude::*;

/// The most blocks that count. Each takes a *span* of neighbouring tiles.
const MAX_SPANS: usize = 512;
/// Without a look-back to wait for, so few blocks keep a multiprocessor's loads going.
const RESIDENT_BLOCKS: usize = 4;

/// # Partitions
///
/// Both parts keep their order.
///
/// # Errors
///
/// If lengths or devices differ, memory is short, or the elements have more than 256 bytes.
#[expect(clippy::missing_errors_doc, reason = "the `impl` gives them")]
impl<T: DeviceData> Slice<T> {
    /// All the elements, with those first for which `keep` is true, and the number of those. It waits for the device.
    /// It reads the slice twice, and `keep` must say the same both times.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let x = Device::auto()?.upload(&[3, 1, 4, 1, 5])?;
    /// let (parts, large) = x.partition(device_fn!(|x: i32| x > 3))?;
    /// assert_eq!((parts.to_vec()?, large), (vec![4, 5, 3, 1, 1], 2));
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn partition(&self, keep: impl DeviceFn<fn(T) -> bool>) -> Result<(Buffer<T>, usize)> {
        let _one_call = self.device().transaction();
        let mut parts = self.device().uninit(self.len())?;
        let count = self.scalar(|count| self.partition_into(&mut parts, count, keep))?;
        Ok((parts, count))
    }

    /// Queues a [`partition`](Self::partition) into a slice of this length, and leaves the number of elements that
    /// passed in `count`, a slice of one element.
    pub fn partition_into(
        &self,
        parts: &mut Slice<T>,
        count: &mut Slice<usize>,
        keep: impl DeviceFn<fn(T) -> bool>,
    ) -> Result<()> {
        self.expect_output(parts, self.len())?;
        self.count_into(count, |count| {
            with_tile_shape!(Elements[T], into_one::<T>(self, keep, parts, count))
        })
    }

    /// A [`filter_into`](Self::filter_into) that also writes as many of the other elements as fit in `rest`. It
    /// reads the slice once.
    pub fn partition_apart_into(
        &self,
        kept: &mut Slice<T>,
        rest: &mut Slice<T>,
        count: &mut Slice<usize>,
        keep: impl DeviceFn<fn(T) -> bool>,
    ) -> Result<()> {
        self.expect_any_output(kept)?;
        self.expect_any_output(rest)?;
        self.count_into(count, |count| {
            with_tile_shape!(Elements[T], into_two::<T>(self, keep, [kept, rest], count))
        })
    }
}

fn into_two<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &Slice<T>,
    keep: impl DeviceFn<fn(T) -> bool>,
    [kept, rest]: [&mut Slice<T>; 2],
    count: &mut Slice<usize>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<usize>(items, |status, grid| {
        partition_apart::<T, WARPS, WIDTH, ROWS>(items, keep, status, kept, rest, count)
            .launch(items.device(), grid)
    })
}

fn into_one<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &Slice<T>,
    keep: impl DeviceFn<fn(T) -> bool>,
    parts: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    let (dev, tiles) = (items.device(), Tile::<WARPS, WIDTH, ROWS>::count(items.len()));
    let each = tiles.div_ceil(if dev.is_gpu() { MAX_SPANS } else { 4 });
    let spans =
        Spans { tiles: tiles as u32, each: each as u32, count: tiles.div_ceil(each) as u32 };
    // Where the words are kept for later launches, the sums are too small to pass for stamps.
    dev.with_stamped_words(tiles, |sums, _| {
        let sums = &mut *sums.cast_mut::<usize>()?;
        count_kept::<T, WARPS, WIDTH, ROWS>(items, keep, spans, sums)
            .launch(dev, Grid::new(spans.count, WARPS * 32))?;
        partition_counted::<T, WARPS, WIDTH, ROWS>(items, keep, spans, sums, parts, count)
            .launch(dev, Grid::new(tiles, WARPS * 32))
    })
}

#[derive(Clone, Copy, DeviceType)]
struct Spans {
    tiles: u32,
    /// The tiles of each but the last.
    each: u32,
    count: u32,
}

#[device]
impl Spans {
    fn end(self, span: u32) -> u32 {
        self.tiles.min((span + 1) * self.each)
    }
}

#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<T, T>())]
fn partition_apart<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &[T],
    keep: impl Fn(T) -> bool,
    status: TileStatus<'_>,
    kept: &mut [T],
    rest: &mut [T],
    count: &mut [usize],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), items.len());
    tile.prefetch(items);
    let chunk = SplitChunk::load(tile, items, &keep);
    // SAFETY: `into_two` made the status for this grid.
    let earlier_kept = unsafe { count_earlier(look_back, tile, chunk.packed.len(), count) };
    copy_what_fits(chunk.packed.items(), kept, earlier_kept);
    chunk.write_rest(rest, chunk.start - earlier_kept);
}

/// For each tile, writes how many elements pass in its span, up to its end.
#[kernel(threads = WARPS * 32, min_blocks = RESIDENT_BLOCKS)]
fn count_kept<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &[T],
    keep: impl Fn(T) -> bool,
    spans: Spans,
    sums: &mut [usize],
) {
    let (span, mut sum) = (block::idx().x, 0);
    for number in span * spans.each..spans.end(span) {
        let mut own = 0;
        Tile::<WARPS, WIDTH, ROWS>::at(number, items.len()).read(
            items,
            |_: u32, vector: [T; WIDTH], valid: u32| {
                #[unroll]
                for i in 0..WIDTH {
                    own += ((i as u32) < valid && keep(vector[i])) as u32;
                }
            },
        );
        block::sync();
        sum += block::prefix_sum(own).1 as usize;
        if thread::idx().x == 0 {
            sums[number as usize] = sum;
        }
    }
}

#[kernel(threads = WARPS * 32, min_blocks = RESIDENT_BLOCKS, starts_early)]
fn partition_counted<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &[T],
    keep: impl Fn(T) -> bool,
    spans: Spans,
    sums: &[usize],
    parts: &mut [T],
    count: &mut [usize],
) {
    let number = block::idx().x;
    let (span, in_span) = (number / spans.each, number % spans.each);
    // Each thread adds up some spans: those before this one, and all.
    let mut own = (0, 0);
    for other in (thread::idx().x..spans.count).step_by(WARPS * 32) {
        let sum = sums[spans.end(other) as usize - 1];
        own = (own.0 + if other < span { sum } else { 0 }, own.1 + sum);
    }
    let earlier_tiles = if in_span > 0 { sums[number as usize - 1] } else { 0 };
    let counted = sums[number as usize] - earlier_tiles;
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(number, items.len());
    let of_warps = shared::array::<[usize; 2], WARPS>();
    let of_warp = [warp::reduce_add(own.0), warp::reduce_add(own.1)];
    if warp::lane() == 0 {
        of_warps[tile.own_warp() as usize] = of_warp;
    }

    tile.prefetch(items);
    let chunk = SplitChunk::load(tile, items, &keep);
    let (earlier_chunks, in_tile) = tile.scan_chunks(chunk.packed.len(), &|a: u32, b: u32| a + b);
    assert!(
        in_tile as usize == counted,
        "a partition's test has given two answers for one element"
    );
    let [earlier_spans, total] = [0, 1].map(|i| of_warps.iter().map(|sums| sums[i]).sum::<usize>());
    let earlier_kept = earlier_spans + earlier_tiles + earlier_chunks.unwrap_or(0) as usize;
    copy_what_fits(chunk.packed.items(), parts, earlier_kept);
    chunk.write_rest(parts, total + chunk.start - earlier_kept);
    if number == 0 && thread::idx().x == 0 {
        count[0] = total;
    }
}

/// A warp's chunk in shared memory: what passes from the start on, and the rest from the end backwards.
#[derive(DeviceType)]
struct SplitChunk<T: DeviceData> {
    packed: Packed<T>,
    /// In the slice.
    start: usize,
    len: u32,
}

#[device]
impl<T: DeviceData> SplitChunk<T> {
    fn load<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
        tile: Tile<WARPS, WIDTH, ROWS>,
        items: &[T],
        keep: &impl Fn(T) -> bool,
    ) -> Self {
        let (start, mut packed) = (tile.chunk_start().min(tile.len), Packed::new(tile));
        let len = (tile.len - start).min(Tile::<WARPS, WIDTH, ROWS>::CHUNK);
        tile.read(items, |position: u32, vector: [T; WIDTH], valid: u32| {
            let passes: [bool; WIDTH] =
                std::array::from_fn(|i| (i as u32) < valid && keep(vector[i]));
            let earlier_rest = position - tile.chunk_start() - packed.push_row(vector, passes);
            let mut end = len.wrapping_sub(earlier_rest);
            #[unroll]
            for i in 0..WIDTH {
                if (i as u32) < valid && !passes[i] {
                    end -= 1;
                    // SAFETY: fewer of the rest come before this element than the chunk has elements.
                    unsafe { *packed.staging.get_unchecked_mut(end as usize) = vector[i] };
                }
            }
        });
        Self { packed, start: tile.start + start as usize, len }
    }

    /// A barrier must have come after the load.
    fn write_rest(&self, to: &mut [T], first: usize) {
        // SAFETY: it is called only with ranks among the rest, which are fewer than `len`.
        let element = |rank: u32| unsafe {
            *self.packed.staging.get_unchecked((self.len - 1 - rank) as usize)
        };
        write_what_fits(self.len - self.packed.len(), element, to, first);
    }
}
