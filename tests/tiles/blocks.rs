//! Clusters, and the barrier of a grid.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{acting_as, assert_error, expect_panic, hopper};

/// Each block counts the values of its cluster that are its rank modulo 4. The block `failing` panics between the barriers.
#[kernel(threads = 64, cluster = 4)]
fn count_in_clusters(x: &[u32], failing: usize, counts: &mut [u32]) {
    let own = shared::array::<u32, 1>();
    if thread::rank() == 0 {
        own[0] = 0;
    }
    cluster::sync();
    assert!(block::id() != failing, "block {failing} fails");
    if let Some(value) = x.get(thread::global_id()) {
        atomic::add(&mut cluster::shared_of(own, value % cluster::size())[0], 1);
    }
    cluster::sync();
    if thread::rank() == 0 {
        counts[block::id()] = own[0];
    }
}

#[test]
fn a_cluster_shares_its_memory() -> Result<()> {
    let dev = hopper();
    let values = Vec::from_iter((0..2000u32).map(|i| i * i / 7));
    let (x, mut counts) = (dev.upload(&values)?, dev.zeros(32)?);
    count_in_clusters(&x, 5, &mut counts).launch(&dev, 2000)?;
    expect_panic(&dev, "block 5 fails");
    count_in_clusters(&x, usize::MAX, &mut counts).launch(&dev, 1800)?;
    let of_cluster = |values: &[u32]| {
        [0, 1, 2, 3].map(|rank| values.iter().filter(|&x| x % 4 == rank).count() as u32)
    };
    assert_eq!(counts.to_vec()?, Vec::from_iter(values.chunks(256).flat_map(of_cluster)));

    let launch = count_in_clusters(&x, 0, &mut counts).launch(&dev, Grid::new(6, 64));
    assert_error(launch, &["`cluster = 4`", "6 blocks"]);
    let old = acting_as(Limits::A100);
    assert_error(
        count_in_clusters(&old.zeros(0)?, 0, &mut old.zeros(0)?).launch(&old, 1),
        &["clusters", "sm_80 lacks"],
    );
    Ok(())
}

#[test]
fn the_memory_of_a_block_that_has_returned_is_still_there() -> Result<()> {
    #[kernel(threads = 96, cluster = 2)]
    fn outlived(rounds: u32, rank: u32, out: &mut [u32]) {
        let own = shared::array::<u32, 96>();
        own[thread::rank() as usize] = thread::global_id() as u32;
        cluster::sync();
        if cluster::rank() == 1 {
            return;
        }
        let mut total = 0;
        for _ in 0..rounds {
            cluster::sync();
            let memory: &mut [u32] = if rank == 3 { out } else { own };
            total += atomic::load(
                &cluster::shared_of(memory, rank % 2 + rank / 4 * 2)[thread::rank() as usize],
            );
        }
        out[thread::global_id()] = total;
    }
    let dev = hopper();
    let (blocks, rounds) = if dev.is_gpu() { (2000, 1000) } else { (4, 3) };
    let mut out = dev.zeros(96 * blocks)?;
    outlived(rounds, 1, &mut out).launch(&dev, Grid::each())?;
    let expected =
        (0..out.len() as u32).map(|i| if i / 96 % 2 == 0 { rounds * (i + 96) } else { 0 });
    assert!(out.to_vec()?.into_iter().eq(expected));
    for (rank, words) in
        [(3, "not in this block's shared memory"), (4, "no block 2 in a cluster of 2")]
    {
        outlived(1, rank, &mut out).launch(&dev, Grid::each())?;
        expect_panic(&dev, words);
    }
    Ok(())
}

/// Each round rotates the values by 100. Threads beyond the end return at once, and block 3 panics in the round `failing`.
#[kernel(threads = 32)]
fn rotate(x: &mut [u32], rounds: u32, failing: u32) {
    let i = thread::global_count() - 1 - thread::global_id();
    if i >= x.len() {
        return;
    }
    for round in 0..rounds {
        let value = x[(i + 100) % x.len()];
        grid::sync();
        assert!(round != failing || block::id() != 3, "round {round} fails");
        x[i] = value;
        grid::sync();
    }
}

#[test]
fn a_grid_waits_for_all_its_threads_that_are_left() -> Result<()> {
    let dev = Device::auto()?;
    let (len, rounds) = if dev.is_gpu() { (20_000, 200) } else { (300, 4) };
    let mut values = Vec::from_iter(0..len as u32);
    let (mut x, threads) = (dev.upload(&values)?, len + 70);
    rotate(&mut x, rounds, 2).launch(&dev, threads)?;
    // This one is skipped, and must leave the barrier as it was.
    rotate(&mut x, rounds, u32::MAX).launch(&dev, threads)?;
    expect_panic(&dev, "round 2 fails");

    x.copy_from_host(&values)?;
    rotate(&mut x, rounds, u32::MAX).launch(&dev, threads)?;
    let graph = dev.capture(|| rotate(&mut x, 1, u32::MAX).launch(&dev, threads))?;
    graph.replay().writing(&mut x).launch()?;
    values.rotate_left(100 * (rounds as usize + 1) % len);
    assert_eq!(x.to_vec()?, values);
    Ok(())
}

#[test]
fn a_grid_that_cannot_be_resident_is_refused() -> Result<()> {
    let dev = Device::auto()?;
    let (limits, mut x) = (*dev.limits(), dev.upload(&[1, 2, 3])?);
    let most = limits.multiprocessors * limits.blocks_per_multiprocessor;
    let launch = rotate(&mut x, 1, u32::MAX).launch(&dev, Grid::new(most + 1, 32));
    assert_error(
        launch,
        &[&format!("needs {} blocks that run at once", most + 1), &format!("the limit is {most}")],
    );
    rotate(&mut x, 1, u32::MAX).launch(&dev, Grid::new(most, 32))?;
    assert_eq!(x.to_vec()?, [2, 3, 1]);
    Ok(())
}
