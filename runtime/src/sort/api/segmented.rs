//! Checks a request to sort contiguous segments, and makes a job of it.

use std::ops::Range;

use super::columns::Columns;
use super::order::OrderOf;
use crate::collective::device::indexed::{CallSite, expect_room_in, offsets};
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::common::columns::Column;
use crate::sort::common::job::{ALL_RANKS, ColumnsJob, Keys, KeysJob, PairsJob, Value};
use crate::sort::common::segments::Segments;
use crate::sort::quick;
use crate::{Error, Result};

pub const MOVING_VALUES: &str = "move values with their keys";

/// How a slice is divided into segments.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    Whole,
    /// They have been [checked](with_offsets).
    Offsets(&'a Slice<usize>),
    /// An array in which the segments of this axis are rows.
    Rows(Axis),
}

impl<'a> Layout<'a> {
    /// The most that a segment can have of `len` elements.
    fn longest(self, len: usize) -> usize {
        if let Self::Rows(axis) = self { axis.len.min(len) } else { len }
    }

    /// Checks the layout and the order. Gives the segments, unless there are no keys to sort.
    fn segments<T>(self, keys: &Slice<T>, order: impl OrderOf<T>) -> Result<Option<Segments<'a>>> {
        let number = order.checked_axis()?;
        let segments = match self {
            Self::Whole => Axis::of(&[keys.len()], number)?.rows(),
            Self::Offsets(offsets) => {
                Axis::of(&[keys.len()], number)?;
                Segments::Ragged { offsets, len: keys.len() }
            }
            Self::Rows(axis) => axis.rows(),
        };
        Ok(if keys.is_empty() || segments.count() == 0 { None } else { Some(segments) })
    }
}

/// Queues a check of the offsets for `len` keys on `dev`, and gives `sort` the layout. The algorithms read only `usize`s.
pub fn with_offsets<I: IndexType, R>(
    (dev, len): (Device, usize),
    offsets: &Slice<I>,
    call: CallSite,
    sort: impl FnOnce(Layout) -> Result<R>,
) -> Result<R> {
    if *offsets.device() != dev {
        return Err(Error::WrongDevice { what: "the slice of offsets".into() });
    }
    let _one_call = dev.transaction();
    offsets::check(offsets, len, call)?;
    if const { size_of::<I>() == size_of::<usize>() } {
        sort(Layout::Offsets(&offsets.cast()?))
    } else {
        // Behind the check, this is skipped along with the sort.
        sort(Layout::Offsets(&offsets.map(device_fn!(|offset: I| -> usize { offset.cast() }))?))
    }
}

pub fn sort<T: DeviceData>(
    keys: &mut Slice<T>,
    layout: Layout,
    ranks: Range<usize>,
    order: impl OrderOf<T>,
) -> Result<()> {
    let _one_call = keys.device().transaction();
    let Some(segments) = layout.segments(keys, order)? else { return Ok(()) };
    if order.is_quick() {
        return order.quicksort(keys, (segments, None), ranks);
    }
    let len = keys.len();
    order.run(KeysJob { keys, segments, ranks }).map_err(|error| quick::recommend::<T>(error, len))
}

/// A [`sort`] for callers that have refused the quicksort, and so must not recommend it.
pub fn sort_stably<T: DeviceData>(keys: &mut Slice<T>, order: impl OrderOf<T>) -> Result<()> {
    let _one_call = keys.device().transaction();
    let Some(segments) = Layout::Whole.segments(keys, order)? else { return Ok(()) };
    order.run(KeysJob { keys, segments, ranks: ALL_RANKS })
}

/// Gives the position in its segment that each element of the sorted segments came from.
pub fn argsort<T: DeviceData, I: IndexType>(
    keys: Keys<T>,
    layout: Layout,
    ranks: Range<usize>,
    order: impl OrderOf<T>,
) -> Result<Buffer<I>> {
    let (dev, len) = (&keys.device(), keys.get().len());
    expect_indices::<T, I>(layout.longest(len), order)?;
    let _one_call = dev.transaction();
    let mut positions = dev.uninit(len)?;
    argsort_into(keys, (layout, ranks), order, &mut positions).map(|()| positions)
}

