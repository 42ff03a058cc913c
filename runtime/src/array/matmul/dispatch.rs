//! Picks the kernel of a product, and its tiles.

use std::rc::Rc;

use super::Term;
use super::by_blocks::{self, FactorArgs, multiply_by_blocks};
use super::by_threads::{self, multiply_by_threads};
use super::by_warpgroups::{self, TargetArgs, multiply_by_warpgroups};
use super::by_warps::{self, multiply_by_warps};
use super::operands::{Operand, Side, arrange};
use super::output::add_splits;
use super::schedule::{Problem, Schedule};
use super::tuning::{MAX_UNTILED, SUMS_PER_CYCLE, WARPGROUP_TILES};
use super::zero_terms::{self, redo_nans};
use crate::Result;
use crate::array::eval::Evaluation;
use crate::array::eval::epilogue::Epilogue;
use crate::array::eval::load::VECTOR_LEN;
use crate::array::graph::node::Node;
use crate::code::Feature;
use crate::lang::tile::swizzled::PIECE_BYTES;
use crate::lang::tile::tensor_map::MAX_EXTENT;
use crate::prelude::*;
use crate::tile::{self, ColumnMajor, Layout, RowMajor, Tf32};

pub fn full<T: Float>(
    evaluation: &Evaluation,
    node: &Node,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    if is_tiny(node) {
        return on_threads::<T, T>(evaluation, node, epilogue, out);
    }
    let side = |side, _| Side::<T>::aligned(evaluation, side, 4);
    with_operands(evaluation, node, side, |problem, operands| {
        without_tensor_cores(problem, operands, epilogue, out)
    })
}

pub fn halves<T: Float + tile::Operand<Sum = f32>>(
    evaluation: &Evaluation,
    node: &Node,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    if is_tiny(node) {
        return on_threads::<T, f32>(evaluation, node, epilogue, out);
    }
    if !has_tensor_cores(&evaluation.dev) {
        let widened = |side: &Rc<Node>, _| {
            Side::<f32>::packed(evaluation, &Term::<T>::of(side.clone()).cast::<f32>().node)
        };
        return with_operands(evaluation, node, widened, |problem, operands| {
            without_tensor_cores(problem, operands, epilogue, out)
        });
    }
    with_operands(
        evaluation,
        node,
        |side, _| Side::<T>::aligned(evaluation, side, 1),
        |problem, operands| {
            let multiply = match operands.each_ref().map(|operand| operand.is_row_major) {
                [true, true] => on_tensor_cores::<T, T, RowMajor, RowMajor, 64, 16>,
                [true, false] => on_tensor_cores::<T, T, RowMajor, ColumnMajor, 64, 16>,
                [false, true] => on_tensor_cores::<T, T, ColumnMajor, RowMajor, 64, 16>,
                [false, false] => on_tensor_cores::<T, T, ColumnMajor, ColumnMajor, 64, 16>,
            };
            multiply(problem, operands, epilogue, out)
        },
    )
}

/// The copies that round the factors also put each line along the depth.
pub fn rounded(
    evaluation: &Evaluation,
    node: &Node,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    if is_tiny(node) || !has_tensor_cores(&evaluation.dev) {
        return full::<f32>(evaluation, node, epilogue, out);
    }
    let pack = |side: &Rc<Node>, is_left: bool| {
        let rounded =
            Term::<f32>::of(side.clone()).map(device_fn!(|x: f32| -> Tf32 { Tf32::from(x) }));
        Side::<Tf32>::packed_by_lines(evaluation, &rounded.node, is_left)
    };
    with_operands(evaluation, node, pack, |problem, operands| {
        on_tensor_cores::<Tf32, f32, RowMajor, ColumnMajor, 32, 8>(problem, operands, epilogue, out)
    })
}

/// Makes the sums of a product those of a gradient.
pub fn drop_zero_terms<T: Float, S: Float>(
    evaluation: &Evaluation,
    node: &Node,
    adjoint_is_left: bool,
    sums: &mut Slice<S>,
) -> Result<()> {
    if sums.is_empty() || depth(node) == 0 {
        return Ok(());
    }
    let dev = &evaluation.dev;
    let width = sums.len().div_ceil(2 * dev.limits().multiprocessors as usize).next_power_of_two();
    let width = width.min(zero_terms::THREADS);
    let grid = Grid::new(sums.len().div_ceil(width), zero_terms::THREADS);
    let side = |side, _| Side::<T>::in_place(evaluation, side);
    with_operands(evaluation, node, side, |_, [a, b]| {
        redo_nans::<T, S>(a.view()?, b.view()?, adjoint_is_left, width as u32, sums)
            .launch(dev, grid)
    })
}

fn depth(node: &Node) -> usize {
    node.inputs[0].shape[node.inputs[0].shape.len() - 1]
}

