//! Checks a request to sort contiguous segments, and makes a job of it.

use std::ops::Range;

use super::columns::Columns;
use super::order::OrderOf;
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::common::columns::Column;
use crate::sort::common::job::{ALL_RANKS, ColumnsJob, Keys, KeysJob, PairsJob, Value};
use crate::sort::common::offsets::{self, CallSite};
use crate::sort::common::segments::Segments;
use crate::sort::quick;
use crate::{Error, Result};

pub const MOVING_VALUES: &str = "move values with their keys";

/// How a slice is divided into segments.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    Whole,
    Offsets(&'a Slice<usize>, CallSite),
    /// An array in which the segments of this axis are rows.
    Rows(Axis),
}

impl<'a> Layout<'a> {
    /// Checks the layout and the order. Gives the segments, unless there are no keys to sort.
    fn segments<T>(self, keys: &Slice<T>, order: impl OrderOf<T>) -> Result<Option<Segments<'a>>> {
        let number = order.checked_axis()?;
        let segments = match self {
            Self::Whole => Axis::of(&[keys.len()], number)?.rows(),
            Self::Offsets(offsets, call) => {
                Axis::of(&[keys.len()], number)?;
                keys.expect_beside(offsets, "the slice of offsets")?;
                offsets::check(offsets, keys.len(), call)?;
                Segments::Ragged { offsets, len: keys.len() }
            }
            Self::Rows(axis) => axis.rows(),
        };
        Ok(if keys.is_empty() || segments.count() == 0 { None } else { Some(segments) })
    }
}

/// A type that an argsort gives its indices in.
pub trait Index: DeviceData {
    /// The integer of the same width that the algorithms move.
    type Value: Value;
}

impl Index for u32 {
    type Value = u32;
}

impl Index for usize {
    type Value = u64;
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

/// Gives the position in its segment that each element of the sorted segments came from.
pub fn argsort<T: DeviceData, I: Index>(
    keys: Keys<T>,
    layout: Layout,
    ranks: Range<usize>,
    order: impl OrderOf<T>,
) -> Result<Buffer<I>> {
    expect_stable(order, "give indices")?;
    let dev = &keys.device();
    let _one_call = dev.transaction();
    let Some(segments) = layout.segments(keys.get(), order)? else { return dev.uninit(0) };
    expect_room_in::<I>(segments)?;
    let mut positions = dev.uninit::<I>(keys.get().len())?;
    {
        let values = &mut *positions.cast_mut::<I::Value>()?;
        order.run(PairsJob { keys, values, numbered: true, segments, ranks })?;
    }
    Ok(positions.without_lineage())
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

/// Checks that an `I` can hold every position in a segment.
pub fn expect_room_in<I: Index>(segments: Segments) -> Result<()> {
    if size_of::<I>() == 4 && !segments.have_narrow_positions() {
        return Err(Error::IndexWidth { len: segments.longest() });
    }
    Ok(())
}
