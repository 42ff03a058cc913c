//! Vectorised loads of an array's elements.
//!
//! A *vector* is up to [`VECTOR_LEN`] neighbours in a row of the result. In a short one the last element is
//! repeated, so that no function is ever given a value that the expression does not hold.

use std::any::Any;
use std::ops::{Deref, Range};

use crate::host::Part;
use crate::host::memory::slice::Span;
use crate::prelude::*;

/// The elements that a thread loads, computes and stores at a time.
pub const VECTOR_LEN: usize = 4;

/// Where an array has the elements of each vector.
pub struct Placement<'a> {
    /// The offset of the first element of the first row.
    pub start: usize,
    /// The stride of each axis that numbers the rows.
    pub row_strides: &'a [isize],
    /// The stride within a row.
    pub stride: isize,
}

/// A type-erased buffer.
pub trait Stored: Any {
    fn device(&self) -> &Device;

    fn addresses(&self) -> Range<u64>;

    /// A function of where a row starts, a vector's first column and its length, that gives the vector.
    ///
    /// # Safety
    ///
    /// The part is not used after the buffer is dropped or changed. It is called only for vectors that
    /// the placement keeps within the buffer, whose columns are multiples of [`VECTOR_LEN`].
    unsafe fn loader(&self, placement: Placement) -> Part;
}

/// A stage owns its result, and an expression borrows its arrays.
macro_rules! stored {
    ($($ty:ty: $elements:expr),*) => {$(
        impl<T: DeviceData> Stored for $ty {
            fn device(&self) -> &Device {
                Slice::<T>::device($elements(self))
            }

            fn addresses(&self) -> Range<u64> {
                let elements: &Slice<T> = $elements(self);
                elements.address()..elements.address() + (elements.len() * size_of::<T>()) as u64
            }

            unsafe fn loader(&self, placement: Placement) -> Part {
                // SAFETY: the caller's promise.
                unsafe { loader::<T>($elements(self), placement) }
            }
        }
    )*};
}
stored!(Buffer<T>: Deref::deref, Span<T>: Span::as_slice);

/// # Safety
///
/// As for [`Stored::loader`].
unsafe fn loader<T: DeviceData>(
    data: &Slice<T>,
    Placement { start, row_strides, stride }: Placement,
) -> Part {
    let width = 1 << size_of::<[T; VECTOR_LEN]>().trailing_zeros().min(4);
    let is_aligned = |elements: usize| elements.wrapping_mul(size_of::<T>()).is_multiple_of(width);
    let is_wide = stride == 1
        && data.address().is_multiple_of(width as u64)
        && is_aligned(start)
        && row_strides.iter().all(|&stride| is_aligned(stride as usize));

    let wide = device_fn!(move |row: usize, column: usize, len: usize| -> [T; VECTOR_LEN] {
        if len == VECTOR_LEN {
            // SAFETY: the caller keeps the vector within the buffer. A buffer, the row's start in it
            // and the vector's in the row are all aligned to the width of the load.
            unsafe { mem::load_unchecked::<T, VECTOR_LEN>(data, row + column) }
        } else {
            offsets(row, 1, column, len).map(|at| data[at])
        }
    });
    let repeated = device_fn!(move |row: usize, _: usize, _: usize| -> [T; VECTOR_LEN] {
        [data[row]; VECTOR_LEN]
    });
    let strided = device_fn!(move |row: usize, column: usize, len: usize| -> [T; VECTOR_LEN] {
        offsets(row, stride, column, len).map(|at| data[at])
    });
    // SAFETY: the caller's promise.
    unsafe {
        match stride {
            _ if is_wide => Part::borrowing(wide),
            0 => Part::borrowing(repeated),
            _ => Part::borrowing(strided),
        }
    }
}

/// The [`loader`](Stored::loader) of an array in which each element is its own index.
pub fn index_loader(stride: isize) -> Part {
    Part::new(device_fn!(move |row: usize, column: usize, len: usize| offsets(
        row, stride, column, len
    )))
}

#[device]
fn offsets(row: usize, stride: isize, column: usize, len: usize) -> [usize; VECTOR_LEN] {
    std::array::from_fn(|i| advance(row, column + i.min(len - 1), stride))
}

#[device]
pub fn advance(offset: usize, steps: usize, stride: isize) -> usize {
    offset.wrapping_add(steps.wrapping_mul(stride as usize))
}
