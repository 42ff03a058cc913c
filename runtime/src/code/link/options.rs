//! The `Option`s that must have the host's layout, because the host or raw memory holds them.
//!
//! All others stay a flag beside a payload, which is cheapest in registers. C++ must know which is
//! which from the start, so a program in which the linker finds any is linked again.

use std::fmt::Write;

use super::{Linker, literals};
use crate::code::function::{Fill, Function, Kind};
use crate::code::option_layout::{OptionLayout, Part, UnknownLayout};
use crate::code::program::Header;
use crate::code::types::{Repr, Scalar, Shape, Type};

/// A header needs this if its intrinsics depend on the size of their types.
pub const HOST_LAYOUT: &Header = &Header { name: "host layout", text: "", needs: &[] };

#[derive(Default)]
pub struct StoredOptions(Vec<(&'static Type, Result<OptionLayout, UnknownLayout>)>);

impl StoredOptions {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn are_all_known(&self) -> bool {
        self.0.iter().all(|(_, layout)| layout.is_ok())
    }

    /// Adds those in `data`.
    pub fn add(&mut self, data: &'static Type) {
        data.parts().into_iter().for_each(|part| self.add(part));
        if matches!(data.shape, Shape::Option(..)) && self.layout(data).is_none() {
            self.0.push((data, OptionLayout::of(data)));
        }
    }

    /// Adds those whose size matters to a function that is called.
    pub fn add_for(&mut self, callee: &Function) {
        if let Kind::Intrinsic { header, .. } = callee.kind
            && header.needs.iter().any(|needed| needed.name == HOST_LAYOUT.name)
        {
            for fill in callee.fills {
                if let Fill::Type(ty) = fill {
                    self.add(ty);
                }
            }
        }
    }

    fn layout(&self, option: &Type) -> Option<Result<OptionLayout, UnknownLayout>> {
        self.0.iter().find(|(stored, _)| is_same_in_cpp(stored, option)).map(|stored| stored.1)
    }

    /// Whether the C++ type has the same bytes as the Rust one.
    pub fn has_host_layout(&self, ty: &Type) -> bool {
        match ty.shape {
            Shape::Never | Shape::Str | Shape::Reference(_) | Shape::Slice(_) => false,
            Shape::Range(..) | Shape::Enum(_, Repr::Rust, _) => false,
            Shape::Option(..) => self.layout(ty).is_some(),
            _ => ty.parts().into_iter().all(|part| self.has_host_layout(part)),
        }
    }

    /// Whether `ty` holds an `Option` whose `None` is not a flag of zero.
    pub fn holds_niche(&self, ty: &Type) -> bool {
        matches!(self.layout(ty), Some(Ok(OptionLayout::Niche(..))))
            || self.has_niches() && ty.parts().into_iter().any(|part| self.holds_niche(part))
    }

    pub fn has_niches(&self) -> bool {
        self.0.iter().any(|(_, layout)| matches!(layout, Ok(OptionLayout::Niche(..))))
    }
}

/// Whether the type of data `a` is `b`, where `usize` is `u64`.
fn is_same_in_cpp(a: &Type, b: &Type) -> bool {
    let is_alike = match (&a.shape, &b.shape) {
        (Shape::Scalar(Scalar::Unsigned(..)), Shape::Scalar(Scalar::Unsigned(..)))
        | (Shape::Scalar(Scalar::Signed(..)), Shape::Scalar(Scalar::Signed(..))) => {
            a.size == b.size
        }
        (Shape::Scalar(a), Shape::Scalar(b)) => a == b,
        (Shape::Array(_, a), Shape::Array(_, b)) => a == b,
        (Shape::Tuple(a), Shape::Tuple(b)) => a.len() == b.len(),
        (Shape::Struct(a, _) | Shape::Enum(a, ..), Shape::Struct(b, _) | Shape::Enum(b, ..)) => {
            return (a.id)() == (b.id)();
        }
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    };
    is_alike && a.parts().into_iter().zip(b.parts()).all(|(a, b)| is_same_in_cpp(a, b))
}

impl Linker {
    /// The `call` of an intrinsic, as a `bool` if that is `is_some`: the flag of a niche is none.
    pub(super) fn with_plain_flag(&self, callee: &Function, call: String) -> String {
        let is_flag =
            self.stored.has_niches() && callee.name.rsplit("::").next() == Some("is_some");
        if is_flag { format!("bool({call})") } else { call }
    }

    /// Gives an `Option` that is stored the host's layout. Its `payload` has been defined.
    pub(super) fn define_option(&mut self, option: &Type, name: &str, payload: &'static Type) {
        let Some(Ok(layout)) = self.stored.layout(option) else { return };
        // A race or an outer `None` can leave any byte in its flag.
        self.may_tear_bool = true;
        let value = self.ty(payload);
        let base = match layout {
            OptionLayout::Niche(Part { offset, size, .. }, none) => {
                let none = literals::from_bits(Scalar::Unsigned("u128", 16), none);
                Some(("InNiche", format!("{value}, u{}, {offset}, {none}", 8 * size)))
            }
            OptionLayout::Tagged(align) if payload.size == 0 => {
                Some(("WithoutPayload", format!("{value}, {align}")))
            }
            OptionLayout::Tagged(_) => None,
        };
        if let Some((base, arguments)) = base {
            if self.niches.is_empty() {
                self.niches += include_str!("../prelude/niche.h");
            }
            // The rest of the prelude may itself use an `Option` of these.
            let is_early = matches!(
                payload.shape,
                Shape::Scalar(_) | Shape::Unit | Shape::Ordering | Shape::NonZero(_)
            );
            let _ = writeln!(
                if is_early { &mut self.niches } else { &mut self.types },
                "template <> struct {name} : ws::{base}<{arguments}> {{ using {base}::{base}; }};"
            );
        }
        let _ = writeln!(self.types, "static_assert(sizeof({name}) == {});\n", option.size);
    }
}
