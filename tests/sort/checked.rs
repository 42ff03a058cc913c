//! Each of the library's kernels, down each of its main paths, in the CPU device's checking mode.
//!
//! `tests/slow` also gives that mode the tests of the block collectives and of the sort's last resort.

use std::cmp::Ordering;

use warpsmith::prelude::*;
use warpsmith::{Limits, Result};

use crate::case::Case;
use crate::distributions::Distribution::{self, *};
use crate::key_types::draw;
use crate::oracle::{Options, check};

/// Between them: linear and search-tree classifiers, lopsided tiles, buckets of one value, and leaves
/// that need their radix sort.
const SPREADS: [Distribution; 5] = [Uniform, MostlyOne, Distinct16, Magnitudes, Clusters];
/// For a warp, several warps, all pairs, a leaf, and several tiles.
const LENGTHS: [usize; 5] = [30, 1500, 4100, 5200, 17_000];
const SEGMENTS: [usize; 8] = [0, 0, 1, 40, 500, 1300, 4000, 13_000];

fn device() -> Device {
    Device::cpu_checked().unwrap()
}

fn ascending() -> impl DeviceFn<fn(u32, u32) -> Ordering> {
    device_fn!(|a: u32, b: u32| a.cmp(&b))
}

/// The stable order of each piece of `keys` between two `offsets`.
fn positions(keys: &[u32], offsets: &[usize]) -> Vec<usize> {
    let of_piece = |ends: &[usize]| {
        let mut positions = Vec::from_iter(0..ends[1] - ends[0]);
        positions.sort_by_key(|position| keys[ends[0] + position]);
        positions
    };
    offsets.windows(2).flat_map(of_piece).collect()
}

fn sorted(keys: &[u32], offsets: &[usize]) -> Vec<u32> {
    let mut keys = keys.to_vec();
    offsets.windows(2).for_each(|ends| keys[ends[0]..ends[1]].sort());
    keys
}

#[test]
fn keys_alone() {
    let dev = device();
    for (spread, len) in itertools::iproduct!(SPREADS, LENGTHS) {
        check::<u32>(&dev, spread, len);
    }
    // Keys with more digits take the sample sort.
    SPREADS.into_iter().for_each(|spread| check::<u64>(&dev, spread, 17_000));
    check::<u64>(&Device::cpu_checked_with(Limits::T4).unwrap(), Magnitudes, 9000);
}

#[test]
fn short_keys() {
    let dev = device();
    for spread in [Uniform, MostlyOne] {
        check::<u8>(&dev, spread, 17_000);
    }
    check::<u16>(&dev, AnyBits, 3000);
}

#[test]
fn keys_with_positions() -> Result<()> {
    let dev = device();
    for (spread, len) in itertools::iproduct!(SPREADS, LENGTHS) {
        let keys = draw::<u32>(spread, len);
        let found = dev.upload(&keys)?.sort_and_argsort()?.to_vec()?;
        assert!(found == positions(&keys, &[0, len]), "{spread:?}, {len}");
    }
    for spread in SPREADS {
        Case::<u64>::new(&dev, spread, &[17_000], 0, Options::ASCENDING).check_sort_and_argsort();
    }
    Ok(())
}

#[test]
fn segments() -> Result<()> {
    let (dev, keys) = (device(), draw::<u32>(Zipf, 13_000));
    let (mut buffer, offsets) = (dev.upload(&keys)?, dev.upload(&SEGMENTS)?);
    let found = buffer.argsort_segments(&offsets, Order::ascending())?;
    assert!(found.to_vec()? == positions(&keys, &SEGMENTS));
    buffer.sort_segments(&offsets, Order::ascending())?;
    assert!(buffer.to_vec()? == sorted(&keys, &SEGMENTS));
    buffer.copy_from_host(&keys)?;
    buffer.sort_segments(&offsets, Order::ascending().by(ascending()))?;
    assert!(buffer.to_vec()? == sorted(&keys, &SEGMENTS));
    Ok(())
}

