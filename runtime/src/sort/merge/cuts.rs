//! Finding which pieces of the runs merge into each tile.

use std::cmp::Ordering;

use super::entry::{Entry, precedes};
use super::tiles::{Tile, Tiling, WAYS};
use crate::prelude::*;

/// For each run of a group, how many of its entries go before some point of the merged run.
pub type Cut = [usize; WAYS];

/// The runs that a pass merges into one, as one of its tiles sees them.
#[derive(Clone, Copy, DeviceType)]
pub struct Group {
    pub start: usize,
    pub run_len: usize,
    pub lens: Cut,
    /// The tiles of the group before this one.
    pub earlier_tiles: usize,
    pub ends_here: bool,
}

#[device]
impl Group {
    /// There is none if the tile's lane is sorted before this pass.
    pub fn around(tile: Tile, pass: u32) -> Option<Self> {
        if pass >= tile.passes {
            return None;
        }
        let tiles_per_run = 1usize << (pass * WAYS.ilog2());
        let earlier_tiles = tile.index & (WAYS * tiles_per_run - 1);
        let start = tile.start - earlier_tiles * tile.full_len;
        let run_len = tiles_per_run * tile.full_len;
        let len = (tile.lane_end - start).min(WAYS * run_len);
        let lens = std::array::from_fn(|run| len.saturating_sub(run * run_len).min(run_len));
        let ends_here = tile.start + tile.len as usize == start + len;
        Some(Self { start, run_len, lens, earlier_tiles, ends_here })
    }

    /// The cut after `count` merged entries. Whatever `before` says, it is within the runs and adds
    /// up to `count`.
    ///
    /// Look a quarter of the missing entries ahead in each run. The least of those entries has too
    /// few before it to lie past the cut, so all of its run up to there is taken.
    fn cut<E: DeviceData>(
        self,
        count: usize,
        entry: impl Fn(usize) -> E,
        before: impl Fn(E, E) -> bool,
    ) -> Cut {
        let (mut cut, mut missing) = ([0; WAYS], count);
        while missing > 0 {
            let stride = missing.div_ceil(WAYS);
            let ahead: Cut = std::array::from_fn(|run| (cut[run] + stride).min(self.lens[run]));
            let entries: [E; WAYS] = std::array::from_fn(|run| {
                let offset = if ahead[run] > 0 { run * self.run_len + ahead[run] - 1 } else { 0 };
                entry(self.start + offset)
            });
            let (mut least, mut least_run) = (entries[0], WAYS);
            #[unroll]
            for run in 0..WAYS {
                if ahead[run] > cut[run] && (least_run == WAYS || before(entries[run], least)) {
                    (least, least_run) = (entries[run], run);
                }
            }
            #[unroll]
            for run in 0..WAYS {
                if run == least_run {
                    missing -= ahead[run] - cut[run];
                    cut[run] = ahead[run];
                }
            }
        }
        cut
    }
}

/// Whether a pass reads a lane from the spare copy, which is so that its last pass ends at home.
#[device]
pub fn starts_in_spare(tile: Tile, pass: u32) -> bool {
    (tile.passes - pass) % 2 == 1
}

/// Finds the cut at the start of each tile.
#[kernel]
pub fn find_cuts<T: DeviceData, K: DeviceData, E: Entry<T>, const DESCENDING: bool>(
    home: &[E::Held],
    home_cargo: &[E::Cargo],
    spare: &[E::Held],
    spare_cargo: &[E::Cargo],
    table: &[T],
    key: impl Fn(T) -> K,
    compare: impl Fn(K, K) -> Ordering,
    tiling: Tiling,
    offsets: &[usize],
    numbers: &[usize],
    pass: u32,
    cuts: &mut [Cut],
    crossed: &mut [u32],
) {
    let i = thread::global_id();
    if i >= cuts.len() {
        return;
    }
    let tile = tiling.tile(offsets, numbers, i);
    let Some(group) = Group::around(tile, pass) else { return };
    let (held, cargo) =
        if starts_in_spare(tile, pass) { (spare, spare_cargo) } else { (home, home_cargo) };
    crossed[i] = 0;
    cuts[i] = group.cut(
        tile.start - group.start,
        |at| E::load(held, cargo, at),
        |a, b| precedes::<T, K, E, DESCENDING>((a, b), table, &key, &compare),
    );
}

/// Marks the first tile of each group whose cuts cross, as only a comparator that is no order can
/// make them. Merging between such cuts would lose entries.
#[kernel]
pub fn check_cuts(
    tiling: Tiling,
    offsets: &[usize],
    numbers: &[usize],
    pass: u32,
    cuts: &[Cut],
    crossed: &mut [u32],
) {
    let i = thread::global_id();
    if i >= cuts.len() {
        return;
    }
    let tile = tiling.tile(offsets, numbers, i);
    let Some(group) = Group::around(tile, pass) else { return };
    if !group.ends_here && (0..WAYS).any(|run| cuts[i][run] > cuts[i + 1][run]) {
        atomic::store(&mut crossed[i - group.earlier_tiles], 1);
    }
}
