//! The sample sort of keys alone. Equal keys cannot be told apart, so no step has to be stable.
//!
//! The first level encodes the keys, and the leaf sort decodes them.

mod leaf_sort;
mod scatter;

use std::ops::Range;

use super::level::Pass;
use super::partition::Partitioner;
use super::plan::{Plan, Policy};
use super::tuning::{self, NARROW_BLOCK, SHORT_TILE_ITEMS, WIDE_BLOCK, WIDE_BLOCK_SHARED_BYTES};
use crate::num::UnsignedInt;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard::{ABANDONED, GuardArgs};
use crate::sort::common::job::KeysJob;
use crate::sort::common::pairs::{DoubleBufferArgs, PairsArgs};
use crate::sort::common::scratch::HasScratch;
use crate::sort::common::segments::Segments;
use crate::sort::radix::{self, Turn};
use crate::sort::warp_sort;
use crate::{Error, Result, Slice};

/// Sorts each segment, at least as far as its `ranks`, with the widest blocks that the device has
/// shared memory for. A thread holds `N` items of a tile, or `M` of the radix sort's.
///
/// The codec may have ties only in ignored bits. Unless the keys are one long segment, the sort is then an
/// attempt with this [`verdict`](crate::sort::common::guard).
pub fn sort<K: UnsignedInt, const N: usize, const M: usize>(
    KeysJob { keys, segments, ranks }: KeysJob<K>,
    codec: Codec<K>,
    mut verdict: Option<&mut Slice<u32>>,
) -> Result<()> {
    if segments.longest() <= warp_sort::MAX_LEN {
        return warp_sort::sort_keys(keys, codec, verdict, segments);
    }
    let (dev, len) = (&keys.device().clone(), keys.len());
    let fits_wide = dev.limits().shared_bytes_per_block >= WIDE_BLOCK_SHARED_BYTES;
    let threads = if fits_wide { WIDE_BLOCK } else { NARROW_BLOCK };
    let run = if fits_wide { run::<K, WIDE_BLOCK, N, M> } else { run::<K, NARROW_BLOCK, N, M> };

    let tile_len = threads * tuning::key_tile_items(len, N);
    let policy = Policy { threads, tile_len, is_stable: false, is_fallback: false };
    let plan = Plan::new(len, segments, policy);
    let mut has_started = false;
    let done = plan.execute(dev, size_of::<K>(), |plan, has_scratch| {
        let done =
            run((plan, has_scratch), keys, (codec, verdict.as_deref_mut()), segments, &ranks);
        has_started = has_scratch.0;
        done
    });
    match (done, verdict) {
        // The stable sort already has its own scratch.
        (Err(Error::OutOfMemory { .. }), Some(verdict)) if !has_started => verdict.fill(ABANDONED),
        (done, _) => done,
    }
}

pub(super) fn run<K: UnsignedInt, const THREADS: usize, const N: usize, const M: usize>(
    (plan, has_scratch): (&Plan, &mut HasScratch),
    keys: &mut Slice<K>,
    (tying, mut verdict): (Codec<K>, Option<&mut Slice<u32>>),
    segments: Segments,
    ranks: &Range<usize>,
) -> Result<()> {
    let (dev, len) = (&keys.device().clone(), keys.len());
    let turn = if tying.has_ties() { Turn::FirstOfTwo } else { Turn::First };
    let radix_plan = plan
        .radix_passes
        .map(|passes| radix::Plan::new(len, size_of::<K>(), M, dev.limits()).in_turn(turn, passes));
    let (mut alternates, mut partitioner, mut radix) = dev.scratch(|scratch| {
        let (alternates, radix) = (
            scratch.take::<K>(plan.alternates_len()),
            radix_plan.map(|plan| radix::Sorter::new(scratch, plan, tying)),
        );
        (alternates, Partitioner::new(scratch, plan, segments), radix)
    })?;
    *has_scratch = HasScratch(true);
    let codec = tying.without_ties();
    let scatter = if plan.tile_len() <= THREADS * SHORT_TILE_ITEMS {
        scatter::launch::<K, THREADS, SHORT_TILE_ITEMS>
    } else {
        scatter::launch::<K, THREADS, N>
    };
    let (batches, leaf_sort) = (partitioner.batches(), leaf_sort::launch_and_grid::<K, THREADS>);
    if plan.has_levels() {
        // If these kernels failed to load after the levels, the keys would be left half moved.
        for batch in batches.clone() {
            leaf_sort(partitioner.leaves(batch), codec, None, &mut alternates, keys)
                .0
                .prepare(dev)?;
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
    partitioner.enqueue_segments(verdict.as_ref().map(|verdict| verdict.slice(1..)).as_deref())?;
    if warp_sort::has_work(segments) {
        warp_sort::sort_keys(keys, tying, verdict.as_deref_mut(), segments)?;
    }
    for level in plan.levels() {
        let (input, mut output) = level.route(keys, &mut alternates);
        let codec = if level.depth == 0 { codec } else { Codec::identity() };
        let is_due = radix.as_mut().filter(|_| level.is_root).map(|radix| &mut *radix.is_due);
        partitioner.select_splitters::<THREADS>(level, &input, codec, is_due.as_deref(), None)?;
        let verdict =
            is_due.or(verdict.as_deref_mut()).filter(|_| level.depth == 0 && tying.has_ties());
        let guard = GuardArgs::of(tying, verdict);
        scatter(partitioner.scatter(level, Pass::Counting), codec, guard, &input, &mut output)?;
        partitioner.enqueue_buckets(level, ranks)?;
        scatter(partitioner.scatter(level, Pass::Exact), codec, None, &input, &mut output)?;
    }
    for batch in batches {
        let guard = GuardArgs::of(tying, verdict.as_deref_mut());
        let (launch, grid) =
            leaf_sort(partitioner.leaves(batch), codec, guard, &mut alternates, keys);
        launch.launch(dev, grid)?;
    }
    if let Some(radix) = &mut radix
        && radix.takes_last_turn()
    {
        radix_sort(radix, keys, &mut alternates)?;
    }
    Ok(())
}
