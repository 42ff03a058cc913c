//! Twenty sorts that applications run. CUB is told which bits matter, and we are not.

mod models;

use anyhow::{Context, Result, ensure};
use warpsmith::half::bf16;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

use self::models::Model::{self, *};
use self::models::{PAGE, VERTEX_BITS, write_text};
use crate::checks::{expect_equal, expect_none};
use crate::cub::{Algorithm, Told};
use crate::distributions::mix;
use crate::harness::{Bench, copy_of};
use crate::on_device::{sum, tabulate};
use crate::stable::numbers;

/// The names of this case's lines: of a plain call, and of one whose order names the bits.
pub const CASE: &str = "workload";
const HINTED_CASE: &str = "workload with bits";

const M: usize = 1 << 20;

pub struct Workload {
    name: &'static str,
    model: Model,
    len: usize,
    key: KeyType,
    /// How many low bits of a key matter.
    bits: u32,
    call: Call,
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Keys,
    /// The values are `u32` positions.
    Pairs,
    PairsDescending,
    /// The same in each of this many rows.
    RowsDescending(usize),
    /// The targets of each vertex's edges.
    Adjacency,
}

/// Its name in cub.cu, and the function that times a workload of it.
type KeyType = (&'static str, fn(&Bench, &Workload) -> Result<()>);

const U8: KeyType = ("u8", compare::<u8, u8>);
const U16: KeyType = ("u16", compare::<u16, u16>);
const BF16: KeyType = ("bf16", compare::<bf16, u16>);
const U32: KeyType = ("u32", compare::<u32, u32>);
const I32: KeyType = ("i32", compare::<i32, u32>);
const F32: KeyType = ("f32", compare::<f32, u32>);
const U64: KeyType = ("u64", compare::<u64, u64>);
const I64: KeyType = ("i64", compare::<i64, u64>);
const F64: KeyType = ("f64", compare::<f64, u64>);

const WORKLOADS: [Workload; 20] = [
    Workload::new("splats-4M", Splats, 4 * M, U64, 45, Call::Pairs),
    Workload::new("splats-32M", Splats, 32 * M, U64, 45, Call::Pairs),
    Workload::new("morton30-2M", Morton30, 2 * M, U32, 30, Call::Pairs),
    Workload::new("morton63-16M", Morton63, 16 * M, U64, 63, Call::Pairs),
    Workload::new("experts-64K", Experts, 65_536, U32, 8, Call::Pairs),
    Workload::new("experts-4M", Experts, 4 * M, U32, 8, Call::Pairs),
    Workload::new("cells-8M", Cells, 8 * M, U32, 20, Call::Pairs),
    Workload::new("embedding-ids-16M", EmbeddingIds, 16 * M, I64, 64, Call::Pairs),
    Workload::new("edges-64M", Edges, 64 * M, U64, 54, Call::Pairs),
    Workload::new("edge-keys-64M", Edges, 64 * M, U64, 54, Call::Keys),
    Workload::new("adjacency-64M", Edges, 64 * M, U32, VERTEX_BITS, Call::Adjacency),
    Workload::new("ship-dates-64M", ShipDates, 64 * M, I32, 32, Call::Pairs),
    Workload::new("prices-64M", Prices, 64 * M, F64, 64, Call::Pairs),
    Workload::new("timestamps-64M", Timestamps, 64 * M, I64, 64, Call::Pairs),
    Workload::new("suffixes-32M", Suffixes, 32 * M, U64, 64, Call::Pairs),
    Workload::new("bytes-1M", Bytes, M, U8, 8, Call::Keys),
    Workload::new("depths-1M", Depths, M, U16, 16, Call::Pairs),
    Workload::new("scores-16M", Scores, 16 * M, BF16, 16, Call::PairsDescending),
    Workload::new("logits-1x128256", Logits, 128_256, F32, 32, Call::PairsDescending),
    Workload::new("logits-64x128256", Logits, 64 * 128_256, F32, 32, Call::RowsDescending(64)),
];

impl Workload {
    const fn new(
        name: &'static str,
        model: Model,
        len: usize,
        key: KeyType,
        bits: u32,
        call: Call,
    ) -> Self {
        Self { name, model, len, key, bits, call }
    }

    /// The algorithms of CUB that can do it, of which the fastest counts, each with its name.
    fn peers(&self) -> Vec<(Algorithm, &'static str)> {
        const RADIX: &str = "cub::DeviceRadixSort";
        const SEGMENTED: &str = "cub::DeviceSegmentedSort";
        const SEGMENTED_RADIX: &str = "cub::DeviceSegmentedRadixSort";
        let peers: &[_] = match self.call {
            Call::Keys => &[("sort_keys", RADIX)],
            Call::Pairs => &[("sort_pairs", RADIX)],
            Call::PairsDescending => &[("sort_pairs_descending", RADIX)],
            Call::RowsDescending(_) => &[
                ("segmented_sort_pairs_descending", SEGMENTED),
                ("segmented_radix_sort_pairs_descending", SEGMENTED_RADIX),
            ],
            Call::Adjacency => {
                &[("segmented_sort", SEGMENTED), ("segmented_radix_sort", SEGMENTED_RADIX)]
            }
        };
        peers.iter().map(|&(function, name)| (Algorithm(function, self.key.0), name)).collect()
    }

    fn keys<B: UnsignedInt>(&self, dev: &Device, len: usize) -> Result<Buffer<B>> {
        let model = self.model;
        let mut text = dev.zeros::<u8>(if matches!(model, Suffixes | Bytes) { len } else { 0 })?;
        write_text(&mut text).launch(dev, len.div_ceil(PAGE))?;
        let key = device_fn!(move |i: usize| -> B { B::cast_from(model.key(i, text)) });
        Ok(tabulate(dev, len, key)?)
    }

    fn offsets(&self, dev: &Device, len: usize) -> Result<Buffer<usize>> {
        Ok(match self.call {
            Call::Adjacency => {
                let mut degrees = dev.zeros((1 << VERTEX_BITS) + 1)?;
                count_sources(&self.keys(dev, len)?, &mut degrees).launch(dev, len)?;
                degrees.exclusive_scan(0, device_fn!(|a: usize, b: usize| a + b))?
            }
            _ => {
                let rows = self.rows();
                dev.upload(&Vec::from_iter((0..=rows).map(|row| row * (len / rows))))?
            }
        })
    }

    fn rows(&self) -> usize {
        if let Call::RowsDescending(rows) = self.call { rows } else { 1 }
    }
}

/// Those whose names start with one of the `prefixes`, or all if there are none.
fn chosen(prefixes: &[String]) -> impl Iterator<Item = &Workload> {
    WORKLOADS.iter().filter(move |workload| {
        prefixes.is_empty() || prefixes.iter().any(|prefix| workload.name.starts_with(prefix))
    })
}

pub fn cub_algorithms(prefixes: &[String]) -> Vec<Algorithm> {
    chosen(prefixes).flat_map(Workload::peers).map(|(algorithm, _)| algorithm).collect()
}

pub fn run(bench: &Bench) -> Result<()> {
    chosen(&bench.options.workloads).try_for_each(|workload| {
        (workload.key.1)(bench, workload).with_context(|| format!("in {}", workload.name))
    })
}

/// `B` is the unsigned type of `T`'s width.
fn compare<T: SortKey + Num, B: UnsignedInt>(bench: &Bench, work: &Workload) -> Result<()> {
    let (dev, rows) = (bench.dev, work.rows());
    let len = bench.options.lengths.first().map_or(work.len, |len| len / rows * rows);
    let (bits, offsets) = (work.keys::<B>(dev, len)?, work.offsets(dev, len)?);
    let keys = tabulate(dev, len, device_fn!(move |i: usize| -> T { mem::cast::<B, T>(bits)[i] }))?;
    let value_count = if matches!(work.call, Call::Keys | Call::Adjacency) { 0 } else { len };
    let positions = numbers(dev, value_count)?;

    let narrow = device_fn!(move |i: usize| -> u32 { offsets[i] as u32 });
    let narrow = tabulate(dev, offsets.len(), narrow)?;
    let mut results = Vec::new();
    for (algorithm, name) in work.peers() {
        let told = Told { bits: Some(work.bits), offsets: Some(&narrow) };
        // SAFETY: the algorithm is named for `T`, pairs have a value for each key, and the offsets
        // rise from 0 to the length.
        let cub =
            unsafe { bench.time_cub_told(algorithm, len, |_| copy_of(&keys), &positions, told) }?;
        results.extend(cub.map(|cub| (name, cub)));
    }
    let peer = results.into_iter().min_by(|a, b| a.1.ms.total_cmp(&b.1.ms));

    let is_descending = matches!(work.call, Call::PairsDescending | Call::RowsDescending(_));
    let order = if is_descending { Order::descending() } else { Order::ascending() };
    let hinted = (work.bits < B::BITS).then(|| (HINTED_CASE, order.bits(0..work.bits)));
    for (case, order) in [(CASE, order)].into_iter().chain(hinted) {
        // The keys are made last, as CUB's are.
        let fresh = |_| {
            let values = copy_of(&positions)?.reshape(&[rows, value_count / rows])?;
            Ok((values, copy_of(&keys)?.reshape(&[rows, len / rows])?))
        };
        let (ms, (values, sorted), ()) = bench.time_drawn(len, fresh, |(values, keys)| {
            Ok(match work.call {
                Call::Keys => keys.sort_with(order),
                Call::Adjacency => keys.sort_segments(&offsets, order),
                _ => keys.sort_pairs_with(values, order),
            }?)
        })?;
        match &peer {
            Some((_, cub)) => {
                expect_equal::<T, B>(&sorted, &cub.output)?;
                expect_equal::<u32, u32>(&values, &cub.second_output)?;
            }
            None => expect_sorted::<T, B>(&keys, (&sorted, &values), &offsets, is_descending)?,
        }
        bench.report(case, &[len], work.name, ms, peer.as_ref().map(|(name, cub)| (*name, cub.ms)));
    }
    Ok(())
}

/// Each segment has its keys of the `input` in order, and the `positions`, if any, are a stable sort's.
fn expect_sorted<T: Num, B: UnsignedInt>(
    input: &Slice<T>,
    (sorted, positions): (&Slice<T>, &Slice<u32>),
    offsets: &Slice<usize>,
    is_descending: bool,
) -> Result<()> {
    let (dev, len) = (input.device(), input.len());
    let misplaced = device_fn!(move |i: usize| -> bool {
        let start = offsets[offsets.partition_point(|&offset| offset <= i) - 1];
        let (before, own) = (sorted[i.max(start + 1) - 1], sorted[i]);
        let is_unstable = !positions.is_empty() && i > start && positions[i - 1] >= positions[i];
        (if is_descending { before < own } else { before > own })
            || is_unstable && mem::cast::<T, B>(sorted)[i - 1] == mem::cast::<T, B>(sorted)[i]
    });
    expect_none(dev, len, "keys are out of order", misplaced)?;
    let contents = |keys: &Slice<T>, is_sorted: bool| {
        let term = device_fn!(move |i: usize| -> u64 {
            let segment = offsets.partition_point(|&offset| offset <= i) as u64;
            let position =
                positions.get(i).map_or(0, |&own| if is_sorted { own } else { i as u32 });
            mix(mem::cast::<T, B>(keys)[i].cast::<u64>() ^ mix(segment << 32 | position as u64))
        });
        sum(dev, len, term)
    };
    ensure!(contents(input, false)? == contents(sorted, true)?, "the sort has lost keys");
    Ok(())
}

#[kernel]
fn count_sources(edges: &[u64], degrees: &mut [usize]) {
    if let Some(edge) = edges.get(thread::global_id()) {
        atomic::add(&mut degrees[(edge >> 32) as usize], 1);
    }
}
