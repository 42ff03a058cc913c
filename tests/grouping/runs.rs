//! Runs of equal keys, and segments.

use std::fmt::Debug;

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{
    BEFORE_ALL, MANY_SEGMENTS, Placed, Span, assert_holds, compose, composing, for_each_input,
};

fn check_keys<K: DeviceData + PartialEq + Debug>(
    dev: &Device,
    random: &mut Rng,
    keys: &[K],
) -> Result<()> {
    let (placed, runs) = (Placed::new(dev, random, keys)?, || keys.chunk_by(|a, b| a == b));
    let expected = Vec::from_iter(runs().map(|run| run[0]));
    assert_holds(&placed.view().unique()?, &expected);
    let (firsts, lengths) = placed.view().run_lengths()?;
    assert_holds(&firsts, &expected);
    assert_holds(&lengths, &Vec::from_iter(runs().map(<[K]>::len)));
    Ok(())
}

/// The reduction and the exclusive scan by key, and the reduction of the same runs among empty segments.
fn check_values<K: DeviceData + PartialEq + Debug, V: DeviceData + PartialEq + Debug>(
    (dev, random): (&Device, &mut Rng),
    (keys, values): (&[K], &[V]),
    (identity, op, on_host): (V, impl DeviceFn<fn(V, V) -> V>, impl Fn(V, V) -> V),
) -> Result<()> {
    let (mut firsts, mut totals, mut scanned) = (Vec::new(), Vec::new(), Vec::new());
    let (mut offsets, mut segment_totals) = (vec![0i64], Vec::new());
    for run in keys.chunk_by(|a, b| a == b) {
        let (own, mut total) = (&values[scanned.len()..][..run.len()], identity);
        for &value in own {
            scanned.push(total);
            total = on_host(total, value);
        }
        firsts.push(run[0]);
        totals.extend(own.iter().copied().reduce(&on_host));
        offsets.push(scanned.len() as i64);
        segment_totals.push(total);
    }

    let (keys, values) = (Placed::new(dev, random, keys)?, Placed::new(dev, random, values)?);
    let (keys, values) = (keys.view(), values.view());
    let found = keys.reduce_by_key(&values, op)?;
    assert_holds(&found.0, &firsts);
    assert_holds(&found.1, &totals);
    assert_holds(&keys.exclusive_scan_by_key(&values, identity, op)?, &scanned);
    for count in [random.usize(..1000), MANY_SEGMENTS] {
        let at = [0, random.usize(..offsets.len()), offsets.len() - 1][random.usize(..3)];
        offsets.splice(at..at, vec![offsets[at]; count]);
        segment_totals.splice(at..at, vec![identity; count]);
        let found = values.reduce_segments(&dev.upload(&offsets)?, identity, op)?;
        assert_holds(&found, &segment_totals);
    }
    Ok(())
}

fn maps(random: &mut Rng, len: usize) -> Vec<u32> {
    (0..len).map(|_| random.u32(..) | 1 << 16).collect()
}

#[test]
fn words() -> Result<()> {
    for_each_input(8192, |dev, random, runs| {
        // Keys come back, but not as neighbours.
        let (keys, values) =
            (Vec::from_iter(runs.iter().map(|run| run % 3)), maps(random, runs.len()));
        check_keys(dev, random, &keys)?;
        check_values((dev, random), (&keys, &values), (0x0003_0005, composing(), compose))?;

        let mut scanned = values.clone();
        for i in (1..keys.len()).filter(|&i| keys[i] == keys[i - 1]) {
            scanned[i] = compose(scanned[i - 1], values[i]);
        }
        assert_holds(
            &dev.upload(&keys)?.inclusive_scan_by_key(&dev.upload(&values)?, composing())?,
            &scanned,
        );
        Ok(())
    })
}

#[test]
fn bytes() -> Result<()> {
    let add = device_fn!(|a: u8, b: u8| a.wrapping_add(b));
    for_each_input(8192, |dev, random, runs| {
        let keys = Vec::from_iter(runs.iter().map(|run| run % 2 == 0));
        let values = Vec::from_iter(runs.iter().map(|_| random.u8(..)));
        check_keys(dev, random, &keys)?;
        check_values((dev, random), (&keys, &values), (7, add, u8::wrapping_add))
    })
}

