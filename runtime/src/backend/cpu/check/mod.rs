//! The checking mode: finds data races and reads of unwritten shared memory as a kernel runs.
//!
//! `hooks.h` reports each access. Two accesses race if they conflict and neither *happens before* the
//! other, through a barrier or a release and an acquire. So a race is found even in a run where it did
//! no harm. The method is that of vector clocks with a compact common case, as in Flanagan and Freund,
//! "FastTrack: Efficient and Precise Dynamic Race Detection" (PLDI 2009).

mod clock;
mod finding;
mod in_flight;
mod interleave;
mod lines;
mod order;
mod shadow;

use std::cell::RefCell;
use std::ffi::c_void;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::clock::Clock;
use self::finding::Finding;
use self::in_flight::InFlight;
pub use self::interleave::{BLOCKS_AT_ONCE, run};
use self::order::{Order, Published, ThreadId};
use self::shadow::{Access, Kind, Shadow, Stamp};
use super::context::Event;

/// A generous estimate of the memory that a published clock does not share with other clocks.
const CLOCK_BYTES: usize = 1024;
/// What shared memory starts as, so that code which relies on it goes wrong.
const JUNK: u8 = 0x5a;

/// What the blocks of a launch have in common.
#[derive(Default)]
struct Launch {
    /// The memory that the checker may take.
    limit_mib: usize,
    /// Whether atomics in shared memory can reach other blocks.
    has_clusters: bool,
    global: Shadow,
    published: Published,
    /// The first fault. Nothing is checked after it.
    finding: Option<Finding>,
}

/// Checks one block after another, for a scheduler.
pub struct Checker<'a> {
    launch: &'a RefCell<Launch>,
    threads: usize,
    block: RefCell<Block>,
}

struct Block {
    order: Order,
    /// Of its whole cluster, whose blocks have one shadow of it.
    shared_memory: Range<usize>,
    shared: Rc<RefCell<Shadow>>,
    in_flight: InFlight,
    /// Stretches of shared memory that hold structs which may have padding, and the size of each.
    padded: FxHashSet<(Range<usize>, usize)>,
    /// A read of unwritten shared memory. Its report waits for the next barrier, because a write before
    /// that makes it a race, which is the more useful report.
    unwritten_read: Option<Access>,
    /// By rank, the code at which each thread last may have waited.
    polled_at: Vec<u32>,
}

impl Block {
    fn new(
        number: u32,
        threads: usize,
        shared_memory: Range<usize>,
        shared: Rc<RefCell<Shadow>>,
    ) -> Self {
        Self {
            order: Order::new(number, threads),
            shared_memory,
            shared,
            in_flight: InFlight::default(),
            padded: FxHashSet::default(),
            unwritten_read: None,
            polled_at: vec![0; threads],
        }
    }
}

impl<'a> Checker<'a> {
    fn new(launch: &'a RefCell<Launch>, threads: usize) -> Self {
        Self { launch, threads, block: RefCell::new(Block::new(0, threads, 0..0, Rc::default())) }
    }

