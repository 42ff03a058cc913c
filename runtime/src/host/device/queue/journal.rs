//! What the work that may yet turn out to be lost writes and waits for, and whose it is.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::caller::{Caller, CallerId};
use super::epoch::{Point, Position};
use super::poison::Allocation;
use crate::backend::Address;

/// Past this many writes, those of one thread to one allocation become one that spans them.
const MOST_WRITES: usize = 1 << 14;

pub struct Write {
    pub allocation: Weak<Allocation>,
    pub bytes: Range<Address>,
    pub caller: CallerId,
    /// Whether the bytes held no values before.
    pub initialises: bool,
    pub position: Position,
}

#[derive(Default)]
pub struct Journal {
    pub writes: Vec<Write>,
    /// Each thread with its last work, the latest last.
    pub callers: Vec<(Caller, Position)>,
    /// The last wait for each epoch, with the position of the kernel that checks it.
    pub waits: Vec<(Point, Position)>,
}

impl Journal {
    #[inline]
    pub fn note_caller(&mut self, id: CallerId, position: Position) {
        match self.callers.last_mut() {
            Some((last, at)) if last.id == id => *at = position,
            _ => {
                self.callers.retain(|(caller, _)| caller.id != id && caller.is_alive());
                self.callers.push((Caller::current(), position));
            }
        }
    }

    /// For memory that the open transaction has allocated, which is of no use if any write to it is
    /// lost. So one entry spans them all.
    #[inline]
    pub fn note_result(
        &mut self,
        allocation: &Arc<Allocation>,
        bytes: Range<Address>,
        caller: CallerId,
        position: Position,
    ) {
        match self.last_write(allocation) {
            Some(last) if last.initialises && last.caller == caller => {
                last.bytes = last.bytes.start.min(bytes.start)..last.bytes.end.max(bytes.end);
                last.position = position;
            }
            _ => self.note_write(allocation, bytes, caller, true, position),
        }
    }

    #[inline]
    fn last_write(&mut self, allocation: &Arc<Allocation>) -> Option<&mut Write> {
        let last = self.writes.get_mut(allocation.last_entry.load(Relaxed));
        last.filter(|last| last.allocation.as_ptr() == Arc::as_ptr(allocation))
    }

    #[inline]
    pub fn note_write(
        &mut self,
        allocation: &Arc<Allocation>,
        bytes: Range<Address>,
        caller: CallerId,
        initialises: bool,
        position: Position,
    ) {
        // A loop writes the same slices again and again, and then adds nothing.
        if let Some(last) = self.last_write(allocation)
            && (&last.bytes, last.caller, last.initialises) == (&bytes, caller, initialises)
        {
            last.position = position;
            return;
        }
        if self.writes.len() == self.writes.capacity() {
            self.compact();
        }
        allocation.last_entry.store(self.writes.len(), Relaxed);
        let allocation = Arc::downgrade(allocation);
        self.writes.push(Write { allocation, bytes, caller, initialises, position });
    }

    /// Bounds the journal of a program that never waits, by the memory that it holds.
    fn compact(&mut self) {
        self.writes.retain(|write| write.allocation.strong_count() > 0);
        // Other programs' memory counts as one allocation, in which a loop writes a few places by turns.
        let place = |write: &Write| {
            let Write { allocation, bytes, caller, initialises, .. } = write;
            (allocation.as_ptr(), *caller, *initialises, bytes.start, bytes.end)
        };
        self.writes.sort_unstable_by_key(|write| (place(write), Reverse(write.position)));
        self.writes.dedup_by_key(|write| place(write));
        if self.writes.len() >= MOST_WRITES {
            let key = |write: &Write| (write.allocation.as_ptr(), write.caller, write.initialises);
            self.writes.dedup_by(|write, kept| {
                let is_merged = key(write) == key(kept);
                if is_merged {
                    kept.bytes.start = kept.bytes.start.min(write.bytes.start);
                    kept.bytes.end = kept.bytes.end.max(write.bytes.end);
                    kept.position = kept.position.max(write.position);
                }
                is_merged
            });
        }
        self.writes.reserve(self.writes.len().max(64));
    }

    pub fn note_wait(&mut self, point: &Point, position: Position) {
        match self.waits.iter_mut().find(|(known, _)| Arc::ptr_eq(&known.epoch, &point.epoch)) {
            Some((known, at)) => {
                (known.position, *at) = (known.position.max(point.position), position);
            }
            None => self.waits.push((point.clone(), position)),
        }
    }

    /// Forgets the work up to a position that has succeeded.
    pub fn confirm(&mut self, confirmed: Position) {
        self.writes.retain(|write| write.position > confirmed);
        self.callers.retain(|&(_, position)| position > confirmed);
        self.waits.retain(|&(_, position)| position > confirmed);
    }
}
