//! How many threads a launch has, and how they form blocks.

use warpsmith_macros::{DeviceType, device};

/// A size in up to three dimensions: a `u32`, `usize` or `i32`, or a tuple of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
pub struct Extent(pub(in crate::host) [i128; 3]);

/// The threads of a launch. An integer `n` converts to a grid of at least `n` threads.
///
/// Sizes are checked at the launch. A grid with no blocks is allowed, and does nothing.
/// [`Launch`](crate::Launch) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
#[must_use]
pub struct Grid {
    pub(in crate::host) layout: Layout,
    pub(in crate::host) shared_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
pub(in crate::host) enum Layout {
    AtLeast(Extent),
    Each,
    Cover { size: Extent, threads: Extent },
    Exactly { blocks: Extent, threads: Extent },
}

#[device]
impl Grid {
    /// A thread for each element of the kernel's first `&mut` slice. The last block is whole, so
    /// the kernel must still compare its index with the length.
    pub fn each() -> Self {
        Self { layout: Layout::Each, shared_bytes: 0 }
    }

    /// Enough blocks of the shape `threads` to cover `size`.
    pub fn cover(size: impl Into<Extent>, threads: impl Into<Extent>) -> Self {
        Self {
            layout: Layout::Cover { size: size.into(), threads: threads.into() },
            shared_bytes: 0,
        }
    }

    /// Exactly these blocks, each of the shape `threads`.
    pub fn new(blocks: impl Into<Extent>, threads: impl Into<Extent>) -> Self {
        let layout = Layout::Exactly { blocks: blocks.into(), threads: threads.into() };
        Self { layout, shared_bytes: 0 }
    }

    /// Gives each block this much dynamic shared memory, for `shared::slice` to take from.
    pub fn shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }
}

// Rust makes a type from itself, but a kernel has to be told.
macro_rules! sizes {
    ($($int:ty),*) => {$(
        #[device]
        impl From<$int> for Extent {
            fn from(x: $int) -> Self {
                Self([x.widen(), 1, 1])
            }
        }

        #[device]
        impl From<$int> for Grid {
            fn from(threads: $int) -> Self {
                Self { layout: Layout::AtLeast(Extent::from(threads)), shared_bytes: 0 }
            }
        }

        #[device]
        impl Size for $int {
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}
sizes!(u32, usize, i32);

use sealed::Size;
mod sealed {
    /// One coordinate of an extent.
    #[warpsmith_macros::device]
    pub trait Size {
        fn widen(self) -> i128;
    }
}

#[device]
impl<X: Size, Y: Size> From<(X, Y)> for Extent {
    fn from((x, y): (X, Y)) -> Self {
        Self([x.widen(), y.widen(), 1])
    }
}

#[device]
impl<X: Size, Y: Size, Z: Size> From<(X, Y, Z)> for Extent {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        Self([x.widen(), y.widen(), z.widen()])
    }
}
