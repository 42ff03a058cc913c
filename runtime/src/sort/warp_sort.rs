//! Sorts segments of up to [`MAX_LEN`] keys in registers, each with a warp or a sub-warp, by a
//! [`SortingNetwork`](warp::SortingNetwork).

use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard::{Guard, GuardArgs, is_hopeless, is_spared};
use crate::sort::common::pairs::{Pairs, PairsArgs, store_striped};
use crate::sort::common::segments::{SegmentMap, Segments};

const THREADS: usize = 128;
const ITEMS_PER_THREAD: usize = 16;
const WARP: usize = warp::SIZE as usize;
const WARPS: usize = THREADS / WARP;
/// Longer segments are left as they are.
pub const MAX_LEN: usize = ITEMS_PER_THREAD * WARP;
/// A warp takes ragged segments for about this many tiles, so that neighbours can fill each.
const RAGGED_TILES: usize = 4;
/// The most blocks for each multiprocessor of a sort that will likely be spared.
const FALLBACK_BLOCKS: usize = 24;
/// The slots that a warp's items take in shared memory.
const SLOTS: usize = MAX_LEN + MAX_LEN / WARP;

/// Whether any of the segments may be short enough.
pub fn has_work(segments: Segments) -> bool {
    segments.longest() <= MAX_LEN || segments.are_ragged()
}

/// With a `verdict`, it is an [attempt](crate::sort::common::guard).
pub fn sort_keys<K: UnsignedInt>(
    keys: &mut Slice<K>,
    codec: Codec<K>,
    verdict: Option<&mut Slice<u32>>,
    segments: Segments,
) -> Result<()> {
    let (dev, (per_warp, blocks)) = (&keys.device().clone(), share_out(segments));
    let sort =
        if segments.are_ragged() { warp_sort_keys::<K, true> } else { warp_sort_keys::<K, false> };
    sort(segments.map(), per_warp, codec, GuardArgs::of(codec, verdict), keys)
        .launch(dev, Grid::new(blocks, THREADS))
}

/// `W` is twice as wide as `K`. With the `verdict` of an attempt, it may be spared.
pub fn sort_pairs<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt>(
    pairs: &mut PairsArgs<K, V>,
    codec: Codec<K>,
    verdict: Option<&Slice<u32>>,
    segments: Segments,
) -> Result<()> {
    let (dev, (per_warp, mut blocks)) = (&pairs.device().clone(), share_out(segments));
    if verdict.is_some() {
        blocks = blocks.min(FALLBACK_BLOCKS * dev.limits().multiprocessors as usize);
    }
    let sort = if segments.are_ragged() || verdict.is_some() {
        warp_sort_pairs::<K, W, V, true>
    } else {
        warp_sort_pairs::<K, W, V, false>
    };
    sort(segments.map(), per_warp, codec, verdict, pairs.reborrow())
        .launch(dev, Grid::new(blocks, THREADS))
}

/// How many segments each warp takes, a power of two, and the blocks for that.
fn share_out(segments: Segments) -> (u32, usize) {
    let typical = match segments {
        Segments::Equal { len, .. } => len,
        Segments::Ragged { len, .. } => len / segments.count() / RAGGED_TILES,
    };
    let per_warp = warp::SIZE / sub_warp_size(typical);
    (per_warp, segments.count().div_ceil(per_warp as usize * WARPS))
}

/// The lanes that share a segment of this length.
#[device]
fn sub_warp_size(len: usize) -> u32 {
    (len.min(MAX_LEN) as u32).div_ceil(ITEMS_PER_THREAD as u32).next_power_of_two()
}

#[kernel(threads = THREADS)]
fn warp_sort_keys<K: UnsignedInt, const RAGGED: bool>(
    segments: SegmentMap<'_>,
    per_warp: u32,
    codec: Codec<K>,
    mut guard: Option<Guard<'_, K>>,
    keys: &mut [K],
) {
    let staging = &mut shared::array::<[K; SLOTS], WARPS>()[warp::id() as usize];
    if is_hopeless(&guard) {
        return;
    }
    WarpTile::for_each_of_warp::<RAGGED>(segments, per_warp, |tile| {
        let keys = &mut keys[tile.start..][..tile.len];
        load_striped(keys, staging);
        if let Some(guard) = &mut guard {
            let mut varying = K::ZERO;
            tile.for_each(|_, at| varying |= staging[slot(at)] ^ keys[0]);
            if warp::any(guard.shows_ties(varying)) {
                return guard.abandon();
            }
        }

        let mut items = [K::MAX; ITEMS_PER_THREAD];
        tile.for_each(|i, at| items[i] = codec.encode(staging[slot(at)]));
        warp::SortingNetwork::for_flat_grid().sort_in_warp(&mut items, tile.lanes);
        tile.for_each(|i, at| staging[slot(at)] = codec.decode(items[i]));
        warp::sync();
        store_striped::<K, WARP, ITEMS_PER_THREAD>(keys, warp::lane(), |at| staging[slot(at)]);
    });
}

