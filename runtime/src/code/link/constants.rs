//! Values that rustc computed, as C++ constants and as patterns.

use std::fmt::Write;

use super::expression::Expression::{self, Loose};
use super::{Linker, aggregates, literals};
use crate::code::flat::{Word, Writer};
use crate::code::function::{Constant, Fill, mismatch};
use crate::code::types::{Scalar, Shape, Type};

pub struct Words(std::vec::IntoIter<Word>);

impl Words {
    /// A constant's name, type and value.
    pub fn of(constant: Fill) -> (&'static str, &'static Type, Self) {
        let Fill::Constant { name, ty, value } = constant else { mismatch(constant) };
        let mut writer = Writer::default();
        match value {
            Constant::Scalar(bytes) => {
                let bits = u128::from_le_bytes(bytes);
                writer.word(bits as u64);
                writer.word((bits >> 64) as u64);
            }
            Constant::Computed(flatten) => flatten(&mut writer),
        }
        (name, ty, Self(writer.words.into_iter()))
    }

    fn bits(&mut self) -> u64 {
        match self.0.next() {
            Some(Word::Bits(bits)) => bits,
            _ => unreachable!("`flatten` follows the type's shape"),
        }
    }

    fn text(&mut self) -> String {
        match self.0.next() {
            Some(Word::Text(text)) => text,
            _ => unreachable!("`flatten` follows the type's shape"),
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> String {
        let low = u128::from(self.bits());
        let high = if scalar.size() == 16 { u128::from(self.bits()) } else { 0 };
        literals::from_bits(scalar, high << 64 | low)
    }

    fn variant(&mut self, ty: &Type) -> usize {
        if has_variants(ty) { self.bits() as usize } else { 0 }
    }
}

pub fn has_variants(ty: &Type) -> bool {
    matches!(ty.shape, Shape::Option(..) | Shape::Ordering | Shape::Enum(..))
}

impl Linker {
    /// A constant as a variable that lives as long as the program.
    pub(super) fn global(&mut self, name: &str, ty: &'static Type, words: &mut Words) -> String {
        let (ty, value) = (self.ty(ty), self.value(ty, words));
        self.global_of(name, &ty, &value)
    }

    fn global_of(&mut self, name: &str, ty: &str, value: &str) -> String {
        let name = if name.is_empty() { "constant" } else { name };
        let known = self.constant_names.entry(format!("{name} {ty} {value}"));
        let name = known.or_insert_with(|| {
            let name = self.namespace.fresh(name);
            let _ = writeln!(self.constants, "__device__ constexpr {ty} {name} = {value};");
            name
        });
        format!("dev::{name}")
    }

    /// A constant as an expression.
    pub(super) fn value(&mut self, ty: &'static Type, words: &mut Words) -> String {
        match ty.shape {
            Shape::Scalar(scalar) => {
                self.ty(ty);
                words.scalar(scalar)
            }
            Shape::Str => format!("ws::Str{{{}}}", self.text_number(words.text())),
            Shape::Reference(target) => format!("ws::ref({})", self.global("", target(), words)),
            Shape::Slice(element) => {
                let (slice, length) = (self.ty(ty), words.bits());
                if length == 0 {
                    return format!("{slice}(nullptr, 0)");
                }
                let items: Vec<String> =
                    (0..length).map(|_| self.value(element(), words)).collect();
                let array = format!("ws::Array<{}, {length}>", self.ty(element()));
                let array = self.global_of("", &array, &format!("{{{{{}}}}}", items.join(", ")));
                format!("{slice}({array}.items, {length})")
            }
            Shape::Array(element, length) => {
                let items: Vec<String> = (0..length).map(|_| self.value(element, words)).collect();
                self.make(ty, 0, &items)
            }
            _ => {
                let variant = words.variant(ty);
                let fields = ty.fields(variant).into_iter();
                let fields: Vec<String> =
                    fields.map(|(_, field)| self.value(field, words)).collect();
                self.make(ty, variant, &fields)
            }
        }
    }

    /// Adds the conditions under which `place` matches a constant, which Rust compares part by part.
    pub(super) fn equals(
        &mut self,
        ty: &'static Type,
        words: &mut Words,
        place: &str,
        all: &mut Vec<Expression>,
    ) {
        match ty.shape {
            Shape::Scalar(scalar) => {
                all.push(Loose(format!("{place} == {}", words.scalar(scalar))))
            }
            Shape::Str => {
                all.push(Loose(format!("{place}.id == {}", self.text_number(words.text()))))
            }
            Shape::Reference(target) => self.equals(target(), words, &format!("(*{place})"), all),
            Shape::Slice(element) => {
                let length = words.bits();
                all.push(Loose(format!("{place}.len == {length}")));
                (0..length).for_each(|i| {
                    self.equals(element(), words, &format!("{place}.data[{i}]"), all)
                });
            }
            Shape::Array(element, length) => {
                (0..length)
                    .for_each(|i| self.equals(element, words, &format!("{place}.items[{i}]"), all));
            }
            _ => {
                let variant = words.variant(ty);
                all.extend(aggregates::is_variant(ty, variant, place));
                for (name, field) in ty.fields(variant) {
                    self.equals(field, words, &aggregates::field(ty, variant, name, place), all);
                }
            }
        }
    }
}
