//! The types of generated values. All but slices are `Copy` and `PartialOrd`.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub signed: bool,
    pub bits: u32,
    pub pointer_sized: bool,
}

/// The structs and enums are those of `runner/library.rs`.
#[derive(Clone, PartialEq)]
pub enum Type {
    Int(Int),
    Float(u32),
    Bool,
    Char,
    Unit,
    Array(Box<Type>, usize),
    Slice(Box<Type>),
    Tuple(Vec<Type>),
    Option(Box<Type>),
    Ordering,
    Pair(Box<Type>, Box<Type>),
    Mixed,
    Shape(Box<Type>),
    Packet,
    Level,
}

pub const U8: Type = Type::int(false, 8);
pub const USIZE: Type = Type::Int(Int { signed: false, bits: 64, pointer_sized: true });

/// A tuple, a struct, or one variant of an enum.
#[derive(Clone)]
pub struct Variant {
    /// Empty for a tuple.
    pub path: &'static str,
    pub fields: Vec<(String, Type)>,
}

impl Variant {
    fn named(path: &'static str, fields: &[(&str, Type)]) -> Self {
        Self {
            path,
            fields: fields.iter().map(|(name, ty)| (name.to_string(), ty.clone())).collect(),
        }
    }

    fn numbered(path: &'static str, fields: &[Type]) -> Self {
        let fields = fields.iter().enumerate().map(|(at, ty)| (at.to_string(), ty.clone()));
        Self { path, fields: fields.collect() }
    }

    pub fn has_names(&self) -> bool {
        self.fields.first().is_some_and(|(name, _)| name != "0")
    }

    /// What follows the path in an expression or pattern that has one of `parts` for each field.
    pub fn enclose(&self, parts: &[String]) -> String {
        if self.has_names() {
            let fields = self.fields.iter().zip(parts);
            let fields: Vec<_> =
                fields.map(|((name, _), part)| format!("{name}: {part}")).collect();
            format!(" {{ {} }}", fields.join(", "))
        } else if parts.is_empty() {
            String::new()
        } else {
            format!("({})", parts.join(", "))
        }
    }
}

impl Int {
    pub fn max(self) -> u128 {
        u128::MAX >> (128 - self.bits + u32::from(self.signed))
    }

    /// Whether it is `From<other>`.
    pub fn holds(self, other: Int) -> bool {
        let bits = if self.pointer_sized { 9 } else { self.bits };
        self == other
            || (!other.pointer_sized && other.bits < bits && (self.signed || !other.signed))
    }
}

impl Type {
    pub const fn int(signed: bool, bits: u32) -> Self {
        Self::Int(Int { signed, bits, pointer_sized: false })
    }

    pub fn integers() -> Vec<Type> {
        let widths = [(8, false), (16, false), (32, false), (64, false), (128, false), (64, true)];
        let both = |(bits, pointer_sized)| {
            [false, true].map(|signed| Type::Int(Int { signed, bits, pointer_sized }))
        };
        widths.into_iter().flat_map(both).collect()
    }

    pub fn scalars() -> Vec<Type> {
        [Self::integers(), vec![Type::Float(32), Type::Float(64), Type::Bool, Type::Char]].concat()
    }

