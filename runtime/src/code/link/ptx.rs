//! Inline PTX, as C's `asm`.

use super::literals;
use crate::code::types::{Scalar, Shape, Type};

/// `registers` are the variables for the result and then for the operands.
pub fn statement(instructions: &str, registers: &[(&Type, String)]) -> String {
    let constrain = |(ty, name): &(&Type, String), prefix: &str| match ty.shape {
        Shape::Scalar(Scalar::F32) => format!("\"{prefix}f\"({name})"),
        Shape::Scalar(Scalar::F64) => format!("\"{prefix}d\"({name})"),
        Shape::Scalar(_) if ty.size == 2 => format!("\"{prefix}h\"({name})"),
        Shape::Scalar(_) if ty.size == 4 => format!("\"{prefix}r\"({name})"),
        Shape::Scalar(_) => format!("\"{prefix}l\"({name})"),
        Shape::Reference(_) => format!("\"{prefix}l\"({name}.target)"),
        _ => String::new(),
    };
    let (result, operands) = registers.split_first().expect("there is always a result");
    let mut inputs: Vec<String> = operands.iter().map(|operand| constrain(operand, "")).collect();
    if let Shape::Unit = result.0.shape {
        // Keeps the operands' numbers, which start after the result's.
        inputs.insert(0, "\"n\"(0)".to_owned());
    }
    let (instructions, output) = (literals::string(instructions), constrain(result, "="));
    format!("asm volatile({instructions} : {output} : {} : \"memory\")", inputs.join(", "))
}
