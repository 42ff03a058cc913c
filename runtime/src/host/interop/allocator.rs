//! Buffers and scratch space from another program's allocator, so that the two share a card.

use std::sync::Arc;

use crate::backend::cuda::Cuda;
use crate::backend::{ALIGNMENT, Address};
use crate::error::{Error, Result};
use crate::host::Device;

/// Another program's allocator, for [`Device::set_allocator`].
///
/// Any thread may call it, and in the middle of a call such as a sort. So it must not use that device.
pub trait Allocator: Send + Sync {
    /// Smaller allocations are left to Warpsmith's pool.
    fn least_bytes(&self) -> usize;

    /// The address of this many bytes, aligned to 256, or `None` if there is no room.
    ///
    /// # Errors
    ///
    /// Any other failure, which the call that needed the memory returns.
    fn allocate(&self, bytes: usize) -> Result<Option<u64>>;

    /// Takes back what `allocate` gave. Work in the device's stream may still use it.
    ///
    /// # Safety
    ///
    /// The caller gives up that allocation.
    unsafe fn free(&self, address: u64, bytes: usize);
}

/// It goes back to its allocator when it is dropped.
pub struct ForeignBlock {
    allocator: Arc<dyn Allocator>,
    pub address: Address,
    bytes: usize,
}

impl ForeignBlock {
    pub fn new(allocator: &Arc<dyn Allocator>, bytes: usize) -> Result<Option<Self>> {
        let Some(address) = allocator.allocate(bytes)? else { return Ok(None) };
        let block = Self { allocator: Arc::clone(allocator), address, bytes };
        if address == 0 || !address.is_multiple_of(ALIGNMENT as Address) {
            return Err(Error::foreign(format!(
                "the allocator gave the address {address:#x}, which is null or not aligned to {ALIGNMENT} bytes"
            )));
        }
        Ok(Some(block))
    }
}

impl Drop for ForeignBlock {
    fn drop(&mut self) {
        // SAFETY: the block is its allocation's one owner.
        unsafe { self.allocator.free(self.address, self.bytes) }
    }
}

impl Device {
    /// Takes this device's large buffers and scratch space from another program's allocator from now on. So neither
    /// program keeps idle memory that the other needs. Such a buffer can be lent to a sibling, but not moved to one.
    ///
    /// While that program captures the stream, the memory is still Warpsmith's own.
    ///
    /// # Safety
    ///
    /// What it allocates is this device's alone, from that point of the device's stream to the point of the `free`.
    /// An allocator that works in the order of that stream will do.
    ///
    /// # Errors
    ///
    /// If the device has one already.
    pub unsafe fn set_allocator(&self, allocator: impl Allocator + 'static) -> Result<()> {
        let taken = |_| Error::foreign("the device has an allocator already");
        self.allocator().set(Arc::new(allocator)).map_err(taken)
    }

    /// The other program's, if it is the one to serve this allocation.
    pub(in crate::host) fn allocator_for(&self, bytes: usize) -> Option<&Arc<dyn Allocator>> {
        self.allocator().get().filter(|allocator| {
            bytes >= allocator.least_bytes() && !self.as_cuda().is_some_and(Cuda::is_captured)
        })
    }
}
