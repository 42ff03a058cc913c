//! The caller's slice and one copy of it, between which the passes go back and forth.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use crate::backend::threads;
use crate::host::memory::pages;
use crate::host::{bytes_of, bytes_of_mut};
use crate::{DeviceData, Result};

/// Keys or values. One of the two places always holds all the elements, and dropping this brings them home. Where a sort
/// has no values, that column is empty.
pub struct Column<'a, T> {
    home: &'a mut [MaybeUninit<T>],
    spare: Box<[MaybeUninit<T>]>,
    is_home: bool,
}

impl<'a, T: DeviceData> Column<'a, T> {
    /// # Safety
    ///
    /// The column is dropped, and not forgotten.
    pub unsafe fn new(home: &'a mut [T]) -> Result<Self> {
        let spare = pages::allocate(home.len())?;
        // SAFETY: the slice holds valid elements again when its borrow ends.
        let home = unsafe { &mut *(ptr::from_mut(home) as *mut [MaybeUninit<T>]) };
        Ok(Self { home, spare, is_home: true })
    }

    /// The elements, and the other place.
    pub fn places(&mut self) -> Places<'_, T> {
        let (from, to) = match self.is_home {
            true => (&*self.home, &mut *self.spare),
            false => (&*self.spare, &mut *self.home),
        };
        // SAFETY: that place holds the elements.
        Places { from: unsafe { from.assume_init_ref() }, to }
    }
}

/// # Safety
///
/// The other places have been filled with valid elements.
pub unsafe fn change_places<T, V>(keys: &mut Column<T>, values: &mut Column<V>) {
    (keys.is_home, values.is_home) = (!keys.is_home, !values.is_home);
}

impl<T> Drop for Column<'_, T> {
    fn drop(&mut self) {
        if !self.is_home {
            threads::copy(bytes_of_mut(self.home), bytes_of(&self.spare));
        }
    }
}

pub struct Places<'a, T> {
    pub from: &'a [T],
    pub to: &'a mut [MaybeUninit<T>],
}

/// These pieces of a column, or none of an empty one.
pub fn pieces_of<'a, T>(column: &'a [T], pieces: &[Range<usize>]) -> Vec<&'a [T]> {
    pieces.iter().filter_map(|piece| column.get(piece.clone())).collect()
}
