//! Merges, against a stable sort of one slice after the other.

use std::fmt::Debug;

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{Placed, assert_holds, for_each_input};

/// Deals sorted keys to two slices: at random, in stretches, or nearly all to one.
fn deal(random: &mut Rng, runs: &[u32]) -> [Vec<u32>; 2] {
    let (mut slices, mut side) = ([Vec::new(), Vec::new()], random.usize(..2));
    let stretch = [2, 50, runs.len() + 1][random.usize(..3)];
    for &run in runs {
        side ^= usize::from(random.usize(..stretch) == 0);
        slices[side].push(run);
    }
    slices
}

#[test]
fn numbers_alone_and_with_values() -> Result<()> {
    for_each_input(7936, |dev, random, runs| {
        let [first, second] = deal(random, runs);
        let (a, b) = (Placed::new(dev, random, &first)?, Placed::new(dev, random, &second)?);
        assert_holds(&a.view().merge(&b.view())?, runs);

        let mut expected = Vec::from_iter(first.iter().chain(&second).copied().zip(0u64..));
        let values = dev.upload(&Vec::from_iter(0..runs.len() as u64))?;
        let (a_values, b_values) = (values.slice(..first.len()), values.slice(first.len()..));
        let (keys, values) = a.view().merge_pairs(&a_values, &b.view(), &b_values)?;
        expected.sort_by_key(|pair| pair.0);
        assert_holds(&keys, runs);
        assert_holds(&values, &Vec::from_iter(expected.iter().map(|pair| pair.1)));
        Ok(())
    })
}

/// Elements whose key falls, and whose rest tells the ties apart.
fn check_descending<P: DeviceData + PartialEq + Debug>(
    tile: usize,
    payload: fn(u32) -> P,
) -> Result<()> {
    let order = Order::descending().by_key(device_fn!(|row: (i32, P)| -> i32 { row.0 }));
    for_each_input(tile, |dev, random, runs| {
        let mut count = 0..;
        let mut row = |run: u32| (5 - run as i32, payload(count.next().unwrap()));
        let [first, second] =
            deal(random, runs).map(|runs| Vec::from_iter(runs.into_iter().map(&mut row)));
        let mut expected = [&first[..], &second].concat();
        expected.sort_by_key(|row| -row.0);
        assert_holds(&dev.upload(&first)?.merge_with(&dev.upload(&second)?, order)?, &expected);
        Ok(())
    })
}

#[test]
fn ties_take_the_first_slices_elements_first() -> Result<()> {
    check_descending(256, |i| [i; 15])
}

#[test]
fn elements_too_large_for_shared_memory() -> Result<()> {
    check_descending(768, |i| [i; 100])
}

#[test]
fn floats_are_in_the_order_of_the_sorts() -> Result<()> {
    let dev = Device::auto()?;
    let merged = dev.upload(&[0.0, -f32::NAN])?.merge(&dev.upload(&[-0.0, f32::INFINITY])?)?;
    assert_eq!(format!("{:?}", merged.to_vec()?), "[-0.0, 0.0, inf, NaN]");
    Ok(())
}

#[test]
fn an_order_of_some_bits_ignores_the_others() -> Result<()> {
    let dev = Device::auto()?;
    let (first, second) = (dev.upload(&[0x71u8, 0x03])?, dev.upload(&[0x51, 0x42])?);
    let merged = first.merge_with(&second, Order::ascending().bits(0..4))?;
    assert_eq!(merged.to_vec()?, [0x71, 0x51, 0x42, 0x03]);
    Ok(())
}

#[test]
fn one_element_out_of_order_is_an_error_wherever_it_is() -> Result<()> {
    let (dev, random) = (Device::auto()?, &mut Rng::with_seed(1));
    let (sorted, tile) = (Vec::from_iter(1..20_000u32), 7936);
    let anywhere = Vec::from_iter((0..20).map(|_| random.usize(1..sorted.len())));
    for at in anywhere.into_iter().chain([1, 31, tile / 2, tile, tile + 1, sorted.len() - 1]) {
        let mut broken = sorted.clone();
        broken.swap(at - 1, at);
        let (broken, other) =
            (dev.upload(&broken)?, dev.upload(&sorted[..random.usize(..2) * sorted.len()])?);
        for (first, second) in [(&broken, &other), (&other, &broken)] {
            let error = first.merge(second)?.to_vec().unwrap_err().to_string();
            assert!(error.contains("not sorted") && error.contains(file!()), "{error}");
        }
    }
    Ok(())
}
