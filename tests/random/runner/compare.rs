//! Runs each function of a batch on both sides, and reports where they differ.

use std::sync::Mutex;

use fastrand::Rng;
use warpsmith::{Device, Result};

use crate::Batch;
use crate::generated::SEED;
use crate::inputs::Inputs;
use crate::outcome::{self, Outcome};

const RUNS_PER_FUNCTION: usize = 48;

#[derive(Default)]
pub struct Tally {
    pub functions: usize,
    pub runs: usize,
    /// The runs in which the host panicked.
    pub panics: usize,
    /// The functions that differed in some run.
    pub differences: usize,
}

pub fn batch(batch: &Batch, device: &Device, tally: &Mutex<Tally>) -> Result<()> {
    let mut rng = Rng::with_seed(SEED);
    for function in 0..batch.functions.len() {
        let inputs: Vec<_> = (0..RUNS_PER_FUNCTION).map(|_| Inputs::pair(&mut rng)).collect();
        let expected: Vec<_> =
            inputs.iter().map(|pair| outcome::on_host(batch, function, pair)).collect();
        let panics: Vec<_> =
            expected.iter().map(|outcome| matches!(outcome, Outcome::Panicked { .. })).collect();
        let found = on_device(batch, function, device, &inputs, &panics)?;
        let difference = (0..inputs.len()).find(|&run| !expected[run].allows(&found[run]));
        if let Some(run) = difference {
            report(batch, function, &inputs[run], &expected[run], &found[run]);
        }

        let mut tally = tally.lock().unwrap();
        tally.functions += 1;
        tally.runs += inputs.len();
        tally.panics += panics.iter().filter(|&&panics| panics).count();
        tally.differences += usize::from(difference.is_some());
    }
    Ok(())
}

/// A launch reports one panic, so only the runs that should have none can share a launch.
fn on_device(
    batch: &Batch,
    function: usize,
    device: &Device,
    inputs: &[[Inputs; 2]],
    panics: &[bool],
) -> Result<Vec<Outcome>> {
    let runs = || inputs.iter().zip(panics);
    let calm: Vec<_> = runs().filter(|&(_, &panics)| !panics).map(|(pair, _)| *pair).collect();
    let mut shared = outcome::together(batch, function, device, &calm)?.into_iter();
    let outcomes = runs().map(|(pair, &panics)| match (!panics).then(|| shared.next()) {
        Some(Some(returned @ Outcome::Returned(_))) => Ok(returned),
        _ => Ok(outcome::together(batch, function, device, &[*pair])?.remove(0)),
    });
    outcomes.collect()
}

fn report(batch: &Batch, function: usize, [a, b]: &[Inputs; 2], host: &Outcome, device: &Outcome) {
    let lines =
        (1..).zip(batch.text.lines()).filter(|(at, _)| batch.functions[function].contains(at));
    let source: String = lines.map(|(at, line)| format!("{at:5} {line}\n")).collect();
    println!(
        "A difference with seed {SEED}:\n{source}a = {a:?}\nb = {b:?}\nhost:   {host}\ndevice: {device}\n"
    );
}
