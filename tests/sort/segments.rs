//! Many sorts at once: along an axis of an array, and in ragged segments.

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Limits, Result};

use crate::behaviours::scramble;
use crate::case::Case;
use crate::distributions::Distribution::*;
use crate::key_types::{Bid, Key, draw};
use crate::oracle::{
    Expected, Options, any_distribution, any_len, between, device, either_side_of,
};

#[test]
fn a_small_matrix_along_each_axis() -> Result<()> {
    let matrix = [[7.0f32, 1.0, 9.0, 4.0], [2.0, 8.0, 0.0, 5.0], [6.0, 3.0, -1.0, 5.5]];
    let upload = || device().upload(matrix.as_flattened())?.reshape(&[3, 4]);
    let (mut rows, mut columns) = (upload()?, upload()?);
    assert_eq!(
        columns.argsort_with(Order::ascending().axis(0))?.to_vec()?,
        [1, 0, 2, 0, 2, 2, 1, 1, 0, 1, 0, 2]
    );
    rows.sort()?;
    columns.sort_with(Order::ascending().axis(0))?;
    assert_eq!(rows.to_vec()?, [1.0, 4.0, 7.0, 9.0, 0.0, 2.0, 5.0, 8.0, -1.0, 3.0, 5.5, 6.0]);
    assert_eq!(columns.to_vec()?, [2.0, 1.0, -1.0, 4.0, 6.0, 3.0, 0.0, 5.0, 7.0, 8.0, 9.0, 5.5]);
    Ok(())
}

#[test]
fn empty_arrays_and_axes_of_one() {
    for shape in [&[0][..], &[2, 0], &[0, 2], &[3, 0, 2], &[1], &[1, 700], &[700, 1], &[2, 1, 3]] {
        for axis in 0..shape.len() {
            let case = Case::<f32>::new(&device(), AnyBits, shape, axis, Options::ASCENDING);
            case.check_sort();
            case.check_argsorts();
            case.check_pairs(scramble);
        }
    }
}

#[test]
fn random_shapes_and_axes() {
    fn check_type<T: Key>(rounds: usize) {
        let (dev, mut rng) = (device(), Rng::with_seed(rounds as u64));
        for _ in 0..rounds {
            let case = Case::<T>::random(&dev, &mut rng, 4, 40_000);
            case.check_sort();
            case.check_argsorts();
            case.check_pairs(scramble);
        }
    }
    check_type::<f32>(36);
    check_type::<i64>(16);
    check_type::<i8>(12);
    check_type::<Bid>(13);
}

#[test]
fn rows_either_side_of_each_change_of_algorithm() {
    for len in either_side_of(&[2, 16, 32, 64, 128, 256, 512, 896, 1920, 4096, 7680, 16_384]) {
        let (shape, distribution) = ([2 + 3000 / len, len], [Normal, Zipf, AnyBits][len % 3]);
        let case = Case::<f32>::new(&device(), distribution, &shape, 1, Options::ASCENDING);
        case.check_sort();
        case.check_sort_and_argsort();
    }
}

#[test]
fn more_long_rows_than_the_device_has_room_for() -> Result<()> {
    let mut limits = Limits::H100;
    limits.multiprocessors = 1;
    let dev = if device().is_gpu() { device() } else { Device::cpu_with(limits)? };
    let rows = 2 * dev.limits().multiprocessors as usize + 1;
    let case = Case::<f32>::new(&dev, Normal, &[rows, 9000], 1, Options::ASCENDING);
    case.check_sort();
    case.check_sort_and_argsort();
    Ok(())
}

pub fn check_segments<T: Key>(dev: &Device, rng: &mut Rng, lengths: &[usize]) -> Result<()> {
    let mut offsets = vec![0];
    lengths.iter().for_each(|len| offsets.push(offsets[offsets.len() - 1] + len));
    let (distribution, options) = (any_distribution(rng), Options::random::<T>(rng));
    let keys = draw::<T>(distribution, offsets[lengths.len()]);
    let values: Vec<u32> = (0..keys.len()).map(scramble).collect();
    let expected = Expected::new(&keys, &between(&offsets), &options, (distribution, lengths));
    let (offsets, order) = (dev.upload(&offsets)?, options.order());

    let mut sorted = dev.upload(&keys)?;
    let positions = sorted.argsort_segments(&offsets, order)?.to_vec()?;
    expected.assert_same("argsort_segments", &positions, &expected.positions);
    sorted.sort_segments(&offsets, order)?;
    expected.assert_lone_keys("sort_segments", &sorted, &keys);

    let (mut sorted, mut carried) = (dev.upload(&keys)?, dev.upload(&values)?);
    sorted.sort_pairs_segments(&mut carried, &offsets, order)?;
    expected.assert_keys("sort_pairs_segments", &sorted, &keys);
    expected.assert_same("sort_pairs_segments", &carried.to_vec()?, &expected.moved(&values));
    Ok(())
}

