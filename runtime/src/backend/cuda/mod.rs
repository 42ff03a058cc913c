//! The GPU back end: one CUDA stream.

mod capture;
mod context;
mod device_runtime;
mod disassemble;
mod doorbells;
mod driver;
mod early;
mod event;
mod gpu;
mod graph;
mod module;
pub mod nccl;
mod nvrtc;
mod pool;
mod staging;
mod tensor_map;

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};

pub use self::capture::Capture;
use self::capture::{BesideCaptures, Captures};
use self::context::Context;
pub use self::device_runtime::device_runtime;
pub use self::disassemble::{disassemble, disassembler};
use self::driver::During;
pub use self::driver::{Driver, gpu_count};
pub use self::event::GpuEvent;
pub use self::gpu::{describe, open, wrap};
use self::graph::Graph;
use self::module::Module;
pub use self::module::resident_blocks;
pub use self::nvrtc::Nvrtc;
use super::status::{Binding, MappedDoorbell};
use super::tensor_map::TensorLayout;
use super::{
    Address, Backend, Batch, Bytes, Kernel, Limits, Marker, Properties, Step, check_features,
};
use crate::code::{Feature, Program};
use crate::error::{Error, Result};
use crate::lang::tile::tensor_map::Descriptor;

/// The text that NVRTC compiles.
pub fn source(program: &Program) -> String {
    program.source(concat!(include_str!("cuda.h"), include_str!("../status.h")))
}

pub struct Cuda {
    pub stream: Arc<CudaStream>,
    properties: Properties,
    /// The GPU's own limits. Those of the properties may be an older card's.
    own_limits: Limits,
    nvrtc: &'static Nvrtc,
    context: Arc<Context>,
    /// Whether another program has the stream, and so may capture it.
    is_shared: AtomicBool,
    captures: Mutex<Captures>,
}

impl Cuda {
    pub fn of(backend: &dyn Backend) -> Option<&Self> {
        (backend as &dyn Any).downcast_ref()
    }

    pub fn new(stream: Arc<CudaStream>) -> Result<Self> {
        let nvrtc = Driver::recent()?.nvrtc()?;
        let context = stream.context();
        if *stream == *context.per_thread_stream() {
            return Err(Error::setup(
                "the per-thread stream is another stream in each thread, and a device is one queue",
                "give it the default stream, or one that the program has made",
            ));
        }
        enter(&stream)?;
        let properties = describe(context.ordinal())?;
        let (name, (major, minor)) = (&properties.name, properties.limits.compute_capability);
        let unfit =
            |problem| Err(Error::setup(problem, "use another GPU, or set WARPSMITH_DEVICE=cpu"));
        if (major, minor) < Limits::T4.compute_capability {
            return unfit(format!(
                "{name} has compute capability {major}.{minor}, but 7.5 is needed"
            ));
        }
        if !context.has_async_alloc() {
            return unfit(format!(
                "{name} has no stream-ordered memory pools, as some virtual GPUs"
            ));
        }
        let _allowed = BesideCaptures::allow();
        let context = Context::of(context, &properties.limits)?;
        Ok(Self::on(stream, properties, nvrtc, context))
    }

    fn on(
        stream: Arc<CudaStream>,
        properties: Properties,
        nvrtc: &'static Nvrtc,
        context: Arc<Context>,
    ) -> Self {
        Self {
            stream,
            own_limits: properties.limits,
            properties,
            nvrtc,
            context,
            is_shared: false.into(),
            captures: Mutex::default(),
        }
    }

    /// Keeps to what an older card has, and to its shared memory.
    pub fn held_to(mut self, card: &Limits) -> Result<Self> {
        let (own, name) = (self.own_limits, &self.properties.name);
        if card.compute_capability > own.compute_capability {
            let problem =
                format!("{name} is {}, and cannot run what {} does", own.target(), card.target());
            return Err(Error::setup(problem, "use `Device::cpu_with`"));
        }
        let shared_bytes_per_block = own.shared_bytes_per_block.min(card.shared_bytes_per_block);
        self.properties.limits =
            Limits { compute_capability: card.compute_capability, shared_bytes_per_block, ..own };
        Ok(self)
    }

    /// The stream, for a program that may use it in any way.
    pub fn share(&self) -> &Arc<CudaStream> {
        self.is_shared.store(true, Relaxed);
        &self.stream
    }

