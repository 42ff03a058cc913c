//! Matrix products.
//!
//! This file makes a product's node and its gradient. [`dispatch`] picks one of four kernels for its [`operands`], and
//! cuts it into the jobs of a [`schedule`]. Each kernel hands its sums to the [`output`].

#![allow(clippy::needless_range_loop, reason = "counted loops unroll into registers")]

mod by_blocks;
mod by_threads;
mod by_warpgroups;
mod by_warps;
mod dispatch;
mod operands;
mod output;
mod schedule;
mod tuning;
mod zero_terms;

use std::rc::Rc;

use half::{bf16, f16};

use super::eval::Evaluation;
use super::eval::epilogue::{Epilogue, Product};
use super::eval::load::VECTOR_LEN;
use super::grad::{Adjoint, Rule};
use super::graph::expr::operand_methods;
use super::graph::node::{Fusion, Kind, Node, StageFn, common_shape};
use super::numbers::{is_double, is_f16, is_half};
use super::ops::reductions::Axes;
use crate::host::Part;
use crate::prelude::*;
use crate::{Error, Result};

operand_methods! {
    impl<'a, T: Float> T {
        /// The matrix product, as NumPy's `matmul`: of the last two axes, with the others broadcast. A vector is a row on
        /// the left and a column on the right. Views such as a transpose are read in place.
        ///
        /// `f16` and `bf16` are multiplied on tensor cores, added as `f32` and rounded once. `f32` and `f64` keep
        /// all their bits. The same device gives the same bits on every run.
        ///
        /// ```
        /// use warpsmith::prelude::*;
        ///
        /// let x = Device::auto()?.upload(&[1.0f32, 2.0, 3.0, 4.0])?.reshape(&[2, 2])?;
        /// let y = (x.matmul(x.transpose()) - 6.0).maximum(0.0).eval()?; // one kernel
        /// assert_eq!(y.to_vec()?, [0.0, 5.0, 5.0, 19.0]);
        /// # warpsmith::Result::<()>::Ok(())
        /// ```
        fn matmul(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let matrices = if const { is_double::<T>() } {
                Full::<f64>::matrices
            } else if const { !is_half::<T>() } {
                Full::<f32>::matrices
            } else if const { is_f16::<T>() } {
                Halves::<f16, f16>::matrices
            } else {
                Halves::<bf16, bf16>::matrices
            };
            Expr::of(multiply(&self.node, &other.into().node, matrices))
        }
    }
}

operand_methods! {
    impl<'a> f32 {
        /// A [`matmul`](Expr::matmul) on tensor cores, for which the factors may be rounded to [`Tf32`](crate::tile::Tf32).
        fn matmul_tf32(&self, other: impl Into<Expr<'a, f32>>) -> Expr<'a, f32> {
            Expr::of(multiply(&self.node, &other.into().node, Rounded::matrices))
        }
    }
}

fn multiply(
    a: &Rc<Node>,
    b: &Rc<Node>,
    matrices: fn(&Rc<Node>, &Rc<Node>) -> Rc<Node>,
) -> Rc<Node> {
    a.and_then(|a| {
        b.check()?;
        let refusal = |why: &str| {
            let problem = format!("cannot multiply shapes {:?} and {:?}: {why}", a.shape, b.shape);
            Err(Error::Array { problem })
        };
        let as_matrix = |node: &Rc<Node>, axis| match node.shape.len() {
            1 => Term::<f32>::of(node.clone()).insert_axis(axis).node,
            _ => node.clone(),
        };
        let (left, right) = (as_matrix(a, 0), as_matrix(b, 1));
        let (Some((left_batch, [_, columns])), Some((right_batch, [rows, _]))) =
            (left.shape.split_last_chunk(), right.shape.split_last_chunk())
        else {
            return refusal("a scalar is no matrix; use `*`");
        };
        if columns != rows {
            return refusal(&format!("the left has {columns} columns, and the right {rows} rows"));
        }
        let Ok(batch) = common_shape(left_batch, right_batch) else {
            return refusal("the axes before the last two do not broadcast together");
        };
        let mut product = Term::<f32>::of(matrices(&left, &right));
        for (operand, axis) in [(b, batch.len() + 1), (a, batch.len())] {
            if operand.shape.len() == 1 {
                product = product.index_axis(axis, 0);
            }
        }
        Ok(product.node)
    })
}

/// These last only as long as the expression that borrows their arrays. For a view, any `T` will do.
type Term<T> = Expr<'static, T>;

