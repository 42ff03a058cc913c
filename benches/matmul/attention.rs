//! The attention example beside PyTorch, in a Python process that takes its turns with this one.

#[path = "../../examples/attention/kernel.rs"]
mod kernel;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use warpsmith::half::bf16;
use warpsmith::prelude::*;

use crate::{CALLS, medians, print_line, turn};

const SHAPE: [usize; 4] = [4, 32, 4096, kernel::WIDTH];

pub fn run(dev: &Device, runs: usize) -> Result<()> {
    let mut python = Command::new("python3")
        .args(["-c", include_str!("attention.py"), &CALLS.to_string()])
        .args(SHAPE.map(|extent| extent.to_string()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run python3, which times PyTorch")?;
    let mut answers =
        BufReader::new(python.stdout.take().context("python3 has no output")?).lines();
    let mut requests = python.stdin.take().context("python3 has no input")?;

    let input = |seed| Array::<f32>::normal(dev, &SHAPE, seed)?.cast::<bf16>().eval();
    let (q, k, v, mut out) = (input(1)?, input(2)?, input(3)?, Array::zeros(dev, &SHAPE)?);
    for back_end in ["FLASH_ATTENTION", "CUDNN_ATTENTION"] {
        let ours =
            || turn(dev, || kernel::attention((&q).into(), (&k).into(), (&v).into(), &mut out));
        let peer = || {
            writeln!(requests, "{back_end}")?;
            Ok(answers
                .next()
                .context("python3 has stopped; it needs PyTorch with CUDA")??
                .parse()?)
        };
        // Two products, each of half the scores.
        let operations = 2 * SHAPE.iter().product::<usize>() * SHAPE[2];
        print_line("causal attention", &SHAPE, operations, medians(runs, ours, peer)?, back_end);
    }
    drop(requests);
    Ok(python.wait().map(drop)?)
}
