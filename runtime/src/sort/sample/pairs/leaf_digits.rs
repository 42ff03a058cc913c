//! Finds the fewest digits that tell a leaf's staged keys apart.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::digits::{Digits, Extent};
use crate::sort::common::striped::tid;
use crate::sort::sample::leaf::block_or;
use crate::sort::sample::tuning::LEAF_ITEMS;

/// Keys that a thread looks at together.
const BATCH: usize = 3;
/// With fewer digits than this, a search for [repeats](StagedKeys::digits_of_repeats) costs more than it saves.
const MANY_DIGITS: u32 = 4;

#[derive(Clone, Copy, DeviceType)]
pub struct StagedKeys<'a, K: UnsignedInt, const THREADS: usize> {
    /// Of which the first `len` are the leaf's.
    pub keys: &'a [K],
    pub len: u32,
    pub codec: Codec<K>,
}

#[device]
impl<K: UnsignedInt, const THREADS: usize> StagedKeys<'_, K, THREADS> {
    /// For keys that compare as `low..=high`. `bins` is shared memory, with a power of two of words, which
    /// are free after a barrier.
    pub fn digits(self, low: K, high: K, bins: &mut [u32]) -> Digits<K> {
        let mut varying = K::ZERO;
        self.for_each(LEAF_ITEMS, |_, item| varying |= item ^ low);
        let digits = Digits::of(Extent::new(low, high, block_or::<K, THREADS>(varying)));
        if K::BITS > 32
            && digits.count() >= MANY_DIGITS
            && let Some(fewer) = self.digits_of_repeats(low, high, bins)
        {
            return fewer;
        }
        digits
    }

    /// A few values that are repeated can vary in all their bits, as prices do in an `f64`. If their top
    /// bits tell them apart, these are the digits of those.
    fn digits_of_repeats(self, low: K, high: K, bins: &mut [u32]) -> Option<Digits<K>> {
        let width = K::BITS - (high - low).leading_zeros();
        let (shift, last) = (width - bins.len().ilog2(), bins.len() - 1);
        let bin_of = |item: K| ((item - low) >> shift).cast::<usize>() & last;
        // The first rows give a quick answer for most other keys.
        #[unroll(1)]
        for rows in [BATCH, LEAF_ITEMS] {
            // Each bin keeps the position of any one of its keys, with which the others are compared.
            self.for_each(rows, |position, item| atomic::store(&mut bins[bin_of(item)], position));
            block::sync();
            let mut differs = false;
            self.for_each(rows, |_, item| {
                differs |= item
                    != self.codec.rank(self.keys[bins[bin_of(item)] as usize % self.keys.len()]);
            });
            if block::sync_or(differs) {
                return None;
            }
        }
        Some(Digits::covering(low, K::cast_from(last) << shift))
    }

    /// Visits the position of each of this thread's keys in the first `rows`, and what is compared of it.
    /// The leaf's last key stands in for any beyond it.
    fn for_each(self, rows: usize, mut visit: impl FnMut(u32, K)) {
        let end = self.len.min((rows * THREADS) as u32) as u16;
        #[unroll(1)]
        for batch in 0..end.div_ceil((BATCH * THREADS) as u16) {
            let first = batch as u32 * (BATCH * THREADS) as u32 + tid() as u32;
            let position = |i: usize| (first + (i * THREADS) as u32).min(self.len - 1);
            let items: [K; BATCH] = self
                .codec
                .ranks(std::array::from_fn(|i| self.keys[position(i) as usize % self.keys.len()]));
            #[unroll]
            for i in 0..BATCH {
                visit(position(i), items[i]);
            }
        }
    }
}
