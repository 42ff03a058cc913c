//! What no input of a testable length reaches with the usual plan.

use super::level::TargetLen;
use super::partition::Partitioner;
use super::partition::sampling::Sampler;
use super::plan::{Plan, Policy};
use super::tuning::{NARROW_BLOCK, WIDE_BLOCK};
use super::work_lists::WorkListsArgs;
use super::{keys, pairs};
use crate::sort::common::codec::{Codec, Format};
use crate::sort::common::job::{ALL_RANKS, Keys};
use crate::sort::common::pairs::PairsArgs;
use crate::sort::common::scratch::HasScratch;
use crate::sort::common::segments::Segments;
use crate::{Device, Limits, Slice};

/// Sorts uniform keys, and two kinds with many repeats, through levels with these targets: alone,
/// stably with their positions, and as an argsort, for which scratch stands in as the primary buffer.
fn check(len: usize, targets: &[usize]) -> crate::Result<()> {
    let (dev, segments) = (Device::auto()?, Segments::Equal { len, count: 1 });
    let _one_call = dev.transaction();
    let plans = |is_stable| {
        let policy =
            Policy { threads: NARROW_BLOCK, tile_len: 8192, is_stable, is_fallback: false };
        let mut plan = Plan::new(len, segments, policy);
        plan.targets = targets.iter().map(|&len| TargetLen { skewed: len, uniform: len }).collect();
        plan.radix_passes = None;
        let overallocated = plan.overallocated();
        plan.is_wide = true;
        [overallocated, plan]
    };
    let uniform = |i: usize| (i as u32).wrapping_mul(0x9e37_79b9);
    let repeats = |i: usize| uniform(i) >> (i % 32) >> 16;
    // A linear classifier puts these in only some of its buckets, which then overflow.
    let steps = |i: usize| uniform(i) % 100;
    for key in [&uniform as &dyn Fn(usize) -> u32, &repeats, &steps] {
        let input: Vec<u32> = (0..len).map(key).collect();
        // Reversing the order shows any item that is encoded or decoded the wrong number of times.
        let codec = Codec::total(Format::Unsigned, true);
        let mut order: Vec<u32> = (0..len as u32).collect();
        order.sort_by_key(|&i| !input[i as usize]);
        let sorted: Vec<u32> = order.iter().map(|&i| input[i as usize]).collect();

        for plan in &plans(false) {
            let mut keys = dev.upload(&input)?;
            keys::run::<u32, NARROW_BLOCK, 32, 32>(
                (plan, &mut HasScratch(false)),
                &mut keys,
                (codec, None),
                segments,
                &ALL_RANKS,
            )?;
            assert!(keys.to_vec()? == sorted, "keys, targets {targets:?}");
        }
        for plan in &plans(true) {
            let run = |pairs: PairsArgs<u32, u32>| {
                pairs::run::<u32, u64, u32, NARROW_BLOCK, 44, 32>(
                    (plan, &mut HasScratch(false)),
                    pairs,
                    codec,
                    segments,
                    &ALL_RANKS,
                    None,
                )
            };
            let (mut keys, mut wide) = (dev.upload(&input)?, dev.uninit(len)?);
            run(PairsArgs::widening(Keys::Read(&keys), &mut wide))?;
            let positions = wide.to_vec()?.into_iter();
            assert!(positions.eq(order.iter().map(|&i| i.into())), "argsort, targets {targets:?}");

            let mut values = dev.uninit(len)?;
            run(PairsArgs::new(Keys::Sort(&mut keys), &mut values, true))?;
            assert!(keys.to_vec()? == sorted, "keys of pairs, targets {targets:?}");
            assert!(values.to_vec()? == order, "values of pairs, targets {targets:?}");
        }
    }
    Ok(())
}

#[test]
fn deep_levels() -> crate::Result<()> {
    check(70_001, &[36_000, 18_000, 9000, 2000])?;
    check(40_001, &[21_000, 7000, 2000])
}

#[test]
fn too_few_levels_end_in_oversized_buckets() -> crate::Result<()> {
    check(20_011, &[12_000])?;
    check(20_011, &[12_000, 6000])
}

#[test]
fn buckets_that_overflow_are_scattered_again() -> crate::Result<()> {
    check(30_011, &[118])
}

