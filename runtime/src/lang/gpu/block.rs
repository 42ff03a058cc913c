//! The running thread's block, and its barriers.

use std::iter::StepBy;
use std::ops::Range;

use warpsmith_macros::{device, intrinsic};

use super::{Dim3, POSITION, kernel_only};
use crate::code::Header;

pub(in crate::lang) const HEADER: &Header =
    &Header { name: "block.h", text: include_str!("block.h"), needs: &[POSITION] };

/// This block's index in the grid: CUDA's `blockIdx`.
#[intrinsic(none, "ws::bit_cast<$Return>(ws::block_idx())")]
pub fn idx() -> Dim3 {
    kernel_only("block::idx")
}

/// The number of threads in each dimension: CUDA's `blockDim`.
#[intrinsic(none, "ws::bit_cast<$Return>(ws::block_dim())")]
pub fn dim() -> Dim3 {
    kernel_only("block::dim")
}

/// This block's number in the grid, with `x` varying fastest.
#[intrinsic(none, "ws::block_id()")]
pub fn id() -> usize {
    kernel_only("block::id")
}

/// The number of threads in the block.
#[intrinsic(none, "ws::block_size()")]
pub fn size() -> u32 {
    kernel_only("block::size")
}

/// Waits for the block's other threads, and then sees what they wrote before.
///
/// Every thread that has not returned must reach the same call, and through the same calls of any
/// helpers around it. If not, the CPU device reports a panic, and a GPU may hang.
#[intrinsic(block, "ws::block::sync($site)", full_barrier)]
pub fn sync() {
    kernel_only("block::sync")
}

/// A [`sync`] that gives whether any thread voted `true`.
#[intrinsic(block, "ws::block::sync_or($0, $site)")]
pub fn sync_or(vote: bool) -> bool {
    kernel_only("block::sync_or")
}

/// A [`sync`] that gives whether every thread that has not returned voted `true`.
#[intrinsic(block, "ws::block::sync_and($0, $site)")]
pub fn sync_and(vote: bool) -> bool {
    kernel_only("block::sync_and")
}

/// A [`sync`] that gives how many threads voted `true`.
#[intrinsic(block, "ws::block::sync_count($0, $site)")]
pub fn sync_count(vote: bool) -> u32 {
    kernel_only("block::sync_count")
}

/// This thread's share of `0..len`, when the threads of its block take turns: a block-stride loop.
#[device]
pub fn stride(len: usize) -> StepBy<Range<usize>> {
    (thread::rank() as usize..len).step_by(size() as usize)
}
