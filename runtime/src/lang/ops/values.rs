//! Copying, making and converting values.

use std::cmp::Ordering;
use std::marker::PhantomData;

use half::{bf16, f16};
use warpsmith_macros::callee;

use super::{HEADER, Operand, with_primitives};
use crate::code::hiders::Hiders;
use crate::code::{Callee, DeviceType, Pointee};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cloned in a kernel",
    label = "only the host can do this",
    note = "derive `Clone` beside `DeviceType`, put `#[device]` on its `impl`, or give a type \
            parameter the bound `Clone`"
)]
pub trait Clone: std::clone::Clone + DeviceType {
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const CLONE: Callee;
    const CLONE_FROM: Callee = callee!(
        fn clone_from(&mut self, source: &Self) {
            *self = std::clone::Clone::clone(source);
        }
    );
}

/// What `clone` can be called on: also an iterator, which is no device type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cloned in a kernel",
    label = "only the host can do this",
    note = "derive `Clone` beside `DeviceType`, put `#[device]` on its `impl`, or give a type \
            parameter the bound `Clone`"
)]
pub trait Cloneable {
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const CLONE: Callee;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Cloneable for T {
    const HIDERS: &'static Hiders = <T as Clone>::HIDERS;
    const CLONE: Callee = <T as Clone>::CLONE;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no default value in a kernel",
    label = "only the host can do this",
    note = "derive `Default` beside `DeviceType`, or put `#[device]` on its `impl`"
)]
pub trait Default: std::default::Default + DeviceType {
    const DEFAULT: Callee;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot make `{Self}` from `{T}`",
    label = "only the host can do this",
    note = "put `#[device]` on the `impl From`"
)]
pub trait From<T>: std::convert::From<T> + DeviceType {
    /// Those of `T`'s `into`.
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const FROM: Callee;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot make `{T}` from `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on the `impl From`"
)]
pub trait Into<T>: std::convert::Into<T> + DeviceType {
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const INTO: Callee;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot try to make `{Self}` from `{T}`",
    label = "only the host can do this",
    note = "it can between integers, from a slice to an array, and where the `impl TryFrom` has `#[device]`"
)]
pub trait TryFrom<T>: std::convert::TryFrom<T, Error: DeviceType> + DeviceType {
    /// Those of `T`'s `try_into`.
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const TRY_FROM: Callee;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot try to make `{T}` from `{Self}`",
    label = "only the host can do this",
    note = "it can between integers, from a slice to an array, and where the `impl TryFrom` has `#[device]`"
)]
pub trait TryInto<T>: std::convert::TryInto<T, Error: DeviceType> + DeviceType {
    const HIDERS: &'static Hiders = &Hiders::NONE;
    const TRY_INTO: Callee;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType, U: TryFrom<T>> TryInto<U> for T {
    const HIDERS: &'static Hiders = <U as TryFrom<T>>::HIDERS;
    const TRY_INTO: Callee = callee!(
        fn try_into(self) -> Result<U, U::Error> {
            std::convert::TryFrom::try_from(self)
        }
    );
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType, U: From<T>> Into<U> for T {
    const HIDERS: &'static Hiders = <U as From<T>>::HIDERS;
    const INTO: Callee = callee!(
        fn into(self) -> U {
            std::convert::From::from(self)
        }
    );
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> From<T> for T {
    const FROM: Callee = callee!(
        #[cuda(none, "$T($0)")]
        fn from(value: T) -> T;
    );
}

/// Each row is a primitive type, and those that std and `half` convert it to.
macro_rules! conversions {
    ($($from:ty: $($to:ty)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl From<$from> for $to {
            const FROM: Callee = Plain::<Self>::CONVERT;
        }
    )*)*};
}
conversions! {
    bool: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64;
    char: u32 u64 u128;
    u8: u16 u32 u64 u128 usize i16 i32 i64 i128 isize f16 bf16 f32 f64 char;
    u16: u32 u64 u128 usize i32 i64 i128 f32 f64;
    u32: u64 u128 i64 i128 f64;
    u64: u128 i128;
    i8: i16 i32 i64 i128 isize f16 bf16 f32 f64;
    i16: i32 i64 i128 isize f32 f64;
    i32: i64 i128 f64;
    i64: i128;
    f16: f32 f64;
    bf16: f32 f64;
    f32: f64;
}

/// What is the same for every type that is copied bit for bit, and whose default is all zeros.
pub(super) struct Plain<T>(T);

impl<T: DeviceType> Plain<T> {
    const CLONE: Callee = callee!(
        fn clone(self: &T) -> T {
            *self
        }
    );
    const CONVERT: Callee = callee!(
        #[cuda(none, "ws::convert<$T>($0)")]
        fn from(number: Number) -> T;
    );
    pub const DEFAULT: Callee = callee!(
        #[cuda(none, "$T{}")]
        fn default() -> T;
    );
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Clone for $ty {
            const CLONE: Callee = Plain::<Self>::CLONE;
        }
        impl Default for $ty {
            const DEFAULT: Callee = Plain::<Self>::DEFAULT;
        }
    )*};
}
with_primitives!(plain);
plain!(());

impl Clone for Ordering {
    const CLONE: Callee = Plain::<Self>::CLONE;
}

impl<T: Pointee + ?Sized> Clone for &T {
    const CLONE: Callee = Plain::<Self>::CLONE;
}

impl<T: Operand + Copy> Clone for std::ops::RangeFrom<T> {
    const CLONE: Callee = Plain::<Self>::CLONE;
}

impl<T: Operand + Copy> Clone for std::ops::RangeInclusive<T> {
    const CLONE: Callee = callee!(
        #[cuda(none, "(*$0)")]
        fn clone(&self) -> Self;
    );
}

impl<T: DeviceType> Default for &[T] {
    const DEFAULT: Callee = Plain::<Self>::DEFAULT;
}

impl<T: DeviceType> Default for &mut [T] {
    const DEFAULT: Callee = Plain::<Self>::DEFAULT;
}

impl<T: ?Sized> Clone for PhantomData<T> {
    const CLONE: Callee = Plain::<Self>::CLONE;
}

impl<T: ?Sized> Default for PhantomData<T> {
    const DEFAULT: Callee = Plain::<Self>::DEFAULT;
}