#[test]
fn columns_and_large_values() -> Result<()> {
    let (dev, keys) = (device(), draw::<u32>(Small, 70 * 40));
    let mut matrix = dev.upload(&keys)?.reshape(&[70, 40])?;
    matrix.sort_with(Order::ascending().axis(0))?;
    let found = matrix.to_vec()?;
    assert!((40..found.len()).all(|i| found[i - 40] <= found[i]));

    let mut values = dev.upload(&Vec::from_iter(keys.iter().map(|&key| [key; 3])))?;
    dev.upload(&keys)?.sort_pairs(&mut values)?;
    let expected = sorted(&keys, &[0, keys.len()]);
    assert!(values.to_vec()?.into_iter().eq(expected.into_iter().map(|key| [key; 3])));
    Ok(())
}

#[test]
fn a_comparator() -> Result<()> {
    let dev = device();
    for len in [100, 700, 3000, 40_000] {
        let keys = draw::<u32>(Zipf, len);
        let mut buffer = dev.upload(&keys)?;
        buffer.sort_by(ascending())?;
        assert!(buffer.to_vec()? == sorted(&keys, &[0, len]), "{len}");
    }
    Ok(())
}

#[test]
fn selection_and_search() -> Result<()> {
    let dev = device();
    for (spread, len, k) in [(Uniform, 70_000, 10), (Reversed, 10_000, 300), (Zipf, 17_000, 2000)] {
        let keys = draw::<u32>(spread, len);
        let (mut buffer, expected) = (dev.upload(&keys)?, sorted(&keys, &[0, len]));
        assert!(buffer.top_k_with(k, Order::ascending())?.0.to_vec()? == expected[..k]);
        assert!(!buffer.is_sorted()?);
        assert_eq!(buffer.select_nth(k)?, expected[k]);
        let places = dev.upload(&expected)?.searchsorted(&buffer.slice(k..=k), Side::Left)?;
        assert_eq!(places.to_vec()?, [expected.partition_point(|&key| key < expected[k])]);
    }
    Ok(())
}

#[test]
fn selection_by_a_comparator() -> Result<()> {
    let keys = draw::<u32>(Uniform, 1 << 20);
    let found = device().upload(&keys)?.select_nth_with(5, Order::ascending().by(ascending()))?;
    assert_eq!(found, *keys.clone().select_nth_unstable(5).1);
    Ok(())
}

#[test]
fn reductions_scans_and_filters() -> Result<()> {
    let (dev, add) = (device(), device_fn!(|a: u32, b: u32| a + b));
    // Part of a tile, and more than two groups of 32 tiles.
    for len in [1000, 66 * 8192 + 5] {
        let ones = dev.upload(&vec![1u32; len + 1])?;
        let ones = if len == 1000 { ones.slice(1..) } else { ones.slice(..len) };
        assert_eq!(ones.reduce(0, add)?, len as u32);
        let counts = ones.exclusive_scan(0, add)?;
        let kept = counts.filter(device_fn!(|count: u32| count.is_multiple_of(3)))?;
        assert!(kept.to_vec()?.into_iter().eq((0..len as u32).step_by(3)));
    }
    Ok(())
}

#[test]
fn array_expressions() -> Result<()> {
    let dev = device();
    // Rows for part of a warp, and for several blocks; and columns in one part and in several.
    for [rows, columns] in [[70, 9], [2, 33_001]] {
        let ones = dev.upload(&vec![1u32; rows * columns])?.reshape(&[rows, columns])?;
        let twos = (&ones + 1).eval()?;
        assert!(twos.along(&[1]).sum().eval()?.to_vec()? == vec![2 * columns as u32; rows]);
        assert!(twos.along(&[0]).sum().eval()?.to_vec()? == vec![2 * rows as u32; columns]);
    }
    Ok(())
}
