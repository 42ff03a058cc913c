//! Array expressions, reductions and gradients, against `ndarray` and finite differences.
//!
//! Each structure of expression and pattern of strides is a kernel to compile. So one expression holds
//! many functions, and one pattern is tried on many shapes. `sweep` tries patterns at random.

mod checked;
mod constants;
mod derivatives;
mod elementwise;
mod errors;
mod folds;
mod founding;
mod functions;
mod fusion;
mod gradients;
mod large;
mod layouts;
mod making;
mod rearranging;
mod running_sums;
mod shapes;
mod strides;
mod support;
mod sweep;
mod updates;
mod views;
