//! GPU kernels in stable Rust, which mean what the Rust means.
//!
//! [`macro@kernel`] turns a function into CUDA C at compile time, and calling it gives a [`Launch`]
//! for a [`Device`]: a GPU, or the CPU where there is none. [`macro@device`] marks helpers.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn squares(out: &mut [usize]) {
//!     let i = thread::global_id();
//!     if i < out.len() {
//!         out[i] = i * i;
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let mut out = dev.zeros(4)?;
//! squares(&mut out).launch(&dev, Grid::each())?;
//! assert_eq!(out.to_vec()?, [0, 1, 4, 9]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

#![warn(missing_docs)]

// The macros name this crate by its public name, in the library's own kernels too.
extern crate self as warpsmith;

mod backend;
#[allow(missing_docs, reason = "public only for the macros")]
mod code;
mod collective;
mod error;
mod host;
#[allow(missing_docs, reason = "public only for the macros")]
mod lang;
pub mod prelude;
mod sort;

/// The version of cudarc that [`Device::from_cudarc`] takes streams of.
pub use cudarc;

pub use backend::Limits;
pub use code::{AnyBits, DeviceData, DeviceType, LinkError, Location};
pub use error::{Error, Panic, Refusal, Result};
pub use host::{Borrowed, Buffer, Device, DeviceFn, Extent, Grid, Launch, Slice, View, ViewMut};
pub use lang::gpu::{Dim3, atomic, grid, mem, shared, thread, warp};
pub use lang::std::num;
pub use sort::SortKey;
pub use warpsmith_macros::{DeviceType, device, device_fn, kernel};

/// The running thread's block: its place in the grid, and what its threads do together.
pub mod block {
    pub use crate::collective::block::{exclusive_scan, reduce};
    pub use crate::lang::gpu::block::*;
}

#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private;
