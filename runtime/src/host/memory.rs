//! Allocates, clears and copies a device's memory, or records that while the device is captured.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Device, recording};
use crate::backend::{Address, Step};
use crate::error::{Error, Result};

/// Tells an allocation from all others, even from a later one at the same address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct AllocationId(u64);

impl AllocationId {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Some bytes of one allocation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub allocation: AllocationId,
    pub address: Address,
    pub bytes: usize,
}

impl Region {
    /// Memory that was not allocated here, and is known only by its address.
    pub fn unowned(address: Address, bytes: usize) -> Self {
        Self { allocation: AllocationId(0), address, bytes }
    }

    pub fn part(self, start: usize, bytes: usize) -> Self {
        assert!(start + bytes <= self.bytes);
        Self { address: self.address + start as Address, bytes, ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        let end = |region: Self| region.address + region.bytes as Address;
        self.allocation == other.allocation
            && self.address <= other.address
            && end(other) <= end(self)
    }
}

/// The `unsafe` methods need their regions to be live memory of this device, and those that they
/// change to be the caller's alone. No region is empty.
impl Device {
    pub(super) fn allocate_region(&self, bytes: u128) -> Result<Region> {
        recording::with(self, |recording| recording.allocate(bytes))
            .unwrap_or_else(|| self.allocate_now(bytes))
    }

    pub(super) fn allocate_now(&self, bytes: u128) -> Result<Region> {
        let fits = bytes <= self.limits().memory_bytes as u128;
        let address = if fits { self.backend().allocate(bytes as usize)? } else { None };
        let address =
            address.ok_or_else(|| Error::OutOfMemory { bytes, place: format!("the {self}") })?;
        Ok(Region { allocation: AllocationId::fresh(), address, bytes: bytes as usize })
    }

    /// The region is a whole allocation, which the caller gives up.
    pub(super) unsafe fn free_region(&self, region: Region) {
        if recording::with(self, |recording| recording.keep(region)).is_none() {
            // SAFETY: the caller vouches for it.
            unsafe { self.backend().free(region.address, region.bytes) }
        }
    }

    pub(super) unsafe fn zero_region(&self, to: Region) -> Result<()> {
        // SAFETY: the caller vouches for the region.
        unsafe { self.queue_step(Step::Zero { to: to.address, bytes: to.bytes }, to, None) }
    }

    /// The regions are equally long, and do not overlap.
    pub(super) unsafe fn copy_region(&self, to: Region, from: Region) -> Result<()> {
        let step = Step::Copy { to: to.address, from: from.address, bytes: to.bytes };
        // SAFETY: the caller vouches for the regions.
        unsafe { self.queue_step(step, to, Some(from)) }
    }

    /// `from` is as long as the region. If it is page-locked, the caller waits before it changes.
    pub(super) unsafe fn upload_region(&self, to: Region, from: &[MaybeUninit<u8>]) -> Result<()> {
        // A graph keeps the values on the device, and copies them from there.
        let kept = recording::with(self, |recording| recording.allocate_constant(to.bytes));
        // SAFETY: the caller vouches for `to`, and the other region is new and as long.
        unsafe {
            let Some(kept) = kept.transpose()? else {
                return self.backend().upload(to.address, from);
            };
            self.backend().upload(kept.address, from)?;
            self.copy_region(to, kept)
        }
    }

    unsafe fn queue_step(&self, step: Step, written: Region, read: Option<Region>) -> Result<()> {
        if !recording::is_on(self) {
            // SAFETY: the caller vouches for the step.
            return unsafe { step.queue(self.backend()) };
        }
        let uses = read.map(|read| (read, false)).into_iter().chain([(written, true)]);
        recording::with(self, |recording| recording.add(step, uses));
        Ok(())
    }
}
