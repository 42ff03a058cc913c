//! Operations that send each element to a place: by its own position, an index, a bin or a test.
//!
//! Indices, bins and offsets are on the device, so that is where they are checked. A bad one is a panic.

mod call_site;
mod gather;
mod histogram;
mod map;
pub mod offsets;
mod partition;
mod scatter;

pub use call_site::CallSite;

use crate::num::Int;
use crate::{Error, Result};

/// A type that indices, bins and offsets can have: `u32`, `i32`, `u64`, `i64` or `usize`.
///
/// A negative one is out of range; it does not count from the end.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an index, a bin or an offset",
    note = "use `u32`, `i32`, `u64`, `i64` or `usize`"
)]
// As a `usize`, a negative index is beyond any length, so one comparison checks both ends.
pub trait IndexType: Int + Sealed {}

pub trait Sealed {}

macro_rules! index_types {
    ($($ty:ty),*) => {$(
        impl IndexType for $ty {}
        impl Sealed for $ty {}
    )*};
}
index_types!(u32, i32, u64, i64, usize);

/// Checks that an `I` can hold every number below `len`.
pub fn expect_room_in<I: IndexType>(len: usize) -> Result<()> {
    if len.saturating_sub(1) > I::MAX.cast() { Err(Error::IndexWidth { len }) } else { Ok(()) }
}