    /// The same GPU on a new stream.
    fn beside(&self) -> Result<Self> {
        self.refuse_capture("make a stream")?;
        Self::new(gpu::beside(&self.stream)?)?.held_to(self.limits())
    }

    /// The same GPU on a stream that nobody captures, and on which no kernel runs.
    fn aside(&self) -> Result<Arc<Self>> {
        let (properties, context) = (self.properties.clone(), Arc::clone(&self.context));
        let aside = Self::on(context.aside()?, properties, self.nvrtc, context);
        Ok(Arc::new(Self { own_limits: self.own_limits, ..aside }))
    }

    /// Loads a kernel here, to be launched in captures of another's stream.
    pub fn load_for(
        &self,
        captured: &Self,
        program: &'static Program,
        binding: Binding,
    ) -> Result<Box<dyn Kernel>> {
        let module = self.module(program, binding)?.for_captures_of(&captured.stream);
        self.wait().map(|()| Box::new(module) as _)
    }

    fn module(&self, program: &'static Program, binding: Binding) -> Result<Module> {
        check_features(program, self.limits().compute_capability)?;
        let image = self.nvrtc.image(program, self.limits(), &self.own_limits)?;
        self.enter()?;
        let _allowed = BesideCaptures::allow();
        let linked = program.spawns().then(|| device_runtime::link(program, &image)).transpose()?;
        let image = linked.as_deref().unwrap_or(&image);
        let limits = self.nvrtc.compiled_for(self.limits());
        Module::load(&self.stream, &limits, image, program, binding)
    }

    /// Returns once all the streams of the context are empty.
    pub fn wait_for_context(&self) -> Result<()> {
        self.enter()?;
        result::ctx::synchronize().during("finish queued work")
    }

    /// Another program's stream, unless it is this one.
    ///
    /// # Safety
    ///
    /// The handle is of a stream that outlives the result.
    pub unsafe fn other_stream(&self, handle: u64) -> Option<Arc<CudaStream>> {
        let handle = gpu::stream_handle(handle);
        // SAFETY: the caller's promise.
        (handle != self.stream.cu_stream())
            .then(|| unsafe { self.stream.context().wrap_borrowed_stream(handle) })
    }

    fn enter(&self) -> Result<sys::CUstream> {
        enter(&self.stream)
    }
}

/// cudarc's `bind_to_thread` would also take an error that it is keeping for the program that
/// shares the context.
fn make_current(context: &CudaContext) -> Result<()> {
    if result::ctx::get_current().during("select the GPU")? != Some(context.cu_ctx()) {
        // SAFETY: the context is live.
        unsafe { result::ctx::set_current(context.cu_ctx()) }.during("select the GPU")?;
    }
    Ok(())
}

/// The stream's handle, with its context made current.
fn enter(stream: &CudaStream) -> Result<sys::CUstream> {
    make_current(stream.context()).map(|()| stream.cu_stream())
}

fn wait(stream: &CudaStream) -> Result<()> {
    let _allowed = BesideCaptures::allow();
    // SAFETY: the stream is live.
    unsafe { result::stream::synchronize(enter(stream)?) }.during("finish queued work")
}

fn unless_out_of_memory(allocated: Result<Address, DriverError>) -> Result<Option<Address>> {
    match allocated {
        Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
        address => address.map(Some).during("allocate memory"),
    }
}

impl Backend for Cuda {
    fn name(&self) -> &str {
        &self.properties.name
    }

