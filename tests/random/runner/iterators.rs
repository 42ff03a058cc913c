//! The iterators that generated functions use, and the helpers that take and return them.

#![allow(dead_code, reason = "a small batch does not use everything")]

use std::iter::Sum;

use warpsmith::prelude::*;

use crate::library::Mixed;

#[derive(DeviceType)]
pub struct Cursor<T> {
    items: [T; 3],
    left: std::ops::Range<usize>,
}

#[device]
impl<T: Copy> Cursor<T> {
    pub fn over(items: [T; 3]) -> Self {
        Self { items, left: 0..3 }
    }
}

#[device]
impl<T: Copy> Iterator for Cursor<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        Some(self.items[self.left.next()?])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

#[device]
impl<T: Copy> DoubleEndedIterator for Cursor<T> {
    fn next_back(&mut self) -> Option<T> {
        self.left.next_back().map(|at| self.items[at])
    }
}

#[device]
impl<T: Copy> ExactSizeIterator for Cursor<T> {
    fn len(&self) -> usize {
        self.left.len()
    }
}

#[device]
impl Sum for Mixed {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.reduce(std::ops::Add::add).unwrap_or_default()
    }
}

#[device]
pub fn final_item<T>(items: impl IntoIterator<Item = T>, mut last: T) -> T {
    for item in items {
        last = item;
    }
    last
}

#[device]
pub fn backwards<I: DoubleEndedIterator + ExactSizeIterator>(
    items: I,
) -> impl DoubleEndedIterator<Item = I::Item> + ExactSizeIterator {
    items.rev()
}

/// Its closure borrows through a parameter.
#[device]
pub fn by_index<T: Copy>(items: &[T]) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    (0..items.len()).map(|at| items[at])
}

#[device]
pub fn copies<T: Copy>(item: T, count: u8) -> impl Iterator<Item = T> {
    (0..count).map(move |_| item)
}

#[device]
pub fn running<A, T: Copy>(
    items: impl Iterator<Item = A>,
    first: T,
    mut add: impl FnMut(T, A) -> T,
) -> impl Iterator<Item = T> {
    items.scan(first, move |total, item| {
        *total = add(*total, item);
        Some(*total)
    })
}

#[device]
pub fn peeked<I: Iterator>(items: I) -> std::iter::Peekable<I> {
    let mut items = items.peekable();
    items.peek();
    items
}
