//! The methods for runs of equal keys.

#![expect(clippy::missing_errors_doc, reason = "the first `impl` gives the errors of all")]

use super::by_key::{GroupsArgs, reduce, scan};
use super::unique::{firsts as select, lengths as measure};
use crate::Result;
use crate::collective::device::Mapped;
use crate::collective::device::operands::{expect_at_most, expect_small};
use crate::collective::device::scan::{Exclusive, Inclusive, Mode};
use crate::collective::device::tuning::{MAX_PAIR_BYTES, with_tile_shape};
use crate::host::launch::closure::Retyped;
use crate::lang::ops::{self, late::Late};
use crate::prelude::*;

/// # Runs of equal keys
///
/// A *run* is a longest stretch of neighbours that are equal by `==`. After a sort, each key has one run. But
/// each NaN is a run of its own, as in `Vec::dedup`.
///
/// `op` is as for [`reduce`](Self::reduce), and floats give the same bits on every run of the program.
///
/// A call that gives a buffer with an element for each run waits for the device, to learn their number. Until
/// then it holds memory for an element for each key. Its `_into` form does not wait. Its outputs may have any
/// lengths, and get as many runs as fit. `count`, a slice of one element, gets the number of all.
///
/// # Errors
///
/// If lengths or devices differ, or memory is short. A key or a value may have 256 bytes, but in a reduction both
/// together only 320.
impl<K: DeviceData + PartialEq> Slice<K> {
    /// The first element of each run.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let (keys, values) = (dev.upload(b"aabccc")?, dev.upload(&[1, 2, 3, 4, 5, 6])?);
    /// let add = device_fn!(|a: i32, b: i32| a + b);
    /// assert_eq!(keys.unique()?.to_vec()?, b"abc");
    /// assert_eq!(keys.run_lengths()?.1.to_vec()?, [2, 1, 3]);
    /// assert_eq!(keys.reduce_by_key(&values, add)?.1.to_vec()?, [3, 3, 15]);
    /// assert_eq!(keys.exclusive_scan_by_key(&values, 0, add)?.to_vec()?, [0, 1, 0, 0, 4, 9]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn unique(&self) -> Result<Buffer<K>> {
        let _one_call = self.device().transaction();
        let mut firsts = self.device().uninit(self.len())?;
        let count = self.scalar(|count| self.unique_into(&mut firsts, count))?;
        firsts.truncated(count)
    }

    /// [`unique`](Self::unique) into existing memory.
    pub fn unique_into(&self, firsts: &mut Slice<K>, count: &mut Slice<usize>) -> Result<()> {
        self.expect_any_output(firsts)?;
        self.count_into(count, |count| {
            with_tile_shape!(Flags[K], select::<K>(self, same(), firsts, count))
        })
    }

    /// The first element of each run, and each run's length.
    pub fn run_lengths(&self) -> Result<(Buffer<K>, Buffer<usize>)> {
        self.for_each_run(|firsts, lengths, count| self.run_lengths_into(firsts, lengths, count))
    }

    /// [`run_lengths`](Self::run_lengths) into existing memory.
    pub fn run_lengths_into(
        &self,
        firsts: &mut Slice<K>,
        lengths: &mut Slice<usize>,
        count: &mut Slice<usize>,
    ) -> Result<()> {
        self.expect_any_output(firsts)?;
        self.expect_any_output(lengths)?;
        self.count_into(count, |count| {
            with_tile_shape!(Pairs[K], measure::<K>(self, same(), (firsts, lengths), count))?;
            lengths.forget_lineage();
            Ok(())
        })
    }

    /// The first key of each run, and the run's `values` combined in order.
    pub fn reduce_by_key<V: DeviceData>(
        &self,
        values: &Slice<V>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<(Buffer<K>, Buffer<V>)> {
        values.unmapped().reduce_runs(self, op)
    }

    /// [`reduce_by_key`](Self::reduce_by_key) into existing memory.
    pub fn reduce_by_key_into<V: DeviceData>(
        &self,
        firsts: &mut Slice<K>,
        totals: &mut Slice<V>,
        count: &mut Slice<usize>,
        values: &Slice<V>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        values.unmapped().reduce_runs_into(firsts, totals, count, self, op)
    }

    /// An [`inclusive_scan`](Self::inclusive_scan) of each run's `values`.
    pub fn inclusive_scan_by_key<V: DeviceData>(
        &self,
        values: &Slice<V>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<Buffer<V>> {
        values.unmapped().inclusive_scan_runs(self, op)
    }

    /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key) into a slice as long as the keys.
    pub fn inclusive_scan_by_key_into<V: DeviceData>(
        &self,
        scanned: &mut Slice<V>,
        values: &Slice<V>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        values.unmapped().inclusive_scan_runs_into(scanned, self, op)
    }

    /// An [`exclusive_scan`](Self::exclusive_scan) of each run's `values`.
    pub fn exclusive_scan_by_key<V: DeviceData>(
        &self,
        values: &Slice<V>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<Buffer<V>> {
        values.unmapped().exclusive_scan_runs(self, identity, op)
    }

    /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key) into a slice as long as the keys.
    pub fn exclusive_scan_by_key_into<V: DeviceData>(
        &self,
        scanned: &mut Slice<V>,
        values: &Slice<V>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        values.unmapped().exclusive_scan_runs_into(scanned, self, identity, op)
    }

    /// The keys and values that `write` gives for the runs, whose number it also writes.
    fn for_each_run<V: DeviceData>(
        &self,
        write: impl FnOnce(&mut Slice<K>, &mut Slice<V>, &mut Slice<usize>) -> Result<()>,
    ) -> Result<(Buffer<K>, Buffer<V>)> {
        let (dev, _one_call) = (self.device(), self.device().transaction());
        let (mut firsts, mut values) = (dev.uninit(self.len())?, dev.uninit(self.len())?);
        let count = self.scalar(|count| write(&mut firsts, &mut values, count))?;
        Ok((firsts.truncated(count)?, values.truncated(count)?))
    }
}