fn check_spans<K: DeviceData + PartialEq + Debug, P: DeviceData + PartialEq + Debug>(
    tile: usize,
    key: fn(u32) -> K,
    payload: fn(u32) -> P,
    join: impl DeviceFn<fn(Span<P>, Span<P>) -> Span<P>>,
    on_host: fn(Span<P>, Span<P>) -> Span<P>,
) -> Result<()> {
    for_each_input(tile, |dev, random, runs| {
        let keys = Vec::from_iter(runs.iter().copied().map(key));
        let values = Vec::from_iter((0..).zip(runs).map(|(i, &run)| Span {
            first: i,
            last: i,
            run: payload(run),
        }));
        let identity = Span { first: BEFORE_ALL, last: 0, run: payload(0) };
        check_keys(dev, random, &keys)?;
        check_values((dev, random), (&keys, &values), (identity, join, on_host))
    })
}

#[test]
fn an_operator_sees_only_neighbours_of_one_run_in_their_order() -> Result<()> {
    let join = device_fn!(|a: Span<u32>, b: Span<u32>| a.join(b));
    check_spans(1152, |run| (run % 3 > 0).then_some(run), |run| run, join, Span::join)
}

#[test]
fn the_largest_elements() -> Result<()> {
    let join = device_fn!(|a: Span<[u32; 62]>, b: Span<[u32; 62]>| a.join(b));
    check_spans(128, |run| [u64::from(run); 8], |run| [run; 62], join, Span::join)
}

/// More than 1024 tiles take the look-back's third level, and more scratch than a device keeps.
#[test]
fn segments_that_reach_back_over_thousands_of_tiles() -> Result<()> {
    let (dev, tile) = (Device::auto()?, 512);
    let (len, join) = (2100 * tile, device_fn!(|a: Span<[u32; 3]>, b: Span<[u32; 3]>| a.join(b)));
    let offsets = [0, 5, 40 * tile + 1, 1023 * tile + 9, 1025 * tile, 2050 * tile + 3, len];
    let run = |i: u32| [offsets.partition_point(|&start| start <= i) as u32; 3];
    let values =
        dev.upload(&Vec::from_iter((0..len).map(|i| Span { first: i, last: i, run: run(i) })))?;
    let identity = Span { first: BEFORE_ALL, last: 0, run: [0; 3] };
    let whole =
        |ends: &[u32]| identity.join(Span { first: ends[0], last: ends[1] - 1, run: run(ends[0]) });
    for empty in [0, 600, 3000, MANY_SEGMENTS] {
        let expected = Vec::from_iter(offsets.windows(2).map(whole).chain(vec![identity; empty]));
        let offsets = dev.upload(&[&offsets[..], &vec![len; empty]].concat())?;
        assert_holds(&values.reduce_segments(&offsets, identity, join)?, &expected);
    }
    Ok(())
}

#[test]
fn a_crowd_of_empty_segments_in_one_tile() -> Result<()> {
    let (dev, random) = (Device::auto()?, &mut Rng::with_seed(1));
    let values = maps(random, 20_000);
    let mut offsets =
        Vec::from_iter((0..3000).map(|_| random.usize(..=values.len())).chain([0, values.len()]));
    offsets.extend(
        (0..600_000).map(|_| [8192, 9000, 9001, 16_384, 20_000, 20_000][random.usize(..6)]),
    );
    offsets.extend([9000, 20_000].repeat(100_000));
    offsets.sort_unstable();
    let total =
        |ends: &[usize]| values[ends[0]..ends[1]].iter().copied().fold(0x0003_0005, compose);
    let found =
        dev.upload(&values)?.reduce_segments(&dev.upload(&offsets)?, 0x0003_0005, composing())?;
    assert_holds(&found, &Vec::from_iter(offsets.windows(2).map(total)));

    offsets[500_000] = 0;
    let error = dev
        .upload(&values)?
        .reduce_segments(&dev.upload(&offsets)?, 0, composing())?
        .to_vec()
        .unwrap_err();
    assert!(error.to_string().contains("to 0 at index 500000"), "{error}");
    Ok(())
}

#[test]
fn keys_are_equal_as_rust_says() -> Result<()> {
    let dev = Device::auto()?;
    let (firsts, lengths) = dev.upload(&[-0.0, 0.0, 1.0, f32::NAN, f32::NAN])?.run_lengths()?;
    assert_eq!(format!("{:?}", firsts.to_vec()?), "[-0.0, 1.0, NaN, NaN]");
    assert_eq!(lengths.to_vec()?, [2, 1, 1, 1]);

    #[derive(Clone, Copy, DeviceType)]
    struct Letter(u8);
    #[device]
    impl PartialEq for Letter {
        fn eq(&self, other: &Self) -> bool {
            self.0.eq_ignore_ascii_case(&other.0)
        }
    }
    let firsts = dev.upload(&b"aAaBbc".map(Letter))?.unique()?.to_vec()?;
    assert_eq!(Vec::from_iter(firsts.iter().map(|letter| letter.0)), b"aBc");
    Ok(())
}

