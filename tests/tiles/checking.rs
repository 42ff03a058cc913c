//! The checking mode finds each wait that is left out.

use warpsmith::Result;
use warpsmith::half::bf16;
use warpsmith::prelude::*;
use warpsmith::tile::{Accumulator, TensorMapMut, Tile};

use crate::support::expect_panic;

/// Two rounds of load, multiply and store, without the wait that has the number `omitted`.
#[kernel(threads = 128)]
fn rounds(x: NdSlice<'_, bf16, 2>, omitted: u32, mut out: TensorMapMut<'_, bf16, 2, 64, 64>) {
    let [input, output] = shared::array::<Tile<bf16, 64, 64>, 2>();
    for round in 0..2 {
        input.copy_async(x, [0, 0]);
        if omitted != 0 {
            shared::wait_for_copies();
        }
        if omitted != 1 {
            block::sync();
        }
        let mut sums = Accumulator::<f32, 64, 64>::zero();
        sums.add_product(input.view(), input.view());
        if omitted != 2 && thread::rank() == 0 {
            tile::wait_for_stores();
        }
        if omitted != 3 {
            warpgroup::sync();
        }
        sums.store_to_tile(output);
        if omitted != 4 {
            warpgroup::sync();
        }
        if thread::rank() == 0 {
            out.store(output, [64 * round, 0]);
        }
    }
}

#[test]
fn each_wait_around_a_tile_is_needed() -> Result<()> {
    let dev = Device::cpu_checked()?;
    let (x, mut out) = (Array::full(&dev, &[64, 64], bf16::ONE)?, Array::zeros(&dev, &[128, 64])?);
    let findings = [
        "used before its copy has arrived",
        "data race",
        "overwritten while it is in use",
        "data race",
        "overwritten while it is in use",
    ];
    for (omitted, words) in (0..).zip(findings) {
        rounds(&x, omitted, &mut out).launch(&dev, 128)?;
        expect_panic(&dev, words);
    }
    rounds(&x, u32::MAX, &mut out).launch(&dev, 128)?;
    assert_eq!(out.to_vec()?, [bf16::from_f32(64.0); 128 * 64]);
    Ok(())
}

#[test]
fn barriers_order_only_the_blocks_that_they_join() -> Result<()> {
    #[kernel(threads = 2, cluster = 2)]
    fn exchange(barrier: u32, partner: usize, x: &mut [u32], out: &mut [u32]) {
        let (own, rank) = (shared::array::<u32, 2>(), thread::rank() as usize);
        (own[rank], x[thread::global_id()]) = (1, 2);
        match barrier {
            0 => block::sync(),
            1 => cluster::sync(),
            _ => grid::sync(),
        }
        out[thread::global_id()] = match partner {
            0 => cluster::shared_of(own, cluster::rank() ^ 1)[rank],
            _ => x[thread::global_id() ^ (2 * partner)],
        };
    }
    let dev = Device::cpu_checked()?;
    let (mut x, mut out) = (dev.zeros(8)?, dev.zeros(8)?);
    for (barrier, partner) in
        (0..3).flat_map(|barrier| (0..3).map(move |partner| (barrier, partner)))
    {
        exchange(barrier, partner, &mut x, &mut out).launch(&dev, 8)?;
        match (barrier, partner) {
            (0, 0) => drop(expect_panic(&dev, "data race in shared memory")),
            (0, _) | (1, 2) => drop(expect_panic(&dev, "data race in global memory")),
            _ => assert_eq!(out.to_vec()?, [if partner == 0 { 1 } else { 2 }; 8]),
        }
    }
    Ok(())
}

#[test]
fn blocks_at_different_kinds_of_barrier_are_a_panic() -> Result<()> {
    #[kernel(cluster = 2)]
    fn apart() {
        if cluster::rank() == 0 { cluster::sync() } else { grid::sync() }
    }
    let dev = Device::cpu()?;
    apart().launch(&dev, Grid::new(2, 1))?;
    expect_panic(&dev, "divergent barrier");
    Ok(())
}
