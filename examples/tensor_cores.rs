//! A matrix product on the tensor cores of an H100, in safe Rust. `WARPSMITH_CHECK=1` checks it without a GPU.

use warpsmith::half::bf16;
use warpsmith::prelude::*;
use warpsmith::tile::{Accumulator, TensorMap, TensorMapMut, Tile};

const STAGES: usize = 3;
type Output = Tile<bf16, 64, 256>;

/// Each block makes 128 rows and 256 columns of `c`. Beyond the edges, loads give zeros and stores do nothing.
#[kernel(threads = 384)]
fn multiply(
    a: TensorMap<'_, bf16, 2, 128, 64>,
    b: TensorMap<'_, bf16, 2, 64, 256>,
    mut c: TensorMapMut<'_, bf16, 2, 64, 256>,
) {
    let (row, column) = (128 * block::idx().x as usize, 256 * block::idx().y as usize);
    let steps = a.shape()[1].div_ceil(64);
    let (mut a_loads, mut a_tiles) = tile::pipeline(a, shared::slice(STAGES));
    let (mut b_loads, mut b_tiles) = tile::pipeline(b, shared::slice(STAGES));
    let outputs = shared::slice::<Output>(2);

    let producer = || {
        for step in 0..steps {
            a_loads.load([row, 64 * step]);
            b_loads.load([64 * step, column]);
        }
    };
    // Each of the other two warpgroups has 64 of the rows.
    let consumer = |group: usize| {
        let mut sums = Accumulator::<f32, 64, 256>::zero();
        for _ in 0..steps {
            let a = a_tiles.wait();
            let b = b_tiles.wait();
            sums.add_product(a.part::<64, 64>([group, 0]), b);
        }
        sums.store_to_tile(&mut outputs[group]);
        warpgroup::sync();
        if warpgroup::rank() == 0 {
            c.store(&outputs[group], [row + 64 * group, column]);
        }
    };
    warpgroup::roles::<40>(producer, consumer)
}

fn main() -> warpsmith::Result<()> {
    let (dev, [m, n, k]) = (Device::auto()?, [150, 264, 280]);
    // Small whole numbers, so that each sum is exact.
    let entry = |seed: usize| (seed * seed % 1009 % 3) as f32 - 1.0;
    let matrix = |rows: usize, columns: usize| {
        let entries = Vec::from_iter((0..rows * columns).map(|i| bf16::from_f32(entry(i))));
        dev.upload(&entries)?.reshape(&[rows, columns])
    };
    let (a, b, mut c) = (matrix(m, k)?, matrix(k, n)?, Array::zeros(&dev, &[m, n])?);

    let shared_bytes = STAGES * (128 + 256) * 64 * size_of::<bf16>() + 2 * size_of::<Output>();
    let grid = Grid::new((m.div_ceil(128), n.div_ceil(256)), 384).shared_bytes(shared_bytes);
    multiply(&a, &b, &mut c).launch(&dev, grid)?;

    for (i, found) in c.to_vec()?.into_iter().enumerate() {
        let sum = (0..k).map(|step| entry(i / n * k + step) * entry(step * n + i % n)).sum();
        assert_eq!(found, bf16::from_f32(sum));
    }
    println!("multiplied {m} x {k} by {k} x {n} on {dev}");
    Ok(())
}
