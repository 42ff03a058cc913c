//! The types that a kernel can take from the host, and what the host passes for each.

use std::sync::{Arc, LazyLock};

use crate::backend::Limits;
use crate::backend::cpu::{Cpu, Mode};
use crate::code::holes::Hole;
use crate::code::{Carrier, DeviceData, DeviceType, Fill, Passing};
use crate::host::device::queue::Access;
use crate::host::memory::Region;
use crate::host::memory::slice::Span;
use crate::host::{ArgumentList, Device, Slice};

/// A type that a kernel can take from the host, in a launch that borrows buffers for `'l`.
///
/// | A kernel's parameter | The host passes |
/// |---|---|
/// | [`DeviceData`] | The same |
/// | `&[T]`, `&mut [T]` | `&Slice<T>`, `&mut Slice<T>` |
/// | An `Option` or an array of slices | An `Option` or an array of those |
/// | [`NdSlice`](crate::NdSlice), [`NdSliceMut`](crate::NdSliceMut) | `&Array<T>`, `&mut Array<T>`, or a view |
/// | `&[&[T]]` | A `&[&Slice<T>]` of any length |
/// | A struct `Scene` with [`#[derive(Arguments)]`](macro@crate::Arguments) | A `SceneArgs` |
///
/// # Safety
///
/// Only the derive may implement this: the kernel makes a `Self` of what `Host` passes.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` from the host",
    label = "neither device data nor made of slices of it",
    note = "a struct that holds slices needs `#[derive(DeviceType, Arguments)]`",
    note = "plain data needs `#[derive(Clone, Copy, DeviceType)]`, and an enum also `#[repr(u8)]` or the like"
)]
pub unsafe trait Arguments<'l> {
    /// What the host passes for it.
    type Host: HostArguments + 'l;
}

/// The host's side of [`Arguments`].
///
/// # Safety
///
/// `push` adds what `PASSING` describes, and that is an `InKernel`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a device",
    label = "neither device data nor made of buffers"
)]
pub unsafe trait HostArguments: Sized {
    type InKernel: DeviceType;
    const PASSING: &'static Passing;

    fn push<'l>(self, list: &mut ArgumentList<'l>)
    where
        Self: 'l;

    /// Any value, for a launch that is never run.
    fn stand_in() -> Self;
}

pub const fn passing<H: HostArguments>(by: Carrier) -> Passing {
    Passing { ty: H::InKernel::TYPE, by }
}

pub const fn parameter<'l, K: Arguments<'l>>(_: Hole<K>) -> Fill {
    Fill::Parameter(K::Host::PASSING)
}

/// Implements both traits for a kernel's type and the host's. The first borrows for any lifetimes.
macro_rules! pair {
    (
        [$($generics:tt)*] $any:ty, $kernel:ty, $host:ty, $carrier:expr,
        |$value:ident, $list:ident| $push:expr, $stand_in:expr
    ) => {
        // SAFETY: but for its lifetimes, it is the `InKernel` of the host's type.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, $($generics)*> Arguments<'a> for $any {
            type Host = $host;
        }

        // SAFETY: each use pushes what its carrier says.
        #[diagnostic::do_not_recommend]
        #[allow(clippy::extra_unused_lifetimes)]
        unsafe impl<'a, $($generics)*> HostArguments for $host {
            type InKernel = $kernel;
            const PASSING: &'static Passing = &passing::<Self>($carrier);

            #[inline]
            fn push<'l>(self, $list: &mut ArgumentList<'l>) where Self: 'l {
                let $value = self;
                $push
            }

            fn stand_in() -> Self {
                $stand_in
            }
        }
    };
}

pair!(
    [T: DeviceData] &[T], &'a [T], &'a Slice<T>, Carrier::Slice { mutable: false },
    |slice, list| list.slice(slice, Access::Read),
    empty_slice()
);
pair!(
    [T: DeviceData] &mut [T], &'a mut [T], &'a mut Slice<T>, Carrier::Slice { mutable: true },
    |slice, list| list.slice(slice, Access::Write),
    empty_slice()
);
pair!(
    [T: DeviceData] &[&[T]], &'a [&'a [T]], &'a [&'a Slice<T>], Carrier::Table,
    |slices, list| list.table(slices),
    &[]
);
pair!(
    [T: DeviceData, const N: usize] [&[T]; N], [&'a [T]; N], [&'a Slice<T>; N],
    Carrier::Array(<&Slice<T>>::PASSING, N),
    |slices, list| slices.into_iter().for_each(|slice| slice.push(list)),
    std::array::from_fn(|_| &*empty_slice())
);
pair!(
    [T: DeviceData, const N: usize] [&mut [T]; N], [&'a mut [T]; N], [&'a mut Slice<T>; N],
    Carrier::Array(<&mut Slice<T>>::PASSING, N),
    |slices, list| slices.into_iter().for_each(|slice| slice.push(list)),
    std::array::from_fn(|_| empty_slice())
);

fn empty_slice<'a, T>() -> &'a mut Slice<T> {
    static OWNER: LazyLock<Device> = LazyLock::new(|| {
        let cpu = Arc::new(Cpu::new(Limits::H100, Mode::Fast));
        Device::new(cpu).expect("the host has memory for a status block")
    });
    // Only the linker asks, and its programs too are kept until the process ends.
    Box::leak(Box::new(Span::new(&OWNER, Region::foreign(0, 0), 0))).as_mut_slice()
}
