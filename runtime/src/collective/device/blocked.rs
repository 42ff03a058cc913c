//! A tile in shared memory, in the *blocked* arrangement: each thread owns consecutive elements.
//!
//! Keeping the elements there during the look-back frees registers, so that more blocks fit on a multiprocessor.

use super::tile::Tile;
use super::tuning::TILE_BYTES;
use crate::collective::block::append;
use crate::collective::warp::scan_lanes;
use crate::prelude::*;

/// Vectors that shared memory can serve at once.
const BANKS: u32 = 8;

#[derive(DeviceType)]
pub struct BlockedTile<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize> {
    pub tile: Tile<WARPS, WIDTH, ROWS>,
    staging: &'static mut [T],
}

#[device]
impl<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>
    BlockedTile<T, WARPS, WIDTH, ROWS>
{
    /// The tile's part of `items`, mapped.
    pub fn load<I: DeviceData>(
        tile: Tile<WARPS, WIDTH, ROWS>,
        items: &[I],
        map: &impl Fn(I) -> T,
    ) -> Self {
        // SAFETY: each warp fills its whole chunk here, and reads no other before a barrier.
        let chunks =
            unsafe { shared::uninit_array::<[[[T; WIDTH]; ROWS]; 32], WARPS, TILE_BYTES>() };
        let staging = chunks.as_flattened_mut().as_flattened_mut().as_flattened_mut();
        let mut blocked = Self { tile, staging };
        tile.prefetch(items);
        tile.read(items, |position: u32, vector: [I; WIDTH], _: u32| {
            blocked.set_vector(position, vector.map(map))
        });
        warp::sync();
        blocked
    }

    /// The tile of which each thread has loaded these vectors. It does not share its memory with a [`load`](Self::load).
    pub fn from_striped(tile: Tile<WARPS, WIDTH, ROWS>, vectors: [[T; WIDTH]; ROWS]) -> Self {
        // SAFETY: as in `load`.
        let chunks =
            unsafe { shared::uninit_array::<[[[T; WIDTH]; ROWS]; 32], WARPS, TILE_BYTES>() };
        let staging = chunks.as_flattened_mut().as_flattened_mut().as_flattened_mut();
        let mut blocked = Self { tile, staging };
        #[unroll]
        for row in 0..ROWS {
            blocked.set_vector(tile.position(row), vectors[row]);
        }
        warp::sync();
        blocked
    }

    /// Writes the tile to its place in `items`.
    pub fn store(&self, items: &mut [T]) {
        warp::sync();
        self.tile.write(items, |position: u32| self.vector(position));
    }

    /// Combines this thread's elements, from the last whose bit is set in `heads` on.
    pub fn own_total(&self, mut heads: u32, op: &impl Fn(T, T) -> T) -> T {
        let (first, valid) = (self.own_start(), self.valid());
        let mut own = self.vector(first)[0];
        #[unroll(1)]
        for row in 0..ROWS as u32 {
            let vector = self.vector(first + row * WIDTH as u32);
            #[unroll]
            for i in 0..WIDTH {
                if (row > 0 || i > 0) && row * WIDTH as u32 + (i as u32) < valid {
                    own = if heads >> i & 1 == 1 { vector[i] } else { op(own, vector[i]) };
                }
            }
            heads >>= WIDTH;
        }
        own
    }

    /// Given each thread's aggregate, combines those before this thread's, and all those of the tile. A block
    /// can call this only once.
    pub fn scan_threads<A: DeviceData>(&self, own: A, op: &impl Fn(A, A) -> A) -> (Option<A>, A) {
        let lanes = warp::ballot(self.valid() > 0).count_ones();
        let inclusive = scan_lanes(own, lanes, op);
        let earlier_lanes = warp::shuffle_up(inclusive, 1);
        let chunk = warp::shuffle(inclusive, lanes.saturating_sub(1));
        let (mut before, total) = self.tile.scan_chunks(chunk, op);
        if warp::lane() > 0 && self.valid() > 0 {
            before = Some(append(before, earlier_lanes, op));
        }
        (before, total)
    }

    /// Replaces this thread's elements, in order. `change` is told whether each one's bit is set in `heads`.
    pub fn update(&mut self, mut heads: u32, mut change: impl FnMut(T, bool) -> T) {
        let (first, valid) = (self.own_start(), self.valid());
        #[unroll(1)]
        for row in 0..ROWS as u32 {
            let position = first + row * WIDTH as u32;
            let mut vector = self.vector(position);
            #[unroll]
            for i in 0..WIDTH {
                if row * WIDTH as u32 + (i as u32) < valid {
                    vector[i] = change(vector[i], heads >> i & 1 == 1);
                }
            }
            self.set_vector(position, vector);
            heads >>= WIDTH;
        }
    }

    /// This thread's elements. Those beyond the tile's end are copies of its last.
    pub fn own(&self) -> [[T; WIDTH]; ROWS] {
        std::array::from_fn(|row| self.vector(self.own_start() + (row * WIDTH) as u32))
    }

    /// The element at a position in the tile.
    pub fn at(&mut self, position: u32) -> &mut T {
        let (position, in_vector) =
            (position % Tile::<WARPS, WIDTH, ROWS>::CAPACITY as u32, position % WIDTH as u32);
        &mut self.staging[Self::swizzle(position - in_vector) + in_vector as usize]
    }

    /// The memory of this warp's chunk, for another use once all its lanes have taken their [`own`](Self::own).
    pub fn chunk(&mut self) -> &mut [T] {
        &mut self.staging[self.tile.chunk_start() as usize..]
            [..Tile::<WARPS, WIDTH, ROWS>::CHUNK as usize]
    }

    /// How many elements the tile has from this thread's first on.
    pub fn valid(&self) -> u32 {
        self.tile.len.saturating_sub(self.own_start())
    }

    pub fn own_start(&self) -> u32 {
        (self.tile.own_warp() * warp::SIZE + warp::lane()) * (WIDTH * ROWS) as u32
    }

    fn vector(&self, position: u32) -> [T; WIDTH] {
        // SAFETY: the memory is aligned and holds the tile, and `swizzle` gives a vector's start.
        unsafe { mem::load_unchecked(self.staging, Self::swizzle(position)) }
    }

    fn set_vector(&mut self, position: u32, vector: [T; WIDTH]) {
        // SAFETY: as in `vector`.
        unsafe { mem::store_unchecked(self.staging, Self::swizzle(position), vector) }
    }

    /// Where a position's vector is stored. Permuting neighbouring vectors avoids bank conflicts in
    /// both the striped and the blocked arrangement.
    fn swizzle(position: u32) -> usize {
        let vector = position / WIDTH as u32;
        ((vector ^ (vector / BANKS % BANKS)) * WIDTH as u32) as usize
    }
}
