//! The C++ name of each type, and the definitions of those that the prelude lacks.

use std::fmt::Write;

use super::names::identifier;
use super::{HALF, Linker, literals};
use crate::code::types::{Field, Identity, Repr, Scalar, Shape, Type, Variant};

/// The longest tuple that the prelude defines.
const PRELUDE_TUPLES: usize = 3;

/// To C++, `usize` is only a name for `u64`. Types are told apart by their spellings without those.
#[derive(Clone, Copy, PartialEq)]
pub enum Aliases {
    Kept,
    Resolved,
}

impl Linker {
    /// The C++ spelling of `ty`. Its definition is added to the program if it is not there yet.
    pub(super) fn ty(&mut self, ty: &'static Type) -> String {
        let name = self.declare(ty);
        self.define(ty);
        name
    }

    /// The spelling alone, which is all that a reference needs: the target may be unfinished.
    fn declare(&mut self, ty: &'static Type) -> String {
        self.spell(ty, Aliases::Kept)
    }

    pub(super) fn spell(&mut self, ty: &'static Type, aliases: Aliases) -> String {
        self.shared_align = self.shared_align.max(ty.align);
        match &ty.shape {
            Shape::Scalar(Scalar::Unsigned(_, 8)) if aliases == Aliases::Resolved => {
                "u64".to_owned()
            }
            Shape::Scalar(Scalar::Signed(_, 8)) if aliases == Aliases::Resolved => "i64".to_owned(),
            Shape::Scalar(scalar) => {
                if let Scalar::Half(_) = scalar {
                    self.include(HALF);
                }
                literals::type_name(*scalar).to_owned()
            }
            Shape::Unit => "ws::Unit".to_owned(),
            Shape::Never => "ws::Never".to_owned(),
            Shape::Str => "ws::Str".to_owned(),
            Shape::Ordering => "ws::Ordering".to_owned(),
            Shape::Phantom => "ws::Phantom".to_owned(),
            Shape::Reference(target) => format!("ws::Ref<{}>", self.spell(target(), aliases)),
            Shape::Slice(element) => format!("ws::Slice<{}>", self.spell(element(), aliases)),
            Shape::Array(element, length) => {
                format!("ws::Array<{}, {length}>", self.spell(element, aliases))
            }
            Shape::Option(value, _) => format!("ws::Option<{}>", self.spell(value, aliases)),
            Shape::NonZero(integer) => format!("ws::NonZero<{}>", self.spell(integer, aliases)),
            Shape::Range(name, []) => format!("ws::{name}"),
            Shape::Range(name, [bound, ..]) => {
                format!("ws::{name}<{}>", self.spell(bound.ty, aliases))
            }
            Shape::Tuple(fields) => {
                let parts: Vec<String> =
                    fields.iter().map(|field| self.spell(field.ty, aliases)).collect();
                format!("ws::Tuple<{}>", parts.join(", "))
            }
            Shape::Struct(identity, _) | Shape::Enum(identity, ..) => {
                format!("dev::{}", self.own_name(ty, identity))
            }
        }
    }

    fn own_name(&mut self, ty: &Type, identity: &Identity) -> String {
        // C++ lets no member have the name of its class.
        let clashes =
            ty.fields(0).iter().any(|(field, _)| *field == identity.name) || identity.name == "tag";
        let wanted = format!("{}{}", identity.name, if clashes { "_type" } else { "" });
        let name = self.type_names.entry((identity.id)());
        name.or_insert_with(|| self.namespace.fresh(&wanted)).clone()
    }

    fn define(&mut self, ty: &'static Type) {
        let mut behind_references = vec![ty];
        while let Some(ty) = behind_references.pop() {
            self.define_with_parts(ty, &mut behind_references);
        }
    }

