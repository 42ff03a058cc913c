//! Expressions, and the order of their operands.

use super::{Destination, Effect, Lowerer, Value, diverges, variable};
use crate::ir::{self, Code, Declared, Hole, Statement, code};
use crate::tree::{Expr, Fill, Form, Kind, LocalId, Place, PtxOperand};

const UNIT: &str = "ws::Unit{}";

impl Lowerer<'_> {
    /// Writes the statements that `expr` needs, and gives the expression that is left.
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let outer = std::mem::replace(&mut self.site, expr.site);
        let value = self.value_here(expr);
        self.site = outer;
        value
    }

    fn value_here(&mut self, expr: &Expr) -> Value {
        let site = expr.site;
        match &expr.kind {
            Kind::Unit => Value::pure(UNIT),
            Kind::Bool(truth) => Value::pure(if *truth { "true" } else { "false" }),
            Kind::Number(ty, digits) => Value::pure(Hole::Literal(*ty, digits.clone())),
            Kind::Constant(fill) => Value::pure(Hole::Constant(*fill)),
            Kind::Function(fill, origin) => {
                let function = code![self.origin(*origin), Hole::Function(*fill, site)];
                self.declare(Declared::Auto, "function", Some(function))
            }
            Kind::Read(place) => self.read(place),
            Kind::Callable(local) => Value::pure(variable(&self.names[*local])),
            Kind::Borrow { place, is_shared } => self.borrow(place, *is_shared),
            Kind::Receiver(method, place) => {
                self.place(place).map(Effect::Load, |place| Hole::Receiver(*method).of([place]))
            }
            Kind::Base(place) => {
                let place = self.place(place);
                self.settle_place(place)
            }
            Kind::Apply(form, operands) => {
                let operands = self.operands(operands);
                self.apply(form, operands)
            }
            Kind::And(left, right) => self.lazy(left, right, true),
            Kind::Or(left, right) => self.lazy(left, right, false),
            Kind::Closure(closure) => {
                let name = self.fresh("closure");
                self.closure(name.clone(), closure, false);
                Value::pure(Hole::Variable(name))
            }
            Kind::Typed(ty, flow) => {
                let result = self.declare(Declared::Typed(*ty), "t", None);
                self.deliver(flow, &Destination::Variable(result.code.clone()));
                result
            }
            Kind::Ptx { instructions, operands, result, otherwise } => {
                self.ptx(*instructions, operands, *result, otherwise)
            }
            // Every variable has its own name, so a block needs no scope.
            Kind::Block(statements, Some(tail)) => {
                let closures = self.maybe_moved.len();
                self.statements(statements);
                let value = self.value(tail);
                self.maybe_moved.truncate(closures);
                value
            }
            _ => {
                self.deliver(expr, &Destination::Nowhere);
                Value::pure(if diverges(&self.current) { "ws::Never{}" } else { UNIT })
            }
        }
    }

    /// Lowers operands so that the expressions left may be evaluated in any order.
    pub(super) fn operands<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<Value> {
        let lowered: Vec<_> =
            operands.into_iter().map(|operand| self.apart(|this| this.value(operand))).collect();
        let mut effects: Vec<Effect> =
            lowered.iter().map(|(statements, value)| total_effect(statements, value)).collect();
        for index in (1..effects.len()).rev() {
            effects[index - 1] = effects[index - 1].max(effects[index]);
        }
        let later = effects.into_iter().skip(1).chain([Effect::None]);
        let ordered = lowered.into_iter().zip(later).map(|((statements, value), later)| {
            self.append(statements);
            if value.effect.conflicts(later) { self.settle(value) } else { value }
        });
        ordered.collect()
    }

    fn apply(&mut self, form: &Form, operands: Vec<Value>) -> Value {
        let site = self.site;
        let inherited =
            operands.iter().map(|operand| operand.effect).fold(Effect::None, Effect::max);
        let operands = operands.into_iter().map(|operand| operand.code);
        let (effect, code) = match *form {
            Form::Call { callee, origin } => {
                (Effect::Call, code![self.origin(origin), Hole::Call(callee, site).of(operands)])
            }
            Form::Method(callee) => (Effect::Call, Hole::Method(callee, site).of(operands)),
            Form::Spawn { child, after } => {
                (Effect::Call, Hole::Spawn { child, site, after }.of(operands))
            }
            Form::CallClosure => {
                self.closure_calls += 1;
                (Effect::Call, Hole::Invoke(self.closure_calls, site).of(operands))
            }
            Form::Operator { callee, borrowed } => {
                (Effect::Checked, Hole::Operator { callee, site, borrowed }.of(operands))
            }
            Form::Cast(ty) => (
                Effect::None,
                code!["ws::cast<", Hole::Type(ty), ">(", Code::join(operands, ""), ")"],
            ),
            Form::Make(fill, ref names) => {
                (Effect::None, Hole::Make(fill, names.clone()).of(operands))
            }
            Form::Repeat(ty) => {
                let value = Code::join(operands, "");
                (Effect::None, code!["ws::Repeat<", Hole::Type(ty), ">::of(", value, ")"])
            }
        };
        Value { code, effect: effect.max(inherited) }
    }

    fn origin(&self, origin: Option<Fill>) -> Code {
        origin.map(|origin| Hole::Origin(origin, self.site).into()).unwrap_or_default()
    }

    fn lazy(&mut self, left: &Expr, right: &Expr, is_and: bool) -> Value {
        let left = match &left.kind {
            Kind::Apply(form, operands) if limit(left).is_some() && limit(left) == limit(right) => {
                let outer = std::mem::replace(&mut self.site, left.site);
                let mut operands = self.operands(operands);
                operands[1].code = code!["ws::distinct(", &operands[1].code, ")"];
                let left = self.apply(form, operands);
                self.site = outer;
                left
            }
            _ => self.value(left),
        };
        let (mut statements, right) = self.apart(|this| this.value(right));
        if statements.is_empty() {
            let operator = if is_and { " && " } else { " || " };
            return left
                .map(right.effect, |left| code![left, operator, right.code].in_parentheses());
        }
        let result = self.declare(Declared::Auto, "t", Some(left.code));
        statements.push(self.statement(ir::Kind::Assign(result.code.clone(), right.code)));
        let undecided = code![if is_and { "" } else { "!" }, &result.code];
        self.push(ir::Kind::If(undecided, statements, Vec::new()));
        result
    }

    /// The value is evaluated before the place.
    pub(super) fn assign(&mut self, place: &Place, value: &Expr) {
        let mut value = self.value(value);
        let (statements, target) = self.apart(|this| this.place(place));
        // The place is not read, so only what it takes to find it can conflict.
        let finding = if let Place::Local(_) = place {
            Effect::None
        } else {
            total_effect(&statements, &target)
        };
        if value.effect.conflicts(finding) || self.may_be_moved(place) {
            value = self.settle(value);
        }
        self.append(statements);
        self.before_assignment(place);
        self.push(ir::Kind::Assign(target.code, value.code));
    }

    pub(super) fn compound_assign(
        &mut self,
        operator: Fill,
        order: Fill,
        place: &Place,
        value: &Expr,
    ) {
        let (mut place_statements, mut target) = self.apart(|this| this.place(place));
        let (mut value_statements, mut value) = self.apart(|this| this.value(value));
        let target_effect = total_effect(&place_statements, &target);
        // A primitive's old value is read last, whatever the value's evaluation does to it.
        if total_effect(&value_statements, &value).conflicts(target_effect) {
            let (settling, settled) = self.apart(|this| this.settle(value));
            value_statements.extend(settling);
            value = settled;
        }
        let (settling, settled) = self.apart(|this| this.settle_place(target));
        place_statements.extend(settling);
        target = settled;
        if place_statements.is_empty() || value_statements.is_empty() {
            self.append(value_statements.into_iter().chain(place_statements));
        } else {
            self.push(ir::Kind::Ordered {
                order,
                place: place_statements,
                value: value_statements,
            });
        }
        let hole = Hole::Operator { callee: operator, site: self.site, borrowed: 1 };
        self.push(ir::Kind::Evaluate(hole.of([target.code, value.code])));
    }

    pub(super) fn report(&mut self, panics: bool, message: Fill, values: &[Expr]) {
        // Copies, so that a message does not force a variable out of its register.
        let copies = self
            .operands(values)
            .into_iter()
            .map(|value| self.declare(Declared::Auto, "shown", Some(value.code)));
        let message = Hole::Message(message).of(copies.map(|copy| copy.code));
        self.push(match panics {
            true => ir::Kind::Panic(code!["ws::panic(", Hole::Site(self.site), ", ", message, ")"]),
            false => ir::Kind::Evaluate(code!["ws::print(", message, ")"]),
        });
    }

    fn ptx(
        &mut self,
        instructions: Fill,
        operands: &[PtxOperand],
        ty: Fill,
        otherwise: &Expr,
    ) -> Value {
        let result = self.declare(Declared::Typed(ty), "t", None);
        let (mut types, mut codes) = (vec![(ty, false)], vec![result.code.clone()]);
        for PtxOperand { local, ty, constant } in operands {
            types.push((*ty, constant.is_some()));
            codes.push(match constant {
                Some(constant) => self.value(constant).code,
                None => variable(&self.names[*local]),
            });
        }
        let asm = Hole::Ptx { instructions, types }.of(codes);
        let gpu = vec![self.statement(ir::Kind::Evaluate(asm))];
        let cpu =
            self.block(|this| this.deliver(otherwise, &Destination::Variable(result.code.clone())));
        self.push(ir::Kind::PerPlatform { gpu, cpu });
        result
    }
}

/// Statements may do anything.
fn total_effect(statements: &[Statement], value: &Value) -> Effect {
    if statements.is_empty() { value.effect } else { Effect::Call }
}

/// The variable on the right of an operator, such as the `n` of `i < n`.
fn limit(test: &Expr) -> Option<LocalId> {
    match &test.kind {
        Kind::Apply(Form::Operator { .. }, operands) => match operands.get(1)?.kind {
            Kind::Read(Place::Local(local)) => Some(local),
            _ => None,
        },
        _ => None,
    }
}
