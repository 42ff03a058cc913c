//! Gives an array to other libraries, and frees it once they have all done with it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dlpark::ffi::DLDataType;
use dlpark::metadata::Dynamic;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};

use super::TYPES;
use crate::{Array, Device, Element, Error, Result};

/// An array that other libraries can take as a DLPack tensor, without a copy. Each tensor keeps it alive, and
/// they all share its elements.
///
/// ```
/// use warpsmith::dlpark::versioned::Dlpack;
/// use warpsmith::prelude::*;
///
/// let dev = Device::auto()?;
/// let tensor: Dlpack = warpsmith::Export::from(dev.upload(&[1u8, 2, 3, 4])?.reshape(&[2, 2])?).tensor()?;
/// // SAFETY: nothing else has the tensor.
/// let tensor = unsafe { dev.import_dlpack(tensor, None) }?;
/// assert_eq!(tensor.array::<u8>()?.transpose().eval()?.to_vec()?, [1, 3, 2, 4]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Clone)]
pub struct Export {
    shared: Arc<Shared>,
    flags: DlpackFlags,
}

struct Shared {
    array: Arc<dyn Exported>,
    /// Whether a tensor may be in use on another stream than the array's, which would free it too soon.
    has_left_stream: AtomicBool,
}

/// An array of any type.
trait Exported: Send + Sync {
    fn device(&self) -> &Device;

    /// Its address, type and shape, unless it is a result that was never written.
    fn describe(&self) -> Result<(u64, &'static str, &[usize])>;
}

impl<T: Element + Send + Sync> Exported for Array<T> {
    fn device(&self) -> &Device {
        (**self).device()
    }

    fn describe(&self) -> Result<(u64, &'static str, &[usize])> {
        self.expect_written()?;
        Ok((if self.is_empty() { 0 } else { self.address() }, T::NAME, self.shape()))
    }
}

impl<T: Element + Send + Sync> From<Array<T>> for Export {
    fn from(array: Array<T>) -> Self {
        let shared = Shared { array: Arc::new(array), has_left_stream: false.into() };
        Self { shared: Arc::new(shared), flags: DlpackFlags::empty() }
    }
}

impl Export {
    /// Marks the tensors from now on as read-only. DLPack's legacy form cannot say that.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { flags: DlpackFlags::READ_ONLY, ..self }
    }

    /// The device that holds the array.
    pub fn device(&self) -> &Device {
        self.shared.array.device()
    }

    /// Waits for the device, and gives a tensor that any stream can use. Freeing the array will wait for the whole GPU.
    ///
    /// # Errors
    ///
    /// Those of [`Device::sync`]; if the array was never written; and if it is read-only and `M` is the legacy form.
    pub fn tensor<M: ManagedTensorBase>(&self) -> Result<Managed<M>> {
        self.device().sync()?;
        self.shared.has_left_stream.store(true, Relaxed);
        self.make()
    }

    /// A tensor for this [raw stream](Device::from_raw_stream), which waits for the device. The host does not, so only
    /// a panic that has happened already is an error. Unless the stream is the device's own, freeing the array will wait
    /// for the whole GPU.
    ///
    /// # Safety
    ///
    /// The handle is of a live stream of the device's context.
    ///
    /// # Errors
    ///
    /// As for [`tensor`](Self::tensor).
    pub unsafe fn tensor_for<M: ManagedTensorBase>(&self, consumer: u64) -> Result<Managed<M>> {
        let dev = self.device();
        dev.poll()?;
        // SAFETY: the caller's promise.
        unsafe { dev.hold_back_raw_stream(consumer) }?;
        self.shared.has_left_stream.fetch_or(dev.raw_stream() != Some(consumer.max(1)), Relaxed);
        self.make()
    }

    fn make<M: ManagedTensorBase>(&self) -> Result<Managed<M>> {
        let (address, name, shape) = self.shared.array.describe()?;
        let mut tensor = Dynamic::compact(shape)
            .initialize_as::<M>(Arc::clone(&self.shared))
            .map_err(|error| {
                Error::foreign(format!("cannot export an array of shape {shape:?}: {error}"))
            })?;
        tensor
            .set_data(address as _)
            .set_device(self.device().dlpack_device())
            .set_dtype(data_type(name));
        // SAFETY: the flags claim no copy, and the rest describes the array, which the tensor keeps.
        let tensor = unsafe {
            tensor.set_flags_unchecked(self.flags);
            tensor.finish()
        };
        if tensor.flags() != self.flags {
            return Err(Error::foreign("DLPack's legacy form cannot mark a tensor as read-only"));
        }
        Ok(tensor)
    }
}

fn data_type(element: &str) -> DLDataType {
    TYPES.iter().find(|(_, name)| *name == element).expect("every element has a type").0
}

impl Drop for Shared {
    fn drop(&mut self) {
        let dev = self.array.device();
        let later = || Self { array: Arc::clone(&self.array), has_left_stream: true.into() };
        // DLPack does not say that a consumer has finished when it lets go. Without a wait, it may never have.
        if self.has_left_stream.load(Relaxed)
            && !dev.leave_to_foreign_graph(later)
            && dev.drain(true).is_err()
        {
            std::mem::forget(Arc::clone(&self.array));
        }
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "export of an array on {}", self.device())
    }
}
