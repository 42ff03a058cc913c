//! The twins of std: what its methods do in a kernel.

mod ascii;
mod catalogue;
pub mod functions;
pub mod iter;
pub mod num;
mod option;
mod range;
mod result;
mod scalar;
mod slice;
mod slice_chunks;
mod slice_order;
mod wrappers;

pub use catalogue::CATALOGUE;

/// Every trait of twins, for a translated function to import.
pub mod methods {
    pub use super::ascii::{AsciiTwins as _, ByteTwins as _, CharTwins as _};
    pub use super::iter::methods::{IteratorTwins as _, PeekableTwins as _};
    pub use super::iter::sources::{
        ChunksExactTwins as _, IntoIteratorTwins as _, OptionIterators as _, ResultIterators as _,
        SliceIterators as _,
    };
    pub use super::num::concrete::{
        ComparisonTwins as _, FloatTwins as _, HalfTwins as _, IntegerTwins as _, MathsTwins as _,
        NumberTwins as _, SignedTwins as _, UnsignedTwins as _, WideFloatTwins as _,
    };
    pub use super::option::{
        BoolTwins as _, NestedOptionTwins as _, OptionDerefMutTwins as _, OptionDerefTwins as _,
        OptionMutTwins as _, OptionPairTwins as _, OptionRefTwins as _, OptionResultTwins as _,
        OptionTwins as _, OrderingTwins as _,
    };
    pub use super::range::{
        RangeFromTwins as _, RangeInclusiveTwins as _, RangeToInclusiveTwins as _,
        RangeToTwins as _, RangeTwins as _,
    };
    pub use super::result::{
        NestedResultTwins as _, ResultDerefMutTwins as _, ResultDerefTwins as _,
        ResultMutTwins as _, ResultOptionTwins as _, ResultRefTwins as _, ResultTwins as _,
    };
    pub use super::slice::{ArrayTwins as _, SliceTwins as _};
    pub use super::slice_chunks::{ChunkTwins as _, ElementTwins as _, FlattenTwins as _};
    pub use super::slice_order::OrderTwins as _;
    pub use super::wrappers::{
        NonZeroTwins as _, SignedNonZeroTwins as _, UnsignedNonZeroTwins as _, WrappingTwins as _,
    };
}
