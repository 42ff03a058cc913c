//! Merging two sorted slices.
//!
//! Each block makes one tile of the result. A search along the merge path finds the *split* at either end of it:
//! how many elements before there come from the first slice. The block merges what lies between in shared memory.

mod entry;
mod kernel;

use std::cmp::Ordering;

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
const SEARCH_LANES: usize = 4;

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
    let found = split::<T, SEARCH_LANES>(slices, tile * tile_len, &before);
    if tile < splits.len() && thread::global_id().is_multiple_of(SEARCH_LANES) {
        splits[tile] = found;
    }
}

/// How many of the merge's first `count` elements come from the first slice.
#[device]
fn split<T: DeviceData, const LANES: usize>(
    [first, second]: [&[T]; 2],
    count: usize,
    before: &impl Fn(T, T) -> bool,
) -> usize {
    let count = count.min(first.len() + second.len());
    let least = count.saturating_sub(second.len());
    let is_among = |more: usize| !before(second[count - least - more - 1], first[least + more]);
    least + warp::partition_point::<LANES>(count.min(first.len()) - least, is_among)
}
