//! Tells a deadlock of spin-waits from a long computation.
//!
//! A block is stalled when its polling threads only repeat states that they have been in. A launch
//! is stuck when all of its running blocks stay stalled.

use std::collections::HashSet;
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Most waits are over sooner than this many rounds of the block's threads.
const ROUNDS_UNWATCHED: u64 = 256;
/// The rounds without a new state after which a block counts as stalled.
const ROUNDS_TO_STALL: u64 = 256;
/// Long enough for a block that has just been released to be given a core and show it.
const TIMEOUT: Duration = Duration::from_secs(2);
const MAX_STATES: usize = 1 << 16;

/// How many blocks of a launch are running, and how many of those are stalled.
#[derive(Default)]
pub struct BlockCounts(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    running: usize,
    stalled: usize,
    /// Advances whenever a stalled block goes on, or the number of running ones changes.
    generation: u64,
    /// The blocks that still polled after all had been stalled for [`TIMEOUT`] of this generation. One that
    /// has been released and has not polled since counts as stalled, but is never among these.
    timed_out: usize,
}

impl BlockCounts {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Counts)) {
        let counts = &mut *self.counts();
        change(counts);
        (counts.generation, counts.timed_out) = (counts.generation + 1, 0);
    }
}

/// Watches one block after another. It counts as a running block while it lives.
pub struct Watchdog<'a> {
    blocks: &'a BlockCounts,
    rounds: u64,
    quiet_rounds: u64,
    states: HashSet<u64>,
    /// The generation in which it has seen all blocks stalled, and since when.
    all_stalled: Option<(u64, Instant)>,
    timed_out: bool,
}

impl<'a> Watchdog<'a> {
    pub fn new(blocks: &'a BlockCounts) -> Self {
        blocks.change(|counts| counts.running += 1);
        let states = HashSet::new();
        Self { blocks, rounds: 0, quiet_rounds: 0, states, all_stalled: None, timed_out: false }
    }

    pub fn start_block(&mut self) {
        self.progress();
        self.rounds = 0;
        self.states.clear();
    }

    pub fn is_watching(&self) -> bool {
        self.rounds >= ROUNDS_UNWATCHED
    }

    /// Notes the hash of a polling thread's variables.
    pub fn saw(&mut self, state: u64) {
        if self.is_watching() && self.states.insert(state) {
            self.progress();
            if self.states.len() > MAX_STATES {
                self.states.clear();
            }
        }
    }

    /// Ends a round in which some thread polled.
    pub fn is_stuck(&mut self) -> bool {
        self.rounds += 1;
        self.quiet_rounds += u64::from(self.is_watching());
        if self.quiet_rounds < ROUNDS_TO_STALL {
            return false;
        }
        std::thread::yield_now();
        let mut counts = self.blocks.counts();
        counts.stalled += usize::from(self.quiet_rounds == ROUNDS_TO_STALL);
        if counts.stalled < counts.running {
            return false;
        }
        match self.all_stalled {
            Some((generation, since)) if generation == counts.generation => {
                if since.elapsed() > TIMEOUT && !mem::replace(&mut self.timed_out, true) {
                    counts.timed_out += 1;
                }
            }
            _ => {
                (self.all_stalled, self.timed_out) =
                    (Some((counts.generation, Instant::now())), false)
            }
        }
        counts.timed_out == counts.running
    }

    fn progress(&mut self) {
        if mem::take(&mut self.quiet_rounds) >= ROUNDS_TO_STALL {
            self.blocks.change(|counts| counts.stalled -= 1);
        }
    }
}

impl Drop for Watchdog<'_> {
    fn drop(&mut self) {
        self.progress();
        self.blocks.change(|counts| counts.running -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spins_in_vain(watchdog: &mut Watchdog) -> bool {
        (0..=ROUNDS_UNWATCHED + ROUNDS_TO_STALL).any(|_| {
            watchdog.saw(7);
            watchdog.is_stuck()
        })
    }

    #[test]
    fn a_block_that_has_stopped_polling_may_be_at_work() {
        let blocks = BlockCounts::default();
        let [mut working, mut waiting] = [(); 2].map(|()| Watchdog::new(&blocks));
        assert!(!spins_in_vain(&mut working) && !spins_in_vain(&mut waiting));
        // On a busy machine, more rounds than one could outlast the timeout.
        assert!(!working.is_stuck());
        std::thread::sleep(TIMEOUT);
        assert!(!spins_in_vain(&mut waiting));
        assert!(spins_in_vain(&mut working));
    }
}
