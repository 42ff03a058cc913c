//! Shares out the tasks of a kernel's phases, each of which needs all results of the one before.
//!
//! The tasks of all phases are numbered in order, and blocks claim them by tickets. A block waits only
//! for lower tickets, which running blocks hold. So unlike a barrier across the grid, this does not need
//! all blocks to run at once.

use crate::prelude::*;
use crate::sort::common::stable_scatter::THREADS;
use crate::sort::common::striped::tid;

/// How many tasks have been claimed, and how many finished. Both start at zero.
#[derive(Clone, Copy, DeviceType)]
pub struct Progress {
    claimed: u32,
    /// Keeps the polls of `finished` off the cache line of `claimed`.
    gap: [u32; 31],
    finished: u32,
}

#[device]
impl Progress {
    pub fn reset(&mut self) {
        (self.claimed, self.finished) = (0, 0);
    }
}

/// A ticket on its way. Only one thread has its number.
#[derive(DeviceType)]
pub struct Claim(u32);

#[derive(DeviceType)]
pub struct Tickets<'a> {
    progress: &'a mut Progress,
    /// The first ticket of this phase.
    first: u32,
    /// The tasks that this block has taken in this phase.
    taken: u32,
    held: &'a mut [u32; 1],
}

#[device]
impl<'a> Tickets<'a> {
    /// The block must claim and hold a ticket before it takes each task.
    pub fn new(progress: &'a mut Progress) -> Self {
        Self { progress, first: 0, taken: 0, held: shared::array::<u32, 1>() }
    }

    pub fn claim(&mut self) -> Claim {
        Claim(if tid() == THREADS - 1 { atomic::add(&mut self.progress.claimed, 1) } else { 0 })
    }

    /// A barrier must have passed since the last [`take`](Self::take). Ends with one.
    pub fn hold(&mut self, Claim(ticket): Claim) {
        if tid() == THREADS - 1 {
            self.held[0] = ticket;
        }
        block::sync();
    }

    /// This block's next task, if its ticket is for one of this phase's `tasks`.
    pub fn take(&mut self, tasks: u32) -> Option<u32> {
        let task = self.held[0] - self.first;
        self.taken += (task < tasks) as u32;
        (task < tasks).then_some(task)
    }

    /// Says that this block's tasks of the phase are done. A barrier must have passed since its last write.
    pub fn finish_phase(&mut self) {
        if tid() == 0 && self.taken > 0 {
            atomic::add_release(&mut self.progress.finished, self.taken);
        }
        self.taken = 0;
    }

    /// Waits until all blocks have finished the phase's `tasks`, and then sees what they wrote.
    pub fn await_phase(&mut self, tasks: u32) {
        self.first += tasks;
        if tid() == 0 {
            while atomic::load_acquire(&self.progress.finished) < self.first {}
        }
        block::sync();
    }
}
