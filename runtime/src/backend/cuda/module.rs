//! A compiled kernel, loaded for one stream.

use std::any::Any;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use cudarc::driver::{CudaStream, DriverError, result};

use super::driver::During;
use crate::backend::status::Binding;
use crate::backend::{Kernel, Limits, Resources, Shape};
use crate::error::Result;

pub struct Module {
    stream: Arc<CudaStream>,
    module: sys::CUmodule,
    pub function: sys::CUfunction,
    resources: Resources,
}

// SAFETY: any thread may use the driver's handles once it has made their context current.
unsafe impl Send for Module {}
// SAFETY: as for `Send`; the driver does its own locking.
unsafe impl Sync for Module {}

impl Module {
    pub fn of(kernel: &dyn Kernel) -> &Self {
        (kernel as &dyn Any).downcast_ref().expect("a GPU loaded the kernel")
    }

    /// The stream's context is current.
    pub fn load(
        stream: &Arc<CudaStream>,
        limits: &Limits,
        cubin: &[u8],
        entry: &str,
        binding: Binding,
    ) -> Result<Self, DriverError> {
        let entry = CString::new(entry).unwrap_or_default();
        // SAFETY: `cubin` is NVRTC's output, the handles are that module's, and cuda.h gives
        // `ws_binding` the layout of a `Binding`, which the driver copies before it returns.
        unsafe {
            let mut loaded = Self {
                stream: Arc::clone(stream),
                module: result::module::load_data(cubin.as_ptr().cast())?,
                function: null_mut(),
                resources: Resources { static_shared_bytes: 0, local_bytes: 0, max_threads: 0 },
            };
            let function = result::module::get_function(loaded.module, entry)?;
            let get = |attribute| result::function::get_function_attribute(function, attribute);
            loaded.function = function;
            loaded.resources = Resources {
                static_shared_bytes: get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
                local_bytes: get(Attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
                max_threads: get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
            };
            // Without this a launch gets 48 KiB at most.
            result::function::set_function_attribute(
                function,
                Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                (limits.shared_bytes_per_block - loaded.resources.static_shared_bytes) as i32,
            )?;
            let (mut constant, name) = (0, c"ws_binding".as_ptr());
            sys::cuModuleGetGlobal_v2(&mut constant, null_mut(), loaded.module, name).result()?;
            result::memcpy_htod_async(constant, &[binding], stream.cu_stream())?;
            Ok(loaded)
        }
    }
}

impl Kernel for Module {
    fn resources(&self) -> Resources {
        self.resources
    }

    unsafe fn launch(&self, shape: &Shape, arguments: &mut [*mut c_void]) -> Result<()> {
        let Shape { blocks, threads, shared_bytes } = *shape;
        let (blocks, threads, stream) =
            (blocks.into(), threads.into(), super::enter(&self.stream)?);
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            result::launch_kernel(self.function, blocks, threads, shared_bytes, stream, arguments)
        }
        .during("launch a kernel")
    }
}

/// How many blocks of a GPU's kernel fit on a multiprocessor.
pub fn resident_blocks(kernel: &dyn Kernel, shape: &Shape) -> Result<u32> {
    let (module, threads) = (Module::of(kernel), shape.threads.iter().product::<u32>() as i32);
    super::enter(&module.stream)?;
    // SAFETY: the function is loaded.
    let blocks = unsafe {
        result::occupancy::max_active_block_per_multiprocessor(
            module.function,
            threads,
            shape.shared_bytes as usize,
        )
    };
    blocks.map(|blocks| blocks as u32).during("work out the occupancy")
}

impl Drop for Module {
    fn drop(&mut self) {
        // Waiting fails only in a broken context, which has nothing left to unload.
        if super::wait(&self.stream).is_ok() {
            // SAFETY: none of the module's launches is pending, and no more can follow.
            let _ = unsafe { result::module::unload(self.module) };
        }
    }
}
