//! Sorts generated keys, a NumPy array, or any file taken as keys.
//!
//! ```text
//! cargo run --release --example sort
//! cargo run --release --example sort -- IN.npy -o OUT.npy
//! cargo run --release --example sort -- IN.npy --axis 0 --descending --argsort -o OUT.npy
//! cargo run --release --example sort -- IN.npy --axis -1 --top-k 5 -o OUT.npy
//! cargo run --release --example sort -- FILE --raw u64 --memory 4GB -o OUT.npy
//! ```

mod flat;
mod npy;

use std::path::{Path, PathBuf};
use std::{fs, process::ExitCode};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, Parser};
use npy::{HostArray, Input, KeyType, Stored};
use npyz::{AutoSerialize, DType};
use warpsmith::prelude::*;

/// The CPU device is too slow to sort more keys than this twice.
const CPU_WARM_UP: usize = 100_000;

/// Sorts keys on the GPU, or on the CPU device if there is none.
#[derive(Parser)]
struct Options {
    /// A .npy file of any shape. Without one, random keys are sorted and checked
    input: Option<PathBuf>,
    /// Write the result here, as a .npy file
    #[arg(short, long, requires = "input")]
    output: Option<PathBuf>,
    /// Take the input's bytes as keys of this type, in this machine's byte order
    #[arg(long, value_name = "TYPE", requires = "input")]
    raw: Option<KeyType>,
    /// Use at most this much of the device's memory, such as 4GB or 512MiB
    #[arg(long, value_name = "SIZE", requires = "input")]
    memory: Option<ByteSize>,
    #[command(flatten)]
    request: Request,
}

#[derive(Args, Clone, Copy, Default)]
#[group(requires = "input")]
struct Request {
    /// Sort along this axis, where -1 is the last. Without it, the array is flattened
    #[arg(long, allow_negative_numbers = true)]
    axis: Option<isize>,
    /// Put the largest first
    #[arg(long)]
    descending: bool,
    /// Give the indices of the sorted values, as int64, instead of the values
    #[arg(long)]
    argsort: bool,
    /// Give only the K largest, largest first
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    top_k: Option<usize>,
}

/// What a request gives.
enum Answer<T> {
    Values(Array<T>),
    Indices(Array<usize>),
}

impl Request {
    /// The shape to sort an array in, and the axis of it.
    fn layout(self, shape: &[usize]) -> Result<(Vec<usize>, usize)> {
        let Some(axis) = self.axis else { return Ok((vec![shape.iter().product()], 0)) };
        let rank = shape.len();
        let number = if axis < 0 { rank.checked_add_signed(axis) } else { Some(axis as usize) };
        let number = number.filter(|&number| number < rank).with_context(|| {
            format!(
                "axis {axis} is out of range for an array of rank {rank}, with the shape {shape:?}"
            )
        })?;
        Ok((shape.to_vec(), number))
    }

    fn order(self) -> Order {
        if self.descending { Order::descending() } else { Order::ascending() }
    }

