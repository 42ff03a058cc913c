//! What a macro leaves of a function: a tree of CUDA C with holes, and what rustc found to fill them.

use std::any::TypeId;

use super::feature::Feature;
use super::flat::{Reader, Writer};
use super::hiders::{Hiders, Owner};
use super::ir::{FillId, Site};
use super::iterable::{Iterable, Iteration, Source};
use super::passes::Effect;
use super::passing::Passing;
use super::program::{Header, Location};
use super::types::Type;

/// A function that is looked up only when the linker needs it, so that a cycle is the linker's
/// error and not rustc's.
pub type Callee = fn() -> &'static Function;

#[derive(Debug)]
pub struct Function {
    /// As in `Vec3::dot`.
    pub name: &'static str,
    pub module: &'static str,
    pub defined_at: Location,
    pub kind: Kind,
    pub receiver: Receiver,
    pub overflow_checks: bool,
    /// An `ir::Body`, serialised.
    pub body: &'static [u8],
    /// The source files that the body's sites name by number.
    pub files: &'static [&'static str],
    pub fills: &'static [Fill],
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Kernel {
        threads: Option<u32>,
        min_blocks: Option<u32>,
        cluster: Option<u32>,
        fast_math: bool,
        starts_early: bool,
    },
    Helper {
        track_caller: bool,
        inline: bool,
    },
    Intrinsic {
        header: &'static Header,
        effect: Effect,
        /// It does nothing but wait for all of the block, so a vote of the block can stand before it.
        is_full_barrier: bool,
        gives: Gives,
        feature: Option<Feature>,
    },
    /// An operator on primitive types, with its symbol, which the linker writes in place. `name` is
    /// its method in std, and the fills are its operands' types.
    Primitive(Operation, &'static str),
    /// A method of the trait `name` that the type with this name has only on the host.
    Missing(fn() -> &'static str),
}

/// What an intrinsic's result is to its first argument.
#[derive(Clone, Copy, Debug)]
pub enum Gives {
    Anything,
    /// A reference into it.
    View,
    /// An `Option` of such a reference, or a tuple of them.
    Views,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Unary,
    Binary,
    Assign,
    Compare,
}

/// How a method takes the place before its dot.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    pub form: Form,
    pub mutable: bool,
    /// For a trait's method, the inherent methods that may hide it.
    pub hiders: Option<fn() -> &'static Hiders>,
}

