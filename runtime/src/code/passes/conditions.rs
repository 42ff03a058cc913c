//! The tests under which a bounds check can be hoisted. Whether there is one depends on the types.

use crate::code::function::{Fill, Function, Kind, Length, Operation};
use crate::code::ir::{Check, Code, FillId, Formula, Hole, code};
use crate::code::types::{Scalar, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// For neighbouring statements: the test fails only if a check would.
    Exact,
    /// For a loop: the test is on intervals, and may fail where no check does.
    Interval,
    /// The same, for a loop that has been asked to unroll fully.
    Unrolled,
}

pub struct Condition {
    pub access: FillId,
    /// It cannot panic.
    pub test: Code,
    /// None for an array, whose checks mostly vanish anyway.
    pub beneficiary: Option<u32>,
}

impl Condition {
    pub fn of(function: &Function, check: &Check, precision: Precision) -> Option<Self> {
        let Fill::Index(None, index, length) = function.fill(check.access) else { return None };
        let formulas = Formulas { function, is_exact: precision == Precision::Exact };
        let below =
            |index, len| Some(code!["ws::hoist::below(", formulas.code(index)?, ", ", len, ")"]);
        let (mut test, beneficiary) = match (&index.shape, length, &check.index) {
            (Shape::Scalar(_), Length::Fixed(len), index) => {
                (below(index, Code::from(&*len.to_string()))?, None)
            }
            // Behind more references, the slice itself could be replaced.
            (Shape::Scalar(_), Length::OfSlice { references: 1 }, index) => {
                (below(index, check.sequence.clone()?)?, check.beneficiary)
            }
            (_, Length::OfAxes { .. }, Formula::Parts(indices)) if !indices.is_empty() => {
                let shaped = check.sequence.as_ref()?;
                let extent = |axis| code!["ws::axes::extent(", shaped, &*format!(", {axis})")];
                let tests = indices.iter().zip(0..).map(|(index, axis)| below(index, extent(axis)));
                let tests = Code::join(tests.collect::<Option<Vec<_>>>()?, ", ");
                (code!["ws::hoist::all(", tests, ")"], check.beneficiary)
            }
            _ => return None,
        };
        if !check.guards.is_empty() {
            test = code!["ws::hoist::implies(", formulas.all(&check.guards)?, ", ", test, ")"];
        }
        // With no offset, the slice has been cut for the loop. Its checks vanish as it is unrolled.
        let gains = precision != Precision::Unrolled || formulas.has_offset(&check.index);
        Some(Self { access: check.access, test, beneficiary: beneficiary.filter(|_| gains) })
    }
}

struct Formulas<'a> {
    function: &'a Function,
    is_exact: bool,
}

impl Formulas<'_> {
    /// None if its types or operators could make it panic, or run a user's code.
    fn code(&self, formula: &Formula) -> Option<Code> {
        Some(match formula {
            Formula::Leaf(leaf) => leaf.clone(),
            Formula::Operator(fill, operands) => self.operator(*fill, self.each(operands)?)?,
            Formula::Cast(ty, operand) if is_integer(self.function.ty(*ty)) => {
                let cast = if self.is_exact { "ws::cast<" } else { "ws::hoist::cast<" };
                code![cast, Hole::Type(*ty), ">(", self.code(operand)?, ")"]
            }
            Formula::Not(operand) if self.is_exact => code!["!", self.code(operand)?],
            Formula::All(operands) if self.is_exact => self.all(operands)?,
            Formula::Any(operands) if self.is_exact => {
                code!["bool(", Code::join(self.each(operands)?, " | "), ")"]
            }
            _ => return None,
        })
    }

    fn each(&self, formulas: &[Formula]) -> Option<Vec<Code>> {
        formulas.iter().map(|formula| self.code(formula)).collect()
    }

    fn all(&self, conditions: &[Formula]) -> Option<Code> {
        match conditions {
            [only] => self.code(only),
            _ => Some(code!["ws::hoist::all_true(", Code::join(self.each(conditions)?, ", "), ")"]),
        }
    }

    fn operator(&self, fill: FillId, operands: Vec<Code>) -> Option<Code> {
        let callee = self.function.callee(fill);
        let is_simple = |operand: &Fill| matches!(operand, Fill::Type(ty) if is_integer(ty) || matches!(ty.shape, Shape::Scalar(Scalar::Bool)));
        let Kind::Primitive(Operation::Unary | Operation::Binary | Operation::Compare, _) =
            callee.kind
        else {
            return None;
        };
        match callee.name {
            _ if !callee.fills.iter().all(is_simple) => None,
            "div" | "rem" => None,
            // An overflow wraps here, and panics in either version before its result is used.
            _ if self.is_exact => Some(Hole::Wrapping(fill).of(operands)),
            name @ ("add" | "sub" | "mul") => {
                Some(code!["ws::hoist::", name, "(", Code::join(operands, ", "), ")"])
            }
            _ => None,
        }
    }

    fn has_offset(&self, formula: &Formula) -> bool {
        match formula {
            Formula::Operator(fill, operands) => {
                matches!(self.function.callee(*fill).name, "add" | "sub")
                    || operands.iter().any(|operand| self.has_offset(operand))
            }
            Formula::Cast(_, operand) => self.has_offset(operand),
            // A shaped slice cannot be cut to the loop's length.
            Formula::Parts(_) => true,
            _ => false,
        }
    }
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty.shape, Shape::Scalar(Scalar::Signed(..) | Scalar::Unsigned(..)))
}
