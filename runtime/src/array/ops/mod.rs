//! The operations on expressions. Each adds nodes to the graph, and computes nothing.

mod cumsum;
pub mod elementwise;
pub mod map;
mod maths;
mod operators;
pub mod product;
mod rearrange;
pub mod reductions;
mod take;
mod views;
