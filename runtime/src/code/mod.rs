//! What the macros leave behind, and the linker that makes one CUDA C program of it.

mod placeholder;
mod program;

pub use placeholder::*;
pub use program::{Header, Location, Program};
