//! The last phase of a scatter: a tile is staged in shared memory as one *run* of items for each
//! bucket, so that it can be stored with coalesced writes.

use super::bucket_ids::BUCKETS;
use super::striped::tid;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// The rows of a run whose loads overlap. Most runs have no more.
const BATCH: usize = 3;
/// Starting a run takes as long as storing this many items.
const RUN_WORK: u32 = 64;

/// A run whose range in shared memory is known, but not yet its destination.
#[derive(Clone, Copy, DeviceType)]
pub struct StagedRun {
    pub start: u32,
    end: u32,
    /// Its index among the runs that are not empty.
    index: u32,
}

#[device]
impl StagedRun {
    pub fn len(self) -> u32 {
        self.end - self.start
    }
}

/// A run with its destination, packed to fit one load.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
struct Run {
    start: u32,
    end: u32,
    /// What to add, wrapping, to an item's index in shared memory to get its index in the output.
    offset: usize,
}

#[device]
impl Run {
    fn none() -> Self {
        Self { start: 0, end: 0, offset: 0 }
    }
}

/// Where a warp starts to store.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(4))]
struct Share {
    item: u16,
    run: u16,
}

/// The runs of a tile. Each warp has an equal share of the work of storing them.
#[derive(DeviceType)]
pub struct Exchange<'a, const THREADS: usize> {
    /// Only those that are not empty.
    runs: &'a mut [Run; BUCKETS],
    /// One for each warp, and one that ends the last.
    shares: &'a mut [Share; 32],
}

#[device]
impl<const THREADS: usize> Exchange<'_, THREADS> {
    pub fn in_shared_memory() -> Self {
        Self { runs: shared::array::<Run, BUCKETS>(), shares: shared::array::<Share, 32>() }
    }

    /// Scans the `count` of each thread's bucket. Gives that bucket's run, and the length of all runs.
    /// It passes a barrier before it writes, so other warps may still be storing the previous tile.
    pub fn scan(&mut self, count: u32) -> (StagedRun, u32) {
        // One scan numbers the items, in the low half of a word, and the runs, in the high half.
        let (before, total) = block::prefix_sum(count | (count.min(1) << 16));
        let (start, index, len) = (before & 0xffff, before >> 16, total & 0xffff);
        let (work, all_work) = (start + RUN_WORK * index, len + RUN_WORK * (total >> 16));
        let share = all_work.div_ceil(THREADS as u32 / warp::SIZE).max(1);
        if count > 0 {
            // The narrow counter spares the loop its poll for panics.
            #[unroll(1)]
            for warp in work.div_ceil(share) as u8..32 {
                let skipped = (warp as u32 * share - work).saturating_sub(RUN_WORK);
                if skipped >= count {
                    break;
                }
                let item = (start + skipped) as u16;
                self.shares[warp as usize] = Share { item, run: index as u16 };
            }
        }
        if tid() < self.shares.len() && tid() as u32 * share >= all_work {
            self.shares[tid()] =
                Share { item: len as u16, run: (total >> 16).saturating_sub(1) as u16 };
        }
        (StagedRun { start, end: start + count, index }, len)
    }

    /// Says where in the output a run goes. Unless it `fits` there, it is not stored.
    pub fn set_destination(&mut self, run: StagedRun, destination: usize, fits: bool) {
        const BEYOND_ANY_OUTPUT: usize = 1 << 62;
        if run.start < run.end {
            let destination = if fits { destination } else { BEYOND_ANY_OUTPUT };
            let offset = destination.wrapping_sub(run.start as usize);
            self.runs[run.index as usize] = Run { start: run.start, end: run.end, offset };
        }
    }

    /// Stores the runs, which have `len` items in all.
    pub fn store<T: UnsignedInt>(&self, staged: &[T], len: u32, output: &mut [T]) {
        let staged = &staged[..len as usize];
        self.for_each_batch(len, output.len(), |batch| {
            // SAFETY: the batch is for these lengths.
            unsafe { batch.store(batch.load(staged), output) };
        });
    }

    /// Two [`store`](Self::store)s, which share the work of going through the runs.
    pub fn store_pairs<K: UnsignedInt, V: UnsignedInt>(
        &self,
        (keys, values): (&[K], &[V]),
        len: u32,
        (key_output, value_output): (&mut [K], &mut [V]),
    ) {
        let (keys, values) = (&keys[..len as usize], &values[..len as usize]);
        self.for_each_batch(len, key_output.len().min(value_output.len()), |batch| {
            // SAFETY: the batch is for these lengths.
            unsafe {
                let (keys, values) = (batch.load(keys), batch.load(values));
                batch.store(keys, key_output);
                batch.store(values, value_output);
            }
        });
    }

    /// Goes through this warp's share. Whatever the runs say, the items of each batch are below `len`, and
    /// their destinations below `output_len`. One check for each run ensures that: one for each item costs 1-4%.
    fn for_each_batch(&self, len: u32, output_len: usize, mut copy: impl FnMut(Batch)) {
        if len == 0 {
            return;
        }
        let warp = tid() % THREADS / warp::SIZE as usize;
        let (own, next, lane) =
            (self.shares[warp], self.shares[warp + 1], tid() as u32 % warp::SIZE);
        let end = len.min(next.item as u32);
        if own.item as u32 >= end {
            return;
        }
        // Unlike a `while`, these loops are plainly short, and need no poll.
        #[unroll(1)]
        for round in 0..(BUCKETS as u32 / warp::SIZE) as u8 {
            // Each lane checks a run, which the whole warp then copies.
            let index = own.run as u32 + round as u32 * warp::SIZE + lane;
            let run = if index <= next.run as u32 {
                self.runs[index as u8 as usize]
            } else {
                Run::none()
            };
            let (from, to) = (run.start.max(own.item as u32), run.end.min(end));
            let destination = run.offset.wrapping_add(from as usize);
            let mut is_due = from < to
                && destination < output_len
                && (to - from) as usize <= output_len - destination;
            #[unroll(1)]
            for _ in 0..warp::SIZE as u8 {
                let due = warp::ballot(is_due);
                if due == 0 {
                    break;
                }
                let source = due.ilog2();
                let (range, destination) = warp::shuffle((from | to << 16, destination), source);
                is_due &= lane != source;
                copy_aligned(range & 0xffff, range >> 16, destination, &mut copy);
            }
            if index - lane + warp::SIZE > next.run as u32 {
                break;
            }
        }
    }
}

