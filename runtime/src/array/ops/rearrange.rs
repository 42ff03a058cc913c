//! Reshaping and joining expressions.

use std::rc::Rc;

use crate::array::eval::Evaluation;
use crate::array::grad::Rule;
use crate::array::graph::node::{Node, element_count};
use crate::prelude::*;
use crate::{Error, Result};

impl<'a, T: DeviceData> Expr<'a, T> {
    /// The same elements, in row-major order, in another shape. Unless they are in memory in that order, as an
    /// array's and a reduction's are, they are stored first.
    pub fn reshape(&self, shape: &[usize]) -> Self {
        Self::of(self.node.and_then(|node| {
            if element_count(shape) != Some(node.len()) {
                return Err(Error::Reshape { len: node.len(), shape: shape.to_vec() });
            }
            Ok(node.reshape::<T>(shape))
        }))
    }

    /// The parts, one after the other along an axis. Their shapes may differ only there.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let x = Device::auto()?.upload(&[1, 2])?.reshape(&[2, 1])?;
    /// let joined = Expr::concatenate(1, [Expr::from(&x), &x * 10]).eval()?;
    /// assert_eq!(joined.to_string(), "[[ 1, 10],\n [ 2, 20]]");
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn concatenate(axis: usize, parts: impl IntoIterator<Item: Into<Self>>) -> Self {
        let parts = Vec::from_iter(parts.into_iter().map(|part| part.into().node));
        Self::of(match joined_shape(&parts, axis) {
            Ok(shape) => {
                Node::stage(parts, shape, Rule::Concatenate(axis), move |evaluation, node| {
                    join::<T>(evaluation, node, axis)
                })
            }
            Err(error) => Node::failed(error),
        })
    }
}

fn joined_shape(parts: &[Rc<Node>], axis: usize) -> Result<Vec<usize>> {
    parts.iter().try_for_each(|part| part.check())?;
    let refuse = |problem| Error::Array { problem };
    let first = parts.first().ok_or_else(|| refuse("there is nothing to concatenate".into()))?;
    first.extent(axis)?;
    let mut shape = first.shape.clone();
    for part in &parts[1..] {
        let differs = |other: usize| other != axis && part.shape[other] != shape[other];
        if part.shape.len() != shape.len() || (0..shape.len()).any(differs) {
            return Err(refuse(format!(
                "cannot concatenate shapes {:?} and {:?} along axis {axis}",
                first.shape, part.shape
            )));
        }
        shape[axis] =
            shape[axis].checked_add(part.shape[axis]).ok_or_else(|| Error::uncountable(&shape))?;
    }
    Ok(shape)
}

fn join<T: DeviceData>(evaluation: &Evaluation, node: &Node, axis: usize) -> Result<Buffer<T>> {
    let whole = Expr::<usize>::of(Node::indices(node.shape.clone()));
    let (mut joined, mut start) = (evaluation.dev.uninit(node.len())?, 0);
    for part in &node.inputs {
        let end = start + part.shape[axis];
        evaluation.write_view(part, &whole.slice_axis(axis, start..end, 1).node, &mut joined)?;
        start = end;
    }
    Ok(joined)
}
