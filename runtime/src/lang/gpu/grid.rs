//! All blocks of the launch.

use std::iter::StepBy;
use std::ops::Range;

use warpsmith_macros::{device, intrinsic};

use super::{Dim3, POSITION as HEADER, kernel_only};

/// The number of blocks in each dimension: CUDA's `gridDim`.
#[intrinsic(none, "ws::bit_cast<$Return>(ws::grid_dim())")]
pub fn dim() -> Dim3 {
    kernel_only("grid::dim")
}

/// The number of blocks.
#[intrinsic(none, "ws::grid_size()")]
pub fn size() -> usize {
    kernel_only("grid::size")
}

pub use barrier::sync;
mod barrier {
    use crate::lang::gpu::{BLOCKS as HEADER, kernel_only};

    /// A [`block::sync`](crate::block::sync) for all threads of the launch.
    ///
    /// All blocks must then run at once, so a launch with more is refused: [`occupancy`](crate::Launch::occupancy)
    /// gives how many fit on each multiprocessor.
    #[warpsmith_macros::intrinsic(wider, "ws::grid::sync($site)", GridBarriers)]
    pub fn sync() {
        kernel_only("grid::sync")
    }
}

/// This thread's share of `0..len`, when all threads of the launch take turns: a grid-stride loop.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn double(x: &mut [u32]) {
///     for i in grid::stride(x.len()) {
///         x[i] *= 2;
///     }
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1, 2, 3, 4, 5])?;
/// double(&mut x).launch(&dev, Grid::new(1, 2))?;
/// assert_eq!(x.to_vec()?, [2, 4, 6, 8, 10]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[device]
pub fn stride(len: usize) -> StepBy<Range<usize>> {
    (thread::global_id()..len).step_by(thread::global_count())
}