/// The warp copies the staged items `from..to`, in rows that are aligned in the output.
#[device]
fn copy_aligned(from: u32, to: u32, destination: usize, copy: &mut impl FnMut(Batch)) {
    let (lane, len) = (tid() as u32 % warp::SIZE, to - from);
    let misalignment = destination as u32 % warp::SIZE;
    let mut first = lane.wrapping_sub(misalignment);
    let mut destination = destination - misalignment as usize + lane as usize;
    #[unroll(1)]
    loop {
        copy(Batch { first, len, from: from.wrapping_add(first), destination, last: to - 1 });
        first = first.wrapping_add(BATCH as u32 * warp::SIZE);
        destination += BATCH * warp::SIZE as usize;
        if first.wrapping_sub(lane) as i32 >= len as i32 {
            break;
        }
    }
}

/// A lane's items in some rows of a run.
#[derive(Clone, Copy, DeviceType)]
struct Batch {
    /// Its first item's index in the run, which wraps round if that is before the run.
    first: u32,
    len: u32,
    /// That item's index in shared memory, and in the output.
    from: u32,
    destination: usize,
    /// A staged item that the lane loads in place of any beyond.
    last: u32,
}

#[device]
impl Batch {
    /// # Safety
    ///
    /// `last` is within `staged`.
    unsafe fn load<T: UnsignedInt>(self, staged: &[T]) -> [T; BATCH] {
        // Unlike a condition, the `min` needs no branch.
        let at = |row: usize| self.from.wrapping_add(row as u32 * warp::SIZE).min(self.last);
        // SAFETY: the caller vouches for it.
        std::array::from_fn(|row| unsafe { *staged.get_unchecked(at(row) as usize) })
    }

    /// # Safety
    ///
    /// The run's destination is within `output`.
    unsafe fn store<T: UnsignedInt>(self, items: [T; BATCH], output: &mut [T]) {
        #[unroll]
        for row in 0..BATCH {
            if self.first.wrapping_add(row as u32 * warp::SIZE) < self.len {
                // SAFETY: this item is of the run.
                unsafe {
                    *output.get_unchecked_mut(self.destination + row * warp::SIZE as usize) =
                        items[row]
                };
            }
        }
    }
}
