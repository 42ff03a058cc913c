//! NCCL, which moves bytes between the GPUs of a group's ranks.

#![cfg_attr(not(feature = "nccl"), allow(dead_code, reason = "the doctor only loads the library"))]

mod library;

use std::ffi::c_int;
use std::ptr::{self, null_mut};
use std::time::Duration;

use cudarc::driver::sys::CUstream;

use self::library::{BYTE, Handle, IN_PROGRESS, NONBLOCKING, Status};
pub use self::library::{Id, Library};
use super::capture::BesideCaptures;
use super::{Cuda, GpuEvent};
use crate::backend::polling::poll;
use crate::backend::{Address, Backend, ByteRange};
use crate::error::{Error, Result};

pub fn new_id() -> Result<Id> {
    let (library, mut id) = (Library::get()?, Id([0; _]));
    // SAFETY: this only writes the id.
    library.check(unsafe { (library.get_unique_id)(&mut id) }).map(|()| id)
}

/// One rank's end. Each call waits until it is done, or fails after `timeout`. It must then be dropped before the
/// memory of that call is, which stops whatever NCCL still does.
pub struct Communicator {
    library: &'static Library,
    handle: Handle,
    /// A stream of its own, which neither a panic nor a capture can stop.
    cuda: Cuda,
    rank: usize,
    /// Page-locked memory with a message's room for each rank, so that a rank without device memory can still say so.
    messages: ByteRange,
}

// SAFETY: any one thread at a time may use the handle.
unsafe impl Send for Communicator {}

impl Communicator {
    pub fn join(
        beside: &Cuda,
        id: Id,
        (rank, size): (usize, usize),
        message_bytes: usize,
        timeout: Duration,
    ) -> Result<Self> {
        let (library, cuda, bytes) = (Library::get()?, beside.beside()?, size * message_bytes);
        let address =
            cuda.allocate_pinned(bytes)?.ok_or_else(|| Error::host_is_full(bytes as u128))?;
        let mut joined = Self {
            library,
            handle: null_mut(),
            cuda,
            rank,
            messages: ByteRange { address, bytes },
        };
        let (handle, mut config) = (&raw mut joined.handle, NONBLOCKING);
        // SAFETY: the GPU's context is current, and NCCL writes the handle before it returns.
        let join = |_| unsafe {
            (library.comm_init_rank)(handle, size as c_int, id, rank as c_int, &mut config)
        };
        let status = joined.start(join)?;
        joined.finish(status, timeout)?;
        joined.connect(size, timeout).map(|()| joined)
    }

    /// NCCL allocates as it first uses each path, which must not be left until a rank may be out of memory.
    fn connect(&mut self, size: usize, timeout: Duration) -> Result<()> {
        let ByteRange { address, bytes } = self.messages;
        let byte = |at: usize| ByteRange { address: address + at as Address, bytes: 1 };
        let receives = Vec::from_iter((1..=size).map(byte));
        // SAFETY: every GPU can reach the messages, which are longer than that.
        unsafe {
            self.exchange(&vec![byte(0); size], &receives, timeout)?;
            self.broadcast(byte(0), 0, timeout)?;
        }
        self.all_gather(&vec![0; bytes / size], timeout).map(drop)
    }

    /// Every rank's message in turn. Each has the length that `join` was given.
    pub fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>> {
        let ByteRange { address, bytes } = self.messages;
        let own = address + (self.rank * message.len()) as Address;
        assert!((self.rank + 1) * message.len() <= bytes);
        // SAFETY: the memory is ours, every GPU can reach it, and NCCL uses it only between the two copies.
        unsafe {
            ptr::copy_nonoverlapping(message.as_ptr(), own as *mut u8, message.len());
            let gather = |stream| {
                (self.library.all_gather)(own, address, message.len(), BYTE, self.handle, stream)
            };
            self.finish(self.start(gather)?, timeout)?;
            Ok(std::slice::from_raw_parts(address as *const u8, bytes).to_vec())
        }
    }

    /// # Safety
    ///
    /// There is a range of this GPU's memory for each rank in both, as long as that rank's for this one.
    pub unsafe fn exchange(
        &mut self,
        sends: &[ByteRange],
        receives: &[ByteRange],
        timeout: Duration,
    ) -> Result<()> {
        let Library { start_group, send, receive, end_group, .. } = *self.library;
        // SAFETY: the caller's promise. An error of one transfer is also that of the group's end.
        let exchange = |stream| unsafe {
            start_group();
            for (transfer, ranges) in [(send, sends), (receive, receives)] {
                for (rank, range) in ranges.iter().enumerate().filter(|(_, range)| range.bytes > 0)
                {
                    transfer(range.address, range.bytes, BYTE, rank as c_int, self.handle, stream);
                }
            }
            end_group()
        };
        self.finish(self.start(exchange)?, timeout)
    }

    /// # Safety
    ///
    /// The range is this GPU's memory, and as long on every rank.
    pub unsafe fn broadcast(
        &mut self,
        ByteRange { address, bytes }: ByteRange,
        root: usize,
        timeout: Duration,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let broadcast = |stream| unsafe {
            (self.library.broadcast)(
                address,
                address,
                bytes,
                BYTE,
                root as c_int,
                self.handle,
                stream,
            )
        };
        self.finish(self.start(broadcast)?, timeout)
    }

    fn start(&self, call: impl FnOnce(CUstream) -> Status) -> Result<Status> {
        let _allowed = BesideCaptures::allow();
        self.cuda.enter().map(call)
    }

    /// Waits until NCCL has queued a call that gave this status, and then for the stream.
    fn finish(&self, status: Status, timeout: Duration) -> Result<()> {
        self.library.check(status)?;
        let mut end = None;
        poll(timeout, || {
            let mut state = 0;
            // SAFETY: the handle is live, and this only writes the state.
            let asked = unsafe { (self.library.get_async_error)(self.handle, &mut state) };
            self.library.check(asked)?;
            self.library.check(state)?;
            if end.is_none() && state != IN_PROGRESS {
                end = Some(GpuEvent::record(&self.cuda.stream)?);
            }
            end.as_ref().map_or(Ok(false), GpuEvent::is_passed)
        })
    }
}

impl Drop for Communicator {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again. Once the stream is empty, nothing uses the messages.
        unsafe {
            if !self.handle.is_null() {
                let _ = self.start(|_| (self.library.abort)(self.handle));
            }
            if self.cuda.wait().is_ok() {
                self.cuda.free_pinned(self.messages.address, self.messages.bytes);
            }
        }
    }
}
