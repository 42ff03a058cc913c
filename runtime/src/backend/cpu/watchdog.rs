//! Tells a deadlock of spin-waits from a long computation.
//!
//! A block is stalled when its polling threads only repeat states that they have been in. A launch
//! is stuck when all of its running blocks stay stalled.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Most waits are over sooner than this many rounds of the block's threads.
const ROUNDS_UNWATCHED: u64 = 256;
/// The rounds without a new state after which a block counts as stalled.
const ROUNDS_TO_STALL: u64 = 256;
/// Long enough for a block that has just been released to be given a core and show it.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_STATES: usize = 1 << 16;

/// Counts the workers of a launch.
#[derive(Default)]
pub struct Census {
    pub running: AtomicUsize,
    stalled: AtomicUsize,
}

/// Watches one block.
pub struct Watchdog<'a> {
    census: &'a Census,
    rounds: u64,
    quiet_rounds: u64,
    states: HashSet<u64>,
    all_stalled_since: Option<Instant>,
}

impl<'a> Watchdog<'a> {
    pub fn new(census: &'a Census) -> Self {
        Self { census, rounds: 0, quiet_rounds: 0, states: HashSet::new(), all_stalled_since: None }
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
        if self.quiet_rounds == ROUNDS_TO_STALL {
            self.census.stalled.fetch_add(1, Relaxed);
        }
        std::thread::yield_now();
        if self.census.stalled.load(Relaxed) < self.census.running.load(Relaxed) {
            self.all_stalled_since = None;
            return false;
        }
        self.all_stalled_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE
    }

    fn progress(&mut self) {
        if self.quiet_rounds >= ROUNDS_TO_STALL {
            self.census.stalled.fetch_sub(1, Relaxed);
        }
        self.quiet_rounds = 0;
        self.all_stalled_since = None;
    }
}

impl Drop for Watchdog<'_> {
    fn drop(&mut self) {
        self.progress();
    }
}
