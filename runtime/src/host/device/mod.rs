//! A GPU or the CPU, as one ordered queue of work.

pub mod budget;
pub mod event;
pub mod queue;
mod streams;
pub mod transaction;

use std::any::TypeId;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Instant;
use std::{env, fmt};

use tracing::trace;

use crate::backend::cpu::{Cpu, Mode};
use crate::backend::cuda::{self, Cuda};
use crate::backend::{Backend, Kernel, Limits, OnceMap, Properties};
use crate::code::Program;
use crate::error::{Error, Result};
use crate::host::device::budget::Budget;
use crate::host::device::queue::{Queue, Role};
use crate::host::graph::recording;
use crate::host::inspect::dump::dump;
use crate::host::interop::Allocator;
use crate::host::memory::stamped::Stamped;

/// A place to keep data and run kernels: a stream on a GPU, or the CPU.
///
/// Work runs in the order in which it was given, and a GPU runs it in the background. The
/// *synchronising* calls, [`sync`](Self::sync), [`time`](Self::time) and
/// [`to_vec`](crate::Slice::to_vec), wait for it, print what kernels printed, and return a
/// kernel's panic. Clones are the same device, and compare equal.
///
/// ```
/// let dev = warpsmith::Device::auto()?;
/// let numbers = dev.upload(&[1, 2, 3])?;
/// assert_eq!(numbers.slice(1..).to_vec()?, [2, 3]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

/// A device that this does not keep alive.
pub(in crate::host) struct WeakDevice(Weak<Shared>);

impl WeakDevice {
    pub fn upgrade(&self) -> Option<Device> {
        self.0.upgrade().map(Device)
    }
}

struct Shared {
    queue: Arc<Queue>,
    /// By the address of the program.
    kernels: OnceMap<(usize, Role), Arc<dyn Kernel>>,
    /// The closures that have had a dry run.
    prepared: OnceMap<TypeId, ()>,
    budget: Arc<Budget>,
    allocator: OnceLock<Arc<dyn Allocator>>,
    stamped: Mutex<Option<Stamped>>,
    backend: Arc<dyn Backend>,
}

impl Device {
    /// GPU 0, or the CPU if there is no GPU. The environment variable `WARPSMITH_DEVICE` overrides
    /// that with `cpu`, `cuda` or `cuda:N`, or with `cpu:sm_75` for the CPU with the [`Limits`] of
    /// such a card. With `WARPSMITH_CHECK=1` it is always the CPU, [checking](Self::cpu_checked).
    ///
    /// # Errors
    ///
    /// If there is a GPU that cannot be used, or a variable has any other value, or the two
    /// contradict each other.
    pub fn auto() -> Result<Self> {
        let choice = env::var_os("WARPSMITH_DEVICE").unwrap_or_default();
        let checked = Mode::from_environment()? == Mode::Checked;
        match &*choice.to_string_lossy() {
            "" if checked || cuda::gpu_count()? == 0 => Self::cpu(),
            gpu if checked && gpu.starts_with("cuda") => Err(Error::setup(
                format!("WARPSMITH_DEVICE is `{gpu}`, but WARPSMITH_CHECK asks for the CPU device"),
                "unset one of them",
            )),
            "" | "cuda" => Self::cuda(0),
            "cpu" => Self::cpu(),
            other => Self::named(other),
        }
    }

    fn named(name: &str) -> Result<Self> {
        if let Some(Ok(ordinal)) = name.strip_prefix("cuda:").map(str::parse) {
            return Self::cuda(ordinal);
        }
        let cpus = Limits::CARDS.map(|card| format!("cpu:{}", card.target()));
        match cpus.iter().position(|cpu| cpu == name) {
            Some(card) => Self::cpu_with(Limits::CARDS[card]),
            None => Err(Error::setup(
                format!("WARPSMITH_DEVICE is `{name}`, which names no device"),
                format!("set it to `cuda`, `cuda:N`, `cpu` or one of `{}`", cpus.join("`, `")),
            )),
        }
    }

