//! Closures, as C++ lambdas.

use std::collections::BTreeMap;

use super::Lowerer;
use crate::ir::{Declared, Kind};
use crate::tree::{Closure, LocalId, Use};

impl Lowerer<'_> {
    pub(super) fn closure(&mut self, name: String, closure: &Closure) {
        let mut outer_names = Vec::new();
        for (local, keep) in self.changed_later(closure) {
            let (value, base) =
                (format!("ws::{keep}({})", self.names[local]), &self.locals[local].name);
            let kept = self.declare(Declared::Alias, base, Some(value)).text;
            outer_names.push((local, std::mem::replace(&mut self.names[local], kept)));
        }
        let routine = self.routine(&closure.routine);
        self.push(Kind::Closure { name, by_move: closure.by_move, routine });
        for (local, name) in outer_names {
            self.names[local] = name;
        }
    }

    /// The captured variables that may change while the closure lives, and how to keep each as it is.
    ///
    /// `[&]` would see the change. Rust allows one only where it did not borrow the variable, but
    /// moved it or borrowed what it refers to, and then the closure goes on with the old value.
    fn changed_later(&self, closure: &Closure) -> Vec<(LocalId, &'static str)> {
        let mut captured = BTreeMap::new();
        for &(local, how) in &self.uses[closure.uses.clone()] {
            if !closure.by_move && local < closure.first_local && self.locals[local].mutable {
                let most = captured.entry(local).or_insert(how);
                *most = how.max(*most);
            }
        }
        let keep = |(local, inside)| {
            let later = self.uses[closure.uses.end..].iter().filter(|(used, _)| *used == local);
            match (inside, later.map(|&(_, how)| how).max()?) {
                (Use::Replace, _) | (_, Use::Read) => None,
                (Use::Change, _) => Some((local, "copy_if_reference")),
                (Use::Read, Use::Change) => Some((local, "copy_unless_array")),
                (Use::Read, Use::Replace) => Some((local, "copy")),
            }
        };
        captured.into_iter().filter_map(keep).collect()
    }
}
