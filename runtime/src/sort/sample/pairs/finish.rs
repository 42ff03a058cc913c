//! After the levels: sorting each leaf stably, and writing its keys and values.

use super::tags::TagSort;
use super::widest;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::pairs::{PairMap, write_share};
use crate::sort::sample::block_sort::BlockSort;
use crate::sort::sample::hand::{Hand, me};
use crate::sort::sample::lists::{Jobs, Leaf, Lengths, SORT};
use crate::sort::sample::windows::WINDOW;
use crate::sort::sample::write::{first_place, write_range};
use crate::sort::tuning::resident_leaf_blocks;

pub const fn shared_bytes<K, V, const THREADS: usize>() -> usize {
    TagSort::<THREADS>::STAGED * widest::<K, V>() + BlockSort::<u32, THREADS>::SHARED_BYTES
}

/// A block for each leaf writes its range of the result.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks(size_of::<(K, V)>(), THREADS))]
pub fn sort_leaves_stably<K: UnsignedInt, V: UnsignedInt, const THREADS: usize>(
    codec: Codec<K>,
    numbered: bool,
    lengths: &[Lengths],
    leaves: &[Leaf<K>],
    spare_keys: &mut [K],
    spare_values: &mut [V],
    source: &[K],
    keys: &mut [K],
    values: &mut [V],
    widened: &mut [u64],
) {
    let stage = shared::slice::<u64>(TagSort::<THREADS>::STAGED * const { widest::<K, V>() } / 8);
    let bins = shared::slice::<u32>(BlockSort::<u32, THREADS>::BINS);
    let tags = shared::slice::<u32>(BlockSort::<u32, THREADS>::ITEMS);
    let mut sorter = TagSort::<THREADS> { tags: BlockSort::new(bins, tags) };
    let mut pairs = PairMap { source, keys, values, widened };
    let mut jobs = Jobs::among(lengths[0].leaves);
    while let Some(id) = jobs.take() {
        let Leaf { start, len, moves, task, .. } = leaves[id];
        let in_spare = moves % 2 == 1;
        if task != SORT || len > THREADS * WINDOW {
            let spare = (&mut spare_keys[start..][..len], &mut spare_values[start..][..len]);
            finish_in_global_memory::<K, V, THREADS>(leaves[id], codec, spare, &mut pairs);
            continue;
        }

        let moved_keys = if in_spare { &*spare_keys } else { &*pairs.keys };
        let own_keys = if moves == 0 { pairs.unsorted_keys() } else { moved_keys };
        let hand = Hand::<K, THREADS, WINDOW>::deal(&own_keys[start..][..len]);
        let exact = sorter.start(&hand, len as u32, codec, mem::cast_mut(stage));
        // The values load while the tags are sorted.
        let hand = if numbered && moves == 0 {
            hand.map(|at, _| V::cast_from(at))
        } else {
            Hand::deal(&(if in_spare { &*spare_values } else { &*pairs.values })[start..][..len])
        };
        sorter.complete(len as u32, exact, codec, mem::cast(stage));

        let first = first_place::<THREADS>(start);
        if pairs.sorts_keys() {
            let (range, staged) = (&mut pairs.keys[start..][..len], mem::cast::<u64, K>(stage));
            write_share::<K, THREADS, WINDOW>(range, first, |i| staged[sorter.origin(i)]);
            block::sync();
        }
        let staged = mem::cast_mut::<u64, V>(stage);
        hand.lay_down(staged);
        block::sync();
        pairs.write_values::<THREADS, WINDOW>((start, len), first, |i| staged[sorter.origin(i)]);
    }
}

/// Copies a leaf that needs no sorting to the result. The last resort, for a leaf that is still too
/// long after the spare level, first sorts it by merging back and forth.
#[device]
fn finish_in_global_memory<K: UnsignedInt, V: UnsignedInt, const THREADS: usize>(
    leaf: Leaf<K>,
    codec: Codec<K>,
    spare: (&mut [K], &mut [V]),
    pairs: &mut PairMap<K, V>,
) {
    let Leaf { start, len, .. } = leaf;
    let sorts_keys = pairs.sorts_keys();
    let home = (&mut pairs.keys[start..][..len], &mut pairs.values[start..][..len]);
    let mut in_spare = leaf.moves % 2 == 1;
    let (mut from, mut to) = if in_spare { (spare, home) } else { (home, spare) };
    let mut run = 1;
    while leaf.task == SORT && run < len {
        for i in (me()..len).step_by(THREADS) {
            let at = merged_place(from.0, codec, run, i);
            (to.0[at], to.1[at]) = (from.0[i], from.1[i]);
        }
        block::sync();
        mem::swap(&mut from, &mut to);
        (in_spare, run) = (!in_spare, 2 * run);
    }

    if in_spare && sorts_keys {
        write_range::<K, THREADS>(to.0, start, |i, _| from.0[i]);
    }
    if !pairs.widened.is_empty() {
        let range = &mut pairs.widened[start..][..len];
        write_range::<u64, THREADS>(range, start, |i, _| from.1[i].cast());
    } else if in_spare {
        write_range::<V, THREADS>(to.1, start, |i, _| from.1[i]);
    }
}

/// Where key `i` goes when neighbouring sorted runs of `run` keys are merged.
#[device]
fn merged_place<K: UnsignedInt>(keys: &[K], codec: Codec<K>, run: usize, i: usize) -> usize {
    let (left, own) = (i & !(2 * run - 1), codec.rank(keys[i]));
    let (middle, right) = (keys.len().min(left + run), keys.len().min(left + 2 * run));
    if i < middle {
        i + keys[middle..right].partition_point(|&key| codec.rank(key) < own)
    } else {
        i - run + keys[left..middle].partition_point(|&key| codec.rank(key) <= own)
    }
}
