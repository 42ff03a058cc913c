//! The numbers that tiles hold, and those that tensor cores multiply.

use half::{bf16, f16};
use warpsmith_macros::{DeviceType, device};

use crate::code::AnyBits;
use crate::lang::std::num::Num;

/// What a [`Tile`](super::swizzled::Tile) can hold: a number of up to 8 bytes, or a [`Tf32`].
#[diagnostic::on_unimplemented(message = "a tile holds numbers, not `{Self}`")]
pub trait Element: AnyBits + sealed::Padding {}

impl<T: Num> Element for T {}
impl Element for Tf32 {}

pub(super) mod sealed {
    pub trait Padding {
        /// What lies beyond a matrix's edges.
        const PADDING: Self;
    }
}

impl<T: Num> sealed::Padding for T {
    const PADDING: Self = T::ZERO;
}

impl sealed::Padding for Tf32 {
    const PADDING: Self = Self(0.0);
}

/// What tensor cores multiply.
#[diagnostic::on_unimplemented(
    message = "tensor cores do not multiply `{Self}`",
    note = "they take `f16`, `bf16`, `Tf32` and `i8`; `Tf32::from` rounds an `f32`"
)]
pub trait Operand: Element {
    /// What the products are added in: `f32`, or for `i8` an `i32` that wraps.
    type Sum: Num;
}

macro_rules! operands {
    ($($T:ty => $Sum:ty),*) => {$(
        impl Operand for $T {
            type Sum = $Sum;
        }
    )*};
}
operands!(f16 => f32, bf16 => f32, Tf32 => f32, i8 => i32);

/// An `f32` of which tensor cores use the exponent and 10 bits of the fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, DeviceType)]
#[repr(transparent)]
pub struct Tf32(f32);

/// The nearest, and of two the even one.
#[device]
impl From<f32> for Tf32 {
    fn from(x: f32) -> Self {
        const DROPPED: u32 = (1 << 13) - 1;
        let bits = x.to_bits();
        // The dropped bits could be all that tells a NaN from an infinity.
        let rounded =
            if x.is_nan() { bits | 1 << 22 } else { bits + DROPPED / 2 + (bits >> 13 & 1) };
        Self(f32::from_bits(rounded & !DROPPED))
    }
}

#[device]
impl From<Tf32> for f32 {
    fn from(x: Tf32) -> Self {
        x.0
    }
}
