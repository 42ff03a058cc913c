//! Fast memory that the threads of a block share. It starts with unspecified contents, so it holds
//! [`AnyBits`](crate::AnyBits) or an `Option` of that.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel(threads = 3)]
//! fn reverse(x: &mut [u32]) {
//!     let (tile, me) = (shared::array::<u32, 3>(), thread::rank() as usize);
//!     tile[me] = x[me];
//!     block::sync();
//!     x[me] = tile[2 - me];
//! }
//!
//! let dev = Device::auto()?;
//! let mut x = dev.upload(&[1, 2, 3])?;
//! reverse(&mut x).launch(&dev, Grid::each())?;
//! assert_eq!(x.to_vec()?, [3, 2, 1]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

use warpsmith_macros::intrinsic;

pub use super::copies::{copy_async, wait_for_copies};
use super::kernel_only;
use crate::code::{DeviceData, HOST_LAYOUT, Header, SharedData};

pub(in crate::lang) const HEADER: &Header =
    &Header { name: "shared.h", text: include_str!("shared.h"), needs: &[HOST_LAYOUT] };

/// An array for each block, aligned to 16 bytes at least. Like a `static`, each call in the source
/// is one allocation, however often it runs.
///
/// A kernel's arrays may take 48 KiB in all; [`slice()`] can have more.
#[intrinsic(none, "ws::shared::allocate<ws::Array<$T, $N>, $unique>()")]
pub fn array<T: SharedData, const N: usize>() -> &'static mut [T; N] {
    kernel_only("shared::array")
}

/// The next `len` elements of the memory that the launch asked for with
/// [`Grid::shared_bytes`](crate::Grid::shared_bytes). The first piece is aligned to 16 bytes at
/// least, and the others as `T` is. It is allowed only in a kernel's outermost block.
///
/// # Panics
///
/// If too little of that memory is left.
#[intrinsic(none, "ws::shared::take<$T>($shared, $0, $site)")]
pub fn slice<T: SharedData>(len: usize) -> &'static mut [T] {
    kernel_only("shared::slice")
}

/// An [`array()`] for data of any kind and size. It has `N` elements if they fit in `BYTES`, and
/// otherwise as many as do, but at least one.
///
/// # Safety
///
/// The block must write each element before it reads it.
#[intrinsic(none, "ws::shared::allocate_within<$T, $N, $BYTES, $unique>()")]
pub unsafe fn uninit_array<T: DeviceData, const N: usize, const BYTES: usize>() -> &'static mut [T]
{
    kernel_only("shared::uninit_array")
}

/// A [`slice()`] for data of any kind.
///
/// # Safety
///
/// The block must write each element before it reads it.
#[intrinsic(none, "ws::shared::take<$T>($shared, $0, $site)")]
pub unsafe fn uninit_slice<T: DeviceData>(len: usize) -> &'static mut [T] {
    kernel_only("shared::uninit_slice")
}
