//! Which of std's types a kernel can iterate over, and in which ways.

use std::iter::{
    Chain, Cloned, Copied, Cycle, Empty, Enumerate, Filter, FilterMap, FlatMap, Flatten, FromFn,
    Fuse, Inspect, Map, MapWhile, Once, Peekable, Repeat, RepeatWith, Rev, Scan, Skip, SkipWhile,
    StepBy, Successors, Take, TakeWhile, Zip,
};
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::{array, option, result, slice};

use warpsmith_macros::callee;

use super::opaque::Returned;
use super::traits::{self, Bitwise, DoubleEndedIterator as Back, ExactSizeIterator as Exact};
use super::{ITERATOR_HEADER as HEADER, Iterating};
use crate::code::fills::Passable;
use crate::code::hiders::Hiders;
use crate::code::iterable::{Iterable, Methods, Source};
use crate::code::{Callee, DeviceType, Supports};
use crate::lang::ops::Cloneable;
use crate::lang::std::num::Int;
use traits::Iterator as Front;

const STD: Iterable = Iterable {
    source: Source::Std,
    is_reference: false,
    methods: Methods::NONE,
    hiders: &Hiders::NONE,
};

/// The methods of `$part`s that are used in these ways.
macro_rules! methods {
    ($($part:ty: $way:ident),*) => { &Methods { own: &[], parts: &[$(methods!(@$way $part)),*] } };
    (@Front $part:ty) => { <$part as Front>::ITERABLE.methods };
    (@$way:ident $part:ty) => { <$part as $way>::METHODS };
}

/// Each row is an iterator, and what it needs of its parts to give items from the front, from the
/// back, and its length. Then come the bounds under which it is cloned bit for bit.
macro_rules! iterators {
    ($(
        [$($generics:tt)*] $ty:ty: $front:tt $(back $back:tt)? $(len $len:tt)? $(clone $clone:tt)?;
    )*) => {$(
        iterators!(@front [$($generics)*] $ty, $front);
        iterators!(@way Back [$($generics)*] $ty, $($back)?);
        iterators!(@way Exact [$($generics)*] $ty, $($len)?);
        iterators!(@clone [$($generics)*] $ty, $($clone)?);
    )*};
    (@front [$($generics:tt)*] $ty:ty, ($($part:ty: $way:ident),*)) => {
        impl<$($generics)*> Supports<Iterating> for $ty {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Front for $ty where Self: Iterator, $($part: $way),* {
            const ITERABLE: &'static Iterable = &Iterable { methods: methods!($($part: $way),*), ..STD };
        }
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Passable for $ty {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Passable for &$ty {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Passable for &mut $ty {}
    };
    (@way $trait:ident $generics:tt $ty:ty,) => {};
    (@way $trait:ident [$($generics:tt)*] $ty:ty, ($($part:ty: $way:ident),*)) => {
        impl<$($generics)*> $trait for $ty where $($part: $way),* {
            const METHODS: &'static Methods = methods!($($part: $way),*);
        }
    };
    (@clone $generics:tt $ty:ty,) => {};
    (@clone [$($generics:tt)*] $ty:ty, ($($bounds:tt)*)) => {
        impl<$($generics)*> Bitwise for $ty where $($bounds)* {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Cloneable for $ty where $($bounds)* {
            const CLONE: Callee = COPY;
        }
    };
}

const COPY: Callee = callee!(
    #[cuda(none, "ws::iter::copy(*$0)")]
    fn clone(&self);
);

type Inner<T> = <T as IntoIterator>::IntoIter;

iterators! {
    [T, const N: usize] array::IntoIter<T, N>: () back() len() clone(T: Copy);
    [T] slice::Iter<'_, T>: () back() len() clone();
    [T] slice::IterMut<'_, T>: () back() len();
    [T] slice::Chunks<'_, T>: () back() len() clone();
    [T] slice::ChunksMut<'_, T>: () back() len();
    [T] slice::ChunksExact<'_, T>: () back() len() clone();
    [T] slice::ChunksExactMut<'_, T>: () back() len();
    [T] slice::Windows<'_, T>: () back() len() clone();
    [T] option::IntoIter<T>: () back() len() clone(T: Copy);
    [T] option::Iter<'_, T>: () back() len() clone();
    [T] option::IterMut<'_, T>: () back() len();
    [T] result::IntoIter<T>: () back() len() clone(T: Copy);
    [T] result::Iter<'_, T>: () back() len() clone();
    [T] result::IterMut<'_, T>: () back() len();
    [T] Empty<T>: () back() len() clone();
    [T] Once<T>: () back() len() clone(T: Copy);
    // `take` makes one of these exact.
    [T] Repeat<T>: () back() len() clone(T: Copy);
    [F] RepeatWith<F>: () len() clone(F: Copy);
    [F] FromFn<F>: () clone(F: Copy);
    [T, F] Successors<T, F>: () clone(T: Copy, F: Copy);
    [T] Returned<T>: () back() len() clone();

    [I] Cloned<I>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise);
    [I] Copied<I>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise);
    [I] Cycle<I>: (I: Front) clone(I: Bitwise);
    [I] Fuse<I>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise);
    [I] Rev<I>: (I: Front, I: Back) back() len(I: Exact) clone(I: Bitwise);
    [I] Enumerate<I>: (I: Front) back(I: Back, I: Exact) len(I: Exact) clone(I: Bitwise);
    [I] Skip<I>: (I: Front) back(I: Back, I: Exact) len(I: Exact) clone(I: Bitwise);
    [I] StepBy<I>: (I: Front) back(I: Back, I: Exact) len(I: Exact) clone(I: Bitwise);
    [I] Take<I>: (I: Front) back(I: Back, I: Exact) len(I: Exact) clone(I: Bitwise);
    [I: Iterator] Peekable<I>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise, I::Item: Copy);

    [I, F] Filter<I, F>: (I: Front) back(I: Back) clone(I: Bitwise, F: Copy);
    [I, F] FilterMap<I, F>: (I: Front) back(I: Back) clone(I: Bitwise, F: Copy);
    [I, F] Inspect<I, F>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise, F: Copy);
    [I, F] Map<I, F>: (I: Front) back(I: Back) len(I: Exact) clone(I: Bitwise, F: Copy);
    [I, F] MapWhile<I, F>: (I: Front) clone(I: Bitwise, F: Copy);
    [I, F] SkipWhile<I, F>: (I: Front) clone(I: Bitwise, F: Copy);
    [I, F] TakeWhile<I, F>: (I: Front) clone(I: Bitwise, F: Copy);
    [I, S, F] Scan<I, S, F>: (I: Front) clone(I: Bitwise, S: Copy, F: Copy);

    [A, B] Chain<A, B>: (A: Front, B: Front) back(A: Back, B: Back) clone(A: Bitwise, B: Bitwise);
    [A, B] Zip<A, B>: (A: Front, B: Front) back(A: Back, A: Exact, B: Back, B: Exact)
        len(A: Exact, B: Exact) clone(A: Bitwise, B: Bitwise);
    [I: Iterator<Item: IntoIterator>] Flatten<I>: (I: Front, Inner<I::Item>: Front)
        back(I: Back, Inner<I::Item>: Back) clone(I: Bitwise, Inner<I::Item>: Bitwise);
    [I, U: IntoIterator, F] FlatMap<I, U, F>: (I: Front, Inner<U>: Front)
        back(I: Back, Inner<U>: Back) clone(I: Bitwise, Inner<U>: Bitwise, F: Copy);
}

