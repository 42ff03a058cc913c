//! Functions and constructors that are passed as values.
//!
//! In Rust, each has one type wherever it is named. So it becomes a struct and not a lambda, and only
//! the place that its panics name is a field.

use std::fmt::Write;

use super::expression::Expression::{self, Tight};
use super::frame::{CallSite, Frame, Operands};
use super::{LinkError, Linker};
use crate::code::function::Fill;
use crate::code::ir::FillId;
use crate::code::passes::constructed_variant;
use crate::code::program::Location;
use crate::code::types::Type;

impl Linker {
    pub(super) fn function_value(
        &mut self,
        frame: &Frame<'_>,
        fill: FillId,
        at: CallSite<'_>,
    ) -> Result<Expression, LinkError> {
        let (name, arity) = match frame.function.fill(fill) {
            Fill::Function(callee, arity) => (callee().name, arity),
            _ => ("into_iter", 1),
        };
        let (parameters, site) = (parameter_names(arity), self.site(at));
        let arguments = Operands { texts: parameters.clone(), provenances: Vec::new() };
        let result = self.apply(frame, fill, at.passed_on(), arguments)?.bare();
        Ok(Tight(self.functor(name, &parameters, &result, &site)))
    }

    /// `path` is the name of the constructor's own type.
    pub(super) fn constructor(
        &mut self,
        ty: &'static Type,
        path: &'static str,
        at: &'static std::panic::Location<'static>,
    ) -> Result<String, LinkError> {
        let at = Location { file: at.file(), line: at.line(), column: at.column() };
        let variant =
            constructed_variant(ty, path).ok_or(LinkError::NotAConstructor { name: path, at })?;
        let fields = parameter_names(ty.fields(variant).len());
        let made = self.make(ty, variant, &fields);
        Ok(self.functor("constructor", &fields, &made, ""))
    }

    /// A value that gives `result` when it is called. There, `caller` is the `ws::Site` `site`.
    pub(super) fn functor(
        &mut self,
        name: &str,
        parameters: &[String],
        result: &str,
        site: &str,
    ) -> String {
        let parameters =
            Vec::from_iter(parameters.iter().map(|name| format!("auto {name}"))).join(", ");
        let method = format!("WS_FN auto operator()({parameters}) const {{ return {result}; }}");
        let name = self.functors.entry(method).or_insert_with_key(|method| {
            let name = self.namespace.fresh(&format!("{name}_function"));
            let _ =
                writeln!(self.helpers, "struct {name} {{\n  ws::Site caller;\n  {method}\n}};\n");
            name
        });
        format!("dev::{name}{{{site}}}")
    }
}

pub fn parameter_names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("_{index}")).collect()
}
