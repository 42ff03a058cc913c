//! The types that can be sorted without a comparator.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::prelude::*;
use crate::sort::common::codec::Format;
use crate::sort_path::{HasPath, Path};

/// A type that sorts by its bits, which is several times faster than by a comparator.
///
/// Integers, floats, `bool`, `char`, `NonZero` and `Ordering` are keys. So are tuples, arrays, `Option`,
/// `Reverse` and `Wrapping` of keys, or of types that derive `Ord` from them. A type of your own
/// becomes one by giving the key that it sorts as:
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
/// struct Bid { price: f32, time: u32 }
///
/// #[device]
/// impl SortKey for Bid {
///     type Key = (f32, u32);
///
///     fn sort_key(self) -> (f32, u32) {
///         (-self.price, self.time)
///     }
/// }
///
/// fn main() -> warpsmith::Result<()> {
///     let (low, high) = (Bid { price: 1.0, time: 7 }, Bid { price: 2.0, time: 9 });
///     let mut bids = Device::auto()?.upload(&[low, high])?;
///     bids.sort()?;
///     assert_eq!(bids.to_vec()?, [high, low]);
///     Ok(())
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sort key",
    note = "numbers, `bool` and `char` are, and tuples, arrays, `Option` and `Reverse` of them",
    note = "a type of your own needs a `#[device] impl SortKey`"
)]
#[device]
pub trait SortKey: DeviceData + HasPath<SortPath = Path<true>> {
    /// A number, `bool` or `char`, or a compound such as a tuple of sort keys.
    type Key: NormalisedKey;

    #[doc(hidden)]
    const FORMAT: Option<Format> = None;

    /// What this value sorts as. Values with equal keys keep their order.
    fn sort_key(self) -> Self::Key;
}

/// A key as one unsigned integer, of any width, that has the key's order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the `Key` of a `SortKey`",
    note = "use a number, `bool` or `char`, or a tuple or array of sort keys"
)]
#[device]
pub trait NormalisedKey: DeviceData {
    /// The number of bits.
    const WIDTH: u32;

    /// The 64 bits from bit `low` up, with zeros beyond either end.
    fn word(self, low: i32) -> u64;
}

/// The bits in the normalised form of a key.
pub const fn width<K: SortKey>() -> u32 {
    <K::Key as NormalisedKey>::WIDTH
}

/// Compares the `start..end` bits of two normalised keys.
#[device]
pub fn compare_bits<K: SortKey>(a: K, b: K, start: u32, end: u32) -> Ordering {
    let (a, b) = (a.sort_key(), b.sort_key());
    #[unroll]
    for word in (0..const { width::<K>().div_ceil(64) }).rev() {
        let low = 64 * word as i32;
        let mask = mask_of(start, end, low);
        let (x, y) = (a.word(low) & mask, b.word(low) & mask);
        if word == 0 || x != y {
            return x.cmp(&y);
        }
    }
    Ordering::Equal
}

/// Which bits of the word from bit `low` up are among a key's `start..end`.
#[device]
pub fn mask_of(start: u32, end: u32, low: i32) -> u64 {
    let below = |bit: u32| shifted(u64::MAX, 64 - (bit as i32 - low).clamp(0, 64));
    below(end) & !below(start)
}

/// `bits >> low`, for any `low`.
#[device]
pub fn shifted(bits: u64, low: i32) -> u64 {
    let distance = low.unsigned_abs();
    if low < 0 { bits.unbounded_shl(distance) } else { bits.unbounded_shr(distance) }
}

macro_rules! scalar_key {
    ($key:ty, $format:expr, $width:expr, |$value:ident, $low:ident| $word:expr) => {
        impl HasPath for $key {
            type SortPath = Path<true>;
            type OrdHasBits = Path<true>;
        }

        #[device]
        impl SortKey for $key {
            type Key = Self;
            const FORMAT: Option<Format> = $format;

            fn sort_key(self) -> Self {
                self
            }
        }

        #[device]
        impl NormalisedKey for $key {
            const WIDTH: u32 = $width;

            fn word(self, $low: i32) -> u64 {
                let $value = self;
                $word
            }
        }
    };
}

macro_rules! integer_keys {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        scalar_key!($unsigned, Some(Format::Unsigned), <$unsigned>::BITS, |x, low| {
            shifted(x as u64, low)
        });
        scalar_key!($signed, Some(Format::Signed), <$signed>::BITS, |x, low| {
            ((x ^ <$signed>::MIN) as $unsigned).word(low)
        });
    )*};
}
integer_keys!(u8, i8; u16, i16; u32, i32; u64, i64; usize, isize;);

scalar_key!(u128, None, 128, |x, low| shifted(x as u64, low) | shifted((x >> 64) as u64, low - 64));
scalar_key!(i128, None, 128, |x, low| ((x ^ i128::MIN) as u128).word(low));
scalar_key!(bool, Some(Format::Unsigned), 1, |x, low| shifted(x as u64, low));
scalar_key!(Ordering, None, 2, |x, low| shifted((x as i8 + 1) as u64, low));
scalar_key!(char, Some(Format::Unsigned), 21, |x, low| shifted(x as u64, low));

macro_rules! float_keys {
    ($($key:ty: $bits:ty),*) => {$(
        scalar_key!(
            $key,
            Some(Format::Float { mantissa_bits: <$key>::MANTISSA_DIGITS - 1 }),
            <$bits>::BITS,
            |x, low| {
                let (bits, top) = (x.to_bits(), <$bits>::BITS - 1);
                let ordered = bits ^ ((bits >> top).wrapping_neg() | (1 << top));
                (if x.is_nan() { <$bits>::MAX } else { ordered }).word(low)
            }
        );
    )*};
}
float_keys!(f16: u16, bf16: u16, f32: u32, f64: u64);
