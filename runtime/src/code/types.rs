//! Descriptions of Rust types, from which the linker writes their C++ counterparts.

use std::any::TypeId;

use super::levels::DeviceType;
use super::option_layout::RealOption;

/// A Rust type as the linker sees it.
#[derive(Debug)]
pub struct Type {
    pub size: usize,
    pub align: usize,
    pub shape: Shape,
}

/// A type behind a reference. It is looked up late because it may refer back to its owner.
pub type Target = fn() -> &'static Type;

#[derive(Debug)]
pub enum Shape {
    Scalar(Scalar),
    Unit,
    Never,
    Str,
    Phantom,
    Reference(Target),
    Slice(Target),
    Array(&'static Type, usize),
    Tuple(&'static [Field]),
    Option(&'static Type, RealOption),
    Ordering,
    /// With its integer.
    NonZero(&'static Type),
    /// One of std's ranges: its name, which is also the prelude's, and its fields.
    Range(&'static str, &'static [Field]),
    Struct(Identity, &'static [Field]),
    Enum(Identity, Repr, &'static [Variant]),
}

/// Tells a user's types apart, and names them.
#[derive(Debug)]
pub struct Identity {
    pub name: &'static str,
    pub id: fn() -> TypeId,
    pub full_name: fn() -> &'static str,
}

impl Identity {
    pub const fn of<T: DeviceType>(name: &'static str) -> Self {
        Self { name, id: typeid::of::<T::Nominal>, full_name: std::any::type_name::<T> }
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    /// Zero in an enum, where `Repr::offsets` has it.
    pub offset: usize,
    pub ty: &'static Type,
}

#[derive(Debug)]
pub struct Variant {
    pub name: &'static str,
    pub discriminant: i128,
    pub fields: &'static [Field],
}

/// How an enum is laid out.
#[derive(Clone, Copy, Debug)]
pub enum Repr {
    /// As rustc pleases, so it cannot cross to the device.
    Rust,
    /// `repr(u8)` and the like: a union of C structs that each begin with the tag.
    Int(Scalar),
    /// `repr(C)`: the tag, then a union of C structs.
    C(Scalar),
}

impl Repr {
    /// Where the fields of one of an enum's `variants` lie.
    pub(crate) fn offsets(self, variant: &Variant, variants: &[Variant]) -> Vec<usize> {
        let mut end = match self {
            Repr::Rust => 0,
            Repr::Int(tag) => tag.size(),
            Repr::C(tag) => {
                let fields = variants.iter().flat_map(|variant| variant.fields);
                tag.size().next_multiple_of(fields.map(|field| field.ty.align).max().unwrap_or(1))
            }
        };
        let place = |field: &Field| {
            let offset = end.next_multiple_of(field.ty.align);
            end = offset + field.ty.size;
            offset
        };
        variant.fields.iter().map(place).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Char,
    /// Its name, in Rust and in the prelude, and its size.
    Unsigned(&'static str, usize),
    Signed(&'static str, usize),
    F32,
    F64,
    /// `f16` or `bf16`, by its name in the prelude.
    Half(&'static str),
}

impl Scalar {
    pub const fn size(self) -> usize {
        match self {
            Scalar::Bool => 1,
            Scalar::Half(_) => 2,
            Scalar::Char | Scalar::F32 => 4,
            Scalar::F64 => 8,
            Scalar::Unsigned(_, size) | Scalar::Signed(_, size) => size,
        }
    }

    /// `bits` without what does not fit in this type.
    pub(crate) fn truncate(self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - 8 * self.size()))
    }
}

impl Type {
    pub const fn of<T>(shape: Shape) -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>(), shape }
    }

    pub const fn scalar(&self) -> Scalar {
        match self.shape {
            Shape::Scalar(scalar) => scalar,
            _ => panic!("only asked of integer types"),
        }
    }

    pub(crate) fn is_reference(&self) -> bool {
        matches!(self.shape, Shape::Reference(_) | Shape::Slice(_))
    }

    /// The type behind all thin references.
    pub(crate) fn peeled(&'static self) -> &'static Type {
        match self.shape {
            Shape::Reference(target) => target().peeled(),
            _ => self,
        }
    }

    /// The types of its elements, or of the fields of all its variants.
    pub(crate) fn parts(&self) -> Vec<&'static Type> {
        match self.shape {
            Shape::Array(element, _) => vec![element],
            _ => (0..self.variant_count())
                .flat_map(|v| self.fields(v))
                .map(|field| field.1)
                .collect(),
        }
    }

    pub(crate) fn holds_reference(&self) -> bool {
        matches!(self.shape, Shape::Reference(_) | Shape::Slice(_) | Shape::Str)
            || self.parts().into_iter().any(Self::holds_reference)
    }

    /// A variant that has a value with no chain of more than `depth` references.
    pub(crate) fn variant_ending_within(&self, depth: usize) -> Option<usize> {
        match self.shape {
            Shape::Reference(target) => target().variant_ending_within(depth.checked_sub(1)?),
            Shape::Array(element, 1..) => element.variant_ending_within(depth),
            _ => (0..self.variant_count()).find(|&variant| {
                self.fields(variant)
                    .iter()
                    .all(|(_, part)| part.variant_ending_within(depth).is_some())
            }),
        }
    }

    pub(crate) fn variant_count(&self) -> usize {
        match &self.shape {
            Shape::Option(..) => 2,
            Shape::Ordering => 3,
            Shape::Enum(_, _, variants) => variants.len(),
            _ => 1,
        }
    }

    /// The names and types of a variant's fields, in the order of their declaration. Structs and
    /// tuples have the one variant 0.
    pub(crate) fn fields(&self, variant: usize) -> Vec<(&'static str, &'static Type)> {
        let fields = match &self.shape {
            Shape::Option(value, _) if variant == 1 => return vec![("0", value)],
            Shape::NonZero(integer) => return vec![("0", integer)],
            Shape::Tuple(fields) | Shape::Range(_, fields) | Shape::Struct(_, fields) => fields,
            Shape::Enum(_, _, variants) => variants[variant].fields,
            _ => &[],
        };
        fields.iter().map(|field| (field.name, field.ty)).collect()
    }
}
