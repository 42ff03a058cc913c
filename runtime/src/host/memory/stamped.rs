//! Scratch space that need not be cleared, since each launch marks what it writes with a new *stamp*.
//!
//! Allocating and clearing take as long as a short scan does, so a device keeps a little of this.

use std::sync::Arc;

use crate::backend::{Address, Backend};
use crate::error::Result;
use crate::host::memory::Region;
use crate::host::memory::slice::Span;
use crate::host::{Device, Slice};

/// What a device keeps. Like its status block, that is outside the memory limit.
const KEPT_BYTES: usize = 64 << 10;

pub struct Stamped {
    backend: Arc<dyn Backend>,
    address: Address,
    last_stamp: u32,
}

impl Stamped {
    fn new(backend: Arc<dyn Backend>) -> Result<Option<Self>> {
        let Some(address) = backend.allocate(KEPT_BYTES)? else { return Ok(None) };
        let stamped = Self { backend, address, last_stamp: 0 };
        // SAFETY: the memory is new, and this long.
        unsafe { stamped.backend.zero(address, KEPT_BYTES) }.map(|()| Some(stamped))
    }
}

impl Drop for Stamped {
    fn drop(&mut self) {
        // SAFETY: it is a whole allocation, which is lent only while this is borrowed.
        unsafe { self.backend.free(self.address, KEPT_BYTES) }
    }
}

impl Device {
    /// Lends `len` words to one call's launches, with a stamp that is greater than the upper half of each. If the
    /// words are few enough to be kept, the launches may store no greater one there.
    pub(crate) fn with_stamped_words(
        &self,
        len: usize,
        launch: impl FnOnce(&mut Slice<u64>, u32) -> Result<()>,
    ) -> Result<()> {
        // A graph would use its stamp again at each replay. And the lock's holder may be waiting for
        // this thread's transaction.
        if len <= KEPT_BYTES / size_of::<u64>()
            && !self.is_captured()
            && let Ok(mut kept) = self.stamped().try_lock()
        {
            if kept.as_ref().is_none_or(|kept| kept.last_stamp == u32::MAX) {
                *kept = Stamped::new(self.shared_backend())?;
            }
            if let Some(kept) = &mut *kept {
                kept.last_stamp += 1;
                // A new record of the allocation has no earlier launch's poison or lineage.
                let mut words = Span::new(self, Region::whole(kept.address, KEPT_BYTES), len);
                return launch(words.as_mut_slice(), kept.last_stamp);
            }
        }
        launch(&mut self.zeros(len)?, 1)
    }

    pub(in crate::host) fn free_stamped_words(&self) {
        if let Ok(mut kept) = self.stamped().try_lock() {
            *kept = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[test]
    fn scans_go_on_when_the_stamps_run_out() -> crate::Result<()> {
        let (dev, add) = (Device::auto()?, device_fn!(|a: u32, b: u32| a + b));
        for round in 1..5 {
            let sums = dev.upload(&[round; 20_000])?.inclusive_scan(add)?;
            assert_eq!(sums.slice(19_999..).to_vec()?, [20_000 * round]);
            if round == 1 {
                dev.stamped().lock().unwrap().as_mut().unwrap().last_stamp = u32::MAX - 1;
            }
        }
        assert_eq!(dev.stamped().lock().unwrap().as_ref().unwrap().last_stamp, 2);
        Ok(())
    }
}
