//! Calls: of helpers, which are linked in, and of intrinsics and operators, which are written in place.

use std::rc::Rc;

use super::expression::Expression::{self, Loose, Tight};
use super::frame::{CallSite, Frame, Operands};
use super::operators::Operator;
use super::{LinkError, Linker};
use crate::code::function::{Fill, Form, Function, Kind, Length, Operation};
use crate::code::ir::{Body, FillId, Hole, Site};
use crate::code::passes::{Instance, Provenance, Summary};
use crate::code::types::{Shape, Type};

impl Linker {
    /// `summary` says what the call may do.
    pub(super) fn call_hole(
        &mut self,
        frame: &Frame<'_>,
        hole: &Hole,
        mut operands: Operands,
        summary: Summary,
    ) -> Result<Expression, LinkError> {
        let function = frame.function;
        Ok(match *hole {
            Hole::Call(fill, site) => {
                self.call_by_path(frame, fill, frame.at(fill, site), operands)?
            }
            Hole::Method(fill, site) => self.call(frame, fill, frame.at(fill, site), operands)?,
            Hole::Receiver(method) => {
                let (callee, place) = (function.callee(method), &operands.texts[0]);
                let is_copied = match callee.receiver_form() {
                    Form::Typed(ty) => !ty.is_reference(),
                    form => matches!(form, Form::Value),
                };
                Tight(match is_copied && operands.provenances[0] == Provenance::Memory {
                    true => format!("ws::read<true>({place})"),
                    false => self.receiver(callee, place),
                })
            }
            Hole::Operator { callee, site, borrowed } => {
                let (at, checks) = (frame.at(callee, site), function.overflow_checks);
                if let Kind::Primitive(..) = function.callee(callee).kind {
                    return Ok(self.operator(
                        function.callee(callee),
                        Some(at),
                        checks,
                        operands.texts,
                    ));
                }
                for operand in &mut operands.texts[..usize::from(borrowed)] {
                    *operand = format!("ws::ref({operand})");
                }
                self.call(frame, callee, at, operands)?
            }
            Hole::Wrapping(callee) => {
                self.operator(function.callee(callee), None, false, operands.texts)
            }
            Hole::Index { access, start, bracket, is_hoisted } => {
                self.index(frame, access, [start, bracket], is_hoisted, operands)?
            }
            Hole::Invoke(number, site) => {
                let call = format!("{}({})", operands.texts[0], operands.texts[1..].join(", "));
                // Its number must differ from those of the other calls, which are their fills.
                let number = function.fills.len() as FillId + number;
                Tight(self.traced(call, summary, frame.at(number, site)))
            }
            Hole::Function(fill, site) => self.function_value(frame, fill, frame.at(fill, site))?,
            Hole::Iterate(fill, site) => self.apply(frame, fill, frame.at(fill, site), operands)?,
            Hole::Callback(fill) if operands.texts.is_empty() => {
                self.function_value(frame, fill, frame.caller())?
            }
            Hole::Callback(fill) => self.apply(frame, fill, frame.caller(), operands)?,
            Hole::Spawn { child, site, after } => {
                Tight(self.spawn(frame.at(child, site), after, operands.texts)?)
            }
            _ => unreachable!("{hole:?} is no call"),
        })
    }

    /// A call of what `fill` names, whose `arguments` are as its Rust signature has them.
    fn call(
        &mut self,
        frame: &Frame<'_>,
        fill: FillId,
        at: CallSite<'_>,
        arguments: Operands,
    ) -> Result<Expression, LinkError> {
        if let Some(callee) = frame.instance.callee(fill) {
            return self.call_instance(callee, at, arguments);
        }
        let operands = arguments.texts.iter().map(|argument| format!("ws::peel({argument})"));
        let (operator, checks) = (frame.function.callee(fill), at.frame.function.overflow_checks);
        let applied = self.operator(operator, Some(at), checks, operands.collect());
        Ok(match operator.kind {
            Kind::Primitive(Operation::Assign, _) => {
                Tight(format!("({}, ws::Unit{{}})", applied.bare()))
            }
            _ => applied,
        })
    }

    pub(super) fn call_instance(
        &mut self,
        callee: &Rc<Instance>,
        at: CallSite<'_>,
        mut arguments: Operands,
    ) -> Result<Expression, LinkError> {
        Ok(Tight(match (&*callee.body, callee.function.kind) {
            (Body::Template(code), Kind::Intrinsic { header, effect, feature, .. }) => {
                self.include(header);
                self.features.extend(feature);
                self.stored.add_for(callee.function);
                let call = self.render(&Frame::inlined(callee, at, arguments), code)?.tight();
                let call = self.with_plain_flag(callee.function, call);
                // One that meets other threads itself is known by its site.
                if Summary::from(effect).is_collective() {
                    call
                } else {
                    self.traced(call, callee.summary, at)
                }
            }
            (_, kind) => {
                if let Kind::Helper { track_caller: true, .. } = kind {
                    arguments.texts.push(self.site(at));
                }
                let call = format!(
                    "dev::{}({})",
                    self.helper(callee, arguments.provenances)?,
                    arguments.texts.join(", ")
                );
                self.traced(call, callee.summary, at)
            }
        }))
    }

