//! What a synchronising call prints and returns.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::failure::Failure;
use super::{Point, Poison, Queue, refuse_unwritten, show};
use crate::error::{Error, Result};
use crate::host::device::transaction;
use crate::host::memory::Region;

impl Queue {
    /// Makes the next report also print what `other`'s kernels have.
    pub fn print_with(&self, other: &Self) {
        let upstream = &mut self.state().upstream;
        upstream.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&other.this));
        upstream.push(other.this.clone());
    }

    /// Prints what finished kernels printed, and gives the failure that stops the queue. It waits
    /// for the queue only if there is either.
    fn collect(&self) -> Result<Option<Arc<Failure>>> {
        let mut state = self.state();
        self.settle(&mut state)?;
        let confirmed = state.epoch.confirmed();
        state.journal.confirm(confirmed);
        let (printed, upstream) = (mem::take(&mut state.printed), mem::take(&mut state.upstream));
        let failure = state.failure().cloned();
        // A slow reader of the output must not hold up other threads' launches.
        drop(state);
        for queue in upstream.iter().filter_map(Weak::upgrade) {
            queue.collect()?;
        }
        show(&printed);
        Ok(failure)
    }

    /// Tells this thread of the failure, and so of all the work that it has lost here.
    fn report(&self, failure: &Arc<Failure>) -> Error {
        let (me, origin) = match failure.trace() {
            Ok(origin) => (self.witness(), origin),
            Err(error) => return error,
        };
        let error = origin.report(me);
        self.state().unreported.retain(|(caller, loss)| {
            let is_paid = caller.id == me.caller && loss.failure.is_lifted();
            if is_paid {
                loss.tell(me);
            }
            !is_paid
        });
        error
    }

    /// Every synchronising call starts with this, once the device has passed `point`.
    fn check(&self, point: &Point) -> Result<()> {
        point.confirm();
        self.collect()?.map_or_else(|| self.check_replays(), |failure| Err(self.report(&failure)))
    }

    /// Whether a kernel has panicked or printed and no call has said so yet, or this thread has yet to hear of a loss.
    pub fn has_news(&self) -> bool {
        let (me, state) = (self.witness(), self.state());
        state.epoch.doorbell.rung.load(Relaxed) != 0
            || state.epoch.has_failed()
            || state.unreported.iter().any(|(caller, _)| caller.id == me.caller)
            || self.has_news_of_replays()
    }

    /// For a call that has waited for all work: it fails if any of this thread's was lost.
    pub fn check_caller(&self, point: &Point) -> Result<()> {
        self.check(point)?;
        let (me, mut state) = (self.witness(), self.state());
        // Another device's report will do, for a loss that has left no poison.
        state.unreported.retain(|(caller, loss)| {
            caller.id != me.caller
                || Arc::strong_count(loss) > 1 && !loss.is_reported(me)
                || !loss.has_told(|witness| witness.caller == me.caller)
        });
        let own = state.unreported.iter().find(|(caller, _)| caller.id == me.caller);
        let failure = own.map(|(_, loss)| Arc::clone(&loss.failure));
        drop(state);
        failure.map_or(Ok(()), |failure| Err(self.report(&failure)))
    }

    /// For a call that has waited for an event: it also fails if that is behind a panic that this
    /// thread has not heard of.
    pub fn check_event(&self, point: &Point) -> Result<()> {
        self.check(point)?;
        match point.failure()? {
            Some(failure) if !failure.trace()?.is_known_to(self.witness().caller) => {
                Err(self.report(&failure))
            }
            _ => Ok(()),
        }
    }

    /// For a call that has waited in order to read `region`: it fails if that is poisoned.
    pub fn check_memory(&self, point: &Point, region: &Region) -> Result<()> {
        let checked = self.check(point);
        if !region.allocation.is_marked() || region.bytes == 0 {
            return checked;
        }
        let poisons = region.allocation.inspect(&region.range(), self.witness());
        let mut error = checked.err();
        // One error stands for all the losses, so that the next read succeeds. But each panic is
        // shown once.
        for loss in poisons.iter().filter_map(Poison::loss) {
            let is_new = !loss.failure.trace()?.is_shown();
            if !is_new || !matches!(error, Some(Error::Panic(_))) {
                let next = self.report(&loss.failure);
                error = error.filter(|_| !is_new).or(Some(next));
            }
        }
        self.clear_reported(region);
        // A library call's own scratch is no result of the user's.
        let is_scratch = Some(region.allocation.maker.load(Relaxed)) == transaction::current(self);
        if !is_scratch && !matches!(error, Some(Error::Panic(_))) {
            refuse_unwritten(&poisons)?;
        }
        error.map_or(Ok(()), Err)
    }
}
