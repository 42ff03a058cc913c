//! The product on the tensor cores of any card from sm_80 on. Each of a block's four warps has a quarter of its tile.

use super::output::{Staging, emit_parts};
use super::schedule::{RANK, Schedule};
use crate::array::eval::epilogue::Finished;
use crate::prelude::*;
use crate::tile::{Accumulator, FragmentA, FragmentB, Layout, Operand, Tile};

pub const THREADS: usize = 128;
/// A tile's rows and columns.
pub const SIDE: usize = 128;
/// With this many, a block fits on every card.
const STAGES: usize = 3;
pub const SHARED_BYTES: usize = 2 * STAGES * SIDE * 128;

/// A line of `DEPTH` elements takes 128 bytes, and one of `STEP` elements 32.
#[kernel(threads = THREADS)]
pub fn multiply_by_warps<
    T: Operand<Sum = f32>,
    A: Layout,
    B: Layout,
    const DEPTH: usize,
    const STEP: usize,
>(
    a: NdSlice<'_, T, RANK>,
    b: NdSlice<'_, T, RANK>,
    schedule: Schedule,
    finish: impl Fn(usize, usize, usize, usize, [f32; 4]) -> Finished,
    out: &mut [u8],
) {
    let a_stages = shared::slice::<Tile<T, SIDE, DEPTH, A>>(STAGES);
    let b_stages = shared::slice::<Tile<T, DEPTH, SIDE, B>>(STAGES);
    let (mut a_loads, mut a_tiles) = tile::pipeline(a, &mut *a_stages);
    let (mut b_loads, mut b_tiles) = tile::pipeline(b, b_stages);
    let (job, warp) = (schedule.job(block::idx().x, [SIDE, SIDE, DEPTH]), warp::id() as usize % 4);

    let mut sums = [Accumulator::<f32, 16, 64>::zero(); 4];
    for step in 0..job.steps + STAGES - 1 {
        let tiles = if step >= STAGES - 1 { Some((a_tiles.wait(), b_tiles.wait())) } else { None };
        if step < job.steps {
            a_loads.load(job.left(step * DEPTH));
            b_loads.load(job.right(step * DEPTH));
        }
        let Some((a, b)) = tiles else { continue };
        #[unroll]
        for k in 0..DEPTH / STEP {
            let b = FragmentB::load(b.part::<STEP, 64>([k, warp % 2]));
            #[unroll]
            for i in 0..4 {
                sums[i]
                    .add_product(&FragmentA::load(a.part::<16, STEP>([warp / 2 * 4 + i, k])), &b);
            }
        }
    }

    block::sync();
    let staging = &mut mem::cast_mut::<_, Staging>(a_stages)[warp];
    emit_parts::<4>(out, &finish, schedule.problem, staging, |i: usize, staging: &mut Staging| {
        sums[i].store_to_tile(staging);
        [job.matrix, job.row + warp / 2 * 64 + i * 16, job.column + warp % 2 * 64]
    });
}
