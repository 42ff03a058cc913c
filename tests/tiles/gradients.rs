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

#[test]
fn of_more_elements_than_can_be_counted_is_an_error() -> Result<()> {
    let (x, n) = (Array::<f32>::zeros(&hopper(), &[1, 1])?, 1 << 30);
    let square = x.broadcast_to(&[n, 1]).matmul(x.broadcast_to(&[1, n]));
    let gradient = square.matmul(x.broadcast_to(&[1024, n, 1])).sum().grad(&x);
    crate::support::assert_error(gradient, &["[1024, 1073741824, 1073741824]"]);
    Ok(())
}