    pub fn optional(self) -> Self {
        Self::Option(Box::new(self))
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Int(_) | Type::Float(_))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_number() || matches!(self, Type::Bool | Type::Char)
    }

    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Array(element, _) | Type::Slice(element) => Some(element),
            _ => None,
        }
    }

    /// None for scalars and sequences, and one for tuples and structs.
    pub fn variants(&self) -> Vec<Variant> {
        let (named, numbered) = (Variant::named, Variant::numbered);
        let units = |paths: [&'static str; 3]| paths.map(|path| numbered(path, &[])).to_vec();
        let (wide, real) = (Type::int(true, 64), Type::Float(32));
        match self.clone() {
            Type::Unit => vec![numbered("()", &[])],
            Type::Tuple(parts) => vec![numbered("", &parts)],
            Type::Option(value) => vec![numbered("Some", &[*value]), numbered("None", &[])],
            Type::Ordering => units(["Ordering::Less", "Ordering::Equal", "Ordering::Greater"]),
            Type::Level => units(["Level::Low", "Level::Middle", "Level::High"]),
            Type::Pair(first, second) => {
                vec![named("Pair", &[("first", *first), ("second", *second)])]
            }
            Type::Mixed => vec![named("Mixed", &[("small", U8), ("wide", wide), ("real", real)])],
            Type::Shape(side) => vec![
                numbered("Shape::Empty", &[]),
                numbered("Shape::Square", &[(*side).clone()]),
                named("Shape::Oblong", &[("width", (*side).clone()), ("height", *side)]),
            ],
            Type::Packet => vec![
                numbered("Packet::Byte", &[U8]),
                numbered("Packet::Nothing", &[]),
                numbered("Packet::Wide", &[U8, wide]),
                named("Packet::Real", &[("value", real)]),
            ],
            _ => Vec::new(),
        }
    }

    /// The turbofish that makes a variant's path name exactly this type.
    pub fn generic_arguments(&self) -> String {
        match self {
            Type::Option(argument) | Type::Shape(argument) => format!("::<{argument}>"),
            _ => String::new(),
        }
    }

    /// Itself, and the type of everything that a pattern can find in it.
    pub fn parts(&self) -> Vec<Type> {
        let fields = self.variants().into_iter().flat_map(|variant| variant.fields);
        let children = fields.map(|(_, ty)| ty).chain(self.element().cloned());
        [self.clone()].into_iter().chain(children.flat_map(|child| child.parts())).collect()
    }
}

/// Some scalars, and some types built from them.
pub fn assortment(rng: &mut Rng) -> Vec<Type> {
    let mut types = rng.choose_multiple([Type::scalars(), vec![Type::Unit]].concat(), 7);
    for _ in 0..7 {
        let (kind, len) = (rng.u32(..12), rng.usize(2..5));
        let small: Vec<_> = types.iter().filter(|ty| ty.parts().len() <= 3).collect();
        let mut part = || Box::new(small[rng.usize(..small.len())].clone());
        types.push(match kind {
            0..3 => Type::Array(part(), len),
            3 => Type::Array(Box::new(Type::Array(part(), 2)), 2),
            4 | 5 => Type::Tuple((0..len.min(3)).map(|_| *part()).collect()),
            6 => Type::Option(part()),
            7 => Type::Pair(part(), part()),
            8 => Type::Mixed,
            9 => Type::Shape(part()),
            10 => Type::Packet,
            _ => [Type::Level, Type::Ordering][len % 2].clone(),
        });
    }
    types
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(Int { signed, bits, pointer_sized }) => {
                let sign = if *signed { 'i' } else { 'u' };
                if *pointer_sized { write!(f, "{sign}size") } else { write!(f, "{sign}{bits}") }
            }
            Type::Float(bits) => write!(f, "f{bits}"),
            Type::Bool => write!(f, "bool"),
            Type::Unit => write!(f, "()"),
            Type::Char => write!(f, "char"),
            Type::Array(element, len) => write!(f, "[{element}; {len}]"),
            Type::Slice(element) => write!(f, "[{element}]"),
            Type::Tuple(parts) => {
                write!(f, "({})", parts.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
            }
            Type::Option(value) => write!(f, "Option<{value}>"),
            Type::Ordering => write!(f, "Ordering"),
            Type::Pair(first, second) => write!(f, "Pair<{first}, {second}>"),
            Type::Mixed => write!(f, "Mixed"),
            Type::Shape(side) => write!(f, "Shape<{side}>"),
            Type::Packet => write!(f, "Packet"),
            Type::Level => write!(f, "Level"),
        }
    }
}
