//! What the generic traits do on the host.

use std::cmp::Ordering;

use half::{bf16, f16};

use super::{
    Float, FloatMethods, Int, IntMethods, MathsMethods, Num, NumMethods, SignedInt, SignedMethods,
    UnsignedInt, UnsignedMethods,
};
use crate::code::DeviceType;

/// Any number, without loss, so that a cast by way of it equals the direct one.
pub enum Exact {
    Signed(i128),
    Unsigned(u128),
    Float(f64),
}

/// Keeps the generic traits to the types that the C++ headers know.
pub trait Sealed: DeviceType + Copy {
    /// A float's `MANTISSA_DIGITS`, and zero for an integer.
    #[doc(hidden)]
    const __FLOAT_DIGITS: u32;

    #[doc(hidden)]
    fn __to_exact(self) -> Exact;
    #[doc(hidden)]
    fn __from_exact(exact: Exact) -> Self;
}

macro_rules! primitive_casts {
    ($($T:ident: $Variant:ident $digits:expr),*) => {$(
        impl Sealed for $T {
            const __FLOAT_DIGITS: u32 = $digits;

            #[inline]
            fn __to_exact(self) -> Exact {
                Exact::$Variant(self as _)
            }

            #[inline]
            fn __from_exact(exact: Exact) -> Self {
                match exact {
                    Exact::Signed(x) => x as Self,
                    Exact::Unsigned(x) => x as Self,
                    Exact::Float(x) => x as Self,
                }
            }
        }
    )*};
}

macro_rules! number {
    ($T:ident, $zero:expr, $one:expr, $abs:expr) => {
        impl Num for $T {}

        impl NumMethods for $T {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            const BITS: u32 = 8 * size_of::<Self>() as u32;

            type Bytes = [u8; size_of::<Self>()];

            #[inline]
            fn cast<U: Num>(self) -> U {
                U::cast_from(self)
            }

            #[inline]
            fn cast_from<U: Num>(value: U) -> Self {
                Self::__from_exact(value.__to_exact())
            }

            #[inline]
            fn abs(self) -> Self {
                $abs(self)
            }

            #[inline]
            fn min(&self, other: Self) -> Self {
                (*self).min(other)
            }

            #[inline]
            fn max(&self, other: Self) -> Self {
                (*self).max(other)
            }

            #[inline]
            #[track_caller]
            fn clamp(&self, min: Self, max: Self) -> Self {
                assert!(min <= max);
                (*self).clamp(min, max)
            }

            crate::__number_table!(Self, inherent_methods! {});
        }
    };
}

macro_rules! integer {
    ($T:ident, $Signed:ident, $Unsigned:ident) => {
        impl Int for $T {}

        impl IntMethods for $T {
            const SIGNED: bool = Self::MIN != 0;

            type Signed = $Signed;
            type Unsigned = $Unsigned;

            crate::__integer_table!(Self, inherent_methods! {});
        }
    };
}

macro_rules! integers {
    ($($Signed:ident $Unsigned:ident),*) => {$(
        primitive_casts!($Signed: Signed 0, $Unsigned: Unsigned 0);
        number!($Signed, 0, 1, Self::abs);
        number!($Unsigned, 0, 1, std::convert::identity);
        integer!($Signed, $Signed, $Unsigned);
        integer!($Unsigned, $Signed, $Unsigned);

        impl SignedInt for $Signed {}
        impl UnsignedInt for $Unsigned {}

        impl SignedMethods for $Signed {
            crate::__signed_table!(Self, inherent_methods! {});
        }

        impl UnsignedMethods for $Unsigned {
            crate::__unsigned_table!(Self, inherent_methods! {});
        }
    )*};
}
integers!(i8 u8, i16 u16, i32 u32, i64 u64, i128 u128, isize usize);

macro_rules! float {
    ($T:ident, $Bits:ident, $maths:ident) => {
        impl Float for $T {}

        impl FloatMethods for $T {
            const NAN: Self = Self::NAN;
            const INFINITY: Self = Self::INFINITY;
            const NEG_INFINITY: Self = Self::NEG_INFINITY;
            const EPSILON: Self = Self::EPSILON;
            const MIN_POSITIVE: Self = Self::MIN_POSITIVE;

            type Bits = $Bits;

            #[inline]
            fn total_cmp(&self, other: &Self) -> Ordering {
                Self::total_cmp(self, other)
            }

            crate::__float_table!(Self, inherent_methods! {});
        }

        impl MathsMethods for $T {
            crate::__maths_table!(Self, $maths! {});
        }
    };
}

primitive_casts!(f32: Float f32::MANTISSA_DIGITS, f64: Float f64::MANTISSA_DIGITS);
number!(f32, 0.0, 1.0, Self::abs);
number!(f64, 0.0, 1.0, Self::abs);
float!(f32, u32, inherent_methods);
float!(f64, u64, inherent_methods);

/// Rounds a result of one of `f32`'s methods.
trait Narrow<Wide> {
    fn narrow(wide: Wide) -> Self;
}

impl<T: Narrow<f32>> Narrow<(f32, f32)> for (T, T) {
    fn narrow((first, second): (f32, f32)) -> Self {
        (T::narrow(first), T::narrow(second))
    }
}

macro_rules! halves {
    ($($T:ident)*) => {$(
        impl Narrow<f32> for $T {
            #[inline]
            fn narrow(wide: f32) -> Self {
                Self::from_f32(wide)
            }
        }

        impl Sealed for $T {
            const __FLOAT_DIGITS: u32 = Self::MANTISSA_DIGITS;

            #[inline]
            fn __to_exact(self) -> Exact {
                self.to_f32().__to_exact()
            }

            #[inline]
            fn __from_exact(exact: Exact) -> Self {
                Self::from_f32(f32::__from_exact(exact))
            }
        }

        number!($T, Self::ZERO, Self::ONE, |x: Self| x.copysign(Self::ONE));
        float!($T, u16, methods_through_f32);

        impl super::HalfMaths for $T {
            #[inline]
            fn abs(self) -> Self {
                NumMethods::abs(self)
            }

            crate::__maths_table!(Self, methods_through_f32! {});
        }
    )*};
}
halves!(f16 bf16);
