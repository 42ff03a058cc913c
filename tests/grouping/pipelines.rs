//! The forms that write into existing memory, in a graph and from several threads.

use std::collections::BTreeMap;

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_holds, compose, composing};

const LEN: usize = 20_000;
/// Pads what a filter leaves unwritten, and sorts last.
const NO_KEY: u32 = u32::MAX;

/// A capture refuses any call that waits.
#[test]
fn a_whole_query_is_one_graph() -> Result<()> {
    let (dev, random, order) = (Device::auto()?, &mut Rng::with_seed(1), Order::ascending());
    let (mut input, mut answers) = (dev.zeros::<u32>(LEN)?, dev.zeros::<usize>(8)?);
    let graph = dev.capture(|| {
        let (words, sizes) = (|len| dev.zeros::<u32>(len), |len| dev.zeros::<usize>(len));
        let (mut kept, mut sorted, mut indices) =
            (words(LEN)?, words(LEN)?, dev.zeros::<i32>(LEN)?);
        kept.fill(NO_KEY)?;
        input.filter_into(
            &mut kept,
            &mut answers.slice_mut(..1),
            device_fn!(|x: u32| x % 2 == 1),
        )?;
        kept.argsort_into(&mut indices, order)?;
        kept.gather_into(&mut sorted, &indices)?;

        let (mut keys, mut lengths, mut longest) = (words(LEN)?, sizes(LEN)?, words(1)?);
        sorted.run_lengths_into(&mut keys, &mut lengths, &mut answers.slice_mut(1..2))?;
        lengths.top_k_into(&mut answers.slice_mut(2..3), &mut longest, Order::descending())?;
        sorted.searchsorted_into(
            &mut answers.slice_mut(3..4),
            &keys.gather(&longest)?,
            Side::Left,
            order,
        )?;

        let mut merged = words(2 * LEN)?;
        sorted.merge_into(&mut merged, &sorted, order)?;
        merged.unique_into(&mut keys, &mut answers.slice_mut(4..5))?;
        input.partition_into(
            &mut kept,
            &mut answers.slice_mut(5..6),
            device_fn!(|x: u32| x < 100),
        )?;
        input.histogram_into(&mut answers.slice_mut(6..), device_fn!(|x: u32| x % 2))
    })?;
    for range in [500, 7, 100_000] {
        let drawn = Vec::from_iter((0..LEN).map(|_| random.u32(..range)));
        input.copy_from_host(&drawn)?;
        graph.replay().reading(&input).writing(&mut answers).launch()?;

        let mut counts = BTreeMap::new();
        drawn
            .iter()
            .for_each(|&x| *counts.entry(if x % 2 == 1 { x } else { NO_KEY }).or_insert(0) += 1);
        let (even, small) = (counts[&NO_KEY], drawn.iter().filter(|&&x| x < 100).count());
        let (odd, keys) = (LEN - even, counts.len());
        assert_holds(&answers, &[odd, keys, even, odd, keys, small, even, odd]);
    }
    Ok(())
}

#[test]
fn the_calls_with_values_are_replayed_on_new_data() -> Result<()> {
    let (dev, random) = (Device::auto()?, &mut Rng::with_seed(2));
    let (mut values, mut totals) = (dev.zeros::<u32>(LEN)?, dev.zeros::<u32>(3)?);
    let (keys, offsets, last) =
        (dev.zeros::<u32>(LEN)?, dev.upload(&[0, LEN as i64])?, dev.upload(&[2])?);
    let graph = dev.capture(|| {
        let (mut no_keys, mut count) = (dev.zeros(0)?, dev.zeros(1)?);
        keys.reduce_by_key_into(
            &mut no_keys,
            &mut totals.slice_mut(..1),
            &mut count,
            &values,
            composing(),
        )?;
        values.reduce_segments_into(&mut totals.slice_mut(1..2), &offsets, 1 << 16, composing())?;
        keys.inclusive_scan_by_key(&values, composing())?
            .slice(LEN - 1..)
            .scatter(&last, &mut totals)
    })?;
    for _ in 0..3 {
        let drawn = Vec::from_iter((0..LEN).map(|_| random.u32(..)));
        values.copy_from_host(&drawn)?;
        let replay =
            graph.replay().reading(&keys).reading(&values).reading(&offsets).reading(&last);
        replay.writing(&mut totals).launch()?;
        assert_holds(&totals, &[drawn.into_iter().reduce(compose).unwrap(); 3]);
    }
    Ok(())
}

/// They take turns at the scratch that the device keeps.
#[test]
fn threads_share_a_device() -> Result<()> {
    let dev = Device::auto()?;
    let count_runs = |run_len: usize| {
        let keys = dev.upload(&Vec::from_iter((0..LEN).map(|i| (i / run_len) as u32)))?;
        (0..20).try_for_each(|_| {
            keys.run_lengths().map(|runs| assert_holds(&runs.1, &vec![run_len; LEN / run_len]))
        })
    };
    std::thread::scope(|scope| {
        let threads = [1, 10, 5000].map(|run_len| scope.spawn(move || count_runs(run_len)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn an_array_writes_along_its_axis() -> Result<()> {
    let (dev, down) = (Device::auto()?, Order::ascending().axis(0));
    let x = dev.upload(&[5u32, 0, 3, 9, 4, 7])?.reshape(&[3, 2])?;
    let mut indices = Array::<i32>::zeros(&dev, &[3, 2])?;
    x.argsort_into(&mut indices, down)?;
    assert_holds(&indices, &[1, 0, 2, 2, 0, 1]);

    let (mut least, mut places) =
        (Array::zeros(&dev, &[2, 2])?, Array::<u32>::zeros(&dev, &[2, 2])?);
    x.top_k_into(&mut least, &mut places, down)?;
    assert_holds(&least, &[3, 0, 4, 7]);
    assert_holds(&places, &[1, 0, 2, 2]);
    least.searchsorted_into(&mut indices, &x, Side::Right, down)?;
    assert_holds(&indices, &[2, 1, 1, 2, 2, 2]);

    // Indices have no slope, so what they pick is a constant for a gradient.
    let (weights, mut order) =
        (dev.upload(&[2.0f32, 1.0])?.reshape(&[2])?, Array::<i32>::zeros(&dev, &[2])?);
    weights.sum().grad(&weights)?;
    weights.argsort_into(&mut order, down)?;
    let picked = dev.upload(&[5.0f32, 7.0])?.gather(&order)?;
    assert_holds(&(&weights * &picked).sum().grad(&weights)?, &[7.0, 5.0]);

    for result in [x.argsort_into(&mut places, down), x.top_k_into(&mut least, &mut indices, down)]
    {
        assert!(matches!(result, Err(warpsmith::Error::ShapeMismatch { .. })));
    }
    Ok(())
}
