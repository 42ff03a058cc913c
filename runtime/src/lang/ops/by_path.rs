//! Twins of the methods of std's traits, which lead to the device traits.
//!
//! Each trait here is implemented wherever its original is, and asks for the device trait only in the
//! method's result. So rustc finds the twin on the same type as the original, and reports a missing device
//! version instead of looking further.

use std::cmp::Ordering;
use std::marker::PhantomData;

use warpsmith_macros::callee;

use crate::code::hiders::Hiders;
use crate::code::holes::{Call, Describe, Exclusive, Shared, dead};
use crate::code::{Callee, DeviceType, Function, Pointee, Supports};

pub use crate::lang::std::iter::methods::{
    IteratorTwins as DoubleEndedIterator, IteratorTwins as ExactSizeIterator,
    IteratorTwins as Iterator,
};
pub use crate::lang::std::iter::sources::IntoIteratorTwins as IntoIterator;

/// The traits of std's prelude, whose methods can be called anywhere. An operator's method would hide a
/// user's own, so a shadow has its twin only where the original is in scope.
pub mod methods {
    pub use super::{
        Clone as _, Default as _, From as _, Into as _, Ord as _, PartialEq as _, PartialOrd as _,
        TryFrom as _, TryInto as _,
    };
}

/// Has every operator, as a method wherever its trait is in scope. Elsewhere the call reaches `Absent`.
pub struct Probe;
pub struct Absent;

impl std::ops::Deref for Probe {
    type Target = Absent;

    fn deref(&self) -> &Absent {
        &Absent
    }
}

/// Whether a closure's call on a `Probe` has found an operator.
pub const fn is_in_scope<R>(_: &impl Fn() -> R) -> bool {
    size_of::<R>() == 0
}

/// The family of a type that has an operator's method, if that is in scope.
pub struct InScope<const IS_IN_SCOPE: bool>;

impl<T: ?Sized> Supports<InScope<true>> for T {}

/// Defines the type that describes a method. The bound is on its `Describe` and not on the twin, so that it is
/// one error, and has no say in inference.
macro_rules! described {
    ($($Name:ident<$($T:ident),*> where [$($bounds:tt)*] = $callee:expr, $hiders:expr;)*) => {$(
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "named as the trait's constant")]
        pub struct $Name<$($T: ?Sized),*>($(PhantomData<$T>),*);

        impl<$($T: ?Sized),*> Describe for $Name<$($T),*> where $($bounds)* {
            const HIDERS: Option<fn() -> &'static Hiders> = Some(|| $hiders);

            fn function() -> &'static Function {
                $callee()
            }
        }
    )*};
}

macro_rules! operators {
    (unary: $($name:ident $method:ident $twin:ident $METHOD:ident),*) => {$(
        described!($METHOD<T> where [T: super::$name] = T::$METHOD, <T as super::$name>::HIDERS;);
        pub trait $name: std::ops::$name + Sized {
            fn $twin(self) -> Call<Self::Output, $METHOD<Self>, Shared, Self> {
                dead()
            }
        }
        impl<T: std::ops::$name> $name for T {}
        impl std::ops::$name for Probe {
            type Output = ();
            fn $method(self) {}
        }
        impl Absent {
            pub fn $method(&self) -> bool { false }
        }
    )*};
    ($($name:ident $method:ident $twin:ident $METHOD:ident, $Assign:ident $assign:ident $assign_twin:ident $ASSIGN:ident;)*) => {$(
        described! {
            $METHOD<L, R> where [L: super::$name<R>, R: Sized] = L::$METHOD, <L as super::$name<R>>::HIDERS;
            $ASSIGN<L, R> where [L: super::$Assign<R>, R: Sized] = L::$ASSIGN, <L as super::$Assign<R>>::HIDERS;
        }
        pub trait $name<R>: std::ops::$name<R> + Sized {
            fn $twin(self, _: R) -> Call<Self::Output, $METHOD<Self, R>, Shared, Self> {
                dead()
            }
        }
        impl<L: std::ops::$name<R>, R> $name<R> for L {}
        pub trait $Assign<R>: std::ops::$Assign<R> {
            fn $assign_twin(&mut self, _: R) -> Call<(), $ASSIGN<Self, R>, Exclusive, &mut Self> {
                dead()
            }
        }
        impl<L: std::ops::$Assign<R>, R> $Assign<R> for L {}
        impl std::ops::$name<()> for Probe {
            type Output = ();
            fn $method(self, (): ()) {}
        }
        impl std::ops::$Assign<()> for Probe {
            fn $assign(&mut self, (): ()) {}
        }
        impl Absent {
            pub fn $method(&self, (): ()) -> bool { false }
            pub fn $assign(&self, (): ()) -> bool { false }
        }
    )*};
}
operators!(unary: Neg neg __d_neg NEG, Not not __d_not NOT);
operators! {
    Add add __d_add ADD, AddAssign add_assign __d_add_assign ADD_ASSIGN;
    Sub sub __d_sub SUB, SubAssign sub_assign __d_sub_assign SUB_ASSIGN;
    Mul mul __d_mul MUL, MulAssign mul_assign __d_mul_assign MUL_ASSIGN;
    Div div __d_div DIV, DivAssign div_assign __d_div_assign DIV_ASSIGN;
    Rem rem __d_rem REM, RemAssign rem_assign __d_rem_assign REM_ASSIGN;
    BitAnd bitand __d_bitand BITAND, BitAndAssign bitand_assign __d_bitand_assign BITAND_ASSIGN;
    BitOr bitor __d_bitor BITOR, BitOrAssign bitor_assign __d_bitor_assign BITOR_ASSIGN;
    BitXor bitxor __d_bitxor BITXOR, BitXorAssign bitxor_assign __d_bitxor_assign BITXOR_ASSIGN;
    Shl shl __d_shl SHL, ShlAssign shl_assign __d_shl_assign SHL_ASSIGN;
    Shr shr __d_shr SHR, ShrAssign shr_assign __d_shr_assign SHR_ASSIGN;
}

