//! The stable sample sort, of keys with values. Every step keeps the order of keys that tie.
//!
//! Keys move unencoded, since what a stable sort compares leaves out some of their bits.

mod leaf_digits;
mod leaf_sort;
mod scatter;
mod tag_sort;

use std::ops::Range;

use self::scatter::TransferArgs;
use super::level::Pass;
use super::partition::Partitioner;
use super::plan::{Plan, Policy};
use super::tuning::{NARROW_BLOCK, STATIC_SHARED_BYTES, WIDE_BLOCK};
use crate::num::UnsignedInt;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard;
use crate::sort::common::job::KeysJob;
use crate::sort::common::pairs::{DoubleBufferArgs, PairsArgs};
use crate::sort::common::scratch::HasScratch;
use crate::sort::common::segments::Segments;
use crate::sort::common::stable_scatter::{self, StatusRow};
use crate::sort::radix::{self, Turn};
use crate::sort::warp_sort;
use crate::{Buffer, Result, Slice};

/// An unstable sort of several segments with a [guard](crate::sort::common::guard), given its verdict.
pub type Attempt<K> = fn(KeysJob<K>, Codec<K>, &mut Slice<u32>) -> Result<()>;

/// Sorts each segment, at least as far as its `ranks`, with the widest blocks that the device has
/// shared memory for. `W` is twice as wide as `K`, and a thread holds `N` items of a tile, or `M` of
/// the radix sort's. If the values are not wanted, an `attempt` may spare it.
pub fn sort<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt, const N: usize, const M: usize>(
    mut pairs: PairsArgs<K, V>,
    codec: Codec<K>,
    segments: Segments,
    ranks: Range<usize>,
    attempt: Option<Attempt<K>>,
) -> Result<()> {
    if segments.longest() <= warp_sort::MAX_LEN {
        let verdict = queue_attempt(attempt, &mut pairs, codec, segments, &ranks)?;
        return warp_sort::sort_pairs::<K, W, V>(&mut pairs, codec, verdict.as_deref(), segments);
    }
    let (dev, len) = (&pairs.device().clone(), pairs.len());
    let wide_bytes = leaf_sort::shared_bytes::<K, V, WIDE_BLOCK>() + STATIC_SHARED_BYTES;
    let fits_wide = dev.limits().shared_bytes_per_block >= wide_bytes;
    let threads = if fits_wide { WIDE_BLOCK } else { NARROW_BLOCK };
    let run = if fits_wide {
        run::<K, W, V, WIDE_BLOCK, N, M>
    } else {
        run::<K, W, V, NARROW_BLOCK, N, M>
    };

    let pair_bytes = size_of::<K>() + size_of::<V>();
    let longest_tile = stable_scatter::longest_tile(N, pair_bytes, dev.limits());
    let tile_len = stable_scatter::balanced_tile(len, longest_tile, dev.limits());
    let policy = Policy { threads, tile_len, is_stable: true, is_fallback: attempt.is_some() };
    let plan = Plan::new(len, segments, policy);
    let attempt_bytes = attempt.map_or(0, |_| size_of::<K>());
    plan.execute(dev, pair_bytes + attempt_bytes, |plan, has_scratch| {
        run((plan, has_scratch), pairs.reborrow(), codec, segments, &ranks, attempt)
    })
}

/// Gives its verdict, if there is an attempt.
fn queue_attempt<K: UnsignedInt, V: UnsignedInt>(
    attempt: Option<Attempt<K>>,
    pairs: &mut PairsArgs<K, V>,
    codec: Codec<K>,
    segments: Segments,
    ranks: &Range<usize>,
) -> Result<Option<Buffer<u32>>> {
    let (Some(attempt), Some(keys)) = (attempt, &mut pairs.keys) else { return Ok(None) };
    let mut verdict = guard::predicted(keys, codec)?;
    attempt(KeysJob { keys, segments, ranks: ranks.clone() }, codec, &mut verdict)?;
    Ok(Some(verdict))
}

pub(super) fn run<
    K: UnsignedInt,
    W: UnsignedInt,
    V: UnsignedInt,
    const THREADS: usize,
    const N: usize,
    const M: usize,
