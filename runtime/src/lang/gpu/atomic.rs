//! Indivisible operations on global and shared memory.
//!
//! Each one that changes a place gives the value that it found there. They are *relaxed*, as with
//! [`Ordering::Relaxed`](core::sync::atomic::Ordering::Relaxed), unless their name has an order.
//! [`fence`] gives any of them the strongest order.
//!
//! A loop that waits for another thread ends if a thread of the launch has panicked. A block may
//! wait only for blocks that have started, and CUDA starts them in no promised order. So number them
//! by a ticket, from [`add`] on a counter, and wait only for lower tickets.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn tally(votes: &[u8], counts: &mut [u32]) {
//!     if let Some(&vote) = votes.get(thread::global_id()) {
//!         atomic::add(&mut counts[vote as usize], 1);
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let (votes, mut counts) = (dev.upload(&[2, 0, 2, 2])?, dev.zeros(3)?);
//! tally(&votes, &mut counts).launch(&dev, votes.len())?;
//! assert_eq!(counts.to_vec()?, [1, 0, 3]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

use half::{bf16, f16};
use warpsmith_macros::intrinsic;

use super::kernel_only;
use crate::code::{AnyBits, Header};
use crate::lang::std::num::{Half, Half2};

pub(in crate::lang) const HEADER: &Header =
    &Header { name: "atomic.h", text: include_str!("atomic.h"), needs: &[] };

/// A type with atomic operations: an integer of up to 64 bits, a float, or a [`Half2`].
///
/// A GPU has instructions for 32 and 64 bits, and to add and subtract `f16`s; from sm_90 on, `bf16`s too.
/// Smaller integers, and the [`min`] and [`max`] of floats, take a loop. Arithmetic on a `Half2` is atomic
/// for each element, and perhaps not for both at once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic operations",
    note = "integers of up to 64 bits, floats and `Half2` have them"
)]
pub trait Atomic: AnyBits + sealed::Sealed {}

/// An [`Atomic`] integer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic bit operations",
    note = "integers of up to 64 bits have them"
)]
pub trait AtomicInt: Atomic {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! implement {
    ($name:path: $($ty:ty),*) => { $(impl $name for $ty {})* };
}
implement!(sealed::Sealed: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
implement!(Atomic: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
implement!(sealed::Sealed: f16, bf16);
implement!(Atomic: f16, bf16);
impl<T: Half> sealed::Sealed for Half2<T> {}
impl<T: Half> Atomic for Half2<T> {}
implement!(AtomicInt: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// Adds `value`. Integers wrap, and a GPU takes subnormal `f32`s in global memory as zero.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Add, $T>($0, $1)")]
pub fn add<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::add")
}

/// Subtracts `value`, in the manner of [`add`].
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Sub, $T>($0, $1)")]
pub fn sub<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::sub")
}

/// Keeps the lesser value. Of a NaN and a number, that is the number.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Min, $T>($0, $1)")]
pub fn min<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::min")
}

/// Keeps the greater value. Of a NaN and a number, that is the number.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Max, $T>($0, $1)")]
pub fn max<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::max")
}

/// Clears the bits that are clear in `value`.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::And, $T>($0, $1)")]
pub fn and<T: AtomicInt>(place: &mut T, value: T) -> T {
    kernel_only("atomic::and")
}

/// Sets the bits that are set in `value`.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Or, $T>($0, $1)")]
pub fn or<T: AtomicInt>(place: &mut T, value: T) -> T {
    kernel_only("atomic::or")
}

/// Flips the bits that are set in `value`.
#[intrinsic(atomic, "ws::atomic::update<ws::atomic::Op::Xor, $T>($0, $1)")]
pub fn xor<T: AtomicInt>(place: &mut T, value: T) -> T {
    kernel_only("atomic::xor")
}

/// Stores `value`, and gives what it replaced.
#[intrinsic(atomic, "ws::atomic::swap<$T>($0, $1)")]
pub fn swap<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::swap")
}

/// Stores `new` if the place has the bits of `current`. Gives what it found, in either case.
#[intrinsic(atomic, "ws::atomic::compare_exchange<$T>($0, $1, $2)")]
pub fn compare_exchange<T: Atomic>(place: &mut T, current: T, new: T) -> T {
    kernel_only("atomic::compare_exchange")
}

/// Reads the place afresh.
#[intrinsic(atomic, "ws::atomic::load<$T>($0)")]
pub fn load<T: Atomic>(place: &T) -> T {
    kernel_only("atomic::load")
}

/// A [`load`] of each of two neighbours. They are not read as one value, but at a multiple of 16 bytes a GPU takes one
/// instruction for both.
#[intrinsic(atomic, "ws::atomic::load_pair($0)")]
pub fn load_pair(places: &[u64; 2]) -> [u64; 2] {
    kernel_only("atomic::load_pair")
}

/// Writes the place.
#[intrinsic(atomic, "ws::atomic::store<$T>($0, $1)")]
pub fn store<T: Atomic>(place: &mut T, value: T) {
    kernel_only("atomic::store")
}

/// A [`load`] after which this thread sees all that came before the release that it read.
#[intrinsic(atomic, "ws::atomic::acquired(ws::atomic::load<$T>($0))")]
pub fn load_acquire<T: Atomic>(place: &T) -> T {
    kernel_only("atomic::load_acquire")
}

/// A [`store`] that publishes this thread's earlier writes to whoever acquires the value.
#[intrinsic(atomic, "ws::atomic::store<$T>(ws::atomic::released<$T>($0), $1)")]
pub fn store_release<T: Atomic>(place: &mut T, value: T) {
    kernel_only("atomic::store_release")
}

/// A [`swap`] that acquires.
#[intrinsic(atomic, "ws::atomic::acquired(ws::atomic::swap<$T>($0, $1))")]
pub fn swap_acquire<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::swap_acquire")
}

/// A [`compare_exchange`] that acquires.
#[intrinsic(atomic, "ws::atomic::acquired(ws::atomic::compare_exchange<$T>($0, $1, $2))")]
pub fn compare_exchange_acquire<T: Atomic>(place: &mut T, current: T, new: T) -> T {
    kernel_only("atomic::compare_exchange_acquire")
}

/// An [`add`] that releases.
#[intrinsic(
    atomic,
    "ws::atomic::update<ws::atomic::Op::Add, $T>(ws::atomic::released<$T>($0), $1)"
)]
pub fn add_release<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::add_release")
}

/// An [`add`] that both acquires and releases.
#[intrinsic(
    atomic,
    "ws::atomic::acquired(ws::atomic::update<ws::atomic::Op::Add, $T>(ws::atomic::released<$T>($0), $1))"
)]
pub fn add_acq_rel<T: Atomic>(place: &mut T, value: T) -> T {
    kernel_only("atomic::add_acq_rel")
}

/// Orders this thread's earlier accesses before its later ones, as the whole device sees them.
#[intrinsic(atomic, "ws::atomic::fence()")]
pub fn fence() {
    kernel_only("atomic::fence")
}

/// A [`fence`] as far as this block can see.
#[intrinsic(atomic, "ws::atomic::fence_block()")]
pub fn fence_block() {
    kernel_only("atomic::fence_block")
}

/// A [`fence`] that the host and other GPUs observe too.
#[intrinsic(atomic, "ws::atomic::fence_system()")]
pub fn fence_system() {
    kernel_only("atomic::fence_system")
}
