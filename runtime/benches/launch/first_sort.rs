//! What a new process spends, after it has a context, until its first sort has finished.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use warpsmith::Device;
use warpsmith::cudarc::driver::CudaContext;

use crate::median;

/// The argument that makes this program the new process.
pub const CHILD: &str = "--first-sort";
const KEYS: u32 = 1 << 20;
const COLD_RUNS: usize = 3;
const WARM_RUNS: usize = 7;

pub fn run() -> Result<()> {
    let cache = tempfile::tempdir()?;
    let cache = |run: usize| cache.path().join(run.to_string());
    let cold = (0..COLD_RUNS).map(|run| spawn(&cache(run))).collect::<Result<Vec<_>>>()?;
    let warm = (0..WARM_RUNS).map(|_| spawn(&cache(0))).collect::<Result<Vec<_>>>()?;
    println!("cache\tcontext_ms\tdevice_ms\tupload_ms\tsort_ms\tadded_ms");
    for (name, runs) in [("cold", cold), ("warm", warm)] {
        let column = |at: usize| format!("{:.1}", median(runs.iter().map(|run| run[at]).collect()));
        println!("{name}\t{}", [0, 1, 2, 3, 4].map(column).join("\t"));
    }
    Ok(())
}

fn spawn(cache: &Path) -> Result<Vec<f64>> {
    let output = Command::new(env::current_exe()?)
        .arg(CHILD)
        .env("WARPSMITH_CACHE", cache)
        .env("CUDA_CACHE_DISABLE", "1")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the first sort failed");
    String::from_utf8(output.stdout)?.split_whitespace().map(|time| Ok(time.parse()?)).collect()
}

/// Prints one row of milliseconds. The context is made by cudarc alone, so all of Warpsmith's
/// own start, with the loading of NVRTC, counts as added.
pub fn child() -> Result<()> {
    let keys: Vec<u32> = (0..KEYS).map(|key| key.wrapping_mul(0x9e37_79b9)).collect();
    let mut last = Instant::now();
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1e3;
    let (_context, context) = (CudaContext::new(0)?, lap());
    let (dev, device) = (Device::cuda(0)?, lap());
    let (mut buffer, upload) = (dev.upload(&keys)?, lap());
    buffer.sort()?;
    dev.sync()?;
    let sort = lap();
    ensure!(buffer.to_vec()?.is_sorted(), "the keys are not sorted");
    println!("{context} {device} {upload} {sort} {}", device + upload + sort);
    Ok(())
}
