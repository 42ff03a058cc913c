//! A stable radix sort of one segment, from the least significant digit, of only the bits that vary.
//!
//! It is two launches, and the host never learns what they find:
//!
//! 1. The [`probe`] guesses the digits from a sample.
//! 2. The [`kernel`] makes a [`survey`] of all keys, which checks that guess and counts the digits. Keys
//!    that are in order are then done. Otherwise it makes a [`pass`] for each digit, along a [`route`].
//!    [`tickets`] share out the work of each phase.
//!
//! Each pass is one of Adinets and Merrill, *Onesweep: A Faster Least Significant Digit Radix Sort for
//! GPUs*, 2022. For a long segment, more than a few are slower than the [sample sort](super::sample). Both
//! sorts are then queued, each in its [`Turn`], and one of them does nothing.

mod kernel;
mod pass;
mod probe;
mod route;
mod survey;
#[cfg(test)]
mod tests;
mod tickets;

use warpsmith_macros::Arguments;

use self::kernel::radix_sort;
use self::probe::{Guess, probe_keys};
use self::survey::Findings;
use self::tickets::Progress;
use super::common::bucket_ids::BUCKETS;
use super::common::codec::Codec;
use super::common::pairs::{DoubleBufferArgs, PairsArgs};
use super::common::scratch::{HasScratch, affordable_bytes, run_plan_that_fits};
use super::common::stable_scatter::{self, StatusRow, THREADS};
use crate::host::{Arena, Suballocation};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::{Limits, Result};

/// A survey of the guessed digits, and one of the right ones.
const SURVEYS: usize = 2;
/// A block takes about this many chunks of a long survey.
const CHUNKS_PER_BLOCK: usize = 4;
/// A longer chunk could overflow a block's counts.
const MAX_CHUNK_TILES: usize = 1 << 16;

/// The items for each thread of a short tile, which has a kernel of its own with less code to fetch.
const SHORT_TILE_ITEMS: usize = 16;

/// The most items that a thread holds, if a key and its value take this many `bytes`.
pub const fn items_per_thread(bytes: usize) -> usize {
    stable_scatter::items_per_thread(64, bytes)
}

/// When the radix sort is queued, if the sample sort is too.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u32)]
pub enum Turn {
    Only,
    /// It leaves keys that need too many passes to the sample sort.
    First,
    /// The same for keys without values that are compared by only some bits. The sample sort then has a
    /// [guard](super::common::guard), whose verdict is `is_due`, and the radix sort has a last turn.
    FirstOfTwo,
    Last,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Plan {
    len: usize,
    turn: Turn,
    /// The most passes that are quicker than the sample sort of keys without frequent values.
    max_passes: u32,
    tile_len: u32,
    tiles: u32,
    tiles_per_chunk: u32,
    chunks: u32,
    /// Whether the device has a block for each tile.
    is_one_wave: bool,
    is_wide: bool,
}

impl Plan {
    /// For at least two items of this size, of which a thread can hold `n`.
    pub fn new(len: usize, item_bytes: usize, n: usize, limits: &Limits) -> Self {
        let longest = stable_scatter::longest_tile(n, item_bytes, limits);
        let tile_len = stable_scatter::balanced_tile(len, longest, limits);
        let tiles = len.div_ceil(tile_len);
        let blocks = stable_scatter::wave(limits);
        let tiles_per_chunk = tiles.div_ceil(CHUNKS_PER_BLOCK * blocks).min(MAX_CHUNK_TILES);
        Self {
            len,
            turn: Turn::Only,
            max_passes: u32::MAX,
            tile_len: tile_len as u32,
            tiles: tiles as u32,
            tiles_per_chunk: tiles_per_chunk as u32,
            chunks: tiles.div_ceil(tiles_per_chunk) as u32,
            is_one_wave: tiles <= blocks,
            is_wide: stable_scatter::is_wide(len),
        }
    }

    /// The same beside the sample sort.
    pub fn in_turn(self, turn: Turn, max_passes: u32) -> Self {
        Self { turn, max_passes, ..self }
    }
}

/// What the two kernels keep in device memory.
#[derive(DeviceType, Arguments)]
pub struct Control<'a, W: UnsignedInt> {
    guess: &'a mut [Guess<W>],
    /// Of these three, each turn has its own.
    progress: &'a mut [Progress],
    /// One for each survey.
    findings: &'a mut [Findings],
    /// For each survey, one for each byte of a word.
    histograms: &'a mut [[usize; BUCKETS]],
    tile_status: &'a mut [StatusRow],
    /// One word, which is 1 if the sample sort is to sort the keys.
    is_due: &'a mut [u32],
}

/// Owns the [`Control`], and launches the kernels.
pub struct Sorter<W: UnsignedInt> {
    plan: Plan,
    codec: Codec<W>,
    guess: Suballocation<Guess<W>>,
    progress: Suballocation<Progress>,
    findings: Suballocation<Findings>,
    histograms: Suballocation<[usize; BUCKETS]>,
    tile_status: Suballocation<StatusRow>,
    pub is_due: Suballocation<u32>,
}

