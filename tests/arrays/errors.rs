//! What is refused, and how that is worded.

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{array, assert_refused, device, elements, vector};

fn matrix(dev: &Device) -> Array<f32> {
    array(dev, &[2, 3], &[1.0; 6])
}

#[test]
fn shapes_that_do_not_fit_are_both_shown() -> Result<()> {
    let dev = device();
    let (mut x, y) = (matrix(&dev), vector(&dev, &[0.0f32; 2]));
    let both = &["[2, 3]", "[2]"];
    assert_refused((&x + &y).shape(), both);
    assert_refused(x.lt(0.0).select(&y, 1.0f32).eval(), both);
    assert_refused(x.powf(&y).sum().grad(&x), both);
    assert_refused(x.broadcast_to(&[2]).eval(), both);
    assert_refused(x.broadcast_to(&[3]).eval(), &["cannot broadcast shape [2, 3] to [3]"]);
    // The first error is the one that is kept.
    let later = (&x * &y).transpose().index_axis(7, 0).along(&[4]).argmax().cast::<f32>().mean();
    assert_refused((later + &x).eval(), both);

    assert_refused(x.assign(&y), both);
    assert_refused(x.assign(y.insert_axis(1).insert_axis(0)), &["[1, 2, 1]", "[2, 3]"]);
    assert_eq!(x.to_vec()?, [1.0; 6]);
    Ok(())
}

#[test]
fn bad_axes_orders_ranges_and_steps() {
    let x = matrix(&device());
    for (expr, message) in [
        (x.along(&[2]).sum(), "axis 2 is out of range for an array of rank 2"),
        (x.along(&[1, 1]).keep_axes().mean(), "axis 1 is named twice in [1, 1]"),
        (x.slice_axis(2, .., 1), "axis 2 is out of range"),
        (x.index_axis(usize::MAX, 0), "axis 18446744073709551615 is out of range"),
        (x.insert_axis(3), "axis 3 is out of range"),
        (x.permute(&[0, 0]), "[0, 0] is not an order of 2 axes"),
        (x.permute(&[1]), "[1] is not an order of 2 axes"),
        (x.permute(&[1, 0, 2]), "[1, 0, 2] is not an order of 2 axes"),
        (x.slice_axis(1, .., 0), "step cannot be 0"),
        (x.slice_axis(1, 1..4, -1), "range 1..4 is out of range for axis 1 of shape [2, 3]"),
        (x.slice_axis(1, ..=usize::MAX, 1), "range 0..18446744073709551616 is out of range"),
        (x.index_axis(0, 2), "index 2 is out of range for axis 0 of shape [2, 3]"),
        (x.slice_axis(0, ..0, 1).min(), "the minimum of no elements, in shape [0, 3]"),
        (x.slice_axis(0, ..0, 1).along(&[0]).argmax().cast(), "the maximum of no elements"),
    ] {
        assert_refused(expr.eval(), &[message]);
    }
}

#[test]
fn shapes_that_are_too_large() {
    let (dev, huge) = (device(), 1 << 40);
    let x = array(&dev, &[], &[1.0f32]);
    let uncountable = &["[1099511627776, 1099511627776]", "more elements than"];
    assert_refused(Array::<u8>::zeros(&dev, &[huge, huge]), uncountable);
    assert_refused(
        (x.broadcast_to(&[huge, 1]) + x.broadcast_to(&[huge])).sum().eval(),
        uncountable,
    );
    assert_refused(
        x.broadcast_to(&[1 << 62]).eval(),
        &["out of memory", "18446744073709551616 bytes"],
    );
    assert_refused(Array::arange(&dev, i128::MIN, i128::MAX, 1), &["out of memory"]);
}

#[test]
fn gradients_that_do_not_exist() {
    let dev = device();
    let (x, unused) = (matrix(&dev), vector(&dev, &[1.0f32]));
    assert_refused(x.sum().grads([&x, &unused]), &["does not use this array, of shape [1]"]);
    assert_refused(x.abs().grad(&x), &["needs a scalar", "[2, 3]"]);
    assert_refused(
        x.map(device_fn!(|x: f32| x)).sum().grad(&x),
        &["through `map`; use `map_dual`"],
    );
    assert_refused(x.fold(0.0, device_fn!(|a: f32, b: f32| a + b)).grad(&x), &["through `fold`"]);
}

#[test]
fn arrays_must_share_a_device() {
    let (mut x, y) = (matrix(&device()), matrix(&device()));
    let message = &["belongs to another device"];
    assert_refused((&x + &y).eval(), message);
    assert_refused((x.sum() + y.sum()).eval(), message);
    // These gradients read neither array.
    assert_refused((&x + &y).sum().grad(&x), message);
    assert_refused((&x + &y).sum().grad(&y), message);
    assert_refused(x.assign(&y), message);
    assert_refused((Expr::from(1.0f32) + 1.0).eval(), &["needs an array"]);
}

#[test]
fn a_panic_names_the_users_line() {
    let dev = device();
    let (x, y) = (vector(&dev, &[6, i32::MAX, 1]), vector(&dev, &[3, 1, 0]));
    let check =
        |expr: Expr<i32>, line: u32, message: &str| match expr.eval().and_then(|y| y.to_vec()) {
            Err(Error::Panic(panic)) => {
                assert_eq!(
                    (panic.location.file, panic.location.line, &*panic.message),
                    (file!(), line, message)
                );
            }
            other => panic!("expected a panic, but got {other:?}"),
        };
    let (harmless, line) = (&x / 2, line!());
    let quotient = harmless / &y;
    check(quotient.clone(), line + 1, "attempt to divide by zero");
    if cfg!(debug_assertions) {
        check(x.sum(), line!(), "attempt to add with overflow");
    }
    // What pads a short group is never zero.
    assert_eq!(elements(quotient.slice_axis(0, ..2, 1)), [1, i32::MAX / 2]);
}
