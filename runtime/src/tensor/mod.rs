//! Other libraries' tensors, used where they are.

#[cfg(feature = "candle")]
mod candle;
#[cfg(feature = "dlpack")]
pub mod dlpack;

use std::fmt;
use std::marker::PhantomData;

use half::{bf16, f16};

use crate::array::layout::{describe, expect_distinct, reach};
use crate::prelude::*;
use crate::{Borrowed, BorrowedRef, Error, Result, Storage, StorageMut, StridedMut};

/// A type that a [`Tensor`] can hold: `bool`, an integer of up to 64 bits, or a float.
pub trait Element: DeviceData + Sealed {
    /// What [`Tensor::element_type`] calls it. `usize` and `isize` go by the names of `u64` and `i64`.
    const NAME: &'static str;
}

pub trait Sealed {}

macro_rules! elements {
    ($($ty:ident $(as $name:ident)?),*) => {$(
        impl Element for $ty {
            const NAME: &'static str = [$(stringify!($name),)? stringify!($ty)][0];
        }
        impl Sealed for $ty {}
    )*};
}
elements!(
    bool,
    u8,
    u16,
    u32,
    u64,
    usize as u64,
    i8,
    i16,
    i32,
    i64,
    isize as i64,
    f16,
    bf16,
    f32,
    f64
);

/// Another library's tensor, on one of our devices. Its type and layout are known only at run time, and are
/// checked when it is borrowed as an [`array`](Self::array) or as a [`strided`](Self::strided) view.
pub struct Tensor<'a> {
    device: Device,
    /// Of the element at index zero.
    address: u64,
    element_type: &'static str,
    shape: Vec<usize>,
    strides: Vec<isize>,
    is_read_only: bool,
    /// The memory is valid for as long as both last.
    _owner: Option<Box<dyn Send + Sync>>,
    _borrow: PhantomData<&'a ()>,
}

/// The elements of a [`Tensor`] in any layout.
pub struct Strided<'t, S> {
    /// From the lowest address to the highest.
    elements: S,
    start: usize,
    shape: &'t [usize],
    strides: &'t [isize],
}

impl Tensor<'_> {
    /// The device on which it is used.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The [name](Element::NAME) of its elements' type, such as `f32`.
    pub fn element_type(&self) -> &'static str {
        self.element_type
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// How many elements apart the neighbours on each axis are.
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    /// Whether its owner forbids writing.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether its elements are side by side, in row-major order.
    pub fn is_contiguous(&self) -> bool {
        let follows = |inner: isize, (&extent, &stride): (&usize, &isize)| {
            (extent == 1 || stride == inner).then(|| inner.wrapping_mul(extent as isize))
        };
        self.shape.contains(&0)
            || self.shape.iter().zip(&self.strides).rev().try_fold(1, follows).is_some()
    }

    /// The elements as an array, to sort or to give to a kernel.
    ///
    /// # Errors
    ///
    /// Unless they are `T`s, aligned and [contiguous](Self::is_contiguous).
    pub fn array<T: Element>(&self) -> Result<Array<T, BorrowedRef<'_, T>>> {
        self.expect_contiguous()?;
        Array::of(self.strided()?.elements, &self.shape)
    }

    /// The same, to change.
    ///
    /// # Errors
    ///
    /// Also if the tensor is read-only.
    pub fn array_mut<T: Element>(&mut self) -> Result<Array<T, Borrowed<'_, T>>> {
        self.expect_contiguous()?;
        let Strided { elements, shape, .. } = self.strided_mut()?;
        Array::of(elements, shape)
    }

    /// The elements in whatever layout they have, for an expression or a kernel's [`NdSlice`].
    ///
    /// # Errors
    ///
    /// Unless they are `T`s, and aligned.
    pub fn strided<T: Element>(&self) -> Result<Strided<'_, BorrowedRef<'_, T>>> {
        // SAFETY: the memory lasts as long as this borrow, and its owner waits for the work on it.
        self.borrow::<T, _>(|address, len| unsafe { self.device.borrow_raw(address, len) })
    }

    /// The same, to change.
    ///
    /// # Errors
    ///
    /// Also if the tensor is read-only, or its layout may repeat elements.
    pub fn strided_mut<T: Element>(&mut self) -> Result<Strided<'_, Borrowed<'_, T>>> {
        if self.is_read_only {
            return Err(Error::foreign("cannot write to a read-only tensor"));
        }
        // SAFETY: as in `strided`, and the borrow is exclusive.
        let strided = self
            .borrow::<T, _>(|address, len| unsafe { self.device.borrow_raw_mut(address, len) })?;
        expect_distinct(&self.shape, &self.strides).map(|()| strided)
    }

    fn borrow<T: Element, S>(
        &self,
        lend: impl FnOnce(u64, usize) -> Result<S>,
    ) -> Result<Strided<'_, S>> {
        let Self { address, element_type, shape, strides, .. } = self;
        if *element_type != T::NAME {
            return Err(Error::foreign(format!(
                "expected a tensor of {}, but found one of {element_type}",
                T::NAME
            )));
        }
        let reach = reach(shape, strides)?;
        let start = reach.start.unsigned_abs();
        let lowest = address.wrapping_sub(start.wrapping_mul(size_of::<T>()) as u64);
        Ok(Strided { elements: lend(lowest, reach.len())?, start, shape, strides })
    }

    fn expect_contiguous(&self) -> Result<()> {
        if self.is_contiguous() {
            return Ok(());
        }
        let layout = describe(&self.shape, &self.strides);
        Err(Error::foreign(format!(
            "a tensor of {layout} is not contiguous and row-major; make it so, or use `strided`"
        )))
    }
}

impl<S> Strided<'_, S> {
    /// A view of all the elements. [`eval`](Expr::eval) copies them to a row-major array.
    pub fn view<T: DeviceData>(&self) -> Expr<'_, T>
    where
        S: Storage<T>,
    {
        self.elements.strided(self.start, self.shape, self.strides).unwrap_or_else(Expr::failed)
    }

    /// The same, to assign to or for a kernel to write through.
    pub fn view_mut<T: DeviceData>(&mut self) -> StridedMut<'_, T>
    where
        S: StorageMut<T>,
    {
        self.elements
            .strided_mut(self.start, self.shape, self.strides)
            .unwrap_or_else(StridedMut::failed)
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { element_type, shape, strides, device, .. } = self;
        write!(f, "tensor of {element_type} in {} on {device}", describe(shape, strides))
    }
}

impl<S> fmt::Debug for Strided<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "elements in {}", describe(self.shape, self.strides))
    }
}
