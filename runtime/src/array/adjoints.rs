//! The derivative of each built-in step, as an expression.

use std::rc::Rc;

use super::gradient::Rule;
use super::node::{Kind, Node, Run};
use super::reductions::Axes;
use crate::prelude::*;
use crate::sort::axis::Axis;
use crate::sort::moves::tabulate;

/// These expressions last only as long as the call for a gradient, which borrows all their arrays.
type Term<T> = Expr<'static, T>;

pub fn sum_of<T: Num>(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
    (Term::<T>::of(a.clone()) + Term::of(b.clone())).node
}

/// What the adjoint of a node adds to that of one of its inputs.
pub fn pass_back<T: Num>(node: &Rc<Node>, adjoint: &Rc<Node>, number: usize) -> Rc<Node> {
    let (g, result) = (Term::<T>::of(adjoint.clone()), Term::<T>::of(node.clone()));
    let input = |number: usize| Term::<T>::of(node.inputs[number].clone());
    let stretch =
        |axes: &Axes, term: Term<T>| Term::<T>::of(axes.stretch(&term.node, &node.inputs[0].shape));
    if let Kind::View(runs) = &node.kind {
        return through_view(g, runs, &node.inputs[0].shape).node;
    }
    let term = match (&node.rule, number) {
        (Rule::Add, _) | (Rule::Sub | Rule::Rem, 0) => g,
        (Rule::Sub | Rule::Neg, _) => Term::from(T::ZERO) - g,
        (Rule::Mul, _) => unless_zero(&g, &g * input(1 - number)),
        (Rule::Div, 0) => unless_zero(&g, &g / input(1)),
        (Rule::Div, _) => unless_zero(&g, Term::from(T::ZERO) - &g * result / input(1)),
        (Rule::Rem, _) => unless_zero(&g, &g * ((result - input(0)) / input(1))),
        (Rule::Abs, _) => (g, input(0)).map(device_fn!(|g: T, x: T| -> T {
            if x > T::ZERO {
                g
            } else if x < T::ZERO {
                T::ZERO - g
            } else {
                T::ZERO
            }
        })),
        (Rule::Either, 0) => result.eq(input(0)).select(g, T::ZERO),
        (Rule::Either, _) => result.eq(input(0)).select(T::ZERO, g),
        (Rule::Select, 1) => Term::<bool>::of(node.inputs[0].clone()).select(g, T::ZERO),
        (Rule::Select, _) => Term::<bool>::of(node.inputs[0].clone()).select(T::ZERO, g),
        (Rule::Sum(axes), _) => stretch(axes, g),
        (Rule::Extreme(axes), _) => {
            let is_extreme = input(0).eq(stretch(axes, result));
            let ties = count(&is_extreme, axes).cast::<T>();
            is_extreme.select(stretch(axes, g / ties), T::ZERO)
        }
        // The product of all other elements, without dividing by zero.
        (Rule::Product(axes), _) => {
            let is_zero = input(0).eq(T::ZERO);
            let factors = is_zero.select(T::ONE, input(0));
            let others = stretch(axes, g * factors.along_axes(axes.clone()).product()) / factors;
            let zeros =
                Term::<usize>::of(axes.stretch(&count(&is_zero, axes).node, &others.node.shape));
            zeros.eq(is_zero.cast::<usize>()).select(others, T::ZERO)
        }
        (Rule::Flat | Rule::Unknown(_) | Rule::Custom(_), _) => {
            unreachable!("the caller follows these")
        }
    };
    term.node
}

/// An adjoint of zero stays zero where the slope is not finite, as a [`Dual`]'s derivative does. So
/// what a `select` did not choose adds no NaN.
fn unless_zero<T: Num>(adjoint: &Term<T>, term: Term<T>) -> Term<T> {
    (adjoint, term).map(device_fn!(|g: T, term: T| -> T { if g == T::ZERO { g } else { term } }))
}

fn count(tests: &Term<bool>, axes: &Axes) -> Term<usize> {
    tests.cast::<usize>().along_axes(axes.clone()).sum()
}

/// Sums over the axes that the view stretched, puts the rest back in their order, and fills in zeros
/// for the elements that it left out.
fn through_view<T: Num>(mut adjoint: Term<T>, runs: &[Run], input: &[usize]) -> Term<T> {
    let shape = adjoint.node.shape.clone();
    let source =
        |axis: usize| runs.iter().position(|run| run.along.is_some_and(|(along, _)| along == axis));
    let is_reduced: Rc<[bool]> =
        (0..shape.len()).map(|axis| source(axis).is_none() && shape[axis] != 1).collect();
    if is_reduced.contains(&true) {
        adjoint = adjoint.along_axes(Axes { is_reduced, stay: true }).sum();
    }
    let back = (0..shape.len()).map(|axis| source(axis).map_or(Run::FIRST, Run::along)).collect();
    let taken = runs.iter().map(|run| run.along.map_or(1, |(axis, _)| shape[axis])).collect();
    let mut node = adjoint.node.view(taken, back);
    for (axis, (&run, &extent)) in runs.iter().zip(input).enumerate() {
        let step = run.along.map_or(1, |(_, step)| step);
        if node.shape.get(axis).is_some_and(|&taken| taken != extent || step < 0) {
            node = spread::<T>(&node, axis, (run.start, step), extent);
        }
    }
    Term::of(node)
}

/// Puts index `i` of an axis at `start + step * i` among `len` zeros.
fn spread<T: Num>(
    node: &Rc<Node>,
    axis: usize,
    (start, step): (usize, isize),
    len: usize,
) -> Rc<Node> {
    let mut shape = node.shape.clone();
    shape[axis] = len;
    // SAFETY: the closure borrows nothing.
    unsafe {
        node.stage(shape, Rule::Flat, move |evaluation, node| {
            let input = &node.inputs[0];
            let (from, to) =
                (Axis::of(&input.shape, Some(axis))?, Axis::of(&node.shape, Some(axis))?);
            let (taken, mut spread) =
                (evaluation.elements::<T>(input)?, evaluation.dev.uninit(node.len())?);
            let element = device_fn!(move |at: usize| -> T {
                let (lane, index) = to.locate(at);
                let distance =
                    if step > 0 { index.checked_sub(start) } else { start.checked_sub(index) };
                match distance.filter(|distance| distance.is_multiple_of(step.unsigned_abs())) {
                    Some(distance) if distance / step.unsigned_abs() < from.len => {
                        taken[from.place(lane, distance / step.unsigned_abs())]
                    }
                    _ => T::ZERO,
                }
            });
            tabulate(&mut spread, element).map(|()| spread)
        })
    }
}
