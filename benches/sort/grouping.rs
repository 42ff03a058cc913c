//! What comes before and after a sort, on `u32`s in runs. Like CUB's, the calls write to memory that is there already.

use anyhow::{Result, ensure};
use warpsmith::prelude::*;

use crate::checks::{expect_equal, expect_none};
use crate::cub::{Algorithm, Call};
use crate::distributions::mix;
use crate::harness::{Bench, Peer, copy_of};
use crate::on_device::tabulate;

const UNIQUE: Algorithm = Algorithm("unique", "u32");
const RUN_LENGTHS: Algorithm = Algorithm("run_lengths", "u32");
const SUM_BY_KEY: Algorithm = Algorithm("sum_by_key", "u32");
const SCAN_BY_KEY: Algorithm = Algorithm("scan_by_key", "u32");
const SUM_SEGMENTS: Algorithm = Algorithm("sum_segments", "u32");
const PARTITION: Algorithm = Algorithm("partition_odd", "u32");
const STABLE_PARTITION: Algorithm = Algorithm("stable_partition_odd", "u32");
const MERGE: Algorithm = Algorithm("merge", "u32");
const HISTOGRAM: Algorithm = Algorithm("histogram", "u32");
const GATHER: Algorithm = Algorithm("gather", "u32");
pub const PEERS: [Algorithm; 10] = [
    UNIQUE,
    RUN_LENGTHS,
    SUM_BY_KEY,
    SCAN_BY_KEY,
    SUM_SEGMENTS,
    PARTITION,
    STABLE_PARTITION,
    MERGE,
    HISTOGRAM,
    GATHER,
];

/// The runs' mean lengths, unless the user names others.
const RUN_LENS: [usize; 2] = [4, 4096];

pub fn run(bench: &Bench) -> Result<()> {
    let (asked, asked_runs) = (&bench.options.lengths, &bench.options.row_lengths);
    let run_lens = if asked_runs.is_empty() {
        RUN_LENS.into()
    } else {
        Vec::from_iter(asked_runs.iter().map(|len| len.get()))
    };
    for &len in if asked.is_empty() { &[1 << 20, 1 << 28] } else { &asked[..] } {
        ensure!((2..=i32::MAX as usize).contains(&len), "this case takes 2 to 2^31 - 1 elements");
        for &run_len in &run_lens {
            let runs = Runs::draw(bench, len, run_len)?;
            runs.unique()?;
            runs.run_lengths()?;
            runs.reduce_by_key()?;
            runs.scan_by_key()?;
            runs.reduce_segments()?;
            runs.partition()?;
            runs.merge()?;
            runs.histogram(256)?;
            runs.histogram(1 << 16)?;
            runs.gather()?;
        }
    }
    Ok(())
}

fn add() -> impl DeviceFn<fn(u32, u32) -> u32> {
    device_fn!(|a: u32, b: u32| a.wrapping_add(b))
}

/// Keys that count up from 0, each with the same chance of being the start of a run.
fn draw_keys(dev: &Device, len: usize, run_len: usize, seed: u64) -> Result<Buffer<u32>> {
    let is_head = device_fn!(move |i: usize| -> u32 {
        (i > 0 && mix(mix(seed) ^ i as u64).is_multiple_of(run_len as u64)) as u32
    });
    Ok(tabulate(dev, len, is_head)?.inclusive_scan(add())?)
}

struct Runs<'a> {
    bench: &'a Bench<'a>,
    run_len: usize,
    keys: Buffer<u32>,
    values: Buffer<u32>,
    /// Where each run starts, and the last one ends. The checks rest on these, which a plain search has found.
    offsets: Buffer<u32>,
}

impl<'a> Runs<'a> {
    fn draw(bench: &'a Bench<'a>, len: usize, run_len: usize) -> Result<Self> {
        let (dev, keys) = (bench.dev, draw_keys(bench.dev, len, run_len, 1)?);
        let values = tabulate(dev, len, device_fn!(|i: usize| mix(i as u64) as u32))?;
        let count = keys.slice(len - 1..).to_vec()?[0] as usize + 1;
        let start = device_fn!(move |run: usize| -> u32 {
            keys.partition_point(|&key| (key as usize) < run) as u32
        });
        let offsets = tabulate(dev, count + 1, start)?;
        Ok(Self { bench, run_len, keys, values, offsets })
    }

    fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    fn zeros<T: warpsmith::Zeroable>(&self, len: usize) -> Result<Buffer<T>> {
        Ok(self.bench.dev.zeros(len)?)
    }

    fn expect(
        &self,
        len: usize,
        what: &str,
        is_wrong: impl DeviceFn<fn(usize) -> bool>,
    ) -> Result<()> {
        expect_none(self.bench.dev, len, what, is_wrong)
    }

    fn expect_firsts(&self, firsts: &Slice<u32>, count: &Slice<usize>) -> Result<()> {
        ensure!(count.to_vec()? == [self.count()], "the number of runs is wrong");
        self.expect(
            self.count(),
            "keys are wrong",
            device_fn!(move |run: usize| -> bool { firsts[run] != run as u32 }),
        )
    }

    fn expect_totals(&self, totals: &Slice<u32>) -> Result<()> {
        let (offsets, sums) = (&self.offsets, self.values.inclusive_scan(add())?);
        let is_wrong = device_fn!(move |run: usize| -> bool {
            let before = if run == 0 { 0 } else { sums[offsets[run] as usize - 1] };
            totals[run] != sums[offsets[run + 1] as usize - 1].wrapping_sub(before)
        });
        self.expect(self.count(), "totals are wrong", is_wrong)
    }

    /// Each run follows a copy of the keys, so that both sides find the same in the cache.
    fn time(&self, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        Ok(self.bench.time_drawn(self.keys.len(), |_| copy_of(&self.keys), |_| work())?.0)
    }

    /// The operands that most of the peers take.
    fn call(&self) -> Call {
        let (input, second_input) = (self.keys.address(), self.values.address());
        Call { len: self.keys.len(), input, second_input, ..Call::default() }
    }

    /// Times a peer, and gives its first output, which has as many elements as there are keys.
    ///
    /// # Safety
    ///
    /// The call has the inputs that the algorithm expects. Its second output takes at most 8 bytes for each key.
    unsafe fn time_peer(
        &self,
        algorithm: Algorithm,
        name: &'static str,
        call: Call,
    ) -> Result<(Peer, Option<Buffer<u32>>)> {
        let (Some(cub), dev) = (&self.bench.cub, self.bench.dev) else { return Ok((None, None)) };
        let output = self.zeros::<u32>(self.keys.len().max(call.segments))?;
        let (second, count) = (self.zeros::<u64>(self.keys.len())?, self.zeros::<u32>(1)?);
        let call = Call {
            output: output.address(),
            second_output: second.address(),
            count: count.address(),
            ..call
        };
        // SAFETY: the caller vouches for it.
        let run =
            |scratch: Option<&mut Slice<u8>>| unsafe { cub.call(dev, algorithm, call, scratch) };
        let mut scratch = self.zeros(run(None)?.max(1))?;
        let ms = self.time(|| run(Some(&mut scratch)).map(drop))?;
        Ok((Some((name, ms)), Some(output)))
    }

    /// Reports our time beside the peer's, whose output must start with `ours`.
    fn report(
        &self,
        case: &str,
        ms: f64,
        ours: &Slice<u32>,
        (peer, theirs): (Peer, Option<Buffer<u32>>),
    ) -> Result<()> {
        if let Some(theirs) = theirs {
            expect_equal::<u32, u32>(ours, &theirs.slice(..ours.len()))?;
        }
        self.bench.report(
            case,
            &[self.keys.len()],
            format_args!("runs of {}", self.run_len),
            ms,
            peer,
        );
        Ok(())
    }

