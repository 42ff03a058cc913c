//! What all cases share: their inputs, their timing and their peers.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

use crate::cub::{Algorithm, Cub, Operands};
use crate::distributions::{Distribution, Format};
use crate::torch::{Operation, Torch};
use crate::{Options, checks};

/// Something that has taken this long in all gets no more runs.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Bench<'a> {
    pub dev: &'a Device,
    pub options: &'a Options,
    /// The peers are missing if they are not wanted.
    pub cub: Option<Cub>,
    pub torch: Option<RefCell<Torch>>,
}

/// A peer's name and median time in milliseconds.
pub type Peer = Option<(&'static str, f64)>;

/// What one of CUB's algorithms made, and how long it took.
pub struct CubResult<T> {
    pub ms: f64,
    pub output: Buffer<T>,
    pub second_output: Buffer<u32>,
}

impl Bench<'_> {
    /// The lengths and distributions that the user has asked for, or else these.
    pub fn inputs(
        &self,
        lengths: &[usize],
        distributions: &[Distribution],
    ) -> Vec<(usize, Distribution)> {
        fn or<'a, T>(asked: &'a [T], usual: &'a [T]) -> &'a [T] {
            if asked.is_empty() { usual } else { asked }
        }
        let distributions = or(&self.options.distributions, distributions);
        let with_each = |&len| distributions.iter().map(move |&distribution| (len, distribution));
        or(&self.options.lengths, lengths).iter().flat_map(with_each).collect()
    }

    /// `B` is the unsigned type of `T`'s width.
    pub fn draw<T: AnyBits, B: UnsignedInt>(
        &self,
        distribution: Distribution,
        len: usize,
    ) -> Result<Buffer<T>> {
        let mut keys = self.dev.zeros::<T>(len)?;
        generate::<T, B>(distribution, Format::of::<T>(), &mut keys).launch(self.dev, len)?;
        Ok(keys)
    }

    /// The median time of `work`, after one warm-up, with what its last run left and returned. Each
    /// run gets a `fresh` input, so that we and the peers find the same in the cache.
    pub fn time<S, R>(
        &self,
        fresh: impl Fn() -> Result<S>,
        mut work: impl FnMut(&mut S) -> Result<R>,
    ) -> Result<(f64, S, R)> {
        let mut times = Vec::new();
        loop {
            let (mut state, mut outcome) = (fresh()?, None);
            times.push(self.dev.time(|| {
                outcome = Some(work(&mut state));
                Ok(())
            })?);
            let result = outcome.context("the work did not run")??;
            let timed = &mut times[1..];
            if timed.len() == self.options.runs.get() || timed.iter().sum::<Duration>() > PATIENCE {
                timed.sort();
                return Ok((timed[timed.len() / 2].as_secs_f64() * 1e3, state, result));
            }
        }
    }

    /// Times one of CUB's algorithms, unless peers are not wanted. Its output starts as a copy of the
    /// input, and its second output is as long as its second input.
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
        let Some(cub) = &self.cub else { return Ok(None) };
        let fresh = || Ok((copy_of(input)?, self.dev.zeros(second_input.len())?));
        let run = |(output, second_output): &mut (Buffer<T>, Buffer<u32>),
                   scratch: Option<&mut Slice<u8>>| {
            // SAFETY: the caller vouches for it.
            unsafe {
                cub.run(algorithm, Operands { input, output, second_input, second_output }, scratch)
            }
        };
        let mut scratch = self.dev.zeros::<u8>(run(&mut fresh()?, None)?.max(1))?;
        let (ms, (output, second_output), _) =
            self.time(fresh, |outputs| run(outputs, Some(&mut scratch)))?;
        Ok(Some(CubResult { ms, output, second_output }))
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
            torch.borrow_mut().time(operation, matrix, self.options.runs.get())?;
        ensure!(fingerprint == checks::fingerprint(our_values)?, "the values differ from {name}'s");
        Ok(Some((name, ms)))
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

/// The three times of a line of a table: ours, the peer's, and the ratio.
pub fn times(our_ms: f64, peer_ms: Option<f64>) -> String {
    match peer_ms {
        Some(peer_ms) => format!("{our_ms:.4}\t{peer_ms:.4}\t{:.2}", peer_ms / our_ms),
        None => format!("{our_ms:.4}\t-\t-"),
    }
}

/// Prints a line of the table of all cases but that of plain keys.
pub fn report(case: &str, shape: &[usize], input: Distribution, our_ms: f64, peer: Peer) {
    let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
    let (name, ms) = peer.unzip();
    println!("{case}\t{shape}\t{}\t{}\t{}", name_of(input), times(our_ms, ms), name.unwrap_or("-"));
}

#[kernel]
fn generate<T: AnyBits, B: UnsignedInt>(
    distribution: Distribution,
    format: Format,
    keys: &mut [T],
) {
    let (i, len) = (thread::global_id(), keys.len());
    if i < len {
        mem::cast_mut::<T, B>(keys)[i] =
            B::cast_from(distribution.draw(format, 1, i as u64, len as u64));
    }
}
