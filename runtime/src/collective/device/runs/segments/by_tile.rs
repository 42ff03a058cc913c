//! A reduction of segments in which the blocks share the elements equally.
//!
//! Each block writes the totals of the segments that end in its tile, and checks their offsets. Only the first of
//! those can need a look-back.

use std::ops::Range;

use super::{Segments, SegmentsArgs};
use crate::Result;
use crate::collective::block::{LookBack, TileStatus, append};
use crate::collective::device::Mapped;
use crate::collective::device::blocked::BlockedTile;
use crate::collective::device::indexed::IndexType;
use crate::collective::device::indexed::offsets::{self, expect_ends, expect_rise};
use crate::collective::device::runs::totals::{
    Carry, carried, complete_first, scan_carries, total_runs,
};
use crate::collective::device::tile::Tile;
use crate::collective::device::tuning::resident_blocks;
use crate::prelude::*;

/// With this many segments for each element, a tile looks only at those that are not empty.
const CROWDED: usize = 32;

pub fn launch<
    T: DeviceData,
    V: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    Mapped { items, map, .. }: Mapped<T, V, impl DeviceFn<fn(T) -> V>>,
    segments: SegmentsArgs<I>,
    (identity, op): (V, impl DeviceFn<fn(V, V) -> V>),
    totals: &mut Slice<V>,
) -> Result<()> {
    if totals.len() > CROWDED * Tile::<WARPS, WIDTH, ROWS>::CAPACITY {
        items.expect_written()?;
        offsets::check(segments.offsets, segments.len, segments.call)?;
        totals.fill(identity)?;
    }
    Tile::<WARPS, WIDTH, ROWS>::launch::<(u32, V)>(items, |status, grid| {
        reduce_segments_by_tile::<T, V, I, WARPS, WIDTH, ROWS>(
            items, map, segments, identity, op, status, totals,
        )
        .launch(items.device(), grid)
    })
}

#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<T, V>())]
fn reduce_segments_by_tile<
    T: DeviceData,
    V: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    map: impl Fn(T) -> V,
    segments: Segments<'_, I>,
    identity: V,
    op: impl Fn(V, V) -> V,
    status: TileStatus<'_>,
    totals: &mut [V],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), items.len());
    let mut values = BlockedTile::load(tile, items, &map);
    let ending = segments.ending_in(tile);
    let first_start = segments.start(ending.start);
    let heads = segments.heads(tile, ending.clone());

    // Each head's place gets the total of the segment before it.
    let (own, valid, own_start) = (values.own(), values.valid(), values.own_start());
    let total = total_runs(own, (heads, valid), &op, |number: u32, total: V| {
        *values.at(own_start + number) = total
    });
    let (earlier_threads, in_tile) = scan_carries(&values, heads, total, &op);
    if heads != 0 {
        let first = values.at(own_start + heads.trailing_zeros());
        complete_first(first, heads, carried::<u32, V>(None, earlier_threads), &op);
    }
    let aggregate = Carry { heads: in_tile.heads.min(1), ..in_tile };
    let reaches_back = if ending.is_empty() { tile.start } else { first_start.min(tile.start) };
    let first_tile = (reaches_back / Tile::<WARPS, WIDTH, ROWS>::CAPACITY) as u32;
    // SAFETY: `launch` made the status for this grid, and every tile shape has four warps or more.
    let earlier_tiles = unsafe { aggregate.of_earlier_tiles(look_back, first_tile, &op) };

    segments.for_each(tile, ending, |segment: usize| {
        let (start, end) = (segments.start(segment), segments.start(segment + 1));
        totals[segment] = if start == end {
            identity
        } else {
            let position = end.wrapping_sub(tile.start);
            let own = if position < tile.len as usize {
                *values.at(position as u32)
            } else {
                in_tile.total
            };
            let earlier = earlier_tiles.filter(|_| start < tile.start).map(|carry| carry.total);
            op(identity, append(earlier, own, &op))
        };
    });
}

#[device]
impl<I: IndexType> Segments<'_, I> {
    /// The segments that end after the tile's start and not after its end. The first and the last tile take
    /// any that are left. Whatever the offsets, each range starts where the one before ends. Passes a barrier.
    fn ending_in<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
        self,
        tile: Tile<WARPS, WIDTH, ROWS>,
    ) -> Range<usize> {
        let (bounds, side) = (shared::array::<usize, 2>(), tile.own_warp() as usize);
        if side < 2 {
            let (at, count) = (tile.start + side * tile.len as usize, self.count());
            let bound = if at == 0 || at == self.len { side * count } else { self.ended_by(at) };
            if warp::lane() == 0 {
                bounds[side] = bound;
            }
        }
        block::sync();
        bounds[0]..bounds[1]
    }

    /// Flags this thread's blocked elements that start a segment, and checks the offsets of those `ending` in
    /// the tile. Passes barriers.
    fn heads<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
        self,
        tile: Tile<WARPS, WIDTH, ROWS>,
        ending: Range<usize>,
    ) -> u32 {
        let (flags, me) =
            (shared::array::<[u32; 32], WARPS>().as_flattened_mut(), thread::idx().x as usize);
        flags[me] = (me == 0 && self.start(ending.start) == tile.start) as u32;
        block::sync();
        if tile.start == 0 && me == 0 {
            expect_ends(self.offsets, self.len, self.call);
        }
        let per_thread = Tile::<WARPS, WIDTH, ROWS>::PER_THREAD as usize;
        self.for_each(tile, ending, |segment: usize| {
            let next = segment + 1;
            expect_rise(self.offsets, next, self.call);
            let position = self.start(next).wrapping_sub(tile.start);
            if position < tile.len as usize {
                atomic::or(&mut flags[position / per_thread], 1 << (position % per_thread));
            }
        });
        block::sync();
        flags[me]
    }

    /// Shares out the segments `ending` in the tile among the block's threads. Of a crowd it visits only those with
    /// elements, which it searches for: earlier launches have seen to the others.
    fn for_each<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
        self,
        tile: Tile<WARPS, WIDTH, ROWS>,
        ending: Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        let count = ending.end.saturating_sub(ending.start);
        let is_crowded = count > CROWDED * Tile::<WARPS, WIDTH, ROWS>::CAPACITY;
        #[unroll(1)]
        for mut own in block::stride(if is_crowded { tile.len as usize } else { count }) {
            if is_crowded {
                let (ends, end) =
                    (&self.offsets[ending.start + 1..][..count], tile.start + own + 1);
                own = ends.partition_point(|other| other.cast::<usize>() < end);
                if own == count || ends[own].cast::<usize>() != end {
                    continue;
                }
            }
            visit(ending.start + own);
        }
    }
}
