//! The twins of std's free functions. The macros send a call of one of those here by its name.

use warpsmith_macros::{device, intrinsic};

use super::slice::HEADER;
use crate::code::DeviceType;

/// `std::mem::swap`.
#[intrinsic(memory, "ws::seq::swap($0, $1)")]
pub fn swap<T>(a: &mut T, b: &mut T) {
    std::mem::swap(a, b);
}

/// `std::mem::replace`.
#[intrinsic(memory, "ws::seq::replace($0, $1)")]
pub fn replace<T>(place: &mut T, value: T) -> T {
    std::mem::replace(place, value)
}

/// `std::mem::take`.
#[device]
#[allow(clippy::mem_replace_with_default, reason = "this is `take`")]
pub fn take<T: Default>(place: &mut T) -> T {
    std::mem::replace(place, T::default())
}

/// `std::mem::size_of`: the size on the host, which an `Option` does not have in C++.
#[device]
pub fn size_of<T: DeviceType>() -> usize {
    const { std::mem::size_of::<T>() }
}

/// `std::mem::align_of`.
#[device]
pub fn align_of<T: DeviceType>() -> usize {
    const { std::mem::align_of::<T>() }
}

/// `std::cmp::min`.
#[device]
pub fn min<T: Ord>(a: T, b: T) -> T {
    a.min(b)
}

/// `std::cmp::max`.
#[device]
pub fn max<T: Ord>(a: T, b: T) -> T {
    a.max(b)
}

/// `std::array::from_fn`.
#[intrinsic(none, "ws::seq::from_fn<$N>($0)")]
pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(f: F) -> [T; N] {
    std::array::from_fn(f)
}

mod bits {
    use warpsmith_macros::intrinsic;

    use crate::code::{DeviceData, HOST_LAYOUT, Header};

    const HEADER: &Header = &Header { name: "transmute", text: "", needs: &[HOST_LAYOUT] };

    /// `std::mem::transmute`.
    ///
    /// # Safety
    ///
    /// As for std's, whose call has shown the sizes to be equal.
    #[intrinsic(none, "ws::bit_cast<$To>($From($0))")]
    pub unsafe fn transmute<From: DeviceData, To: DeviceData>(value: From) -> To {
        // SAFETY: the caller's.
        unsafe { std::mem::transmute_copy(&value) }
    }
}
pub use bits::transmute;

pub(super) const NAMES: &[&str] =
    &["align_of", "from_fn", "max", "min", "replace", "size_of", "swap", "take", "transmute"];
