//! The kernels that sort tiles and merge runs.
//!
//! Each compares in shared memory, and stores a tile only if none of its threads has panicked.

use std::cmp::Ordering;

use super::buffers::{DoubleBuffer, Striped};
use super::entry::{Entry, entry_before};
use super::partition::{Task, group_is_crossed, reads_alternate};
use super::tiles::{TileList, WAYS};
use super::tuning::{FixedTileSize, RESIDENT_BLOCKS, THREADS};
use crate::collective::block::{MAX_ITEMS_PER_THREAD, MergeSort};
use crate::prelude::*;

/// Sorts each tile with a group of threads, whose number is a power of two.
#[kernel(threads = THREADS, min_blocks = RESIDENT_BLOCKS, starts_early)]
pub fn sort_tiles<
    T: DeviceData,
    K: DeviceData,
    E: Entry<T>,
    S: FixedTileSize,
    const DESCENDING: bool,
>(
    buffers: DoubleBuffer<'_, E::Key, E::Value>,
    table: Option<&[T]>,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    tiles: TileList<'_>,
) {
    let items_per_thread = const { S::SIZE.items_per_thread::<E>() as u32 };
    // SAFETY: a group uses only as much as it has loaded, which `sync_all` confirms.
    let entries = unsafe { shared::uninit_slice::<E>(THREADS * items_per_thread as usize) };
    let (me, (tile, threads)) = (thread::idx().x, tiles.own());
    let (rank, len) = (me & (threads - 1), tile.len);
    if tiles.is_ragged() && block::sync_and(len == 0) {
        return;
    }
    let entries = &mut entries[((me - rank) * items_per_thread) as usize..][..len as usize];
    let striped = Striped { rank, threads, items_per_thread };
    let before = |a: E, b: E| entry_before::<T, K, E, DESCENDING>((a, b), table, &key, &compare);
    let DoubleBuffer { mut primary, alternate } = buffers;

    primary.load::<T, E>(tile.start, entries, striped);
    block::sync_all();
    MergeSort::<MAX_ITEMS_PER_THREAD> { rank, threads, items_per_thread }.sort(entries, &before);
    block::sync_all();
    let mut target = if reads_alternate(tile, 0) { alternate } else { primary };
    target.store::<T, E>(tile.start, entries, striped);
}

/// The work of one merge pass.
#[derive(DeviceType, Arguments)]
pub struct MergePass<'a> {
    /// One for each block.
    pub tasks: &'a [Task],
    /// The most tasks that make one merged run.
    pub group_len: usize,
    /// Counts the tasks of all passes that have made their last comparison.
    pub finished: &'a mut [usize],
}

/// Makes each tile of the merged runs from its parts of four runs.
#[kernel(threads = THREADS, min_blocks = RESIDENT_BLOCKS, starts_early)]
pub fn merge_tiles<
    T: DeviceData,
    K: DeviceData,
    E: Entry<T>,
    S: FixedTileSize,
    const DESCENDING: bool,
>(
    DoubleBuffer { primary, alternate }: DoubleBuffer<'_, E::Key, E::Value>,
    table: Option<&[T]>,
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    MergePass { tasks, group_len, finished }: MergePass<'_>,
) {
    let items_per_thread = const { S::SIZE.items_per_thread::<E>() as u32 };
    // SAFETY: the block uses only as much as it has loaded, which `sync_all` confirms.
    let entries = unsafe { shared::uninit_slice::<E>(THREADS * items_per_thread as usize) };
    let task = tasks[block::idx().x as usize];
    let parts = Parts::of(task, group_is_crossed(task, tasks, group_len));
    if task.tile_len == 0 {
        count_finished(finished);
        return;
    }
    let (mut source, mut target) =
        if task.reads_alternate { (alternate, primary) } else { (primary, alternate) };
    let entries = &mut entries[..task.tile_len as usize];
    let before = |a: E, b: E| entry_before::<T, K, E, DESCENDING>((a, b), table, &key, &compare);

    let OwnPart { start, offset, len, striped } = parts.own(items_per_thread);
    source.load::<T, E>(start, &mut entries[offset as usize..][..len as usize], striped);
    block::sync_all();
    parts.merge(entries, items_per_thread, &before);
    count_finished(finished);
    let striped = Striped { rank: thread::idx().x, threads: THREADS as u32, items_per_thread };
    target.store::<T, E>(task.tile_start, entries, striped);
}

#[device]
fn count_finished(finished: &mut [usize]) {
    if thread::idx().x == 0 {
        atomic::add(&mut finished[0], 1);
    }
}

/// The part of each run that goes into a tile. They lie side by side in shared memory.
#[derive(Clone, Copy, DeviceType)]
struct Parts {
    starts: [usize; WAYS],
    lens: [u32; WAYS],
}

/// The part that a thread helps to load.
#[derive(Clone, Copy, DeviceType)]
struct OwnPart {
    start: usize,
    /// Where it goes in shared memory.
    offset: u32,
    len: u32,
    striped: Striped,
}

#[device]
impl Parts {
    /// If the group's partition is crossed, the tile is copied unmerged.
    fn of(task: Task, is_crossed: bool) -> Self {
        if is_crossed {
            return Self { starts: [task.tile_start; WAYS], lens: [task.tile_len, 0, 0, 0] };
        }
        let lens = std::array::from_fn(|run| (task.ends[run] - task.starts[run]) as u32);
        Self { starts: task.starts, lens }
    }

    /// Each part gets as many threads as it needs.
    fn own(self, items_per_thread: u32) -> OwnPart {
        let striped = Striped { rank: 0, threads: 1, items_per_thread };
        let mut own = OwnPart { start: 0, offset: 0, len: 0, striped };
        let (mut offset, mut rank) = (0, thread::idx().x);
        #[unroll]
        for run in 0..WAYS {
            let (start, len) = (self.starts[run], self.lens[run]);
            let threads = len.div_ceil(items_per_thread);
            if rank < threads {
                own = OwnPart { start, offset, len, striped: Striped { rank, threads, ..striped } };
            }
            (offset, rank) = (offset + len, rank.wrapping_sub(threads));
        }
        own
    }

    /// Merges the first two parts and the last two at once, and then both halves.
    fn merge<E: DeviceData>(
        self,
        entries: &mut [E],
        items_per_thread: u32,
        before: &impl Fn(E, E) -> bool,
    ) {
        let (me, len) = (thread::idx().x, entries.len() as u32);
        let half = self.lens[0] + self.lens[1];
        let first_threads = half.div_ceil(items_per_thread);
        #[unroll(1)]
        for round in 0..2 {
            let (rank, start, middle, end) = if round == 1 {
                (me, 0, half, len)
            } else if me < first_threads {
                (me, 0, self.lens[0], half)
            } else {
                (me - first_threads, half, self.lens[2], len)
            };
            // Both merges count as the whole block's, so they are stored together or not at all.
            MergeSort::<MAX_ITEMS_PER_THREAD> { rank, threads: block::size(), items_per_thread }
                .merge(&mut entries[start as usize..end as usize], middle, before);
            block::sync_all();
        }
    }
}
