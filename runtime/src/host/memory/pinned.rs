//! Host memory that a GPU reads and writes in the background.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{fmt, ptr, slice};

use crate::backend::{ALIGNMENT, Address, Backend};
use crate::code::AnyBits;
use crate::error::{Error, Result};
use crate::host::memory::Region;
use crate::host::memory::buffer::check_element;
use crate::host::{Device, Event, Slice, graph::recording};

/// Enough to keep the bus busy, and few enough to leave the GPU to other streams.
const TRANSFER_BLOCKS: usize = 32;

/// Elements in page-locked host memory, from [`Device::pinned`]. Transfers to and from it are
/// faster than others, and do not wait. Looking at the elements waits for the last transfer, and
/// so does dropping them.
///
/// ```
/// let dev = warpsmith::Device::auto()?;
/// let mut host = dev.pinned::<u8>(3)?;
/// dev.upload(&[1, 2, 3])?.copy_to_pinned(&mut host)?; // returns at once
/// assert_eq!(host.as_slice()?, [1, 2, 3]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub struct Pinned<T> {
    device: Device,
    region: Region,
    len: usize,
    last_transfer: Option<Event>,
    element: PhantomData<T>,
}

impl Device {
    /// `len` elements of page-locked host memory, whose bits are all zero. Any device can use them.
    ///
    /// # Errors
    ///
    /// If the host is out of memory, or `T` has no size or an alignment above 256.
    pub fn pinned<T: AnyBits>(&self, len: usize) -> Result<Pinned<T>> {
        check_element::<T>()?;
        let bytes = len as u128 * size_of::<T>() as u128;
        let address = match isize::try_from(bytes) {
            Ok(0) => Some(ALIGNMENT as Address),
            Ok(bytes) => self.backend().allocate_pinned(bytes as usize)?,
            Err(_) => None,
        };
        let address = address.ok_or_else(|| Error::host_is_full(bytes))?;
        // SAFETY: this is the new allocation, or no bytes at an aligned address.
        unsafe { ptr::write_bytes(address as *mut T, 0, len) };
        let region = Region::whole(address, bytes as usize);
        Ok(Pinned { device: self.clone(), region, len, last_transfer: None, element: PhantomData })
    }
}

impl<T> Pinned<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Waits for the last transfer, and gives the elements.
    ///
    /// # Errors
    ///
    /// Those of [`Slice::to_vec`], for the device of that transfer.
    pub fn as_slice(&self) -> Result<&[T]> {
        if let Some(Event { device, marker, point }) = &self.last_transfer {
            marker.wait()?;
            device.queue().check_memory(point, &self.region)?;
        }
        // SAFETY: any bits are a `T`, no transfer is pending, and starting one takes `&mut self`.
        Ok(unsafe { slice::from_raw_parts(self.region.address as *const T, self.len) })
    }

    /// Waits for the last transfer, and gives the elements to change.
    ///
    /// # Errors
    ///
    /// As for [`as_slice`](Self::as_slice).
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.as_slice()?;
        self.last_transfer = None;
        // SAFETY: as there.
        Ok(unsafe { slice::from_raw_parts_mut(self.region.address as *mut T, self.len) })
    }

    /// Queues a transfer on the slice's device, after the last one. `copy` is the back end's own.
    fn transfer(
        &mut self,
        other: &Slice<T>,
        is_upload: bool,
        copy: impl FnOnce(&dyn Backend, *mut [MaybeUninit<u8>]) -> Result<()>,
    ) -> Result<()> {
        let device = other.device();
        recording::refuse(device, "transfer pinned memory")?;
        other.expect_len(self.len)?;
        if self.is_empty() {
            return Ok(());
        }
        if let Some(last) = &self.last_transfer {
            last.device.queue().clear_reported(&self.region);
            device.wait_for(last)?;
        }
        let (ours, theirs) = (&self.region, other.region());
        let (to, from) = if is_upload { (theirs, ours) } else { (ours, theirs) };
        let transaction = device.transaction();
        let can_transfer = device.can_transfer();
        if !can_transfer && self.device.is_gpu() {
            // SAFETY: both are live and equally long, and every GPU can reach page-locked memory.
            unsafe { device.copy_by_kernel(to, from, TRANSFER_BLOCKS)? };
        } else {
            if !can_transfer {
                device.backend().wait()?;
            }
            let host = ptr::slice_from_raw_parts_mut(ours.address as _, ours.bytes);
            device.transfer(to, Some(from), || copy(device.backend(), host))?;
        }
        drop(transaction);
        match device.record() {
            Ok(event) => self.last_transfer = Some(event),
            Err(_) => device.backend().wait()?,
        }
        Ok(())
    }
}

impl<T: AnyBits> Slice<T> {
    /// Queues an upload of `source` over the elements.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or during a capture.
    pub fn copy_from_pinned(&mut self, source: &mut Pinned<T>) -> Result<()> {
        // SAFETY: both are live and equally long, and `source` guards itself until the copy ends.
        source.transfer(self, true, |backend, host| unsafe {
            backend.start_upload(self.address(), &*host)
        })
    }

    /// Queues a download of the elements over those of `destination`.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or during a capture.
    pub fn copy_to_pinned(&self, destination: &mut Pinned<T>) -> Result<()> {
        // SAFETY: both are live and equally long, and `destination` guards itself until the copy ends.
        destination.transfer(self, false, |backend, host| unsafe {
            backend.start_download(&mut *host, self.address())
        })
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        let is_idle = self.last_transfer.as_ref().is_none_or(|last| last.marker.wait().is_ok());
        if is_idle && !self.is_empty() {
            // SAFETY: this is the whole allocation, and nothing uses it any more.
            unsafe { self.device.backend().free_pinned(self.region.address, self.region.bytes) }
        }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] pinned", type_name::<T>(), self.len)
    }
}
