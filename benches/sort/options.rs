//! The command line.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::cases::Case;
use crate::distributions::Distribution;
use crate::keys::KeyType::{self, F32, F64, U32, U64};

/// Times Warpsmith beside its peers. Needs a GPU and nvcc, and PyTorch for the cases that name it.
#[derive(Clone, Parser)]
pub struct Options {
    /// Time the published table, or the part of it that other options choose, and sum it up: sorts
    /// at 8 lengths in 16 distributions, rows, the top 100, and the workloads [default: if nothing else is chosen]
    #[arg(long, conflicts_with = "file")]
    pub table: bool,
    /// [default: keys; with --table also workloads, argsort, pairs, sort-by, rows and top-k]
    #[arg(long, value_delimiter = ',')]
    pub cases: Vec<Case>,
    /// The types of the case `keys` [default: u32,f32,u64,f64]
    #[arg(long, value_delimiter = ',')]
    pub types: Vec<KeyType>,
    /// Elements in all [default: 2^16, 2^20, 2^24 and 2^28 for `keys`; the others name theirs]
    #[arg(long, value_delimiter = ',')]
    pub lengths: Vec<usize>,
    /// [default: all for `keys`; otherwise uniform integers and normal floats]
    #[arg(long, value_delimiter = ',')]
    pub distributions: Vec<Distribution>,
    /// For the cases `rows`, `hinted-rows` and `rows-with-indices` [default: 32,256,1000,1024,4096,65536], and
    /// as the runs' mean lengths for `grouping` [default: 4,4096]
    #[arg(long, value_delimiter = ',')]
    pub row_lengths: Vec<NonZeroUsize>,
    /// For the case `workloads`, those whose names start with one of these [default: all]
    #[arg(long, value_delimiter = ',')]
    pub workloads: Vec<String>,
    /// Take this file's bytes as the keys, less any that are left over at its end
    #[arg(long, conflicts_with_all = ["cases", "lengths", "distributions"])]
    pub file: Option<PathBuf>,
    /// Timed runs after one warm-up, or fewer once they have taken 0.4 s. The table gives their
    /// median [default: 15 for sorts of up to 2^24 drawn keys, and otherwise 5]
    #[arg(long)]
    pub runs: Option<NonZeroUsize>,
    /// Time and check only Warpsmith, which needs neither nvcc nor PyTorch
    #[arg(long)]
    pub no_peers: bool,
    /// The folder that keeps CUB's builds for later runs
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/cub"))]
    pub peers: PathBuf,
    /// The folder that holds cub/, cuda/ and thrust/, for another CUB than nvcc's own
    #[arg(long)]
    pub cccl: Option<PathBuf>,
    /// The folder for speed.tsv and speed.svg [default: docs, for the whole table with its peers]
    #[arg(long)]
    pub out: Option<PathBuf>,
    /// Time nothing, and take the table from this file
    #[arg(long, conflicts_with_all = ["cases", "types", "lengths", "distributions", "file"])]
    pub redraw: Option<PathBuf>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    pub bench: bool,
    /// Some cases or inputs were chosen.
    #[arg(skip)]
    pub is_narrowed: bool,
}

impl Options {
    pub fn from_arguments() -> Self {
        let mut options = Self::parse();
        let Self { cases, types, lengths, distributions, row_lengths, workloads, file, .. } =
            &options;
        options.is_narrowed = file.is_some()
            || !workloads.is_empty()
            || cases.len() + types.len() + lengths.len() + distributions.len() + row_lengths.len()
                > 0;
        options.table |= !options.is_narrowed;
        if options.cases.is_empty() {
            options.cases = if options.table { Case::TABLE } else { &[Case::Keys] }.to_vec();
        }
        if options.types.is_empty() {
            options.types = vec![U32, F32, U64, F64];
        }
        options
    }

    /// A part of the table must not take the place of the published whole.
    pub fn output_folder(&self) -> Option<PathBuf> {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("docs");
        let is_whole = !self.is_narrowed && !self.no_peers;
        self.out.clone().or((is_whole && docs.is_dir()).then_some(docs))
    }
}
