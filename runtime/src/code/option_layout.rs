//! Where rustc keeps whether an `Option` of data is `Some`.
//!
//! Rust does not promise that, and most of a `None` is uninitialised, so it cannot simply be read. A
//! real `None` is changed instead: one part at a time gets bits that it has in some `Some`, until the
//! compiled `match` calls it one. That part decides, and so is initialised in a `None`.

use std::alloc::Layout;

use bumpalo::Bump;

use super::types::{Repr, Scalar, Shape, Type};

/// What rustc itself has compiled for one type of `Option`.
#[derive(Clone, Copy, Debug)]
pub struct RealOption {
    pub(crate) write_none: unsafe fn(*mut u8),
    /// It reads only the part that decides.
    is_some: unsafe fn(*const u8) -> bool,
}

impl RealOption {
    pub const fn of<T>() -> Self {
        Self { write_none: write_none::<T>, is_some: is_some::<T> }
    }
}

unsafe fn write_none<T>(at: *mut u8) {
    // SAFETY: the caller gives room for one.
    unsafe { at.cast::<Option<T>>().write(None) }
}

#[allow(
    clippy::redundant_pattern_matching,
    reason = "the method needs a reference to a whole value"
)]
unsafe fn is_some<T>(at: *const u8) -> bool {
    // SAFETY: the caller gives one whose tag is valid, and the pattern reads nothing else.
    unsafe { matches!(*at.cast::<Option<T>>(), Some(_)) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OptionLayout {
    /// The first byte is 0 or 1, and the payload starts at this offset. The host has zeros or
    /// padding in between. A kernel leaves anything there, which a download clears.
    Tagged(usize),
    /// It is as large as its payload, in a part of which `None` is these bits.
    Niche(Part, u128),
}

/// A part of a value that has invalid bit patterns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub offset: usize,
    /// The bytes that a kernel reads.
    pub size: usize,
    /// The bytes that the host may read, which are more for an `Option`'s tag.
    width: usize,
    /// Bits that it has in some valid value.
    valid: u128,
}

/// rustc has laid an `Option` out in neither of the known ways.
#[derive(Clone, Copy, Debug)]
pub struct UnknownLayout;

impl OptionLayout {
    /// `option` is an `Option` of device data.
    pub fn of(option: &Type) -> Result<Self, UnknownLayout> {
        let Shape::Option(payload, real) = option.shape else { return Err(UnknownLayout) };
        let (arena, layout) = (Bump::new(), Layout::from_size_align(option.size, option.align));
        let at = arena.alloc_layout(layout.map_err(|_| UnknownLayout)?).as_ptr();
        // SAFETY: there is room for the `Option`, and the part lies in it. If it is the part that
        // decides, it gets valid bits. If not, that one keeps those of `None`.
        let is_some_with = |part: Part| unsafe {
            (real.write_none)(at);
            at.add(part.offset).write_bytes(0, part.width);
            at.add(part.offset).copy_from(part.valid.to_le_bytes().as_ptr(), part.size);
            (real.is_some)(at)
        };

        if option.size > payload.size {
            let width = option.size - payload.size;
            let tag = |valid| Part { offset: 0, size: 1, width, valid };
            let is_known = width == option.align && is_some_with(tag(1)) && !is_some_with(tag(0));
            return is_known.then_some(Self::Tagged(width)).ok_or(UnknownLayout);
        }
        let mut parts = Vec::new();
        find_parts(payload, 0, &mut parts)?;
        let part = parts.into_iter().find(|&part| is_some_with(part)).ok_or(UnknownLayout)?;
        // SAFETY: that part decides, so a `None` has it initialised.
        let none = unsafe {
            (real.write_none)(at);
            read_bits(at.add(part.offset), part.size)
        };
        // A kernel must be able to tell it from a tag by the bytes that it reads.
        let is_known = part.size == part.width || none > 1;
        is_known.then_some(Self::Niche(part, none)).ok_or(UnknownLayout)
    }
}

/// Adds the parts of a `ty` at `offset` that rustc may have taken for a niche.
fn find_parts(ty: &Type, offset: usize, parts: &mut Vec<Part>) -> Result<(), UnknownLayout> {
    let whole = |size, valid| Part { offset, size, width: size, valid };
    match ty.shape {
        Shape::Scalar(Scalar::Bool | Scalar::Char) | Shape::Ordering => {
            parts.push(whole(ty.size, 0))
        }
        Shape::NonZero(_) => parts.push(whole(ty.size, 1)),
        Shape::Enum(_, Repr::Int(tag) | Repr::C(tag), [first, ..]) => {
            parts.push(whole(tag.size(), first.discriminant as u128));
        }
        Shape::Option(..) => parts.push(match OptionLayout::of(ty)? {
            OptionLayout::Tagged(width) => Part { width, ..whole(1, 0) },
            OptionLayout::Niche(part, _) => Part { offset: offset + part.offset, ..part },
        }),
        Shape::Array(element, 1..) => find_parts(element, offset, parts)?,
        Shape::Tuple(fields) | Shape::Struct(_, fields) => {
            fields
                .iter()
                .try_for_each(|field| find_parts(field.ty, offset + field.offset, parts))?;
        }
        _ => {}
    }
    Ok(())
}

/// # Safety
///
/// There are `size` initialised bytes at `at`, and at most 16.
pub(super) unsafe fn read_bits(at: *const u8, size: usize) -> u128 {
    let mut bytes = [0; 16];
    // SAFETY: the caller's promise.
    unsafe { at.copy_to_nonoverlapping(bytes.as_mut_ptr(), size) };
    u128::from_le_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::*;
    use crate::code::DeviceType;

    #[test]
    fn the_layouts_that_rust_promises_are_found() {
        let layout = OptionLayout::of(Option::<NonZero<u64>>::TYPE).unwrap();
        assert_eq!(layout, OptionLayout::Niche(Part { offset: 0, size: 8, width: 8, valid: 1 }, 0));
    }

    #[test]
    fn a_tag_in_an_unknown_place_is_refused() {
        unsafe fn write_none(at: *mut u8) {
            // SAFETY: the type below has two bytes.
            unsafe { at.add(1).write(0) }
        }
        unsafe fn is_some(at: *const u8) -> bool {
            // SAFETY: `write_none` has written it.
            unsafe { at.add(1).read() != 0 }
        }
        for payload in [u8::TYPE, <(bool, u8)>::TYPE, u16::TYPE] {
            let shape = Shape::Option(payload, RealOption { write_none, is_some });
            assert!(OptionLayout::of(&Type { size: 2, align: 1, shape }).is_err());
        }
    }
}
