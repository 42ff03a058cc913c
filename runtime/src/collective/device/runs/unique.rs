//! The first key of each run, and the runs' lengths.

use super::heads::KeyTile;
use crate::Result;
use crate::collective::block::{LookBack, TileStatus};
use crate::collective::device::filter::{Packed, copy_what_fits, count_earlier, write_what_fits};
use crate::collective::device::tile::Tile;
use crate::collective::device::tuning::{resident_blocks, resident_key_blocks};
use crate::prelude::*;

/// `keys` must not be empty, here and below.
pub fn firsts<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    keys: &Slice<K>,
    same: impl DeviceFn<fn(K, K) -> bool>,
    firsts: &mut Slice<K>,
    count: &mut Slice<usize>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<usize>(keys, |status, grid| {
        select_heads::<K, WARPS, WIDTH, ROWS>(keys, same, status, firsts, count)
            .launch(keys.device(), grid)
    })
}

pub fn lengths<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    keys: &Slice<K>,
    same: impl DeviceFn<fn(K, K) -> bool>,
    (firsts, lengths): (&mut Slice<K>, &mut Slice<usize>),
    count: &mut Slice<usize>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<Heads>(keys, |status, grid| {
        measure_runs::<K, WARPS, WIDTH, ROWS>(keys, same, status, firsts, lengths, count)
            .launch(keys.device(), grid)
    })
}

#[kernel(threads = WARPS * 32, min_blocks = resident_key_blocks::<K, K>())]
fn select_heads<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    keys: &[K],
    same: impl Fn(K, K) -> bool,
    status: TileStatus<'_>,
    firsts: &mut [K],
    count: &mut [usize],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), keys.len());
    let own_keys = KeyTile::load(tile, keys);
    let packed = own_keys.pack(own_keys.heads(&same), |_, _, _| {});
    // SAFETY: `firsts` made the status for this grid.
    let first = unsafe { count_earlier(look_back, tile, packed.len(), count) };
    copy_what_fits(packed.items(), firsts, first);
}

/// A position in a tile.
#[derive(Clone, Copy, DeviceType)]
struct Position(u16);

/// The aggregate of a range of keys.
#[derive(Clone, Copy, Default, DeviceType)]
struct Heads {
    count: usize,
    /// The position of the last, or 0.
    latest: usize,
}

#[device]
fn join(a: Heads, b: Heads) -> Heads {
    Heads { count: a.count + b.count, latest: a.latest.max(b.latest) }
}

/// Each head writes its key, and the length of the run before.
#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<K, K>())]
fn measure_runs<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    keys: &[K],
    same: impl Fn(K, K) -> bool,
    status: TileStatus<'_>,
    firsts: &mut [K],
    lengths: &mut [usize],
    count: &mut [usize],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), keys.len());
    let own_keys = KeyTile::load(tile, keys);
    let mut positions = Packed::<Position>::new(tile);
    let packed = own_keys.pack(
        own_keys.heads(&same),
        |place: u32, own: [u32; WIDTH], passes: [bool; WIDTH]| {
            positions.store(place, own.map(|position| Position(position as u16)), passes)
        },
    );
    warp::sync();
    let position = |head: u32| positions.staging[head as usize].0 as u32;

    let in_chunk = (packed.len(), packed.len().checked_sub(1).map_or(0, &position));
    let join_in_tile = |a: (u32, u32), b: (u32, u32)| (a.0 + b.0, a.1.max(b.1));
    let (earlier_chunks, in_tile) = tile.scan_chunks(in_chunk, &join_in_tile);
    let widened = |(count, latest): (u32, u32)| Heads {
        count: count as usize,
        latest: if count > 0 { tile.start + latest as usize } else { 0 },
    };
    // SAFETY: `lengths` made the status for this grid, and every tile shape has four warps or more.
    let earlier_tiles =
        unsafe { look_back.exclusive_prefix(widened(in_tile), &|a: Heads, b: Heads| join(a, b)) };
    let earlier_tiles = earlier_tiles.unwrap_or_default();
    let earlier = join(earlier_tiles, widened(earlier_chunks.unwrap_or((0, 0))));

    copy_what_fits(packed.items(), firsts, earlier.count);
    let between = |head: u32| (position(head + 1) - position(head)) as usize;
    write_what_fits(packed.len().saturating_sub(1), between, lengths, earlier.count);
    let mut close_run = |heads: Heads, end: usize| {
        if let Some(length) = lengths.get_mut(heads.count.wrapping_sub(1)) {
            *length = end - heads.latest;
        }
    };
    if packed.len() > 0 && warp::lane() == 0 {
        close_run(earlier, tile.start + position(0) as usize);
    }
    if tile.is_last() && thread::idx().x == 0 {
        let all = join(earlier_tiles, widened(in_tile));
        close_run(all, keys.len());
        count[0] = all.count;
    }
}
