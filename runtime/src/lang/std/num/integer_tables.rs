//! The methods of integers. `families` explains the tables and expands them.

/// Every integer.
#[doc(hidden)]
#[macro_export]
macro_rules! __integer_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn count_ones(self) -> u32 = "ws::num::count_ones($0)";
                fn count_zeros(self) -> u32 = "ws::num::count_ones(ws::num::inverted($0))";
                fn leading_zeros(self) -> u32 = "ws::num::leading_zeros($0)";
                fn leading_ones(self) -> u32 = "ws::num::leading_zeros(ws::num::inverted($0))";
                fn trailing_zeros(self) -> u32 = "ws::num::trailing_zeros($0)";
                fn trailing_ones(self) -> u32 = "ws::num::trailing_zeros(ws::num::inverted($0))";
                fn rotate_left(self, n: u32) -> $T = "ws::num::rotate_left($0, $1)";
                fn rotate_right(self, n: u32) -> $T = "ws::num::rotate_right($0, $1)";
                fn reverse_bits(self) -> $T = "ws::num::reverse_bits($0)";
                fn swap_bytes(self) -> $T = "ws::num::swap_bytes($0)";
                fn to_be(self) -> $T = "ws::num::swap_bytes($0)";
                fn to_le(self) -> $T = "$Return($0)";
                fn pow(self, n: u32) -> $T = "ws::num::pow($0, $1, $site)";
                fn isqrt(self) -> $T = "ws::num::isqrt($0, $site)";
                fn div_euclid(self, rhs: $T) -> $T = "ws::num::div_euclid($0, $1, $site)";
                fn rem_euclid(self, rhs: $T) -> $T = "ws::num::rem_euclid($0, $1, $site)";
                fn abs_diff(self, rhs: $T) -> $T::Unsigned = "ws::num::abs_diff($0, $1)";
                fn midpoint(self, rhs: $T) -> $T = "ws::num::midpoint_towards_zero($0, $1)";
                fn ilog(self, rhs: $T) -> u32 = "ws::num::ilog($0, $1, $site)";
                fn ilog2(self) -> u32 = "ws::num::logarithm(ws::num::checked_ilog2($0), $site)";
                fn ilog10(self) -> u32 = "ws::num::logarithm(ws::num::checked_ilog10($0), $site)";
                fn overflowing_add(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_add($0, $1)";
                fn overflowing_sub(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_sub($0, $1)";
                fn overflowing_mul(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_mul($0, $1)";
                fn overflowing_neg(self) -> ($T, bool) = "ws::num::overflowing_neg($0)";
                fn overflowing_shl(self, n: u32) -> ($T, bool) = "ws::num::overflowing_shl($0, $1)";
                fn overflowing_shr(self, n: u32) -> ($T, bool) = "ws::num::overflowing_shr($0, $1)";
                fn overflowing_pow(self, n: u32) -> ($T, bool) = "ws::num::overflowing_pow($0, $1)";
                fn overflowing_div(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_div($0, $1, $site)";
                fn overflowing_rem(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_rem($0, $1, $site)";
                fn overflowing_div_euclid(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_div_euclid($0, $1, $site)";
                fn overflowing_rem_euclid(self, rhs: $T) -> ($T, bool) = "ws::num::overflowing_rem_euclid($0, $1, $site)";
                fn wrapping_add(self, rhs: $T) -> $T = "ws::wrapping_add($0, $1)";
                fn wrapping_sub(self, rhs: $T) -> $T = "ws::wrapping_sub($0, $1)";
                fn wrapping_mul(self, rhs: $T) -> $T = "ws::wrapping_mul($0, $1)";
                fn wrapping_neg(self) -> $T = "ws::wrapping_neg($0)";
                fn wrapping_shl(self, n: u32) -> $T = "ws::wrapping_shl($0, $1)";
                fn wrapping_shr(self, n: u32) -> $T = "ws::wrapping_shr($0, $1)";
                fn wrapping_pow(self, n: u32) -> $T = "ws::num::overflowing_pow($0, $1)._0";
                fn wrapping_div(self, rhs: $T) -> $T = "ws::num::overflowing_div($0, $1, $site)._0";
                fn wrapping_rem(self, rhs: $T) -> $T = "ws::num::overflowing_rem($0, $1, $site)._0";
                fn wrapping_div_euclid(self, rhs: $T) -> $T = "ws::num::overflowing_div_euclid($0, $1, $site)._0";
                fn wrapping_rem_euclid(self, rhs: $T) -> $T = "ws::num::overflowing_rem_euclid($0, $1, $site)._0";
                fn checked_add(self, rhs: $T) -> Option<$T> = "ws::num::checked(ws::num::overflowing_add($0, $1))";
                fn checked_sub(self, rhs: $T) -> Option<$T> = "ws::num::checked(ws::num::overflowing_sub($0, $1))";
                fn checked_mul(self, rhs: $T) -> Option<$T> = "ws::num::checked(ws::num::overflowing_mul($0, $1))";
                fn checked_neg(self) -> Option<$T> = "ws::num::checked(ws::num::overflowing_neg($0))";
                fn checked_shl(self, n: u32) -> Option<$T> = "ws::num::checked(ws::num::overflowing_shl($0, $1))";
                fn checked_shr(self, n: u32) -> Option<$T> = "ws::num::checked(ws::num::overflowing_shr($0, $1))";
                fn checked_pow(self, n: u32) -> Option<$T> = "ws::num::checked(ws::num::overflowing_pow($0, $1))";
                fn checked_div(self, rhs: $T) -> Option<$T> = "ws::num::checked_div($0, $1, $site)";
                fn checked_rem(self, rhs: $T) -> Option<$T> = "ws::num::checked_rem($0, $1, $site)";
                fn checked_div_euclid(self, rhs: $T) -> Option<$T> = "ws::num::checked_div_euclid($0, $1, $site)";
                fn checked_rem_euclid(self, rhs: $T) -> Option<$T> = "ws::num::checked_rem_euclid($0, $1, $site)";
                fn checked_ilog(self, rhs: $T) -> Option<u32> = "ws::num::checked_ilog($0, $1)";
                fn checked_ilog2(self) -> Option<u32> = "ws::num::checked_ilog2($0)";
                fn checked_ilog10(self) -> Option<u32> = "ws::num::checked_ilog10($0)";
                fn saturating_add(self, rhs: $T) -> $T = "ws::num::saturating_add($0, $1)";
                fn saturating_sub(self, rhs: $T) -> $T = "ws::num::saturating_sub($0, $1)";
                fn saturating_mul(self, rhs: $T) -> $T = "ws::num::saturating_mul($0, $1)";
                fn saturating_pow(self, n: u32) -> $T = "ws::num::saturating_pow($0, $1)";
                fn saturating_div(self, rhs: $T) -> $T = "ws::num::saturating_div($0, $1, $site)";
                fn strict_add(self, rhs: $T) -> $T = "ws::add($0, $1, ws::num::strict($site))";
                fn strict_sub(self, rhs: $T) -> $T = "ws::sub($0, $1, ws::num::strict($site))";
                fn strict_mul(self, rhs: $T) -> $T = "ws::mul($0, $1, ws::num::strict($site))";
                fn strict_neg(self) -> $T = "ws::num::strict_neg($0, $site)";
                fn strict_shl(self, n: u32) -> $T = "ws::shl($0, $1, ws::num::strict($site))";
                fn strict_shr(self, n: u32) -> $T = "ws::shr($0, $1, ws::num::strict($site))";
                fn strict_pow(self, n: u32) -> $T = "ws::num::pow($0, $1, ws::num::strict($site))";
                fn strict_div(self, rhs: $T) -> $T = "ws::div($0, $1, $site)";
                fn strict_rem(self, rhs: $T) -> $T = "ws::rem($0, $1, $site)";
                fn strict_div_euclid(self, rhs: $T) -> $T = "ws::num::div_euclid($0, $1, $site)";
                fn strict_rem_euclid(self, rhs: $T) -> $T = "ws::num::rem_euclid($0, $1, $site)";
                fn unbounded_shl(self, n: u32) -> $T = "ws::num::unbounded_shl($0, $1)";
                fn unbounded_shr(self, n: u32) -> $T = "ws::num::unbounded_shr($0, $1)";
            }
            functions {
                fn from_be(value: $T) -> $T = "ws::num::swap_bytes($0)";
                fn from_le(value: $T) -> $T = "$Return($0)";
            }
            concrete {}
        }
    };
}

/// The signed integers.
#[doc(hidden)]
#[macro_export]
macro_rules! __signed_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn signum(self) -> $T = "ws::num::sign($0)";
                fn is_positive(self) -> bool = "($0 > 0)";
                fn is_negative(self) -> bool = "ws::num::is_negative($0)";
                fn cast_unsigned(self) -> $T::Unsigned = "$Return($0)";
                fn unsigned_abs(self) -> $T::Unsigned = "ws::num::unsigned_abs($0)";
                fn overflowing_abs(self) -> ($T, bool) = "ws::num::overflowing_abs($0)";
                fn wrapping_abs(self) -> $T = "ws::num::overflowing_abs($0)._0";
                fn checked_abs(self) -> Option<$T> = "ws::num::checked(ws::num::overflowing_abs($0))";
                fn saturating_abs(self) -> $T = "ws::num::saturated(ws::num::overflowing_abs($0), false)";
                fn strict_abs(self) -> $T = "ws::num::abs($0, ws::num::strict($site))";
                fn saturating_neg(self) -> $T = "ws::num::saturated(ws::num::overflowing_neg($0), false)";
                fn checked_isqrt(self) -> Option<$T> = "ws::num::checked_isqrt($0)";
                fn overflowing_add_unsigned(self, unsigned: $T::Unsigned) -> ($T, bool) = "ws::num::overflowing_add($0, $1)";
                fn wrapping_add_unsigned(self, unsigned: $T::Unsigned) -> $T = "ws::num::overflowing_add($0, $1)._0";
                fn checked_add_unsigned(self, unsigned: $T::Unsigned) -> Option<$T> = "ws::num::checked(ws::num::overflowing_add($0, $1))";
                fn saturating_add_unsigned(self, unsigned: $T::Unsigned) -> $T = "ws::num::saturating_add($0, $1)";
                fn overflowing_sub_unsigned(self, unsigned: $T::Unsigned) -> ($T, bool) = "ws::num::overflowing_sub($0, $1)";
                fn wrapping_sub_unsigned(self, unsigned: $T::Unsigned) -> $T = "ws::num::overflowing_sub($0, $1)._0";
                fn checked_sub_unsigned(self, unsigned: $T::Unsigned) -> Option<$T> = "ws::num::checked(ws::num::overflowing_sub($0, $1))";
                fn saturating_sub_unsigned(self, unsigned: $T::Unsigned) -> $T = "ws::num::saturating_sub($0, $1)";
            }
            functions {}
            concrete {
                fn abs(self) -> $T = "ws::num::abs($0, $site)";
            }
        }
    };
}

