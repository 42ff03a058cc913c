//! Packs the *deciding* bits of normalised keys that are wider than a word, so that they fill fewer.
//!
//! A bit decides nothing if it is the same in all keys. Nor does it if it follows from the bit above it,
//! as the high bits of small signed numbers do from their sign.

use std::ops::Range;

use crate::Result;
use crate::prelude::*;
use crate::sort::api::key::{NormalisedKey, SortKey, mask_of, shifted, width};
use crate::sort::common::moves::{MOVING_BLOCK, Origins, OriginsArgs, move_elements, moving_grid};
use crate::sort::common::striped::tid;

/// Keys that a thread loads before it looks at any.
const BATCH: usize = 4;
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// The bits of a word that differ between keys, and those whose exclusive or with the next one up does.
type Variation = [u64; 2];

/// It is on the device, and the host never learns how many bits decide.
pub struct Packing(Buffer<Variation>);

impl Packing {
    /// Reads the key of each of at least one element. Only its `bits` are compared.
    pub fn find<T: DeviceData, K: SortKey>(
        elements: &Slice<T>,
        key: impl DeviceFn<fn(T) -> K>,
        bits: Range<u32>,
    ) -> Result<Self> {
        let (dev, words) = (elements.device(), width::<K>().div_ceil(u64::BITS) as usize);
        let mut variations = dev.zeros(words)?;
        let most = BLOCKS_PER_MULTIPROCESSOR * dev.limits().multiprocessors as usize;
        let blocks = elements.len().div_ceil(BATCH * MOVING_BLOCK).min(most);
        let grid = Grid::new(blocks, MOVING_BLOCK).shared_bytes(words * size_of::<Variation>());
        find_variations(elements, key, (bits.start, bits.end), &mut variations)
            .launch(dev, grid)?;
        Ok(Self(variations))
    }

    /// Fills `words` with the packed bits from `low` up of the key at each origin. If there are no such
    /// bits, it leaves them as they are, unless `low` is zero.
    pub fn read_words<T: DeviceData, K: SortKey>(
        &self,
        elements: &Slice<T>,
        key: impl DeviceFn<fn(T) -> K>,
        origins: OriginsArgs,
        low: u32,
        words: &mut Slice<u64>,
    ) -> Result<()> {
        pack_keys(elements, key, origins, &self.0, low, words)
            .launch(elements.device(), moving_grid(elements.len()))
    }
}

#[kernel(threads = MOVING_BLOCK)]
fn find_variations<T: DeviceData, K: SortKey>(
    elements: &[T],
    key: impl Fn(T) -> K,
    (start, end): (u32, u32),
    variations: &mut [Variation],
) {
    let of_block = shared::slice::<Variation>(variations.len());
    for word in (tid()..of_block.len()).step_by(MOVING_BLOCK) {
        of_block[word] = [0; 2];
    }
    block::sync();
    let (reference, last) = (key(elements[0]).sort_key(), elements.len() - 1);
    let firsts =
        (block::id() * BATCH * MOVING_BLOCK..=last).step_by(BATCH * thread::global_count());
    #[unroll(1)]
    for first in firsts {
        let keys: [K::Key; BATCH] = std::array::from_fn(|i| {
            key(elements[last.min(first + i * MOVING_BLOCK + tid())]).sort_key()
        });
        #[unroll]
        for word in 0..const { width::<K>().div_ceil(64) } {
            let (low, mut own) = (64 * word as i32, [0; 2]);
            #[unroll]
            for key in keys {
                let changed = (key.word(low) ^ reference.word(low)) & mask_of(start, end, low);
                own = [own[0] | changed, own[1] | (changed ^ changed >> 1)];
            }
            // After the first few keys, hardly any adds a bit.
            #[unroll]
            for i in 0..2 {
                if own[i] & !atomic::load(&of_block[word as usize][i]) != 0 {
                    atomic::or(&mut of_block[word as usize][i], own[i]);
                }
            }
        }
    }
    block::sync();
    for word in (tid()..of_block.len()).step_by(MOVING_BLOCK) {
        atomic::or(&mut variations[word][0], of_block[word][0]);
        atomic::or(&mut variations[word][1], of_block[word][1]);
    }
}

#[kernel(threads = MOVING_BLOCK)]
fn pack_keys<T: DeviceData, K: SortKey>(
    elements: &[T],
    key: impl Fn(T) -> K,
    origins: Origins<'_>,
    variations: &[Variation],
    low: u32,
    words: &mut [u64],
) {
    let deciding: u32 = variations.iter().map(|bits| (bits[0] & bits[1]).count_ones()).sum();
    if low == 0 || low < deciding {
        move_elements(words, |i| (i, pack(key(elements[origins.of(i)]), variations, low)));
    }
}

/// The 64 deciding bits from the `low`th up.
#[device]
fn pack<K: SortKey>(key: K, variations: &[Variation], low: u32) -> u64 {
    let (key, mut packed, mut at) = (key.sort_key(), 0, -(low as i32));
    #[unroll]
    for word in 0..const { width::<K>().div_ceil(64) } {
        let [varying, varying_from_next] = variations[word as usize];
        let mut mask = varying & varying_from_next;
        let end = at + mask.count_ones() as i32;
        if at < 64 && end > 0 {
            let bits = key.word(64 * word as i32);
            #[unroll(1)]
            while mask != 0 {
                // The carry clears the lowest run of ones.
                let rest = mask & mask.wrapping_add(mask & mask.wrapping_neg());
                packed |= shifted(bits & (mask ^ rest), mask.trailing_zeros() as i32 - at);
                (at, mask) = (at + (mask ^ rest).count_ones() as i32, rest);
            }
        }
        at = end;
    }
    packed
}
