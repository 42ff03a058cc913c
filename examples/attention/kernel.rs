//! Causal attention that never stores its scores: Dao's FlashAttention-2 (2023), on the tensor cores of an H100.

use std::f32::consts::LOG2_E;

use warpsmith::half::bf16;
use warpsmith::prelude::*;
use warpsmith::tile::{Accumulator, TensorMap, TensorMapMut, Tile};

/// The length of a query, a key and a value.
pub const WIDTH: usize = 128;
/// The queries of a block, and the keys of a step.
const SPAN: usize = 128;
const STAGES: usize = 2;

/// All have the shape `[batch, heads, tokens, WIDTH]`, and the inputs can be views.
pub fn attention(
    q: Expr<bf16>,
    k: Expr<bf16>,
    v: Expr<bf16>,
    out: &mut Array<bf16>,
) -> warpsmith::Result<()> {
    let (dev, shape) = (out.device().clone(), out.shape().to_vec());
    let grid = Grid::new((shape[2].div_ceil(SPAN), shape[1], shape[0]), 384);
    let tiles = 2 * STAGES + 2;
    attend(q, k, v, out)
        .launch(&dev, grid.shared_bytes(tiles * size_of::<Tile<bf16, SPAN, WIDTH>>()))
}

#[kernel(threads = 384, fast_math)]
fn attend(
    q: TensorMap<'_, bf16, 4, SPAN, WIDTH>,
    k: TensorMap<'_, bf16, 4, SPAN, WIDTH>,
    v: TensorMap<'_, bf16, 4, SPAN, WIDTH>,
    mut out: TensorMapMut<'_, bf16, 4, 64, WIDTH>,
) {
    // The last queries see the most keys, so they start first.
    let last = (grid::dim().x - 1 - block::idx().x) as usize;
    let at = |token: usize| [block::idx().z as usize, block::idx().y as usize, token, 0];
    let (mut q_loads, mut q_tiles) = tile::pipeline(q, shared::slice(1));
    let (mut k_loads, mut k_tiles) = tile::pipeline(k, shared::slice(STAGES));
    let (mut v_loads, mut v_tiles) = tile::pipeline(v, shared::slice(STAGES));
    let outputs = shared::slice::<Tile<bf16, 64, WIDTH>>(2);

    let producer = || {
        q_loads.load(at(last * SPAN));
        for step in 0..last + 1 {
            k_loads.load(at(step * SPAN));
            v_loads.load(at(step * SPAN));
        }
    };
    let consumer = |group: usize| {
        let (queries, scale) =
            (q_tiles.wait().part::<64, WIDTH>([group, 0]), LOG2_E / (WIDTH as f32).sqrt());
        let mut sums = Accumulator::<f32, 64, WIDTH>::zero();
        // For each of this thread's two rows: its greatest score so far, and its weights' sum relative to that.
        let (mut peaks, mut totals) = ([f32::MIN; 2], [0.0f32; 2]);
        for step in 0..last + 1 {
            let mut scores = Accumulator::<f32, 64, SPAN>::zero();
            scores.add_product(queries, k_tiles.wait().transpose());
            k_tiles.release();
            if step == last {
                scores.update(
                    |[query, key]: [usize; 2], score: f32| {
                        if key > 64 * group + query { f32::NEG_INFINITY } else { score }
                    },
                );
            }
            let (before, own) = (peaks, scores.reduce_rows(f32::max));
            peaks = [0, 1].map(|row| before[row].max(own[row] * scale));
            scores.update_rows(peaks, |score: f32, peak: f32| score.mul_add(scale, -peak).exp2());

            let shrinks = [0, 1].map(|row| (before[row] - peaks[row]).exp2());
            let own = scores.reduce_rows(|a: f32, b: f32| a + b);
            totals = [0, 1].map(|row| totals[row].mul_add(shrinks[row], own[row]));
            sums.update_rows(shrinks, |sum: f32, shrink: f32| sum * shrink);
            sums.add_fragment_product(&scores.to_fragment::<bf16>(), v_tiles.wait());
            v_tiles.release();
        }
        sums.update_rows(totals.map(f32::recip), |sum: f32, share: f32| sum * share);
        sums.store_to_tile(&mut outputs[group]);
        warpgroup::sync();
        if warpgroup::rank() == 0 {
            out.store(&outputs[group], at(last * SPAN + 64 * group));
        }
    };
    warpgroup::roles::<40>(producer, consumer)
}
