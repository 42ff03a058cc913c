//! What one GPU can show of a sort across ranks.

use anyhow::Result;
use rayon::prelude::*;
use warpsmith::prelude::*;

use crate::{key, median, report, time};

pub fn run(dev: &Device, runs: usize) -> Result<()> {
    let group = Group::from_nccl(dev, NcclId::new()?, 0, 1)?;
    let time_sort = |input: &Slice<u64>,
                     sort: &dyn Fn(&mut Slice<u64>) -> warpsmith::Result<()>| {
        median(runs, || {
            let mut keys = input.to_buffer()?;
            dev.sync()?;
            time(|| Ok(sort(&mut keys).and_then(|()| dev.sync())?))
        })
    };
    let mut input = dev.upload(&(0..1 << 28).into_par_iter().map(key).collect::<Vec<_>>())?;
    let mut plain = 0.0;
    for bits in [20, 28] {
        let input = input.slice(..1 << bits);
        plain = time_sort(&input, &Slice::sort)?;
        report(
            &format!("2^{bits} u64 in a group of one"),
            time_sort(&input, &|keys| group.sort(keys))?,
            (plain, "Slice::sort"),
        );
    }
    for ranks in [64, 8] {
        // What a rank does in a round of the search for splitters.
        let places = Vec::from_iter((0..256 * ranks).map(|i| key(i) % input.len() as u64));
        let round = || Ok(input.gather(&dev.upload(&places)?)?.argsort_u32()?.to_vec()?);
        println!("a round of samples from {ranks} ranks\t{:.3}", median(runs, || time(round))?);
        let run_len = input.len() / ranks;
        input.shaped_mut(&[ranks, run_len])?.sort()?;
        report(
            &format!("2^28 u64 in {ranks} sorted runs"),
            time_sort(&input, &Slice::sort)?,
            (plain, "random keys"),
        );
    }
    Ok(())
}
