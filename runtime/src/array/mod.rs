//! Buffers with a shape, and lazy expressions over them.
//!
//! The methods in [`ops`] build an expression [`graph`], whose nodes each hold a `device_fn!`.
//! [`eval`] fuses a graph into kernels and runs them. [`grad`] builds the graph of a gradient.

mod assign;
mod by_ord;
mod constructors;
mod display;
mod eval;
mod grad;
mod graph;
pub mod layout;
mod matmul;
#[cfg(feature = "ndarray")]
mod ndarray;
mod numbers;
mod ops;
mod sorting;
mod strided;

pub use by_ord::SortArrayByOrd;
pub use grad::dual::Dual;
pub use grad::real::{Real, RealMethods};
pub use graph::expr::Expr;
pub use ops::map::{DualOperands, Operands};
pub use ops::reductions::Along;
pub use strided::StridedMut;

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::host::Capture;
use crate::host::memory::lineage::Lineage;
use crate::host::memory::view::or_panic;
use crate::{Borrowed, BorrowedRef, Buffer, DeviceData, Error, Result, Slice, View, ViewMut};

/// Elements on a device in a row-major shape of any rank. It dereferences to the [`Slice`] of all of
/// them, but sorts, selects and searches along an axis: the last, unless the order names another.
///
/// Its arithmetic, views and reductions are lazy: they give an [`Expr`].
///
/// It owns its elements, unless [`Slice::shaped`] or [`Slice::shaped_mut`] has borrowed them.
///
/// ```
/// use warpsmith::prelude::*;
///
/// let mut matrix = Device::auto()?.upload(&[6, 1, 5, 3, 4, 2])?.reshape(&[2, 3])?;
/// matrix.sort_with(Order::ascending().axis(0))?;
/// assert_eq!(matrix.to_vec()?, [3, 1, 2, 6, 4, 5]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub struct Array<T, S = Buffer<T>> {
    elements: S,
    /// The product of its extents that are not zero fits a `usize`.
    shape: Vec<usize>,
    element: PhantomData<T>,
}

/// What holds an [`Array`]'s elements: a [`Buffer`], a view of one, or another program's memory.
pub trait Storage<T>: Deref<Target = Slice<T>> {}

/// [`Storage`] whose elements can be changed.
pub trait StorageMut<T>: Storage<T> + DerefMut {}

impl<T> Storage<T> for Buffer<T> {}
impl<T> Storage<T> for View<'_, T> {}
impl<T> Storage<T> for ViewMut<'_, T> {}
impl<T> Storage<T> for BorrowedRef<'_, T> {}
impl<T> Storage<T> for Borrowed<'_, T> {}
impl<T> StorageMut<T> for Borrowed<'_, T> {}
impl<T> StorageMut<T> for Buffer<T> {}
impl<T> StorageMut<T> for ViewMut<'_, T> {}

impl<T> Slice<T> {
    /// Borrows the elements as a row-major array.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut x = Device::auto()?.upload(&[9, 4, 3, 2, 1])?;
    /// x.slice_mut(1..).shaped_mut(&[2, 2])?.sort()?;
    /// assert_eq!(x.to_vec()?, [9, 3, 4, 1, 2]);
    /// assert_eq!(x.slice(1..).shaped(&[2, 2])?.along(&[0]).sum().eval()?.to_vec()?, [4, 6]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn shaped(&self, shape: &[usize]) -> Result<Array<T, View<'_, T>>> {
        Array::of(self.slice(..), shape)
    }

    /// Borrows the elements as a row-major array, to change.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn shaped_mut(&mut self, shape: &[usize]) -> Result<Array<T, ViewMut<'_, T>>> {
        Array::of(self.slice_mut(..), shape)
    }
}

impl<T> Buffer<T> {
    /// The elements as a row-major array, without a copy.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements. The buffer is dropped then, unless you use
    /// [`try_reshape`](Self::try_reshape).
    pub fn reshape(self, shape: &[usize]) -> Result<Array<T>> {
        Array::of(self, shape)
    }

    /// [`reshape`](Self::reshape), which gives the buffer back if the shape does not fit.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn try_reshape(self, shape: &[usize]) -> Result<Array<T>, Self> {
        Array::try_of(self, shape)
    }
}

impl<T, S: Storage<T>> Array<T, S> {
    fn try_of(elements: S, shape: &[usize]) -> Result<Self, S> {
        if graph::node::element_count(shape) != Some(elements.len()) {
            return Err(elements);
        }
        Ok(Self { elements, shape: shape.to_vec(), element: PhantomData })
    }

    pub(crate) fn of(elements: S, shape: &[usize]) -> Result<Self> {
        Self::try_of(elements, shape)
            .map_err(|elements| Error::Reshape { len: elements.len(), shape: shape.to_vec() })
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The same elements in another shape, as [`Buffer::reshape`] gives them.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        Self::of(self.elements, shape)
    }
}

impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    /// A copy that owns its elements. It does not wait.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or the array is a result that was never written.
    pub fn try_clone(&self) -> Result<Array<T>> {
        Ok(self.to_buffer()?.reshape(&self.shape)?.with_lineage(Lineage::new([self.source()])))
    }
}

/// It panics where [`try_clone`](Array::try_clone) gives an error.
impl<T: DeviceData> Clone for Array<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        or_panic(self.try_clone())
    }
}

impl<T> Array<T> {
    /// The elements without their shape.
    pub fn into_buffer(self) -> Buffer<T> {
        self.elements
    }

    fn with_lineage(mut self, lineage: Lineage) -> Self {
        self.set_lineage(lineage);
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: DeviceData, S: Storage<T>> Capture<'a, ()> for Array<T, S> {
    type Held = &'a Slice<T>;

    fn capture(&'a self) -> Self::Held {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'b, T: DeviceData, S: Storage<T>> Capture<'_, ()> for &'b Array<T, S> {
    type Held = &'b Slice<T>;

    fn capture(&self) -> Self::Held {
        self
    }
}

impl<T, S: Storage<T>> Deref for Array<T, S> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.elements
    }
}

impl<T, S: StorageMut<T>> DerefMut for Array<T, S> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.elements
    }
}

impl<T, S: Storage<T>> fmt::Debug for Array<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {} on {}", self.shape, type_name::<T>(), self.device())
    }
}