pub fn argsort_into<T: DeviceData, I: IndexType>(
    keys: Keys<T>,
    (layout, ranks): (Layout, Range<usize>),
    order: impl OrderOf<T>,
    positions: &mut Slice<I>,
) -> Result<()> {
    let _one_call = keys.device().transaction();
    expect_indices::<T, I>(layout.longest(keys.get().len()), order)?;
    keys.get().expect_output(positions, keys.get().len())?;
    keys.get().expect_written()?;
    let Some(segments) = layout.segments(keys.get(), order)? else { return Ok(()) };
    // The algorithms move unsigned integers.
    if const { size_of::<I>() == 4 } {
        let values = &mut *positions.cast_mut::<u32>()?;
        order.run(PairsJob { keys, values, numbered: true, segments, ranks })?;
    } else {
        let values = &mut *positions.cast_mut::<u64>()?;
        order.run(PairsJob { keys, values, numbered: true, segments, ranks })?;
    }
    positions.forget_lineage();
    Ok(())
}

pub fn sort_pairs<T: DeviceData, V: DeviceData, O: OrderOf<T>>(
    keys: &mut Slice<T>,
    values: &mut Slice<V>,
    layout: Layout,
    order: O,
) -> Result<()> {
    let _one_call = keys.device().transaction();
    expect_pairs(keys, values, order)?;
    let Some(segments) = layout.segments(keys, order)? else { return Ok(()) };
    let sort: fn(&mut Slice<T>, &mut Slice<V>, Segments, O) -> Result<()> = const {
        match (size_of::<V>(), align_of::<V>()) {
            (4, 4) => carry::<T, V, u32, O>,
            (8, 8) => carry::<T, V, u64, O>,
            _ => |keys, values, segments, order| {
                let columns = vec![Column::of(values)?];
                order.run(ColumnsJob { keys, columns, segments, ranks: ALL_RANKS })
            },
        }
    };
    sort(keys, values, segments, order)
}

/// Moves the values with their keys, as integers of type `W`.
fn carry<T: DeviceData, V, W: Value, O: OrderOf<T>>(
    keys: &mut Slice<T>,
    values: &mut Slice<V>,
    segments: Segments,
    order: O,
) -> Result<()> {
    let (keys, values) = (Keys::Sort(keys), &mut *values.cast_mut::<W>()?);
    order.run(PairsJob { keys, values, numbered: false, segments, ranks: ALL_RANKS })
}

pub fn sort_together<'a, T: DeviceData>(
    keys: &mut Slice<T>,
    columns: impl Columns<'a>,
    (layout, shape): (Layout, Option<&[usize]>),
    order: impl OrderOf<T>,
) -> Result<()> {
    let _one_call = keys.device().transaction();
    expect_stable(order, MOVING_VALUES)?;
    let columns = columns.checked(keys, shape)?;
    let Some(segments) = layout.segments(keys, order)? else { return Ok(()) };
    order.run(ColumnsJob { keys, columns, segments, ranks: ALL_RANKS })
}

/// Checks that the values can be sorted with the keys.
pub fn expect_pairs<T, V>(
    keys: &Slice<T>,
    values: &Slice<V>,
    order: impl OrderOf<T>,
) -> Result<()> {
    expect_stable(order, MOVING_VALUES)?;
    expect_values(keys, values)
}

pub fn expect_values<T, V>(keys: &Slice<T>, values: &Slice<V>) -> Result<()> {
    if values.len() != keys.len() {
        return Err(Error::Pairs { keys: keys.len(), values: values.len() });
    }
    keys.expect_beside(values, "the slice of values")?;
    values.expect_written()
}

pub fn expect_stable<T>(order: impl OrderOf<T>, task: &'static str) -> Result<()> {
    if order.is_quick() { Err(Error::Algorithm { task }) } else { Ok(()) }
}

/// Checks that the order can give indices, as `I`s, for segments of this length.
pub fn expect_indices<T, I: IndexType>(longest: usize, order: impl OrderOf<T>) -> Result<()> {
    expect_stable(order, "give indices")?;
    expect_room_in::<I>(longest)
}
