//! How long a new process takes to finish its first sort, beside one that only makes a context.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use warpsmith::Device;
use warpsmith::cudarc::driver::CudaContext;

use crate::median;

/// The variable that makes this program the new process, and says which start it takes.
pub const START: &str = "WARPSMITH_BENCH_START";
/// The one that names its call.
const CALL: &str = "WARPSMITH_BENCH_CALL";
/// The second takes the sample sort, which has the most to compile.
const CALLS: [&str; 2] = ["sort u32", "argsort u64"];
const KEYS: u32 = 1 << 20;
const COLD_RUNS: usize = 3;
const WARM_RUNS: usize = 11;

/// Milliseconds until there is a context, a device, and a sorted buffer.
type Times = [f64; 3];

pub fn run() -> Result<()> {
    println!("call\tcache\tcontext\tbare_context_ms\tdevice_ms\tsorted_ms\tadded_ms");
    CALLS.into_iter().try_for_each(compare)
}

fn compare(call: &str) -> Result<()> {
    let spawn = |start: &str, cache: &Path| spawn(start, call, cache);
    let caches = tempfile::tempdir()?;
    let cache = |run: usize| caches.path().join(run.to_string());
    let cold = (0..COLD_RUNS).map(|run| spawn("ours", &cache(run))).collect::<Result<Vec<_>>>()?;
    let (mut warm, mut late) = (Vec::new(), Vec::new());
    for _ in 0..WARM_RUNS {
        warm.push(spawn("ours", &cache(0))?);
        late.push(spawn("cudarc's", &cache(0))?);
    }
    let column = |runs: &[Times], at: usize| median(runs.iter().map(|run| run[at]).collect());
    let context = column(&late, 0);
    for (name, runs) in [("cold\tours", cold), ("warm\tours", warm), ("warm\tcudarc's", late)] {
        let (device, sorted) = (column(&runs, 1), column(&runs, 2));
        println!("{call}\t{name}\t{context:.1}\t{device:.1}\t{sorted:.1}\t{:.1}", sorted - context);
    }
    Ok(())
}

fn spawn(start: &str, call: &str, cache: &Path) -> Result<Times> {
    let output = Command::new(env::current_exe()?)
        .env(START, start)
        .env(CALL, call)
        .env("WARPSMITH_CACHE", cache)
        .env("CUDA_CACHE_DISABLE", "1")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the first sort failed");
    let printed = String::from_utf8(output.stdout)?;
    let times = printed.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>()?;
    Ok(times[..].try_into()?)
}

/// Prints its [`Times`]. If cudarc makes the context first, that time is the bare driver's, and
/// Warpsmith can do nothing meanwhile.
pub fn child(start: &str) -> Result<()> {
    let keys: Vec<u32> = (0..KEYS).map(|key| key.wrapping_mul(0x9e37_79b9)).collect();
    let wide_keys: Vec<u64> = keys.iter().map(|&key| key.into()).collect();
    let sorts_in_place = env::var(CALL)? == CALLS[0];
    let begun = Instant::now();
    let now = || begun.elapsed().as_secs_f64() * 1e3;
    let (_context, context) = ((start != "ours").then(|| CudaContext::new(0)).transpose()?, now());
    let (dev, device) = (Device::cuda(0)?, now());
    let result = if sorts_in_place {
        let mut buffer = dev.upload(&keys)?;
        buffer.sort().map(|()| buffer)?
    } else {
        dev.upload(&wide_keys)?.argsort_u32()?
    };
    dev.sync()?;
    let sorted = now();
    let key = |found: u32| if sorts_in_place { found } else { keys[found as usize] };
    ensure!(result.to_vec()?.into_iter().map(key).is_sorted(), "the keys are not sorted");
    println!("{context} {device} {sorted}");
    Ok(())
}
