//! The normal distribution, by the Box-Muller transform.
//!
//! Its logarithm and sine are series, since those of the maths libraries differ between devices.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};

use warpsmith_macros::device;

use super::Philox;
use crate::lang::std::num::Float;

#[device]
impl Philox {
    /// A number of the standard normal distribution. An `f64` takes four words, and a narrower type two.
    ///
    /// An `f64` is within 9.5 of zero, and the others within 6.8.
    pub fn normal<T: Float>(&mut self) -> T {
        if T::BITS == 64 {
            T::cast_from(box_muller::<f64>(self.next_u64() | 1, self.uniform()))
        } else {
            T::cast_from(box_muller::<f32>(
                (self.next_u32() as u64) << 32 | 1 << 31,
                self.uniform(),
            ))
        }
    }
}

/// `fraction` is in units of 2^-64, and not zero. Half a turn has the same sines as a whole one.
#[device]
fn box_muller<T: Float>(fraction: u64, half_turns: T) -> T {
    let angle = (half_turns - T::cast_from(0.5) + T::EPSILON / T::cast_from(4)) * T::cast_from(PI);
    (T::cast_from(-2) * ln_of_fraction::<T>(fraction)).sqrt() * sin(angle)
}

/// How many terms of either series reach a type's precision.
#[device]
fn terms<T: Float>() -> u32 {
    if T::BITS == 64 { 11 } else { 6 }
}

/// Scales `x` to near one, where `ln x = 2 atanh((x - 1) / (x + 1))` converges fast.
#[device]
fn ln_of_fraction<T: Float>(fraction: u64) -> T {
    let mut doublings = fraction.leading_zeros();
    let mut x = T::cast_from(fraction << doublings) / T::cast_from(u64::MAX);
    if x < T::cast_from(FRAC_1_SQRT_2) {
        (x, doublings) = (x + x, doublings + 1);
    }
    let (ratio, mut series) = ((x - T::ONE) / (x + T::ONE), T::ZERO);
    #[unroll]
    for term in (0..terms::<T>()).rev() {
        series = series * (ratio * ratio) + T::cast_from(2) / T::cast_from(2 * term + 1);
    }
    ratio * series - T::cast_from(doublings) * T::cast_from(LN_2)
}

/// Taylor's series, for an angle within a quarter turn of zero.
#[device]
fn sin<T: Float>(angle: T) -> T {
    let mut series = T::ONE;
    #[unroll]
    for term in (1..terms::<T>()).rev() {
        series =
            T::ONE - series * (angle * angle) * T::cast_from(2 * term * (2 * term + 1)).recip();
    }
    angle * series
}
