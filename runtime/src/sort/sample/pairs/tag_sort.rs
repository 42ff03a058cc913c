//! Sorting a leaf's keys stably, whatever their width, by way of 32-bit tags.
//!
//! A key's *tag* has its position in the low bits, and above them a part of the key. The tags take one
//! of the two sorts of a [`BlockSort`]:
//!
//! - For the distribution sort that part is a *prefix*: the top bits of the interpolated key. Only
//!   different keys with the same prefix are then out of order, and odd-even transposition puts them right.
//! - For the radix sort it is the next two digits, which are fetched anew for every third pass.

use super::leaf_digits::StagedKeys;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::digits::{Digit, Digits};
use crate::sort::common::striped::{Striped, tid};
use crate::sort::sample::classify::{BUCKETS, FloatInterpolation, LinearClassifier};
use crate::sort::sample::leaf::{BlockSort, LeafItems, is_one_digit};
use crate::sort::sample::tuning::{LEAF_ITEMS, MAX_BIN, MAX_INEXACT_BIN};

/// Where a tag has the first of its two digits.
const FIRST_SHIFT: u32 = 16;

/// What is left to do for tags that have been [started](TagSort::start).
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u32)]
pub enum Repair {
    Nothing,
    /// The order within bins.
    Bins,
    /// Also that of different keys with the same prefix.
    BinsAndPrefixes,
}

#[derive(DeviceType)]
pub struct TagSort<'a, const THREADS: usize> {
    tags: BlockSort<'a, u32, THREADS>,
}

impl<const THREADS: usize> TagSort<'_, THREADS> {
    /// The positions that a tag can hold. With as many staged keys, looking one up needs no check.
    pub const POSITIONS: usize = (THREADS * LEAF_ITEMS).next_power_of_two();
    /// The lowest bit of the prefix.
    const PREFIX_STEP: u32 = Self::POSITIONS as u32;
}

#[device]
impl<'a, const THREADS: usize> TagSort<'a, THREADS> {
    /// Takes the shared memory of a [`BlockSort`].
    pub fn new(counters: &'a mut [u32], tags: &'a mut [u32]) -> Self {
        Self { tags: BlockSort::new(counters, tags) }
    }

    /// The first part of the sort, which also stores the block's `len` keys in `staged`. It starts with a
    /// barrier, so other threads may still be reading the previous leaf, and ends with one.
    pub fn start<K: UnsignedInt>(
        &mut self,
        keys: &LeafItems<K, THREADS>,
        len: u32,
        codec: Codec<K>,
        staged: &mut [K],
    ) -> Repair {
        block::sync();
        keys.store(staged);
        let items = keys.comparable(codec);
        let (low, high) = self.tags.histogram().prepare(&items);
        if !is_one_digit(low, high) {
            let tag = |position: usize, interpolated: u32| {
                (interpolated & !(Self::PREFIX_STEP - 1)) | position as u32
            };
            let (tags, is_exact) = if codec.has_floats_of_both_signs(low, high) {
                let floats = FloatInterpolation::new(low, high);
                (items.map(|position, item| tag(position, floats.interpolate(item))), false)
            } else {
                let linear = LinearClassifier::new(low, high, BUCKETS);
                let tags =
                    items.map(|position, item| tag(position, linear.interpolate_finely(item)));
                (tags, linear.min_gap() >= Self::PREFIX_STEP)
            };
            let max_bin = if is_exact { MAX_BIN } else { MAX_INEXACT_BIN };
            if self.tags.histogram().count(&tags, |tag| tag, max_bin) {
                self.tags.scatter(&tags, len, |tag| tag);
                return if is_exact { Repair::Bins } else { Repair::BinsAndPrefixes };
            }
        }
        // Loading the keys again spares the registers that would keep them.
        let keys = StagedKeys::<K, THREADS> { keys: &staged[..Self::POSITIONS], len, codec };
        let digits = keys.digits(low, high, self.tags.histogram().bins);
        self.radix_sort(digits, keys);
        Repair::Nothing
    }

    /// The rest of the sort.
    pub fn repair<K: UnsignedInt>(
        &mut self,
        repair: Repair,
        len: u32,
        codec: Codec<K>,
        staged: &[K],
    ) {
        if repair != Repair::Nothing {
            self.tags.repair(len);
        }
        if repair == Repair::BinsAndPrefixes {
            self.sort_equal_prefixes(len, |tag| codec.rank(staged[Self::position_in(tag)]));
        }
    }

    /// After the sort, where the key of a `rank` is staged.
    pub fn position(&self, rank: usize) -> usize {
        Self::position_in(self.tags.items[rank])
    }

    fn position_in(tag: u32) -> usize {
        (tag % Self::PREFIX_STEP) as usize
    }