    fn define_with_parts(&mut self, ty: &'static Type, later: &mut Vec<&'static Type>) {
        let identity = self.spell(ty, Aliases::Resolved);
        if !self.defined_types.insert(identity) {
            return;
        }
        let name = self.declare(ty);
        match ty.shape {
            Shape::Reference(target) | Shape::Slice(target) => later.push(target()),
            Shape::Array(element, _) => self.define_with_parts(element, later),
            _ => {}
        }
        for (_, part) in (0..ty.variant_count()).flat_map(|variant| ty.fields(variant)) {
            self.define_with_parts(part, later);
        }
        let has_host_layout = self.stored.has_host_layout(ty);
        let (members, identity) = match &ty.shape {
            Shape::Option(payload, _) => return self.define_option(ty, &name, payload),
            Shape::Tuple(fields) if !prelude_has_tuple(fields, has_host_layout) => {
                (self.struct_members("Tuple", ty, fields), None)
            }
            Shape::Struct(identity, fields) => {
                let own_name = self.own_name(ty, identity);
                (self.struct_members(&own_name, ty, fields), Some(identity))
            }
            Shape::Enum(identity, repr, variants) => {
                self.may_tear_bool |= has_host_layout && holds_bool(ty);
                let own_name = self.own_name(ty, identity);
                (self.enum_members(&own_name, ty, *repr, variants), Some(identity))
            }
            _ => return,
        };
        let align = self.stated_alignment(ty);
        let _ = match identity {
            Some(identity) => {
                let own_name = self.own_name(ty, identity);
                let _ = writeln!(self.declarations, "struct {own_name};");
                writeln!(
                    self.types,
                    "// {}\nstruct {align}{name} {{\n{members}}};",
                    (identity.full_name)()
                )
            }
            None => writeln!(self.types, "template <> struct {align}{name} {{\n{members}}};"),
        };
        if has_host_layout && ty.size > 0 {
            let _ = writeln!(self.types, "static_assert(sizeof({name}) == {});", ty.size);
        }
        self.types.push('\n');
    }

    /// `alignas`, for a type that is aligned more strictly than its parts.
    fn stated_alignment(&self, ty: &Type) -> String {
        let parts = (0..ty.variant_count()).flat_map(|variant| ty.fields(variant));
        let natural = parts.filter(|(_, part)| part.size > 0).map(|(_, part)| part.align).max();
        if self.stored.has_host_layout(ty) && ty.align > natural.unwrap_or(1) {
            format!("alignas({}) ", ty.align)
        } else {
            String::new()
        }
    }

    fn member(&mut self, field: &Field) -> String {
        // NVRTC leaves a `[[no_unique_address]]` member out of `sizeof`, but not out of memory.
        let storage = if is_stateless(field.ty) { "static inline " } else { "" };
        format!("{storage}{} {};", self.declare(field.ty), identifier(field.name))
    }

    /// The parameters of a constructor that takes `fields`.
    fn parameters(&mut self, fields: &[Field]) -> String {
        let parameter =
            |field: &Field| format!("{} {}", self.declare(field.ty), identifier(field.name));
        fields.iter().map(parameter).collect::<Vec<_>>().join(", ")
    }

    /// A niche has a constructor of its own. Beside one, neither compiler zeroes the other fields of a
    /// constant unless it is told to.
    fn default_constructor(&self, name: &str, first: Option<&str>, fields: &[Field]) -> String {
        if !fields.iter().any(|field| self.stored.holds_niche(field.ty)) {
            return format!("{name}() = default;");
        }
        let zeros = Vec::from_iter(stored_names(first, fields).map(|name| name + "{}"));
        format!("WS_FN constexpr {name}() : {} {{}}", zeros.join(", "))
    }

