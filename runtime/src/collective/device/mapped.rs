//! Reductions and scans of a function of each element.

use std::fmt;
use std::marker::PhantomData;

use super::operands::expect_small;
use super::scan::{Exclusive, Inclusive, Mode};
use super::{reduce, scan};
use crate::Result;
use crate::prelude::*;

/// A function `F` of each `T` of a slice, from [`Slice::mapped`]. Its reductions and scans compute the
/// `U`s as they read, and store none of them.
#[derive(Clone, Copy)]
#[must_use = "choose a reduction or a scan, such as `.reduce(..)`"]
pub struct Mapped<'a, T, U, F> {
    pub(super) items: &'a Slice<T>,
    pub(super) map: F,
    result: PhantomData<U>,
}

impl<T: DeviceData> Slice<T> {
    /// The start of a reduction or a scan of `map(element)`, which may have a wider type.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let bytes = Device::auto()?.upload(&[200u8, 100, 50])?;
    /// let (wide, add) = (bytes.mapped(device_fn!(|x: u8| x as u64)), device_fn!(|a: u64, b: u64| a + b));
    /// assert_eq!(wide.reduce(0, add)?, 350);
    /// assert_eq!(wide.exclusive_scan(0, add)?.to_vec()?, [0, 200, 300]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn mapped<U: DeviceData, F: DeviceFn<fn(T) -> U>>(&self, map: F) -> Mapped<'_, T, U, F> {
        Mapped { items: self, map, result: PhantomData }
    }

    pub(super) fn unmapped(&self) -> Mapped<'_, T, T, impl DeviceFn<fn(T) -> T> + use<T>> {
        self.mapped(device_fn!(|item: T| -> T { item }))
    }
}

#[expect(clippy::missing_errors_doc, reason = "each has those of the slice's method")]
impl<T: DeviceData, U: DeviceData, F: DeviceFn<fn(T) -> U>> Mapped<'_, T, U, F> {
    /// [`Slice::reduce`] of the mapped elements.
    pub fn reduce(self, identity: U, op: impl DeviceFn<fn(U, U) -> U>) -> Result<U> {
        self.items.scalar(|total| self.reduce_into(total, identity, op))
    }

    /// [`Slice::reduce_into`] of the mapped elements.
    pub fn reduce_into(
        self,
        total: &mut Slice<U>,
        identity: U,
        op: impl DeviceFn<fn(U, U) -> U>,
    ) -> Result<()> {
        let _one_call = self.items.device().transaction();
        self.check(total, 1)?;
        if self.items.is_empty() {
            return total.fill(identity);
        }
        reduce::run(self, identity, op, total)
    }

    /// [`Slice::inclusive_scan`] of the mapped elements.
    pub fn inclusive_scan(self, op: impl DeviceFn<fn(U, U) -> U>) -> Result<Buffer<U>> {
        self.items.result(self.items.len(), |scanned| self.inclusive_scan_into(scanned, op))
    }

    /// [`Slice::inclusive_scan_into`] of the mapped elements.
    pub fn inclusive_scan_into(
        self,
        scanned: &mut Slice<U>,
        op: impl DeviceFn<fn(U, U) -> U>,
    ) -> Result<()> {
        self.scan(Inclusive, op, scanned)
    }

    /// [`Slice::exclusive_scan`] of the mapped elements.
    pub fn exclusive_scan(
        self,
        identity: U,
        op: impl DeviceFn<fn(U, U) -> U>,
    ) -> Result<Buffer<U>> {
        self.items
            .result(self.items.len(), |scanned| self.exclusive_scan_into(scanned, identity, op))
    }

    /// [`Slice::exclusive_scan_into`] of the mapped elements.
    pub fn exclusive_scan_into(
        self,
        scanned: &mut Slice<U>,
        identity: U,
        op: impl DeviceFn<fn(U, U) -> U>,
    ) -> Result<()> {
        self.scan(Exclusive(identity), op, scanned)
    }

    fn scan(
        self,
        mode: impl Mode<U>,
        op: impl DeviceFn<fn(U, U) -> U>,
        scanned: &mut Slice<U>,
    ) -> Result<()> {
        let _one_call = self.items.device().transaction();
        self.check(scanned, self.items.len())?;
        scan::run(self, mode, op, scanned)
    }

    pub(super) fn check(self, output: &Slice<U>, len: usize) -> Result<()> {
        expect_small::<T>()?;
        expect_small::<U>()?;
        self.items.expect_output(output, len)
    }
}

impl<T, U, F> fmt::Debug for Mapped<'_, T, U, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mapped").field(&self.items).finish()
    }
}
