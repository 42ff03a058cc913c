//! After the levels, for keys alone: sorting each leaf, and turning its items back into keys.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::pairs::write_share;
use crate::sort::sample::block_sort::BlockSort;
use crate::sort::sample::hand::{Hand, me};
use crate::sort::sample::lists::{FILL, Jobs, Leaf, Lengths, SORT};
use crate::sort::sample::windows::WINDOW;
use crate::sort::sample::write::{first_place, write_range};
use crate::sort::tuning::resident_leaf_blocks;

/// A block for each leaf writes its range of `keys`.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks(size_of::<K>(), THREADS))]
pub fn sort_leaves<K: UnsignedInt, const THREADS: usize>(
    spare: &mut [K],
    codec: Codec<K>,
    lengths: &[Lengths],
    leaves: &[Leaf<K>],
    keys: &mut [K],
) {
    let bins = shared::slice::<u32>(BlockSort::<K, THREADS>::BINS);
    let items = shared::slice::<K>(BlockSort::<K, THREADS>::ITEMS);
    let mut sorter = BlockSort::<K, THREADS>::new(bins, items);
    let mut jobs = Jobs::among(lengths[0].leaves);
    while let Some(id) = jobs.take() {
        let Leaf { start, len, moves, task, value } = leaves[id];
        let range = &mut keys[start..][..len];
        if task == FILL {
            write_range::<K, THREADS>(range, start, |_, _| codec.decode(value));
        } else if task == SORT && len <= THREADS * WINDOW {
            let source = if moves % 2 == 1 { &spare[start..][..len] } else { &*range };
            let encoding = if moves == 0 { codec } else { Codec::identity() };
            sorter.sort(&Hand::deal(source).encoded(encoding), len as u32);
            let first = first_place::<THREADS>(start);
            write_share::<K, THREADS, WINDOW>(range, first, |i| codec.decode(sorter.items[i]));
        } else {
            let spare = &mut spare[start..][..len];
            if task == SORT {
                sort_in_global_memory::<K, THREADS>(if moves % 2 == 1 { spare } else { range });
            }
            if moves % 2 == 1 {
                write_range::<K, THREADS>(range, start, |i, _| codec.decode(spare[i]));
            } else if codec.changes_bits() {
                write_range::<K, THREADS>(range, start, |i, range| codec.decode(range[i]));
            }
        }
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
