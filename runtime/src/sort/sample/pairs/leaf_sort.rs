//! The stable leaf sort: a [tag sort](super::tag_sort) finds the permutation, which the keys and then
//! the values follow through shared memory.

use super::slot_bytes;
use super::tag_sort::TagSort;
use crate::Launch;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::pairs::{DoubleBuffer, DoubleBufferArgs, Pairs, store_striped};
use crate::sort::common::striped::Striped;
use crate::sort::sample::leaf::{
    Batch, BlockSort, Leaf, LeafItems, Leaves, LeavesArgs, Location, Oversized, Task,
};
use crate::sort::sample::store::{aligned_first, store_range};
use crate::sort::sample::tuning::{LEAF_ITEMS, SMALL_BLOCK, resident_leaf_blocks};
use crate::sort::sample::work_lists::Bucket;

pub const fn shared_bytes<K, V, const THREADS: usize>() -> usize {
    TagSort::<THREADS>::POSITIONS * slot_bytes::<K, V>() + BlockSort::<u32, THREADS>::SHARED_BYTES
}

pub fn launch_and_grid<'a, K: UnsignedInt, V: UnsignedInt, const THREADS: usize>(
    (leaves, blocks): (LeavesArgs<'a, K>, usize),
    codec: Codec<K>,
    buffers: DoubleBufferArgs<'a, K, V>,
) -> (Launch<'a>, Grid) {
    let (usual, small) = (
        Grid::new(blocks, THREADS).shared_bytes(shared_bytes::<K, V, THREADS>()),
        Grid::new(blocks, SMALL_BLOCK).shared_bytes(shared_bytes::<K, V, SMALL_BLOCK>()),
    );
    match leaves.batch {
        Batch::Segments | Batch::Expected => {
            (sort_pair_leaves::<K, V, THREADS, false>(leaves, codec, buffers), usual)
        }
        Batch::Rest => (sort_pair_leaves::<K, V, THREADS, true>(leaves, codec, buffers), usual),
        Batch::SmallSegments => {
            (sort_pair_leaves::<K, V, SMALL_BLOCK, false>(leaves, codec, buffers), small)
        }
        Batch::Small => {
            (sort_pair_leaves::<K, V, SMALL_BLOCK, true>(leaves, codec, buffers), small)
        }
    }
}

/// A block for each leaf writes its range of the result.
#[kernel(threads = THREADS, min_blocks = resident_leaf_blocks(size_of::<(K, V)>(), THREADS), starts_early)]
fn sort_pair_leaves<K: UnsignedInt, V: UnsignedInt, const THREADS: usize, const STRIDES: bool>(
    mut leaves: Leaves<'_, K>,
    codec: Codec<K>,
    mut buffers: DoubleBuffer<'_, K, V>,
) {
    let staging =
        shared::slice::<u64>(TagSort::<THREADS>::POSITIONS * const { slot_bytes::<K, V>() } / 8);
    let counters = shared::slice::<u32>(BlockSort::<u32, THREADS>::COUNTERS);
    let tags = shared::slice::<u32>(BlockSort::<u32, THREADS>::ITEMS);
    let mut sorter = TagSort::<THREADS>::new(counters, tags);
    leaves.for_each::<STRIDES>(|leaves, leaf, id| {
        if leaf.task == Task::Copy {
            buffers.store_unsorted::<THREADS>(leaf);
            return;
        }

        // Sort the tags. The values load during their repair.
        let len = leaf.len as u32;
        let keys = buffers.load_keys::<THREADS>(leaf);
        let repair = sorter.start(&keys, len, codec, mem::cast_mut(staging));
        let leaf = leaves.get_again(id);
        let values = buffers.load_values::<THREADS>(leaf);
        sorter.repair(repair, len, codec, mem::cast(staging));

        // Permute the keys, and then the values.
        let leaf = leaves.get_again(id);
        let staged_keys = mem::cast::<u64, K>(staging);
        buffers.store_keys::<THREADS>(leaf, |rank| staged_keys[sorter.position(rank)]);
        let staged_values = mem::cast_mut::<u64, V>(staging);
        values.store(staged_values);
        block::sync();
        buffers.store_values::<THREADS>(leaf, |rank| staged_values[sorter.position(rank)]);

        if leaf.task == Task::SortPart {
            buffers.finish_part::<THREADS>(
                &mut leaves.oversized[leaf.first_part as usize],
                codec,
                mem::cast_mut(staging),
            );
        }
    });
}

