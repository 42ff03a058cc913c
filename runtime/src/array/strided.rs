//! Arrays and their views as a kernel's arguments.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::eval::listing::Load;
use super::eval::typed;
use super::{Storage, StorageMut};
use crate::host::launch::shaped::Misfit;
use crate::prelude::*;
use crate::{NdView, NdViewMut};

/// A view of an array to [assign](Self::assign) to, or for a kernel to write through, from [`Array::view_mut`].
///
/// It has the views of an [`Expr`] but for `broadcast_to`, so no two indices name the same element.
/// The call that writes returns any error in the axes or ranges.
#[must_use = "a view does nothing until it is assigned to or given to a kernel"]
pub struct StridedMut<'a, T>(pub(super) Expr<'a, T>, pub(super) PhantomData<&'a mut [T]>);

impl<T: DeviceData, S: StorageMut<T>> Array<T, S> {
    /// All of the array, as the start of a view to write through.
    pub fn view_mut(&mut self) -> StridedMut<'_, T> {
        StridedMut(Expr::from(&*self), PhantomData)
    }
}

#[cfg(any(feature = "candle", feature = "dlpack"))]
impl<T> StridedMut<'_, T> {
    pub(crate) fn failed(error: crate::Error) -> Self {
        Self(Expr::failed(error), PhantomData)
    }
}

macro_rules! views {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {
        impl<T: DeviceData> StridedMut<'_, T> {$(
            #[doc = concat!("[`Expr::", stringify!($name), "`] of this view.")]
            pub fn $name(self $(, $argument: $ty)*) -> Self {
                Self(self.0.$name($($argument),*), PhantomData)
            }
        )*}
    };
}
views! {
    transpose();
    permute(axes: &[usize]);
    slice_axis(axis: usize, range: impl RangeBounds<usize>, step: isize);
    index_axis(axis: usize, index: usize);
    insert_axis(axis: usize);
}

impl<T> fmt::Debug for StridedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StridedMut").field(&self.0).finish()
    }
}

impl<'a, T: DeviceData, const N: usize> From<&Expr<'a, T>> for NdView<'a, T, N> {
    fn from(view: &Expr<'a, T>) -> Self {
        if let Err(error) = view.node.check() {
            return Self::refused(Misfit::Failed(error));
        }
        // SAFETY: the expression borrows its array for `'a`.
        let Some(Load { from: Some(array), start, strides, .. }) =
            (unsafe { Load::<'a>::of_view(&view.node) })
        else {
            return Self::refused(Misfit::NotAView);
        };
        // SAFETY: views stay within their inputs.
        unsafe { Self::new(typed(array), start, &view.node.shape, &strides) }
    }
}

impl<'a, T: DeviceData, const N: usize> From<Expr<'a, T>> for NdView<'a, T, N> {
    fn from(view: Expr<'a, T>) -> Self {
        Self::from(&view)
    }
}

impl<'a, T: DeviceData, S: Storage<T>, const N: usize> From<&'a Array<T, S>> for NdView<'a, T, N> {
    fn from(array: &'a Array<T, S>) -> Self {
        let (mut strides, mut len) = ([0; N], 1);
        for (stride, extent) in strides.iter_mut().zip(&array.shape).rev() {
            *stride = len as isize;
            len *= extent;
        }
        // SAFETY: those are the strides of a row-major array, unless the rank is refused.
        unsafe { Self::new(array, 0, &array.shape, &strides) }
    }
}

impl<'a, T: DeviceData, S: StorageMut<T>, const N: usize> From<&'a mut Array<T, S>>
    for NdViewMut<'a, T, N>
{
    fn from(array: &'a mut Array<T, S>) -> Self {
        // SAFETY: the array is borrowed exclusively, and is row-major.
        unsafe { NdView::from(&*array).writable() }
    }
}

impl<'a, T: DeviceData, const N: usize> From<StridedMut<'a, T>> for NdViewMut<'a, T, N> {
    fn from(view: StridedMut<'a, T>) -> Self {
        // SAFETY: it borrows its array exclusively, and none of its views repeats an element.
        unsafe { NdView::from(view.0).writable() }
    }
}
