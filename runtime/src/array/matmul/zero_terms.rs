//! In a gradient, a zero adjoint times anything is zero. A product's own kernels make that NaN if the other factor is not
//! finite, so each NaN among their sums is added up again here.

use super::schedule::RANK;
use crate::array::grad::term_is_zero;
use crate::prelude::*;

pub const THREADS: usize = 256;

/// A block takes `width` sums, a power of two. Where that is fewer than its threads, they divide the depth.
#[kernel(threads = THREADS, starts_early)]
pub fn redo_nans<T: Float, S: Float>(
    a: NdSlice<'_, T, RANK>,
    b: NdSlice<'_, T, RANK>,
    adjoint_is_left: bool,
    width: u32,
    sums: &mut [S],
) {
    let (rank, parts) = (thread::rank(), shared::array::<S, THREADS>());
    let i = block::id() * width as usize + (rank & (width - 1)) as usize;
    let is_nan = sums.get(i).is_some_and(|sum| sum.is_nan());
    if !block::sync_or(is_nan) {
        return;
    }
    if is_nan {
        let (mut left, mut right, mut rest) = ([0; RANK], [0; RANK], i / b.shape()[RANK - 1]);
        #[unroll]
        for axis in (0..RANK - 1).rev() {
            (left[axis], right[axis]) = (rest % a.shape()[axis], rest % a.shape()[axis]);
            rest /= a.shape()[axis];
        }
        right[RANK - 1] = i % b.shape()[RANK - 1];
        let depths =
            ((rank / width) as usize..a.shape()[RANK - 1]).step_by(THREADS / width as usize);
        parts[rank as usize] = depths.fold(S::ZERO, |sum, depth| {
            (left[RANK - 1], right[RANK - 2]) = (depth, depth);
            let (x, y) = (a[left].cast::<S>(), b[right].cast::<S>());
            let (adjoint, other) = if adjoint_is_left { (x, y) } else { (y, x) };
            if term_is_zero(adjoint, other == S::ZERO) { sum } else { x.mul_add(y, sum) }
        });
    }
    block::sync();
    if is_nan && rank < width {
        sums[i] = parts[rank as usize..]
            .iter()
            .step_by(width as usize)
            .fold(S::ZERO, |sum, &part| sum + part);
    }
}
