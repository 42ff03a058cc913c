//! Listing segments and buckets for what comes next: another level, or the leaf sort.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::guard::is_spared;
use crate::sort::common::segments::SegmentMap;
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::BUCKETS;
use crate::sort::sample::leaf::{Leaf, Location, Oversized, Task};
use crate::sort::sample::level::{Level, Pass};
use crate::sort::sample::tuning::SMALL_LEAF_LEN;
use crate::sort::sample::work_lists::{Bucket, Region, WorkLists, for_each_of_block};
use crate::sort::warp_sort;

/// A thread for each segment lists it, unless it is short enough for the warp sort.
#[kernel]
pub fn enqueue_segments<K: UnsignedInt>(
    segments: SegmentMap<'_>,
    leaf_capacity: usize,
    is_due: Option<&[u32]>,
    mut lists: WorkLists<'_, K>,
) {
    let segment = thread::global_id();
    if segment >= segments.count || is_spared(is_due) {
        return;
    }
    let start = segments.start(segment);
    let len = segments.start(segment + 1) - start;
    if len > leaf_capacity {
        lists.push_subproblem(Bucket { start, len, alternate_start: start, is_uniform: false }, 0);
    } else if len > SMALL_LEAF_LEN {
        let id = atomic::add(&mut lists.counters[0].leaves, 1);
        lists.leaves[id as usize] = Leaf::of_segment(start, len);
    } else if len > warp_sort::MAX_LEN {
        let id = atomic::add(&mut lists.counters[0].small_leaves, 1);
        lists.small_leaves[id as usize] = Leaf::of_segment(start, len);
    }
}

/// After the counting pass, a block for each subproblem lists its buckets, with a thread for each.
///
/// If any bucket has overflowed, the whole subproblem is listed for the exact pass too.
#[kernel(threads = BUCKETS, starts_early)]
pub fn enqueue_buckets<K: UnsignedInt>(
    level: Level,
    wanted: WantedRanks,
    mut lists: WorkLists<'_, K>,
) {
    let location = if level.writes_alternate { Location::Alternate } else { Location::Primary };
    for_each_of_block(lists.counters[0].subproblems[level.depth], |id| {
        let partition = &lists.partitions[id];
        let (subproblem, uses_tree) = (partition.subproblem, partition.uses_tree);
        let (region, key) = (partition.regions[tid()], partition.equality_key(tid()));
        let (cursor, moves) = (lists.cursors[id][tid()], level.moves(key.is_some()));

        // The scan of the counts gives each bucket its range of the result.
        let len = cursor - region.start;
        let offset = block::exclusive_scan(len, 0, |a, b| a + b);
        let (start, is_uniform) = (subproblem.start + offset, subproblem.is_uniform && !uses_tree);
        let mut bucket = Bucket { start, len, alternate_start: region.start, is_uniform };

        // After an overflow, the buckets get regions of their exact lengths.
        if block::sync_or(moves && len > 0 && cursor > region.end) {
            bucket.alternate_start = level.alternate_start(subproblem) + offset;
            let start = if level.writes_alternate { bucket.alternate_start } else { bucket.start };
            let region = if moves { Region { start, end: start + len } } else { Region::NONE };
            (lists.partitions[id].regions[tid()], lists.cursors[id][tid()]) =
                (region, region.start);
            lists.push_tiles::<BUCKETS>(level, Pass::Exact, subproblem, id, uses_tree);
        }

        let task = match key {
            Some(_) if !moves => Task::Fill,
            None if wanted.overlap(bucket) => Task::Sort,
            _ => Task::Copy,
        };
        if task == Task::Sort && len > level.leaf_capacity && !level.is_last {
            lists.push_subproblem(bucket, level.depth + 1);
            bucket.len = 0;
        }
        bucket.alternate_start += level.alternate_offset;
        let copied_len = level.leaf_capacity.max(2 * level.tile_len);
        let leaf_len = if task == Task::Sort { level.leaf_capacity } else { copied_len };
        let key = key.unwrap_or(K::ZERO);
        FinalBucket { bucket, leaf_len: leaf_len as u32, task, key }.push(location, &mut lists);
    });
}

/// The ranks `start..end` of each segment of `segment_len` items, which a partial sort asks for.
#[derive(Clone, Copy, DeviceType)]
pub struct WantedRanks {
    pub segment_len: usize,
    pub start: usize,
    pub end: usize,
}

#[device]
impl WantedRanks {
    fn overlap(self, bucket: Bucket) -> bool {
        if self.start == 0 && self.end >= self.segment_len {
            return true;
        }
        let first = bucket.start % self.segment_len;
        first < self.end && self.start < first + bucket.len
    }
}

/// A bucket that no later level partitions, and that becomes leaves of up to `leaf_len` items. It can
/// be empty.
#[derive(Clone, Copy, DeviceType)]
struct FinalBucket<K: UnsignedInt> {
    bucket: Bucket,
    leaf_len: u32,
    task: Task,
    key: K,
}

#[device]
impl<K: UnsignedInt> FinalBucket<K> {
    /// Lists the leaves. The whole warp makes this call, and shares the work of a long bucket.
    fn push(mut self, location: Location, lists: &mut WorkLists<K>) {
        let (len, leaf_len) = (self.bucket.len, self.leaf_len as usize);
        let count = if len <= leaf_len { len.min(1) } else { len.div_ceil(leaf_len) } as u32;
        let first = add_aggregated(&mut lists.counters[0].leaves, count);
        if self.task == Task::Sort && count > 1 {
            (self.task, self.leaf_len) = (Task::SortPart, len.div_ceil(count as usize) as u32);
            lists.oversized[first as usize] =
                Oversized { bucket: self.bucket, part_len: self.leaf_len, unsorted_parts: count };
        }

        let leaves = &mut *lists.leaves;
        for i in 0..if count < warp::SIZE { count } else { 0 } {
            leaves[(first + i) as usize] = self.leaf(i, first, location);
        }
        let mut long = warp::ballot(count >= warp::SIZE);
        while long != 0 {
            let (bucket, first, count) = warp::shuffle((self, first, count), long.trailing_zeros());
            for i in (warp::lane()..count).step_by(warp::SIZE as usize) {
                leaves[(first + i) as usize] = bucket.leaf(i, first, location);
            }
            long &= long - 1;
        }
    }

    fn leaf(self, index: u32, first_part: u32, location: Location) -> Leaf<K> {
        let Self { bucket, leaf_len, task, key } = self;
        let offset = index as usize * leaf_len as usize;
        let (start, alternate_start) = (bucket.start + offset, bucket.alternate_start + offset);
        let len = (bucket.len - offset).min(leaf_len as usize) as u16;
        Leaf { start, alternate_start, len, location, task, first_part, key }
    }
}

/// A warp-aggregated [`atomic::add`]: one lane adds the `count` of all.
#[device]
fn add_aggregated(counter: &mut u32, count: u32) -> u32 {
    let (inclusive, last_lane) = (warp::inclusive_scan(count, |a, b| a + b), warp::SIZE - 1);
    let adds = warp::lane() == last_lane && inclusive > 0;
    let base = if adds { atomic::add(counter, inclusive) } else { 0 };
    warp::shuffle(base, last_lane) + inclusive - count
}
