//! Closures that the host makes for a kernel to call.

use std::fmt;
use std::marker::PhantomData;

use super::captures::List;
use crate::code::Fill;
use crate::code::holes::{Describe, Hole, dead};
use crate::host::ArgumentList;

/// A closure from `device_fn!`. `Signature` is a function pointer type such as `fn(f32) -> f32`.
///
/// It is what the host passes for a kernel's `impl Fn` parameter. Only that macro implements it.
#[diagnostic::on_unimplemented(
    message = "the kernel needs a `device_fn!` of type `{Signature}` here",
    label = "not such a closure",
    note = "a plain closure is compiled only for the host: write `device_fn!(move |x: T| ..)`"
)]
pub trait DeviceFn<Signature>: Copy {
    #[doc(hidden)]
    const FILL: Fill;

    #[doc(hidden)]
    fn push<'l>(&self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l;
}

pub struct Closure<Signature, C, D> {
    captures: C,
    code: PhantomData<fn() -> (Signature, D)>,
}

impl<Signature, C, D> Closure<Signature, C, D> {
    pub fn new(_: Hole<D>, captures: C, _: Hole<Signature>) -> Self {
        Self { captures, code: PhantomData }
    }
}

impl<Signature, C: Copy, D> Clone for Closure<Signature, C, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Signature, C: Copy, D> Copy for Closure<Signature, C, D> {}

impl<Signature, C, D> fmt::Debug for Closure<Signature, C, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("device_fn!(..)")
    }
}

impl<Signature, C: List, D: Describe> DeviceFn<Signature> for Closure<Signature, C, D> {
    const FILL: Fill = Fill::Closure(C::FILLS, D::function);

    fn push<'l>(&self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        self.captures.push(arguments);
    }
}

/// A closure for a kernel that has stand-ins in the place of some types in its signature.
pub struct Retyped<F, Signature>(F, PhantomData<fn() -> Signature>);

impl<F: DeviceFn<Signature>, Signature> Retyped<F, Signature> {
    pub fn new(closure: F) -> Self {
        Self(closure, PhantomData)
    }
}

impl<F: Copy, Signature> Clone for Retyped<F, Signature> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy, Signature> Copy for Retyped<F, Signature> {}

#[diagnostic::do_not_recommend]
impl<F: DeviceFn<Own>, Own, Signature> DeviceFn<Signature> for Retyped<F, Own> {
    const FILL: Fill = F::FILL;

    fn push<'l>(&self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        self.0.push(arguments);
    }
}

pub fn push_closure<'l, F: DeviceFn<Signature> + 'l, Signature>(
    closure: &F,
    arguments: &mut ArgumentList<'l>,
) {
    arguments.next_argument();
    closure.push(arguments);
}

// The rest is for shadows.

pub fn closure_of<F, Signature>(_: &F) -> (F, Signature) {
    dead()
}

pub const fn closure<F: DeviceFn<Signature>, Signature>(_: Hole<(F, Signature)>) -> Fill {
    F::FILL
}