#[test]
fn floats_give_the_same_bits_on_every_run_and_device() -> Result<()> {
    let (random, len) = (&mut Rng::with_seed(1), 300_000);
    let values = Vec::from_iter(
        (0..len).map(|_| (random.f32() - 0.5) * 2f32.powi(random.i32(..).rem_euclid(20))),
    );
    let offsets = [0, 3, 100_000, 100_700, len];
    let keys =
        Vec::from_iter((0..len).map(|i| offsets.partition_point(|&start| start <= i) as u32));
    let add = device_fn!(|a: f32, b: f32| a + b);
    let bits = |dev: &Device| {
        let (keys, values) = (dev.upload(&keys)?, dev.upload(&values)?);
        let results = [
            keys.reduce_by_key(&values, add)?.1.to_vec()?,
            keys.inclusive_scan_by_key(&values, add)?.to_vec()?,
            values.reduce_segments(&dev.upload(&offsets)?, 0.0, add)?.to_vec()?,
        ];
        Result::<_>::Ok(Vec::from_iter(results.concat().into_iter().map(f32::to_bits)))
    };
    let (expected, dev) = (bits(&Device::cpu()?)?, Device::auto()?);
    for _ in 0..5 {
        assert!(bits(&dev)? == expected);
    }
    Ok(())
}

#[test]
fn values_are_widened_as_they_are_read() -> Result<()> {
    let (widen, add) =
        (device_fn!(|x: u8| x as u64 * 1_000_000_007), device_fn!(|a: u64, b: u64| a + b));
    for_each_input(4096, |dev, random, runs| {
        let bytes = Vec::from_iter(runs.iter().map(|_| random.u8(..)));
        let mut sums = vec![0];
        bytes.iter().for_each(|&x| sums.push(sums[sums.len() - 1] + u64::from(x) * 1_000_000_007));
        let mut offsets = vec![0];
        runs.chunk_by(|a, b| a == b)
            .for_each(|run| offsets.push(offsets[offsets.len() - 1] + run.len()));
        let totals = Vec::from_iter(offsets.windows(2).map(|ends| sums[ends[1]] - sums[ends[0]]));
        let in_run =
            Vec::from_iter((1..).zip(runs).map(|(i, &run)| sums[i] - sums[offsets[run as usize]]));

        let (placed, keys) = (Placed::new(dev, random, &bytes)?, dev.upload(runs)?);
        let bytes = placed.view();
        let wide = bytes.mapped(widen);
        assert_eq!(wide.reduce(5, add)?, 5 + sums[runs.len()]);
        assert_holds(&wide.inclusive_scan(add)?, &sums[1..]);
        assert_holds(&wide.reduce_runs(&keys, add)?.1, &totals);
        assert_holds(&wide.inclusive_scan_runs(&keys, add)?, &in_run);
        assert_holds(&wide.reduce_segments(&dev.upload(&offsets)?, 0, add)?, &totals);
        Ok(())
    })
}

#[test]
fn short_outputs_get_what_fits_and_long_ones_keep_their_rest() -> Result<()> {
    let dev = Device::auto()?;
    let (keys, values) = (dev.upload(&[4u32, 4, 5, 6, 6, 6])?, dev.upload(&[1 << 16; 6])?);
    for len in [0, 2, 5] {
        let (mut firsts, mut totals) = (dev.upload(&[9; 5])?, dev.upload(&[9; 5])?);
        let (mut lengths, mut counts) = (dev.upload(&[9; 5])?, dev.zeros(3)?);
        keys.unique_into(&mut firsts.slice_mut(..len), &mut counts.slice_mut(..1))?;
        keys.run_lengths_into(
            &mut firsts.slice_mut(..len),
            &mut lengths.slice_mut(..len),
            &mut counts.slice_mut(1..2),
        )?;
        let (mut no_keys, mut count) = (dev.zeros(0)?, counts.slice_mut(2..));
        keys.reduce_by_key_into(
            &mut no_keys,
            &mut totals.slice_mut(..len),
            &mut count,
            &values,
            composing(),
        )?;
        drop(count);
        let written =
            |all: [u32; 3]| [0, 1, 2, 3, 4].map(|i| if i < len.min(3) { all[i] } else { 9 });
        assert_holds(&firsts, &written([4, 5, 6]));
        assert_holds(&lengths, &written([2, 1, 3]).map(|len| len as usize));
        assert_holds(&totals, &written([1 << 16; 3]));
        assert_holds(&counts, &[3; 3]);
    }
    Ok(())
}
