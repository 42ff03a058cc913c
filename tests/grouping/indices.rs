//! Maps, gathers, scatters, partitions and histograms.

use std::fmt::Debug;

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{Placed, assert_holds, for_each_input};

#[test]
fn maps_between_types_of_any_size() -> Result<()> {
    for_each_input(1024, |dev, random, runs| {
        let placed = Placed::new(dev, random, runs)?;
        let bytes = placed.view().map(device_fn!(|run: u32| run as u8))?;
        let flags = bytes.map(device_fn!(|byte: u8| byte % 3 == 1))?;
        let large = flags.map(device_fn!(|flag: bool| [flag as u32; 100]))?;
        assert_holds(
            &large,
            &Vec::from_iter(runs.iter().map(|&run| [u32::from(run as u8 % 3 == 1); 100])),
        );
        Ok(())
    })
}

/// Each run has one index, into a slice that is shorter than the indices, about as long, or far longer.
fn check_moves<T: DeviceData + PartialEq + Debug, I: IndexType>(
    element: fn(usize) -> T,
) -> Result<()> {
    for_each_input(1024, |dev, random, runs| {
        let len = [3, runs.len() + 1, 5 * runs.len() + 1][random.usize(..3)];
        let of_run = Vec::from_iter(runs.iter().map(|_| random.usize(..len)));
        let places = Vec::from_iter(runs.iter().map(|&run| of_run[run as usize]));
        let indices =
            Placed::new(dev, random, &Vec::from_iter(places.iter().map(|&at| I::cast_from(at))))?;
        let mut expected = Vec::from_iter((0..len).map(element));
        let mut table = dev.upload(&expected)?;
        assert_holds(
            &table.gather(&indices.view())?,
            &Vec::from_iter(places.iter().map(|&at| expected[at])),
        );

        let items = Vec::from_iter((len..len + runs.len()).map(element));
        places.iter().zip(&items).for_each(|(&at, &item)| expected[at] = item);
        dev.upload(&items)?.scatter(&indices.view(), &mut table)?;
        assert_holds(&table, &expected);
        Ok(())
    })
}

#[test]
fn gathers_and_scatters_of_words() -> Result<()> {
    check_moves::<u32, i32>(|i| i as u32)
}

#[test]
fn a_repeated_index_leaves_its_last_element_whole() -> Result<()> {
    check_moves::<[usize; 40], u64>(|i| [i; 40])
}

fn check_partition<T: DeviceData + PartialEq + Debug>(
    (dev, random): (&Device, &mut Rng),
    items: &[T],
    (keep, on_host): (impl DeviceFn<fn(T) -> bool>, fn(&T) -> bool),
) -> Result<()> {
    let (kept, rest): (Vec<T>, Vec<T>) = items.iter().partition(|item| on_host(item));
    let placed = Placed::new(dev, random, items)?;
    let (parts, count) = placed.view().partition(keep)?;
    assert_holds(&parts, &[&kept[..], &rest].concat());
    assert_eq!(count, kept.len());

    let lengths = [random.usize(..=items.len()), random.usize(..=items.len())];
    let (mut first, mut second) =
        (dev.upload(&items[..lengths[0]])?, dev.upload(&items[..lengths[1]])?);
    let mut count = dev.zeros(1)?;
    placed.view().partition_apart_into(&mut first, &mut second, &mut count, keep)?;
    assert_holds(&count, &[kept.len()]);
    for (found, part) in [(first, kept), (second, rest)] {
        assert_holds(&found, &[&part[..], &items[part.len()..]].concat()[..found.len()]);
    }
    Ok(())
}

#[test]
fn partitions_of_words() -> Result<()> {
    for_each_input(8192, |dev, random, runs| {
        let side = random.u32(..2);
        let items = Vec::from_iter((0..).zip(runs).map(|(i, run)| 2 * i + (run + side) % 2));
        check_partition((dev, random), &items, (device_fn!(|x: u32| x % 2 == 1), |x| x % 2 == 1))
    })
}

#[test]
fn partitions_of_structs() -> Result<()> {
    type Row = (bool, [u64; 5]);
    for_each_input(512, |dev, random, runs| {
        let items = Vec::from_iter((0..).zip(runs).map(|(i, run)| (run % 2 == 0, [i; 5])));
        check_partition((dev, random), &items, (device_fn!(|row: Row| row.0), |row| row.0))
    })
}

#[test]
fn histograms_with_few_bins_and_many() -> Result<()> {
    for_each_input(8192, |dev, random, runs| {
        let placed = Placed::new(dev, random, runs)?;
        for bins in [[1, 200, 12_000][random.usize(..3)], [12_001, 100_000][random.usize(..2)]] {
            let mut expected = vec![0; bins as usize];
            runs.iter().for_each(|run| expected[(run * 31 % bins) as usize] += 1);
            let bin_of = device_fn!(move |run: u32| (run * 31 % bins) as i32);
            let mut counts = placed.view().histogram(bins as usize, bin_of)?;
            assert_holds(&counts, &expected);
            placed.view().histogram_into(&mut counts, bin_of)?;
            assert_holds(&counts, &expected);
        }
        Ok(())
    })
}
