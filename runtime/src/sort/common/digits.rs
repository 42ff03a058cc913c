//! Which bits of some normalised keys vary, and the fewest digits that a radix sort of them needs.

use crate::num::UnsignedInt;
use crate::prelude::*;

/// The most bits in a digit.
const MAX_WIDTH: u32 = u8::BITS;

/// What a look at some keys has found.
#[derive(Clone, Copy, DeviceType)]
pub struct Extent<K: UnsignedInt> {
    pub low: K,
    pub high: K,
    /// The bits in which a key differs from the *reference*: any one key, but the same for all.
    pub varying: K,
    /// The same once each key has been inverted if its top bit differs.
    pub mirrored: K,
}

#[device]
impl<K: UnsignedInt> Extent<K> {
    pub fn empty() -> Self {
        Self { low: K::MAX, high: K::ZERO, varying: K::ZERO, mirrored: K::ZERO }
    }

    /// For keys whose mirrored bits are not known.
    pub fn new(low: K, high: K, varying: K) -> Self {
        Self { low, high, varying, mirrored: K::MAX }
    }

    pub fn cast<W: UnsignedInt>(self) -> Extent<W> {
        let Self { low, high, varying, mirrored } = self;
        Extent {
            low: low.cast(),
            high: high.cast(),
            varying: varying.cast(),
            mirrored: mirrored.cast(),
        }
    }

    /// Leaves out the mirrored bits, which take as long as all the rest.
    pub fn add(&mut self, key: K, reference: K) {
        (self.low, self.high) = (self.low.min(key), self.high.max(key));
        self.varying |= key ^ reference;
    }

    pub fn add_mirrored(&mut self, key: K, reference: K) {
        let difference = key ^ reference;
        self.mirrored |= difference ^ (difference >> (K::BITS - 1)).wrapping_neg();
    }

    pub fn union(self, other: Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self {
            low,
            high,
            varying: self.varying | other.varying,
            mirrored: self.mirrored | other.mirrored,
        }
    }

    /// The union of all lanes' extents.
    pub fn of_warp(self) -> Self {
        let (low, high) = (warp::reduce_min(self.low), warp::reduce_max(self.high));
        Self {
            low,
            high,
            varying: warp::reduce_or(self.varying),
            mirrored: warp::reduce_or(self.mirrored),
        }
    }

    /// The bits that may decide the order once `origin` has been taken from each key.
    ///
    /// One that only follows the top bit does not. Such are the unused low bits of floats with both signs.
    pub fn varying_from(self, origin: K) -> K {
        if origin == K::ZERO || self.varying == K::ZERO {
            self.varying & (self.mirrored | !(K::MAX >> 1))
        } else if origin > self.low {
            K::MAX
        } else {
            (K::MAX >> (self.high - origin).leading_zeros()) & self.lowest_varying_and_above()
        }
    }

    fn lowest_varying_and_above(self) -> K {
        self.varying | self.varying.wrapping_neg()
    }
}

/// The digits of a least-significant-first radix sort. Each starts at the next bit that varies.
#[derive(Clone, Copy, DeviceType)]
pub struct Digits<K: UnsignedInt> {
    /// It is first taken from each key, for a short range can straddle a high power of two.
    pub origin: K,
    /// The bits that the digits have yet to cover.
    bits: K,
    /// Of each digit but the last, which has the most.
    width: u32,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Digit<K: UnsignedInt> {
    pub origin: K,
    pub shift: u32,
    pub mask: u32,
}

#[device]
impl<K: UnsignedInt> Digit<K> {
    pub fn of(self, key: K) -> u8 {
        ((key.wrapping_sub(self.origin) >> self.shift).cast::<u32>() & self.mask) as u8
    }

    /// The key that has this `value`, among keys that no other digit tells apart.
    pub fn key_with(self, value: u32, keys: Extent<K>) -> K {
        let own = K::cast_from(value) << self.shift;
        let like = if own > K::MAX >> 1 { keys.high } else { keys.low };
        (like.wrapping_sub(self.origin) & !self.bits() | own).wrapping_add(self.origin)
    }

