//! A type that is another to the linker, and has each device trait by that one's table.

use std::cmp::Ordering;
use std::fmt;

use crate::code::{
    AnyBits, ByValue, Callee, Crosses, DeviceData, DeviceType, Function, Methods, Operated,
    Operators, Reader, Supports, Type, Writer, Zeroable,
};
use crate::lang::ops;
use crate::lang::ops::arithmetic::each_operator;

/// For a kernel's type parameter. It has the traits of std that `T` has, since a message may be formatted with it.
#[repr(transparent)]
pub struct Late<T>(T);

/// For a parameter of a type whose table is being made, where nothing is known of `T`. It claims all of
/// std's operators: if the whole type has one of them, so have the parts that it needs.
#[repr(transparent)]
pub struct Assumed<T>(T);

/// There is none if the type lacks the trait, or if it is one of `Ord`'s that the `impl` leaves to std.
const fn method(methods: Methods, number: usize) -> Option<Callee> {
    if methods.is_empty() { None } else { methods[number] }
}

macro_rules! methods {
    ($Trait:ident $name:ident: $($number:literal $METHOD:ident)*) => {$(
        const $METHOD: Callee = match method(T::Table::OPERATORS.$name, $number) {
            Some(found) => found,
            None => || const { &Function::missing::<T>(stringify!($Trait)) },
        };
    )*};
}

macro_rules! stand_ins {
    ($($StandIn:ident)*) => {$(
        // SAFETY: it is transparent.
        unsafe impl<T: DeviceType> DeviceType for $StandIn<T> {
            const TYPE: &'static Type = T::TYPE;
            type Peeled = Self;
            type Nominal = T::Nominal;
            type Table = Self where Self: 'static;

            fn flatten(&self, words: &mut Writer) {
                self.0.flatten(words);
            }

            unsafe fn rebuild(words: &mut Reader<'_>) -> Self {
                // SAFETY: the caller's promise.
                Self(unsafe { T::rebuild(words) })
            }
        }
        // SAFETY: it is transparent.
        unsafe impl<T: DeviceData> DeviceData for $StandIn<T> {}
        // SAFETY: it is transparent.
        unsafe impl<T: Zeroable> Zeroable for $StandIn<T> {}
        // SAFETY: it is transparent.
        unsafe impl<T: AnyBits> AnyBits for $StandIn<T> {}

        impl<T> Crosses for $StandIn<T> {
            type By = ByValue;
        }
        impl<T: DeviceType + 'static> Operated for $StandIn<T> {
            const OPERATORS: &'static Operators = T::Table::OPERATORS;
        }
        impl<T> Supports<ops::Ordered> for $StandIn<T> {}

        impl<T: Copy> Copy for $StandIn<T> {}
        impl<T: fmt::Debug> fmt::Debug for $StandIn<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
        impl<T: fmt::Display> fmt::Display for $StandIn<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
stand_ins!(Late Assumed);

/// Gives both stand-ins a trait of std and its device trait. `Late`'s methods are these.
macro_rules! traits {
    (
        $Device:ident: $Std:path where T: $Needed:path, { $($device_items:tt)* } $(type $Output:ident;)?
        $(fn $method:ident($($parameters:tt)*) $(-> $result:ty)? $body:block)*
    ) => {
        impl<T: $Needed> $Std for Late<T> {
            $(type $Output = Self;)?
            $(fn $method($($parameters)*) $(-> $result)? $body)*
        }
        #[allow(unused_variables, clippy::non_canonical_clone_impl, clippy::non_canonical_partial_ord_impl)]
        impl<T> $Std for Assumed<T> {
            $(type $Output = Self;)?
            $(fn $method($($parameters)*) $(-> $result)? { unreachable!("only a kernel does this") })*
        }
        #[diagnostic::do_not_recommend]
        impl<T: DeviceType + $Needed + 'static> ops::$Device for Late<T> { $($device_items)* }
        #[diagnostic::do_not_recommend]
        impl<T: DeviceType + 'static> ops::$Device for Assumed<T> { $($device_items)* }
    };
}

traits! {
    Clone: Clone where T: Clone, { methods!(Clone clone: 0 CLONE 1 CLONE_FROM); }
    fn clone(&self) -> Self { Self(self.0.clone()) }
}
traits! {
    Default: Default where T: Default, { methods!(Default default: 0 DEFAULT); }
    fn default() -> Self { Self(T::default()) }
}
traits! {
    PartialEq: PartialEq where T: PartialEq, { methods!(PartialEq partial_eq: 0 EQ 1 NE); }
    fn eq(&self, other: &Self) -> bool { self.0 == other.0 }
}
traits! {
    PartialOrd: PartialOrd where T: PartialOrd, { methods!(PartialOrd partial_ord: 0 PARTIAL_CMP 1 LT 2 LE 3 GT 4 GE); }
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> { self.0.partial_cmp(&other.0) }
}
traits! {
    Ord: Ord where T: Ord, {
        methods!(Ord ord: 0 CMP);
        const OWN_MAX: Option<Callee> = method(T::Table::OPERATORS.ord, 1);
        const OWN_MIN: Option<Callee> = method(T::Table::OPERATORS.ord, 2);
        const OWN_CLAMP: Option<Callee> = method(T::Table::OPERATORS.ord, 3);
    }
    fn cmp(&self, other: &Self) -> Ordering { self.0.cmp(&other.0) }
}
impl<T: Eq> Eq for Late<T> {}
impl<T> Eq for Assumed<T> {}

macro_rules! operators {
    (
        unary: $($unary_symbol:literal $Unary:ident $unary:ident $UNARY:ident),*;
        binary: $($symbol:literal $Binary:ident $binary:ident $BINARY:ident $Assign:ident $assign:ident $ASSIGN:ident),*;
    ) => {
        $(traits! {
            $Unary: std::ops::$Unary where T: std::ops::$Unary<Output = T>, { methods!($Unary $unary: 0 $UNARY); }
            type Output;
            fn $unary(self) -> Self { Self(self.0.$unary()) }
        })*
        $(traits! {
            $Binary: std::ops::$Binary where T: std::ops::$Binary<Output = T>, { methods!($Binary $binary: 0 $BINARY); }
            type Output;
            fn $binary(self, other: Self) -> Self { Self(self.0.$binary(other.0)) }
        })*
        $(traits! {
            $Assign: std::ops::$Assign where T: std::ops::$Assign, { methods!($Assign $assign: 0 $ASSIGN); }
            fn $assign(&mut self, other: Self) { self.0.$assign(other.0) }
        })*
    };
}
each_operator!(operators);
