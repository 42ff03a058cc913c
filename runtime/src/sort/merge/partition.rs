//! Partitioning the runs of a pass: finding which part of each goes into each tile of the result.

use std::cmp::Ordering;

use super::buffers::DoubleBuffer;
use super::entry::{Entry, entry_before};
use super::selection::{self, LANES_PER_RUN};
use super::tiles::{Tile, TileList, WAYS};
use super::tuning::{PARTITION_THREADS, SELF_CHECKED_TILES};
use crate::prelude::*;

const WARP: usize = warp::SIZE as usize;

/// All that a block needs to know to make one tile in a pass.
#[derive(Clone, Copy, DeviceType)]
pub struct Task {
    /// Where its part of each run starts and ends.
    pub starts: [usize; WAYS],
    pub ends: [usize; WAYS],
    pub tile_start: usize,
    /// Zero if its segment is sorted before this pass.
    pub tile_len: u32,
    pub reads_alternate: bool,
    /// The first task of its group.
    leader: usize,
    /// In a leader: not zero if [`check_partition`] has found a crossed task in the group.
    crossed: u32,
}

#[device]
impl Task {
    /// Whether a part ends before it starts. Only an inconsistent comparator causes that, and merging
    /// the group would then lose entries.
    fn is_crossed(&self) -> bool {
        (0..WAYS).fold(false, |crosses, run| crosses | (self.starts[run] > self.ends[run]))
    }
}

/// The runs that a pass merges into one, as one of its tiles sees them.
#[derive(Clone, Copy, DeviceType)]
struct Group {
    start: usize,
    end: usize,
    run_len: usize,
    /// The tiles of the group before this one.
    earlier_tiles: usize,
}

#[device]
impl Group {
    fn around(tile: Tile, pass: u32) -> Self {
        let tiles_per_run = 1usize << (pass * WAYS.ilog2());
        let earlier_tiles = tile.index & (WAYS * tiles_per_run - 1);
        let start = tile.start - earlier_tiles * tile.full_len;
        let run_len = tiles_per_run * tile.full_len;
        Self { start, end: tile.segment_end.min(start + WAYS * run_len), run_len, earlier_tiles }
    }

    fn run_start(self, run: usize) -> usize {
        self.end.min(self.start + run * self.run_len)
    }
}

/// Whether a pass reads a tile from the alternate buffer. A segment's last pass does, so that it ends
/// in the primary one.
#[device]
pub fn reads_alternate(tile: Tile, pass: u32) -> bool {
    (tile.passes ^ pass) % 2 == 1
}

/// A warp for each tile finds where in the runs it starts, which is where the tile before ends.
#[kernel(threads = PARTITION_THREADS, starts_early)]
pub fn partition_runs<T: DeviceData, K: DeviceData, E: Entry<T>, const DESCENDING: bool>(
    DoubleBuffer { primary, alternate }: DoubleBuffer<'_, E::Key, E::Value>,
    table: Option<&[T]>,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    tiles: TileList<'_>,
    pass: u32,
    tasks: &mut [Task],
) {
    // SAFETY: each step of a selection fills its warp's part before it reads it.
    let probes = unsafe { shared::uninit_slice::<E>(PARTITION_THREADS) };
    let i = block::idx().x as usize * (PARTITION_THREADS / WARP) + warp::id() as usize;
    if i >= tasks.len() {
        return;
    }
    let tile = tiles.long(i);
    let (group, run) = (Group::around(tile, pass), (warp::lane() / LANES_PER_RUN) as usize);
    let (start, end) = (group.run_start(run), group.run_start(run + 1));
    let (is_sorted, reads_alternate) = (pass >= tile.passes, reads_alternate(tile, pass));
    if warp::lane() == 0 {
        let task = &mut tasks[i];
        (task.tile_start, task.tile_len) = (tile.start, if is_sorted { 0 } else { tile.len });
        task.reads_alternate = reads_alternate;
        (task.leader, task.crossed) = (i - group.earlier_tiles, 0);
    }

    let mut source = if reads_alternate { alternate } else { primary };
    let (keys, values) = source.slices::<T, E>();
    let taken = selection::select(
        end - start,
        if is_sorted { 0 } else { tile.start - group.start },
        |count: usize| E::load(keys, values, start + count - 1),
        &mut probes[warp::id() as usize * WARP..][..WARP],
        &|a: E, b: E| entry_before::<T, K, E, DESCENDING>((a, b), table, &key, &compare),
    );

    if warp::lane().is_multiple_of(LANES_PER_RUN) {
        tasks[i].starts[run] = start + taken;
        if group.earlier_tiles > 0 {
            tasks[i - 1].ends[run] = start + taken;
        }
        if tile.start + tile.len as usize == group.end {
            tasks[i].ends[run] = end;
        }
    }
}

/// Marks the leader of each group that has a crossed task.
#[kernel(starts_early)]
pub fn check_partition(tasks: &mut [Task]) {
    let i = thread::global_id();
    if i < tasks.len() && tasks[i].is_crossed() {
        let leader = tasks[i].leader;
        atomic::store(&mut tasks[leader].crossed, 1);
    }
}

/// Whether any task is crossed in this one's group, which has at most `group_len`. Every thread of
/// the block must make the call.
#[device]
pub fn group_is_crossed(task: Task, tasks: &[Task], group_len: usize) -> bool {
    if group_len > SELF_CHECKED_TILES {
        return tasks[task.leader].crossed != 0;
    }
    // The tasks within `group_len` of this one cover its group, and can be loaded before its leader
    // is known.
    let (i, me) = (block::idx().x as usize, thread::idx().x as usize);
    let near = (i + me.min(2 * group_len)).saturating_sub(group_len);
    let other = tasks[near.min(tasks.len() - 1)];
    block::sync_or((other.leader == task.leader) & other.is_crossed())
}
