//! The leaf sort of keys alone, which also decodes them.

use crate::Launch;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::pairs::store_striped;
use crate::sort::sample::leaf::{
    DistributionSort, Leaf, Leaves, LeavesArgs, Location, Oversized, Task,
};
use crate::sort::sample::plan::Plan;
use crate::sort::sample::store::{aligned_first, store_range};
use crate::sort::sample::striped::Striped;
use crate::sort::sample::tuning::{LEAF_ITEMS, resident_leaf_blocks};
use crate::sort::sample::work_lists::{Bucket, for_each_of_block};

pub fn launch_and_grid<'a, K: UnsignedInt, const THREADS: usize>(
    plan: &Plan,
    leaves: LeavesArgs<'a, K>,
    codec: Codec<K>,
    alternate: &'a mut Slice<K>,
    primary: &'a mut Slice<K>,
) -> (Launch<'a>, Grid) {
    let grid = DistributionSort::<K, THREADS>::grid(plan.expected_leaves());
    (sort_key_leaves::<K, THREADS>(leaves, codec, alternate, primary), grid)
}

/// A block for each leaf writes its range of the result, in `primary`.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks(size_of::<K>(), THREADS), starts_early)]
fn sort_key_leaves<K: UnsignedInt, const THREADS: usize>(
    mut leaves: Leaves<'_, K>,
    codec: Codec<K>,
    alternate: &mut [K],
    primary: &mut [K],
) {
    let bins = shared::slice::<u32>(DistributionSort::<K, THREADS>::BINS);
    let items = shared::slice::<K>(DistributionSort::<K, THREADS>::ITEMS);
    let mut sorter = DistributionSort::<K, THREADS>::new(bins, items);

    // The usual leaves have a fast path of their own, where the rarer cases do not take its registers.
    let first = block::idx().x;
    let listed = if leaves.list.is_some() { leaves.count() } else { 0 };
    let is_finished = first < listed
        && try_finish(leaves.get(first as usize), codec, &mut sorter, alternate, primary);
    if is_finished && first + grid::dim().x >= leaves.count_again() {
        return;
    }

    // Whatever the loop shared with that path would be spilled there too, so it gets new values.
    for_each_of_block(block::sync_or(is_finished) as u32, leaves.count_again(), |id| {
        let leaf = leaves.get(id);
        if matches!(leaf.task, Task::Copy | Task::Fill) {
            store_unsorted::<K, THREADS>(leaves.get(id), codec, alternate, primary);
            return;
        }
        sort(leaf, codec, &mut sorter, alternate, primary);
        if leaf.task == Task::SortPart {
            let oversized = leaves.bucket_of_part(id);
            finish_part::<K, THREADS>(oversized, codec, sorter.items, alternate, primary);
        }
    });
}

/// Gives whether the leaf was uniform or needed no sorting, and is now done. Otherwise it is left as it
/// was.
#[device]
fn try_finish<K: UnsignedInt, const THREADS: usize>(
    leaf: Leaf<K>,
    codec: Codec<K>,
    sorter: &mut DistributionSort<K, THREADS>,
    alternate: &[K],
    primary: &mut [K],
) -> bool {
    let Leaf { start, alternate_start, len, location, task, .. } = leaf;
    if matches!(task, Task::Copy | Task::Fill) {
        store_unsorted::<K, THREADS>(leaf, codec, alternate, primary);
        return true;
    }
    let len = len as usize;
    let is_sorted = (location == Location::Alternate) & (task == Task::SortUniform)
        && sorter
            .try_sort_uniform(&Striped::load(&alternate[alternate_start..][..len]), len as u32);
    if is_sorted {
        let (output, first) = (&mut primary[start..][..len], aligned_first::<THREADS>(start));
        store_striped::<K, THREADS, LEAF_ITEMS>(output, first, |i| codec.decode(sorter.items[i]));
    }
    is_sorted
}

/// Sorts any leaf into the result, or a part of an oversized bucket into the alternate buffer.
#[device]
fn sort<K: UnsignedInt, const THREADS: usize>(
    leaf: Leaf<K>,
    codec: Codec<K>,
    sorter: &mut DistributionSort<K, THREADS>,
    alternate: &mut [K],
    primary: &mut [K],
) {
    let Leaf { start, alternate_start, len, location, task, .. } = leaf;
    let input = if location == Location::Alternate {
        &alternate[alternate_start..]
    } else {
        &primary[start..]
    };
    let encoding = if location == Location::Input { codec } else { Codec::identity() };
    let items = Striped::load(&input[..len as usize]).encoded(encoding);
    let output = if task == Task::SortPart {
        &mut alternate[alternate_start..]
    } else {
        &mut primary[start..]
    };
    let output = &mut output[..len as usize];
    sorter.sort(&items, len as u32);
    let first = aligned_first::<THREADS>(mem::address(output) / size_of::<K>());
    store_striped::<K, THREADS, LEAF_ITEMS>(output, first, |i| codec.decode(sorter.items[i]));
}

/// Writes the result of a leaf that needs no sorting.
#[device]
fn store_unsorted<K: UnsignedInt, const THREADS: usize>(
    leaf: Leaf<K>,
    codec: Codec<K>,
    alternate: &[K],
    primary: &mut [K],
) {
    let Leaf { start, alternate_start, len, location, task, key, .. } = leaf;
    let output = &mut primary[start..][..len as usize];
    if task == Task::Fill {
        store_range::<K, THREADS>(output, start, |_, _| codec.decode(key));
    } else if location == Location::Alternate {
        let items = &alternate[alternate_start..][..output.len()];
        store_range::<K, THREADS>(output, start, |i, _| codec.decode(items[i]));
    } else if codec.changes_bits() {
        store_range::<K, THREADS>(output, start, |i, items| codec.decode(items[i]));
    }
}

/// Merges the parts of an oversized bucket into the result, if this block has sorted the last.
#[device]
fn finish_part<K: UnsignedInt, const THREADS: usize>(
    oversized: &mut Oversized,
    codec: Codec<K>,
    staging: &mut [K],
    alternate: &[K],
    primary: &mut [K],
) {
    if oversized.finish_part() {
        let Bucket { start, len, alternate_start, .. } = oversized.bucket;
        let (parts, output) = (&alternate[alternate_start..][..len], &mut primary[start..][..len]);
        oversized.merge::<K, THREADS>(parts, codec, staging, |from, to| output[to] = parts[from]);
    }
}
