//! The linker: fills the holes of a kernel and of all that it calls, and joins them into a program.

mod aggregates;
mod axes;
mod calls;
mod children;
mod constants;
mod definitions;
mod error;
mod expression;
mod frame;
mod functors;
mod holes;
mod host_closures;
mod iteration;
mod kernel;
mod lines;
mod literals;
mod names;
mod operators;
mod options;
mod promotion;
mod ptx;
mod reports;
mod statements;

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use super::feature::Feature;
use super::function::{Function, Kind};
use super::fusion_plan::FusionPlan;
use super::ir::FillId;
use super::passes::{self, Analysis, Instance, Provenance, Summary};
use super::program::{Header, Location, Message, Program};
pub use axes::beyond_axis;
pub use error::LinkError;
use frame::Frame;
use lines::Lines;
pub use lines::directive_name;
pub use options::HOST_LAYOUT;
use options::StoredOptions;
use statements::Printer;

/// The types `f16` and `bf16`.
const HALF: &Header =
    &Header { name: "half.h", text: include_str!("../prelude/half.h"), needs: &[] };

/// What the tests of hoisted bounds checks need.
const HOIST: &Header =
    &Header { name: "hoist.h", text: include_str!("../prelude/hoist.h"), needs: &[] };

/// `plan` is for a kernel that was given one in the place of a closure.
pub fn link(kernel: &'static Function, plan: Option<&FusionPlan>) -> Result<Program, LinkError> {
    link_with(kernel, plan, StoredOptions::default())
}

fn link_with(
    kernel: &'static Function,
    plan: Option<&FusionPlan>,
    stored: StoredOptions,
) -> Result<Program, LinkError> {
    let Kind::Kernel { threads, min_blocks, cluster, fast_math, starts_early } = kernel.kind else {
        unreachable!("only #[kernel] makes a launch");
    };
    let known_options = stored.count();
    let mut linker = Linker {
        stored,
        shared_align: 16,
        kernels: vec![kernel],
        plan: plan.cloned(),
        blamed: plan.and_then(|plan| plan.blamed),
        ..Linker::default()
    };
    let body = linker.kernel(kernel)?;
    let children = linker.children()?;
    linker.check_features()?;
    if !linker.stored.are_all_known() {
        return Err(LinkError::OptionLayout { at: kernel.defined_at });
    }
    if linker.stored.count() > known_options {
        return link_with(kernel, plan, linker.stored);
    }
    let entry = kernel::entry_name(kernel);

    let in_namespace = |parts: &[&str]| {
        let parts: Vec<&str> =
            parts.iter().map(|part| part.trim_end()).filter(|p| !p.is_empty()).collect();
        if parts.is_empty() {
            String::new()
        } else {
            format!("namespace dev {{\n\n{}\n\n}}\n\n", parts.join("\n\n"))
        }
    };
    let code = [
        in_namespace(&[&linker.declarations]),
        linker.types,
        in_namespace(&[
            &linker.constants,
            &linker.flatten_declarations,
            &linker.flatten_definitions,
            &linker.helpers,
            &children,
        ]),
        format!("{body}WS_ENTRY({entry})\n"),
    ];
    Ok(Program {
        name: kernel.name,
        defined_at: kernel.defined_at,
        entry,
        threads,
        min_blocks: min_blocks.unwrap_or(1),
        cluster: cluster.unwrap_or(1),
        features: linker.features,
        has_ptx: linker.has_ptx,
        fast_math,
        starts_early,
        shared_align: linker.shared_align,
        may_tear_bool: linker.may_tear_bool,
        threads_meet: linker.any_threads_meet,
        kernels: linker.kernels,
        headers: linker.headers,
        niches: linker.niches,
        code: code.concat(),
        sites: linker.sites.items,
        messages: linker.messages,
    })
}

#[derive(Default)]
struct Linker {
    // The sections of the program's text.
    niches: String,
    declarations: String,
    types: String,
    constants: String,
    flatten_declarations: String,
    flatten_definitions: String,
    helpers: String,

    // What they already hold.
    namespace: names::Namespace,
    type_names: HashMap<TypeId, String>,
    defined_types: HashSet<String>,
    flattened_types: HashSet<String>,
    constant_names: HashMap<String, String>,
    /// rustc may copy a descriptor, so helpers are told apart by text; the address is a short cut.
    helpers_by_text: HashMap<HelperText, String>,
    helpers_by_address: HashMap<HelperUse, String>,
    /// The names of the functors, by their methods.
    functors: HashMap<String, String>,
    overloads: HashSet<String>,
    analysis: Analysis,
    stored: StoredOptions,

