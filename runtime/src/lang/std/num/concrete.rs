//! The twins of the inherent methods of numbers. A type has exactly those that it has on the
//! host, so a user's trait supplies the same methods on both sides.

use half::{bf16, f16};

pub use float::{ComparisonTwins, FloatTwins, HalfTwins, MathsTwins, WideFloatTwins};
pub use integer::{IntegerTwins, SignedTwins, UnsignedTwins};
pub use number::NumberTwins;

/// Declares families of methods, and the types that have each.
macro_rules! tags {
    ($($Tag:ident: $($T:ty)*;)*) => {$(
        pub struct $Tag;
        $(impl crate::code::Supports<$Tag> for $T {})*
    )*};
}
#[cfg(feature = "glam")]
pub(crate) use tags;

tags! {
    AnyNumber: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f16 bf16 f32 f64;
    AnyInteger: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize;
    Signed: i8 i16 i32 i64 i128 isize;
    Unsigned: u8 u16 u32 u64 u128 usize;
    AnyFloat: f16 bf16 f32 f64;
    WideFloat: f32 f64;
    HalfFloat: f16 bf16;
}

mod number {
    use super::AnyNumber;
    use crate::lang::std::num::{NUMBER_HEADER as HEADER, Num};

    crate::__number_table!(T, concrete_twins! { NumberTwins, T: AnyNumber + Num });
}

mod integer {
    use super::{AnyInteger, Signed, Unsigned};
    use crate::lang::std::num::{INTEGER_HEADER as HEADER, Int};

    crate::__integer_table!(T, concrete_twins! { IntegerTwins, T: AnyInteger + Int });
    crate::__signed_table!(T, concrete_twins! { SignedTwins, T: Signed + Int });
    crate::__unsigned_table!(T, concrete_twins! { UnsignedTwins, T: Unsigned + Int });
}

mod float {
    use std::cmp::Ordering;

    use warpsmith_macros::twins;

    use super::{AnyFloat, HalfFloat, WideFloat};
    use crate::code::Supports;
    use crate::lang::std::num::{FLOAT_HEADER as HEADER, Float};

    crate::__float_table!(T, concrete_twins! { FloatTwins, T: AnyFloat + Float });
    crate::__maths_table!(T, concrete_twins! { MathsTwins, T: WideFloat + Float });

    #[twins(ComparisonTwins)]
    impl<T: Supports<AnyFloat>> T {
        #[cuda(none, "ws::floats::total_cmp($0, $1)")]
        fn total_cmp(&self, other: &T) -> Ordering;
    }

    #[twins(WideFloatTwins, inherent)]
    impl<T: Supports<WideFloat>> T {
        #[track_caller]
        fn clamp(self, min: T, max: T) -> T
        where
            T: Float,
        {
            assert!(min <= max, "min > max, or either was NaN. min = {min:?}, max = {max:?}");
            if self < min {
                min
            } else if self > max {
                max
            } else {
                self
            }
        }
    }

    #[twins(HalfTwins, inherent)]
    impl<T: Supports<HalfFloat>> T {
        #[cuda(none, "ws::num::clamp($0, $1, $2, $site)")]
        fn clamp(self, min: T, max: T) -> T;
        #[cuda(none, "ws::num::widen($0)")]
        fn to_f32(self) -> f32;
        #[cuda(none, "f64(ws::num::widen($0))")]
        fn to_f64(self) -> f64;
        #[cuda(none, "$Return::from_f32($0)")]
        fn from_f32(value: f32) -> T
        where
            T: Float;
        #[cuda(none, "$Return::from_f64($0)")]
        fn from_f64(value: f64) -> T
        where
            T: Float;
    }
}
