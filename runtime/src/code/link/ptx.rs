//! Inline PTX, as C's `asm`.

use super::{aggregates, literals};
use crate::code::types::{Scalar, Shape, Type};

pub struct Operand {
    pub ty: &'static Type,
    pub text: String,
    pub is_constant: bool,
}

/// An operand as the numbers of `asm`'s own.
enum Registers {
    One(usize),
    Parts(Vec<Registers>),
}

/// The first of the `operands` is the variable for the result.
pub fn statement(instructions: &str, operands: impl Iterator<Item = Operand>) -> String {
    let (mut constraints, mut registers, mut outputs) = (Vec::new(), Vec::new(), 0);
    for operand in operands {
        let prefix = if registers.is_empty() { "=" } else { "" };
        registers.push(constrain(operand, prefix, &mut constraints));
        if registers.len() == 1 {
            outputs = constraints.len();
        }
    }
    let instructions = literals::string(&numbered(instructions, &Registers::Parts(registers)));
    let (outputs, inputs) = (constraints[..outputs].join(", "), constraints[outputs..].join(", "));
    format!("asm volatile({instructions} : {outputs} : {inputs} : \"memory\")")
}

fn constrain(operand: Operand, prefix: &str, constraints: &mut Vec<String>) -> Registers {
    let Operand { ty, text, is_constant } = operand;
    let (letter, member) = match ty.shape {
        Shape::Scalar(Scalar::Signed(..) | Scalar::Unsigned(..)) if is_constant => ("n", ""),
        Shape::Scalar(Scalar::F32) => ("f", ""),
        Shape::Scalar(Scalar::F64) => ("d", ""),
        Shape::Scalar(Scalar::Half(_)) => ("h", ".bits"),
        Shape::Scalar(_) if ty.size == 2 => ("h", ""),
        Shape::Scalar(_) if ty.size == 4 => ("r", ""),
        Shape::Scalar(_) => ("l", ""),
        Shape::Reference(_) => ("l", ".target"),
        _ => {
            let parts: Vec<_> = match ty.shape {
                Shape::Array(element, len) => {
                    (0..len).map(|i| (element, format!("{text}.items[{i}]"))).collect()
                }
                _ => (ty.fields(0).into_iter())
                    .map(|(name, part)| (part, aggregates::field(ty, 0, name, &text)))
                    .collect(),
            };
            let parts =
                parts.into_iter().map(|(ty, text)| Operand { ty, text, is_constant: false });
            return Registers::Parts(
                parts.map(|part| constrain(part, prefix, constraints)).collect(),
            );
        }
    };
    constraints.push(format!("\"{prefix}{letter}\"({text}{member})"));
    Registers::One(constraints.len() - 1)
}

/// Replaces each path such as `%{2.0}`, which rustc has checked. Any other `%` is doubled.
fn numbered(instructions: &str, all: &Registers) -> String {
    let fill = |piece: &str| {
        let mut pieces = piece.split("%{");
        let before = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(before, |text, piece| {
            let (path, after) = piece.split_once('}').expect("the macro has closed it");
            text + &path.split('.').fold(all, Registers::part).text() + after
        })
    };
    Vec::from_iter(instructions.split("%%").map(fill)).join("%%")
}

impl Registers {
    fn part(&self, index: &str) -> &Self {
        match (self, index.parse::<usize>()) {
            (Self::Parts(parts), Ok(index)) => &parts[index],
            _ => unreachable!("a path leads through arrays and tuples"),
        }
    }

    /// Parts make a vector.
    fn text(&self) -> String {
        match self {
            Self::One(_) => self.list().concat(),
            Self::Parts(_) => format!("{{{}}}", self.list().join(", ")),
        }
    }

    fn list(&self) -> Vec<String> {
        match self {
            Self::One(number) => vec![format!("%{number}")],
            Self::Parts(parts) => parts.iter().flat_map(Self::list).collect(),
        }
    }
}
