//! Takes the sums of a product through its epilogue to memory.

use super::schedule::Problem;
use crate::array::eval::epilogue::Finished;
use crate::array::eval::load::VECTOR_LEN;
use crate::prelude::*;
use crate::tile::Tile;

/// Where a warp turns a part of its accumulator into vectors of neighbours.
pub type Staging = Tile<f32, 16, STAGED_COLUMNS>;
pub const STAGED_COLUMNS: usize = 64;

/// Finishes and stores a vector of one of the matrices, as far as it is within that.
#[device]
pub fn emit<S: Float>(
    out: &mut [u8],
    finish: &impl Fn(usize, usize, usize, usize, [S; VECTOR_LEN]) -> Finished,
    Problem { rows, columns, .. }: Problem,
    [matrix, row, column]: [usize; 3],
    sums: [S; VECTOR_LEN],
) {
    if row < rows && column < columns {
        let (row, len) = (matrix * rows + row, VECTOR_LEN.min(columns - column));
        let last = if len == 1 {
            sums[0]
        } else if len == 2 {
            sums[1]
        } else {
            sums[2]
        };
        let sums = std::array::from_fn(|i| if i < len { sums[i] } else { last });
        finish(row, 0, column, len, sums).store(out, row * columns + column, len);
    }
}

/// Has a warp emit some parts of a job's tile. `stage` puts one in the staging, and gives its matrix, row and column.
///
/// The loops stay rolled, so that there are few copies of the epilogue.
#[device]
pub fn emit_parts<const PARTS: usize>(
    out: &mut [u8],
    finish: &impl Fn(usize, usize, usize, usize, [f32; VECTOR_LEN]) -> Finished,
    problem: Problem,
    staging: &mut Staging,
    stage: impl Fn(usize, &mut Staging) -> [usize; 3],
) {
    #[unroll(1)]
    for part in 0..PARTS {
        let mut corner = [0; 3];
        #[unroll]
        for known in 0..PARTS {
            if known == part {
                corner = stage(known, staging);
            }
        }
        warp::sync();
        emit_staged(out, finish, problem, corner, staging);
        warp::sync();
    }
}

/// Each lane has a vector in every other row.
#[device]
fn emit_staged(
    out: &mut [u8],
    finish: &impl Fn(usize, usize, usize, usize, [f32; VECTOR_LEN]) -> Finished,
    problem: Problem,
    [matrix, top, left]: [usize; 3],
    staging: &Staging,
) {
    let (own_row, own_column) =
        (warp::lane() as usize / 16, warp::lane() as usize % 16 * VECTOR_LEN);
    let (sums, column) =
        (|round: usize| staging.load([own_row + 2 * round, own_column]), left + own_column);
    if top + 16 > problem.rows || left + STAGED_COLUMNS > problem.columns {
        #[unroll(1)]
        for round in 0..8 {
            emit(out, finish, problem, [matrix, top + own_row + 2 * round, column], sums(round));
        }
        return;
    }
    // So few warps hide no latency, unless each works on several vectors at once.
    let row = |round: usize| matrix * problem.rows + top + own_row + 2 * round;
    #[unroll(1)]
    for half in 0..2 {
        let vectors: [Finished; 4] = std::array::from_fn(|i| {
            finish(row(4 * half + i), 0, column, VECTOR_LEN, sums(4 * half + i))
        });
        #[unroll]
        for i in 0..4 {
            vectors[i].store(out, row(4 * half + i) * problem.columns + column, VECTOR_LEN);
        }
    }
}

/// Adds the partial sums of each split in order. A thread takes a vector.
#[kernel(starts_early)]
pub fn add_splits<S: Float>(
    problem: Problem,
    partial: &[S],
    finish: impl Fn(usize, usize, usize, usize, [S; VECTOR_LEN]) -> Finished,
    out: &mut [u8],
) {
    let (Problem { rows, columns, .. }, vectors) = (problem, problem.columns.div_ceil(VECTOR_LEN));
    let (row, column) = (thread::global_id() / vectors, thread::global_id() % vectors * VECTOR_LEN);
    let (len, mut sums) = (problem.matrices() * rows * columns, [S::ZERO; VECTOR_LEN]);
    if row < problem.matrices() * rows {
        // With no depth there are no splits, and the sums are zero.
        let splits = partial.len() / len;
        // Few threads may have many splits, so each loads several at once. A vector's end beyond its row is dropped.
        for first in (0..splits).step_by(8) {
            #[unroll]
            for split in 0..8 {
                let at = (first + split) * len + row * columns + column;
                sums = std::array::from_fn(|i| {
                    sums[i] + partial.get(at + i).copied().unwrap_or(S::ZERO)
                });
            }
        }
        emit(out, &finish, problem, [row / rows, row % rows, column], sums);
    }
}