    fn unique(&self) -> Result<()> {
        let (mut firsts, mut count) = (self.zeros(self.count())?, self.zeros(1)?);
        let ms = self.time(|| Ok(self.keys.unique_into(&mut firsts, &mut count)?))?;
        self.expect_firsts(&firsts, &count)?;
        // SAFETY: it takes the keys.
        self.report("unique", ms, &firsts, unsafe {
            self.time_peer(UNIQUE, "cub::DeviceSelect", self.call())
        }?)
    }

    fn run_lengths(&self) -> Result<()> {
        let (mut firsts, mut lengths) = (self.zeros(self.count())?, self.zeros(self.count())?);
        let (offsets, mut count) = (&self.offsets, self.zeros(1)?);
        let ms =
            self.time(|| Ok(self.keys.run_lengths_into(&mut firsts, &mut lengths, &mut count)?))?;
        self.expect_firsts(&firsts, &count)?;
        let is_wrong = device_fn!(move |run: usize| -> bool {
            lengths[run] != (offsets[run + 1] - offsets[run]) as usize
        });
        self.expect(self.count(), "lengths are wrong", is_wrong)?;
        // SAFETY: it takes the keys.
        let peer =
            unsafe { self.time_peer(RUN_LENGTHS, "cub::DeviceRunLengthEncode", self.call()) }?;
        self.report("run_lengths", ms, &firsts, peer)
    }

    fn reduce_by_key(&self) -> Result<()> {
        let (mut firsts, mut totals, mut count) =
            (self.zeros(self.count())?, self.zeros(self.count())?, self.zeros(1)?);
        let ms = self.time(|| {
            Ok(self.keys.reduce_by_key_into(
                &mut firsts,
                &mut totals,
                &mut count,
                &self.values,
                add(),
            )?)
        })?;
        self.expect_firsts(&firsts, &count)?;
        self.expect_totals(&totals)?;
        // SAFETY: it takes the keys and the values.
        let peer = unsafe { self.time_peer(SUM_BY_KEY, "cub::DeviceReduce", self.call()) }?;
        self.report("reduce_by_key", ms, &firsts, peer)
    }

    fn scan_by_key(&self) -> Result<()> {
        let (keys, values, mut sums) = (&self.keys, &self.values, self.zeros(self.keys.len())?);
        let ms = self.time(|| Ok(keys.inclusive_scan_by_key_into(&mut sums, values, add())?))?;
        let is_wrong = device_fn!(move |i: usize| -> bool {
            sums[i]
                != values[i].wrapping_add(if i > 0 && keys[i] == keys[i - 1] {
                    sums[i - 1]
                } else {
                    0
                })
        });
        self.expect(keys.len(), "sums are wrong", is_wrong)?;
        // SAFETY: it takes the keys and the values.
        let peer = unsafe { self.time_peer(SCAN_BY_KEY, "cub::DeviceScan", self.call()) }?;
        self.report("inclusive_scan_by_key", ms, &sums, peer)
    }

    fn reduce_segments(&self) -> Result<()> {
        let mut totals = self.zeros(self.count())?;
        let ms = self.time(|| {
            Ok(self.values.reduce_segments_into(&mut totals, &self.offsets, 0, add())?)
        })?;
        self.expect_totals(&totals)?;
        let (input, offsets) = (self.values.address(), self.offsets.address());
        let call = Call { input, offsets, segments: self.count(), ..self.call() };
        // SAFETY: the offsets cut the values into that many segments.
        let peer = unsafe { self.time_peer(SUM_SEGMENTS, "cub::DeviceSegmentedReduce", call) }?;
        self.report("reduce_segments", ms, &totals, peer)
    }

