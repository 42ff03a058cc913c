//! Fills the holes of an expression.

use super::calls::peel;
use super::constants::{Words, has_variants};
use super::expression::Expression::{self, Loose, Tight};
use super::frame::{CallSite, Frame, Operands};
use super::names::identifier;
use super::{HOIST, LinkError, Linker, aggregates, literals, ptx};
use crate::code::function::{Fill, mismatch};
use crate::code::ir::{Code, FieldName, FillId, Fragment, Hole};
use crate::code::passes::Provenance;
use crate::code::program::{Message, Program};
use crate::code::types::Shape;

impl Linker {
    pub(super) fn render(
        &mut self,
        frame: &Frame<'_>,
        code: &Code,
    ) -> Result<Expression, LinkError> {
        let mut fragment = |fragment: &Fragment| match fragment {
            Fragment::Text(text) => Ok(Tight(text.clone())),
            Fragment::Hole(hole, operands) => self.hole(frame, hole, operands),
        };
        match &code.0[..] {
            [only] => fragment(only),
            all => all
                .iter()
                .map(|part| Ok(fragment(part)?.tight()))
                .collect::<Result<_, _>>()
                .map(Tight),
        }
    }

    fn hole(
        &mut self,
        frame: &Frame<'_>,
        hole: &Hole,
        codes: &[Code],
    ) -> Result<Expression, LinkError> {
        let operands = codes.iter().map(|operand| self.render(frame, operand));
        let mut operands: Vec<_> = operands.collect::<Result<_, _>>()?;
        let operands: Vec<_> = match hole {
            Hole::Read if frame.provenance(&codes[0], false) != Provenance::Memory => {
                return Ok(operands.remove(0));
            }
            Hole::All => return Ok(Expression::all(operands)),
            Hole::Parentheses => {
                return Ok(Loose(operands.into_iter().map(Expression::bare).collect()));
            }
            _ => operands.into_iter().map(Expression::tight).collect(),
        };
        let function = frame.function;
        Ok(match *hole {
            Hole::Variable(ref name) => Tight(identifier(name)),
            Hole::Member(ref name) => Tight(format!("{}->{}", operands[0], identifier(name))),
            Hole::Captured => Tight(format!("{}.place", operands[0])),
            Hole::Deref => Loose(format!("*{}", operands[0])),
            Hole::Borrow { .. } => Tight(format!("ws::ref({})", operands[0])),
            Hole::Read => Tight(format!("ws::read<true>({})", operands[0])),
            Hole::Type(ty) => Tight(self.ty(function.ty(ty))),
            Hole::Site(site) => Tight(self.site(frame.at(0, site))),
            Hole::Set => Tight(self.hoisted_tests(operands)),
            Hole::BlockVote => Tight(format!("ws::hoist::all_in_block({})", operands[0])),
            Hole::IsOpaque(result) => Tight(function.is_opaque(result).to_string()),
            Hole::Origin(..) => Tight(String::new()),
            Hole::Mutates(method) if function.callee(method).receiver.mutable => Expression::True,
            Hole::Mutates(_) => Tight("false".to_owned()),
            Hole::Message(fill) => Tight(self.message(function.fill(fill), &operands)),
            Hole::Ptx { instructions, ref types } => {
                let Fill::Text(text) = function.fill(instructions) else {
                    mismatch(function.fill(instructions))
                };
                self.has_ptx = true;
                let operand = |(&(ty, is_constant), text)| ptx::Operand {
                    ty: function.ty(ty),
                    text,
                    is_constant,
                };
                Tight(ptx::statement(text, types.iter().zip(operands).map(operand)))
            }
            Hole::Literal(ty, ref digits) => {
                Tight(literals::from_digits(function.ty(ty).peeled().scalar(), digits))
            }
            Hole::Promoted(constant, ref conditions) => Tight(
                self.promoted(function, constant, conditions).unwrap_or_else(|| operands.concat()),
            ),
            Hole::Constant(fill) if let Fill::Constructor(ty, path, at) = function.fill(fill) => {
                Tight(self.constructor(ty, path(), at)?)
            }
            Hole::Constant(fill) | Hole::Static(fill, _) | Hole::Equals(fill) => {
                self.constant_hole(frame, hole, fill, &operands)
            }
            Hole::Make(ty, _)
            | Hole::IsVariant(ty)
            | Hole::Field(ty, _)
            | Hole::Peel(ty)
            | Hole::Bind(ty) => self.aggregate_hole(frame, hole, ty, &operands),
            Hole::Argument(_)
            | Hole::CallerSite
            | Hole::IsReadOnly
            | Hole::CallNumber
            | Hole::SharedCursor => Tight(self.template_hole(frame, hole)),
            _ => {
                let summary = frame.instance.of_hole(hole, codes);
                let provenances =
                    codes.iter().map(|code| frame.provenance(code, summary.stores)).collect();
                self.call_hole(frame, hole, Operands { texts: operands, provenances }, summary)?
            }
        })
    }

