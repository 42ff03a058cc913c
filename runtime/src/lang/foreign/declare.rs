//! What the derive and `#[device]` would write, for a type whose definition is in another crate.

use std::marker::PhantomData;

use warpsmith_macros::{callee, intrinsic};

use crate::code::{Callee, DeviceType, Field, Header};
use crate::lang::gpu::kernel_only;
use crate::lang::ops;

/// The templates here need only what every program has.
pub const HEADER: &Header = &Header { name: "", text: "", needs: &[] };

/// The fields of a `T` that is laid out as an `[Element; N]`.
pub const fn fields<T, Element: DeviceType, const N: usize>(
    names: [&'static str; N],
) -> [Field; N] {
    assert!(size_of::<T>() == size_of::<[Element; N]>(), "another crate has changed a layout");
    let (mut fields, mut index) =
        ([const { Field { name: "", offset: 0, ty: Element::TYPE } }; N], 0);
    while index < N {
        (fields[index].name, fields[index].offset) = (names[index], index * size_of::<Element>());
        index += 1;
    }
    fields
}

/// Makes a device type of a `Copy` struct whose fields all have one type, and lie in order. It converts
/// to an array of them and back. `generic` lists the methods by value that have type parameters.
macro_rules! foreign_type {
    (@table $name:ident) => { $crate::__operators_of!($name) };
    (@table $name:ident $T:ident) => { $crate::__operators_of!([$name<] $T or $crate::lang::ops::late::Assumed<$T>, [>]) };
    (
        $name:ident $(<$T:ident>)? { $($field:ident)* }: $Element:ty,
        |$value:ident| $to_array:expr, |$array:pat_param| $from_array:expr
        $(, generic: $($generic:ident)*)?
    ) => {
        const _: () = {
            use $crate::code::hiders::{Inherent, Owner};
            use $crate::code::{Callee, DeviceData, DeviceType, Identity, Reader, Shape, Type, Writer};
            use $crate::lang::foreign::declare::{Copied, fields};
            use $crate::sort_path::{HasPath, Path};

            const LEN: usize = [$(stringify!($field)),*].len();

            // SAFETY: `fields` checks the size, and a struct's words are those of its fields.
            unsafe impl<$($T: DeviceType + Copy)?> DeviceType for $name<$($T)?> {
                const TYPE: &'static Type = &Type::of::<Self>(Shape::Struct(
                    Identity::of::<Self>(stringify!($name)),
                    &const { fields::<Self, $Element, LEN>([$(stringify!($field)),*]) },
                ));
                type Peeled = Self;
                type Nominal = $name<$($T::Nominal)?>;
                type Table = Self where Self: 'static;

                fn flatten(&self, words: &mut Writer) {
                    let $value = *self;
                    <[$Element; LEN]>::flatten(&$to_array, words);
                }

                unsafe fn rebuild(words: &mut Reader<'_>) -> Self {
                    // SAFETY: the caller's promise.
                    let $array = unsafe { <[$Element; LEN]>::rebuild(words) };
                    $from_array
                }
            }

            impl<$($T)?> $crate::code::Crosses for $name<$($T)?> {
                type By = $crate::code::ByValue;
            }

            // SAFETY: the linker gives the type the host's layout, and asserts it.
            unsafe impl<$($T: DeviceData)?> DeviceData for $name<$($T)?> {}

            // SAFETY: it holds only numbers, flags and masks, of which zero is one.
            unsafe impl<$($T: $crate::code::Zeroable)?> $crate::code::Zeroable for $name<$($T)?> {}

            impl<$($T: DeviceType + Copy + 'static)?> $crate::code::Operated for $name<$($T)?> {
                const OPERATORS: &'static $crate::code::Operators = foreign_type!(@table $name $($T)?);
            }

            impl<$($T)?> Inherent for $name<$($T)?> {
                const OWNER: &'static Owner = &Owner::of::<Self>(&[
                    $($((stringify!($generic), $crate::code::hiders::Takes::Value)),*)?
                ]);
            }

            impl<$($T)?> HasPath for $name<$($T)?> {
                type SortPath = Path<false>;
                type OrdHasBits = Path<false>;
            }

            impl<$($T: DeviceType + Copy)?> $crate::lang::ops::Clone for $name<$($T)?> {
                const CLONE: Callee = Copied::<Self>::CLONE;
            }
        };
    };
}

pub struct Copied<T>(T);

impl<T: DeviceType + Copy> Copied<T> {
    pub const CLONE: Callee = callee!(
        fn clone(self: &T) -> T {
            *self
        }
    );
}

/// The `T` that `value` is, or refers to.
#[intrinsic(none, "$T(ws::peel($0))")]
fn peel<T: DeviceType, Value>(_value: Value) -> T {
    kernel_only("peel")
}

/// The forms of an operator on an `L` and an `R` that follow from the one on `A` and `B`, which they are
/// or refer to.
pub struct Forwarded<L, R, A, B>(PhantomData<(L, R, A, B)>);

macro_rules! forwarded {
    ($($Op:ident $OP:ident $op:ident $ASSIGN:ident $assign:ident $symbol:tt,)*) => {$(
        impl<L: DeviceType, R: DeviceType, A: ops::$Op<B>, B: DeviceType> Forwarded<L, R, A, B> {
            pub const $OP: Callee = callee!(fn $op(self: L, rhs: R) -> A::Output {
                peel::<A, L>(self) $symbol peel::<B, R>(rhs)
            });
        }

        impl<R: DeviceType, A: ops::$Op<B, Output = A> + Copy, B: DeviceType> Forwarded<A, R, A, B> {
            #[allow(dead_code, reason = "glam needs no `%=` from here")]
            pub const $ASSIGN: Callee = callee!(fn $assign(self: &mut A, rhs: R) {
                *self = *self $symbol peel::<B, R>(rhs);
            });
        }
    )*};
}
forwarded! {
    Add ADD add ADD_ASSIGN add_assign +,
    Sub SUB sub SUB_ASSIGN sub_assign -,
    Mul MUL mul MUL_ASSIGN mul_assign *,
    Div DIV div DIV_ASSIGN div_assign /,
    Rem REM rem REM_ASSIGN rem_assign %,
}

/// Implements an operator's device trait with `$callee`, and for references to either side. A trait
/// after `and` is the compound assignment's.
macro_rules! operator {
    ($generics:tt $L:ty, $R:ty: $Op:ident $OP:ident $(and $Assign:ident $ASSIGN:ident)? = $callee:expr) => {
        operator!(@impl $generics $Op $OP, $L, $R, $callee);
        operator!(@forward $generics $Op $OP, &$L, $R, $L, $R);
        operator!(@forward $generics $Op $OP, $L, &$R, $L, $R);
        operator!(@forward $generics $Op $OP, &$L, &$R, $L, $R);
        $(
            operator!(@forward $generics $Assign $ASSIGN, $L, $R, $L, $R);
            operator!(@forward $generics $Assign $ASSIGN, $L, &$R, $L, $R);
        )?
    };
    (@forward $generics:tt $Op:ident $OP:ident, $L:ty, $R:ty, $A:ty, $B:ty) => {
        operator!(@impl $generics $Op $OP, $L, $R, $crate::lang::foreign::declare::Forwarded::<$L, $R, $A, $B>::$OP);
    };
    (@impl [$($generics:tt)*] $Op:ident $OP:ident, $L:ty, $R:ty, $callee:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::lang::ops::$Op<$R> for $L {
            const $OP: $crate::code::Callee = $callee;
        }
    };
}