>(
    (plan, has_scratch): (&Plan, &mut HasScratch),
    pairs: PairsArgs<K, V>,
    codec: Codec<K>,
    segments: Segments,
    ranks: &Range<usize>,
    attempt: Option<Attempt<K>>,
) -> Result<()> {
    let (dev, len) = (&pairs.device().clone(), pairs.len());
    // Read-only keys and widened values have no primary buffer, so scratch stands in if one is needed.
    let stand_in_len = |is_missing: bool| if is_missing && plan.writes_primary() { len } else { 0 };
    let radix_plan = plan.radix_passes.map(|passes| {
        let pair_bytes = size_of::<K>() + size_of::<V>();
        radix::Plan::new(len, pair_bytes, M, dev.limits()).in_turn(Turn::First, passes)
    });
    let (mut stand_ins, mut alternates, mut tile_status, mut partitioner, mut radix) = dev
        .scratch(|scratch| {
            let stand_ins = (
                scratch.take::<K>(stand_in_len(pairs.keys.is_none())),
                scratch.take::<V>(stand_in_len(pairs.values.is_none())),
            );
            let len = plan.alternates_len();
            let alternates = (scratch.take::<K>(len), scratch.take::<V>(len));
            let tile_status =
                scratch.take::<StatusRow>(plan.capacities().tiles << plan.is_wide as u32);
            let radix = radix_plan.map(|plan| radix::Sorter::new(scratch, plan, codec));
            (stand_ins, alternates, tile_status, Partitioner::new(scratch, plan, segments), radix)
        })?;
    *has_scratch = HasScratch(true);
    let keys = Some(pairs.keys.unwrap_or(&mut stand_ins.0));
    let values = Some(pairs.values.unwrap_or(&mut stand_ins.1));
    let mut buffers = DoubleBufferArgs {
        primary: PairsArgs { keys, values, ..pairs },
        alternate_keys: &mut alternates.0,
        alternate_values: &mut alternates.1,
    };
    let (batches, leaf_sort) = (partitioner.batches(), leaf_sort::launch_and_grid::<K, V, THREADS>);
    if plan.has_levels() {
        // If these kernels failed to load after the levels, the pairs would be left half moved.
        for batch in batches.clone() {
            leaf_sort(partitioner.leaves(batch), codec, buffers.reborrow()).0.prepare(dev)?;
        }
    }

    if let (Some(radix), Some(root)) = (&mut radix, plan.root()) {
        // Nor may any kernel fail to load once the radix sort has moved them, for columns may have to follow.
        let DoubleBufferArgs {
            primary,
            alternate_keys: key_output,
            alternate_values: value_output,
        } = buffers.reborrow();
        let transfer =
            TransferArgs { keys: primary.unsorted_keys(), values: None, key_output, value_output };
        let (work, status) =
            (partitioner.scatter(root, Pass::Counting), (&mut *tile_status, plan.is_wide));
        scatter::launch_and_grid::<K, V, N>(work, status, codec, transfer).0.prepare(dev)?;
        partitioner.prepare::<THREADS>(primary.unsorted_keys())?;

        radix.probe(buffers.primary.unsorted_keys())?;
        radix.sort::<K, V, true, M>(buffers.reborrow())?;
    }
    // It comes after the scratch has been taken, so that a want of that moves nothing.
    let verdict = queue_attempt(attempt, &mut buffers.primary, codec, segments, ranks)?;
    partitioner.enqueue_segments(verdict.as_deref())?;
    if warp_sort::has_work(segments) {
        warp_sort::sort_pairs::<K, W, V>(
            &mut buffers.primary,
            codec,
            verdict.as_deref(),
            segments,
        )?;
    }
    for level in plan.levels() {
        let DoubleBufferArgs { primary, alternate_keys, alternate_values } = buffers.reborrow();
        let PairsArgs { source, keys: Some(keys), values: Some(values), numbered, .. } = primary
        else {
            unreachable!("scratch stands in for the missing buffers")
        };
        let (keys, mut key_output) = level.route(keys, alternate_keys);
        let (values, mut value_output) = level.route(values, alternate_values);
        let keys = source.filter(|_| level.depth == 0).unwrap_or(&keys);
        let values = (level.depth > 0 || !numbered).then_some(&*values);

        partitioner.select_splitters::<THREADS>(
            level,
            keys,
            codec,
            radix.as_ref().map(|radix| &*radix.is_due),
            Some(&mut *tile_status.cast_mut()?),
        )?;
        let mut scatter = |partitioner: &mut Partitioner<K>, pass| {
            let (key_output, value_output) = (&mut *key_output, &mut *value_output);
            let transfer = TransferArgs { keys, values, key_output, value_output };
            let (work, status) =
                (partitioner.scatter(level, pass), (&mut *tile_status, plan.is_wide));
            let (launch, grid) = scatter::launch_and_grid::<K, V, N>(work, status, codec, transfer);
            launch.launch(dev, grid)
        };
        scatter(&mut partitioner, Pass::Counting)?;
        partitioner.enqueue_buckets(level, ranks)?;
        scatter(&mut partitioner, Pass::Exact)?;
    }
    batches.into_iter().try_for_each(|batch| {
        let (launch, grid) = leaf_sort(partitioner.leaves(batch), codec, buffers.reborrow());
        launch.launch(dev, grid)
    })
}

/// The bytes of a slot in shared memory that holds first a key and then a value.
const fn slot_bytes<K, V>() -> usize {
    if size_of::<K>() > size_of::<V>() { size_of::<K>() } else { size_of::<V>() }
}
