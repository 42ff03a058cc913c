//! Making, testing and taking apart structs, tuples and enums.

use super::definitions::{tag_type, variant_names};
use super::expression::Expression;
use super::names::identifier;
use super::{Linker, literals};
use crate::code::types::{Shape, Type};

impl Linker {
    /// A value of one variant of `ty`, from its `fields` in the order of their declaration.
    pub(super) fn make(&mut self, ty: &'static Type, variant: usize, fields: &[String]) -> String {
        let name = self.ty(ty);
        let list = fields.join(", ");
        match &ty.shape {
            Shape::Option(..) if variant == 1 => format!("{name}{{true, {list}}}"),
            Shape::Ordering => format!("{name}{{{}}}", tag(ty, variant)),
            Shape::Array(..) if !fields.is_empty() => format!("{name}{{{{{list}}}}}"),
            Shape::Enum(..) if fields.is_empty() => format!("{name}({})", tag(ty, variant)),
            Shape::Enum(_, _, variants) => {
                let (tag, (own_type, _)) = (tag(ty, variant), variant_names(&variants[variant]));
                if self.tag_is_in_variants(ty) {
                    format!("{name}({name}::{own_type}{{{tag}, {list}}})")
                } else {
                    format!("{name}({tag}, {name}::{own_type}{{{list}}})")
                }
            }
            _ => format!("{name}{{{list}}}"),
        }
    }
}

/// The condition that `place` holds this variant, unless it can hold no other.
pub fn is_variant(ty: &Type, variant: usize, place: &str) -> Option<Expression> {
    match ty.shape {
        Shape::Option(..) => Some(Expression::Tight(format!(
            "{}{place}.is_some",
            if variant == 0 { "!" } else { "" }
        ))),
        Shape::Ordering | Shape::Enum(..) => {
            Some(Expression::Loose(format!("{place}.tag == {}", tag(ty, variant))))
        }
        _ => None,
    }
}

/// A field of the variant that `place` is known to hold.
pub fn field(ty: &Type, variant: usize, name: &str, place: &str) -> String {
    match &ty.shape {
        Shape::Option(..) => format!("{place}.value"),
        Shape::Enum(_, _, variants) => {
            format!("{place}.{}.{}", variant_names(&variants[variant]).1, identifier(name))
        }
        _ => format!("{place}.{}", identifier(name)),
    }
}

fn tag(ty: &Type, variant: usize) -> String {
    match &ty.shape {
        Shape::Enum(_, repr, variants) => {
            let tag = literals::from_bits(
                tag_type(*repr, variants),
                variants[variant].discriminant as u128,
            );
            format!("{tag} /* {} */", identifier(variants[variant].name))
        }
        _ => ["-1 /* Less */", "0 /* Equal */", "1 /* Greater */"][variant].to_owned(),
    }
}
