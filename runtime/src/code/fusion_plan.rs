//! A closure that is put together at run time from closures that were translated at compile time.

use std::hash::{Hash, Hasher};
use std::ptr;

use super::function::{Captures, Function};
use super::program::Location;

/// Calls that each make one value. Values are numbered: first the closure's own arguments, then the
/// calls' results. The last is the closure's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FusionPlan {
    pub arguments: usize,
    /// The length of the arrays that a elementwise call takes and makes.
    pub vector_len: usize,
    pub calls: Vec<FusedCall>,
    /// The line that the kernel's own panics name in place of theirs.
    pub blamed: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FusedCall {
    pub closure: ClosureCode,
    pub inputs: Vec<usize>,
    /// Whether the inputs are arrays, for each place of which the closure is called. Only other
    /// such calls can take its result, unless it is the last of them.
    pub elementwise: bool,
    /// The line that the closure's panics name in place of theirs.
    pub blamed: Option<Location>,
}

/// What is left of a `device_fn!` without the values that it captured.
#[derive(Clone, Copy, Debug)]
pub struct ClosureCode {
    pub captures: &'static Captures,
    pub function: &'static Function,
}

impl PartialEq for ClosureCode {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.function, other.function) && ptr::eq(self.captures, other.captures)
    }
}

impl Eq for ClosureCode {}

impl Hash for ClosureCode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.function, state);
    }
}
