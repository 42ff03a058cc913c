//! Tensor cores, the copies that feed them, clusters, and the product of arrays.

mod blocks;
mod checking;
mod failures;
mod fragments;
mod gradients;
mod maps;
#[path = "../runtime/outcomes.rs"]
mod outcomes;
mod products;
mod support;
