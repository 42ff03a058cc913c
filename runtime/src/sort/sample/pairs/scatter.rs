//! A level's [stable scatter](crate::sort::common::stable_scatter).

use warpsmith_macros::Arguments;

use crate::Launch;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::BucketIds;
use crate::sort::common::codec::Codec;
use crate::sort::common::exchange::Exchange;
use crate::sort::common::stable_scatter::{
    self, COUNTERS, Count, Items, RESIDENT_BLOCKS, StableScatter, StatusRow, THREADS, rows_of,
};
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::SplitterTree;
use crate::sort::sample::level::Pass;
use crate::sort::sample::partition::{Scatter, ScatterArgs, Tile};
use crate::sort::sample::work_lists::Partition;

/// A level's input and output.
#[derive(DeviceType, Arguments)]
pub struct Transfer<'a, K: UnsignedInt, V: UnsignedInt> {
    pub keys: &'a [K],
    /// Without them, each value is its key's position in the subproblem.
    pub values: Option<&'a [V]>,
    pub key_output: &'a mut [K],
    pub value_output: &'a mut [V],
}

/// The exact pass finds the counting pass's prefixes still in the `tile_status`.
pub fn launch_and_grid<'a, K: UnsignedInt, V: UnsignedInt, const N: usize>(
    scatter: ScatterArgs<'a, K>,
    (tile_status, is_wide): (&'a mut Slice<StatusRow>, bool),
    codec: Codec<K>,
    transfer: TransferArgs<'a, K, V>,
) -> (Launch<'a>, Grid) {
    let (limits, level) = (transfer.keys.device().limits(), scatter.level);
    let pair_bytes = size_of::<K>() + size_of::<V>();
    let grid = stable_scatter::grid(level.expected_tiles, level.tile_len, pair_bytes, limits);
    let kernel =
        if is_wide { scatter_pairs::<K, V, u64, N> } else { scatter_pairs::<K, V, u32, N> };
    (kernel(scatter, tile_status, codec, transfer), grid)
}

/// Persistent blocks claim one tile after another, count its keys by bucket, and store the pairs that
/// fit their bucket's region.
///
/// The loop is software-pipelined: a tile is stored in the next iteration, while that one's keys load.
#[kernel(threads = THREADS, min_blocks = RESIDENT_BLOCKS, starts_early)]
fn scatter_pairs<K: UnsignedInt, V: UnsignedInt, C: Count, const N: usize>(
    mut scatter: Scatter<'_, K>,
    tile_status: &mut [StatusRow],
    codec: Codec<K>,
    Transfer { keys, values, key_output, value_output }: Transfer<'_, K, V>,
) {
    let tile_status = mem::cast_mut::<StatusRow, [C; THREADS]>(tile_status);
    let counters = shared::slice::<u32>(COUNTERS);
    // The cast makes the slices' addresses cheap to work out.
    let tile_len = scatter.level.tile_len as u16 as usize;
    let (staged_keys, staged_values) = (shared::slice::<K>(tile_len), shared::slice::<V>(tile_len));
    let mut staging = StableScatter::<K, V, true>::new(counters, staged_keys, staged_values);
    let mut exchange = Exchange::<THREADS>::in_shared_memory();
    let mut tree = SplitterTree::<K>::in_shared_memory();
    let (partitions, is_counting) = (scatter.partitions, scatter.pass == Pass::Counting);
    if scatter.tile_count() == 0 {
        return;
    }
    // Each step reads the tile anew, since the items leave no registers for it.
    let (tiles, mut turn, mut staged_len) = (shared::array::<Tile, 2>(), 0, 0);
    loop {
        turn = 1 - turn;
        if tid() == THREADS - 1 {
            tiles[turn % 2] = scatter.claim_tile();
        }
        block::sync();

        // Load the keys. The small reads go first, so that they do not queue behind those.
        let (tile, len) = (tiles[turn % 2], tiles[turn % 2].item_count());
        let partition = &partitions[tile.partition as usize];
        let (linear, node) = (partition.linear, SplitterTree::load_node(&partition.splitters));
        let own_keys = Items::<K, N>::load_rows(tile.of(keys), rows_of(len));

        exchange.store_pairs(
            (staging.keys, staging.values),
            staged_len,
            (key_output, value_output),
        );
        if len == 0 {
            break;
        }

        // Classify and count, while the values load.
        let mut ids = if tile.uses_tree() {
            tree.build(node);
            tree.classify(&own_keys, |keys| codec.ranks(keys), |_| {})
        } else {
            BucketIds::of(&own_keys, codec, |item| linear.bucket(item))
        };
        let own_values = match values {
            Some(values) => Items::load_rows(tile.of(values), rows_of(len)),
            None => Items::number_rows(tile.start() - partition.subproblem.start, rows_of(len)),
        };
        let count = staging.count(&own_keys, &mut ids, len);
        if is_counting {
            look_back(tile_status, partitions, tiles[turn % 2]).publish_aggregate(count);
            scatter.advance_cursor(tiles[turn % 2], count);
        }

        // Staging gives the earlier tiles time to publish their counts.
        let (run, _) = exchange.scan(count);
        if scatter.level.overallocates || !is_counting {
            staging.stage((&own_keys, &own_values), ids, run.start, len);
            staged_len = len;
        }
        let tile = tiles[turn % 2];
        let region = partitions[tile.partition as usize].regions[tid()];
        let earlier = look_back(tile_status, partitions, tile).exclusive_prefix(run.len());
        let destination = region.start + earlier.cast::<usize>();
        exchange.set_destination(run, destination, destination + run.len() as usize <= region.end);
    }
}

#[device]
fn look_back<'a, K: UnsignedInt, C: Count>(
    tile_status: &'a mut [[C; THREADS]],
    partitions: &[Partition<K>],
    tile: Tile,
) -> block::CountLookBack<'a, C, THREADS> {
    let first = partitions[tile.partition as usize].first_tile as usize;
    block::CountLookBack::new(&mut tile_status[first..][..=tile.index() as usize], tid(), 0)
}
