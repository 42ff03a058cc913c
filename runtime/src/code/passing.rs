//! How a kernel's parameter gets from the host to the device.

use super::types::Type;

/// A parameter as the C parameters that carry it. The host takes it apart in this order, and the
/// kernel's first statements put it together again.
#[derive(Debug)]
pub struct Passing {
    pub ty: &'static Type,
    pub by: Carrier,
}

#[derive(Clone, Copy, Debug)]
pub enum Carrier {
    /// Its bytes, unless it has none.
    Value,
    /// The bytes that a reference refers to, which stay among the kernel's parameters.
    InPlace,
    /// A pointer and a length.
    Slice { mutable: bool },
    /// The pointer and length of a table in device memory, which holds those of many slices.
    Table,
    /// A `bool`, and then the value or zeros.
    Option(&'static Passing),
    /// Each of that many elements.
    Array(&'static Passing, usize),
    /// Each field, in the order of declaration.
    Fields(&'static [&'static Passing]),
    /// The same for an `NdSlice` or `NdSliceMut`: its elements, and their layout.
    Shaped(&'static [&'static Passing]),
}

impl Passing {
    /// The elements or fields that are passed one by one.
    pub(crate) fn parts(&self) -> Vec<&'static Passing> {
        match self.by {
            Carrier::Array(element, len) => vec![element; len],
            Carrier::Fields(fields) | Carrier::Shaped(fields) => fields.to_vec(),
            _ => Vec::new(),
        }
    }
}

/// Says whether a kernel's type, or the host's type for it, crosses [`ByValue`] or [`InParts`].
///
/// An `Option` does as its payload does, which two `impl`s for `Option` could not say.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied between the host and a device",
    label = "not device data",
    note = "your own type needs `#[derive(Clone, Copy, DeviceType)]`, and an enum also `#[repr(u8)]` or the like",
    note = "a kernel's parameter can also be a slice, or a struct of slices with `#[derive(DeviceType, Arguments)]`"
)]
pub trait Crosses {
    type By;
}

/// As its bytes, if it is device data.
pub struct ByValue;

/// As the slices and the data that it holds.
pub struct InParts;

impl<T: Crosses> Crosses for Option<T> {
    type By = T::By;
}

impl<T: Crosses, const N: usize> Crosses for [T; N] {
    type By = T::By;
}

impl<T: ?Sized> Crosses for &T {
    type By = InParts;
}

impl<T: ?Sized> Crosses for &mut T {
    type By = InParts;
}
