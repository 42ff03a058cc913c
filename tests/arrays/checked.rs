//! The kernels of expressions and reductions, in the CPU device's checking mode.

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Limits, Result};

use crate::folds::check_sum;
use crate::layouts::Layout;
use crate::running_sums::check_shapes;
use crate::updates::check_overlapping_updates;
use crate::views::check_windows;

#[test]
fn no_race_and_no_read_of_unwritten_memory() -> Result<()> {
    crate::fusion::start_counting();
    let (dev, random) = (Device::cpu_checked_with(Limits::T4)?, &mut Rng::with_seed(1));
    check_windows(&dev, &[4]);
    // Part of a warp, a block and several blocks for each row; one and several parts for each column.
    for shape in [[70, 6], [6, 3002], [2, 70_002], [3000, 10]] {
        for axis in [0, 1] {
            check_sum(&dev, random, &Layout::contiguous(&shape), &[axis]);
        }
    }
    check_shapes(&dev, &[&[1100, 2], &[2, 1100]]);
    check_overlapping_updates(&dev)
}
