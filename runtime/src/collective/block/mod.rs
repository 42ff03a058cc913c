//! Reductions, scans and sorts over the threads of a block, and the look-back between blocks.
//!
//! Threads are ordered by `x`, then `y`, then `z`, as they are in warps.

mod barrier;
mod look_back;
mod merge_path;
mod merge_sort;
mod radix_rank;
mod rank_sort;
mod scan;
mod sort;

// By name, rustdoc would also list each function's hidden twin.
pub use super::network::bitonic::*;
pub use barrier::*;
pub use look_back::{CountLookBack, LookBack, TileStatus, TileStatusArgs};
pub use merge_sort::*;
pub use radix_rank::{RADIX, RadixRank};
pub use rank_sort::*;
pub use scan::*;
pub use sort::*;
