//! Several queues on the same hardware, and data that passes between them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Result};
use crate::host::memory::Region;
use crate::host::memory::slice::Span;
use crate::host::{Buffer, Device, Slice};

impl Device {
    /// A *sibling*: another device on the same hardware, whose work can overlap this one's. Any two
    /// devices on one GPU context are siblings, and so are any two CPU devices.
    ///
    /// # Errors
    ///
    /// If memory is short, or the driver fails.
    pub fn new_stream(&self) -> Result<Self> {
        Self::with_budget(self.backend().sibling()?, Arc::clone(self.budget()))
    }

    pub(crate) fn is_sibling(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|dev| dev.as_cuda().map(|cuda| cuda.stream.context()));
        ours == theirs
    }

    /// Lets a sibling go on with `memory` from where this device is.
    fn hand_over(&self, memory: &Region, to: &Self) -> Result<()> {
        if !self.is_sibling(to) {
            return Err(Error::Unrelated { action: "share memory" });
        }
        self.queue().clear_reported(memory);
        if self == to { Ok(()) } else { to.wait_for(&self.record()?) }
    }
}

impl<T> Buffer<T> {
    /// Gives the buffer to a [sibling](Device::new_stream) without a copy. That device's later work
    /// waits for what the present one has been given so far.
    ///
    /// # Errors
    ///
    /// If `device` is no sibling, the buffer would exceed its memory limit or is from an
    /// [`Allocator`](crate::Allocator), or either is being captured. The buffer then stays where it is.
    pub fn move_to(&mut self, device: &Device) -> Result<()> {
        if self.region().allocation.is_in_block() && self.device() != device {
            return Err(Error::foreign(
                "cannot move a buffer from another program's allocator to another stream; lend it",
            ));
        }
        let shares_budget = Arc::ptr_eq(self.device().budget(), device.budget());
        let bytes = if shares_budget { 0 } else { self.bytes() };
        if bytes > 0 {
            device.charge(bytes)?;
        }
        self.device().hand_over(self.region(), device).inspect_err(|_| device.refund(bytes))?;
        self.device().refund(bytes);
        self.span.device = device.clone();
        Ok(())
    }
}

impl<T> Slice<T> {
    /// Lets `work` use the elements on a [sibling](Device::new_stream), without a copy.
    ///
    /// The sibling waits for what the owner was given before this call, and the owner's work after
    /// the call waits for the sibling's. What `work` gives the two can overlap. The host never waits.
    ///
    /// # Errors
    ///
    /// Those of `work`; and if `device` is no sibling, or either is being captured.
    pub fn lend<R>(&self, device: &Device, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        self.on_loan(device, |span| work(span.as_slice()))
    }

    /// As [`lend`](Self::lend), for `work` that changes the elements.
    ///
    /// # Errors
    ///
    /// As for `lend`.
    pub fn lend_mut<R>(
        &mut self,
        device: &Device,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.on_loan(device, |span| work(span.as_mut_slice()))
    }

    /// A closure, because a guard could be forgotten, and the memory freed under the sibling.
    fn on_loan<R>(&self, to: &Device, work: impl FnOnce(&mut Span<T>) -> Result<R>) -> Result<R> {
        self.device().hand_over(self.region(), to)?;
        self.region().allocation.loans.fetch_add(1, Relaxed);
        let _loan = Loan { owner: self.device(), borrower: to, memory: self.region() };
        work(&mut Span::new(to, self.region().clone(), self.len()))
    }
}

struct Loan<'a> {
    owner: &'a Device,
    borrower: &'a Device,
    memory: &'a Region,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if self.borrower.hand_over(self.memory, self.owner).is_err() {
            // This fails too only in a broken context, where nothing runs any more.
            let _ = self.borrower.backend().wait();
        }
        self.memory.allocation.loans.fetch_sub(1, Relaxed);
    }
}
