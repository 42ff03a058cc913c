//! Takes what kernels have left in the status block, and poisons what a panic has lost.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::caller::CallerId;
use super::failure::{Cause, Failure, Loss, Origin};
use super::{Poison, Queue, State, lock, show};
use crate::backend::Address;
use crate::backend::status::MappedDoorbell;
use crate::error::Result;

/// How `check_upstream` panics, if the word at that address shows a failure.
fn upstream_message(watched: Address) -> String {
    format!("upstream {watched}")
}

impl Queue {
    /// If a kernel has left anything, waits for the queue and empties the status block.
    pub(super) fn settle(&self, state: &mut State) -> Result<()> {
        let epoch = Arc::clone(&state.epoch);
        if epoch.doorbell.rung.load(Relaxed) == 0 && !epoch.has_failed()
            || epoch.failure.get().is_some()
        {
            return Ok(());
        }
        self.backend.wait()?;
        let next = epoch.has_failed().then(|| self.backend.doorbell()).transpose()?;
        let (printed, panic) = self.reports.take(next.as_ref())?;
        epoch.doorbell.rung.store(0, Relaxed);
        state.printed += &printed;
        if let Some((panic, next)) = panic.zip(next) {
            let mut waits = state.journal.waits.iter().map(|(point, _)| point);
            let upstream = waits.find(|point| {
                point.epoch.has_failed() && panic.message == upstream_message(point.watch().0)
            });
            let cause = match upstream {
                Some(point) => Cause::Upstream(Arc::clone(&point.epoch)),
                None => Cause::Panic(Origin::new(panic)),
            };
            state.fail(cause, next);
        }
        Ok(())
    }

    /// Stops this queue behind another's failure, unless that has been lifted.
    pub fn stop_behind(&self, upstream: &Arc<Failure>) -> Result<()> {
        let origin = upstream.trace()?;
        if upstream.is_lifted() {
            return Ok(());
        }
        let mut state = self.state();
        // What was given before may still panic.
        self.backend.wait()?;
        self.settle(&mut state)?;
        if !state.epoch.has_failed() {
            let next = self.backend.doorbell()?;
            self.reports.take(Some(&next))?;
            state.point().confirm();
            state.position += 1;
            state.epoch.doorbell.failed_at.store(state.position, Relaxed);
            state.fail(Cause::Panic(origin), next);
        }
        Ok(())
    }
}

impl State {
    /// The failure of this epoch, if it has been settled.
    #[inline]
    pub(super) fn failure(&self) -> Option<&Arc<Failure>> {
        self.epoch.failure.get()?.as_ref().ok()
    }

    fn fail(&mut self, cause: Cause, next: MappedDoorbell) {
        let waits = self.journal.waits.drain(..).map(|(point, _)| point).collect();
        let failure = Failure::new(cause, waits);
        self.poison_for(&failure);
        self.next_doorbell = Some(next);
        // Last, since other threads take this to mean that the poison is in place.
        let _ = self.epoch.failure.set(Ok(failure));
    }

    /// For work that is given after the failure has been settled.
    #[inline]
    pub(super) fn poison_lost_writes(&mut self) {
        if let Some(failure) = self.failure().cloned() {
            self.poison_for(&failure);
        }
    }

    /// Empties the journal.
    fn poison_for(&mut self, failure: &Arc<Failure>) {
        let (journal, epoch) = (mem::take(&mut self.journal), Arc::clone(&self.epoch));
        let mut losses: Vec<_> = (self.unreported.iter().map(|(_, loss)| Arc::clone(loss)))
            .filter(|loss| Arc::ptr_eq(&loss.failure, failure))
            .collect();
        let mut loss_of = |caller: CallerId| {
            let known = losses.iter().find(|loss| loss.caller == caller).cloned();
            let loss = known.unwrap_or_else(|| {
                losses.push(Loss::new(failure, caller));
                Arc::clone(&losses[losses.len() - 1])
            });
            loss.grow();
            loss
        };
        for write in journal.writes.into_iter().filter(|write| epoch.has_lost(write.position)) {
            if let Some(allocation) = write.allocation.upgrade() {
                let poison = match loss_of(write.caller) {
                    loss if write.initialises => Poison::Unwritten(Some(loss)),
                    loss => Poison::Stale(loss),
                };
                allocation.poison(write.bytes, poison);
            }
        }
        for (caller, _) in journal.callers.into_iter().filter(|&(_, at)| epoch.has_lost(at)) {
            let loss = loss_of(caller.id);
            // A thread that never asks is owed its last loss, and those that still poison memory.
            self.unreported.retain(|(owed, old)| {
                let is_kept = owed.id != caller.id || Arc::strong_count(old) > 1;
                owed.is_alive() && is_kept && !Arc::ptr_eq(old, &loss)
            });
            self.unreported.push((caller, loss));
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        if let Err(error) = self.backend.wait().and_then(|()| self.settle(&mut state)) {
            let _ = state.epoch.failure.set(Err(error));
        }
        state.point().confirm();
        show(&state.printed);
        self.show_replays_panic();
        // Failures that waited for each other keep each other alive until they are traced.
        if let Some(failure) = state.failure() {
            let _ = failure.trace();
        }
    }
}
