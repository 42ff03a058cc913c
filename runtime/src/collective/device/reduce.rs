//! Reduces each tile to its total, and then the totals in the same way until one is left.

use super::runs::Runs;
use super::tile::Tile;
use super::tuning::{resident_blocks, with_tile_shape};
use crate::Result;
use crate::prelude::*;

/// `items` must not be empty.
pub fn run<T: DeviceData>(
    items: &Slice<T>,
    identity: T,
    op: impl DeviceFn<fn(T, T) -> T>,
    total: &mut Slice<T>,
) -> Result<()> {
    with_tile_shape!(launch::<T>(items, identity, op, total))
}

fn launch<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &Slice<T>,
    identity: T,
    op: impl DeviceFn<fn(T, T) -> T>,
    total: &mut Slice<T>,
) -> Result<()> {
    let (dev, tiles) = (items.device(), Tile::<WARPS, WIDTH, ROWS>::count(items.len()));
    let pass = |totals: &mut Slice<T>| {
        reduce_tiles::<T, WARPS, WIDTH, ROWS>(items, identity, op, totals)
            .launch(dev, Tile::<WARPS, WIDTH, ROWS>::grid(items.len()))
    };
    if tiles == 1 {
        return pass(total);
    }
    let mut totals = dev.uninit(tiles)?;
    pass(&mut totals)?;
    launch::<T, WARPS, WIDTH, ROWS>(&totals, identity, op, total)
}

#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<T>())]
fn reduce_tiles<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &[T],
    identity: T,
    op: impl Fn(T, T) -> T,
    totals: &mut [T],
) {
    let (_, total) = Runs::<T, WARPS, WIDTH, ROWS>::load(items).totals(&op);
    if thread::idx().x == 0 {
        let is_last_pass = totals.len() == 1;
        totals[block::idx().x as usize] = if is_last_pass { op(identity, total) } else { total };
    }
}
