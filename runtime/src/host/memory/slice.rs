//! A run of elements in a device's memory, whoever owns them.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::{fmt, ptr};

use crate::backend::Address;
use crate::code::{DeviceData, UnknownLayout, first_invalid};
use crate::error::{Error, Result};
use crate::host::memory::{Region, pages};
use crate::host::{Device, bytes_of, bytes_of_mut, graph::recording};

/// Elements on a device: what `[T]` is to `Vec<T>`. A [`Buffer`](crate::Buffer) and its views
/// dereference to it, and a kernel's `&[T]` takes a `&Slice<T>`.
///
/// ```
/// use warpsmith::prelude::*;
///
/// fn clear_front(x: &mut Slice<u8>) -> warpsmith::Result<()> {
///     x.slice_mut(..1).fill(0)
/// }
///
/// let mut x = Device::auto()?.upload(&[1, 2, 3, 4])?;
/// clear_front(&mut x)?;
/// clear_front(&mut x.slice_mut(2..))?;
/// assert_eq!(x.to_vec()?, [0, 2, 0, 4]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
//
// It is unsized so that a `&mut Slice` cannot be swapped out of its owner.
#[repr(C)]
pub struct Slice<T> {
    span: Span<T>,
    _unsized: [()],
}

/// Elements that are live memory of `device` for as long as whoever holds the span says.
pub(crate) struct Span<T> {
    pub(in crate::host) device: Device,
    region: Region,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Span<T> {
    /// `len` elements from where `start` starts.
    pub(in crate::host) fn new(device: &Device, start: Region, len: usize) -> Self {
        let region = Region { bytes: len * size_of::<T>(), ..start };
        Self { device: device.clone(), region, len, element: PhantomData }
    }

    pub fn as_slice(&self) -> &Slice<T> {
        // SAFETY: a `Slice` is a span followed by nothing.
        unsafe { &*(ptr::slice_from_raw_parts(ptr::from_ref(self), 0) as *const Slice<T>) }
    }

    pub fn as_mut_slice(&mut self) -> &mut Slice<T> {
        // SAFETY: a `Slice` is a span followed by nothing.
        unsafe { &mut *(ptr::slice_from_raw_parts_mut(ptr::from_mut(self), 0) as *mut Slice<T>) }
    }
}

/// Makes a type with a `span` field stand for its slice.
macro_rules! dereferences_to_slice {
    ($owner:ty) => {
        impl<T> std::ops::Deref for $owner {
            type Target = $crate::host::Slice<T>;

            fn deref(&self) -> &Self::Target {
                self.span.as_slice()
            }
        }

        impl<T> std::fmt::Debug for $owner {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.span.as_slice().fmt(f)
            }
        }
    };
    (mut $owner:ty) => {
        dereferences_to_slice!($owner);

        impl<T> std::ops::DerefMut for $owner {
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.span.as_mut_slice()
            }
        }
    };
}
pub(in crate::host) use dereferences_to_slice;

impl Span<u8> {
    /// `len` elements from byte `start`, in a span that shares this one's counted references. A sort
    /// makes dozens, and counting each would take as long as a launch.
    ///
    /// # Safety
    ///
    /// This span outlives the result, which is never dropped and stays on its device.
    pub unsafe fn uncounted_part<T>(&self, start: usize, len: usize) -> ManuallyDrop<Span<T>> {
        let bytes = len * size_of::<T>();
        assert!(start + bytes <= self.region.bytes);
        // SAFETY: the caller keeps the originals alive, and gives up no reference through the copies.
        let (device, whole) = unsafe { (ptr::read(&self.device), ptr::read(&self.region)) };
        let region = Region { address: whole.address + start as Address, bytes, ..whole };
        ManuallyDrop::new(Span { device, region, len, element: PhantomData })
    }
}

