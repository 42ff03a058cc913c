//! Orders the work of all host threads on one device, and keeps track of what a panic costs.
//!
//! A kernel that panics stops all that is queued behind it. The host learns of that later, and
//! *settles* it: it finds in its [`Journal`] what the lost work should have written, and poisons that
//! memory. The device skips new work too until a call has reported the panic. Poison outlives the
//! report, for threads and devices that have not heard it. docs/architecture.md has the whole design.

mod caller;
mod epoch;
mod exit;
mod failure;
mod journal;
mod poison;
mod replays;
mod reporting;
mod reports;
mod settling;

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

pub use self::caller::fresh_id;
use self::caller::{Caller, CallerId, Witness};
pub use self::epoch::Point;
use self::epoch::{Epoch, Position};
use self::failure::Loss;
use self::journal::Journal;
pub use self::poison::{Allocation, Poison};
use self::replays::Replays;
use self::reports::Reports;
use super::transaction;
use crate::backend::cuda::Cuda;
use crate::backend::status::MappedDoorbell;
use crate::backend::{Backend, Kernel};
use crate::code::Program;
use crate::error::{Error, Result};
use crate::host::memory::Region;

/// What work does with some memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    /// It may also read it, and may write only some of it.
    Write,
    /// It writes all of it, and reads none before that.
    Overwrite,
    /// The same, and if that work is lost, the bytes hold no values.
    Remake,
}

/// What a launch does behind a panic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Nothing.
    Work,
    /// It runs, to put in order what its transaction's kernels left. It neither panics nor prints.
    Cleanup,
}

/// What is being queued.
#[derive(Clone, Copy)]
pub enum Work {
    /// This many kernels whose role is work, and anything between them.
    Kernels(u64),
    Cleanup,
    /// Work that does not look for a panic before it. So the queue must be
    /// [clear](Queue::is_clear), or nobody can miss what it overwrites.
    Transfer,
}

pub struct Queue {
    id: u64,
    this: Weak<Self>,
    backend: Arc<dyn Backend>,
    reports: Reports,
    replays: OnceLock<Arc<Replays>>,
    state: Mutex<State>,
    released: Condvar,
}

struct State {
    epoch: Arc<Epoch>,
    position: Position,
    /// For the epoch after one that has been settled. Kernels have it already.
    next_doorbell: Option<MappedDoorbell>,
    journal: Journal,
    /// The threads that have lost work here, and have not been told by this device.
    unreported: Vec<(Caller, Arc<Loss>)>,
    /// What kernels have printed, and no call has shown yet.
    printed: String,
    /// The queues that this one has waited for since its last report.
    upstream: Vec<Weak<Queue>>,
    /// The thread whose transaction keeps all others out, and how many are waiting.
    holder: Option<CallerId>,
    waiting: usize,
}

