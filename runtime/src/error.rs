//! Everything that can go wrong at run time.

use std::fmt;

use crate::code::{LinkError, Location};

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. `Debug` prints the same sentence as `Display`, so `main` can return it.
///
/// ```
/// use warpsmith::{Device, Error};
///
/// let result = Device::auto()?.zeros::<u8>(2)?.copy_from_host(&[1, 2, 3]);
/// assert!(matches!(result, Err(Error::LengthMismatch { expected: 2, found: 3 })));
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields mean")]
pub enum Error {
    /// A kernel panicked. The device works again once this has been returned.
    Panic(Box<Panic>),

    /// A panic that was reported to another thread, or by another device, also stopped work that
    /// this call depends on.
    Skipped(Box<Panic>),

    /// A result was never written: because of this panic, or since its graph has not been replayed.
    Unwritten(Option<Box<Panic>>),

    /// A driver, compiler or device is missing, or has the wrong version.
    Setup { problem: String, fix: String },

    /// A kernel and its helpers do not make a program.
    Link(LinkError),

    /// A compiler refused the generated code.
    Compile(Box<Refusal>),

    /// A kernel or its launch asks for more than the device allows.
    Limit { kernel: &'static str, resource: &'static str, needed: u128, limit: u128 },

    /// A kernel uses what this card lacks. `cards` says which have it.
    Unsupported { kernel: &'static str, feature: String, cards: String, target: String },

    /// The grid does not suit the kernel.
    Grid { kernel: &'static str, problem: String },

    /// An allocation failed. The device still works. Advice on how to need less may follow the `place`.
    OutOfMemory { bytes: u128, place: String },

    /// A buffer cannot hold this type.
    Element { element: &'static str, problem: &'static str },

    /// An operation cannot take elements this large.
    ElementTooLarge { operation: &'static str, element: &'static str, bytes: usize, limit: usize },

    /// Memory of one [`Device`](crate::Device) was given to another.
    WrongDevice { what: String },

    /// Two devices are not [siblings](crate::Device::new_stream).
    Unrelated { action: &'static str },

    /// A graph cannot hold this call. The capture can go on without it.
    Capture { call: &'static str },

    /// A replay was not lent a slice that its graph uses.
    NotLent { access: &'static str, bytes: usize, address: u64 },

    /// Two slices must have the same length.
    LengthMismatch { expected: usize, found: usize },

    /// A range does not lie within a slice.
    OutOfRange { start: u128, end: u128, len: usize },

    /// An array has no such axis.
    Axis { axis: usize, rank: usize },

    /// A shape does not hold as many elements as there are.
    Reshape { len: usize, shape: Vec<usize> },

    /// Two arrays must have the same shape.
    ShapeMismatch { expected: Vec<usize>, found: Vec<usize> },

    /// Two shapes do not fit together by NumPy's rules.
    Broadcast { left: Vec<usize>, right: Vec<usize> },

    /// An array or an expression of arrays cannot be made as it was asked for.
    Array { problem: String },

    /// An expression has no such gradient.
    Gradient { problem: String },

    /// Each key needs one value.
    Pairs { keys: usize, values: usize },

    /// There is no element of this rank.
    Rank { rank: usize, len: usize },

    /// More elements were asked for than there are.
    TopK { k: usize, len: usize },

    /// A sort of segments was given no offsets.
    Offsets { problem: String },

    /// An order's range of bits does not suit its key.
    Bits { start: u32, end: u32, problem: String },

    /// The quicksort was asked for more than to reorder a slice.
    Algorithm { task: &'static str },

    /// A segment has more elements than its indices can number.
    IndexWidth { len: usize },

    /// A download held bits that are no value of its type.
    InvalidValue { element: &'static str, index: usize },

    /// Another program's memory or tensor cannot be used as it was asked for.
    Foreign { problem: String },

    /// One rank of a group failed in a call, made another call than the rest, or has left.
    OnRank { rank: usize, problem: String },

    /// A group cannot be made or called as it was asked to, or its ranks cannot reach each other.
    Group { problem: String },

    /// The CUDA driver reported an error.
    Driver { action: &'static str, message: String },
}

impl Error {
    pub(crate) fn uncountable(shape: &[usize]) -> Self {
        Self::Array {
            problem: format!("the shape {shape:?} has more elements than a `usize` can count"),
        }
    }

    pub(crate) fn host_is_full(bytes: u128) -> Self {
        Self::OutOfMemory { bytes, place: "the host".into() }
    }

    pub(crate) fn group(problem: impl Into<String>) -> Self {
        Self::Group { problem: problem.into() }
    }

    pub(crate) fn foreign(problem: impl Into<String>) -> Self {
        Self::Foreign { problem: problem.into() }
    }

    pub(crate) fn setup(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Setup { problem: problem.into(), fix: fix.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panic(panic) => write!(f, "{panic}"),
            Self::Skipped(panic) => write!(f, "work was skipped or cut short, because {panic}"),
            Self::Unwritten(Some(panic)) => {
                write!(f, "this result was never written, because {panic}")
            }
            Self::Unwritten(None) => f.write_str(
                "this result was never written, because it was made in a capture, and that graph \
                 has not been replayed",
            ),
            Self::Setup { problem, fix } => write!(f, "{problem}; {fix}"),
            Self::Link(error) => write!(f, "{error}"),
            Self::Compile(refusal) => write!(f, "{refusal}"),
            Self::Limit { kernel, resource, needed, limit } => {
                write!(f, "kernel `{kernel}` needs {needed} {resource}, but the limit is {limit}")
            }
            Self::Unsupported { kernel, feature, cards, target } => write!(
                f,
                "kernel `{kernel}` uses {feature}, which {target} lacks; it runs on {cards}"
            ),
            Self::Grid { kernel, problem } => {
                write!(f, "cannot launch kernel `{kernel}`: {problem}")
            }
            Self::OutOfMemory { bytes, place } => {
                write!(f, "out of memory: cannot allocate {bytes} bytes on {place}")
            }
            Self::Element { element, problem } => {
                write!(f, "a buffer cannot hold `{element}`: {problem}")
            }
            Self::ElementTooLarge { operation, element, bytes, limit } => {
                write!(f, "`{element}` has {bytes} bytes, but the limit for {operation} is {limit}")
            }
            Self::WrongDevice { what } => write!(
                f,
                "{what} belongs to another device; each `Device` and its clones have their own memory"
            ),
            Self::Unrelated { action } => write!(
                f,
                "cannot {action} between devices unless both are on one GPU context or on the CPU"
            ),
            Self::Capture { call } => write!(
                f,
                "cannot {call} while capturing a graph; do that before or after the capture"
            ),
            Self::NotLent { access, bytes, address } => write!(
                f,
                "the graph uses {bytes} bytes at {address:#x} that its replay was not lent; give \
                 `.{access}(..)` the very buffer that was captured, or capture again if that is gone"
            ),
            Self::LengthMismatch { expected, found } => {
                write!(f, "expected a slice of length {expected}, but found one of length {found}")
            }
            Self::OutOfRange { start, end, len } => {
                write!(f, "range {start}..{end} is out of range for a slice of length {len}")
            }
            Self::Axis { axis, rank } => {
                write!(f, "axis {axis} is out of range for an array of rank {rank}")
            }
            Self::Reshape { len, shape } => write!(f, "cannot reshape {len} elements to {shape:?}"),
            Self::ShapeMismatch { expected, found } => write!(
                f,
                "expected an array of shape {expected:?}, but found one of shape {found:?}"
            ),
            Self::Broadcast { left, right } => {
                write!(f, "cannot broadcast shapes {left:?} and {right:?} together")
            }
            Self::Array { problem } | Self::Foreign { problem } | Self::Group { problem } => {
                write!(f, "{problem}")
            }
            Self::OnRank { rank, problem } => write!(f, "rank {rank} {problem}"),
            Self::Gradient { problem } => write!(f, "cannot take the gradient: {problem}"),
            Self::Pairs { keys, values } => {
                write!(f, "cannot sort {keys} keys with {values} values")
            }
            Self::Rank { rank, len } => write!(f, "rank {rank} is out of range for {len} elements"),
            Self::TopK { k, len } => write!(f, "cannot take the top {k} of {len} elements"),
            Self::Offsets { problem } => write!(f, "bad segment offsets: {problem}"),
            Self::Bits { start, end, problem } => {
                write!(f, "cannot sort by bits {start}..{end}: {problem}")
            }
            Self::Algorithm { task } => write!(
                f,
                "`Algorithm::Quick` only reorders a slice in place; use `Algorithm::Stable` to {task}"
            ),
            Self::IndexWidth { len } => write!(
                f,
                "32-bit indices cannot number {len} elements: the limit is 4294967296 for `u32`, \
                 and half that for `i32`"
            ),
            Self::InvalidValue { element, index } => write!(
                f,
                "element {index} is not a valid `{element}`; did several threads write it at once?"
            ),
            Self::Driver { action, message } => {
                write!(f, "the CUDA driver failed to {action}: {message}")
            }
        }
    }
}

/// No variant has a `source`: each message is complete.
impl std::error::Error for Error {}

impl From<LinkError> for Error {
    fn from(error: LinkError) -> Self {
        Self::Link(error)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The first panic of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// What Rust would have said.
    pub message: String,
    /// The Rust line that panicked.
    pub location: Location,
    /// The kernel's name.
    pub kernel: &'static str,
    /// The block's index in the grid.
    pub block: [u32; 3],
    /// The thread's index in the block.
    pub thread: [u32; 3],
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, location: Location { file, line, column }, kernel, .. } = self;
        let [block, thread] = [self.block, self.thread].map(Index);
        write!(f, "kernel `{kernel}` panicked at {file}:{line}:{column} ")?;
        write!(f, "in block {block}, thread {thread}: {message}")
    }
}

/// Shows the index of a block or thread without the zeros at its end.
pub(crate) struct Index(pub [u32; 3]);

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [x, 0, 0] => write!(f, "{x}"),
            [x, y, 0] => write!(f, "({x}, {y})"),
            [x, y, z] => write!(f, "({x}, {y}, {z})"),
        }
    }
}

/// A compiler's refusal of generated code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The kernel's name.
    pub kernel: &'static str,
    /// Which compiler refused.
    pub compiler: String,
    /// The Rust file of the refused code.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The compiler's first complaint.
    pub message: String,
    /// All that the compiler said.
    pub log: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, compiler, file, line, message, .. } = self;
        write!(f, "{compiler} refused kernel `{kernel}` at {file}:{line}: {message}")
    }
}