    fn limits(&self) -> &Limits {
        &self.properties.limits
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Address>> {
        if let Some(capture) = self.capture()? {
            return capture.allocate(bytes);
        }
        let _allowed = BesideCaptures::allow();
        // SAFETY: the stream is live, and of the pool's context.
        unless_out_of_memory(unsafe { self.context.pool.allocate(bytes, self.enter()?) })
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        if let Ok(Some(capture)) = self.capture() {
            self.free_after(capture, (address, bytes));
        } else if let Ok(stream) = self.enter() {
            let _allowed = BesideCaptures::allow();
            // SAFETY: the caller gives up the allocation. Only a broken context fails to free it,
            // and the next call reports that.
            let _ = unsafe { self.context.pool.free(address, bytes, stream) };
        }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { result::memset_d8_async(to, 0, bytes, self.enter()?) }.during("clear memory")
    }

    unsafe fn start_upload(&self, to: Address, from: &Bytes) -> Result<()> {
        self.refuse_capture("upload")?;
        // SAFETY: the caller vouches for the range, and keeps `from` until the copy has ended.
        unsafe { result::memcpy_htod_async(to, from, self.enter()?) }.during("upload")
    }

    unsafe fn upload(&self, to: Address, parts: &[&Bytes]) -> Result<()> {
        self.refuse_capture("upload")?;
        let is_staged = self.stages(parts)?;
        // SAFETY: the caller's promise.
        unsafe {
            if is_staged { self.upload_staged(to, parts) } else { self.start_upload(to, parts[0]) }
        }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Address) -> Result<()> {
        if self.stages(&[to])? {
            // SAFETY: the caller vouches for the range.
            return unsafe { self.download_staged(to, from) };
        }
        // SAFETY: the caller vouches for the range, and `to` is borrowed until the copy has ended.
        unsafe { self.start_download(to, from) }?;
        self.wait()
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { result::memcpy_dtod_async(to, from, bytes, self.enter()?) }.during("copy")
    }

    fn load(&self, program: &'static Program, binding: Binding) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(self.module(program, binding)?))
    }

    fn tensor_map(&self, layout: &TensorLayout) -> Result<Descriptor> {
        // The launch then says what the card lacks.
        if !Feature::TensorMaps.is_on(self.limits().compute_capability) {
            return Ok(layout.plain());
        }
        self.enter()?;
        tensor_map::encode(layout)
    }

    fn doorbell(&self) -> Result<MappedDoorbell> {
        self.enter()?;
        let _allowed = BesideCaptures::allow();
        self.context.doorbells.take()
    }

    fn trim(&self) -> Result<()> {
        self.context.pool.trim().during("give back memory")
    }

    fn wait(&self) -> Result<()> {
        self.refuse_capture("wait for the device")?;
        wait(&self.stream).map(|()| self.settle_captures())
    }

    fn sibling(&self) -> Result<Arc<dyn Backend>> {
        Ok(Arc::new(self.beside()?))
    }

    fn spawn_limit(&self) -> Result<usize> {
        self.enter()?;
        device_runtime::spawn_limit()
    }

    fn set_spawn_limit(&self, grids: usize) -> Result<()> {
        self.enter()?;
        device_runtime::set_spawn_limit(grids, &self.properties)
    }

    fn properties(&self) -> Properties {
        self.properties.clone()
    }

    fn mark(&self) -> Result<Marker> {
        self.refuse_capture("record an event")?;
        GpuEvent::record(&self.stream).map(Marker::Gpu)
    }

    fn wait_for(&self, marker: &Marker) -> Result<()> {
        match marker {
            Marker::Passed(_) => Ok(()),
            Marker::Gpu(event) => event.hold_back(&self.stream),
        }
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Option<Address>> {
        self.enter()?;
        let _allowed = BesideCaptures::allow();
        // SAFETY: this only allocates. The memory is not write-combined, which is slow to read.
        let memory = unsafe { result::malloc_host(bytes, sys::CU_MEMHOSTALLOC_PORTABLE) };
        unless_out_of_memory(memory.map(|memory| memory as Address))
    }

    unsafe fn free_pinned(&self, address: Address, _bytes: usize) {
        if self.enter().is_ok() {
            let _allowed = BesideCaptures::allow();
            // SAFETY: the caller gives up the allocation.
            let _ = unsafe { result::free_host(address as _) };
        }
    }

    unsafe fn start_download(&self, to: &mut Bytes, from: Address) -> Result<()> {
        // SAFETY: the caller vouches for the range, and keeps `to` until the copy has ended.
        unsafe { result::memcpy_dtoh_async(to, from, self.enter()?) }.during("download")
    }

    fn batch(&self, steps: &[Step]) -> Result<Option<Box<dyn Batch>>> {
        // In a CUDA graph, children have been seen not to run. And its plain nodes are not cooperative.
        let is_special = |module: &Module| module.spawns || module.is_cooperative;
        let is_apart = |step: &Step| matches!(step, Step::Launch { kernel, .. } if is_special(Module::of(&**kernel)));
        if steps.iter().any(is_apart) {
            return Ok(None);
        }
        self.enter()?;
        Ok(Some(Box::new(Graph::new(&self.stream, steps)?)))
    }
}
