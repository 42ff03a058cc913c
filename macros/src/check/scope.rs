//! Resolves the names of variables and labels.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::{Ident, Item, Lifetime};

use super::Hole;
use super::spawn::Private;
use crate::syntax::{hidden, hygiene, name};
use crate::tree::{Label, Local, LocalId, Use};

/// A name, with what tells it from the same name written in another `macro_rules!`.
#[derive(Clone, PartialEq)]
pub struct Key {
    name: String,
    hygiene: String,
}

impl Key {
    pub fn of(ident: &Ident) -> Self {
        Self { name: name(ident), hygiene: hygiene(ident.span()) }
    }
}

enum Entry {
    Variable(Key, LocalId),
    Item(String),
    /// It may bring in any name, as a value or not.
    Import,
    /// An item that names no value.
    OtherItem,
    Target {
        key: Option<Key>,
        label: Label,
        is_loop: bool,
    },
}

pub struct Resolved {
    pub local: LocalId,
    /// Something that the macro cannot see might have the name instead, so rustc must confirm it.
    pub doubtful: bool,
}

#[derive(Default)]
pub struct Scopes {
    entries: Vec<Entry>,
    pub locals: Vec<Local>,
    /// For each local, the hole that has its type, once one is needed.
    pub holes: Vec<Option<Hole>>,
    pub uses: Vec<Use>,
    /// The variables that are known to hold what a child kernel cannot have.
    pub private: HashMap<LocalId, Private>,
    labels: usize,
    /// The hygiene of the own tokens of each macro that was expanded.
    macros: HashSet<String>,
}

impl Scopes {
    pub fn note_macros(&mut self, samples: impl Iterator<Item = Span>) {
        self.macros.extend(samples.map(hygiene));
    }

    /// Other procedural macros make names that differ in hygiene and still mean the same.
    fn may_be_same(&self, a: &Key, b: &Key) -> bool {
        a.name == b.name && !self.macros.contains(&a.hygiene) && !self.macros.contains(&b.hygiene)
    }

    pub fn depth(&self) -> usize {
        self.entries.len()
    }

    pub fn leave_to(&mut self, depth: usize) {
        self.entries.truncate(depth);
    }

    pub fn new_local(&mut self, ident: &Ident, mutable: bool) -> LocalId {
        self.locals.push(Local { name: name(ident), mutable, exposed: false });
        self.holes.push(None);
        self.locals.len() - 1
    }

    pub fn bring_into_scope(&mut self, key: Key, local: LocalId) {
        self.entries.push(Entry::Variable(key, local));
    }

    /// An item in a block hides variables of its name from outside that block.
    pub fn declare_item(&mut self, item: &Item) {
        match item {
            Item::Const(item) => self.entries.push(Entry::Item(name(&item.ident))),
            Item::Fn(item) => self.entries.push(Entry::Item(name(&item.sig.ident))),
            Item::Static(item) => self.entries.push(Entry::Item(name(&item.ident))),
            Item::Struct(item) if !matches!(item.fields, syn::Fields::Named(_)) => {
                self.entries.push(Entry::Item(name(&item.ident)));
            }
            Item::Use(_) => self.entries.push(Entry::Import),
            _ => self.entries.push(Entry::OtherItem),
        }
    }

    /// Whether this name could mean something else outside the function's body.
    pub fn may_hide(&self, ident: &Ident) -> bool {
        let wanted = name(ident);
        self.entries.iter().any(|entry| match entry {
            Entry::Variable(Key { name, .. }, _) | Entry::Item(name) => *name == wanted,
            Entry::Import | Entry::OtherItem => true,
            Entry::Target { .. } => false,
        })
    }

    pub fn resolve(&self, ident: &Ident) -> Option<Resolved> {
        let wanted = Key::of(ident);
        let (mut doubtful, mut namesake) = (false, None);
        for entry in self.entries.iter().rev() {
            match entry {
                Entry::Variable(key, local) if *key == wanted => {
                    return Some(Resolved { local: *local, doubtful });
                }
                Entry::Variable(key, local) if self.may_be_same(key, &wanted) => {
                    namesake = namesake.or(Some(*local))
                }
                Entry::Item(name) if *name == wanted.name => break,
                Entry::Import => doubtful = true,
                _ => {}
            }
        }
        namesake.map(|local| Resolved { local, doubtful: true })
    }

    pub fn declare_target(&mut self, label: Option<&syn::Label>, is_loop: bool) -> Label {
        let ident = label.map(|label| &label.name.ident);
        self.labels += 1;
        let label = Label { id: self.labels, name: ident.map_or_else(|| "loop".to_owned(), name) };
        self.entries.push(Entry::Target { key: ident.map(Key::of), label: label.clone(), is_loop });
        label
    }

    /// Where a `break` or `continue` goes.
    pub fn target(&self, wanted: Option<&Lifetime>) -> Option<Label> {
        let wanted = wanted.map(|label| Key::of(&label.ident));
        let find = |is_it: &dyn Fn(Option<&Key>, bool) -> bool| {
            self.entries.iter().rev().find_map(|entry| match entry {
                Entry::Target { key, label, is_loop } if is_it(key.as_ref(), *is_loop) => {
                    Some(label.clone())
                }
                _ => None,
            })
        };
        match wanted {
            None => find(&|_, is_loop| is_loop),
            Some(wanted) => find(&|key, _| key == Some(&wanted))
                .or_else(|| find(&|key, _| key.is_some_and(|key| self.may_be_same(key, &wanted)))),
        }
    }
}

/// A variable's name in the shadow, where `self` cannot be bound.
pub fn shadow_name(ident: &Ident) -> Ident {
    if ident == "self" { hidden("__self") } else { ident.clone() }
}
