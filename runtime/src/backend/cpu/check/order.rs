//! The happens-before relation: which earlier accesses are ordered before a thread's next one.
//!
//! Barriers order whole blocks and warps, so a time for each is enough. Only what passes through
//! fences and atomics needs vector clocks.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::shadow::Stamp;
use crate::backend::cpu::context::WARP;

const RANK_BITS: u32 = 10;

/// A block's number above a thread's rank in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ThreadId(u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    SameThread,
    SameWarp,
    SameBlock,
    OtherBlock,
}

impl ThreadId {
    pub const MAX_BLOCKS: u32 = 1 << (u32::BITS - RANK_BITS);

    pub fn new(block: u32, rank: usize) -> Self {
        Self(block << RANK_BITS | rank as u32)
    }

    pub fn block(self) -> u32 {
        self.0 >> RANK_BITS
    }

    pub fn rank(self) -> usize {
        self.0 as usize % (1 << RANK_BITS)
    }

    #[inline]
    pub fn distance(self, other: Self) -> Distance {
        match self.0 ^ other.0 {
            0 => Distance::SameThread,
            apart if apart < WARP as u32 => Distance::SameWarp,
            apart if apart < 1 << RANK_BITS => Distance::SameBlock,
            _ => Distance::OtherBlock,
        }
    }

    /// The keys under which a [`Clock`] knows this thread, its warp and its block.
    fn keys(self) -> [u64; 3] {
        let (block, rank) = (u64::from(self.block()) << (RANK_BITS + 2), self.rank() as u64);
        [block | rank, block | 1 << RANK_BITS | (rank / WARP as u64), block | 2 << RANK_BITS]
    }
}

/// What an acquire gains from the value at each address.
pub type Published = FxHashMap<usize, Clock>;

/// The vector clocks that a thread has from fences and atomics. A barrier joins them all, as on a GPU:
/// the thread that fences need not be the one that makes the atomic access.
#[derive(Clone, Default)]
struct ThreadClocks {
    /// The accesses that are ordered before its next one.
    seen: Clock,
    /// What its atomic writes publish, because of its last fences.
    released: Scoped,
    /// What its atomic reads have found, and its next fence will acquire.
    found: Scoped,
}

#[derive(Clone, Default)]
struct Scoped {
    block: Clock,
    device: Clock,
}

impl ThreadClocks {
    /// Joining neighbours first keeps the clocks that differ small.
    fn of_all(threads: &[Self]) -> Self {
        if let [only] = threads {
            return only.clone();
        }
        let (left, right) = threads.split_at(threads.len() / 2);
        let (mut all, right) = (Self::of_all(left), Self::of_all(right));
        all.seen.join(&right.seen);
        for (mine, theirs) in [(&mut all.released, right.released), (&mut all.found, right.found)] {
            mine.block.join(&theirs.block);
            mine.device.join(&theirs.device);
        }
        all
    }
}

/// The order among the accesses of one running block, and those of other blocks that it has acquired.
pub struct Order {
    pub block: u32,
    /// Advances at each barrier and release.
    pub now: u32,
    last_barrier: u32,
    last_warp_syncs: [u32; 32],
    threads: Vec<ThreadClocks>,
    /// Whether any thread has any [`ThreadClocks`].
    has_clocks: bool,
    /// What only this block can acquire.
    pub published: Published,
}

impl Order {
    pub fn new(block: u32, threads: usize) -> Self {
        Self {
            block,
            now: 1,
            last_barrier: 0,
            last_warp_syncs: [0; 32],
            threads: vec![ThreadClocks::default(); threads],
            has_clocks: false,
            published: Published::default(),
        }
    }

    /// Whether `earlier` is ordered before what `me` does next.
    #[inline]
    pub fn orders(&self, earlier: Stamp, me: ThreadId) -> bool {
        let by_barrier = match me.distance(earlier.thread) {
            Distance::SameThread => return true,
            Distance::SameWarp => self.last_barrier.max(self.last_warp_syncs[me.rank() / WARP]),
            Distance::SameBlock => self.last_barrier,
            Distance::OtherBlock => 0,
        };
        let seen = &self.threads[me.rank()].seen;
        earlier.time < by_barrier
            || !seen.is_empty()
                && earlier.thread.keys().into_iter().any(|key| earlier.time < seen.get(key))
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn pass_barrier(&mut self) {
        self.last_barrier = self.tick();
        self.join_clocks(0..self.threads.len());
    }

    pub fn sync_warps(&mut self, warps: Range<usize>) {
        let (now, first) = (self.tick(), warps.start * WARP);
        self.last_warp_syncs[warps.clone()].fill(now);
        if warps.len() > 1 {
            for warp in warps.clone() {
                self.threads[first]
                    .seen
                    .raise(ThreadId::new(self.block, warp * WARP).keys()[1], now);
            }
            self.has_clocks = true;
        }
        self.join_clocks(first..self.threads.len().min(warps.end * WARP));
    }

    /// All that is ordered before the barrier which the block has just passed.
    pub fn before_barrier(&self) -> Clock {
        let mut past = self.threads[0].seen.clone();
        past.raise(ThreadId::new(self.block, 0).keys()[2], self.last_barrier);
        past
    }

    /// Orders `past` before what any thread does next, just after a barrier.
    pub fn follow(&mut self, past: &Clock) {
        self.threads[0].seen.join(past);
        let all = self.threads[0].clone();
        self.threads.fill(all);
        self.has_clocks = true;
    }

    fn join_clocks(&mut self, ranks: Range<usize>) {
        if self.has_clocks {
            let threads = &mut self.threads[ranks];
            threads.fill(ThreadClocks::of_all(threads));
        }
    }

    pub fn acquire(&mut self, rank: usize, whole_device: bool) {
        let thread = &mut self.threads[rank];
        thread.seen.join(&std::mem::take(&mut thread.found.block));
        if whole_device {
            thread.seen.join(&std::mem::take(&mut thread.found.device));
        }
    }

    pub fn release(&mut self, rank: usize, whole_device: bool) {
        let times = [self.tick(), self.last_warp_syncs[rank / WARP], self.last_barrier];
        let thread = &mut self.threads[rank];
        let mut past = thread.seen.clone();
        for (key, time) in ThreadId::new(self.block, rank).keys().into_iter().zip(times) {
            past.raise(key, time);
        }
        if whole_device {
            thread.released.device.join(&past);
        }
        thread.released.block.join(&past);
        self.has_clocks = true;
    }

    /// `device` is what all blocks can acquire, unless the address is in shared memory.
    pub fn read_atomically(&mut self, rank: usize, address: usize, device: Option<&Published>) {
        let found = &mut self.threads[rank].found;
        let scopes = [(&mut found.block, Some(&self.published)), (&mut found.device, device)];
        for (found, published) in scopes {
            if let Some(clock) = published.and_then(|published| published.get(&address)) {
                found.join(clock);
                self.has_clocks = true;
            }
        }
    }

    /// An update adds to what the address publishes, and a store replaces that.
    pub fn write_atomically(
        &mut self,
        rank: usize,
        address: usize,
        is_update: bool,
        device: Option<&mut Published>,
    ) {
        let released = &self.threads[rank].released;
        let scopes = [(&released.block, Some(&mut self.published)), (&released.device, device)];
        for (released, published) in scopes {
            let Some(published) = published else { continue };
            if !is_update {
                published.remove(&address);
            }
            if !released.is_empty() {
                published.entry(address).or_default().join(released);
            }
        }
    }
}