    /// The launched kernel, and then its descendants in the order of their first spawn.
    kernels: Vec<&'static Function>,
    /// The one being linked. Each has its own copy of any helper that can panic, which so names it.
    running: usize,
    /// Whether its threads hear from each other, and whether those of any kernel so far do.
    threads_meet: bool,
    any_threads_meet: bool,
    takes_dynamic_shared: bool,
    parameter_parts: usize,
    /// What calling the launched kernel's closures may do.
    host_closures: Summary,
    /// The C++ names of the descendants, in the same order.
    child_names: Vec<String>,
    child_numbers: HashMap<TypeId, usize>,

    headers: Vec<&'static Header>,
    features: BTreeSet<Feature>,
    has_ptx: bool,
    sites: Numbering<Location>,
    messages: Vec<Message>,
    /// The number of the one for an index beyond an axis.
    axis_message: Option<usize>,
    versions: Numbering<(usize, Option<Location>)>,
    call_sites: Numbering<(&'static str, &'static str, Location, FillId)>,
    may_tear_bool: bool,
    shared_align: usize,
    plan: Option<FusionPlan>,
    /// The line that panics in the code being linked name in place of their own.
    blamed: Option<Location>,
}

/// All that a helper's text depends on.
#[derive(PartialEq, Eq, Hash)]
struct HelperUse {
    instance: *const Instance,
    arguments: Vec<Provenance>,
    blamed: Option<Location>,
    running: usize,
}

/// A helper's definition, but for its C++ name.
#[derive(Clone, PartialEq, Eq, Hash)]
struct HelperText {
    rust_name: &'static str,
    defined_at: Location,
    before_name: String,
    parameters: String,
    body: Lines,
}

impl Linker {
    /// Adds a helper to the program, after all that it calls, and gives its name.
    fn helper(
        &mut self,
        instance: &Rc<Instance>,
        arguments: Vec<Provenance>,
    ) -> Result<String, LinkError> {
        let Self { blamed, running, .. } = *self;
        let key = HelperUse { instance: Rc::as_ptr(instance), arguments, blamed, running };
        if let Some(name) = self.helpers_by_address.get(&key) {
            return Ok(name.clone());
        }
        let text = self.helper_text(instance, &key.arguments)?;
        let name = self.helpers_by_text.get(&text).cloned();
        let name = name.unwrap_or_else(|| self.define_helper(text));
        self.helpers_by_address.insert(key, name.clone());
        Ok(name)
    }

    /// The same for a function that takes no closure.
    fn plain_helper(
        &mut self,
        function: &'static Function,
        arguments: Vec<Provenance>,
    ) -> Result<String, LinkError> {
        let instance = self.analysis.instance(function, Vec::new())?;
        self.helper(&instance, arguments)
    }

    fn helper_text(
        &mut self,
        instance: &Instance,
        arguments: &[Provenance],
    ) -> Result<HelperText, LinkError> {
        let (frame, routine, function) =
            (Frame::new(instance, arguments), instance.routine(), instance.function);
        let Kind::Helper { track_caller, inline } = function.kind else {
            unreachable!("nothing else is called")
        };
        let (result, mut body) = (self.declared(function, Some(routine.result)), Lines::default());
        // A call needs `WS_MAY_RETURN`, and that a type.
        let is_called = !inline && result != "auto";
        if is_called {
            body.plain(format!("  WS_MAY_RETURN({result})"));
        }
        let inlining = if is_called { "__noinline__" } else { "__forceinline__" };
        let before_name = format!("__device__ {inlining} {result}");
        let mut parameters = self.parameter_list(&frame, &routine.parameters);
        parameters.extend(track_caller.then(|| "ws::Site caller".to_owned()));
        let statements = passes::run(instance, self.threads_meet);
        body.append(Printer::body(self, &frame, &statements)?);
        Ok(HelperText {
            rust_name: function.name,
            defined_at: function.defined_at,
            before_name,
            parameters: parameters.join(", "),
            body,
        })
    }

    fn define_helper(&mut self, text: HelperText) -> String {
        let (name, mut lines) = (self.namespace.fresh(text.rust_name), Lines::default());
        lines.at(text.defined_at, format!("{} {name}({}) {{", text.before_name, text.parameters));
        lines.append(text.body.clone());
        self.helpers += &format!("{lines}\n");
        self.helpers_by_text.insert(text, name.clone());
        name
    }

    fn include(&mut self, header: &'static Header) {
        if self.headers.iter().all(|included| included.name != header.name) {
            header.needs.iter().for_each(|needed| self.include(needed));
            self.headers.push(header);
        }
    }

    /// The number that stands for a string on the device. Equal strings get equal numbers.
    fn text_number(&mut self, text: String) -> usize {
        let known = self
            .messages
            .iter()
            .position(|known| matches!(known, Message::Text(known) if *known == text));
        known.unwrap_or_else(|| {
            self.messages.push(Message::Text(text));
            self.messages.len() - 1
        })
    }
}

/// Numbers things in the order of their first appearance.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}
