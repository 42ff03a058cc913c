//! The gradients of products.

use std::iter::zip;

use warpsmith::Result;
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;

use crate::support::hopper;

#[test]
fn agree_with_finite_differences() -> Result<()> {
    fn loss<'a>(a: &'a Array<f64>, b: &'a Array<f64>) -> Expr<'a, f64> {
        a.matmul(b).sin().sum()
    }
    let dev = Device::auto()?;
    let shapes: [[&[usize]; 2]; 6] = [
        [&[3, 4], &[4, 2]],
        [&[2, 3, 2], &[2, 3]],
        [&[3, 2], &[2, 2, 3]],
        [&[2, 1, 2, 3], &[3, 3, 2]],
        [&[3], &[2, 3, 2]],
        [&[4], &[4]],
    ];
    for shapes in shapes {
        let sides = [Array::<f64>::normal(&dev, shapes[0], 1)?, Array::normal(&dev, shapes[1], 2)?];
        let gradients = loss(&sides[0], &sides[1]).grads(sides.each_ref())?;
        for (side, gradient) in gradients.iter().enumerate() {
            assert_eq!(gradient.shape(), shapes[side]);
            for (i, found) in gradient.to_vec()?.into_iter().enumerate() {
                let moved = |by: f64| {
                    let (mut sides, mut values) = (sides.clone(), sides[side].to_vec()?);
                    values[i] += by;
                    sides[side].copy_from_host(&values)?;
                    loss(&sides[0], &sides[1]).item()
                };
                let slope = (moved(1e-5)? - moved(-1e-5)?) / 2e-5;
                assert!(
                    (found - slope).abs() < 1e-7,
                    "element {i} of side {side} of {shapes:?}: {found} for {slope}"
                );
            }
        }
    }
    Ok(())
}

/// The adjoint of the product is far below the least `f16`, and is made large again only after the product's own step.
fn agree_with_f64<T: Float>() -> Result<()> {
    let dev = hopper();
    let draw = |shape: &[usize], seed| {
        Array::<f32>::normal(&dev, shape, seed)?.cast::<T>().cast::<f64>().eval()
    };
    let (x, w, weights) = (draw(&[2, 24, 40], 1)?, draw(&[32, 40], 2)?, draw(&[2, 24, 32], 3)?);
    let total = |product: Expr<f64>| (product * &weights * 1e-12).sum().grads([&x, &w]);
    let (found, expected) = (
        total(x.cast::<T>().matmul(w.cast::<T>().transpose()).cast())?,
        total(x.matmul(w.transpose()))?,
    );
    for (found, expected) in zip(&found, &expected) {
        assert!((found - expected).abs().max().item()? < 0.01 * expected.abs().max().item()?);
    }
    Ok(())
}

#[test]
fn of_halves_neither_underflow_nor_lose_much() -> Result<()> {
    agree_with_f64::<f16>().and_then(|()| agree_with_f64::<bf16>())
}

/// Small integers, so that each sum is exact.
fn leave_out_what_is_masked<T: Float>(x_shape: &[usize], w_shape: &[usize]) -> Result<()> {
    let dev = hopper();
    let draw = |shape, seed| Array::<f32>::normal(&dev, shape, seed)?.round().eval();
    let (x, w) = (draw(x_shape, 1)?, draw(w_shape, 2)?);
    let (rows, columns) = (x_shape[x_shape.len() - 2], w_shape[w_shape.len() - 1]);
    let thirds = |shape: &[usize], len| {
        dev.upload(&Vec::from_iter((0..len).map(|i| i % 3 == 1)))?.reshape(shape)
    };
    let (bad_rows, bad_columns) = (thirds(&[rows, 1], rows)?, thirds(&[columns], columns)?);
    let gradients = |[in_x, in_w]: [f32; 2], is_masked: bool| -> Result<_> {
        let (x, w) = (bad_rows.select(in_x, &x).eval()?, bad_columns.select(in_w, &w).eval()?);
        let product = x.cast::<T>().matmul(w.cast::<T>()).cast::<f32>();
        let [dx, dw] =
            ((&bad_rows | &bad_columns) & is_masked).select(0.0, product).sum().grads([&x, &w])?;
        Ok([dx.to_vec()?, dw.to_vec()?])
    };
    assert_eq!(gradients([f32::NAN, f32::INFINITY], true)?, gradients([0.0; 2], true)?);
    let [dx, dw] = gradients([f32::NAN, f32::INFINITY], false)?;
    assert!(dx.iter().all(|&dx| dx == f32::INFINITY) && dw.iter().all(|dw| dw.is_nan()));
    Ok(())
}

#[test]
fn of_what_select_did_not_choose_are_zero() -> Result<()> {
    leave_out_what_is_masked::<f64>(&[2, 1, 4, 3], &[3, 3, 5])?;
    leave_out_what_is_masked::<f64>(&[700, 2], &[2, 2])?;
    leave_out_what_is_masked::<bf16>(&[2, 24, 40], &[40, 32])
}

#[test]
fn of_more_elements_than_can_be_counted_is_an_error() -> Result<()> {
    let (x, n) = (Array::<f32>::zeros(&hopper(), &[1, 1])?, 1 << 30);
    let square = x.broadcast_to(&[n, 1]).matmul(x.broadcast_to(&[1, n]));
    let gradient = square.matmul(x.broadcast_to(&[1024, n, 1])).sum().grad(&x);
    crate::support::assert_error(gradient, &["[1024, 1073741824, 1073741824]"]);
    Ok(())
}
