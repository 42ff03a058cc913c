//! One read of all the keys, which counts their digits, and finds which bits vary and whether they are
//! in order.

use super::tickets::Tickets;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::BUCKETS;
use crate::sort::common::codec::{Codec, to_word};
use crate::sort::common::digits::{Digits, Extent};
use crate::sort::common::pairs::DoubleBuffer;
use crate::sort::common::stable_scatter::{Count, THREADS};
use crate::sort::common::striped::{Striped, tid};

/// Keys that a thread loads before it looks at any.
const BATCH: usize = 16;

/// An [`Extent`] in words that have atomic operations, and whether a key is less than the one before.
#[derive(Clone, Copy, DeviceType)]
pub struct Findings {
    extent: Extent<u64>,
    descents: u32,
}

#[device]
impl Findings {
    pub fn none() -> Self {
        Self { extent: Extent::empty(), descents: 0 }
    }

    pub fn extent<W: UnsignedInt>(self) -> Extent<W> {
        self.extent.cast()
    }

    pub fn has_descent(self) -> bool {
        self.descents > 0
    }

    fn add(&mut self, extent: Extent<u64>, has_descent: bool) {
        atomic::min(&mut self.extent.low, extent.low);
        atomic::max(&mut self.extent.high, extent.high);
        atomic::or(&mut self.extent.varying, extent.varying);
        atomic::or(&mut self.extent.mirrored, extent.mirrored);
        if has_descent {
            atomic::store(&mut self.descents, 1);
        }
    }
}

/// What to look for. Each task is a *chunk* of whole tiles.
#[derive(Clone, Copy, DeviceType)]
pub struct Survey<W: UnsignedInt> {
    pub codec: Codec<W>,
    pub digits: Digits<W>,
    /// Whether it copies the input to the first alternate.
    pub copies: bool,
    pub checks_order: bool,
    /// Whether nothing else is of interest, so that the first descent ends the survey.
    pub only_checks_order: bool,
    pub tile_len: u32,
    pub tiles_per_chunk: u32,
    pub chunks: u32,
}

/// Where a survey leaves its results.
#[derive(DeviceType)]
pub struct Report<'a, I: Count> {
    pub findings: &'a mut Findings,
    /// One for each digit.
    pub histograms: &'a mut [[usize; BUCKETS]],
    /// It zeroes this, for the passes.
    pub tile_status: &'a mut [[I; BUCKETS]],
}

#[device]
impl<W: UnsignedInt> Survey<W> {
    /// The whole grid makes the survey, and ends its phase. `counts` is shared memory for a histogram of
    /// each digit.
    pub fn run<K: UnsignedInt, V: UnsignedInt, I: Count, const PAIRS: bool>(
        self,
        tickets: &mut Tickets,
        buffers: &mut DoubleBuffer<K, V>,
        counts: &mut [u32],
        Report { findings, histograms, tile_status }: Report<I>,
    ) {
        let of_warps = shared::array::<Extent<W>, { THREADS / warp::SIZE as usize }>();
        let (digits, len) = (self.digits.count() as usize, buffers.primary.unsorted_keys().len());
        while let Some(chunk) = tickets.take(self.chunks) {
            let first_tile = chunk as usize * self.tiles_per_chunk as usize;
            let start = first_tile * self.tile_len as usize;
            let end = len.min(start + self.tiles_per_chunk as usize * self.tile_len as usize);
            for digit in 0..digits {
                counts[digit * BUCKETS + tid()] = 0;
            }
            let is_over =
                self.only_checks_order && tid() == 0 && atomic::load(&findings.descents) > 0;
            if digits > 0 {
                let rows = tile_status[first_tile..].iter_mut().take(self.tiles_per_chunk as usize);
                rows.for_each(|row| row[tid()] = I::ZERO);
            }
            let end = if block::sync_or(is_over) { start } else { end };
            let (extent, has_descent) = self.read::<K, V, PAIRS>(buffers, (start, end), counts);
            let claim = tickets.claim();
            let of_warp = extent.of_warp();
            if warp::lane() == 0 {
                of_warps[warp::id() as usize] = of_warp;
            }
            let has_descent = block::sync_or(has_descent);
            if tid() < warp::SIZE as usize {
                let extent = of_warps[tid() % of_warps.len()].of_warp();
                if tid() == 0 {
                    findings.add(extent.cast(), has_descent);
                }
            }
            for digit in 0..digits {
                let count = counts[digit * BUCKETS + tid()];
                if count > 0 {
                    atomic::add(&mut histograms[digit][tid()], count as usize);
                }
            }
            tickets.hold(claim);
        }
        tickets.finish_phase();
        tickets.await_phase(self.chunks);
    }

    /// Counts this thread's keys of a chunk. Gives their extent, and whether one is above the next.
    fn read<K: UnsignedInt, V: UnsignedInt, const PAIRS: bool>(
        self,
        buffers: &mut DoubleBuffer<K, V>,
        (start, end): (usize, usize),
        counts: &mut [u32],
    ) -> (Extent<W>, bool) {
        let DoubleBuffer { primary, alternate_keys, alternate_values } = buffers;
        let (keys, codec) = (primary.unsorted_keys(), self.codec);
        let (mut extent, mut has_descent) = (Extent::empty(), false);
        let (padding, reference) = (keys[0], codec.rank(to_word::<K, W>(keys[0])));
        let items_of = |keys: [K; BATCH]| codec.ranks(keys.map(to_word::<K, W>));
        #[unroll(1)]
        for first in (start..end).step_by(THREADS * BATCH) {
            let len = (end - first).min(THREADS * BATCH);
            // With copies of a key as padding, no later step needs a test for each item.
            let own = Striped::<K, THREADS, BATCH>::load_or(&keys[first..][..len], padding);
            if self.copies {
                if PAIRS && let Some(values) = primary.unsorted_values() {
                    Striped::<V, THREADS, BATCH>::load(&values[first..][..len])
                        .store_valid(&mut alternate_values[first..][..len]);
                }
                own.store_valid(&mut alternate_keys[first..][..len]);
            }
            let items = items_of(own.items);
            if self.checks_order {
                let later = &keys[first + 1..];
                let last = keys[keys.len() - 1];
                let next =
                    Striped::<K, THREADS, BATCH>::load_or(&later[..len.min(later.len())], last);
                #[unroll]
                for (i, next) in items_of(next.items).into_iter().enumerate() {
                    has_descent |= next < items[i];
                }
            }
            #[unroll]
            for item in items {
                extent.add(item, reference);
            }
            if self.digits.may_skip_mirrored() {
                #[unroll]
                for item in items {
                    extent.add_mirrored(item, reference);
                }
            } else {
                extent.mirrored = W::MAX;
            }
            let (mut digits, mut histogram) = (self.digits, 0);
            #[unroll(1)]
            while !digits.is_empty() {
                let (digit, counts) = (digits.pop(), &mut counts[histogram..][..BUCKETS]);
                #[unroll]
                for item in items {
                    atomic::add(&mut counts[digit.of(item) as usize], 1);
                }
                if tid() == 0 {
                    let padded = (THREADS * BATCH - len) as u32;
                    atomic::sub(&mut counts[digit.of(reference) as usize], padded);
                }
                histogram += BUCKETS;
            }
        }
        (extent, has_descent)
    }
}
