//! One run of a grid, whose blocks the cores take in turn.

use std::ffi::c_void;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::thread;

use super::children::SpawnQueue;
use super::compiler::Compiled;
use super::context::Entry;
use super::watchdog::BlockCounts;
use super::{Mode, check, fiber};
use crate::backend::Shape;
use crate::backend::status::{Binding, Status};
use crate::code::{Feature, Program};

/// How many blocks run at once: at least two, so that blocks race on any machine.
static WORKERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 32)));

/// One grid, whose arguments and status block are live.
pub struct Run<'a> {
    pub program: &'static Program,
    pub compiled: &'a Compiled,
    /// Which of the program's kernels it runs.
    pub kernel: usize,
    pub entry: Entry,
    pub spawn_queue: &'a SpawnQueue<'a>,
    pub mode: Mode,
    pub binding: Binding,
    pub shape: &'a Shape,
    pub arguments: &'a [*mut c_void],
    pub next_block: AtomicU64,
    pub block_counts: BlockCounts,
}

// SAFETY: the workers only read the values that `arguments` points to.
unsafe impl Sync for Run<'_> {}

impl Run<'_> {
    pub fn blocks_at_once(&self) -> usize {
        match self.mode {
            Mode::Fast => *WORKERS,
            Mode::Checked => check::BLOCKS_AT_ONCE,
        }
    }

    pub fn block_index(&self, block: u64) -> [u32; 3] {
        index(block, self.shape.blocks)
    }

    pub fn thread_index(&self, rank: usize) -> [u32; 3] {
        index(rank as u64, self.shape.threads)
    }

    pub fn blocks(&self) -> u64 {
        self.shape.blocks.iter().map(|&extent| u64::from(extent)).product()
    }

    pub fn gang_size(&self) -> usize {
        let is_whole = self.program.uses(Feature::GridBarriers);
        if is_whole { self.blocks() as usize } else { self.program.cluster as usize }
    }

    pub fn threads_per_block(&self) -> usize {
        self.shape.threads.iter().product::<u32>() as usize
    }

    pub fn shared_align(&self) -> usize {
        self.program.shared_align.max(16)
    }

    /// With the padding after which dynamic shared memory starts.
    pub fn static_shared_bytes(&self) -> usize {
        self.compiled.static_shared_bytes.next_multiple_of(self.shared_align())
    }

    pub fn shared_bytes(&self) -> usize {
        self.static_shared_bytes()
            + (self.shape.shared_bytes as usize).next_multiple_of(self.shared_align())
    }

    pub fn stack_bytes(&self) -> usize {
        fiber::stack_size(self.compiled.stack_bytes)
    }

    /// What a worker needs: slack for alignment, and for each block its shared memory and its threads' stacks.
    pub fn memory_bytes(&self) -> usize {
        let stacks = self.threads_per_block() * self.stack_bytes();
        self.shared_align() + self.gang_size() * (self.shared_bytes() + stacks)
    }

    pub fn status(&self) -> *mut Status {
        self.binding.status as *mut Status
    }

    fn claim(&self) -> &AtomicU32 {
        // SAFETY: the status block is live, and during a launch the word is only used atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.status()).header.claim) }
    }

    pub fn has_panicked(&self) -> bool {
        self.claim().load(Relaxed) != 0
    }

    /// Whether this is the launch's first panic.
    pub fn claim_panic(&self) -> bool {
        self.claim().swap(1, Relaxed) == 0
    }

    /// The first block of the next gang. They are taken in order, as on a GPU, so that one may wait for those before it.
    pub fn take_gang(&self) -> Option<u64> {
        let block = self.next_block.fetch_add(self.gang_size() as u64, Relaxed);
        (block < self.blocks() && !self.has_panicked()).then_some(block)
    }
}

/// The place of `number` in a box of these `extents`, with `x` varying fastest.
fn index(number: u64, extents: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = extents.map(u64::from);
    [number % width, number / width % height, number / width / height].map(|at| at as u32)
}
