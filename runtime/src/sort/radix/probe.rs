//! The first look at the keys: a sample, from which one block guesses the digits.

use super::{Control, Plan, Turn};
use crate::mixing::mix;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::BUCKETS;
use crate::sort::common::codec::{Codec, to_word};
use crate::sort::common::digits::{Digits, Extent};
use crate::sort::common::striped::tid;

const THREADS: usize = BUCKETS;
/// Each thread draws this many keys, and the key after each.
const SAMPLES: usize = 2;
/// The places in its stratum that a sample can have.
const WITHIN: usize = 1 << 14;
/// If this many threads draw one key twice, a few values are frequent. The sample sort's equality buckets
/// finish those in one pass.
const MANY_REPEATS: u32 = THREADS as u32 / 25;

/// What the sample suggests. Only the [survey](super::survey) can confirm it.
#[derive(Clone, Copy, DeviceType)]
pub struct Guess<W: UnsignedInt> {
    pub digits: Digits<W>,
    pub may_be_sorted: bool,
    /// Whether the sample sort can take the keys.
    pub has_other_sort: bool,
    /// The most passes that are quicker than it.
    pub max_passes: u32,
}

/// Writes the guess, and all else that must be in the `control` before the sort starts.
#[kernel(threads = THREADS, starts_early)]
pub fn probe_keys<K: UnsignedInt, W: UnsignedInt>(
    keys: &[K],
    codec: Codec<W>,
    plan: Plan,
    control: Control<'_, W>,
) {
    let of_warps = shared::array::<Extent<W>, { THREADS / warp::SIZE as usize }>();
    let first = to_word::<K, W>(keys[0]);
    let drawn: [[W; 2]; SAMPLES] = std::array::from_fn(|i| {
        let stratum = tid() * SAMPLES + i;
        // The fraction has few enough bits to be multiplied by a length of 2^40.
        let fraction = stratum * WITHIN + mix(stratum as u64) as usize % WITHIN;
        let at = fraction * (keys.len() - 1) / (THREADS * SAMPLES * WITHIN);
        [keys[at], keys[at + 1]].map(to_word::<K, W>)
    });

    let Control { guess, progress, findings, histograms, is_due, .. } = control;
    for histogram in histograms.iter_mut() {
        histogram[tid()] = 0;
    }
    if let Some(progress) = progress.get_mut(tid()) {
        progress.reset();
    }
    if let Some(findings) = findings.get_mut(tid()) {
        *findings = super::survey::Findings::none();
    }

    let (mut extent, mut has_descent, mut ignored) = (Extent::empty(), false, W::ZERO);
    let before = warp::shuffle_up(drawn[SAMPLES - 1][0], 1);
    let mut previous = codec.rank(if warp::lane() == 0 { first } else { before });
    #[unroll]
    for [key, next] in drawn {
        #[unroll]
        for item in [codec.rank(key), codec.rank(next)] {
            extent.add(item, codec.rank(first));
            extent.add_mirrored(item, codec.rank(first));
        }
        has_descent |= codec.rank(key) < previous || codec.rank(next) < codec.rank(key);
        ignored |= (key ^ first) & codec.ignored_bits();
        previous = codec.rank(key);
    }
    let of_warp = extent.of_warp();
    if warp::lane() == 0 {
        of_warps[warp::id() as usize] = of_warp;
    }
    let may_be_sorted = !block::sync_or(has_descent);
    let has_ties = block::sync_or(ignored != W::ZERO);
    let repeats = block::sync_count(drawn[0][0] == drawn[1][0]);
    if tid() == 0 {
        let sample = of_warps.iter().fold(Extent::empty(), |all, extent| all.union(*extent));
        let digits = Digits::guessed_from(sample);
        let has_other_sort = plan.turn == Turn::First || plan.turn == Turn::FirstOfTwo && !has_ties;
        let max_passes = if repeats >= MANY_REPEATS { 1 } else { plan.max_passes };
        guess[0] = Guess { digits, may_be_sorted, has_other_sort, max_passes };
        is_due[0] = has_other_sort as u32;
    }
}
