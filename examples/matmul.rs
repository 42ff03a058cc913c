//! Multiplies matrices of any size, a tile at a time through shared memory.

use warpsmith::prelude::*;

const TILE: usize = 16;

/// `c = a * b`. Each may be any view, such as a transpose.
#[kernel(threads = TILE * TILE)]
fn matmul(a: NdSlice<'_, f32, 2>, b: NdSlice<'_, f32, 2>, mut c: NdSliceMut<'_, f32, 2>) {
    let ([m, k], [_, n]) = (a.shape(), b.shape());
    let a_tile = shared::array::<[f32; TILE], TILE>();
    let b_tile = shared::array::<[f32; TILE], TILE>();
    let [column, row, _] = thread::global_idx();
    let (x, y) = (column % TILE, row % TILE);

    let mut sum = 0.0;
    #[unroll(1)] // Two tiles at a time would take half as many registers again.
    for start in (0..k).step_by(TILE) {
        a_tile[y][x] = if row < m && start + x < k { a[[row, start + x]] } else { 0.0 };
        b_tile[y][x] = if column < n && start + y < k { b[[start + y, column]] } else { 0.0 };
        block::sync();
        #[unroll]
        for i in 0..TILE {
            sum = a_tile[y][i].mul_add(b_tile[i][x], sum);
        }
        block::sync();
    }
    if row < m && column < n {
        c[[row, column]] = sum;
    }
}

fn main() -> warpsmith::Result<()> {
    let (m, k, n) = (50, 70, 40);
    let random = |len| (0..len).map(|_| fastrand::f32()).collect::<Vec<_>>();
    let (a, b) = (random(m * k), random(k * n));

    let dev = Device::auto()?;
    let mut c = Array::zeros(&dev, &[m, n])?;
    matmul(&dev.upload(&a)?.reshape(&[m, k])?, &dev.upload(&b)?.reshape(&[k, n])?, &mut c)
        .launch(&dev, Grid::cover((n, m), (TILE, TILE)))?;

    for (at, found) in c.to_vec()?.into_iter().enumerate() {
        let (row, column) = (at / n, at % n);
        let expected = (0..k).fold(0.0, |sum, i| a[row * k + i].mul_add(b[i * n + column], sum));
        assert_eq!(found.to_bits(), expected.to_bits());
    }
    println!("multiplied {m} x {k} by {k} x {n}");
    Ok(())
}
