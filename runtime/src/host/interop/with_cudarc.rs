//! Sharing a stream and its memory with a cudarc program.

use std::sync::Arc;

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
};

use super::{Borrowed, BorrowedRef};
use crate::backend::cuda::Cuda;
use crate::code::AnyBits;
use crate::error::{Error, Result};
use crate::host::Device;

/// Anyone can implement cudarc's traits, with any address and length, so only these types are trusted.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be lent to a device",
    note = "lend a `CudaSlice`, a `CudaView` or a `CudaViewMut`"
)]
pub trait Trusted {}

impl<T> Trusted for CudaSlice<T> {}
impl<T> Trusted for CudaView<'_, T> {}
impl<T> Trusted for CudaViewMut<'_, T> {}

impl Device {
    /// A device whose work goes into a cudarc program's stream.
    ///
    /// # Errors
    ///
    /// If NVRTC is missing, or it, the driver or the GPU is too old; or if this is the per-thread
    /// stream, which is no single queue.
    pub fn from_cudarc(stream: Arc<CudaStream>) -> Result<Self> {
        let cuda = Cuda::new(stream)?;
        cuda.share();
        Self::new(Arc::new(cuda))
    }

    /// The stream that this device's work goes into, if it is a GPU.
    pub fn cudarc_stream(&self) -> Option<&Arc<CudaStream>> {
        self.as_cuda().map(Cuda::share)
    }

    /// Lends a `CudaSlice` or `CudaViewMut` to kernels and sorts, without a copy.
    ///
    /// # Errors
    ///
    /// If the memory is of another stream, unless that has the same `CudaContext` and cudarc
    /// tracks events for it.
    pub fn borrow_mut<'a, T: AnyBits>(
        &'a self,
        memory: &'a mut (impl DevicePtrMut<T> + Trusted),
    ) -> Result<Borrowed<'a, T>> {
        let (stream, len) = (self.stream_for(memory)?, memory.len());
        let (address, on_drop) = memory.device_ptr_mut(stream);
        Ok(Borrowed { span: self.span_at(address, len)?, _on_drop: Some(on_drop) })
    }

    /// Lends a `CudaSlice` or `CudaView` to kernels that only read it, without a copy.
    ///
    /// # Errors
    ///
    /// As for [`borrow_mut`](Self::borrow_mut).
    pub fn borrow_ref<'a, T: AnyBits>(
        &'a self,
        memory: &'a (impl DevicePtr<T> + Trusted),
    ) -> Result<BorrowedRef<'a, T>> {
        let (address, on_drop) = memory.device_ptr(self.stream_for(memory)?);
        Ok(BorrowedRef { span: self.span_at(address, memory.len())?, _on_drop: Some(on_drop) })
    }

    /// This device's stream, if cudarc orders its use of the memory against every other.
    fn stream_for<T>(&self, memory: &impl DeviceSlice<T>) -> Result<&CudaStream> {
        let theirs = memory.stream();
        let stream = self.cudarc_stream().filter(|&ours| {
            let context = ours.context();
            let same_context = Arc::ptr_eq(context, theirs.context());
            ours == theirs || same_context && context.is_managing_stream_synchronization()
        });
        Ok(stream.ok_or_else(|| Error::WrongDevice { what: "the cudarc slice".into() })?)
    }
}
