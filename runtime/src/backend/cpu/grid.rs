//! Spreads the blocks of a launch over the cores.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread;

use super::block::{Failure, Scheduler};
use super::compiler::Compiled;
use super::fiber;
use super::watchdog::Census;
use crate::backend::status::{Binding, Status};
use crate::backend::{Kernel, Resources, Shape};
use crate::code::Program;
use crate::error::{Error, Result};

/// How many blocks run at once: at least two, so that blocks race on any machine.
static WORKERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 32)));

/// The workers' stacks and shared memory, kept between launches to spare the page faults.
pub type Workspaces = Arc<Mutex<Vec<Vec<u8>>>>;

pub struct Loaded {
    pub program: &'static Program,
    pub compiled: Arc<Compiled>,
    pub binding: Binding,
    pub workspaces: Workspaces,
}

impl Kernel for Loaded {
    fn resources(&self) -> Resources {
        Resources {
            static_shared_bytes: self.compiled.static_shared_bytes,
            local_bytes: self.compiled.largest_frame,
            max_threads: u32::MAX,
        }
    }

    unsafe fn launch(&self, shape: &Shape, arguments: &mut [*mut c_void]) -> Result<()> {
        let run = &Run {
            program: self.program,
            compiled: &self.compiled,
            binding: self.binding,
            shape,
            arguments,
            next_block: AtomicU64::new(0),
            census: Census::default(),
        };
        let workers = run.blocks().min(*WORKERS as u64) as usize;
        let mut workspaces = self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        workspaces.resize_with(*WORKERS, Vec::new);
        for memory in &mut workspaces[..workers] {
            let bytes = run.memory_bytes();
            memory.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory {
                bytes: bytes as u128,
                place: "the host, for the stacks of a block's threads".into(),
            })?;
        }
        thread::scope(|scope| {
            let (mine, others) = workspaces[..workers].split_at_mut(1);
            for memory in others {
                // The blocks of a worker that cannot start fall to the others.
                let _ = thread::Builder::new().spawn_scoped(scope, || run.work(memory));
            }
            run.work(&mut mine[0]);
        });
        Ok(())
    }
}

/// One launch, whose arguments and status block are live.
pub struct Run<'a> {
    program: &'static Program,
    pub compiled: &'a Compiled,
    pub binding: Binding,
    pub shape: &'a Shape,
    pub arguments: &'a [*mut c_void],
    next_block: AtomicU64,
    pub census: Census,
}

// SAFETY: the workers only read the values that `arguments` points to.
unsafe impl Sync for Run<'_> {}

impl Run<'_> {
    fn blocks(&self) -> u64 {
        self.shape.blocks.iter().map(|&extent| u64::from(extent)).product()
    }

    pub fn threads_per_block(&self) -> usize {
        self.shape.threads.iter().product::<u32>() as usize
    }

    pub fn shared_align(&self) -> usize {
        self.program.shared_align.max(16)
    }

    pub fn padded_shared_bytes(&self) -> usize {
        (self.shape.shared_bytes as usize).next_multiple_of(16)
    }

    pub fn stack_bytes(&self) -> usize {
        fiber::stack_size(self.compiled.stack_bytes)
    }

    /// What a worker needs: slack for alignment, dynamic shared memory, and a stack for each thread.
    pub fn memory_bytes(&self) -> usize {
        let stacks = self.threads_per_block() * self.stack_bytes();
        self.shared_align() + self.padded_shared_bytes() + stacks
    }

    fn status(&self) -> *mut Status {
        self.binding.status as *mut Status
    }

    fn claim(&self) -> &AtomicU32 {
        // SAFETY: the status block is live, and during a launch the word is only used atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.status()).claim) }
    }

    /// Takes blocks in order, as a GPU does, so that one may wait for those before it.
    fn work(&self, memory: &mut Vec<u8>) {
        assert!(memory.capacity() >= self.memory_bytes());
        // SAFETY: the memory is large enough, and borrowed for longer than the scheduler lives.
        let mut scheduler = unsafe { Scheduler::new(self, memory.as_mut_ptr()) };
        let [width, height, _] = self.shape.blocks.map(u64::from);
        self.census.running.fetch_add(1, Relaxed);
        while self.claim().load(Relaxed) == 0 {
            let block = self.next_block.fetch_add(1, Relaxed);
            if block >= self.blocks() {
                break;
            }
            let index = [block % width, block / width % height, block / width / height];
            let index = index.map(|coordinate| coordinate as u32);
            match scheduler.run_block(index) {
                Ok(ready) => scheduler = ready,
                Err(failure) => {
                    self.report(index, failure);
                    break;
                }
            }
        }
        self.census.running.fetch_sub(1, Relaxed);
    }

    /// Turns what would hang a GPU into a panic.
    fn report(&self, block: [u32; 3], failure: Failure) {
        let (thread, site, text) = match failure {
            Failure::Panicked => return,
            Failure::Diverged([one, other]) => {
                let place = self.program.location(other.site).unwrap_or(self.program.defined_at);
                let [x, y, z] = other.thread;
                let text = format!(
                    "divergent barrier or warp operation: this thread waits here, while thread \
                     ({x}, {y}, {z}) waits at {}:{}:{}",
                    place.file, place.line, place.column
                );
                (one.thread, one.site, text)
            }
            Failure::Stuck(thread) => {
                let text = format!(
                    "deadlock: every running thread waits for a write that none of them will make \
                     (this device runs {} blocks at a time, in order)",
                    *WORKERS
                );
                (thread, u32::MAX, text)
            }
        };
        if self.claim().swap(1, Relaxed) == 0 {
            // SAFETY: the claim makes the record ours, and the doorbell lives as long as the block.
            unsafe {
                let record = &mut (*self.status()).panic;
                (record.kernel, record.site) = (self.binding.kernel as u32, site);
                (record.block, record.thread) = (block, thread);
                record.set_built_in_message(&text);
                AtomicU32::from_ptr((*self.status()).doorbell as *mut u32).store(1, Relaxed);
            }
        }
    }
}
