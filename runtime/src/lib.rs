//! GPU kernels in stable Rust.

#![warn(missing_docs)]

// The macros name this crate by its public name, in the library's own kernels too.
extern crate self as warpsmith;

mod backend;
mod code;
mod error;
mod host;
pub mod prelude;

/// The version of cudarc that [`Device::from_cudarc`] takes streams of.
pub use cudarc;

pub use backend::Limits;
pub use code::{AnyBits, DeviceData, DeviceType, LinkError, Location};
pub use error::{Error, Panic, Refusal, Result};
pub use host::{Borrowed, Buffer, Device, Extent, Grid, Launch, Slice, View, ViewMut};

/// What the macros' output names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::host::Arguments;
}
