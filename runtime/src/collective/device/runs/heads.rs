//! Finding the heads of a tile's runs, and totalling the values between them.
//!
//! A thread flags its elements in a `u32`, with its first in the lowest bit.

use crate::collective::block::append;
use crate::collective::device::blocked::BlockedTile;
use crate::collective::device::filter::Packed;
use crate::collective::device::tile::Tile;
use crate::prelude::*;

/// A thread's striped part of a tile's keys, in registers.
#[derive(DeviceType)]
pub struct KeyTile<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize> {
    tile: Tile<WARPS, WIDTH, ROWS>,
    vectors: [[K; WIDTH]; ROWS],
    /// The key before the warp's chunk, if there is one.
    previous: K,
}

#[device]
impl<K: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>
    KeyTile<K, WARPS, WIDTH, ROWS>
{
    pub fn load(tile: Tile<WARPS, WIDTH, ROWS>, keys: &[K]) -> Self {
        tile.prefetch(keys);
        let chunk = tile.start + tile.chunk_start().min(tile.len) as usize;
        Self { tile, previous: keys[chunk.saturating_sub(1)], vectors: tile.load(keys) }
    }

    /// Flags this thread's keys that differ from the one before.
    pub fn heads(&self, same: &impl Fn(K, K) -> bool) -> u32 {
        let is_first = self.tile.start == 0 && thread::idx().x == 0;
        let (mut heads, mut row_before) = (is_first as u32, self.previous);
        #[unroll]
        for row in 0..ROWS {
            // Each lane hears from the one before, and the first from the last, of the row before.
            let last = self.vectors[row][WIDTH - 1];
            let told = if warp::lane() == warp::SIZE - 1 { row_before } else { last };
            let mut before = warp::shuffle(told, warp::lane() + warp::SIZE - 1);
            row_before = last;
            #[unroll]
            for i in 0..WIDTH {
                if !same(before, self.vectors[row][i]) {
                    heads |= 1 << (row * WIDTH + i);
                }
                before = self.vectors[row][i];
            }
        }
        if self.tile.len < Tile::<WARPS, WIDTH, ROWS>::CAPACITY as u32 {
            // A NaN differs even from the copies of it that pad the tile.
            let valid =
                |row| self.tile.len.saturating_sub(self.tile.position(row)).min(WIDTH as u32);
            heads &=
                u32::MAX.checked_shl((0..ROWS).map(valid).sum()).map_or(u32::MAX, |past| !past);
        }
        heads
    }

    /// The warp's keys that these flags choose. `also` gets the arguments of a [`Packed::store`] of their positions.
    pub fn pack(
        &self,
        heads: u32,
        mut also: impl FnMut(u32, [u32; WIDTH], [bool; WIDTH]),
    ) -> Packed<K> {
        let (mut packed, in_any_lane) = (Packed::new(self.tile), warp::reduce_or(heads));
        #[unroll]
        for row in 0..ROWS {
            if in_any_lane >> (row * WIDTH) & ((1 << WIDTH) - 1) != 0 {
                let passes = std::array::from_fn(|i| heads >> (row * WIDTH + i) & 1 == 1);
                let place = packed.push_row(self.vectors[row], passes);
                also(place, std::array::from_fn(|i| self.tile.position(row) + i as u32), passes);
            }
        }
        packed
    }
}

/// Turns the flags of a warp's striped elements into those of its blocked ones.
#[device]
pub fn to_blocked<const WIDTH: usize, const ROWS: usize>(striped: u32) -> u32 {
    let mut blocked = 0;
    #[unroll]
    for own in 0..ROWS as u32 {
        let vector = warp::lane() * ROWS as u32 + own;
        let flags = warp::shuffle(striped, vector) >> (vector / warp::SIZE * WIDTH as u32);
        blocked |= (flags & ((1 << WIDTH) - 1)) << (own * WIDTH as u32);
    }
    blocked
}

/// The aggregate of a range of values in a segmented scan.
#[derive(Clone, Copy, DeviceType)]
pub struct Carry<C: Int, V: DeviceData> {
    pub heads: C,
    /// Of the values from the last head on, or of all if there is none.
    pub total: V,
}

#[device]
impl<C: Int, V: DeviceData> Carry<C, V> {
    /// The aggregate of this range and the `next`.
    pub fn then(self, next: Self, op: &impl Fn(V, V) -> V) -> Self {
        let total = if next.heads == C::ZERO { op(self.total, next.total) } else { next.total };
        Self { heads: self.heads + next.heads, total }
    }
}

/// The aggregates of the threads before this one, and of the whole tile. A block can call this only once.
#[device]
pub fn scan_carries<V: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    values: &BlockedTile<V, WARPS, WIDTH, ROWS>,
    heads: u32,
    total: V,
    op: &impl Fn(V, V) -> V,
) -> (Option<Carry<u32, V>>, Carry<u32, V>) {
    let own = Carry { heads: heads.count_ones(), total };
    values.scan_threads(own, &|a: Carry<u32, V>, b: Carry<u32, V>| a.then(b, op))
}

/// What reaches this thread's first element from earlier tiles and from earlier threads.
#[device]
pub fn carried<C: Int, V: DeviceData>(
    tiles: Option<Carry<C, V>>,
    threads: Option<Carry<u32, V>>,
) -> [Option<V>; 2] {
    let is_cut_off = threads.is_some_and(|threads| threads.heads > 0);
    [tiles.filter(|_| !is_cut_off).map(|tiles| tiles.total), threads.map(|threads| threads.total)]
}

/// Totals this thread's first `valid` values from each of its `heads` to the next, and gives the last total.
///
/// `close` gets each head's number among the values, and the total of this thread's before it. For a head at its very
/// first value, that is only a filler.
#[device]
pub fn total_runs<V: DeviceData, const WIDTH: usize, const ROWS: usize>(
    own: [[V; WIDTH]; ROWS],
    (heads, valid): (u32, u32),
    op: &impl Fn(V, V) -> V,
    mut close: impl FnMut(u32, V),
) -> V {
    let mut total = own[0][0];
    #[unroll]
    for row in 0..ROWS {
        let is_plain = warp::all(
            heads >> (row * WIDTH) & ((1 << WIDTH) - 1) == 0 && valid >= ((row + 1) * WIDTH) as u32,
        );
        if is_plain {
            total = own[row].into_iter().skip((row == 0) as usize).fold(total, op);
            continue;
        }
        #[unroll]
        for i in 0..WIDTH {
            let number = (row * WIDTH + i) as u32;
            if heads >> number & 1 == 1 {
                close(number, total);
                total = own[row][i];
            } else if number > 0 && number < valid {
                total = op(total, own[row][i]);
            }
        }
    }
    total
}

/// Puts what is carried in front of the total that [`total_runs`] gave for this thread's first head.
#[device]
pub fn complete_first<V: DeviceData>(
    total: &mut V,
    heads: u32,
    [tiles, threads]: [Option<V>; 2],
    op: &impl Fn(V, V) -> V,
) {
    if let Some(earlier) = threads.map(|threads| append(tiles, threads, op)).or(tiles) {
        *total = if heads & 1 == 1 { earlier } else { op(earlier, *total) };
    }
}
