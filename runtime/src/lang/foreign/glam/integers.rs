//! The methods of vectors of integers.

use std::ops::Add;

use warpsmith_macros::{device, twins};

use super::elements::{all, fold, zip};
use super::families::{IntegerVector, Numbers};
use crate::code::Supports;
use crate::lang::std::num::{Int, IntMethods};

#[device]
fn checked<V: Numbers>(
    a: V,
    b: V,
    f: impl Fn(V::Element, V::Element) -> Option<V::Element>,
) -> Option<V> {
    let all_fit = all(a, |i| f(a.element(i), b.element(i)).is_some());
    all_fit.then(|| zip(a, b, |x, y| f(x, y).unwrap_or(x)))
}

#[twins(IntegerVectorTwins, inherent)]
#[bound(V: Numbers<Element: Int<Unsigned = u32>>)]
impl<V: Supports<IntegerVector>> V {
    fn manhattan_distance(self, rhs: V) -> u32 {
        fold(self, |i| self.element(i).abs_diff(rhs.element(i)), Add::add)
    }
    fn chebyshev_distance(self, rhs: V) -> u32 {
        fold(self, |i| self.element(i).abs_diff(rhs.element(i)), |a, b| a.max(b))
    }
    fn checked_add(self, rhs: V) -> Option<V> {
        checked(self, rhs, IntMethods::checked_add)
    }
    fn checked_sub(self, rhs: V) -> Option<V> {
        checked(self, rhs, IntMethods::checked_sub)
    }
    fn checked_mul(self, rhs: V) -> Option<V> {
        checked(self, rhs, IntMethods::checked_mul)
    }
    fn checked_div(self, rhs: V) -> Option<V> {
        checked(self, rhs, IntMethods::checked_div)
    }
    fn wrapping_add(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::wrapping_add)
    }
    fn wrapping_sub(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::wrapping_sub)
    }
    fn wrapping_mul(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::wrapping_mul)
    }
    fn wrapping_div(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::wrapping_div)
    }
    fn saturating_add(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::saturating_add)
    }
    fn saturating_sub(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::saturating_sub)
    }
    fn saturating_mul(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::saturating_mul)
    }
    fn saturating_div(self, rhs: V) -> V {
        zip(self, rhs, IntMethods::saturating_div)
    }
}
