//! The methods of floats. `families` explains the tables and expands them.

/// Every number, integers too.
#[doc(hidden)]
#[macro_export]
macro_rules! __number_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn to_le_bytes(self) -> $T::Bytes = "ws::num::to_le_bytes($0)";
                fn to_ne_bytes(self) -> $T::Bytes = "ws::num::to_le_bytes($0)";
                fn to_be_bytes(self) -> $T::Bytes = "ws::num::to_be_bytes($0)";
            }
            functions {
                fn from_le_bytes(bytes: $T::Bytes) -> $T = "ws::bit_cast<$Return>($0)";
                fn from_ne_bytes(bytes: $T::Bytes) -> $T = "ws::bit_cast<$Return>($0)";
                fn from_be_bytes(bytes: $T::Bytes) -> $T = "ws::num::from_be_bytes<$Return>($0)";
            }
            concrete {}
        }
    };
}

/// What `f32`, `f64`, `f16` and `bf16` all have of their own.
#[doc(hidden)]
#[macro_export]
macro_rules! __float_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn is_nan(self) -> bool = "ws::floats::is_nan($0)";
                fn is_infinite(self) -> bool = "ws::floats::is_infinite($0)";
                fn is_finite(self) -> bool = "ws::floats::is_finite($0)";
                fn is_normal(self) -> bool = "ws::floats::is_normal($0)";
                fn is_sign_positive(self) -> bool = "ws::floats::is_sign_positive($0)";
                fn is_sign_negative(self) -> bool = "ws::floats::is_sign_negative($0)";
                fn signum(self) -> $T = "ws::floats::signum($0)";
                fn copysign(self, rhs: $T) -> $T = "ws::floats::copysign($0, $1)";
                fn to_bits(self) -> $T::Bits = "ws::floats::to_bits($0)";
            }
            functions {
                fn from_bits(bits: $T::Bits) -> $T = "ws::bit_cast<$Return>($0)";
            }
            concrete {
                fn min(self, rhs: $T) -> $T = "ws::num::min($0, $1)";
                fn max(self, rhs: $T) -> $T = "ws::num::max($0, $1)";
            }
        }
    };
}

/// What `f32` and `f64` have, and `f16` and `bf16` borrow from `f32`.
#[doc(hidden)]
#[macro_export]
macro_rules! __maths_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn floor(self) -> $T = "ws::floats::floor($0)";
                fn ceil(self) -> $T = "ws::floats::ceil($0)";
                fn round(self) -> $T = "ws::floats::round($0)";
                fn round_ties_even(self) -> $T = "ws::floats::round_ties_even($0)";
                fn trunc(self) -> $T = "ws::floats::trunc($0)";
                fn fract(self) -> $T = "ws::floats::fract($0)";
                fn recip(self) -> $T = "ws::floats::recip($0)";
                fn sqrt(self) -> $T = "ws::floats::sqrt($0)";
                fn to_degrees(self) -> $T = "ws::floats::to_degrees($0)";
                fn to_radians(self) -> $T = "ws::floats::to_radians($0)";
                fn mul_add(self, rhs: $T, addend: $T) -> $T = "ws::floats::mul_add($0, $1, $2)";
                fn div_euclid(self, rhs: $T) -> $T = "ws::floats::div_euclid($0, $1)";
                fn rem_euclid(self, rhs: $T) -> $T = "ws::floats::rem_euclid($0, $1)";
                fn midpoint(self, rhs: $T) -> $T = "ws::floats::midpoint($0, $1)";
                fn powi(self, exponent: i32) -> $T = "ws::floats::powi($0, $1)";
                fn powf(self, rhs: $T) -> $T = "ws::floats::powf($0, $1)";
                fn log(self, rhs: $T) -> $T = "ws::floats::log($0, $1)";
                fn hypot(self, rhs: $T) -> $T = "ws::floats::hypot($0, $1)";
                fn atan2(self, rhs: $T) -> $T = "ws::floats::atan2($0, $1)";
                fn cbrt(self) -> $T = "ws::floats::cbrt($0)";
                fn exp(self) -> $T = "ws::floats::exp($0)";
                fn exp2(self) -> $T = "ws::floats::exp2($0)";
                fn exp_m1(self) -> $T = "ws::floats::exp_m1($0)";
                fn ln(self) -> $T = "ws::floats::ln($0)";
                fn ln_1p(self) -> $T = "ws::floats::ln_1p($0)";
                fn log2(self) -> $T = "ws::floats::log2($0)";
                fn log10(self) -> $T = "ws::floats::log10($0)";
                fn sin(self) -> $T = "ws::floats::sin($0)";
                fn cos(self) -> $T = "ws::floats::cos($0)";
                fn tan(self) -> $T = "ws::floats::tan($0)";
                fn asin(self) -> $T = "ws::floats::asin($0)";
                fn acos(self) -> $T = "ws::floats::acos($0)";
                fn atan(self) -> $T = "ws::floats::atan($0)";
                fn sinh(self) -> $T = "ws::floats::sinh($0)";
                fn cosh(self) -> $T = "ws::floats::cosh($0)";
                fn tanh(self) -> $T = "ws::floats::tanh($0)";
                fn asinh(self) -> $T = "ws::floats::asinh($0)";
                fn acosh(self) -> $T = "ws::floats::acosh($0)";
                fn atanh(self) -> $T = "ws::floats::atanh($0)";
                fn sin_cos(self) -> ($T, $T) = "ws::floats::sin_cos($0)";
            }
            functions {}
            concrete {
                fn abs(self) -> $T = "ws::num::abs($0, $site)";
                fn is_subnormal(self) -> bool = "ws::floats::is_subnormal($0)";
                fn next_up(self) -> $T = "ws::floats::next_up($0)";
                fn next_down(self) -> $T = "ws::floats::next_down($0)";
            }
        }
    };
}
