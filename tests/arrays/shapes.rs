//! Arrays and their views in kernels, and slices that are borrowed as arrays.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use ndarray::{ArrayD, Axis, Ix2, Slice as Steps};
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{array, assert_refused, device, draw, elements, integer, upload};

#[kernel]
fn copy(from: NdSlice<'_, i64, 3>, mut to: NdSliceMut<i64, 3>) {
    let (id, [a, b, c]) = (thread::global_id(), to.shape());
    if id < a * b * c {
        let index = [id / (b * c), id / c % b, id % c];
        to[index] = from[index];
    }
}

#[test]
fn views_are_read_and_written_as_in_ndarray() -> Result<()> {
    let (dev, mut random) = (device(), Rng::with_seed(1));
    for _ in 0..200 {
        let shape = [(); 3].map(|()| random.usize(1..6));
        let host = draw(&mut random, &shape, integer);
        let mut axes = [0, 1, 2];
        random.shuffle(&mut axes);
        let (axis, step) = (random.usize(..3), [-2, -1, 1, 3][random.usize(..4)]);
        let start = random.usize(..=shape[axes[axis]]);
        let steps = Steps::new(start as isize, None, step);

        let mut x = upload(&dev, &host);
        let whole = host.view().permuted_axes(&axes[..]);
        let expected = whole.slice_axis(Axis(axis), steps);
        let mut part = Array::zeros(&dev, expected.shape())?;
        copy(x.permute(&axes).slice_axis(axis, start.., step), &mut part)
            .launch(&dev, Grid::each())?;
        assert_eq!(part.to_ndarray()?, expected);

        let (new, mut changed) = (draw(&mut random, part.shape(), integer), host.clone());
        changed.view_mut().permuted_axes(&axes[..]).slice_axis_mut(Axis(axis), steps).assign(&new);
        copy(&upload(&dev, &new), x.view_mut().permute(&axes).slice_axis(axis, start.., step))
            .launch(&dev, Grid::each())?;
        assert_eq!(x.to_ndarray()?, changed);
    }
    Ok(())
}

#[test]
fn axes_come_and_go_and_are_broadcast() -> Result<()> {
    let dev = device();
    let (row, mut x) = (array(&dev, &[3], &[1, 2, 3]), Array::zeros(&dev, &[2, 2, 3])?);
    copy(row.broadcast_to(&[2, 1, 3]), x.view_mut().index_axis(1, 1).insert_axis(1))
        .launch(&dev, Grid::each())?;
    assert_eq!(x.to_vec()?, [0, 0, 0, 1, 2, 3, 0, 0, 0, 1, 2, 3]);
    Ok(())
}

#[test]
fn what_is_no_view_of_that_rank_is_refused_at_the_launch() -> Result<()> {
    let dev = device();
    let (x, mut y) = (Array::zeros(&dev, &[1, 2, 3])?, Array::zeros(&dev, &[1, 2, 3])?);
    assert_refused(
        copy(&x, y.view_mut().index_axis(0, 0)).launch(&dev, 1),
        &["argument 2 of kernel `copy` needs an array of rank 3", "shape [2, 3]"],
    );
    assert_refused(copy(&x.shaped(&[6])?, &mut y).launch(&dev, 1), &["argument 1", "shape [6]"]);
    assert_refused(copy(&x + 1, &mut y).launch(&dev, 1), &["argument 1", "`eval` it first"]);
    assert_refused(copy(x.index_axis(1, 2), &mut y).launch(&dev, 1), &["index 2 is out of range"]);
    assert_refused(copy(&x, y.view_mut().permute(&[0, 0, 1])).launch(&dev, 1), &["not an order"]);
    assert_refused(copy(&x, &mut y).launch(&Device::cpu()?, 1), &["another device"]);
    assert_refused(x.shaped(&[4, 2]), &["cannot reshape 6 elements to [4, 2]"]);
    assert_refused(y.shaped_mut(&[usize::MAX, 2, 0]), &["cannot reshape"]);
    Ok(())
}

const ADD_LINE: u32 = line!() + 6;