/// The primary buffers always have `keys` and `values` here, which may be scratch.
#[device]
impl<K: UnsignedInt, V: UnsignedInt> DoubleBuffer<'_, K, V> {
    fn load_keys<const THREADS: usize>(&self, leaf: Leaf<K>) -> LeafItems<K, THREADS> {
        let keys = match (leaf.location, &self.primary.keys) {
            (Location::Alternate, _) => &self.alternate_keys[leaf.alternate_start..],
            (Location::Primary, Some(keys)) => &keys[leaf.start..],
            _ => &self.primary.unsorted_keys()[leaf.start..],
        };
        Striped::load(&keys[..leaf.len as usize])
    }

    fn load_values<const THREADS: usize>(&self, leaf: Leaf<K>) -> LeafItems<V, THREADS> {
        if self.primary.numbered && leaf.location == Location::Input {
            return Striped::from_fn(THREADS * LEAF_ITEMS, |position| V::cast_from(position));
        }
        let values = match (leaf.location, &self.primary.values) {
            (Location::Input | Location::Primary, Some(values)) => &values[leaf.start..],
            _ => &self.alternate_values[leaf.alternate_start..],
        };
        Striped::load(&values[..leaf.len as usize])
    }

    /// Stores the `key` of each rank, unless the result has no keys. If it does, it ends with a barrier.
    fn store_keys<const THREADS: usize>(&mut self, leaf: Leaf<K>, key: impl Fn(usize) -> K) {
        let output = match (leaf.task, self.primary.source, &mut self.primary.keys) {
            (Task::SortPart, _, _) => &mut self.alternate_keys[leaf.alternate_start..],
            (_, None, Some(keys)) => &mut keys[leaf.start..],
            _ => return,
        };
        let first = aligned_first::<THREADS>(leaf.start);
        store_striped::<K, THREADS, LEAF_ITEMS>(&mut output[..leaf.len as usize], first, key);
        block::sync();
    }

    fn store_values<const THREADS: usize>(&mut self, leaf: Leaf<K>, value: impl Fn(usize) -> V) {
        let (start, len) = (leaf.start, leaf.len as usize);
        if leaf.task == Task::SortPart {
            let output = &mut self.alternate_values[leaf.alternate_start..][..len];
            store_range::<V, THREADS>(output, 0, |rank, _| value(rank));
        } else {
            let first = aligned_first::<THREADS>(start);
            self.primary.write_values::<THREADS, LEAF_ITEMS>((start, len), first, value);
        }
    }

    /// Writes the result of a leaf that needs no sorting.
    fn store_unsorted<const THREADS: usize>(&mut self, leaf: Leaf<K>) {
        let Leaf { start, alternate_start, len, location, .. } = leaf;
        let (len, in_alternate) = (len as usize, location == Location::Alternate);
        let Pairs { source, keys: Some(keys), values: Some(values), widened, .. } =
            &mut self.primary
        else {
            unreachable!()
        };
        if in_alternate && source.is_none() {
            let input = &self.alternate_keys[alternate_start..];
            store_range::<K, THREADS>(&mut keys[start..][..len], start, |i, _| input[i]);
        }
        if let Some(widened) = widened {
            let input = if in_alternate {
                &self.alternate_values[alternate_start..]
            } else {
                &values[start..]
            };
            store_range::<u64, THREADS>(&mut widened[start..][..len], start, |i, _| {
                input[i].cast()
            });
        } else if in_alternate {
            let input = &self.alternate_values[alternate_start..];
            store_range::<V, THREADS>(&mut values[start..][..len], start, |i, _| input[i]);
        }
    }

    /// Merges the parts of an oversized bucket into the result, if this block has sorted the last.
    fn finish_part<const THREADS: usize>(
        &mut self,
        oversized: &mut Oversized,
        codec: Codec<K>,
        staging: &mut [K],
    ) {
        if !oversized.finish_part() {
            return;
        }
        let Bucket { start, len, alternate_start, .. } = oversized.bucket;
        let keys = &self.alternate_keys[alternate_start..][..len];
        let values = &self.alternate_values[alternate_start..][..len];
        let primary = &mut self.primary;
        oversized.merge::<K, THREADS>(keys, codec, staging, |from, to| {
            primary.write_keys::<1, 1>((start + to, 1), 0, |_| keys[from]);
            primary.write_values::<1, 1>((start + to, 1), 0, |_| values[from]);
        });
    }
}