    /// Ends with a barrier.
    fn radix_sort<K: UnsignedInt>(&mut self, mut digits: Digits<K>, keys: StagedKeys<K, THREADS>) {
        if digits.is_empty() {
            Striped::<u32, THREADS, LEAF_ITEMS>::from_fn(keys.len as usize, |at| at as u32)
                .store(self.tags.items);
            return block::sync();
        }
        let rows = keys.len.div_ceil(THREADS as u32);
        let first = block::RadixRank::<THREADS>::first(rows);
        let mut tags: [u32; LEAF_ITEMS] = std::array::from_fn(|i| first + i as u32 * warp::SIZE);
        let mut shift = u32::BITS;
        #[unroll(1)]
        loop {
            let digit = digits.pop();
            let mut own = tags;
            if shift == u32::BITS {
                let mut later = digits;
                let mut next = || if later.is_empty() { digit } else { later.pop() };
                Self::fetch_digits(&mut own, &mut tags, rows, [digit, next(), next()], keys);
                shift = FIRST_SHIFT;
            } else {
                own = std::array::from_fn(|i| tags[i] >> shift);
                shift += u8::BITS;
            }
            self.tags.scatter_by_digits(tags, own, rows);
            if digits.is_empty() {
                return;
            }
            tags = block::RadixRank::<THREADS>::load(self.tags.items, rows);
        }
    }

    /// Of three `digits` of each tag's key, puts the first in the low byte of `own`, and the other two in the
    /// tag. Positions beyond the keys are padding, which has the greatest digits.
    fn fetch_digits<K: UnsignedInt>(
        own: &mut [u32; LEAF_ITEMS],
        tags: &mut [u32; LEAF_ITEMS],
        rows: u32,
        digits: [Digit<K>; 3],
        StagedKeys { keys, len, codec }: StagedKeys<K, THREADS>,
    ) {
        /// More keys at a time would be spilled.
        const BATCH: usize = 3;
        #[unroll]
        for first in (0..LEAF_ITEMS).step_by(BATCH) {
            if first as u32 >= rows {
                break;
            }
            let items: [K; BATCH] =
                codec.ranks(std::array::from_fn(|i| keys[Self::position_in(tags[first + i])]));
            #[unroll]
            for i in 0..BATCH {
                let distance = items[i].wrapping_sub(digits[0].origin);
                let [low, middle, high] =
                    digits.map(|digit| (distance >> digit.shift).cast::<u32>());
                own[first + i] = low;
                tags[first + i] = with_digits(tags[first + i], middle, high);
            }
        }
        // Only the last warps have any padding.
        if (tid() as u32 / warp::SIZE + 1) * rows * warp::SIZE > len {
            #[unroll]
            for i in 0..LEAF_ITEMS {
                if Self::position_in(tags[i]) as u32 >= len {
                    (own[i], tags[i]) = (u32::MAX, tags[i] | u32::MAX << FIRST_SHIFT);
                }
            }
        }
    }

    /// An odd-even transposition sort of the neighbours with equal prefixes. It takes no more rounds than a
    /// bin has items, and ends with a barrier.
    fn sort_equal_prefixes<K: UnsignedInt>(&mut self, len: u32, item_of: impl Fn(u32) -> K) {
        let tags = &mut *self.tags.items;
        let mut ties = 0u32;
        #[unroll]
        for i in 0..LEAF_ITEMS {
            let at = i * THREADS + tid();
            if at as u32 + 1 < len && tags[at] ^ tags[at + 1] < Self::PREFIX_STEP {
                ties |= 1 << i;
            }
        }
        if !block::sync_or(ties != 0) {
            return;
        }
        let (mut parity, mut was_quiet) = (0, false);
        #[unroll(1)]
        loop {
            let (mut left, mut swapped) = (if tid() % 2 == parity { ties } else { 0 }, false);
            while left != 0 {
                let at = left.trailing_zeros() as usize * THREADS + tid();
                if item_of(tags[at + 1]) < item_of(tags[at]) {
                    tags.swap(at, at + 1);
                    swapped = true;
                }
                left &= left - 1;
            }
            let is_quiet = !block::sync_or(swapped);
            if is_quiet && was_quiet {
                return;
            }
            (parity, was_quiet) = (1 - parity, is_quiet);
        }
    }
}

/// The low half of a `tag`, and above it the low bytes of `first` and `last`.
#[device]
fn with_digits(tag: u32, first: u32, last: u32) -> u32 {
    // The compiler would take five instructions.
    // SAFETY: it touches only its registers.
    unsafe {
        ptx!(
            "{{ .reg .b32 both; prmt.b32 both, {first}, {last}, 0x40; prmt.b32 {out}, {tag}, both, 0x5410; }}",
            tag = tag, first = first, last = last,
            else tag & 0xffff | (first & 0xff) << FIRST_SHIFT | last << (FIRST_SHIFT + u8::BITS)
        )
    }
}
