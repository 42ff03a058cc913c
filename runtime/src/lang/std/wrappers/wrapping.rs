//! The arithmetic of `Wrapping`. std's `impl`s say which operands go together.

use std::marker::PhantomData;
use std::num::Wrapping;

use warpsmith_macros::{callee, twins};

use super::HEADER;
use crate::code::{Callee, DeviceType};
use crate::lang::ops;
use crate::lang::std::iter::traits::{self, Product, Sum};
use crate::lang::std::num::Int;

#[twins(WrappingTwins, inherent)]
impl<T: Int> Wrapping<T> {
    #[cuda(none, "$Return{ws::num::reverse_bits($0._0)}")]
    fn reverse_bits(self) -> Wrapping<T>;
}

/// What std, and no user, can have put on the right of a `Wrapping`.
pub trait RightOperand: DeviceType {}
impl<T: ops::Operand> RightOperand for T {}
impl<T: Int> RightOperand for Wrapping<T> {}
impl<T: Int> RightOperand for &Wrapping<T> {}

/// The operators between integers and their wrappers, written once for all of them.
pub(super) struct Operators<R, Output>(PhantomData<(R, Output)>);

macro_rules! binary {
    ($(
        $Binary:ident $BINARY:ident $binary:ident $cuda:literal,
        $Assign:ident $ASSIGN:ident $assign:ident $assign_cuda:literal;
    )*) => {
        impl<R: DeviceType, Output: DeviceType> Operators<R, Output> {$(
            pub const $BINARY: Callee = callee!(#[cuda(none, $cuda)] fn $binary(self, right: R) -> Output;);
            pub const $ASSIGN: Callee = callee!(#[cuda(memory, $assign_cuda)] fn $assign(&mut self, right: R););
        )*}

        $(
            binary!(@each $Binary $BINARY: Wrapping<T>, &Wrapping<T>);

            #[diagnostic::do_not_recommend]
            impl<T: Int, R: RightOperand> ops::$Assign<R> for Wrapping<T> where Self: std::ops::$Assign<R> {
                const $ASSIGN: Callee = Operators::<R, ()>::$ASSIGN;
            }
        )*
    };
    (@each $Binary:ident $BINARY:ident: $($left:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Int, R: RightOperand> ops::$Binary<R> for $left
        where
            Self: std::ops::$Binary<R, Output = Wrapping<T>>,
        {
            const $BINARY: Callee = Operators::<R, Wrapping<T>>::$BINARY;
        }
    )*};
}
binary! {
    Add ADD add "ws::wrapper::add<$Return>($0, $1, $site)",
    AddAssign ADD_ASSIGN add_assign "ws::wrapper::add_assign($0, $1, $site)";
    Sub SUB sub "ws::wrapper::sub<$Return>($0, $1, $site)",
    SubAssign SUB_ASSIGN sub_assign "ws::wrapper::sub_assign($0, $1, $site)";
    Mul MUL mul "ws::wrapper::mul<$Return>($0, $1, $site)",
    MulAssign MUL_ASSIGN mul_assign "ws::wrapper::mul_assign($0, $1, $site)";
    Div DIV div "ws::wrapper::div<$Return>($0, $1, $site)",
    DivAssign DIV_ASSIGN div_assign "ws::wrapper::div_assign($0, $1, $site)";
    Rem REM rem "ws::wrapper::rem<$Return>($0, $1, $site)",
    RemAssign REM_ASSIGN rem_assign "ws::wrapper::rem_assign($0, $1, $site)";
    BitAnd BITAND bitand "ws::wrapper::bit_and<$Return>($0, $1, $site)",
    BitAndAssign BITAND_ASSIGN bitand_assign "ws::wrapper::bit_and_assign($0, $1, $site)";
    BitOr BITOR bitor "ws::wrapper::bit_or<$Return>($0, $1, $site)",
    BitOrAssign BITOR_ASSIGN bitor_assign "ws::wrapper::bit_or_assign($0, $1, $site)";
    BitXor BITXOR bitxor "ws::wrapper::bit_xor<$Return>($0, $1, $site)",
    BitXorAssign BITXOR_ASSIGN bitxor_assign "ws::wrapper::bit_xor_assign($0, $1, $site)";
    Shl SHL shl "ws::wrapper::shl<$Return>($0, $1, $site)",
    ShlAssign SHL_ASSIGN shl_assign "ws::wrapper::shl_assign($0, $1, $site)";
    Shr SHR shr "ws::wrapper::shr<$Return>($0, $1, $site)",
    ShrAssign SHR_ASSIGN shr_assign "ws::wrapper::shr_assign($0, $1, $site)";
}

macro_rules! unary {
    ($($Unary:ident $UNARY:ident $unary:ident $cuda:literal;)*) => {$(
        impl<Output: DeviceType> Operators<(), Output> {
            const $UNARY: Callee = callee!(#[cuda(none, $cuda)] fn $unary(self) -> Output;);
        }
        unary!(@each $Unary $UNARY: Wrapping<T>, &Wrapping<T>);
    )*};
    (@each $Unary:ident $UNARY:ident: $($operand:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Int> ops::$Unary for $operand where Self: std::ops::$Unary<Output = Wrapping<T>> {
            const $UNARY: Callee = Operators::<(), Wrapping<T>>::$UNARY;
        }
    )*};
}
unary! {
    Neg NEG neg "$Return{ws::wrapping_neg(ws::wrapper::number($0))}";
    Not NOT not "$Return{ws::num::inverted(ws::wrapper::number($0))}";
}

macro_rules! totals {
    ($($Total:ident $total:ident $START:ident $step:ident;)*) => {$(
        totals!(@each $Total $total $START $step: Wrapping<T>, &'a Wrapping<T>);
    )*};
    (@each $Total:ident $total:ident $START:ident $step:ident: $($item:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, T: Int> $Total<$item> for Wrapping<T> where Self: std::iter::$Total<$item> {
            fn $total<I: traits::Iterator<Item = $item>>() -> Callee {
                callee!(fn $total<I: Iterator>(items: I) -> Self {
                    Wrapping(items.fold(T::$START, |total, item| total.$step(item.0)))
                })
            }
        }
    )*};
}
totals! {
    Sum sum ZERO wrapping_add;
    Product product ONE wrapping_mul;
}