#[test]
fn the_device_sorts_a_sample_of_each_stratum() -> crate::Result<()> {
    let dev = Device::auto()?;
    let _one_call = dev.transaction();
    for count in [1024, 1301, 3840] {
        let sample_of = |key: fn(u32) -> u32| -> crate::Result<Vec<u32>> {
            let keys = dev.upload(&Vec::from_iter((0..8 * count as u32).map(key)))?;
            let (mut runs, mut sample) = (dev.uninit(count)?, dev.uninit(count)?);
            let sampler = Sampler { count, seed: 1 };
            sampler.sort::<u32, NARROW_BLOCK>(
                &keys,
                Codec::identity(),
                None,
                &mut runs,
                &mut sample,
            )?;
            let (mut drawn, sample) = (runs.to_vec()?, sample.to_vec()?);
            drawn.sort_unstable();
            assert!(sample == drawn, "{count} samples");
            Ok(sample)
        };
        sample_of(|i| u32::MAX - i % 7)?;
        // Rounding may move a sample into the stratum before.
        assert!((0..).zip(sample_of(|i| i / 8)?).all(|(i, item)| item == i || item + 1 == i));
    }
    Ok(())
}

#[test]
fn the_lists_take_less_than_the_keys() -> crate::Result<()> {
    fn bytes<T>(list: &Slice<T>) -> usize {
        list.len() * size_of::<T>()
    }
    let dev = Device::auto()?;
    let _one_call = dev.transaction();
    let lengths = std::iter::successors(Some(513usize), |len| Some(len + len / 3));
    for len in lengths.take_while(|&len| len < 1 << 25) {
        for (threads, tile_items) in [(NARROW_BLOCK, 16), (NARROW_BLOCK, 32), (WIDE_BLOCK, 32)] {
            let segments = Segments::Equal { len, count: 1 };
            let plan = Plan::new(
                len,
                segments,
                Policy {
                    threads,
                    tile_len: threads * tile_items,
                    is_stable: false,
                    is_fallback: false,
                },
            );
            let mut partitioner =
                dev.scratch(|scratch| Partitioner::<u32>::new(scratch, &plan, segments))?;
            let WorkListsArgs { subproblems, partitions, cursors, tiles, leaves, .. } =
                partitioner.lists();
            let per_subproblem = bytes(subproblems) + bytes(partitions) + bytes(cursors);
            assert!(per_subproblem + bytes(tiles) + bytes(leaves) <= 4 * len, "{len} keys");
        }
    }
    Ok(())
}

/// A user's sort makes an attempt only for more keys than the checking mode can take.
#[test]
fn an_attempt_leaves_each_kind_of_segment_that_shows_ties() -> crate::Result<()> {
    let dev = Device::cpu_checked_with(Limits::T4)?;
    let _one_call = dev.transaction();
    let offsets = [0, 40, 40, 500, 1500, 4500, 9000];
    let (len, on_device) = (offsets[offsets.len() - 1], dev.upload(&offsets)?);
    let codec = Codec::tying(Format::Unsigned, false, 4..24);
    let attempt: pairs::Attempt<u32> =
        |job, codec, verdict| keys::sort::<u32, 32, 32>(job, codec, Some(verdict));
    // The sample that predicts the verdict misses a single stray, but not the last range.
    for strays in [0..0, 7..8, 507..508, 1507..1508, 4507..4508, 0..9000] {
        let key = |i: usize| {
            let stray = if strays.contains(&i) { !(i as u32) % 15 + 1 } else { 0 };
            (i as u32 % 20).wrapping_mul(0x9e37_79b9) >> 12 << 4 | stray
        };
        let mut expected = Vec::from_iter((0..len).map(key));
        let (mut keys, mut unwanted) = (dev.upload(&expected)?, dev.uninit(len)?);
        pairs::sort::<u32, u64, u32, 44, 32>(
            PairsArgs::new(Keys::Sort(&mut keys), &mut unwanted, true),
            codec,
            Segments::Ragged { offsets: &on_device, len },
            ALL_RANKS,
            Some(attempt),
        )?;
        offsets.windows(2).for_each(|ends| expected[ends[0]..ends[1]].sort_by_key(|key| key >> 4));
        assert!(keys.to_vec()? == expected, "other bits in {strays:?}");
    }
    Ok(())
}
