//! Interpolating floats by their values.
//!
//! Between the normalised keys of floats with both signs lie those of all the tiny ones, so
//! [linear](super::LinearClassifier) interpolation would crowd the others into a few bins.

use crate::num::UnsignedInt;
use crate::prelude::*;

/// A non-decreasing map of `low..=high` onto interpolated keys. If either end is not finite, all are zero.
#[derive(Clone, Copy, DeviceType)]
pub struct FloatInterpolation {
    low: f32,
    scale: f32,
}

#[device]
impl FloatInterpolation {
    pub fn new<K: UnsignedInt>(low: K, high: K) -> Self {
        Self { low: value_of(low), scale: u32::MAX as f32 / (value_of(high) - value_of(low)) }
    }

    pub fn interpolate<K: UnsignedInt>(self, item: K) -> u32 {
        ((value_of(item) - self.low) * self.scale) as u32
    }
}

/// The `f32` that has the top bits of a normalised key. For an `f64`, it is near enough the eighth root.
#[device]
fn value_of<K: UnsignedInt>(item: K) -> f32 {
    let top: u32 = (item >> (K::BITS - u32::BITS)).cast();
    f32::from_bits(top ^ (!(top as i32 >> 31) as u32 | 1 << 31))
}
