//! Data as an argument, and the `Option`s that are no data because they hold slices.
//!
//! An `impl` for all data would overlap one for those `Option`s. So one serves both, and asks how the
//! type [crosses](Crosses).

use crate::code::{ByValue, Carrier, Crosses, DeviceData, DeviceType, InParts, Passing, Reader};
use crate::host::launch::arguments::passing;
use crate::host::{ArgumentList, Arguments, HostArguments};

/// [`Arguments`], for a `K` that crosses in this way.
#[diagnostic::on_unimplemented(
    message = "`{K}` cannot be copied between the host and a device",
    label = "not device data",
    note = "your own type needs `#[derive(Clone, Copy, DeviceType)]`, and an enum also `#[repr(u8)]` or the like",
    note = "a kernel's parameter can also be a slice, or a struct of slices with `#[derive(DeviceType, Arguments)]`"
)]
pub trait Receives<'l, K> {
    type Host: HostArguments + 'l;
}

/// [`HostArguments`], for an `H` that crosses in this way.
#[diagnostic::on_unimplemented(
    message = "`{H}` cannot be copied between the host and a device",
    label = "not device data",
    note = "your own type needs `#[derive(Clone, Copy, DeviceType)]`, and an enum also `#[repr(u8)]` or the like",
    note = "a kernel's parameter can also be a slice, or a struct of slices with `#[derive(DeviceType, Arguments)]`"
)]
pub trait Carries<H> {
    type InKernel: DeviceType;
    const CARRIER: Carrier;

    fn push<'l>(argument: H, list: &mut ArgumentList<'l>)
    where
        H: 'l;

    fn stand_in() -> H;
}

// SAFETY: data is its own counterpart, and two `Option`s correspond as their contents do.
#[diagnostic::do_not_recommend]
unsafe impl<'l, K: Crosses<By: Receives<'l, K>>> Arguments<'l> for K {
    type Host = <K::By as Receives<'l, K>>::Host;
}

// SAFETY: both of the `impl`s below push what their carrier says, and no other crate can add one.
#[diagnostic::do_not_recommend]
unsafe impl<H: Crosses<By: Carries<H>>> HostArguments for H {
    type InKernel = <H::By as Carries<H>>::InKernel;
    const PASSING: &'static Passing = &passing::<Self>(<H::By as Carries<H>>::CARRIER);

    #[inline]
    fn push<'l>(self, list: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        H::By::push(self, list);
    }

    fn stand_in() -> Self {
        <H::By as Carries<H>>::stand_in()
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceData> Receives<'_, T> for ByValue {
    type Host = T;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceData> Carries<T> for ByValue {
    type InKernel = T;
    const CARRIER: Carrier = Carrier::Value;

    #[inline]
    fn push<'l>(value: T, list: &mut ArgumentList<'l>)
    where
        T: 'l,
    {
        list.value(value);
    }

    fn stand_in() -> T {
        // SAFETY: data borrows nothing.
        unsafe { T::rebuild(&mut Reader::new(&[], &[])) }
    }
}

#[diagnostic::do_not_recommend]
impl<'l, K: Arguments<'l, Host: Crosses<By = InParts>>> Receives<'l, Option<K>> for InParts {
    type Host = Option<K::Host>;
}

#[diagnostic::do_not_recommend]
impl<H: HostArguments> Carries<Option<H>> for InParts {
    type InKernel = Option<H::InKernel>;
    const CARRIER: Carrier = Carrier::Option(H::PASSING);

    fn push<'l>(option: Option<H>, list: &mut ArgumentList<'l>)
    where
        Option<H>: 'l,
    {
        list.value(option.is_some());
        match option {
            Some(present) => present.push(list),
            None => list.absent(H::PASSING),
        }
    }

    fn stand_in() -> Option<H> {
        None
    }
}