impl<W: UnsignedInt> Sorter<W> {
    pub fn new(scratch: &mut Arena, plan: Plan, codec: Codec<W>) -> Self {
        let turns = if plan.turn == Turn::FirstOfTwo { 2 } else { 1 };
        Self {
            plan,
            codec,
            guess: scratch.take(1),
            progress: scratch.take(turns),
            findings: scratch.take(turns * SURVEYS),
            histograms: scratch.take(turns * SURVEYS * size_of::<W>()),
            tile_status: scratch.take((plan.tiles as usize) << plan.is_wide as u32),
            is_due: scratch.take(1),
        }
    }

    pub fn probe<K: UnsignedInt>(&mut self, keys: &Slice<K>) -> Result<()> {
        probe_keys(keys, self.codec, self.plan, self.control()).launch(keys.device(), 1)
    }

    /// Whether it has a last turn, for which it then gets ready.
    pub fn takes_last_turn(&mut self) -> bool {
        let has_two = self.plan.turn == Turn::FirstOfTwo;
        if has_two {
            self.plan.turn = Turn::Last;
        }
        has_two
    }

    /// The alternates are as long as the keys at least. They must be twice as long if the sort may take
    /// more than two passes, and has a `source` or `widened` values.
    pub fn sort<K: UnsignedInt, V: UnsignedInt, const PAIRS: bool, const N: usize>(
        &mut self,
        buffers: DoubleBufferArgs<K, V>,
    ) -> Result<()> {
        let (dev, Plan { tiles, tile_len, .. }) = (&buffers.primary.device().clone(), self.plan);
        let item_bytes = item_bytes::<K, V, PAIRS>();
        let grid =
            stable_scatter::grid(tiles as usize, tile_len as usize, item_bytes, dev.limits());
        let (codec, plan, control) = (self.codec, self.plan, self.control());
        let kernel = if plan.is_wide {
            radix_sort::<K, W, V, u64, PAIRS, N>(buffers, codec, plan, control)
        } else if tile_len as usize > SHORT_TILE_ITEMS * THREADS {
            radix_sort::<K, W, V, u32, PAIRS, N>(buffers, codec, plan, control)
        } else {
            radix_sort::<K, W, V, u32, PAIRS, SHORT_TILE_ITEMS>(buffers, codec, plan, control)
        };
        kernel.launch(dev, grid)
    }

    fn control(&mut self) -> ControlArgs<'_, W> {
        let Self { guess, progress, findings, histograms, tile_status, is_due, .. } = self;
        ControlArgs { guess, progress, findings, histograms, tile_status, is_due }
    }
}

/// Sorts at least two keys with no other sort's help. Without `PAIRS`, they have no values. `W` is
/// `K`, but at least 32 bits wide.
pub fn sort<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt, const PAIRS: bool, const N: usize>(
    pairs: PairsArgs<K, V>,
    codec: Codec<K>,
) -> Result<()> {
    let plan = Plan::new(pairs.len(), item_bytes::<K, V, PAIRS>(), N, pairs.device().limits());
    run::<K, W, V, PAIRS, N>(plan, pairs, codec)
}

fn run<K: UnsignedInt, W: UnsignedInt, V: UnsignedInt, const PAIRS: bool, const N: usize>(
    plan: Plan,
    mut pairs: PairsArgs<K, V>,
    codec: Codec<K>,
) -> Result<()> {
    let (dev, len, item_bytes) =
        (&pairs.device().clone(), pairs.len(), item_bytes::<K, V, PAIRS>());
    let is_long = codec.most_digits() > 2;
    let needs_second = is_long && (pairs.source.is_some() || pairs.widened.is_some());
    // A second alternate spares an odd number of passes their copy.
    let wants_second = is_long && !needs_second && 2 * len * item_bytes <= affordable_bytes(dev);
    let (generous, lean) =
        (wants_second.then_some(2 * len), if needs_second { 2 * len } else { len });
    run_plan_that_fits(dev, generous, lean, |&alternates_len, has_scratch| {
        let (mut keys, mut values, mut sorter) = dev.scratch(|scratch| {
            let keys = scratch.take(alternates_len);
            let values = scratch.take(if PAIRS { alternates_len } else { 0 });
            (keys, values, Sorter::new(scratch, plan, codec.of_words::<W>()))
        })?;
        *has_scratch = HasScratch(true);
        sorter.probe(pairs.unsorted_keys())?;
        let (primary, alternate_keys, alternate_values) =
            (pairs.reborrow(), &mut *keys, &mut *values);
        sorter.sort::<K, V, PAIRS, N>(DoubleBufferArgs {
            primary,
            alternate_keys,
            alternate_values,
        })
    })
}

const fn item_bytes<K, V, const PAIRS: bool>() -> usize {
    size_of::<K>() + if PAIRS { size_of::<V>() } else { 0 }
}
