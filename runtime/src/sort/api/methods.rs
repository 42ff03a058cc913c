//! The sorting methods of a [`Slice`].

#![expect(clippy::missing_errors_doc, reason = "each `impl` gives the errors of all its methods")]

use std::cmp::Ordering;
use std::ops::RangeBounds;

use super::columns::Columns;
use super::search;
use super::segmented::{self, Layout, with_offsets};
use super::select;
use crate::Result;
use crate::collective::device::indexed::CallSite;
use crate::prelude::*;
use crate::sort::common::job::{ALL_RANKS, Keys};

/// # Sorting
///
/// Every sort is queued on the slice's device like a launch, and all but [`Algorithm::Quick`] are
/// stable. Floats are ordered `-inf < .. < -0.0 < +0.0 < .. < +inf < NaN`, whatever the NaN's sign,
/// and keep their bits.
///
/// # Errors
///
/// Lengths that do not match, a bad axis, rank or range of bits, and too little memory for the
/// scratch are errors that leave the data as it was.
impl<T: Sortable> Slice<T> {
    /// Sorts the slice in place, in ascending order.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut x = Device::auto()?.upload(&[3i16, -7, 0])?;
    /// x.sort()?;
    /// assert_eq!(x.to_vec()?, [-7, 0, 3]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn sort(&mut self) -> Result<()> {
        self.sort_with(Order::ascending())
    }

    /// The indices of the elements, in the order that a sort would put them in.
    pub fn argsort(&self) -> Result<Buffer<usize>> {
        self.argsort_with(Order::ascending())
    }

    /// [`argsort`](Self::argsort) with indices of half the size, for up to 2^32 elements.
    pub fn argsort_u32(&self) -> Result<Buffer<u32>> {
        self.argsort_u32_with(Order::ascending())
    }

    /// Sorts in place, and gives the index that each element had.
    pub fn sort_and_argsort(&mut self) -> Result<Buffer<usize>> {
        self.sort_and_argsort_with(Order::ascending())
    }

    /// Sorts these keys, and moves a value with each.
    pub fn sort_pairs<V: DeviceData>(&mut self, values: &mut Slice<V>) -> Result<()> {
        self.sort_pairs_with(values, Order::ascending())
    }

    /// Sorts these keys, and moves an element of each of several [`Columns`] with each.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let mut days = dev.upload(&[30, 10, 20])?;
    /// let (mut prices, mut flags) = (dev.upload(&[0.3, 0.1, 0.2])?, dev.upload(b"cab")?);
    /// days.sort_together((&mut prices, &mut flags))?;
    /// assert_eq!((prices.to_vec()?, flags.to_vec()?), (vec![0.1, 0.2, 0.3], b"abc".to_vec()));
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn sort_together<'a>(&mut self, columns: impl Columns<'a>) -> Result<()> {
        self.sort_together_with(columns, Order::ascending())
    }

    /// The `k` largest elements, largest first, and their indices. Of those that tie, the ones with
    /// lower indices come first. NaN is the largest float.
    pub fn top_k(&self, k: usize) -> Result<(Buffer<T>, Buffer<usize>)> {
        self.top_k_with(k, Order::descending())
    }

    /// Puts in `ranks` the elements that a sort would put there. Those of earlier ranks end up before
    /// them and those of later ranks after, in an unspecified order.
    pub fn partial_sort(&mut self, ranks: impl RangeBounds<usize>) -> Result<()> {
        self.partial_sort_with(ranks, Order::ascending())
    }

    /// Makes a [`partial_sort`](Self::partial_sort) of rank `n`, waits for it, and gives that element.
    pub fn select_nth(&mut self, n: usize) -> Result<T> {
        self.select_nth_with(n, Order::ascending())
    }

    /// For each needle, the index at which inserting it would keep this sorted slice sorted.
    pub fn searchsorted(&self, needles: &Slice<T>, side: Side) -> Result<Buffer<usize>> {
        self.searchsorted_with(needles, side, Order::ascending())
    }

    /// Waits for the device, and gives whether no element is less than the one before.
    pub fn is_sorted(&self) -> Result<bool> {
        self.is_sorted_with(Order::ascending())
    }
}

