//! Kernels that are spawned. Each is in the program of the kernel that the host launches, beside a
//! function that spawns it.

use std::fmt::Write;

use super::frame::CallSite;
use super::lines::Lines;
use super::{LinkError, Linker, aggregates};
use crate::code::function::{Child, Fill, Function, Kind, mismatch};
use crate::code::passing::{Carrier, Passing};

impl Linker {
    /// The `arguments` end with the grid.
    pub(super) fn spawn(
        &mut self,
        at: CallSite<'_>,
        after: bool,
        mut arguments: Vec<String>,
    ) -> Result<String, LinkError> {
        let child = self.find_child(at)?;
        let number = match self.child_numbers.get(&child.id) {
            Some(&number) => number,
            None => self.declare_child(&child)?,
        };
        for (argument, fill) in arguments.iter_mut().zip(self.parameter_fills(child.kernel)) {
            if let Fill::PassedOn = fill {
                *argument = format!("ws::spawn::closure({argument})");
            }
        }
        arguments.extend([after.to_string(), self.site(at)]);
        Ok(format!("dev::spawned::{}({})", self.child_names[number - 1], arguments.join(", ")))
    }

    fn find_child(&self, at: CallSite<'_>) -> Result<Child, LinkError> {
        let fill = at.frame.function.fill(at.fill);
        let Fill::Child(find) = fill else { mismatch(fill) };
        let at = at.frame.function.reported_at(at.site);
        let child = find().ok_or(LinkError::NotAKernel { at })?;
        let is_fast =
            |kernel: &Function| matches!(kernel.kind, Kind::Kernel { fast_math: true, .. });
        let launched = self.kernels[0];
        if is_fast(launched) && !is_fast(child.kernel) {
            let (launched, child) = (launched.name, child.kernel.name);
            return Err(LinkError::FastMath { launched, child, at });
        }
        Ok(child)
    }

    /// Writes the child's declaration and the function that spawns it, and gives its number. Its
    /// body comes later, for it may spawn the kernel that is being linked.
    fn declare_child(&mut self, child: &Child) -> Result<usize, LinkError> {
        let (kernel, number) = (child.kernel, self.kernels.len());
        let name = self.namespace.fresh(&format!("{}_child", kernel.name));
        self.include(child.header);
        self.kernels.push(kernel);
        self.child_names.push(name.clone());
        self.child_numbers.insert(child.id, number);

        let (mut declared, mut passed, mut checks) = (Vec::new(), String::new(), String::new());
        let fills = self.parameter_fills(kernel);
        for (index, &fill) in fills.iter().enumerate() {
            declared.push(format!("{} _{index}", self.child_parameter_type(fill, index)));
            let _ = write!(passed, ", _{index}");
            if let Fill::Parameter(passing) = fill {
                checks += &slice_checks(passing, &format!("_{index}"), index + 1);
            }
        }
        let Kind::Kernel { threads, .. } = kernel.kind else { unreachable!("it has been checked") };
        let threads = threads.map_or("ws::none<u32>()".into(), |n| format!("ws::some<u32>({n})"));
        let (sizes, text) =
            (self.plain_helper((child.sizes)(), Vec::new())?, self.text_number(kernel.name.into()));
        let declared: Vec<&str> = declared.iter().map(String::as_str).collect();
        let own =
            [&declared[..], &["auto grid", "bool after", "ws::Site caller"]].concat().join(", ");
        let (head, instance) = (template_head(&fills), closure_types(&fills, ""));
        let mut lines = Lines::default();
        for line in [
            format!("{};", self.child_signature(number, &declared)),
            format!("namespace spawned {{ {head}WS_FN ws::Unit {name}({own}) {{"),
            format!("  auto each = ws::none<usize>(); {checks}"),
            format!(
                "  auto sizes = dev::{sizes}(grid, ws::Str{{{text}}}, {threads}, each, caller);"
            ),
            format!(
                "  return ws::spawn::launch<dev::{name}{instance}>({number}, sizes, after, caller{passed});"
            ),
        ] {
            lines.at(kernel.defined_at, line);
        }
        let _ = writeln!(self.helpers, "{lines}}} }}\n");
        Ok(number)
    }

    /// The definitions of all descendants, which are found as their parents are linked.
    pub(super) fn children(&mut self) -> Result<String, LinkError> {
        let mut definitions = Vec::new();
        while let Some(&child) = self.kernels.get(self.running + 1) {
            self.running += 1;
            definitions.push(self.kernel(child)?);
        }
        Ok(definitions.join("\n"))
    }

    pub(super) fn child_parameter_type(&mut self, fill: Fill, index: usize) -> String {
        match fill {
            Fill::Parameter(passing) => self.ty(passing.ty),
            Fill::PassedOn => format!("_Closure{index}"),
            _ => mismatch(fill),
        }
    }

    pub(super) fn child_signature(&mut self, number: usize, parameters: &[&str]) -> String {
        let kernel = self.kernels[number];
        let head = template_head(&self.parameter_fills(kernel));
        head + &self.signature(kernel, &self.child_names[number - 1], parameters)
    }
}

/// The types of a child's closures in angle brackets, each after `before`, if it has any.
fn closure_types(parameters: &[Fill], before: &str) -> String {
    let closures = (0..).zip(parameters).filter(|(_, fill)| matches!(fill, Fill::PassedOn));
    let types: Vec<String> =
        closures.map(|(index, _)| format!("{before}_Closure{index}")).collect();
    if types.is_empty() { String::new() } else { format!("<{}>", types.join(", ")) }
}

fn template_head(parameters: &[Fill]) -> String {
    let types = closure_types(parameters, "class ");
    if types.is_empty() { types } else { format!("template {types} ") }
}

/// Statements that check that a child can reach each slice in `place`, and leave the length of the
/// first `&mut` one in `each`.
fn slice_checks(passing: &Passing, place: &str, position: usize) -> String {
    match passing.by {
        Carrier::Value | Carrier::InPlace => String::new(),
        Carrier::Slice { mutable: true } => format!(
            "ws::spawn::check_slice({place}, {position}, caller); if (!each.is_some) each = ws::some({place}.len); "
        ),
        Carrier::Slice { .. } | Carrier::Table => {
            format!("ws::spawn::check_slice({place}, {position}, caller); ")
        }
        Carrier::Shaped(fields) => {
            let check = format!("ws::spawn::check_slice({place}.elements, {position}, caller); ");
            let each = format!(
                "if (!each.is_some) each = ws::some(ws::spawn::product({place}.layout.shape)); "
            );
            if let Carrier::Slice { mutable: true } = fields[0].by { check + &each } else { check }
        }
        Carrier::Option(inner) => {
            let checks = slice_checks(inner, &format!("{place}.value"), position);
            format!("if ({place}.is_some) {{ {checks}}} ")
        }
        Carrier::Array(element, len) => (0..len)
            .map(|i| slice_checks(element, &format!("{place}.items[{i}]"), position))
            .collect(),
        Carrier::Fields(fields) => {
            let places = passing.ty.fields(0).into_iter();
            let places = places.map(|(name, _)| aggregates::field(passing.ty, 0, name, place));
            places.zip(fields).map(|(place, field)| slice_checks(field, &place, position)).collect()
        }
    }
}