/// What is multiplied, and how.
trait Precision: 'static {
    type Factor: Float;
    type Sum: Float;
    type Result: Float;

    fn run(
        evaluation: &Evaluation,
        node: &Node,
        epilogue: &Epilogue,
        out: &mut Slice<u8>,
    ) -> Result<()>;

    /// The product of an adjoint and a factor, in either order, as an adjoint.
    fn backward(a: &Rc<Node>, b: &Rc<Node>, adjoint_is_left: bool) -> Rc<Node>;

    /// The shapes fit.
    fn matrices(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
        Self::product(a, b, None)
    }

    /// For a gradient, `adjoint_is_left` says which side that is. Such a product is always stored.
    fn product(a: &Rc<Node>, b: &Rc<Node>, adjoint_is_left: Option<bool>) -> Rc<Node> {
        let (rows, columns) = (a.shape.len() - 2, b.shape.len() - 1);
        let batch = common_shape(&a.shape[..rows], &b.shape[..columns - 1]).expect("they fit");
        let shape = [&batch[..], &[a.shape[rows], b.shape[columns]]].concat();
        let stored = |node: &Rc<Node>| match node.viewed().kind {
            Kind::Array(..) | Kind::Stage(..) => node.clone(),
            _ => node.contiguous::<Self::Factor>(),
        };
        let store: Box<StageFn> = Box::new(move |evaluation, node| {
            let mut out = evaluation.dev.uninit::<Self::Result>(node.len())?;
            evaluation.write_product(node, node, Self::Result::TYPE, &mut out.cast_mut()?)?;
            if let Some(is_left) = adjoint_is_left {
                dispatch::drop_zero_terms::<Self::Factor, _>(evaluation, node, is_left, &mut out)?;
            }
            Ok(Box::new(out))
        });
        let product = Product { round: rounding::<Self::Sum, Self::Result>(), run: Self::run };
        let kind = Kind::Stage(store, Fusion::Product(product));
        Node::new(shape, vec![stored(a), stored(b)], kind, Rule::Custom(gradient::<Self>))
    }
}

fn rounding<S: Float, T: Float>() -> Part {
    Part::new(device_fn!(|sums: [S; VECTOR_LEN]| -> [T; VECTOR_LEN] { sums.map(|sum| sum.cast()) }))
}

struct Full<T>(T);
/// It gives `R`s.
struct Halves<T, R>(T, R);
struct Rounded;

macro_rules! precisions {
    ($(impl[$($generics:tt)*] $name:ty: $Factor:ty, $Sum:ty, $Result:ty, $run:expr, |$a:ident, $b:ident, $is_left:ident| $backward:expr;)*) => {$(
        impl<$($generics)*> Precision for $name {
            type Factor = $Factor;
            type Sum = $Sum;
            type Result = $Result;

            fn run(evaluation: &Evaluation, node: &Node, epilogue: &Epilogue, out: &mut Slice<u8>) -> Result<()> {
                $run(evaluation, node, epilogue, out)
            }

            fn backward($a: &Rc<Node>, $b: &Rc<Node>, $is_left: bool) -> Rc<Node> {
                $backward
            }
        }
    )*};
}
precisions! {
    impl[T: Float] Full<T>: T, T, T, dispatch::full::<T>, |a, b, is_left| Self::product(a, b, Some(is_left));
    impl[] Rounded: f32, f32, f32, dispatch::rounded, |a, b, is_left| Self::product(a, b, Some(is_left));
    // An adjoint is an `f32`. As an `f16` it could underflow.
    impl[R: Float] Halves<f16, R>: f16, f32, R, dispatch::halves::<f16>, |a, b, is_left| {
        let widened = |factor: &Rc<Node>| Term::<f16>::of(factor.clone()).cast::<f32>().node;
        let (a, b) = if is_left { (a.clone(), widened(b)) } else { (widened(a), b.clone()) };
        Rounded::product(&a, &b, Some(is_left))
    };
    impl[R: Float] Halves<bf16, R>: bf16, f32, R, dispatch::halves::<bf16>, |a, b, is_left| {
        let rounded = |adjoint: &Rc<Node>| Term::<f32>::of(adjoint.clone()).cast::<bf16>().node;
        let (a, b) = if is_left { (rounded(a), b.clone()) } else { (a.clone(), rounded(b)) };
        Halves::<bf16, f32>::product(&a, &b, Some(is_left))
    };
}

fn gradient<P: Precision + ?Sized>(node: &Rc<Node>, adjoint: &Adjoint, number: usize) -> Adjoint {
    if adjoint.node.check().is_err() {
        return adjoint.clone();
    }
    let (own, other, g) = (&node.inputs[number].shape, &node.inputs[1 - number], &adjoint.node);
    let is_one_matrix = own.iter().rev().skip(2).all(|&extent| extent == 1);
    let terms = match number {
        0 => P::backward(g, &transposed(other), true),
        // One matrix of weights for a whole batch: the product sums over that too.
        _ if is_one_matrix && other.shape.len() > 2 => {
            let as_rows = |shape: &[usize]| {
                [shape[..shape.len() - 1].iter().product(), shape[shape.len() - 1]]
            };
            let a = other.reshape::<P::Factor>(&as_rows(&other.shape));
            P::backward(&transposed(&a), &g.reshape::<P::Sum>(&as_rows(&g.shape)), false)
        }
        _ => P::backward(&transposed(other), g, false),
    };
    // Each matrix gets the terms of all the products that it was broadcast to.
    let is_broadcast = |(from_end, &extent): (usize, &usize)| {
        extent != own.iter().rev().nth(from_end).copied().unwrap_or(1)
    };
    let mut is_reduced = Vec::from_iter(terms.shape.iter().rev().enumerate().map(is_broadcast));
    is_reduced.reverse();
    let mut total = Term::<P::Sum>::of(terms);
    if is_reduced.contains(&true) {
        total = total.along_axes(Axes { is_reduced: is_reduced.into(), keep: true }).sum();
    }
    adjoint.with(total.reshape(own).node)
}

/// With its last two axes swapped.
fn transposed(node: &Rc<Node>) -> Rc<Node> {
    let rank = node.shape.len();
    let axes = Vec::from_iter((0..rank - 2).chain([rank - 1, rank - 2]));
    Term::<f32>::of(node.clone()).permute(&axes).node
}
