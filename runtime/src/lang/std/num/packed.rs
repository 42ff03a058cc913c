//! Two `f16`s or `bf16`s in one word.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use half::{bf16, f16};
use warpsmith_macros::{DeviceType, device, intrinsic};

use super::Float;
use crate::code::Header;

const HEADER: &Header = &Header { name: "packed.h", text: include_str!("packed.h"), needs: &[] };

/// `f16` or `bf16`.
#[diagnostic::on_unimplemented(message = "`Half2` holds `f16` or `bf16`, not `{Self}`")]
pub trait Half: Float {}
impl Half for f16 {}
impl Half for bf16 {}

/// Two `f16`s or `bf16`s, which a GPU loads, stores and computes with together.
///
/// `+`, `-`, `*` and [`mul_add`](Self::mul_add) are one instruction: for `f16` on every card, and for `bf16`
/// from sm_90 on, or from sm_80 on for `mul_add`. Results have the host's bits on every card.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C, align(4))]
pub struct Half2<T> {
    /// The element at the lower address.
    pub x: T,
    /// The other.
    pub y: T,
}

/// An instruction of `packed.h`, or the result of `otherwise` on a device that lacks it.
macro_rules! instructions {
    ($($name:ident($($operand:ident)*) = $template:literal;)*) => {$(
        #[intrinsic(none, $template)]
        #[allow(unused_variables)]
        fn $name<T: Half>($($operand: Half2<T>,)* otherwise: impl Fn() -> Half2<T>) -> Half2<T> {
            otherwise()
        }
    )*};
}
instructions! {
    packed_add(a b) = "ws::packed::add($0, $1, $2)";
    packed_sub(a b) = "ws::packed::sub($0, $1, $2)";
    packed_mul(a b) = "ws::packed::mul($0, $1, $2)";
    packed_mul_add(a b c) = "ws::packed::mul_add($0, $1, $2, $3)";
}

#[device]
impl<T: Half> Half2<T> {
    /// These two.
    #[must_use]
    pub fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    /// The same twice.
    #[must_use]
    pub fn splat(value: T) -> Self {
        Self::new(value, value)
    }

    /// The nearest to each.
    #[must_use]
    pub fn from_f32([x, y]: [f32; 2]) -> Self {
        Self::new(T::cast_from(x), T::cast_from(y))
    }

    /// Both, exactly.
    #[must_use]
    pub fn to_f32(self) -> [f32; 2] {
        [self.x.cast(), self.y.cast()]
    }

    /// `self * factor + addend`, rounded once.
    #[must_use]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let each =
            || Self::new(fused(self.x, factor.x, addend.x), fused(self.y, factor.y, addend.y));
        packed_mul_add(self, factor, addend, each)
    }

    /// The lesser of each two, ignoring a NaN.
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The greater of each two, ignoring a NaN.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The absolute value of each.
    #[must_use]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs())
    }
}

/// `a * b + c`. An inexact `f32` on the way is made odd, so that it cannot pass for a tie.
#[device]
fn fused<T: Half>(a: T, b: T, c: T) -> T {
    let (product, addend) = (a.cast::<f64>() * b.cast::<f64>(), c.cast::<f64>());
    // Knuth's two-sum: `sum + lost` is exact.
    let sum = product + addend;
    let kept = sum - product;
    let lost = (product - (sum - kept)) + (addend - kept);
    let near = sum as f32;
    let error = (sum - near as f64) + lost;
    T::cast_from(match near.is_finite() && near.to_bits().is_multiple_of(2) {
        true if error > 0.0 => near.next_up(),
        true if error < 0.0 => near.next_down(),
        _ => near,
    })
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $symbol:tt |$a:ident, $b:ident| $result:expr;)*) => {$(
        #[device]
        impl<T: Half> $Op for Half2<T> {
            type Output = Self;

            fn $op(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        #[device]
        impl<T: Half> $Assign for Half2<T> {
            fn $assign(&mut self, rhs: Self) {
                *self = *self $symbol rhs;
            }
        }
    )*};
}
operators! {
    Add add AddAssign add_assign + |a, b| packed_add(a, b, || Self::new(a.x + b.x, a.y + b.y));
    Sub sub SubAssign sub_assign - |a, b| packed_sub(a, b, || Self::new(a.x - b.x, a.y - b.y));
    Mul mul MulAssign mul_assign * |a, b| packed_mul(a, b, || Self::new(a.x * b.x, a.y * b.y));
    Div div DivAssign div_assign / |a, b| Self::new(a.x / b.x, a.y / b.y);
}

#[device]
impl<T: Half> Neg for Half2<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
