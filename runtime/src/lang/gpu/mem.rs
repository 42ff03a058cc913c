//! Wide loads and stores and checked casts, beside all of [`core::mem`].
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn double(x: &mut [f32]) {
//!     let i = 4 * thread::global_id();
//!     let four = mem::load::<f32, 4>(x, i); // one instruction on a GPU
//!     mem::store(x, i, four.map(|x| 2.0 * x));
//! }
//!
//! let dev = Device::auto()?;
//! let mut x = dev.upload(&[1.5; 8])?;
//! double(&mut x).launch(&dev, Grid::new(1, 2))?;
//! assert_eq!(x.to_vec()?, [3.0; 8]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

#[doc(no_inline)]
pub use core::mem::*;

use warpsmith_macros::intrinsic;

use super::kernel_only;
use crate::code::{AnyBits, DeviceData, HOST_LAYOUT, Header};

const HEADER: &Header =
    &Header { name: "mem.h", text: include_str!("mem.h"), needs: &[HOST_LAYOUT] };

/// The `N` elements from `index` on.
///
/// They are moved in the widest pieces, of up to 16 bytes, that divide their size, if their address
/// is a multiple of that width; otherwise one by one. Buffers and shared arrays start at such an
/// address.
///
/// # Panics
///
/// As `slice[index..index + N]` does.
#[intrinsic(none, "ws::mem::load<$T, $N, $readonly>($0, $1, $site)")]
#[track_caller]
pub fn load<T: DeviceData, const N: usize>(slice: &[T], index: usize) -> [T; N] {
    let elements = &slice[index..index.saturating_add(N)];
    core::array::from_fn(|i| elements[i])
}

/// Writes the `N` elements from `index` on, in the manner of [`load`].
///
/// # Panics
///
/// As `slice[index..index + N]` does.
#[intrinsic(memory, "ws::mem::store<$T, $N>($0, $1, $2, $site)")]
#[track_caller]
pub fn store<T: DeviceData, const N: usize>(slice: &mut [T], index: usize, values: [T; N]) {
    slice[index..index.saturating_add(N)].copy_from_slice(&values);
}

/// A [`load`] that tests neither the bounds nor the address, and so is always wide.
///
/// # Safety
///
/// The elements are in the slice, and their address is a multiple of the width that [`load`]
/// describes. The CPU device checks both.
#[intrinsic(none, "ws::mem::load_unchecked<$T, $N, $readonly>($0, $1, $site)")]
pub unsafe fn load_unchecked<T: DeviceData, const N: usize>(slice: &[T], index: usize) -> [T; N] {
    load(slice, index)
}

/// A [`store`] that tests neither the bounds nor the address, and so is always wide.
///
/// # Safety
///
/// As for [`load_unchecked`].
#[intrinsic(memory, "ws::mem::store_unchecked<$T, $N>($0, $1, $2, $site)")]
pub unsafe fn store_unchecked<T: DeviceData, const N: usize>(
    slice: &mut [T],
    index: usize,
    values: [T; N],
) {
    store(slice, index, values);
}

/// Asks for up to 1 MiB of a buffer's elements to be brought into the L2 cache, and does not wait. One thread's call
/// serves all. It changes no result, and does nothing before sm_90.
#[intrinsic(memory, "ws::mem::prefetch<$T>($0)")]
pub fn prefetch<T: DeviceData>(slice: &[T]) {}

/// The address of the slice's first byte, for finding where wide accesses can start.
#[intrinsic(none, "ws::mem::address<$T>($0)")]
pub fn address<T: DeviceData>(slice: &[T]) -> usize {
    slice.as_ptr().addr()
}

/// The same bytes as elements of another type.
///
/// # Panics
///
/// If they are not aligned for `U`, or are not a whole number of `U`s, or a type has no size.
#[intrinsic(none, "ws::mem::cast<$U, $T>($0, $site)", view)]
pub fn cast<T: AnyBits, U: AnyBits>(slice: &[T]) -> &[U] {
    kernel_only("mem::cast")
}

/// The same bytes as elements of another type, to change: one piece of shared memory can serve
/// several steps of a kernel.
///
/// # Panics
///
/// If they are not aligned for `U`, or are not a whole number of `U`s, or a type has no size.
#[intrinsic(none, "ws::mem::cast<$U, $T>($0, $site)")]
pub fn cast_mut<T: AnyBits, U: AnyBits>(slice: &mut [T]) -> &mut [U] {
    kernel_only("mem::cast_mut")
}

/// The bytes of any value, padding included.
///
/// # Safety
///
/// When the value is next used, its bytes must be those of some `T`.
#[intrinsic(none, "ws::mem::bytes<$T>($0)")]
pub unsafe fn bytes_mut<T: DeviceData>(value: &mut T) -> &mut [u8] {
    kernel_only("mem::bytes_mut")
}
