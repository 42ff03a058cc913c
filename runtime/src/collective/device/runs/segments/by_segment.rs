//! A reduction of segments with a block for each.
//!
//! So that a very long segment does not hold up the rest, the slice is also cut into equal *stretches*, with a block
//! for each. In such a segment, its own block takes only the elements before the first stretch that starts in it,
//! and those stretches' blocks take the others. Whichever of them ends last combines their totals.

use std::ops::Range;

use super::{Segments, SegmentsArgs};
use crate::Result;
use crate::collective::block::{TileStatus, append};
use crate::collective::device::Mapped;
use crate::collective::device::indexed::IndexType;
use crate::collective::device::indexed::offsets::{expect_ends, expect_rise};
use crate::collective::device::reduce::total_of_row;
use crate::collective::device::tuning::{
    MAX_STRETCHES, MIN_STRETCH_VECTORS, TILE_BYTES, segment_warps,
};
use crate::prelude::*;

/// Vectors that a thread loads at a time, at most.
const BATCH: usize = 4;

/// Each stretch has these entries in the status: its own total, and for a segment that starts in it, the total of
/// that one's own block and the count of its blocks that have ended.
const STRETCH_TOTAL: usize = 0;
const START_TOTAL: usize = 1;
const ENDED: usize = 2;
const ENTRIES: usize = 3;

pub fn launch<
    T: DeviceData,
    V: DeviceData,
    I: IndexType,
    const TILE_WARPS: usize,
    const WIDTH: usize,
    const TILE_ROWS: usize,
>(
    Mapped { items, map, .. }: Mapped<T, V, impl DeviceFn<fn(T) -> V>>,
    segments: SegmentsArgs<I>,
    (identity, op): (V, impl DeviceFn<fn(V, V) -> V>),
    totals: &mut Slice<V>,
) -> Result<()> {
    let shortest = MIN_STRETCH_VECTORS * WIDTH;
    let shift = (items.len() / MAX_STRETCHES).max(shortest).next_power_of_two().ilog2();
    let stretches = items.len().div_ceil(1 << shift);
    let (dev, blocks) = (items.device(), stretches + totals.len());
    TileStatus::with::<V>(dev, ENTRIES * stretches, |status| {
        let stretches = StretchesArgs { shift, status };
        let warps = segment_warps(items.len(), totals.len());
        let kernel = match warps {
            2 => reduce_each_segment::<T, V, I, 2, WIDTH>,
            4 => reduce_each_segment::<T, V, I, 4, WIDTH>,
            _ => reduce_each_segment::<T, V, I, 8, WIDTH>,
        };
        kernel(items, map, segments, identity, op, stretches, totals)
            .launch(dev, Grid::new(blocks, warps * 32))
    })
}

#[derive(DeviceType, Arguments)]
struct Stretches<'a> {
    /// Each has `1 << shift` elements.
    shift: u32,
    status: TileStatus<'a>,
}

/// The stretches' blocks come first.
#[kernel(threads = WARPS * 32, min_blocks = if size_of::<V>() <= 8 { 40 / WARPS } else { 1 })]
fn reduce_each_segment<
    T: DeviceData,
    V: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
>(
    items: &[T],
    map: impl Fn(T) -> V,
    segments: Segments<'_, I>,
    identity: V,
    op: impl Fn(V, V) -> V,
    Stretches { shift, mut status }: Stretches<'_>,
    totals: &mut [V],
) {
    let (number, stretches) = (block::idx().x as usize, grid::dim().x as usize - segments.count());
    let is_own_block = number >= stretches;
    let segment = if is_own_block {
        number - stretches
    } else {
        segments.ended_by(number << shift).min(segments.count() - 1)
    };
    let (start, end) = (segments.start(segment), segments.start(segment + 1));
    if is_own_block && thread::idx().x == 0 {
        expect_rise(segments.offsets, segment + 1, segments.call);
        if segment == 0 {
            expect_ends(segments.offsets, segments.len, segments.call);
        }
    }
    // Some block reports these.
    if start > end || end > items.len() {
        return;
    }
    let is_shared = (end - start) >> shift >= 2;
    let (first, last) = (start >> shift, end.saturating_sub(1) >> shift);
    let is_needed = is_own_block || is_shared && first < number && number <= last;
    if !is_needed {
        return;
    }
    let stretch = if is_own_block { first } else { number };
    let own = if is_shared {
        start.max(stretch << shift)..end.min((stretch + 1) << shift)
    } else {
        start..end
    };
    let mut total = total_of_range::<T, V, WARPS, WIDTH>(items, own, &map, identity, &op);
    if warp::id() > 0 {
        return;
    }
    if is_shared && let Some(own) = total {
        let mut earlier_blocks = 0;
        if warp::lane() == 0 {
            status.publish(
                ENTRIES * stretch + if is_own_block { START_TOTAL } else { STRETCH_TOTAL },
                own,
            );
            atomic::fence();
            earlier_blocks = status.count::<V>(ENTRIES * first + ENDED);
            atomic::fence();
        }
        if (warp::shuffle(earlier_blocks, 0) as usize) < last - first {
            return;
        }
        warp::sync();
        total = total_of_blocks(&status, first..last + 1, own, &op);
    }
    if warp::lane() == 0 {
        totals[segment] = total.map_or(identity, |total| op(identity, total));
    }
}

