//! Keys that are sorted alone, in one slice: types, lengths and distributions.

use clap::ValueEnum;
use half::f16;
use warpsmith::prelude::*;

use crate::case::Case;
use crate::distributions::Distribution::{self, *};
use crate::key_types::{Key, draw};
use crate::oracle::{Expected, Options, between, check, check_keys, device, either_side_of};

fn every_distribution<T: Key>(dev: &Device, len: usize) {
    for &distribution in Distribution::value_variants() {
        check::<T>(dev, distribution, len);
    }
}

/// Types of one width share their kernels.
#[test]
fn every_distribution_of_each_width() {
    for len in [3001, 20_011] {
        every_distribution::<i8>(&device(), len);
        every_distribution::<u16>(&device(), len);
        every_distribution::<f32>(&device(), len);
        every_distribution::<i64>(&device(), len);
    }
}

#[test]
fn ramps_and_random_keys_in_both_directions() {
    fn check_type<T: Key>() {
        for distribution in [Sorted, Reversed, AnyBits] {
            for options in [Options::ASCENDING, Options::DESCENDING] {
                check_keys(&device(), &draw::<T>(distribution, 10_000), &options, distribution);
            }
        }
    }
    check_type::<i8>();
    check_type::<i16>();
    check_type::<i32>();
    check_type::<i64>();
    check_type::<f16>();
    check_type::<f32>();
    check_type::<f64>();
    check_type::<(i64, i64)>();
}

#[test]
fn short_lengths() {
    let dev = device();
    for len in (0..=4).chain(either_side_of(&[16, 32, 256, 512, 1024, 4096, 5120, 7168])) {
        check::<u8>(&dev, AnyBits, len);
        check::<f16>(&dev, AnyBits, len);
        check::<f32>(&dev, AnyBits, len);
        check::<i64>(&dev, AnyBits, len);
    }
}

#[test]
fn lengths_just_past_65536() {
    let dev = device();
    for len in [0, 1, 31, 32, 33, 127, 128, 129].map(|extra| 65_536 + extra) {
        check::<f32>(&dev, Normal, len);
    }
}

#[test]
fn either_side_of_a_leaf_and_a_tile() {
    let dev = device();
    for len in either_side_of(&[7680, 8192, 16_384, 16_384 + 2048]) {
        check::<u32>(&dev, [Uniform, Zipf, Clusters][len % 3], len);
        check::<u64>(&dev, [Clusters, Uniform, Zipf][len % 3], len);
    }
}

#[test]
fn either_side_of_a_piece_of_equal_keys() {
    for len in either_side_of(&[32_768]) {
        Case::<i32>::new(&device(), Equal, &[2, len], 1, Options::ASCENDING).check_sort();
    }
}

/// A single segment of these lengths takes the radix sort, and several take the sample sort.
#[test]
fn every_distribution_in_two_long_rows() {
    for &distribution in Distribution::value_variants() {
        Case::<f32>::new(&device(), distribution, &[2, 10_007], 1, Options::ASCENDING).check_sort();
    }
}

#[test]
fn skewed_bytes() {
    let cubed = |u: f64| (255.0 * u.powi(3)) as u8;
    let keys: Vec<u8> = draw(Uniform, 100_000).into_iter().map(cubed).collect();
    check_keys(&device(), &keys, &Options::ASCENDING, "255 u^3");
}

#[test]
fn nans_go_last_whatever_their_sign_and_keep_their_bits() {
    let (nan, inf) = (f32::NAN, f32::INFINITY);
    let mut keys = device().upload(&[-nan, 0.0, inf, nan, -0.0, -inf, 1e-45, -1e-45]).unwrap();
    keys.sort().unwrap();
    let mut bits: Vec<u32> = keys.to_vec().unwrap().into_iter().map(f32::to_bits).collect();
    bits[6..].sort();
    assert_eq!(bits, [-inf, -1e-45, -0.0, 0.0, 1e-45, inf, nan, -nan].map(f32::to_bits));
}

#[test]
fn many_copies_of_the_edge_floats() {
    macro_rules! check_edges {
        ($float:ty) => {
            let infinity = <$float>::INFINITY.to_bits();
            let magnitudes =
                [0, 1, infinity - 1, infinity, infinity + 1, !0 >> 1].map(<$float>::from_bits);
            let edge = |r: u8| {
                if r < 128 { magnitudes[r as usize % 6] } else { -magnitudes[r as usize % 6] }
            };
            for len in [100, 30_000] {
                let keys: Vec<$float> = draw(Uniform, len).into_iter().map(edge).collect();
                check_keys(&device(), &keys, &Options::ASCENDING, "edges");
            }
        };
    }
    check_edges!(f32);
    check_edges!(f64);
}

#[test]
fn a_view_is_sorted_and_its_neighbours_are_left_alone() {
    fn check_view<T: Key>(offsets: [usize; 2]) {
        let [start, end] = offsets;
        let keys = draw::<T>(Uniform, end + 40);
        let mut buffer = device().upload(&keys).unwrap();
        buffer.slice_mut(start..end).sort().unwrap();
        let offsets: Vec<usize> = (0..=start).chain(end..=keys.len()).collect();
        let expected = Expected::new(&keys, &between(&offsets), &Options::ASCENDING, start..end);
        expected.assert_keys("sort", &buffer, &keys);
    }
    for offsets in [[5, 5], [3, 300], [3, 1000], [33, 40_002]] {
        check_view::<u8>(offsets);
        check_view::<i16>(offsets);
        check_view::<f32>(offsets);
        check_view::<u64>(offsets);
    }
}

#[test]
fn threads_sort_on_one_device_at_once() {
    let dev = device();
    std::thread::scope(|scope| {
        for len in 20_000..20_004 {
            let dev = &dev;
            scope.spawn(move || check::<u32>(dev, Zipf, len));
        }
    });
}
