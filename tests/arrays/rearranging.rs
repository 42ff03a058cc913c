//! Transposed reads, reshapes, concatenation and `take`.

use fastrand::Rng;
use half::f16;
use ndarray::{ArrayD, Axis, concatenate};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::gradients::check;
use crate::support::{
    array, assert_refused, device, draw, elements, evaluated, integer, upload, vector,
};

#[test]
fn transposed_reads_on_either_side_of_a_tile() {
    let (dev, random) = (device(), &mut Rng::with_seed(1));
    for shape in [[15, 99], [16, 16], [33, 31], [64, 128], [301, 35], [17, 600]] {
        let (a, b) = (draw(random, &shape, integer), draw(random, &[shape[1], shape[0]], integer));
        assert_eq!(evaluated(upload(&dev, &a).transpose() - &upload(&dev, &b)), &a.t() - &b);
    }
    let host = draw(random, &[3, 17, 2, 37], integer);
    for axes in [[0, 3, 2, 1], [3, 2, 0, 1], [2, 0, 3, 1]] {
        assert_eq!(
            evaluated(upload(&dev, &host).permute(&axes)),
            host.view().permuted_axes(&axes[..])
        );
    }
}

#[test]
fn an_expression_is_reshaped_in_row_major_order() -> Result<()> {
    let dev = device();
    let x = array(&dev, &[2, 3], &[1i64, 2, 3, 4, 5, 6]);
    assert_eq!(x.transpose().reshape(&[2, 3]).eval()?.to_string(), "[[1, 4, 2],\n [5, 3, 6]]");
    assert_eq!(elements(Expr::from(&x).reshape(&[3, 2]).transpose() - &x), [0, 1, 2, -2, -1, 0]);
    assert_eq!(x.sum().reshape(&[1, 1]).reshape(&[1]).eval()?.shape(), [1]);
    assert_refused(x.transpose().reshape(&[4]).eval(), &["6 elements", "[4]"]);
    assert_refused(x.transpose().reshape(&[usize::MAX, 2]).eval(), &["6 elements"]);
    Ok(())
}

#[test]
fn parts_are_concatenated_along_each_axis() {
    let (dev, random) = (device(), &mut Rng::with_seed(2));
    for axis in 0..3 {
        let parts = [5, 0, 1, 8].map(|extent| {
            let mut shape = [3, 4, 6];
            shape[axis] = extent;
            draw(random, &shape, integer)
        });
        let arrays = parts.each_ref().map(|part| upload(&dev, part));
        let expected = concatenate(Axis(axis), &parts.each_ref().map(|part| part.view())).unwrap();
        assert_eq!(evaluated(Expr::concatenate(axis, &arrays)), expected);
    }
    let (wide, tall) = (array(&dev, &[1, 2], &[1, 2]), array(&dev, &[2, 1], &[1, 2]));
    assert_refused(
        Expr::concatenate(0, [&wide, &tall]).eval(),
        &["[1, 2] and [2, 1] along axis 0"],
    );
    assert_refused(Expr::concatenate(0, [wide.transpose(), wide.sum()]).eval(), &["[2, 1] and []"]);
    assert_refused(Expr::concatenate(2, [&wide]).eval(), &["axis 2"]);
    assert_refused(Expr::<i32>::concatenate(0, [&wide; 0]).eval(), &["nothing"]);
}

#[test]
fn entries_are_taken_along_each_axis() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(3));
    let host = draw(random, &[4, 5, 6], integer);
    let x = upload(&dev, &host);
    for axis in 0..3 {
        for count in [0, 1, 9] {
            let indices = Vec::from_iter((0..count).map(|_| random.usize(..host.shape()[axis])));
            assert_eq!(
                evaluated(x.take(axis, &dev.upload(&indices)?)),
                host.select(Axis(axis), &indices)
            );
        }
        let (order, mut sorted) = (Order::ascending().axis(axis), x.clone());
        sorted.sort_with(order)?;
        assert_eq!(evaluated(x.take_along(axis, &x.argsort_with(order)?)), sorted.to_ndarray()?);
    }
    assert_eq!(x.take(1, &array(&dev, &[2, 1], &[4, 0])).shape()?, [4, 2, 1, 6]);
    assert_eq!(evaluated(x.take(0, 3)), host.index_axis(Axis(0), 3));
    Ok(())
}

