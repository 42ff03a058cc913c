//! Iterators in a kernel. Each of std's is a C++ template that is known only by `auto`.

pub mod fills;
pub mod functions;
pub mod methods;
pub mod opaque;
pub mod sources;
mod std_types;
mod sums;
pub mod traits;

use super::num::NUMBER_HEADER;
use crate::code::Header;

const ITERATOR_HEADER: &Header = &Header {
    name: "iter.h",
    text: concat!(
        include_str!("sources.h"),
        include_str!("generators.h"),
        include_str!("adaptors.h"),
        include_str!("counted.h"),
        include_str!("pairs.h"),
        include_str!("buffered.h"),
        include_str!("start.h"),
        include_str!("consumers.h"),
    ),
    needs: &[NUMBER_HEADER],
};

/// The family of the methods of `Iterator`.
pub struct Iterating;
