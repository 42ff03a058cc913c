//! Times the sorts, selections, scans, filters and array expressions beside CUB and PyTorch on the
//! same input, checks the results, and prints tables of tab-separated values.
//!
//! ```text
//! cargo bench --bench sort
//! cargo bench --bench sort -- --types u32,f64 --lengths 1000000 --distributions normal,zipf
//! cargo bench --bench sort -- --types u64 --file FILE
//! cargo bench --bench sort -- --cases family
//! cargo bench --bench sort -- --cases rows,top-k --row-lengths 100,5000 --no-peers
//! ```

mod arrays;
mod checks;
mod cub;
mod distributions;
mod harness;
mod keys;
mod matrices;
mod on_device;
mod stable;
mod streams;
mod torch;

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use cub::{Algorithm, Cub};
use distributions::Distribution;
use harness::{Bench, name_of};
use keys::KeyType;
use torch::Torch;
use warpsmith::Device;

/// Times Warpsmith beside its peers. Needs a GPU and nvcc, and PyTorch for the cases that name it.
#[derive(Parser)]
struct Options {
    #[arg(long, value_delimiter = ',', default_value = "keys")]
    cases: Vec<Case>,
    /// The types of the case `keys`
    #[arg(long, value_delimiter = ',', default_value = "u32,u64,f32,f64")]
    types: Vec<KeyType>,
    /// Elements in all [default: 2^16, 2^20, 2^24 and 2^28 for `keys`; the others have one each]
    #[arg(long, value_delimiter = ',')]
    lengths: Vec<usize>,
    /// [default: all for `keys`; otherwise uniform integers and normal floats]
    #[arg(long, value_delimiter = ',')]
    distributions: Vec<Distribution>,
    /// For the cases `rows` and `rows-with-indices`
    #[arg(long, value_delimiter = ',', default_value = "32,256,1000,1024,4096,65536")]
    row_lengths: Vec<NonZeroUsize>,
    /// Take this file's bytes as the keys, less any that are left over at its end
    #[arg(long, conflicts_with_all = ["cases", "lengths", "distributions"])]
    file: Option<PathBuf>,
    /// Timed runs after one warm-up, or fewer once they have taken 0.4 s. The table gives their median
    #[arg(long, default_value = "7")]
    runs: NonZeroUsize,
    /// Time and check only Warpsmith, which needs neither nvcc nor PyTorch
    #[arg(long)]
    no_peers: bool,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// sort() beside CUB's DeviceRadixSort
    Keys,
    /// All of the cases below
    Family,
    /// 2^28 u32 beside CUB's SortPairs
    Argsort,
    /// 2^28 u32 with u32 values beside CUB's SortPairs
    Pairs,
    /// 2^26 u32, and 16-byte structs, beside CUB's DeviceMergeSort
    SortBy,
    /// 2^26 f32 beside the faster of CUB's segmented sorts
    Rows,
    /// 2^26 f32 beside torch.sort
    RowsWithIndices,
    /// A square of 2^26 f32, with indices, beside torch.sort
    Columns,
    /// The top 100 of 2^28 f32, and the top 50 of 1024 rows of 2^17, beside torch.topk
    TopK,
    /// 2^28 u32 beside CUB's DeviceReduce
    Sum,
    /// 2^28 u32 beside CUB's DeviceScan
    Scan,
    /// 2^28 u32 beside CUB's DeviceSelect
    Filter,
    /// Expressions over a square of 2^28 normal f32 beside a device copy, CUB and PyTorch
    Arrays,
}

impl Case {
    fn cub_algorithms(self, options: &Options) -> Vec<Algorithm> {
        match self {
            Self::Keys => options.types.iter().map(|key_type| key_type.algorithm()).collect(),
            Self::Argsort | Self::Pairs => vec![stable::PAIRS],
            Self::SortBy => vec![stable::MERGE_WORDS, stable::MERGE_RECORDS],
            Self::Rows => matrices::SEGMENTED.map(|(algorithm, _)| algorithm).into(),
            Self::Sum => vec![streams::SUM],
            Self::Scan => vec![streams::SCAN],
            Self::Filter => vec![streams::FILTER],
            Self::Arrays => vec![arrays::SUM],
            Self::Family | Self::RowsWithIndices | Self::Columns | Self::TopK => vec![],
        }
    }

    fn needs_torch(self) -> bool {
        matches!(self, Self::RowsWithIndices | Self::Columns | Self::TopK | Self::Arrays)
    }

    fn run(self, bench: &Bench) -> Result<()> {
        match self {
            Self::Keys => keys::run(bench),
            // Its members follow it.
            Self::Family => Ok(()),
            Self::Argsort => stable::argsort(bench),
            Self::Pairs => stable::pairs(bench),
            Self::SortBy => stable::by_comparator(bench),
            Self::Rows => matrices::rows(bench),
            Self::RowsWithIndices => matrices::rows_with_indices(bench),
            Self::Columns => matrices::columns(bench),
            Self::TopK => matrices::top_k(bench),
            Self::Sum => streams::sum(bench),
            Self::Scan => streams::scan(bench),
            Self::Filter => streams::filter(bench),
            Self::Arrays => arrays::run(bench),
        }
    }
}

fn main() -> ExitCode {
    if let Err(error) = run(&Options::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> Result<()> {
    let asked = |case| options.cases.contains(&case);
    let is_wanted = |&case: &Case| asked(case) || (case != Case::Keys && asked(Case::Family));
    let cases: Vec<Case> = Case::value_variants().iter().copied().filter(is_wanted).collect();

    let dev = &Device::auto()?;
    let mut bench = Bench { dev, options, cub: None, torch: None };
    eprintln!("{dev}; a ratio is the peer's time over ours");
    if !options.no_peers {
        start_peers(&mut bench, &cases)?;
    }
    let first_of_family = cases.iter().find(|&&case| case != Case::Keys);
    for case in &cases {
        if Some(case) == first_of_family {
            println!("case\tshape\tinput\tours_ms\tpeer_ms\tratio\tpeer");
        }
        case.run(&bench).with_context(|| format!("in the case `{}`", name_of(*case)))?;
    }
    Ok(())
}

fn start_peers(bench: &mut Bench, cases: &[Case]) -> Result<()> {
    let Bench { dev, options, .. } = *bench;
    ensure!(
        dev.is_gpu(),
        "the comparison with CUB and PyTorch needs a GPU, and the device here is {dev}"
    );
    let torch =
        cases.iter().any(|case| case.needs_torch()).then(|| Torch::start(dev)).transpose()?;
    let cub =
        Cub::build(dev, cases.iter().flat_map(|case| case.cub_algorithms(options)).collect())?;
    if let Some(version) = cub.version()? {
        eprintln!("CUB {version}");
    }
    bench.cub = Some(cub);
    if let Some(mut torch) = torch {
        eprintln!("PyTorch {}", torch.answer()?);
        bench.torch = Some(RefCell::new(torch));
    }
    Ok(())
}