    /// Every other run is kept.
    fn partition(&self) -> Result<()> {
        let (len, is_odd) = (self.keys.len(), device_fn!(|key: u32| key % 2 == 1));
        let (mut parts, mut count) = (self.zeros(len)?, self.zeros(1)?);
        let ms = self.time(|| Ok(self.keys.partition_into(&mut parts, &mut count, is_odd)?))?;
        let odd = count.to_vec()?[0];
        expect_equal::<u32, u32>(&parts.slice(..odd), &self.keys.filter(is_odd)?)?;
        expect_equal::<u32, u32>(
            &parts.slice(odd..),
            &self.keys.filter(device_fn!(|key: u32| key % 2 != 1))?,
        )?;
        // SAFETY: both take the keys, of which that many are odd.
        let (stable, (reversing, _)) = unsafe {
            let call = Call { segments: odd, ..self.call() };
            (
                self.time_peer(STABLE_PARTITION, "cub::DevicePartition and thrust::reverse", call)?,
                self.time_peer(PARTITION, "cub::DevicePartition", call)?,
            )
        };
        self.report("partition", ms, &parts, stable)?;
        self.report("partition", ms, &parts, (reversing, None))?;

        let mut apart = self.zeros(len)?;
        let (mut kept, mut rest) = apart.split_at_mut(odd);
        let ms = self.time(|| {
            Ok(self.keys.partition_apart_into(&mut kept, &mut rest, &mut count, is_odd)?)
        })?;
        drop((kept, rest));
        self.report("partition_apart", ms, &apart, (reversing, Some(parts)))
    }

    fn merge(&self) -> Result<()> {
        let half = self.keys.len() / 2;
        let (first, second) =
            (self.keys.slice(..half), draw_keys(self.bench.dev, half, self.run_len, 2)?);
        let (mut merged, mut sorted) = (self.zeros(2 * half)?, self.zeros(2 * half)?);
        let ms = self.time(|| Ok(first.merge_into(&mut merged, &second, Order::ascending())?))?;
        sorted.slice_mut(..half).copy_from(&first)?;
        sorted.slice_mut(half..).copy_from(&second)?;
        sorted.sort()?;
        expect_equal::<u32, u32>(&merged, &sorted)?;
        let call = Call { len: half, second_input: second.address(), ..self.call() };
        // SAFETY: both inputs are sorted, and that long.
        self.report("merge", ms, &merged, unsafe {
            self.time_peer(MERGE, "cub::DeviceMerge", call)
        }?)
    }

    /// Each run falls in a random bin.
    fn histogram(&self, bins: usize) -> Result<()> {
        let samples =
            self.keys.map(device_fn!(move |key: u32| (mix(key as u64) % bins as u64) as u32))?;
        let mut counts = self.zeros(bins)?;
        let ms = self
            .time(|| Ok(samples.histogram_into(&mut counts, device_fn!(|sample: u32| sample))?))?;
        let mut sorted = samples.to_buffer()?;
        sorted.sort()?;
        let is_wrong = device_fn!(move |bin: usize| -> bool {
            let below = |bin: usize| sorted.partition_point(|&sample| (sample as usize) < bin);
            counts[bin] != below(bin + 1) - below(bin)
        });
        self.expect(bins, "counts are wrong", is_wrong)?;
        let call = Call { input: samples.address(), segments: bins, ..self.call() };
        // SAFETY: it takes the samples, and writes a count for each bin.
        let peer = unsafe { self.time_peer(HISTOGRAM, "cub::DeviceHistogram", call) }?;
        let counts = counts.map(device_fn!(|count: usize| count as u32))?;
        self.report(&format!("histogram, {bins} bins"), ms, &counts, peer)
    }

    /// Each run reads on from a random place.
    fn gather(&self) -> Result<()> {
        let (keys, values, len) = (&self.keys, &self.values, self.keys.len());
        let index = device_fn!(move |i: usize| -> u32 {
            ((mix(keys[i] as u64) as usize % len + i) % len) as u32
        });
        let (indices, mut gathered) = (tabulate(self.bench.dev, len, index)?, self.zeros(len)?);
        let ms = self.time(|| Ok(values.gather_into(&mut gathered, &indices)?))?;
        let is_wrong =
            device_fn!(move |i: usize| -> bool { gathered[i] != values[indices[i] as usize] });
        self.expect(len, "elements are wrong", is_wrong)?;
        let call = Call { input: values.address(), second_input: indices.address(), ..self.call() };
        // SAFETY: the indices are in range.
        self.report("gather", ms, &gathered, unsafe {
            self.time_peer(GATHER, "thrust::gather", call)
        }?)
    }
}