/// Sorts each key with its slot in the low bits, so that no two are equal and ties keep their order.
#[kernel(threads = THREADS)]
fn warp_sort_pairs<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt, const RAGGED: bool>(
    segments: SegmentMap<'_>,
    per_warp: u32,
    codec: Codec<K>,
    verdict: Option<&[u32]>,
    mut pairs: Pairs<'_, K, V>,
) {
    let own_warp = warp::id() as usize;
    let keys = &mut shared::array::<[K; SLOTS], WARPS>()[own_warp];
    let values = &mut shared::array::<[V; SLOTS], WARPS>()[own_warp];
    let origins = &mut shared::array::<[u16; SLOTS], WARPS>()[own_warp];
    if is_spared(verdict) {
        return;
    }
    WarpTile::for_each_of_warp::<RAGGED>(segments, per_warp, |tile| {
        let WarpTile { start, len, .. } = tile;
        match pairs.unsorted_values() {
            Some(unsorted) => load_striped(&unsorted[start..][..len], values),
            None => tile
                .for_each(|_, at| values[slot(at)] = V::cast_from(at as u32 - tile.segment_start)),
        }
        load_striped(&pairs.unsorted_keys()[start..][..len], keys);

        let mut items = [W::MAX; ITEMS_PER_THREAD];
        tile.for_each(|i, at| {
            items[i] = (codec.rank(keys[slot(at)]).cast::<W>() << K::BITS) | W::cast_from(slot(at));
        });
        warp::SortingNetwork::for_flat_grid().sort_in_warp(&mut items, tile.lanes);
        tile.for_each(|i, at| origins[slot(at)] = items[i].cast());
        warp::sync();

        let origin = |at: usize| origins[slot(at)] as usize;
        pairs.write_keys::<WARP, ITEMS_PER_THREAD>((start, len), warp::lane(), |at| {
            keys[origin(at)]
        });
        pairs.write_values::<WARP, ITEMS_PER_THREAD>((start, len), warp::lane(), |at| {
            values[origin(at)]
        });
    });
}

/// Neighbouring segments that a warp sorts at once, and this thread's blocked part of one.
#[derive(Clone, Copy, DeviceType)]
struct WarpTile {
    start: usize,
    len: usize,
    /// The size of the sub-warp that each segment has.
    lanes: u32,
    // The rest count from `start`.
    segment_start: u32,
    first: u32,
    segment_end: u32,
}

#[device]
impl WarpTile {
    /// Visits tiles that cover the short ones of this warp's segments. Without `RAGGED`, they are equal, and the
    /// grid has a warp for each tile.
    fn for_each_of_warp<const RAGGED: bool>(
        segments: SegmentMap,
        per_warp: u32,
        mut visit: impl FnMut(Self),
    ) {
        let mut first = thread::global_id() / WARP * per_warp as usize;
        #[unroll(1)]
        while first < segments.count {
            let count = (segments.count - first).min(per_warp as usize) as u32;
            if !RAGGED {
                let lane_bits = warp::SIZE.ilog2() - per_warp.trailing_zeros();
                return visit(Self::new(count, lane_bits, |i| {
                    (first + i as usize) * segments.longest
                }));
            }
            Self::for_each_among(segments, (first, count), &mut visit);
            first += thread::global_count() / WARP * per_warp as usize;
        }
    }

    /// The same for `count` segments of any lengths.
    fn for_each_among(
        segments: SegmentMap,
        (first, count): (usize, u32),
        visit: &mut impl FnMut(Self),
    ) {
        let start_of = |i: u32| segments.start(first + i.min(count) as usize);
        let len = start_of(warp::lane() + 1) - start_of(warp::lane());
        let own_bits = if len > MAX_LEN { u32::MAX } else { sub_warp_size(len).trailing_zeros() };
        let mut left = warp::ballot(len > 0 && len <= MAX_LEN);
        #[unroll(1)]
        while left != 0 {
            let next = left.trailing_zeros();
            let (taken, lane_bits) = Self::most_segments(next, own_bits);
            visit(Self::new(taken, lane_bits, |i| start_of(next + i)));
            warp::sync();
            left &= u32::MAX.unbounded_shl(next + taken);
        }
    }

    /// The most segments from lane `first`'s on that fit one tile, and the logarithm of the lanes that each
    /// then gets. This lane's segment needs `own_bits`.
    fn most_segments(first: u32, own_bits: u32) -> (u32, u32) {
        let mut best = (0, 0);
        #[unroll]
        for lane_bits in 0..const { warp::SIZE.ilog2() + 1 } {
            let too_long = warp::ballot(own_bits > lane_bits) >> first;
            let count =
                too_long.trailing_zeros().min(warp::SIZE >> lane_bits).min(warp::SIZE - first);
            if count > best.0 {
                best = (count, lane_bits);
            }
        }
        best
    }

    /// For `count` segments, of which number `i` starts at `start_of(i)`.
    fn new(count: u32, lane_bits: u32, start_of: impl Fn(u32) -> usize) -> Self {
        let (start, segment) = (start_of(0), warp::lane() >> lane_bits);
        let offset = |i: u32| (start_of(i.min(count)) - start) as u32;
        let (segment_start, segment_end, lanes) =
            (offset(segment), offset(segment + 1), 1 << lane_bits);
        let first = segment_start + (warp::lane() & (lanes - 1)) * ITEMS_PER_THREAD as u32;
        Self { start, len: offset(count) as usize, lanes, segment_start, first, segment_end }
    }

    /// Visits this thread's items, with the number of each and its position in the tile.
    fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        let count = self.segment_end.saturating_sub(self.first);
        #[unroll]
        for i in 0..ITEMS_PER_THREAD {
            if (i as u32) < count {
                visit(i, (self.first + i as u32) as usize % MAX_LEN);
            }
        }
    }
}

/// Where a position of the tile is in shared memory. The padding avoids bank conflicts.
#[device]
fn slot(at: usize) -> usize {
    (at as u32 + at as u32 / warp::SIZE) as usize
}

/// Copies a warp's items to shared memory.
#[device]
fn load_striped<T: UnsignedInt>(items: &[T], staging: &mut [T; SLOTS]) {
    let lane = warp::lane() as usize;
    let own = &items[lane.min(items.len())..];
    #[unroll]
    for i in 0..ITEMS_PER_THREAD {
        staging[slot(lane + i * WARP)] = if i * WARP < own.len() { own[i * WARP] } else { T::ZERO };
    }
    warp::sync();
}
