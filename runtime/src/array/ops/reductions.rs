//! Reductions of an expression, whole or along some axes.

use std::rc::Rc;

use super::product::Product;
use crate::Error;
use crate::array::eval::reduce::{Monoid, reduce_axes};
use crate::array::grad::Rule;
use crate::array::graph::expr::{caller, operand_methods};
use crate::array::graph::node::{AxisMap, Node};
use crate::array::numbers::{is_float, is_half};
use crate::host::memory::lineage::captured_arrays;
use crate::prelude::*;

/// An expression with the axes to reduce it along, from [`Expr::along`].
///
/// A reduction gives the same bits on every run. It leaves out those axes, unless
/// [`keep_axes`](Self::keep_axes) says otherwise.
#[derive(Clone, Debug)]
#[must_use = "choose a reduction, such as `.sum()`"]
pub struct Along<'a, T> {
    input: Expr<'a, T>,
    axes: Axes,
}

/// Which axes of a shape are reduced, and whether they are kept with an extent of 1.
#[derive(Clone, Debug)]
pub struct Axes {
    pub is_reduced: Rc<[bool]>,
    pub keep: bool,
}

impl Axes {
    fn result_shape(&self, input: &[usize]) -> Vec<usize> {
        let extent = |(&extent, &reduced): (&usize, &bool)| {
            if reduced { self.keep.then_some(1) } else { Some(extent) }
        };
        input.iter().zip(&*self.is_reduced).filter_map(extent).collect()
    }

    /// Broadcasts a result along the reduced axes, back to the shape of the input.
    pub fn unreduce(&self, result: &Rc<Node>, input: &[usize]) -> Rc<Node> {
        let axis_map = |(axis, &reduced): (usize, &bool)| {
            if reduced { self.keep.then_some(AxisMap::FIRST) } else { Some(AxisMap::along(axis)) }
        };
        result
            .view(input.to_vec(), self.is_reduced.iter().enumerate().filter_map(axis_map).collect())
    }
}

operand_methods! {
    impl<'a, T: DeviceData> T {
        /// Chooses the axes of a reduction: `x.along(&[0]).sum()` adds up a matrix's rows.
        fn along(&self, axes: &[usize]) -> Along<'a, T> {
            let mut is_reduced = vec![false; self.node.shape.len()];
            let input = self.node.and_then(|node| {
                for &axis in axes {
                    node.extent(axis)?;
                    if std::mem::replace(&mut is_reduced[axis], true) {
                        return Err(Error::Array { problem: format!("axis {axis} is named twice in {axes:?}") });
                    }
                }
                Ok(node.clone())
            });
            Along { input: Expr::of(input), axes: Axes { is_reduced: is_reduced.into(), keep: false } }
        }

        /// [`Along::fold`] of all the elements.
        fn fold(&self, identity: T, op: impl DeviceFn<fn(T, T) -> T> + 'a) -> Expr<'a, T> {
            self.whole().fold(identity, op)
        }
    }
}

macro_rules! whole_reductions {
    (impl<$($T:ident: $bound:path)?> $element:ty { $($name:ident -> $result:ty),* }) => {
        operand_methods! {
            impl<'a $(, $T: $bound)?> $element {$(
                #[doc = concat!("[`Along::", stringify!($name), "`] of all the elements, with rank 0.")]
                fn $name(&self) -> Expr<'a, $result> {
                    self.whole().$name()
                }
            )*}
        }
    };
}
whole_reductions!(impl<T: Num> T { sum -> T, product -> T, min -> T, max -> T, argmin -> usize, argmax -> usize });
whole_reductions!(impl<T: Float> T { mean -> T });
whole_reductions!(impl<> bool { any -> bool, all -> bool });

impl<'a, T: DeviceData> Expr<'a, T> {
    fn whole(&self) -> Along<'a, T> {
        self.along_axes(Axes { is_reduced: vec![true; self.node.shape.len()].into(), keep: false })
    }

    pub(in crate::array) fn along_axes(&self, axes: Axes) -> Along<'a, T> {
        Along { input: self.clone(), axes }
    }
}

impl<'a, T: DeviceData> Along<'a, T> {
    /// Keeps the reduced axes with an extent of 1, so that the result broadcasts against the input.
    pub fn keep_axes(mut self) -> Self {
        self.axes.keep = true;
        self
    }

    /// Combines the elements with an operator, which must be associative and commutative. It is given
    /// its `identity` any number of times.
    pub fn fold(&self, identity: T, op: impl DeviceFn<fn(T, T) -> T> + 'a) -> Expr<'a, T> {
        let monoid = Monoid { identity, op, blamed: None };
        let folded = self.stage(monoid, Rule::Unknown("`fold`"));
        Expr::of(folded.node.capturing(captured_arrays(&op)))
    }

    #[track_caller]
    fn reduce(
        &self,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T> + 'a,
        rule: Rule,
    ) -> Expr<'a, T> {
        self.stage(Monoid { identity, op, blamed: Some(caller()) }, rule)
    }

