//! Device code in a crate of its own, as a library built on Warpsmith would have it.

#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::pedantic)]

use std::ops::Add;

use warpsmith::prelude::*;

const MULTIPLIER: u32 = 0x9e37_79b9;

#[device]
fn fold(x: u32) -> u32 {
    x ^ (x >> 16)
}

/// Mixes the bits of `x`, by way of a private constant and a private helper.
#[device]
#[must_use]
pub fn hash(x: u32) -> u32 {
    fold(x.wrapping_mul(MULTIPLIER))
}

/// Hashes a value plus one.
#[device]
#[macro_export]
macro_rules! mixed {
    ($value:expr) => {{
        let x: u32 = $value;
        $crate::hash(x + 1)
    }};
}

/// The same, twice.
#[device]
#[macro_export]
macro_rules! mixed_twice {
    ($value:expr) => {
        $crate::mixed!($crate::mixed!($value))
    };
}

/// The numbers between two private bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
pub struct Interval<T> {
    low: T,
    high: T,
}

#[device]
impl<T: Num> Interval<T> {
    /// From one below `middle` to one above.
    pub fn around(middle: T) -> Self {
        Self { low: middle - T::ONE, high: middle + T::ONE }
    }
}

#[device]
impl<T: Num> Add for Interval<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// Something that has a length.
#[device]
pub trait Measure<T> {
    /// The length.
    fn length(&self) -> T;
}

#[device]
impl<T: Num> Measure<T> for Interval<T> {
    fn length(&self) -> T {
        self.high - self.low
    }
}

/// Counting, in a module that rustdoc must accept too.
#[device]
pub mod counting {
    use warpsmith::prelude::*;

    /// Something that holds items.
    pub trait Count {
        /// How many.
        fn count(&self) -> usize;
    }

    /// Two items.
    #[derive(DeviceType)]
    pub struct Two<T>(pub T, pub T);

    impl<T> Count for Two<T> {
        fn count(&self) -> usize {
            2
        }
    }
}

/// Replaces each item by its hash.
#[kernel]
pub fn hash_each(items: &mut [u32]) {
    if let Some(item) = items.get_mut(thread::global_id()) {
        *item = hash(*item);
    }
}

/// Makes a doc test of each example in these pages.
macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}
pages! {
    readme "README.md"
    architecture "docs/architecture.md"
    arrays "docs/arrays.md"
    collectives "docs/collectives.md"
    debugging "docs/debugging.md"
    from_cuda "docs/from-cuda.md"
    language "docs/language.md"
    generics "docs/generics.md"
    grouping "docs/grouping.md"
    interop "docs/interop.md"
    macros "docs/macros.md"
    methods "docs/methods.md"
    numerics "docs/numerics.md"
    runtime "docs/runtime.md"
    scaling "docs/scaling.md"
    sorting "docs/sorting.md"
    spawning "docs/spawning.md"
    tensor_cores "docs/tensor-cores.md"
    tutorial "docs/tutorial.md"
    arguments_macro "macros/docs/arguments.md"
    derive_macro "macros/docs/derive.md"
    device_macro "macros/docs/device.md"
    device_fn_macro "macros/docs/device_fn.md"
    kernel_macro "macros/docs/kernel.md"
}
