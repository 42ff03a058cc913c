//! The twins of the functions of `std::iter`.

use std::iter::{self, Empty, FromFn, Once, Repeat, RepeatWith, Successors, Zip};

use warpsmith_macros::intrinsic;

use super::ITERATOR_HEADER as HEADER;
use super::fills::items;
use super::traits::IntoIterator;
use crate::code::DeviceType;
use crate::code::holes::hole;
use crate::lang::ops;

/// `std::iter::empty`.
#[intrinsic(none, "ws::into_iter(ws::none<$T>(), $site)")]
pub fn empty<T: DeviceType>() -> Empty<T> {
    iter::empty()
}

/// `std::iter::once`.
#[intrinsic(none, "ws::into_iter(ws::some<$T>($0), $site)")]
pub fn once<T: DeviceType>(value: T) -> Once<T> {
    iter::once(value)
}

/// `std::iter::repeat`.
#[intrinsic(none, "ws::iter::repeat<$T>($0, $clone, $site)")]
pub fn repeat<T: ops::Clone>(element: T) -> Repeat<T> {
    iter::repeat(element)
}

/// `std::iter::repeat_with`.
#[intrinsic(none, "ws::iter::repeat_with($0)")]
pub fn repeat_with<T, F: FnMut() -> T>(f: F) -> RepeatWith<F> {
    iter::repeat_with(f)
}

/// `std::iter::from_fn`.
#[intrinsic(none, "ws::iter::from_fn($0)")]
pub fn from_fn<T, F: FnMut() -> Option<T>>(f: F) -> FromFn<F> {
    iter::from_fn(f)
}

/// `std::iter::successors`.
#[intrinsic(none, "ws::iter::successors($0, $1)")]
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, next: F) -> Successors<T, F> {
    iter::successors(first, next)
}

/// `std::iter::zip`.
#[intrinsic(none, "ws::iter::zip_of($0, ${items::<A>(hole())}, $1, ${items::<B>(hole())})")]
pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> {
    iter::zip(a, b)
}

pub const NAMES: &[&str] =
    &["empty", "from_fn", "once", "repeat", "repeat_with", "successors", "zip"];
