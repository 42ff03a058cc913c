//! The last phase of a scatter: a tile is staged in shared memory as one *run* of items for each
//! bucket, so that it can be stored with coalesced writes.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::sample::classify::BUCKETS;
use crate::sort::sample::striped::tid;

const CACHE_LINE_BYTES: usize = 128;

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

/// A run with its destination, packed to fit one load. It starts where the run before it ends.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
struct Run {
    end: u32,
    /// Zero if it overflows its bucket's capacity, and so is not stored.
    fits: u32,
    /// What to add, wrapping, to an item's index in shared memory to get its index in the output.
    offset: usize,
}

/// The runs of a tile. Each warp stores an equal share of their items.
#[derive(DeviceType)]
pub struct Exchange<'a, const THREADS: usize> {
    /// Only those that are not empty.
    runs: &'a mut [Run; BUCKETS],
    /// The run in which each warp's share starts.
    first_runs: &'a mut [u32; 32],
}

#[device]
impl<const THREADS: usize> Exchange<'_, THREADS> {
    pub fn in_shared_memory() -> Self {
        Self { runs: shared::array::<Run, BUCKETS>(), first_runs: shared::array::<u32, 32>() }
    }

    /// Scans the `count` of each thread's bucket. Gives that bucket's run, and the length of all runs.
    /// It passes a barrier before it writes, so other warps may still be storing the previous tile.
    pub fn scan(&mut self, count: u32) -> (StagedRun, u32) {
        // One scan numbers the items, in the low half of a word, and the runs, in the high half.
        let (before, total) = block::prefix_sum(count | (count.min(1) << 16));
        let (start, index, len) = (before & 0xffff, before >> 16, total & 0xffff);
        let (end, shift) = (start + count, Self::log_share(len));
        let warps_before = |position: u32| (position + (1 << shift) - 1) >> shift;
        // The narrow counter spares the loop its poll for panics.
        #[unroll(1)]
        for warp in warps_before(start) as u8..warps_before(end) as u8 {
            self.first_runs[warp as usize] = index;
        }
        (StagedRun { start, end, index }, len)
    }

    /// Says where in the output a run goes, and whether it `fits` there.
    pub fn set_destination(&mut self, run: StagedRun, destination: usize, fits: bool) {
        if run.start < run.end {
            let offset = destination.wrapping_sub(run.start as usize);
            self.runs[run.index as usize] = Run { end: run.end, fits: fits as u32, offset };
        }
    }

    /// Stores the runs, which have `len` items in all.
    pub fn store<T: UnsignedInt>(&self, staged: &[T], len: u32, output: &mut [T]) {
        let (warp, share) = (tid() as u32 / warp::SIZE, 1 << Self::log_share(len));
        let mut from = warp * share;
        let end = len.min(from + share);
        if from >= end {
            return;
        }
        // Unlike a `while`, this loop is plainly short, and needs no poll and no bounds check.
        #[unroll(1)]
        for next in self.first_runs[warp as usize] as u8 as u32..BUCKETS as u32 {
            let run = self.runs[next as usize];
            let to = run.end.min(end);
            if run.fits != 0 {
                let destination = run.offset.wrapping_add(from as usize);
                copy_aligned(&staged[from as usize..][..(to - from) as usize], output, destination);
            }
            from = to;
            if from == end {
                break;
            }
        }
    }

    /// The logarithm of a warp's share of `len` items.
    fn log_share(len: u32) -> u32 {
        u32::BITS - (len.saturating_sub(1) / (THREADS as u32 / warp::SIZE)).leading_zeros()
    }
}

/// The warp copies `run` to `output[destination..]`, in stores that are aligned to cache lines.
#[device]
fn copy_aligned<K: UnsignedInt>(run: &[K], output: &mut [K], destination: usize) {
    let output = &mut output[destination..][..run.len()];
    let misalignment = destination as u32 % (CACHE_LINE_BYTES / size_of::<K>()) as u32;
    let first = warp::lane() as i32 - misalignment as i32;
    let left = run.len() as i32 - first;
    let mut copy = |step: i32| {
        let at = (first as isize + step as isize) as usize;
        // SAFETY: the slices are equally long. `step < left` keeps `at` below that length, and as
        // `first > -32`, only step 0 could make it negative. Checks here cost long sorts 1-4%.
        unsafe { *output.get_unchecked_mut(at) = *run.get_unchecked(at) };
    };
    // Most runs end within three steps, which are peeled so that their loads overlap.
    if first >= 0 && 0 < left {
        copy(0);
    }
    if 32 < left {
        copy(32);
    }
    if 64 < left {
        copy(64);
    }
    let mut step = 96;
    #[unroll(1)]
    while step < left {
        copy(step);
        step += 32;
    }
}
