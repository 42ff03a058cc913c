//! A kernel on a CPU device. A launch runs its grid, and then those that it spawned.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::children::SpawnQueue;
use super::compiler::Compiled;
use super::gang::Gang;
use super::grid::Run;
use super::watchdog::BlockCounts;
use super::{Mode, check};
use crate::backend::status::{Binding, Status, TAG_BITS};
use crate::backend::{Kernel, Limits, Resources, Shape};
use crate::code::Program;
use crate::error::{Error, Result};

/// The workers' stacks and shared memory, kept between launches to spare the page faults.
pub type Workspaces = Arc<Mutex<Vec<Vec<u8>>>>;

pub struct Loaded {
    pub program: &'static Program,
    pub compiled: Arc<Compiled>,
    pub mode: Mode,
    pub binding: Binding,
    pub workspaces: Workspaces,
    pub limits: Limits,
    pub spawn_limit: Arc<AtomicUsize>,
}

impl Kernel for Loaded {
    fn resources(&self) -> Resources {
        Resources {
            static_shared_bytes: self.compiled.shared_bytes_by_kernel[0],
            local_bytes: self.compiled.largest_frame,
            max_threads: u32::MAX,
        }
    }

    unsafe fn launch(&self, shape: &Shape, arguments: &mut [*mut c_void]) -> Result<()> {
        let status = self.binding.status as *mut Status;
        // SAFETY: the status block is live, and no other launch runs.
        unsafe {
            (*status).header.launches += 1 << TAG_BITS;
            self.run(shape, arguments).inspect_err(|_| (*status).header.launches -= 1 << TAG_BITS)
        }
    }
}

impl Loaded {
    fn run(&self, shape: &Shape, arguments: &[*mut c_void]) -> Result<()> {
        let spawn_queue = &SpawnQueue::new(self);
        let run = |kernel, entry, shape: &Shape, arguments: &[*mut c_void]| {
            let run = Run {
                program: self.program,
                compiled: &self.compiled,
                kernel,
                entry,
                mode: self.mode,
                binding: self.binding,
                shape,
                arguments,
                spawn_queue,
                next_block: AtomicU64::new(0),
                block_counts: BlockCounts::default(),
            };
            self.run_grid(&run).map(|()| !run.has_panicked())
        };
        if run(0, self.compiled.entry, shape, arguments)? && self.program.spawns() {
            spawn_queue.run_all(|child| {
                let arguments = [child.arguments.as_ptr().cast_mut().cast()];
                run(child.kernel, child.entry, &child.shape, &arguments)
            })?;
        }
        Ok(())
    }

    fn run_grid(&self, run: &Run<'_>) -> Result<()> {
        let workers =
            (run.blocks() / run.gang_size() as u64).min(run.blocks_at_once() as u64) as usize;
        let mut workspaces = self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        workspaces.resize_with(run.blocks_at_once(), Vec::new);
        for memory in &mut workspaces[..workers] {
            let bytes = run.memory_bytes();
            memory.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory {
                bytes: bytes as u128,
                place: "the host, for the stacks of a block's threads".into(),
            })?;
        }
        if self.mode == Mode::Checked {
            return check::run(run, &mut workspaces[..workers]);
        }
        thread::scope(|scope| {
            let (mine, others) = workspaces[..workers].split_at_mut(1);
            for memory in others {
                // The blocks of a worker that cannot start fall to the others.
                let _ = thread::Builder::new()
                    .spawn_scoped(scope, || Gang::new(run, memory, &[]).work());
            }
            Gang::new(run, &mut mine[0], &[]).work();
        });
        Ok(())
    }
}
