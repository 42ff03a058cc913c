//! The device traits for std's compound types, written as std writes the originals.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Range;

use warpsmith_macros::callee;

use super::values::Plain;
use super::{self as ops, HEADER};
use crate::code::{Callee, DeviceType, Supports, each_tuple};

/// `PartialOrd` and `Ord` from one body, in which `$compare` is either's method and `$equal` its
/// result for equal values.
macro_rules! orders {
    (
        [$($part:ident),* $(; $($generics:tt)*)?] $ty:ty,
        |$a:ident, $b:ident, $compare:ident, $equal:ident| $body:block
    ) => {
        impl<$($part: ops::PartialOrd + DeviceType,)* $($($generics)*)?> ops::PartialOrd for $ty {
            const PARTIAL_CMP: Callee = callee!(fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                use self::partial_order as $compare;
                let ($a, $b, $equal) = (self, other, Some(Ordering::Equal));
                $body
            });
        }
        impl<$($part: ops::Ord,)* $($($generics)*)?> Supports<ops::Ordered> for $ty {}
        impl<$($part: ops::Ord + DeviceType,)* $($($generics)*)?> ops::Ord for $ty {
            const CMP: Callee = callee!(fn cmp(&self, other: &Self) -> Ordering {
                use self::total_order as $compare;
                let ($a, $b, $equal) = (self, other, Ordering::Equal);
                $body
            });
        }
    };
}

#[warpsmith_macros::device]
fn partial_order<T: PartialOrd + ?Sized>(a: &T, b: &T) -> Option<Ordering> {
    PartialOrd::partial_cmp(a, b)
}

#[warpsmith_macros::device]
fn total_order<T: Ord + ?Sized>(a: &T, b: &T) -> Ordering {
    Ord::cmp(a, b)
}

impl ops::PartialEq for () {
    const EQ: Callee = callee!(
        fn eq(&self, _: &Self) -> bool {
            true
        }
    );
}
orders!([](), |_a, _b, compare, equal| { equal });

impl<T: ?Sized> ops::PartialEq for PhantomData<T> {
    const EQ: Callee = callee!(
        fn eq(&self, _: &Self) -> bool {
            true
        }
    );
}
orders!([; T: ?Sized] PhantomData<T>, |_a, _b, compare, equal| { equal });

impl ops::PartialEq for Ordering {
    const EQ: Callee = callee!(
        fn eq(&self, other: &Self) -> bool {
            *self as i8 == *other as i8
        }
    );
}
orders!([] Ordering, |a, b, compare, _equal| { compare(&(*a as i8), &(*b as i8)) });

impl<T: ops::PartialEq + DeviceType> ops::PartialEq for Option<T> {
    const EQ: Callee = callee!(
        fn eq(&self, other: &Self) -> bool {
            match (self, other) {
                (Some(a), Some(b)) => *a == *b,
                (None, None) => true,
                _ => false,
            }
        }
    );
}
orders!([T] Option<T>, |a, b, compare, _equal| {
    match (a, b) {
        (Some(a), Some(b)) => compare(a, b),
        _ => compare(&matches!(a, Some(_)), &matches!(b, Some(_))),
    }
});

impl<T: ops::Clone> ops::Clone for Option<T> {
    const CLONE: Callee = callee!(
        fn clone(&self) -> Self {
            match self {
                Some(value) => Some(Clone::clone(value)),
                None => None,
            }
        }
    );
}

impl<T: DeviceType> ops::Default for Option<T> {
    const DEFAULT: Callee = Plain::<Self>::DEFAULT;
}

impl<T: ops::PartialEq + DeviceType, E: ops::PartialEq + DeviceType> ops::PartialEq
    for Result<T, E>
{
    const EQ: Callee = callee!(
        fn eq(&self, other: &Self) -> bool {
            match (self, other) {
                (Ok(a), Ok(b)) => *a == *b,
                (Err(a), Err(b)) => *a == *b,
                _ => false,
            }
        }
    );
}
orders!([T, E] Result<T, E>, |a, b, compare, _equal| {
    match (a, b) {
        (Ok(a), Ok(b)) => compare(a, b),
        (Err(a), Err(b)) => compare(a, b),
        _ => compare(&matches!(a, Err(_)), &matches!(b, Err(_))),
    }
});

