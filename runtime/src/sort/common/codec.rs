//! Encodes a number as its *normalised key*: an unsigned integer whose order is the wanted one.

use std::ops::Range;

use crate::num::UnsignedInt;
use crate::prelude::*;

/// How the bits of a number stand for its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Unsigned,
    Signed,
    Float { mantissa_bits: u32 },
}

/// A one-to-one map from the bits of numbers to normalised keys, and which of those tie.
#[derive(Clone, Copy, DeviceType)]
pub struct Codec<K: UnsignedInt> {
    /// Bits to invert in every key.
    flip: K,
    /// More bits to invert in a key whose top bit is set. The top bit is never among them.
    flip_if_negative: K,
    /// This many of the lowest values then wrap round to become the highest.
    rotation: K,
    ties: Ties<K>,
}

/// Maps normalised keys that tie, and so must keep their order, to the same integer.
#[derive(Clone, Copy, DeviceType)]
struct Ties<K: UnsignedInt> {
    /// Keys outside `least..=least + span` are NaNs, which all become `nan`.
    least: K,
    span: K,
    nan: K,
    /// The bits that are compared.
    mask: K,
}

impl<K: UnsignedInt> Codec<K> {
    /// For a sort of keys alone, in which only identical keys tie.
    pub fn total(format: Format, descending: bool) -> Self {
        // The flips give IEEE's total order, which has NaNs at both ends.
        let nans = Self::nans_of_a_sign(format);
        let rotation = if descending { nans.wrapping_neg() } else { nans };
        Self { rotation, ..Self::flipping(format, descending) }
    }

    /// For a stable sort by some `bits`, in which NaNs tie.
    pub fn tying(format: Format, descending: bool, bits: Range<u32>) -> Self {
        let nans = Self::nans_of_a_sign(format);
        let below = |bit: u32| K::ONE.checked_shl(bit).map_or(K::MAX, |power| power - K::ONE);
        let ties = Ties {
            least: nans,
            span: K::MAX - nans - nans,
            nan: if descending { K::ZERO } else { K::MAX },
            mask: below(bits.end) & !below(bits.start),
        };
        Self { ties, ..Self::flipping(format, descending) }
    }

    /// For keys that this codec has encoded, and that have then been widened.
    pub fn widened<W: UnsignedInt>(self) -> Codec<W> {
        let mut ties = self.map(|bits| bits.cast()).ties;
        if self.is_integer() {
            ties.span = W::MAX;
        }
        if self.has_ties() { Codec { ties, ..Codec::identity() } } else { Codec::identity() }
    }

    /// For keys that are at the top of wider words, as [`to_word`] puts them.
    pub fn of_words<W: UnsignedInt>(self) -> Codec<W> {
        let (codec, unused) = (self.map(to_word::<K, W>), !to_word::<K, W>(K::MAX));
        let Ties { span, mask, .. } = codec.ties;
        Codec { ties: Ties { span: span | unused, mask: mask | unused, ..codec.ties }, ..codec }
    }

    pub fn without_ties(self) -> Self {
        Self { ties: Self::identity().ties, ..self }
    }

    /// The most passes that a radix sort can need.
    pub fn most_digits(self) -> u32 {
        self.ties.mask.count_ones().div_ceil(u8::BITS)
    }

    fn map<W: UnsignedInt>(self, change: impl Fn(K) -> W) -> Codec<W> {
        let Self { flip, flip_if_negative, rotation, ties: Ties { least, span, nan, mask } } = self;
        Codec {
            flip: change(flip),
            flip_if_negative: change(flip_if_negative),
            rotation: change(rotation),
            ties: Ties {
                least: change(least),
                span: change(span),
                nan: change(nan),
                mask: change(mask),
            },
        }
    }

    fn flipping(format: Format, descending: bool) -> Self {
        let sign = if format == Format::Unsigned { K::ZERO } else { !(K::MAX >> 1) };
        let is_float = matches!(format, Format::Float { .. });
        Self {
            flip: if descending { !sign } else { sign },
            flip_if_negative: if is_float { !sign } else { K::ZERO },
            ..Self::identity()
        }
    }

    /// How many NaNs have each sign: one for each mantissa but zero.
    fn nans_of_a_sign(format: Format) -> K {
        match format {
            Format::Float { mantissa_bits } => (K::ONE << mantissa_bits) - K::ONE,
            _ => K::ZERO,
        }
    }
}

#[device]
impl<K: UnsignedInt> Codec<K> {
    /// For keys that are normalised already.
    pub fn identity() -> Self {
        let ties = Ties { least: K::ZERO, span: K::MAX, nan: K::ZERO, mask: K::MAX };
        Self { flip: K::ZERO, flip_if_negative: K::ZERO, rotation: K::ZERO, ties }
    }

    pub fn changes_bits(self) -> bool {
        (self.flip | self.flip_if_negative | self.rotation) != K::ZERO
    }

    pub fn has_ties(self) -> bool {
        (self.ties.span & self.ties.mask) != K::MAX
    }

    pub fn encode(self, key: K) -> K {
        (self.flip_negative(key) ^ self.flip).wrapping_sub(self.rotation)
    }

    pub fn decode(self, encoded: K) -> K {
        self.flip_negative(encoded.wrapping_add(self.rotation) ^ self.flip)
    }

    /// The same integer for all normalised keys that tie with this one.
    pub fn tie(self, encoded: K) -> K {
        let Ties { least, span, nan, mask } = self.ties;
        mask & if encoded.wrapping_sub(least) > span { nan } else { encoded }
    }

    /// What a stable sort compares.
    pub fn rank(self, key: K) -> K {
        self.tie(self.encode(key))
    }

    /// The [`rank`](Self::rank) of each key. Testing once for all makes those of integers cheap.
    pub fn ranks<const N: usize>(self, keys: [K; N]) -> [K; N] {
        if self.is_integer() {
            std::array::from_fn(|i| self.rank_of_integer(keys[i]))
        } else {
            std::array::from_fn(|i| self.rank(keys[i]))
        }
    }

    /// A quicker [`rank`](Self::rank) for a codec that [`is_integer`](Self::is_integer).
    pub fn rank_of_integer(self, key: K) -> K {
        (key ^ self.flip) & self.ties.mask
    }

    pub fn is_integer(self) -> bool {
        (self.flip_if_negative | self.rotation | !self.ties.span) == K::ZERO
    }

    /// Whether the keys that compare as `low..=high` are floats on both sides of zero.
    pub fn has_floats_of_both_signs(self, low: K, high: K) -> bool {
        self.flip_if_negative != K::ZERO && (low ^ high) > K::MAX >> 1
    }

    pub fn ignored_bits(self) -> K {
        !self.ties.mask
    }

    fn flip_negative(self, bits: K) -> K {
        let ones_if_negative = (bits >> (K::BITS - 1)).wrapping_neg();
        bits ^ (self.flip_if_negative & ones_if_negative)
    }
}

/// Puts a key at the top of a word. Arithmetic on a narrower integer would need masking after each step.
#[device]
pub fn to_word<K: UnsignedInt, W: UnsignedInt>(key: K) -> W {
    key.cast::<W>() << (W::BITS - K::BITS)
}

#[device]
pub fn from_word<K: UnsignedInt, W: UnsignedInt>(word: W) -> K {
    (word >> (W::BITS - K::BITS)).cast()
}
