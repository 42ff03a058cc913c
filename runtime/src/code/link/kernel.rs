//! A kernel's entry point: how its parameters arrive.

use std::iter::repeat;

use super::frame::Frame;
use super::lines::Lines;
use super::names::identifier;
use super::statements::Printer;
use super::{LinkError, Linker};
use crate::code::feature::Feature;
use crate::code::function::{Fill, Function, Kind};
use crate::code::fusion_plan::ClosureCode;
use crate::code::ir::{self, Statement};
use crate::code::passes::{self, Effect, Provenance, Summary};
use crate::code::passing::{Carrier, Passing};
use crate::code::program::Header;
use crate::code::types::Shape;

/// It comes after the headers whose work it calls.
const EXIT: &Header =
    &Header { name: "exit.h", text: include_str!("../prelude/exit.h"), needs: &[] };

/// One Rust parameter, as the C parameters that carry it and the statements that put it together.
#[derive(Default)]
pub struct Parameter {
    carriers: Vec<String>,
    pub assembly: Vec<String>,
    /// The name of a closure from the host, and the lambda that it stands for.
    pub closure: Option<(String, String)>,
}

impl Linker {
    /// The definition of the kernel that is [`running`](Self::running).
    pub(super) fn kernel(&mut self, kernel: &'static Function) -> Result<String, LinkError> {
        if let Kind::Kernel { cluster: Some(_), .. } = kernel.kind {
            self.features.insert(Feature::Clusters);
        }
        let fills = self.parameter_fills(kernel);
        let closures = fills.iter().map(|&fill| self.closure_summary(fill));
        let closures: Vec<_> = closures.collect::<Result<_, _>>()?;
        self.host_closures = Summary::of(closures.iter().copied().chain([self.host_closures]));
        let instance = self.analysis.instance(kernel, closures)?;
        self.threads_meet = instance.summary.effect >= Effect::Atomic;
        self.any_threads_meet |= self.threads_meet;

        // What a child only reads, its parent has perhaps just written.
        let provenance = |fill: &Fill| match fill {
            Fill::Parameter(passing) if self.running == 0 => Provenance::of_parameter(passing),
            _ => Provenance::Unknown,
        };
        let frame = Frame::new(&instance, &Vec::from_iter(fills.iter().map(provenance)));
        frame.is_after_store.set(false);
        let mut parameters = Vec::new();
        for (index, (fill, declared)) in
            fills.into_iter().zip(&instance.routine().parameters).enumerate()
        {
            parameters.push(self.parameter(fill, index, &identifier(&declared.name))?);
        }
        let mut statements = passes::run(&instance, self.threads_meet);
        statements.pop_if(|last: &mut Statement| matches!(last.kind, ir::Kind::Return(None)));
        self.takes_dynamic_shared = false;
        // Only the host's launches are counted.
        let skip = match self.running {
            0 => "if (!ws::begin_launch(_is_skipped)) return;",
            _ => "if (_is_skipped) return;",
        };
        let parts = statements.split_at(passes::harmless_prefix(&instance, &statements));
        let body = Printer::kernel_body(self, &frame, parts, skip)?;
        let mut lines = self.entry(kernel, &parameters);
        lines.append(body);
        Ok(lines.to_string())
    }

    /// Refuses what the launched kernel, with all that it calls and spawns, cannot use.
    pub(super) fn check_features(&self) -> Result<(), LinkError> {
        let (kernel, at) = (self.kernels[0].name, self.kernels[0].defined_at);
        let Kind::Kernel { threads, .. } = self.kernels[0].kind else {
            unreachable!("it is launched")
        };
        for &feature in &self.features {
            let has_groups = |least| threads.is_some_and(|n| n % 128 == 0 && n / 128 >= least);
            let problem = match feature {
                _ if feature.needs_exit_guard() && self.kernels.len() > 1 => {
                    "so it can neither spawn nor be spawned"
                }
                Feature::Roles if !has_groups(2) => {
                    "so it needs `threads = N`, where N is a multiple of 128 and at least 256"
                }
                Feature::WarpgroupMultiply | Feature::WarpgroupBarriers if !has_groups(1) => {
                    "so it needs `threads = N`, where N is a multiple of 128"
                }
                _ => continue,
            };
            return Err(LinkError::Feature { kernel, feature: feature.to_string(), problem, at });
        }
        Ok(())
    }

    pub(super) fn parameter_fills(&mut self, kernel: &'static Function) -> Vec<Fill> {
        let ir::Body::Routine(routine) = &*self.analysis.body(kernel) else {
            unreachable!("a kernel is no intrinsic")
        };
        routine
            .parameters
            .iter()
            .flat_map(|parameter| parameter.ty)
            .map(|ty| kernel.fill(ty))
            .collect()
    }

    fn parameter(&mut self, fill: Fill, index: usize, name: &str) -> Result<Parameter, LinkError> {
        let mut parameter = Parameter::default();
        match fill {
            _ if self.running > 0 => {
                parameter
                    .carriers
                    .push(format!("{} {name}", self.child_parameter_type(fill, index)));
            }
            Fill::Parameter(passing) => self.carry(passing, name, &mut parameter),
            Fill::Closure(captures, callee) => {
                let code = ClosureCode { captures, function: callee() };
                let lambda = self.host_closure(code, &mut parameter)?;
                parameter.closure = Some((name.to_owned(), lambda));
            }
            Fill::FusionPlan => self.follow_plan(name, &mut parameter)?,
            _ => unreachable!("a parameter is a type or a closure"),
        }
        Ok(parameter)
    }

