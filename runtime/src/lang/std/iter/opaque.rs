//! What stands in a shadow for the result of a function that returns `impl Iterator` or `impl IntoIterator`.
//!
//! The real type has no device traits, so that the function stays ordinary Rust for the host. These have
//! all of them. The function checks that it has those that it promises, and rustc that a caller uses no others.

use std::marker::PhantomData;

use super::std_types::CONTAINER;
use super::traits;
use crate::code::fills::Passable;
use crate::code::holes::{Hole, dead};
use crate::code::iterable::Iterable;

pub struct Returned<T>(PhantomData<fn() -> T>);

impl<T> Clone for Returned<T> {
    fn clone(&self) -> Self {
        dead()
    }
}

impl<T> Iterator for Returned<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        dead()
    }
}

impl<T> DoubleEndedIterator for Returned<T> {
    fn next_back(&mut self) -> Option<T> {
        dead()
    }
}

impl<T> ExactSizeIterator for Returned<T> {}
impl<T> std::iter::FusedIterator for Returned<T> {}

pub struct Deferred<T>(PhantomData<fn() -> T>);

impl<T> IntoIterator for Deferred<T> {
    type Item = T;
    type IntoIter = Returned<T>;

    fn into_iter(self) -> Returned<T> {
        dead()
    }
}

impl<T> traits::IntoIterator for Deferred<T> {
    const ITERABLE: &'static Iterable = &CONTAINER;
}

impl<T> Passable for Deferred<T> {}

/// Tells inference the items of a function's result.
pub fn yields<I: IntoIterator>(_: Hole<I>, _: Hole<I::Item>) {}