    /// A new stream on a GPU.
    ///
    /// # Errors
    ///
    /// If the GPU, its driver or NVRTC is missing or too old.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Self::new(Arc::new(Cuda::new(cuda::open(ordinal)?)?))
    }

    /// A GPU that acts as an older card, to test what runs there. It has only that card's features and shared
    /// memory, and runs its PTX.
    ///
    /// # Errors
    ///
    /// Those of [`cuda`](Self::cuda), and if the card is newer than the GPU.
    pub fn cuda_with(ordinal: usize, card: Limits) -> Result<Self> {
        Self::new(Arc::new(Cuda::new(cuda::open(ordinal)?)?.held_to(&card)?))
    }

    /// The number of GPUs, which is zero without a driver.
    ///
    /// # Errors
    ///
    /// If there is a driver that does not start.
    pub fn cuda_count() -> Result<usize> {
        cuda::gpu_count()
    }

    /// The CPU, with the limits of an H100. Its first launch of a kernel needs a C++ compiler.
    /// `WARPSMITH_CHECK=1` turns on its [checking mode](Self::cpu_checked).
    ///
    /// # Errors
    ///
    /// If the host is out of memory, or that variable is neither `0` nor `1`.
    pub fn cpu() -> Result<Self> {
        Self::cpu_with(Limits::H100)
    }

    /// The CPU, with the limits of some card.
    ///
    /// # Errors
    ///
    /// As for [`cpu`](Self::cpu).
    pub fn cpu_with(limits: Limits) -> Result<Self> {
        Self::new(Arc::new(Cpu::new(limits, Mode::from_environment()?)))
    }

    /// The CPU in its checking mode, which is much slower. A data race, a read of unwritten shared
    /// memory, a divergent barrier or a deadlock is then an [`Error::Panic`] that names the Rust
    /// lines and the threads involved.
    ///
    /// # Errors
    ///
    /// If the host is out of memory.
    pub fn cpu_checked() -> Result<Self> {
        Self::cpu_checked_with(Limits::H100)
    }

    /// The CPU in its [checking mode](Self::cpu_checked), with the limits of some card.
    ///
    /// # Errors
    ///
    /// If the host is out of memory.
    pub fn cpu_checked_with(limits: Limits) -> Result<Self> {
        Self::new(Arc::new(Cpu::new(limits, Mode::Checked)))
    }

    pub(in crate::host) fn new(backend: Arc<dyn Backend>) -> Result<Self> {
        Self::with_budget(backend, Arc::default())
    }

    pub(in crate::host) fn with_budget(
        backend: Arc<dyn Backend>,
        budget: Arc<Budget>,
    ) -> Result<Self> {
        let queue = Queue::new(backend.clone())?;
        Ok(Self(Arc::new(Shared {
            queue,
            kernels: OnceMap::new(),
            prepared: OnceMap::new(),
            budget,
            allocator: OnceLock::new(),
            stamped: Mutex::default(),
            backend,
        })))
    }

    /// The GPU's name, "CPU device" or "CPU device (checking)".
    pub fn name(&self) -> &str {
        self.backend().name()
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.as_cuda().is_some()
    }

    /// The number of its GPU.
    #[cfg(any(feature = "candle", feature = "dlpack"))]
    pub(crate) fn ordinal(&self) -> Option<usize> {
        self.as_cuda().map(|cuda| cuda.stream.context().ordinal())
    }

    /// What this device allows.
    pub fn limits(&self) -> &Limits {
        self.backend().limits()
    }

    /// What this device is.
    pub fn properties(&self) -> Properties {
        self.backend().properties()
    }

    /// Waits until all work given so far is done.
    ///
    /// # Errors
    ///
    /// [`Error::Panic`] if a kernel panicked, or [`Error::Skipped`] if another thread got that
    /// error and the panic also stopped work of this thread. Later work runs again.
    pub fn sync(&self) -> Result<()> {
        recording::refuse(self, "wait for the device")?;
        // Other threads can go on launching during this wait, which is usually the only one.
        let point = self.queue().point();
        self.backend().wait()?;
        self.queue().check_caller(&point)
    }

    /// Returns a panic that has happened already, as [`sync`](Self::sync) would. It waits only if a kernel
    /// has panicked or printed, and does nothing during a capture.
    ///
    /// # Errors
    ///
    /// Those of `sync`.
    pub fn poll(&self) -> Result<()> {
        if self.queue().has_news() && !self.is_captured() { self.sync() } else { Ok(()) }
    }

    /// Whether the work that this thread gives now is recorded, and not run: by [`capture`](Self::capture), or by
    /// another program that shares the stream.
    pub fn is_captured(&self) -> bool {
        recording::is_on(self) || self.as_cuda().is_some_and(Cuda::is_captured)
    }

    pub(in crate::host) fn budget(&self) -> &Arc<Budget> {
        &self.0.budget
    }

    pub(in crate::host) fn allocator(&self) -> &OnceLock<Arc<dyn Allocator>> {
        &self.0.allocator
    }

    pub(in crate::host) fn downgrade(&self) -> WeakDevice {
        WeakDevice(Arc::downgrade(&self.0))
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    pub(in crate::host) fn shared_backend(&self) -> Arc<dyn Backend> {
        Arc::clone(&self.0.backend)
    }

    pub(in crate::host) fn stamped(&self) -> &Mutex<Option<Stamped>> {
        &self.0.stamped
    }

    pub(crate) fn as_cuda(&self) -> Option<&Cuda> {
        Cuda::of(self.backend())
    }

    pub(in crate::host) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    pub(in crate::host) fn prepared(&self) -> &OnceMap<TypeId, ()> {
        &self.0.prepared
    }

    pub(in crate::host) fn kernel(
        &self,
        program: &'static Program,
        role: Role,
    ) -> Result<&Arc<dyn Kernel>> {
        let key = (std::ptr::from_ref(program).addr(), role);
        self.0.kernels.get_or_make(key, || {
            dump(program, self.limits())?;
            let (start, kernel) = (Instant::now(), self.queue().load(program, role)?);
            trace!(target: "warpsmith", kernel = program.name, elapsed = ?start.elapsed(), "loaded");
            Ok(kernel.into())
        })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

// The queue and the caches are consistent wherever a panic can leave them.
impl std::panic::UnwindSafe for Device {}
impl std::panic::RefUnwindSafe for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
