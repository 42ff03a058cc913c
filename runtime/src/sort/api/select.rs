//! Finding some ranks of each segment, with less work than sorting it.

use std::ops::{Range, RangeBounds};

use super::order::OrderOf;
use super::{along_axis, segmented};
use crate::host::resolve_range;
use crate::prelude::*;
use crate::sort::common::axis::{AlongAxis, AlongAxisArgs, Axis};
use crate::sort::common::job::{ALL_RANKS, Keys};
use crate::sort::common::moves::tabulate;
use crate::sort::top_k;
use crate::{Error, Result};

/// Checks that each segment has these ranks.
pub fn checked_ranks<T>(
    shape: &[usize],
    ranks: impl RangeBounds<usize>,
    order: impl OrderOf<T>,
) -> Result<Range<usize>> {
    resolve_range(ranks, Axis::of(shape, order.checked_axis()?)?.len)
}

/// Checks that each segment has rank `n`, and gives the axis.
pub fn checked_rank<T>(shape: &[usize], n: usize, order: impl OrderOf<T>) -> Result<Axis> {
    let axis = Axis::of(shape, order.checked_axis()?)?;
    if n < axis.len { Ok(axis) } else { Err(Error::Rank { rank: n, len: axis.len }) }
}

/// Sorts rank `n` into place, and gives each segment's element there.
pub fn select_nth<T: DeviceData>(
    keys: &mut Slice<T>,
    shape: &[usize],
    n: usize,
    order: impl OrderOf<T>,
) -> Result<(Buffer<T>, Axis)> {
    let axis = checked_rank(shape, n, order)?;
    let _one_call = keys.device().transaction();
    let mut selected = keys.device().uninit(axis.rows().count())?;
    along_axis::sort(keys, shape, n..n + 1, order)?;
    let keys = &*keys;
    tabulate(
        &mut selected,
        device_fn!(move |segment: usize| -> T { keys[axis.place(segment, n)] }),
    )?;
    Ok((selected, axis))
}

/// The first `k` elements of each segment and their positions, laid out as an array with `k` on the axis.
pub fn first_k<T: DeviceData>(
    keys: &Slice<T>,
    shape: &[usize],
    k: usize,
    order: impl OrderOf<T>,
) -> Result<(Buffer<T>, Buffer<usize>, Axis)> {
    let (dev, axis) = (keys.device(), checked_k::<T, usize>(shape, k, order)?);
    let _one_call = dev.transaction();
    let len = axis.rows().count() * k;
    let (mut values, mut positions) = (dev.uninit(len)?, dev.uninit(len)?);
    find_first(keys, shape, (k, 0..k), order, (&mut values, &mut positions))?;
    Ok((values, positions, axis))
}

/// [`first_k`] into slices that have that layout. It never waits, as a partial sort may.
pub fn first_k_into<T: DeviceData, I: IndexType>(
    keys: &Slice<T>,
    (shape, k): (&[usize], usize),
    order: impl OrderOf<T>,
    (values, positions): (&mut Slice<T>, &mut Slice<I>),
) -> Result<()> {
    let len = checked_k::<T, I>(shape, k, order)?.rows().count() * k;
    keys.expect_output(values, len)?;
    keys.expect_output(positions, len)?;
    let _one_call = keys.device().transaction();
    find_first(keys, shape, (k, ALL_RANKS), order, (values, positions))
}

fn checked_k<T, I: IndexType>(shape: &[usize], k: usize, order: impl OrderOf<T>) -> Result<Axis> {
    let axis = Axis::of(shape, order.checked_axis()?)?;
    segmented::expect_indices::<T, I>(axis.len, order)?;
    if k <= axis.len { Ok(axis) } else { Err(Error::TopK { k, len: axis.len }) }
}

/// If it must sort, it sorts these `ranks`, which include the first `k`.
fn find_first<T: DeviceData, I: IndexType, O: OrderOf<T>>(
    keys: &Slice<T>,
    shape: &[usize],
    (k, ranks): (usize, Range<usize>),
    order: O,
    (values, positions): (&mut Slice<T>, &mut Slice<I>),
) -> Result<()> {
    let (dev, axis, len) = (keys.device(), Axis::of(shape, order.checked_axis()?)?, values.len());
    if len == 0 {
        return Ok(());
    }
    let (found, layout) = if top_k::suits::<O::Key>(dev.limits(), axis.len, k) {
        let copy = if axis.is_contiguous() { None } else { Some(axis.copy_as_rows(keys)?) };
        let found = top_k::first(copy.as_deref().unwrap_or(keys), axis.len, k, order.comparator())?;
        (found, Axis { len: k, inner: 1, ..axis })
    } else {
        (along_axis::argsort(Keys::Read(keys), shape, ranks, order)?, axis)
    };
    let (keys, found) =
        (AlongAxisArgs { elements: keys, axis }, AlongAxisArgs { elements: &found, axis: layout });
    gather_first(keys, found, k, values, positions).launch(dev, len)?;
    positions.forget_lineage();
    Ok(())
}

/// A thread for each element of the result takes its position from those `found`, and the key there.
#[kernel]
fn gather_first<T: DeviceData, I: IndexType>(
    keys: AlongAxis<'_, T>,
    found: AlongAxis<'_, usize>,
    k: usize,
    values: &mut [T],
    positions: &mut [I],
) {
    let i = thread::global_id();
    if i < values.len() {
        let (segment, rank) = Axis { len: k, ..keys.axis }.locate(i);
        let position = found.get(segment, rank);
        (values[i], positions[i]) = (keys.get(segment, position), I::cast_from(position));
    }
}
