//! What the macros leave behind, and the linker that makes one CUDA C program of it.

mod program;

pub use program::{Header, Location, Program};
