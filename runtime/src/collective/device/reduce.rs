//! Reduces each tile to its total, and then the totals in the same way until one is left.

use super::Mapped;
use super::tile::Tile;
use super::tuning::with_tile_shape;
use crate::Result;
use crate::collective::block::append;
use crate::collective::warp::scan_lanes;
use crate::prelude::*;

/// The input must not be empty.
pub fn run<T: DeviceData, U: DeviceData>(
    input: Mapped<T, U, impl DeviceFn<fn(T) -> U>>,
    identity: U,
    op: impl DeviceFn<fn(U, U) -> U>,
    total: &mut Slice<U>,
) -> Result<()> {
    with_tile_shape!(Elements[T], launch::<T, U>(input, identity, op, total))
}

fn launch<
    T: DeviceData,
    U: DeviceData,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    Mapped { items, map, .. }: Mapped<T, U, impl DeviceFn<fn(T) -> U>>,
    identity: U,
    op: impl DeviceFn<fn(U, U) -> U>,
    total: &mut Slice<U>,
) -> Result<()> {
    let (dev, tiles) = (items.device(), Tile::<WARPS, WIDTH, ROWS>::count(items.len()));
    let pass = |totals: &mut Slice<U>| {
        reduce_tiles::<T, U, WARPS, WIDTH, ROWS>(items, map, identity, op, totals)
            .launch(dev, Tile::<WARPS, WIDTH, ROWS>::grid(items.len()))
    };
    if tiles == 1 {
        return pass(total);
    }
    run(items.result(tiles, pass)?.unmapped(), identity, op, total)
}

#[kernel(threads = WARPS * 32)]
fn reduce_tiles<
    T: DeviceData,
    U: DeviceData,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    map: impl Fn(T) -> U,
    identity: U,
    op: impl Fn(U, U) -> U,
    totals: &mut [U],
) {
    let (tile, mut chunk) = (Tile::<WARPS, WIDTH, ROWS>::at(block::idx().x, items.len()), None);
    tile.read(items, |_: u32, vector: [T; WIDTH], valid: u32| {
        if let Some(row) = total_of_row(vector.map(&map), valid, &op) {
            chunk = Some(append(chunk, row, &op));
        }
    });
    // The total of a chunk beyond the end is ignored.
    let (_, total) = tile.scan_chunks(chunk.unwrap_or(identity), &op);
    if thread::idx().x == 0 {
        let is_last_pass = totals.len() == 1;
        totals[block::idx().x as usize] = if is_last_pass { op(identity, total) } else { total };
    }
}

/// Combines the first `valid` elements of each lane's vector, if there are any.
#[device]
pub fn total_of_row<T: DeviceData, const WIDTH: usize>(
    vector: [T; WIDTH],
    valid: u32,
    op: &impl Fn(T, T) -> T,
) -> Option<T> {
    let last_lane = warp::ballot(valid > 0).count_ones().checked_sub(1)?;
    let mut own = vector[0];
    #[unroll]
    for i in 1..WIDTH {
        if (i as u32) < valid {
            own = op(own, vector[i]);
        }
    }
    Some(warp::shuffle(scan_lanes(own, last_lane + 1, op), last_lane))
}
