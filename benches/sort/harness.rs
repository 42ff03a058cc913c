//! What all cases share: their inputs, their timing and their peers.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::ProgressBar;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

use crate::cub::{Algorithm, Cub, Operands, Told};
use crate::distributions::{Distribution, Format};
use crate::table::Line;
use crate::torch::{Operation, Torch};
use crate::{Options, checks};

/// The table's.
pub const LENGTHS: [usize; 8] =
    [1 << 12, 1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28, 330_000_000];
/// Seeds count down to this one, whose result is checked.
pub const LAST_SEED: u32 = 1;
/// Something that has taken this long in all gets just one more run.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Bench<'a> {
    pub dev: &'a Device,
    pub options: &'a Options,
    /// The peers are missing if they are not wanted.
    pub cub: Option<Cub>,
    pub torch: Option<RefCell<Torch>>,
    /// Without it, lines are not shown.
    pub progress: Option<ProgressBar>,
    pub lines: RefCell<Vec<Line>>,
}

/// A peer's name and median time in milliseconds.
pub type Peer = Option<(&'static str, f64)>;

/// What one of CUB's algorithms made, and how long it took.
pub struct CubResult<T> {
    pub ms: f64,
    pub output: Buffer<T>,
    pub second_output: Buffer<u32>,
}

impl<'a> Bench<'a> {
    pub fn new(dev: &'a Device, options: &'a Options) -> Self {
        Self { dev, options, cub: None, torch: None, progress: None, lines: RefCell::default() }
    }

    /// The inputs of a sort of one long slice. For the table, they are all that it has.
    pub fn sort_inputs(
        &self,
        lengths: &[usize],
        distributions: &[Distribution],
    ) -> Vec<(usize, Distribution)> {
        if self.options.table {
            return self.inputs(&LENGTHS, Distribution::value_variants());
        }
        self.inputs(lengths, distributions)
    }

    /// The lengths and distributions that the user has asked for, or else these.
    pub fn inputs(
        &self,
        lengths: &[usize],
        distributions: &[Distribution],
    ) -> Vec<(usize, Distribution)> {
        fn or<'s, T>(asked: &'s [T], usual: &'s [T]) -> &'s [T] {
            if asked.is_empty() { usual } else { asked }
        }
        let distributions = or(&self.options.distributions, distributions);
        let with_each = |&len| distributions.iter().map(move |&distribution| (len, distribution));
        or(&self.options.lengths, lengths).iter().flat_map(with_each).collect()
    }

    /// The input with the [`LAST_SEED`]. `B` is the unsigned type of `T`'s width.
    pub fn draw<T: AnyBits, B: UnsignedInt>(
        &self,
        distribution: Distribution,
        len: usize,
    ) -> Result<Buffer<T>> {
        self.drawing::<T, B>(distribution, len)(LAST_SEED)
    }

    /// Draws an input for each seed.
    pub fn drawing<T: AnyBits, B: UnsignedInt>(
        &self,
        distribution: Distribution,
        len: usize,
    ) -> impl Fn(u32) -> Result<Buffer<T>> + Copy {
        move |seed| {
            let mut keys = self.dev.zeros::<T>(len)?;
            generate::<T, B>(distribution, Format::of::<T>(), seed, &mut keys)
                .launch(self.dev, len)?;
            Ok(keys)
        }
    }

    /// As [`time_drawn`](Self::time_drawn), where each run gets a copy of one input.
    pub fn time<S, R>(
        &self,
        fresh: impl Fn() -> Result<S>,
        work: impl FnMut(&mut S) -> Result<R>,
    ) -> Result<(f64, S, R)> {
        self.time_drawn(usize::MAX, |_| fresh(), work)
    }

    /// The median time of `work` on `len` elements, after one warm-up, with what its last run left
    /// and returned. Each run's input is made just before it from another seed, so that we and the
    /// peers find the same in the cache.
    pub fn time_drawn<S, R>(
        &self,
        len: usize,
        fresh: impl Fn(u32) -> Result<S>,
        mut work: impl FnMut(&mut S) -> Result<R>,
    ) -> Result<(f64, S, R)> {
        let (mut times, mut seed) = (Vec::new(), LAST_SEED + self.runs(len) as u32);
        loop {
            let (mut state, mut outcome) = (fresh(seed)?, None);
            times.push(self.dev.time(|| {
                outcome = Some(work(&mut state));
                Ok(())
            })?);
            let result = outcome.context("the work did not run")??;
            let timed = &mut times[1..];
            if seed == LAST_SEED {
                timed.sort();
                return Ok((timed[timed.len() / 2].as_secs_f64() * 1e3, state, result));
            }
            seed = if timed.iter().sum::<Duration>() > PATIENCE { LAST_SEED } else { seed - 1 };
        }
    }

    fn runs(&self, len: usize) -> usize {
        self.options
            .runs
            .map_or(if len <= 1 << 24 { 15 } else { 5 }, |runs| runs.get().min(1 << 20))
    }

    /// As [`time_cub_drawn`](Self::time_cub_drawn), where each run gets a copy of one input.
    ///
    /// # Safety
    ///
    /// As for [`Cub::run`].
    pub unsafe fn time_cub<T: AnyBits>(
        &self,
        algorithm: Algorithm,
        input: &Slice<T>,
        second_input: &Slice<u32>,
    ) -> Result<Option<CubResult<T>>> {
        // SAFETY: the caller vouches for it.
        unsafe { self.time_cub_drawn(algorithm, usize::MAX, |_| copy_of(input), second_input) }
    }

    /// As [`time_cub_told`](Self::time_cub_told), for one that needs to be told nothing.
    ///
    /// # Safety
    ///
    /// As for [`Cub::run`].
    pub unsafe fn time_cub_drawn<T: AnyBits>(
        &self,
        algorithm: Algorithm,
        len: usize,
        fresh: impl Fn(u32) -> Result<Buffer<T>>,
        second_input: &Slice<u32>,
    ) -> Result<Option<CubResult<T>>> {
        // SAFETY: the caller vouches for it.
        unsafe { self.time_cub_told(algorithm, len, fresh, second_input, Told::default()) }
    }

    /// Times one of CUB's algorithms, unless peers are not wanted. Its outputs are as long as its inputs.
    ///
    /// # Safety
    ///
    /// As for [`Cub::run`].
    pub unsafe fn time_cub_told<T: AnyBits>(
        &self,
        algorithm: Algorithm,
        len: usize,
        fresh: impl Fn(u32) -> Result<Buffer<T>>,
        second_input: &Slice<u32>,
        told: Told,
    ) -> Result<Option<CubResult<T>>> {
        let Some(cub) = &self.cub else { return Ok(None) };
        let mut first = fresh(LAST_SEED)?;
        let mut output = self.dev.zeros(first.len())?;
        let mut second_output = self.dev.zeros(second_input.len())?;
        let mut run = |input: &mut Slice<T>, scratch: Option<&mut Slice<u8>>| {
            let (output, second_output) = (&mut *output, &mut *second_output);
            let operands = Operands { input, output, second_input, second_output, told };
            // SAFETY: the caller vouches for it.
            unsafe { cub.run(algorithm, operands, scratch) }
        };
        let mut scratch = self.dev.zeros::<u8>(run(&mut first, None)?.max(1))?;
        drop(first);
        let (ms, input, _) = self.time_drawn(len, fresh, |input| run(input, Some(&mut scratch)))?;
        let output = if algorithm.is_in_place() { input } else { output };
        Ok(Some(CubResult { ms, output, second_output }))
    }

    /// Times a copy, which is the peer of whatever only has to pass over its input.
    pub fn time_copy<T: AnyBits>(&self, input: &Slice<T>) -> Result<Peer> {
        let (ms, ..) = self.time(|| copy_of(input), |copy| Ok(copy.copy_from(input)?))?;
        Ok(Some(("a device copy", ms)))
    }

    /// Times PyTorch, unless peers are not wanted, and checks that it finds `our_values`.
    pub fn time_torch(
        &self,
        operation: Operation,
        matrix: &Array<f32>,
        our_values: &Slice<f32>,
    ) -> Result<Peer> {
        let Some(torch) = &self.torch else { return Ok(None) };
        let name = operation.name();
        let (ms, fingerprint) =
            torch.borrow_mut().time(operation, matrix, self.runs(usize::MAX))?;
        ensure!(fingerprint == checks::fingerprint(our_values)?, "the values differ from {name}'s");
        Ok(Some((name, ms)))
    }

    /// Adds a line to the table, and shows it.
    pub fn report(&self, case: &str, shape: &[usize], input: impl Display, ms: f64, peer: Peer) {
        let Some(progress) = &self.progress else { return };
        let (case, shape, input) = (case.to_owned(), shape.to_vec(), input.to_string());
        let peer = peer.map(|(name, ms)| (name.to_owned(), ms));
        let line = Line { case, shape, input, ms, peer };
        progress.set_message(format!("{} of {}", line.case, line.size()));
        progress.inc(1);
        progress.suspend(|| println!("{line}"));
        self.lines.borrow_mut().push(line);
    }
}

pub fn copy_of<T: AnyBits>(slice: &Slice<T>) -> Result<Buffer<T>> {
    let mut copy = slice.device().zeros(slice.len())?;
    copy.copy_from(slice)?;
    Ok(copy)
}

pub fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or_else(String::new, |value| value.get_name().into())
}

impl Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name_of(*self))
    }
}

#[kernel]
fn generate<T: AnyBits, B: UnsignedInt>(
    distribution: Distribution,
    format: Format,
    seed: u32,
    keys: &mut [T],
) {
    let (i, len) = (thread::global_id(), keys.len());
    if i < len {
        let key = B::cast_from(distribution.draw(format, seed, i as u64, len as u64));
        mem::cast_mut::<T, B>(keys)[i] = if format.float { undisputed(key) } else { key };
    }
}

/// The peers tie -0.0 with +0.0, and CUB puts negative NaNs first, so these floats lose their sign.
#[device]
pub fn undisputed<B: UnsignedInt>(float: B) -> B {
    let infinity =
        if B::BITS == 32 { f32::INFINITY.to_bits() as u64 } else { f64::INFINITY.to_bits() };
    let magnitude = float & (B::MAX >> 1);
    if magnitude == B::ZERO || magnitude > B::cast_from(infinity) { magnitude } else { float }
}
