//! Checks that bytes from a device are values of their type: a race can tear an enum.

use std::mem::MaybeUninit;

use super::levels::DeviceData;
use super::option_layout::{OptionLayout, Part, RealOption, UnknownLayout, read_bits};
use super::types::{Field, Repr, Scalar, Shape, Type};

/// The index of the first of `items` that is no valid `T`. In those before it, the tags of `Option`s
/// are completed, of which a kernel writes only one byte.
///
/// Every byte of them, padding aside, must have been written.
pub fn first_invalid<T: DeviceData>(
    items: &mut [MaybeUninit<T>],
) -> Result<Option<usize>, UnknownLayout> {
    let Some(check) = Check::of(T::TYPE)? else { return Ok(None) };
    // SAFETY: each item is a `T`'s room, and only its padding is uninitialised.
    Ok(items.iter_mut().position(|item| unsafe { !check.accepts(item.as_mut_ptr().cast()) }))
}

/// What must hold of a type's bytes. It is worked out once for all the elements.
enum Check {
    Bool,
    Char,
    Ordering,
    NonZero { size: usize },
    Elements { len: usize, stride: usize, each: Box<Check> },
    Fields(Parts),
    Variants { tag_size: usize, variants: Vec<(u128, Parts)> },
    Tagged { width: usize, payload: Parts },
    Niche { part: Part, none: u128, real: RealOption, payload: Parts },
}

/// Each with its offset.
type Parts = Vec<(usize, Check)>;

impl Check {
    /// None if any bytes will do.
    fn of(ty: &Type) -> Result<Option<Self>, UnknownLayout> {
        Ok(Some(match ty.shape {
            Shape::Scalar(Scalar::Bool) => Self::Bool,
            Shape::Scalar(Scalar::Char) => Self::Char,
            Shape::Ordering => Self::Ordering,
            Shape::NonZero(_) => Self::NonZero { size: ty.size },
            Shape::Array(element, len) if let Some(each) = Self::of(element)? => {
                Self::Elements { len, stride: element.size, each: Box::new(each) }
            }
            Shape::Tuple(fields) | Shape::Struct(_, fields) => {
                let parts = Self::of_parts(fields.iter().map(|field| (field.offset, field.ty)))?;
                return Ok((!parts.is_empty()).then_some(Self::Fields(parts)));
            }
            Shape::Enum(_, repr @ (Repr::Int(tag) | Repr::C(tag)), all) => {
                let mut variants = Vec::new();
                for variant in all {
                    let types = variant.fields.iter().map(|&Field { ty, .. }| ty);
                    let parts = Self::of_parts(repr.offsets(variant, all).into_iter().zip(types))?;
                    variants.push((tag.truncate(variant.discriminant as u128), parts));
                }
                Self::Variants { tag_size: tag.size(), variants }
            }
            Shape::Option(payload, real) => match OptionLayout::of(ty)? {
                OptionLayout::Tagged(width) => {
                    Self::Tagged { width, payload: Self::of_parts([(width, payload)])? }
                }
                OptionLayout::Niche(part, none) => {
                    Self::Niche { part, none, real, payload: Self::of_parts([(0, payload)])? }
                }
            },
            _ => return Ok(None),
        }))
    }

    fn of_parts<'t>(
        parts: impl IntoIterator<Item = (usize, &'t Type)>,
    ) -> Result<Parts, UnknownLayout> {
        let check = |(offset, ty)| Self::of(ty).map(|check| Some((offset, check?))).transpose();
        parts.into_iter().filter_map(check).collect()
    }

    /// # Safety
    ///
    /// `at` must point to room for the type, which is initialised wherever that has no padding.
    unsafe fn accepts(&self, at: *mut u8) -> bool {
        // SAFETY: each part lies inside the value, and only scalars and tags are read.
        unsafe {
            let all =
                |parts: &Parts| parts.iter().all(|(offset, part)| part.accepts(at.add(*offset)));
            match self {
                Self::Bool => *at <= 1,
                Self::Char => char::from_u32(read_bits(at, 4) as u32).is_some(),
                Self::Ordering => matches!(*at, 0 | 1 | 0xff),
                Self::NonZero { size } => read_bits(at, *size) != 0,
                Self::Elements { len, stride, each } => {
                    (0..*len).all(|i| each.accepts(at.add(i * stride)))
                }
                Self::Fields(parts) => all(parts),
                Self::Variants { tag_size, variants } => {
                    let found = read_bits(at, *tag_size);
                    variants.iter().any(|(tag, parts)| *tag == found && all(parts))
                }
                Self::Tagged { width, payload } => {
                    at.add(1).write_bytes(0, width - 1);
                    *at == 0 || *at == 1 && all(payload)
                }
                Self::Niche { part, none, real, payload } => {
                    if read_bits(at.add(part.offset), part.size) != *none {
                        return all(payload);
                    }
                    (real.write_none)(at);
                    true
                }
            }
        }
    }
}
