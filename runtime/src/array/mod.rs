//! Buffers with a shape, and lazy expressions over them.
//!
//! The methods in [`ops`] build an expression [`graph`], whose nodes each hold a `device_fn!`.
//! [`eval`] fuses a graph into kernels and runs them. [`grad`] builds the graph of a gradient.

mod constructors;
mod display;
mod eval;
mod grad;
mod graph;
#[cfg(feature = "ndarray")]
mod ndarray;
mod numbers;
mod ops;
mod sorting;

pub use grad::dual::Dual;
pub use grad::real::{Real, RealMethods};
pub use graph::expr::Expr;
pub use ops::map::{DualOperands, Operands};
pub use ops::reductions::Along;

use std::any::type_name;
use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::host::Capture;
use crate::host::memory::lineage::Lineage;
use crate::{Buffer, DeviceData, Error, Result, Slice};

/// Elements on a device in a row-major shape of any rank. It dereferences to the [`Slice`] of all of
/// them, but sorts, selects and searches along an axis: the last, unless the order names another.
///
/// Its arithmetic, views and reductions are lazy: they give an [`Expr`].
///
/// ```
/// use warpsmith::prelude::*;
///
/// let mut matrix = Device::auto()?.upload(&[6, 1, 5, 3, 4, 2])?.reshape(&[2, 3])?;
/// matrix.sort_with(Order::ascending().axis(0))?;
/// assert_eq!(matrix.to_vec()?, [3, 1, 2, 6, 4, 5]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub struct Array<T> {
    elements: Buffer<T>,
    /// The product of its extents that are not zero fits a `usize`.
    shape: Vec<usize>,
}

impl<T> Buffer<T> {
    /// The elements as a row-major array, without a copy.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements. The buffer is dropped then, unless you use
    /// [`try_reshape`](Self::try_reshape).
    pub fn reshape(self, shape: &[usize]) -> Result<Array<T>> {
        self.try_reshape(shape)
            .map_err(|this| Error::Reshape { len: this.len(), shape: shape.to_vec() })
    }

    /// [`reshape`](Self::reshape), which gives the buffer back if the shape does not fit.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn try_reshape(self, shape: &[usize]) -> Result<Array<T>, Self> {
        if graph::node::element_count(shape) != Some(self.len()) {
            return Err(self);
        }
        Ok(Array { elements: self, shape: shape.to_vec() })
    }
}

impl<T> Array<T> {
    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements without their shape.
    pub fn into_buffer(self) -> Buffer<T> {
        self.elements
    }

    /// The same elements in another shape, as [`Buffer::reshape`] gives them.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        self.elements.reshape(shape)
    }

    fn with_lineage(mut self, lineage: Lineage) -> Self {
        self.set_lineage(lineage);
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: DeviceData> Capture<'a, ()> for Array<T> {
    type Held = &'a Slice<T>;

    fn capture(&'a self) -> Self::Held {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'b, T: DeviceData> Capture<'_, ()> for &'b Array<T> {
    type Held = &'b Slice<T>;

    fn capture(&self) -> Self::Held {
        self
    }
}

impl<T> Deref for Array<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.elements
    }
}

impl<T> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.elements
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {} on {}", self.shape, type_name::<T>(), self.device())
    }
}
