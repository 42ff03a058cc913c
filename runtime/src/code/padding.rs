//! Tells the bytes of a value from its padding, which can differ between equal values.

use std::mem::MaybeUninit;

use super::option_layout::{OptionLayout, UnknownLayout, read_bits};
use super::types::{Repr, Shape, Type};

/// Where the bytes of a type of device data are that are no padding. It is worked out once for all the elements.
pub struct Unpadded {
    size: usize,
    parts: Vec<(usize, Part)>,
}

enum Part {
    Bytes(usize),
    Elements(usize, Unpadded),
    /// The fields of a variant, which is the value's if the `size` bytes at `tag` have these bits, or if they have not.
    Variant {
        tag: usize,
        size: usize,
        bits: u128,
        if_equal: bool,
        fields: Unpadded,
    },
}

impl Unpadded {
    pub fn of(ty: &Type) -> Result<Self, UnknownLayout> {
        let (size, tag_at) = (ty.size, |offset, size| (offset, Part::Bytes(size)));
        let variant = |tag, size, bits, if_equal, fields| {
            (0, Part::Variant { tag, size, bits, if_equal, fields })
        };
        let parts = match ty.shape {
            _ if size == 0 => Vec::new(),
            Shape::Array(element, len) => match Self::of(element)? {
                each if each.is_dense() => vec![(0, Part::Bytes(size))],
                each => vec![(0, Part::Elements(len, each))],
            },
            Shape::Tuple(fields) | Shape::Struct(_, fields) | Shape::Range(_, fields) => {
                return Self::of_fields(size, fields.iter().map(|field| (field.offset, field.ty)));
            }
            Shape::Enum(_, repr @ (Repr::Int(tag) | Repr::C(tag)), all) => {
                let mut parts = vec![tag_at(0, tag.size())];
                for one in all.iter().filter(|one| !one.fields.is_empty()) {
                    let types = one.fields.iter().map(|field| field.ty);
                    let fields =
                        Self::of_fields(size, repr.offsets(one, all).into_iter().zip(types))?;
                    let bits = tag.truncate(one.discriminant as u128);
                    parts.push(variant(0, tag.size(), bits, true, fields));
                }
                parts
            }
            Shape::Option(payload, _) => match OptionLayout::of(ty)? {
                OptionLayout::Tagged(width) => {
                    let some = Self::of_fields(size, [(width, payload)])?;
                    vec![tag_at(0, 1), variant(0, 1, 1, true, some)]
                }
                OptionLayout::Niche(part, none) => {
                    let some = variant(part.offset, part.size, none, false, Self::of(payload)?);
                    vec![tag_at(part.offset, part.size), some]
                }
            },
            _ => vec![(0, Part::Bytes(size))],
        };
        Ok(Self { size, parts })
    }

    fn of_fields<'t>(
        size: usize,
        fields: impl IntoIterator<Item = (usize, &'t Type)>,
    ) -> Result<Self, UnknownLayout> {
        let mut parts = Vec::new();
        for (start, ty) in fields {
            let own = Self::of(ty)?.parts;
            parts.extend(own.into_iter().map(|(offset, part)| (start + offset, part)));
        }
        let whole = Self { size, parts };
        Ok(if whole.is_dense() {
            Self { size, parts: vec![(0, Part::Bytes(size))] }
        } else {
            whole
        })
    }

    fn is_dense(&self) -> bool {
        let bytes =
            |(_, part): &(_, Part)| if let Part::Bytes(len) = part { Some(*len) } else { None };
        self.parts.iter().map(bytes).sum::<Option<usize>>() == Some(self.size)
    }

    /// Gives `take` those bytes of these values.
    ///
    /// # Safety
    ///
    /// They are values of the type, as the host or a kernel has written them.
    pub unsafe fn read(&self, values: &[MaybeUninit<u8>], take: &mut impl FnMut(&[u8])) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.is_dense() {
                true => take(values.assume_init_ref()),
                false => values.chunks(self.size).for_each(|value| self.read_first(value, take)),
            }
        }
    }

    /// As `read`, for the value at the start.
    unsafe fn read_first(&self, value: &[MaybeUninit<u8>], take: &mut impl FnMut(&[u8])) {
        for (offset, part) in &self.parts {
            let rest = &value[*offset..];
            // SAFETY: only tags and the fields of their variants are read, which have been written.
            unsafe {
                match *part {
                    Part::Bytes(len) => take(rest[..len].assume_init_ref()),
                    Part::Elements(len, ref each) => each.read(&rest[..len * each.size], take),
                    Part::Variant { tag, size, bits, if_equal, ref fields } => {
                        let found = read_bits(rest[tag..][..size].as_ptr().cast(), size);
                        if (found == bits) == if_equal {
                            fields.read_first(rest, take);
                        }
                    }
                }
            }
        }
    }
}
