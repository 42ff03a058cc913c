//! Makes a type's table by asking rustc for each device trait.

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{NonZero, Wrapping};

pub use half::{bf16, f16};

pub use super::Assumed;
pub use crate::code::{DeviceType, Methods, Operated, Operators, Unoperated};
use crate::code::{Scalar, Shape, Type, each_tuple};
use crate::lang::ops::arithmetic::each_operator;
use crate::lang::ops::compound::Elements;
use crate::lang::ops::{self, with_primitives};

/// Has a constant for each device trait of `T`, which hides the empty one of [`Lacking`].
pub struct Probe<T>(PhantomData<T>);

macro_rules! probes {
    ($($name:ident: [$($bounds:tt)*] $($method:expr),*;)*) => {
        #[allow(non_upper_case_globals, reason = "they are the table's fields")]
        pub trait Lacking {
            $(const $name: Methods = &[];)*
        }
        $(
            #[allow(non_upper_case_globals, reason = "they are the table's fields")]
            impl<T: $($bounds)*> Probe<T> {
                pub const $name: Methods = &[$($method),*];
            }
        )*
    };
}

macro_rules! with_operators {
    (
        unary: $($unary_symbol:literal $Unary:ident $unary:ident $UNARY:ident),*;
        binary: $($symbol:literal $Binary:ident $binary:ident $BINARY:ident $Assign:ident $assign:ident $ASSIGN:ident),*;
    ) => {
        probes! {
            clone: [ops::Clone] Some(T::CLONE), Some(T::CLONE_FROM);
            default: [ops::Default] Some(T::DEFAULT);
            partial_eq: [ops::PartialEq] Some(T::EQ), Some(T::NE);
            partial_ord: [ops::PartialOrd] Some(T::PARTIAL_CMP), Some(T::LT), Some(T::LE), Some(T::GT), Some(T::GE);
            ord: [ops::Ord] Some(T::CMP), T::OWN_MAX, T::OWN_MIN, T::OWN_CLAMP;
            $($unary: [ops::$Unary<Output = T>] Some(T::$UNARY);)*
            $($binary: [ops::$Binary<Output = T>] Some(T::$BINARY); $assign: [ops::$Assign] Some(T::$ASSIGN);)*
        }
    };
}
each_operator!(with_operators);

impl<T> Lacking for Probe<T> {}

/// The table of a type. The first form gives its parameter `T` between the brackets. That may be a number, which meets
/// bounds such as `Float`; what follows `or` takes the place of any other.
#[doc(hidden)]
#[macro_export]
macro_rules! __operators_of {
    ([$($before:tt)*] $T:ident or $Other:ty, [$($after:tt)*]) => {{
        use $crate::__private::probe;
        $crate::__operators_of!(
            @numbers [$($before)*] $T $Other, [$($after)*]
            u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, probe::f16, probe::bf16, f32, f64
        )
    }};
    (@numbers [$($before:tt)*] $T:ident $Other:ty, [$($after:tt)*]) => {
        $crate::__operators_of!($($before)* $Other $($after)*)
    };
    (@numbers [$($before:tt)*] $T:ident $Other:ty, [$($after:tt)*] $number:ty $(, $rest:ty)*) => {
        if probe::is_number::<$T, $number>() {
            $crate::__operators_of!($($before)* $number $($after)*)
        } else {
            $crate::__operators_of!(@numbers [$($before)*] $T $Other, [$($after)*] $($rest),*)
        }
    };
    (@fields $ty:ty: $($name:ident)*) => {{
        #[allow(unused_imports)]
        use $crate::__private::probe::{Lacking as _, Operators, Probe};
        &Operators { $($name: <Probe<$ty>>::$name),* }
    }};
    ($ty:ty) => {
        $crate::__operators_of!(
            @fields $ty:
            clone default partial_eq partial_ord ord neg not add sub mul div rem bitand bitor bitxor shl shr
            add_assign sub_assign mul_assign div_assign rem_assign bitand_assign bitor_assign bitxor_assign
            shl_assign shr_assign
        )
    };
}

/// Whether `T` is the number `N`, or stands in for it.
pub const fn is_number<T: DeviceType, N: DeviceType>() -> bool {
    const fn name(ty: &Type) -> &[u8] {
        match ty.shape {
            Shape::Scalar(
                Scalar::Unsigned(name, _) | Scalar::Signed(name, _) | Scalar::Half(name),
            ) => name,
            Shape::Scalar(Scalar::F32) => "f32",
            Shape::Scalar(Scalar::F64) => "f64",
            _ => "",
        }
        .as_bytes()
    }
    name(T::TYPE).eq_ignore_ascii_case(name(N::TYPE))
}

macro_rules! tables {
    ($($ty:ty),*) => {$(
        impl Operated for $ty {
            const OPERATORS: &'static Operators = crate::__operators_of!(Self);
        }
    )*};
}
with_primitives!(tables);
tables!((), Ordering);
tables!(NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<u128>, NonZero<usize>);
tables!(NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<i128>, NonZero<isize>);

impl<T: ?Sized> Operated for PhantomData<T> {
    const OPERATORS: &'static Operators = crate::__operators_of!(Self);
}

impl<T: DeviceType + 'static, const N: usize> Operated for [T; N] {
    // std has `Default` only for some lengths, so it cannot be asked for.
    const OPERATORS: &'static Operators = &Operators {
        default: &[Some(Elements::<Assumed<T>, N>::DEFAULT)],
        ..*crate::__operators_of!([Assumed<T>; N])
    };
}

impl<T: DeviceType + 'static> Operated for Option<T> {
    const OPERATORS: &'static Operators = crate::__operators_of!(Option<Assumed<T>>);
}

impl<T: DeviceType + 'static> Operated for Reverse<T> {
    const OPERATORS: &'static Operators = crate::__operators_of!(Reverse<Assumed<T>>);
}

impl<T: DeviceType + 'static> Operated for Wrapping<T> {
    const OPERATORS: &'static Operators = crate::__operators_of!([Wrapping<] T or Assumed<T>, [>]);
}

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        impl<$($part: DeviceType + 'static),*> Operated for ($($part,)*) {
            const OPERATORS: &'static Operators = crate::__operators_of!(($(Assumed<$part>,)*));
        }
    };
}
each_tuple!(tuple);