impl<T: ops::Clone, E: ops::Clone> ops::Clone for Result<T, E> {
    const CLONE: Callee = callee!(
        fn clone(&self) -> Self {
            match self {
                Ok(value) => Ok(Clone::clone(value)),
                Err(error) => Err(Clone::clone(error)),
            }
        }
    );
}

impl<T: ops::PartialEq + DeviceType> ops::PartialEq for Range<T> {
    const EQ: Callee = callee!(
        fn eq(&self, other: &Self) -> bool {
            self.start == other.start && self.end == other.end
        }
    );
}

impl<T: ops::Clone> ops::Clone for Range<T> {
    const CLONE: Callee = callee!(
        fn clone(&self) -> Self {
            Clone::clone(&self.start)..Clone::clone(&self.end)
        }
    );
}

macro_rules! equal_sequences {
    ($([$($length:ident)?] $left:ty, $right:ty;)*) => {$(
        impl<A: ops::PartialEq<B> + DeviceType, B: DeviceType $(, const $length: usize)?> ops::PartialEq<$right> for $left {
            const EQ: Callee = callee!(fn eq(&self, other: &$right) -> bool { equal_elements::<A, B>(self, other) });
        }
    )*};
}
equal_sequences! {
    [] [A], [B];
    [N] [A; N], [B; N];
    [N] [A; N], [B];
    [N] [A], [B; N];
    [N] [A; N], &[B];
    [N] &[A], [B; N];
    [N] [A; N], &mut [B];
    [N] &mut [A], [B; N];
}

#[warpsmith_macros::device]
fn equal_elements<A: PartialEq<B>, B>(a: &[A], b: &[B]) -> bool {
    if length(a) != length(b) {
        return false;
    }
    for i in 0..length(a) {
        if a[i] != b[i] {
            return false;
        }
    }
    true
}

#[warpsmith_macros::intrinsic(none, "$0.len")]
fn length<T>(slice: &[T]) -> usize {
    slice.len()
}

orders!([T][T], |a, b, compare, equal| {
    for i in 0..length(a).min(length(b)) {
        let order = compare(&a[i], &b[i]);
        if order != equal {
            return order;
        }
    }
    compare(&length(a), &length(b))
});
orders!([T; const N: usize] [T; N], |a, b, compare, _equal| { compare(&a[..], &b[..]) });

impl<T: ops::Clone, const N: usize> ops::Clone for [T; N] {
    const CLONE: Callee = callee!(
        fn clone(&self) -> Self {
            array(|i| Clone::clone(&self[i]))
        }
    );
}

impl<T: ops::Default, const N: usize> ops::Default for [T; N]
where
    Self: Default,
{
    const DEFAULT: Callee = Elements::<T, N>::DEFAULT;
}

pub(super) struct Elements<T, const N: usize>([T; N]);

impl<T: ops::Default, const N: usize> Elements<T, N> {
    pub const DEFAULT: Callee = callee!(
        fn default() -> [T; N] {
            array(|_| Default::default())
        }
    );
}

#[warpsmith_macros::intrinsic(none, "ws::Repeat<$Return>::each($0)")]
fn array<T: DeviceType, const N: usize>(element: impl Fn(usize) -> T) -> [T; N] {
    std::array::from_fn(element)
}

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        impl<$($part: ops::PartialEq + DeviceType),*> ops::PartialEq for ($($part,)*) {
            const EQ: Callee = callee!(fn eq(&self, other: &Self) -> bool { $(self.$index == other.$index)&&* });
        }
        orders!([$($part),*] ($($part,)*), |a, b, compare, equal| {
            $(
                let order = compare(&a.$index, &b.$index);
                if order != equal {
                    return order;
                }
            )*
            equal
        });
        impl<$($part: ops::Clone),*> ops::Clone for ($($part,)*) {
            const CLONE: Callee = callee!(fn clone(&self) -> Self { ($(Clone::clone(&self.$index),)*) });
        }
        impl<$($part: ops::Default),*> ops::Default for ($($part,)*) {
            const DEFAULT: Callee = callee!(fn default() -> Self { ($(<$part as Default>::default(),)*) });
        }
    };
}
each_tuple!(tuple);
