//! Reductions and scans of the values in each run of keys.

use super::heads::{Cursor, KeyTile, OwnHeads, to_blocked};
use super::totals::{Carry, carried, complete_first, scan_carries, total_runs};
use crate::Result;
use crate::collective::block::{LookBack, TileStatus};
use crate::collective::device::Mapped;
use crate::collective::device::blocked::BlockedTile;
use crate::collective::device::filter::copy_what_fits;
use crate::collective::device::scan::{Mode, scan_own};
use crate::collective::device::tile::Tile;
use crate::collective::device::tuning::resident_key_blocks;
use crate::prelude::*;

/// The keys, and what the values are mapped from.
#[derive(DeviceType, Arguments)]
struct Columns<'a, K: DeviceData, T: DeviceData> {
    keys: &'a [K],
    items: &'a [T],
}

/// Where a reduction by key writes.
#[derive(DeviceType, Arguments)]
pub struct Groups<'a, K: DeviceData, V: DeviceData> {
    pub firsts: &'a mut [K],
    pub totals: &'a mut [V],
    pub count: &'a mut [usize],
}

/// `keys` must not be empty.
pub fn reduce<
    K: DeviceData,
    T: DeviceData,
    V: DeviceData,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    (keys, same): (&Slice<K>, impl DeviceFn<fn(K, K) -> bool>),
    Mapped { items, map, .. }: Mapped<T, V, impl DeviceFn<fn(T) -> V>>,
    op: impl DeviceFn<fn(V, V) -> V>,
    groups: GroupsArgs<K, V>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<(usize, V)>(keys, |status, grid| {
        reduce_runs::<K, T, V, WARPS, WIDTH, ROWS>(
            ColumnsArgs { keys, items },
            same,
            map,
            op,
            status,
            groups,
        )
        .launch(keys.device(), grid)
    })
}

pub fn scan<
    K: DeviceData,
    T: DeviceData,
    V: DeviceData,
    M: Mode<V>,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    (keys, same): (&Slice<K>, impl DeviceFn<fn(K, K) -> bool>),
    Mapped { items, map, .. }: Mapped<T, V, impl DeviceFn<fn(T) -> V>>,
    (mode, op): (M, impl DeviceFn<fn(V, V) -> V>),
    scanned: &mut Slice<V>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<(u32, V)>(keys, |status, grid| {
        scan_runs::<K, T, V, M, WARPS, WIDTH, ROWS>(
            ColumnsArgs { keys, items },
            same,
            map,
            mode,
            op,
            status,
            scanned,
        )
        .launch(keys.device(), grid)
    })
}

/// Each head writes its key, and the total of the run before.
#[kernel(threads = WARPS * 32, min_blocks = resident_key_blocks::<K, V>())]
fn reduce_runs<
    K: DeviceData,
    T: DeviceData,
    V: DeviceData,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    Columns { keys, items }: Columns<'_, K, T>,
    same: impl Fn(K, K) -> bool,
    map: impl Fn(T) -> V,
    op: impl Fn(V, V) -> V,
    status: TileStatus<'_>,
    Groups { firsts, totals, count }: Groups<'_, K, V>,
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), keys.len());
    let own_keys = KeyTile::load(tile, keys);
    let mut values = BlockedTile::load(tile, items, &map);
    let (OwnHeads { flags: heads, first: own_first, in_chunk }, mut packed) =
        own_keys.pack_blocked(&same);

    // The totals take the values' place, packed as the keys are.
    let (own, valid) = (values.own(), values.valid());
    warp::sync();
    let mut closed = Cursor::new(values.chunk(), own_first);
    let total = total_runs(own, (heads, valid), &op, |_: u32, total: V| {
        // SAFETY: the chunk has a place for each head from the first on.
        unsafe { closed.push(total) };
    });

    let (earlier_threads, in_tile) = scan_carries(&values, heads, total, &op);
    let aggregate = Carry { heads: in_tile.heads as usize, total: in_tile.total };
    // SAFETY: `reduce` made the status for this grid, and every tile shape has four warps or more.
    let earlier_tiles = unsafe { aggregate.of_earlier_tiles(look_back, 0, &op) };
    let earlier_chunks = warp::shuffle(earlier_threads.map_or(0, |carry| carry.heads), 0);
    let first = earlier_tiles.map_or(0, |carry| carry.heads) + earlier_chunks as usize;

    copy_what_fits(&packed.chunk()[..in_chunk as usize], firsts, first);
    let closed = &mut values.chunk()[..in_chunk as usize];
    if heads != 0 {
        complete_first(
            &mut closed[own_first as usize],
            heads,
            carried(earlier_tiles, earlier_threads),
            &op,
        );
    }
    warp::sync();
    // No run comes before the very first head.
    let skipped = closed.len().min((first == 0) as usize);
    copy_what_fits(&closed[skipped..], totals, first.saturating_sub(1));
    if tile.is_last() && thread::idx().x == 0 {
        let all = earlier_tiles.map_or(aggregate, |earlier| earlier.then(aggregate, &op));
        if let Some(last) = totals.get_mut(all.heads - 1) {
            *last = all.total;
        }
        count[0] = all.heads;
    }
}

#[kernel(threads = WARPS * 32, min_blocks = resident_key_blocks::<K, V>())]
fn scan_runs<
    K: DeviceData,
    T: DeviceData,
    V: DeviceData,
    M: Mode<V>,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    Columns { keys, items }: Columns<'_, K, T>,
    same: impl Fn(K, K) -> bool,
    map: impl Fn(T) -> V,
    mode: M,
    op: impl Fn(V, V) -> V,
    status: TileStatus<'_>,
    scanned: &mut [V],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), keys.len());
    let heads = to_blocked::<WIDTH, ROWS>(KeyTile::load(tile, keys).heads(&same));
    let mut values = BlockedTile::load(tile, items, &map);

    let (earlier_threads, in_tile) =
        scan_carries(&values, heads, values.own_total(heads, &op), &op);
    // Counting a tile's heads as one keeps their sum within 32 bits.
    let aggregate = Carry { heads: in_tile.heads.min(1), ..in_tile };
    // SAFETY: `scan` made the status for this grid, and every tile shape has four warps or more.
    let earlier_tiles = unsafe { aggregate.of_earlier_tiles(look_back, 0, &op) };
    scan_own(&mut values, heads, mode, carried(earlier_tiles, earlier_threads), &op);
    values.store(scanned);
}
