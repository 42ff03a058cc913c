//! What can be timed, and the peers that each case needs.

use anyhow::Result;
use clap::ValueEnum;

use crate::cub::Algorithm;
use crate::harness::Bench;
use crate::{Options, arrays, grouping, keys, matrices, quick, stable, streams, tables, workloads};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Case {
    /// Twenty sorts that are modelled on applications, beside CUB's fastest for each
    Workloads,
    /// sort() beside CUB's DeviceRadixSort
    Keys,
    /// All of the cases below
    Family,
    /// 2^28 u32 beside CUB's SortPairs
    Argsort,
    /// 2^28 u32 with u32 values beside CUB's SortPairs
    Pairs,
    /// An argsort of 2^24 keys of three fields, beside CUB's SortPairs of them packed by hand
    Tuples,
    /// 2^24 u32 with two columns, beside CUB's SortPairs and a gather
    Together,
    /// 2^26 u32, and 16-byte structs, beside CUB's DeviceMergeSort
    SortBy,
    /// 10^8 i64 with Algorithm::Quick, beside CUB's DeviceMergeSort
    Quick,
    /// 2^26 f32 beside the faster of CUB's segmented sorts
    Rows,
    /// 2^26 u32 with an order that names their 22 bits, beside one that does not
    HintedRows,
    /// 2^26 f32 beside torch.sort
    RowsWithIndices,
    /// A square of 2^26 f32, with indices, beside torch.sort
    Columns,
    /// The top 100 of 2^28 f32, and the top 50 of 1024 rows of 2^17, beside a device copy and torch.topk
    TopK,
    /// 2^28 u32 beside CUB's DeviceReduce
    Sum,
    /// 2^28 u32 beside CUB's DeviceScan
    Scan,
    /// 2^28 u32 beside CUB's DeviceSelect
    Filter,
    /// 2^20 and 2^28 u32 in short runs and long: unique, the calls by key, partition, merge, histogram and gather
    Grouping,
    /// Expressions over a square of 2^28 normal f32 beside a device copy, CUB and PyTorch
    Arrays,
    /// Transposes, updates and running sums of such a square, beside a device copy
    ArrayMoves,
}

impl Case {
    pub const TABLE: &[Self] = &[
        Self::Workloads,
        Self::Keys,
        Self::Argsort,
        Self::Pairs,
        Self::SortBy,
        Self::Rows,
        Self::TopK,
    ];

    /// The cases that are asked for, by themselves or in a group.
    pub fn chosen(asked: &[Self]) -> Vec<Self> {
        let is_chosen = |case: &Self| match case {
            Self::Family => false,
            Self::Workloads | Self::Keys => asked.contains(case),
            _ => asked.contains(case) || asked.contains(&Self::Family),
        };
        Self::value_variants().iter().copied().filter(is_chosen).collect()
    }

    pub fn cub_algorithms(self, options: &Options) -> Vec<Algorithm> {
        match self {
            Self::Workloads => workloads::cub_algorithms(&options.workloads),
            Self::Keys => options.types.iter().map(|key_type| key_type.algorithm()).collect(),
            Self::Argsort | Self::Pairs | Self::Together => vec![stable::PAIRS],
            Self::Tuples => vec![tables::WIDE_PAIRS],
            Self::SortBy if options.table => vec![stable::MERGE_WORDS],
            Self::SortBy => vec![stable::MERGE_WORDS, stable::MERGE_RECORDS],
            Self::Quick => vec![quick::MERGE_LONGS],
            Self::Rows => matrices::SEGMENTED.map(|(algorithm, _)| algorithm).into(),
            Self::Sum => vec![streams::SUM],
            Self::Scan => vec![streams::SCAN],
            Self::Filter => vec![streams::FILTER],
            Self::Grouping => grouping::PEERS.into(),
            Self::Arrays => vec![arrays::SUM],
            Self::Family
            | Self::HintedRows
            | Self::RowsWithIndices
            | Self::Columns
            | Self::TopK
            | Self::ArrayMoves => vec![],
        }
    }

    pub fn needs_torch(self, options: &Options) -> bool {
        matches!(self, Self::RowsWithIndices | Self::Columns | Self::Arrays)
            || (self == Self::TopK && !options.table)
    }

    pub fn run(self, bench: &Bench) -> Result<()> {
        match self {
            Self::Workloads => workloads::run(bench),
            Self::Keys => keys::run(bench),
            Self::Family => unreachable!("only a group's members are chosen"),
            Self::Argsort => stable::argsort(bench),
            Self::Pairs => stable::pairs(bench),
            Self::Tuples => tables::tuples(bench),
            Self::Together => tables::together(bench),
            Self::SortBy => stable::by_comparator(bench),
            Self::Quick => quick::run(bench),
            Self::Rows => matrices::rows(bench),
            Self::HintedRows => matrices::hinted_rows(bench),
            Self::RowsWithIndices => matrices::rows_with_indices(bench),
            Self::Columns => matrices::columns(bench),
            Self::TopK => matrices::top_k(bench),
            Self::Sum => streams::sum(bench),
            Self::Scan => streams::scan(bench),
            Self::Filter => streams::filter(bench),
            Self::Grouping => grouping::run(bench),
            Self::Arrays => arrays::run(bench),
            Self::ArrayMoves => arrays::moves(bench),
        }
    }
}