    fn bits(self) -> K {
        K::cast_from(self.mask) << self.shift
    }
}

#[device]
impl<K: UnsignedInt> Digits<K> {
    pub fn none() -> Self {
        Self { origin: K::ZERO, bits: K::ZERO, width: MAX_WIDTH }
    }

    /// The digits of these `bits` of the keys' distances from an `origin`.
    pub fn covering(origin: K, bits: K) -> Self {
        Self { origin, bits, ..Self::none() }
    }

    /// The digits of the keys themselves or of their distances from the least, whichever are fewer.
    pub fn of(extent: Extent<K>) -> Self {
        let plain = Self { bits: extent.varying_from(K::ZERO), ..Self::none() };
        let rebased = Self { origin: extent.low, bits: extent.varying_from(extent.low), ..plain };
        if rebased.bits.count_ones().div_ceil(MAX_WIDTH) < plain.count() { rebased } else { plain }
    }

    /// As many digits as a `sample` needs, with their spare bits set aside for keys that it has missed.
    ///
    /// They are as narrow as that allows, for a scatter to fewer buckets has longer runs.
    pub fn guessed_from(sample: Extent<K>) -> Self {
        let mut digits = Self::of(sample);
        if digits.origin != K::ZERO {
            let reach = digits.covered() | !sample.lowest_varying_and_above();
            let spare = reach - (sample.high - sample.low);
            let margin = (spare >> 1).min(digits.origin) & sample.lowest_varying_and_above();
            return Self { origin: digits.origin - margin, bits: digits.covered(), ..digits };
        }
        let count = digits.count();
        for width in (1..MAX_WIDTH).rev() {
            // With a spare bit, the last digit has room for keys above the sample's.
            let narrower = Self { bits: digits.bits | digits.bits << 1, width, ..digits };
            if narrower.count() > count {
                break;
            }
            digits.width = width;
        }
        digits
    }

    pub fn is_empty(self) -> bool {
        self.bits == K::ZERO
    }

    /// Whether they may skip mirrored bits, which needs keys with either top bit.
    pub fn may_skip_mirrored(self) -> bool {
        self.origin == K::ZERO && self.bits > K::MAX >> 1
    }

    pub fn count(mut self) -> u32 {
        let mut count = 0;
        while !self.is_empty() {
            self.pop();
            count += 1;
        }
        count
    }

    /// Whether sorting by these digits sorts keys of this extent.
    pub fn suffice_for(self, extent: Extent<K>) -> bool {
        extent.varying_from(self.origin) & !self.covered() == K::ZERO
    }

    /// Takes the least significant digit. There must be one.
    pub fn pop(&mut self) -> Digit<K> {
        let shift = self.bits.trailing_zeros();
        let is_last = self.bits >> shift <= K::cast_from(u8::MAX);
        let mask = (1 << if is_last { MAX_WIDTH } else { self.width }) - 1;
        let digit = Digit { origin: self.origin, shift, mask };
        self.bits &= !digit.bits();
        digit
    }

    fn covered(mut self) -> K {
        let mut covered = K::ZERO;
        while !self.is_empty() {
            covered |= self.pop().bits();
        }
        covered
    }
}

#[cfg(test)]
mod tests {
    use super::{Digits, Extent};

    fn passes(keys: &[u32]) -> u32 {
        let mut extent = Extent::empty();
        for &key in keys {
            extent.add(key, keys[0]);
            extent.add_mirrored(key, keys[0]);
        }
        Digits::of(extent).count()
    }

    #[test]
    fn digits_skip_the_bits_that_cannot_decide() {
        assert_eq!(passes(&[0x0000_0000, 0x7fff_ffff, 0xffff_ffff]), 4);
        assert_eq!(passes(&[0x1200_3400, 0x12ff_34ff]), 2, "shared bits");
        assert_eq!(passes(&[0x7fff_fff0, 0x8000_0010]), 1, "a short range");
        assert_eq!(passes(&[0x3f00_ffff, 0x40ff_ffff, 0xc0ff_0000]), 2, "mirrored bits");
    }
}
