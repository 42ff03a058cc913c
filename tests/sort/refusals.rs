//! Bad input is an error that names the numbers, and leaves the data as it was.

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::distributions::Distribution::Uniform;
use crate::key_types::{Key, draw};
use crate::oracle::{bits, device};

const KEYS: [f32; 6] = [5.0, 1.0, 4.0, 2.0, 6.0, 3.0];
const UP: Order = Order::ascending();

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, message: &str) {
    assert_eq!(outcome.err().map(|error| error.to_string()).as_deref(), Some(message));
}

#[test]
fn values_that_do_not_match_their_keys() -> Result<()> {
    let dev = device();
    let (mut keys, mut values) = (dev.upload(&KEYS[..4])?, dev.upload(&[7u32, 8, 9])?);
    let message = "cannot sort 4 keys with 3 values";
    assert_refused(keys.sort_pairs(&mut values), message);
    assert_refused(keys.sort_pairs_segments(&mut values, &dev.upload(&[0, 4])?, UP), message);
    assert_refused(keys.slice_mut(..0).sort_pairs(&mut values), "cannot sort 0 keys with 3 values");
    assert_eq!((keys.to_vec()?, values.to_vec()?), (KEYS[..4].to_vec(), vec![7, 8, 9]));

    let (mut wide, mut tall) =
        (dev.upload(&KEYS)?.reshape(&[2, 3])?, dev.upload(&KEYS)?.reshape(&[3, 2])?);
    let message = "expected an array of shape [2, 3], but found one of shape [3, 2]";
    assert_refused(wide.sort_pairs(&mut tall), message);
    let message = "expected an array of shape [2, 2], but found one of shape [3, 2]";
    assert_refused(wide.searchsorted(&tall, Side::Left), message);
    assert_eq!([wide.to_vec()?, tall.to_vec()?], [KEYS; 2]);
    Ok(())
}

