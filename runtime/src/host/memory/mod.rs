//! Allocates and frees a device's memory, or records that while the device is captured.

pub mod buffer;
mod copies;
pub mod lineage;
pub mod pages;
pub mod pinned;
pub mod scratch;
pub mod slice;
pub mod stamped;
pub mod view;

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::{Address, Step};
use crate::error::{Error, Result};
use crate::host::device::queue::Allocation;
use crate::host::interop::ForeignBlock;
use crate::host::{Device, device::transaction, graph::recording};

/// Some bytes of one allocation, which differs from a later one at the same address.
#[derive(Clone)]
pub struct Region {
    pub allocation: Arc<Allocation>,
    pub address: Address,
    pub bytes: usize,
}

impl Region {
    /// All of a new allocation.
    pub fn whole(address: Address, bytes: usize) -> Self {
        Self { allocation: Allocation::new(bytes), address, bytes }
    }

    fn in_block(block: ForeignBlock, bytes: usize) -> Self {
        Self { address: block.address, allocation: Allocation::in_block(block, bytes), bytes }
    }

    /// Memory that was not allocated here.
    pub fn foreign(address: Address, bytes: usize) -> Self {
        Self { allocation: Allocation::foreign(), address, bytes }
    }

    pub fn part(&self, start: usize, bytes: usize) -> Self {
        assert!(start + bytes <= self.bytes);
        Self {
            allocation: self.allocation.clone(),
            address: self.address + start as Address,
            bytes,
        }
    }

    #[inline]
    pub fn range(&self) -> Range<Address> {
        self.address..self.address + self.bytes as Address
    }

    /// Tells allocations apart for as long as a region of each is kept.
    pub fn allocation_id(&self) -> usize {
        Arc::as_ptr(&self.allocation).addr()
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.allocation_id() == other.allocation_id()
            && self.address <= other.address
            && other.range().end <= self.range().end
    }

    fn key(&self) -> (usize, Address, usize) {
        (self.allocation_id(), self.address, self.bytes)
    }
}

impl Ord for Region {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Region {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Region {}

impl Device {
    /// `bytes` is not zero.
    pub(in crate::host) fn allocate_region(&self, bytes: u128) -> Result<Region> {
        let region = match recording::with(self, |recording| recording.reuse(bytes)).flatten() {
            Some(region) => region,
            None => {
                // Another program's allocator may come back to us, so the recording is not borrowed.
                let region = self.allocate_now(bytes)?;
                recording::with(self, |recording| recording.add_new(&region)).transpose()?;
                region
            }
        };
        region.allocation.maker.store(transaction::current(self.queue()).unwrap_or(0), Relaxed);
        Ok(region)
    }

    pub(in crate::host) fn allocate_now(&self, bytes: u128) -> Result<Region> {
        let too_much = || Error::OutOfMemory { bytes, place: format!("the {self}") };
        if bytes > self.limits().memory_bytes as u128 {
            return Err(too_much());
        }
        let bytes = bytes as usize;
        self.charge(bytes)?;
        let region = match self.allocator_for(bytes) {
            Some(allocator) => ForeignBlock::new(allocator, bytes)
                .map(|found| found.map(|block| Region::in_block(block, bytes))),
            None => (self.backend().allocate(bytes))
                .map(|found| found.map(|address| Region::whole(address, bytes))),
        };
        region.and_then(|found| found.ok_or_else(too_much)).inspect_err(|_| self.refund(bytes))
    }

    /// # Safety
    ///
    /// The region is a whole allocation of this device, which the caller gives up.
    pub(in crate::host) unsafe fn free_region(&self, region: &Region) {
        if recording::with(self, |recording| recording.keep(region.clone())).is_none() {
            // SAFETY: the caller vouches for it.
            unsafe { self.free_now(region) }
        }
    }

    /// # Safety
    ///
    /// As for [`free_region`](Self::free_region), and no graph uses it.
    pub(in crate::host) unsafe fn free_now(&self, region: &Region) {
        match region.allocation.take_block() {
            Some(block) => _ = self.leave_to_foreign_graph(|| block),
            // SAFETY: the caller vouches for it.
            None => unsafe { self.backend().free(region.address, region.bytes) },
        }
        self.refund(region.bytes);
    }

    /// Clears the memory even behind a panic, so it must be new or scratch.
    ///
    /// # Safety
    ///
    /// The region is live memory of this device, and the caller's alone.
    pub(in crate::host) unsafe fn zero_region(&self, to: &Region) -> Result<()> {
        let step = || Step::Zero { to: to.address, bytes: to.bytes };
        match recording::with(self, |recording| recording.add_zero(step(), to)) {
            Some(()) => Ok(()),
            // SAFETY: the caller vouches for the region.
            None => unsafe { step().queue(self.backend()) },
        }
    }
}
