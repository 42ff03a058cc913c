//! What the macros leave behind, and the linker that makes one CUDA C program of it.

mod constants;
mod feature;
pub mod fills;
mod flat;
mod function;
mod fusion_plan;
pub mod hiders;
pub mod holes;
mod ir;
pub mod iterable;
mod levels;
mod link;
mod operators;
mod option_layout;
#[cfg(feature = "nccl")]
mod padding;
mod passes;
mod passing;
mod program;
pub mod receivers;
mod std_types;
mod types;
mod validity;
mod zero;

pub use feature::Feature;
pub use flat::{Reader, Writer};
pub use function::{
    Callee, Captures, Child, Fill, Form, Function, Gives, Kind, Length, Operation, Receiver,
};
pub use fusion_plan::{ClosureCode, FusedCall, FusionPlan};
pub use levels::{AnyBits, DeviceData, DeviceType, Pointee, SharedData, Supports};
pub use link::{HOST_LAYOUT, LinkError, beyond_axis, link};
pub use operators::{Methods, Operated, Operators, Unoperated};
pub use option_layout::UnknownLayout;
#[cfg(feature = "nccl")]
pub use padding::Unpadded;
pub use passes::Effect;
pub use passing::{ByValue, Carrier, Crosses, InParts, Passing};
pub use program::{Header, Location, Program};
pub(crate) use std_types::each_tuple;
pub use std_types::{Diverges, Never};
pub use types::{Field, Identity, Repr, Scalar, Shape, Type, Variant};
pub use validity::first_invalid;
pub use zero::{Admits, Certainly, IsZero, Zeroable, includes_zero, unusual_zero};