#[device]
fn add_rows(from: NdSlice<'_, i64, 2>, to: &mut NdSliceMut<'_, i64, 2>, row: usize, len: usize) {
    for column in 0..len {
        let value = to.shape()[0] as i64;
        to[[row, column]] += value + from[[column, row]];
    }
}

#[test]
fn each_axis_is_checked_as_on_the_host() -> Result<()> {
    #[kernel]
    fn run(from: NdSlice<'_, i64, 2>, mut to: NdSliceMut<'_, i64, 2>, row: usize, len: usize) {
        add_rows(from, &mut to, row, len);
    }
    let (dev, from) = (device(), Vec::from_iter(0..12));
    let x = array(&dev, &[4, 3], &from);
    for (shape, row, len) in [[3, 4], [2, 6], [6, 2]]
        .into_iter()
        .flat_map(|shape| [(0, 2), (1, 4), (2, 5), (3, 1)].map(|(row, len)| (shape, row, len)))
    {
        let (mut expected, mut found) = ([0; 12], Array::zeros(&dev, &shape)?);
        let on_host = catch_unwind(AssertUnwindSafe(|| {
            let mut to = NdSliceMut::new(&mut expected, shape);
            add_rows(NdSlice::new(&from, [4, 3]), &mut to, row, len);
        }));
        run(&x, &mut found, row, len).launch(&dev, Grid::new(1, 1))?;
        match (on_host, dev.sync()) {
            (Ok(()), Ok(())) => {}
            (Err(message), Err(Error::Panic(panic))) => {
                assert_eq!(message.downcast_ref(), Some(&panic.message));
                assert_eq!((panic.location.file, panic.location.line), (file!(), ADD_LINE));
            }
            outcomes => panic!("{shape:?} {row} {len}: {outcomes:?}"),
        }
        assert_eq!(found.to_vec()?, expected);
    }
    let mut y = Array::zeros(&dev, &[3, 2])?;
    assert!(run(&x, &mut y, 0, 3).cuda_source()?.contains("ws::axes::hoisted_at(to, "));
    run(&x, &mut y, 0, 3).launch(&dev, Grid::new(1, 1))?;
    assert_refused(dev.sync(), &["the extent of axis 1 is 2 but the index is 2"]);
    Ok(())
}

#[test]
fn checks_are_not_hoisted_past_a_change_of_shape() -> Result<()> {
    #[kernel]
    fn shrink<'a>(mut x: NdSliceMut<'a, i64, 1>, mut y: NdSliceMut<'a, i64, 1>) {
        for i in 0..3 {
            x[[i]] = 1;
            std::mem::swap(&mut x, &mut y);
        }
    }
    let dev = device();
    let (mut x, mut y) = (Array::zeros(&dev, &[3])?, Array::zeros(&dev, &[1])?);
    assert!(!shrink(&mut x, &mut y).cuda_source()?.contains("hoisted_at(x"));
    shrink(&mut x, &mut y).launch(&dev, Grid::new(1, 1))?;
    assert_refused(dev.sync(), &["the extent of axis 0 is 1 but the index is 1"]);
    Ok(())
}

#[test]
fn shapes_are_generic_and_nest_in_other_arguments() -> Result<()> {
    #[derive(DeviceType, Arguments)]
    struct Layer<'a, T> {
        weights: NdSlice<'a, T, 2>,
        bias: Option<NdSlice<'a, T, 0>>,
    }
    #[kernel]
    fn apply<T: Num>(layer: Layer<'_, T>, x: &[T], mut y: NdSliceMut<'_, T, 2>) {
        let Layer { weights, bias } = layer;
        let row = thread::global_id();
        let x = NdSlice::new(x, [weights.shape()[1], y.shape()[1]]);
        for column in 0..y.shape()[1] {
            y[[row, column]] = bias.map_or(T::ZERO, |bias| bias[[]]);
            for i in 0..weights.shape()[1] {
                y[[row, column]] += weights[[row, i]] * x[[i, column]];
            }
        }
    }
    let (dev, mut random) = (device(), Rng::with_seed(2));
    let [w, x] = [[4, 3], [4, 5]].map(|shape| draw(&mut random, &shape, integer));
    let (weights, bias) = (upload(&dev, &w), array(&dev, &[], &[7]));
    let layer = || LayerArgs { weights: weights.transpose().into(), bias: Some((&bias).into()) };
    let (input, mut y) = (upload(&dev, &x), Array::zeros(&dev, &[3, 5])?);
    let source = apply(layer(), &input, &mut y).cuda_source()?;
    assert!(source.contains("ws::read<true>(ws::axes::"));
    apply(layer(), &input, &mut y).launch(&dev, Grid::new(1, 3))?;
    let matrix = |array: ArrayD<i64>| array.into_dimensionality::<Ix2>().unwrap();
    assert_eq!(matrix(y.to_ndarray()?), matrix(w).t().dot(&matrix(x)) + 7);

    apply(layer(), &input.slice(1..), &mut y).launch(&dev, Grid::new(1, 3))?;
    assert_refused(dev.sync(), &["cannot reshape 19 elements to [4, 5]", file!()]);
    Ok(())
}

