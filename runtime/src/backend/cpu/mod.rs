//! The CPU back end: the same text through the system's C++ compiler. Its queue is always empty,
//! because every call does its work before it returns.

mod block;
mod check;
mod children;
mod compiler;
mod context;
pub mod cxx;
mod fault;
mod fiber;
mod gang;
mod grid;
mod loaded;
mod watchdog;

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError};
use std::{env, ptr};

use self::loaded::{Loaded, Workspaces};
use super::cuda::Nvrtc;
use super::status::Binding;
use super::{ALIGNMENT, Address, Backend, Bytes, Kernel, Limits, capability_of, check_features};
use crate::code::Program;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Fast,
    /// Also finds data races and reads of unwritten shared memory.
    Checked,
}

impl Mode {
    pub fn from_environment() -> Result<Self> {
        match &*env::var_os("WARPSMITH_CHECK").unwrap_or_default().to_string_lossy() {
            "" | "0" => Ok(Self::Fast),
            "1" => Ok(Self::Checked),
            other => Err(Error::setup(
                format!("WARPSMITH_CHECK is `{other}`"),
                "set it to `1` for the checking mode, or to `0`",
            )),
        }
    }
}

pub struct Cpu {
    limits: Limits,
    mode: Mode,
    workspaces: Workspaces,
    spawn_limit: Arc<AtomicUsize>,
}

impl Cpu {
    pub fn new(limits: Limits, mode: Mode) -> Self {
        let spawn_limit = Arc::new(children::DEFAULT_LIMIT.into());
        Self { limits, mode, workspaces: Arc::default(), spawn_limit }
    }
}

impl Backend for Cpu {
    fn name(&self) -> &str {
        match self.mode {
            Mode::Fast => "CPU device",
            Mode::Checked => "CPU device (checking)",
        }
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Address>> {
        let layout = Layout::from_size_align(bytes, ALIGNMENT).ok();
        // SAFETY: the layouts that remain are not empty.
        let memory = layout.filter(|_| bytes > 0).map(|layout| unsafe { alloc::alloc(layout) });
        Ok(memory.filter(|memory| !memory.is_null()).map(|memory| memory as Address))
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        // SAFETY: the caller gives up an allocation that was made with this layout.
        unsafe {
            alloc::dealloc(address as *mut u8, Layout::from_size_align_unchecked(bytes, ALIGNMENT))
        }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { ptr::write_bytes(to as *mut u8, 0, bytes) };
        Ok(())
    }

    unsafe fn start_upload(&self, to: Address, from: &Bytes) -> Result<()> {
        // SAFETY: the caller vouches for the range, to which no Rust reference points.
        unsafe { self.copy(to, from.as_ptr() as Address, from.len()) }
    }

    unsafe fn upload(&self, mut to: Address, parts: &[&Bytes]) -> Result<()> {
        for part in parts {
            // SAFETY: the caller vouches for the range.
            unsafe { self.start_upload(to, part) }?;
            to += part.len() as Address;
        }
        Ok(())
    }

    unsafe fn download(&self, to: &mut Bytes, from: Address) -> Result<()> {
        // SAFETY: the caller vouches for the range, to which no Rust reference points.
        unsafe { self.copy(to.as_mut_ptr() as Address, from, to.len()) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, bytes) };
        Ok(())
    }

    fn load(&self, program: &'static Program, binding: Binding) -> Result<Box<dyn Kernel>> {
        check_features(program, self.limits.compute_capability)?;
        let compiled = compiler::compile(program, self.mode)?;
        for (kernel, &bytes) in program.kernels.iter().zip(&compiled.shared_bytes_by_kernel) {
            Limits::check_static_shared(kernel.name, bytes)?;
        }
        // Shows, on a machine without a GPU, that the kernel also compiles for one.
        let targets = env::var("WARPSMITH_CHECK_TARGETS").unwrap_or_default();
        for target in targets.split(',').map(str::trim).filter(|target| !target.is_empty()) {
            if capability_of(target).is_none_or(|card| program.lacks(card).is_none()) {
                Nvrtc::get()?.cubin(program, target)?;
            }
        }
        Ok(Box::new(Loaded {
            program,
            compiled,
            mode: self.mode,
            binding,
            workspaces: self.workspaces.clone(),
            limits: self.limits,
            spawn_limit: self.spawn_limit.clone(),
        }))
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn trim(&self) -> Result<()> {
        self.workspaces.lock().unwrap_or_else(PoisonError::into_inner).clear();
        Ok(())
    }

    fn sibling(&self) -> Result<Arc<dyn Backend>> {
        let spawn_limit = self.spawn_limit.clone();
        Ok(Arc::new(Self { spawn_limit, ..Self::new(self.limits, self.mode) }))
    }

    fn spawn_limit(&self) -> Result<usize> {
        Ok(self.spawn_limit.load(Relaxed))
    }

    fn set_spawn_limit(&self, grids: usize) -> Result<()> {
        self.spawn_limit.store(grids, Relaxed);
        Ok(())
    }
}
