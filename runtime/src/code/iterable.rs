//! What the linker needs to know of a type that is iterated over. std's iterators are C++ templates,
//! which reach a user's `Iterator` through overloads that the linker writes.

use super::function::Callee;
use super::hiders::Hiders;
use super::program::Header;

#[derive(Clone, Copy, Debug)]
pub struct Iterable {
    pub source: Source,
    pub is_reference: bool,
    /// Those that give its items from the front.
    pub methods: &'static Methods,
    /// Its inherent methods that hide the trait's.
    pub hiders: &'static Hiders,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// One of std's iterators, a range included.
    Std,
    /// A user's `Iterator`, and whether it is known to be a `FusedIterator`.
    Own { is_fused: bool },
    /// An array, a slice or an `Option`.
    Container,
    /// Its `into_iter` is written in Rust, and gives this.
    Converted(Callee, &'static Iterable),
}

/// The methods of the users' iterators in a type, as a tree like the type's own.
#[derive(Debug)]
pub struct Methods {
    /// With the names that they have in Rust.
    pub own: &'static [(&'static str, Callee)],
    pub parts: &'static [&'static Methods],
}

/// One use of an iterable value.
#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    pub of: &'static Iterable,
    /// What it takes beyond the items from the front.
    pub more: &'static Methods,
    pub wanted: Wanted,
    pub header: &'static Header,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// What Rust's `into_iter` gives, which may be a range or a user's struct.
    Iterator,
    /// That as a C++ iterator.
    Items,
    /// A value that becomes those when it is iterated over.
    Deferred,
}

impl Methods {
    pub const NONE: &'static Self = &Self { own: &[], parts: &[] };

    fn add_to(&self, all: &mut Vec<(&'static str, Callee)>) {
        all.extend(self.own);
        self.parts.iter().for_each(|part| part.add_to(all));
    }
}

impl Iteration {
    pub(crate) fn methods(&self) -> Vec<(&'static str, Callee)> {
        let mut all = Vec::new();
        [self.of.methods, self.more].iter().for_each(|methods| methods.add_to(&mut all));
        all
    }

    /// All the Rust that it may call.
    pub(crate) fn callees(&self) -> impl Iterator<Item = Callee> {
        let conversion = match self.of.source {
            Source::Converted(callee, _) => Some(callee),
            _ => None,
        };
        self.methods().into_iter().map(|(_, callee)| callee).chain(conversion)
    }
}
