//! The leaf sort of keys alone, which also decodes them.

use crate::Launch;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard::{Guard, GuardArgs, is_hopeless};
use crate::sort::common::pairs::store_striped;
use crate::sort::sample::leaf::{
    Batch, BlockSort, Leaf, LeafItems, Leaves, LeavesArgs, Location, Oversized, Task,
};
use crate::sort::sample::store::{aligned_first, store_range};
use crate::sort::sample::tuning::{LEAF_ITEMS, SMALL_BLOCK, resident_leaf_blocks};
use crate::sort::sample::work_lists::Bucket;

pub fn launch_and_grid<'a, K: UnsignedInt, const THREADS: usize>(
    (leaves, blocks): (LeavesArgs<'a, K>, usize),
    codec: Codec<K>,
    guard: Option<GuardArgs<'a, K>>,
    alternate: &'a mut Slice<K>,
    primary: &'a mut Slice<K>,
) -> (Launch<'a>, Grid) {
    let (usual, small) =
        (BlockSort::<K, THREADS>::grid(blocks), BlockSort::<K, SMALL_BLOCK>::grid(blocks));
    match leaves.batch {
        Batch::Segments | Batch::Expected => {
            (sort_key_leaves::<K, THREADS, false>(leaves, codec, guard, alternate, primary), usual)
        }
        Batch::Rest => {
            (sort_key_leaves::<K, THREADS, true>(leaves, codec, guard, alternate, primary), usual)
        }
        Batch::SmallSegments => (
            sort_key_leaves::<K, SMALL_BLOCK, false>(leaves, codec, guard, alternate, primary),
            small,
        ),
        Batch::Small => (
            sort_key_leaves::<K, SMALL_BLOCK, true>(leaves, codec, guard, alternate, primary),
            small,
        ),
    }
}

/// A block for each leaf writes its range of the result, in `primary`.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks(size_of::<K>(), THREADS), starts_early)]
fn sort_key_leaves<K: UnsignedInt, const THREADS: usize, const STRIDES: bool>(
    mut leaves: Leaves<'_, K>,
    codec: Codec<K>,
    mut guard: Option<Guard<'_, K>>,
    alternate: &mut [K],
    primary: &mut [K],
) {
    let counters = shared::slice::<u32>(BlockSort::<K, THREADS>::COUNTERS);
    let items = shared::slice::<K>(BlockSort::<K, THREADS>::ITEMS);
    let mut sorter = BlockSort::<K, THREADS>::new(counters, items);
    if is_hopeless(&guard) {
        return;
    }
    leaves.for_each::<STRIDES>(|leaves, leaf, id| {
        if matches!(leaf.task, Task::Copy | Task::Fill) {
            return store_unsorted::<K, THREADS>(leaf, codec, alternate, primary);
        }
        let Leaf { start, alternate_start, len, location, .. } = leaf;
        let input = if location == Location::Alternate {
            &alternate[alternate_start..]
        } else {
            &primary[start..]
        };
        let own = LeafItems::<K, THREADS>::load(&input[..len as usize]);
        if let Some(guard) = &mut guard
            && location == Location::Input
        {
            let (first, mut varying) = (input[0], K::ZERO);
            own.for_each(|_, key| varying |= key ^ first);
            if guard.refuses_tile(varying) {
                return;
            }
        }
        let encoding = if location == Location::Input { codec } else { Codec::identity() };
        sorter.sort(&own.encoded(encoding), len as u32);

        // A part of an oversized bucket goes to the alternate buffer.
        let Leaf { start, alternate_start, len, task, first_part, .. } = leaves.get_again(id);
        let output = if task == Task::SortPart {
            &mut alternate[alternate_start..]
        } else {
            &mut primary[start..]
        };
        let output = &mut output[..len as usize];
        let first = aligned_first::<THREADS>(mem::address(output) / size_of::<K>());
        store_striped::<K, THREADS, LEAF_ITEMS>(output, first, |i| codec.decode(sorter.items[i]));
        if task == Task::SortPart {
            let oversized = &mut leaves.oversized[first_part as usize];
            finish_part::<K, THREADS>(oversized, codec, sorter.items, alternate, primary);
        }
    });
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
