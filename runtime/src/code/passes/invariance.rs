//! Whether what a check indexes keeps its length or shape, so that the check can be made early.
//!
//! A slice does if its variable is not `mut`. But an `NdSliceMut` must be `mut` to be written, so it
//! counts as invariant if the function does nothing else with it that could replace it.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::effects::Instance;
use crate::code::function::{Fill, Length};
use crate::code::ir::{Check, Code, Fragment, Hole, Statement};

pub struct Invariance<'a> {
    instance: &'a Instance,
    /// For each variable, the uses that might replace a shaped slice in it or behind it.
    other_uses: OnceCell<FxHashMap<&'a str, usize>>,
}

impl<'a> Invariance<'a> {
    pub fn of(instance: &'a Instance) -> Self {
        Self { instance, other_uses: OnceCell::new() }
    }

    pub fn keeps_its_bounds(&self, check: &Check) -> bool {
        let Some(name) = check.sequence.as_ref().and_then(variable) else { return true };
        let is_invariant = !check.is_mutable;
        match self.instance.function.fill(check.access) {
            Fill::Index(.., Length::Fixed(_)) => true,
            Fill::Index(.., Length::OfAxes { references }) if references > 0 || !is_invariant => {
                self.other_uses.get_or_init(|| self.count_other_uses()).get(name) == Some(&0)
            }
            _ => is_invariant,
        }
    }

    fn count_other_uses(&self) -> FxHashMap<&'a str, usize> {
        let mut uses = FxHashMap::default();
        let mut pending: Vec<&Statement> = self.instance.routine().body.iter().collect();
        while let Some(statement) = pending.pop() {
            let (codes, blocks) = statement.parts();
            pending.extend(blocks.into_iter().flatten());
            // A hole comes after its operands.
            for (hole, operands) in codes.into_iter().flat_map(Code::holes) {
                if let Hole::Variable(name) = hole {
                    *uses.entry(&**name).or_default() += 1;
                } else if let Some(name) = operands.first().and_then(variable)
                    && self.leaves_in_place(hole)
                {
                    *uses.entry(name).or_default() -= 1;
                }
            }
        }
        uses
    }

    fn leaves_in_place(&self, hole: &Hole) -> bool {
        match *hole {
            Hole::Index { access, .. } => {
                matches!(self.instance.function.fill(access), Fill::Index(None, ..))
            }
            Hole::Borrow { is_shared } => is_shared,
            // A trait's `self` may itself be a `&mut`.
            Hole::Receiver(method)
                if let Fill::Method(call) = self.instance.function.fill(method) =>
            {
                let receiver = (call.callee)().receiver;
                !receiver.mutable && call.hiders.or(receiver.hiders).is_none()
            }
            _ => false,
        }
    }
}

fn variable(code: &Code) -> Option<&str> {
    if let [Fragment::Hole(Hole::Variable(name), _)] = &code.0[..] { Some(name) } else { None }
}
