//! The names of all twins, from which the tests make docs/methods.md and find any that they miss.

use super::iter::{self, methods, sources};
use super::num::concrete as num;
use super::{ascii, functions, option, range, result, slice, wrappers};

/// Each heading, with the lists of names that go under it.
pub const CATALOGUE: &[(&str, &[&[&str]])] = &[
    ("All numbers", &[num::NumberTwins]),
    ("Integers", &[num::IntegerTwins]),
    ("Signed integers", &[num::SignedTwins]),
    ("Unsigned integers", &[num::UnsignedTwins]),
    ("All floats", &[num::FloatTwins, num::ComparisonTwins]),
    ("`f32` and `f64`", &[num::MathsTwins, num::WideFloatTwins]),
    ("`f16` and `bf16`", &[num::HalfTwins]),
    ("`bool`", &[option::BoolTwins]),
    ("`char`", &[ascii::CharTwins]),
    ("`char` and `u8`", &[ascii::AsciiTwins]),
    ("`Option`", &[option::OptionTwins, option::OptionRefTwins, option::NestedOptionTwins]),
    ("`Result`", &[result::ResultTwins]),
    ("`Ordering`", &[option::OrderingTwins]),
    ("`Wrapping`", &[wrappers::WrappingTwins]),
    ("`NonZero`", &[wrappers::NonZeroTwins]),
    ("Signed `NonZero`", &[wrappers::SignedNonZeroTwins]),
    ("Unsigned `NonZero`", &[wrappers::UnsignedNonZeroTwins]),
    ("Slices and arrays", &[slice::SliceTwins, slice::ArrayTwins]),
    ("Ranges", &[range::RangeTwins, range::RangeInclusiveTwins]),
    ("Iterators over slices and arrays", &[sources::SliceIterators, sources::ChunksExactTwins]),
    ("Iterators over `Option` and `Result`", &[sources::OptionIterators, sources::ResultIterators]),
    ("Iterators", &[sources::IntoIteratorTwins, methods::IteratorTwins, methods::PeekableTwins]),
    ("Functions of `iter`", &[iter::functions::NAMES]),
    ("Functions of `mem`, `cmp` and `array`", &[functions::NAMES]),
];
