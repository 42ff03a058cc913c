//! Faults that may hang a GPU, and that the CPU device reports.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_error, take_panic};

#[test]
fn a_divergent_barrier_names_both_lines() -> Result<()> {
    const LINE: u32 = line!();
    #[kernel]
    fn split(at: u32) {
        if thread::rank() < at {
            block::sync();
        }
        block::sync();
    }
    let dev = Device::cpu()?;
    split(40).launch(&dev, 64)?;
    let [one, other] = [4, 6].map(|offset| format!("hangs.rs:{}:", LINE + offset));
    assert_error(dev.sync(), &["divergent", &one, &other, "thread (40, 0, 0)"]);
    split(0).launch(&dev, 64)?;
    dev.sync()
}

#[test]
fn a_warp_operation_that_some_lanes_pass_by_is_an_error() -> Result<()> {
    #[kernel]
    fn half_a_vote() {
        if warp::lane() < 16 {
            warp::ballot(true);
        }
        block::sync();
    }
    let dev = Device::cpu()?;
    half_a_vote().launch(&dev, 32)?;
    assert!(take_panic(&dev).message.starts_with("divergent"));
    Ok(())
}

#[test]
fn a_spin_wait_that_nothing_releases_is_an_error() -> Result<()> {
    #[kernel]
    fn forever(flag: &[u32]) {
        while atomic::load(&flag[0]) == 0 {}
    }
    let dev = Device::cpu()?;
    forever(&dev.zeros(1)?).launch(&dev, Grid::new(100, 4))?;
    assert!(take_panic(&dev).message.starts_with("deadlock"));
    Ok(())
}

#[test]
fn a_long_loop_that_polls_is_no_deadlock() -> Result<()> {
    #[kernel]
    fn search(stop: &[u32], out: &mut [u64]) {
        let mut steps = 0;
        while steps < 3_000_000 && atomic::load(&stop[0]) == 0 {
            steps += 1;
        }
        out[0] = steps;
    }
    let dev = Device::cpu()?;
    let mut out = dev.zeros(1)?;
    search(&dev.zeros(1)?, &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [3_000_000]);
    Ok(())
}