#[test]
fn a_child_has_a_thread_for_each_element_of_a_view() -> Result<()> {
    #[kernel(threads = 1)]
    fn number(mut x: NdSliceMut<'_, usize, 1>) {
        x[[thread::global_id()]] = 1 + thread::global_id();
    }
    #[kernel]
    fn parent(x: NdSliceMut<'_, usize, 1>) {
        number(x).spawn(Grid::each());
    }
    let dev = device();
    let mut x = Array::zeros(&dev, &[3, 2])?;
    number(x.view_mut().index_axis(1, 0)).launch(&dev, Grid::each())?;
    parent(x.view_mut().index_axis(1, 1).slice_axis(0, .., -1)).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(x.to_vec()?, [1, 3, 2, 2, 3, 1]);
    Ok(())
}

#[test]
fn a_slice_at_any_address_serves_as_an_array() -> Result<()> {
    let (dev, mut random) = (device(), Rng::with_seed(3));
    let host = Vec::from_iter((0..49).map(|_| integer(&mut random)));
    let (mut all, mut tags) = (dev.upload(&host)?, dev.upload(&host)?);
    let expected = ArrayD::from_shape_vec(vec![6, 8], host[1..].to_vec()).unwrap();

    let part = all.slice(1..);
    let (wide, tall) = (part.shaped(&[6, 8])?, part.shaped(&[8, 6])?);
    assert_eq!((2 * &wide + 1).eval()?.to_ndarray()?, 2 * &expected + 1);
    let corner = |x: Expr<'_, i64>| elements(x.slice_axis(0, ..2, 1).index_axis(1, 0));
    assert_eq!(
        [corner((&wide).into()), corner((&tall).into())],
        [[host[1], host[9]], [host[1], host[7]]]
    );
    let greatest = expected.map_axis(Axis(1), |row| *row.iter().max().unwrap());
    assert_eq!(wide.top_k(1)?.0.to_vec()?, Vec::from_iter(greatest));

    let (mut keys, mut values) = (all.slice_mut(1..), tags.slice_mut(1..));
    let (mut keys, mut values) = (keys.shaped_mut(&[6, 8])?, values.shaped_mut(&[6, 8])?);
    keys.sort_pairs(&mut values)?;
    values.assign(2 * &keys + 1)?;
    let mut sorted = host.clone();
    sorted[1..].chunks_mut(8).for_each(<[i64]>::sort);
    assert_eq!(all.to_vec()?, sorted);
    sorted[1..].iter_mut().for_each(|key| *key = 2 * *key + 1);
    assert_eq!(tags.to_vec()?, sorted);
    Ok(())
}

#[test]
fn parts_of_a_buffer_have_their_own_gradients_unless_they_overlap() -> Result<()> {
    let all = device().upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let (front, middle, back) = (all.slice(..2), all.slice(1..3), all.slice(2..));
    let (a, b, c) = (front.shaped(&[2])?, middle.shaped(&[2])?, back.shaped(&[2])?);
    assert_eq!((&a * &c).sum().grad(&a)?.to_vec()?, [3.0, 4.0]);
    assert_refused((&a * &b).sum().grad(&a), &["through another array"]);
    assert_eq!((&a * b.detach()).sum().grad(&a)?.to_vec()?, [2.0, 3.0]);
    Ok(())
}
