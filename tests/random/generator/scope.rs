//! The variables in scope, and a cautious model of the borrow checker.

use crate::Generator;
use crate::types::Type;

/// Few, so that they shadow each other, and each means something in C++ or in generated code.
const NAMES: [&str; 10] = ["x", "y", "t", "t_1", "x_2", "int", "auto", "ws", "threadIdx", "item"];

/// The variable that is the `trace` parameter.
pub const TRACE: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
pub enum Kind {
    Value(Type, Access),
    Reference(Type, Access),
    Closure(Type, Type),
    Trace,
    /// Declared, and not yet assigned to.
    Unset,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
}

pub struct Scope {
    pub variables: Vec<Variable>,
    /// Live borrows of variables, which are known by their positions.
    borrows: Vec<(usize, Access)>,
    /// Every use of a variable so far.
    uses: Vec<(usize, Access)>,
}

impl Scope {
    pub fn new() -> Self {
        let trace = Variable { name: "trace".into(), kind: Kind::Trace };
        Self { variables: vec![trace], borrows: Vec::new(), uses: Vec::new() }
    }

    pub fn declare(&mut self, name: &str, kind: Kind) {
        self.variables.push(Variable { name: name.into(), kind });
    }

    pub fn allows(&self, id: usize, access: Access) -> bool {
        let Variable { name, kind } = &self.variables[id];
        let shadowed = self.variables[id + 1..].iter().any(|later| later.name == *name);
        let read_only =
            matches!(kind, Kind::Value(_, Access::Read) | Kind::Reference(_, Access::Read));
        let conflicts = |&(borrowed, how): &(usize, Access)| {
            borrowed == id && (how == Access::Write || access == Access::Write)
        };
        !(shadowed || (read_only && access == Access::Write) || self.borrows.iter().any(conflicts))
    }

    pub fn usable(&self, access: Access) -> Vec<(usize, Variable)> {
        let all = self.variables.iter().cloned().enumerate();
        all.filter(|&(id, _)| self.allows(id, access)).collect()
    }

    pub fn note_use(&mut self, id: usize, access: Access) {
        self.uses.push((id, access));
    }

    /// The borrow lasts until the innermost `scoped` ends.
    pub fn borrow(&mut self, id: usize, access: Access) {
        self.borrows.push((id, access));
    }

    /// Forbids writing to any variable from the `first` on.
    pub fn freeze(&mut self, first: usize) {
        self.borrows.extend((first..self.variables.len()).map(|id| (id, Access::Read)));
    }

    /// Forbids using what a `move` closure would take away.
    pub fn hide_all_but_copies(&mut self) {
        for (id, Variable { kind, .. }) in self.variables.iter().enumerate() {
            if !matches!(kind, Kind::Value(..) | Kind::Reference(_, Access::Read)) {
                self.borrows.push((id, Access::Write));
            }
        }
    }
}

impl Generator {
    pub fn name(&mut self) -> &'static str {
        self.pick(&NAMES)
    }

    /// A name that none of `taken` has, while there is one.
    pub fn name_apart_from(&mut self, taken: &[Variable]) -> Option<&'static str> {
        let is_free = |name: &&str| taken.iter().all(|variable| variable.name != *name);
        self.try_pick(&NAMES.into_iter().filter(is_free).collect::<Vec<_>>())
    }

    /// Ends the variables and borrows that `write` begins.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, borrows) = (self.scope.variables.len(), self.scope.borrows.len());
        let written = write(self);
        self.scope.variables.truncate(variables);
        self.scope.borrows.truncate(borrows);
        written
    }

    /// Keeps whatever `write` uses borrowed, as a closure does.
    pub fn holding<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, uses) = (self.scope.variables.len(), self.scope.uses.len());
        let written = write(self);
        let Scope { borrows, uses: all, .. } = &mut self.scope;
        borrows.extend(all[uses..].iter().filter(|(id, _)| *id < variables));
        written
    }

    /// Uses the trace, unless something has borrowed it.
    pub fn take_trace(&mut self) -> bool {
        let is_free = self.scope.allows(TRACE, Access::Write);
        if is_free {
            self.scope.note_use(TRACE, Access::Write);
        }
        is_free
    }
}
