//! The stable sample sort, of keys with values. Every step keeps the order of items that tie.
//!
//! Keys travel as they are, since their ranks would lose the bits that do not count.

mod finish;
mod line_up;
mod scatter;
mod tags;

use std::ops::Range;

use super::lists::BUCKETS;
use super::plan::{Level, Plan};
use super::splitter::Splitter;
use super::windows::WINDOW;
use crate::num::UnsignedInt;
use crate::sort::codec::Codec;
use crate::sort::lanes::Lanes;
use crate::sort::pairs::Pairs;
use crate::sort::short;
use crate::sort::tuning::{NARROW_BLOCK, SMALL_BLOCK, STATIC_SHARED_BYTES, WIDE_BLOCK};
use crate::{Buffer, Grid, Launch, Result, Slice};

/// Sorts with the widest blocks that the device has room for. `W` is twice as wide as `K`, and a
/// thread holds `N` items of a tile.
pub fn sort<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt, const N: usize>(
    mut pairs: Pairs<K, V>,
    codec: Codec<K>,
    lanes: Lanes,
    ranks: Range<usize>,
) -> Result<()> {
    let (dev, len) = (pairs.source.device(), pairs.len());
    let plan = |threads| Plan::new(len, lanes, threads, N);
    let needed =
        scatter::shared_bytes::<K, V>(WIDE_BLOCK, N)
            .max(finish::shared_bytes::<K, V, WIDE_BLOCK>());
    if lanes.longest() <= short::LONGEST {
        short::sort_pairs::<K, W, V>(&mut pairs, codec, lanes)
    } else if dev.limits().shared_bytes_per_block >= needed + STATIC_SHARED_BYTES {
        dev.run_prepared(|| {
            run::<K, W, V, WIDE_BLOCK, N>(
                &plan(WIDE_BLOCK),
                pairs.reborrow(),
                codec,
                lanes,
                ranks.clone(),
            )
        })
    } else {
        dev.run_prepared(|| {
            run::<K, W, V, NARROW_BLOCK, N>(
                &plan(NARROW_BLOCK),
                pairs.reborrow(),
                codec,
                lanes,
                ranks.clone(),
            )
        })
    }
}

pub(super) fn run<
    K: UnsignedInt,
    W: UnsignedInt,
    V: UnsignedInt,
    const THREADS: usize,
    const N: usize,
>(
    plan: &Plan,
    pairs: Pairs<K, V>,
    codec: Codec<K>,
    lanes: Lanes,
    ranks: Range<usize>,
) -> Result<()> {
    let Pairs { source, keys, values, widened, numbered } = pairs;
    let (dev, room) = (source.device(), plan.capacities());
    // The levels move items between two places, even those that the result has no place for.
    let missing = |len: usize| if len == 0 { room.moved } else { 0 };
    let mut own_keys = dev.uninit::<K>(missing(keys.len()))?;
    let mut own_values = dev.uninit::<V>(missing(values.len()))?;
    let keys = if keys.is_empty() { &mut *own_keys } else { keys };
    let values = if values.is_empty() { &mut *own_values } else { values };
    let mut pairs = Pairs { source, keys, values, widened, numbered };
    let mut spare = (dev.uninit::<K>(room.moved)?, dev.uninit::<V>(room.moved)?);
    let mut tile_starts = dev.uninit(room.tiles)?;
    let mut splitter = Splitter::new(dev, plan, lanes, ranks)?;
    let leaf_sort = if lanes.longest() <= SMALL_BLOCK * WINDOW {
        leaf_sort::<K, V, SMALL_BLOCK>
    } else {
        leaf_sort::<K, V, THREADS>
    };
    // Without this kernel, the levels would leave the pairs half moved.
    leaf_sort(plan, &splitter, &mut spare, codec, &mut pairs).0.prepare(dev)?;
    if short::are_among(lanes) {
        short::sort_pairs::<K, W, V>(&mut pairs, codec, lanes)?;
    }

    let mut from = (&mut *pairs.keys, &mut *pairs.values);
    let mut to = (&mut *spare.0, &mut *spare.1);
    for level in plan.levels() {
        let is_first = level.number == 0;
        let keys = if is_first && !source.is_empty() { source } else { &*from.0 };
        let values = from.1.slice(..if is_first && numbered { 0 } else { from.1.len() });
        splitter.split::<THREADS, { scatter::TABLE }, N>(level, keys, codec)?;
        scatter::<K, V, THREADS, N>(
            level,
            &splitter,
            &mut tile_starts,
            codec,
            (keys, &values),
            &mut to,
        )?;
        (from, to) = (to, from);
    }

    let (leaves, grid) = leaf_sort(plan, &splitter, &mut spare, codec, &mut pairs);
    leaves.launch(dev, grid)
}

fn scatter<K: UnsignedInt, V: UnsignedInt, const THREADS: usize, const N: usize>(
    level: Level,
    splitter: &Splitter<K>,
    starts: &mut Slice<[usize; BUCKETS]>,
    codec: Codec<K>,
    (keys, values): (&Slice<K>, &Slice<V>),
    to: &mut (&mut Slice<K>, &mut Slice<V>),
) -> Result<()> {
    let Splitter { lengths, splits, buckets, tiles, tile_counts: counts, labels, .. } = splitter;
    let (dev, number) = (keys.device(), level.number);
    let columns = line_up::columns(level.tiles / level.segments);
    let blocks = level.segments * (BUCKETS / columns as usize);
    line_up::line_up_tiles(number, columns, lengths, splits, buckets, counts, starts)
        .launch(dev, Grid::new(blocks, line_up::THREADS))?;
    let grid =
        Grid::new(level.tiles, THREADS).shared_bytes(scatter::shared_bytes::<K, V>(THREADS, N));
    scatter::scatter_pairs::<K, V, THREADS, N>(
        keys, values, codec, number, lengths, splits, tiles, counts, starts, labels, to.0, to.1,
    )
    .launch(dev, grid)
}

fn leaf_sort<'l, K: UnsignedInt, V: UnsignedInt, const THREADS: usize>(
    plan: &Plan,
    splitter: &'l Splitter<K>,
    spare: &'l mut (Buffer<K>, Buffer<V>),
    codec: Codec<K>,
    pairs: &'l mut Pairs<K, V>,
) -> (Launch<'l>, Grid) {
    let (Splitter { lengths, leaves, .. }, (spare_keys, spare_values)) = (splitter, spare);
    let Pairs { source, keys, values, widened, numbered } = pairs;
    let launch = finish::sort_leaves_stably::<K, V, THREADS>(
        codec,
        *numbered,
        lengths,
        leaves,
        spare_keys,
        spare_values,
        source,
        keys,
        values,
        widened,
    );
    let bytes = finish::shared_bytes::<K, V, THREADS>();
    (launch, Grid::new(plan.expected_leaves(), THREADS).shared_bytes(bytes))
}

/// The bytes of a place in shared memory that holds first a key and then a value.
const fn widest<K, V>() -> usize {
    if size_of::<K>() > size_of::<V>() { size_of::<K>() } else { size_of::<V>() }
}
