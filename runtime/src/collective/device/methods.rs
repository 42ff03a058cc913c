//! The reductions, scans and filters of a [`Slice`].

use super::filter;
use crate::{Buffer, DeviceData, DeviceFn, Result, Slice};

/// Reductions, scans and filters. Their elements may have up to 256 bytes.
impl<T: DeviceData> Slice<T> {
    /// Combines `identity` and all the elements, in order, and waits for the result.
    ///
    /// `op` must be associative, but need not be commutative. How the elements are grouped depends
    /// only on their number and size, so floats give the same bits on every run.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, the elements are too large, or `op` panics.
    ///
    /// # Examples
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let x = Device::auto()?.upload(&[3, 1, 4, 1, 5])?;
    /// let add = device_fn!(|a: i32, b: i32| a + b);
    /// assert_eq!(x.reduce(0, add)?, 14);
    /// assert_eq!(x.inclusive_scan(add)?.to_vec()?, [3, 4, 8, 9, 14]);
    /// assert_eq!(x.exclusive_scan(0, add)?.to_vec()?, [0, 3, 4, 8, 9]);
    /// assert_eq!(x.filter(device_fn!(|x: i32| x > 1))?.to_vec()?, [3, 4, 5]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn reduce(&self, identity: T, op: impl DeviceFn<fn(T, T) -> T>) -> Result<T> {
        self.unmapped().reduce(identity, op)
    }

    /// Queues a [`reduce`](Self::reduce) that leaves its result in `total`, a slice of one element.
    ///
    /// # Errors
    ///
    /// If `total` has another length or device, the device is out of memory, or the elements are
    /// too large.
    pub fn reduce_into(
        &self,
        total: &mut Slice<T>,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<()> {
        self.unmapped().reduce_into(total, identity, op)
    }

    /// For each element, the combination of all up to and including it.
    ///
    /// `op` is as for [`reduce`](Self::reduce), and floats give the same bits on every run here
    /// too. The scan is queued and not waited for.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or the elements are too large.
    pub fn inclusive_scan(&self, op: impl DeviceFn<fn(T, T) -> T>) -> Result<Buffer<T>> {
        self.unmapped().inclusive_scan(op)
    }

    /// An [`inclusive_scan`](Self::inclusive_scan) into an existing slice.
    ///
    /// # Errors
    ///
    /// Also if the slices' lengths or devices differ.
    pub fn inclusive_scan_into(
        &self,
        scanned: &mut Slice<T>,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<()> {
        self.unmapped().inclusive_scan_into(scanned, op)
    }

    /// For each element, the combination of `identity` and all the elements before it.
    ///
    /// The rest is as for [`inclusive_scan`](Self::inclusive_scan).
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or the elements are too large.
    pub fn exclusive_scan(
        &self,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<Buffer<T>> {
        self.unmapped().exclusive_scan(identity, op)
    }

    /// An [`exclusive_scan`](Self::exclusive_scan) into an existing slice.
    ///
    /// # Errors
    ///
    /// Also if the slices' lengths or devices differ.
    pub fn exclusive_scan_into(
        &self,
        scanned: &mut Slice<T>,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<()> {
        self.unmapped().exclusive_scan_into(scanned, identity, op)
    }

    /// The elements for which `keep` is true, in their order. It is called once for each.
    ///
    /// This waits for the device, to learn the result's length. Until then it holds as much memory
    /// again as the slice.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, the elements are too large, or `keep` panics.
    pub fn filter(&self, keep: impl DeviceFn<fn(T) -> bool>) -> Result<Buffer<T>> {
        let _one_call = self.device().transaction();
        let mut kept = self.device().uninit(self.len())?;
        let count = self.scalar(|count| self.filter_into(&mut kept, count, keep))?;
        kept.truncated(count)
    }

    /// Queues a [`filter`](Self::filter) into the start of `kept`, and leaves the number of elements
    /// that passed in `count`, a slice of one element.
    ///
    /// `kept` may have any length. It gets as many as fit, and `count` includes those that do not.
    ///
    /// # Errors
    ///
    /// If `count` has another length, the devices differ, the device is out of memory, or the
    /// elements are too large.
    pub fn filter_into(
        &self,
        kept: &mut Slice<T>,
        count: &mut Slice<usize>,
        keep: impl DeviceFn<fn(T) -> bool>,
    ) -> Result<()> {
        self.expect_any_output(kept)?;
        self.count_into(count, |count| filter::run(self, keep, kept, count))
    }
}
