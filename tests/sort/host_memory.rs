//! Sorts of host memory, under limits that the data is up to twenty times as large as.

use std::cmp::{Ordering, Reverse};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// A device with a limit, and that limit.
fn limited() -> Result<(Device, usize)> {
    let dev = Device::auto()?;
    let limit = if dev.is_gpu() { 2 << 20 } else { 24 << 10 };
    dev.set_memory_limit(limit);
    Ok((dev, limit))
}

/// Uniform, all equal, few, in order, reversed, or nearly all one key.
fn draw(len: usize, seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    let key = |i: usize| match seed % 6 {
        0 => rng.u32(..),
        1 => 7,
        2 => rng.u32(..3),
        3 => i as u32 / 3,
        4 => (len - i) as u32 / 3,
        _ => rng.u32(..).max(u32::MAX / 100 * 99),
    };
    (0..len).map(key).collect()
}

fn places(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

#[track_caller]
fn assert_pairs_are_kept(before: &[u32], keys: &[u32], values: &[u32]) {
    assert!(keys.iter().zip(values).all(|(&key, &place)| key == before[place as usize]));
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    assert!(sorted == places(before.len()));
}

#[test]
fn pairs_are_in_stable_order_at_any_multiple_of_the_limit() -> Result<()> {
    let (dev, limit) = limited()?;
    for (seed, times) in (0..).zip([1, 2, 3, 2, 1, 5, 20, 4]) {
        let before = draw(times * limit / 8 + seed as usize, seed);
        let (mut keys, mut values, mut expected) =
            (before.clone(), places(before.len()), places(before.len()));
        if seed % 2 == 0 {
            dev.sort_host_pairs(&mut keys, &mut values)?;
            expected.sort_by_key(|&place| before[place as usize]);
        } else {
            dev.sort_host_pairs_with(&mut keys, &mut values, Order::descending())?;
            expected.sort_by_key(|&place| Reverse(before[place as usize]));
        }
        assert!(values == expected, "seed {seed}");
        assert_pairs_are_kept(&before, &keys, &values);
    }
    assert!(dev.memory_in_use() < limit / 8);
    Ok(())
}

#[test]
fn keys_of_any_length() -> Result<()> {
    let (dev, limit) = limited()?;
    for (seed, len) in (0..).zip([0, 1, 2, limit / 16, limit / 12, limit / 4, limit]) {
        let mut keys = draw(len, seed);
        let mut expected = keys.clone();
        expected.sort_unstable();
        dev.sort_host(&mut keys)?;
        assert!(keys == expected, "{len} keys");
    }
    Ok(())
}

#[test]
fn elements_with_invalid_bit_patterns_sort_by_a_key() -> Result<()> {
    let (dev, limit) = limited()?;
    let mut rows = Vec::from_iter(
        draw(limit / 6, 0).into_iter().map(|x| ((x % 3 > 0).then_some(x), x % 5 == 0)),
    );
    let mut expected = rows.clone();
    expected.sort_by_key(|row| row.1);
    dev.sort_host_with(
        &mut rows,
        Order::ascending().by_key(device_fn!(|row: (Option<u32>, bool)| row.1)),
    )?;
    assert!(rows == expected);
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u32)]
enum Mode {
    ByDigit,
    Inconsistent,
    /// Unless the two keys are nearer than this.
    Panics(u32),
}

fn compared(mode: Mode, ranks_of_digits: &Slice<u8>) -> impl OrderOf<u32> {
    Order::ascending().by(device_fn!(move |a: u32, b: u32| -> Ordering {
        match mode {
            Mode::ByDigit => {
                ranks_of_digits[a as usize % 10].cmp(&ranks_of_digits[b as usize % 10])
            }
            Mode::Inconsistent => (a.wrapping_mul(b | 1) >> 9 & 3).cmp(&1),
            Mode::Panics(distance) => {
                assert!(a.abs_diff(b) < distance, "too far apart");
                b.cmp(&a)
            }
        }
    }))
}