macro_rules! comparisons {
    ($name:ident: $($twin:ident $METHOD:ident $result:ty),*) => {
        described! {$(
            $METHOD<L, R> where [L: super::$name<R>, R: Pointee] = L::$METHOD, <L as super::$name<R>>::HIDERS;
        )*}
        pub trait $name<R: ?Sized> {$(
            fn $twin(&self, _: &R) -> Call<$result, $METHOD<Self, R>, Shared, &Self> {
                dead()
            }
        )*}
        impl<L: std::cmp::$name<R> + ?Sized, R: ?Sized> $name<R> for L {}
    };
}
comparisons!(PartialEq: __d_eq EQ bool, __d_ne NE bool);
comparisons!(
    PartialOrd: __d_partial_cmp PARTIAL_CMP Option<Ordering>,
    __d_lt LT bool, __d_le LE bool, __d_gt GT bool, __d_ge GE bool
);

described! {
    CMP<T> where [T: super::Ord] = T::CMP, <T as super::Ord>::HIDERS;
    MAX<T> where [T: super::Ord + DeviceType] = T::OWN_MAX.unwrap_or(Provided::<T>::MAX), <T as super::Ord>::HIDERS;
    MIN<T> where [T: super::Ord + DeviceType] = T::OWN_MIN.unwrap_or(Provided::<T>::MIN), <T as super::Ord>::HIDERS;
    CLAMP<T> where [T: super::Ord + DeviceType] = T::OWN_CLAMP.unwrap_or(Provided::<T>::CLAMP), <T as super::Ord>::HIDERS;
    CLONE<T> where [T: super::Cloneable] = T::CLONE, T::HIDERS;
    CLONE_FROM<T> where [T: super::Clone] = T::CLONE_FROM, <T as super::Clone>::HIDERS;
    DEFAULT<T> where [T: super::Default] = T::DEFAULT, &Hiders::NONE;
    FROM<U, T> where [U: super::From<T>, T: Sized] = U::FROM, &Hiders::NONE;
    INTO<T, U> where [T: super::Into<U>, U: Sized] = T::INTO, <T as super::Into<U>>::HIDERS;
    TRY_FROM<U, T> where [U: super::TryFrom<T>, T: Sized] = U::TRY_FROM, &Hiders::NONE;
    TRY_INTO<T, U> where [T: super::TryInto<U>, U: Sized] = T::TRY_INTO, <T as super::TryInto<U>>::HIDERS;
}

pub trait Ord {
    fn __d_cmp(&self, _: &Self) -> Call<Ordering, CMP<Self>, Shared, &Self> {
        dead()
    }

    fn __d_max(self, _: Self) -> Call<Self, MAX<Self>, Shared, Self>
    where
        Self: Sized,
    {
        dead()
    }

    fn __d_min(self, _: Self) -> Call<Self, MIN<Self>, Shared, Self>
    where
        Self: Sized,
    {
        dead()
    }

    fn __d_clamp(self, _: Self, _: Self) -> Call<Self, CLAMP<Self>, Shared, Self>
    where
        Self: Sized,
    {
        dead()
    }
}
// Users often have a `min` of their own, and `Supports` words its absence better than std's trait.
impl<T: Supports<super::Ordered> + ?Sized> Ord for T {}

/// std's own definitions of `Ord`'s provided methods.
struct Provided<T>(T);

impl<T: super::Ord + DeviceType> Provided<T> {
    const MAX: Callee = callee!(
        fn max(self: T, other: T) -> T {
            if other < self { self } else { other }
        }
    );
    const MIN: Callee = callee!(
        fn min(self: T, other: T) -> T {
            if other < self { other } else { self }
        }
    );
    const CLAMP: Callee = callee!(
        fn clamp(self: T, min: T, max: T) -> T {
            assert!(min <= max);
            if self < min {
                min
            } else if self > max {
                max
            } else {
                self
            }
        }
    );
}

pub trait Clone: Sized {
    fn __d_clone(&self) -> Call<Self, CLONE<Self>, Shared, &Self> {
        dead()
    }

    fn __d_clone_from(&mut self, _: &Self) -> Call<(), CLONE_FROM<Self>, Exclusive, &mut Self> {
        dead()
    }
}
impl<T: std::clone::Clone> Clone for T {}

pub trait Default: Sized {
    fn __d_default() -> Call<Self, DEFAULT<Self>> {
        dead()
    }
}
impl<T: std::default::Default> Default for T {}

pub trait From<T>: Sized {
    fn __d_from(_: T) -> Call<Self, FROM<Self, T>> {
        dead()
    }
}
impl<T, U: std::convert::From<T>> From<T> for U {}

pub trait Into<T>: Sized {
    fn __d_into(self) -> Call<T, INTO<Self, T>, Shared, Self> {
        dead()
    }
}
impl<T: DeviceType + std::convert::Into<U>, U> Into<U> for T {}

pub trait TryFrom<T>: std::convert::TryFrom<T> {
    fn __d_try_from(_: T) -> Call<Result<Self, Self::Error>, TRY_FROM<Self, T>> {
        dead()
    }
}
impl<T, U: std::convert::TryFrom<T>> TryFrom<T> for U {}

pub trait TryInto<T>: std::convert::TryInto<T> {
    fn __d_try_into(self) -> Call<Result<T, Self::Error>, TRY_INTO<Self, T>, Shared, Self> {
        dead()
    }
}
impl<T: DeviceType + std::convert::TryInto<U>, U> TryInto<U> for T {}
