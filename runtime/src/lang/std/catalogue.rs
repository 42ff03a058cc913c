//! The names of all twins, from which the tests make docs/methods.md and find any that they miss.

use super::iter::{self, methods, sources};
use super::num::concrete as num;
use super::{ascii, functions, option, range, result, slice, slice_chunks, slice_order, wrappers};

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
    (
        "`Option`",
        &[
            option::OptionTwins,
            option::OptionRefTwins,
            option::OptionDerefMutTwins,
            option::NestedOptionTwins,
            option::OptionPairTwins,
            option::OptionResultTwins,
        ],
    ),
    (
        "`Result`",
        &[
            result::ResultTwins,
            result::ResultRefTwins,
            result::ResultDerefMutTwins,
            result::NestedResultTwins,
            result::ResultOptionTwins,
        ],
    ),
    ("`Ordering`", &[option::OrderingTwins]),
    ("`Wrapping`", &[wrappers::WrappingTwins]),
    ("`NonZero`", &[wrappers::NonZeroTwins]),
    ("Signed `NonZero`", &[wrappers::SignedNonZeroTwins]),
    ("Unsigned `NonZero`", &[wrappers::UnsignedNonZeroTwins]),
    ("Slices and arrays", &[slice::SliceTwins, slice::ArrayTwins, slice_chunks::ElementTwins]),
    ("Slices as arrays", &[slice_chunks::ChunkTwins, slice_chunks::FlattenTwins]),
    ("The order of a slice", &[slice_order::OrderTwins]),
    ("Slices of `u8`", &[ascii::ByteTwins]),
    ("Ranges", &[range::RangeTwins, range::RangeInclusiveTwins]),
    ("Iterators over slices and arrays", &[sources::SliceIterators, sources::ChunksExactTwins]),
    ("Iterators over `Option` and `Result`", &[sources::OptionIterators, sources::ResultIterators]),
    ("Iterators", &[sources::IntoIteratorTwins, methods::IteratorTwins, methods::PeekableTwins]),
    ("Functions of `iter`", &[iter::functions::NAMES]),
    ("Functions of `mem`, `cmp` and `array`", &[functions::NAMES]),
];
