//! The twins that move, sort and search the elements of a slice.

use std::cmp::Ordering;
use std::ops::RangeBounds;

use warpsmith_macros::{intrinsic, twins};

use crate::code::{DeviceType, Header};
use crate::lang::ops;

const HEADER: &Header = &Header {
    name: "slice_order.h",
    text: include_str!("slice_order.h"),
    needs: &[super::slice::HEADER],
};

#[intrinsic(memory, "ws::seq::sort<$STABLE>($0, $1)")]
fn sort<const STABLE: bool, T, F: FnMut(&T, &T) -> bool>(_slice: &mut [T], _less: F) {
    unreachable!("the host has std's own sorts")
}

#[twins(OrderTwins)]
impl<T> [T] {
    #[cuda(memory, "ws::seq::rotate_left($0, $1, $site)")]
    fn rotate_left(&mut self, mid: usize);
    #[cuda(memory, "ws::seq::rotate_right($0, $1, $site)")]
    fn rotate_right(&mut self, k: usize);
    #[cuda(memory, "ws::seq::copy_within($0, $1, $2, $site)")]
    fn copy_within<R: RangeBounds<usize> + Positions>(&mut self, source: R, destination: usize)
    where
        T: Copy;
    #[cuda(memory, "ws::seq::swap_with_slice($0, $1, $site)")]
    fn swap_with_slice(&mut self, other: &mut [T]);

    #[cuda(memory, "ws::seq::sort_by<true>($0, $1)")]
    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F);
    #[cuda(memory, "ws::seq::sort_by<false>($0, $1)")]
    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F);

    fn sort(&mut self)
    where
        T: ops::Ord,
    {
        sort::<true, T, _>(self, |a, b| *a < *b);
    }

    fn sort_unstable(&mut self)
    where
        T: ops::Ord,
    {
        sort::<false, T, _>(self, |a, b| *a < *b);
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        sort::<true, T, _>(self, |a, b| key(a) < key(b));
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        sort::<false, T, _>(self, |a, b| key(a) < key(b));
    }

    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: ops::Ord,
    {
        select(self, index, |a, b| *a < *b)
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        mut compare: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select(self, index, |a, b| compare(a, b) == Ordering::Less)
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        mut key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select(self, index, |a, b| key(a) < key(b))
    }

    #[cuda(none, "ws::seq::is_sorted_by($0, $1)")]
    fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, in_order: F) -> bool
    where
        T: 'a;

    fn is_sorted(&self) -> bool
    where
        T: ops::PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, mut key: F) -> bool
    where
        T: 'a,
    {
        let [first, rest @ ..] = self else { return true };
        let mut last = key(first);
        rest.iter().all(|item| {
            let next = key(item);
            let in_order = last <= next;
            last = next;
            in_order
        })
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: ops::Ord,
    {
        self.binary_search_by(|item| Ord::cmp(item, wanted))
    }

    /// Probes the same elements as std, and so finds the same one of several that are equal.
    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut compare: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        let mut last = Ordering::Greater;
        let after = self.partition_point(|item| {
            last = compare(item);
            last != Ordering::Greater
        });
        if last == Ordering::Equal { Ok(after - 1) } else { Err(after) }
    }

    fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        &'a self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|item| Ord::cmp(&key(item), wanted))
    }
}

/// The ranges that can pick the elements of a slice.
#[diagnostic::on_unimplemented(message = "a kernel needs a range of `usize`s here, such as `a..b`")]
pub trait Positions: DeviceType {}
impl<R: DeviceType + std::slice::SliceIndex<[()], Output = [()]>> Positions for R {}

#[warpsmith_macros::device]
#[track_caller]
fn select<T>(
    slice: &mut [T],
    index: usize,
    less: impl FnMut(&T, &T) -> bool,
) -> (&mut [T], &mut T, &mut [T]) {
    let len = slice.len();
    assert!(index < len, "partition_at_index index {index} greater than length of slice {len}");
    sort::<false, T, _>(slice, less);
    let (before, rest) = slice.split_at_mut(index);
    let (nth, after) = rest.split_at_mut(1);
    (before, &mut nth[0], after)
}