impl<T> Slice<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the elements.
    pub fn device(&self) -> &Device {
        &self.span.device
    }

    /// The address of the first element on the device, for handing to other CUDA code.
    pub fn address(&self) -> u64 {
        self.span.region.address
    }

    /// The same as a sized type, which a `dyn` can stand for.
    pub(crate) fn span(&self) -> &Span<T> {
        &self.span
    }

    pub(in crate::host) fn region(&self) -> &Region {
        &self.span.region
    }

    /// Refuses a result that was never written, for a call that changes other data before reading it.
    pub(crate) fn expect_written(&self) -> Result<()> {
        if self.device().is_captured() {
            return Ok(());
        }
        self.device().queue().expect_written(self.region())
    }

    /// Waits for the device, and fails as a download would. It is for code that reads the memory by itself.
    #[cfg(feature = "nccl")]
    pub(crate) fn wait_until_readable(&self) -> Result<()> {
        recording::refuse(self.device(), "wait for the device")?;
        let point = self.device().queue().point();
        self.device().backend().wait()?;
        self.device().queue().check_memory(&point, self.region())
    }

    /// `what` names the other slice in the error.
    pub(crate) fn expect_beside<U>(&self, other: &Slice<U>, what: &str) -> Result<()> {
        if other.device() != self.device() {
            return Err(Error::WrongDevice { what: what.into() });
        }
        Ok(())
    }

    pub(in crate::host) fn expect_len(&self, found: usize) -> Result<()> {
        if found != self.len() {
            return Err(Error::LengthMismatch { expected: self.len(), found });
        }
        Ok(())
    }

    pub(in crate::host) fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }
}

impl<T: DeviceData> Slice<T> {
    /// Waits for the device, and downloads the elements.
    ///
    /// # Errors
    ///
    /// [`Error::Panic`] if a kernel panicked. [`Error::Skipped`] if a panic that was reported
    /// elsewhere stopped work that should have written the elements, and [`Error::Unwritten`] if
    /// they are a result that was never written. [`Error::InvalidValue`] if a race has torn one.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        recording::refuse(self.device(), "download")?;
        let mut values = pages::allocate(self.len())?;
        self.download_into(&mut values)?;
        // SAFETY: all the elements were downloaded and found valid.
        Ok(unsafe { values.assume_init() }.into_vec())
    }

    /// As [`to_vec`](Self::to_vec). After an error, `room` may hold any bytes.
    pub(crate) fn download_into(&self, room: &mut [MaybeUninit<T>]) -> Result<()> {
        self.expect_len(room.len())?;
        // SAFETY: the room is as long as this slice, which is live.
        unsafe { self.device().download_region((self.region(), 0), bytes_of_mut(room))? };
        match first_invalid::<T>(room).map_err(unknown_layout::<T>)? {
            Some(index) => Err(Error::InvalidValue { element: type_name::<T>(), index }),
            None => Ok(()),
        }
    }

    /// Copies the elements of another slice on the same device.
    ///
    /// # Errors
    ///
    /// If the lengths or the devices differ.
    pub fn copy_from(&mut self, source: &Slice<T>) -> Result<()> {
        self.expect_beside(source, "the source of `copy_from`")?;
        self.expect_len(source.len())?;
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: both slices are live and equally long, and `&mut self` overlaps no other.
        unsafe { self.device().copy_region(self.region(), source.region()) }
    }

    /// Waits for the device, and uploads `values` over the elements.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn copy_from_host(&mut self, values: &[T]) -> Result<()> {
        self.expect_len(values.len())?;
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: the slice is live and as long as `values`.
        unsafe { self.device().upload_region(self.region(), bytes_of(values)) }
    }
}

pub(in crate::host) fn unknown_layout<T>(_: UnknownLayout) -> Error {
    let problem = "this version of rustc lays out an `Option` in it in an unknown way";
    Error::Element { element: type_name::<T>(), problem }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] on {}", type_name::<T>(), self.len(), self.device())
    }
}
