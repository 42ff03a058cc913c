//! Rust's operators on expressions, `&Array`s and scalars.

use half::{bf16, f16};

use crate::Storage;
use crate::array::grad::Rule;
use crate::lang::ops;
use crate::prelude::*;

/// Implements an operator for an `Expr`, and for the references that stand for one.
macro_rules! operator {
    ($name:ident::$method:ident($($right:ident: $R:ident)?), $rule:expr, $function:expr) => {
        impl<'a, T: DeviceData + ops::$name<Output = T> $(, $R: Into<Expr<'a, T>>)?>
            std::ops::$name<$($R)?> for Expr<'a, T>
        {
            type Output = Self;

            #[track_caller]
            fn $method(self $(, $right: $R)?) -> Self {
                Self::step($function, &[&self.node $(, &$right.into().node)?], $rule)
            }
        }

        operator!([] &Expr<'a, T>, 'a, $name::$method($($right: $R)?));
        operator!([S] &'a Array<T, S>, 'a, $name::$method($($right: $R)?));
    };
    ([$($S:ident)?] $left:ty, $a:lifetime, $name:ident::$method:ident($($right:ident: $R:ident)?)) => {
        impl<$a, T: DeviceData + ops::$name<Output = T> $(, $S: Storage<T>)? $(, $R: Into<Expr<$a, T>>)?>
            std::ops::$name<$($R)?> for $left
        {
            type Output = Expr<$a, T>;

            #[track_caller]
            fn $method(self $(, $right: $R)?) -> Expr<$a, T> {
                std::ops::$name::$method(Expr::<T>::from(self) $(, $right)?)
            }
        }
    };
}

operator!(Add::add(right: R), Rule::Add, device_fn!(|a: T, b: T| -> T { a + b }));
operator!(Sub::sub(right: R), Rule::Sub, device_fn!(|a: T, b: T| -> T { a - b }));
operator!(Mul::mul(right: R), Rule::Mul, device_fn!(|a: T, b: T| -> T { a * b }));
operator!(Div::div(right: R), Rule::Div, device_fn!(|a: T, b: T| -> T { a / b }));
operator!(Rem::rem(right: R), Rule::Rem, device_fn!(|a: T, b: T| -> T { a % b }));
operator!(BitAnd::bitand(right: R), Rule::INTEGER, device_fn!(|a: T, b: T| -> T { a & b }));
operator!(BitOr::bitor(right: R), Rule::INTEGER, device_fn!(|a: T, b: T| -> T { a | b }));
operator!(BitXor::bitxor(right: R), Rule::INTEGER, device_fn!(|a: T, b: T| -> T { a ^ b }));
operator!(Neg::neg(), Rule::Neg, device_fn!(|a: T| -> T { -a }));
operator!(Not::not(), Rule::INTEGER, device_fn!(|a: T| -> T { !a }));

/// A scalar on the left needs an `impl` for each type.
macro_rules! scalar_on_the_left {
    ($operators:tt for $($scalar:ty),*) => { $(scalar_on_the_left!($operators, $scalar);)* };
    ([$($name:ident::$method:ident),*], $scalar:ty) => {$(
        scalar_on_the_left!($name::$method, $scalar, 'a, Expr<'a, $scalar>);
        scalar_on_the_left!($name::$method, $scalar, 'a, &Expr<'a, $scalar>);
        scalar_on_the_left!($name::$method, $scalar, 'a, &'a Array<$scalar, S>, S);
    )*};
    ($name:ident::$method:ident, $scalar:ty, $a:lifetime, $right:ty $(, $S:ident)?) => {
        impl<$a $(, $S: Storage<$scalar>)?> std::ops::$name<$right> for $scalar {
            type Output = Expr<$a, $scalar>;

            // Inline, so that only those that a program uses are ever compiled.
            #[inline]
            #[track_caller]
            fn $method(self, right: $right) -> Self::Output {
                std::ops::$name::$method(Expr::<$scalar>::from(self), right)
            }
        }
    };
}

scalar_on_the_left!(
    [Add::add, Sub::sub, Mul::mul, Div::div, Rem::rem]
    for u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f16, bf16, f32, f64
);