    /// Adds the C parameters for `passing`, and what leaves their value in the variable `name`.
    pub(super) fn carry(
        &mut self,
        passing: &'static Passing,
        name: &str,
        parameter: &mut Parameter,
    ) {
        match (passing.by, &passing.ty.shape) {
            (Carrier::Value, _) => self.stored.add(passing.ty),
            (Carrier::Slice { .. }, Shape::Slice(element)) => self.stored.add(element()),
            (Carrier::Table, Shape::Slice(slice)) if let Shape::Slice(element) = slice().shape => {
                self.stored.add(element());
            }
            _ => {}
        }
        let (ty, spelling) = (passing.ty, self.ty(passing.ty));
        match passing.by {
            Carrier::Value if ty.size == 0 => {
                parameter.assembly.push(format!("{spelling} {name}{{}};"));
            }
            Carrier::Value => parameter.carriers.push(format!("{spelling} {name}")),
            Carrier::InPlace => {
                let target = self.ty(ty.peeled());
                parameter.carriers.push(format!("const __grid_constant__ {target} _{name}"));
                parameter.assembly.push(format!("{spelling} {name} = ws::ref(_{name});"));
            }
            Carrier::Slice { .. } | Carrier::Table => {
                let Shape::Slice(element) = ty.shape else { unreachable!("it carries a slice") };
                let element = self.ty(element());
                let (pointer, unwrap) = match passing.by {
                    Carrier::Slice { mutable: true } => {
                        (format!("ws::Writable<{element}>"), ".data")
                    }
                    _ => (format!("const {element}*"), ""),
                };
                let (data, len) = (format!("_{name}_data"), format!("_{name}_len"));
                parameter.carriers.extend([format!("{pointer} {data}"), format!("usize {len}")]);
                parameter.assembly.push(format!("{spelling} {name}({data}{unwrap}, {len});"));
            }
            Carrier::Option(inner) => {
                let is_some = self.part_name("is_some");
                parameter.carriers.push(format!("bool {is_some}"));
                let value = self.carry_part(inner, "value", parameter);
                parameter.assembly.push(format!("{spelling} {name}{{{is_some}, {value}}};"));
            }
            Carrier::Array(..) | Carrier::Fields(_) | Carrier::Shaped(_) => {
                let names = ty.fields(0).into_iter().map(|(name, _)| name).chain(repeat("item"));
                let parts = passing.parts().into_iter().zip(names);
                let parts: Vec<_> =
                    parts.map(|(part, name)| self.carry_part(part, name, parameter)).collect();
                parameter.assembly.push(format!("auto {name} = {};", self.make(ty, 0, &parts)));
            }
        }
    }

    fn carry_part(&mut self, part: &'static Passing, name: &str, to: &mut Parameter) -> String {
        let name = self.part_name(name);
        self.carry(part, &name, to);
        name
    }

    /// No name of the user's begins with a digit.
    pub(super) fn part_name(&mut self, name: &str) -> String {
        self.parameter_parts += 1;
        format!("_{}_{}", self.parameter_parts, identifier(name))
    }

    /// Everything from the signature to the first statement that the user wrote.
    fn entry(&mut self, kernel: &Function, parameters: &[Parameter]) -> Lines {
        let carriers: Vec<&str> =
            parameters.iter().flat_map(|p| &p.carriers).map(String::as_str).collect();
        let head = match self.running {
            0 => format!("extern \"C\" {}", self.signature(kernel, &entry_name(kernel), &carriers)),
            child => self.child_signature(child, &carriers),
        };
        let mut lines = vec!["bool _is_skipped = ws::skip_launch();".to_owned()];
        if let Kind::Kernel { starts_early: true, .. } = kernel.kind {
            // Every load depends on the test for a panic, so none can move above this wait.
            lines.insert(0, "ws::follow_previous_kernel();".to_owned());
        }
        if let Kind::Kernel { threads: Some(threads), .. } = kernel.kind {
            lines.push(format!("ws::assume_block_size({threads});"));
        }
        if self.features.iter().any(|feature| feature.needs_exit_guard()) {
            self.include(EXIT);
            lines.push("ws::ExitGuard _guard;".to_owned());
        }
        for parameter in parameters {
            lines.extend_from_slice(&parameter.assembly);
            lines.extend(parameter.closure.iter().map(|(name, lambda)| match self.kernels.len() {
                1 => format!("auto {name} = {lambda};"),
                _ => format!("auto {name} = ws::spawn::from_host({lambda});"),
            }));
        }
        if self.takes_dynamic_shared {
            lines.push("ws::SharedCursor shared_cursor{};".to_owned());
        }
        let mut entry = Lines::default();
        entry.at(kernel.defined_at, format!("{head} {{"));
        entry.depth = 1;
        lines.into_iter().for_each(|line| entry.plain(line));
        entry
    }

    pub(super) fn signature(&self, kernel: &Function, name: &str, parameters: &[&str]) -> String {
        let Kind::Kernel { threads, min_blocks, cluster, .. } = kernel.kind else {
            unreachable!("it is a kernel")
        };
        // Registers change hands only where their number at the start is fixed.
        let blocks = min_blocks.or(self.features.contains(&Feature::Roles).then_some(1));
        let bounds = match (threads, blocks) {
            (Some(threads), Some(blocks)) => format!("__launch_bounds__({threads}, {blocks}) "),
            (Some(threads), None) => format!("__launch_bounds__({threads}) "),
            _ => String::new(),
        };
        let cluster = cluster.map(|blocks| format!("__cluster_dims__({blocks}, 1, 1) "));
        let (cluster, parameters) = (cluster.unwrap_or_default(), parameters.join(", "));
        format!("__global__ void {bounds}{cluster}{name}({parameters})")
    }
}

/// The suffix keeps clear of C's and CUDA's own functions.
pub fn entry_name(kernel: &Function) -> String {
    format!("{}_kernel", identifier(kernel.name))
}
