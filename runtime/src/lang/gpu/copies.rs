//! Copies from global to shared memory that a thread does not wait for.

use warpsmith_macros::intrinsic;

use super::{kernel_only, shared};
use crate::code::{AnyBits, Header};

pub const HEADER: &Header =
    &Header { name: "copies.h", text: include_str!("copies.h"), needs: &[shared::HEADER] };

/// Starts a copy by this thread from a buffer into shared memory, on sm_80 or later.
///
/// Nobody may use `to` until this thread has called [`wait_for_copies`], and other threads need a barrier after that.
/// It is fastest for 16 aligned bytes. What is not aligned to 4, or is in other memory, is copied at once.
///
/// # Panics
///
/// If the lengths differ.
#[intrinsic(memory, "ws::copies::start<$T>($0, $1, $site)", AsyncCopies)]
pub fn copy_async<T: AnyBits>(to: &mut [T], from: &[T]) {
    kernel_only("shared::copy_async")
}

/// Waits for all the copies that this thread has started.
#[intrinsic(memory, "ws::copies::finish()", AsyncCopies)]
pub fn wait_for_copies() {
    kernel_only("shared::wait_for_copies")
}