/// # Sorting in any order
impl<T: DeviceData> Slice<T> {
    /// Sorts by a comparator, with a merge sort.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut x = Device::auto()?.upload(&[3i32, -7, 0])?;
    /// x.sort_by(device_fn!(|a: i32, b: i32| a.abs().cmp(&b.abs())))?;
    /// assert_eq!(x.to_vec()?, [0, 3, -7]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn sort_by(&mut self, compare: impl DeviceFn<fn(T, T) -> Ordering>) -> Result<()> {
        self.sort_with(Order::ascending().by(compare))
    }

    /// Sorts by each element's key.
    pub fn sort_by_key<K: Sortable>(&mut self, key: impl DeviceFn<fn(T) -> K>) -> Result<()> {
        self.sort_with(Order::ascending().by_key(key))
    }

    /// [`sort`](Self::sort) in this order.
    pub fn sort_with(&mut self, order: impl OrderOf<T>) -> Result<()> {
        segmented::sort(self, Layout::Whole, ALL_RANKS, order)
    }

    /// [`argsort`](Self::argsort) in this order.
    pub fn argsort_with(&self, order: impl OrderOf<T>) -> Result<Buffer<usize>> {
        segmented::argsort(Keys::Read(self), Layout::Whole, ALL_RANKS, order)
    }

    /// [`argsort_u32`](Self::argsort_u32) in this order.
    pub fn argsort_u32_with(&self, order: impl OrderOf<T>) -> Result<Buffer<u32>> {
        segmented::argsort(Keys::Read(self), Layout::Whole, ALL_RANKS, order)
    }

    /// [`sort_and_argsort`](Self::sort_and_argsort) in this order.
    pub fn sort_and_argsort_with(&mut self, order: impl OrderOf<T>) -> Result<Buffer<usize>> {
        segmented::argsort(Keys::Sort(self), Layout::Whole, ALL_RANKS, order)
    }

    /// [`sort_pairs`](Self::sort_pairs) in this order.
    pub fn sort_pairs_with<V: DeviceData>(
        &mut self,
        values: &mut Slice<V>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        segmented::sort_pairs(self, values, Layout::Whole, order)
    }

    /// [`sort_together`](Self::sort_together) in this order.
    pub fn sort_together_with<'a>(
        &mut self,
        columns: impl Columns<'a>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        segmented::sort_together(self, columns, (Layout::Whole, None), order)
    }

    /// The first `k` elements in this order, and their indices. Ascending, those are the smallest.
    pub fn top_k_with(
        &self,
        k: usize,
        order: impl OrderOf<T>,
    ) -> Result<(Buffer<T>, Buffer<usize>)> {
        select::first_k(self, &[self.len()], k, order).map(|(values, indices, _)| (values, indices))
    }

    /// [`partial_sort`](Self::partial_sort) in this order.
    pub fn partial_sort_with(
        &mut self,
        ranks: impl RangeBounds<usize>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let ranks = select::checked_ranks(&[self.len()], ranks, order)?;
        segmented::sort(self, Layout::Whole, ranks, order)
    }

    /// [`select_nth`](Self::select_nth) in this order.
    pub fn select_nth_with(&mut self, n: usize, order: impl OrderOf<T>) -> Result<T> {
        select::checked_rank(&[self.len()], n, order)?;
        let _one_call = self.device().transaction();
        segmented::sort(self, Layout::Whole, n..n + 1, order)?;
        Ok(self.slice(n..=n).to_vec()?[0])
    }

    /// [`searchsorted`](Self::searchsorted) in a slice that is sorted in this order.
    pub fn searchsorted_with(
        &self,
        needles: &Slice<T>,
        side: Side,
        order: impl OrderOf<T>,
    ) -> Result<Buffer<usize>> {
        search::searchsorted((self, &[self.len()]), (needles, &[needles.len()]), side, order)
    }

    /// [`is_sorted`](Self::is_sorted) in this order.
    pub fn is_sorted_with(&self, order: impl OrderOf<T>) -> Result<bool> {
        search::is_sorted(self, &[self.len()], order)
    }
}

