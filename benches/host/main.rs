//! Times transfers, sorts of host memory and the parts of a group's sort, and prints tab-separated values.
//!
//! ```text
//! cargo bench --bench host
//! ```

mod group;
mod sorts;
mod transfers;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use warpsmith::Device;

#[derive(Parser)]
struct Options {
    #[arg(long, value_delimiter = ',', default_value = "transfers,sorts,scaling,group")]
    cases: Vec<Case>,
    /// The timed runs of each side, after one that is not.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// 1 GiB each way, beside the driver's pageable copies
    Transfers,
    /// 2^30 u64 beside rayon, with and without a memory limit. It takes 16 GiB of the host
    Sorts,
    /// 3.2 and 32 GB under a limit of 4 GB. It takes 64 GB of the host
    Scaling,
    /// A group of one rank beside the plain sort, and the parts of a sort on more
    Group,
}

fn main() -> Result<()> {
    let (options, dev) = (Options::parse(), Device::auto()?);
    ensure!(dev.is_gpu(), "the comparison needs a GPU, and the device is {dev}");
    println!(
        "{dev}, {} cores; a time is a median, and a ratio is the peer's time over ours",
        rayon::current_num_threads()
    );
    println!("case\tours, ms\tpeer, ms\tratio\tpeer");
    let runs = options.runs.into();
    options.cases.iter().try_for_each(|case| match case {
        Case::Transfers => transfers::run(&dev, 3 * runs),
        Case::Sorts => sorts::beside_rayon(&dev, runs),
        Case::Scaling => sorts::scaling(&dev, runs),
        Case::Group => group::run(&dev, 7 * runs),
    })
}

/// How many milliseconds `work` takes. What it gives is dropped afterwards.
fn time<R>(work: impl FnOnce() -> Result<R>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_result| start.elapsed().as_secs_f64() * 1e3)
}

/// Of so many runs after the first.
fn median(runs: usize, mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut times = (0..=runs).map(|_| run()).collect::<Result<Vec<_>>>()?.split_off(1);
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn report(case: &str, ours: f64, (peer, name): (f64, &str)) {
    println!("{case}\t{ours:.3}\t{peer:.3}\t{:.2}\t{name}", peer / ours);
}

/// A uniform key for each number.
fn key(i: usize) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&i.to_le_bytes())
}
