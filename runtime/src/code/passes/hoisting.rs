//! Bounds-check hoisting, by loop versioning: code is written twice, once without the checks that a
//! test before it has shown to pass.
//!
//! The other version is the code as written, so a panic, and all that comes before it, is still Rust's.

use std::collections::BTreeSet;

use super::conditions::{Condition, Precision};
use super::effects::{Effect, Instance, Summary};
use super::invariance::Invariance;
use super::walk::reachable;
use crate::code::function::Kind as FunctionKind;
use crate::code::ir::{
    Check, Code, FillId, Fragment, Hole, Kind, Loop, Region, Site, Statement, Unroll, code,
};

pub fn hoist_bounds_checks(instance: &Instance, body: Vec<Statement>) -> Vec<Statement> {
    let invariance = &Invariance::of(instance);
    Version { instance, invariance, hoisted: BTreeSet::new(), is_innermost: false }.rewrite(body)
}

/// One version of some code.
struct Version<'a> {
    instance: &'a Instance,
    invariance: &'a Invariance<'a>,
    /// The accesses that need no check in it.
    hoisted: BTreeSet<FillId>,
    /// It has no versions inside it.
    is_innermost: bool,
}

/// Which threads must run the same version.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    /// None: the code meets no other thread.
    Thread,
    Block,
}

