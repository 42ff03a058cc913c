//! Keys to items and back. An *item* is an unsigned integer whose order is the wanted one.

use crate::num::UnsignedInt;
use crate::prelude::*;

/// A one-to-one map from the bits of keys to items.
#[derive(Clone, Copy, DeviceType)]
pub struct Codec<K: UnsignedInt> {
    /// Bits to invert in every key.
    pub(super) flip: K,
    /// More bits to invert in a key whose top bit is set. The top bit is never among them.
    pub(super) flip_if_negative: K,
    /// This many of the lowest values then wrap round to become the highest.
    pub(super) rotation: K,
}

#[device]
impl<K: UnsignedInt> Codec<K> {
    /// For data that is items already.
    pub(super) fn identity() -> Self {
        Self { flip: K::ZERO, flip_if_negative: K::ZERO, rotation: K::ZERO }
    }

    pub(super) fn is_identity(self) -> bool {
        (self.flip | self.flip_if_negative | self.rotation) == K::ZERO
    }

    pub(super) fn encode(self, key: K) -> K {
        (self.flip_negative(key) ^ self.flip).wrapping_sub(self.rotation)
    }

    pub(super) fn decode(self, item: K) -> K {
        self.flip_negative(item.wrapping_add(self.rotation) ^ self.flip)
    }

    fn flip_negative(self, bits: K) -> K {
        let ones_if_negative = (bits >> (K::BITS - 1)).wrapping_neg();
        bits ^ (self.flip_if_negative & ones_if_negative)
    }
}
