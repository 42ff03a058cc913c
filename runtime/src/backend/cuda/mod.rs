//! The GPU back end: one CUDA stream.

mod disassemble;
mod driver;
mod module;
mod nvrtc;

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent, CUresult};
use cudarc::driver::{CudaStream, DriverError, result};

pub use self::disassemble::disassemble;
use self::driver::During;
pub use self::driver::{gpu_count, open};
use self::module::Module;
pub use self::nvrtc::Nvrtc;
use super::status::{Binding, Doorbell};
use super::{Address, Backend, Kernel, Limits};
use crate::code::Program;
use crate::error::{Error, Result};

/// The text that NVRTC compiles.
pub fn source(program: &Program) -> String {
    program.source(concat!(include_str!("cuda.h"), include_str!("../status.h")))
}

pub struct Cuda {
    pub stream: Arc<CudaStream>,
    name: String,
    limits: Limits,
    nvrtc: &'static Nvrtc,
    pool: sys::CUmemoryPool,
    /// Page-locked, and at the same address for the host and for kernels.
    doorbell: *mut u32,
}

// SAFETY: any thread may use the pool's handle, and the doorbell is only accessed atomically.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`; the driver does its own locking.
unsafe impl Sync for Cuda {}

impl Cuda {
    pub fn new(stream: Arc<CudaStream>) -> Result<Self> {
        let nvrtc = Nvrtc::get()?;
        driver::check_version(nvrtc)?;
        let context = stream.context();
        context.bind_to_thread().during("select the GPU")?;
        let limits = driver::limits(context).during("describe the GPU")?;
        let name = context.name().during("describe the GPU")?;
        if limits.compute_capability < Limits::T4.compute_capability {
            let (major, minor) = limits.compute_capability;
            return Err(Error::setup(
                format!("{name} has compute capability {major}.{minor}, but 7.5 is needed"),
                "use a newer GPU, or set WARPSMITH_DEVICE=cpu",
            ));
        }
        // SAFETY: the device is the context's, the threshold is a `u64` as the driver expects, and
        // the doorbell is written only once it has been allocated.
        unsafe {
            let pool =
                result::device::get_mem_pool(context.cu_device()).during("find its memory pool")?;
            // A pool that keeps freed memory makes scratch space cost microseconds.
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            let mut never = u64::MAX;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut never).cast())
                .during("set up its memory pool")?;
            let doorbell = result::malloc_host(size_of::<u32>(), sys::CU_MEMHOSTALLOC_DEVICEMAP)
                .during("allocate host memory")?
                .cast::<u32>();
            doorbell.write(0);
            Ok(Self { stream, name, limits, nvrtc, pool, doorbell })
        }
    }

    /// The stream's handle, with its context made current.
    fn enter(&self) -> Result<sys::CUstream> {
        self.stream.context().bind_to_thread().during("select the GPU")?;
        Ok(self.stream.cu_stream())
    }
}

impl Backend for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Address>> {
        // SAFETY: the stream is live.
        match unsafe { result::malloc_async(self.enter()?, bytes) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            address => address.map(Some).during("allocate memory"),
        }
    }

    unsafe fn free(&self, address: Address, _bytes: usize) {
        if let Ok(stream) = self.enter() {
            // SAFETY: the caller gives up the allocation. Only a broken context fails to free it,
            // and the next call reports that.
            let _ = unsafe { result::free_async(address, stream) };
        }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { result::memset_d8_async(to, 0, bytes, self.enter()?) }.during("clear memory")
    }

    unsafe fn upload(&self, to: Address, from: &[MaybeUninit<u8>]) -> Result<()> {
        // SAFETY: the caller vouches for the range. The driver is done with pageable memory when it
        // returns, and the caller keeps any other.
        unsafe { result::memcpy_htod_async(to, from, self.enter()?) }.during("upload")
    }

    unsafe fn download(&self, to: &mut [MaybeUninit<u8>], from: Address) -> Result<()> {
        // SAFETY: the caller vouches for the range, and `to` is borrowed until the copy has ended.
        unsafe { result::memcpy_dtoh_async(to, from, self.enter()?) }.during("download")?;
        self.wait()
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { result::memcpy_dtod_async(to, from, bytes, self.enter()?) }.during("copy")
    }

    fn load(&self, program: &'static Program, binding: Binding) -> Result<Box<dyn Kernel>> {
        let code = self.nvrtc.cubin(program, &self.limits.target())?;
        let module = Module::load(&self.stream, &self.limits, &code.cubin, &program.entry, binding);
        Ok(Box::new(module.during("load a kernel")?))
    }

    fn doorbell(&self) -> Doorbell<'_> {
        // SAFETY: the word is aligned, and lives as long as `self`.
        let word = unsafe { AtomicU32::from_ptr(self.doorbell) };
        Doorbell { word, address: self.doorbell as Address }
    }

    fn wait(&self) -> Result<()> {
        self.stream.synchronize().during("finish queued work")
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let context = self.stream.context();
        let event = || context.new_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT));
        let (start, end) = (event().during("make an event")?, event().during("make an event")?);
        start.record(&self.stream).during("record an event")?;
        work()?;
        end.record(&self.stream).and_then(|()| end.synchronize()).during("finish queued work")?;
        let mut milliseconds = 0.0;
        // SAFETY: this is the function's type in cuda.h, and both events have happened. cudarc
        // would call a later version of it, which drivers before 12.8 lack.
        unsafe {
            let elapsed: unsafe extern "C" fn(*mut f32, CUevent, CUevent) -> CUresult =
                *sys::culib().get("cuEventElapsedTime").map_err(|error| Error::Driver {
                    action: "time work",
                    message: error.to_string(),
                })?;
            elapsed(&mut milliseconds, start.cu_event(), end.cu_event()).during("time work")?;
        }
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // Waiting fails only in a broken context, which has nothing left to give back.
        if self.wait().is_ok() {
            // SAFETY: no kernel is left to ring the doorbell, and trimming frees only unused memory.
            unsafe {
                let _ = result::free_host(self.doorbell.cast());
                let _ = result::mem_pool::trim_to(self.pool, 0);
            }
        }
    }
}
