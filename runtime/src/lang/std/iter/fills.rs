//! The fills that start an iteration. Their bounds are what refuses an iterator without a device version.

use super::ITERATOR_HEADER;
use super::traits::{Bitwise, DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::code::Fill;
use crate::code::holes::Hole;
use crate::code::iterable::{Iteration, Methods, Wanted};

const fn iteration<I: IntoIterator>(more: &'static Methods, wanted: Wanted) -> Fill {
    let of = <I as IntoIterator>::ITERABLE;
    Fill::Iteration(Iteration { of, more, wanted, header: ITERATOR_HEADER })
}

/// The subject of a `for` loop, or of one of `Iterator`'s methods.
pub const fn items<I: IntoIterator>(_: Hole<I>) -> Fill {
    iteration::<I>(Methods::NONE, Wanted::Items)
}

pub(super) const fn iterator<I: IntoIterator>() -> Fill {
    iteration::<I>(Methods::NONE, Wanted::Iterator)
}

pub(super) const fn in_place<I: Iterator, Ways: Uses<I>>() -> Fill {
    iteration::<&mut I>(Ways::METHODS, Wanted::Items)
}

/// A result that is written as `impl Iterator`, and promises `Ways` too.
pub const fn returned<I: Iterator, Ways: Uses<I>>(_: Hole<I>, _: Hole<Ways>) -> Fill {
    iteration::<I>(Ways::METHODS, Wanted::Items)
}

/// A result that is written as `impl IntoIterator`.
pub const fn deferred<I: IntoIterator>(_: Hole<I>) -> Fill {
    iteration::<I>(Methods::NONE, Wanted::Deferred)
}

/// A way to use the iterator `I`, or a list `(first, rest)` of them.
pub trait Uses<I> {
    const METHODS: &'static Methods = Methods::NONE;
}

pub struct Back;
pub struct Len;
pub struct Cloned;

impl<I> Uses<I> for () {}
impl<I: Bitwise> Uses<I> for Cloned {}

impl<I: DoubleEndedIterator> Uses<I> for Back {
    const METHODS: &'static Methods = I::METHODS;
}

impl<I: ExactSizeIterator> Uses<I> for Len {
    const METHODS: &'static Methods = I::METHODS;
}

impl<I, First: Uses<I>, Rest: Uses<I>> Uses<I> for (First, Rest) {
    const METHODS: &'static Methods =
        &Methods { own: &[], parts: &[First::METHODS, Rest::METHODS] };
}
