//! Lets an unstable sort attempt keys without values that are compared by only some bits.
//!
//! Such bits are mostly a hint, and the others are the same in all keys. Where they are not, the order of
//! ties would show. The attempt then leaves those keys as they were, for a stable sort that is queued
//! behind it.

use warpsmith_macros::Arguments;

use super::codec::Codec;
use crate::Result;
use crate::mixing::mix;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// What the first word of the verdict becomes when the attempt gives up.
pub const ABANDONED: u32 = 2;
/// The keys that predict a verdict.
const SAMPLES: usize = 1024;

#[derive(DeviceType, Arguments)]
pub struct Guard<'a, K: UnsignedInt> {
    ignored_bits: K,
    /// Whether the stable sort is due, and if it has been [`predicted`], whether the attempt is.
    verdict: &'a mut [u32],
}

impl<'a, K: UnsignedInt> GuardArgs<'a, K> {
    pub fn of(codec: Codec<K>, verdict: Option<&'a mut Slice<u32>>) -> Option<Self> {
        verdict.map(|verdict| Self { ignored_bits: codec.ignored_bits(), verdict })
    }
}

#[device]
impl<K: UnsignedInt> Guard<'_, K> {
    /// Whether the order of ties could show among keys that differ in these bits.
    pub fn shows_ties(&self, varying: K) -> bool {
        varying & self.ignored_bits != K::ZERO
    }

    pub fn abandon(&mut self) {
        atomic::store(&mut self.verdict[0], ABANDONED);
    }

    /// Whether it abandons a block's keys, of which this thread's differ from the first in these bits. Passes a
    /// barrier.
    pub fn refuses_tile(&mut self, varying: K) -> bool {
        let has_ties = block::sync_or(self.shows_ties(varying));
        if has_ties && thread::idx().x == 0 {
            self.abandon();
        }
        has_ties
    }
}

/// A verdict for an attempt on these keys, which is spared if a sample shows that it would give up.
pub fn predicted<K: UnsignedInt>(keys: &Slice<K>, codec: Codec<K>) -> Result<Buffer<u32>> {
    let mut verdict = keys.device().uninit(2)?;
    sample_ignored_bits(keys, codec.ignored_bits(), &mut verdict).launch(keys.device(), 1)?;
    Ok(verdict)
}

#[kernel(threads = SAMPLES, starts_early)]
fn sample_ignored_bits<K: UnsignedInt>(keys: &[K], ignored_bits: K, verdict: &mut [u32]) {
    let key = keys[mix(thread::global_id() as u64) as usize % keys.len()];
    let shows_ties = block::sync_or((key ^ keys[0]) & ignored_bits != K::ZERO);
    if thread::global_id() == 0 {
        (verdict[0], verdict[1]) = if shows_ties { (ABANDONED, 0) } else { (0, 1) };
    }
}

/// Whether there is an attempt that is sure to give up.
#[device]
pub fn is_hopeless<K: UnsignedInt>(guard: &Option<Guard<K>>) -> bool {
    matches!(guard, Some(guard) if guard.verdict[1] == 0)
}

/// Whether another sort has the keys.
#[device]
pub fn is_spared(is_due: Option<&[u32]>) -> bool {
    matches!(is_due, Some(is_due) if is_due[0] == 0)
}
