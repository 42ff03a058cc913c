//! A *tile* is the part of a subproblem that a block scatters at a time.

use warpsmith_macros::Arguments;

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::BUCKETS;
use crate::sort::sample::level::{Level, Pass};
use crate::sort::sample::work_lists::{ALIGNMENT, Bucket, Counters, Partition, WorkLists};

/// It is packed to fit one load.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Tile {
    start_and_len: u64,
    pub partition: u32,
    index_and_uses_tree: u32,
}

#[device]
impl Tile {
    fn empty() -> Self {
        Self { start_and_len: 0, partition: 0, index_and_uses_tree: 0 }
    }

    pub fn item_count(self) -> u32 {
        self.start_and_len as u16 as u32
    }

    /// Where it starts in the level's input.
    pub fn start(self) -> usize {
        (self.start_and_len >> 16) as usize
    }

    pub fn of<K: UnsignedInt>(self, input: &[K]) -> &[K] {
        &input[self.start()..][..self.item_count() as usize]
    }

    /// Its index among its subproblem's tiles.
    pub fn index(self) -> u32 {
        self.index_and_uses_tree / 2
    }

    /// A copy of its partition's flag, which spares a dependent load.
    pub fn uses_tree(self) -> bool {
        self.index_and_uses_tree % 2 == 1
    }
}

#[device]
impl<K: UnsignedInt> WorkLists<'_, K> {
    /// Lists a subproblem's tiles in order, with the whole block, and gives the index of the first.
    /// That one is cut short so that the rest start on a cache line. Passes a barrier.
    pub fn push_tiles<const THREADS: usize>(
        &mut self,
        level: Level,
        pass: Pass,
        subproblem: Bucket,
        partition: usize,
        uses_tree: bool,
    ) -> u32 {
        let reserved = shared::array::<u32, 1>();
        let (first, tile_len) = (level.input_start(subproblem), level.tile_len);
        let (base, end) = (first / ALIGNMENT * ALIGNMENT, first + subproblem.len);
        let count = (end - base).div_ceil(tile_len) as u32;
        if tid() == 0 {
            reserved[0] =
                atomic::add(&mut self.counters[0].tiles[level.depth][pass as usize], count);
        }
        block::sync();
        let first_tile = reserved[0];
        for i in (tid() as u32..count).step_by(THREADS) {
            let offset = i as usize * tile_len;
            let start = (base + offset).max(first);
            let len = end.min(base + offset + tile_len) - start;
            self.tiles[(first_tile + i) as usize] = Tile {
                start_and_len: ((start as u64) << 16) | len as u64,
                partition: partition as u32,
                index_and_uses_tree: 2 * i + uses_tree as u32,
            };
        }
        first_tile
    }
}

/// One pass of a level's scatter, with the [`WorkLists`] that it uses.
#[derive(DeviceType, Arguments)]
pub struct Scatter<'a, K: UnsignedInt> {
    pub level: Level,
    pub pass: Pass,
    pub counters: &'a mut [Counters],
    pub partitions: &'a [Partition<K>],
    pub cursors: &'a mut [[usize; BUCKETS]],
    pub tiles: &'a [Tile],
}

#[device]
impl<K: UnsignedInt> Scatter<'_, K> {
    pub fn tile_count(&self) -> u32 {
        self.counters[0].tiles[self.level.depth][self.pass as usize]
    }

    /// Claims the next tile in the list's order, or gives an empty one if none is left. So a look-back
    /// never waits for a tile that has no block yet.
    pub fn claim_tile(&mut self) -> Tile {
        let claimed = &mut self.counters[0].claimed_tiles[self.level.depth][self.pass as usize];
        let id = atomic::add(claimed, 1);
        if id < self.tile_count() { self.tiles[id as usize] } else { Tile::empty() }
    }

    /// Adds a tile's items of this thread's bucket to its cursor, and gives the cursor's old value.
    pub fn advance_cursor(&mut self, tile: Tile, count: u32) -> usize {
        atomic::add(&mut self.cursors[tile.partition as usize][tid()], count as usize)
    }
}
