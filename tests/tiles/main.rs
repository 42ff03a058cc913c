//! Tensor cores, the copies that feed them, clusters, and the product of arrays.

mod blocks;
mod checking;
mod failures;
mod fragments;
mod gradients;
mod maps;
mod products;
mod support;
