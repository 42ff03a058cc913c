//! Sorting an array along an axis. Each method hides the slice's, which would ignore the shape.

#![expect(clippy::missing_errors_doc, reason = "each `impl` gives the errors of all its methods")]

use std::cmp::Ordering;
use std::ops::RangeBounds;

use crate::host::memory::lineage::Lineage;
use crate::prelude::*;
use crate::sort::api::{along_axis, search, select};
use crate::sort::common::axis::Axis;
use crate::sort::common::columns::Column;
use crate::sort::common::job::{ALL_RANKS, Keys};
use crate::{Columns, Error, Result, Storage, StorageMut};

/// # Sorting along the last axis
///
/// Each *segment*, the elements that differ only in their index on the axis, is treated as the method of
/// the same name treats a [`Slice`]. Indices count along the axis.
///
/// # Errors
///
/// Shapes that do not match, a bad axis, rank or range of bits, and too little memory for the scratch
/// are errors that leave the data as it was.
impl<T: Sortable, S: Storage<T>> Array<T, S> {
    /// Sorts each segment in ascending order.
    pub fn sort(&mut self) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.sort_with(Order::ascending())
    }

    /// The indices that would sort each segment.
    pub fn argsort(&self) -> Result<Array<usize>> {
        self.argsort_with(Order::ascending())
    }

    /// [`argsort`](Self::argsort) with indices of half the size, for segments of up to 2^32 elements.
    pub fn argsort_u32(&self) -> Result<Array<u32>> {
        self.argsort_u32_with(Order::ascending())
    }

    /// Sorts each segment, and gives the index that each element had.
    pub fn sort_and_argsort(&mut self) -> Result<Array<usize>>
    where
        S: StorageMut<T>,
    {
        self.sort_and_argsort_with(Order::ascending())
    }

    /// Sorts each segment of these keys, and moves a value with each. The shapes must be equal.
    pub fn sort_pairs<V: DeviceData>(
        &mut self,
        values: &mut Array<V, impl StorageMut<V>>,
    ) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.sort_pairs_with(values, Order::ascending())
    }

    /// Sorts each segment of these keys, and moves an element of each column with each.
    pub fn sort_together<'a>(&mut self, columns: impl Columns<'a>) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.sort_together_with(columns, Order::ascending())
    }

    /// The `k` largest elements of each segment and their indices, in arrays with `k` on the axis.
    pub fn top_k(&self, k: usize) -> Result<(Array<T>, Array<usize>)> {
        self.top_k_with(k, Order::descending())
    }

    /// Puts in these `ranks` of each segment what a sort would put there.
    pub fn partial_sort(&mut self, ranks: impl RangeBounds<usize>) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.partial_sort_with(ranks, Order::ascending())
    }

    /// Makes a partial sort of rank `n`, and gives those elements in an array without the axis.
    pub fn select_nth(&mut self, n: usize) -> Result<Array<T>>
    where
        S: StorageMut<T>,
    {
        self.select_nth_with(n, Order::ascending())
    }

    /// Where each segment of needles belongs in its segment of this sorted array. The shapes may differ
    /// only on the axis.
    pub fn searchsorted(
        &self,
        needles: &Array<T, impl Storage<T>>,
        side: Side,
    ) -> Result<Array<usize>> {
        self.searchsorted_with(needles, side, Order::ascending())
    }

    /// Waits for the device, and gives whether every segment is sorted.
    pub fn is_sorted(&self) -> Result<bool> {
        self.is_sorted_with(Order::ascending())
    }
}

