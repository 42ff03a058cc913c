//! `Reverse`, `Wrapping` and `NonZero`: their device traits, and the twins of their methods.

mod newtypes;
mod nonzero;
mod wrapping;

pub use nonzero::{NonZeroTwins, SignedNonZeroTwins, UnsignedNonZeroTwins};
pub use wrapping::WrappingTwins;

use super::num::INTEGER_HEADER;
use crate::code::Header;

const HEADER: &Header =
    &Header { name: "wrappers.h", text: include_str!("wrappers.h"), needs: &[INTEGER_HEADER] };
