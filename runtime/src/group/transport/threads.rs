//! Ranks in one process. They meet in its memory, and siblings copy straight from each other's.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nanoserde::{DeBin, SerBin};

use super::Transport;
use crate::backend::cuda::nccl::Communicator;
use crate::backend::polling::timed_out;
use crate::backend::{Address, ByteRange};
use crate::{Device, Error, Result};

pub struct Threads {
    shared: Arc<(Mutex<Meeting>, Condvar)>,
    rank: usize,
    device: Device,
    /// For devices that are no siblings.
    nccl: Option<Communicator>,
}

struct Meeting {
    /// Those of this round so far. A rank that has left keeps its own for all later rounds.
    messages: Vec<Option<Vec<u8>>>,
    has_left: Vec<bool>,
    rounds: u64,
    /// The messages of the last round.
    last: Vec<u8>,
    /// Why there will be no more rounds.
    failure: Option<Error>,
}

impl Meeting {
    fn add(&mut self, rank: usize, message: &[u8], ended: &Condvar) {
        self.messages[rank] = Some(message.to_vec());
        if self.failure.is_none() && self.messages.iter().all(Option::is_some) {
            self.last = self.messages.iter().flatten().flatten().copied().collect();
            self.messages
                .iter_mut()
                .zip(&self.has_left)
                .for_each(|(message, &stays)| drop(message.take_if(|_| !stays)));
            self.rounds += 1;
            ended.notify_all();
        }
    }
}

impl Threads {
    pub fn connect(devices: &[Device], nccl: Vec<Option<Communicator>>) -> Vec<Self> {
        let (messages, has_left) = (vec![None; devices.len()], vec![false; devices.len()]);
        let meeting = Meeting { messages, has_left, rounds: 0, last: Vec::new(), failure: None };
        let shared = Arc::new((Mutex::new(meeting), Condvar::new()));
        let end = |(rank, nccl): (usize, _)| Self {
            shared: shared.clone(),
            rank,
            device: devices[rank].clone(),
            nccl,
        };
        nccl.into_iter().enumerate().map(end).collect()
    }

    fn meeting(&self) -> MutexGuard<'_, Meeting> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Offers a range to each rank, and fills `receives` from what each offers this one.
    ///
    /// # Safety
    ///
    /// As for [`Transport::exchange`], but a range can also be empty to take nothing.
    unsafe fn pull(&mut self, offers: &[ByteRange], receives: &[ByteRange]) -> Result<()> {
        // All ranks have just met, and none may give up while another reads its memory.
        let own = Vec::from_iter(offers.iter().map(|range| range.address)).serialize_bin();
        let all = self.all_gather(&own, Duration::MAX)?;
        let backend = self.device.backend();
        let copied =
            all.chunks(own.len()).zip(receives).filter(|(_, to)| to.bytes > 0).try_for_each(
                |(offers, to)| {
                    let from = Vec::<Address>::deserialize_bin(offers).expect("they are addresses")
                        [self.rank];
                    // SAFETY: the caller's promise, and siblings share their memory.
                    unsafe { backend.copy(to.address, from, to.bytes) }
                },
            );
        let copied = backend.wait().and(copied);
        self.all_gather(&[], Duration::MAX).and(copied)
    }
}

impl Transport for Threads {
    fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>> {
        let (mut meeting, ended) = (self.meeting(), &self.shared.1);
        let round = meeting.rounds;
        meeting.add(self.rank, message, ended);
        let is_open = |meeting: &mut Meeting| meeting.rounds == round && meeting.failure.is_none();
        let (mut meeting, wait) = ended
            .wait_timeout_while(meeting, timeout, is_open)
            .unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            meeting.failure = Some(timed_out(timeout));
            ended.notify_all();
        }
        // A round that has ended counts for all ranks, even for one that wakes after the next has failed.
        match &meeting.failure {
            Some(failure) if meeting.rounds == round => Err(failure.clone()),
            _ => Ok(meeting.last.clone()),
        }
    }

    unsafe fn exchange(
        &mut self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &mut self.nccl {
                Some(nccl) => nccl.exchange(sends, receives, timeout),
                None => self.pull(sends, receives),
            }
        }
    }

    unsafe fn broadcast(&mut self, range: ByteRange, root: usize, timeout: Duration) -> Result<()> {
        let size = self.meeting().messages.len();
        let from = |rank| {
            if rank == root && rank != self.rank { range } else { ByteRange { bytes: 0, ..range } }
        };
        let receives = Vec::from_iter((0..size).map(from));
        // SAFETY: the caller's promise.
        unsafe {
            match &mut self.nccl {
                Some(nccl) => nccl.broadcast(range, root, timeout),
                None => self.pull(&vec![range; size], &receives),
            }
        }
    }

    /// It never waits, so one thread can drop all the ranks.
    fn leave(&mut self, notice: &[u8]) {
        let mut meeting = self.meeting();
        meeting.has_left[self.rank] = true;
        meeting.add(self.rank, notice, &self.shared.1);
    }
}
