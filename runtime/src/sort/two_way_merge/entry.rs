//! What a block of the merge holds in shared memory for each element, and where the elements come from.

use crate::collective::block::items_per_thread;
use crate::prelude::*;

/// What a block merges for each element.
#[device]
pub trait Entry<T: DeviceData>: DeviceData {
    const PER_THREAD: usize = items_per_thread::<Self>();

    fn of_item(item: T, position: u32) -> Self;

    fn item(self, tile: Window<'_, T>) -> T;

    /// Where the element was in the [`Window`], if the entry says.
    fn position(self) -> Option<u32>;
}

#[derive(Clone, Copy, DeviceType)]
pub struct Item<T>(T);

#[derive(Clone, Copy, DeviceType)]
pub struct Numbered<T>(T, u32);

#[derive(Clone, Copy, DeviceType)]
pub struct Position(u32);

#[device]
impl<T: DeviceData> Entry<T> for Item<T> {
    fn of_item(item: T, _: u32) -> Self {
        Self(item)
    }

    fn item(self, _: Window<'_, T>) -> T {
        self.0
    }

    fn position(self) -> Option<u32> {
        None
    }
}

#[device]
impl<T: DeviceData> Entry<T> for Numbered<T> {
    fn of_item(item: T, position: u32) -> Self {
        Self(item, position)
    }

    fn item(self, _: Window<'_, T>) -> T {
        self.0
    }

    fn position(self) -> Option<u32> {
        Some(self.1)
    }
}

#[device]
impl<T: DeviceData> Entry<T> for Position {
    /// Each comparison loads large elements, and is inlined for each entry.
    const PER_THREAD: usize = 3;

    fn of_item(_: T, position: u32) -> Self {
        Self(position)
    }

    fn item(self, tile: Window<'_, T>) -> T {
        tile.get(self.0)
    }

    fn position(self) -> Option<u32> {
        Some(self.0)
    }
}

/// The parts of both slices that make a tile, numbered as if the second followed the first.
#[derive(Clone, Copy, DeviceType)]
pub struct Window<'a, T: DeviceData> {
    pub first: &'a [T],
    second: &'a [T],
}

#[device]
impl<'a, T: DeviceData> Window<'a, T> {
    /// For the tile `start..end`, with these splits.
    pub fn new(
        [first, second]: [&'a [T]; 2],
        [start, end]: [usize; 2],
        [from, to]: [usize; 2],
    ) -> Self {
        Self { first: &first[from..to], second: &second[start - from..end - to] }
    }

    pub fn len(self) -> usize {
        self.first.len() + self.second.len()
    }

    /// It repeats the last element from the window's length on.
    pub fn get(self, position: u32) -> T {
        // SAFETY: no tile is empty.
        unsafe { self.get_unchecked(position.min(self.len() as u32 - 1) as usize) }
    }

    /// # Safety
    ///
    /// The position is below the length.
    pub unsafe fn get_unchecked(self, position: usize) -> T {
        // SAFETY: it is then in one of the parts.
        unsafe {
            if (position as u32) < self.first.len() as u32 {
                *self.first.get_unchecked(position)
            } else {
                *self.second.get_unchecked(position - self.first.len())
            }
        }
    }
}
