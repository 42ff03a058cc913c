//! Times `matmul` beside cuBLAS, and the attention example beside PyTorch, and prints tables of tab-separated values.
//!
//! ```text
//! cargo bench --bench matmul
//! ```

mod attention;
mod products;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use warpsmith::{Device, Limits};

#[derive(Parser)]
struct Options {
    #[arg(long, value_delimiter = ',', default_value = "squares,layers,layouts,floats,attention")]
    cases: Vec<Case>,
    /// The turns that each side takes.
    #[arg(long, default_value_t = 21)]
    runs: usize,
    /// Uses only what an A100 has.
    #[arg(long)]
    as_sm_80: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    Squares,
    Layers,
    Layouts,
    Floats,
    Attention,
}

/// A turn has this many calls, so that the host's time for the first counts for little.
const CALLS: usize = 10;

fn main() -> Result<()> {
    let options = Options::parse();
    let dev = if options.as_sm_80 { Device::cuda_with(0, Limits::A100)? } else { Device::auto()? };
    ensure!(dev.is_gpu(), "the comparison needs a GPU, and the device is {dev}");
    println!("{dev}; a time is a median, and a ratio is the peer's time over ours");
    println!("case\tshape\tours, ms\tTFLOP/s\tpeer, ms\tratio\tpeer");
    for case in &options.cases {
        match case {
            Case::Squares => products::squares(&dev, options.runs),
            Case::Layers => products::layers(&dev, options.runs),
            Case::Layouts => products::layouts(&dev, options.runs),
            Case::Floats => products::floats(&dev, options.runs),
            Case::Attention => attention::run(&dev, options.runs),
        }?;
    }
    Ok(())
}

/// Milliseconds for each call of a turn.
fn turn(dev: &Device, mut call: impl FnMut() -> warpsmith::Result<()>) -> Result<f64> {
    // The device is at work on this one when the clock starts.
    call()?;
    Ok(dev.time(|| (0..CALLS).try_for_each(|_| call()))?.as_secs_f64() * 1e3 / CALLS as f64)
}

/// The sides take turns, each going first in every other round, because a hot card slows down.
fn medians(
    runs: usize,
    mut ours: impl FnMut() -> Result<f64>,
    mut peer: impl FnMut() -> Result<f64>,
) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..runs {
        for side in [round % 2, 1 - round % 2] {
            times[side].push(if side == 0 { ours() } else { peer() }?);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(runs / 2, f64::total_cmp).1))
}

/// Gives the ratio.
fn print_line(
    case: &str,
    shape: &[usize],
    operations: usize,
    [ours, theirs]: [f64; 2],
    peer: &str,
) -> f64 {
    let (rate, ratio) = (operations as f64 / ours / 1e9, theirs / ours);
    println!("{case}\t{shape:?}\t{ours:.4}\t{rate:.1}\t{theirs:.4}\t{ratio:.2}\t{peer}");
    ratio
}
