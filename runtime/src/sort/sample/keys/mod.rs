//! The sample sort of keys alone. Equal keys cannot be told apart, so no step has to be stable.
//!
//! The first level encodes the keys, and the leaf sort decodes them.

mod leaf_sort;
mod scatter;

use std::ops::Range;

use self::scatter::GuardArgs;
use super::level::Pass;
use super::partition::Partitioner;
use super::plan::{Plan, Policy};
use super::tuning::{self, NARROW_BLOCK, SHORT_TILE_ITEMS, WIDE_BLOCK, WIDE_BLOCK_SHARED_BYTES};
use crate::num::UnsignedInt;
use crate::sort::common::codec::Codec;
use crate::sort::common::pairs::{DoubleBufferArgs, PairsArgs};
use crate::sort::common::scratch::HasScratch;
use crate::sort::common::segments::Segments;
use crate::sort::radix::{self, Turn};
use crate::sort::warp_sort;
use crate::{Result, Slice};

/// Sorts each segment, at least as far as its `ranks`, with the widest blocks that the device has
/// shared memory for. A thread holds `N` items of a tile, or `M` of the radix sort's.
///
/// The codec may have ties only if they are in ignored bits, and the keys are one long segment.
pub fn sort<K: UnsignedInt, const N: usize, const M: usize>(
    keys: &mut Slice<K>,
    codec: Codec<K>,
    segments: Segments,
    ranks: Range<usize>,
) -> Result<()> {
    if segments.longest() <= warp_sort::MAX_LEN {
        return warp_sort::sort_keys(keys, codec, segments);
    }
    let (dev, len) = (&keys.device().clone(), keys.len());
    let fits_wide = dev.limits().shared_bytes_per_block >= WIDE_BLOCK_SHARED_BYTES;
    let threads = if fits_wide { WIDE_BLOCK } else { NARROW_BLOCK };
    let run = if fits_wide { run::<K, WIDE_BLOCK, N, M> } else { run::<K, NARROW_BLOCK, N, M> };

    let tile_len = threads * tuning::key_tile_items(len, N);
    let plan = Plan::new(len, segments, Policy { threads, tile_len, is_stable: false });
    plan.execute(dev, size_of::<K>(), |plan, has_scratch| {
        run((plan, has_scratch), keys, codec, segments, &ranks)
    })
}

pub(super) fn run<K: UnsignedInt, const THREADS: usize, const N: usize, const M: usize>(
    (plan, has_scratch): (&Plan, &mut HasScratch),
    keys: &mut Slice<K>,
    codec: Codec<K>,
    segments: Segments,
    ranks: &Range<usize>,
) -> Result<()> {
    let (dev, len) = (&keys.device().clone(), keys.len());
    let turn = if codec.has_ties() { Turn::FirstOfTwo } else { Turn::First };
    let radix_plan = plan
        .radix_passes
        .map(|passes| radix::Plan::new(len, size_of::<K>(), M, dev.limits()).in_turn(turn, passes));
    let (mut alternates, mut partitioner, mut radix) = dev.scratch(|scratch| {
        let (alternates, radix) = (
            scratch.take::<K>(plan.alternates_len()),
            radix_plan.map(|plan| radix::Sorter::new(scratch, plan, codec)),
        );
        (alternates, Partitioner::new(scratch, plan, segments), radix)
    })?;
    *has_scratch = HasScratch(true);
    let (ignored_bits, codec) = (codec.ignored_bits(), codec.without_ties());
    let scatter = if plan.tile_len() <= THREADS * SHORT_TILE_ITEMS {
        scatter::launch::<K, THREADS, SHORT_TILE_ITEMS>
    } else {
        scatter::launch::<K, THREADS, N>
    };
    let (batches, leaf_sort) = (partitioner.batches(), leaf_sort::launch_and_grid::<K, THREADS>);
    if plan.has_levels() {
        // If these kernels failed to load after the levels, the keys would be left half moved.
        for batch in batches.clone() {
            leaf_sort(partitioner.leaves(batch), codec, &mut alternates, keys).0.prepare(dev)?;
        }
    }
    let radix_sort = |radix: &mut radix::Sorter<K>,
                      keys: &mut Slice<K>,
                      alternates: &mut Slice<K>| {
        let (primary, alternate_values) = (PairsArgs::of_keys(keys), &mut *dev.uninit(0)?);
        let buffers = DoubleBufferArgs { primary, alternate_keys: alternates, alternate_values };
        radix.sort::<K, u32, false, M>(buffers)
    };

    if let Some(radix) = &mut radix {
        radix.probe(keys)?;
        radix_sort(radix, keys, &mut alternates)?;
    }
    partitioner.enqueue_segments()?;
    if warp_sort::has_work(segments) {
        warp_sort::sort_keys(keys, codec, segments)?;
    }
    for level in plan.levels() {
        let (input, mut output) = level.route(keys, &mut alternates);
        let codec = if level.depth == 0 { codec } else { Codec::identity() };
        let is_due = radix.as_mut().filter(|_| level.is_root).map(|radix| &mut *radix.is_due);
        partitioner.select_splitters::<THREADS>(level, &input, codec, is_due.as_deref(), None)?;
        let guard = is_due
            .filter(|_| turn == Turn::FirstOfTwo)
            .map(|is_due| GuardArgs { ignored_bits, is_due });
        scatter(partitioner.scatter(level, Pass::Counting), codec, guard, &input, &mut output)?;
        partitioner.enqueue_buckets(level, ranks)?;
        scatter(partitioner.scatter(level, Pass::Exact), codec, None, &input, &mut output)?;
    }
    for batch in batches {
        let (launch, grid) = leaf_sort(partitioner.leaves(batch), codec, &mut alternates, keys);
        launch.launch(dev, grid)?;
    }
    if let Some(radix) = &mut radix
        && radix.takes_last_turn()
    {
        radix_sort(radix, keys, &mut alternates)?;
    }
    Ok(())
}
