//! The levels of types that may go to a device.

use super::flat::{Reader, Writer};
use super::operators::Operated;
use super::passing::{ByValue, Crosses};
use super::types::Type;
use super::zero::Zeroable;

/// A type that a kernel can hold a value of.
///
/// Numbers, `bool`, `char`, tuples, arrays, references, slices, `Option`, `Result`, `Ordering`,
/// `Reverse`, `Wrapping`, `NonZero` and ranges are. Your own structs and enums get it from
/// `#[derive(DeviceType)]`.
///
/// # Safety
///
/// Only the derive may implement this: the hidden items must describe the type exactly.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not a device type",
    note = "a kernel has no heap, trait objects, function pointers or raw pointers: use arrays, \
            slices, generics and closures",
    note = "a struct or enum of your own needs `#[derive(DeviceType)]`; for another crate's, \
            convert to one of your own on the host"
)]
pub unsafe trait DeviceType: Sized {
    #[doc(hidden)]
    const TYPE: &'static Type;

    /// The type behind all of this one's references.
    #[doc(hidden)]
    type Peeled: ?Sized;

    /// Tells this type from all others, but not from one with a stand-in for a part.
    #[doc(hidden)]
    type Nominal;

    /// An `impl` may ask for `'static`, which looking for it takes on trust.
    #[doc(hidden)]
    type Table: Operated
    where
        Self: 'static;

    #[doc(hidden)]
    fn flatten(&self, words: &mut Writer);

    /// # Safety
    ///
    /// The value may borrow from `words` whatever its type says, and must not outlive it.
    #[doc(hidden)]
    unsafe fn rebuild(words: &mut Reader<'_>) -> Self;
}

/// A type that can be copied between host and device: in buffers, as an argument, or captured.
///
/// It is `Copy`, holds no reference, and each enum in it has a `#[repr]`.
///
/// # Safety
///
/// Only the derive may implement this: the type must have the same bytes on both sides.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied between the host and a device",
    label = "not device data",
    note = "device data is `Copy` and holds no reference, pointer or `Result`: pass a buffer for \
            a slice, or store an index",
    note = "your own type needs `#[derive(Clone, Copy, DeviceType)]`, and an enum also \
            `#[repr(u8)]` or the like; for another crate's, convert to one of your own on the host",
    note = "a kernel's parameter can also be a struct of slices with `#[derive(DeviceType, Arguments)]`"
)]
pub unsafe trait DeviceData:
    DeviceType + Crosses<By = ByValue> + Copy + Send + Sync + 'static
{
}

/// Device data that is valid whatever its bits are: for shared memory and casts.
///
/// # Safety
///
/// Only the derive may implement this: every bit pattern must be a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not valid for every bit pattern, so raw memory cannot hold it",
    label = "has invalid bit patterns",
    note = "casts and memory that other code writes take numbers, and arrays, tuples and structs of \
            them: store a `u8` for a `bool` or an enum"
)]
pub unsafe trait AnyBits: Zeroable {}

/// What shared memory can hold, which starts with any bits. Those may be neither `Some` nor `None`,
/// but that is no worse than what a race leaves.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not valid for every bit pattern, so raw memory cannot hold it",
    label = "has invalid bit patterns",
    note = "shared memory takes numbers; arrays, tuples and structs of them; and an `Option` of \
            those: store a `u8` for a `bool` or an enum"
)]
pub trait SharedData: DeviceData {}
#[diagnostic::do_not_recommend]
impl<T: AnyBits> SharedData for T {}
#[diagnostic::do_not_recommend]
impl<T: AnyBits> SharedData for Option<T> {}

/// What a reference in a kernel can point to: a device type, a slice of one, or a string literal.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not a device type",
    note = "a kernel has no heap, trait objects, function pointers or raw pointers: use arrays, \
            slices, generics and closures",
    note = "a struct or enum of your own needs `#[derive(DeviceType)]`; for another crate's, \
            convert to one of your own on the host"
)]
pub trait Pointee {
    const REFERENCE: &'static Type;
    type Innermost: ?Sized;
    type NominalTarget: ?Sized;

    fn flatten_target(&self, words: &mut Writer);

    /// # Safety
    ///
    /// As for `DeviceType::rebuild`. The pointer is to memory that `words` owns.
    unsafe fn rebuild_target(words: &mut Reader<'_>) -> *mut Self;
}

/// Says that a type has the family of std's methods that `Family` names.
///
/// rustc words a missing method our way only if a single trait's bound failed, so every family
/// hangs on this one.
#[diagnostic::on_unimplemented(
    message = "this method has no device version",
    label = "only the host can call this",
    note = "put `#[device]` on the `impl` that defines it; docs/methods.md lists the methods of \
            std that a kernel can call"
)]
pub trait Supports<Family> {}
