//! Closures, as C++ lambdas.
//!
//! A lambda that captures by reference sees every later change of a variable. Rust captures each
//! *path* of fields by itself, and allows a path to change while the closure lives if the closure has
//! not borrowed it, but moved it or borrowed what it refers to. The closure then goes on with the old
//! value. So it reads a path that changes later from a copy of the variable, unless it writes there.
//!
//! A path that it writes is either borrowed or moved, and only rustc knows which. The closure reaches
//! it through a pointer, which an assignment to the path first turns to a copy. If the path was
//! borrowed, the closure is dead by then.
//!
//! A reference on the way to a path may be replaced as well, by code that need not even name the
//! variable. So each path is found when the closure is made, and kept by value if it is a reference.
//! `ws::Captured` does the same for the references behind that one.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lowerer, member, variable};
use crate::ir::{Code, Declared, Hole, Kind, Statement, code};
use crate::tree::{Change, Closure, LocalId, Place, Use};

/// A path that the closure being written finds in another variable than Rust's.
#[derive(Clone)]
pub struct Capture {
    local: LocalId,
    fields: Vec<String>,
    base: Base,
}

/// A C++ variable that stands for a path's first `depth` fields.
#[derive(Clone, PartialEq)]
struct Base {
    variable: String,
    depth: usize,
}

impl Base {
    fn path(&self, fields: &[String]) -> Code {
        fields[self.depth..]
            .iter()
            .fold(variable(&self.variable), |base, field| member(base, field))
    }
}

/// A path that a closure in a variable writes to, and may have moved.
pub struct MaybeMoved {
    local: LocalId,
    fields: Vec<String>,
    pointer: Code,
    copy: Code,
}

/// What one closure's paths need.
#[derive(Default)]
struct Captures {
    captures: Vec<Capture>,
    maybe_moved: Vec<MaybeMoved>,
    /// The statements with which each call of it starts.
    prologue: Vec<Statement>,
    /// The variables that it takes along if it is returned.
    held: Vec<String>,
    /// The variables that hold copies, by their values.
    copies: BTreeMap<Code, String>,
}

