//! Bad input is an error that names the numbers, and changes no input.

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{MANY_SEGMENTS, assert_holds, composing};

/// The error must come by the next wait, and name this file.
#[track_caller]
fn assert_panics<T>(dev: &Device, call: Result<T>, text: &str) {
    let message = call.and_then(|_| dev.sync()).unwrap_err().to_string();
    assert!(message.contains(text) && message.contains(file!()), "{message}");
}

#[test]
fn an_index_out_of_range() -> Result<()> {
    let dev = Device::auto()?;
    let (items, mut target) = (dev.upload(&[7u32; 3000])?, dev.upload(&[1u32; 10])?);
    for bad in [10, -1, i32::MIN] {
        let mut indices = vec![0; 3000];
        indices[2345] = bad;
        let (indices, text) =
            (dev.upload(&indices)?, format!("position 2345 is {bad}, but the length is 10"));
        let gathered = target.gather(&indices)?;
        assert_panics(&dev, Ok(()), &text);
        assert!(matches!(gathered.to_vec(), Err(Error::Unwritten(_))));
        assert_panics(&dev, items.scatter(&indices, &mut target), &text);
        assert_holds(&target, &[1; 10]);
    }
    let (mut empty, zero) = (dev.zeros::<u32>(0)?, dev.upload(&[0])?);
    assert_panics(&dev, empty.gather(&zero), "is 0, but the length is 0");
    assert_panics(&dev, items.slice(..1).scatter(&zero, &mut empty), "is 0, but the length is 0");
    Ok(())
}

#[test]
fn a_bin_out_of_range() -> Result<()> {
    let (dev, itself) = (Device::auto()?, device_fn!(|bin: i64| bin));
    for (bins, bad) in [(5, 5), (5, -1), (20_000, 20_000), (20_000, 1 << 32)] {
        let mut items = vec![0; 10_000];
        items[9001] = bad;
        let text = format!("element 9001 is {bad}, but there are {bins} bins");
        assert_panics(&dev, dev.upload(&items)?.histogram(bins, itself), &text);
    }
    assert_panics(&dev, dev.upload(&[0])?.histogram(0, itself), "there are 0 bins");
    assert!(matches!(
        dev.upload(&[0])?.histogram(usize::MAX, itself),
        Err(Error::OutOfMemory { .. })
    ));
    Ok(())
}

#[test]
fn offsets_that_fall_are_negative_or_miss_the_ends() -> Result<()> {
    let dev = Device::auto()?;
    let items = dev.upload(&[1 << 16; 30_000])?;
    let reduce = |items: &Slice<u32>, offsets: &[i64]| {
        items.reduce_segments(&dev.upload(offsets)?, 0, composing())
    };
    for (offsets, text) in [
        (&[0, 20_000, 9000, 30_000][..], "fall from 20000 to 9000 at index 2"),
        (&[0, -5, 30_000], "fall from 0 to -5 at index 1"),
        (&[0, i64::MAX, 30_000], "to 30000 at index 2"),
        (&[-1, 30_000], "run from -1 to 30000, not from 0 to 30000"),
        (&[0, 100, 29_999], "run from 0 to 29999"),
        (&[0, 100, 1 << 40], "run from 0 to 1099511627776"),
        (&[0], "run from 0 to 0"),
    ] {
        assert_panics(&dev, reduce(&items, offsets), text);
        let padded = [offsets, &vec![offsets[offsets.len() - 1]; MANY_SEGMENTS]].concat();
        assert_panics(&dev, reduce(&items, &padded), text);
    }
    let random = &mut fastrand::Rng::with_seed(1);
    for step in [3, 300].repeat(15) {
        let mut offsets = Vec::from_iter((0..=30_000).step_by(step));
        offsets[random.usize(1..30_000 / step)] += [-301, 301, -40_000, 9000][random.usize(..4)];
        assert_panics(&dev, reduce(&items, &offsets), "they fall from");
    }
    // Each block that searches these finds another segment than the one that covers its elements.
    let misleading =
        [0, 3, 6, 0, 0, 1, 1, 1, 1, 0, 0, 0, 3, 4, 4, 4, 4, 3, 3, 3].into_iter().chain([8; 81]);
    let offsets = Vec::from_iter(misleading.map(|stretch| stretch * 8192));
    assert_panics(&dev, reduce(&dev.zeros(8 * 8192)?, &offsets), "they fall from");
    assert_panics(&dev, reduce(&items.slice(..0), &[0, 1, 0]), "fall from 1 to 0");
    assert!(matches!(reduce(&items, &[]), Err(Error::Offsets { .. })));
    assert_holds(&items, &[1 << 16; 30_000]);
    assert_holds(&reduce(&items, &[0, 30_000])?, &[1 << 16]);
    Ok(())
}

