//! A block's part of a slice, on its way between global and shared memory.
//!
//! Each warp has a contiguous *chunk* of the tile, made of *vectors* of `WIDTH` elements. It moves
//! them striped, in `ROWS` rows of a vector for each lane, so that its accesses are coalesced.

use super::tuning::{PREFETCH_BYTES, TILE_BYTES};
use crate::Result;
use crate::collective::block::{LookBack, TileStatusArgs};
use crate::prelude::*;

/// Where this block's tile lies in the slice.
#[derive(Clone, Copy, DeviceType)]
pub struct Tile<const WARPS: usize, const WIDTH: usize, const ROWS: usize> {
    pub start: usize,
    pub len: u32,
}

impl<const WARPS: usize, const WIDTH: usize, const ROWS: usize> Tile<WARPS, WIDTH, ROWS> {
    pub const PER_THREAD: u32 = (WIDTH * ROWS) as u32;
    pub const CHUNK: u32 = warp::SIZE * Self::PER_THREAD;
    pub const CAPACITY: usize = WARPS * Self::CHUNK as usize;

    pub fn count(len: usize) -> usize {
        len.div_ceil(Self::CAPACITY)
    }

    /// A block for each tile of `len` elements.
    pub fn grid(len: usize) -> Grid {
        Grid::new(Self::count(len), WARPS as u32 * warp::SIZE)
    }

    /// Launches a kernel on the tiles of `items`, with the status for a look-back whose aggregates are `A`s.
    pub fn launch<A: DeviceData>(
        items: &Slice<impl DeviceData>,
        launch: impl FnOnce(TileStatusArgs<'_>, Grid) -> Result<()>,
    ) -> Result<()> {
        let (tiles, grid) = (Self::count(items.len()), Self::grid(items.len()));
        LookBack::with_status::<A>(items.device(), tiles, |status| launch(status, grid))
    }
}

#[device]
impl<const WARPS: usize, const WIDTH: usize, const ROWS: usize> Tile<WARPS, WIDTH, ROWS> {
    pub fn at(number: u32, slice_len: usize) -> Self {
        let start = number as usize * Self::CAPACITY;
        Self { start, len: (slice_len - start).min(Self::CAPACITY) as u32 }
    }

    /// Starts to fetch a later tile of the slice.
    pub fn prefetch<T: DeviceData>(self, slice: &[T]) {
        let start =
            self.start + PREFETCH_BYTES / (Self::CAPACITY * size_of::<T>()) * Self::CAPACITY;
        if thread::idx().x == warp::SIZE
            && let Some(later) = slice.get(start..start + Self::CAPACITY)
        {
            mem::prefetch(later);
        }
    }

    pub fn is_last(self) -> bool {
        self.start / Self::CAPACITY == grid::dim().x as usize - 1
    }

    /// Where this warp's chunk starts in the tile.
    pub fn chunk_start(self) -> u32 {
        self.own_warp() * Self::CHUNK
    }

    pub fn own_warp(self) -> u32 {
        thread::idx().x / warp::SIZE % WARPS as u32
    }

    /// This thread's vector of each row. Elements beyond the tile's end are copies of its last.
    pub fn load<T: DeviceData>(self, slice: &[T]) -> [[T; WIDTH]; ROWS] {
        let items = &slice[self.start..][..self.len as usize];
        if Self::is_whole(items) {
            return self.load_whole(items);
        }
        let last = self.len - 1;
        // SAFETY: a tile has at least one element.
        let item = |at: u32| unsafe { *items.get_unchecked(at.min(last) as usize) };
        std::array::from_fn(|row| std::array::from_fn(|i| item(self.position(row) + i as u32)))
    }

    /// All the loads are issued before the first result is used.
    fn load_whole<T: DeviceData>(self, items: &[T]) -> [[T; WIDTH]; ROWS] {
        // SAFETY: the tile is full and aligned, and a vector starts at a multiple of its size.
        std::array::from_fn(|row| unsafe {
            mem::load_unchecked(items, self.position(row) as usize)
        })
    }

    /// Visits this thread's vector of each row, with its position in the tile and how many of its
    /// elements the tile has. Those beyond the end are copies of the last.
    pub fn read<T: DeviceData>(self, slice: &[T], mut visit: impl FnMut(u32, [T; WIDTH], u32)) {
        let items = &slice[self.start..][..self.len as usize];
        if Self::is_whole(items) {
            let vectors = self.load_whole(items);
            #[unroll]
            for row in 0..ROWS {
                visit(self.position(row), vectors[row], WIDTH as u32);
            }
            return;
        }
        #[unroll(1)]
        for row in 0..ROWS {
            let first = self.position(row);
            let vector =
                std::array::from_fn(|i| items[(first + i as u32).min(self.len - 1) as usize]);
            visit(first, vector, self.len.saturating_sub(first));
        }
    }

    /// Writes this thread's vector of each row, which `vector_at` gives for a position in the tile.
    pub fn write<T: DeviceData>(self, slice: &mut [T], vector_at: impl Fn(u32) -> [T; WIDTH]) {
        let items = &mut slice[self.start..][..self.len as usize];
        if Self::is_whole(items) {
            #[unroll]
            for row in 0..ROWS {
                let first = self.position(row);
                // SAFETY: as in `load_whole`.
                unsafe { mem::store_unchecked(items, first as usize, vector_at(first)) };
            }
            return;
        }
        #[unroll(1)]
        for row in 0..ROWS {
            let first = self.position(row);
            let vector = vector_at(first);
            #[unroll]
            for i in 0..WIDTH {
                if let Some(item) = items.get_mut(first as usize + i) {
                    *item = vector[i];
                }
            }
        }
    }

    /// Given the aggregate of each warp's chunk, gives this warp's prefix and the tile's aggregate.
    /// A block can call this only once.
    pub fn scan_chunks<T: DeviceData>(self, own: T, op: &impl Fn(T, T) -> T) -> (Option<T>, T) {
        // SAFETY: each warp writes its place before the barrier.
        let totals = unsafe { shared::uninit_array::<T, WARPS, TILE_BYTES>() };
        if warp::lane() == 0 {
            totals[self.own_warp() as usize] = own;
        }
        block::sync();
        let (mut before, mut total) = (totals[0], totals[0]);
        #[unroll]
        for other in 1..WARPS as u32 {
            if other == self.own_warp() {
                before = total;
            }
            if other * Self::CHUNK < self.len {
                total = op(total, totals[other as usize]);
            }
        }
        ((self.own_warp() > 0).then_some(before), total)
    }

    /// Where this thread's vector of a row starts in the tile.
    pub fn position(self, row: usize) -> u32 {
        self.chunk_start() + (row as u32 * warp::SIZE + warp::lane()) * WIDTH as u32
    }

    /// Whether `items` fill a tile and are aligned for wide accesses.
    fn is_whole<T: DeviceData>(items: &[T]) -> bool {
        items.len() == Self::CAPACITY && mem::address(items).is_multiple_of(16)
    }
}
