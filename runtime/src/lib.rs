//! GPU kernels in stable Rust.

#![warn(missing_docs)]

// The macros name this crate by its public name, in the library's own kernels too.
extern crate self as warpsmith;

mod code;
