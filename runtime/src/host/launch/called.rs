//! A name that a `device_fn!` calls. It is a function, or a variable that holds another `device_fn!`, and
//! rustc's search for a method tells which.

use std::marker::PhantomData;
use std::ops::Deref;

use super::captures::{Capture, Inner};
use crate::code::Function;
use crate::code::holes::{Call, Describe, dead};
use crate::host::DeviceFn;

pub struct Called<'a, T>(pub &'a T);

/// A `device_fn!` with this signature.
pub struct Variable<Signature>(PhantomData<fn() -> Signature>);

/// Anything else, of this type.
pub struct Item<T>(PhantomData<fn() -> T>);

pub trait AsVariable<F, Signature> {
    /// What the calling closure keeps of it, and what it is.
    fn __examine(self) -> (Inner<F, Signature>, Variable<Signature>);
}

impl<F: DeviceFn<Signature>, Signature> AsVariable<F, Signature> for Called<'_, F> {
    fn __examine(self) -> (Inner<F, Signature>, Variable<Signature>) {
        (Capture::<(Signature,)>::capture(self.0), Variable(PhantomData))
    }
}

pub trait AsItem<T> {
    fn __examine(&self) -> ((), Item<T>) {
        ((), Item(PhantomData))
    }
}

impl<T> AsItem<T> for Called<'_, T> {}

// The rest is for code that never runs.

impl<Signature> Variable<Signature> {
    /// What the host's copy of the closure calls.
    pub fn callable(&self) -> Signature {
        dead()
    }

    /// The result of the twin's call.
    pub fn call<R>(&self, _: R) -> Call<R, Captured> {
        dead()
    }
}

impl<T> Item<T> {
    pub fn callable(&self) -> T {
        dead()
    }

    pub fn call<C>(&self, call: C) -> C {
        call
    }
}

pub struct Captured;

impl Describe for Captured {
    const IS_CAPTURED: bool = true;

    fn function() -> &'static Function {
        unreachable!("its fill names a parameter")
    }
}

/// Stands for the struct on which a twin hangs, where there is none.
pub struct NoTwin;

impl NoTwin {
    #[expect(non_upper_case_globals, reason = "it is in the place of a function")]
    pub const __dev: Self = Self;
}

/// What a name is, and what was found in the place of its twin.
pub struct Found<'a, Name, Twin>(pub &'a Name, pub Twin);

#[diagnostic::on_unimplemented(
    message = "a `device_fn!` can call only #[device] functions and other `device_fn!`s",
    label = "only the host can call this",
    note = "put `#[device]` on its definition, or call it on the host and capture the result"
)]
pub trait OnDevice {}

impl<Signature, Twin> Found<'_, Variable<Signature>, Twin> {
    pub fn twin(&self) -> Signature {
        dead()
    }
}

impl<T> Found<'_, Item<T>, NoTwin> {
    pub fn twin<Twin>(&self) -> Twin
    where
        T: OnDevice,
    {
        dead()
    }
}

pub struct Real<Twin>(PhantomData<Twin>);

impl<Name, Twin> Deref for Found<'_, Name, Twin> {
    type Target = Real<Twin>;

    fn deref(&self) -> &Real<Twin> {
        dead()
    }
}

impl<Twin> Real<Twin> {
    pub fn twin(&self) -> Twin {
        dead()
    }
}
