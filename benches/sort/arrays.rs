//! Expressions over `f32` arrays. Like PyTorch's, their times include getting memory for the result.

use anyhow::{Result, ensure};
use warpsmith::prelude::*;

use crate::checks::{expect_equal, expect_none};
use crate::cub::Algorithm;
use crate::distributions::Distribution::Normal;
use crate::harness::{Bench, copy_of};
use crate::on_device;
use crate::torch::Operation;

pub const SUM: Algorithm = Algorithm("sum", "f32");

pub fn run(bench: &Bench) -> Result<()> {
    for_each_matrix(bench, |matrix| {
        map(bench, matrix)?;
        sum(bench, matrix)?;
        sum_along(bench, matrix, 0)?;
        sum_along(bench, matrix, 1)?;
        gradient(bench, matrix)
    })
}

pub fn moves(bench: &Bench) -> Result<()> {
    for_each_matrix(bench, |matrix| {
        transpose(bench, matrix)?;
        update(bench, matrix)?;
        running_sums(bench, matrix, 0)?;
        running_sums(bench, matrix, 1)?;
        running_sums(bench, &matrix.try_clone()?.reshape(&[1, matrix.len()])?, 1)
    })
}

fn for_each_matrix(bench: &Bench, time: impl Fn(&Array<f32>) -> Result<()>) -> Result<()> {
    let asked = &bench.options.lengths;
    for len in if asked.is_empty() { &[1 << 28] } else { &asked[..] } {
        ensure!(*len > 0, "this case needs at least one element");
        time(&draw(bench, len.isqrt())?)?;
    }
    Ok(())
}

/// Normal numbers rounded to quarters. Their sums are exact in any order, so all results must be equal.
fn draw(bench: &Bench, side: usize) -> Result<Array<f32>> {
    let normal = Array::<f32>::normal(bench.dev, &[side, side], 1)?;
    Ok(((&normal * 4.0).round() / 4.0 + 0.0).eval()?)
}

fn map(bench: &Bench, x: &Array<f32>) -> Result<()> {
    const CASE: &str = "abs(x) + 1";
    let (ms, y) = time(bench, x, || (x.abs() + 1.0).eval())?;
    let wrong = device_fn!(move |i: usize| -> bool { y[i] != x[i].abs() + 1.0 });
    expect_none(bench.dev, x.len(), "elements are wrong", wrong)?;
    bench.report(CASE, x.shape(), Normal, ms, bench.time_copy(x)?);
    if let peer @ Some(_) = bench.time_torch(Operation::AbsPlusOne, x, &y)? {
        bench.report(CASE, x.shape(), Normal, ms, peer);
    }
    Ok(())
}

fn sum(bench: &Bench, x: &Array<f32>) -> Result<()> {
    let (ms, total) = time(bench, x, || x.sum().eval())?;
    let quarters = device_fn!(move |i: usize| -> u64 { (x[i] * 4.0) as i64 as u64 });
    let expected = on_device::sum(bench.dev, x.len(), quarters)? as i64 as f32 / 4.0;
    ensure!(total.to_vec()? == [expected], "the sum is {total}, not {expected}");
    // SAFETY: the algorithm takes `f32`s, and there is room for one result.
    let cub = unsafe { bench.time_cub(SUM, x, &bench.dev.zeros(1)?) }?;
    if let Some(cub) = &cub {
        expect_equal::<f32, u32>(&total, &cub.output.slice(..1))?;
    }
    bench.report("sum f32", x.shape(), Normal, ms, cub.map(|cub| ("cub::DeviceReduce", cub.ms)));
    Ok(())
}

fn sum_along(bench: &Bench, x: &Array<f32>, axis: usize) -> Result<()> {
    let (ms, sums) = time(bench, x, || x.along(&[axis]).sum().eval())?;
    let side = x.shape()[axis];
    let (across, along) = if axis == 0 { (1, side) } else { (side, 1) };
    let wrong = device_fn!(move |segment: usize| -> bool {
        sums[segment] != (0..side).fold(0.0, |sum, i| sum + x[segment * across + i * along])
    });
    expect_none(bench.dev, side, "sums are wrong", wrong)?;
    let peer = bench.time_torch(Operation::Sum { axis }, x, &sums)?;
    bench.report(&format!("sum f32 along axis {axis}"), x.shape(), Normal, ms, peer);
    Ok(())
}

fn gradient(bench: &Bench, x: &Array<f32>) -> Result<()> {
    let (ms, gradient) = time(bench, x, || (x.abs() + 1.0).sum().grad(x))?;
    let wrong = device_fn!(move |i: usize| -> bool {
        gradient[i] != if x[i] == 0.0 { 0.0 } else { x[i].signum() }
    });
    expect_none(bench.dev, x.len(), "derivatives are wrong", wrong)?;
    let peer = bench.time_torch(Operation::Gradient, x, &gradient)?;
    bench.report("gradient of sum(abs(x) + 1)", x.shape(), Normal, ms, peer);
    Ok(())
}

fn transpose(bench: &Bench, x: &Array<f32>) -> Result<()> {
    let (side, (ms, y)) = (x.shape()[0], time(bench, x, || x.transpose().eval())?);
    let wrong = device_fn!(move |i: usize| -> bool { y[i] != x[i % side * side + i / side] });
    expect_none(bench.dev, x.len(), "elements are wrong", wrong)?;
    bench.report("transpose", x.shape(), Normal, ms, bench.time_copy(x)?);
    Ok(())
}

fn update(bench: &Bench, x: &Array<f32>) -> Result<()> {
    let (ms, y, ()) = bench.time(|| Ok(x.try_clone()?), |y| Ok(y.update(|y| y * 0.5 + 1.0)?))?;
    let wrong = device_fn!(move |i: usize| -> bool { y[i] != x[i] * 0.5 + 1.0 });
    expect_none(bench.dev, x.len(), "elements are wrong", wrong)?;
    bench.report("x = x * 0.5 + 1 in place", x.shape(), Normal, ms, bench.time_copy(x)?);
    Ok(())
}

fn running_sums(bench: &Bench, x: &Array<f32>, axis: usize) -> Result<()> {
    let (ms, sums) = time(bench, x, || x.cumsum(axis).eval())?;
    let (len, step) = (x.shape()[axis], if axis == 0 { x.shape()[1] } else { 1 });
    let wrong = device_fn!(move |i: usize| -> bool {
        sums[i] != x[i] + if (i / step).is_multiple_of(len) { 0.0 } else { sums[i - step] }
    });
    expect_none(bench.dev, x.len(), "sums are wrong", wrong)?;
    bench.report(&format!("cumsum along axis {axis}"), x.shape(), Normal, ms, bench.time_copy(x)?);
    Ok(())
}

/// Each run follows a copy of the input, as CUB's do, so that both find the same in the cache.
fn time(
    bench: &Bench,
    x: &Array<f32>,
    work: impl Fn() -> warpsmith::Result<Array<f32>>,
) -> Result<(f64, Array<f32>)> {
    let (ms, _, result) = bench.time(|| copy_of(x), |_| Ok(work()?))?;
    Ok((ms, result))
}
