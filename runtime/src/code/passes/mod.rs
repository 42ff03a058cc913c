//! What the linker works out about a function's tree, and changes in it, before writing it out.

mod captured_calls;
mod conditions;
mod effects;
mod hoisting;
mod invariance;
mod origin;
mod polling;
mod prologue;
mod provenance;
mod termination;
#[cfg(test)]
mod tests;
mod walk;

pub use effects::{Analysis, Effect, Instance, Summary};
pub use origin::constructed_variant;
pub use prologue::harmless_prefix;
pub use provenance::{Provenance, Variables};

use super::ir::Statement;

/// The statements of a kernel or a helper, after all passes. `threads_meet` says whether the
/// threads of the kernel that runs it hear from each other anywhere.
pub fn run(instance: &Instance, threads_meet: bool) -> Vec<Statement> {
    let mut body = hoisting::hoist_bounds_checks(instance, instance.routine().body.clone());
    polling::add_polls(instance, threads_meet, &mut body);
    body
}
