//! Sorts equal segments of 32-bit keys without values, each in the registers of a group of threads,
//! with a [`SortingNetwork`](warp::SortingNetwork).
//!
//! A segment takes as long as the next power of two, so a long one must nearly fill that.

use super::warp_sort;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard::{Guard, GuardArgs, is_hopeless};
use crate::sort::common::segments::Segments;
use crate::{Limits, Result};

const WARP: usize = warp::SIZE as usize;
/// Threads in a block, unless one segment needs twice as many.
const BLOCK: usize = 128;
/// The longest segment that this sort takes when it is the only one.
const MAX_SINGLE_LEN: usize = 4096;
/// The keys that a thread holds: few, unless a segment is too long for that.
const FEW: usize = 32;
const MANY: usize = 64;
/// The keys in the widest load.
const VECTOR: usize = 4;

pub fn suits(segments: Segments, limits: &Limits) -> bool {
    let Segments::Equal { len, count } = segments else { return false };
    let padded = len.next_power_of_two();
    if count == 1 || len <= warp_sort::MAX_LEN {
        return len > FEW && len <= MAX_SINGLE_LEN;
    }
    len > padded / 8 * 7
        && padded <= 2 * BLOCK * MANY
        && staging_len(padded / MANY, MANY) * size_of::<u32>() <= limits.shared_bytes_per_block
}

/// With a `verdict`, it is an [attempt](crate::sort::common::guard).
pub fn sort(
    keys: &mut Slice<u32>,
    codec: Codec<u32>,
    verdict: Option<&mut Slice<u32>>,
    len: usize,
) -> Result<()> {
    if len <= BLOCK * FEW {
        launch::<BLOCK, FEW>(keys, codec, verdict, len)
    } else if len <= BLOCK * MANY {
        launch::<BLOCK, MANY>(keys, codec, verdict, len)
    } else {
        launch::<{ 2 * BLOCK }, MANY>(keys, codec, verdict, len)
    }
}

fn launch<const THREADS: usize, const N: usize>(
    keys: &mut Slice<u32>,
    codec: Codec<u32>,
    verdict: Option<&mut Slice<u32>>,
    len: usize,
) -> Result<()> {
    let (dev, group) = (&keys.device().clone(), len.next_power_of_two() / N);
    let grid = Grid::new((keys.len() / len).div_ceil(THREADS / group), THREADS)
        .shared_bytes(staging_len(THREADS, N) * size_of::<u32>());
    let guard = GuardArgs::of(codec, verdict);
    register_sort::<THREADS, N>(len as u32, group as u32, codec, guard, keys).launch(dev, grid)
}

/// The slots in shared memory for the keys of these threads. Padding after each thread's keys avoids
/// bank conflicts.
#[device]
fn staging_len(threads: usize, keys_per_thread: usize) -> usize {
    threads * (keys_per_thread + VECTOR)
}

/// Each `group` of threads sorts a segment of `len` keys, with `N` in each thread.
#[kernel(threads = THREADS, min_blocks = 32_768 / N / THREADS)]
fn register_sort<const THREADS: usize, const N: usize>(
    len: u32,
    group: u32,
    codec: Codec<u32>,
    guard: Option<Guard<'_, u32>>,
    keys: &mut [u32],
) {
    let staging = shared::slice::<u32>(staging_len(THREADS, N));
    let me = thread::idx().x as usize;
    // This thread's slots, in the blocked and in the warp-striped arrangement.
    let blocked = staging_len(me, N);
    let striped =
        |i: usize| staging_len(me / WARP * WARP + i * WARP / N, N) + i * WARP % N + me % WARP;
    let block_len = (THREADS >> group.trailing_zeros()) * len as usize;
    let keys = &mut keys[block::idx().x as usize * block_len..];
    let tile = Tile::<THREADS, N> { len, group, keys: keys.len().min(block_len) as u32 };
    if is_hopeless(&guard) {
        return;
    }

    let mut items = [codec.decode(u32::MAX); N];
    tile.for_each(keys, |i, key| items[i] = *key);
    if let Some(mut guard) = guard {
        let (first, mut varying) = (keys[0], 0);
        tile.for_each(keys, |i, _| varying |= items[i] ^ first);
        if guard.refuses_tile(varying) {
            return;
        }
    }
    items = std::array::from_fn(|i| codec.encode(items[i]));
    // A group may start with its keys in any order, so only a warp with several groups must transpose.
    if N == FEW && group < warp::SIZE {
        #[unroll]
        for i in 0..N {
            staging[striped(i)] = items[i];
        }
        warp::sync();
        items = mem::load(staging, blocked);
        warp::sync();
    }
    warp::SortingNetwork::for_flat_grid().sort_in_block(&mut items, group, staging);
    mem::store(staging, blocked, items);
    warp::sync();
    tile.for_each(keys, |i, key| *key = codec.decode(staging[striped(i)]));
}

/// A block's segments of `len` keys, each padded to what a `group` of threads holds.
#[derive(Clone, Copy, DeviceType)]
struct Tile<const THREADS: usize, const N: usize> {
    len: u32,
    group: u32,
    /// The keys of all the segments.
    keys: u32,
}

#[device]
impl<const THREADS: usize, const N: usize> Tile<THREADS, N> {
    /// Visits this thread's keys in the warp-striped arrangement, skipping the padding.
    fn for_each(self, keys: &mut [u32], mut visit: impl FnMut(usize, &mut u32)) {
        let me = thread::idx().x as usize;
        let first = me / WARP * WARP * N + me % WARP;
        if self.keys as usize == THREADS * N {
            let own = &mut keys[first..][..=(N - 1) * WARP];
            #[unroll]
            for i in 0..N {
                visit(i, &mut own[i * WARP]);
            }
            return;
        }
        let (keys, padded) = (&mut keys[..self.keys as usize], self.group * N as u32);
        #[unroll]
        for i in 0..N {
            let slot = (first + i * WARP) as u32;
            let within = slot & (padded - 1);
            let at = ((slot >> padded.trailing_zeros()) * self.len + within) as usize;
            if (within < self.len) & (at < keys.len()) {
                visit(i, &mut keys[at]);
            }
        }
    }
}
