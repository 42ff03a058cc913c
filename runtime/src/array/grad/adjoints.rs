//! The backward rule (vector-Jacobian product) of each built-in step, as an expression.

use std::rc::Rc;

use super::derivatives;
use super::{Adjoint, Rule};
use crate::array::graph::node::{AxisMap, Kind, Node};
use crate::array::ops::product::Product;
use crate::array::ops::reductions::Axes;
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::common::moves::tabulate;

/// These expressions last only as long as the call for a gradient, which borrows all their arrays.
type Term<T> = Expr<'static, T>;

pub fn sum_of<T: Num>(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
    (Term::<T>::of(a.clone()) + Term::of(b.clone())).node
}

/// What the adjoint of a node adds to that of one of its inputs. `T` is the adjoint's type.
pub fn backward<T: Float>(node: &Rc<Node>, adjoint: &Adjoint, number: usize) -> Rc<Node> {
    let g = Term::<T>::of(adjoint.node.clone());
    let result = || Term::<T>::of((adjoint.widen)(node));
    let input = |number: usize| Term::<T>::of((adjoint.widen)(&node.inputs[number]));
    let unreduce = |axes: &Axes, term: Term<T>| {
        Term::<T>::of(axes.unreduce(&term.node, &node.inputs[0].shape))
    };
    if let Kind::View(axis_maps) = &node.kind {
        return backward_view(g, axis_maps, &node.inputs[0].shape).node;
    }
    let term = match (&node.rule, number) {
        (Rule::Add, _) | (Rule::Sub | Rule::Rem, 0) => g,
        (Rule::Sub | Rule::Neg, _) => Term::from(T::ZERO) - g,
        (Rule::Mul, _) => (g, input(1 - number)).map(device_fn!(|g: T, other: T| -> T {
            if term_is_zero(g, other == T::ZERO) { T::ZERO } else { g * other }
        })),
        (Rule::Div, 0) => (g, input(1))
            .map(device_fn!(|g: T, b: T| -> T { if g == T::ZERO { T::ZERO } else { g / b } })),
        (Rule::Div, _) => (g, input(0), input(1)).map(device_fn!(|g: T, a: T, b: T| -> T {
            // Both have overflowed, so the term is indeterminate.
            if g.is_infinite() && b.is_infinite() && a != T::ZERO {
                T::NAN
            } else {
                derivatives::div(Dual::new(a, T::ZERO), Dual::new(b, g))
            }
        })),
        (Rule::Rem, _) => {
            (g, result() - input(0), input(1)).map(device_fn!(|g: T, taken: T, b: T| -> T {
                if term_is_zero(g, taken == T::ZERO) {
                    T::ZERO
                } else {
                    derivatives::mul_div(g, taken, b)
                }
            }))
        }
        (Rule::Abs, _) => {
            (g, input(0)).map(device_fn!(|g: T, x: T| -> T { derivatives::abs(Dual::new(x, g)) }))
        }
        (Rule::MinMax, 0) => is_same(result(), input(0)).select(g, T::ZERO),
        (Rule::MinMax, _) => is_same(result(), input(0)).select(T::ZERO, g),
        (Rule::Select, 1) => Term::<bool>::of(node.inputs[0].clone()).select(g, T::ZERO),
        (Rule::Select, _) => Term::<bool>::of(node.inputs[0].clone()).select(T::ZERO, g),
        (Rule::Reshape, _) => g.reshape(&node.inputs[0].shape),
        (&Rule::Concatenate(axis), _) => {
            let extents = node.inputs.iter().map(|input| input.shape[axis]);
            let start: usize = extents.take(number).sum();
            g.slice_axis(axis, start..start + node.inputs[number].shape[axis], 1)
        }
        (Rule::Sum(axes), _) => unreduce(axes, g),
        (Rule::Extreme(axes), _) => {
            let is_extreme = is_same(input(0), unreduce(axes, result()));
            let ties = is_extreme.cast::<usize>().along_axes(axes.clone()).sum().cast::<T>();
            is_extreme.select(unreduce(axes, g / ties), T::ZERO)
        }
        (Rule::Product(axes), _) => {
            let all = Term::<Product>::of(axes.unreduce(node, &node.inputs[0].shape));
            let term = device_fn!(|g: T, all: Product, own: Product| -> T {
                let others = all.without(own);
                if term_is_zero(g, others.is_zero()) {
                    T::ZERO
                } else {
                    T::cast_from(others.times(Product::of(g.cast())).value())
                }
            });
            (unreduce(axes, g), all, Term::<Product>::of(node.inputs[0].clone())).map(term)
        }
        (Rule::Zero | Rule::View | Rule::Captures(_) | Rule::Unknown(_) | Rule::Custom(_), _) => {
            unreachable!("these are views, or the caller follows them")
        }
    };
    term.node
}