/// Whether tiles would be almost empty, even if the batch joined the rows.
fn is_tiny(node: &Node) -> bool {
    let [.., rows, columns] = node.shape[..] else { unreachable!("it is a matrix") };
    let has_one_right = node.inputs[1].len() == depth(node) * columns;
    depth(node) == 0 || (if has_one_right { node.len() } else { rows * columns }) <= MAX_UNTILED
}

fn has_tensor_cores(dev: &Device) -> bool {
    Feature::TensorCores.is_on(dev.limits().compute_capability)
}

/// `side` is given an input, and whether that is the left one.
fn with_operands<'e, T: DeviceData>(
    evaluation: &'e Evaluation,
    node: &'e Node,
    side: impl Fn(&'e Rc<Node>, bool) -> Result<Side<'e, T>>,
    multiply: impl FnOnce(Problem, [Operand<T>; 2]) -> Result<()>,
) -> Result<()> {
    let sides = [side(&node.inputs[0], true)?, side(&node.inputs[1], false)?];
    if let Some((problem, operands)) = arrange(&node.shape, sides.each_ref()) {
        return multiply(problem, operands);
    }
    let batch = &node.shape[..node.shape.len() - 2];
    let sides = [sides[0].spread(evaluation, batch)?, sides[1].spread(evaluation, batch)?];
    let (problem, operands) =
        arrange(&node.shape, sides.each_ref()).expect("both batches are contiguous");
    multiply(problem, operands)
}

/// `launch` gets the epilogue and the memory for its kernel, which are those of partial sums if there are splits.
fn with_splits<S: Float>(
    schedule: Schedule,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
    launch: impl FnOnce(&Epilogue, &mut Slice<u8>) -> Result<()>,
) -> Result<()> {
    if schedule.splits == 1 {
        return launch(epilogue, out);
    }
    let mut partial = out.device().uninit::<S>(schedule.sums())?;
    launch(&Epilogue::none(S::TYPE), &mut partial.cast_mut()?)?;
    finish_sums(schedule.problem, &partial, epilogue, out)
}

fn finish_sums<S: Float>(
    problem: Problem,
    partial: &Slice<S>,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let vectors = problem.matrices() * problem.rows * problem.columns.div_ceil(VECTOR_LEN);
    add_splits(problem, partial, &epilogue.finish, out).launch(partial.device(), vectors)
}

fn on_threads<T: Float, S: Float>(
    evaluation: &Evaluation,
    node: &Node,
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let dev = &evaluation.dev;
    if depth(node) == 0 {
        let columns = node.shape[node.shape.len() - 1];
        let problem = Problem { batch: [1; _], rows: node.len() / columns, columns, depth: 0 };
        return finish_sums::<S>(problem, &*dev.zeros(0)?, epilogue, out);
    }
    let threads = (dev.limits().multiprocessors * dev.limits().threads_per_multiprocessor) as usize;
    with_operands(
        evaluation,
        node,
        |side, _| Side::<T>::in_place(evaluation, side),
        |problem, [a, b]| {
            let schedule = Schedule::new(problem, by_threads::TILE, threads)?;
            with_splits::<S>(schedule, epilogue, out, |epilogue, out| {
                multiply_by_threads::<T, S>(a.view()?, b.view()?, schedule, &epilogue.finish, out)
                    .launch(dev, schedule.jobs)
            })
        },
    )
}

fn without_tensor_cores<S: Float>(
    problem: Problem,
    operands: [Operand<S>; 2],
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let limits = out.device().limits();
    let suits = |down: usize, across: usize| {
        let tile @ [rows, columns, _] = by_blocks::tile(down, across);
        let jobs = Schedule::new(problem, tile, 0).map_or(0, |schedule| schedule.jobs);
        jobs >= limits.multiprocessors
            && problem.rows > rows / 2
            && problem.columns > columns / 2
            && by_blocks::shared_bytes::<S>(down, across) <= limits.shared_bytes_per_block
    };
    // A thread has no registers for as many `f64`s.
    if const { size_of::<S>() == 4 } && suits(2, 4) {
        return on_blocks::<S, 2, 4>(problem, operands, epilogue, out);
    }
    let multiply = if suits(2, 2) { on_blocks::<S, 2, 2> } else { on_blocks::<S, 1, 1> };
    multiply(problem, operands, epilogue, out)
}