impl Lowerer<'_> {
    /// With `is_kept`, a `let` holds the closure, so it may outlive other statements.
    pub(super) fn closure(&mut self, name: String, closure: &Closure, is_kept: bool) {
        let (outer_names, outer_captures) = (self.names.clone(), self.captures.clone());
        let mut made = Captures::default();
        for (local, fields) in self.paths_by_reference(closure) {
            self.capture(local, &fields, closure, is_kept, &mut made);
        }
        let Captures { captures, maybe_moved, prologue, held, .. } = made;
        // A `move` closure takes the reference on the way to a path, and not what that leads to.
        self.captures.retain(|capture| !closure.by_move || capture.base.depth == 0);
        for capture in captures {
            match capture.fields.is_empty() {
                true => self.names[capture.local] = capture.base.variable,
                false => self.captures.push(capture),
            }
        }
        // The closures outside are dead, or have nothing to do with what this one assigns.
        let outer_moved = std::mem::take(&mut self.maybe_moved);
        let mut routine = self.routine(&closure.routine);
        routine.body.splice(..0, prologue);
        self.push(Kind::Closure { name, by_move: closure.by_move, held, routine });
        self.captures = outer_captures;
        self.names = outer_names;
        self.maybe_moved = outer_moved;
        self.maybe_moved.extend(maybe_moved);
    }

    fn capture(
        &mut self,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
        is_kept: bool,
        made: &mut Captures,
    ) {
        let (name, is_mutable) = (&self.locals[local].name, self.locals[local].mutable);
        let outer = self.base_of(local, fields);
        let mut base = self.copy_if_needed(outer.clone(), local, fields, closure, made);
        let path = self.find_path(&base, local, fields, closure);
        let held = self.hold(&path, local, fields, closure);
        let mut place = held.as_ref().map_or(path.clone(), |held| code!["(*", variable(held), ")"]);

        let mut declare_inside = |this: &mut Self, declared, value| {
            let own = this.fresh(name);
            made.prologue.push(this.statement(Kind::Declare(declared, own.clone(), Some(value))));
            own
        };
        let snapshot = code!["ws::snapshot(", &place, ")"];
        let snapshot = self.declare_named(Declared::Auto, "snapshot", Some(snapshot));
        made.held.extend(held.iter().flat_map(|held| [held.clone(), snapshot.clone()]));
        let (snapshot, mut origin) = (variable(&snapshot), path);
        if is_mutable && is_kept && self.is_written_and_replaced(local, fields, closure) {
            let whole = variable(&base.variable);
            let copy = self.declare(Declared::Auto, name, Some(whole.clone())).code;
            let pointer = self.declare(Declared::Auto, name, Some(code!["&", whole])).code;
            base.variable = declare_inside(self, Declared::Alias, code!["*", &pointer]);
            let mut in_variable = self.is_in_variable(local, fields);
            if let Some(held) = &held {
                let is_copy = code!["!ws::is_copy<decltype(", variable(held), ")>"];
                in_variable = Hole::All.of([in_variable, is_copy]);
            }
            let value =
                code!["ws::either<", in_variable, ">(", base.path(fields), ", ", place, ")"];
            place = variable(&declare_inside(self, Declared::Alias, value));
            origin = place.clone();
            made.maybe_moved.push(MaybeMoved { local, fields: fields.to_vec(), pointer, copy });
        }
        let captured = code!["ws::captured(", &place, ", ", snapshot, ")"];
        let captured = variable(&declare_inside(self, Declared::Auto, captured));
        let place = declare_inside(self, Declared::Alias, Hole::Captured.of([captured, origin]));
        for base in [base, Base { variable: place, depth: fields.len() }] {
            if base != outer {
                made.captures.push(Capture { local, fields: fields.to_vec(), base });
            }
        }
    }

    /// `base`, or a copy of it if the path changes after the closure is made.
    fn copy_if_needed(
        &mut self,
        base: Base,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
        made: &mut Captures,
    ) -> Base {
        let declared = &self.locals[local];
        let condition = declared.mutable.then(|| self.needs_copy(local, fields, closure)).flatten();
        let Some(condition) = condition else { return base };
        let condition =
            Hole::All.of([condition, self.is_in_variable(local, &fields[..base.depth])]);
        let value = code!["ws::copy_if<", condition, ">(", variable(&base.variable), ")"];
        let copy = made.copies.entry(value.clone());
        let declare = || self.declare_named(Declared::Alias, &declared.name, Some(value));
        Base { variable: copy.or_insert_with(declare).clone(), ..base }
    }

    /// Follows a path now, as the closure is made.
    fn find_path(
        &mut self,
        base: &Base,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
    ) -> Code {
        let place = base.path(fields);
        let Some(field) = fields.last() else { return place };
        let value = match self.keeps_reference(local, fields, &place, closure) {
            Some(condition) => code!["ws::copy_if<", condition, ">(", place, ")"],
            None => place,
        };
        let name = format!("{}_{}", self.locals[local].name, field.trim_start_matches("r#"));
        self.declare(Declared::Alias, &name, Some(value)).code
    }

    pub(super) fn own_uses<'s>(
        &'s self,
        local: LocalId,
        fields: &'s [String],
        closure: &Closure,
    ) -> impl Iterator<Item = &'s Use> {
        let uses = self.uses[closure.uses.clone()].iter();
        uses.filter(move |used| used.local == local && used.fields.starts_with(fields))
    }

    /// A C++ constant that says whether the path at `place` is a reference whose own address the
    /// closure never needs, if it may be.
    pub(super) fn keeps_reference(
        &self,
        local: LocalId,
        fields: &[String],
        place: &Code,
        closure: &Closure,
    ) -> Option<Code> {
        let mut conditions = BTreeSet::from([code!["(", depth(place), " > 0)"]]);
        for used in self.own_uses(local, fields, closure) {
            match used.change {
                _ if !used.is_whole || used.fields.len() > fields.len() => {}
                Change::Value => return None,
                _ if used.is_borrow => return None,
                Change::Method(method) => {
                    let receiver = Hole::Receiver(method).of([place.clone()]);
                    conditions.insert(code!["(", depth(&receiver), " <= ", depth(place), ")"]);
                }
                Change::None | Change::Contents => {}
            }
        }
        Some(Hole::All.of(conditions))
    }

    /// The text of a place that is exactly a captured path.
    pub(super) fn captured(&self, place: &Place) -> Option<Code> {
        let (local, fields) = (!self.captures.is_empty()).then(|| place.path())??;
        let capture = self.captures.iter().rfind(|c| c.local == local && c.fields == fields)?;
        Some(capture.base.path(&fields))
    }

    pub(super) fn may_be_moved(&self, place: &Place) -> bool {
        place.path().is_some_and(|(local, _)| self.maybe_moved.iter().any(|m| m.local == local))
    }

    /// Leaves the old value of `place`, which is about to be assigned, to a closure that has moved it.
    pub(super) fn before_assignment(&mut self, place: &Place) {
        let Some((local, fields)) = place.path() else { return };
        let replaced =
            self.maybe_moved.iter().filter(|m| m.local == local && m.fields.starts_with(&fields));
        let steps = replaced.flat_map(|MaybeMoved { pointer, copy, .. }| {
            [
                Kind::Assign(copy.clone(), code!["*", pointer]),
                Kind::Assign(pointer.clone(), code!["&", copy]),
            ]
        });
        Vec::from_iter(steps).into_iter().for_each(|step| self.push(step));
    }

    /// Where the code being written finds a path.
    fn base_of(&self, local: LocalId, fields: &[String]) -> Base {
        let capture =
            self.captures.iter().rfind(|c| c.local == local && fields.starts_with(&c.fields));
        let own = || Base { variable: self.names[local].clone(), depth: 0 };
        capture.map_or_else(own, |capture| capture.base.clone())
    }

    /// The paths that a closure captures by reference. None lies in another.
    fn paths_by_reference(&mut self, closure: &Closure) -> Vec<(LocalId, Vec<String>)> {
        let uses = self.uses[closure.uses.clone()].iter();
        let uses = Vec::from_iter(
            uses.filter(|used| !closure.by_move && used.local < closure.first_local),
        );
        let locals = self.locals;
        for used in uses.iter().filter(|used| locals[used.local].mutable) {
            self.refuse_unclear_capture(used, closure);
        }
        let paths: BTreeSet<_> =
            uses.iter().map(|used| (used.local, used.fields.clone())).collect();
        let mut paths = Vec::from_iter(paths);
        paths.dedup_by(|later, first| later.0 == first.0 && later.1.starts_with(&first.1));
        paths
    }

    /// Of a place that a pattern takes apart, rustc captures only what the pattern needs. That
    /// matters if the closure writes to one part and the function then replaces another.
    fn refuse_unclear_capture(&mut self, used: &Use, closure: &Closure) {
        let Some(span) = used.destructured_at else { return };
        let (own, later) = self.changes(used.local, &used.fields, closure);
        let is_other_part = |later: &&Use| {
            matches!(later.change, Change::Value)
                && later.fields.len() > used.fields.len()
                && !own.iter().any(|own| {
                    own.destructured_at.is_none() && later.fields.starts_with(&own.fields)
                })
        };
        if !own.is_empty() && later.iter().any(is_other_part) {
            let message = "in a kernel, a closure cannot both write to a variable and take it apart, \
                           if a field of it is replaced later: name the fields, as in `pair.0`";
            self.errors.push(syn::Error::new(span, message));
        }
    }

    /// The uses that may change some of a path: those in `closure`, and those after it.
    fn changes(
        &self,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
    ) -> (Vec<&Use>, Vec<&Use>) {
        let among = |range: std::ops::Range<usize>| {
            let overlaps =
                |used: &Use| used.fields.starts_with(fields) || fields.starts_with(&used.fields);
            let changes = |used: &&Use| {
                used.local == local && !matches!(used.change, Change::None) && overlaps(used)
            };
            self.uses[range].iter().filter(changes).collect()
        };
        (among(closure.uses.clone()), among(closure.uses.end..self.uses.len()))
    }

    fn is_written_and_replaced(
        &self,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
    ) -> bool {
        let (own, later) = self.changes(local, fields, closure);
        !own.is_empty() && later.iter().any(|used| replaces(used, fields))
    }

    /// A C++ constant that says whether `closure` finds a path in a copy, if it ever does.
    fn needs_copy(&self, local: LocalId, fields: &[String], closure: &Closure) -> Option<Code> {
        let (own, later) = self.changes(local, fields, closure);
        let mut conditions =
            vec![any(later.iter().map(|used| self.writes_to_variable(used)).collect())?];
        for used in own {
            let writes = Some(self.writes_to_variable(used)).filter(|writes| !writes.is_empty())?;
            conditions.push(code!["!", Hole::All.of(writes)]);
        }
        // An array is borrowed or moved whole, and a copy of one costs too much to make in vain.
        if !later.iter().any(|used| replaces(used, &[])) {
            conditions.push(code![
                "!ws::is_array<ws::Bare<decltype(",
                variable(&self.names[local]),
                ")>>"
            ]);
        }
        Some(Hole::All.of(conditions))
    }

    /// The C++ constants that all hold if a change is to the variable's own memory, and not to
    /// something behind a reference in it.
    fn writes_to_variable(&self, used: &Use) -> Vec<Code> {
        let mut conditions = self.are_not_references(used.local, &used.fields);
        match used.change {
            Change::Method(method) => conditions.insert(0, Hole::Mutates(method).into()),
            Change::None | Change::Contents => {}
            Change::Value => drop(conditions.pop()),
        }
        conditions
    }

    /// A C++ constant that says whether no reference lies on the way to a path.
    pub(super) fn is_in_variable(&self, local: LocalId, fields: &[String]) -> Code {
        let mut conditions = self.are_not_references(local, fields);
        conditions.pop();
        Hole::All.of(conditions)
    }

    /// A C++ constant for the variable, and one for each longer part of the path.
    pub(super) fn are_not_references(&self, local: LocalId, fields: &[String]) -> Vec<Code> {
        let root = Base { variable: self.names[local].clone(), depth: 0 };
        let paths = (0..=fields.len()).map(|len| root.path(&fields[..len]));
        paths.map(|path| code!["!ws::is_reference<ws::Bare<decltype(", path, ")>>"]).collect()
    }
}

/// A C++ constant for the number of references that lead to the value of `place`.
pub fn depth(place: &Code) -> Code {
    code!["ws::depth<ws::Bare<decltype(", place, ")>>"]
}

/// That all conditions of some case hold, if there is a case.
fn any(cases: BTreeSet<Vec<Code>>) -> Option<Code> {
    if cases.first()?.is_empty() {
        return Some(Hole::All.into());
    }
    Some(code!["(", Code::join(cases.into_iter().map(|case| Hole::All.of(case)), " || "), ")"])
}

/// Whether a use gives a new value to all of the path with these `fields`.
fn replaces(used: &Use, fields: &[String]) -> bool {
    matches!(used.change, Change::Value) && fields.starts_with(&used.fields)
}