    fn hoisted_tests(&mut self, tests: Vec<String>) -> String {
        self.include(HOIST);
        let mut seen = std::collections::HashSet::new();
        let lines =
            tests.iter().filter(|test| seen.insert(*test)).map(|test| format!("\n    {test}"));
        Vec::from_iter(lines).join(",")
    }

    fn constant_hole(
        &mut self,
        frame: &Frame<'_>,
        hole: &Hole,
        fill: FillId,
        operands: &[String],
    ) -> Expression {
        let (name, ty, mut words) = Words::of(frame.function.fill(fill));
        let is_unit_variant = has_variants(ty) && name.chars().any(char::is_lowercase);
        Tight(match *hole {
            Hole::Constant(_) if name.is_empty() || is_unit_variant => self.value(ty, &mut words),
            // The receiver of a method that changes it is a copy.
            Hole::Static(_, Some(method)) if frame.function.callee(method).receiver.mutable => {
                self.value(ty, &mut words)
            }
            Hole::Equals(_) => {
                let mut conditions = Vec::new();
                self.equals(ty, &mut words, &operands[0], &mut conditions);
                return Expression::all(conditions);
            }
            _ => self.global(name, ty, &mut words),
        })
    }

    fn aggregate_hole(
        &mut self,
        frame: &Frame<'_>,
        hole: &Hole,
        fill: FillId,
        operands: &[String],
    ) -> Expression {
        let whole = frame.function.ty(fill);
        let (spelling, variant) = (self.ty(whole), || frame.function.variant(fill));
        Tight(match hole {
            Hole::Make(_, names) => {
                let (ty, variant) = variant();
                let Some(names) = names else { return Tight(self.make(ty, variant, operands)) };
                let value = |(field, _)| match names.iter().position(|name| name == field) {
                    Some(position) => operands[position].clone(),
                    None => aggregates::field(ty, variant, field, &operands[names.len()]),
                };
                let fields = Vec::from_iter(ty.fields(variant).into_iter().map(value));
                self.make(ty, variant, &fields)
            }
            Hole::Peel(_) => peel(whole, &operands[0]),
            Hole::IsVariant(_) => {
                let (ty, variant) = variant();
                let test = aggregates::is_variant(ty, variant, &peel(whole, &operands[0]));
                return test.unwrap_or(Expression::True);
            }
            Hole::Field(_, name) => {
                let (ty, variant) = variant();
                let fields = ty.fields(variant);
                let name = match name {
                    FieldName::Named(name) => name,
                    FieldName::FromEnd(back) => fields[fields.len() - *back as usize].0,
                };
                aggregates::field(ty, variant, name, &peel(whole, &operands[0]))
            }
            _ if whole.is_reference() => format!("ws::adjust<{spelling}>({})", operands[0]),
            _ => operands.concat(),
        })
    }

    fn template_hole(&mut self, frame: &Frame<'_>, hole: &Hole) -> String {
        let caller = frame.caller();
        match *hole {
            Hole::Argument(index) => frame.arguments.texts[index as usize].clone(),
            Hole::IsReadOnly => {
                (frame.arguments.provenances.first() == Some(&Provenance::Reference)).to_string()
            }
            Hole::CallerSite => self.site(caller),
            Hole::CallNumber => {
                let owner = caller.frame.function;
                let key = (owner.module, owner.name, owner.defined_at, caller.fill);
                (self.running << 32 | self.call_sites.number(key)).to_string()
            }
            _ => {
                self.takes_dynamic_shared = true;
                "shared_cursor".to_owned()
            }
        }
    }

    /// A `ws::Site` for a panic at this call.
    pub(super) fn site(&mut self, at: CallSite<'_>) -> String {
        let checks = if at.frame.function.overflow_checks { ", true" } else { "" };
        format!("ws::Site{{{}{checks}}}", self.site_id(at))
    }

    pub(super) fn site_id(&mut self, at: CallSite<'_>) -> String {
        if at.site.blames_caller {
            return "caller.id".to_owned();
        }
        let place = self.sites.number(self.blamed.unwrap_or(at.frame.function.location(at.site)));
        Program::site_in(self.running, Some(place as u32)).to_string()
    }

    fn message(&mut self, fill: Fill, places: &[String]) -> String {
        // The values are a list of references, one for each place.
        let Fill::Message(mut values, format) = fill else { mismatch(fill) };
        self.messages.push(Message::Format(format));
        let mut text = format!("{}, [=](ws::Report& _report) {{", self.messages.len() - 1);
        for place in places {
            let Shape::Tuple([value, rest]) = values.shape else {
                unreachable!("a list as long as `places`")
            };
            self.define_flatten(value.ty);
            text += &format!(" dev::flatten(_report, ws::ref({place}));");
            values = rest.ty;
        }
        text + " }"
    }
}
