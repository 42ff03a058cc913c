//! The product without tensor cores.
//!
//! A block's 16 by 16 threads each have some *quads* of four rows, and of four columns. At each step they load the next
//! slab of both sides into registers, multiply the one that is in shared memory, and then store the next beside it.

use super::operands::Operand;
use super::output::emit;
use super::schedule::{BATCH_AXES, Job, Schedule};
use crate::array::eval::epilogue::Finished;
use crate::prelude::*;
use crate::{Result, View};

pub const THREADS: usize = 256;
/// The rows or columns in which each thread has one quad.
const SPAN: usize = 64;
const DEPTH: usize = 16;

pub const fn tile(down: usize, across: usize) -> [usize; 3] {
    [down * SPAN, across * SPAN, DEPTH]
}

/// The quads in one line of a slab, with one that keeps the lines' starts in different banks.
const fn pitch(quads: usize) -> usize {
    quads * SPAN / 4 + 1
}

pub const fn shared_bytes<S>(down: usize, across: usize) -> usize {
    2 * DEPTH * (pitch(down) + pitch(across)) * size_of::<Quad<S>>()
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Quad<S>([S; 4]);

/// One side, whose lines are whole quads. Its *outer* axis is the rows on the left, and the columns on the right.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct Factor<'a, S> {
    quads: &'a [Quad<S>],
    /// In quads. From one span to the next, from one slab to the next, and along the batch's axes.
    span_stride: usize,
    slab_stride: usize,
    batch_strides: [usize; BATCH_AXES],
    line_stride: usize,
    is_along_depth: bool,
}

/// The quads from an operand's first element on.
pub fn quads_of<'e, S: Float>(operand: &Operand<'e, S>) -> Result<View<'e, S>> {
    let len = (operand.elements.len() - operand.start) / 4 * 4;
    operand.elements.try_slice(operand.start..operand.start + len)
}

impl<'a, S: Float> FactorArgs<'a, S> {
    pub fn of(quads: &'a Slice<Quad<S>>, operand: &Operand<S>, is_left: bool) -> Self {
        let [batch_strides @ .., down, across] = operand.strides.map(|stride| stride as usize / 4);
        let (line_stride, is_along_depth) =
            (if operand.is_row_major { down } else { across }, operand.is_row_major == is_left);
        let [span_stride, slab_stride] = match is_along_depth {
            true => [SPAN.wrapping_mul(line_stride), DEPTH / 4],
            false => [SPAN / 4, DEPTH.wrapping_mul(line_stride)],
        };
        Self { quads, span_stride, slab_stride, batch_strides, line_stride, is_along_depth }
    }
}

#[device]
fn rank() -> usize {
    thread::idx().x as usize % THREADS
}

/// Each thread loads a quad in each span of a slab.
#[device]
impl<S: Float> Factor<'_, S> {
    /// The outer index and the depth of this thread's first quad in a slab.
    fn place(self) -> [usize; 2] {
        if self.is_along_depth {
            [rank() / 4, rank() % 4 * 4]
        } else {
            [rank() % 16 * 4, rank() / 16]
        }
    }

    /// Where that quad is in a job's first slab.
    fn offset(self, job: Job, outer: usize) -> usize {
        let [outer, depth] = [outer + self.place()[0], job.start + self.place()[1]];
        let [line, place] = if self.is_along_depth { [outer, depth] } else { [depth, outer] };
        let batch = (0..BATCH_AXES)
            .fold(0, |offset, axis| advance(offset, job.batch[axis], self.batch_strides[axis]));
        advance(batch + place / 4, line, self.line_stride)
    }

    /// Beyond the depth it gives zeros. Beyond the outer axis anything will do, for those sums are dropped.
    fn load<const SPANS: usize>(self, offset: usize, depth_left: usize) -> [Quad<S>; SPANS] {
        let is_within = self.place()[1] < depth_left;
        std::array::from_fn(|span| match self.quads.get(advance(offset, span, self.span_stride)) {
            Some(&quad) if is_within => quad,
            _ => Quad([S::ZERO; 4]),
        })
    }

    /// A slab has a line for each depth.
    fn store<const SPANS: usize>(self, quads: [Quad<S>; SPANS], slab: &mut [Quad<S>]) {
        let (rank, pitch) = (rank(), const { pitch(SPANS) });
        #[unroll]
        for span in 0..SPANS {
            if self.is_along_depth {
                #[unroll]
                for i in 0..4 {
                    slab[(rank % 4 * 4 + i) * pitch + span * 16 + rank / 16].0[rank / 4 % 4] =
                        quads[span].0[i];
                }
            } else {
                slab[rank / 16 * pitch + span * 16 + rank % 16] = quads[span];
            }
        }
    }
}

