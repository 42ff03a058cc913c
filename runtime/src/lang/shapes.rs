//! Slices with a shape. The linker writes their indexing itself, from `code/prelude/axes.h`, which
//! knows the names of these fields.

use std::ops::{Index, IndexMut};

use warpsmith_macros::{DeviceType, device};

use super::ops;
use crate::code::{Callee, Length, beyond_axis};

/// Elements with a shape of rank `N`, for a kernel to read. `x[[i, j]]` checks each axis.
///
/// The host passes an `&Array` or a view of one, such as `array.transpose()`.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn copy(from: NdSlice<'_, u32, 2>, mut to: NdSliceMut<'_, u32, 2>) {
///     let ([column, row, _], [rows, columns]) = (thread::global_idx(), to.shape());
///     if row < rows && column < columns {
///         to[[row, column]] = from[[row, column]];
///     }
/// }
///
/// let dev = Device::auto()?;
/// let x = dev.upload(&[1, 2, 3, 4, 5, 6])?.reshape(&[2, 3])?;
/// let mut y = Array::zeros(&dev, &[3, 2])?;
/// copy(x.transpose(), &mut y).launch(&dev, Grid::cover((2, 3), (8, 8)))?;
/// assert_eq!(y.to_vec()?, [1, 4, 2, 5, 3, 6]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Debug, DeviceType)]
pub struct NdSlice<'a, T, const N: usize> {
    pub(super) elements: &'a [T],
    pub(super) layout: Layout<N>,
}

impl<T, const N: usize> Copy for NdSlice<'_, T, N> {}

#[device]
impl<T, const N: usize> Clone for NdSlice<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

/// An [`NdSlice`] that a kernel can also write. No two of its indices name the same element.
///
/// The host passes an `&mut Array`, or a view such as `array.view_mut().transpose()`.
#[derive(Debug, DeviceType)]
pub struct NdSliceMut<'a, T, const N: usize> {
    elements: &'a mut [T],
    layout: Layout<N>,
}

/// Where each index is among the elements. Whoever makes one keeps all indices within those.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Layout<const N: usize> {
    pub start: usize,
    pub shape: [usize; N],
    pub strides: [isize; N],
}

#[device]
impl<const N: usize> Layout<N> {
    #[track_caller]
    fn row_major(shape: [usize; N], len: usize) -> Self {
        let (mut strides, mut count) = ([0; N], 1usize);
        #[unroll]
        for axis in (0..N).rev() {
            strides[axis] = count as isize;
            count = count.saturating_mul(shape[axis]);
        }
        assert!(count == len && count < usize::MAX, "cannot reshape {len} elements to {shape:?}");
        Self { start: 0, shape, strides }
    }
}

impl<const N: usize> Layout<N> {
    #[track_caller]
    fn offset(&self, index: [usize; N]) -> usize {
        let mut offset = self.start;
        for (axis, (index, extent)) in index.into_iter().zip(self.shape).enumerate() {
            assert!(index < extent, "{}", beyond_axis(axis, extent, index));
            offset = offset.wrapping_add(index.wrapping_mul(self.strides[axis] as usize));
        }
        offset
    }
}

macro_rules! shaped_slice {
    ($name:ident: &$($mutable:ident)?) => {
        #[device]
        impl<'a, T, const N: usize> $name<'a, T, N> {
            /// A slice in a row-major shape, in a kernel or on the host.
            ///
            /// # Panics
            ///
            /// If the shape holds another number of elements.
            #[track_caller]
            pub fn new(elements: &'a $($mutable)? [T], shape: [usize; N]) -> Self {
                Self { layout: Layout::row_major(shape, elements.len()), elements }
            }

            /// The extent of each axis.
            pub fn shape(&self) -> [usize; N] {
                self.layout.shape
            }
        }

        impl<T, const N: usize> Index<[usize; N]> for $name<'_, T, N> {
            type Output = T;

            #[track_caller]
            fn index(&self, index: [usize; N]) -> &T {
                &self.elements[self.layout.offset(index)]
            }
        }

        built_in!(Index INDEX for $name);
    };
}

macro_rules! built_in {
    ($Index:ident $METHOD:ident for $name:ident) => {
        impl<T, const N: usize> ops::$Index<[usize; N]> for $name<'_, T, N> {
            const $METHOD: Callee = <[T] as ops::$Index<usize>>::$METHOD;
            const CALLEE: Option<Callee> = None;
            const LENGTH: Length = Length::OfAxes { references: 0 };
        }
    };
}

shaped_slice!(NdSlice: &);
shaped_slice!(NdSliceMut: &mut);
built_in!(IndexMut INDEX_MUT for NdSliceMut);

impl<T, const N: usize> IndexMut<[usize; N]> for NdSliceMut<'_, T, N> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        &mut self.elements[self.layout.offset(index)]
    }
}
