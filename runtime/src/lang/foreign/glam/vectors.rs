//! The methods that vectors of floats and of integers share.

use std::ops::{Add, Mul, Neg};

use warpsmith_macros::{device, twins};

use super::elements::{Elements, Vector, convert, fold, from_array, map, reduce, splat, zip};
use super::families::{
    AnyVector, Length2, Length3, Length4, Numbers, Signed2, SignedVector, VectorOrMask, WithZ,
};
use crate::code::Supports;
use crate::lang::std::num::Num;

#[device]
pub fn with<V: Vector>(v: V, index: usize, value: V::Element) -> V {
    V::from_elements(|i| if i == index { value } else { v.element(i) })
}

/// The first elements of `v`, and then `last` if there is room.
#[device]
pub fn resized<V: Vector, W: Vector<Element = V::Element>>(v: V, last: V::Element) -> W {
    W::from_elements(|i| if i < V::LEN { v.element(i) } else { last })
}

// Unlike std's, these two give `b` if either is a NaN.

#[device]
fn lesser<T: Num>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[device]
fn greater<T: Num>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Combines the elements, in pairs if they fill a SIMD register.
#[device]
fn across<V: Numbers>(v: V, f: impl Fn(V::Element, V::Element) -> V::Element) -> V::Element {
    match V::IS_SIMD && V::LEN == 4 {
        true => f(f(v.element(0), v.element(1)), f(v.element(2), v.element(3))),
        false => reduce(v, f),
    }
}

/// The index of the first element that no later one `beats`.
#[device]
fn position<V: Numbers>(v: V, beats: impl Fn(V::Element, V::Element) -> bool) -> usize {
    fold(v, |i| (i, v.element(i)), |best, next| if beats(next.1, best.1) { next } else { best }).0
}

#[twins(SplatTwins, inherent)]
#[bound(V: Vector)]
impl<V: Supports<VectorOrMask>> V {
    fn splat(value: V::Element) -> V {
        splat(value)
    }
}

#[twins(VectorTwins, inherent)]
#[bound(V: Numbers)]
impl<V: Supports<AnyVector>> V {
    fn map<F: FnMut(V::Element) -> V::Element>(self, mut f: F) -> V {
        V::from_elements(|i| f(self.element(i)))
    }
    fn select(mask: V::Mask, if_true: V, if_false: V) -> V {
        V::from_elements(|i| if mask.element(i) { if_true.element(i) } else { if_false.element(i) })
    }
    fn from_slice(slice: &[V::Element]) -> V {
        assert!(slice.len() >= V::LEN, "assertion failed: slice.len() >= {}", V::LEN);
        V::from_elements(|i| slice[i])
    }
    fn write_to_slice(self, slice: &mut [V::Element]) {
        #[unroll]
        for (i, place) in slice[..V::LEN].iter_mut().enumerate() {
            *place = self.element(i);
        }
    }
    fn with_x(self, x: V::Element) -> V {
        with(self, 0, x)
    }
    fn with_y(self, y: V::Element) -> V {
        with(self, 1, y)
    }

    fn dot(self, rhs: V) -> V::Element {
        let products = self * rhs;
        if V::IS_SIMD && V::LEN == 4 {
            let pair = |i| products.element(i) + products.element(i + 2);
            return pair(0) + pair(1);
        }
        reduce(products, Add::add)
    }
    fn dot_into_vec(self, rhs: V) -> V {
        splat(self.dot(rhs))
    }
    fn length_squared(self) -> V::Element {
        self.dot(self)
    }
    fn element_sum(self) -> V::Element {
        if V::IS_SIMD && V::LEN == 3 {
            return (self.element(0) + self.element(1)) + (self.element(2) + zero());
        }
        across(self, Add::add)
    }
    fn element_product(self) -> V::Element {
        across(self, Mul::mul)
    }

    fn min(self, rhs: V) -> V {
        zip(self, rhs, lesser)
    }
    fn max(self, rhs: V) -> V {
        zip(self, rhs, greater)
    }
    fn clamp(self, min: V, max: V) -> V {
        self.max(min).min(max)
    }
    fn min_element(self) -> V::Element {
        across(self, lesser)
    }
    fn max_element(self) -> V::Element {
        across(self, greater)
    }
    fn min_position(self) -> usize {
        position(self, |a, b| if V::LEN == 2 { !(b <= a) } else { a < b })
    }
    fn max_position(self) -> usize {
        position(self, |a, b| if V::LEN == 2 { !(b >= a) } else { a > b })
    }

