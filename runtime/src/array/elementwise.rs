//! The methods of expressions that work on each element by itself.

use std::rc::Rc;

use super::expr::operand_methods;
use super::gradient::{Adjoint, Rule};
use super::node::Node;
use super::numbers::is_float;
use crate::lang::ops;
use crate::prelude::*;

macro_rules! comparisons {
    ($bound:ident: $($name:ident $operator:tt),*) => {
        operand_methods! {
            impl<'a, T: $bound> T {$(
                #[doc = concat!("Whether `a ", stringify!($operator), " b` for each pair of elements.")]
                fn $name(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, bool> {
                    let test = device_fn!(|a: T, b: T| -> bool { a $operator b });
                    Expr::step(test, &[&self.node, &other.into().node], Rule::Flat)
                }
            )*}
        }
    };
}

/// Data that a kernel can test for equality.
pub trait Equatable: DeviceData + ops::PartialEq {}
impl<T: DeviceData + ops::PartialEq> Equatable for T {}

/// Data that a kernel can compare.
pub trait Comparable: DeviceData + ops::PartialOrd {}
impl<T: DeviceData + ops::PartialOrd> Comparable for T {}

comparisons!(Equatable: eq ==, ne !=);
comparisons!(Comparable: lt <, le <=, gt >, ge >=);

operand_methods! {
    impl<'a> bool {
        /// `if_true` where this is true, and `if_false` elsewhere. Both are computed everywhere.
        fn select[T: DeviceData](&self, if_true: impl Into<Expr<'a, T>>, if_false: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let choose = device_fn!(|test: bool, a: T, b: T| -> T { if test { a } else { b } });
            Expr::step(choose, &[&self.node, &if_true.into().node, &if_false.into().node], Rule::Select)
        }

        /// 1 where this is true, and 0 elsewhere.
        fn cast[U: Num](&self) -> Expr<'a, U> {
            let number = device_fn!(|test: bool| -> U { if test { U::ONE } else { U::ZERO } });
            Expr::step(number, &[&self.node], Rule::Flat)
        }
    }
}

operand_methods! {
    impl<'a, T: Num> T {
        /// The absolute values. The derivative at zero is 0.
        fn abs(&self) -> Expr<'a, T> {
            Expr::step(device_fn!(|x: T| -> T { x.abs() }), &[&self.node], Rule::Abs)
        }

        /// The lesser of each pair of elements, ignoring a NaN. A tie's gradient goes to `self`.
        fn minimum(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let lesser = device_fn!(|a: T, b: T| -> T { a.min(b) });
            Expr::step(lesser, &[&self.node, &other.into().node], Rule::Either)
        }

        /// The greater of each pair of elements, ignoring a NaN. A tie's gradient goes to `self`.
        fn maximum(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let greater = device_fn!(|a: T, b: T| -> T { a.max(b) });
            Expr::step(greater, &[&self.node, &other.into().node], Rule::Either)
        }

        /// Each element `as U`. A gradient passes from one float type to another.
        fn cast[U: Num](&self) -> Expr<'a, U> {
            let rule = if const { is_float::<T>() && is_float::<U>() } {
                Rule::Custom(|_, adjoint, _| Adjoint::new::<T>(convert::<U, T>(&adjoint.node, Rule::Flat)))
            } else {
                Rule::Flat
            };
            Expr::of(convert::<T, U>(&self.node, rule))
        }
    }
}

fn convert<T: Num, U: Num>(input: &Rc<Node>, rule: Rule) -> Rc<Node> {
    Expr::<U>::step(device_fn!(|x: T| -> U { x.cast() }), &[input], rule).node
}
