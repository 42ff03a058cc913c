//! Turns holes into data for the linker. The bounds here are what refuses a host-only type or
//! function, and the macros call these functions at the user's span.
//!
//! A program has thousands of fills, so each costs as few functions as it can. A pointer to a closure
//! would cost one more than a pointer to a function.

pub use super::constants::{constant, constant_value, named, named_value};
use super::flat::Reader;
use super::function::{Fill, MethodCall};
use super::hiders::Inherent;
use super::holes::{Anywhere, Describe, Hole, Original, conjure};
use super::levels::DeviceType;
use super::types::{Shape, Type};

pub const fn ty<T: DeviceType>(_: Hole<T>) -> Fill {
    Fill::Type(T::TYPE)
}

/// What a function or a closure can take and return: a device type, or one of std's iterators.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not a device type",
    note = "a kernel has no heap, trait objects, function pointers or raw pointers: use arrays, \
            slices, generics and closures",
    note = "a struct or enum of your own needs `#[derive(DeviceType)]`; for another crate's, \
            convert to one of your own on the host"
)]
pub trait Passable {
    const FILL: Fill = Fill::Opaque;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Passable for T {
    const FILL: Fill = Fill::Type(T::TYPE);
}

pub const fn passed<T: Passable>(_: Hole<T>) -> Fill {
    T::FILL
}

pub const fn type_of<T: DeviceType>(_: Hole<T>) -> &'static Type {
    T::TYPE
}

/// The value of a kernel's `threads` or `min_blocks`.
pub const fn launch_bound(count: i128) -> Option<u32> {
    assert!(
        1 <= count && count <= 1024,
        "a kernel's `threads` and `min_blocks` must be from 1 to 1024"
    );
    Some(count as u32)
}

pub const fn cluster_size(blocks: i128) -> Option<u32> {
    assert!(1 <= blocks && blocks <= 8, "a kernel's `cluster` must have from 1 to 8 blocks");
    Some(blocks as u32)
}

pub const fn callee<D: Describe, Access: Anywhere>(_: Hole<(D, Access)>) -> Fill {
    Fill::Call(D::function)
}

/// A call of a name in a `device_fn!`, which may be that of its `parameter`.
pub const fn callee_or_capture<D: Describe, Access: Anywhere>(
    hole: Hole<(D, Access)>,
    parameter: usize,
) -> Fill {
    if D::IS_CAPTURED { Fill::Captured(parameter) } else { callee(hole) }
}

pub const fn method<D: Describe, Owner: Inherent, Access: Anywhere>(
    _: Hole<((D, Owner), Access)>,
    name: &'static str,
) -> Fill {
    Fill::Method(MethodCall { callee: D::function, name, owner: Owner::OWNER, hiders: D::HIDERS })
}

/// A call in a kernel's outermost block, where dynamic shared memory may be taken.
pub const fn outermost_callee<D: Describe, Access>(_: Hole<(D, Access)>) -> Fill {
    Fill::Call(D::function)
}

/// The hole of a function that is passed as a value.
type Passed<Host, Twin, Arguments, Callee> = Hole<(Host, Twin, (Arguments, Callee))>;

pub const fn function<Host, Twin, Arguments, D: Describe, Access: Anywhere>(
    _: Passed<Host, Twin, Arguments, (D, Access)>,
) -> Fill
where
    Host: Original<Twin, Arguments, (D, Access)>,
{
    Fill::Function(D::function, Host::ARITY)
}

pub const fn origin<Host, Twin, Rest>(_: Hole<(Host, Twin, Rest)>) -> Fill {
    Fill::Origin(type_names::<Host, Twin>)
}

fn type_names<Host, Twin>() -> [&'static str; 2] {
    [std::any::type_name::<Host>(), std::any::type_name::<Twin>()]
}

/// A path can be a rename of any variant, so the one that it names is found by trying its pattern,
/// `F`, on a value of each.
pub const fn variant<T: DeviceType, F: Fn(&T) -> bool>(hole: Hole<T>, _: Hole<F>) -> Fill {
    match T::TYPE.shape {
        Shape::Struct(..) => aggregate(hole),
        _ => Fill::Variant(T::TYPE, is_variant::<T, F>),
    }
}

fn is_variant<T: DeviceType, F: Fn(&T) -> bool>(words: &mut Reader<'_>) -> bool {
    // SAFETY: the value is dropped before `words`.
    (const { conjure::<F>() })(&unsafe { rebuild(words) })
}

/// One copy serves all patterns of a type.
///
/// # Safety
///
/// As for [`DeviceType::rebuild`].
#[inline(never)]
unsafe fn rebuild<T: DeviceType>(words: &mut Reader<'_>) -> T {
    // SAFETY: the caller's.
    unsafe { T::rebuild(words) }
}

/// The only variant of a struct, a tuple or a range.
pub const fn aggregate<T: DeviceType>(_: Hole<T>) -> Fill {
    Fill::Variant(T::TYPE, is_only_variant)
}

fn is_only_variant(_: &mut Reader<'_>) -> bool {
    true
}

pub const fn message<T: DeviceType, F: Fn(T) -> String>(_: Hole<(T, F)>) -> Fill {
    // SAFETY: `F` only formats the values, and `words` never frees what a user's type refers to.
    Fill::Message(T::TYPE, |words| conjure::<F>()(unsafe { T::rebuild(words) }))
}