    fn cmpeq(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a == b)
    }
    fn cmpne(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a != b)
    }
    fn cmpge(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a >= b)
    }
    fn cmpgt(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a > b)
    }
    fn cmple(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a <= b)
    }
    fn cmplt(self, rhs: V) -> V::Mask {
        zip(self, rhs, |a, b| a < b)
    }
}

#[device]
fn zero<T: Num>() -> T {
    T::ZERO
}

#[twins(Length2Twins, inherent)]
#[bound(V: Numbers)]
impl<V: Supports<Length2>> V {
    fn extend(self, z: V::Element) -> V::Three {
        resized(self, z)
    }
}

#[twins(Length3Twins, inherent)]
#[bound(V: Numbers)]
impl<V: Supports<Length3>> V {
    fn extend(self, w: V::Element) -> V::Four {
        resized(self, w)
    }
    fn truncate(self) -> V::Two {
        convert(self, |x| x)
    }
    fn cross(self, rhs: V) -> V {
        let rotated = |v: V, by: usize| V::from_elements(|i| v.element((i + by) % 3));
        rotated(self, 1) * rotated(rhs, 2) - rotated(rhs, 1) * rotated(self, 2)
    }
}

#[twins(Length4Twins, inherent)]
#[bound(V: Numbers)]
impl<V: Supports<Length4>> V {
    fn truncate(self) -> V::Three {
        convert(self, |x| x)
    }
    fn with_w(self, w: V::Element) -> V {
        with(self, 3, w)
    }
}

#[twins(WithZTwins, inherent)]
#[bound(V: Numbers)]
impl<V: Supports<WithZ>> V {
    fn with_z(self, z: V::Element) -> V {
        with(self, 2, z)
    }
}

/// What `f32` and `i32` both have, but by no common bound.
#[device]
pub trait Signed: Num + Neg<Output = Self> {
    fn sign(self) -> Self;
    fn has_minus(self) -> bool;
    fn quotient(self, rhs: Self) -> Self;
    fn remainder(self, rhs: Self) -> Self;
}

macro_rules! signed {
    ($($T:ident $is_negative:ident),*) => {$(
        #[device]
        impl Signed for $T {
            fn sign(self) -> Self {
                self.signum()
            }
            fn has_minus(self) -> bool {
                self.$is_negative()
            }
            #[track_caller]
            fn quotient(self, rhs: Self) -> Self {
                self.div_euclid(rhs)
            }
            #[track_caller]
            fn remainder(self, rhs: Self) -> Self {
                self.rem_euclid(rhs)
            }
        }
    )*};
}
signed!(f32 is_sign_negative, i32 is_negative);

#[twins(SignedVectorTwins, inherent)]
#[bound(V: Numbers<Element: Signed>)]
impl<V: Supports<SignedVector>> V {
    fn abs(self) -> V {
        use crate::lang::std::num::NumMethods;
        map(self, NumMethods::abs)
    }
    fn signum(self) -> V {
        map(self, Signed::sign)
    }
    fn is_negative_mask(self) -> V::Mask {
        convert(self, Signed::has_minus)
    }
    fn is_negative_bitmask(self) -> u32 {
        fold(self, |i| u32::from(self.element(i).has_minus()) << i, |a, b| a | b)
    }
    fn distance_squared(self, rhs: V) -> V::Element {
        (self - rhs).length_squared()
    }
    fn div_euclid(self, rhs: V) -> V {
        zip(self, rhs, Signed::quotient)
    }
    fn rem_euclid(self, rhs: V) -> V {
        zip(self, rhs, Signed::remainder)
    }
}

#[twins(Signed2Twins, inherent)]
#[bound(V: Numbers<Element: Signed>)]
impl<V: Supports<Signed2>> V {
    fn perp(self) -> V {
        from_array([-self.element(1), self.element(0)])
    }
    fn perp_dot(self, rhs: V) -> V::Element {
        self.element(0) * rhs.element(1) - self.element(1) * rhs.element(0)
    }
    fn rotate(self, rhs: V) -> V {
        let (cos, sin, x, y) = (self.element(0), self.element(1), rhs.element(0), rhs.element(1));
        from_array([cos * x - sin * y, sin * x + cos * y])
    }
}
