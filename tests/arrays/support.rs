//! Helpers for all of these tests.

use fastrand::Rng;
use ndarray::ArrayD;
use warpsmith::Result;
use warpsmith::prelude::*;

pub fn device() -> Device {
    crate::fusion::start_counting();
    Device::auto().unwrap()
}

pub fn vector<T: DeviceData>(dev: &Device, elements: &[T]) -> Array<T> {
    array(dev, &[elements.len()], elements)
}

pub fn array<T: DeviceData>(dev: &Device, shape: &[usize], elements: &[T]) -> Array<T> {
    dev.upload(elements).unwrap().reshape(shape).unwrap()
}

pub fn upload<T: DeviceData>(dev: &Device, host: &ArrayD<T>) -> Array<T> {
    Array::from_ndarray(dev, host).unwrap()
}

#[track_caller]
pub fn evaluated<T: DeviceData>(expr: Expr<T>) -> ArrayD<T> {
    expr.eval().unwrap().to_ndarray().unwrap()
}

#[track_caller]
pub fn elements<T: DeviceData>(expr: Expr<T>) -> Vec<T> {
    expr.eval().unwrap().to_vec().unwrap()
}

pub fn draw<T>(random: &mut Rng, shape: &[usize], element: fn(&mut Rng) -> T) -> ArrayD<T> {
    ArrayD::from_shape_simple_fn(shape, || element(random))
}

pub fn integer(random: &mut Rng) -> i64 {
    random.i64(-1_000_000..1_000_000)
}

/// Within the domain of nearly every function.
pub fn fraction(random: &mut Rng) -> f64 {
    0.1 + 0.8 * random.f64()
}

/// Asserts that `result` is an error whose message has each of `parts`.
#[track_caller]
pub fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("this should be an error").to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[track_caller]
pub fn assert_close(found: &ArrayD<f64>, expected: &ArrayD<f64>, tolerance: f64, what: &str) {
    assert_eq!(found.shape(), expected.shape(), "{what}");
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * (1.0 + b.abs());
    assert!(found.iter().zip(expected).all(is_close), "{what}: {found:?} is not {expected:?}");
}
