//! Neighbouring blocks that run at once, and can use each other's shared memory. It needs sm_90 or later.
//!
//! `#[kernel(cluster = N)]` makes each `N` blocks along x a cluster. A grid of at least so many threads
//! is rounded up to whole clusters.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel(threads = 1, cluster = 2)]
//! fn swap(x: &mut [u32]) {
//!     let own = shared::array::<u32, 1>();
//!     own[0] = x[block::id()];
//!     cluster::sync();
//!     x[block::id()] = cluster::shared_of(own, cluster::rank() ^ 1)[0];
//! }
//!
//! let dev = Device::cpu()?;
//! let mut x = dev.upload(&[1, 2, 3, 4])?;
//! swap(&mut x).launch(&dev, Grid::each())?;
//! assert_eq!(x.to_vec()?, [2, 1, 4, 3]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

use warpsmith_macros::intrinsic;

use super::{BLOCKS as HEADER, kernel_only};
use crate::code::AnyBits;

/// This block's number in its cluster.
#[intrinsic(none, "ws::cluster::rank()", Clusters)]
pub fn rank() -> u32 {
    kernel_only("cluster::rank")
}

/// The number of blocks in a cluster.
#[intrinsic(none, "u32(WS_CLUSTER)", Clusters)]
pub fn size() -> u32 {
    kernel_only("cluster::size")
}

/// A [`block::sync`](super::block::sync) for all threads of the cluster.
#[intrinsic(wider, "ws::cluster::sync($site)", Clusters)]
pub fn sync() {
    kernel_only("cluster::sync")
}

/// The same part of the shared memory of the block with this [`rank`]. That memory lasts until the
/// whole cluster has ended.
///
/// # Panics
///
/// If there is no such block, or the slice is not in this block's shared memory.
#[intrinsic(none, "ws::cluster::shared_of<$T>($0, $1, $site)", ClusterMemory)]
pub fn shared_of<T: AnyBits>(own: &mut [T], rank: u32) -> &mut [T] {
    kernel_only("cluster::shared_of")
}
