//! How much memory a device may take, and giving back what it does not use.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::host::{Device, graph::recording};

/// One for a device and all that come from its `new_stream`.
pub struct Budget {
    in_use: AtomicUsize,
    limit: AtomicUsize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { in_use: 0.into(), limit: usize::MAX.into() }
    }
}

impl Device {
    /// Limits the bytes that buffers, graphs and the library's scratch space may take at once, here
    /// and on the devices that are related to this one by [`new_stream`](Self::new_stream).
    ///
    /// An allocation past the limit is [`Error::OutOfMemory`], and a sort that has a leaner plan
    /// takes that. What is already allocated stays. `usize::MAX` removes the limit.
    ///
    /// ```
    /// let dev = warpsmith::Device::auto()?;
    /// dev.set_memory_limit(1000);
    /// let first = dev.zeros::<u8>(600)?;
    /// assert!(dev.zeros::<u8>(600).is_err());
    /// assert_eq!(dev.memory_in_use(), first.len());
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn set_memory_limit(&self, bytes: usize) {
        self.budget().limit.store(bytes, Relaxed);
    }

    /// The limit that has been [set](Self::set_memory_limit), or the device's memory if that is less.
    pub fn memory_limit(&self) -> usize {
        self.budget().limit.load(Relaxed).min(self.limits().memory_bytes)
    }

    /// The bytes that count against the [limit](Self::set_memory_limit).
    pub fn memory_in_use(&self) -> usize {
        self.budget().in_use.load(Relaxed)
    }

    /// Waits for the device, and gives back to the system all the memory that is kept for reuse.
    /// A kernel's panic is left for the next synchronising call.
    ///
    /// # Errors
    ///
    /// During a capture, or if the driver fails.
    pub fn trim(&self) -> Result<()> {
        recording::refuse(self, "trim the memory pool")?;
        self.free_stamped_words();
        self.backend().wait()?;
        self.backend().trim()
    }

    pub(in crate::host) fn charge(&self, bytes: usize) -> Result<()> {
        let Budget { in_use, limit } = &**self.budget();
        let limit = limit.load(Relaxed);
        let add = |in_use: usize| in_use.checked_add(bytes).filter(|&total| total <= limit);
        in_use.fetch_update(Relaxed, Relaxed, add).map(drop).map_err(|in_use| Error::OutOfMemory {
            bytes: bytes as u128,
            place: format!("the {self}, where {in_use} are in use and the memory limit is {limit}"),
        })
    }

    pub(in crate::host) fn refund(&self, bytes: usize) {
        self.budget().in_use.fetch_sub(bytes, Relaxed);
    }
}