#[test]
fn a_bad_index_is_an_error_at_the_line_that_takes() {
    let dev = device();
    let x = array(&dev, &[2, 3], &[0.0f32; 6]);
    for bad in [3, -1] {
        let (indices, text) = (
            array(&dev, &[1, 1], &[bad]),
            format!("index {bad} is out of range for axis 1, of extent 3"),
        );
        assert_refused(x.take(1, &indices).sum().item(), &[&text, file!()]);
        assert_refused(x.take_along(1, &indices).sum().item(), &[&text, file!()]);
    }
    assert_refused(x.take(2, 0).eval(), &["axis 2"]);
    assert_refused(x.take_along(1, &vector(&dev, &[0])).eval(), &["[2, 3]", "[1]"]);
    assert_refused(x.take_along(1, &array(&dev, &[3, 1], &[0; 3])).eval(), &["[3, 1]", "[2, 1]"]);
}

#[test]
fn gradients_pass_through_all_of_them() {
    fn squares(x: ArrayD<f64>) -> f64 {
        x.iter().zip(0..).map(|(x, i)| x * x * f64::from(i)).sum()
    }
    fn weighted<'a>(x: Expr<'a, f64>, weights: &'a Array<f64>) -> Expr<'a, f64> {
        let x = x.reshape(weights.shape());
        (&x * &x * weights.detach()).sum()
    }
    fn counting(x: &Array<f64>, len: usize) -> &'static Array<f64> {
        Box::leak(Box::new(Array::arange(x.device(), 0.0, len as f64, 1.0).unwrap()))
    }
    check(
        [&[2, 3], &[4, 2]],
        |[a, b]| {
            weighted(Expr::concatenate(1, [a.into(), b.transpose(), a.into()]), counting(a, 20))
        },
        |[a, b]| squares(concatenate(Axis(1), &[a.view(), b.t(), a.view()]).unwrap()),
    );
    check(
        [&[2, 5, 3]],
        |[a]| {
            let indices = counting(a, 7).cast::<usize>() % 3 * 2;
            weighted(a.take(1, indices), counting(a, 42))
        },
        |[a]| squares(a.select(Axis(1), &[0, 2, 4, 0, 2, 4, 0])),
    );
    check(
        [&[4, 3]],
        |[a]| weighted(a.take_along(1, a.along(&[1]).keep_axes().argmax()), counting(a, 4)),
        |[a]| squares(a.map_axis(Axis(1), |row| row.fold(0.0, |a, &b| b.max(a)))),
    );
}

/// One index has most of the terms, as a padding token does.
#[test]
fn the_gradient_of_a_take_sums_each_indexs_terms() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(4));
    for count in [0, 1, 10, 5000] {
        let indices =
            Vec::from_iter((0..count).map(|_| [3, 3, 0, random.usize(..50)][random.usize(..4)]));
        let (weights, mut expected) =
            (Vec::from_iter((0..2 * count).map(|_| random.i8(..) as f32)), [0.0; 100]);
        (0..2 * count).for_each(|i| expected[2 * indices[i / 2] + i % 2] += weights[i]);
        let (x, weights) =
            (Array::<f16>::zeros(&dev, &[50, 2])?, array(&dev, &[count, 2], &weights));
        let gradient =
            (x.take(0, &dev.upload(&indices)?).cast::<f32>() * &weights).sum().grad(&x)?;
        assert_eq!(gradient.to_vec()?, expected.map(f16::from_f32));
    }
    let x = vector(&dev, &[1.0f32]);
    assert_refused((&x + &*x).sum().grad(&x), &["a slice"]);
    Ok(())
}
