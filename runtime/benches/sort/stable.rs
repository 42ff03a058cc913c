//! Sorts of one long slice in which ties can be told apart: with indices, values or a comparator.

use anyhow::Result;
use warpsmith::prelude::*;

use crate::checks::{
    Lanes, expect_argsort, expect_equal, expect_gathered, expect_none, expect_sorted,
};
use crate::cub::Algorithm;
use crate::distributions::Distribution::{self, Uniform};
use crate::harness::{Bench, Peer, copy_of, report};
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
    for (len, distribution) in bench.inputs(&[1 << 28], &[Uniform]) {
        let (keys, lanes) = (bench.draw::<u32, u32>(distribution, len)?, Lanes::of(&[len], 0));
        let (narrow_ms, _, narrow) =
            bench.time(|| copy_of(&keys), |keys| Ok(keys.argsort_u32()?))?;
        expect_argsort(&keys, &narrow, lanes)?;
        let peer = cub_pairs(bench, &keys, &narrow)?;
        report("argsort_u32 u32", &[len], distribution, narrow_ms, peer);

        let (wide_ms, _, wide) = bench.time(|| copy_of(&keys), |keys| Ok(keys.argsort()?))?;
        expect_argsort(&keys, &wide, lanes)?;
        report("argsort u32", &[len], distribution, wide_ms, peer);
    }
    Ok(())
}

pub fn pairs(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.inputs(&[1 << 28], &[Uniform]) {
        let (keys, lanes) = (bench.draw::<u32, u32>(distribution, len)?, Lanes::of(&[len], 0));
        let fresh = || Ok((copy_of(&keys)?, numbers(bench.dev, len)?));
        let (ms, (sorted, values), ()) =
            bench.time(fresh, |(keys, values)| Ok(keys.sort_pairs(values)?))?;
        expect_argsort(&keys, &values, lanes)?;
        expect_gathered(&keys, &sorted, &values, lanes)?;
        report("sort_pairs u32/u32", &[len], distribution, ms, cub_pairs(bench, &keys, &values)?);
    }
    Ok(())
}

fn numbers(dev: &Device, len: usize) -> Result<Buffer<u32>> {
    Ok(tabulate(dev, len, device_fn!(|i: usize| -> u32 { i as u32 }))?)
}

fn cub_pairs(bench: &Bench, keys: &Slice<u32>, our_indices: &Slice<u32>) -> Result<Peer> {
    // SAFETY: there is a value for each key.
    let cub = unsafe { bench.time_cub(PAIRS, keys, &numbers(bench.dev, keys.len())?) }?;
    let Some(cub) = cub else { return Ok(None) };
    expect_equal::<u32, u32>(our_indices, &cub.second_output)?;
    Ok(Some(("cub::DeviceRadixSort::SortPairs", cub.ms)))
}

pub fn by_comparator(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.inputs(&[1 << 26], &[Uniform]) {
        words_by_comparator(bench, len, distribution)?;
        records_by_comparator(bench, len, distribution)?;
    }
    Ok(())
}

fn words_by_comparator(bench: &Bench, len: usize, distribution: Distribution) -> Result<()> {
    let (keys, compare) =
        (bench.draw::<u32, u32>(distribution, len)?, device_fn!(|a: u32, b: u32| a.cmp(&b)));
    let (ms, sorted, ()) = bench.time(|| copy_of(&keys), |keys| Ok(keys.sort_by(compare)?))?;
    expect_sorted::<u32, u32>(&keys, &sorted, Lanes::of(&[len], 0))?;
    // SAFETY: the keys have the algorithm's type.
    let peer = unsafe { cub_merge(bench, MERGE_WORDS, &keys, &sorted) }?;
    report("sort_by u32", &[len], distribution, ms, peer);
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
    report("sort_by 16-byte struct", &[len], distribution, ms, peer);
    Ok(())
}

/// # Safety
///
/// `T` is the type of the algorithm, which is a merge sort.
unsafe fn cub_merge<T: AnyBits>(
    bench: &Bench,
    algorithm: Algorithm,
    input: &Slice<T>,
    ours: &Slice<T>,
) -> Result<Peer> {
    // SAFETY: it has no second operands, and the caller vouches for the type.
    let cub = unsafe { bench.time_cub(algorithm, input, &bench.dev.zeros(0)?) }?;
    let Some(cub) = cub else { return Ok(None) };
    expect_equal::<T, u32>(ours, &cub.output)?;
    Ok(Some(("cub::DeviceMergeSort", cub.ms)))
}
