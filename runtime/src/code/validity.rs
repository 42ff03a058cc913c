//! Checks that bytes from a device are values of their type: a race can tear an enum.

use std::mem::MaybeUninit;

use super::levels::DeviceData;
use super::types::{Field, Repr, Scalar, Shape, Type};

/// The index of the first of `items` that is no valid `T`.
///
/// Every byte of them, padding aside, must have been written.
pub fn first_invalid<T: DeviceData>(items: &[MaybeUninit<T>]) -> Option<usize> {
    if always_valid(T::TYPE) {
        return None;
    }
    // SAFETY: each item is as large as `T::TYPE` says, and only its padding is uninitialised.
    items.iter().position(|item| unsafe { !is_valid(T::TYPE, item.as_ptr().cast()) })
}

fn always_valid(ty: &Type) -> bool {
    match &ty.shape {
        Shape::Scalar(Scalar::Bool | Scalar::Char) | Shape::Ordering | Shape::Enum(..) => false,
        Shape::NonZero(_) => false,
        Shape::Array(element, _) => always_valid(element),
        _ => ty.fields(0).iter().all(|(_, field)| always_valid(field)),
    }
}

/// # Safety
///
/// `at` must point to `ty.size` bytes, initialised wherever `ty` has no padding.
unsafe fn is_valid(ty: &Type, at: *const u8) -> bool {
    let bits = |size: usize| {
        let mut bytes = [0; 16];
        // SAFETY: only called for a scalar or a tag, which starts the value and is no padding.
        unsafe { at.copy_to_nonoverlapping(bytes.as_mut_ptr(), size) };
        u128::from_le_bytes(bytes)
    };
    // SAFETY: a part lies inside the value.
    let part = |ty: &Type, offset: usize| unsafe { is_valid(ty, at.add(offset)) };
    match &ty.shape {
        Shape::Scalar(Scalar::Bool) => bits(1) <= 1,
        Shape::Scalar(Scalar::Char) => char::from_u32(bits(4) as u32).is_some(),
        Shape::Ordering => matches!(bits(1), 0 | 1 | 0xff),
        Shape::NonZero(integer) => bits(integer.size) != 0,
        Shape::Array(element, length) => (0..*length).all(|i| part(element, i * element.size)),
        Shape::Tuple(fields) | Shape::Struct(_, fields) => {
            fields.iter().all(|field| part(field.ty, field.offset))
        }
        Shape::Enum(_, repr @ (Repr::Int(tag) | Repr::C(tag)), variants) => {
            let found = bits(tag.size());
            let variant = variants.iter().find(|v| tag.truncate(v.discriminant as u128) == found);
            variant.is_some_and(|variant| {
                let valid = |(field, offset): (&Field, usize)| part(field.ty, offset);
                variant.fields.iter().zip(repr.offsets(variant, variants)).all(valid)
            })
        }
        _ => true,
    }
}
