//! Classification: finding each item's bucket.
//!
//! A [`LinearClassifier`] takes a few instructions, but makes equal buckets only of uniform items. A
//! [`SplitterTree`] makes them of any, for eight loads from shared memory.

mod floats;
mod linear;
mod tree;

pub use floats::FloatInterpolation;
pub use linear::{LinearClassifier, bin_of};
pub use tree::{SplitterTree, equality_key};

pub use crate::sort::common::bucket_ids::BUCKETS;