/// Everything under these locks is consistent wherever a panic can leave it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn new(backend: Arc<dyn Backend>) -> Result<Arc<Self>> {
        let doorbell = backend.doorbell()?;
        let capture = Cuda::of(&*backend).map(Cuda::capture).transpose()?.flatten();
        let maker = capture.map_or(backend.clone(), |capture| capture.aside.clone());
        let reports = Reports::new(maker, &doorbell)?.handed_to(backend.clone());
        let queue = Arc::new_cyclic(|this| Self {
            id: fresh_id(),
            this: this.clone(),
            backend,
            reports,
            replays: OnceLock::new(),
            state: Mutex::new(State {
                epoch: Epoch::new(doorbell, this.clone()),
                position: 0,
                next_doorbell: None,
                journal: Journal::default(),
                unreported: Vec::new(),
                printed: String::new(),
                upstream: Vec::new(),
                holder: None,
                waiting: 0,
            }),
            released: Condvar::new(),
        });
        exit::watch_queue(&queue, queue.backend.properties().ordinal.is_some());
        Ok(queue)
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    fn witness(&self) -> Witness {
        Witness { queue: self.id, caller: CallerId::current() }
    }

    /// Waits for other threads' transactions. Between transactions, it starts the next epoch if
    /// this one's failure has been lifted.
    fn state(&self) -> MutexGuard<'_, State> {
        let (mut state, me) = (lock(&self.state), CallerId::current());
        while state.holder.is_some_and(|holder| holder != me) {
            state.waiting += 1;
            state = self.released.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        if state.holder.is_none()
            && state.failure().is_some_and(|failure| failure.is_lifted())
            && let Some(doorbell) = state.next_doorbell.take()
        {
            (state.epoch, state.position) = (Epoch::new(doorbell, self.this.clone()), 0);
        }
        state
    }

    /// The state, held from now on if this thread is in a transaction, whose number this gives.
    fn state_for_work(&self) -> (MutexGuard<'_, State>, Option<u64>) {
        let (mut state, transaction) = (self.state(), transaction::current(self));
        if transaction.is_some() {
            state.holder = Some(CallerId::current());
        }
        (state, transaction)
    }

    /// Lets other threads in, if this one has kept them out.
    pub fn release(&self) {
        let mut state = lock(&self.state);
        if state.holder.take_if(|holder| *holder == CallerId::current()).is_some()
            && state.waiting > 0
        {
            self.released.notify_all();
        }
    }

    pub fn load(&self, program: &'static Program, role: Role) -> Result<Box<dyn Kernel>> {
        self.backend.load(program, self.reports.binding(program, role))
    }

    /// The work given so far. A transaction that asks is about to wait, and lets others in.
    pub fn point(&self) -> Point {
        let state = self.state();
        let (point, is_held) = (state.point(), state.holder.is_some());
        drop(state);
        if is_held {
            self.release();
        }
        point
    }

    /// Whether no kernel is left that may yet panic. In a transaction, that lasts until it launches.
    pub fn is_clear(&self) -> bool {
        let (state, _) = self.state_for_work();
        state.position == state.epoch.confirmed() || state.epoch.has_failed()
    }

    /// Notes that the next launch of this transaction checks `point`, unless it will be skipped.
    pub fn note_wait(&self, point: &Point) -> bool {
        let (mut state, _) = self.state_for_work();
        let (runs, next) = (!state.epoch.has_failed(), state.position + 1);
        if runs {
            state.journal.note_wait(point, next);
        }
        runs
    }

    /// Calls `queue` to give the work to the back end, unless it is behind a known panic. No other
    /// thread gives any meanwhile.
    pub fn submit<'r>(
        &self,
        work: Work,
        uses: impl Iterator<Item = (&'r Region, Access)> + Clone,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let ((mut state, transaction), me) = (self.state_for_work(), self.witness());
        let uses = uses.filter(|(region, _)| region.bytes > 0);
        let runs = match work {
            Work::Cleanup => state.epoch.failure.get().is_none(),
            Work::Kernels(_) | Work::Transfer => !state.epoch.has_failed(),
        };
        let mut inherited = Vec::new();
        if runs {
            for (region, access) in uses.clone() {
                if region.allocation.is_marked() && access < Access::Overwrite {
                    inherited.extend(region.allocation.inspect(&region.range(), me));
                }
            }
            refuse_unwritten(&inherited)?;
            queue()?;
            if let Work::Kernels(count) = work {
                state.position += count;
            }
        }
        let position = state.position;
        state.journal.note_caller(me.caller, position);
        for (region, access) in uses.filter(|&(_, access)| access != Access::Read) {
            let allocation = &region.allocation;
            let mut initialises = access == Access::Remake;
            if runs && access >= Access::Overwrite && allocation.is_marked() {
                initialises |= allocation.overwrite(&region.range());
            }
            for poison in &inherited {
                allocation.poison(region.range(), poison.clone());
            }
            let (journal, bytes) = (&mut state.journal, region.range());
            if Some(allocation.maker.load(Relaxed)) == transaction {
                journal.note_result(allocation, bytes, me.caller, position);
            } else {
                journal.note_write(allocation, bytes, me.caller, initialises, position);
            }
        }
        state.poison_lost_writes();
        Ok(())
    }

    /// Refuses a result that was never written, as a launch would.
    pub fn expect_written(&self, region: &Region) -> Result<()> {
        if !region.allocation.is_marked() || self.state_for_work().0.epoch.has_failed() {
            return Ok(());
        }
        refuse_unwritten(&region.allocation.inspect(&region.range(), self.witness()))
    }

    /// Whether work that may yet be lost writes any of `region`.
    pub fn may_lose(&self, region: &Region) -> bool {
        let state = self.state();
        state.journal.writes.iter().any(|write| {
            write.position > state.epoch.confirmed()
                && write.allocation.as_ptr() == Arc::as_ptr(&region.allocation)
                && poison::overlap(&write.bytes, &region.range())
        })
    }

    /// Removes the poison that this device has reported, which another would not know to do.
    pub fn clear_reported(&self, region: &Region) {
        if region.allocation.is_marked() {
            region.allocation.inspect(&region.range(), self.witness());
        }
    }
}

impl State {
    fn point(&self) -> Point {
        Point { epoch: Arc::clone(&self.epoch), position: self.position }
    }
}

fn refuse_unwritten(poisons: &[Poison]) -> Result<()> {
    match poisons.iter().find(|poison| poison.is_unwritten()) {
        None => Ok(()),
        Some(poison) => {
            let origin = poison.loss().and_then(|loss| loss.failure.traced_origin());
            Err(Error::Unwritten(origin.map(|origin| Box::new(origin.panic.clone()))))
        }
    }
}

/// Output that nobody takes is dropped, where `print!` would panic.
fn show(printed: &str) {
    if !printed.is_empty() {
        let _ = io::stdout().write_all(printed.as_bytes());
    }
}
