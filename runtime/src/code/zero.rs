//! Which types have a zero, and what its bytes are.

use super::levels::DeviceData;
use super::option_layout::{OptionLayout, UnknownLayout};
use super::types::{Shape, Type};

/// Device data that has a zero, for [`Device::zeros`](crate::Device::zeros).
///
/// That is 0, `false`, `'\0'`, `Ordering::Equal`, `None`, an enum's variant with the discriminant 0,
/// and arrays, tuples and structs of those.
///
/// # Safety
///
/// Only the derive may implement this: zero bits must be a valid value, but for its `Option`s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no zero to fill a buffer with",
    label = "zero is not a valid value",
    note = "numbers, `bool`, `char` and `Option`s have one, and so do arrays, tuples and structs of \
            them, and an enum with a `#[repr]` whose variant 0 holds only those",
    note = "`upload` real values instead"
)]
pub unsafe trait Zeroable: DeviceData {}

/// What a constant has found out about an enum's discriminant.
pub struct IsZero<const ANSWER: bool>;

pub const fn includes_zero(mut discriminants: &[i128]) -> bool {
    while let [first, rest @ ..] = discriminants
        && *first != 0
    {
        discriminants = rest;
    }
    !discriminants.is_empty()
}

/// Holds if the answer is yes.
pub trait Certainly {}
impl Certainly for IsZero<true> {}

/// Holds if a variant is not the zero, or else if its `Field` has one.
pub trait Admits<Field> {}
impl<Field> Admits<Field> for IsZero<false> {}
impl<Field: Zeroable> Admits<Field> for IsZero<true> {}

/// The offset of an `Option` whose `None` is not zero bits, and the function that writes that.
type Nonzero = (usize, unsafe fn(*mut u8));

/// The zero of `T`, unless all its bits are zero.
pub fn unusual_zero<T: Zeroable>() -> Result<Option<Box<T>>, UnknownLayout> {
    let nones = nonzero_nones(T::TYPE)?;
    if nones.is_empty() {
        return Ok(None);
    }
    let mut zero = Box::<T>::new_zeroed();
    // SAFETY: each `Option` lies in the value, and `Zeroable` vouches for all the rest.
    unsafe {
        nones
            .into_iter()
            .for_each(|(at, write_none)| write_none(zero.as_mut_ptr().cast::<u8>().add(at)));
        Ok(Some(zero.assume_init()))
    }
}

fn nonzero_nones(ty: &Type) -> Result<Vec<Nonzero>, UnknownLayout> {
    let mut found = Vec::new();
    let mut add = |offset: usize, nones: &[Nonzero]| {
        found.extend(nones.iter().map(|&(at, write_none)| (offset + at, write_none)));
    };
    match ty.shape {
        Shape::Option(_, real) if let OptionLayout::Niche(_, 1..) = OptionLayout::of(ty)? => {
            add(0, &[(0, real.write_none)]);
        }
        Shape::Array(element, len) if let nones @ [_, ..] = &nonzero_nones(element)?[..] => {
            (0..len).for_each(|i| add(i * element.size, nones));
        }
        Shape::Tuple(fields) | Shape::Struct(_, fields) => {
            for field in fields {
                add(field.offset, &nonzero_nones(field.ty)?);
            }
        }
        Shape::Enum(_, repr, all) if let Some(zero) = all.iter().find(|v| v.discriminant == 0) => {
            for (field, offset) in zero.fields.iter().zip(repr.offsets(zero, all)) {
                add(offset, &nonzero_nones(field.ty)?);
            }
        }
        _ => {}
    }
    Ok(found)
}
