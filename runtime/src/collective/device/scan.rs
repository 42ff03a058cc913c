//! Scans in one pass: each thread learns the prefix of its elements, and scans on from there.

use super::Mapped;
use super::blocked::BlockedTile;
use super::tile::Tile;
use super::tuning::{resident_blocks, with_tile_shape};
use crate::Result;
use crate::collective::block::{LookBack, TileStatus, append};
use crate::prelude::*;

/// Whether an element's own value is part of its result.
#[device]
pub trait Mode<T: DeviceData>: DeviceData {
    const IS_EXCLUSIVE: bool;

    /// What comes before the first element.
    fn initial(self) -> Option<T>;
}

#[derive(Clone, Copy, DeviceType)]
pub struct Inclusive;

/// An exclusive scan, with its identity.
#[derive(Clone, Copy, DeviceType)]
pub struct Exclusive<T>(pub T);

#[device]
impl<T: DeviceData> Mode<T> for Inclusive {
    const IS_EXCLUSIVE: bool = false;

    fn initial(self) -> Option<T> {
        None
    }
}

#[device]
impl<T: DeviceData> Mode<T> for Exclusive<T> {
    const IS_EXCLUSIVE: bool = true;

    fn initial(self) -> Option<T> {
        Some(self.0)
    }
}

pub fn run<T: DeviceData, U: DeviceData, M: Mode<U>>(
    input: Mapped<T, U, impl DeviceFn<fn(T) -> U>>,
    mode: M,
    op: impl DeviceFn<fn(U, U) -> U>,
    scanned: &mut Slice<U>,
) -> Result<()> {
    with_tile_shape!(Elements[T, U], launch::<T, U, M>(input, mode, op, scanned))
}

fn launch<
    T: DeviceData,
    U: DeviceData,
    M: Mode<U>,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    Mapped { items, map, .. }: Mapped<T, U, impl DeviceFn<fn(T) -> U>>,
    mode: M,
    op: impl DeviceFn<fn(U, U) -> U>,
    scanned: &mut Slice<U>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<U>(items, |status, grid| {
        scan_tiles::<T, U, M, WARPS, WIDTH, ROWS>(items, map, mode, op, status, scanned)
            .launch(items.device(), grid)
    })
}

#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<T, U>())]
fn scan_tiles<
    T: DeviceData,
    U: DeviceData,
    M: Mode<U>,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    map: impl Fn(T) -> U,
    mode: M,
    op: impl Fn(U, U) -> U,
    status: TileStatus<'_>,
    scanned: &mut [U],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), items.len());
    let mut values = BlockedTile::load(tile, items, &map);
    let (earlier_threads, aggregate) = values.scan_threads(values.own_total(0, &op), &op);
    // SAFETY: `launch` made the status for this grid, and every tile shape has four warps or more.
    let earlier_tiles = unsafe { look_back.exclusive_prefix(aggregate, &op) };
    scan_own(&mut values, 0, mode, [earlier_tiles, earlier_threads], &op);
    values.store(scanned);
}

/// Scans this thread's elements on from the totals of what is `earlier`, and afresh at each of its `heads`.
#[device]
pub fn scan_own<
    T: DeviceData,
    M: Mode<T>,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    values: &mut BlockedTile<T, WARPS, WIDTH, ROWS>,
    heads: u32,
    mode: M,
    earlier: [Option<T>; 2],
    op: &impl Fn(T, T) -> T,
) {
    let mut prefix = mode.initial();
    #[unroll]
    for part in earlier {
        if let Some(part) = part
            && values.valid() > 0
        {
            prefix = Some(append(prefix, part, op));
        }
    }
    values.update(heads, |item: T, is_head: bool| {
        let before = if is_head { mode.initial() } else { prefix };
        let inclusive = append(before, item, op);
        prefix = Some(inclusive);
        match before {
            Some(exclusive) if M::IS_EXCLUSIVE => exclusive,
            _ => inclusive,
        }
    });
}
