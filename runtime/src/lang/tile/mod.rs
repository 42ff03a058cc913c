//! Tiles of matrices in shared memory, the copies that move them, and the tensor cores that multiply them.

#![allow(unused_variables, reason = "on the host, an intrinsic only panics")]
#![allow(clippy::needless_range_loop, reason = "counted loops unroll into registers")]

pub mod accumulator;
pub mod copy;
pub mod element;
pub mod fragment;
pub mod pipeline;
mod stream;
pub mod swizzled;
pub mod tensor_map;
mod warpgroup_multiply;

use super::gpu::shared;
use crate::code::Header;

const SWIZZLE: &Header =
    &Header { name: "swizzle.h", text: include_str!("swizzle.h"), needs: &[shared::HEADER] };
