//! Opens and describes GPUs.

use std::ptr::null_mut;
use std::sync::Arc;
use std::thread;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};

use super::Nvrtc;
use super::driver::{Driver, During, gpu_count};
use crate::backend::{Limits, Properties};
use crate::error::{Error, Result};

/// A GPU's primary context, which CUDA's runtime library uses too.
fn primary_context(ordinal: usize) -> Result<Arc<CudaContext>> {
    let count = gpu_count()?;
    if ordinal >= count {
        let fix = match Driver::get()? {
            Some(_) => "check that `nvidia-smi` lists it, or use the CPU device",
            None => "install NVIDIA's driver, or use the CPU device",
        };
        return Err(Error::setup(
            format!("there is no CUDA device {ordinal}: {count} were found"),
            fix,
        ));
    }
    let driver = Driver::recent()?;
    let (context, nvrtc) = thread::scope(|scope| {
        // NVRTC is a large library, and making a context takes long enough to hide its loading.
        let _ = thread::Builder::new().spawn_scoped(scope, Nvrtc::get);
        (CudaContext::new(ordinal), driver.nvrtc())
    });
    nvrtc?;
    context.during("open the GPU")
}

/// A new stream on a GPU.
pub fn open(ordinal: usize) -> Result<Arc<CudaStream>> {
    let context = primary_context(ordinal)?;
    // cudarc would wait for the whole context, on behalf of slices made before its first stream.
    // SAFETY: this wrapper of the context is new, so it has no slices yet.
    let stream = unsafe {
        context.disable_event_tracking();
        let stream = context.new_stream();
        context.enable_event_tracking();
        stream
    };
    stream.during("open the GPU")
}

/// Another program's stream on a GPU.
///
/// # Safety
///
/// The handle is of a stream that outlives the result.
pub unsafe fn wrap(ordinal: usize, handle: u64) -> Result<Arc<CudaStream>> {
    let (context, handle, mut own) = (primary_context(ordinal)?, stream_handle(handle), null_mut());
    // SAFETY: the caller's promise.
    unsafe { sys::cuStreamGetCtx(handle, &mut own) }.during("find the stream's context")?;
    if own != context.cu_ctx() {
        return Err(Error::setup(
            format!("the stream {handle:?} is not of the primary context of GPU {ordinal}"),
            "name the stream's own GPU, or wrap it with cudarc and use `Device::from_cudarc`",
        ));
    }
    // SAFETY: the caller's promise, and it is of that context.
    Ok(unsafe { context.wrap_borrowed_stream(handle) })
}

/// The legacy default stream has two handles, and cudarc knows it by the null one.
pub fn stream_handle(handle: u64) -> sys::CUstream {
    if handle == 1 { null_mut() } else { handle as sys::CUstream }
}

/// A new stream in the same context.
pub fn beside(stream: &CudaStream) -> Result<Arc<CudaStream>> {
    let context = stream.context();
    // cudarc keeps this for the program that shares the context, and its next call would take it.
    let kept = context.check_err();
    // A first stream has to follow the default one. A fork does, without waiting for the context.
    let made = if context.is_in_multi_stream_mode() { context.new_stream() } else { stream.fork() };
    context.record_err(kept);
    made.during("make a stream")
}

/// This needs no context. The driver has started, and is recent.
pub fn describe(ordinal: usize) -> Result<Properties> {
    query(ordinal).during("describe the GPU")
}

fn query(ordinal: usize) -> Result<Properties, DriverError> {
    let gpu = result::device::get(ordinal as i32)?;
    // SAFETY: the driver has just given the handle.
    let get = |name| unsafe { result::device::get_attribute(gpu, name) }.map(|value| value as u32);
    let limits = Limits {
        compute_capability: (
            get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ),
        multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        threads_per_block: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        threads_per_multiprocessor: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
        )?,
        blocks_per_multiprocessor: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
        )?,
        shared_bytes_per_block: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        )? as usize,
        shared_bytes_per_multiprocessor: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
        )? as usize,
        // SAFETY: as above.
        memory_bytes: unsafe { result::device::total_mem(gpu) }?,
    };
    Ok(Properties {
        name: result::device::get_name(gpu)?,
        ordinal: Some(ordinal),
        limits,
        l2_cache_bytes: Some(get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize),
    })
}
