//! Rust's operators on primitive types: C++'s own where they agree, the prelude's where not.

use super::literals::type_name;
use crate::code::types::Scalar;

pub struct Operator<'a> {
    /// As in `std::ops`, without `_assign`.
    pub method: &'a str,
    pub symbol: &'a str,
    /// The type of the left or only operand.
    pub scalar: Scalar,
    pub overflow_checks: bool,
}

impl Operator<'_> {
    /// `site` is only asked for if the operation can panic.
    pub fn apply(&self, operands: &[String], site: impl FnOnce() -> String) -> String {
        let (method, list) = (self.method, operands.join(", "));
        let is_int = matches!(self.scalar, Scalar::Signed(..) | Scalar::Unsigned(..));
        match method {
            "rem" if !is_int => format!("ws::rem({list})"),
            _ if !is_int => self.native(operands),
            "bitand" | "bitor" | "bitxor" | "not" => self.native(operands),
            "div" | "rem" => format!("ws::{method}({list}, {})", site()),
            _ if self.overflow_checks => format!("ws::{method}({list}, {})", site()),
            "add" | "sub" | "mul" if matches!(self.scalar, Scalar::Unsigned(_, 4..)) => {
                self.native(operands)
            }
            _ => format!("ws::wrapping_{method}({list})"),
        }
    }

    fn native(&self, operands: &[String]) -> String {
        let text = match operands {
            [operand] if self.symbol == "!" && self.scalar != Scalar::Bool => format!("~{operand}"),
            [operand] => format!("{}{operand}", self.symbol),
            _ => operands.join(&format!(" {} ", self.symbol)),
        };
        // C++ computes small integers, and `&` of bools, as an int.
        let promoted = match self.scalar {
            Scalar::Bool => operands.len() == 2,
            Scalar::Signed(_, size) | Scalar::Unsigned(_, size) => size < 4,
            _ => false,
        };
        format!("{}({text})", if promoted { type_name(self.scalar) } else { "" })
    }
}