#[test]
fn an_axis_that_is_not_there() -> Result<()> {
    let dev = device();
    for (shape, axis) in [(&[2, 3][..], 2), (&[6], usize::MAX), (&[2, 0], 2), (&[], 0)] {
        let input = &KEYS[..shape.iter().product()];
        let (mut keys, mut other) =
            (dev.upload(input)?.reshape(shape)?, dev.upload(input)?.reshape(shape)?);
        let message = &format!("axis {axis} is out of range for an array of rank {}", shape.len());
        let order = UP.axis(axis);
        assert_refused(keys.sort_with(order), message);
        assert_refused(keys.argsort_with(order), message);
        assert_refused(keys.argsort_u32_with(order), message);
        assert_refused(keys.sort_and_argsort_with(order), message);
        assert_refused(keys.sort_pairs_with(&mut other, order), message);
        assert_refused(keys.top_k_with(0, order), message);
        assert_refused(keys.partial_sort_with(.., order), message);
        assert_refused(keys.select_nth_with(0, order), message);
        assert_refused(keys.searchsorted_with(&other, Side::Left, order), message);
        assert_refused(keys.is_sorted_with(order), message);
        assert_eq!([keys.to_vec()?, other.to_vec()?], [input; 2]);
    }
    let message = "axis 1 is out of range for an array of rank 1";
    assert_refused(dev.upload(&KEYS)?.sort_with(UP.axis(1)), message);
    assert_refused(dev.upload(&KEYS)?.sort_segments(&dev.upload(&[0, 6])?, UP.axis(1)), message);
    Ok(())
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn ranks_and_bits_that_are_not_there() -> Result<()> {
    let mut keys = device().upload(&KEYS)?;
    assert_refused(keys.top_k(7), "cannot take the top 7 of 6 elements");
    assert_refused(
        keys.top_k(usize::MAX),
        "cannot take the top 18446744073709551615 of 6 elements",
    );
    assert_refused(keys.select_nth(6), "rank 6 is out of range for 6 elements");
    assert_refused(keys.slice_mut(..0).select_nth(0), "rank 0 is out of range for 0 elements");
    assert_refused(keys.partial_sort(2..7), "range 2..7 is out of range for a slice of length 6");
    assert_refused(keys.partial_sort(4..2), "range 4..2 is out of range for a slice of length 6");
    assert!(matches!(keys.partial_sort(..=usize::MAX), Err(Error::OutOfRange { .. })));
    assert_refused(keys.sort_with(UP.bits(8..33)), "cannot sort by bits 8..33: the key has 32");
    assert_refused(
        keys.top_k_with(1, UP.bits(9..8)),
        "cannot sort by bits 9..8: the range is reversed",
    );
    let by_comparator = UP.by(device_fn!(|a: f32, b: f32| a.total_cmp(&b))).bits(0..8);
    assert!(matches!(keys.sort_with(by_comparator), Err(Error::Bits { start: 0, end: 8, .. })));

    let mut matrix = keys.reshape(&[2, 3])?;
    assert_refused(matrix.top_k(4), "cannot take the top 4 of 3 elements");
    assert_refused(matrix.top_k_with(3, UP.axis(0)), "cannot take the top 3 of 2 elements");
    assert_refused(matrix.select_nth(3), "rank 3 is out of range for 3 elements");
    assert_eq!(matrix.to_vec()?, KEYS);
    Ok(())
}

/// Gives what the device found wrong with the offsets of a `sort` on this `line`.
#[track_caller]
fn fault_in_offsets(dev: &Device, sort: Result<()>, line: u32) -> String {
    sort.unwrap();
    let Err(Error::Panic(panic)) = dev.sync() else { panic!("the offsets were accepted") };
    let start = format!("bad segment offsets at {}:{line}:", file!());
    assert!(panic.message.starts_with(&start), "{}", panic.message);
    panic.message.split_once(": ").unwrap().1.to_owned()
}

#[test]
fn offsets_that_do_not_cut_the_slice() -> Result<()> {
    let dev = &device();
    let (mut keys, mut values) = (dev.upload(&KEYS)?, dev.upload(&KEYS)?);
    let message = "bad segment offsets: there are none, and they must run from 0 to 6";
    assert_refused(keys.sort_segments(&dev.zeros::<usize>(0)?, UP), message);
    for (offsets, problem) in [
        (&[0][..], "they run from 0 to 0, not from 0 to 6"),
        (&[1, 6], "they run from 1 to 6, not from 0 to 6"),
        (&[0, 3, 7], "they run from 0 to 7, not from 0 to 6"),
        (&[0, 4, 3, 2, 6], "they fall from 4 to 3 at index 2"),
        (&[1, 4, 3], "they fall from 4 to 3 at index 2"),
        (&[0, usize::MAX, 6], "they fall from 18446744073709551615 to 6 at index 2"),
    ] {
        let offsets = &dev.upload(offsets)?;
        let found = [
            fault_in_offsets(dev, keys.sort_segments(offsets, UP), line!()),
            fault_in_offsets(dev, keys.argsort_segments(offsets, UP).map(drop), line!()),
            fault_in_offsets(dev, keys.sort_pairs_segments(&mut values, offsets, UP), line!()),
        ];
        assert_eq!(found, [problem; 3]);
    }
    assert_eq!([keys.to_vec()?, values.to_vec()?], [KEYS; 2]);
    Ok(())
}

#[test]
fn the_first_of_many_falls_is_named_and_no_algorithm_moves_anything() -> Result<()> {
    const LEN: usize = 40_000;
    let (dev, input) = (&device(), Vec::from_iter((0..LEN as u32).rev()));
    let mut offsets = Vec::from_iter((0..=LEN).step_by(4));
    for at in [3072, 5000, 9999] {
        offsets[at] = 7;
    }
    let (mut keys, offsets) = (dev.upload(&input)?, &dev.upload(&offsets)?);
    let compared = UP.by(device_fn!(|a: u32, b: u32| a.cmp(&b)));
    let quick = UP.algorithm(Algorithm::Quick);
    let found = [
        fault_in_offsets(dev, keys.sort_segments(offsets, UP), line!()),
        fault_in_offsets(dev, keys.sort_segments(offsets, compared), line!()),
        fault_in_offsets(dev, keys.sort_segments(offsets, quick), line!()),
    ];
    assert_eq!(found, ["they fall from 12284 to 7 at index 3072"; 3]);
    assert!(keys.to_vec()? == input);
    Ok(())
}

#[test]
fn a_shape_that_does_not_fit() -> Result<()> {
    let dev = device();
    assert_refused(dev.upload(&KEYS)?.reshape(&[4, 2]), "cannot reshape 6 elements to [4, 2]");
    // The product of these wraps round to 6.
    let kept = dev.upload(&KEYS)?.try_reshape(&[(1 << 63) + 3, 2]).unwrap_err();
    assert_eq!(kept.to_vec()?, KEYS);
    Ok(())
}

#[test]
fn memory_of_another_device() -> Result<()> {
    let (mut keys, other) = (device().upload(&KEYS)?, Device::cpu()?);
    let mut foreign = other.upload(&KEYS)?;
    for outcome in [
        keys.sort_pairs(&mut foreign),
        keys.sort_segments(&other.upload(&[0, 6])?, UP),
        keys.searchsorted(&foreign, Side::Left).map(drop),
        keys.sort_by_key(device_fn!(move |x: f32| foreign[x as usize - 1])),
    ] {
        assert!(matches!(outcome, Err(Error::WrongDevice { .. })), "{outcome:?}");
    }
    assert_eq!([keys.to_vec()?, foreign.to_vec()?], [KEYS; 2]);
    Ok(())
}

/// Gives the device more and more memory, from just enough for the input, until `sort` succeeds.
#[track_caller]
fn starve<T: Key>(shape: &[usize], sort: impl Fn(&mut Array<T>, &mut Array<u32>) -> Result<()>) {
    let len = shape.iter().product();
    let (keys, values) = (draw::<T>(Uniform, len), draw::<u32>(Uniform, len));
    let (mut limits, mut refusals) = (Limits::H100, 0);
    limits.memory_bytes = len * size_of::<T>().max(4);
    loop {
        let dev = Device::cpu_with(limits).unwrap();
        let mut our_keys = dev.upload(&keys).unwrap().reshape(shape).unwrap();
        let mut our_values = dev.upload(&values).unwrap().reshape(shape).unwrap();
        match sort(&mut our_keys, &mut our_values) {
            Ok(()) => return assert!(refusals > 0, "there was room at once"),
            Err(Error::OutOfMemory { .. }) => refusals += 1,
            Err(other) => panic!("{other}"),
        }
        assert!(bits(&our_keys.to_vec().unwrap()) == bits(&keys), "with {limits:?}");
        assert!(our_values.to_vec().unwrap() == values, "with {limits:?}");
        limits.memory_bytes += limits.memory_bytes / 4;
    }
}

#[test]
fn too_little_memory() {
    starve::<f32>(&[9000], |keys, _| keys.sort());
    starve::<u16>(&[9000], |keys, values| keys.sort_pairs(values));
    starve::<f32>(&[9000], |keys, _| keys.sort_and_argsort().map(drop));
    starve::<f32>(&[9000, 2], |keys, _| keys.sort_and_argsort_with(UP.axis(0)).map(drop));
    starve::<f32>(&[9000], |keys, _| keys.top_k(9000).map(drop));
}