#[test]
fn lengths_that_differ() -> Result<()> {
    let (dev, order) = (Device::auto()?, Order::ascending());
    let (three, two, mut out) =
        (dev.upload(&[0u32, 1, 2])?, dev.upload(&[0u32, 1])?, dev.upload(&[9u32; 2])?);
    let (mut other, mut count) = (dev.upload(&[9u32; 3])?, dev.zeros(1)?);
    for result in [
        three.map_into(&mut out, device_fn!(|x: u32| x)),
        two.gather_into(&mut out, &three),
        three.scatter(&two, &mut out),
        three.reduce_by_key(&two, composing()).map(drop),
        three.inclusive_scan_by_key(&two, composing()).map(drop),
        three.exclusive_scan_by_key_into(&mut out, &three, 0, composing()),
        three.reduce_segments_into(&mut out, &dev.upload(&[0i64, 1, 2, 3])?, 0, composing()),
        three.partition_into(&mut out, &mut count, device_fn!(|x: u32| x % 2 == 1)),
        two.merge_into(&mut out, &two.slice(..1), order),
        three.merge_pairs(&two, &two, &two).map(drop),
        three.argsort_into(&mut out, order),
        three.top_k_into(&mut other, &mut out, order),
        two.searchsorted_into(&mut out, &three, Side::Left, order),
    ] {
        assert_eq!(result, Err(Error::LengthMismatch { expected: 3, found: 2 }));
    }
    assert_holds(&out, &[9; 2]);
    Ok(())
}

#[test]
fn slices_of_another_device_and_elements_past_the_limit() -> Result<()> {
    let dev = Device::auto()?;
    let (own, foreign) = (dev.upload(&[0u32])?, Device::cpu()?.upload(&[0u32])?);
    for result in [
        own.gather(&foreign),
        own.merge(&foreign),
        own.inclusive_scan_by_key(&foreign, composing()),
    ] {
        assert!(matches!(result, Err(Error::WrongDevice { .. })));
    }
    let first = device_fn!(|a: [u8; 200], _: [u8; 200]| a);
    let (large, too_large) = (dev.zeros::<[u8; 200]>(1)?, dev.zeros::<[u8; 257]>(1)?);
    assert!(matches!(
        too_large.unique(),
        Err(Error::ElementTooLarge { bytes: 257, limit: 256, .. })
    ));
    assert!(matches!(
        large.reduce_by_key(&large, first),
        Err(Error::ElementTooLarge { bytes: 400, limit: 320, .. })
    ));
    Ok(())
}

/// The other blocks are waiting for the tile that panics, and the next call has the same scratch.
#[test]
fn a_panic_in_the_operator_ends_the_call_and_spoils_no_other() -> Result<()> {
    let (dev, add) =
        (Device::auto()?, device_fn!(|a: u32, b: u32| a.checked_add(b).expect("too much")));
    let (keys, mut values) = (dev.zeros::<u32>(100_000)?, dev.upload(&[1u32; 100_000])?);
    for _ in 0..2 {
        values.slice_mut(20_000..20_001).fill(u32::MAX)?;
        assert_panics(&dev, keys.reduce_by_key(&values, add), "too much");
        values.fill(1)?;
        assert_holds(&keys.reduce_by_key(&values, add)?.1, &[100_000]);
    }
    Ok(())
}

/// On a GPU, the other lanes of its warp go on without it.
#[test]
fn a_panic_in_a_map_or_a_test_ends_the_call() -> Result<()> {
    let (dev, add) = (Device::auto()?, device_fn!(|a: u32, b: u32| a.wrapping_add(b)));
    let (divide, is_small) = (device_fn!(|x: u32| 100 / x), device_fn!(|x: u32| 100 / x > 1));
    let keys = dev.upload(&Vec::from_iter(0..=50_000u32))?;
    let offsets = dev.upload(&Vec::from_iter((0..=50_001u32).step_by(3)))?;
    assert_panics(&dev, keys.mapped(divide).reduce_runs(&keys, add), "divide by zero");
    assert_panics(&dev, keys.mapped(divide).inclusive_scan_runs(&keys, add), "divide by zero");
    assert_panics(&dev, keys.mapped(divide).reduce_segments(&offsets, 0, add), "divide by zero");
    assert_panics(
        &dev,
        keys.mapped(divide).reduce_segments(&dev.upload(&[0, 50_001u32])?, 0, add),
        "divide by zero",
    );
    assert_panics(&dev, keys.partition(is_small), "divide by zero");
    assert_holds(&keys, &Vec::from_iter(0..=50_000));
    Ok(())
}