/// # Sorting in any order, along any axis
impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    /// Sorts each segment of the last axis by a comparator.
    pub fn sort_by(&mut self, compare: impl DeviceFn<fn(T, T) -> Ordering>) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.sort_with(Order::ascending().by(compare))
    }

    /// Sorts each segment of the last axis by each element's key.
    pub fn sort_by_key<K: Sortable>(&mut self, key: impl DeviceFn<fn(T) -> K>) -> Result<()>
    where
        S: StorageMut<T>,
    {
        self.sort_with(Order::ascending().by_key(key))
    }

    /// [`sort`](Self::sort) in this order.
    pub fn sort_with(&mut self, order: impl OrderOf<T>) -> Result<()>
    where
        S: StorageMut<T>,
    {
        along_axis::sort(&mut self.elements, &self.shape, ALL_RANKS, order)
    }

    /// [`argsort`](Self::argsort) in this order.
    pub fn argsort_with(&self, order: impl OrderOf<T>) -> Result<Array<usize>> {
        along_axis::argsort(Keys::Read(self), &self.shape, ALL_RANKS, order)?.reshape(&self.shape)
    }

    /// [`argsort_u32`](Self::argsort_u32) in this order.
    pub fn argsort_u32_with(&self, order: impl OrderOf<T>) -> Result<Array<u32>> {
        along_axis::argsort(Keys::Read(self), &self.shape, ALL_RANKS, order)?.reshape(&self.shape)
    }

    /// [`sort_and_argsort`](Self::sort_and_argsort) in this order.
    pub fn sort_and_argsort_with(&mut self, order: impl OrderOf<T>) -> Result<Array<usize>>
    where
        S: StorageMut<T>,
    {
        let Self { elements, shape, .. } = self;
        along_axis::argsort(Keys::Sort(elements), shape, ALL_RANKS, order)?.reshape(shape)
    }

    /// [`sort_pairs`](Self::sort_pairs) in this order.
    pub fn sort_pairs_with<V: DeviceData>(
        &mut self,
        values: &mut Array<V, impl StorageMut<V>>,
        order: impl OrderOf<T>,
    ) -> Result<()>
    where
        S: StorageMut<T>,
    {
        expect_shape(values, &self.shape)?;
        along_axis::sort_pairs(&mut self.elements, values, &self.shape, order)
    }

    /// [`sort_together`](Self::sort_together) in this order.
    pub fn sort_together_with<'a>(
        &mut self,
        columns: impl Columns<'a>,
        order: impl OrderOf<T>,
    ) -> Result<()>
    where
        S: StorageMut<T>,
    {
        along_axis::sort_together(&mut self.elements, columns, &self.shape, order)
    }

    /// The first `k` elements of each segment in this order, and their indices.
    pub fn top_k_with(&self, k: usize, order: impl OrderOf<T>) -> Result<(Array<T>, Array<usize>)> {
        let (values, indices, axis) = select::first_k(self, &self.shape, k, order)?;
        let mut shape = self.shape.clone();
        shape[axis.number] = k;
        Ok((self.selection(values, &shape)?, indices.reshape(&shape)?))
    }

    /// [`partial_sort`](Self::partial_sort) in this order.
    pub fn partial_sort_with(
        &mut self,
        ranks: impl RangeBounds<usize>,
        order: impl OrderOf<T>,
    ) -> Result<()>
    where
        S: StorageMut<T>,
    {
        let ranks = select::checked_ranks(&self.shape, ranks, order)?;
        along_axis::sort(&mut self.elements, &self.shape, ranks, order)
    }

    /// [`select_nth`](Self::select_nth) in this order.
    pub fn select_nth_with(&mut self, n: usize, order: impl OrderOf<T>) -> Result<Array<T>>
    where
        S: StorageMut<T>,
    {
        let (selected, axis) = select::select_nth(&mut self.elements, &self.shape, n, order)?;
        let mut shape = self.shape.clone();
        shape.remove(axis.number);
        self.selection(selected, &shape)
    }

    /// [`searchsorted`](Self::searchsorted) in an array that is sorted in this order.
    pub fn searchsorted_with(
        &self,
        needles: &Array<T, impl Storage<T>>,
        side: Side,
        order: impl OrderOf<T>,
    ) -> Result<Array<usize>> {
        search::searchsorted((self, &self.shape), (needles, &needles.shape), side, order)?
            .reshape(&needles.shape)
    }

    /// [`is_sorted`](Self::is_sorted) in this order.
    pub fn is_sorted_with(&self, order: impl OrderOf<T>) -> Result<bool> {
        search::is_sorted(self, &self.shape, order)
    }

    /// Makes an array of some of this one's elements.
    fn selection(&self, elements: Buffer<T>, shape: &[usize]) -> Result<Array<T>> {
        Ok(elements.reshape(shape)?.with_lineage(Lineage::new([self.source()])))
    }
}

/// # Into existing arrays
///
/// These never wait for the device, and give indices of any [`IndexType`] that can hold them.
impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    /// [`argsort_with`](Self::argsort_with) into an array of this shape.
    pub fn argsort_into<I: IndexType>(
        &self,
        indices: &mut Array<I, impl StorageMut<I>>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        expect_shape(indices, &self.shape)?;
        along_axis::argsort_into(Keys::Read(self), (&self.shape, ALL_RANKS), order, indices)
    }

    /// [`sort_and_argsort_with`](Self::sort_and_argsort_with) into an array of this shape.
    pub fn sort_and_argsort_into<I: IndexType>(
        &mut self,
        indices: &mut Array<I, impl StorageMut<I>>,
        order: impl OrderOf<T>,
    ) -> Result<()>
    where
        S: StorageMut<T>,
    {
        expect_shape(indices, &self.shape)?;
        along_axis::argsort_into(
            Keys::Sort(&mut self.elements),
            (&self.shape, ALL_RANKS),
            order,
            indices,
        )
    }

    /// [`top_k_with`](Self::top_k_with) into two arrays of this shape, but with `k` on the axis.
    pub fn top_k_into<I: IndexType>(
        &self,
        values: &mut Array<T, impl StorageMut<T>>,
        indices: &mut Array<I, impl StorageMut<I>>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let (axis, mut shape) = (Axis::of(&self.shape, order.checked_axis()?)?, self.shape.clone());
        shape[axis.number] = values.shape.get(axis.number).copied().unwrap_or(axis.len);
        expect_shape(values, &shape)?;
        expect_shape(indices, &shape)?;
        select::first_k_into(self, (&self.shape, shape[axis.number]), order, (values, indices))?;
        let rest = values.source_of_rest();
        values.set_lineage(Lineage::new(rest.into_iter().chain([self.source()])));
        Ok(())
    }

    /// [`searchsorted_with`](Self::searchsorted_with) into an array of the needles' shape.
    pub fn searchsorted_into<I: IndexType>(
        &self,
        places: &mut Array<I, impl StorageMut<I>>,
        needles: &Array<T, impl Storage<T>>,
        side: Side,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        expect_shape(places, &needles.shape)?;
        search::searchsorted_into(
            (self, &self.shape),
            (needles, &needles.shape),
            side,
            order,
            places,
        )
    }
}

impl<'a, V: DeviceData, S: StorageMut<V>> Columns<'a> for &'a mut Array<V, S> {
    fn checked<T>(self, keys: &Slice<T>, shape: Option<&[usize]>) -> Result<Vec<Column<'a>>> {
        shape.map_or(Ok(()), |shape| expect_shape(self, shape))?;
        (&mut *self.elements).checked(keys, shape)
    }
}

fn expect_shape<V, S>(values: &Array<V, S>, shape: &[usize]) -> Result<()> {
    if values.shape != shape {
        return Err(Error::ShapeMismatch { expected: shape.to_vec(), found: values.shape.clone() });
    }
    Ok(())
}
