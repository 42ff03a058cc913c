//! The arithmetic and bit operators.

use std::marker::PhantomData;

use super::{by_path, with_primitives};
use crate::code::hiders::Hiders;
use crate::code::holes::Hole;
use crate::code::{Callee, DeviceType, Fill, Function, Operation};

/// A primitive type or a reference to one: the linker writes its operators itself.
pub trait Operand: DeviceType {}
impl<T: Operand> Operand for &T {}

/// A primitive type by its own name. No generic parameter is ever known to be one.
pub trait Concrete {}

macro_rules! primitives {
    ($($ty:ty),*) => {$(
        impl Operand for $ty {}
        impl Concrete for $ty {}
    )*};
}
with_primitives!(primitives);

/// A `Callee` for an operator on primitive types.
macro_rules! primitive {
    ($operation:ident, $method:ident, $symbol:expr, $($operand:ty),*) => {
        || const {
            &Function::primitive(Operation::$operation, stringify!($method), $symbol, &[$(Fill::Type(<$operand>::TYPE)),*])
        }
    };
}
pub(super) use primitive;

macro_rules! device_trait {
    ($(#[$attribute:meta])* $name:ident $($rest:tt)*) => {
        $(#[$attribute])*
        #[diagnostic::on_unimplemented(
            message = "this operator has no device version for `{Self}`",
            label = "only the host can do this",
            note = "put `#[device]` on the operator's `impl`, or bound a generic type by `Num`, `Int` or `Float`"
        )]
        pub trait $name $($rest)*
    };
}

macro_rules! operators {
    (
        unary: $($unary_symbol:literal $Unary:ident $unary:ident $UNARY:ident),*;
        binary: $($symbol:literal $Binary:ident $binary:ident $BINARY:ident $Assign:ident $assign:ident $ASSIGN:ident),*;
    ) => {
        $(
            device_trait!($Unary: std::ops::$Unary<Output: DeviceType> + DeviceType + by_path::$Unary { const HIDERS: &'static Hiders = &Hiders::NONE; const $UNARY: Callee; });
            #[diagnostic::do_not_recommend]
            impl<T: Operand + std::ops::$Unary<Output: DeviceType>> $Unary for T {
                const $UNARY: Callee = primitive!(Unary, $unary, $unary_symbol, T);
            }
        )*
        $(
            device_trait!($Binary<R = Self>: std::ops::$Binary<R, Output: DeviceType> + DeviceType + by_path::$Binary<R> { const HIDERS: &'static Hiders = &Hiders::NONE; const $BINARY: Callee; });
            #[diagnostic::do_not_recommend]
            impl<L: Operand + std::ops::$Binary<R, Output: DeviceType>, R: Operand> $Binary<R> for L {
                const $BINARY: Callee = primitive!(Binary, $binary, $symbol, L, R);
            }
            device_trait!($Assign<R = Self>: std::ops::$Assign<R> + DeviceType + by_path::$Assign<R> { const HIDERS: &'static Hiders = &Hiders::NONE; const $ASSIGN: Callee; });
            #[diagnostic::do_not_recommend]
            impl<L: Operand + std::ops::$Assign<R>, R: Operand> $Assign<R> for L {
                const $ASSIGN: Callee = primitive!(Assign, $binary, $symbol, L, R);
            }
        )*

        pub(super) mod fills {
            use super::*;

            $(pub const fn $unary<T: $Unary>(_: Hole<T>) -> Fill {
                Fill::Call(T::$UNARY)
            })*
            $(
                pub const fn $binary<L: $Binary<R>, R>(_: Hole<L>, _: Hole<R>) -> Fill {
                    Fill::Call(L::$BINARY)
                }
                pub const fn $assign<L: $Assign<R>, R>(_: Hole<L>, _: Hole<R>) -> Fill {
                    Fill::Call(L::$ASSIGN)
                }
            )*

            pub const fn order<const VALUE_FIRST: bool>(_: Hole<Order<VALUE_FIRST>>) -> Fill {
                Fill::ValueFirst(VALUE_FIRST)
            }
        }
    };
}

/// Calls a macro with the symbol, the traits, the methods and the constants of each operator.
macro_rules! each_operator {
    ($then:ident) => {
        $then! {
            unary: "-" Neg neg NEG, "!" Not not NOT;
            binary:
                "+" Add add ADD AddAssign add_assign ADD_ASSIGN,
                "-" Sub sub SUB SubAssign sub_assign SUB_ASSIGN,
                "*" Mul mul MUL MulAssign mul_assign MUL_ASSIGN,
                "/" Div div DIV DivAssign div_assign DIV_ASSIGN,
                "%" Rem rem REM RemAssign rem_assign REM_ASSIGN,
                "&" BitAnd bitand BITAND BitAndAssign bitand_assign BITAND_ASSIGN,
                "|" BitOr bitor BITOR BitOrAssign bitor_assign BITOR_ASSIGN,
                "^" BitXor bitxor BITXOR BitXorAssign bitxor_assign BITXOR_ASSIGN,
                "<<" Shl shl SHL ShlAssign shl_assign SHL_ASSIGN,
                ">>" Shr shr SHR ShrAssign shr_assign SHR_ASSIGN;
        }
    };
}
pub(super) use each_operator;
each_operator!(operators);

/// The two sides of a compound assignment. Rust evaluates the value before the place if both are
/// primitive, and the place first if not, or if they are generic. Method lookup tells which.
pub struct Operands<L, R>(PhantomData<(L, R)>);

pub struct Order<const VALUE_FIRST: bool>;

pub fn operands<L, R>(_: Hole<L>, _: Hole<R>) -> Operands<L, R> {
    Operands(PhantomData)
}

impl<L: Concrete, R: Concrete> Operands<L, R> {
    pub fn order(&self, _: Hole<Order<true>>) {}
}

impl<L, R> std::ops::Deref for Operands<L, R> {
    type Target = Order<false>;

    fn deref(&self) -> &Order<false> {
        &Order
    }
}

impl Order<false> {
    pub fn order(&self, _: Hole<Self>) {}
}
