//! A kernel of your own, with its backward pass: softmax, logarithm and the pick of the target, fused.

use pyo3::prelude::*;
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;
use warpsmith::{Element, Error, Result, Tensor, Zeroable};

use crate::call::{Capsule, call};
use crate::exported::Exported;

const THREADS: usize = 256;

/// A row's greatest logit, and the logarithm of the sum of exponentials once that is taken out. Added
/// together, a large one would round the other away. The whole block makes the call.
#[device]
fn most_and_log_sum<S: Float>(classes: usize, logit: impl Fn(usize) -> S) -> (S, S) {
    let own_most = block::stride(classes).fold(S::NEG_INFINITY, |most, i| most.max(logit(i)));
    let most = block::reduce(own_most, |a, b| a.max(b));
    let own_sum = block::stride(classes).fold(S::ZERO, |sum, i| sum + (logit(i) - most).exp());
    (most, block::reduce(own_sum, |a, b| a + b).ln())
}

/// A block for each row, which sums in type `S`.
#[kernel(threads = THREADS)]
fn forward<T: Float, S: Float>(
    logits: NdSlice<'_, T, 2>,
    targets: NdSlice<'_, i64, 1>,
    losses: &mut [T],
) {
    let (row, classes) = (block::id(), logits.shape()[1]);
    let (target, logit) = (targets[[row]], |class: usize| logits[[row, class]].cast::<S>());
    assert!(
        (0..classes as i64).contains(&target),
        "the target of row {row} is {target}, and there are {classes} classes"
    );
    let (most, log_sum) = most_and_log_sum(classes, logit);
    if thread::rank() == 0 {
        losses[row] = (most - logit(target as usize) + log_sum).cast();
    }
}

/// A block for each row. No target can make it panic.
#[kernel(threads = THREADS)]
fn backward<T: Float, S: Float>(
    logits: NdSlice<'_, T, 2>,
    targets: NdSlice<'_, i64, 1>,
    of_losses: NdSlice<'_, T, 1>,
    mut of_logits: NdSliceMut<'_, T, 2>,
) {
    let (row, classes) = (block::id(), logits.shape()[1]);
    let (target, logit) = (targets[[row]], |class: usize| logits[[row, class]].cast::<S>());
    let ((most, log_sum), scale) = (most_and_log_sum(classes, logit), of_losses[[row]].cast::<S>());
    for class in block::stride(classes) {
        let chance = (logit(class) - most - log_sum).exp();
        let wanted = if class as i64 == target { S::ONE } else { S::ZERO };
        of_logits[[row, class]] = ((chance - wanted) * scale).cast();
    }
}

/// Calls `$run` with the type of the logits, and that in which they are summed.
macro_rules! by_type {
    ($logits:expr, $run:ident($($argument:expr),*)) => {
        match $logits.element_type() {
            "f16" => $run::<f16, f32>($($argument),*),
            "bf16" => $run::<bf16, f32>($($argument),*),
            "f64" => $run::<f64, f64>($($argument),*),
            _ => $run::<f32, f32>($($argument),*),
        }
    };
}

/// Writes each row's loss. Unless it `waits`, a panic is raised by a later call.
#[pyfunction]
pub fn cross_entropy(
    stream: Option<u64>,
    logits: Capsule<'_>,
    targets: Capsule<'_>,
    losses: Capsule<'_>,
    waits: bool,
) -> PyResult<()> {
    fn run<T: Element + Float, S: Float>(tensors: [Tensor<'_>; 3]) -> Result<()> {
        let [logits, targets, mut losses] = tensors;
        launch_forward::<T, S>(&logits, &targets, &mut *losses.array_mut()?)
    }
    call(stream, [logits, targets, losses], |dev, tensors| {
        by_type!(tensors[0], run(tensors))?;
        // The caller's own next step would know nothing of a panic, and read what was never written.
        if waits && !dev.is_captured() { dev.sync() } else { Ok(()) }
    })
}

/// The losses in an array of Warpsmith's own, which any library can take.
#[pyfunction]
pub fn new_cross_entropy(logits: Capsule<'_>, targets: Capsule<'_>) -> PyResult<Exported> {
    fn run<T: Element + Float + Zeroable, S: Float>(
        [logits, targets]: [Tensor<'_>; 2],
    ) -> Result<Exported> {
        let (dev, rows) = (logits.device(), rows(&logits, &[&targets])?);
        let mut losses = dev.zeros::<T>(rows)?.reshape(&[rows])?;
        launch_forward::<T, S>(&logits, &targets, &mut losses)?;
        Ok(Exported(losses.into()))
    }
    call(None, [logits, targets], |_, tensors| by_type!(tensors[0], run(tensors)))
}

/// Given the gradient of the losses, writes that of the logits.
#[pyfunction]
pub fn cross_entropy_backward(
    stream: Option<u64>,
    logits: Capsule<'_>,
    targets: Capsule<'_>,
    of_losses: Capsule<'_>,
    of_logits: Capsule<'_>,
) -> PyResult<()> {
    fn run<T: Element + Float, S: Float>(tensors: [Tensor<'_>; 4]) -> Result<()> {
        let [logits, targets, of_losses, mut of_logits] = tensors;
        let grid = Grid::new(rows(&logits, &[&targets, &of_losses])?, THREADS);
        backward::<T, S>(
            logits.strided()?.view(),
            targets.strided()?.view(),
            of_losses.strided()?.view(),
            &mut of_logits.array_mut()?,
        )
        .launch(logits.device(), grid)
    }
    let capsules = [logits, targets, of_losses, of_logits];
    call(stream, capsules, |_, tensors| by_type!(tensors[0], run(tensors)))
}

fn launch_forward<T: Element + Float, S: Float>(
    logits: &Tensor<'_>,
    targets: &Tensor<'_>,
    losses: &mut Slice<T>,
) -> Result<()> {
    let grid = Grid::new(rows(logits, &[targets])?, THREADS);
    forward::<T, S>(logits.strided()?.view(), targets.strided()?.view(), losses)
        .launch(logits.device(), grid)
}

/// Checks that the logits are a matrix, and that the others have an element for each of its rows.
fn rows(logits: &Tensor<'_>, others: &[&Tensor<'_>]) -> Result<usize> {
    let &[rows, _] = logits.shape() else {
        let problem = format!("the logits need two axes, and have shape {:?}", logits.shape());
        return Err(Error::Array { problem });
    };
    match others.iter().find(|other| other.shape() != [rows]) {
        Some(other) => {
            Err(Error::ShapeMismatch { expected: vec![rows], found: other.shape().into() })
        }
        None => Ok(rows),
    }
}
