//! An array as the segments along one of its axes: the elements that differ only in that index.

use super::moves::transpose;
use super::segments::Segments;
use crate::prelude::*;
use crate::{Error, Result};

/// Any row-major shape, as three extents: the axes before this one, this one, and those after.
#[derive(Clone, Copy, DeviceType)]
pub struct Axis {
    /// Its place in the shape.
    pub number: usize,
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Axis {
    /// The last, unless another is named.
    pub fn of(shape: &[usize], number: Option<usize>) -> Result<Self> {
        let rank = shape.len();
        let number = number.unwrap_or(rank.saturating_sub(1));
        let &len = shape.get(number).ok_or(Error::Axis { axis: number, rank })?;
        let [outer, inner] =
            [&shape[..number], &shape[number + 1..]].map(|part| part.iter().product());
        Ok(Self { number, outer, len, inner })
    }

    /// The segments, once they have been made rows.
    pub fn rows(self) -> Segments<'static> {
        Segments::Equal { len: self.len, count: self.outer * self.inner }
    }

    /// Whether the segments are rows already, or there are no elements.
    pub fn is_contiguous(self) -> bool {
        self.inner <= 1 || self.len <= 1 || self.outer == 0
    }

    /// A copy in which each segment is a row.
    pub fn copy_as_rows<T: DeviceData>(self, array: &Slice<T>) -> Result<Buffer<T>> {
        let mut rows = array.device().uninit(array.len())?;
        transpose(array, (self.len, self.inner), &mut rows)?;
        Ok(rows)
    }

    /// The opposite of [`copy_as_rows`](Self::copy_as_rows).
    pub fn restore<T: DeviceData>(self, rows: &Slice<T>, array: &mut Slice<T>) -> Result<()> {
        transpose(rows, (self.inner, self.len), array)
    }
}

#[device]
impl Axis {
    /// Where the array has element `position` of a segment.
    pub fn place(self, segment: usize, position: usize) -> usize {
        (segment / self.inner * self.len + position) * self.inner + segment % self.inner
    }

    /// The segment of the element at a place in the array, and its position there.
    pub fn locate(self, place: usize) -> (usize, usize) {
        let row = place / self.inner;
        (row / self.len * self.inner + place % self.inner, row % self.len)
    }
}

/// An array with the axis that its segments lie along.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct AlongAxis<'a, T: DeviceData> {
    pub elements: &'a [T],
    pub axis: Axis,
}

#[device]
impl<T: DeviceData> AlongAxis<'_, T> {
    pub fn get(self, segment: usize, position: usize) -> T {
        self.elements[self.axis.place(segment, position)]
    }
}
