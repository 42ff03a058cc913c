//! Sorts of a table's rows: by several fields, and with several columns.

use anyhow::Result;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

use crate::checks::{Segments, expect_argsort, expect_equal, expect_gathered};
use crate::cub::{Algorithm, Told};
use crate::distributions::Distribution::Uniform;
use crate::harness::{Bench, Peer, copy_of};
use crate::on_device::tabulate;
use crate::stable::{PAIRS, numbers};

pub const WIDE_PAIRS: Algorithm = Algorithm("sort_pairs", "u64");

/// The bits of the three fields together.
const PACKED_BITS: u32 = 48;

/// CUB is given the fields already packed into one word, and is told its bits.
pub fn tuples(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.inputs(&[1 << 24], &[Uniform]) {
        let (dev, words) = (bench.dev, bench.draw::<u64, u64>(distribution, len)?);
        let pack = device_fn!(move |i: usize| -> u64 { words[i] >> (64 - PACKED_BITS) });
        let packed = tabulate(dev, len, pack)?;
        let fields = device_fn!(move |i: usize| -> [u64; 3] {
            [packed[i] >> 36, packed[i] >> 16 & 0xf_ffff, packed[i] & 0xffff]
        });
        let rows = tabulate(dev, len, fields)?;
        let (ms, _, indices) = bench.time(|| copy_of(&rows), |rows| Ok(rows.argsort_u32()?))?;
        expect_argsort(&packed, &indices, Segments::of(&[len], 0))?;
        let (told, positions) =
            (Told { bits: Some(PACKED_BITS), offsets: None }, numbers(dev, len)?);
        // SAFETY: the keys have the algorithm's type, and there is a value for each.
        let cub = unsafe {
            bench.time_cub_told(WIDE_PAIRS, len, |_| copy_of(&packed), &positions, told)
        }?;
        let peer = cub.map(|cub| ("cub::DeviceRadixSort::SortPairs, packed by hand", cub.ms));
        bench.report("argsort_u32 [u64; 3]", &[len], distribution, ms, peer);
    }
    Ok(())
}

/// Two columns that fit one value, and two that do not.
pub fn together(bench: &Bench) -> Result<()> {
    for (len, distribution) in bench.inputs(&[1 << 24], &[Uniform]) {
        let (dev, keys) = (bench.dev, bench.draw::<u32, u32>(distribution, len)?);
        let short = tabulate(dev, len, device_fn!(|i: usize| -> u16 { i as u16 }))?;
        let long = tabulate(dev, len, device_fn!(|i: usize| -> [u64; 4] { [i as u64; 4] }))?;
        let (ms, peer) = with_positions_and::<u16, u16>(bench, &keys, &short)?;
        bench.report("sort_together u32/u32/u16", &[len], distribution, ms, peer);
        let (ms, peer) = with_positions_and::<[u64; 4], u64>(bench, &keys, &long)?;
        bench.report("sort_together u32/u32/[u64; 4]", &[len], distribution, ms, peer);
    }
    Ok(())
}

/// Our time, and CUB's with that of a gather of the `column`, which is made of words of `B`.
fn with_positions_and<T: AnyBits, B: UnsignedInt>(
    bench: &Bench,
    keys: &Slice<u32>,
    column: &Slice<T>,
) -> Result<(f64, Peer)> {
    let (dev, len) = (bench.dev, keys.len());
    let fresh = || Ok((numbers(dev, len)?, copy_of(column)?, copy_of(keys)?));
    let (ms, (positions, moved, sorted), ()) = bench
        .time(fresh, |(positions, column, keys)| Ok(keys.sort_together((positions, column))?))?;
    expect_argsort(keys, &positions, Segments::of(&[len], 0))?;
    expect_gathered(keys, &sorted, &positions, Segments::of(&[len], 0))?;
    let (gather_ms, gathered, ()) = bench.time(
        || Ok(dev.zeros::<T>(len)?),
        |output| Ok(gather(column, &positions, output).launch(dev, len)?),
    )?;
    expect_equal::<T, B>(&moved, &gathered)?;
    // SAFETY: there is a value for each key.
    let cub = unsafe { bench.time_cub(PAIRS, keys, &numbers(dev, len)?) }?;
    Ok((ms, cub.map(|cub| ("cub::DeviceRadixSort::SortPairs and a gather", cub.ms + gather_ms))))
}

#[kernel]
fn gather<T: AnyBits>(input: &[T], positions: &[u32], output: &mut [T]) {
    if let Some(&position) = positions.get(thread::global_id()) {
        output[thread::global_id()] = input[position as usize];
    }
}