/// An adjoint of zero stays zero where the partial derivative is not finite, so the side that a
/// `select` did not choose adds no NaN. An infinite adjoint times a partial derivative of zero is zero too,
/// as in the square root of a masked element.
#[device]
pub fn term_is_zero<T: Float>(adjoint: T, partial_is_zero: bool) -> bool {
    adjoint == T::ZERO || partial_is_zero && adjoint.is_infinite()
}

fn is_same<T: Float>(a: Term<T>, b: Term<T>) -> Term<bool> {
    (a, b).map(device_fn!(|a: T, b: T| -> bool { a == b || a.is_nan() && b.is_nan() }))
}

/// Sums over the axes that the view broadcast, puts the rest back in their order, and fills in zeros
/// for the elements that it left out.
fn backward_view<T: Num>(mut adjoint: Term<T>, axis_maps: &[AxisMap], input: &[usize]) -> Term<T> {
    let shape = adjoint.node.shape.clone();
    let source = |axis: usize| {
        axis_maps.iter().position(|axis_map| axis_map.along.is_some_and(|(along, _)| along == axis))
    };
    let is_reduced: Rc<[bool]> =
        (0..shape.len()).map(|axis| source(axis).is_none() && shape[axis] != 1).collect();
    if is_reduced.contains(&true) {
        adjoint = adjoint.along_axes(Axes { is_reduced, keep: true }).sum();
    }
    let back =
        (0..shape.len()).map(|axis| source(axis).map_or(AxisMap::FIRST, AxisMap::along)).collect();
    let taken = axis_maps
        .iter()
        .map(|axis_map| axis_map.along.map_or(1, |(axis, _)| shape[axis]))
        .collect();
    let mut node = adjoint.node.view(taken, back);
    for (axis, (&axis_map, &extent)) in axis_maps.iter().zip(input).enumerate() {
        let step = axis_map.along.map_or(1, |(_, step)| step);
        if node.shape.get(axis).is_some_and(|&taken| taken != extent || step < 0) {
            node = scatter::<T>(&node, axis, (axis_map.start, step), extent);
        }
    }
    Term::of(node)
}

/// Puts index `i` of an axis at `start + step * i` among `len` zeros.
fn scatter<T: Num>(
    node: &Rc<Node>,
    axis: usize,
    (start, step): (usize, isize),
    len: usize,
) -> Rc<Node> {
    let mut shape = node.shape.clone();
    shape[axis] = len;
    Node::stage(vec![node.clone()], shape, Rule::Zero, move |evaluation, node| {
        let input = &node.inputs[0];
        let (from, to) = (Axis::of(&input.shape, Some(axis))?, Axis::of(&node.shape, Some(axis))?);
        let (taken, mut out) =
            (evaluation.elements::<T>(input)?, evaluation.dev.uninit(node.len())?);
        let element = device_fn!(move |at: usize| -> T {
            let (segment, index) = to.locate(at);
            let distance =
                if step > 0 { index.checked_sub(start) } else { start.checked_sub(index) };
            match distance.filter(|distance| distance.is_multiple_of(step.unsigned_abs())) {
                Some(distance) if distance / step.unsigned_abs() < from.len => {
                    taken[from.place(segment, distance / step.unsigned_abs())]
                }
                _ => T::ZERO,
            }
        });
        tabulate(&mut out, element).map(|()| out)
    })
}
