//! Closures without `move` that may be returned, alone or in an iterator.
//!
//! rustc has then checked that they borrow nothing of the routine that makes them, but only what its
//! references lead to. So they hold copies of those references. For a closure that stays, that is as good.

use super::Lowerer;
use super::closure::depth;
use crate::ir::{Code, Declared, Hole, Kind, code};
use crate::tree::{Change, Closure, LocalId, Use};

impl Lowerer<'_> {
    /// Declares the `ws::hold` of the path at `place`, if `closure` may be returned.
    pub(super) fn hold(
        &mut self,
        place: &Code,
        local: LocalId,
        fields: &[String],
        closure: &Closure,
    ) -> Option<String> {
        let result = self.escape?;
        let or_false = |condition: Option<Code>| condition.unwrap_or_else(|| "false".into());
        let uses = Vec::from_iter(self.own_uses(local, fields, closure));
        let is_reference = or_false(self.keeps_reference(local, fields, place, closure));
        let innermost = or_false(passes_all_references(&uses, fields, place));
        let taken_apart = |used: &&Use| used.destructured_at.is_some();
        let is_only_read =
            or_false(uses.iter().any(taken_apart).then(|| self.stays_unborrowed(&uses, fields)));
        let is_unchanged =
            uses.iter().all(|used| !used.is_borrow && !matches!(used.change, Change::Value));
        let is_text =
            or_false(is_unchanged.then(|| code!["decltype(ws::is_text(", place, "))::VALUE"]));

        // Which of a chain of references Rust has borrowed, or which part of a pattern, only rustc knows.
        let is_unclear = match uses.iter().any(|used| taken_apart(used) && used.is_borrow) {
            true => "true".into(),
            false => code!["(", &is_reference, " && ", depth(place), " > 1 && !", &innermost, ")"],
        };
        let is_returned = Code::from(Hole::IsOpaque(result));
        self.push(Kind::Evaluate(code![
            "static_assert(!(",
            &is_returned,
            " && ",
            is_unclear,
            "), \"a closure that may be returned needs the keyword move to capture this\")"
        ]));
        let copies = code![
            "(",
            is_returned,
            " && (",
            is_reference,
            " || ",
            is_text,
            " || ",
            is_only_read,
            "))"
        ];
        let value = code!["ws::hold<", copies, ", ", innermost, ">(", place, ")"];
        Some(self.declare_named(Declared::Auto, "held", Some(value)))
    }

    /// A C++ constant that says whether a path lies in its variable, and `uses` need no address there.
    fn stays_unborrowed(&self, uses: &[&Use], fields: &[String]) -> Code {
        let needs_address = |used: &&&Use| used.is_borrow || !matches!(used.change, Change::None);
        let is_behind_reference = uses.iter().filter(needs_address).map(|used| {
            let mut in_variable = self.are_not_references(used.local, &used.fields);
            if used.is_whole && (used.is_borrow || matches!(used.change, Change::Value)) {
                in_variable.pop();
            }
            code!["!", Hole::All.of(in_variable)]
        });
        Hole::All.of(is_behind_reference.chain([self.is_in_variable(uses[0].local, fields)]))
    }
}

/// A C++ constant that says whether `uses` all go on from behind the references at `place`, if they may.
fn passes_all_references(uses: &[&Use], fields: &[String], place: &Code) -> Option<Code> {
    let mut conditions = Vec::new();
    for used in uses.iter().filter(|used| used.fields.len() == fields.len()) {
        match used.change {
            _ if used.is_dereferenced => return None,
            _ if !used.is_whole => {}
            Change::Method(method) => {
                conditions.push(code![
                    "(",
                    depth(&Hole::Receiver(method).of([place.clone()])),
                    " <= 1)"
                ]);
            }
            _ => return None,
        }
    }
    Some(Hole::All.of(conditions))
}
