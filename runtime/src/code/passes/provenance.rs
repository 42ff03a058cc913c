//! Finds the loads from a kernel's `&[T]`, which nothing in the launch can write. Those use the
//! read-only path, so that they need not wait for earlier stores. A reference is lost from sight in a
//! `mut` variable or a helper's result, and loads through it stay ordinary ones.
//!
//! `__restrict__` would say the same of the whole parameter, but NVRTC extends it to any pointer
//! that only *might* be that one, which then misses writes. This proves it for each load instead.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::function::{Fill, Form, Function, Gives, Kind, Length};
use crate::code::ir::{Code, Declared, FieldName, FillId, Fragment, Hole, Routine};
use crate::code::passing::{Carrier, Passing};
use crate::code::types::{Shape, Type};

/// What is certain about a place or a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Provenance {
    #[default]
    Unknown,
    /// It is a place in read-only memory.
    Memory,
    /// It refers to such a place.
    Reference,
    /// Each of its elements or fields does. It may itself be behind a shared reference.
    References,
    /// A struct or an `Option`, perhaps behind a shared reference.
    Fields(Vec<(&'static str, Provenance)>),
}

use Provenance::{Fields, Memory, Reference, References, Unknown};

impl Provenance {
    /// Of what the host passes.
    pub fn of_parameter(passing: &Passing) -> Self {
        match passing.by {
            Carrier::Slice { mutable: false } => Reference,
            Carrier::Table => References,
            Carrier::Array(element, _) if Self::of_parameter(element) == Reference => References,
            Carrier::Option(inner) => Fields(vec![("0", Self::of_parameter(inner))]),
            Carrier::Fields(fields) | Carrier::Shaped(fields) => {
                let names = passing.ty.fields(0).into_iter().map(|(name, _)| name);
                Fields(names.zip(fields.iter().copied().map(Self::of_parameter)).collect())
            }
            _ => Unknown,
        }
    }

    fn field(self, wanted: &str) -> Self {
        match self {
            Memory | Reference => Memory,
            References => Reference,
            Fields(fields) => fields
                .into_iter()
                .find(|(name, _)| *name == wanted)
                .map_or(Unknown, |field| field.1),
            Unknown => Unknown,
        }
    }

    fn copied(self) -> Self {
        if self == Memory { Unknown } else { self }
    }

    /// After automatic borrowing or dereferencing has made a `wanted` of it.
    fn adjusted(self, wanted: &Type) -> Self {
        match (self, &wanted.shape) {
            (Memory | Reference, Shape::Reference(data) | Shape::Slice(data))
                if !data().holds_reference() =>
            {
                Reference
            }
            (Memory | Reference, _) => Unknown,
            (holder, _) => holder,
        }
    }
}

/// The variables of a function that have been declared so far.
pub struct Variables {
    function: &'static Function,
    /// Nothing is certain about those that can change.
    mutable: FxHashSet<String>,
    known: FxHashMap<String, Provenance>,
}

impl Variables {
    pub fn new(function: &'static Function, routine: &Routine, arguments: &[Provenance]) -> Self {
        let mut variables = Self {
            function,
            mutable: routine.mutable.iter().cloned().collect(),
            known: FxHashMap::default(),
        };
        for (parameter, argument) in routine.parameters.iter().zip(arguments) {
            // A call may have borrowed the argument again, as `==` does its operands.
            let provenance = match parameter.ty.map(|ty| function.fill(ty)) {
                Some(Fill::Type(ty)) => argument.clone().copied().adjusted(ty),
                _ => argument.clone().copied(),
            };
            variables.set(&parameter.name, provenance);
        }
        variables
    }

    pub fn declare(&mut self, declared: Declared, name: &str, value: Option<&Code>) {
        let value = value.map_or(Unknown, |value| self.of(value));
        self.set(name, if let Declared::Alias = declared { value } else { value.copied() });
    }

    fn set(&mut self, name: &str, value: Provenance) {
        if value == Unknown || self.mutable.contains(name) {
            self.known.remove(name);
        } else {
            self.known.insert(name.to_owned(), value);
        }
    }

    pub fn of(&self, code: &Code) -> Provenance {
        let ([Fragment::Hole(hole, operands)]
        | [Fragment::Hole(Hole::Origin(..), _), Fragment::Hole(hole, operands)]) = &code.0[..]
        else {
            return Unknown;
        };
        let first = || operands.first().map_or(Unknown, |operand| self.of(operand));
        match *hole {
            Hole::Variable(ref name) => self.known.get(name).cloned().unwrap_or_default(),
            Hole::Captured => self.of(&operands[1]),
            Hole::Read => first().copied(),
            Hole::Member(ref name) | Hole::Field(_, FieldName::Named(ref name)) => {
                first().field(name)
            }
            Hole::Deref => match first() {
                Reference => Memory,
                other => other.copied(),
            },
            Hole::Borrow { is_shared } => match first() {
                Memory => Reference,
                holder @ (References | Fields(_)) if is_shared => holder,
                _ => Unknown,
            },
            Hole::Index { access, .. } => match (self.function.fill(access), first()) {
                (Fill::Index(None, _, Length::OfAxes { .. }), shaped) => {
                    if shaped.field("elements") == Reference { Memory } else { Unknown }
                }
                (Fill::Index(None, ..), Memory | Reference) => Memory,
                (Fill::Index(None, Type { shape: Shape::Scalar(_), .. }, _), References) => {
                    Reference
                }
                _ => Unknown,
            },
            Hole::Bind(ty) => first().adjusted(self.function.ty(ty)),
            Hole::Receiver(method) => self.receiver(method, first()),
            Hole::Call(callee, _) | Hole::Method(callee, _) => {
                match self.function.callee(callee).kind {
                    Kind::Intrinsic { gives: Gives::View, .. } if first() == Reference => Reference,
                    Kind::Intrinsic { gives: Gives::Views, .. } if first() == Reference => {
                        References
                    }
                    _ => Unknown,
                }
            }
            _ => Unknown,
        }
    }

    fn receiver(&self, method: FillId, place: Provenance) -> Provenance {
        let receiver = self.function.callee(method).receiver;
        match (receiver.form, place) {
            _ if receiver.mutable => Unknown,
            (Form::Typed(ty), place) => place.adjusted(ty),
            (Form::Slice, Memory | Reference) => Reference,
            _ => Unknown,
        }
    }
}
