//! Which types have the same bytes in C++ as in Rust.

use std::any::TypeId;
use std::collections::HashSet;

use super::types::{Field, Repr, Shape, Type};

impl Type {
    pub(crate) fn has_host_layout(&self) -> bool {
        self.empty_parts_at_start().is_some()
    }

    /// The zero-sized types that C++ puts at a value's own address, or None if the layouts differ.
    /// They do where two are of one type, for C++ gives such objects different addresses.
    fn empty_parts_at_start(&self) -> Option<HashSet<TypeId>> {
        let unit = || HashSet::from([TypeId::of::<()>()]);
        match &self.shape {
            Shape::Scalar(_) | Shape::Ordering => Some(HashSet::new()),
            Shape::Unit => Some(unit()),
            Shape::Phantom(id) => Some(HashSet::from([id()])),
            Shape::Array(element, 0) => element.has_host_layout().then(unit),
            Shape::Array(element, _) if element.size > 0 => element.empty_parts_at_start(),
            Shape::Struct(identity, []) => Some(HashSet::from([(identity.id)()])),
            Shape::Tuple(fields) | Shape::Struct(_, fields) => side_by_side(fields),
            Shape::Enum(_, Repr::Int(_) | Repr::C(_), variants) => {
                variants.iter().try_fold(HashSet::new(), |all, variant| {
                    Some(&all | &side_by_side(variant.fields)?)
                })
            }
            _ => None,
        }
    }
}

fn side_by_side(fields: &[Field]) -> Option<HashSet<TypeId>> {
    let sized = fields.iter().enumerate().filter(|(_, field)| field.ty.size > 0);
    // A variant's offsets are all zero, and its first field comes first.
    let first = sized.min_by_key(|(_, field)| field.offset);
    let mut all = HashSet::new();
    for (position, field) in fields.iter().enumerate() {
        let parts = field.ty.empty_parts_at_start()?;
        if field.ty.size == 0 || first.is_some_and(|(first, _)| first == position) {
            if !all.is_disjoint(&parts) {
                return None;
            }
            all.extend(parts);
        }
    }
    Some(all)
}
