//! Sorts of host memory. Each result is checked.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use warpsmith::Device;

use crate::{key, median, report, time};

/// The median time of `sort` on keys that are drawn anew for each run.
fn time_sort(
    keys: &mut [u64],
    (draw, runs): (fn(usize) -> u64, usize),
    sort: impl Fn(&mut [u64]) -> Result<()>,
) -> Result<f64> {
    let checksum =
        |keys: &[u64]| keys.par_iter().map(|&x| key(x as usize)).reduce(|| 0, u64::wrapping_add);
    median(runs, || {
        keys.par_iter_mut().enumerate().for_each(|(i, own)| *own = draw(i));
        let (before, took) = (checksum(keys), time(|| sort(keys))?);
        ensure!(
            keys.par_windows(2).all(|two| two[0] <= two[1]) && checksum(keys) == before,
            "the sort is wrong"
        );
        Ok(took)
    })
}

fn under_limit(dev: &Device, limit: usize) -> impl Fn(&mut [u64]) -> Result<()> {
    move |keys| {
        dev.set_memory_limit(limit);
        let outcome = dev.sort_host(keys);
        dev.set_memory_limit(usize::MAX);
        Ok(outcome?)
    }
}

pub fn beside_rayon(dev: &Device, runs: usize) -> Result<()> {
    let mut keys = vec![0; 1 << 30];
    // Half of the skewed keys are zero, and the others have any number of bits.
    let skewed = |i| key(i).unbounded_shr(key(!i) as u32 % 128);
    for (kind, draw) in [("uniform", key as fn(usize) -> u64), ("skewed", skewed)] {
        let rayon = |keys: &mut [u64]| {
            keys.par_sort_unstable();
            Ok(())
        };
        let peer = (time_sort(&mut keys, (draw, runs), rayon)?, "par_sort_unstable");
        for (limit, name) in [(usize::MAX, "no limit"), (2 << 30, "limit of 2 GiB")] {
            let ours = time_sort(&mut keys, (draw, runs), under_limit(dev, limit))?;
            report(&format!("2^30 {kind} u64, {name}"), ours, peer);
        }
    }
    Ok(())
}

pub fn scaling(dev: &Device, runs: usize) -> Result<()> {
    let (mut keys, sort) = (vec![0; 4_000_000_000], under_limit(dev, 4_000_000_000));
    let tenth = time_sort(&mut keys[..400_000_000], (key, runs), &sort)?;
    let whole = time_sort(&mut keys, (key, runs), &sort)?;
    report("32 GB of u64, limit of 4 GB", whole, (10.0 * tenth, "ten times that of 3.2 GB"));
    Ok(())
}
