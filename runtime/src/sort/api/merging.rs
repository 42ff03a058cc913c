//! The methods that merge two sorted slices.

#![expect(clippy::missing_errors_doc, reason = "the first `impl` gives the errors of all")]

use super::segmented::expect_stable;
use crate::Result;
use crate::collective::device::indexed::CallSite;
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::two_way_merge::{self, StreamsArgs};

/// # Merging
///
/// Both slices must be sorted in the order of the merge. Of elements that tie, this slice's come first, so the
/// result is that of a stable sort of one slice after the other. A merge is queued like a launch.
///
/// # Errors
///
/// If lengths or devices differ, or memory is short. If a slice is not sorted, the next synchronising call gives
/// an [`Error::Panic`](crate::Error::Panic) that names this call's line.
impl<T: Sortable> Slice<T> {
    /// The elements of two slices that are in ascending order, in that order.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let (odd, even) = (dev.upload(&[1, 5, 7])?, dev.upload(&[2, 6])?);
    /// assert_eq!(odd.merge(&even)?.to_vec()?, [1, 2, 5, 6, 7]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    #[track_caller]
    pub fn merge(&self, other: &Slice<T>) -> Result<Buffer<T>> {
        self.merge_with(other, Order::ascending())
    }

    /// Merges these keys with the `other`, and moves a value with each.
    #[track_caller]
    pub fn merge_pairs<V: DeviceData>(
        &self,
        values: &Slice<V>,
        other: &Slice<T>,
        other_values: &Slice<V>,
    ) -> Result<(Buffer<T>, Buffer<V>)> {
        self.merge_pairs_with(values, other, other_values, Order::ascending())
    }
}

/// # Merging in any order
impl<T: DeviceData> Slice<T> {
    /// [`merge`](Self::merge) in this order.
    #[track_caller]
    pub fn merge_with(&self, other: &Slice<T>, order: impl OrderOf<T>) -> Result<Buffer<T>> {
        let _one_call = self.device().transaction();
        let mut merged = self.device().uninit(self.len() + other.len())?;
        self.merge_into(&mut merged, other, order).map(|()| merged)
    }

    /// [`merge_with`](Self::merge_with) into a slice as long as both.
    #[track_caller]
    pub fn merge_into(
        &self,
        merged: &mut Slice<T>,
        other: &Slice<T>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let _one_call = self.device().transaction();
        let keys = self.checked_streams(other, merged, order)?;
        match order.whole_comparator() {
            Some(whole) => two_way_merge::keys(keys, whole, CallSite::here()),
            None => two_way_merge::keys(keys, order.comparator(), CallSite::here()),
        }
    }

    /// [`merge_pairs`](Self::merge_pairs) in this order.
    #[track_caller]
    pub fn merge_pairs_with<V: DeviceData>(
        &self,
        values: &Slice<V>,
        other: &Slice<T>,
        other_values: &Slice<V>,
        order: impl OrderOf<T>,
    ) -> Result<(Buffer<T>, Buffer<V>)> {
        let (dev, len) = (self.device(), self.len() + other.len());
        let _one_call = dev.transaction();
        let (mut keys, mut moved) = (dev.uninit(len)?, dev.uninit(len)?);
        self.merge_pairs_into(&mut keys, &mut moved, values, other, other_values, order)?;
        Ok((keys, moved))
    }

    /// [`merge_pairs_with`](Self::merge_pairs_with) into slices as long as both.
    #[track_caller]
    pub fn merge_pairs_into<V: DeviceData>(
        &self,
        merged: &mut Slice<T>,
        merged_values: &mut Slice<V>,
        values: &Slice<V>,
        other: &Slice<T>,
        other_values: &Slice<V>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let _one_call = self.device().transaction();
        self.expect_operand(values, self.len(), "the slice of values")?;
        self.expect_operand(other_values, other.len(), "the other slice of values")?;
        self.expect_output(merged_values, self.len() + other.len())?;
        let keys = self.checked_streams(other, merged, order)?;
        let values = StreamsArgs { first: values, second: other_values, merged: merged_values };
        match order.whole_comparator() {
            Some(whole) => two_way_merge::pairs(keys, values, whole, CallSite::here()),
            None => two_way_merge::pairs(keys, values, order.comparator(), CallSite::here()),
        }
    }

    fn checked_streams<'a>(
        &'a self,
        other: &'a Slice<T>,
        merged: &'a mut Slice<T>,
        order: impl OrderOf<T>,
    ) -> Result<StreamsArgs<'a, T>> {
        expect_stable(order, "merge")?;
        Axis::of(&[self.len()], order.checked_axis()?)?;
        self.expect_beside(other, "the other slice")?;
        self.expect_output(merged, self.len() + other.len())?;
        Ok(StreamsArgs { first: self, second: other, merged })
    }
}
