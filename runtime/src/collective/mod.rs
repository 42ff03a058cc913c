//! Operations in which all threads of a warp or a block take part.

pub mod block;
pub mod block_sort;
mod device;
pub mod merge;
mod network;
pub(crate) mod warp;
