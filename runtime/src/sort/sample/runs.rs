//! A tile in shared memory as one *run* of items for each bucket, and copying the runs out.

use super::hand::me;
use super::lists::{BUCKETS, UNMOVED};
use crate::collective::block::prefix_sum;
use crate::num::UnsignedInt;
use crate::prelude::*;

const CACHE_LINE_BYTES: usize = 128;

/// The staged items of one bucket. They start where the run before ends.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
struct Run {
    end: u32,
    /// Zero if the items are left out.
    moves: u32,
    /// What to add, wrapping, to an item's place on the stage to get its place in the target.
    offset: usize,
}

/// The runs of a tile with `N` items for each thread. Each warp copies out an equal share of them.
#[derive(DeviceType)]
pub struct Runs<'a, const N: usize> {
    /// Only those that are not empty.
    runs: &'a mut [Run; BUCKETS],
    first_of_warp: &'a mut [u32; 32],
}

#[device]
impl<const N: usize> Runs<'_, N> {
    pub fn in_shared_memory() -> Self {
        Self { runs: shared::array::<Run, BUCKETS>(), first_of_warp: shared::array::<u32, 32>() }
    }

    /// Makes the run of this thread's bucket, whose `count` items go to `position`, and gives its
    /// start. Passes a barrier before it writes, so the last tile may still be on its way out.
    pub fn lay_out(&mut self, count: u32, position: usize) -> u32 {
        // One scan numbers the items, in the low half of a word, and the runs, in the high half.
        let (before, _) = prefix_sum(count | (count.min(1) << 16));
        let (start, run) = (before & 0xffff, before >> 16);
        if count > 0 {
            let (end, share) = (start + count, warp::SIZE * N as u32);
            let (moves, offset) =
                ((position < UNMOVED) as u32, position.wrapping_sub(start as usize));
            self.runs[run as usize] = Run { end, moves, offset };
            for warp in start.div_ceil(share)..end.div_ceil(share) {
                self.first_of_warp[warp as usize] = run;
            }
        }
        start
    }

    pub fn copy_out<T: UnsignedInt>(&self, staged: &[T], len: u32, target: &mut [T]) {
        let (warp, share) = (me() as u32 / warp::SIZE, warp::SIZE * N as u32);
        let mut from = warp * share;
        let end = len.min(from + share);
        let mut next = if from < end { self.first_of_warp[warp as usize] } else { 0 };
        while from < end {
            let run = self.runs[next as usize];
            let to = run.end.min(end);
            if run.moves != 0 {
                let position = run.offset.wrapping_add(from as usize);
                copy_aligned(&staged[from as usize..][..(to - from) as usize], target, position);
            }
            from = to;
            next += 1;
        }
    }
}

/// The warp copies `run` to `target[position..]`, in stores that each stay within whole cache lines.
#[device]
fn copy_aligned<K: UnsignedInt>(run: &[K], target: &mut [K], position: usize) {
    let target = &mut target[position..][..run.len()];
    let into_line = position as u32 % (CACHE_LINE_BYTES / size_of::<K>()) as u32;
    let first = warp::lane() as i32 - into_line as i32;
    let left = run.len() as i32 - first;
    let mut copy = |step: i32| {
        let at = (first as isize + step as isize) as usize;
        // SAFETY: the slices are equally long. `step < left` keeps `at` below that length, and as
        // `first > -32`, only step 0 could make it negative. Checks here cost long sorts 1-4%.
        unsafe { *target.get_unchecked_mut(at) = *run.get_unchecked(at) };
    };
    // Most runs end within three rounds, whose loads then overlap.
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
