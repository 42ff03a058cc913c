//! Launches each of the library's kernels, so that `tests/kernels` can have NVRTC compile it.
//!
//! That script names any kernel that is left out. Long inputs are only prepared, which compiles their
//! kernels and runs none.

use std::cmp::Ordering;

use warpsmith::half::bf16;
use warpsmith::prelude::*;
use warpsmith::{AnyBits, Result};

use crate::distributions::Distribution::Uniform;
use crate::key_types::draw;

/// `[segments, length]`, one for each algorithm that the dispatch chooses by shape.
const SHAPES: [[usize; 2]; 8] =
    [[64, 32], [64, 500], [64, 2048], [1, 3000], [1, 5000], [3, 7000], [3, 20_000], [1, 1 << 24]];

fn ascending() -> impl DeviceFn<fn(u32, u32) -> Ordering> {
    device_fn!(|a: u32, b: u32| a.cmp(&b))
}

fn prepare<T: AnyBits>(
    shapes: &[[usize; 2]],
    call: impl Fn(&mut Array<T>) -> Result<()>,
) -> Result<()> {
    let dev = Device::auto()?;
    shapes.iter().try_for_each(|shape| {
        let mut keys = Array::zeros(&dev, shape)?;
        dev.prepare(|| call(&mut keys))
    })
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn sorts_of_keys() -> Result<()> {
    prepare::<u32>(&SHAPES, Array::sort)?;
    prepare::<u64>(&SHAPES, Array::sort)?;
    prepare::<u8>(&[[1, 5000], [1, 50_000]], Array::sort)?;
    prepare::<u16>(&[[1, 1 << 22], [1, 1 << 23]], Array::sort)?;
    prepare::<u16>(&[[64, 32]], Array::sort)?;
    prepare::<u32>(&[[1 << 15, 32]], |keys| keys.sort_with(Order::ascending().bits(0..9)))?;
    prepare::<u128>(&[[64, 32]], Array::sort)?;
    prepare::<(u8, u8)>(&[[64, 32]], Array::sort)?;
    prepare::<u32>(&[[70, 40]], |keys| keys.sort_with(Order::ascending().axis(0)))
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn sorts_of_pairs() -> Result<()> {
    fn with_values<K: Sortable, V: AnyBits>(keys: &mut Array<K>) -> Result<()> {
        keys.sort_pairs(&mut Array::<V>::zeros(keys.device(), keys.shape())?)
    }
    prepare(&SHAPES, with_values::<u32, u32>)?;
    prepare(&SHAPES, with_values::<u64, u64>)?;
    prepare(&[[64, 32]], with_values::<u32, [u32; 3]>)
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn sorts_by_a_comparator() -> Result<()> {
    let order = Order::ascending().by(ascending());
    prepare(&[[1, 700], [1, 40_000], [1, 1 << 24]], |keys| keys.sort_with(order))?;
    prepare(&[[1, 40_000]], |keys| keys.argsort_u32_with(order).map(drop))?;
    prepare(&[[1, 1 << 20]], |keys| keys.sort_with(order.algorithm(Algorithm::Quick)))
}

/// Some of these wait for the device, so they have to run.
#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn segments_selection_and_search() -> Result<()> {
    let (dev, order) = (Device::auto()?, Order::ascending().by(ascending()));
    let mut keys = draw::<u32>(Uniform, 1 << 20);
    let (mut buffer, offsets) = (dev.upload(&keys)?, dev.upload(&[0, 40, 500, 4000, 13_000])?);
    buffer.slice_mut(..13_000).sort_segments(&offsets, Order::ascending())?;
    buffer.slice_mut(..13_000).sort_segments(&offsets, order)?;
    assert!(!buffer.is_sorted()?);

    keys.sort_unstable();
    let (least, _) = buffer.top_k_with(10, Order::ascending())?;
    assert_eq!(least.to_vec()?, keys[..10]);
    assert_eq!(least.searchsorted(&least.slice(..1), Side::Left)?.to_vec()?, [0]);
    assert_eq!(buffer.select_nth_with(5, order)?, keys[5]);
    Ok(())
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn collectives_arrays_and_copies() -> Result<()> {
    let (dev, add) = (Device::auto()?, device_fn!(|a: u32, b: u32| a + b));
    let (mut ones, mut copy) = (Array::<u32>::zeros(&dev, &[70, 9])?, dev.zeros(630)?);
    // The CPU device fills and copies with kernels only in a graph.
    let graph = dev.capture(|| ones.fill(1).and_then(|()| copy.copy_from(&ones)))?;
    graph.replay().writing(&mut ones).writing(&mut copy).launch()?;

    assert_eq!(copy.reduce(0, add)?, 630);
    assert_eq!(copy.exclusive_scan(0, add)?.filter(device_fn!(|i: u32| i < 2))?.to_vec()?, [0, 1]);
    let twos = (&ones + 1).eval()?;
    assert_eq!(twos.along(&[1]).sum().eval()?.to_vec()?, [18; 70]);
    assert_eq!(twos.along(&[0]).sum().eval()?.to_vec()?, [140; 9]);
    assert!(warpsmith::doctor().is_healthy());
    Ok(())
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn around_a_sort() -> Result<()> {
    let (add, itself) = (device_fn!(|a: u32, b: u32| a + b), device_fn!(|x: u32| x));
    prepare::<u32>(&[[1, 1 << 20]], |array| {
        let (x, dev): (&Slice<u32>, _) = (array, array.device());
        let (mut out, mut count) = (x.map(itself)?, dev.zeros(1)?);
        x.unique_into(&mut out, &mut count)?;
        x.run_lengths_into(&mut out, &mut dev.zeros(1)?, &mut count)?;
        x.reduce_by_key_into(&mut out, &mut dev.zeros(1)?, &mut count, x, add)?;
        x.inclusive_scan_by_key(x, add)?.reduce_segments(x, 0, add)?;
        x.partition_into(&mut out, &mut count, device_fn!(|x: u32| x > 0))?;
        x.partition_apart_into(
            &mut out,
            &mut dev.zeros(1)?,
            &mut count,
            device_fn!(|x: u32| x > 0),
        )?;
        x.reduce_segments(&x.slice(..2), 0, add)?;
        x.gather(x)?.scatter(x, &mut out)?;
        [10, 100_000].into_iter().try_for_each(|bins| x.histogram(bins, itself).map(drop))?;
        x.merge_pairs(x, x, x).map(drop)
    })?;
    prepare::<u32>(&[[40, 70]], |x| {
        x.update(|x| x / 2)?;
        x.view_mut().transpose().assign(1)?;
        x.cumsum(1).eval().map(drop)
    })
}

/// These kernels are each for their own cards.
#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn products() -> Result<()> {
    for card in [Limits::H100, Limits::A100] {
        let dev = Device::cpu_with(card)?;
        for shape in [[2, 4096], [64, 64]] {
            let x = Array::<f32>::zeros(&dev, &shape)?;
            let halves = x.cast::<bf16>();
            dev.prepare(|| x.matmul(x.transpose()).eval().map(drop))?;
            dev.prepare(|| x.matmul(x.transpose()).sum().grad(&x).map(drop))?;
            dev.prepare(|| halves.matmul(halves.transpose()).eval().map(drop))?;
        }
    }
    Ok(())
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn a_group() -> Result<()> {
    let group = Group::from_devices(&[Device::auto()?])?.remove(0);
    let mut data = group.device().upload(&[7u32])?;
    group.all_reduce(&mut data, device_fn!(|a: u32, b: u32| a + b))?;
    assert_eq!(data.to_vec()?, [7]);
    Ok(())
}

#[test]
#[ignore = "slow; `tests/kernels` runs it"]
fn a_table_of_slices() -> Result<()> {
    #[kernel]
    fn first_of_last(slices: &[&[u32]], out: &mut [u32]) {
        out[0] = slices[slices.len() - 1][0];
    }

    let dev = Device::auto()?;
    let (a, b, mut out) = (dev.upload(&[1])?, dev.upload(&[2])?, dev.zeros(1)?);
    first_of_last(&[&a, &b], &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [2]);
    Ok(())
}