/// Combines what the blocks of a segment with these stretches have published, with a warp. `filler` is any `V`.
#[device]
fn total_of_blocks<V: DeviceData>(
    status: &TileStatus<'_>,
    stretches: Range<usize>,
    filler: V,
    op: &impl Fn(V, V) -> V,
) -> Option<V> {
    let mut total = None;
    for row in stretches.clone().step_by(warp::SIZE as usize) {
        let (stretch, mut part) = (row + warp::lane() as usize, None);
        if stretch < stretches.end {
            let entry = if stretch == stretches.start { START_TOTAL } else { STRETCH_TOTAL };
            // SAFETY: those entries get only `V`s.
            part = unsafe { status.read(ENTRIES * stretch + entry, filler) };
        }
        // Only bad offsets leave one unpublished, and some block reports those.
        if warp::any(stretch < stretches.end && part.is_none()) {
            return None;
        }
        total = join(total, total_of_row([part.unwrap_or(filler)], part.is_some() as u32, op), op);
    }
    total
}

/// Combines the elements of a range, for the first warp. Each warp takes an equal part. Passes a barrier, unless the
/// range is empty. `filler` is any `V`.
#[device]
fn total_of_range<T: DeviceData, V: DeviceData, const WARPS: usize, const WIDTH: usize>(
    items: &[T],
    Range { start, end }: Range<usize>,
    map: &impl Fn(T) -> V,
    filler: V,
    op: &impl Fn(V, V) -> V,
) -> Option<V> {
    if start == end {
        return None;
    }
    // The vectors are those of the whole slice, so the first and the last may stick out of the range.
    let vectors = if size_of::<T>() <= 16 && size_of::<V>() <= 16 { BATCH } else { 1 };
    let (base, each) = (start / WIDTH * WIDTH, (vectors * WIDTH) as u32);
    let (from, to, items) = ((start - base) as u32, (end - base) as u32, &items[base..]);
    let is_wide = mem::address(items)
        .is_multiple_of(1 << size_of::<[T; WIDTH]>().trailing_zeros().min(4))
        && to.next_multiple_of(WIDTH as u32) as usize <= items.len();
    let (step, mut total) = (warp::SIZE * each, None);
    let share = to.div_ceil(WARPS as u32 * each) * each;
    let to = to.min((warp::id() + 1) * share);
    #[unroll(1)]
    for batch in (warp::id() * share..to).step_by(step as usize) {
        let first = batch + warp::lane() * each;
        let at = |vector: usize, i: usize| {
            (first + (vector.min(vectors - 1) * WIDTH + i) as u32).min(to - 1) as usize
        };
        // SAFETY: `to` is within the slice. If the loads are wide, so is its vector, and all are aligned.
        let own: [[T; WIDTH]; BATCH] = unsafe {
            if is_wide {
                std::array::from_fn(|vector| {
                    mem::load_unchecked(items, at(vector, 0) / WIDTH * WIDTH)
                })
            } else {
                std::array::from_fn(|vector| {
                    std::array::from_fn(|i| *items.get_unchecked(at(vector, i)))
                })
            }
        };
        let mut own_total = None;
        #[unroll]
        for i in 0..each {
            if first + i < to && (i >= WIDTH as u32 || first + i >= from) {
                own_total =
                    Some(append(own_total, map(own[i as usize / WIDTH][i as usize % WIDTH]), op));
            }
        }
        total = join(
            total,
            total_of_row([own_total.unwrap_or(filler)], own_total.is_some() as u32, op),
            op,
        );
    }

    // SAFETY: each warp writes its place before the barrier.
    let of_warps = unsafe { shared::uninit_array::<(bool, V), WARPS, TILE_BYTES>() };
    if warp::lane() == 0 {
        of_warps[warp::id() as usize] = (total.is_some(), total.unwrap_or(filler));
    }
    block::sync();
    let parts = of_warps.iter().filter(|part| warp::id() == 0 && part.0);
    parts.fold(None, |total, part| Some(append(total, part.1, op)))
}

#[device]
fn join<V: DeviceData>(a: Option<V>, b: Option<V>, op: &impl Fn(V, V) -> V) -> Option<V> {
    b.map(|b| append(a, b, op)).or(a)
}
