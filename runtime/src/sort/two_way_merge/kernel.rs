//! The kernel that merges each tile, and checks that its parts of the slices are sorted.

use std::cmp::Ordering;

use super::entry::{Entry, Window};
use super::{Streams, THREADS, is_among, search, splits_at};
use crate::collective::block::{MAX_ITEMS_PER_THREAD, MergeSort};
use crate::collective::device::indexed::CallSite;
use crate::prelude::*;
use crate::sort::common::job::goes_before;

const RESIDENT_BLOCKS: usize = 4;
/// How far ahead of its own tile a block prefetches.
const PREFETCH_TILES: usize = 64;
const TILE_BYTES: usize = 32 << 10;

#[kernel(threads = THREADS, min_blocks = RESIDENT_BLOCKS, starts_early)]
pub fn merge_tiles<
    T: DeviceData,
    K: DeviceData,
    V: DeviceData,
    E: Entry<T>,
    const DESCENDING: bool,
>(
    Streams { first, second, merged }: Streams<'_, T>,
    values: Option<Streams<'_, V>>,
    splits: Option<&[usize]>,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    call: CallSite,
) {
    let before = |a: T, b: T| goes_before((key(a), key(b)), &compare, DESCENDING);
    let (each, me) = (E::PER_THREAD, thread::idx().x);
    let start = block::id() * THREADS * each;
    let ends = [start, merged.len().min(start + THREADS * each)];
    let [from, to] = match splits {
        Some(splits) => [splits[block::id()], splits[block::id() + 1]],
        None => own_splits([first, second], ends, &before),
    };
    expect_sorted(from <= to && to - from <= ends[1] - start, call);
    let tile = Window::new([first, second], ends, [from, to]);
    let (middle, len) = (tile.first.len() as u32, (ends[1] - start) as u32);
    if let Some(splits) = splits {
        prefetch([first, second], splits, THREADS * each);
    }
    // Two threads check the pairs that straddle the tile's start.
    let (slice, at) = if me == 0 { (first, from) } else { (second, start - from) };
    let starts_sorted = me > 1 || at == 0 || at == slice.len() || !before(slice[at], slice[at - 1]);

    // SAFETY: `stage` writes all that the block reads.
    let staging =
        unsafe { shared::uninit_array::<E, { THREADS * MAX_ITEMS_PER_THREAD }, TILE_BYTES>() };
    stage(tile, staging);
    let entry_before = |a: E, b: E| before(a.item(tile), b.item(tile));
    let merge = MergeSort::<MAX_ITEMS_PER_THREAD> {
        rank: me,
        threads: THREADS as u32,
        items_per_thread: each as u32,
    };
    merge.merge(&mut staging[..len as usize], middle, &entry_before);
    block::sync();
    // The merge keeps the order within each part, so both are sorted if its result is.
    expect_sorted(starts_sorted & is_sorted::<T, E>(staging, len, &entry_before), call);

    store::<T, E, _>(staging, &mut merged[start..ends[1]], |entry: E| entry.item(tile));
    if staging[0].position().is_some()
        && let Some(Streams { first, second, merged }) = values
    {
        let values = Window::new([first, second], ends, [from, to]);
        store::<T, E, _>(staging, &mut merged[start..ends[1]], |entry: E| {
            values.get(entry.position().unwrap_or(0))
        });
    }
}

/// Starts to fetch the elements of a later tile.
#[device]
fn prefetch<T: DeviceData>([first, second]: [&[T]; 2], splits: &[usize], tile_len: usize) {
    let tile = block::id() + PREFETCH_TILES;
    if thread::idx().x == warp::SIZE && tile + 2 < splits.len() {
        let (start, from, to) = (tile * tile_len, splits[tile], splits[tile + 1]);
        // Unsorted slices can give any splits.
        if let (Some(first), Some(second)) =
            (first.get(from..to), second.get(start - from..start + tile_len - to))
        {
            mem::prefetch(first);
            mem::prefetch(second);
        }
    }
}

/// The splits at both `ends` of this block's tile, which two warps find. Passes a barrier.
#[device]
fn own_splits<T: DeviceData>(
    slices: [&[T]; 2],
    ends: [usize; 2],
    before: &impl Fn(T, T) -> bool,
) -> [usize; 2] {
    let (splits, side) = (shared::array::<usize, 2>(), warp::id() as usize);
    if side < 2 {
        let count = if side == 0 { ends[0] } else { ends[1] };
        let found =
            search::<32>(splits_at(slices, count), |at: usize| is_among(slices, count, at, before));
        if warp::lane() == 0 {
            splits[side] = found;
        }
    }
    block::sync_all();
    *splits
}

/// Fills shared memory with the tile's entries, and pads it with its last. Passes a barrier.
#[device]
fn stage<T: DeviceData, E: Entry<T>>(tile: Window<'_, T>, staging: &mut [E]) {
    let position = |i: usize| i * THREADS + thread::idx().x as usize;
    let entries = if tile.len() == THREADS * E::PER_THREAD {
        own_items::<T, E, E>(|i| {
            // SAFETY: the tile is full.
            E::of_item(unsafe { tile.get_unchecked(position(i)) }, position(i) as u32)
        })
    } else {
        own_items::<T, E, E>(|i| E::of_item(tile.get(position(i) as u32), position(i) as u32))
    };
    #[unroll]
    for i in 0..E::PER_THREAD {
        staging[position(i)] = entries[i];
    }
    block::sync_all();
}

/// Whether this thread's share of the first `len` entries is in order with the entries before.
#[device]
fn is_sorted<T: DeviceData, E: Entry<T>>(
    staging: &[E],
    len: u32,
    before: &impl Fn(E, E) -> bool,
) -> bool {
    if len < (THREADS * E::PER_THREAD) as u32 {
        return block::stride(len as usize - 1).all(|at| !before(staging[at + 1], staging[at]));
    }
    let first = thread::idx().x as usize * E::PER_THREAD;
    let (mut previous, mut falls) = (staging[first.saturating_sub(1)], false);
    #[unroll]
    for i in 0..E::PER_THREAD {
        falls |= before(staging[first + i], previous);
        previous = staging[first + i];
    }
    !falls
}

/// Writes what `element` makes of each entry.
#[device]
fn store<T: DeviceData, E: Entry<T>, U: DeviceData>(
    staging: &[E],
    to: &mut [U],
    element: impl Fn(E) -> U,
) {
    let me = thread::idx().x as usize;
    if to.len() == THREADS * E::PER_THREAD && size_of::<U>() <= 8 {
        let elements = own_items::<T, E, U>(|i| element(staging[i * THREADS + me]));
        #[unroll]
        for i in 0..E::PER_THREAD {
            to[i * THREADS + me] = elements[i];
        }
    } else {
        #[unroll(1)]
        for at in block::stride(to.len()) {
            to[at] = element(staging[at]);
        }
    }
}

/// A value for each of this thread's `E`s. Making all before storing any keeps their loads in flight.
#[device]
fn own_items<T: DeviceData, E: Entry<T>, U: DeviceData>(
    item: impl Fn(usize) -> U,
) -> [U; MAX_ITEMS_PER_THREAD] {
    let mut items = [item(0); MAX_ITEMS_PER_THREAD];
    #[unroll]
    for i in 1..E::PER_THREAD {
        items[i] = item(i);
    }
    items
}

#[device]
fn expect_sorted(is_sorted: bool, call: CallSite) {
    assert!(is_sorted, "cannot merge at {call}: a slice is not sorted in the merge's order");
}
