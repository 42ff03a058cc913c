//! The product of tiny matrices, with a thread for each vector of the result.

use super::output::emit;
use super::schedule::{RANK, Schedule};
use crate::array::eval::epilogue::Finished;
use crate::array::eval::load::VECTOR_LEN;
use crate::prelude::*;

pub const TILE: [usize; 3] = [1, VECTOR_LEN, 1];

#[kernel]
pub fn multiply_by_threads<T: Float, S: Float>(
    a: NdSlice<'_, T, RANK>,
    b: NdSlice<'_, T, RANK>,
    schedule: Schedule,
    finish: impl Fn(usize, usize, usize, usize, [S; VECTOR_LEN]) -> Finished,
    out: &mut [u8],
) {
    if thread::global_id() >= schedule.jobs as usize {
        return;
    }
    let (job, mut sums) = (schedule.job(thread::global_id() as u32, TILE), [S::ZERO; VECTOR_LEN]);
    for depth in 0..job.steps {
        let (left, mut at) = (a[job.left(depth)].cast::<S>(), job.right(depth));
        #[unroll]
        for i in 0..VECTOR_LEN {
            at[RANK - 1] = (job.column + i).min(schedule.problem.columns - 1);
            sums[i] = left.mul_add(b[at].cast(), sums[i]);
        }
    }
    emit(out, &finish, schedule.problem, [job.matrix, job.row, job.column], sums);
}
