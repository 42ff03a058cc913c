//! The sort keys that are made of others, and the parts of a derived `Ord`.

use std::cmp::Reverse;
use std::num::{NonZero, Wrapping};

use super::key::{NormalisedKey, mask_of, shifted, width};
use crate::code::{Shape, Type, each_tuple};
use crate::prelude::*;
use crate::sort_path::{Derived, HasPath, Join, Path};

/// A sort key, or a type whose derived `Ord` has bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sort key",
    note = "a type of your own needs a `#[device] impl SortKey`, or to derive `Ord` from numbers"
)]
pub trait KeyPart: DeviceData + HasPath<SortPath: Normaliser<Self>> {}

#[diagnostic::do_not_recommend]
impl<K: DeviceData + HasPath<SortPath: Normaliser<K>>> KeyPart for K {}

/// A path on which `K` has bits.
#[device]
pub trait Normaliser<K>: DeviceType + Join<HasBits = Path<true>> {
    const WIDTH: u32;

    fn word_of(key: K, low: i32) -> u64;
}

#[device]
impl<K: SortKey> Normaliser<K> for Path<true> {
    const WIDTH: u32 = width::<K>();

    fn word_of(key: K, low: i32) -> u64 {
        key.sort_key().word(low)
    }
}

#[device]
impl<K: NormalisedKey> Normaliser<K> for Derived {
    const WIDTH: u32 = K::WIDTH;

    fn word_of(key: K, low: i32) -> u64 {
        key.word(low)
    }
}

const fn part_width<K: KeyPart>() -> u32 {
    <K::SortPath as Normaliser<K>>::WIDTH
}

#[device]
fn part_word<K: KeyPart>(part: K, low: i32) -> u64 {
    <K::SortPath as Normaliser<K>>::word_of(part, low)
}

macro_rules! compound_key {
    ([$($generics:tt)*] $key:ty, $width:expr, |$this:ident, $low:ident| $word:block) => {
        #[device]
        impl<$($generics)*> SortKey for $key {
            type Key = Self;

            fn sort_key(self) -> Self {
                self
            }
        }

        #[device]
        impl<$($generics)*> NormalisedKey for $key {
            const WIDTH: u32 = $width;

            fn word($this, $low: i32) -> u64 $word
        }
    };
}

/// The first field is the most significant.
macro_rules! tuple_key {
    ($($index:tt $part:ident)*) => {
        compound_key!([$($part: KeyPart),*] ($($part,)*), 0 $(+ part_width::<$part>())*, |self, low| {
            let (mut word, mut start) = (0, Self::WIDTH as i32);
            $(
                start -= const { part_width::<$part>() as i32 };
                word |= part_word(self.$index, low - start);
            )*
            word
        });
    };
}
each_tuple!(tuple_key);

compound_key!([K: KeyPart, const N: usize] [K; N], N as u32 * part_width::<K>(), |self, low| {
    let mut word = 0;
    for (i, part) in self.into_iter().enumerate() {
        let start = (N - 1 - i) as u32 * const { part_width::<K>() };
        word |= part_word(part, low - start as i32);
    }
    word
});

// `None` is all zeros, and a `Some` has a one above its payload.
compound_key!([K: KeyPart] Option<K>, 1 + part_width::<K>(), |self, low| {
    let Some(part) = self else { return 0 };
    shifted(1, low - const { part_width::<K>() as i32 }) | part_word(part, low)
});

compound_key!([K: KeyPart] Reverse<K>, part_width::<K>(), |self, low| {
    part_word(self.0, low) ^ mask_of(0, Self::WIDTH, low)
});

compound_key!([K: KeyPart] Wrapping<K>, part_width::<K>(), |self, low| { part_word(self.0, low) });

macro_rules! nonzero_keys {
    ($($int:ty)*) => {$(
        impl HasPath for NonZero<$int> {
            type SortPath = Path<true>;
            type OrdHasBits = Path<true>;
        }

        #[device]
        impl SortKey for NonZero<$int> {
            type Key = $int;

            fn sort_key(self) -> $int {
                self.get()
            }
        }
    )*};
}
nonzero_keys!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// A variant of an enum: its `rank` among the discriminants, in `BITS` bits, above its fields.
#[derive(Clone, Copy, DeviceType)]
pub struct VariantKey<Fields, const BITS: u32> {
    pub rank: u32,
    /// A list `(Option<_>, rest)` with an entry for each variant that has fields.
    pub fields: Fields,
}

#[device]
impl<Fields: Overlaid, const BITS: u32> NormalisedKey for VariantKey<Fields, BITS> {
    const WIDTH: u32 = BITS + Fields::WIDEST;

    fn word(self, low: i32) -> u64 {
        shifted(self.rank as u64, low - Fields::WIDEST as i32) | self.fields.present_word(low)
    }
}

/// A list of which at most one entry is `Some`, so that they can all share the same bits.
#[device]
pub trait Overlaid: DeviceData {
    const WIDEST: u32;

    fn present_word(self, low: i32) -> u64;
}

#[device]
impl Overlaid for () {
    const WIDEST: u32 = 0;

    fn present_word(self, _: i32) -> u64 {
        0
    }
}

#[device]
impl<First: KeyPart, Rest: Overlaid> Overlaid for (Option<First>, Rest) {
    const WIDEST: u32 =
        if part_width::<First>() > Rest::WIDEST { part_width::<First>() } else { Rest::WIDEST };

    fn present_word(self, low: i32) -> u64 {
        match self.0 {
            Some(first) => part_word(first, low),
            None => self.1.present_word(low),
        }
    }
}

/// How many of an enum's variants come before this one in its derived order.
pub const fn rank_of(ty: &Type, variant: usize) -> u32 {
    let Shape::Enum(_, _, variants) = ty.shape else { panic!("only asked of enums") };
    let (mut rank, mut other) = (0, 0);
    while other < variants.len() {
        rank += (variants[other].discriminant < variants[variant].discriminant) as u32;
        other += 1;
    }
    rank
}
