//! Times `sort()` and CUB's radix sort on the same keys, checks that they agree bit for bit, and
//! prints a table of tab-separated values.
//!
//! ```text
//! cargo bench --bench sort
//! cargo bench --bench sort -- --types u32,f64 --lengths 1000000 --distributions normal,zipf
//! cargo bench --bench sort -- --types u64 --file FILE
//! ```

mod cub;
mod distributions;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use cub::Cub;
use distributions::{Distribution, Format};
use warpsmith::SortKey;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

/// Times Warpsmith's sort against CUB's DeviceRadixSort. Needs a GPU and nvcc.
#[derive(Parser)]
struct Options {
    #[arg(long, value_delimiter = ',', default_value = "u32,u64,f32,f64")]
    types: Vec<KeyType>,
    #[arg(long, value_delimiter = ',', default_value = "65536,1048576,16777216,268435456")]
    lengths: Vec<usize>,
    /// [default: all]
    #[arg(long, value_delimiter = ',')]
    distributions: Vec<Distribution>,
    /// Take this file's bytes as the keys, less any that are left over at its end
    #[arg(long, conflicts_with_all = ["lengths", "distributions"])]
    file: Option<PathBuf>,
    /// Timed runs of each sort, after one warm-up. The table gives their median
    #[arg(long, default_value = "7")]
    runs: std::num::NonZeroUsize,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum KeyType {
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

fn main() -> ExitCode {
    if let Err(error) = run(&Options::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> Result<()> {
    let dev = &Device::auto()?;
    ensure!(dev.is_gpu(), "the comparison with CUB needs a GPU, and the device here is {dev}");
    let cub = &Cub::build(dev)?;
    eprintln!("{dev}, CUB {}; the ratio is CUB's time over ours", cub.version()?);
    println!("type\tlength\tinput\tours_ms\tcub_ms\tratio");
    let bench = Bench { dev, cub, options };
    options.types.iter().try_for_each(|key_type| match key_type {
        KeyType::U8 => bench.all_inputs::<u8, u8>(),
        KeyType::U16 => bench.all_inputs::<u16, u16>(),
        KeyType::U32 => bench.all_inputs::<u32, u32>(),
        KeyType::U64 => bench.all_inputs::<u64, u64>(),
        KeyType::F32 => bench.all_inputs::<f32, u32>(),
        KeyType::F64 => bench.all_inputs::<f64, u64>(),
    })
}

struct Bench<'a> {
    dev: &'a Device,
    cub: &'a Cub,
    options: &'a Options,
}

impl Bench<'_> {
    /// `B` is the unsigned type of `T`'s width.
    fn all_inputs<T: SortKey + bytemuck::Pod, B: UnsignedInt>(&self) -> Result<()> {
        let Self { dev, options, .. } = *self;
        if let Some(path) = &options.file {
            let bytes =
                std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let whole = &bytes[..bytes.len() - bytes.len() % size_of::<T>()];
            let keys = dev.upload(&bytemuck::pod_collect_to_vec::<u8, T>(whole))?;
            return self.compare::<T, B>(keys, &path.display().to_string());
        }
        let distributions = match &options.distributions[..] {
            [] => Distribution::value_variants(),
            some => some,
        };
        for &len in &options.lengths {
            for &distribution in distributions {
                let mut keys = dev.zeros::<T>(len)?;
                generate::<T, B>(distribution, Format::of::<T>(), &mut keys).launch(dev, len)?;
                let name =
                    distribution.to_possible_value().context("a distribution has no name")?;
                self.compare::<T, B>(keys, name.get_name())?;
            }
        }
        Ok(())
    }

    fn compare<T: SortKey, B: UnsignedInt>(&self, mut keys: Buffer<T>, input: &str) -> Result<()> {
        let Self { dev, cub, .. } = *self;
        let (key_type, len) = (std::any::type_name::<T>(), keys.len());
        if Format::of::<T>().float {
            avoid_disputed_floats::<T, B>(&mut keys).launch(dev, len)?;
        }
        let (mut ours, mut theirs) = (dev.zeros::<T>(len)?, dev.zeros::<T>(len)?);
        let mut scratch = cub.scratch(dev, &keys)?;
        // Each sort starts from a fresh copy, so both find the same in the cache.
        let cub_ms = self
            .median_ms(&keys, &mut ours, |copy| cub.sort(dev, copy, &mut theirs, &mut scratch))?;
        let our_ms = self.median_ms(&keys, &mut ours, |copy| Ok(copy.sort()?))?;

        let mut differences = dev.zeros::<usize>(1)?;
        count_differences::<T, B>(&ours, &theirs, &mut differences).launch(dev, len)?;
        let differences = differences.to_vec()?[0];
        ensure!(
            differences == 0,
            "the sorts differ in {differences} of {len} {key_type} keys ({input})"
        );
        println!("{key_type}\t{len}\t{input}\t{our_ms:.4}\t{cub_ms:.4}\t{:.2}", cub_ms / our_ms);
        Ok(())
    }

    fn median_ms<T: SortKey>(
        &self,
        keys: &Slice<T>,
        copy: &mut Slice<T>,
        mut sort: impl FnMut(&mut Slice<T>) -> Result<()>,
    ) -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..=self.options.runs.get() {
            copy.copy_from(keys)?;
            let mut outcome = Ok(());
            times.push(self.dev.time(|| {
                outcome = sort(copy);
                Ok(())
            })?);
            outcome?;
        }
        let timed = &mut times[1..];
        timed.sort();
        Ok(timed[timed.len() / 2].as_secs_f64() * 1e3)
    }
}

#[kernel]
fn generate<T: SortKey, B: UnsignedInt>(
    distribution: Distribution,
    format: Format,
    keys: &mut [T],
) {
    let (i, len) = (thread::global_id(), keys.len());
    if i < len {
        mem::cast_mut::<T, B>(keys)[i] =
            B::cast_from(distribution.draw(format, 1, i as u64, len as u64));
    }
}

/// CUB ties -0.0 with +0.0 and puts negative NaNs first, so these lose their sign.
#[kernel]
fn avoid_disputed_floats<T: SortKey, B: UnsignedInt>(keys: &mut [T]) {
    let infinity =
        if B::BITS == 32 { f32::INFINITY.to_bits() as u64 } else { f64::INFINITY.to_bits() };
    if let Some(key) = mem::cast_mut::<T, B>(keys).get_mut(thread::global_id()) {
        let magnitude = *key & (B::MAX >> 1);
        if magnitude == B::ZERO || magnitude > B::cast_from(infinity) {
            *key = magnitude;
        }
    }
}

#[kernel]
fn count_differences<T: SortKey, B: UnsignedInt>(a: &[T], b: &[T], differences: &mut [usize]) {
    let i = thread::global_id();
    if i < a.len() && mem::cast::<T, B>(a)[i] != mem::cast::<T, B>(b)[i] {
        atomic::add(&mut differences[0], 1);
    }
}
