//! Finds the indices of a loop or a statement that can be computed before it runs.
//!
//! They are made of operators and casts on constants, on invariant variables, and on the loop's
//! counter. The runtime's hoisting pass, which knows the types, drops those that it cannot use.

use std::collections::HashMap;

use super::{Lowerer, variable, whole_binding};
use crate::ir::{Check, Code, Formula, Hole};
use crate::tree::{Condition, Expr, Form, Kind, LocalId, Pattern, Place, Statement};

/// Variables are replaced by their values, which could double a formula with each `let`.
const MOST_NODES: usize = 80;

#[derive(Clone)]
struct Known {
    formula: Formula,
    nodes: usize,
    /// It depends on the loop's counter.
    varies: bool,
}

/// A bounds check that might be hoisted.
pub struct Candidate {
    pub check: Check,
    /// Its index depends on the loop's counter.
    pub varies: bool,
    pub reads: bool,
}

pub struct Finder<'l, 'a> {
    lowerer: &'l Lowerer<'a>,
    /// The variables that the code itself declares.
    inner: HashMap<LocalId, Option<Known>>,
    /// The conditions under which the current expression runs. A loop's checks ignore them.
    guards: Option<Vec<Formula>>,
    found: Vec<Candidate>,
}

impl<'l, 'a> Finder<'l, 'a> {
    /// `values` is the interval that the loop's `pattern` runs through.
    pub fn in_loop(
        lowerer: &'l Lowerer<'a>,
        pattern: &Pattern,
        values: Code,
        body: &Expr,
    ) -> Vec<Candidate> {
        let mut this = Self { lowerer, inner: HashMap::new(), guards: None, found: Vec::new() };
        this.declare(pattern, Some(Known { varies: true, ..invariant(values) }));
        this.expr(body);
        this.found
    }

    /// Each of these checks fails only if the statement then panics or jumps away.
    pub fn in_statement(lowerer: &'l Lowerer<'a>, statement: &Expr) -> Vec<Candidate> {
        let guards = Some(Vec::new());
        let mut this = Self { lowerer, inner: HashMap::new(), guards, found: Vec::new() };
        this.expr(statement);
        this.found
    }

