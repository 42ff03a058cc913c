//! Times the sorts, selections, scans, groupings and array expressions beside CUB and PyTorch on the
//! same input, checks the results, and prints a table of tab-separated values.
//!
//! ```text
//! cargo bench --bench sort                      # the published table, its summary and its chart
//! cargo bench --bench sort -- --redraw TABLE    # the last two again, without a GPU
//! cargo bench --bench sort -- --table --cases keys,argsort --types u32 --lengths 16777216
//! cargo bench --bench sort -- --types u32,f64 --lengths 1000000 --distributions normal,zipf
//! cargo bench --bench sort -- --types u64 --file FILE
//! cargo bench --bench sort -- --cases workloads --workloads splats,edges
//! cargo bench --bench sort -- --cases family
//! cargo bench --bench sort -- --cases rows,top-k --row-lengths 100,5000 --no-peers
//! ```

mod arrays;
mod cases;
mod chart;
mod checks;
mod cub;
mod distributions;
mod grouping;
mod harness;
mod keys;
mod matrices;
mod on_device;
mod options;
mod quick;
mod stable;
mod streams;
mod summary;
mod table;
mod tables;
mod torch;
mod workloads;

use std::cell::RefCell;
use std::path::Path;
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use cases::Case;
use cub::Cub;
use distributions::Distribution;
use harness::{Bench, LENGTHS, name_of};
use indicatif::{ProgressBar, ProgressStyle};
use keys::KeyType;
use options::Options;
use table::Table;
use torch::Torch;
use warpsmith::Device;

fn main() -> ExitCode {
    if let Err(error) = run(&Options::from_arguments()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> Result<()> {
    let folder = options.output_folder();
    if let Some(folder) = &folder {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let table = match &options.redraw {
        Some(path) => {
            Table::read(path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => measure(options)?,
    };
    if options.table {
        println!("\n{}", summary::markdown(&table));
    }
    let Some(folder) = folder else { return Ok(()) };
    write(&folder.join("speed.tsv"), &table.to_string())?;
    chart::svg(&table).map_or(Ok(()), |chart| write(&folder.join("speed.svg"), &chart))
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

fn measure(options: &Options) -> Result<Table> {
    let (dev, cases) = (&Device::auto()?, Case::chosen(&options.cases));
    let mut bench = Bench::new(dev, options);
    eprintln!("{dev}; a ratio is the peer's time over ours");
    let mut setting = vec![dev.to_string()];
    thread::scope(|scope| {
        if options.table && dev.is_gpu() {
            for &case in &cases {
                let types = if case == Case::Keys { &options.types } else { &options.types[..1] };
                for &key_type in types {
                    scope.spawn(move || compile_ahead(dev, options, case, key_type));
                }
            }
        }
        if options.no_peers { Ok(()) } else { start_peers(&mut bench, &cases, &mut setting) }
    })?;
    setting[1..].iter().for_each(|peer| eprintln!("{peer}"));

    let style = ProgressStyle::with_template("{elapsed:>4} {prefix}: {pos} lines, {msg}")?;
    let progress = ProgressBar::no_length().with_style(style);
    bench.progress = Some(progress.clone());
    progress.suspend(|| println!("{}", table::HEADER));
    for (number, case) in (1..).zip(&cases) {
        progress.set_prefix(format!("case {number} of {}", cases.len()));
        case.run(&bench).with_context(|| format!("in the case `{}`", name_of(*case)))?;
    }
    progress.finish_and_clear();
    Ok(Table { setting: setting.join(", "), lines: bench.lines.into_inner() })
}

/// Runs a case briefly on a stream of its own, so that its kernels are compiled while the peers are.
fn compile_ahead(dev: &Device, options: &Options, case: Case, key_type: KeyType) {
    let usual: &[usize] = match case {
        Case::Workloads => &[],
        Case::Rows | Case::TopK => &[1 << 26],
        _ => &LENGTHS,
    };
    let lengths = if options.lengths.is_empty() { usual } else { &options.lengths };
    let brief = Options {
        types: vec![key_type],
        lengths: lengths.iter().map(|&len| len.min(1 << 26)).collect(),
        distributions: vec![Distribution::Uniform],
        runs: Some(std::num::NonZeroUsize::MIN),
        ..options.clone()
    };
    // An error here comes again in the timed run.
    let _ = dev.new_stream().map(|stream| case.run(&Bench::new(&stream, &brief)));
}

/// Adds their versions to the `setting`.
fn start_peers(bench: &mut Bench, cases: &[Case], setting: &mut Vec<String>) -> Result<()> {
    let Bench { dev, options, .. } = *bench;
    ensure!(
        dev.is_gpu(),
        "the comparison with CUB and PyTorch needs a GPU, and the device here is {dev}"
    );
    let needs_torch = cases.iter().any(|case| case.needs_torch(options));
    let torch = needs_torch.then(|| Torch::start(dev)).transpose()?;
    let algorithms = cases.iter().flat_map(|case| case.cub_algorithms(options)).collect();
    let cub = Cub::build(dev, algorithms, options)?;
    setting.extend(cub.version()?);
    bench.cub = Some(cub);
    if let Some(mut torch) = torch {
        setting.push(format!("PyTorch {}", torch.answer()?));
        bench.torch = Some(RefCell::new(torch));
    }
    Ok(())
}