/// A quarter of them are empty.
fn any_lengths(rng: &mut Rng) -> Vec<usize> {
    let longest = any_len(rng, 30_000);
    let count = any_len(rng, 4 + 30_000 / longest.max(100));
    (0..count).map(|_| if rng.u8(..4) == 0 { 0 } else { any_len(rng, longest) }).collect()
}

#[test]
fn random_segments() -> Result<()> {
    let (dev, rng) = (&device(), &mut Rng::with_seed(3));
    for round in 0..48 {
        let lengths = &any_lengths(rng);
        match round % 6 {
            0 => check_segments::<i8>(dev, rng, lengths)?,
            1 => check_segments::<Bid>(dev, rng, lengths)?,
            2 => check_segments::<f64>(dev, rng, lengths)?,
            _ => check_segments::<f32>(dev, rng, lengths)?,
        }
    }
    Ok(())
}

#[test]
fn segments_of_every_kind_side_by_side() -> Result<()> {
    let (dev, rng) = (&device(), &mut Rng::with_seed(4));
    let mut mixed: Vec<usize> = either_side_of(&[1, 16, 512, 1920, 7680]).chain([20_000]).collect();
    rng.shuffle(&mut mixed);
    for lengths in [&mixed[..], &[], &[0, 0], &[0, 9000, 0], &[1; 100], &[513; 9]] {
        check_segments::<f32>(dev, rng, lengths)?;
        check_segments::<f64>(dev, rng, lengths)?;
    }
    Ok(())
}

#[test]
fn a_graph_sorts_whatever_segments_it_finds() -> Result<()> {
    const LEN: usize = 30_000;
    let (dev, input) = (&device(), draw::<u32>(Zipf, LEN));
    let [mut keys, mut compared, mut values] = [(); 3].map(|()| dev.zeros::<u32>(LEN).unwrap());
    let mut offsets = dev.zeros::<usize>(5)?;
    let by_comparing = Order::ascending().by(device_fn!(|a: u32, b: u32| a.cmp(&b)));
    let graph = dev.capture(|| {
        keys.sort_pairs_segments(&mut values, &offsets, Order::ascending())?;
        compared.sort_segments(&offsets, by_comparing)
    })?;
    let numbers = Vec::from_iter(0..LEN as u32);
    for cuts in [[0, 3, 900, 5000, LEN], [0, 0, LEN, LEN, LEN], [0, 9000, 18_000, 29_990, LEN]] {
        keys.copy_from_host(&input)?;
        compared.copy_from_host(&input)?;
        values.copy_from_host(&numbers)?;
        offsets.copy_from_host(&cuts)?;
        let replay = graph.replay().reading(&offsets).writing(&mut compared);
        replay.writing(&mut keys).writing(&mut values).launch()?;
        let expected = Expected::new(&input, &between(&cuts), &Options::ASCENDING, cuts);
        expected.assert_keys("a replay", &keys, &input);
        expected.assert_keys("a replay by a comparator", &compared, &input);
        expected.assert_same("a replay", &values.to_vec()?, &expected.moved(&numbers));
    }
    Ok(())
}

#[test]
fn offsets_and_indices_have_any_index_type() -> Result<()> {
    fn check<I: IndexType>() -> Result<()> {
        let (dev, order) = (device(), Order::ascending());
        let of =
            |numbers: &[i64]| Vec::from_iter(numbers.iter().map(|&number| I::cast_from(number)));
        let (mut keys, offsets) =
            (dev.upload(&[5u8, 4, 9, 7, 8])?, dev.upload(&of(&[0, 2, 2, 5]))?);
        let mut indices = dev.upload(&of(&[9; 5]))?;
        keys.argsort_segments_into(&mut indices, &offsets, order)?;
        assert!(indices.to_vec()? == of(&[1, 0, 1, 2, 0]));
        keys.sort_pairs_segments(&mut indices, &offsets, order)?;
        assert_eq!(keys.to_vec()?, [4, 5, 7, 8, 9]);
        keys.sort_and_argsort_into(&mut indices, Order::descending())?;
        assert!(indices.to_vec()? == of(&[4, 3, 2, 1, 0]));

        keys.sort_segments(&dev.upload(&of(&[0, -1, 5]))?, order)?;
        let error = dev.sync().unwrap_err().to_string();
        assert!(error.contains("they fall") && error.contains(file!()), "{error}");
        assert_eq!(keys.to_vec()?, [9, 8, 7, 5, 4]);
        Ok(())
    }
    check::<i32>().and(check::<u32>()).and(check::<i64>()).and(check::<u64>())
}
