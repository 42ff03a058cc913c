//! Lengths that only a GPU sorts in reasonable time. They are drawn and checked on the device.

use std::sync::Mutex;

use clap::ValueEnum;
use warpsmith::SortKey;
use warpsmith::prelude::*;

use crate::distributions::{Distribution, Format};
use crate::oracle::check;

/// Every thread of the checks takes many keys, which keeps their atomics few.
const THREADS: usize = 1 << 20;

#[kernel]
fn generate<T: Int>(distribution: Distribution, format: Format, keys: &mut [T]) {
    for i in (thread::global_id()..keys.len()).step_by(thread::global_count()) {
        keys[i] = T::cast_from(distribution.draw(format, 7, i as u64, keys.len() as u64));
    }
}

#[kernel]
fn cycle_bytes(keys: &mut [u8]) {
    for i in (thread::global_id()..keys.len()).step_by(thread::global_count()) {
        keys[i] = (i % 251) as u8;
    }
}

/// Counts the keys that are below the one before, and sums a hash of each key.
#[kernel]
fn survey<T: Int>(keys: &[T], descents_and_hash: &mut [u64]) {
    let (mut descents, mut hash) = (0u64, 0u64);
    for i in (thread::global_id()..keys.len()).step_by(thread::global_count()) {
        descents += (i > 0 && keys[i] < keys[i - 1]) as u64;
        let spread = keys[i].cast::<u64>().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hash = hash.wrapping_add((spread ^ (spread >> 29)).wrapping_pow(3));
    }
    atomic::add(&mut descents_and_hash[0], descents);
    atomic::add(&mut descents_and_hash[1], hash);
}

fn surveyed<T: Int>(keys: &Slice<T>) -> warpsmith::Result<Vec<u64>> {
    let mut descents_and_hash = keys.device().zeros(2)?;
    survey(keys, &mut descents_and_hash).launch(keys.device(), THREADS)?;
    descents_and_hash.to_vec()
}

fn sort_and_survey<T: Int + SortKey>(keys: &mut Slice<T>) -> warpsmith::Result<()> {
    let hash = surveyed(keys)?[1];
    keys.sort()?;
    assert_eq!(surveyed(keys)?, [0, hash], "{} keys", keys.len());
    Ok(())
}

fn check_on_device<T: Int + SortKey>(
    dev: &Device,
    distribution: Distribution,
    len: usize,
) -> warpsmith::Result<()> {
    let mut keys = dev.zeros::<T>(len)?;
    generate(distribution, Format::of::<T>(), &mut keys).launch(dev, THREADS)?;
    sort_and_survey(&mut keys)
}

#[test]
#[ignore = "needs a GPU"]
fn either_side_of_full_leaves() -> warpsmith::Result<()> {
    let dev = Device::cuda(0)?;
    check::<f32>(&dev, Distribution::AnyBits, 1 << 24);
    check::<f64>(&dev, Distribution::AnyBits, (1 << 24) + 1);
    Ok(())
}

/// Held by each test that takes most of the GPU's memory.
static WHOLE_GPU: Mutex<()> = Mutex::new(());

#[test]
#[ignore = "needs a GPU"]
fn keys_that_leave_no_room_for_scratch_are_left_as_they_were() -> warpsmith::Result<()> {
    let _turn = WHOLE_GPU.lock();
    let dev = Device::cuda(0)?;
    let mut keys = dev.zeros::<u64>(dev.limits().memory_bytes / 15)?;
    generate(Distribution::Uniform, Format::of::<u64>(), &mut keys).launch(&dev, THREADS)?;
    let before = surveyed(&keys)?;
    assert!(matches!(keys.sort(), Err(warpsmith::Error::OutOfMemory { .. })));
    assert_eq!(surveyed(&keys)?, before);
    sort_and_survey(&mut keys.slice_mut(..1 << 20))
}

/// This needs 48 GiB of device memory.
#[test]
#[ignore = "needs a GPU"]
fn three_levels_and_more_than_2_to_the_32_keys() -> warpsmith::Result<()> {
    let _turn = WHOLE_GPU.lock();
    let dev = Device::cuda(0)?;
    for &distribution in Distribution::value_variants() {
        for len in [256 * 256 * 5760, 256 * 256 * 5760 + 1] {
            check_on_device::<i32>(&dev, distribution, len)?;
            check_on_device::<u64>(&dev, distribution, len)?;
        }
    }
    for len in [(1 << 32) - 43, (1 << 32) + 41] {
        let mut bytes = dev.zeros::<u8>(len)?;
        cycle_bytes(&mut bytes).launch(&dev, THREADS)?;
        sort_and_survey(&mut bytes)?;
    }
    for distribution in [Distribution::Uniform, Distribution::Zipf, Distribution::Equal] {
        check_on_device::<i16>(&dev, distribution, (1 << 32) + 41)?;
        check_on_device::<u32>(&dev, distribution, (1 << 32) + 100_003)?;
    }
    Ok(())
}
