//! Questions about segments that may be sorted already.

use std::cmp::Ordering;

use super::order::OrderOf;
use crate::collective::device::indexed::expect_room_in;
use crate::prelude::*;
use crate::sort::common::axis::{AlongAxis, AlongAxisArgs, Axis};
use crate::sort::common::job::{Comparator, goes_before};
use crate::{Error, Result};

/// Where a search puts a value among those that it ties with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}

pub fn is_sorted<T: DeviceData>(
    keys: &Slice<T>,
    shape: &[usize],
    order: impl OrderOf<T>,
) -> Result<bool> {
    let (dev, axis) = (keys.device(), Axis::of(shape, order.checked_axis()?)?);
    let Comparator { key, compare, descending } = order.comparator();
    let _one_call = dev.transaction();
    let mut flag = dev.zeros::<u32>(1)?;
    find_inversion(AlongAxisArgs { elements: keys, axis }, key, compare, descending, &mut flag)
        .launch(dev, keys.len())?;
    Ok(flag.to_vec()? == [0])
}

/// The shapes may differ only on the axis: each segment of needles is looked for in its own segment of keys.
pub fn searchsorted<T: DeviceData>(
    keys: (&Slice<T>, &[usize]),
    needles: (&Slice<T>, &[usize]),
    side: Side,
    order: impl OrderOf<T>,
) -> Result<Buffer<usize>> {
    let search = |places: &mut Slice<usize>| searchsorted_into(keys, needles, side, order, places);
    keys.0.result(needles.0.len(), search)
}

pub fn searchsorted_into<T: DeviceData, I: IndexType>(
    (keys, shape): (&Slice<T>, &[usize]),
    (needles, needle_shape): (&Slice<T>, &[usize]),
    side: Side,
    order: impl OrderOf<T>,
    places: &mut Slice<I>,
) -> Result<()> {
    let (dev, axis) = (keys.device(), Axis::of(shape, order.checked_axis()?)?);
    keys.expect_beside(needles, "the slice of needles")?;
    let per_segment = needle_shape.get(axis.number).copied().unwrap_or(axis.len);
    let mut expected = shape.to_vec();
    expected[axis.number] = per_segment;
    if expected != needle_shape {
        return Err(Error::ShapeMismatch { expected, found: needle_shape.to_vec() });
    }
    keys.expect_output(places, needles.len())?;
    // A needle can also belong past the end.
    expect_room_in::<I>(axis.len + 1)?;
    let Comparator { key, compare, descending } = order.comparator();
    let (right, _one_call) = (side == Side::Right, dev.transaction());
    let keys = AlongAxisArgs { elements: keys, axis };
    let sought = AlongAxisArgs { elements: needles, axis: Axis { len: per_segment, ..axis } };
    binary_search(keys, sought, right, key, compare, descending, places)
        .launch(dev, needles.len())?;
    places.forget_lineage();
    Ok(())
}

/// Sets the flag if any element goes before the previous one in its segment.
#[kernel]
fn find_inversion<T: DeviceData, K: DeviceData>(
    AlongAxis { elements: keys, axis }: AlongAxis<'_, T>,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    descending: bool,
    flag: &mut [u32],
) {
    let i = thread::global_id();
    if i < keys.len()
        && axis.locate(i).1 > 0
        && goes_before((key(keys[i]), key(keys[i - axis.inner])), &compare, descending)
        && atomic::load(&flag[0]) == 0
    {
        atomic::store(&mut flag[0], 1);
    }
}

/// A thread for each needle makes a binary search.
#[kernel]
fn binary_search<T: DeviceData, K: DeviceData, I: IndexType>(
    AlongAxis { elements: keys, axis }: AlongAxis<'_, T>,
    needles: AlongAxis<'_, T>,
    right: bool,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    descending: bool,
    places: &mut [I],
) {
    let i = thread::global_id();
    let Some(&needle) = needles.elements.get(i) else { return };
    let (needle, first) = (key(needle), axis.place(needles.axis.locate(i).0, 0));
    let (mut low, mut high) = (0, axis.len);
    while low < high {
        let middle = low + (high - low) / 2;
        let probe = key(keys[first + middle * axis.inner]);
        // The needle is past every key that goes before it, and on the right also past ties.
        if goes_before((probe, needle), &compare, descending != right) != right {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    places[i] = I::cast_from(low);
}
