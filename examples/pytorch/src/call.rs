//! What every function does around its work: finds the device, imports the tensors and raises the errors.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dlpark::ffi::{DLDevice, DLDeviceType};
use dlpark::python::{ImportedDlpack, from_dlpack};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use warpsmith::cudarc::driver::{result::ctx, sys::CUcontext};
use warpsmith::{Device, Error, Result, Tensor};

use crate::allocator::CachingAllocator;

pyo3::create_exception!(warpsmith_ops, KernelPanic, PyRuntimeError, "A kernel panicked.");

/// The default stream, as DLPack numbers it.
const DEFAULT_STREAM: u64 = 1;

/// A GPU, and PyTorch's stream if that is the caller. `None` is the CPU.
type Place = Option<(usize, Option<u64>)>;

/// A call has it to itself, so a panic that the call waits for stops no other thread's work.
type SharedDevice = Arc<Mutex<Device>>;

/// They are kept, since each has loaded its own kernels.
static DEVICES: Mutex<BTreeMap<Place, SharedDevice>> = Mutex::new(BTreeMap::new());

pub type Capsule<'py> = Bound<'py, PyAny>;

/// Gives `work` the tensors, on the device of the first, with the GIL released.
///
/// `stream` is the one on which PyTorch uses them, and is never destroyed. Without one, they are
/// ready for the default stream, and this waits for the work.
pub fn call<const N: usize, R: Send>(
    stream: Option<u64>,
    capsules: [Capsule<'_>; N],
    work: impl FnOnce(&Device, [Tensor<'_>; N]) -> Result<R> + Send,
) -> PyResult<R> {
    let take = |capsule: &Capsule<'_>| from_dlpack(capsule.as_borrowed(), None, None);
    let tensors = capsules.iter().map(take).collect::<PyResult<Vec<_>>>()?;
    let first = tensors[0].validate().map_err(|error| PyValueError::new_err(error.to_string()))?;
    let gpu = gpu_of(first.device());
    let run = || {
        let _context = gpu.and_then(|_| CallersContext::save());
        let shared = device(gpu.map(|ordinal| (ordinal, stream)))?;
        let dev = lock(&shared);
        if !dev.is_captured() {
            dev.poll()?;
            let poll = |other: &SharedDevice| other.try_lock().map_or(Ok(()), |dev| dev.poll());
            devices().iter().try_for_each(poll)?;
        }
        // SAFETY: the Python half passes new arrays for all that is written, and that stream.
        let import = |tensor| unsafe {
            match tensor {
                ImportedDlpack::Legacy(tensor) => dev.import_dlpack(tensor, stream),
                ImportedDlpack::Versioned(tensor) => dev.import_dlpack(tensor, stream),
            }
        };
        let tensors = tensors.into_iter().map(import).collect::<Result<Vec<_>>>()?;
        let result = work(&dev, tensors.try_into().expect("each capsule has given one"))?;
        if stream.is_none() { dev.sync().map(|()| result) } else { Ok(result) }
    };
    capsules[0].py().detach(run).map_err(exception)
}

/// Waits for all our work, and raises any panic of it. Call it after the replay of a CUDA graph.
#[pyfunction]
pub fn synchronize(py: Python<'_>) -> PyResult<()> {
    on_each_device(py, Device::sync)
}

/// Gives back the scratch memory that is kept for later calls.
#[pyfunction]
pub fn empty_cache(py: Python<'_>) -> PyResult<()> {
    on_each_device(py, Device::trim)
}

fn on_each_device(py: Python<'_>, work: fn(&Device) -> Result<()>) -> PyResult<()> {
    let run = |shared: &SharedDevice| {
        let dev = &lock(shared);
        let _context = dev.is_gpu().then(CallersContext::save);
        work(dev)
    };
    py.detach(|| devices().iter().try_for_each(run)).map_err(exception)
}

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Panic(_) | Error::Skipped(_) => KernelPanic::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::Axis { .. }
        | Error::Foreign { .. }
        | Error::ShapeMismatch { .. }
        | Error::Array { .. }
        | Error::TopK { .. } => PyValueError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

fn gpu_of(place: DLDevice) -> Option<usize> {
    let is_gpu = [DLDeviceType::CUDA, DLDeviceType::CUDAMANAGED].contains(&place.device_type);
    is_gpu.then_some(place.device_id as usize)
}

fn device(place: Place) -> Result<SharedDevice> {
    let mut devices = lock(&DEVICES);
    let dev = match (devices.entry(place), place) {
        (Entry::Occupied(known), _) => known.into_mut(),
        (Entry::Vacant(new), Some((gpu, stream))) => {
            // SAFETY: PyTorch never destroys its streams, nor anyone the default one.
            let dev = unsafe { Device::from_raw_stream(gpu, stream.unwrap_or(DEFAULT_STREAM)) }?;
            if let Some(stream) = stream {
                // SAFETY: it works in the order of that stream.
                unsafe { dev.set_allocator(CachingAllocator { gpu, stream }) }?;
            }
            new.insert(Arc::new(dev.into()))
        }
        (Entry::Vacant(new), None) => new.insert(Arc::new(Device::cpu()?.into())),
    };
    Ok(dev.clone())
}

fn devices() -> Vec<SharedDevice> {
    lock(&DEVICES).values().cloned().collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// PyTorch and CuPy take the thread's CUDA context for their current device, and our calls change it.
struct CallersContext(CUcontext);

impl CallersContext {
    fn save() -> Option<Self> {
        ctx::get_current().ok().flatten().map(Self)
    }
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        // SAFETY: it was current a moment ago.
        let _ = unsafe { ctx::set_current(self.0) };
    }
}
