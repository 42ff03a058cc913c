//! The methods of expressions that work on each element by itself.

use std::rc::Rc;

use crate::array::grad::Rule;
use crate::array::graph::expr::operand_methods;
use crate::array::graph::node::Node;
use crate::array::numbers::is_float;
use crate::lang::ops;
use crate::prelude::*;

macro_rules! comparisons {
    ($bound:ident: $($name:ident $operator:tt),*) => {
        operand_methods! {
            impl<'a, T: $bound> T {$(
                #[doc = concat!("Whether `a ", stringify!($operator), " b` for each pair of elements.")]
                fn $name(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, bool> {
                    let test = device_fn!(|a: T, b: T| -> bool { a $operator b });
                    Expr::step(test, &[&self.node, &other.into().node], Rule::Zero)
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
            Expr::step(number, &[&self.node], Rule::Zero)
        }
    }
}

operand_methods! {
    impl<'a, T: Num> T {
        /// The absolute values. The derivative at zero is 0.
        fn abs(&self) -> Expr<'a, T> {
            Expr::step(device_fn!(|x: T| -> T { x.abs() }), &[&self.node], Rule::Abs)
        }

        /// The lesser of each pair of elements: NaN if either is, and -0 is less than 0. A tie's gradient
        /// goes to `self`.
        fn minimum(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let lesser = device_fn!(|a: T, b: T| -> T { if is_nan(a) | is_below(a, b) { a } else { b } });
            Expr::step(lesser, &[&self.node, &other.into().node], Rule::MinMax)
        }

        /// The greater of each pair of elements, in the manner of [`minimum`](Self::minimum).
        fn maximum(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let greater = device_fn!(|a: T, b: T| -> T { if is_nan(a) | is_below(b, a) { a } else { b } });
            Expr::step(greater, &[&self.node, &other.into().node], Rule::MinMax)
        }

        /// The lesser of each pair of elements, ignoring a NaN. A tie's gradient goes to `self`.
        fn fmin(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let lesser = device_fn!(|a: T, b: T| -> T { a.min(b) });
            Expr::step(lesser, &[&self.node, &other.into().node], Rule::MinMax)
        }

        /// The greater of each pair of elements, ignoring a NaN. A tie's gradient goes to `self`.
        fn fmax(&self, other: impl Into<Expr<'a, T>>) -> Expr<'a, T> {
            let greater = device_fn!(|a: T, b: T| -> T { a.max(b) });
            Expr::step(greater, &[&self.node, &other.into().node], Rule::MinMax)
        }

        /// Each element `as U`. A gradient passes from one float type to another.
        fn cast[U: Num](&self) -> Expr<'a, U> {
            let rule = match const { (is_float::<T>(), is_float::<U>()) } {
                (true, true) => Rule::Custom(|_, adjoint, _| adjoint.before_cast::<T, U>()),
                (false, false) => Rule::INTEGER,
                _ => Rule::Zero,
            };
            Expr::of(convert::<T, U>(&self.node, rule))
        }
    }
}

#[device]
fn is_nan<T: Num>(x: T) -> bool {
    x.partial_cmp(&x).is_none()
}

/// `a < b`, or they are equal and `a` is negative, as -0 is. Short circuits would be branches for halves.
#[device]
fn is_below<T: Num>(a: T, b: T) -> bool {
    (a < b) | (const { is_float::<T>() } & (a == b) & a.cast::<f32>().is_sign_negative())
}

pub fn convert<T: Num, U: Num>(input: &Rc<Node>, rule: Rule) -> Rc<Node> {
    Expr::<U>::step(device_fn!(|x: T| -> U { x.cast() }), &[input], rule).node
}
