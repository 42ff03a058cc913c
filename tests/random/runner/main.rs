//! Random functions give the same values and the same panics on the host and in a kernel.
//! `../generator/` writes them when this is built.

mod compare;
mod inputs;
mod iterators;
mod library;
mod outcome;
mod trace;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]
mod generated {
    use crate::Batch;
    include!(concat!(env!("OUT_DIR"), "/batches.rs"));
}

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use warpsmith::{Device, Launch, Slice};

use compare::Tally;
use generated::{BATCHES, SEED};
use inputs::Inputs;
use trace::Trace;

/// Functions that share a kernel. Both ways to call one take its position in `functions`.
pub struct Batch {
    file: &'static str,
    text: &'static str,
    /// The lines of each.
    functions: &'static [Range<usize>],
    on_host: fn(usize, &Inputs, &Inputs, &mut Trace),
    on_device: for<'l> fn(usize, &'l Slice<[Inputs; 2]>, &'l mut Slice<Trace>) -> Launch<'l>,
}

#[test]
fn host_and_device_agree() {
    outcome::catch_host_panics();
    let (batches, tally) = (Mutex::new(BATCHES.iter()), Mutex::new(Tally::default()));
    let next = || batches.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get().min(BATCHES.len()) {
            scope.spawn(|| {
                // A panic stops all that is queued on its device, so each thread has its own.
                let device = Device::auto().unwrap();
                while let Some(batch) = next() {
                    if let Err(error) = compare::batch(batch, &device, &tally) {
                        println!("With seed {SEED}, {} cannot run: {error}", batch.file);
                        tally.lock().unwrap().differences += 1;
                    }
                }
            });
        }
    });

    let Tally { functions, runs, panics, differences } = tally.into_inner().unwrap();
    let checks = if cfg!(debug_assertions) { "on" } else { "off" };
    println!(
        "seed {SEED}, overflow checks {checks}, {}: {functions} functions, {runs} runs, \
         {panics} panics, {differences} differences",
        Device::auto().unwrap().name()
    );
    assert_eq!(differences, 0, "the functions printed above mean something else in a kernel");
    assert!(panics * 2 < runs, "too few runs end with values to compare");
}
