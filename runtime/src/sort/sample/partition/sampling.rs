//! Drawing a subproblem's sample, and sorting one with the whole device.

use crate::mixing::mix;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::guard::is_spared;
use crate::sort::common::striped::{Striped, tid};
use crate::sort::sample::tuning::LEAF_ITEMS;
use crate::{Result, Slice};

const WARP: usize = warp::SIZE as usize;
const SAMPLES_PER_THREAD: usize = 8;
/// Samples that one warp sorts.
const RUN: usize = WARP * SAMPLES_PER_THREAD;

/// Stratified sampling: a random key from each of `count` equal strata.
#[derive(Clone, Copy, DeviceType)]
pub struct Sampler {
    pub count: usize,
    pub seed: u64,
}

#[device]
impl Sampler {
    /// Loads the samples from number `first` on.
    pub fn load<K: UnsignedInt, const STRIDE: usize, const N: usize>(
        self,
        keys: &[K],
        first: usize,
    ) -> Striped<K, STRIDE, N> {
        let random = mix(self.seed.wrapping_add((first + tid()) as u64));
        let (offset, step) = (random as u32, (random >> 32) as u32);
        let stratum = (u32::MAX / self.count as u32) as u64;
        Striped::from_fn(self.count - first, |i| {
            let within = offset.wrapping_add(step.wrapping_mul((i / STRIDE) as u32));
            let fraction = ((((first + i) as u64) << 32) | within as u64) * stratum;
            keys[(fraction as u128).wrapping_mul(keys.len() as u128).wrapping_shr(64) as usize]
        })
    }
}

impl Sampler {
    /// Loads the kernels of [`sort`](Self::sort).
    pub fn prepare<K: UnsignedInt, const THREADS: usize>(
        runs: &mut Slice<K>,
        sorted: &mut Slice<K>,
    ) -> Result<()> {
        let dev = &runs.device().clone();
        sample_runs(sorted, Codec::identity(), Self { count: 0, seed: 0 }, None, runs)
            .prepare(dev)?;
        merge_sample::<K, THREADS>(runs, None, sorted).prepare(dev)
    }

    /// Writes the sorted sample of all the `keys`, if it `is_due`. `runs` is scratch of the same length, which is at
    /// most that of a leaf of `THREADS` threads.
    pub fn sort<K: UnsignedInt, const THREADS: usize>(
        self,
        keys: &Slice<K>,
        codec: Codec<K>,
        is_due: Option<&Slice<u32>>,
        runs: &mut Slice<K>,
        sorted: &mut Slice<K>,
    ) -> Result<()> {
        let (dev, count) = (keys.device(), self.count);
        sample_runs(keys, codec, self, is_due, runs)
            .launch(dev, Grid::new(count.div_ceil(RUN), WARP))?;
        let grid = Grid::new(count.div_ceil(WARP), THREADS);
        merge_sample::<K, THREADS>(runs, is_due, sorted)
            .launch(dev, grid.shared_bytes(THREADS * LEAF_ITEMS * size_of::<K>()))
    }
}

/// Each warp draws a run of the sample, and sorts it in registers.
#[kernel(threads = WARP, starts_early)]
fn sample_runs<K: UnsignedInt>(
    keys: &[K],
    codec: Codec<K>,
    sampler: Sampler,
    is_due: Option<&[u32]>,
    runs: &mut [K],
) {
    if is_spared(is_due) {
        return;
    }
    let first = block::idx().x as usize * RUN;
    let mut items =
        sampler.load::<K, WARP, SAMPLES_PER_THREAD>(keys, first).comparable(codec).padded();
    warp::SortingNetwork::for_flat_grid().sort_in_warp(&mut items, warp::SIZE);
    #[unroll]
    for (i, item) in items.into_iter().enumerate() {
        if let Some(slot) = runs.get_mut(first + tid() * SAMPLES_PER_THREAD + i) {
            *slot = item;
        }
    }
}

/// Each block loads all the runs, and ranks 32 of their items.
#[kernel(threads = THREADS, starts_early)]
fn merge_sample<K: UnsignedInt, const THREADS: usize>(
    runs: &[K],
    is_due: Option<&[u32]>,
    sorted: &mut [K],
) {
    const RUNS_PER_WARP: usize = LEAF_ITEMS.div_ceil(SAMPLES_PER_THREAD);
    let items = shared::slice::<K>(THREADS * LEAF_ITEMS);
    if is_spared(is_due) {
        return;
    }
    #[unroll]
    for (i, item) in Striped::<K, THREADS, LEAF_ITEMS>::load(runs).padded().into_iter().enumerate()
    {
        items[i * THREADS + tid()] = item;
    }
    let row = block::idx().x as usize;
    if let Some(ranked) = block::rank_in_runs::<K, RUN, RUNS_PER_WARP>(items, runs.len(), row) {
        sorted[ranked.rank as usize] = items[ranked.position];
    }
}