impl Receiver {
    pub const NONE: Self = Self { form: Form::None, mutable: false, hiders: None };
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    None,
    /// As a value of this type.
    Typed(&'static Type),
    /// The remaining forms are for intrinsics, whose receiver may be an iterator and have no `Type`.
    Value,
    Reference,
    Slice,
}

#[derive(Clone, Copy, Debug)]
pub enum Fill {
    Type(&'static Type),
    /// The type of an iterator or a closure, which only C++ can name.
    Opaque,
    /// As a function's result it is opaque too, and applies to each value that is returned.
    Iteration(Iteration),
    Call(Callee),
    Method(MethodCall),
    /// A function passed as a value, with its number of parameters.
    Function(Callee, usize),
    /// A tuple struct or variant passed as a value: the type that it makes, its own type's name, and
    /// where it is passed.
    Constructor(&'static Type, fn() -> &'static str, &'static std::panic::Location<'static>),
    /// `Index::index` or `IndexMut::index_mut`; none for arrays and slices. Then the index's type.
    Index(Option<Callee>, &'static Type, Length),
    Constant {
        name: &'static str,
        ty: &'static Type,
        value: Constant,
    },
    /// A type, perhaps behind references, and whether a value of it has the variant that a path names.
    Variant(&'static Type, fn(&mut Reader<'_>) -> bool),
    /// The values of a format string, and the function that formats them.
    Message(&'static Type, fn(&mut Reader<'_>) -> String),
    /// Whether a compound assignment evaluates its right side first.
    ValueFirst(bool),
    /// A kernel's parameter that is no closure.
    Parameter(&'static Passing),
    /// A kernel's closure parameter: its captures, and the function that takes them before its own parameters.
    Closure(&'static Captures, Callee),
    /// In a `device_fn!`, a call of another that is its parameter with this number.
    Captured(usize),
    /// A kernel's closure parameter that the launch's `FusionPlan` describes.
    FusionPlan,
    /// A child kernel's closure parameter.
    PassedOn,
    /// The kernel of a spawn, unless that names some other function.
    Child(fn() -> Option<Child>),
    /// The instructions of a `ptx!`.
    Text(&'static str),
    /// The type names of the function that a path means and of the twin that was found by its name.
    Origin(fn() -> [&'static str; 2]),
}

/// A list of a `Parameter` or a `Closure` for each variable that a `device_fn!` captures.
#[derive(Debug)]
pub struct Captures(pub Option<(Fill, &'static Captures)>);

impl Captures {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Fill> {
        std::iter::successors(self.0, |(_, rest)| rest.0).map(|(first, _)| first)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// Its bytes, from the least significant.
    Scalar([u8; 16]),
    Computed(fn(&mut Writer)),
}

/// A call with a dot.
#[derive(Clone, Copy, Debug)]
pub struct MethodCall {
    pub(crate) callee: Callee,
    pub(crate) name: &'static str,
    /// The type whose inherent methods rustc prefers here.
    pub(crate) owner: &'static Owner,
    /// These take the place of the callee's own.
    pub(crate) hiders: Option<fn() -> &'static Hiders>,
}

/// What the linker needs to spawn a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Child {
    /// The type of the function that the spawn names.
    pub(crate) id: TypeId,
    /// The kernel that this function launches.
    pub(crate) kernel: &'static Function,
    /// Turns a grid into its sizes, or panics.
    pub(crate) sizes: Callee,
    pub(crate) header: &'static Header,
}

/// Where the length of something indexed comes from.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    Fixed(usize),
    OfSlice {
        references: u32,
    },
    /// It is an `NdSlice` or `NdSliceMut`, with one for each axis.
    OfAxes {
        references: u32,
    },
    /// It has an `Index` of its own.
    Unknown,
}

impl Length {
    pub const fn behind_reference(self) -> Self {
        match self {
            Self::OfSlice { references } => Self::OfSlice { references: references + 1 },
            Self::OfAxes { references } => Self::OfAxes { references: references + 1 },
            other => other,
        }
    }
}

impl Function {
    pub(crate) const fn primitive(
        operation: Operation,
        name: &'static str,
        symbol: &'static str,
        operands: &'static [Fill],
    ) -> Self {
        Self {
            name,
            module: "",
            defined_at: Location { file: "", line: 0, column: 0 },
            kind: Kind::Primitive(operation, symbol),
            receiver: match operation {
                Operation::Assign => {
                    Receiver { form: Form::Reference, mutable: true, hiders: None }
                }
                _ => Receiver { form: Form::Value, ..Receiver::NONE },
            },
            overflow_checks: false,
            body: &[],
            files: &[],
            fills: operands,
        }
    }

    pub(crate) const fn missing<T>(name: &'static str) -> Self {
        let kind = Kind::Missing(std::any::type_name::<T>);
        Self { kind, ..Self::primitive(Operation::Unary, name, "", &[]) }
    }

    pub(crate) fn location(&self, Site { file, line, column, .. }: Site) -> Location {
        Location { file: self.files[file as usize], line, column }
    }

    /// Where an error about the code at `site` is.
    pub(crate) fn reported_at(&self, site: Site) -> Location {
        if site.blames_caller { self.defined_at } else { self.location(site) }
    }

    pub(crate) fn fill(&self, id: FillId) -> Fill {
        self.fills[id as usize]
    }

    pub(crate) fn ty(&self, id: FillId) -> &'static Type {
        match self.fill(id) {
            Fill::Type(ty) | Fill::Variant(ty, _) => ty,
            other => mismatch(other),
        }
    }

    /// What the receiver is, if this is the twin of an iterator's method: its first iteration is of that.
    pub(crate) fn iterated_receiver(&self) -> Option<&'static Iterable> {
        let is_method = matches!(self.receiver.form, Form::Value | Form::Reference);
        self.fills.iter().filter(|_| is_method).find_map(|fill| match fill {
            Fill::Iteration(iteration) => Some(iteration.of),
            _ => None,
        })
    }

    /// How it takes the place before its dot. An iterator that is taken by value may be a reference.
    pub(crate) fn receiver_form(&self) -> Form {
        match self.iterated_receiver() {
            Some(Iterable { source: Source::Converted(own, _), .. }) => own().receiver.form,
            Some(Iterable { is_reference: true, .. }) => Form::Reference,
            _ => self.receiver.form,
        }
    }

    pub(crate) fn is_opaque(&self, id: FillId) -> bool {
        matches!(self.fill(id), Fill::Opaque | Fill::Iteration(_))
    }

    pub(crate) fn callee(&self, id: FillId) -> &'static Function {
        match self.fill(id) {
            Fill::Call(callee) | Fill::Function(callee, _) | Fill::Index(Some(callee), ..) => {
                callee()
            }
            Fill::Method(call) => (call.callee)(),
            other => mismatch(other),
        }
    }

    /// The type without its references, and the variant.
    pub(crate) fn variant(&self, id: FillId) -> (&'static Type, usize) {
        match self.fill(id) {
            Fill::Variant(ty, matches) => {
                let last = ty.peeled().variant_count().saturating_sub(1);
                let is_named = |&variant: &usize| matches(&mut Reader::new(&[variant as u64], &[]));
                (ty.peeled(), (0..last).find(is_named).unwrap_or(last))
            }
            other => mismatch(other),
        }
    }
}

pub(crate) fn mismatch(fill: Fill) -> ! {
    unreachable!("the macros pair each hole with its kind of fill, not with {fill:?}")
}
