//! What no input of a testable length reaches with the usual plan.

use super::plan::Plan;
use super::{keys, pairs};
use crate::Device;
use crate::sort::codec::{Codec, Format};
use crate::sort::job::ALL_RANKS;
use crate::sort::lanes::Lanes;
use crate::sort::pairs::Pairs;
use crate::sort::tuning::NARROW_BLOCK;

/// Sorts evenly spread keys, and keys with many repeats, through levels with these goals: alone, and
/// stably with their positions.
fn check(len: usize, goals: &[usize]) -> crate::Result<()> {
    let (dev, lanes) = (Device::auto()?, Lanes::Equal { len, count: 1 });
    let mut plan = Plan::new(len, lanes, NARROW_BLOCK, 32);
    plan.goals = goals.to_vec();
    let spread = |i: usize| (i as u32).wrapping_mul(0x9e37_79b9);
    let repeats = |i: usize| spread(i) >> (i % 32) >> 16;
    for input in [(0..len).map(spread).collect::<Vec<u32>>(), (0..len).map(repeats).collect()] {
        // Reversing the order shows any item that is encoded or decoded the wrong number of times.
        let mut order: Vec<u32> = (0..len as u32).collect();
        order.sort_by_key(|&i| !input[i as usize]);
        let sorted: Vec<u32> = order.iter().map(|&i| input[i as usize]).collect();

        let (mut alone, codec) = (dev.upload(&input)?, Codec::total(Format::Unsigned, true));
        keys::run::<u32, NARROW_BLOCK, 32>(&plan, &mut alone, codec, lanes, ALL_RANKS)?;
        assert!(alone.to_vec()? == sorted, "{len} keys, goals {goals:?}");

        let (mut keys, mut values) = (dev.upload(&input)?, dev.uninit(len)?);
        let (source, mut widened) = (dev.uninit(0)?, dev.uninit(0)?);
        let pairs = Pairs {
            source: &source,
            keys: &mut keys,
            values: &mut values,
            widened: &mut widened,
            numbered: true,
        };
        pairs::run::<u32, u64, u32, NARROW_BLOCK, 32>(&plan, pairs, codec, lanes, ALL_RANKS)?;
        assert!(keys.to_vec()? == sorted && values.to_vec()? == order, "goals {goals:?}");
    }
    Ok(())
}

#[test]
fn deep_levels() -> crate::Result<()> {
    check(70_001, &[36_000, 18_000, 9000, 4500, 2000])?;
    check(40_001, &[21_000, 11_000, 5500, 2000])
}

#[test]
fn too_few_levels_end_in_the_last_resort() -> crate::Result<()> {
    check(20_011, &[12_000])?;
    check(20_011, &[12_000, 6000])
}
