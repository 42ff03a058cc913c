//! Sorts along any axis of an array. Strided segments are transposed into rows and back.

use std::ops::Range;

use super::columns::Columns;
use super::order::OrderOf;
use super::segmented::{self, Layout};
use crate::Result;
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::common::columns::{self, Column};
use crate::sort::common::job::{ALL_RANKS, Keys, Values};
use crate::sort::common::moves::tabulate;
use crate::sort::common::segments::Segments;
use crate::sort::quick;

pub fn sort<T: DeviceData>(
    keys: &mut Slice<T>,
    shape: &[usize],
    ranks: Range<usize>,
    order: impl OrderOf<T>,
) -> Result<()> {
    let axis = Axis::of(shape, order.checked_axis()?)?;
    if axis.is_contiguous() {
        return segmented::sort(keys, Layout::Rows(axis), ranks, order);
    }
    let _one_call = keys.device().transaction();
    // The quicksort follows the strides, because it must not copy the keys.
    if order.is_quick() {
        return order.quicksort(keys, (axis.rows(), Some(axis)), ranks);
    }
    let mut rows =
        axis.copy_as_rows(keys).map_err(|error| quick::recommend::<T>(error, keys.len()))?;
    segmented::sort(&mut rows, Layout::Rows(axis), ranks, order)?;
    axis.restore(&rows, keys)
}

pub fn argsort<T: DeviceData, I: IndexType>(
    keys: Keys<T>,
    shape: &[usize],
    ranks: Range<usize>,
    order: impl OrderOf<T>,
) -> Result<Buffer<I>> {
    let (dev, len) = (&keys.device(), keys.get().len());
    segmented::expect_indices::<T, I>(Axis::of(shape, order.checked_axis()?)?.len.min(len), order)?;
    let _one_call = dev.transaction();
    let mut positions = dev.uninit(len)?;
    argsort_into(keys, (shape, ranks), order, &mut positions).map(|()| positions)
}

/// The `positions` have the keys' length.
pub fn argsort_into<T: DeviceData, I: IndexType>(
    keys: Keys<T>,
    (shape, ranks): (&[usize], Range<usize>),
    order: impl OrderOf<T>,
    positions: &mut Slice<I>,
) -> Result<()> {
    let axis = Axis::of(shape, order.checked_axis()?)?;
    if axis.is_contiguous() {
        return segmented::argsort_into(keys, (Layout::Rows(axis), ranks), order, positions);
    }
    segmented::expect_indices::<T, I>(axis.len, order)?;
    keys.get().expect_any_output(positions)?;
    let _one_call = keys.device().transaction();
    let mut rows = axis.copy_as_rows(keys.get())?;
    let in_rows = segmented::argsort(Keys::Sort(&mut rows), Layout::Rows(axis), ranks, order)?;
    axis.restore(&in_rows, positions)?;
    positions.forget_lineage();
    if let Keys::Sort(keys) = keys { axis.restore(&rows, keys) } else { Ok(()) }
}

pub fn sort_pairs<T: DeviceData, V: DeviceData>(
    keys: &mut Slice<T>,
    values: &mut Slice<V>,
    shape: &[usize],
    order: impl OrderOf<T>,
) -> Result<()> {
    let _one_call = keys.device().transaction();
    segmented::expect_pairs(keys, values, order)?;
    let axis = Axis::of(shape, order.checked_axis()?)?;
    if axis.is_contiguous() {
        return segmented::sort_pairs(keys, values, Layout::Rows(axis), order);
    }
    let (mut key_rows, mut value_rows) = (axis.copy_as_rows(keys)?, axis.copy_as_rows(values)?);
    segmented::sort_pairs(&mut key_rows, &mut value_rows, Layout::Rows(axis), order)?;
    axis.restore(&value_rows, values)?;
    axis.restore(&key_rows, keys)
}

pub fn sort_together<'a, T: DeviceData>(
    keys: &mut Slice<T>,
    columns: impl Columns<'a>,
    shape: &[usize],
    order: impl OrderOf<T>,
) -> Result<()> {
    let (dev, axis) = (&keys.device().clone(), Axis::of(shape, order.checked_axis()?)?);
    if axis.is_contiguous() {
        return segmented::sort_together(keys, columns, (Layout::Rows(axis), Some(shape)), order);
    }
    let _one_call = dev.transaction();
    segmented::expect_stable(order, segmented::MOVING_VALUES)?;
    let columns = columns.checked(keys, Some(shape))?;
    let mut places = places_of(&argsort(Keys::Read(keys), shape, ALL_RANKS, order)?, axis)?;
    let whole = Segments::Equal { len: keys.len(), count: 1 };
    let columns = columns.into_iter().chain([Column::of(keys)?]).collect();
    columns::permute(dev, columns, &Values::Wide(&mut places), whole)
}

/// Where an array has the elements at these positions on an axis.
fn places_of(positions: &Slice<usize>, axis: Axis) -> Result<Buffer<u64>> {
    let mut places = positions.device().uninit(positions.len())?;
    let place =
        device_fn!(move |i: usize| -> u64 { axis.place(axis.locate(i).0, positions[i]) as u64 });
    tabulate(&mut places, place)?;
    Ok(places)
}