/// # Into existing memory
///
/// These never wait for the device, and give indices of any [`IndexType`] that can hold them.
impl<T: DeviceData> Slice<T> {
    /// [`argsort_with`](Self::argsort_with) into a slice of this length.
    pub fn argsort_into(
        &self,
        indices: &mut Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        segmented::argsort_into(Keys::Read(self), (Layout::Whole, ALL_RANKS), order, indices)
    }

    /// [`sort_and_argsort_with`](Self::sort_and_argsort_with) into a slice of this length.
    pub fn sort_and_argsort_into(
        &mut self,
        indices: &mut Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        segmented::argsort_into(Keys::Sort(self), (Layout::Whole, ALL_RANKS), order, indices)
    }

    /// [`top_k_with`](Self::top_k_with) into two slices, whose length is `k`.
    pub fn top_k_into(
        &self,
        values: &mut Slice<T>,
        indices: &mut Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        select::first_k_into(self, (&[self.len()], values.len()), order, (values, indices))
    }

    /// [`searchsorted_with`](Self::searchsorted_with) into a slice as long as the needles.
    pub fn searchsorted_into(
        &self,
        places: &mut Slice<impl IndexType>,
        needles: &Slice<T>,
        side: Side,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        search::searchsorted_into(
            (self, &[self.len()]),
            (needles, &[needles.len()]),
            side,
            order,
            places,
        )
    }
}

/// # Sorting segments
///
/// Segment `i` is `offsets[i]..offsets[i + 1]`. The segments can have any lengths, and the offsets any [`IndexType`].
///
/// # Errors
///
/// Also if there are no offsets. The device checks that they run from 0 to the slice's length without
/// falling. If not, nothing moves, and the next synchronising call gives an
/// [`Error::Panic`](crate::Error::Panic) that names them and this call's line.
impl<T: DeviceData> Slice<T> {
    /// Sorts each segment by itself.
    #[track_caller]
    pub fn sort_segments(
        &mut self,
        offsets: &Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        with_offsets(self.extent(), offsets, CallSite::here(), |layout| {
            segmented::sort(self, layout, ALL_RANKS, order)
        })
    }

    /// An [`argsort`](Self::argsort) of each segment, with indices that count from its start.
    #[track_caller]
    pub fn argsort_segments(
        &self,
        offsets: &Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<Buffer<usize>> {
        with_offsets(self.extent(), offsets, CallSite::here(), |layout| {
            segmented::argsort(Keys::Read(self), layout, ALL_RANKS, order)
        })
    }

    /// [`argsort_segments`](Self::argsort_segments) into a slice of this length, whose type could number all of it.
    #[track_caller]
    pub fn argsort_segments_into(
        &self,
        indices: &mut Slice<impl IndexType>,
        offsets: &Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        with_offsets(self.extent(), offsets, CallSite::here(), |layout| {
            segmented::argsort_into(Keys::Read(self), (layout, ALL_RANKS), order, indices)
        })
    }

    /// Sorts each segment of these keys, and moves a value with each.
    #[track_caller]
    pub fn sort_pairs_segments<V: DeviceData>(
        &mut self,
        values: &mut Slice<V>,
        offsets: &Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        with_offsets(self.extent(), offsets, CallSite::here(), |layout| {
            segmented::sort_pairs(self, values, layout, order)
        })
    }

    /// Sorts each segment of these keys, and moves an element of each column with each.
    #[track_caller]
    pub fn sort_together_segments<'a>(
        &mut self,
        columns: impl Columns<'a>,
        offsets: &Slice<impl IndexType>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        with_offsets(self.extent(), offsets, CallSite::here(), |layout| {
            segmented::sort_together(self, columns, (layout, None), order)
        })
    }

    fn extent(&self) -> (Device, usize) {
        (self.device().clone(), self.len())
    }
}