    fn answer<T: SortKey>(self, mut keys: Array<T>, axis: usize) -> warpsmith::Result<Answer<T>> {
        let order = self.order().axis(axis);
        Ok(match self.top_k {
            Some(k) => {
                let (values, indices) = keys.top_k_with(k, Order::descending().axis(axis))?;
                if self.argsort { Answer::Indices(indices) } else { Answer::Values(values) }
            }
            None if self.argsort => Answer::Indices(keys.argsort_with(order)?),
            None => {
                keys.sort_with(order)?;
                Answer::Values(keys)
            }
        })
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.input {
        Some(path) => sort_file(path, &options),
        None => sort_random_keys(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn sort_random_keys() -> Result<()> {
    let dev = Device::auto()?;
    println!("device: {dev}");
    // Unoptimised, the check would take a minute over the longer input.
    let len = if dev.is_gpu() && !cfg!(debug_assertions) { 1 << 26 } else { 1 << 20 };
    let mut keys =
        HostArray { shape: vec![len], values: (0..len).map(|_| fastrand::u32(..)).collect() };
    let answer = run_and_report(&dev, &keys, Request::default())?;
    keys.values.sort_unstable();
    ensure!(
        matches!(answer, Answer::Values(sorted) if sorted.to_vec()? == keys.values),
        "the result differs from the standard library's"
    );
    println!("the result equals the standard library's");
    Ok(())
}

fn run_and_report<T: SortKey>(
    dev: &Device,
    keys: &HostArray<T>,
    request: Request,
) -> Result<Answer<T>> {
    let ((shape, axis), len) = (request.layout(&keys.shape)?, keys.values.len());
    let run = || -> Result<_> {
        let (array, mut answer) = (dev.upload(&keys.values)?.reshape(&shape)?, None);
        let time = dev.time(|| request.answer(array, axis).map(|found| answer = Some(found)))?;
        Ok((answer.context("the sort did not run")?, time.as_secs_f64()))
    };
    // A first run compiles the kernels, and on a GPU also fills the pool of scratch memory.
    if dev.is_gpu() || len <= CPU_WARM_UP {
        run()?;
    } else {
        dev.upload(&keys.values[..CPU_WARM_UP])?.sort()?;
    }
    let (answer, seconds) = run()?;
    report::<T>(if request.top_k.is_some() { "searched" } else { "sorted" }, len, seconds);
    Ok(answer)
}

fn report<T>(verb: &str, len: usize, seconds: f64) {
    println!(
        "{verb} {len} {} keys in {:.3} ms: {:.1} million keys a second",
        std::any::type_name::<T>().trim_start_matches("half::binary16::"),
        seconds * 1e3,
        len as f64 / seconds.max(1e-9) / 1e6,
    );
}

fn sort_file(path: &Path, options: &Options) -> Result<()> {
    let bytes = fs::read(path).with_context(|| cannot_read(path))?;
    let input = Input::new(bytes, options.raw).with_context(|| cannot_read(path))?;
    let sort = match input.key_type {
        KeyType::Bool => sort_as::<bool>,
        KeyType::U8 => sort_as::<u8>,
        KeyType::U16 => sort_as::<u16>,
        KeyType::U32 => sort_as::<u32>,
        KeyType::U64 => sort_as::<u64>,
        KeyType::I8 => sort_as::<i8>,
        KeyType::I16 => sort_as::<i16>,
        KeyType::I32 => sort_as::<i32>,
        KeyType::I64 => sort_as::<i64>,
        KeyType::F16 => sort_as::<half::f16>,
        KeyType::F32 => sort_as::<f32>,
        KeyType::F64 => sort_as::<f64>,
    };
    sort(path, input, options)
}

fn sort_as<T: SortKey + Stored>(path: &Path, input: Input, options: &Options) -> Result<()> {
    let (dtype, request) = (input.dtype::<T>(), options.request);
    let keys = input.decode::<T>().with_context(|| cannot_read(path))?;
    let dev = Device::auto()?;
    dev.set_memory_limit(options.memory.map_or(usize::MAX, |size| size.as_u64() as usize));
    println!("device: {dev}");
    let is_flat = request.layout(&keys.shape)?.0.len() == 1;
    if is_flat && request.top_k.is_none() {
        return match request.argsort {
            true => save(
                options,
                i64::default_dtype(),
                &flat::argsort(&dev, keys.values, request.order())?,
            ),
            false => save(options, dtype, &flat::sort(&dev, keys.values, request.order())?),
        };
    }
    match run_and_report(&dev, &keys, request)? {
        Answer::Values(sorted) => save(options, dtype, &download(&sorted, |key| key)?),
        Answer::Indices(indices) => {
            save(options, i64::default_dtype(), &download(&indices, |index| index as i64)?)
        }
    }
}

fn save<T: npyz::Serialize>(options: &Options, dtype: DType, array: &HostArray<T>) -> Result<()> {
    let Some(output) = &options.output else { return Ok(()) };
    npy::write(output, dtype, array).with_context(|| format!("cannot write {}", output.display()))
}

fn download<T: DeviceData, U>(array: &Array<T>, convert: fn(T) -> U) -> Result<HostArray<U>> {
    let values = array.to_vec()?.into_iter().map(convert).collect();
    Ok(HostArray { shape: array.shape().to_vec(), values })
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
