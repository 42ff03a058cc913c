//! An external merge sort of host memory.
//!
//! The first [`pass`] sorts *runs* that fit on the device. The second cuts all runs at exact [`splitters`] into parts of
//! that length, and sorts each. Only where the device cannot even hold samples of all the runs does it take more passes.

mod column;
mod pass;

use std::ops::Range;

use self::column::{Column, change_places};
use self::pass::{Part, SortFn};
use super::splitters::{self, LEAST_SAMPLES, Splitter};
use crate::code::Shape;
use crate::prelude::*;
use crate::{Error, Result};

/// How many parts are on the device at once.
const PARTS_IN_FLIGHT: usize = 3;
/// The samples of a round are at most this fraction of a part, which leaves room for their argsort.
const SAMPLED_SHARE: usize = 4;
const MOST_SAMPLES: usize = 32;
/// With less, two runs could not be merged.
const SHORTEST_PART: usize = 2 * LEAST_SAMPLES * SAMPLED_SHARE;

/// What the device does for a sort in some order.
pub struct Kernels<'a, T, V> {
    pub sort: &'a SortFn<'a, T, V>,
    pub argsort: &'a ArgsortFn<'a, T>,
}

type ArgsortFn<'a, T> = dyn Fn(&Slice<T>, &mut Slice<u32>) -> Result<()> + 'a;

/// `values` is as long as `keys`, or empty.
pub fn sort<T: DeviceData, V: DeviceData>(
    dev: &Device,
    (keys, values): (&mut [T], &mut [V]),
    kernels: Kernels<T, V>,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    dev.sync()?;
    let (len, mut reported) = (keys.len(), 0.0);
    let mut part_len =
        longest_part::<T>(dev, len, if values.is_empty() { 0 } else { size_of::<V>() });
    // SAFETY: they are dropped below, or by unwinding.
    let (keys, values) = unsafe { (Column::new(keys)?, Column::new(values)?) };
    let mut job = Job { dev, len, keys, values, kernels };
    let mut advance = |done: f64| {
        if reported < done && done < 1.0 {
            reported = done;
            progress(done);
        }
    };
    // The scratch is an estimate, and other programs may hold much of the card. Sorted runs keep ties in their order.
    while let Err(error) = job.run(part_len, &mut advance) {
        let is_device_full = matches!(error, Error::OutOfMemory { bytes, .. } if error != Error::host_is_full(bytes));
        if !is_device_full || part_len <= SHORTEST_PART {
            return Err(error);
        }
        part_len = (part_len / 2).max(SHORTEST_PART);
    }
    drop(job);
    progress(1.0);
    Ok(())
}

/// How many elements the device should be able to sort at a time.
fn longest_part<T: DeviceData>(dev: &Device, len: usize, value_bytes: usize) -> usize {
    let bytes = size_of::<T>() + value_bytes;
    let is_direct = matches!(T::TYPE.shape, Shape::Scalar(_))
        && size_of::<T>() <= 8
        && matches!(value_bytes, 0 | 4 | 8);
    // Others may need an argsort of 64-bit words, and a copy.
    let scratch = (9 * bytes).div_ceil(4).max(if is_direct { 0 } else { bytes + 40 });
    let room = dev.memory_limit().saturating_sub(dev.memory_in_use());
    if len <= room / (bytes + scratch) {
        return len;
    }
    (room / (PARTS_IN_FLIGHT * bytes + scratch)).max(SHORTEST_PART)
}

struct Job<'a, T, V> {
    dev: &'a Device,
    len: usize,
    keys: Column<'a, T>,
    values: Column<'a, V>,
    kernels: Kernels<'a, T, V>,
}

impl<T: DeviceData, V: DeviceData> Job<'_, T, V> {
    fn run(&mut self, part_len: usize, progress: &mut dyn FnMut(f64)) -> Result<()> {
        if self.len <= part_len {
            return pass::run_at_once(
                self.dev,
                (&mut self.keys, &mut self.values),
                self.kernels.sort,
            );
        }
        let (len, fan_in) = (self.len, part_len / SAMPLED_SHARE / LEAST_SAMPLES);
        let longer = |&run_len: &usize| (run_len < len).then(|| run_len.saturating_mul(fan_in));
        let run_lens = Vec::from_iter(std::iter::successors(Some(part_len), longer));
        let mut stored = 0;
        for (number, &run_len) in run_lens.iter().enumerate() {
            let mut parts = Vec::new();
            for run in ranges(0..len, run_len) {
                match number {
                    0 => parts.push(vec![run]),
                    _ => parts.extend(self.split(&ranges(run, run_lens[number - 1]), part_len)?),
                }
            }
            let places = (self.keys.places(), self.values.places());
            pass::run(self.dev, places, &parts, self.kernels.sort, &mut |more| {
                stored += more;
                progress(stored as f64 / (len * run_lens.len()) as f64);
            })?;
            // SAFETY: the parts had all the elements, and each download has checked its own.
            unsafe { change_places(&mut self.keys, &mut self.values) };
        }
        Ok(())
    }

    /// The parts of the merge of these sorted runs.
    fn split(&mut self, runs: &[Range<usize>], part_len: usize) -> Result<Vec<Part>> {
        let (total, room) = (runs.iter().map(Range::len).sum(), part_len / SAMPLED_SHARE);
        let splitter = |part: Range<usize>| Splitter::new(part.end, runs.iter().map(Range::len));
        let mut splitters = Vec::from_iter(ranges(0..total, part_len).into_iter().map(splitter));
        let most = (room / runs.len()).min(MOST_SAMPLES);
        for batch in splitters.chunks_mut(room / (most * runs.len())) {
            while !batch.iter().all(Splitter::is_exact) {
                self.narrow(batch, runs, most)?;
            }
        }
        let mut parts = splitters::pieces(&splitters);
        for (piece, run) in parts.iter_mut().flat_map(|part| part.iter_mut().zip(runs)) {
            *piece = run.start + piece.start..run.start + piece.end;
        }
        Ok(parts)
    }

    /// One round for several splitters.
    fn narrow(
        &mut self,
        splitters: &mut [Splitter],
        runs: &[Range<usize>],
        most: usize,
    ) -> Result<()> {
        let (keys, mut samples, mut owns) = (self.keys.places().from, Vec::new(), Vec::new());
        for splitter in &*splitters {
            let start = samples.len();
            for (number, run) in runs.iter().enumerate() {
                samples.extend(splitter.samples(number, most).map(|at| keys[run.start + at]));
            }
            owns.push(start..samples.len());
        }
        let (samples, mut order) = (self.dev.upload(&samples)?, self.dev.zeros(samples.len())?);
        for own in &owns {
            (self.kernels.argsort)(&samples.slice(own.clone()), &mut order.slice_mut(own.clone()))?;
        }
        let order = order.to_vec()?;
        splitters
            .iter_mut()
            .zip(owns)
            .for_each(|(splitter, own)| splitter.narrow(most, &order[own]));
        Ok(())
    }
}

/// `whole` in ranges of this length, but for the last.
fn ranges(whole: Range<usize>, len: usize) -> Vec<Range<usize>> {
    let end = whole.end;
    whole.step_by(len).map(|start| start..end.min(start.saturating_add(len))).collect()
}