/// The unsigned integers.
#[doc(hidden)]
#[macro_export]
macro_rules! __unsigned_table {
    ($T:ident, $then:ident! $context:tt) => {
        $then! {
            $context
            methods {
                fn cast_signed(self) -> $T::Signed = "$Return($0)";
                fn div_ceil(self, rhs: $T) -> $T = "ws::num::div_ceil($0, $1, $site)";
                fn is_multiple_of(self, rhs: $T) -> bool = "ws::num::is_multiple_of($0, $1)";
                fn next_multiple_of(self, rhs: $T) -> $T = "ws::num::next_multiple_of($0, $1, $site)";
                fn checked_next_multiple_of(self, rhs: $T) -> Option<$T> = "ws::num::checked_next_multiple_of($0, $1)";
                fn is_power_of_two(self) -> bool = "ws::num::is_power_of_two($0)";
                fn next_power_of_two(self) -> $T = "ws::num::next_power_of_two($0, $site)";
                fn checked_next_power_of_two(self) -> Option<$T> = "ws::num::checked_next_power_of_two($0)";
                fn carrying_add(self, rhs: $T, carry: bool) -> ($T, bool) = "ws::num::carrying_add($0, $1, $2)";
                fn borrowing_sub(self, rhs: $T, carry: bool) -> ($T, bool) = "ws::num::borrowing_sub($0, $1, $2)";
                fn carrying_mul(self, rhs: $T, addend: $T) -> ($T, $T) = "ws::num::carrying_mul($0, $1, $2)";
                fn overflowing_add_signed(self, signed: $T::Signed) -> ($T, bool) = "ws::num::overflowing_add($0, $1)";
                fn wrapping_add_signed(self, signed: $T::Signed) -> $T = "ws::num::overflowing_add($0, $1)._0";
                fn checked_add_signed(self, signed: $T::Signed) -> Option<$T> = "ws::num::checked(ws::num::overflowing_add($0, $1))";
                fn saturating_add_signed(self, signed: $T::Signed) -> $T = "ws::num::saturating_add($0, $1)";
                fn overflowing_sub_signed(self, signed: $T::Signed) -> ($T, bool) = "ws::num::overflowing_sub($0, $1)";
                fn wrapping_sub_signed(self, signed: $T::Signed) -> $T = "ws::num::overflowing_sub($0, $1)._0";
                fn checked_sub_signed(self, signed: $T::Signed) -> Option<$T> = "ws::num::checked(ws::num::overflowing_sub($0, $1))";
                fn saturating_sub_signed(self, signed: $T::Signed) -> $T = "ws::num::saturating_sub($0, $1)";
            }
            functions {}
            concrete {}
        }
    };
}
