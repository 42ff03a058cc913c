//! The sample sort of keys alone. Equal keys cannot be told apart, so no step has to be stable.

mod finish;
mod scatter;

use std::ops::Range;

use super::block_sort::BlockSort;
use super::plan::Plan;
use super::splitter::Splitter;
use super::windows::WINDOW;
use crate::num::UnsignedInt;
use crate::sort::codec::Codec;
use crate::sort::lanes::Lanes;
use crate::sort::short;
use crate::sort::tuning::{NARROW_BLOCK, SMALL_BLOCK, WIDE_BLOCK, WIDE_BLOCK_SHARED_BYTES};
use crate::{Grid, Launch, Result, Slice};

/// Sorts with the widest blocks that the device has room for. A thread holds `N` items of a tile.
pub fn sort<K: UnsignedInt, const N: usize>(
    keys: &mut Slice<K>,
    codec: Codec<K>,
    lanes: Lanes,
    ranks: Range<usize>,
) -> Result<()> {
    let (dev, len) = (keys.device().clone(), keys.len());
    let plan = |threads| Plan::new(len, lanes, threads, N);
    if lanes.longest() <= short::LONGEST {
        short::sort_keys(keys, codec, lanes)
    } else if dev.limits().shared_bytes_per_block >= WIDE_BLOCK_SHARED_BYTES {
        dev.run_prepared(|| {
            run::<K, WIDE_BLOCK, N>(&plan(WIDE_BLOCK), keys, codec, lanes, ranks.clone())
        })
    } else {
        dev.run_prepared(|| {
            run::<K, NARROW_BLOCK, N>(&plan(NARROW_BLOCK), keys, codec, lanes, ranks.clone())
        })
    }
}

pub(super) fn run<K: UnsignedInt, const THREADS: usize, const N: usize>(
    plan: &Plan,
    keys: &mut Slice<K>,
    codec: Codec<K>,
    lanes: Lanes,
    ranks: Range<usize>,
) -> Result<()> {
    let dev = &keys.device().clone();
    let mut spare = dev.uninit::<K>(plan.capacities().moved)?;
    let mut splitter = Splitter::new(dev, plan, lanes, ranks)?;
    let leaf_sort = if lanes.longest() <= SMALL_BLOCK * WINDOW {
        leaf_sort::<K, SMALL_BLOCK>
    } else {
        leaf_sort::<K, THREADS>
    };
    // Without this kernel, the levels would leave the keys half moved.
    leaf_sort(plan, &splitter, &mut spare, codec, keys).0.prepare(dev)?;
    if short::are_among(lanes) {
        short::sort_keys(keys, codec, lanes)?;
    }

    let (mut from, mut to) = (&mut *keys, &mut *spare);
    for level in plan.levels() {
        let codec = if level.number == 0 { codec } else { Codec::identity() };
        splitter.split::<THREADS, THREADS, N>(level, from, codec)?;
        let Splitter { lengths, splits, tiles, tile_counts, labels, buckets, .. } = &mut splitter;
        let grid = Grid::new(level.tiles, THREADS).shared_bytes(THREADS * N * size_of::<K>());
        scatter::scatter_tiles::<K, THREADS, N>(
            from,
            codec,
            level.number,
            lengths,
            splits,
            tiles,
            tile_counts,
            labels,
            buckets,
            to,
        )
        .launch(dev, grid)?;
        (from, to) = (to, from);
    }

    let (leaves, grid) = leaf_sort(plan, &splitter, &mut spare, codec, keys);
    leaves.launch(dev, grid)
}

fn leaf_sort<'l, K: UnsignedInt, const THREADS: usize>(
    plan: &Plan,
    splitter: &'l Splitter<K>,
    spare: &'l mut Slice<K>,
    codec: Codec<K>,
    keys: &'l mut Slice<K>,
) -> (Launch<'l>, Grid) {
    let Splitter { lengths, leaves, .. } = splitter;
    let grid = Grid::new(plan.expected_leaves(), THREADS)
        .shared_bytes(BlockSort::<K, THREADS>::SHARED_BYTES);
    (finish::sort_leaves::<K, THREADS>(spare, codec, lengths, leaves, keys), grid)
}
