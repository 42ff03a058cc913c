//! What the calls on slices check on the host, and the memory for their results.

use super::tuning::MAX_ELEMENT_BYTES;
use crate::{Buffer, DeviceData, Error, Result, Slice};

/// Checks that a tile can hold `T`s.
pub fn expect_small<T>() -> Result<()> {
    expect_at_most::<T>(size_of::<T>(), MAX_ELEMENT_BYTES, "reductions, scans and filters")
}

pub fn expect_at_most<T>(bytes: usize, limit: usize, operation: &'static str) -> Result<()> {
    if bytes > limit {
        let element = std::any::type_name::<T>();
        return Err(Error::ElementTooLarge { operation, element, bytes, limit });
    }
    Ok(())
}

impl<T> Slice<T> {
    /// Checks that another slice has this length, and is on this device. `what` names it.
    pub(crate) fn expect_operand<U>(&self, other: &Slice<U>, len: usize, what: &str) -> Result<()> {
        self.expect_beside(other, what)?;
        if other.len() != len {
            return Err(Error::LengthMismatch { expected: len, found: other.len() });
        }
        Ok(())
    }

    pub(crate) fn expect_output<U>(&self, output: &Slice<U>, len: usize) -> Result<()> {
        self.expect_operand(output, len, "the slice for the result")
    }

    /// The same for an output that may have any length.
    pub(crate) fn expect_any_output<U>(&self, output: &Slice<U>) -> Result<()> {
        self.expect_output(output, output.len())
    }

    /// Has `run` select some elements and write their `count`, unless there are none to select from.
    pub(super) fn count_into(
        &self,
        count: &mut Slice<usize>,
        run: impl FnOnce(&mut Slice<usize>) -> Result<()>,
    ) -> Result<()> {
        let _one_call = self.device().transaction();
        expect_small::<T>()?;
        self.expect_output(count, 1)?;
        if self.is_empty() { count.fill(0) } else { run(count) }
    }

    /// A new buffer on this device, of which `write` writes every element.
    pub(crate) fn result<U: DeviceData>(
        &self,
        len: usize,
        write: impl FnOnce(&mut Slice<U>) -> Result<()>,
    ) -> Result<Buffer<U>> {
        let _one_call = self.device().transaction();
        let mut result = self.device().uninit(len)?;
        write(&mut result).map(|()| result)
    }

    /// Waits for the one value that `write` writes.
    pub(crate) fn scalar<U: DeviceData>(
        &self,
        write: impl FnOnce(&mut Slice<U>) -> Result<()>,
    ) -> Result<U> {
        let _one_call = self.device().transaction();
        Ok(self.result(1, write)?.to_vec()?[0])
    }
}

impl<T: DeviceData> Buffer<T> {
    /// The first `len` elements, in no more memory than they need.
    pub(crate) fn truncated(self, len: usize) -> Result<Self> {
        if len == self.len() { Ok(self) } else { self.try_slice(..len)?.to_buffer() }
    }
}
