//! What moves bytes between ranks: NCCL, MPI, or within one process plain copies.

#[cfg(feature = "mpi")]
pub mod mpi;
pub mod threads;

use std::time::Duration;

use crate::Result;
use crate::backend::ByteRange;
use crate::backend::cuda::nccl::Communicator;

/// How long a rank waits for those that should be there already.
pub const GRACE: Duration = Duration::from_secs(3);

/// All ranks make the same calls, each of which returns when this rank's part is done. After an error it must be dropped,
/// before the memory of that call is.
pub trait Transport: Send {
    /// Every rank's message in turn. All messages are equally long.
    fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>>;

    /// # Safety
    ///
    /// Both have a range of the device's idle memory for each rank, which is as long as that rank's range for this one.
    unsafe fn exchange(
        &mut self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()>;

    /// # Safety
    ///
    /// The range is of the device's idle memory, and as long on every rank.
    unsafe fn broadcast(&mut self, range: ByteRange, root: usize, timeout: Duration) -> Result<()>;

    /// Makes `notice` this rank's last two messages. Once the second round has ended anywhere, all have the first.
    fn leave(&mut self, notice: &[u8]) {
        let _ = self.all_gather(notice, GRACE).and_then(|_| self.all_gather(notice, GRACE));
    }
}

impl Transport for Communicator {
    fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>> {
        self.all_gather(message, timeout)
    }

    unsafe fn exchange(
        &mut self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.exchange(sends, receives, timeout) }
    }

    unsafe fn broadcast(&mut self, range: ByteRange, root: usize, timeout: Duration) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.broadcast(range, root, timeout) }
    }
}