    fn stage(
        &self,
        monoid: Monoid<T, impl DeviceFn<fn(T, T) -> T> + 'a>,
        rule: Rule,
    ) -> Expr<'a, T> {
        let (input, is_reduced) = (&self.input.node, self.axes.is_reduced.clone());
        let shape = self.axes.result_shape(&input.shape);
        let monoid = std::mem::MaybeUninit::new(monoid);
        // SAFETY: the stage is run only through the expression, which has the operator's lifetime.
        // Until then, and after, the `MaybeUninit` keeps its borrows from being looked at.
        Expr::of(unsafe {
            Node::borrowing_stage(vec![input.clone()], shape, rule, move |evaluation, node| {
                reduce_axes(evaluation, &node.inputs[0], &is_reduced, monoid.assume_init())
            })
        })
    }

    /// How many elements are combined into each result.
    fn count(&self) -> usize {
        self.reduced_extents().iter().product()
    }

    /// The input's shape, with 1 for each axis that is kept.
    fn reduced_extents(&self) -> Vec<usize> {
        let axes = self.input.node.shape.iter().zip(&*self.axes.is_reduced);
        axes.map(|(&extent, &reduced)| if reduced { extent } else { 1 }).collect()
    }

    fn of<U: DeviceData>(&self, input: Expr<'a, U>) -> Along<'a, U> {
        input.along_axes(self.axes.clone())
    }

    fn not_empty(&self, reduction: &str) -> Self {
        self.of(Expr::of(self.input.node.and_then(|node| {
            if self.count() == 0 {
                let problem = format!(
                    "cannot take the {reduction} of no elements, in shape {:?}",
                    node.shape
                );
                return Err(Error::Array { problem });
            }
            Ok(node.clone())
        })))
    }
}

impl<'a, T: Num> Along<'a, T> {
    /// The sum. Integers overflow as `+` does, in any partial sum. `f16` and `bf16` are added as `f32`.
    #[track_caller]
    pub fn sum(&self) -> Expr<'a, T> {
        if const { is_half::<T>() } {
            return self.of(self.input.cast::<f32>()).sum().cast();
        }
        self.reduce(T::ZERO, device_fn!(|a: T, b: T| -> T { a + b }), Rule::Sum(self.axes.clone()))
    }

    /// The product. Integers overflow as `*` does, in any partial product. Floats are multiplied as
    /// `f64` with a wider exponent, so only the result can overflow or underflow.
    #[track_caller]
    pub fn product(&self) -> Expr<'a, T> {
        if const { !is_float::<T>() } {
            return self.reduce(T::ONE, device_fn!(|a: T, b: T| -> T { a * b }), Rule::INTEGER);
        }
        // The nodes in between hold `Product`s, but a gradient passes them as plain `T`s.
        let factor = device_fn!(|x: T| -> Product { Product::of(x.cast()) });
        let factors = self.of(Expr::step(factor, &[&self.input.node], Rule::Add));
        let times = device_fn!(|a: Product, b: Product| a.times(b));
        let product = factors.reduce(Product::ONE, times, Rule::Product(self.axes.clone()));
        let value = device_fn!(|product: Product| -> T { T::cast_from(product.value()) });
        Expr::step(value, &[&product.node], Rule::Add)
    }

    /// The least element, ignoring NaNs as [`f32::min`] does. Having none is an error.
    pub fn min(&self) -> Expr<'a, T> {
        let lesser = device_fn!(|a: T, b: T| -> T { a.min(b) });
        self.not_empty("minimum").reduce(nan_or(T::MAX), lesser, Rule::Extreme(self.axes.clone()))
    }

    /// The greatest element, ignoring NaNs as [`f32::max`] does. Having none is an error.
    pub fn max(&self) -> Expr<'a, T> {
        let greater = device_fn!(|a: T, b: T| -> T { a.max(b) });
        self.not_empty("maximum").reduce(nan_or(T::MIN), greater, Rule::Extreme(self.axes.clone()))
    }

    /// The first index of the [`min`](Self::min), counted row-major over the reduced axes.
    pub fn argmin(&self) -> Expr<'a, usize> {
        self.not_empty("minimum").index_of_extreme(false)
    }

    /// The first index of the [`max`](Self::max), counted row-major over the reduced axes.
    pub fn argmax(&self) -> Expr<'a, usize> {
        self.not_empty("maximum").index_of_extreme(true)
    }

    fn index_of_extreme(&self, greatest: bool) -> Expr<'a, usize> {
        let index = Node::indices(self.reduced_extents());
        let pair = device_fn!(|x: T, index: usize| -> (T, usize) { (x, index) });
        let pairs = Expr::step(pair, &[&self.input.node, &index], Rule::Zero);
        let better = device_fn!(move |a: (T, usize), b: (T, usize)| -> (T, usize) {
            let best = if greatest { a.0.max(b.0) } else { a.0.min(b.0) };
            if (a.0 == best, b.1) > (b.0 == best, a.1) { a } else { b }
        });
        let worst = (nan_or(if greatest { T::MIN } else { T::MAX }), usize::MAX);
        let best = self.of(pairs).reduce(worst, better, Rule::Zero);
        Expr::step(device_fn!(|best: (T, usize)| -> usize { best.1 }), &[&best.node], Rule::Zero)
    }
}

impl<'a, T: Float> Along<'a, T> {
    /// The sum over the number of elements, which for none is NaN.
    pub fn mean(&self) -> Expr<'a, T> {
        if const { is_half::<T>() } {
            return self.of(self.input.cast::<f32>()).mean().cast();
        }
        self.sum() / T::cast_from(self.count())
    }
}

impl<'a> Along<'a, bool> {
    /// Whether any element is true.
    #[inline]
    pub fn any(&self) -> Expr<'a, bool> {
        self.reduce(false, device_fn!(|a: bool, b: bool| a | b), Rule::Zero)
    }

    /// Whether every element is true.
    #[inline]
    pub fn all(&self) -> Expr<'a, bool> {
        self.reduce(true, device_fn!(|a: bool, b: bool| a & b), Rule::Zero)
    }
}

/// The identity of `min` or `max`. For floats that is NaN, which both ignore.
fn nan_or<T: Num>(integer: T) -> T {
    if is_float::<T>() { T::cast_from(f32::NAN) } else { integer }
}