    /// Fields in the order of their offsets, and a constructor in the order of their declaration.
    fn struct_members(&mut self, name: &str, ty: &Type, fields: &[Field]) -> String {
        let mut stored: Vec<&Field> = fields.iter().collect();
        let has_host_layout = self.stored.has_host_layout(ty);
        if has_host_layout {
            stored.sort_by_key(|field| (field.ty.size == 0, field.offset));
        }
        let mut text = String::new();
        let mut end = 0;
        for field in &stored {
            let align = has_host_layout.then(|| placement(field, field.offset, &mut end));
            let _ = writeln!(text, "  {}{}", align.unwrap_or_default(), self.member(field));
        }
        let used = fields.iter().map(|field| field.offset + field.ty.size).max().unwrap_or(0);
        if has_host_layout && used < ty.size {
            // NVRTC assigns a struct a byte at a time if it has padding at its end that is not spelt.
            let _ = writeln!(text, " {}", " u8 : 8;".repeat(ty.size - used));
        }
        if !fields.is_empty() {
            let (parameters, copies) = (self.parameters(fields), initialisers(None, stored));
            let _ = writeln!(text, "  {}", self.default_constructor(name, None, fields));
            // The prelude writes a tuple as `{a, b}`. With one field that would be a conversion.
            let explicit = if fields.len() == 1 { "explicit " } else { "" };
            let _ = writeln!(text, "  WS_FN {explicit}constexpr {name}({parameters}){copies} {{}}");
        }
        text + "  WS_FIELD_ACCESS\n"
    }

    /// A struct and a constructor for each variant with fields. They share their memory only where
    /// the host's layout demands it: side by side they stay in registers more easily.
    fn enum_members(&mut self, name: &str, ty: &Type, repr: Repr, variants: &[Variant]) -> String {
        let tag = literals::type_name(tag_type(repr, variants));
        let overlaid = self.stored.has_host_layout(ty);
        let tag_inside = self.tag_is_in_variants(ty);
        let (mut structs, mut members, mut constructors) =
            (String::new(), String::new(), String::new());
        let with_fields = || variants.iter().filter(|variant| !variant.fields.is_empty());
        // A constant needs every member set. Default member initialisers would do that, but they
        // make the default constructor non-trivial, and then g++ has no constant `None`.
        let holds_niche = self.stored.holds_niche(ty);
        let zero = if holds_niche { "{}" } else { "()" };
        let zero_all_but = |set: &str| -> String {
            let members = with_fields().map(|variant| variant_names(variant).1);
            members.filter(|m| !overlaid && m != set).map(|m| format!(", {m}{zero}")).collect()
        };
        for variant in with_fields() {
            let (own_type, member) = variant_names(variant);
            let mut end = tag_type(repr, variants).size();
            let mut member_at = |(field, offset)| {
                let align = overlaid.then(|| placement(field, offset, &mut end));
                align.unwrap_or_default() + &self.member(field)
            };
            let mut fields: Vec<String> = variant
                .fields
                .iter()
                .zip(repr.offsets(variant, variants))
                .map(&mut member_at)
                .collect();
            // Braces would skip a static member, and give its value to the next.
            if variant.fields.iter().any(|field| is_stateless(field.ty)) {
                let tag = if tag_inside { format!("{tag} _tag, ") } else { String::new() };
                let parameters = self.parameters(variant.fields);
                let copies = initialisers(tag_inside.then_some("_tag"), variant.fields);
                fields.push(self.default_constructor(
                    &own_type,
                    tag_inside.then_some("_tag"),
                    variant.fields,
                ));
                fields.push(format!("WS_FN constexpr {own_type}({tag}{parameters}){copies} {{}}"));
            }
            let own_tag = if tag_inside { format!("{tag} _tag; ") } else { String::new() };
            let _ = writeln!(structs, "  struct {own_type} {{ {own_tag}{} }};", fields.join(" "));
            let _ = write!(members, " {own_type} {member};");
            let (parameter, set_tag) = if tag_inside {
                (String::new(), "")
            } else {
                (format!("{tag} tag, "), "tag(tag), ")
            };
            let _ = writeln!(
                constructors,
                "  WS_FN explicit constexpr {name}({parameter}{own_type} fields) : {set_tag}{member}(fields){} {{}}",
                zero_all_but(&member)
            );
        }
        let (storage, no_fields) = match () {
            () if members.is_empty() || !overlaid => (format!("{tag} tag;{members}"), ""),
            () if tag_inside => (format!("union {{ {tag} tag;{members} }};"), ""),
            () => (format!("{tag} tag;\n  union {{ u8 none;{members} }};"), ", none()"),
        };
        // A niche's constructor would leave a union without a default one.
        let default = match holds_niche {
            true => format!("WS_FN constexpr {name}() : {name}({tag}(0)) {{}}"),
            false => format!("{name}() = default;"),
        };
        format!(
            "{structs}  {storage}\n  {default}\n  \
             WS_FN explicit constexpr {name}({tag} tag) : tag(tag){no_fields}{} {{}}\n{constructors}",
            zero_all_but("")
        )
    }

