//! Finds the driver and its GPUs, and words its errors.

use std::path::Path;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, CudaStream, DriverError};

use super::Nvrtc;
use crate::backend::Limits;
use crate::error::{Error, Result};

/// Says what a call to the driver was for.
pub trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for Result<T, DriverError> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|error| {
            let words = error.error_string().unwrap_or(c"unknown error").to_string_lossy();
            Error::Driver { action, message: format!("{words} ({:?})", error.0) }
        })
    }
}

impl During<()> for CUresult {
    fn during(self, action: &'static str) -> Result<()> {
        self.result().during(action)
    }
}

/// The number of GPUs. One that cannot be used is an error.
pub fn gpu_count() -> Result<usize> {
    // SAFETY: this only loads the driver's library, whose initialisers are harmless.
    if !unsafe { sys::is_culib_present() } {
        if Path::new("/dev/nvidiactl").exists() {
            return Err(Error::setup(
                "this machine has an NVIDIA GPU, but the driver's libcuda.so was not found",
                "put it on the loader's path, or set WARPSMITH_DEVICE=cpu",
            ));
        }
        return Ok(0);
    }
    match CudaContext::device_count() {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
            Ok(0)
        }
        count => Ok(count.during("start")? as usize),
    }
}

/// A new stream on a GPU.
pub fn open(ordinal: usize) -> Result<Arc<CudaStream>> {
    let count = gpu_count()?;
    if ordinal >= count {
        return Err(Error::setup(
            format!("there is no CUDA device {ordinal}: {count} were found"),
            "check that `nvidia-smi` lists it, or use the CPU device",
        ));
    }
    CudaContext::new(ordinal).and_then(|context| context.new_stream()).during("open the GPU")
}

/// Machine code loads only in a driver of the compiler's major version or a later one.
pub fn check_version(nvrtc: &Nvrtc) -> Result<()> {
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }.during("give its version")?;
    let (driver, (major, minor)) = ((version / 1000, version % 1000 / 10), nvrtc.version());
    if driver.0 < major {
        return Err(Error::setup(
            format!(
                "NVRTC is version {major}.{minor}, but the driver supports only CUDA {}.{}",
                driver.0, driver.1
            ),
            "update the driver, or set WARPSMITH_NVRTC to an NVRTC of the driver's version (13.0 or later)",
        ));
    }
    Ok(())
}

pub fn limits(context: &CudaContext) -> Result<Limits, DriverError> {
    let get = |attribute| context.attribute(attribute).map(|value| value as u32);
    let (major, minor) = context.compute_capability()?;
    Ok(Limits {
        compute_capability: (major as u32, minor as u32),
        multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        threads_per_block: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        shared_bytes_per_block: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        )? as usize,
        shared_bytes_per_multiprocessor: get(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
        )? as usize,
        memory_bytes: context.total_mem()?,
    })
}
