//! The language: each `#[device]` function runs on the host and in a kernel, over edge values, and
//! the two must agree, panics included.

// The functions under test are written to be awkward.
#![allow(unused_assignments, unreachable_code, clippy::all)]

#[macro_use]
mod harness;

mod attributes;
mod calls;
mod captures;
mod closures;
mod conditions;
mod control;
mod corners;
mod data;
mod edges;
mod everyday;
mod found_by_generator;
mod generic_hosts;
mod golden;
mod hidden;
mod hoisting;
mod hygiene;
mod iterators;
mod macros;
mod messages;
mod modules;
mod operators;
mod options;
mod order;
mod overflow;
mod own_iterators;
mod patterns;
mod promotion;
mod references;
mod results;
mod syntax;
mod traits;
