//! Memory and streams that are known only by their addresses and handles.

use cudarc::driver::CudaStream;

use super::{Borrowed, BorrowedRef};
use crate::backend::cuda::{self, GpuEvent};
use crate::code::DeviceData;
use crate::error::Result;
use crate::host::{Device, graph::recording};

impl Device {
    /// A device whose work goes, in order with that program's own, into another program's stream on this GPU. The
    /// stream is a `cudaStream_t` or `CUstream` as an integer, and 0 or 1 for the default one.
    ///
    /// Each device loads its kernels anew, so keep one for each stream.
    ///
    /// # Safety
    ///
    /// The stream is not destroyed until the device and all its buffers have been dropped.
    ///
    /// # Errors
    ///
    /// Those of [`cuda`](Self::cuda); and if the stream is the per-thread one, or not of that GPU's primary context.
    pub unsafe fn from_raw_stream(ordinal: usize, stream: u64) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::from_cudarc(unsafe { cuda::wrap(ordinal, stream) }?)
    }

    /// The stream that this device's work goes into, if it is a GPU. The default one is 1, as in DLPack.
    pub fn raw_stream(&self) -> Option<u64> {
        self.cudarc_stream().map(|stream| (stream.cu_stream() as u64).max(1))
    }

    /// Holds back this device's later work until another program's stream has done what it has now. The host
    /// does not wait. On the CPU device, it does nothing.
    ///
    /// # Safety
    ///
    /// The handle is of a live stream of this device's context.
    ///
    /// # Errors
    ///
    /// During a capture, unless it is this device's own stream, or if the driver fails.
    pub unsafe fn wait_for_raw_stream(&self, stream: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.order(stream, |ours, theirs| [theirs, ours]) }
    }

    /// The reverse of [`wait_for_raw_stream`](Self::wait_for_raw_stream). That stream goes on even after a panic here.
    ///
    /// # Safety
    ///
    /// As for `wait_for_raw_stream`.
    ///
    /// # Errors
    ///
    /// As for `wait_for_raw_stream`.
    pub unsafe fn hold_back_raw_stream(&self, stream: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.order(stream, |ours, theirs| [ours, theirs]) }
    }

    /// # Safety
    ///
    /// As for `wait_for_raw_stream`.
    unsafe fn order(&self, stream: u64, first_and_second: Order) -> Result<()> {
        let Some(cuda) = self.as_cuda() else { return Ok(()) };
        // SAFETY: the caller's promise.
        let Some(theirs) = (unsafe { cuda.other_stream(stream) }) else { return Ok(()) };
        recording::refuse(self, "order two streams")?;
        let [first, second] = first_and_second(&cuda.stream, &theirs);
        GpuEvent::record(first)?.hold_back(second)
    }

    /// Waits for this device's work, and with `any_stream` for all other work on its GPU. No panic is reported.
    #[cfg(feature = "dlpack")]
    pub(crate) fn drain(&self, any_stream: bool) -> Result<()> {
        match self.as_cuda() {
            Some(cuda) if any_stream => cuda.wait_for_context(),
            _ => self.backend().wait(),
        }
    }

    /// Lends `len` elements of another program's memory to kernels that only read them, without a copy. The
    /// address is as [`Slice::address`](crate::Slice::address) gives: on the CPU device, that of host memory.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let (dev, mut theirs) = (Device::cpu()?, [3u32, 1, 2, 9, 8, 7]);
    /// // SAFETY: the array outlives the borrow, and the CPU device has finished when a call returns.
    /// let mut ours = unsafe { dev.borrow_raw_mut::<u32>(theirs.as_mut_ptr() as u64, 6) }?;
    /// ours.shaped_mut(&[2, 3])?.sort()?;
    /// assert_eq!(theirs, [1, 2, 3, 7, 8, 9]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    ///
    /// # Safety
    ///
    /// The memory holds valid elements that this device can read, by the time that its stream comes to them. It
    /// is neither freed nor changed until the work that is queued on it has ended. Freeing it in the order of this
    /// device's stream will do.
    ///
    /// # Errors
    ///
    /// If there are elements, and the address is null or not aligned for them.
    pub unsafe fn borrow_raw<T: DeviceData>(
        &self,
        address: u64,
        len: usize,
    ) -> Result<BorrowedRef<'_, T>> {
        Ok(BorrowedRef { span: self.span_at(address, len)?, _on_drop: None })
    }

    /// As [`borrow_raw`](Self::borrow_raw), for kernels and sorts that change the elements.
    ///
    /// # Safety
    ///
    /// As for `borrow_raw`, and nothing else reads the memory meanwhile. It need hold no elements if all are written
    /// before any is read.
    ///
    /// # Errors
    ///
    /// As for `borrow_raw`.
    pub unsafe fn borrow_raw_mut<T: DeviceData>(
        &self,
        address: u64,
        len: usize,
    ) -> Result<Borrowed<'_, T>> {
        Ok(Borrowed { span: self.span_at(address, len)?, _on_drop: None })
    }
}

type Order = for<'s> fn(&'s CudaStream, &'s CudaStream) -> [&'s CudaStream; 2];
