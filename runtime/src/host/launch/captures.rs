//! What a `device_fn!` captures.

use std::marker::PhantomData;

use crate::code::holes::{Hole, dead, hole};
use crate::code::{Captures, DeviceData, Fill};
use crate::host::{ArgumentList, Buffer, DeviceFn, HostArguments, Slice, View};

/// A variable that a `device_fn!` can use. `Kind` keeps the `impl` for closures apart from the others.
#[diagnostic::on_unimplemented(
    message = "a `device_fn!` cannot capture `{Self}`",
    label = "this stays on the host",
    note = "it captures plain data and other `device_fn!`s by value, and buffers as read-only slices: \
            copy what a reference points to, or upload it"
)]
pub trait Capture<'a, Kind> {
    type Held: Held;

    fn capture(&'a self) -> Self::Held;
}

#[diagnostic::do_not_recommend]
impl<T: HostArguments + Copy> Capture<'_, ()> for T {
    type Held = T;

    fn capture(&self) -> T {
        *self
    }
}

macro_rules! captured_as_slices {
    ($($ty:ty => $held:lifetime),*) => {$(
        impl<'a, 'b, T: DeviceData> Capture<'a, ()> for $ty {
            type Held = &$held Slice<T>;

            fn capture(&'a self) -> Self::Held {
                self
            }
        }
    )*};
}
captured_as_slices!(Buffer<T> => 'a, View<'b, T> => 'a, &'b Buffer<T> => 'b);

impl<'b, T: DeviceData> Capture<'_, ()> for Option<&'b Buffer<T>> {
    type Held = Option<&'b Slice<T>>;

    fn capture(&self) -> Self::Held {
        self.map(|buffer| &**buffer)
    }
}

impl<'b, T: DeviceData, const N: usize> Capture<'_, ()> for [&'b Buffer<T>; N] {
    type Held = [&'b Slice<T>; N];

    fn capture(&self) -> Self::Held {
        self.map(|buffer| &**buffer)
    }
}

#[diagnostic::do_not_recommend]
impl<F: DeviceFn<Signature>, Signature> Capture<'_, (Signature,)> for F {
    type Held = Inner<F, Signature>;

    fn capture(&self) -> Self::Held {
        Inner(*self, PhantomData)
    }
}

/// A `device_fn!` in another.
pub struct Inner<F, Signature>(F, PhantomData<fn() -> Signature>);

impl<F: Copy, Signature> Clone for Inner<F, Signature> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy, Signature> Copy for Inner<F, Signature> {}

/// What a closure keeps of a variable.
pub trait Held: Copy {
    type InKernel;
    const FILL: Fill;

    fn push<'l>(self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l;
}

impl<T: HostArguments + Copy> Held for T {
    type InKernel = T::InKernel;
    const FILL: Fill = Fill::Parameter(T::PASSING);

    fn push<'l>(self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        HostArguments::push(self, arguments);
    }
}

impl<F: DeviceFn<Signature>, Signature> Held for Inner<F, Signature> {
    type InKernel = Signature;
    const FILL: Fill = F::FILL;

    fn push<'l>(self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        self.0.push(arguments);
    }
}

/// All that a closure holds, as `(first, rest)`.
pub trait List: Copy {
    type InKernel;
    const FILLS: &'static Captures;

    fn push<'l>(self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l;
}

impl List for () {
    type InKernel = ();
    const FILLS: &'static Captures = &Captures(None);

    fn push<'l>(self, _: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
    }
}

impl<First: Held, Rest: List> List for (First, Rest) {
    type InKernel = (First::InKernel, Rest::InKernel);
    const FILLS: &'static Captures = &Captures(Some((First::FILL, Rest::FILLS)));

    fn push<'l>(self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        self.0.push(arguments);
        self.1.push(arguments);
    }
}

// The rest is for shadows.

pub fn in_kernel<C: List>(_: &C) -> C::InKernel {
    dead()
}

pub fn closure_types<C: List, Signature, Called>(
    _: &C,
    _: Hole<Signature>,
    _: Called,
) -> Hole<(C::InKernel, Signature, Called)> {
    hole()
}
