//! Inputs of a million keys and more. The host has no time to sort these, so it checks that each
//! segment is in order and has kept its keys.

use half::f16;
use warpsmith::Array;

use crate::distributions::Distribution::{self, *};
use crate::distributions::mix;
use crate::key_types::{Key, draw};
use crate::oracle::{Options, device};

#[track_caller]
fn check_axis<T: Key>(keys: &[T], shape: &[usize], axis: usize, descending: bool) {
    let mut array = device().upload(keys).unwrap().reshape(shape).unwrap();
    array.sort_with(Options { descending, bits: None }.order().axis(axis)).unwrap();
    assert_sorted(&array, keys, axis, descending);
}

#[track_caller]
pub fn assert_sorted<T: Key>(array: &Array<T>, keys: &[T], axis: usize, descending: bool) {
    let shape = array.shape();
    let (sorted, stride) = (array.to_vec().unwrap(), shape[axis + 1..].iter().product::<usize>());
    let hash = |key: T| mix(key.bits() as u64 ^ (key.bits() >> 61) as u64);
    for segment in 0..keys.len() / shape[axis] {
        let first = segment / stride * shape[axis] * stride + segment % stride;
        let (mut i, mut before, mut balance) = (first, sorted[first].image(), 0u64);
        while i < first + shape[axis] * stride {
            let image = sorted[i].image();
            assert!(
                image == before || (image < before) == descending,
                "[{i}] of {shape:?}, axis {axis}"
            );
            balance = balance.wrapping_add(hash(keys[i])).wrapping_sub(hash(sorted[i]));
            (i, before) = (i + stride, image);
        }
        assert_eq!(balance, 0, "segment {segment} of {shape:?}, axis {axis}, has lost keys");
    }
}

#[track_caller]
fn check<T: Key>(distribution: Distribution, len: usize, descending: bool) {
    check_axis(&draw::<T>(distribution, len), &[len], 0, descending);
}

const MILLION_KEYS: [fn(Distribution, usize, bool); 8] = [
    check::<i8>,
    check::<i16>,
    check::<i32>,
    check::<i64>,
    check::<f16>,
    check::<f32>,
    check::<f64>,
    check::<(i64, i64)>,
];
pub const RAMPS_AND_NOISE: [Distribution; 3] = [Sorted, Reversed, Uniform];

#[test]
fn a_million_keys_of_each_type() {
    for (i, check) in MILLION_KEYS.into_iter().enumerate() {
        check(RAMPS_AND_NOISE[i % 3], 1_000_000, i % 2 == 1);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_million_keys_of_each_type_in_every_way() {
    std::thread::scope(|scope| {
        for (check, descending) in itertools::iproduct!(MILLION_KEYS, [false, true]) {
            scope.spawn(move || RAMPS_AND_NOISE.map(|input| check(input, 1_000_000, descending)));
        }
    });
}

#[test]
fn four_million_bytes() {
    check::<i8>(Uniform, 4_000_000, false);
}

#[test]
fn either_side_of_the_counting_sort() {
    check::<u8>(Magnitudes, (1 << 24) - 1, false);
    check::<u8>(Magnitudes, 1 << 24, true);
    check::<i16>(Uniform, 1 << 23, false);
}

#[test]
fn either_side_of_the_longest_radix_sort() {
    check::<u32>(Zipf, 1 << 22, false);
    check::<u32>(Zipf, (1 << 22) + 1, true);
}

#[test]
fn either_side_of_a_second_level() {
    check::<u64>(Uniform, 256 * 5760, false);
    check::<f64>(Clusters, 256 * 5760 + 1, false);
}

#[test]
fn ties_keep_their_order_through_a_second_level() -> warpsmith::Result<()> {
    let keys = draw::<u64>(ZipfHashed, 256 * 5760 + 1);
    let positions = device().upload(&keys)?.argsort()?.to_vec()?;
    assert_eq!(positions.len(), keys.len());
    assert!(positions.into_iter().map(|i| (keys[i], i)).is_sorted_by(|a, b| a < b));
    Ok(())
}

fn every_axis(shape: &[usize]) {
    let keys = draw::<i32>(AnyBits, shape.iter().product());
    (0..shape.len()).for_each(|axis| check_axis(&keys, shape, axis, false));
}

#[test]
fn every_axis_of_thin_arrays() {
    for shape in [&[4, 50_000, 4][..], &[50_000, 2, 2], &[4, 100_000], &[100_000, 4]] {
        every_axis(shape);
    }
}

#[test]
fn every_axis_of_a_thick_array() {
    every_axis(&[256, 256, 100]);
}
