//! Totalling a tile's values between the heads of their runs.

use crate::collective::block::{LookBack, append};
use crate::collective::device::blocked::BlockedTile;
use crate::prelude::*;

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
        Self::of(Self::join((self.heads, self.total), (next.heads, next.total), op))
    }

    /// That of the earlier tiles, given this tile's own. It may leave out tiles before `first`.
    ///
    /// # Safety
    ///
    /// As for [`LookBack::prefix_since`], with a status for `(C, V)`.
    pub unsafe fn of_earlier_tiles(
        self,
        look_back: LookBack<'_>,
        first: u32,
        op: &impl Fn(V, V) -> V,
    ) -> Option<Self> {
        let join = |a: (C, V), b: (C, V)| Self::join(a, b, op);
        // SAFETY: the caller's promise.
        unsafe { look_back.prefix_since(first, (self.heads, self.total), &join) }.map(Self::of)
    }

    /// Scans take tuples, whose shuffles need not test whether a lane is present.
    fn join(a: (C, V), b: (C, V), op: &impl Fn(V, V) -> V) -> (C, V) {
        (a.0 + b.0, if b.0 == C::ZERO { op(a.1, b.1) } else { b.1 })
    }

    fn of((heads, total): (C, V)) -> Self {
        Self { heads, total }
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
    let join = |a: (u32, V), b: (u32, V)| Carry::join(a, b, op);
    let (before, all) = values.scan_threads((heads.count_ones(), total), &join);
    (before.map(Carry::of), Carry::of(all))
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
    let own = own.as_flattened();
    let mut walk = |heads: u32, valid: u32| {
        let mut total = own[0];
        #[unroll]
        for number in 0..WIDTH * ROWS {
            let is_head = heads & 1 << number != 0;
            if is_head {
                close(number as u32, total);
            }
            if (1..valid).contains(&(number as u32)) {
                total = if is_head { own[number] } else { op(total, own[number]) };
            }
        }
        total
    };
    // The constants spare the usual cases their tests.
    let all = (WIDTH * ROWS) as u32;
    if warp::any(valid < all) {
        walk(heads, valid)
    } else if warp::any(heads != 0) {
        walk(heads, all)
    } else {
        walk(0, all)
    }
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
