//! A look-back for each bin of a histogram, with a thread for each.
//!
//! A. Adinets and D. Merrill, "Onesweep: a faster least significant digit radix sort for GPUs", 2022.

use crate::num::UnsignedInt;
use crate::prelude::*;

/// The tiles whose words are loaded at once.
const BATCH: usize = 6;

/// One thread's decoupled look-back, which finds how many items the earlier tiles have in its bin.
///
/// The tile status has a row of `BINS` words for each tile, all zero at first. A word `W` is a `u32` or a
/// `u64`, with two bits for its state, so a bin must have fewer than 2^30 or 2^62 items. Blocks must take
/// their tiles in order, from an atomic counter, so that none waits for a tile that has no block.
/// Each thread [publishes its aggregate](Self::publish_aggregate) as early as it can, and gets its
/// [exclusive prefix](Self::exclusive_prefix) as late as it can.
///
/// The same rows serve any number of *rounds*, such as the passes of a radix sort, without being zeroed
/// again. A round starts when all tiles have ended the one before.
#[derive(Debug, DeviceType)]
pub struct CountLookBack<'a, W: UnsignedInt + atomic::Atomic, const BINS: usize> {
    status: &'a mut [[W; BINS]],
    bin: usize,
    /// Flips the top bit in every other round, so that the inclusive prefixes of the round before look
    /// unpublished.
    flip: W,
}

#[device]
impl<'a, W: UnsignedInt + atomic::Atomic, const BINS: usize> CountLookBack<'a, W, BINS> {
    /// `status` has the rows of the earlier tiles, and last the row of this block's own.
    pub fn new(status: &'a mut [[W; BINS]], bin: usize, round: u32) -> Self {
        Self { status, bin, flip: W::cast_from(round % 2) << (W::BITS - 1) }
    }

    /// Publishes how many items this tile has in the bin.
    pub fn publish_aggregate(&mut self, count: u32) {
        self.publish(Self::aggregate() | W::cast_from(count));
    }

    /// Waits for the earlier tiles, and gives how many items they have in the bin. It publishes that with
    /// this tile's `count`, as an inclusive prefix at which later look-backs stop.
    pub fn exclusive_prefix(&mut self, count: u32) -> W {
        let (mut unread, mut sum) = (self.status.len() as u32 - 1, W::ZERO);
        while unread > 0 {
            let rows = &self.status[..unread as usize];
            let words: [W; BATCH] = std::array::from_fn(|i| {
                if (i as u32) < unread {
                    atomic::load(&rows[rows.len() - 1 - i][self.bin])
                } else {
                    self.flip
                }
            });
            #[unroll]
            for word in words {
                let word = word ^ self.flip;
                if word < Self::aggregate() {
                    break;
                }
                sum = sum.wrapping_add(word);
                if word >= Self::inclusive() {
                    unread = 0;
                    break;
                }
                unread -= 1;
            }
        }
        sum &= Self::aggregate() - W::ONE;
        self.publish(Self::inclusive() | (sum + W::cast_from(count)));
        sum
    }

    /// The bit that marks an aggregate.
    fn aggregate() -> W {
        W::ONE << (W::BITS - 2)
    }

    fn inclusive() -> W {
        W::ONE << (W::BITS - 1)
    }

    fn publish(&mut self, word: W) {
        let own = self.status.len() - 1;
        atomic::store(&mut self.status[own][self.bin], word ^ self.flip);
    }
}
