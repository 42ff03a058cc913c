//! Counting sort of 8- and 16-bit keys: a histogram of the values, a scan of it, and then as many
//! copies of each value as were counted.

use super::common::codec::Codec;
use super::common::fill::fill;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// The radix sort is quicker for fewer bytes of keys than this.
pub const MIN_BYTES: usize = 16 << 20;
/// Threads in a block that counts or scans.
const COUNTING_BLOCK: usize = 1024;
/// Keys that a thread loads before it counts any of them.
const ITEMS_PER_THREAD: usize = 16;
const TILE: usize = COUNTING_BLOCK * ITEMS_PER_THREAD;
/// The most bins that a block has in shared memory. With more values, several blocks read each key.
const MAX_BINS: usize = 32_768;
/// A longer chunk could overflow a count.
const MAX_CHUNK_LEN: usize = 1 << 31;
const WARP: usize = warp::SIZE as usize;
const ADDING_BLOCK: usize = 256;
/// Threads in a block that writes keys from their counts.
const FILL_BLOCK: usize = 256;
/// Such blocks for each multiprocessor.
const FILL_BLOCKS: usize = 8;

pub fn sort<K: UnsignedInt>(keys: &mut Slice<K>, codec: Codec<K>) -> crate::Result<()> {
    let dev = keys.device().clone();
    let values = 1usize << K::BITS;
    let bins_that_fit = dev.limits().shared_bytes_per_block / size_of::<u32>();
    let bins = values.min(MAX_BINS).min(1 << bins_that_fit.ilog2());
    let blocks_per_chunk = values / bins;
    // Each chunk has counts of its own to add up, so the chunks are as few as fill the device.
    let resident = (dev.limits().shared_bytes_per_block / size_of::<u32>() / bins).min(2);
    let blocks = resident * dev.limits().multiprocessors as usize;
    let chunk_len = keys.len().div_ceil((blocks / blocks_per_chunk).max(1)).next_multiple_of(TILE);
    let chunk_len = chunk_len.min(MAX_CHUNK_LEN);
    let chunks = keys.len().div_ceil(chunk_len);
    let counters = Grid::new(chunks * blocks_per_chunk, COUNTING_BLOCK);
    let writers = Grid::new(FILL_BLOCKS * dev.limits().multiprocessors as usize, FILL_BLOCK);

    let (mut counts, mut totals, mut ends) = dev.scratch(|scratch| {
        (scratch.take(chunks * values), scratch.take(values), scratch.take(values))
    })?;
    histogram(keys, codec, chunk_len, bins as u32, &mut counts)
        .launch(&dev, counters.shared_bytes(bins * size_of::<u32>()))?;
    add_counts(&counts, &mut totals).launch(&dev, Grid::new(values / WARP, ADDING_BLOCK))?;
    scan_counts(&totals, &mut ends).launch(&dev, Grid::each())?;
    fill_keys(&ends, codec, keys).launch(&dev, writers)
}

/// Each block counts one chunk of the keys into `bins` consecutive values. Neighbouring blocks take
/// the same chunk, so that all but one find it in the cache.
#[kernel(threads = COUNTING_BLOCK)]
fn histogram<K: UnsignedInt>(
    keys: &[K],
    codec: Codec<K>,
    chunk_len: usize,
    bins: u32,
    of_chunks: &mut [u32],
) {
    let bins = bins as usize;
    let counts = shared::slice::<u32>(bins);
    let (tid, id) = (thread::idx().x as usize, block::idx().x as usize);
    let blocks_per_chunk = (1 << K::BITS) / bins;
    let first_value = id % blocks_per_chunk * bins;
    let rest = &keys[id / blocks_per_chunk * chunk_len..];
    let chunk = &rest[..rest.len().min(chunk_len)];

    for value in (tid..bins).step_by(COUNTING_BLOCK) {
        counts[value] = 0;
    }
    block::sync();
    for first in (tid..chunk.len()).step_by(TILE) {
        let (mine, mut items) = (&chunk[first..], [K::ZERO; ITEMS_PER_THREAD]);
        #[unroll]
        for i in 0..ITEMS_PER_THREAD {
            if i * COUNTING_BLOCK < mine.len() {
                items[i] = mine[i * COUNTING_BLOCK];
            }
        }
        #[unroll]
        for i in 0..ITEMS_PER_THREAD {
            let bin = codec.encode(items[i]).cast::<u32>().wrapping_sub(first_value as u32);
            if i * COUNTING_BLOCK < mine.len() && (bin as usize) < bins {
                atomic::add(&mut counts[bin as usize], 1);
            }
        }
    }
    block::sync();
    let own = &mut of_chunks[id * bins..][..bins];
    for value in (tid..bins).step_by(COUNTING_BLOCK) {
        own[value] = counts[value];
    }
}

/// Adds up each value's counts in all the chunks. A block has a value for each lane, and its warps share the
/// chunks.
#[kernel(threads = ADDING_BLOCK, starts_early)]
fn add_counts(of_chunks: &[u32], totals: &mut [usize]) {
    let of_warps = shared::array::<[usize; WARP], { ADDING_BLOCK / WARP }>();
    let (lane, own_warp) = (warp::lane() as usize, warp::id() as usize);
    let value = block::id() * WARP + lane;
    let own =
        (own_warp * totals.len() + value..of_chunks.len()).step_by(of_warps.len() * totals.len());
    of_warps[own_warp][lane] = own.map(|i| of_chunks[i] as usize).sum();
    block::sync();
    if own_warp == 0 {
        totals[value] = of_warps.iter().map(|counts| counts[lane]).sum();
    }
}

/// Finds the position where each value's copies end. There are so few values that each block adds
/// up those before its own by itself.
#[kernel(threads = COUNTING_BLOCK, starts_early)]
fn scan_counts(totals: &[usize], ends: &mut [usize]) {
    let (tid, value) = (thread::idx().x as usize, thread::global_id());
    let earlier_blocks =
        (tid..value - tid).step_by(COUNTING_BLOCK).map(|i| totals[i]).sum::<usize>();
    let count = if value < totals.len() { totals[value] } else { 0 };
    let start =
        block::reduce(earlier_blocks, |a, b| a + b) + block::exclusive_scan(count, 0, |a, b| a + b);
    if value < ends.len() {
        ends[value] = start + count;
    }
}

#[kernel(threads = FILL_BLOCK, starts_early)]
fn fill_keys<K: UnsignedInt>(ends: &[usize], codec: Codec<K>, keys: &mut [K]) {
    fill(keys, ends, |value| codec.decode(K::cast_from(value)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::sort::common::codec::Format;

    fn check<K: UnsignedInt>(dev: &Device, len: usize) -> crate::Result<()> {
        let _one_call = dev.transaction();
        let key = |i: usize| K::cast_from((i as u32).wrapping_mul(0x9e37_79b9) >> (16 + i % 16));
        let mut expected = Vec::from_iter((0..len).map(key));
        let mut keys = dev.upload(&expected)?;
        sort(&mut keys, Codec::total(Format::Unsigned, true))?;
        expected.sort_by(|a, b| b.cmp(a));
        assert!(keys.to_vec()? == expected, "{len} keys of {} bits", K::BITS);
        Ok(())
    }

    /// Users' sorts are too long for the checking mode.
    #[test]
    fn one_chunk_and_several_pass_the_checking_mode() -> crate::Result<()> {
        check::<u8>(&Device::cpu_checked()?, TILE)?;
        check::<u8>(&Device::cpu_checked()?, TILE + 1)?;
        check::<u16>(&Device::cpu_checked_with(Limits::T4)?, TILE + 1)
    }
}
