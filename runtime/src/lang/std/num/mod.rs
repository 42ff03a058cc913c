//! Bounds for functions that are generic over numbers, maths that std lacks, and pairs of halves, in
//! kernels and on the host.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[device]
//! fn relu<T: Num>(x: T) -> T {
//!     x.max(T::ZERO)
//! }
//!
//! assert_eq!(relu(-3), 0);
//! assert_eq!(relu(1.5), 1.5);
//! ```
//!
//! [`Num`], [`Int`] and [`Float`] have no items of their own, so importing them cannot clash with
//! another trait. Their items are in the `..Methods` traits, which a bound on a type parameter
//! reaches without an import. On an associated type, import one inside the function.

#[macro_use]
mod families;

pub(crate) mod concrete;
mod float_tables;
mod generic;
mod host;
mod integer_tables;
mod packed;
mod special;

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};

use super::scalar::Scalar;
use crate::code::{AnyBits, Header};
use crate::lang::ops;

pub use generic::{
    FloatMethods, HalfMaths, IntMethods, MathsMethods, NumMethods, SignedMethods, UnsignedMethods,
};
pub use packed::{Half, Half2};
pub use special::{erf, erfc, gamma, ln_gamma, rsqrt};

/// An integer or a float.
pub trait Num:
    NumMethods
    + AnyBits
    + Scalar
    + Debug
    + Display
    + Sum
    + Product
    + for<'a> Sum<&'a Self>
    + for<'a> Product<&'a Self>
    + ops::Operand
    + ops::Clone
    + ops::Default
    + ops::PartialEq
    + ops::PartialOrd
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
    + ops::Rem<Output = Self>
    + ops::AddAssign
    + ops::SubAssign
    + ops::MulAssign
    + ops::DivAssign
    + ops::RemAssign
{
}

/// A signed or unsigned integer of any width.
pub trait Int:
    Num
    + IntMethods
    + ops::Ord
    + ops::Not<Output = Self>
    + ops::BitAnd<Output = Self>
    + ops::BitOr<Output = Self>
    + ops::BitXor<Output = Self>
    + ops::Shl<u32, Output = Self>
    + ops::Shr<u32, Output = Self>
    + ops::BitAndAssign
    + ops::BitOrAssign
    + ops::BitXorAssign
    + ops::ShlAssign<u32>
    + ops::ShrAssign<u32>
{
}

/// `i8` to `i128`, or `isize`.
pub trait SignedInt: Int + SignedMethods + ops::Neg<Output = Self> {}

/// `u8` to `u128`, or `usize`.
pub trait UnsignedInt: Int + UnsignedMethods {}

/// `f32`, `f64`, or the `half` crate's `f16` or `bf16`.
pub trait Float: Num + FloatMethods + MathsMethods + ops::Neg<Output = Self> {}

pub(super) const NUMBER_HEADER: &Header =
    &Header { name: "number.h", text: include_str!("number.h"), needs: &[] };

pub(super) const INTEGER_HEADER: &Header = &Header {
    name: "integer.h",
    text: concat!(include_str!("bits.h"), include_str!("integer.h")),
    needs: &[NUMBER_HEADER],
};

const FLOAT_HEADER: &Header =
    &Header { name: "float.h", text: include_str!("float.h"), needs: &[NUMBER_HEADER] };
