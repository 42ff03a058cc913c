//! What no input of a testable length reaches with the usual plan.

use super::plan::{Plan, Scratch};
use super::run;
use crate::num::UnsignedInt;
use crate::sort::codec::Codec;
use crate::sort::tuning::{NARROW_BLOCK, WIDE_BLOCK};
use crate::{Buffer, Device};

/// Sorts evenly spread keys, and keys with many repeats, through levels with these goals.
fn check<K: UnsignedInt, const N: usize>(len: usize, goals: &[usize]) {
    let dev = Device::auto().unwrap();
    let mut plan = Plan::new(len, NARROW_BLOCK, N);
    plan.goals = goals.to_vec();
    // Reversing the order shows any item that is encoded or decoded the wrong number of times.
    let descending = Codec { flip: K::MAX, ..Codec::identity() };
    let spread = |i: usize| K::cast_from((i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let repeats = |i: usize| spread(i) >> (i as u32 % K::BITS) >> (K::BITS / 2);
    for mut keys in [(0..len).map(spread).collect::<Vec<K>>(), (0..len).map(repeats).collect()] {
        let mut buffer = dev.upload(&keys).unwrap();
        run::<K, NARROW_BLOCK, N>(&mut buffer, descending, &plan).unwrap();
        keys.sort_by(|a, b| b.cmp(a));
        assert!(buffer.to_vec().unwrap() == keys, "{len} keys, goals {goals:?}");
    }
}

#[test]
fn deep_levels() {
    check::<u32, 32>(70_001, &[36_000, 18_000, 9000, 4500, 2000]);
    check::<u64, 16>(40_001, &[21_000, 11_000, 5500, 2000]);
}

#[test]
fn too_few_levels_end_in_the_last_resort() {
    for goals in [&[12_000][..], &[12_000, 6000]] {
        check::<u32, 32>(20_011, goals);
        check::<u64, 16>(20_011, goals);
    }
}

fn scratch_bytes<K: UnsignedInt>(dev: &Device, plan: &Plan) -> usize {
    fn bytes<T: crate::code::DeviceData>(list: Buffer<T>) -> usize {
        list.len() * size_of::<T>()
    }
    let Scratch { spare, lengths, segments, splits, buckets, tiles, tile_counts, labels, leaves } =
        Scratch::<K>::allocate(dev, plan).unwrap();
    let per_segment = bytes(segments) + bytes(splits) + bytes(buckets);
    let per_tile = bytes(tiles) + bytes(tile_counts) + bytes(labels);
    bytes(spare) + bytes(lengths) + per_segment + per_tile + bytes(leaves)
}

#[test]
fn scratch_is_at_most_twice_the_keys() {
    let dev = Device::auto().unwrap();
    let lengths = std::iter::successors(Some(2usize), |len| Some(len + len / 3 + 1));
    for len in lengths.take_while(|&len| len < 1 << 25) {
        for threads in [NARROW_BLOCK, WIDE_BLOCK] {
            assert!(scratch_bytes::<u32>(&dev, &Plan::new(len, threads, 32)) <= 2 * 4 * len + 1024);
            assert!(scratch_bytes::<u64>(&dev, &Plan::new(len, threads, 16)) <= 2 * 8 * len + 1024);
        }
    }
}