impl Version<'_> {
    fn rewrite(&self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut rewritten = Vec::new();
        for mut statement in statements {
            if let Kind::Hoistable { region, checks, body } = statement.kind {
                rewritten.extend(self.region(&region, &checks, body, statement.site));
                continue;
            }
            let (codes, blocks) = statement.parts_mut();
            codes.into_iter().for_each(|code| self.drop_checks(code));
            blocks.into_iter().for_each(|block| *block = self.rewrite(std::mem::take(block)));
            rewritten.push(statement);
        }
        rewritten
    }

    fn drop_checks(&self, code: &mut Code) {
        code.change_holes(&|hole| {
            if let Hole::Index { access, is_hoisted, .. } = hole {
                *is_hoisted = self.hoisted.contains(access);
            }
        });
    }

    fn region(
        &self,
        region: &Region,
        checks: &[Check],
        body: Vec<Statement>,
        site: Site,
    ) -> Vec<Statement> {
        let Some(conditions) = self.conditions(region, checks, &body) else {
            return self.rewrite(body);
        };
        let as_written = self.rewrite(body.clone());
        let Some(agreement) = self.agreement(region, &as_written) else { return as_written };

        // Only a loop with a barrier has further versions inside its own.
        let is_innermost = agreement == Agreement::Thread;
        let version = |more: &[Condition]| {
            let more = more.iter().map(|condition| condition.access);
            let hoisted = self.hoisted.iter().copied().chain(more).collect();
            Version { hoisted, is_innermost, ..*self }.rewrite(body.clone())
        };
        let (mut checked, unchecked) = (version(&[]), version(&conditions));
        let tests = Hole::Set.of(conditions.into_iter().map(|condition| condition.test));
        let statement = |kind| Statement { kind, site };
        let test = match (region, agreement) {
            // Were the versions to join again, the compiler would no longer move the loads together.
            (Region::Run, _) => {
                let misjudged = code!["ws::hoist::misjudged(", Hole::Site(site), ")"];
                checked.push(statement(Kind::Panic(misjudged)));
                let fails = Kind::If(code!["!ws::hoist::all(", tests, ")"], checked, Vec::new());
                return [statement(fails)].into_iter().chain(unchecked).collect();
            }
            (Region::Loop(_), Agreement::Thread) => code!["ws::hoist::all_in_warp(", tests, ")"],
            (Region::Loop(starts), Agreement::Block) => {
                code![starts, " && ", Hole::BlockVote.of([tests])]
            }
        };
        vec![statement(Kind::If(test, unchecked, checked))]
    }

    /// The checks that can be hoisted, if they are worth a second version.
    fn conditions(
        &self,
        region: &Region,
        checks: &[Check],
        body: &[Statement],
    ) -> Option<Vec<Condition>> {
        let (precision, fewest) = match (region, &body[0].kind) {
            _ if self.is_innermost => return None,
            (Region::Run, _) => (Precision::Exact, 2),
            (_, Kind::Loop(Loop { unroll: Unroll::Fully, .. })) => (Precision::Unrolled, 1),
            _ => (Precision::Interval, 1),
        };
        let is_open = |check: &&Check| {
            !self.hoisted.contains(&check.access) && self.invariance.keeps_its_bounds(check)
        };
        let open = checks.iter().filter(is_open);
        let conditions =
            open.filter_map(|check| Condition::of(self.instance.function, check, precision));
        let conditions = Vec::from_iter(conditions);
        let gainers =
            BTreeSet::from_iter(conditions.iter().flat_map(|condition| condition.beneficiary));
        (gainers.len() >= fewest).then_some(conditions)
    }

    /// None if the code must not be written twice.
    fn agreement(&self, region: &Region, body: &[Statement]) -> Option<Agreement> {
        // C++ allows a label only once, and a lambda's type would differ between the versions.
        let is_unique = |statement: &Statement| {
            matches!(statement.kind, Kind::Labelled(..) | Kind::Closure { .. })
        };
        if reachable(body).into_iter().any(is_unique) {
            return None;
        }
        let inside = match (region, body) {
            (Region::Run, _) => body,
            (Region::Loop(_), [whole @ Statement { kind: Kind::Loop(Loop { body, .. }), .. }])
                if !self.instance.of_looping(whole).is_collective() =>
            {
                body
            }
            (Region::Loop(_), _) => return None,
        };
        if is_plain(self.instance.of_statements(inside)) {
            return Some(Agreement::Thread);
        }
        let is_loop = matches!(region, Region::Loop(_));
        (is_loop && self.block_can_vote(inside)).then_some(Agreement::Block)
    }

    /// Whether a block can vote on the version of a loop, with one more barrier before it.
    ///
    /// It can if an iteration goes straight to a full barrier. Threads must reach that in the same
    /// iteration, so all start the loop or none does, and none waits for another on the way.
    fn block_can_vote(&self, iteration: &[Statement]) -> bool {
        let is_barrier = |statement: &Statement| {
            let Kind::Evaluate(Code(fragments)) = &statement.kind else { return false };
            matches!(fragments.last(), Some(Fragment::Hole(hole, _)) if self.is_full_barrier(hole))
        };
        let Some(first) = iteration.iter().position(is_barrier) else { return false };
        let (before, summary) =
            (&iteration[..first], self.instance.of_statements(&iteration[..first]));
        let jumps = |statement: &Statement| {
            matches!(statement.kind, Kind::Break | Kind::Continue | Kind::Goto(_) | Kind::Return(_))
        };
        let goes_straight = summary.effect < Effect::Atomic
            && !summary.loops
            && !reachable(before).into_iter().any(jumps);

        let meets_otherwise = |statement: &Statement| {
            let mut holes = statement.parts().0.into_iter().flat_map(Code::holes);
            self.instance.of_looping(statement).is_collective()
                || holes.any(|(hole, operands)| {
                    !self.is_full_barrier(hole) && !is_plain(self.instance.of_hole(hole, operands))
                })
        };
        goes_straight && !reachable(iteration).into_iter().any(meets_otherwise)
    }

    fn is_full_barrier(&self, hole: &Hole) -> bool {
        self.instance.called_by(hole).is_some_and(|callee| {
            matches!(callee.function.kind, FunctionKind::Intrinsic { is_full_barrier: true, .. })
        })
    }
}

/// Whether each thread may choose a version of such code for itself. With loops inside it, versions
/// would multiply at each level.
fn is_plain(summary: Summary) -> bool {
    !summary.is_collective() && !summary.loops
}
