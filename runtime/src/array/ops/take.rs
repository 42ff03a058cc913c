//! The elements at some indices of an axis, and the gradient of that.

use std::rc::Rc;

use crate::array::eval::Evaluation;
use crate::array::grad::Rule;
use crate::array::graph::expr::operand_methods;
use crate::array::graph::node::Node;
use crate::array::numbers::is_double;
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::common::moves::tabulate;
use crate::{Error, Result};

operand_methods! {
    impl<'a, T: DeviceData> T {
        /// The entries at these indices of one axis, as NumPy's `take` gives them: the indices' shape takes the place
        /// of that axis. An index that is out of range is a panic at this call's line.
        ///
        /// ```
        /// use warpsmith::prelude::*;
        ///
        /// let dev = Device::auto()?;
        /// let embeddings = dev.upload(&[0.0f32, 0.5, 1.0, 1.5, 2.0, 2.5])?.reshape(&[3, 2])?;
        /// let tokens = dev.upload(&[2u32, 0, 2])?;
        /// assert_eq!(embeddings.take(0, &tokens).eval()?.to_vec()?, [2.0, 2.5, 0.0, 0.5, 2.0, 2.5]);
        /// let gradient = embeddings.take(0, &tokens).sum().grad(&embeddings)?;
        /// assert_eq!(gradient.to_vec()?, [1.0, 1.0, 0.0, 0.0, 2.0, 2.0]);
        /// # warpsmith::Result::<()>::Ok(())
        /// ```
        fn take[I: IndexType](&self, axis: usize, indices: impl Into<Expr<'a, I>>) -> Expr<'a, T> {
            let len = self.node.shape.get(axis).copied().unwrap_or(0);
            let indices = checked(&indices.into(), axis, len);
            Expr::of(self.node.and_then(|node| {
                let (from, taken) = (Axis::of(&node.shape, Some(axis))?, indices.shape()?);
                let shape = [&node.shape[..axis], taken, &node.shape[axis + 1..]].concat();
                Ok(gather::<T>(node, from, &indices.node).reshape::<T>(&shape))
            }))
        }

        /// For each segment along an axis, the elements at its own indices, as NumPy's `take_along_axis` gives them.
        /// That applies an `argsort`, or picks each row's label. `indices` has this rank, and is broadcast on the
        /// other axes.
        fn take_along[I: IndexType](&self, axis: usize, indices: impl Into<Expr<'a, I>>) -> Expr<'a, T> {
            let len = self.node.shape.get(axis).copied().unwrap_or(0);
            let indices = checked(&indices.into(), axis, len);
            Expr::of(self.node.and_then(|node| {
                let (from, mut shape) = (Axis::of(&node.shape, Some(axis))?, node.shape.clone());
                let given = indices.shape()?;
                if given.len() != shape.len() {
                    let problem = format!("cannot take along shape {shape:?} with indices of shape {given:?}");
                    return Err(Error::Array { problem });
                }
                shape[axis] = given[axis];
                let to = Axis { len: given[axis], ..from };
                let place = device_fn!(move |index: usize, at: usize| from.place(to.locate(at).0, index));
                let inputs = [&indices.node.broadcast(&shape), &Node::indices(shape.clone())];
                let places = Expr::<usize>::step(place, &inputs, Rule::Zero);
                Ok(gather::<T>(node, Axis::of(&[node.len()], None)?, &places.node).reshape::<T>(&shape))
            }))
        }
    }
}

#[track_caller]
fn checked<'a, I: IndexType>(indices: &Expr<'a, I>, axis: usize, len: usize) -> Expr<'a, usize> {
    let check = device_fn!(move |index: I| -> usize {
        assert!(
            index.cast::<usize>() < len,
            "index {index} is out of range for axis {axis}, of extent {len}"
        );
        index.cast()
    });
    Expr::step(check, &[&indices.node], Rule::Zero)
}

/// A node of rank 3, with the entries at these `places` on its middle axis.
fn gather<T: DeviceData>(input: &Rc<Node>, from: Axis, places: &Rc<Node>) -> Rc<Node> {
    let input = input.reshape::<T>(&[from.outer, from.len, from.inner]).contiguous::<T>();
    let rule = Rule::Custom(|node, adjoint, _| {
        let (inputs, shape) = (&node.inputs, node.inputs[0].shape.clone());
        adjoint.with(if const { is_double::<T>() } {
            scatter_add::<f64>(&adjoint.node, &inputs[1], shape)
        } else {
            scatter_add::<f32>(&adjoint.node, &inputs[1], shape)
        })
    });
    let to = Axis { len: places.len(), ..from };
    let (inputs, shape) =
        (vec![input, places.contiguous::<usize>()], vec![to.outer, to.len, to.inner]);
    Node::stage(inputs, shape, rule, move |evaluation, node| {
        let elements = evaluation.slice::<T>(&node.inputs[0]);
        let places = evaluation.slice::<usize>(&node.inputs[1]);
        let element = device_fn!(move |at: usize| -> T {
            let (segment, position) = to.locate(at);
            elements[from.place(segment, places[position])]
        });
        elements.result(node.len(), |taken| tabulate(taken, element))
    })
}

/// The gradient of a [`gather`] from this shape.
fn scatter_add<T: Float>(adjoint: &Rc<Node>, places: &Rc<Node>, shape: Vec<usize>) -> Rc<Node> {
    Node::stage(
        vec![adjoint.contiguous::<T>(), places.clone()],
        shape,
        Rule::Zero,
        sum_by_place::<T>,
    )
}

/// Atomics would add in another order on each run, so the terms are sorted by their place instead.
///
/// A place can have all of them. So whole batches of one place's terms are summed first, and no thread adds more
/// than three times the square root of their number.
fn sum_by_place<T: Float>(evaluation: &Evaluation, node: &Node) -> Result<Buffer<T>> {
    let (from, to) = (Axis::of(&node.inputs[0].shape, Some(1))?, Axis::of(&node.shape, Some(1))?);
    let terms = evaluation.slice::<T>(&node.inputs[0]);
    let mut places = evaluation.slice::<usize>(&node.inputs[1]).to_buffer()?;
    let order = places.sort_and_argsort()?;
    let all_places =
        places.result(to.len + 1, |all| tabulate(all, device_fn!(|place: usize| place)))?;
    let starts = places.searchsorted(&all_places, Side::Left)?;

    let sum = device_fn!(move |segment: usize, start: usize, end: usize| -> T {
        (start..end).fold(T::ZERO, |sum, rank| sum + terms[from.place(segment, order[rank])])
    });
    let batch = from.len.isqrt().max(1);
    let batches = Axis { len: from.len / batch, ..from };
    let batch_sum = device_fn!(move |at: usize| -> T {
        let (segment, number) = batches.locate(at);
        let (start, end) = (number * batch, (number + 1) * batch);
        if places[start] == places[end - 1] { sum(segment, start, end) } else { T::ZERO }
    });
    let sums =
        terms.result(from.outer * batches.len * from.inner, |sums| tabulate(sums, batch_sum))?;
    let total = device_fn!(move |at: usize| -> T {
        let (segment, place) = to.locate(at);
        let (start, end) = (starts[place], starts[place + 1]);
        if end - start < 2 * batch {
            return sum(segment, start, end);
        }
        let (first, last) = (start.div_ceil(batch), end / batch);
        let whole = (first..last)
            .fold(T::ZERO, |total, number| total + sums[batches.place(segment, number)]);
        sum(segment, start, first * batch) + whole + sum(segment, last * batch, end)
    });
    terms.result(node.len(), |totals| tabulate(totals, total))
}
