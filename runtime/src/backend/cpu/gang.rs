//! Blocks that must run at once, which one thread of the operating system steps in turn.
//!
//! A *gang* is a cluster, or the whole grid if that has a barrier. Most have one block.

use super::block::{Failure, Scheduler, State, Waiter};
use super::check::Checker;
use super::context::Stop;
use super::fault::Fault;
use super::grid::Run;
use super::watchdog::Watchdog;

/// Runs one gang after another.
pub struct Gang<'a> {
    run: &'a Run<'a>,
    pub blocks: Vec<Scheduler<'a>>,
    watchdog: Watchdog<'a>,
}

impl<'a> Gang<'a> {
    /// There is a checker for each block, or none.
    pub fn new(run: &'a Run<'a>, memory: &'a mut Vec<u8>, checkers: &'a [Checker<'a>]) -> Self {
        assert!(memory.capacity() >= run.memory_bytes());
        let memory = memory.as_mut_ptr();
        let shared = memory.wrapping_add(memory.align_offset(run.shared_align()));
        let stacks = shared.wrapping_add(run.gang_size() * run.shared_bytes());
        let block = |block: usize| {
            let shared = shared.wrapping_add(block * run.shared_bytes());
            let stacks = stacks.wrapping_add(block * run.threads_per_block() * run.stack_bytes());
            // SAFETY: each has its own parts of the memory, which is borrowed for as long as they live.
            unsafe { Scheduler::new(run, shared, stacks, checkers.get(block)) }
        };
        let blocks = (0..run.gang_size()).map(block).collect();
        Self { run, blocks, watchdog: Watchdog::new(&run.block_counts) }
    }

    /// Takes the next blocks of the grid, and gives whether there were any.
    pub fn start(&mut self) -> bool {
        let Some(first) = self.run.take_gang() else { return false };
        self.blocks.iter_mut().zip(first..).for_each(|(block, number)| block.start(number));
        for cluster in self.blocks.chunks(self.run.program.cluster as usize) {
            let memory = cluster[0].shared;
            let memory =
                std::ptr::slice_from_raw_parts_mut(memory.cast(), cluster.len() * memory.len());
            let checkers =
                cluster.iter().filter_map(|block| Some((block.checker?, block.block as u32)));
            // SAFETY: a cluster's shared memory is in one piece, and only its blocks use that.
            unsafe { Checker::start_cluster(checkers, memory) };
        }
        self.watchdog.start_block();
        true
    }

    /// Runs each block until it passes a barrier or polls. Gives whether all have finished, or the
    /// failure of the block with some number.
    ///
    /// # Safety
    ///
    /// No step has failed before.
    pub unsafe fn step(&mut self) -> Result<bool, (Failure, u64)> {
        let (mut poller, mut all_poll) = (None, true);
        for block in self.blocks.iter_mut().filter(|block| matches!(block.state, State::Running)) {
            // SAFETY: the caller's promise.
            unsafe { block.step(&mut self.watchdog) }.map_err(|failure| (failure, block.block))?;
            all_poll &= block.poller.is_some();
            poller = poller.or(block.poller.zip(Some(block.block)));
        }
        if let Some((rank, block)) = poller.filter(|_| all_poll && self.watchdog.is_stuck()) {
            return Err((Failure::Stuck(rank), block));
        }
        for cluster in self.blocks.chunks_mut(self.run.program.cluster as usize) {
            pass_barrier(cluster, Stop::Cluster);
        }
        pass_barrier(&mut self.blocks, Stop::Grid);
        if self.blocks.iter().any(|block| matches!(block.state, State::Running)) {
            return Ok(false);
        }
        let waiter = |why| {
            self.blocks.iter().find_map(|block| match block.state {
                State::Waiting(at) if at.why == why => {
                    Some((Waiter { rank: 0, site: at.site }, block.block))
                }
                _ => None,
            })
        };
        match waiter(Stop::Cluster).zip(waiter(Stop::Grid)) {
            Some(((one, block), (other, _))) => Err((Failure::Diverged([one, other]), block)),
            None => Ok(true),
        }
    }

    /// Runs gangs until the grid has none left, or something has panicked.
    pub fn work(mut self) {
        let run = self.run;
        while self.start() {
            loop {
                // SAFETY: the first failure ends the work.
                match unsafe { self.step() } {
                    Ok(true) => break,
                    // Its threads may be waiting, between barriers, for a block that has panicked.
                    Ok(false) if run.has_panicked() => return,
                    Ok(false) => {}
                    Err((failure, block)) => {
                        if let Some(fault) = Fault::of(failure, run.block_index(block), run)
                            && run.claim_panic()
                        {
                            // SAFETY: the claim makes the record ours.
                            unsafe { fault.record(run) };
                        }
                        return;
                    }
                }
            }
        }
    }
}

/// Lets the blocks go on, if all that have not finished wait at this kind of barrier.
fn pass_barrier(blocks: &mut [Scheduler<'_>], barrier: Stop) {
    let waits =
        |block: &Scheduler<'_>| matches!(block.state, State::Waiting(at) if at.why == barrier);
    let is_ready = |block: &Scheduler<'_>| waits(block) || matches!(block.state, State::Finished);
    if blocks.iter().any(waits) && blocks.iter().all(is_ready) {
        let waiting = blocks.iter().filter(|block| waits(block));
        Checker::sync_blocks(&Vec::from_iter(waiting.filter_map(|block| block.checker)));
        blocks
            .iter_mut()
            .filter(|block| waits(block))
            .for_each(|block| block.state = State::Running);
    }
}
