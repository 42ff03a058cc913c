//! Which iterators exist in a kernel. Each is a C++ template that is known only by `auto`.

pub mod methods;
pub mod sources;

use std::iter::{
    Chain, Cloned, Copied, Enumerate, Filter, FilterMap, Map, Rev, Skip, SkipWhile, StepBy, Take,
    TakeWhile, Zip,
};
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::{array, slice};

use super::num::{Int, NUMBER_HEADER};
use crate::code::holes::Hole;
use crate::code::{Fill, Header, Supports};

const ITERATOR_HEADER: &Header = &Header {
    name: "iter.h",
    text: concat!(
        include_str!("sources.h"),
        include_str!("adaptors.h"),
        include_str!("counted.h"),
        include_str!("pairs.h"),
        include_str!("consumers.h"),
    ),
    needs: &[NUMBER_HEADER],
};

/// What a kernel can loop over.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "it can over integer ranges, arrays, slices and adaptors of them; to go on with an iterator after a loop, use `while let Some(x) = iterator.next()`"
)]
pub trait DeviceIntoIterator: IntoIterator {}

/// Admits the subject of a `for` loop.
pub const fn iterable<I: DeviceIntoIterator>(_: Hole<I>) -> Fill {
    Fill::Include(ITERATOR_HEADER)
}

/// An iterator that a method may consume, as opposed to a reference to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot adapt or consume `{Self}`",
    note = "use an iterator over an integer range, an array or a slice, by value; through `&mut`, use `next`, `nth`, `find`, `any` or `all`"
)]
pub trait Owned: Iterator {}

pub struct Iterating;

// Without this, a method of `&mut I` would find the twin of `I` and consume a copy.
impl<I: Supports<Iterating>> Supports<Iterating> for &mut I {}

macro_rules! iterators {
    ($([$($generics:tt)*] $Iterator:ty $(where $T:ident: $Bound:ident)?;)*) => {$(
        impl<$($generics)*> Supports<Iterating> for $Iterator {}
        impl<$($generics)*> Owned for $Iterator where Self: Iterator, $($T: $Bound)? {}
        impl<$($generics)*> DeviceIntoIterator for $Iterator where Self: Iterator, $($T: $Bound)? {}
    )*};
}
iterators! {
    [T] Range<T> where T: Int;
    [T] RangeFrom<T> where T: Int;
    [T] RangeInclusive<T> where T: Int;
    [T, const N: usize] array::IntoIter<T, N>;
    [T] slice::Iter<'_, T>;
    [T] slice::IterMut<'_, T>;
    [T] slice::Chunks<'_, T>;
    [T] slice::ChunksMut<'_, T>;
    [T] slice::ChunksExact<'_, T>;
    [T] slice::ChunksExactMut<'_, T>;
    [T] slice::Windows<'_, T>;
    [A, B] Chain<A, B>;
    [A, B] Zip<A, B>;
    [I] Cloned<I>;
    [I] Copied<I>;
    [I] Enumerate<I>;
    [I] Rev<I>;
    [I] Skip<I>;
    [I] StepBy<I>;
    [I] Take<I>;
    [I, F] Filter<I, F>;
    [I, F] FilterMap<I, F>;
    [I, F] Map<I, F>;
    [I, F] SkipWhile<I, F>;
    [I, F] TakeWhile<I, F>;
}

impl<T, const N: usize> DeviceIntoIterator for [T; N] {}
impl<T, const N: usize> DeviceIntoIterator for &[T; N] {}
impl<T, const N: usize> DeviceIntoIterator for &mut [T; N] {}
impl<T> DeviceIntoIterator for &[T] {}
impl<T> DeviceIntoIterator for &mut [T] {}
