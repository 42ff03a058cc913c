//! Runs the threads of a block in turn, and lets them meet at barriers and warp operations.

use std::ptr::null;

use super::check::Checker;
use super::children::SpawnQueue;
use super::context::{Call, Checking, Context, Meeting, Stop, WARP};
use super::fiber::{self, Fiber, Stopped};
use super::grid::Run;
use super::watchdog::Watchdog;

const WARPGROUP: usize = 4 * WARP;

#[derive(Clone, Copy)]
pub enum State {
    Running,
    /// Its threads are at a barrier of the cluster or the grid.
    Waiting(Stopped),
    Finished,
}

/// Why a block did not finish.
pub enum Failure {
    /// Some thread of the launch has panicked.
    Panicked,
    /// Two threads wait for each other in different places, or in different calls of a function.
    Diverged([Waiter; 2]),
    /// The thread of this rank spins, and no running thread will release it.
    Stuck(usize),
}

pub struct Waiter {
    pub rank: usize,
    pub site: u32,
}

struct Thread {
    index: [u32; 3],
    /// `None` while it can run.
    stopped: Option<Stopped>,
    /// Only a thread that has started and not returned has one.
    fiber: Option<usize>,
    call: *const Call,
}

/// The calls that a waiting thread is in, from the innermost outwards, by their sites and numbers.
fn calls(mut call: *const Call) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        // SAFETY: a thread's calls lie on its stack, which stays as it is while the thread waits.
        let Call { outer, site, number } = unsafe { call.as_ref()? };
        call = *outer;
        Some((*site, *number))
    })
}

/// Runs one block after another, on one thread of the operating system.
pub struct Scheduler<'a> {
    run: &'a Run<'a>,
    /// Compiled code keeps this pointer, so it is never turned into a reference.
    context: *mut Context,
    pub checker: Option<&'a Checker<'a>>,
    pub shared: *mut [u8],
    stacks: *mut u8,
    /// The block's number.
    pub block: u64,
    pub state: State,
    /// The rank of a thread that polled in the last step.
    pub poller: Option<usize>,
    threads: Vec<Thread>,
    meetings: Vec<Meeting>,
    fibers: Vec<Fiber>,
    idle: Vec<usize>,
}

impl<'a> Scheduler<'a> {
    /// # Safety
    ///
    /// `shared` and `stacks` have room for a block of the run, outlive the scheduler, and are no other's.
    pub unsafe fn new(
        run: &'a Run<'a>,
        shared: *mut u8,
        stacks: *mut u8,
        checker: Option<&'a Checker<'a>>,
    ) -> Self {
        let threads: Vec<_> = (0..run.threads_per_block())
            .map(|rank| Thread {
                index: run.thread_index(rank),
                stopped: None,
                fiber: None,
                call: null(),
            })
            .collect();
        let context = Box::new(Context {
            binding: run.binding,
            thread_idx: [0; 3],
            block_idx: [0; 3],
            block_dim: run.shape.threads,
            grid_dim: run.shape.blocks,
            rank: 0,
            shared_bytes: run.shape.shared_bytes,
            shared_stride: run.shared_bytes(),
            static_shared: shared,
            dynamic_shared: shared.wrapping_add(run.static_shared_bytes()),
            meeting: null(),
            call: null(),
            barrier_count: 0,
            polls: 0,
            iterations: 0,
            polls_at_last_pause: 0,
            stack_top: 0,
            yielder: null(),
            suspend: fiber::suspend,
            checking: Checking {
                checker: checker.map_or(null(), |checker| std::ptr::from_ref(checker).cast()),
                note: Checker::note,
                stacks,
                stacks_bytes: threads.len() * run.stack_bytes(),
                writes: 0,
            },
            spawn_queue: std::ptr::from_ref(run.spawn_queue).cast(),
            spawn: SpawnQueue::spawn,
        });
        Self {
            run,
            context: Box::into_raw(context),
            checker,
            shared: std::ptr::slice_from_raw_parts_mut(shared, run.shared_bytes()),
            stacks,
            block: 0,
            state: State::Finished,
            poller: None,
            meetings: vec![Meeting::default(); threads.len().div_ceil(WARP)],
            threads,
            fibers: Vec::new(),
            idle: Vec::new(),
        }
    }

