//! `Sum` and `Product`, which each of these types has for itself and for references to itself.

use std::ops::{Add, Mul};

use warpsmith_macros::callee;

use crate::code::{Callee, DeviceType};
use crate::lang::ops;
use crate::lang::std::iter::traits;

/// What a sum and a product start from.
pub trait Identities: DeviceType {
    const ZERO: Self;
    const ONE: Self;
}

pub fn sum<T, I>() -> Callee
where
    T: Identities + ops::Add<I::Item, Output = T>,
    I: traits::Iterator<Item: DeviceType>,
{
    callee!(
        fn sum<I: Iterator>(items: I) -> T {
            items.fold(T::ZERO, Add::add)
        }
    )
}

pub fn product<T, I>() -> Callee
where
    T: Identities + ops::Mul<I::Item, Output = T>,
    I: traits::Iterator<Item: DeviceType>,
{
    callee!(
        fn product<I: Iterator>(items: I) -> T {
            items.fold(T::ONE, Mul::mul)
        }
    )
}

macro_rules! totals {
    ([$($generics:tt)*] $T:ty: $zero:expr, $one:expr) => {
        impl<$($generics)*> $crate::lang::foreign::totals::Identities for $T {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
        totals!(@impl [$($generics)*] Sum sum $T, $T);
        totals!(@impl ['a, $($generics)*] Sum sum $T, &'a $T);
        totals!(@impl [$($generics)*] Product product $T, $T);
        totals!(@impl ['a, $($generics)*] Product product $T, &'a $T);
    };
    (@impl [$($generics:tt)*] $Total:ident $total:ident $T:ty, $Item:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::lang::std::iter::traits::$Total<$Item> for $T {
            fn $total<I: $crate::lang::std::iter::traits::Iterator<Item = $Item>>() -> $crate::code::Callee {
                $crate::lang::foreign::totals::$total::<Self, I>()
            }
        }
    };
}