    /// Each checker comes with its block's number.
    ///
    /// # Safety
    ///
    /// `shared_memory` is that of all those blocks, and can be written until they end.
    pub unsafe fn start_cluster(
        blocks: impl Iterator<Item = (&'a Self, u32)>,
        shared_memory: *mut [u8],
    ) {
        let (start, mut shadow) = (shared_memory.expose_provenance(), None);
        for (checker, number) in blocks {
            let shadow = shadow.get_or_insert_with(|| {
                // SAFETY: the caller vouches for the memory.
                unsafe { shared_memory.cast::<u8>().write_bytes(JUNK, shared_memory.len()) };
                Rc::default()
            });
            let memory = start..start + shared_memory.len();
            checker.block.replace(Block::new(number, checker.threads, memory, Rc::clone(shadow)));
        }
    }

    pub fn sync_warps(&self, warps: Range<usize>) {
        self.block.borrow_mut().order.sync_warps(warps);
    }

    /// These blocks, each of which has just passed a barrier, have waited for each other there.
    pub fn sync_blocks(checkers: &[&Self]) {
        let mut past = Clock::default();
        checkers
            .iter()
            .for_each(|checker| past.join(&checker.block.borrow().order.before_barrier()));
        checkers.iter().for_each(|checker| checker.block.borrow_mut().order.follow(&past));
    }

    /// The block's threads have all reached a barrier, or their end.
    pub fn pass_barrier(&self) {
        self.block.borrow_mut().order.pass_barrier();
        self.settle();
    }

    /// Reports the read of unwritten memory that was held back, if there is one.
    fn settle(&self) {
        if let Some(access) = self.block.borrow_mut().unwritten_read.take() {
            self.launch.borrow_mut().finding.get_or_insert(Finding::Unwritten(access));
        }
    }

    /// A polling thread of the block, and the code at which it polls.
    fn poller(&self, rank: usize) -> (ThreadId, u32) {
        let block = self.block.borrow();
        (ThreadId::new(block.order.block, rank), block.polled_at[rank])
    }

    /// [`Checking::note`](super::context::Checking::note).
    ///
    /// # Safety
    ///
    /// `checker` points to a [`Checker`], whose running thread has this rank.
    pub unsafe extern "C" fn note(
        checker: *const c_void,
        rank: u32,
        event: Event,
        address: usize,
        len: usize,
        code: u32,
    ) {
        // SAFETY: the caller vouches for the pointer.
        let checker = unsafe { &*checker.cast::<Checker<'_>>() };
        let (mut launch, mut block) = (checker.launch.borrow_mut(), checker.block.borrow_mut());
        if launch.finding.is_none() {
            let noted = block.note(&mut launch, rank as usize, event, address..address + len, code);
            launch.finding = noted.err();
        }
    }
}

impl Block {
    fn note(
        &mut self,
        launch: &mut Launch,
        rank: usize,
        event: Event,
        bytes: Range<usize>,
        code: u32,
    ) -> Result<(), Finding> {
        let address = bytes.start;
        let in_shared = self.shared_memory.contains(&address);
        let is_global = !in_shared || launch.has_clusters;
        let (thread, time) = (ThreadId::new(self.order.block, rank), self.order.now);
        let mut access = |kind| {
            let access = Access { kind, stamp: Stamp { thread, time, code } };
            self.access(&mut launch.global, access, bytes.clone())
        };
        match event {
            Event::Read => access(Kind::Read)?,
            Event::Write => access(Kind::Write)?,
            Event::AtomicRead => {
                access(Kind::AtomicRead)?;
                self.order.read_atomically(rank, address, is_global.then_some(&launch.published));
                self.polled_at[rank] = code;
            }
            Event::AtomicUpdate => {
                access(Kind::AtomicRead)?;
                access(Kind::AtomicWrite)?;
                let device = is_global.then_some(&mut launch.published);
                self.order.read_atomically(rank, address, device.as_deref());
                self.order.write_atomically(rank, address, true, device);
                self.polled_at[rank] = code;
            }
            Event::AtomicWrite => {
                access(Kind::AtomicWrite)?;
                let device = is_global.then_some(&mut launch.published);
                self.order.write_atomically(rank, address, false, device);
            }
            Event::Acquire => self.order.acquire(rank, true),
            Event::Release => self.order.release(rank, true),
            Event::BlockFence => {
                self.order.acquire(rank, false);
                self.order.release(rank, false);
            }
            Event::Iteration => self.polled_at[rank] = code,
            Event::Padded => self.padded.extend(in_shared.then_some((bytes, code as usize))),
            Event::CopyTo | Event::StoreFrom => {
                let kind = if let Event::CopyTo = event { Kind::Write } else { Kind::Read };
                access(kind)?;
                self.in_flight.start(bytes, Access { kind, stamp: Stamp { thread, time, code } });
            }
            // To other threads, the access has lasted until now.
            Event::CopiesEnd | Event::StoresEnd => {
                let kind = if let Event::CopiesEnd = event { Kind::Write } else { Kind::Read };
                for (bytes, code) in self.in_flight.end(thread, kind) {
                    let access = Access { kind, stamp: Stamp { thread, time, code } };
                    self.access(&mut launch.global, access, bytes)?;
                }
            }
        }
        let clocks = launch.published.len() + self.order.published.len();
        if (launch.global.bytes + clocks * CLOCK_BYTES) >> 20 >= launch.limit_mib
            || time == u32::MAX
        {
            return Err(Finding::TooLarge { limit_mib: launch.limit_mib });
        }
        Ok(())
    }

    fn access(
        &mut self,
        global: &mut Shadow,
        access: Access,
        bytes: Range<usize>,
    ) -> Result<(), Finding> {
        let in_shared = self.shared_memory.contains(&bytes.start);
        let ordered = |earlier| self.order.orders(earlier, access.stamp.thread);
        let earlier = if !in_shared {
            global.record(bytes.clone(), access, ordered)
        } else if let Some(copy) = self.in_flight.conflict(&bytes, access.kind) {
            return Err(Finding::InFlight { copy, later: access });
        } else {
            self.shared.borrow_mut().record(bytes.clone(), access, ordered)
        };
        if let Some(earlier) = earlier {
            return Err(Finding::Race { in_shared, earlier, later: access });
        }
        let reads = matches!(access.kind, Kind::Read | Kind::AtomicRead);
        if in_shared && reads && self.is_unwritten(bytes.clone()) {
            self.unwritten_read.get_or_insert(access);
            // Junk could make the thread panic, or loop, before the block reaches its barrier.
            let len = bytes.end.min(self.shared_memory.end) - bytes.start;
            // SAFETY: this is shared memory, which `start_block` was allowed to write.
            unsafe { std::ptr::with_exposed_provenance_mut::<u8>(bytes.start).write_bytes(0, len) };
        }
        Ok(())
    }

    /// A copy of a struct reads its padding too, and may read that by itself.
    fn is_unwritten(&self, bytes: Range<usize>) -> bool {
        let is_in_written_struct = |(structs, size): &(Range<usize>, usize)| {
            structs.contains(&bytes.start) && {
                let start = bytes.start - (bytes.start - structs.start) % size;
                self.shared.borrow().any_written(start..start + size)
            }
        };
        !bytes.is_empty()
            && !self.shared.borrow().any_written(bytes.clone())
            && !self.padded.iter().any(is_in_written_struct)
    }
}