    pub(super) fn tag_is_in_variants(&self, ty: &Type) -> bool {
        matches!(ty.shape, Shape::Enum(_, Repr::Int(_), _)) && self.stored.has_host_layout(ty)
    }
}

/// The `alignas` that puts `field` at `offset`, after fields that reach to `end`. It takes one where
/// an aligned field without a size, which C++ does not store, has moved it.
fn placement(field: &Field, offset: usize, end: &mut usize) -> String {
    if field.ty.size == 0 {
        return String::new();
    }
    let previous = std::mem::replace(end, offset + field.ty.size);
    let mut aligns = std::iter::successors(Some(field.ty.align), |align| align.checked_mul(2));
    match aligns.find(|&align| previous.next_multiple_of(align) >= offset) {
        Some(align) if align > field.ty.align => format!("alignas({align}) "),
        _ => String::new(),
    }
}

fn holds_bool(ty: &Type) -> bool {
    matches!(ty.shape, Shape::Scalar(Scalar::Bool)) || ty.parts().into_iter().any(holds_bool)
}

/// Whether `ty` has no size in Rust, and nothing to store in C++, where an enum always has a tag.
fn is_stateless(ty: &Type) -> bool {
    match ty.shape {
        _ if ty.size > 0 => false,
        Shape::Enum(..) | Shape::Option(..) => false,
        Shape::Array(element, length) => length == 0 || is_stateless(element),
        _ => ty.fields(0).into_iter().all(|(_, part)| is_stateless(part)),
    }
}

/// `first`, and the names of those of `fields` that are stored.
fn stored_names<'a>(
    first: Option<&str>,
    fields: impl IntoIterator<Item = &'a Field>,
) -> impl Iterator<Item = String> {
    let stored = fields.into_iter().filter(|field| !is_stateless(field.ty));
    first
        .map(String::from)
        .into_iter()
        .chain(stored.map(|field| identifier(field.name).to_string()))
}

/// A constructor's ` : a(a), b(b)`.
fn initialisers<'a>(first: Option<&str>, fields: impl IntoIterator<Item = &'a Field>) -> String {
    let copies = Vec::from_iter(stored_names(first, fields).map(|name| format!("{name}({name})")));
    if copies.is_empty() { String::new() } else { format!(" : {}", copies.join(", ")) }
}

fn prelude_has_tuple(fields: &[Field], has_host_layout: bool) -> bool {
    let in_order =
        fields.is_sorted_by_key(|field| field.offset) && fields.iter().all(|f| f.ty.size > 0);
    fields.len() <= PRELUDE_TUPLES && (in_order || !has_host_layout)
}

pub(super) fn tag_type(repr: Repr, variants: &[Variant]) -> Scalar {
    match repr {
        Repr::Int(tag) | Repr::C(tag) => tag,
        Repr::Rust if variants.iter().all(|v| i32::try_from(v.discriminant).is_ok()) => {
            Scalar::Signed("i32", 4)
        }
        Repr::Rust => Scalar::Signed("i64", 8),
    }
}

/// The names of the struct that holds a variant's fields, and of the enum's member of that type.
pub(super) fn variant_names(variant: &Variant) -> (String, String) {
    let name = identifier(variant.name);
    (format!("of_{name}"), format!("as_{name}"))
}
