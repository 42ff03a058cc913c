//! Sample sort of 32- and 64-bit keys, from the most significant end.
//!
//! A *segment* is a range of items too long for one block to sort. A *level* splits every segment
//! into at most 256 buckets, moving the items between the keys' memory and a spare copy:
//!
//! 1. [`choose`] sorts a sample of the segment, picks its bucket function and cuts it into *tiles*.
//! 2. [`count`] counts each tile's items by bucket.
//! 3. [`place`] gives each bucket its range, and files it as a segment or, if it is short, a *leaf*.
//! 4. [`scatter`] moves each tile's items to their buckets.
//!
//! Then [`finish`] sorts each leaf in one block. The work [`lists`] stay on the device and the
//! launches depend only on the length, so the host never waits, and no block waits for another.
//! The sample decides the speed, never the result.

mod block_sort;
mod choose;
mod count;
mod finish;
mod hand;
mod line;
mod lists;
mod place;
mod plan;
mod scatter;
#[cfg(test)]
mod tests;
mod windows;

use std::hash::{BuildHasher, RandomState};

use super::codec::Codec;
use super::tuning::{NARROW_BLOCK, WIDE_BLOCK, WIDE_BLOCK_SHARED_BYTES};
use crate::num::UnsignedInt;
use crate::{Grid, Result, Slice};
use block_sort::BlockSort;
use plan::{Plan, Scratch};

/// Sorts with the widest blocks that the device has room for. A thread holds `N` items of a tile.
pub fn sort<K: UnsignedInt, const N: usize>(keys: &mut Slice<K>, codec: Codec<K>) -> Result<()> {
    if keys.device().limits().shared_bytes_per_block >= WIDE_BLOCK_SHARED_BYTES {
        run::<K, WIDE_BLOCK, N>(keys, codec, &Plan::new(keys.len(), WIDE_BLOCK, N))
    } else {
        run::<K, NARROW_BLOCK, N>(keys, codec, &Plan::new(keys.len(), NARROW_BLOCK, N))
    }
}

fn run<K: UnsignedInt, const THREADS: usize, const N: usize>(
    keys: &mut Slice<K>,
    codec: Codec<K>,
    plan: &Plan,
) -> Result<()> {
    let dev = &keys.device().clone();
    let Scratch { spare, lengths, segments, splits, buckets, tiles, tile_counts, labels, leaves } =
        &mut Scratch::<K>::allocate(dev, plan)?;
    let grid = |blocks: usize| Grid::new(blocks, THREADS);
    let sorting = |blocks| grid(blocks).shared_bytes(BlockSort::<K, THREADS>::SHARED_BYTES);
    let staging = |blocks| grid(blocks).shared_bytes(THREADS * N * size_of::<K>());
    // An input built against a known seed could force the last resort.
    let seed = RandomState::new().hash_one(());

    place::file_input(keys.len(), plan.leaf_limit(0), lengths, segments, leaves)
        .launch(dev, Grid::new(1, 1))?;
    let (mut from, mut to) = (&mut *keys, &mut **spare);
    for (level, step) in plan.levels().enumerate() {
        let codec = if level == 0 { codec } else { Codec::identity() };
        let leaf_limit = plan.leaf_limit(level + 1);
        choose::choose_splits::<K, THREADS, N>(
            from, codec, level, step.goal, seed, segments, lengths, splits, buckets, tiles,
        )
        .launch(dev, sorting(step.segments))?;
        count::count_tiles::<K, THREADS, N>(
            from,
            codec,
            level,
            lengths,
            splits,
            tiles,
            buckets,
            tile_counts,
            labels,
        )
        .launch(dev, grid(step.tiles))?;
        place::place_buckets(level, leaf_limit, splits, buckets, lengths, segments, leaves)
            .launch(dev, Grid::new(step.segments, lists::BUCKETS))?;
        scatter::scatter_tiles::<K, THREADS, N>(
            from,
            codec,
            level,
            lengths,
            splits,
            tiles,
            tile_counts,
            labels,
            buckets,
            to,
        )
        .launch(dev, staging(step.tiles))?;
        (from, to) = (to, from);
    }
    finish::sort_leaves::<K, THREADS>(spare, codec, lengths, leaves, keys)
        .launch(dev, sorting(plan.expected_leaves()))
}
