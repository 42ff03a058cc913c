//! The shapes of launches, and each thread's place in them.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_error, device, increment};

#[kernel]
fn measure(out: &mut [[u32; 3]]) {
    let (blocks, threads) = (grid::dim(), block::dim());
    if thread::global_id() == 0 {
        out[0] = [blocks.x, blocks.y, blocks.z];
        out[1] = [threads.x, threads.y, threads.z];
    }
}

fn shape(grid: impl Into<Grid>) -> Result<Vec<[u32; 3]>> {
    let dev = device();
    let mut out = dev.zeros(2)?;
    measure(&mut out).launch(&dev, grid)?;
    out.to_vec()
}

#[test]
fn each_kind_of_grid_has_its_shape() -> Result<()> {
    assert_eq!(shape(256)?, [[1, 1, 1], [256, 1, 1]]);
    assert_eq!(shape(257usize)?, [[2, 1, 1], [256, 1, 1]]);
    assert_eq!(shape(Grid::cover((33, 16usize), (16, 8)))?, [[3, 2, 1], [16, 8, 1]]);
    assert_eq!(shape(Grid::new((2u32, 3, 4), (5, 6, 7)))?, [[2, 3, 4], [5, 6, 7]]);
    assert_eq!(shape(Grid::new(1, 1024))?, [[1, 1, 1], [1024, 1, 1]]);
    Ok(())
}

#[test]
fn a_grid_without_blocks_does_nothing() -> Result<()> {
    for grid in [0.into(), Grid::new((4, 0), 32), Grid::cover((0, 9), (8, 8))] {
        assert_eq!(shape(grid)?, [[0; 3]; 2]);
    }
    Ok(())
}

#[test]
fn each_follows_the_first_mutable_slice() -> Result<()> {
    #[kernel(threads = 32)]
    fn count(_before: &[u8], _first: &mut [u8], out: &mut [usize]) {
        out[0] = thread::global_count();
    }
    let dev = device();
    let mut out = dev.zeros(1)?;
    count(&dev.zeros(1000)?, &mut dev.zeros(65)?, &mut out).launch(&dev, Grid::each())?;
    assert_eq!(out.to_vec()?, [96]);
    Ok(())
}

#[test]
fn each_needs_a_mutable_slice() -> Result<()> {
    #[kernel]
    fn read(_x: &[u8]) {}
    let dev = device();
    assert_error(read(&dev.zeros(9)?).launch(&dev, Grid::each()), &["`read`", "`&mut` slice"]);
    Ok(())
}

#[test]
fn a_kernels_block_size_is_enforced() -> Result<()> {
    #[kernel(threads = 64)]
    fn fixed() {}
    let dev = device();
    fixed().launch(&dev, Grid::new(1, (8, 8)))?;
    assert_error(fixed().launch(&dev, Grid::new(1, 32)), &["threads = 64", "32"]);
    dev.sync()
}

#[test]
fn bad_grids_are_errors() {
    assert_error(shape(-3), &["negative size -3"]);
    assert_error(shape(Grid::new(1, (4, -1))), &["negative size -1"]);
    assert_error(shape(Grid::cover(10, 0)), &["at least one thread"]);
    assert_error(shape(Grid::new(1, (33, 32))), &["1056 threads per block", "1024"]);
    assert_error(shape(Grid::new(1, (1, 1, 65))), &["65 threads along z", "64"]);
    assert_error(shape(Grid::new((1, 65536), 1)), &["65536 blocks along y", "65535"]);
    assert_error(shape(Grid::new((1usize << 32) + 1, 1)), &["4294967297 blocks along x"]);
    assert_error(shape(usize::MAX), &["blocks along x", "2147483647"]);
    assert_error(shape(Grid::new((i32::MAX, 65535, 65535), 1024)), &["threads, but the limit"]);
    assert_error(shape(Grid::new(1, (usize::MAX, usize::MAX, usize::MAX))), &["threads per block"]);
}

#[test]
fn every_thread_knows_its_place() -> Result<()> {
    #[kernel]
    fn locate(out: &mut [[u32; 13]]) {
        let (t, b) = (thread::idx(), block::idx());
        let (id, blocks) = (block::id() as u32, grid::size() as u32);
        let (rank, size, count) = (thread::rank(), block::size(), thread::global_count() as u32);
        out[thread::global_id()] =
            [t.x, t.y, t.z, b.x, b.y, b.z, rank, id, warp::lane(), warp::id(), size, blocks, count];
    }
    let dev = device();
    let mut out = dev.zeros(24 * 105)?;
    locate(&mut out).launch(&dev, Grid::new((2, 3, 4), (7, 5, 3)))?;
    for (i, found) in (0..).zip(out.to_vec()?) {
        let (b, t) = (i / 105, i % 105);
        let places = [t % 7, t / 7 % 5, t / 35, b % 2, b / 2 % 3, b / 6, t, b, t % 32, t / 32];
        assert_eq!(found[..], [&places[..], &[105, 24, 2520]].concat());
    }
    Ok(())
}

#[test]
fn launches_run_in_order() -> Result<()> {
    let dev = device();
    let mut x = dev.zeros(10_000)?;
    for _ in 0..50 {
        increment(&mut x).launch(&dev, Grid::each())?;
    }
    assert_eq!(x.to_vec()?, [50; 10_000]);
    Ok(())
}

#[test]
#[should_panic = "`thread::global_id` works only in a kernel"]
fn an_intrinsic_on_the_host_panics_with_its_name() {
    #[device]
    fn me() -> usize {
        thread::global_id()
    }
    me();
}
