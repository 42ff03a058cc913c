//! Operations in which the threads of a warp, a block or a whole device work together.
//!
//! [`warp`] and [`block`] are public, and the operations on slices and the sorts are built from
//! them. Both take their sorting networks from [`network`].

#![allow(
    clippy::needless_range_loop,
    clippy::manual_memcpy,
    reason = "counted loops unroll into registers"
)]

pub mod block;
pub mod device;
mod network;
pub mod warp;