    /// Begins the block with this number, after the last one has finished.
    pub fn start(&mut self, block: u64) {
        // SAFETY: the context is live, and no fiber is running.
        unsafe { (*self.context).block_idx = self.run.block_index(block) };
        (self.block, self.state) = (block, State::Running);
        for thread in &mut self.threads {
            thread.stopped = None;
        }
    }

    /// Runs the block's threads until they pass a barrier or poll.
    ///
    /// # Safety
    ///
    /// No step has failed before: the fibers that were in use then are abandoned.
    pub unsafe fn step(&mut self, watchdog: &mut Watchdog<'_>) -> Result<(), Failure> {
        self.poller = None;
        for group in 0..self.threads.len().div_ceil(WARPGROUP) {
            self.poller = self.poller.or(self.run_warpgroup(group, watchdog)?);
        }
        if self.poller.is_some() { Ok(()) } else { self.pass_barrier() }
    }

    /// Runs four warps until they wait for the block or poll. Gives the rank of a thread that polls.
    fn run_warpgroup(
        &mut self,
        group: usize,
        watchdog: &mut Watchdog<'_>,
    ) -> Result<Option<usize>, Failure> {
        let ranks = group * WARPGROUP..self.threads.len().min((group + 1) * WARPGROUP);
        let warps = ranks.start / WARP..ranks.end.div_ceil(WARP);
        loop {
            let mut poller = None;
            for warp in warps.clone() {
                poller = poller.or(self.run_warp(warp, watchdog)?);
            }
            let threads = &mut self.threads[ranks.clone()];
            let meets =
                |thread: &Thread| thread.stopped.is_some_and(|at| at.why == Stop::Warpgroup);
            if poller.is_some() || !threads.iter().any(meets) {
                return Ok(poller);
            }
            let (mut present, mut syncs) = (0, false);
            release(threads, ranks.start, |_, value| (present, syncs) = (present + 1, value == 1))?;
            self.meetings[warps.clone()].iter_mut().for_each(|meeting| meeting.present = present);
            if let Some(checker) = self.checker.filter(|_| syncs) {
                checker.sync_warps(warps.clone());
            }
        }
    }

    /// Runs a warp until its lanes wait for the block or poll. Gives the rank of one that polls.
    fn run_warp(
        &mut self,
        warp: usize,
        watchdog: &mut Watchdog<'_>,
    ) -> Result<Option<usize>, Failure> {
        let ranks = warp * WARP..self.threads.len().min((warp + 1) * WARP);
        loop {
            let (mut poller, mut meets, mut syncs) = (None, false, false);
            for rank in ranks.clone() {
                let stopped = match self.threads[rank].stopped {
                    Some(stopped) => stopped,
                    None => self.resume(rank, watchdog.is_watching()),
                };
                match stopped.why {
                    Stop::Exit => return Err(Failure::Panicked),
                    Stop::Poll => {
                        watchdog.saw(stopped.value);
                        poller = poller.or(Some(rank));
                        continue;
                    }
                    Stop::Warp => meets = true,
                    Stop::WarpSync => (meets, syncs) = (true, true),
                    _ => {}
                }
                self.threads[rank].stopped = Some(stopped);
            }
            if poller.is_some() || !meets {
                return Ok(poller);
            }
            let meeting = &mut self.meetings[warp];
            meeting.present = 0;
            release(&mut self.threads[ranks.clone()], ranks.start, |lane, value| {
                meeting.values[lane] = value;
                meeting.present |= 1 << lane;
            })?;
            if let Some(checker) = self.checker.filter(|_| syncs) {
                checker.sync_warps(warp..warp + 1);
            }
        }
    }

