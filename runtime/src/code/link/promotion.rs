//! Decides whether a borrowed value is a constant that lives for ever, where that depends on types.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Linker;
use super::constants::Words;
use crate::code::function::{Fill, Form, Function, Kind};
use crate::code::ir::{Body, Code, FillId, Fragment, Hole, Promotable};
use crate::code::types::{Shape, Type};

impl Linker {
    /// The static that holds the `constant`, if all `conditions` hold.
    pub(super) fn promoted(
        &mut self,
        function: &Function,
        constant: FillId,
        conditions: &[(Promotable, FillId)],
    ) -> Option<String> {
        let holds = |&(condition, fill): &(Promotable, FillId)| match condition {
            Promotable::BuiltIn => is_built_in(function.fill(fill)),
            Promotable::Diverges if let Fill::Captured(_) = function.fill(fill) => false,
            Promotable::Diverges => self.diverges(function.callee(fill)),
            Promotable::Unchanged => !function.callee(fill).receiver.mutable,
            Promotable::Borrows => {
                matches!(function.callee(fill).receiver.form, Form::Typed(ty) if ty.is_reference())
            }
        };
        if !conditions.iter().all(holds) {
            return None;
        }
        // One that panics is left to panic on the device.
        let (name, ty, mut words) =
            catch_unwind(AssertUnwindSafe(|| Words::of(function.fill(constant)))).ok()?;
        Some(self.global(name, ty, &mut words))
    }

    /// Whether `value` is a call of a function that returns `!`.
    pub(super) fn never_ends(&mut self, function: &Function, value: &Code) -> bool {
        matches!(value.0.last(), Some(&Fragment::Hole(Hole::Call(callee, _) | Hole::Method(callee, _), _))
            if self.diverges(function.callee(callee)))
    }

    fn diverges(&mut self, function: &'static Function) -> bool {
        matches!(function.kind, Kind::Helper { .. })
            && matches!(&*self.analysis.body(function), Body::Routine(routine)
                if matches!(function.fill(routine.result), Fill::Type(Type { shape: Shape::Never, .. })))
    }
}

fn is_built_in(fill: Fill) -> bool {
    match fill {
        Fill::Call(callee) => {
            let callee = callee();
            matches!(callee.kind, Kind::Primitive(..))
                || callee.module == "warpsmith::lang::std::functions"
        }
        Fill::Index(callee, ..) => callee.is_none(),
        _ => false,
    }
}
