//! Device-wide sorts.
//!
//! Every key type is sorted as the unsigned integer of its width, through a [`Codec`] that kernels
//! take as an argument. So there is one set of kernels for each width, not for each type and order.

#![allow(clippy::too_many_arguments, reason = "a kernel takes each of its buffers by itself")]
#![allow(
    clippy::needless_range_loop,
    clippy::manual_memcpy,
    reason = "counted loops unroll into registers"
)]

mod codec;
mod counting;
#[allow(dead_code)]
mod job;
mod key;
#[allow(dead_code)]
mod lanes;
#[allow(dead_code)]
mod merge;
mod sample;
#[allow(dead_code)]
mod tournament;
mod tuning;

pub use key::SortKey;

use crate::{Result, Slice};

impl<T: SortKey> Slice<T> {
    /// Sorts the slice in place, in ascending order.
    ///
    /// Floats are ordered `-inf < .. < -0.0 < +0.0 < .. < +inf < NaN`, whatever the NaN's sign, and
    /// keep their bits. Like a launch, the sort is queued on the slice's device and not waited for.
    ///
    /// # Errors
    ///
    /// The sort borrows up to twice the slice's bytes, plus 1 MiB, from the device. If there is no
    /// room for that, it returns an error and leaves the slice as it was.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut x = Device::auto()?.upload(&[3i16, -7, 0])?;
    /// x.sort()?;
    /// assert_eq!(x.to_vec()?, [-7, 0, 3]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn sort(&mut self) -> Result<()> {
        if self.len() < 2 {
            return Ok(());
        }
        key::Width::sort(&mut self.cast_mut::<T::Bits>()?, T::ASCENDING)
    }
}