    fn pass_barrier(&mut self) -> Result<(), Failure> {
        let mut count = 0;
        self.state = match release(&mut self.threads, 0, |_, value| count += value as u32)? {
            None => State::Finished,
            Some(at) if at.why == Stop::Barrier => State::Running,
            Some(at) => State::Waiting(at),
        };
        // SAFETY: the context is live, and no fiber is running.
        unsafe { (*self.context).barrier_count = count };
        if let Some(checker) = self.checker {
            checker.pass_barrier();
        }
        Ok(())
    }

    fn resume(&mut self, rank: usize, hash_stack: bool) -> Stopped {
        let slot = self.threads[rank].fiber.or_else(|| self.idle.pop());
        let slot = slot.unwrap_or_else(|| {
            self.fibers.push(self.new_fiber(self.fibers.len()));
            self.fibers.len() - 1
        });
        let (thread, fiber) = (&mut self.threads[rank], &mut self.fibers[slot]);
        // SAFETY: the context is live and the fiber's own. A thread that exits ends the scheduler.
        let mut stopped = unsafe {
            (*self.context).thread_idx = thread.index;
            (*self.context).rank = rank as u32;
            (*self.context).meeting = &raw const self.meetings[rank / WARP];
            (*self.context).stack_top = if hash_stack { fiber.stack_top } else { 0 };
            (*self.context).call = thread.call;
            let stopped = fiber.resume(self.context);
            thread.call = (*self.context).call;
            stopped
        };
        thread.fiber = Some(slot);
        if stopped.why == Stop::End {
            (thread.call, stopped) = (null(), Stopped::RETURNED);
            self.fibers[slot] = self.new_fiber(slot);
        }
        if stopped.why == Stop::Returned {
            self.idle.extend(self.threads[rank].fiber.take());
        }
        stopped
    }

    fn new_fiber(&self, slot: usize) -> Fiber {
        let size = self.run.stack_bytes();
        let stack = std::ptr::slice_from_raw_parts_mut(self.stacks.wrapping_add(slot * size), size);
        // SAFETY: there are never more fibers than threads, and the memory has a stack for each.
        // One that had the slot never runs again. The launch vouches for the arguments.
        unsafe { Fiber::new(stack, self.run.entry, self.context, self.run.arguments.as_ptr()) }
    }
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        // SAFETY: the pointer is from `Box::into_raw`, and no fiber runs again.
        drop(unsafe { Box::from_raw(self.context) });
    }
}

/// Lets the waiting `threads` go on, which must all be at one place, and hands `take` the value
/// of each. Gives that place, if there were any.
fn release(
    threads: &mut [Thread],
    first_rank: usize,
    mut take: impl FnMut(usize, u64),
) -> Result<Option<Stopped>, Failure> {
    let mut first = None;
    for (position, thread) in threads.iter_mut().enumerate() {
        let Some(stopped) = thread.stopped.take_if(|stopped| stopped.why != Stop::Returned) else {
            continue;
        };
        let rank = first_rank + position;
        let (expected_rank, expected, call) = *first.get_or_insert((rank, stopped, thread.call));
        let sites = if (expected.why, expected.site) != (stopped.why, stopped.site) {
            Some([expected.site, stopped.site])
        } else {
            (!calls(call).eq(calls(thread.call))).then(|| fork([call, thread.call], stopped.site))
        };
        if let Some([one, other]) = sites {
            return Err(Failure::Diverged([
                Waiter { rank: expected_rank, site: one },
                Waiter { rank, site: other },
            ]));
        }
        take(position, stopped.value);
    }
    Ok(first.map(|(_, stopped, _)| stopped))
}

/// The call sites at which two call stacks that end at the same `site` first differ.
fn fork(innermost: [*const Call; 2], site: u32) -> [u32; 2] {
    let [mut one, mut other] = innermost.map(|call| Vec::from_iter(calls(call)));
    while !one.is_empty() && one.last() == other.last() {
        one.pop();
        other.pop();
    }
    [one, other].map(|calls| calls.last().map_or(site, |call| call.0))
}
