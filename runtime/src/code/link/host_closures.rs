//! The closures that a kernel gets from the host: each a lambda over the parameters that carry its captures.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::kernel::Parameter;
use super::{LinkError, Linker};
use crate::code::function::{Fill, mismatch};
use crate::code::fusion_plan::ClosureCode;
use crate::code::passes::{Instance, Provenance, Summary};

impl Linker {
    /// What calling a parameter may do.
    pub(super) fn closure_summary(&mut self, parameter: Fill) -> Result<Summary, LinkError> {
        let closures = match (parameter, &self.plan) {
            (Fill::Closure(captures, callee), _) => {
                vec![ClosureCode { captures, function: callee() }]
            }
            (Fill::FusionPlan, Some(plan)) => plan.calls.iter().map(|call| call.closure).collect(),
            // A parent can pass on only what the host gave.
            (Fill::PassedOn, _) => return Ok(self.host_closures),
            _ => Vec::new(),
        };
        let summary = |closure| Ok(self.closure_instance(closure)?.summary);
        closures.into_iter().map(summary).collect::<Result<Vec<_>, _>>().map(Summary::of)
    }

    fn closure_instance(&mut self, closure: ClosureCode) -> Result<Rc<Instance>, LinkError> {
        let captures = closure.captures.iter().map(|capture| self.closure_summary(capture));
        let captures = captures.collect::<Result<_, _>>()?;
        self.analysis.instance(closure.function, captures)
    }

    /// Carries a closure's captures, and gives its lambda.
    pub(super) fn host_closure(
        &mut self,
        closure: ClosureCode,
        parameter: &mut Parameter,
    ) -> Result<String, LinkError> {
        let (callee, mut arguments) = self.closure_call(closure, parameter)?;
        arguments.push("arguments...".to_owned());
        Ok(format!(
            "[=](auto... arguments) WS_INLINE {{ return dev::{callee}({}); }}",
            arguments.join(", ")
        ))
    }

    /// Carries a closure's captures, and gives the name of its function and those of the captures.
    fn closure_call(
        &mut self,
        closure: ClosureCode,
        parameter: &mut Parameter,
    ) -> Result<(String, Vec<String>), LinkError> {
        let (mut names, mut provenances) = (Vec::new(), Vec::new());
        for capture in closure.captures.iter() {
            let name = self.part_name("capture");
            provenances.push(match capture {
                Fill::Parameter(passing) => {
                    self.carry(passing, &name, parameter);
                    Provenance::of_parameter(passing)
                }
                Fill::Closure(captures, callee) => {
                    let inner = ClosureCode { captures, function: callee() };
                    let lambda = self.host_closure(inner, parameter)?;
                    parameter.assembly.push(format!("auto {name} = {lambda};"));
                    Provenance::Unknown
                }
                other => mismatch(other),
            });
            names.push(name);
        }
        let instance = self.closure_instance(closure)?;
        Ok((self.helper(&instance, provenances)?, names))
    }

    /// The elementwise calls are written once, in a lambda that each element calls. With a copy of them for
    /// each element, the time to compile would grow much faster than their number.
    pub(super) fn follow_plan(
        &mut self,
        name: &str,
        parameter: &mut Parameter,
    ) -> Result<(), LinkError> {
        let plan = self.plan.take().expect("a launch has one plan for one parameter");
        let own = value_list(0..plan.arguments, "auto ", "");
        let mut body = vec![format!("[=]({own}) WS_INLINE {{")];
        let (mut of_element, mut arrays) = (Vec::new(), BTreeSet::new());
        let elementwise_end =
            plan.calls.iter().rposition(|call| call.elementwise).map(|last| last + plan.arguments);
        for (call, result) in plan.calls.iter().zip(plan.arguments..) {
            self.blamed = call.blamed;
            let (callee, mut inputs) = self.closure_call(call.closure, parameter)?;
            inputs.extend(call.inputs.iter().map(|input| format!("v{input}")));
            let line = format!("  auto v{result} = dev::{callee}({});", inputs.join(", "));
            if call.elementwise {
                let is_array = |input: &usize| !plan.calls[input - plan.arguments].elementwise;
                arrays.extend(call.inputs.iter().copied().filter(is_array));
                of_element.push(format!("  {line}"));
            } else {
                body.push(line);
            }
            if elementwise_end == Some(result) {
                let listed =
                    |before, after: &str| value_list(arrays.iter().copied(), before, after);
                let element = |at| format!("element({})", listed("", &format!(".items[{at}]")));
                let elements: Vec<String> = (0..plan.vector_len).map(element).collect();
                body.push(format!("  auto element = [=]({}) WS_INLINE {{", listed("auto ", "")));
                body.append(&mut of_element);
                body.extend([format!("    return v{result};"), "  };".to_owned()]);
                body.push(format!("  auto v{result} = ws::array_of({});", elements.join(", ")));
            }
        }
        self.blamed = plan.blamed;
        body.push(format!("  return v{};", plan.arguments + plan.calls.len() - 1));
        parameter.closure = Some((name.to_owned(), body.join("\n") + "\n}"));
        Ok(())
    }
}

/// Names some of a plan's values, each between two texts.
fn value_list(numbers: impl Iterator<Item = usize>, before: &str, after: &str) -> String {
    numbers.map(|number| format!("{before}v{number}{after}")).collect::<Vec<_>>().join(", ")
}
