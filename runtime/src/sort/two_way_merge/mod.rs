//! Merging two sorted slices.
//!
//! Each block makes one tile of the result. A search along the merge path finds the *split* at either end of it:
//! how many elements before there come from the first slice. The block merges what lies between in shared memory.

mod entry;
mod kernel;

use std::cmp::Ordering;
use std::ops::Range;

use self::entry::{Entry, Item, Numbered, Position};
use self::kernel::merge_tiles;
use super::common::job::{Comparator, goes_before};
use crate::Result;
use crate::collective::device::indexed::CallSite;
use crate::prelude::*;

const THREADS: usize = 256;
/// Larger elements stay in global memory, and only their positions are merged.
const MAX_STAGED_BYTES: usize = 64;
/// Up to this many blocks find their own splits, which saves a launch but takes many more loads.
const MAX_SEARCHING_TILES: usize = 1024;
/// Otherwise this many lanes of a launch beforehand find each.
const SEARCH_LANES: usize = 2;

/// Two slices, and their merge.
#[derive(DeviceType, Arguments)]
pub struct Streams<'a, T: DeviceData> {
    pub first: &'a [T],
    pub second: &'a [T],
    pub merged: &'a mut [T],
}

pub fn keys<T: DeviceData, K: DeviceData>(
    keys: StreamsArgs<T>,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    call: CallSite,
) -> Result<()> {
    if const { size_of::<T>() <= MAX_STAGED_BYTES } {
        run::<T, K, u8, Item<T>>(keys, None, comparator, call)
    } else {
        run::<T, K, u8, Position>(keys, None, comparator, call)
    }
}

pub fn pairs<T: DeviceData, K: DeviceData, V: DeviceData>(
    keys: StreamsArgs<T>,
    values: StreamsArgs<V>,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    call: CallSite,
) -> Result<()> {
    if const { size_of::<Numbered<T>>() <= MAX_STAGED_BYTES } {
        run::<T, K, V, Numbered<T>>(keys, Some(values), comparator, call)
    } else {
        run::<T, K, V, Position>(keys, Some(values), comparator, call)
    }
}

fn run<T: DeviceData, K: DeviceData, V: DeviceData, E: Entry<T>>(
    keys: StreamsArgs<T>,
    values: Option<StreamsArgs<V>>,
    Comparator { key, compare, descending }: Comparator<
        impl DeviceFn<fn(T) -> K>,
        impl DeviceFn<fn(K, K) -> Ordering>,
    >,
    call: CallSite,
) -> Result<()> {
    let (dev, tile_len) = (keys.first.device(), THREADS * E::PER_THREAD);
    let tiles = keys.merged.len().div_ceil(tile_len);
    let mut splits = None;
    if tiles > if dev.is_gpu() { MAX_SEARCHING_TILES } else { 16 } {
        let splits = splits.insert(dev.uninit(tiles + 1)?);
        find_splits([keys.first, keys.second], key, compare, descending, tile_len, splits)
            .launch(dev, (tiles + 1) * SEARCH_LANES)?;
    }
    let (splits, grid) = (splits.as_deref(), Grid::new(tiles, THREADS));
    if descending {
        merge_tiles::<T, K, V, E, true>(keys, values, splits, key, compare, call).launch(dev, grid)
    } else {
        merge_tiles::<T, K, V, E, false>(keys, values, splits, key, compare, call).launch(dev, grid)
    }
}

#[kernel(threads = THREADS)]
fn find_splits<T: DeviceData, K: DeviceData>(
    slices: [&[T]; 2],
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    descending: bool,
    tile_len: usize,
    splits: &mut [usize],
) {
    let before = |a: T, b: T| goes_before((key(a), key(b)), &compare, descending);
    let tile = thread::global_id() / SEARCH_LANES;
    let count = (tile * tile_len).min(slices[0].len() + slices[1].len());
    let (mut range, is_among) =
        (splits_at(slices, count), |at: usize| is_among(slices, count, at, &before));
    // Every tile first probes the same few elements of both slices, so those come from the cache.
    let steps = range.start.div_ceil(tile_len)..range.end.div_ceil(tile_len);
    let step = search::<SEARCH_LANES>(steps, |step: usize| is_among(step * tile_len)) * tile_len;
    range = range.start.max(step.saturating_sub(tile_len))..range.end.min(step);
    let found = search::<SEARCH_LANES>(range, is_among);
    if tile < splits.len() && thread::global_id().is_multiple_of(SEARCH_LANES) {
        splits[tile] = found;
    }
}

/// Where the split after `count` elements of the merge can be.
#[device]
fn splits_at<T: DeviceData>([first, second]: [&[T]; 2], count: usize) -> Range<usize> {
    count.saturating_sub(second.len())..count.min(first.len())
}

/// Whether the first slice's element at an index in [`splits_at`] is among those `count`.
#[device]
fn is_among<T: DeviceData>(
    [first, second]: [&[T]; 2],
    count: usize,
    at: usize,
    before: &impl Fn(T, T) -> bool,
) -> bool {
    !before(second[count - at - 1], first[at])
}

/// The first index of `range` for which `holds` is false, which that many lanes find together.
#[device]
fn search<const LANES: usize>(range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    let Range { start, end } = range;
    start + warp::partition_point::<LANES>(end - start, |at: usize| holds(start + at))
}
