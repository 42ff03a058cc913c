//! Owned memory on a device.

use std::any::type_name;

use crate::backend::{ALIGNMENT, Address};
use crate::code::{DeviceData, Zeroable, unusual_zero};
use crate::error::{Error, Result};
use crate::host::memory::Region;
use crate::host::memory::slice::{Slice, Span, dereferences_to_slice, unknown_layout};
use crate::host::{Device, bytes_of, device::transaction, graph::recording};

/// Elements that a device holds until this is dropped. It dereferences to a
/// [`Slice`], and keeps its device alive.
///
/// Dropping it does not wait: the memory is reused only after the work that was given before.
///
/// ```
/// let dev = warpsmith::Device::auto()?;
/// let mut numbers = dev.zeros::<u8>(4)?;
/// let (mut front, mut back) = numbers.split_at_mut(2);
/// front.copy_from_host(&[1, 2])?;
/// back.fill(9)?;
/// assert_eq!(numbers.to_vec()?, [1, 2, 9, 9]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub struct Buffer<T> {
    pub(in crate::host) span: Span<T>,
}

dereferences_to_slice!(mut Buffer<T>);

impl Device {
    /// A buffer with a copy of `values`.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or `T` has no size or an alignment above 256.
    pub fn upload<T: DeviceData>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(values.len())?;
        buffer.start_as(values).map(|()| buffer)
    }

    /// A buffer of these parts, one after another. The device is not being captured.
    pub(crate) fn upload_parts<T: DeviceData>(&self, parts: &[&[T]]) -> Result<Buffer<T>> {
        let buffer = self.allocate(parts.iter().map(|part| part.len()).sum())?;
        if !buffer.is_empty() {
            let parts = Vec::from_iter(parts.iter().copied().map(bytes_of));
            // SAFETY: the buffer is new, and as long as the parts.
            unsafe { self.upload_new(buffer.region(), &parts) }?;
        }
        Ok(buffer)
    }

    /// A buffer of `len` elements that are their type's [zero](Zeroable): 0, `false`, `None` and so on.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or `T` has no size or an alignment above 256.
    pub fn zeros<T: Zeroable>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.allocate::<T>(len)?;
        if let Some(zero) = unusual_zero::<T>().map_err(unknown_layout::<T>)? {
            return buffer.start_as_copies_of(&zero).map(|()| buffer);
        }
        // By the second replay, the user's buffer holds data that a skipped fill must spare.
        if self.is_captured()
            && !recording::is_dry_run(self)
            && transaction::current(self.queue()).is_none()
        {
            buffer.cast_mut::<u8>()?.fill(0)?;
        } else {
            buffer.clear()?;
        }
        Ok(buffer)
    }

    /// Scratch space or a result, which the present transaction must write before it is read.
    pub(crate) fn uninit<T: DeviceData>(&self, len: usize) -> Result<Buffer<T>> {
        debug_assert!(len == 0 || transaction::current(self.queue()).is_some());
        self.allocate(len)
    }

    fn allocate<T>(&self, len: usize) -> Result<Buffer<T>> {
        check_element::<T>()?;
        let region = match len as u128 * size_of::<T>() as u128 {
            0 => Region::whole(ALIGNMENT as Address, 0),
            bytes => self.allocate_region(bytes)?,
        };
        Ok(Buffer { span: Span::new(self, region, len) })
    }
}

impl<T: DeviceData> Slice<T> {
    /// Writes new memory, even behind a panic.
    fn start_as(&mut self, values: &[T]) -> Result<()> {
        if self.is_empty() || recording::is_on(self.device()) {
            return self.copy_from_host(values);
        }
        self.expect_len(values.len())?;
        // SAFETY: the slice is borrowed exclusively, and as long as `values`.
        unsafe { self.device().upload_new(self.region(), &[bytes_of(values)]) }
    }

    /// A copy of the elements on the same device. It does not wait.
    ///
    /// # Errors
    ///
    /// If the device is out of memory.
    pub fn to_buffer(&self) -> Result<Buffer<T>> {
        let (device, _one_call) = (self.device(), self.device().transaction());
        let mut copy = device.uninit(self.len())?;
        if self.is_empty() || device.is_captured() {
            return copy.copy_from(self).map(|()| copy);
        }
        // Behind a panic the copy is an unwritten result, whatever it holds.
        // SAFETY: both are live and equally long, and one is new.
        device.transfer(copy.region(), Some(self.region()), || unsafe {
            device.backend().copy(copy.address(), self.address(), self.bytes())
        })?;
        Ok(copy)
    }
}

impl<T: Zeroable> Slice<T> {
    /// Writes new memory as `upload` does, since a fill would be skipped behind a panic.
    fn start_as_copies_of(&mut self, value: &T) -> Result<()> {
        const BATCH_BYTES: usize = 4 << 20;
        let values = vec![*value; BATCH_BYTES.div_ceil(size_of::<T>()).min(self.len())];
        for start in (0..self.len()).step_by(values.len().max(1)) {
            let values = &values[..values.len().min(self.len() - start)];
            self.slice_mut(start..start + values.len()).start_as(values)?;
        }
        Ok(())
    }

    /// Sets every bit to zero, even behind a panic: it is for new memory and scratch space.
    pub(crate) fn clear(&mut self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: this is the slice's own memory, which is borrowed exclusively.
        unsafe { self.device().zero_region(self.region()) }
    }
}

pub(in crate::host) fn check_element<T>() -> Result<()> {
    let problem = match (size_of::<T>(), align_of::<T>()) {
        (0, _) => "it has no size",
        (_, align) if align > ALIGNMENT => "its alignment is above the limit of 256 bytes",
        _ => return Ok(()),
    };
    Err(Error::Element { element: type_name::<T>(), problem })
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if !self.is_empty() {
            // SAFETY: this is the whole allocation, and nothing borrows it any more.
            unsafe { self.device().free_region(self.region()) }
        }
    }
}