fn on_blocks<S: Float, const DOWN: usize, const ACROSS: usize>(
    problem: Problem,
    [a, b]: [Operand<S>; 2],
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let dev = a.elements.device();
    let schedule = Schedule::new(
        problem,
        by_blocks::tile(DOWN, ACROSS),
        2 * dev.limits().multiprocessors as usize,
    )?;
    let grid = Grid::new(schedule.jobs, by_blocks::THREADS)
        .shared_bytes(by_blocks::shared_bytes::<S>(DOWN, ACROSS));
    let (left, right) = (by_blocks::quads_of(&a)?, by_blocks::quads_of(&b)?);
    let (left, right) = (left.cast()?, right.cast()?);
    with_splits::<S>(schedule, epilogue, out, |epilogue, out| {
        let (a, b) = (FactorArgs::of(&left, &a, true), FactorArgs::of(&right, &b, false));
        multiply_by_blocks::<S, DOWN, ACROSS>(a, b, schedule, &epilogue.finish, out)
            .launch(dev, grid)
    })
}

/// A result of `O`s is the one that needs no epilogue.
fn on_tensor_cores<
    T: tile::Operand<Sum = f32>,
    O: Float,
    A: Layout,
    B: Layout,
    const DEPTH: usize,
    const STEP: usize,
>(
    problem: Problem,
    [a, b]: [Operand<T>; 2],
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let (dev, limits) = (a.elements.device(), a.elements.device().limits());
    let slots = limits.multiprocessors as usize;
    let can_be_mapped = a.shape.iter().chain(&b.shape).all(|&extent| extent <= MAX_EXTENT);
    if !Feature::WarpgroupMultiply.is_on(limits.compute_capability) || !can_be_mapped {
        let schedule = Schedule::new(problem, [by_warps::SIDE, by_warps::SIDE, DEPTH], slots)?;
        let grid = Grid::new(schedule.jobs, by_warps::THREADS).shared_bytes(by_warps::SHARED_BYTES);
        return with_splits::<f32>(schedule, epilogue, out, |epilogue, out| {
            multiply_by_warps::<T, A, B, DEPTH, STEP>(
                a.view()?,
                b.view()?,
                schedule,
                &epilogue.finish,
                out,
            )
            .launch(dev, grid)
        });
    }
    let plan = |([rows, columns], [step_cycles, end_cycles]): ([usize; 2], [usize; 2])| {
        let schedule = Schedule::new(problem, [rows, columns, DEPTH], slots)?;
        let (jobs, steps) = schedule.longest(slots);
        let adding = if schedule.splits > 1 { schedule.sums() / SUMS_PER_CYCLE } else { 0 };
        Ok((jobs * (steps * step_cycles + end_cycles) + adding, [rows, columns], schedule))
    };
    let plans = WARPGROUP_TILES.into_iter().map(plan).collect::<Result<Vec<_>>>()?;
    let (_, tile, schedule) = plans.into_iter().min_by_key(|plan| plan.0).expect("there are tiles");
    let multiply = match tile {
        [128, 256] => on_warpgroups::<T, O, A, B, 128, 256, DEPTH, 4>,
        [128, 192] => on_warpgroups::<T, O, A, B, 128, 192, DEPTH, 3>,
        [128, 128] => on_warpgroups::<T, O, A, B, 128, 128, DEPTH, 2>,
        _ => on_warpgroups::<T, O, A, B, 64, 128, DEPTH, 2>,
    };
    with_splits::<f32>(schedule, epilogue, out, |epilogue, out| {
        multiply(schedule, [&a, &b], epilogue, out)
    })
}

fn on_warpgroups<
    T: tile::Operand<Sum = f32>,
    O: Float,
    A: Layout,
    B: Layout,
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const PARTS: usize,
>(
    schedule: Schedule,
    [a, b]: [&Operand<T>; 2],
    epilogue: &Epilogue,
    out: &mut Slice<u8>,
) -> Result<()> {
    let (dev, problem) = (a.elements.device(), schedule.problem);
    // More blocks would end no sooner, and want more of the cache.
    let (rounds, _) = schedule.longest(dev.limits().multiprocessors as usize);
    let grid = Grid::new(schedule.jobs.div_ceil(rounds as u32), by_warpgroups::threads(ROWS));
    let launch = |target: TargetArgs<O>| {
        multiply_by_warpgroups::<T, O, A, B, ROWS, COLUMNS, DEPTH, PARTS>(
            a.view()?,
            b.view()?,
            schedule,
            &epilogue.finish,
            target,
        )
        .launch(dev, grid.shared_bytes(by_warpgroups::shared_bytes(ROWS)))
    };
    let is_aligned =
        (out.address() as usize | (problem.columns * size_of::<O>())).is_multiple_of(PIECE_BYTES);
    if epilogue.plain == Some(O::TYPE.scalar()) && is_aligned {
        let shape = [schedule.splits as usize * problem.matrices(), problem.rows, problem.columns];
        let mut elements = out.cast_mut::<O>()?;
        return launch(TargetArgs {
            plain: Some((&mut elements.shaped_mut(&shape)?).into()),
            finished: None,
        });
    }
    launch(TargetArgs { plain: None, finished: Some(out) })
}