/// The calls by key, with the mapped elements as their values.
impl<T: DeviceData, V: DeviceData, F: DeviceFn<fn(T) -> V>> Mapped<'_, T, V, F> {
    /// [`Slice::reduce_by_key`] of these `keys`.
    pub fn reduce_runs<K: DeviceData + PartialEq>(
        self,
        keys: &Slice<K>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<(Buffer<K>, Buffer<V>)> {
        keys.for_each_run(|firsts, totals, count| {
            self.reduce_runs_into(firsts, totals, count, keys, op)
        })
    }

    /// [`Slice::reduce_by_key_into`] of these `keys`.
    pub fn reduce_runs_into<K: DeviceData + PartialEq>(
        self,
        firsts: &mut Slice<K>,
        totals: &mut Slice<V>,
        count: &mut Slice<usize>,
        keys: &Slice<K>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        keys.expect_operand(self.items, keys.len(), "the slice of values")?;
        keys.expect_any_output(firsts)?;
        self.check(totals, totals.len())?;
        let bytes = size_of::<K>() + size_of::<V>();
        expect_at_most::<(K, V)>(bytes, MAX_PAIR_BYTES, "reductions by key")?;
        keys.count_into(count, |count| {
            let groups = GroupsArgs { firsts, totals, count };
            with_tile_shape!(Pairs[K, T, V], reduce::<K, T, V>((keys, same()), self, op, groups))
        })
    }

    /// [`Slice::inclusive_scan_by_key`] of these `keys`.
    pub fn inclusive_scan_runs<K: DeviceData + PartialEq>(
        self,
        keys: &Slice<K>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<Buffer<V>> {
        keys.result(keys.len(), |scanned| self.inclusive_scan_runs_into(scanned, keys, op))
    }

    /// [`Slice::inclusive_scan_by_key_into`] of these `keys`.
    pub fn inclusive_scan_runs_into<K: DeviceData + PartialEq>(
        self,
        scanned: &mut Slice<V>,
        keys: &Slice<K>,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        self.scan_runs(keys, Inclusive, op, scanned)
    }

    /// [`Slice::exclusive_scan_by_key`] of these `keys`.
    pub fn exclusive_scan_runs<K: DeviceData + PartialEq>(
        self,
        keys: &Slice<K>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<Buffer<V>> {
        keys.result(keys.len(), |scanned| {
            self.exclusive_scan_runs_into(scanned, keys, identity, op)
        })
    }

    /// [`Slice::exclusive_scan_by_key_into`] of these `keys`.
    pub fn exclusive_scan_runs_into<K: DeviceData + PartialEq>(
        self,
        scanned: &mut Slice<V>,
        keys: &Slice<K>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        self.scan_runs(keys, Exclusive(identity), op, scanned)
    }

    fn scan_runs<K: DeviceData + PartialEq, M: Mode<V>>(
        self,
        keys: &Slice<K>,
        mode: M,
        op: impl DeviceFn<fn(V, V) -> V>,
        scanned: &mut Slice<V>,
    ) -> Result<()> {
        let _one_call = keys.device().transaction();
        keys.expect_operand(self.items, keys.len(), "the slice of values")?;
        expect_small::<K>()?;
        self.check(scanned, keys.len())?;
        with_tile_shape!(Flags[K, T, V], scan::<K, T, V, M>((keys, same()), self, (mode, op), scanned))
    }
}

/// `==`, for code that has only std's bound.
fn same<K: DeviceData + PartialEq>() -> impl DeviceFn<fn(K, K) -> bool> {
    fn on_device<K: DeviceData + ops::PartialEq>() -> impl DeviceFn<fn(K, K) -> bool> {
        device_fn!(|a: K, b: K| -> bool { a == b })
    }
    Retyped::new(on_device::<Late<K>>())
}