    /// Marks a call that may lead to a barrier or a warp operation, so that the CPU device can tell
    /// by which calls a thread has come (`WS_CALL` in `control.h`).
    fn traced(&mut self, call: String, summary: Summary, at: CallSite<'_>) -> String {
        match summary.is_collective() {
            true => format!("WS_CALL({}, {}, {call})", self.site_id(at), at.fill),
            false => call,
        }
    }

    /// A call by path, where a receiver is an argument like any other. C++ coerces a helper's
    /// arguments, but an intrinsic is a template and takes what it is given.
    fn call_by_path(
        &mut self,
        frame: &Frame<'_>,
        fill: FillId,
        at: CallSite<'_>,
        mut arguments: Operands,
    ) -> Result<Expression, LinkError> {
        let callee = frame.function.callee(fill);
        if let (Kind::Intrinsic { .. }, Some(first)) = (callee.kind, arguments.texts.first_mut()) {
            *first = self.receiver(callee, first);
        }
        self.call(frame, fill, at, arguments)
    }

    /// Calls a function, or starts an iteration.
    pub(super) fn apply(
        &mut self,
        frame: &Frame<'_>,
        fill: FillId,
        at: CallSite<'_>,
        arguments: Operands,
    ) -> Result<Expression, LinkError> {
        match frame.function.fill(fill) {
            Fill::Iteration(iteration) => {
                self.iterate(iteration, at, arguments.texts.concat()).map(Tight)
            }
            _ => self.call_by_path(frame, fill, at, arguments),
        }
    }

    fn index(
        &mut self,
        frame: &Frame<'_>,
        access: FillId,
        [start, bracket]: [Site; 2],
        is_hoisted: bool,
        mut operands: Operands,
    ) -> Result<Expression, LinkError> {
        let site = match frame.function.fill(access) {
            Fill::Index(Some(callee), ..) => {
                operands.texts[0] = self.receiver(callee(), &operands.texts[0]);
                let call = self.call(frame, access, frame.at(access, bracket), operands)?;
                return Ok(Loose(format!("*{}", call.tight())));
            }
            Fill::Index(None, _, Length::OfAxes { .. }) => {
                let site = self.site(frame.at(access, bracket));
                return Ok(Tight(self.index_by_axes(&operands.texts, is_hoisted, &site)));
            }
            Fill::Index(None, Type { shape: Shape::Scalar(_), .. }, _) => start,
            _ => bracket,
        };
        let at = if is_hoisted { "ws::hoist::at" } else { "ws::at" };
        Ok(Tight(format!(
            "{at}({}, {})",
            operands.texts.join(", "),
            self.site(frame.at(access, site))
        )))
    }

    /// An operator of primitive types, on `operands` as they stand in the source: nothing is
    /// borrowed yet. Only one that cannot panic may lack its place.
    fn operator(
        &mut self,
        callee: &'static Function,
        at: Option<CallSite<'_>>,
        overflow_checks: bool,
        mut operands: Vec<String>,
    ) -> Expression {
        let Kind::Primitive(operation, symbol) = callee.kind else {
            unreachable!("an overloaded operator is a call");
        };
        let mut scalars = Vec::new();
        for (operand, fill) in operands.iter_mut().zip(callee.fills) {
            let &Fill::Type(ty) = fill else { unreachable!("an operator's fills are types") };
            self.ty(ty);
            *operand = peel(ty, operand);
            scalars.push(ty.peeled().scalar());
        }
        let operator =
            Operator { method: callee.name, symbol, scalar: scalars[0], overflow_checks };
        let site = || self.site(at.expect("it can panic"));
        match operation {
            Operation::Compare => Loose(format!("{} {symbol} {}", operands[0], operands[1])),
            Operation::Unary | Operation::Binary => operator.apply(&operands, site),
            Operation::Assign => Tight(operator.assign(&operands, site)),
        }
    }

    /// What Rust's automatic borrowing and dereferencing make of the `place` before a method's dot.
    fn receiver(&mut self, callee: &Function, place: &str) -> String {
        let adjustment = match callee.receiver_form() {
            Form::None => return place.to_owned(),
            Form::Value => "peel".to_owned(),
            Form::Reference => "borrow".to_owned(),
            Form::Slice => "as_slice".to_owned(),
            Form::Typed(ty) => match ty.shape {
                Shape::Reference(target) if target().is_reference() => {
                    format!("adjust<{}>", self.ty(ty))
                }
                Shape::Reference(_) => "borrow".to_owned(),
                Shape::Slice(_) => "as_slice".to_owned(),
                _ => "peel".to_owned(),
            },
        };
        format!("ws::{adjustment}({place})")
    }
}

/// The place behind the references of `place`, whose type has at most those of `ty`.
pub fn peel(ty: &Type, place: &str) -> String {
    if ty.is_reference() { format!("ws::peel({place})") } else { place.to_owned() }
}
