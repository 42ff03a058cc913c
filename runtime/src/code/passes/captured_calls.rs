//! In a `device_fn!`, a name that is called may be a function or another `device_fn!`, and only rustc
//! knows which. The macro writes a call of a function, and this makes it one of a closure if need be.

use crate::code::function::{Fill, Function};
use crate::code::ir::{Code, Fragment, Hole, Parameter, Routine, Statement};

pub fn resolve(function: &Function, Routine { parameters, body, .. }: &mut Routine) {
    if function.fills.iter().any(|fill| matches!(fill, Fill::Captured(_))) {
        Resolver { function, parameters }.statements(body);
    }
}

struct Resolver<'a> {
    function: &'a Function,
    parameters: &'a [Parameter],
}

impl Resolver<'_> {
    fn statements(&self, statements: &mut [Statement]) {
        for statement in statements {
            let (codes, blocks) = statement.parts_mut();
            codes.into_iter().for_each(|code| self.code(code));
            blocks.into_iter().for_each(|block| self.statements(block));
        }
    }

    fn code(&self, Code(fragments): &mut Code) {
        for at in (0..fragments.len()).rev() {
            let Fragment::Hole(hole, operands) = &mut fragments[at] else { continue };
            operands.iter_mut().for_each(|operand| self.code(operand));
            if let Hole::Call(fill, site) = *hole
                && let Fill::Captured(parameter) = self.function.fill(fill)
            {
                operands.insert(0, Hole::Variable(self.parameters[parameter].name.clone()).into());
                // No other call of a closure has a number so high.
                *hole = Hole::Invoke(u32::MAX / 2 + fill, site);
                // That was the check of the function's origin.
                fragments[at - 1] = Fragment::Text(String::new());
            }
        }
    }
}
