//! Device traits: counterparts of the traits of std that operators and derives stand on.
//!
//! A device trait has the name of its original, and a constant for each method that names the device's
//! version. `#[device]` on an `impl` of the original implements the device trait too.

mod arithmetic;
mod attempt;
pub mod by_path;
mod compare;
mod compound;
mod index;
pub mod late;
mod values;

pub use arithmetic::*;
pub use attempt::{FromResidual, Try};
pub use compare::{Ord, Ordered, PartialEq, PartialOrd};
pub use index::{Index, IndexMut};
pub use values::{Clone, Cloneable, Default, From, Into, TryFrom, TryInto};

/// What the macros call to fill the hole of an operator.
pub mod fills {
    pub use super::arithmetic::fills::*;
    pub use super::compare::fills::*;
    pub use super::index::index;
}

use crate::code::Header;

/// The templates here need only what every program has.
const HEADER: &Header = &Header { name: "", text: "", needs: &[] };

/// Calls a macro with the types whose operators are built in.
macro_rules! with_primitives {
    (ordered: $then:ident) => {
        $then!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char);
    };
    ($then:ident) => {
        with_primitives!(ordered: $then);
        $then!(f32, f64, half::f16, half::bf16);
    };
}
use with_primitives;
