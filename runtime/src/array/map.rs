//! A user's own function of the elements of one or more operands.

use std::rc::Rc;

use super::expr::operand_methods;
use super::gradient::{Adjoint, Rule};
use super::node::{Kind, Node};
use crate::host::Part;
use crate::prelude::*;

operand_methods! {
    impl<'a, T: DeviceData> T {
        /// A function of each element. For several operands, call [`map`](Operands::map) on a tuple.
        ///
        /// No gradient passes through it; one does through [`map_dual`](Self::map_dual).
        fn map[U: DeviceData](&self, function: impl DeviceFn<fn(T) -> U> + 'a) -> Expr<'a, U> {
            Operands::map((self,), function)
        }
    }
}

operand_methods! {
    impl<'a, T: Float> T {
        /// A function of each element that a gradient can pass through.
        ///
        /// ```
        /// use warpsmith::prelude::*;
        ///
        /// #[device]
        /// fn softplus<T: Real>(x: T) -> T {
        ///     x.exp().ln_1p()
        /// }
        ///
        /// let x = Device::auto()?.upload(&[0.0f32])?.reshape(&[1])?;
        /// let loss = x.map_dual(device_fn!(|x: Dual<f32>| softplus(x))).sum();
        /// assert_eq!(loss.grad(&x)?.to_vec()?, [0.5]);
        /// # warpsmith::Result::<()>::Ok(())
        /// ```
        fn map_dual(&self, function: impl DeviceFn<fn(Dual<T>) -> Dual<T>> + 'a) -> Expr<'a, T> {
            DualOperands::map_dual((self,), function)
        }
    }
}

/// A tuple of up to eight expressions, `&Array`s and scalars, for a function of this `Signature`.
pub trait Operands<'a, Signature> {
    /// What the function returns.
    type Output;

    /// A function of the operands' elements, once they are broadcast together.
    fn map(self, function: impl DeviceFn<Signature> + 'a) -> Expr<'a, Self::Output>;
}

/// [`Operands`] of one float type, for a function of [`Dual`]s.
pub trait DualOperands<'a, Signature> {
    /// The float type.
    type Output;

    /// A [`map`](Operands::map) that a gradient can pass through.
    fn map_dual(self, function: impl DeviceFn<Signature> + 'a) -> Expr<'a, Self::Output>;
}

macro_rules! dual_for {
    ($element:ident, $T:ident) => { Dual<$T> };
}

macro_rules! operands {
    ($(($($index:tt $operand:ident $element:ident),*))*) => {$(
        impl<'a, U: DeviceData, $($element: DeviceData, $operand: Into<Expr<'a, $element>>),*>
            Operands<'a, fn($($element),*) -> U> for ($($operand,)*)
        {
            type Output = U;

            fn map(self, function: impl DeviceFn<fn($($element),*) -> U> + 'a) -> Expr<'a, U> {
                // SAFETY: the part is used only through the expression, which has its lifetime.
                let function = unsafe { Part::borrowing(function) };
                let rule = Rule::Unknown("`map`; use `map_dual`");
                Expr::of(Node::map(function, &[$(&self.$index.into().node),*], rule))
            }
        }

        impl<'a, T: Float, $($operand: Into<Expr<'a, T>>),*>
            DualOperands<'a, fn($(dual_for!($element, T)),*) -> Dual<T>> for ($($operand,)*)
        {
            type Output = T;

            fn map_dual(
                self,
                function: impl DeviceFn<fn($(dual_for!($element, T)),*) -> Dual<T>> + 'a,
            ) -> Expr<'a, T> {
                // SAFETY: the part is used only through the expression, which has its lifetime.
                let function = unsafe { Part::borrowing(function) };
                Expr::of(map_values::<T>(function, &[$(&self.$index.into().node),*]))
            }
        }
    )*};
}

operands! {
    (0 O0 A)
    (0 O0 A, 1 O1 B)
    (0 O0 A, 1 O1 B, 2 O2 C)
    (0 O0 A, 1 O1 B, 2 O2 C, 3 O3 D)
    (0 O0 A, 1 O1 B, 2 O2 C, 3 O3 D, 4 O4 E)
    (0 O0 A, 1 O1 B, 2 O2 C, 3 O3 D, 4 O4 E, 5 O5 F)
    (0 O0 A, 1 O1 B, 2 O2 C, 3 O3 D, 4 O4 E, 5 O5 F, 6 O6 G)
    (0 O0 A, 1 O1 B, 2 O2 C, 3 O3 D, 4 O4 E, 5 O5 F, 6 O6 G, 7 O7 H)
}

/// Gives the function constants and keeps its value, so the compiler drops all work on derivatives.
/// The nodes in between hold duals, but a gradient passes them as plain `T`s.
fn map_values<T: Float>(function: Part, inputs: &[&Rc<Node>]) -> Rc<Node> {
    let constant = Part::new(device_fn!(|x: T| -> Dual<T> { Dual::new(x, T::ZERO) }));
    let constant = |input: &Rc<Node>| Node::map(constant.clone(), &[input], Rule::Add);
    let constants: Vec<_> = Node::broadcast_together(inputs).iter().map(constant).collect();
    let dual = Node::map(function, &constants.iter().collect::<Vec<_>>(), Rule::Custom(slope::<T>));
    Node::map(Part::new(device_fn!(|y: Dual<T>| -> T { y.value })), &[&dual], Rule::Add)
}

/// Calls the function again, with the adjoint as the derivative of one input.
fn slope<T: Float>(node: &Rc<Node>, adjoint: &Adjoint, input: usize) -> Adjoint {
    let Kind::Map(function) = &node.kind else { unreachable!("only a map has this rule") };
    let seed = device_fn!(|x: Dual<T>, adjoint: T| -> Dual<T> { Dual::new(x.value, adjoint) });
    let seeded = Node::map(Part::new(seed), &[&node.inputs[input], &adjoint.node], Rule::Flat);
    let mut inputs: Vec<_> = node.inputs.iter().collect();
    inputs[input] = &seeded;
    let dual = Node::map(function.clone(), &inputs, Rule::Flat);
    let derivative = Part::new(device_fn!(|y: Dual<T>| -> T { y.derivative }));
    adjoint.with(Node::map(derivative, &[&dual], Rule::Flat))
}