    /// What this does not look into keeps its checks.
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Read(place) | Kind::Receiver(_, place) => self.place(place, true),
            Kind::Borrow { place, .. } => self.place(place, false),
            Kind::Apply(_, operands) => operands.iter().for_each(|operand| self.expr(operand)),
            Kind::And(left, right) => self.branch(left, Some(right), None),
            Kind::Or(left, right) => self.branch(left, None, Some(right)),
            Kind::Assign(place, value) | Kind::CompoundAssign { place, value, .. } => {
                self.expr(value);
                self.place(place, matches!(expr.kind, Kind::CompoundAssign { .. }));
            }
            Kind::Typed(_, flow) => self.expr(flow),
            Kind::Block(statements, tail) => {
                statements.iter().for_each(|statement| self.statement(statement));
                tail.iter().for_each(|tail| self.expr(tail));
            }
            Kind::If { conditions, then, otherwise } => {
                if let [Condition::Holds(condition)] = &conditions[..] {
                    self.branch(condition, Some(then), otherwise.as_deref());
                }
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Expr(expr) => self.expr(expr),
            Statement::Let { pattern, value, .. } => {
                value.iter().for_each(|value| self.place(value, true));
                let known = value.as_ref().and_then(|value| self.formula_of_place(value));
                self.declare(pattern, known);
            }
        }
    }

    fn branch(&mut self, condition: &Expr, then: Option<&Expr>, otherwise: Option<&Expr>) {
        self.expr(condition);
        let holds = self.formula(condition).map(|known| known.formula);
        let fails = holds.clone().map(|holds| Formula::Not(Box::new(holds)));
        for (guard, arm) in [(holds, then), (fails, otherwise)] {
            let Some(arm) = arm else { continue };
            match (&mut self.guards, guard) {
                (None, _) => self.expr(arm),
                (Some(_), None) => {}
                (Some(guards), Some(guard)) => {
                    guards.push(guard);
                    self.expr(arm);
                    self.guards.as_mut().and_then(Vec::pop);
                }
            }
        }
    }

    fn place(&mut self, place: &Place, reads: bool) {
        match place {
            Place::Field(base, _) => self.place(base, reads),
            Place::Deref(value) | Place::Temporary(value) => self.expr(value),
            Place::Index { how, base, index, .. } => {
                self.place(base, reads);
                self.expr(index);
                let Some(Known { formula, varies, .. }) = self.formula(index) else { return };
                // An array's length is known without it.
                let sequence = match **base {
                    Place::Local(local) if !self.inner.contains_key(&local) => {
                        Some(variable(&self.lowerer.names[local]))
                    }
                    _ => None,
                };
                let is_mutable =
                    matches!(**base, Place::Local(local) if !self.lowerer.is_invariant[local]);
                let guards = self.guards.clone().unwrap_or_default();
                let check = Check {
                    access: *how,
                    sequence,
                    is_mutable,
                    index: formula,
                    guards,
                    beneficiary: None,
                };
                self.found.push(Candidate { check, varies, reads });
            }
            _ => {}
        }
    }

    fn declare(&mut self, pattern: &Pattern, value: Option<Known>) {
        let parts: Vec<&Pattern> = match pattern {
            Pattern::Bind { local, and, .. } => {
                let is_named =
                    whole_binding(pattern).is_some() && self.lowerer.is_invariant[*local];
                self.inner.insert(*local, value.filter(|_| is_named));
                vec![and]
            }
            Pattern::Deref(part) => vec![part],
            Pattern::Or(parts) => parts.iter().collect(),
            Pattern::Fields(_, fields) => fields.iter().map(|(_, part)| part).collect(),
            Pattern::Slice { front, rest, back } => {
                front.iter().chain(rest.as_deref()).chain(back).collect()
            }
            Pattern::Wild | Pattern::Compare(..) | Pattern::Constant(..) => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.declare(part, None));
    }

    fn outer(&self, local: LocalId) -> Option<Code> {
        (self.lowerer.is_invariant[local] && !self.inner.contains_key(&local))
            .then(|| variable(&self.lowerer.names[local]))
    }

    fn formula_of_place(&self, place: &Place) -> Option<Known> {
        match place {
            Place::Local(local) => {
                self.outer(*local).map(invariant).or_else(|| self.inner.get(local)?.clone())
            }
            Place::Temporary(value) => self.formula(value),
            Place::Static(constant, None) => Some(invariant(Hole::Constant(*constant).into())),
            _ => None,
        }
    }

    fn formula(&self, expr: &Expr) -> Option<Known> {
        match &expr.kind {
            Kind::Number(ty, digits) => Some(invariant(Hole::Literal(*ty, digits.clone()).into())),
            Kind::Constant(fill) => Some(invariant(Hole::Constant(*fill).into())),
            Kind::Read(place) => self.formula_of_place(place),
            Kind::Apply(Form::Operator { callee, .. }, operands) => {
                self.combine(operands, |operands| Formula::Operator(*callee, operands))
            }
            Kind::Apply(Form::Cast(ty), operand) => {
                self.combine(operand, |mut only| Formula::Cast(*ty, Box::new(only.remove(0))))
            }
            Kind::Apply(Form::Make(_, None), parts) => self.combine(parts, Formula::Parts),
            Kind::And(left, right) => self.combine([&**left, &**right], Formula::All),
            Kind::Or(left, right) => self.combine([&**left, &**right], Formula::Any),
            _ => None,
        }
    }

    fn combine<'e>(
        &self,
        operands: impl IntoIterator<Item = &'e Expr>,
        make: impl FnOnce(Vec<Formula>) -> Formula,
    ) -> Option<Known> {
        let operands: Vec<Known> =
            operands.into_iter().map(|operand| self.formula(operand)).collect::<Option<_>>()?;
        let nodes = 1 + operands.iter().map(|operand| operand.nodes).sum::<usize>();
        let varies = operands.iter().any(|operand| operand.varies);
        let formula = make(operands.into_iter().map(|operand| operand.formula).collect());
        (nodes <= MOST_NODES).then_some(Known { formula, nodes, varies })
    }
}

fn invariant(code: Code) -> Known {
    Known { formula: Formula::Leaf(code), nodes: 1, varies: false }
}
