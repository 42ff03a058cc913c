//! The device traits of iteration. Their constants list the methods of users' iterators that it calls.

use std::marker::PhantomData;

use super::Iterating;
use crate::code::iterable::{Iterable, Methods};
use crate::code::{Callee, DeviceType, Supports};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on its `impl Iterator`; docs/methods.md lists the iterators of std that a \
            kernel has"
)]
pub trait Iterator: std::iter::Iterator + Supports<Iterating> {
    const ITERABLE: &'static Iterable;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on its `impl Iterator` or `impl IntoIterator`; of std's types, a kernel \
            iterates over integer ranges, arrays, slices, `Option` and `Result`"
)]
pub trait IntoIterator: std::iter::IntoIterator<IntoIter: Iterator> {
    const ITERABLE: &'static Iterable;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator> IntoIterator for I {
    const ITERABLE: &'static Iterable = <I as Iterator>::ITERABLE;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take items from the back of `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on its `impl DoubleEndedIterator`"
)]
pub trait DoubleEndedIterator {
    const METHODS: &'static Methods = Methods::NONE;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot tell the length of `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on its `impl ExactSizeIterator`"
)]
pub trait ExactSizeIterator {
    const METHODS: &'static Methods = Methods::NONE;
}

/// An iterator whose clone is a copy of its bits.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot clone the iterator `{Self}`",
    label = "only the host can do this",
    note = "it can if your own iterators and all closures in it are `Copy`"
)]
pub trait Bitwise: crate::lang::ops::Cloneable {}

macro_rules! totals {
    ($($name:ident $method:ident $message:literal $note:literal)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "only the host can do this", note = $note)]
        pub trait $name<A = Self>: std::iter::$name<A> + DeviceType {
            fn $method<I: Iterator<Item = A>>() -> Callee;
        }
    )*};
}
totals! {
    Sum sum "a kernel cannot sum `{A}` into `{Self}`" "put `#[device]` on the `impl Sum`, or use `fold`"
    Product product "a kernel cannot multiply `{A}` into `{Self}`" "put `#[device]` on the `impl Product`, or use `fold`"
}

/// Its `IS_FUSED` is the inherent one if `I` is known to be fused, and otherwise the trait's.
pub struct Fusing<I>(PhantomData<I>);

impl<I: std::iter::FusedIterator> Fusing<I> {
    pub const IS_FUSED: bool = true;
}

pub trait Unfused {
    const IS_FUSED: bool = false;
}
impl<I> Unfused for Fusing<I> {}
