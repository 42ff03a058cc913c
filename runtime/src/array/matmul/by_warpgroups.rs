//! The product on the tensor cores of sm_90. A block stays for many jobs, so its producer loads one while its consumers
//! finish the one before. Each consumer has 64 rows of the tile.

use super::output::{STAGED_COLUMNS, Staging, emit_parts};
use super::schedule::{Job, RANK, Schedule};
use crate::array::eval::epilogue::Finished;
use crate::prelude::*;
use crate::tile::{Accumulator, Layout, Operand, TensorMap, TensorMapMut, Tile};

const STAGE_BYTES: usize = 192 << 10;

pub const fn threads(rows: usize) -> usize {
    (1 + rows / 64) * warpgroup::SIZE as usize
}

pub const fn shared_bytes(rows: usize) -> usize {
    STAGE_BYTES + rows / 16 * size_of::<Staging>()
}

/// Where the result goes: straight from tiles if there is no epilogue, which does not hold up the consumers.
#[derive(DeviceType, Arguments)]
pub struct Target<'a, O: Float> {
    pub plain: Option<TensorMapMut<'a, O, 3, 16, STAGED_COLUMNS>>,
    pub finished: Option<&'a mut [u8]>,
}

/// A line of `DEPTH` elements takes 128 bytes.
#[kernel(threads = threads(ROWS), starts_early)]
pub fn multiply_by_warpgroups<
    T: Operand<Sum = f32>,
    O: Float,
    A: Layout,
    B: Layout,
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const PARTS: usize,
>(
    a: TensorMap<'_, T, RANK, ROWS, DEPTH, A>,
    b: TensorMap<'_, T, RANK, DEPTH, COLUMNS, B>,
    schedule: Schedule,
    finish: impl Fn(usize, usize, usize, usize, [f32; 4]) -> Finished,
    Target { mut plain, mut finished }: Target<'_, O>,
) {
    let stages = STAGE_BYTES / ((ROWS + COLUMNS) * 128);
    let (mut a_loads, mut a_tiles) = tile::pipeline(a, shared::slice(stages));
    let (mut b_loads, mut b_tiles) = tile::pipeline(b, shared::slice(stages));
    let stagings = shared::slice::<Staging>(ROWS / 16);
    let rounds = (schedule.jobs - block::idx().x).div_ceil(grid::dim().x);
    let job =
        |round: u32| schedule.job(block::idx().x + round * grid::dim().x, [ROWS, COLUMNS, DEPTH]);

    // A map's indices fit in 32 bits, and these few warps have no time for more.
    let produce = || {
        let narrow = |index: [usize; RANK]| index.map(|i| i as u32 as usize);
        for round in 0..rounds {
            let job = job(round);
            for step in 0..job.steps as u32 {
                a_loads.load(narrow(job.left(step as usize * DEPTH)));
                b_loads.load(narrow(job.right(step as usize * DEPTH)));
            }
        }
    };
    let consume = |group: usize| {
        let (warp, mut planned) = (4 * group + warp::id() as usize % 4, [0; 4]);
        for round in 0..rounds {
            // The tensor cores are idle meanwhile, so each lane works out another job.
            if round.is_multiple_of(warp::SIZE) {
                let Job { matrix, row, column, steps, .. } =
                    job((round + warp::lane()).min(rounds - 1));
                planned = [matrix, row, column, steps].map(|n| n as u32);
            }
            let [matrix, row, column, steps] =
                warp::shuffle(planned, round % warp::SIZE).map(|n| n as usize);
            let mut sums = Accumulator::<f32, 64, COLUMNS>::zero();
            sums.add_products((&mut a_tiles, group), &mut b_tiles, steps);

            // The division shows the compiler that the stores are aligned.
            let (sums, corner) =
                (sums.of_warp(), [matrix, row + 16 * warp, column / COLUMNS * COLUMNS]);
            if let Some(out) = &mut plain {
                store_plain(out, corner, &sums, mem::cast_mut(&mut stagings[warp..][..1]));
            } else if let Some(out) = &mut finished {
                let stage = |part: usize, staging: &mut Staging| {
                    sums.columns::<STAGED_COLUMNS>(part).store_to_tile(staging);
                    [matrix, corner[1], column + part * STAGED_COLUMNS]
                };
                emit_parts::<PARTS>(out, &finish, schedule.problem, &mut stagings[warp], stage);
            }
        }
    };
    warpgroup::roles::<40>(produce, consume)
}

#[device]
fn store_plain<O: Float, const COLUMNS: usize>(
    out: &mut TensorMapMut<'_, O, 3, 16, STAGED_COLUMNS>,
    [matrix, row, column]: [usize; 3],
    sums: &Accumulator<f32, 16, COLUMNS>,
    buffers: &mut [Tile<O, 16, STAGED_COLUMNS>],
) {
    #[unroll]
    for part in 0..COLUMNS / STAGED_COLUMNS {
        let buffer = part % buffers.len();
        if buffer == 0 {
            tile::wait_for_stores();
            warp::sync();
        }
        sums.columns::<STAGED_COLUMNS>(part).store_to_tile(&mut buffers[buffer]);
        warp::sync();
        if warp::lane() == 0 {
            out.store(&buffers[buffer], [matrix, row, column + part * STAGED_COLUMNS]);
        }
    }
}
