//! Finding the heads of a tile's runs.
//!
//! A thread flags its elements in a `u32`, with its first in the lowest bit.

use crate::collective::device::blocked::BlockedTile;
use crate::collective::device::filter::Packed;
use crate::collective::device::tile::Tile;
use crate::collective::warp::scan_lanes;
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
            heads &= first_flags((0..ROWS).map(valid).sum());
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
                let passes = std::array::from_fn(|i| heads & 1 << (row * WIDTH + i) != 0);
                let place = packed.push_row(self.vectors[row], passes);
                also(place, std::array::from_fn(|i| self.tile.position(row) + i as u32), passes);
            }
        }
        packed
    }

    /// Flags the heads among this thread's *blocked* keys, and packs them at the start of the warp's chunk.
    pub fn pack_blocked(
        &self,
        same: &impl Fn(K, K) -> bool,
    ) -> (OwnHeads, BlockedTile<K, WARPS, WIDTH, ROWS>) {
        let mut keys = BlockedTile::from_striped(self.tile, self.vectors);
        let own = keys.own();
        let own = own.as_flattened();
        let earlier_lane = warp::shuffle_up(own[WIDTH * ROWS - 1], 1);
        let mut before = if warp::lane() == 0 { self.previous } else { earlier_lane };
        let mut flags = (self.tile.start == 0 && thread::idx().x == 0) as u32;
        #[unroll]
        for number in 0..WIDTH * ROWS {
            if !same(before, own[number]) {
                flags |= 1 << number;
            }
            before = own[number];
        }
        // A NaN differs even from the copies of it that pad the tile.
        flags &= first_flags(keys.valid());

        let inclusive = scan_lanes(flags.count_ones(), warp::SIZE, &|a: u32, b: u32| a + b);
        // If a lane has panicked, the others can have any sum.
        let end = inclusive.clamp(flags.count_ones(), Tile::<WARPS, WIDTH, ROWS>::CHUNK);
        let heads = OwnHeads {
            flags,
            first: end - flags.count_ones(),
            in_chunk: warp::shuffle(end, warp::SIZE - 1),
        };
        warp::sync();
        if heads.in_chunk > 0 {
            let mut packed = Cursor::new(keys.chunk(), heads.first);
            #[unroll]
            for number in 0..WIDTH * ROWS {
                if flags & 1 << number != 0 {
                    // SAFETY: the chunk has a place for each flag from `first` on.
                    unsafe { packed.push(own[number]) };
                }
            }
        }
        (heads, keys)
    }
}

/// The heads among a thread's blocked keys.
#[derive(Clone, Copy, DeviceType)]
pub struct OwnHeads {
    pub flags: u32,
    /// How many come before them in the warp's chunk, which has room for all of them from there.
    pub first: u32,
    pub in_chunk: u32,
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

/// Flags a thread's first `count` elements.
#[device]
fn first_flags(count: u32) -> u32 {
    u32::MAX.checked_shl(count).map_or(u32::MAX, |past| !past)
}

/// Writes one element after another. It moves a pointer, where an index would be scaled for each.
#[derive(DeviceType)]
pub struct Cursor<'a, T: DeviceData>(&'a mut [T]);

#[device]
impl<'a, T: DeviceData> Cursor<'a, T> {
    pub fn new(slice: &'a mut [T], start: u32) -> Self {
        Self(&mut slice[start as usize..])
    }

    /// # Safety
    ///
    /// The slice has room.
    pub unsafe fn push(&mut self, value: T) {
        // SAFETY: the caller's promise.
        unsafe {
            *self.0.get_unchecked_mut(0) = value;
            self.0 = std::mem::take(&mut self.0).get_unchecked_mut(1..);
        }
    }
}
