//! Matrices: sorts along an axis, and the top values of each row.

use anyhow::Result;
use clap::ValueEnum;
use warpsmith::prelude::*;

use crate::checks::{
    Segments, expect_argsort, expect_equal, expect_gathered, expect_sorted, expect_top_k,
};
use crate::cub::{Algorithm, Told};
use crate::distributions::Distribution::{self, Normal};
use crate::harness::{Bench, Peer, copy_of};
use crate::on_device::tabulate;
use crate::torch::Operation;

pub const SEGMENTED: [(Algorithm, &str); 2] = [
    (Algorithm("segmented_sort", "f32"), "cub::DeviceSegmentedSort"),
    (Algorithm("segmented_radix_sort", "f32"), "cub::DeviceSegmentedRadixSort"),
];

/// The table's longest rows. Their time depends on the keys, so they get every distribution.
const LONG_ROW: usize = 1 << 16;

pub fn rows(bench: &Bench) -> Result<()> {
    for (shape, distribution) in shapes_of_rows(bench) {
        let matrix = draw(bench, distribution, shape)?;
        let (ms, sorted, ()) = bench.time(|| copy_of_matrix(&matrix), |copy| Ok(copy.sort()?))?;
        expect_sorted::<f32, u32>(&matrix, &sorted, Segments::of(&shape, 1))?;
        bench.report(
            "rows f32",
            &shape,
            distribution,
            ms,
            faster_of_cubs(bench, &matrix, &sorted)?,
        );
    }
    Ok(())
}

fn faster_of_cubs(bench: &Bench, matrix: &Array<f32>, ours: &Slice<f32>) -> Result<Peer> {
    let (rows, row_len) = (matrix.shape()[0], matrix.shape()[1]);
    let offsets = tabulate(
        bench.dev,
        rows + 1,
        device_fn!(move |row: usize| -> u32 { (row * row_len) as u32 }),
    )?;
    let (no_values, told) = (bench.dev.zeros(0)?, Told { bits: None, offsets: Some(&offsets) });
    let (fresh, mut peers) = (|_| copy_of(matrix), Vec::new());
    for (algorithm, name) in SEGMENTED {
        // SAFETY: the offsets rise from 0 to the matrix's length.
        let cub = unsafe { bench.time_cub_told(algorithm, usize::MAX, fresh, &no_values, told) }?;
        if let Some(cub) = cub {
            expect_equal::<f32, u32>(ours, &cub.output)?;
            peers.push((name, cub.ms));
        }
    }
    Ok(peers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)))
}

/// Rows of small `u32`s whose order names the bits that vary, beside the same sort without that hint.
pub fn hinted_rows(bench: &Bench) -> Result<()> {
    const BITS: u32 = 22;
    for (shape, distribution) in shapes_of_rows(bench) {
        let drawn = bench.draw::<u32, u32>(distribution, shape[0] * shape[1])?;
        let low_bits = device_fn!(move |i: usize| -> u32 { drawn[i] % (1 << BITS) });
        let keys = tabulate(bench.dev, drawn.len(), low_bits)?;
        let time = |order: Order| {
            let fresh = || Ok(copy_of(&keys)?.reshape(&shape)?);
            let (ms, sorted, ()) = bench.time(fresh, |copy| Ok(copy.sort_with(order)?))?;
            expect_sorted::<u32, u32>(&keys, &sorted, Segments::of(&shape, 1)).map(|()| ms)
        };
        let (plain, hinted) = (time(Order::ascending())?, time(Order::ascending().bits(0..BITS))?);
        bench.report("rows u32 with bits", &shape, distribution, hinted, Some(("no hint", plain)));
    }
    Ok(())
}

pub fn rows_with_indices(bench: &Bench) -> Result<()> {
    shapes_of_rows(bench).into_iter().try_for_each(|(shape, distribution)| {
        with_indices(bench, "rows f32 with indices", shape, 1, distribution)
    })
}

pub fn columns(bench: &Bench) -> Result<()> {
    bench.inputs(&[1 << 26], &[Normal]).into_iter().try_for_each(|(len, distribution)| {
        with_indices(bench, "columns f32 with indices", [len.isqrt(); 2], 0, distribution)
    })
}

fn with_indices(
    bench: &Bench,
    case: &str,
    shape: [usize; 2],
    axis: usize,
    distribution: Distribution,
) -> Result<()> {
    let (matrix, order) = (draw(bench, distribution, shape)?, Order::ascending().axis(axis));
    let (ms, sorted, indices) =
        bench.time(|| copy_of_matrix(&matrix), |copy| Ok(copy.sort_and_argsort_with(order)?))?;
    let segments = Segments::of(&shape, axis);
    expect_argsort::<f32, usize>(&matrix, &indices, segments)?;
    expect_gathered::<f32, usize>(&matrix, &sorted, &indices, segments)?;
    bench.report(
        case,
        &shape,
        distribution,
        ms,
        bench.time_torch(Operation::Sort { axis }, &matrix, &sorted)?,
    );
    Ok(())
}

pub fn top_k(bench: &Bench) -> Result<()> {
    let variants = [(100, 1, 1 << 28), (50, 1024, 1 << 27)];
    for &(k, rows, usual_len) in &variants[..if bench.options.table { 1 } else { 2 }] {
        for (len, distribution) in bench.inputs(&[usual_len], &[Normal]) {
            let (case, shape) = (format!("top {k} f32"), [rows, (len / rows).max(k)]);
            let matrix = draw(bench, distribution, shape)?;
            let (ms, _, (values, indices)) =
                bench.time(|| copy_of_matrix(&matrix), |copy| Ok(copy.top_k(k)?))?;
            expect_top_k(&matrix, &values, &indices, (shape[1], k))?;
            bench.report(&case, &shape, distribution, ms, bench.time_copy(&matrix)?);
            if let peer @ Some(_) = bench.time_torch(Operation::TopK(k), &matrix, &values)? {
                bench.report(&case, &shape, distribution, ms, peer);
            }
        }
    }
    Ok(())
}

fn shapes_of_rows(bench: &Bench) -> Vec<([usize; 2], Distribution)> {
    let row_lengths: Vec<usize> = match &bench.options.row_lengths[..] {
        [] if bench.options.table => (5..=LONG_ROW.ilog2()).map(|log| 1 << log).collect(),
        [] => vec![32, 256, 1000, 1024, 4096, 65536],
        asked => asked.iter().map(|row_len| row_len.get()).collect(),
    };
    let shapes = |row_len: usize| {
        let has_all = bench.options.table && row_len == LONG_ROW;
        let usual = if has_all { Distribution::value_variants() } else { &[Normal] };
        let inputs = bench.inputs(&[1 << 26], usual).into_iter();
        inputs.map(move |(len, distribution)| ([(len / row_len).max(1), row_len], distribution))
    };
    row_lengths.into_iter().flat_map(shapes).collect()
}

/// NaNs become infinity, for CUB's `DeviceSegmentedSort` leaves a short row with one unsorted.
fn draw(bench: &Bench, distribution: Distribution, shape: [usize; 2]) -> Result<Array<f32>> {
    let drawn = bench.draw::<f32, u32>(distribution, shape[0] * shape[1])?;
    let undisputed = device_fn!(move |i: usize| -> f32 {
        if drawn[i].is_nan() { f32::INFINITY } else { drawn[i] }
    });
    Ok(tabulate(bench.dev, drawn.len(), undisputed)?.reshape(&shape)?)
}

fn copy_of_matrix(matrix: &Array<f32>) -> Result<Array<f32>> {
    Ok(copy_of(matrix)?.reshape(matrix.shape())?)
}
