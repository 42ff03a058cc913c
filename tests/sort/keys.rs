//! Types, lengths and distributions.

use clap::ValueEnum;
use warpsmith::Limits;
use warpsmith::prelude::*;

use crate::distributions::Distribution::{self, *};
use crate::oracle::{Key, assert_sorted, check, check_keys, draw};

fn device() -> Device {
    Device::auto().unwrap()
}

fn every_distribution<T: Key>(dev: &Device, len: usize) {
    for &distribution in Distribution::value_variants() {
        check::<T>(dev, distribution, len);
    }
}

fn either_side_of(sizes: &[usize]) -> impl Iterator<Item = usize> {
    sizes.iter().flat_map(|size| size - 1..=size + 1)
}

macro_rules! for_each_type {
    ($($key:ident)*) => {$(
        mod $key {
            use super::*;

            #[test]
            fn every_distribution_is_sorted() {
                every_distribution::<std::primitive::$key>(&device(), 3001);
                every_distribution::<std::primitive::$key>(&device(), 20_011);
            }

            #[test]
            fn short_lengths_are_sorted() {
                for len in (0..=4).chain(either_side_of(&[15, 32, 256, 512])) {
                    check::<std::primitive::$key>(&device(), AnyBits, len);
                }
            }
        }
    )*};
}

for_each_type!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

#[test]
fn lengths_just_past_65536() {
    let dev = device();
    for len in [0, 1, 31, 32, 33, 127, 128, 129].map(|extra| 65_536 + extra) {
        check::<i16>(&dev, Uniform, len);
        check::<f32>(&dev, Normal, len);
        check::<i64>(&dev, Uniform, len);
    }
}

#[test]
fn either_side_of_a_leaf_a_tile_and_a_row_of_labels() {
    let dev = device();
    for len in either_side_of(&[7680, 8192, 16_384, 16_384 + 2048]) {
        for distribution in [Uniform, Zipf, Clusters] {
            check::<u32>(&dev, distribution, len);
            check::<u64>(&dev, distribution, len);
        }
    }
}

#[test]
fn either_side_of_a_second_level() {
    let dev = device();
    check::<u32>(&dev, Uniform, 256 * 5760);
    check::<u32>(&dev, Uniform, 256 * 5760 + 1);
    check::<f64>(&dev, AnyBits, 256 * 5760 + 1);
}

#[test]
fn either_side_of_a_chunk_and_of_longer_pieces_in_the_counting_sort() {
    let dev = device();
    for len in either_side_of(&[1 << 14, 257 * 2048]) {
        check::<u8>(&dev, Magnitudes, len);
        check::<i16>(&dev, Uniform, len);
    }
}

#[test]
fn either_side_of_a_piece_of_equal_keys() {
    for len in either_side_of(&[32_768]) {
        check::<i32>(&device(), Equal, len);
    }
}

#[test]
fn a_million_keys() {
    let dev = device();
    check::<i32>(&dev, Sorted, 1_000_000);
    check::<i64>(&dev, Reversed, 1_000_000);
    check::<f32>(&dev, Clusters, 1_000_000);
    check::<i8>(&dev, Uniform, 4_000_000);
}

#[test]
fn skewed_bytes() {
    let cubed = |u: f64| (255.0 * u.powi(3)) as u8;
    let keys: Vec<u8> = draw(Uniform, 100_000).into_iter().map(cubed).collect();
    check_keys(&device(), &keys, "255 u^3");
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
                check_keys(&device(), &keys, "edges");
            }
        };
    }
    check_edges!(f32);
    check_edges!(f64);
}

#[test]
fn a_view_is_sorted_and_its_neighbours_are_left_alone() {
    fn check_view<T: Key>(range: std::ops::Range<usize>) {
        let keys = draw::<T>(Uniform, range.end + 40);
        let mut buffer = device().upload(&keys).unwrap();
        buffer.slice_mut(range.clone()).sort().unwrap();
        let got = buffer.to_vec().unwrap();
        assert_eq!(got[..range.start], keys[..range.start]);
        assert_eq!(got[range.end..], keys[range.end..]);
        assert_sorted(got[range.clone()].to_vec(), &keys[range.clone()], range);
    }
    for range in [5..5, 3..1000, 33..40_002] {
        check_view::<u8>(range.clone());
        check_view::<i16>(range.clone());
        check_view::<f32>(range.clone());
        check_view::<u64>(range);
    }
}

#[test]
fn fits_the_shared_memory_of_sm_75() {
    let dev = Device::cpu_with(Limits::T4).unwrap();
    every_distribution::<f32>(&dev, 20_011);
    every_distribution::<i64>(&dev, 20_011);
    for len in either_side_of(&[3840, 4096, 8192]) {
        check::<u32>(&dev, Uniform, len);
        check::<u64>(&dev, Zipf, len);
    }
    check::<u32>(&dev, Normal, 256 * 2880 + 1);
    check::<i16>(&dev, Uniform, 100_000);
    check::<u8>(&dev, Uniform, 100_000);
}

#[test]
fn no_room_for_scratch_is_an_error_that_leaves_the_keys() {
    let mut limits = Limits::H100;
    limits.memory_bytes = 100_000;
    let keys = draw::<u16>(Uniform, 1000);
    let mut buffer = Device::cpu_with(limits).unwrap().upload(&keys).unwrap();
    assert!(matches!(buffer.sort(), Err(warpsmith::Error::OutOfMemory { .. })));
    assert_eq!(buffer.to_vec().unwrap(), keys);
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
