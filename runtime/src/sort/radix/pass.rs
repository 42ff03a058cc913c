//! One pass: a [stable scatter](crate::sort::common::stable_scatter) of all the keys by a digit.

use super::Plan;
use super::route::Transfer;
use super::tickets::Tickets;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::{BUCKETS, BucketIds, MAX_ITEMS};
use crate::sort::common::codec::{Codec, to_word};
use crate::sort::common::digits::Digit;
use crate::sort::common::stable_scatter::{
    Count, Items, StableScatter, THREADS, TILE_STEP, rows_of,
};
use crate::sort::common::striped::tid;

const WARP: usize = warp::SIZE as usize;
/// The staged items that a thread stores at a time.
const BATCH: usize = TILE_STEP / THREADS;

/// `I` holds any index of the keys.
#[derive(DeviceType)]
pub struct Pass<'a, W: UnsignedInt, I: Count> {
    pub number: u32,
    pub digit: Digit<W>,
    pub codec: Codec<W>,
    pub plan: Plan,
    /// Where the keys of each digit go. These two are shared memory.
    pub bucket_starts: &'a [I; BUCKETS],
    /// For each digit, what to add, wrapping, to a staged item's index to get its destination.
    pub offsets: &'a mut [I; BUCKETS],
}

#[device]
impl<W: UnsignedInt, I: Count> Pass<'_, W, I> {
    /// The loop is software-pipelined: a tile is stored in the next iteration, while that one's keys load.
    pub fn run<K: UnsignedInt, V: UnsignedInt, const PAIRS: bool, const N: usize>(
        self,
        tickets: &mut Tickets,
        staging: &mut StableScatter<K, V, PAIRS>,
        tile_status: &mut [[I; BUCKETS]],
        Transfer { keys, values, key_output, value_output, widened }: Transfer<K, V>,
    ) {
        let Self { number, digit, codec, plan, .. } = self;
        // Lengths that are plainly of the type `I` take fewer registers.
        let narrow = |len: usize| warp::shuffle(I::cast_from(len.min(plan.len)), 0).cast::<usize>();
        let (key_count, value_count) = (narrow(key_output.len()), narrow(value_output.len()));
        let mut transfer = Transfer {
            keys: &keys[..self.len()],
            values: &values[..narrow(values.len())],
            key_output: &mut key_output[..key_count],
            value_output: &mut value_output[..value_count],
            widened,
        };
        let mut staged_len = 0;
        loop {
            let tile = tickets.take(plan.tiles).unwrap_or(plan.tiles);
            let start = self.len().min(tile as usize * plan.tile_len as usize);
            let len = (self.len() - start).min(plan.tile_len as usize) as u32;
            let keys =
                Items::<K, N>::load_rows(&transfer.keys[start..][..len as usize], rows_of(len));

            self.store(staging, staged_len, &mut transfer);
            if len == 0 {
                break;
            }

            // The values load only now, or waiting for the keys would wait for them too.
            let mut ids = BucketIds::of(&keys.map(|_, key| to_word::<K, W>(key)), codec, |item| {
                digit.of(item)
            });
            let values = if PAIRS && !transfer.values.is_empty() {
                Items::load_rows(&transfer.values[start..][..len as usize], rows_of(len))
            } else {
                Items::number_rows(start, rows_of(len))
            };
            let count = staging.count(&keys, &mut ids, len);
            // A bucket that a narrow digit never names need not look back.
            let first = if tid() as u32 <= digit.mask { 0 } else { tile as usize };
            let mut look_back =
                block::CountLookBack::new(&mut tile_status[first..=tile as usize], tid(), number);
            look_back.publish_aggregate(count);

            // Staging gives the earlier tiles time to publish their counts.
            let (run_start, _) = block::prefix_sum(count);
            staging.stage((&keys, &values), ids, run_start, len);
            // A tile that is claimed before a wait keeps later ones waiting, unless it is of the next pass.
            let early = if plan.is_one_wave { Some(tickets.claim()) } else { None };
            let destination = self.bucket_starts[tid()] + look_back.exclusive_prefix(count);
            self.offsets[tid()] = destination.wrapping_sub(I::cast_from(run_start));
            staged_len = len;
            let claim = if let Some(claim) = early { claim } else { tickets.claim() };
            tickets.hold(claim);
        }
    }

    fn store<K: UnsignedInt, V: UnsignedInt, const PAIRS: bool>(
        &self,
        staging: &StableScatter<K, V, PAIRS>,
        len: u32,
        Transfer { key_output, value_output, widened, .. }: &mut Transfer<K, V>,
    ) {
        let mut keys = Output::<K, I>::new(key_output);
        if PAIRS && let Some(widened) = widened {
            let mut widened = Output::<u64, I>::new(widened);
            return self.for_each_staged(staging, len, |at, (key, value)| {
                keys.put(at, key);
                widened.put(at, value.cast());
            });
        }
        let mut values = Output::<V, I>::new(value_output);
        self.for_each_staged(staging, len, |at, (key, value)| {
            keys.put(at, key);
            if PAIRS {
                values.put(at, value);
            }
        });
    }

    /// Calls `store` with each of the `len` staged pairs and its destination.
    fn for_each_staged<K: UnsignedInt, V: UnsignedInt, const PAIRS: bool>(
        &self,
        staging: &StableScatter<K, V, PAIRS>,
        len: u32,
        mut store: impl FnMut(I, (K, V)),
    ) {
        let (codec, len) = (self.codec, len.min((THREADS * MAX_ITEMS) as u32));
        let (keys, values) = (
            &staging.keys[..len as usize],
            &staging.values[..if PAIRS { len as usize } else { 0 }],
        );
        // SAFETY: all the indices here are below `len`.
        let pair = |at: usize| unsafe {
            (*keys.get_unchecked(at), if PAIRS { *values.get_unchecked(at) } else { V::ZERO })
        };
        let destination = |at: usize, item: W| {
            self.offsets[self.digit.of(item) as usize].wrapping_add(I::cast_from(at))
        };
        let mut store_batch = |first: usize, is_integer: bool| {
            let pairs: [(K, V); BATCH] = std::array::from_fn(|i| pair(first + i * WARP));
            let destinations: [I; BATCH] = std::array::from_fn(|i| {
                let key = to_word::<K, W>(pairs[i].0);
                destination(
                    first + i * WARP,
                    if is_integer { codec.rank_of_integer(key) } else { codec.rank(key) },
                )
            });
            #[unroll]
            for i in 0..BATCH {
                store(destinations[i], pairs[i]);
            }
        };
        let (batches, own) = ((len / TILE_STEP as u32) as u8, tid() % THREADS);
        let first = own / WARP * batches as usize * BATCH * WARP + own % WARP;
        if codec.is_integer() {
            #[unroll(1)]
            for batch in 0..batches {
                store_batch(first + batch as usize * BATCH * WARP, true);
            }
        } else {
            #[unroll(1)]
            for batch in 0..batches {
                store_batch(first + batch as usize * BATCH * WARP, false);
            }
        }
        // Only the last tile has a partial batch.
        #[unroll(1)]
        for row in batches * BATCH as u8..len.div_ceil(THREADS as u32) as u8 {
            let at = row as usize * THREADS + own;
            if at < len as usize {
                store(destination(at, codec.rank(to_word::<K, W>(pair(at).0))), pair(at));
            }
        }
    }

    /// The cast shows the compiler that it fits an `I`.
    fn len(&self) -> usize {
        I::cast_from(self.plan.len).cast()
    }
}

/// A slice with indices of the type `I`. It is empty if its items are not wanted.
#[derive(DeviceType)]
struct Output<'a, T: UnsignedInt, I: UnsignedInt> {
    items: &'a mut [T],
    len: I,
}

#[device]
impl<'a, T: UnsignedInt, I: UnsignedInt> Output<'a, T, I> {
    fn new(items: &'a mut [T]) -> Self {
        Self { len: I::cast_from(items.len()), items }
    }

    fn put(&mut self, at: I, item: T) {
        if at < self.len {
            // SAFETY: `len` is no more than the items' length.
            unsafe { *self.items.get_unchecked_mut(at.cast::<usize>()) = item };
        }
    }
}