#[test]
fn a_comparator_sorts_and_loses_nothing_when_it_fails() -> Result<()> {
    let (dev, limit) = limited()?;
    let (len, ranks) = (limit / 4, [5, 3, 9, 0, 0, 7, 1, 1, 8, 2]);
    let (before, table) = (places(len), dev.upload(&ranks)?);
    let sort = |mode| {
        let (mut keys, mut values) = (before.clone(), places(len));
        let outcome = dev.sort_host_pairs_with(&mut keys, &mut values, compared(mode, &table));
        assert_pairs_are_kept(&before, &keys, &values);
        outcome.map(|()| keys)
    };
    // In the first pass, and once runs are compared with each other.
    for distance in [1, len as u32 / 2] {
        assert!(
            matches!(sort(Mode::Panics(distance)), Err(Error::Panic(panic)) if panic.message == "too far apart")
        );
    }
    sort(Mode::Inconsistent)?;
    let mut expected = before.clone();
    expected.sort_by_key(|&key| ranks[key as usize % 10]);
    assert!(sort(Mode::ByDigit)? == expected);
    Ok(())
}

#[test]
fn progress_rises_to_one_and_a_failure_at_any_point_loses_nothing() -> Result<()> {
    let (dev, limit) = limited()?;
    let before = draw(limit / 8, 0);
    let sort = |progress: &mut dyn FnMut(f64)| {
        let (mut keys, mut values) = (before.clone(), places(before.len()));
        let sort = || {
            dev.sort_host_pairs_with_progress(&mut keys, &mut values, Order::ascending(), progress)
        };
        let outcome = catch_unwind(AssertUnwindSafe(sort)).ok();
        dev.set_memory_limit(limit);
        assert_pairs_are_kept(&before, &keys, &values);
        outcome.map(|outcome| outcome.map(|()| keys.is_sorted()))
    };
    let mut seen = Vec::new();
    assert_eq!(sort(&mut |done| seen.push(done)), Some(Ok(true)));
    // Half is done after the first of two passes.
    assert!(
        seen.is_sorted_by(|a, b| a < b)
            && seen[0] > 0.0
            && seen.contains(&0.5)
            && seen.ends_with(&[1.0]),
        "{seen:?}"
    );
    for from in [0.1, 0.6] {
        assert_eq!(sort(&mut |done| assert!(done < from, "given up")), None);
        let shrink = |to: usize| {
            sort(&mut |done| dev.set_memory_limit(if done < from { limit } else { to })).unwrap()
        };
        assert!(matches!(shrink(10), Err(Error::OutOfMemory { .. })));
        assert_eq!(shrink(limit / 3), Ok(true));
    }
    Ok(())
}

#[test]
fn bad_requests_change_nothing() -> Result<()> {
    let (dev, mut keys) = (Device::auto()?, [3u32, 1, 2]);
    assert_eq!(
        dev.sort_host_pairs(&mut keys, &mut [0u32; 0]),
        Err(Error::Pairs { keys: 3, values: 0 })
    );
    assert!(matches!(
        dev.sort_host_with(&mut keys, Order::ascending().bits(0..33)),
        Err(Error::Bits { .. })
    ));
    assert!(matches!(
        dev.sort_host_with(&mut keys, Order::ascending().axis(1)),
        Err(Error::Axis { .. })
    ));
    let quick = Order::ascending().algorithm(Algorithm::Quick);
    assert!(matches!(dev.sort_host_with(&mut keys, quick), Err(Error::Algorithm { .. })));
    assert!(matches!(dev.capture(|| dev.sort_host(&mut keys)), Err(Error::Capture { .. })));
    assert_eq!(keys, [3, 1, 2]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn parts_that_are_large_transfers() -> Result<()> {
    let dev = Device::cuda(0)?;
    let before = draw(30_000_001, 0);
    for limit in [usize::MAX, 120 << 20] {
        dev.set_memory_limit(limit);
        let (mut keys, mut values) = (before.clone(), places(before.len()));
        dev.sort_host_pairs(&mut keys, &mut values)?;
        assert!(keys.iter().zip(&values).is_sorted_by(|a, b| a < b));
        assert!(keys.iter().zip(&values).all(|(&key, &place)| key == before[place as usize]));
    }
    Ok(())
}