// Ranges are device types, and so are passed and cloned as such.
macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<T> Supports<Iterating> for $range<T> {}
        #[diagnostic::do_not_recommend]
        impl<T: Int> Front for $range<T> where Self: Iterator {
            const ITERABLE: &'static Iterable = &STD;
        }
        impl<T> Back for $range<T> {}
        impl<T> Exact for $range<T> {}
        impl<T> Bitwise for $range<T> where Self: Cloneable {}
    )*};
}
ranges!(Range RangeFrom RangeInclusive);

impl<I: Supports<Iterating>> Supports<Iterating> for &mut I {}

#[diagnostic::do_not_recommend]
impl<I: Front> Front for &mut I {
    const ITERABLE: &'static Iterable = &Iterable { is_reference: true, ..*<I as Front>::ITERABLE };
}

impl<I: Back> Back for &mut I {
    const METHODS: &'static Methods = I::METHODS;
}

impl<I: Exact> Exact for &mut I {
    const METHODS: &'static Methods = I::METHODS;
}

pub(super) const CONTAINER: Iterable = Iterable { source: Source::Container, ..STD };

macro_rules! containers {
    ($($is_reference:literal [$($generics:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> traits::IntoIterator for $ty {
            const ITERABLE: &'static Iterable = &Iterable { is_reference: $is_reference, ..CONTAINER };
        }
    )*};
}
containers! {
    false [T, const N: usize] [T; N];
    true [T, const N: usize] &[T; N];
    true [T, const N: usize] &mut [T; N];
    true [T] &[T];
    true [T] &mut [T];
    false [T] Option<T>;
    true [T] &Option<T>;
    true [T] &mut Option<T>;
}

/// A `Result` is iterated over as the `Option` of its value.
macro_rules! results {
    ($($ty:ty => $item:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: DeviceType, E: DeviceType> traits::IntoIterator for $ty {
            const ITERABLE: &'static Iterable = &Iterable {
                source: Source::Converted(
                    callee!(fn ok(self) -> Option<$item> { if let Ok(value) = self { Some(value) } else { None } }),
                    &CONTAINER,
                ),
                ..CONTAINER
            };
        }
    )*};
}
results! {
    Result<T, E> => T;
    &'a Result<T, E> => &'a T;
    &'a mut Result<T, E> => &'a mut T;
}
