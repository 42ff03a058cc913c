//! Sorts of one long slice in which ties can be told apart: with indices, values or a comparator.

use anyhow::Result;
use warpsmith::prelude::*;

use crate::checks::{
    Segments, expect_argsort, expect_equal, expect_gathered, expect_none, expect_sorted,
};
use crate::cub::Algorithm;
use crate::distributions::Distribution::{self, Uniform};
use crate::harness::{Bench, CubResult, LAST_SEED, Peer, copy_of};
use crate::on_device::tabulate;

pub const PAIRS: Algorithm = Algorithm("sort_pairs", "u32");
pub const MERGE_WORDS: Algorithm = Algorithm("merge_sort", "u32");
pub const MERGE_RECORDS: Algorithm = Algorithm("merge_sort", "Record");

/// cub.cu declares the same.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(C, align(16))]
struct Record {
    key: u64,
    payload: u64,
}

/// CUB is given its indices ready-made, and they are of 32 bits for both of our widths.
pub fn argsort(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.sort_inputs(&[1 << 28], &[Uniform]) {
        let (draw, segments) =
            (bench.drawing::<u32, u32>(distribution, len), Segments::of(&[len], 0));
        let (ms, _, narrow) = bench.time_drawn(len, draw, |keys| Ok(keys.argsort_u32()?))?;
        expect_argsort(&draw(LAST_SEED)?, &narrow, segments)?;
        let peer = cub_pairs(bench, draw, &narrow)?;
        bench.report("argsort_u32 u32", &[len], distribution, ms, peer);
        if !bench.options.table {
            let (ms, _, wide) = bench.time_drawn(len, draw, |keys| Ok(keys.argsort()?))?;
            expect_argsort(&draw(LAST_SEED)?, &wide, segments)?;
            bench.report("argsort u32", &[len], distribution, ms, peer);
        }
    }
    Ok(())
}

pub fn pairs(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.sort_inputs(&[1 << 28], &[Uniform]) {
        let (draw, segments) =
            (bench.drawing::<u32, u32>(distribution, len), Segments::of(&[len], 0));
        // The keys are made last, as CUB's are.
        let fresh = |seed| Ok((numbers(bench.dev, len)?, draw(seed)?));
        let (ms, (values, sorted), ()) =
            bench.time_drawn(len, fresh, |(values, keys)| Ok(keys.sort_pairs(values)?))?;
        let keys = draw(LAST_SEED)?;
        expect_argsort(&keys, &values, segments)?;
        expect_gathered(&keys, &sorted, &values, segments)?;
        let peer = cub_pairs(bench, draw, &values)?;
        bench.report("sort_pairs u32/u32", &[len], distribution, ms, peer);
    }
    Ok(())
}

pub fn numbers(dev: &Device, len: usize) -> Result<Buffer<u32>> {
    Ok(tabulate(dev, len, device_fn!(|i: usize| -> u32 { i as u32 }))?)
}

fn cub_pairs(
    bench: &Bench,
    draw: impl Fn(u32) -> Result<Buffer<u32>>,
    our_indices: &Slice<u32>,
) -> Result<Peer> {
    let len = our_indices.len();
    // SAFETY: there is a value for each key.
    let cub = unsafe { bench.time_cub_drawn(PAIRS, len, draw, &numbers(bench.dev, len)?) }?;
    let Some(cub) = cub else { return Ok(None) };
    expect_equal::<u32, u32>(our_indices, &cub.second_output)?;
    Ok(Some(("cub::DeviceRadixSort::SortPairs", cub.ms)))
}

pub fn by_comparator(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.sort_inputs(&[1 << 26], &[Uniform]) {
        words_by_comparator(bench, len, distribution)?;
        if !bench.options.table {
            records_by_comparator(bench, len, distribution)?;
        }
    }
    Ok(())
}

fn words_by_comparator(bench: &Bench, len: usize, distribution: Distribution) -> Result<()> {
    let (draw, compare) =
        (bench.drawing::<u32, u32>(distribution, len), device_fn!(|a: u32, b: u32| a.cmp(&b)));
    let (ms, sorted, ()) = bench.time_drawn(len, draw, |keys| Ok(keys.sort_by(compare)?))?;
    expect_sorted::<u32, u32>(&draw(LAST_SEED)?, &sorted, Segments::of(&[len], 0))?;
    // SAFETY: the keys have the algorithm's type, and it has no second operands.
    let cub = unsafe { bench.time_cub_drawn(MERGE_WORDS, len, draw, &bench.dev.zeros(0)?) }?;
    bench.report("sort_by u32", &[len], distribution, ms, agreeing_merge(&sorted, cub)?);
    Ok(())
}

fn records_by_comparator(bench: &Bench, len: usize, distribution: Distribution) -> Result<()> {
    let keys = bench.draw::<u64, u64>(distribution, len)?;
    let record =
        device_fn!(move |i: usize| -> Record { Record { key: keys[i], payload: i as u64 } });
    let (records, compare) =
        (tabulate(bench.dev, len, record)?, device_fn!(|a: Record, b: Record| a.key.cmp(&b.key)));
    let (ms, sorted, ()) =
        bench.time(|| copy_of(&records), |records| Ok(records.sort_by(compare)?))?;
    let misplaced = device_fn!(move |i: usize| -> bool {
        let rank = |i: usize| (sorted[i].key, sorted[i].payload);
        sorted[i] != records[sorted[i].payload as usize] || i > 0 && rank(i) <= rank(i - 1)
    });
    expect_none(bench.dev, len, "records are misplaced", misplaced)?;
    // SAFETY: the records have the algorithm's type.
    let peer = unsafe { cub_merge(bench, MERGE_RECORDS, &records, &sorted) }?;
    bench.report("sort_by 16-byte struct", &[len], distribution, ms, peer);
    Ok(())
}

/// # Safety
///
/// `T` is the type of the algorithm, which is a merge sort.
pub unsafe fn cub_merge<T: AnyBits>(
    bench: &Bench,
    algorithm: Algorithm,
    input: &Slice<T>,
    ours: &Slice<T>,
) -> Result<Peer> {
    // SAFETY: it has no second operands, and the caller vouches for the type.
    agreeing_merge(ours, unsafe { bench.time_cub(algorithm, input, &bench.dev.zeros(0)?) }?)
}

fn agreeing_merge<T: AnyBits>(ours: &Slice<T>, cub: Option<CubResult<T>>) -> Result<Peer> {
    let Some(cub) = cub else { return Ok(None) };
    expect_equal::<T, u32>(ours, &cub.output)?;
    Ok(Some(("cub::DeviceMergeSort", cub.ms)))
}
