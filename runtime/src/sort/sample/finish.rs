//! After the levels: sorting each leaf, and turning its items back into keys.

use super::block_sort::BlockSort;
use super::hand::{Hand, me};
use super::lists::{CONSTANT, Jobs, Leaf, Lengths};
use super::windows::WINDOW;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::tuning::resident_leaf_blocks;

/// A block for each leaf writes its range of `keys`.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks::<K>())]
pub fn sort_leaves<K: UnsignedInt, const THREADS: usize>(
    spare: &mut [K],
    codec: Codec<K>,
    lengths: &[Lengths],
    leaves: &[Leaf<K>],
    keys: &mut [K],
) {
    let bins = shared::slice::<u32>(BlockSort::<K, THREADS>::BINS);
    let items = shared::slice::<K>(BlockSort::<K, THREADS>::ITEMS);
    let mut sorter = BlockSort::<K, THREADS> { bins, items };
    let mut jobs = Jobs::among(lengths[0].leaves);
    while let Some(id) = jobs.take() {
        let Leaf { start, len, moves, value } = leaves[id];
        let range = &mut keys[start..][..len];
        if moves == CONSTANT {
            write_keys::<K, THREADS>(range, start, codec, |_| value);
        } else if len <= THREADS * WINDOW {
            let source = if moves % 2 == 1 { &spare[start..][..len] } else { &*range };
            let encoding = if moves == 0 { codec } else { Codec::identity() };
            sorter.sort(&Hand::deal(source, encoding), len as u32);
            write_sorted::<K, THREADS>(sorter.items, start, codec, range);
        } else {
            let items = &mut spare[start..][..len];
            if moves % 2 == 0 {
                write_keys::<K, THREADS>(items, start, Codec::identity(), |i| range[i]);
                block::sync();
            }
            sort_in_global_memory::<K, THREADS>(items);
            write_keys::<K, THREADS>(range, start, codec, |i| items[i]);
        }
    }
}

/// The first place that this thread writes of a range at `start`, so that its warp stores whole
/// cache lines. It goes on in steps of `THREADS`.
#[device]
fn first_place<const THREADS: usize>(start: usize) -> u32 {
    (me() as u32).wrapping_sub(start as u32 % 32) % THREADS as u32
}

/// [`write_keys`] for a leaf in shared memory, unrolled.
#[device]
fn write_sorted<K: UnsignedInt, const THREADS: usize>(
    items: &[K],
    start: usize,
    codec: Codec<K>,
    range: &mut [K],
) {
    let (first, len) = (first_place::<THREADS>(start), range.len());
    let mine = &mut range[len - (len as u32).saturating_sub(first) as usize..];
    #[unroll]
    for i in 0..WINDOW {
        if i * THREADS >= mine.len() {
            break;
        }
        mine[i * THREADS] = codec.decode(items[first as usize + i * THREADS]);
    }
}

/// Fills `range`, which is at `start` of all the keys.
#[device]
fn write_keys<K: UnsignedInt, const THREADS: usize>(
    range: &mut [K],
    start: usize,
    codec: Codec<K>,
    item: impl Fn(usize) -> K,
) {
    let mut i = first_place::<THREADS>(start) as usize;
    #[unroll(2)]
    while i < range.len() {
        range[i] = codec.decode(item(i));
        i += THREADS;
    }
}

/// The last resort, for a leaf that is still too long after the spare level, which takes a run of
/// wildly unlucky samples: a bitonic network, in which the items past the end count as the largest.
#[device]
fn sort_in_global_memory<K: UnsignedInt, const THREADS: usize>(items: &mut [K]) {
    let mut run = 1;
    while run < items.len() {
        let mut gap = run;
        while gap > 0 {
            let partner_bits = if gap == run { 2 * gap - 1 } else { gap };
            for i in (me()..items.len()).step_by(THREADS) {
                let j = i ^ partner_bits;
                if i < j && j < items.len() && items[j] < items[i] {
                    items.swap(i, j);
                }
            }
            block::sync();
            gap /= 2;
        }
        run *= 2;
    }
}
