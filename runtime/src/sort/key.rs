//! The types that can be sorted: each one's order, and the algorithm for each width.

use super::codec::Codec;
use super::{counting, sample};
use crate::code::AnyBits;
use crate::num::UnsignedInt;
use crate::{Result, Slice};

/// A type that [`Slice::sort`] can sort: an integer of 8 to 64 bits, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sorted on a device",
    note = "the key types are the integers of 8 to 64 bits, `f32` and `f64`"
)]
pub trait SortKey: AnyBits {
    #[doc(hidden)]
    type Bits: Width;
    #[doc(hidden)]
    const ASCENDING: Codec<Self::Bits>;
}

/// An unsigned integer that stands for all key types of its size.
pub trait Width: UnsignedInt {
    /// Sorts two or more keys into the order of their items.
    fn sort(keys: &mut Slice<Self>, codec: Codec<Self>) -> Result<()>;
}

macro_rules! widths {
    ($($bits:ty => $algorithm:expr),*) => {$(
        impl Width for $bits {
            fn sort(keys: &mut Slice<Self>, codec: Codec<Self>) -> Result<()> {
                $algorithm(keys, codec)
            }
        }
    )*};
}

widths! {
    u8 => counting::sort,
    u16 => counting::sort,
    u32 => sample::sort::<u32, { super::tuning::tile_items_per_thread::<u32>() }>,
    u64 => sample::sort::<u64, { super::tuning::tile_items_per_thread::<u64>() }>
}

macro_rules! integer_keys {
    ($($bits:ty: $($key:ty)*),*) => {$($(
        impl SortKey for $key {
            type Bits = $bits;
            const ASCENDING: Codec<$bits> =
                Codec { flip: <$key>::MIN as $bits, flip_if_negative: 0, rotation: 0 };
        }
    )*)*};
}

integer_keys!(u8: u8 i8, u16: u16 i16, u32: u32 i32, u64: u64 i64 usize isize);

macro_rules! float_keys {
    ($($bits:ty: $key:ty),*) => {$(
        impl SortKey for $key {
            type Bits = $bits;
            // The flips give IEEE's total order, which starts with the negative NaNs. There is one
            // for each mantissa but zero, and the rotation takes them to the end.
            const ASCENDING: Codec<$bits> = Codec {
                flip: 1 << (<$bits>::BITS - 1),
                flip_if_negative: <$bits>::MAX >> 1,
                rotation: (1 << (<$key>::MANTISSA_DIGITS - 1)) - 1,
            };
        }
    )*};
}

float_keys!(u32: f32, u64: f64);
