//! The twins of slices and arrays.

use std::slice::SliceIndex;

use warpsmith_macros::twins;

use crate::code::{DeviceType, Header};
use crate::lang::ops;

pub(super) const HEADER: &Header =
    &Header { name: "slice.h", text: include_str!("slice.h"), needs: &[] };

#[twins(SliceTwins)]
impl<T> [T] {
    #[cuda(none, "ws::seq::len($0)")]
    fn len(&self) -> usize;
    #[cuda(none, "(ws::seq::len($0) == 0)")]
    fn is_empty(&self) -> bool;
    #[cuda(none, "ws::seq::get($0, $1)", views)]
    fn get<I: SliceIndex<[T]> + DeviceType>(&self, index: I) -> Option<&I::Output>;
    #[cuda(none, "ws::seq::get($0, $1)")]
    fn get_mut<I: SliceIndex<[T]> + DeviceType>(&mut self, index: I) -> Option<&mut I::Output>;
    #[cuda(none, "ws::ref(ws::at_unchecked($0, $1))", view)]
    unsafe fn get_unchecked<I: SliceIndex<[T]> + DeviceType>(&self, index: I) -> &I::Output;
    #[cuda(none, "ws::ref(ws::at_unchecked($0, $1))")]
    unsafe fn get_unchecked_mut<I: SliceIndex<[T]> + DeviceType>(
        &mut self,
        index: I,
    ) -> &mut I::Output;
    #[cuda(none, "ws::seq::get($0, usize(0))", views)]
    fn first(&self) -> Option<&T>;
    #[cuda(none, "ws::seq::get($0, usize(0))")]
    fn first_mut(&mut self) -> Option<&mut T>;
    #[cuda(none, "ws::seq::last($0)", views)]
    fn last(&self) -> Option<&T>;
    #[cuda(none, "ws::seq::last($0)")]
    fn last_mut(&mut self) -> Option<&mut T>;

    #[cuda(none, "ws::seq::split_at($0, $1, $site)", views)]
    fn split_at(&self, mid: usize) -> (&[T], &[T]);
    #[cuda(none, "ws::seq::split_at($0, $1, $site)")]
    fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]);
    #[cuda(none, "ws::seq::split_at_checked($0, $1)")]
    fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])>;
    #[cuda(none, "ws::seq::split_at_checked($0, $1)")]
    fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])>;
    #[cuda(none, "ws::seq::split_at_checked($0, $1).value", views)]
    unsafe fn split_at_unchecked(&self, mid: usize) -> (&[T], &[T]);
    #[cuda(none, "ws::seq::split_at_checked($0, $1).value")]
    unsafe fn split_at_mut_unchecked(&mut self, mid: usize) -> (&mut [T], &mut [T]);
    #[cuda(none, "ws::seq::split_off<false>($0)")]
    fn split_first(&self) -> Option<(&T, &[T])>;
    #[cuda(none, "ws::seq::split_off<false>($0)")]
    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])>;
    #[cuda(none, "ws::seq::split_off<true>($0)")]
    fn split_last(&self) -> Option<(&T, &[T])>;
    #[cuda(none, "ws::seq::split_off<true>($0)")]
    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])>;

    #[cuda(memory, "ws::seq::swap($0, $1, $2, $site)")]
    fn swap(&mut self, a: usize, b: usize);
    #[cuda(memory, "ws::seq::reverse($0)")]
    fn reverse(&mut self);
    #[cuda(memory, "ws::seq::copy_from_slice($0, $1, $site)")]
    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy;
    #[cuda(none, "ws::seq::partition_point($0, $1)")]
    fn partition_point<P: FnMut(&T) -> bool>(&self, predicate: P) -> usize;

    fn fill(&mut self, value: T)
    where
        T: ops::Clone,
    {
        let Some((last, others)) = self.split_last_mut() else { return };
        for i in 0..others.len() {
            others[i].clone_from(&value);
        }
        *last = value;
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
        for i in 0..self.len() {
            self[i] = make();
        }
    }

    fn clone_from_slice(&mut self, source: &[T])
    where
        T: ops::Clone,
    {
        // std's message for the types that it copies.
        let (to, from) = (self.len(), source.len());
        assert!(
            to == from,
            "copy_from_slice: source slice length ({from}) does not match destination slice length ({to})"
        );
        for i in 0..self.len() {
            self[i].clone_from(&source[i]);
        }
    }

    fn starts_with(&self, needle: &[T]) -> bool
    where
        T: DeviceType + ops::PartialEq,
    {
        self.len() >= needle.len() && *needle == self[..needle.len()]
    }

    fn ends_with(&self, needle: &[T]) -> bool
    where
        T: DeviceType + ops::PartialEq,
    {
        self.len() >= needle.len() && *needle == self[self.len() - needle.len()..]
    }

    fn strip_prefix(&self, prefix: &[T]) -> Option<&[T]>
    where
        T: DeviceType + ops::PartialEq,
    {
        let (front, rest) = self.split_at_checked(prefix.len())?;
        (*front == *prefix).then_some(rest)
    }

    fn strip_suffix(&self, suffix: &[T]) -> Option<&[T]>
    where
        T: DeviceType + ops::PartialEq,
    {
        let (rest, back) = self.split_at(self.len().checked_sub(suffix.len())?);
        (*back == *suffix).then_some(rest)
    }

    fn contains(&self, wanted: &T) -> bool
    where
        T: DeviceType + ops::PartialEq,
    {
        for i in 0..self.len() {
            if self[i] == *wanted {
                return true;
            }
        }
        false
    }
}

#[twins(ArrayTwins, inherent)]
impl<T, const N: usize> [T; N] {
    #[cuda(none, "ws::as_slice($0)", view)]
    fn as_slice(&self) -> &[T];
    #[cuda(none, "ws::as_slice($0)")]
    fn as_mut_slice(&mut self) -> &mut [T];
    #[cuda(none, "ws::seq::map($0, $1)")]
    fn map<F: FnMut(T) -> U, U>(self, f: F) -> [U; N];
}
