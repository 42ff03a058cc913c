//! What only a GPU has: threads and their places, barriers, warps, atomics and shared memory.

#![allow(unused_variables, reason = "on the host, an intrinsic only panics")]

pub mod atomic;
pub mod block;
pub mod cluster;
pub(super) mod copies;
pub mod grid;
pub mod mem;
pub mod shared;
pub mod thread;
pub mod warp;
pub mod warpgroup;

use warpsmith_macros::DeviceType;

use crate::code::Header;

pub(super) const POSITION: &Header =
    &Header { name: "position.h", text: include_str!("position.h"), needs: &[] };

const BLOCKS: &Header = &Header {
    name: "blocks.h",
    text: include_str!("blocks.h"),
    needs: &[POSITION, shared::HEADER],
};

const DEADLOCK: &Header = &Header {
    name: "deadlock.h",
    text: include_str!("deadlock.h"),
    needs: &[atomic::HEADER, warp::HEADER],
};

pub(super) const MBARRIER: &Header = &Header {
    name: "mbarrier.h",
    text: include_str!("mbarrier.h"),
    needs: &[atomic::HEADER, block::HEADER, shared::HEADER, warp::HEADER, DEADLOCK],
};

/// An index or a size in three dimensions. An unused dimension has index 0 and size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, DeviceType)]
#[repr(C)]
pub struct Dim3 {
    /// The dimension that varies fastest.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// The dimension that varies slowest.
    pub z: u32,
}

/// What an intrinsic does when the host reaches it through a `#[device]` function.
pub(crate) fn kernel_only(name: &str) -> ! {
    panic!("`{name}` works only in a kernel, but was called on the host")
}
