//! Maths that stable Rust lacks. These are functions, since std has reserved the methods' names.

use std::ffi::c_int;

use warpsmith_macros::intrinsic;

use super::{FLOAT_HEADER, Float};
use crate::code::Header;

const HEADER: &Header =
    &Header { name: "special.h", text: include_str!("special.h"), needs: &[FLOAT_HEADER] };

/// The C library's, which std links to and the CPU device calls too.
mod c {
    use super::c_int;

    // SAFETY: these are C's signatures, and each function takes any number.
    unsafe extern "C" {
        pub safe fn erf(x: f64) -> f64;
        pub safe fn erfc(x: f64) -> f64;
        pub safe fn tgamma(x: f64) -> f64;
        pub safe fn lgamma_r(x: f64, sign: &mut c_int) -> f64;
    }
}

/// The error function.
#[intrinsic(none, "ws::special::erf($0)")]
#[must_use]
pub fn erf<T: Float>(x: T) -> T {
    T::cast_from(c::erf(x.cast()))
}

/// `1 - erf(x)`, without the loss of precision for a large `x`.
#[intrinsic(none, "ws::special::erfc($0)")]
#[must_use]
pub fn erfc<T: Float>(x: T) -> T {
    T::cast_from(c::erfc(x.cast()))
}

/// The gamma function. Of a positive integer `n`, it is the factorial of `n - 1`.
#[intrinsic(none, "ws::special::gamma($0)")]
#[must_use]
pub fn gamma<T: Float>(x: T) -> T {
    T::cast_from(c::tgamma(x.cast()))
}

/// The natural logarithm of the gamma function's absolute value.
#[intrinsic(none, "ws::special::ln_gamma($0)")]
#[must_use]
pub fn ln_gamma<T: Float>(x: T) -> T {
    T::cast_from(c::lgamma_r(x.cast(), &mut 0))
}

/// `1 / sqrt(x)`. A GPU approximates it, where `x.sqrt().recip()` has the host's bits.
#[intrinsic(none, "ws::special::rsqrt($0)")]
#[must_use]
pub fn rsqrt<T: Float>(x: T) -> T {
    T::cast_from(x.cast::<f64>().sqrt().recip())
}
