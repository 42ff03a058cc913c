//! MPI, for ranks whose memory is the host's. Its own errors end the job, and so does a rank that dies.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::thread::{self, ThreadId};
use std::time::Duration;

use mpi::ffi::{self, MPI_Request, RSMPI_REQUEST_NULL, RSMPI_STATUSES_IGNORE, RSMPI_UINT8_T};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator};
use mpi::{Threading, environment};

use super::{GRACE, Transport};
use crate::backend::polling::poll;
use crate::backend::{Address, ByteRange};
use crate::{Error, Result};

/// Of one message. MPI counts in `int`s.
const MOST_BYTES: usize = 16 << 20;

/// Starts MPI unless the program has.
pub fn start() -> Result<()> {
    unsafe extern "C" {
        safe fn on_exit(
            function: extern "C" fn(c_int, *mut c_void),
            argument: *mut c_void,
        ) -> c_int;
    }
    /// This waits for all ranks. A process that has failed exits without it, so that `mpirun` ends the rest.
    extern "C" fn end(status: c_int, _: *mut c_void) {
        if status == 0 && !environment::is_finalized() {
            // SAFETY: MPI is running, and the process is about to end.
            unsafe { ffi::MPI_Finalize() };
        }
    }
    if environment::is_finalized() {
        return Err(Error::group("this process has ended MPI, which cannot start again"));
    }
    if let Some(universe) = mpi::initialize_with_threading(Threading::Multiple) {
        std::mem::forget(universe);
        on_exit(end, null_mut());
    }
    Ok(())
}

pub struct Mpi {
    communicator: ManuallyDrop<SimpleCommunicator>,
    /// The only thread that may call MPI, unless all may.
    thread: Option<ThreadId>,
    /// Whether a message was given up, and may yet come.
    is_abandoned: bool,
}

// SAFETY: a communicator is a handle, which `expect_running` keeps to the threads that may use it.
unsafe impl Send for Mpi {}

impl Mpi {
    /// On a communicator of its own, whose messages cannot mix with the program's.
    pub fn new(of: &SimpleCommunicator) -> Self {
        let thread = (environment::threading_support() < Threading::Multiple)
            .then(|| thread::current().id());
        Self { communicator: ManuallyDrop::new(of.duplicate()), thread, is_abandoned: false }
    }

    fn expect_running(&self) -> Result<()> {
        if self.thread.is_some_and(|only| only != thread::current().id()) {
            return Err(Error::group(
                "without `Threading::Multiple`, only the thread that made a group can use it",
            ));
        }
        if environment::is_finalized() {
            Err(Error::group("this process has ended MPI"))
        } else {
            Ok(())
        }
    }

    /// Precedes a transfer that cannot be given up. A rank may have stopped waiting before the last one came to the call.
    fn barrier(&mut self, timeout: Duration) -> Result<()> {
        self.all_gather(&[0], timeout.max(GRACE)).map(drop)
    }

    /// # Safety
    ///
    /// As for [`Transport::exchange`]. After an error, MPI may use the ranges for ever.
    unsafe fn transfer(
        &self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()> {
        self.expect_running()?;
        let (all, mut requests) = (self.communicator.as_raw(), Vec::<MPI_Request>::new());
        // SAFETY: the caller's promise. Messages between two ranks keep their order.
        unsafe {
            for (rank, (&sent, &received)) in (0..).zip(sends.iter().zip(receives)) {
                for (first, len) in in_messages(received) {
                    ffi::MPI_Irecv(
                        first,
                        len,
                        RSMPI_UINT8_T,
                        rank,
                        0,
                        all,
                        requests.push_mut(RSMPI_REQUEST_NULL),
                    );
                }
                for (first, len) in in_messages(sent) {
                    ffi::MPI_Isend(
                        first,
                        len,
                        RSMPI_UINT8_T,
                        rank,
                        0,
                        all,
                        requests.push_mut(RSMPI_REQUEST_NULL),
                    );
                }
            }
            let (count, requests, mut is_over) =
                (requests.len() as c_int, requests.as_mut_ptr(), 0);
            if timeout == Duration::MAX {
                // Large messages move only while a process is in MPI.
                ffi::MPI_Waitall(count, requests, RSMPI_STATUSES_IGNORE);
                return Ok(());
            }
            poll(timeout, || {
                ffi::MPI_Testall(count, requests, &mut is_over, RSMPI_STATUSES_IGNORE);
                Ok(is_over != 0)
            })
        }
    }
}

fn in_messages(
    ByteRange { address, bytes }: ByteRange,
) -> impl Iterator<Item = (*mut c_void, c_int)> {
    (0..bytes)
        .step_by(MOST_BYTES)
        .map(move |start| ((address as usize + start) as _, MOST_BYTES.min(bytes - start) as c_int))
}

impl Transport for Mpi {
    fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>> {
        self.expect_running()?;
        let (size, bytes) = (self.communicator.size() as usize, message.len());
        // The last copy is the one that is sent.
        let mut all = message.repeat(size + 1);
        let first = all.as_mut_ptr() as Address;
        let range =
            |number: usize| ByteRange { address: first + (number * bytes) as Address, bytes };
        // SAFETY: all messages are equally long, and the memory is never freed if MPI may still use it.
        match unsafe {
            self.transfer(&vec![range(size); size], &Vec::from_iter((0..size).map(range)), timeout)
        } {
            Ok(()) => {
                all.truncate(size * bytes);
                Ok(all)
            }
            Err(error) => {
                std::mem::forget(all);
                self.is_abandoned = true;
                Err(error)
            }
        }
    }

    unsafe fn exchange(
        &mut self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()> {
        self.barrier(timeout)?;
        // SAFETY: the caller's promise, and without a timeout it fails only before it starts.
        unsafe { self.transfer(sends, receives, Duration::MAX) }
    }

    unsafe fn broadcast(&mut self, range: ByteRange, root: usize, timeout: Duration) -> Result<()> {
        self.barrier(timeout)?;
        for (first, len) in in_messages(range) {
            // SAFETY: the caller's promise.
            unsafe {
                ffi::MPI_Bcast(first, len, RSMPI_UINT8_T, root as c_int, self.communicator.as_raw())
            };
        }
        Ok(())
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // A later communicator could take this one's place, and get its late messages.
        if !self.is_abandoned && self.expect_running().is_ok() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.communicator) }
        }
    }
}
