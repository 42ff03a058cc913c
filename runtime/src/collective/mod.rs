//! Operations in which all threads of a warp or a block take part.

pub mod block;
pub(crate) mod warp;
