//! The fills of constants, and of the constructors that are spelt like them.

use std::mem::ManuallyDrop;
use std::panic::Location;

use super::flat::Writer;
use super::function::{Constant, Fill};
use super::holes::{Hole, conjure};
use super::levels::DeviceType;
use super::std_types::each_tuple;
use super::types::{Shape, Type};

/// What a capitalised name can be as a value: a constant, or else a constructor with these `Parameters`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not a device type",
    note = "a kernel has no heap, trait objects, function pointers or raw pointers: use arrays, \
            slices, generics and closures",
    note = "a struct or enum of your own needs `#[derive(DeviceType)]`"
)]
pub trait Named<Parameters>: Sized {
    /// Its own type, or the one that it constructs.
    const TYPE: &'static Type;
    const IS_CONSTRUCTOR: bool = true;

    fn flatten(self, _: &mut Writer) {}
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Named<()> for T {
    const TYPE: &'static Type = <T as DeviceType>::TYPE;
    const IS_CONSTRUCTOR: bool = false;

    // One copy serves all constants of a type.
    #[inline(never)]
    fn flatten(self, words: &mut Writer) {
        DeviceType::flatten(&self, words);
    }
}

macro_rules! constructors {
    ($($index:tt $part:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<T: Fn($($part),*) -> Made, Made: DeviceType, $($part),*> Named<(Made, $($part),*)> for T {
            const TYPE: &'static Type = <Made as DeviceType>::TYPE;
        }
    };
}
each_tuple!(constructors);

pub const fn constant<T: DeviceType, F: Fn() -> T>(hole: Hole<F>, name: &'static str) -> Fill {
    named::<T, F, ()>(hole, name)
}

#[track_caller]
pub const fn named<T: Named<P>, F: Fn() -> T, P>(_: Hole<F>, name: &'static str) -> Fill {
    if T::IS_CONSTRUCTOR {
        return Fill::Constructor(T::TYPE, std::any::type_name::<T>, Location::caller());
    }
    // The linker copies it to its stack.
    assert!(
        size_of::<T>() <= 256 << 10,
        "a constant in a kernel can have at most 256 KiB: make it a reference, as in `const TABLE: &[u32]`, or upload it"
    );
    Fill::Constant { name, ty: T::TYPE, value: Constant::Computed(compute::<T, F, P>) }
}

fn compute<T: Named<P>, F: Fn() -> T, P>(words: &mut Writer) {
    (const { conjure::<F>() })().flatten(words);
}

/// A [`named`] whose `value` is at hand. A scalar then needs no function, of which rustc would
/// compile one for each use in each instance of a generic helper.
#[track_caller]
pub const fn named_value<T: Named<P>, F: Fn() -> T, P>(
    hole: Hole<F>,
    name: &'static str,
    value: T,
) -> Fill {
    let value = ManuallyDrop::new(value);
    if !matches!(T::TYPE.shape, Shape::Scalar(_)) || T::IS_CONSTRUCTOR {
        return named(hole, name);
    }
    let mut bytes = [0; 16];
    // SAFETY: a scalar has at most 16 bytes, and none is padding or part of a pointer.
    unsafe { (&raw const value).cast::<u8>().copy_to(bytes.as_mut_ptr(), size_of::<T>()) };
    Fill::Constant { name, ty: T::TYPE, value: Constant::Scalar(bytes) }
}

/// The same for a [`constant`].
pub const fn constant_value<T: DeviceType, F: Fn() -> T>(
    hole: Hole<F>,
    name: &'static str,
    value: T,
) -> Fill {
    named_value::<T, F, ()>(hole, name, value)
}
