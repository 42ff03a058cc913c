//! Numbers that are spread evenly.

use std::ops::{Range, RangeInclusive};

use warpsmith_macros::device;

use super::Philox;
use crate::lang::std::num::{Float, Num, UnsignedInt};

/// The ranges that [`Philox::range`] takes: `a..b` and `a..=b`.
#[device]
pub trait Bounds<T> {
    /// The start, the end, and whether the end is included.
    fn bounds(self) -> (T, T, bool);
}

#[device]
impl<T: Num> Bounds<T> for Range<T> {
    fn bounds(self) -> (T, T, bool) {
        (self.start, self.end, false)
    }
}

#[device]
impl<T: Num> Bounds<T> for RangeInclusive<T> {
    fn bounds(self) -> (T, T, bool) {
        (*self.start(), *self.end(), true)
    }
}

#[device]
impl Philox {
    /// Any integer, or a float in `0..1`. It takes a word for each 32 bits of the type, and at least one.
    ///
    /// A float is a multiple of half its type's `EPSILON`.
    pub fn uniform<T: Num>(&mut self) -> T {
        let bits = match T::BITS {
            ..=32 => self.next_u32() as u128,
            33..=64 => self.next_u64() as u128,
            _ => self.next_u64() as u128 | (self.next_u64() as u128) << 64,
        };
        if T::__FLOAT_DIGITS == 0 {
            return T::cast_from(bits);
        }
        let steps = (bits >> (T::BITS.max(32) - T::__FLOAT_DIGITS)) as u64;
        T::cast_from(steps) / T::cast_from(1u64 << T::__FLOAT_DIGITS)
    }

    /// A number in `a..b` or `a..=b`. Each integer is equally likely.
    ///
    /// # Panics
    ///
    /// If the range is empty, or is of floats and has no finite length.
    #[track_caller]
    pub fn range<T: Num>(&mut self, range: impl Bounds<T>) -> T {
        let (start, end, includes_end) = range.bounds();
        assert!(start < end || (includes_end && start == end), "cannot draw from an empty range");
        if T::__FLOAT_DIGITS == 0 {
            return match T::BITS {
                ..=32 => self.integer::<T, u32>(start, end, includes_end),
                33..=64 => self.integer::<T, u64>(start, end, includes_end),
                _ => self.integer::<T, u128>(start, end, includes_end),
            };
        }
        assert!(end - start <= T::MAX, "cannot draw from a range whose length is not finite");
        // Rounding can carry a number to the end, or past it.
        loop {
            let x = start + (end - start) * self.uniform::<T>();
            if x < end || (includes_end && x == end) {
                return x;
            }
        }
    }

    /// `true` with this probability, to the precision of its type.
    pub fn chance<T: Float>(&mut self, probability: T) -> bool {
        self.uniform::<T>() < probability
    }

    /// By Lemire, "Fast random integer generation in an interval" (2019), on words of the type `U`.
    fn integer<T: Num, U: UnsignedInt>(&mut self, start: T, end: T, includes_end: bool) -> T {
        let start = U::cast_from(start);
        let count =
            U::cast_from(end).wrapping_sub(start).wrapping_add(U::cast_from(includes_end as u8));
        if count == U::ZERO {
            return T::cast_from(self.uniform::<U>());
        }
        loop {
            let (fraction, offset) = self.uniform::<U>().carrying_mul(count, U::ZERO);
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return T::cast_from(start.wrapping_add(offset));
            }
        }
    }
}