#[device]
fn advance(offset: usize, steps: usize, stride: usize) -> usize {
    offset.wrapping_add(steps.wrapping_mul(stride))
}

/// A thread has `DOWN` quads of rows and `ACROSS` quads of columns.
#[kernel(threads = THREADS, min_blocks = if DOWN * ACROSS * size_of::<S>().pow(2) <= 64 { 2 } else { 1 })]
pub fn multiply_by_blocks<S: Float, const DOWN: usize, const ACROSS: usize>(
    a: Factor<'_, S>,
    b: Factor<'_, S>,
    schedule: Schedule,
    finish: impl Fn(usize, usize, usize, usize, [S; 4]) -> Finished,
    out: &mut [u8],
) {
    let (a_len, b_len) = const { (DEPTH * pitch(DOWN), DEPTH * pitch(ACROSS)) };
    let (a_slabs, b_slabs) =
        (shared::slice::<Quad<S>>(2 * a_len), shared::slice::<Quad<S>>(2 * b_len));
    let (job, problem) =
        (schedule.job(block::idx().x, const { tile(DOWN, ACROSS) }), schedule.problem);
    // A warp has 4 by 8 threads, whose loads from a slab are each one transaction.
    let (y, x) = (rank() / 64 * 4 + rank() % 32 / 8, rank() / 32 % 2 * 8 + rank() % 8);

    let mut sums = [[[[S::ZERO; 4]; 4]; ACROSS]; DOWN];
    let (mut a_at, mut b_at) = (a.offset(job, job.row), b.offset(job, job.column));
    let mut depth_left = (problem.depth - job.start).min(job.steps * DEPTH);
    let mut next = (a.load::<DOWN>(a_at, depth_left), b.load::<ACROSS>(b_at, depth_left));
    for step in 0..job.steps {
        let (a_slab, b_slab) =
            (&mut a_slabs[step % 2 * a_len..][..a_len], &mut b_slabs[step % 2 * b_len..][..b_len]);
        a.store(next.0, a_slab);
        b.store(next.1, b_slab);
        (a_at, b_at) = (a_at.wrapping_add(a.slab_stride), b_at.wrapping_add(b.slab_stride));
        depth_left = depth_left.saturating_sub(DEPTH);
        next = (a.load(a_at, depth_left), b.load(b_at, depth_left));
        block::sync();
        #[unroll]
        for k in 0..DEPTH {
            let rows: [Quad<S>; DOWN] =
                std::array::from_fn(|i| a_slab[k * const { pitch(DOWN) } + i * 16 + y]);
            let columns: [Quad<S>; ACROSS] =
                std::array::from_fn(|j| b_slab[k * const { pitch(ACROSS) } + j * 16 + x]);
            #[unroll]
            for row in 0..4 * DOWN {
                #[unroll]
                for column in 0..4 * ACROSS {
                    let sum = &mut sums[row / 4][column / 4][row % 4][column % 4];
                    *sum =
                        rows[row / 4].0[row % 4].mul_add(columns[column / 4].0[column % 4], *sum);
                }
            }
        }
    }

    // The loop stays rolled, so that there are few copies of the epilogue.
    #[unroll(1)]
    for square in 0..DOWN * ACROSS {
        let mut own = sums[0][0];
        #[unroll]
        for known in 1..DOWN * ACROSS {
            own = if known == square { sums[known / ACROSS][known % ACROSS] } else { own };
        }
        let (row, column) =
            (job.row + square / ACROSS * SPAN + 4 * y, job.column + square % ACROSS * SPAN + 4 * x);
        #[unroll]
        for i in 0..4 {
            emit(out, &finish, problem, [job.matrix, row + i, column], own[i]);
        }
    }
}
