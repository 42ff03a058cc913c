//! A compiled kernel, loaded for one stream.

use std::any::Any;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use cudarc::driver::{CudaStream, DriverError, result};

use super::device_runtime;
use super::driver::During;
use super::early::EarlyLauncher;
use crate::backend::status::Binding;
use crate::backend::{Kernel, Limits, Resources, Shape};
use crate::code::{Feature, Program};
use crate::error::Result;

pub struct Module {
    stream: Arc<CudaStream>,
    /// The stream that it is launched in instead, to be recorded. The graphs then keep it loaded.
    captured: Option<Arc<CudaStream>>,
    module: sys::CUmodule,
    pub function: sys::CUfunction,
    resources: Resources,
    pub spawns: bool,
    /// Whether all its blocks must run at once.
    pub is_cooperative: bool,
    early: Option<EarlyLauncher>,
    /// The source of an upload, which lives until the stream has been waited for.
    binding: Box<Binding>,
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
        program: &Program,
        binding: Binding,
    ) -> Result<Self> {
        const LOAD: &str = "load a kernel";
        let entry = CString::new(&*program.entry).unwrap_or_default();
        let early = EarlyLauncher::of(program, limits)?;
        // SAFETY: `cubin` is NVRTC's output, the handles are that module's, and cuda.h gives
        // `ws_binding` the layout of a `Binding`. Dropping the module waits for its upload.
        unsafe {
            let mut loaded = Self {
                stream: Arc::clone(stream),
                captured: None,
                module: result::module::load_data(cubin.as_ptr().cast()).during(LOAD)?,
                function: null_mut(),
                resources: Resources { static_shared_bytes: 0, local_bytes: 0, max_threads: 0 },
                spawns: program.spawns(),
                is_cooperative: program.uses(Feature::GridBarriers),
                early,
                binding: Box::new(binding),
            };
            loaded.function = result::module::get_function(loaded.module, entry).during(LOAD)?;
            loaded.resources = set_up(loaded.function, limits).during(LOAD)?;
            if loaded.spawns {
                for child in device_runtime::children(loaded.module)? {
                    set_up(child, limits).during(LOAD)?;
                }
            }
            let (mut constant, name) = (0, c"ws_binding".as_ptr());
            sys::cuModuleGetGlobal_v2(&mut constant, null_mut(), loaded.module, name)
                .during(LOAD)?;
            let binding = std::slice::from_ref(&*loaded.binding);
            result::memcpy_htod_async(constant, binding, stream.cu_stream()).during(LOAD)?;
            Ok(loaded)
        }
    }

    /// A graph's kernels do not start early, whoever makes it.
    pub fn for_captures_of(mut self, stream: &Arc<CudaStream>) -> Self {
        (self.captured, self.early) = (Some(Arc::clone(stream)), None);
        self
    }
}

/// Lets a kernel have all the shared memory that there is, and not just 48 KiB.
///
/// # Safety
///
/// The function is loaded in the current context.
unsafe fn set_up(function: sys::CUfunction, limits: &Limits) -> Result<Resources, DriverError> {
    // SAFETY: the caller vouches for the function.
    unsafe {
        let get = |attribute| result::function::get_function_attribute(function, attribute);
        let resources = Resources {
            static_shared_bytes: get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            local_bytes: get(Attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
            max_threads: get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
        };
        result::function::set_function_attribute(
            function,
            Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            (limits.shared_bytes_per_block - resources.static_shared_bytes) as i32,
        )?;
        Ok(resources)
    }
}

impl Kernel for Module {
    fn resources(&self) -> Resources {
        self.resources
    }

    unsafe fn launch(&self, shape: &Shape, arguments: &mut [*mut c_void]) -> Result<()> {
        let stream = self.captured.as_ref().unwrap_or(&self.stream);
        let (function, stream) = (self.function, super::enter(stream)?);
        let (blocks, threads, shared) =
            (shape.blocks.into(), shape.threads.into(), shape.shared_bytes);
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            match self.early {
                _ if self.is_cooperative => result::launch_cooperative_kernel(
                    function, blocks, threads, shared, stream, arguments,
                ),
                Some(early) => early.launch(function, shape, stream, arguments),
                None => result::launch_kernel(function, blocks, threads, shared, stream, arguments),
            }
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
        // A wait would spoil another program's capture, so the module stays loaded then. Waiting fails
        // only in a broken context, which has nothing left to unload.
        if !super::capture::is_captured(&self.stream) && super::wait(&self.stream).is_ok() {
            // SAFETY: none of the module's launches is pending, and no more can follow.
            let _ = unsafe { result::module::unload(self.module) };
        }
    }
}
