//! The launches of a merge sort: one that sorts the tiles, and then those of each merge pass.

use std::cmp::Ordering;

use super::buffers::{BuffersArgs, DoubleBufferArgs};
use super::entry::Entry;
use super::kernels::{MergePassArgs, merge_tiles, sort_tiles};
use super::partition::{check_partition, partition_runs};
use super::recovery;
use super::tiles::{self, RaggedTiles, Tiling, WAYS};
use super::tuning::{Large, PARTITION_THREADS, SELF_CHECKED_TILES, Small, THREADS, TileSize, Tiny};
use crate::Result;
use crate::prelude::*;
use crate::sort::common::segments::Segments;

pub fn sort<T: DeviceData, K: DeviceData, E: Entry<T>, const DESCENDING: bool>(
    mut data: BuffersArgs<E::Key, E::Value>,
    table: Option<&Slice<T>>,
    segments: Segments,
    key: impl DeviceFn<fn(T) -> K>,
    compare: impl DeviceFn<fn(K, K) -> Ordering>,
) -> Result<()> {
    let dev = &data.keys.device().clone();
    let (sorted_size, merged_size) = tiles::sizes::<E>(segments, dev.limits());
    let tiling = Tiling::new(segments, sorted_size.items_per_thread::<E>());

    // With tiny tiles, the sorted ones are already the runs that a first pass would make.
    let (merge_tiling, first_pass) =
        if merged_size == TileSize::Tiny { (tiling.quartered(), 1) } else { (tiling, 0) };
    let passes = tiling.most_passes();
    let if_merging = |len| if passes > 0 { len } else { 0 };
    let (len, task_count) =
        (if_merging(data.keys.len()), if_merging(merge_tiling.long_tiles(segments)));
    let (keys, values, tasks, finished, ragged) = &mut dev.scratch(|scratch| {
        let (keys, values) = (scratch.take(len), E::HAS_VALUES.then(|| scratch.take(len)));
        let ragged = segments.are_ragged().then(|| RaggedTiles::new(scratch, tiling, segments));
        (keys, values, scratch.take(task_count), scratch.take(if_merging(1)), ragged)
    })?;
    if let Some(ragged) = ragged {
        ragged.list(tiling, segments)?;
    }
    finished.clear()?;
    let alternate = BuffersArgs { keys, values: values.as_deref_mut() };
    let mut buffers = DoubleBufferArgs { primary: data.reborrow(), alternate };

    let grid = |blocks: usize, size: TileSize| {
        let entries = THREADS * size.items_per_thread::<E>();
        Grid::new(blocks, THREADS).shared_bytes(entries * size_of::<E>())
    };
    let sort_tiles = match sorted_size {
        TileSize::Large => sort_tiles::<T, K, E, Large, DESCENDING>,
        _ => sort_tiles::<T, K, E, Small, DESCENDING>,
    };
    sort_tiles(buffers.reborrow(), table, key, compare, tiling.list(segments, ragged.as_ref()))
        .launch(dev, grid(tiling.sorting_blocks(segments), sorted_size))?;
    if passes == 0 {
        return Ok(());
    }

    let warp_per_task = Grid::cover(task_count * warp::SIZE as usize, PARTITION_THREADS)
        .shared_bytes(PARTITION_THREADS * size_of::<E>());
    for pass in first_pass..first_pass + passes {
        let tiles = merge_tiling.list(segments, ragged.as_ref());
        partition_runs::<T, K, E, DESCENDING>(
            buffers.reborrow(),
            table,
            key,
            compare,
            tiles,
            pass,
            tasks,
        )
        .launch(dev, warp_per_task)?;
        let group_len = task_count.min(WAYS.pow(pass + 1));
        if group_len > SELF_CHECKED_TILES {
            check_partition(tasks).launch(dev, task_count)?;
        }
        let merge_tiles = match merged_size {
            TileSize::Large => merge_tiles::<T, K, E, Large, DESCENDING>,
            TileSize::Small => merge_tiles::<T, K, E, Small, DESCENDING>,
            TileSize::Tiny => merge_tiles::<T, K, E, Tiny, DESCENDING>,
        };
        let pass = MergePassArgs { tasks, group_len, finished };
        merge_tiles(buffers.reborrow(), table, key, compare, pass)
            .launch(dev, grid(task_count, merged_size))?;
    }
    recovery::queue(buffers, tasks, finished)
}
