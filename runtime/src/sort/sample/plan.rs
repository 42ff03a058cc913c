//! What the host decides from the length alone: the levels, their grids and the scratch memory.

use super::lists::{BUCKETS, LABELS_PER_WORD, Leaf, Lengths, MAX_LEVELS, Segment, Split, Tile};
use super::windows::WINDOW;
use crate::num::UnsignedInt;
use crate::sort::tuning::{self, FILL_LEN, SPARE_LEVEL_BLOCKS, SPARE_LEVEL_GOAL};
use crate::{Buffer, Device, Result};

pub struct Plan {
    len: usize,
    threads: usize,
    tile_len: usize,
    /// The mean bucket that each level aims at.
    pub goals: Vec<usize>,
}

/// One level's goal and the lengths expected of its lists. Every kernel strides over its list, so a
/// wrong guess costs only time.
pub struct Level {
    pub goal: usize,
    pub segments: usize,
    pub tiles: usize,
}

impl Plan {
    pub fn new(len: usize, threads: usize, tile_items_per_thread: usize) -> Self {
        let mut plan =
            Self { len, threads, tile_len: threads * tile_items_per_thread, goals: Vec::new() };
        if len > plan.leaf_capacity() {
            let leaf_goal = plan.leaf_goal();
            let fewest_leaves = len.div_ceil(tuning::leaf_goal(usize::MAX, plan.leaf_capacity()));
            let levels = (fewest_leaves - 1).ilog(BUCKETS) + 1;
            let mut size = len;
            for remaining in (2..=levels).rev() {
                // Twice an even share of the splitting leaves later levels room to even out.
                let even_share = (size as f64 / leaf_goal as f64).powf(1.0 / f64::from(remaining));
                size = size.div_ceil(((2.0 * even_share) as usize).min(BUCKETS));
                plan.goals.push(size);
            }
            // A spare level takes the few buckets that came out too long.
            plan.goals.extend([leaf_goal, SPARE_LEVEL_GOAL]);
        }
        debug_assert!(plan.goals.len() <= MAX_LEVELS);
        plan
    }

    pub fn levels(&self) -> impl Iterator<Item = Level> {
        self.goals.iter().enumerate().map(|(level, &goal)| {
            let segments = if level == 0 { 1 } else { self.len.div_ceil(self.goals[level - 1]) };
            let tiles = self.len / self.tile_len + segments;
            if level + 1 < self.goals.len() {
                Level { goal, segments, tiles }
            } else {
                let blocks = tiles.min(SPARE_LEVEL_BLOCKS);
                Level { goal, segments: blocks, tiles: blocks }
            }
        })
    }

    /// The longest range that counts as a leaf after `levels` levels. After the last, all do.
    pub fn leaf_limit(&self, levels: usize) -> usize {
        if levels < self.goals.len() { self.leaf_capacity() } else { usize::MAX }
    }

    pub fn expected_leaves(&self) -> usize {
        if self.goals.is_empty() { 1 } else { self.len / self.leaf_goal() + 1 }
    }

    fn leaf_capacity(&self) -> usize {
        self.threads * WINDOW
    }

    fn leaf_goal(&self) -> usize {
        tuning::leaf_goal(self.len, self.leaf_capacity())
    }
}

/// All the memory that a sort needs beside its keys. [`lists`](super::lists) describes it.
pub struct Scratch<K: UnsignedInt> {
    pub spare: Buffer<K>,
    pub lengths: Buffer<Lengths>,
    pub segments: Buffer<Segment>,
    pub splits: Buffer<Split<K>>,
    pub buckets: Buffer<[usize; BUCKETS]>,
    pub tiles: Buffer<Tile>,
    pub tile_counts: Buffer<[u16; BUCKETS]>,
    pub labels: Buffer<u32>,
    pub leaves: Buffer<Leaf<K>>,
}

impl<K: UnsignedInt> Scratch<K> {
    /// Makes each list as long as the worst input could need.
    pub fn allocate(dev: &Device, plan: &Plan) -> Result<Self> {
        let moved = if plan.goals.is_empty() { 0 } else { plan.len };
        let segments = moved / (plan.leaf_capacity() + 1);
        // A segment may start and end with a partial tile, and so with a partial row of labels.
        let tiles = moved / plan.tile_len + 2 * segments;
        let labels = moved / LABELS_PER_WORD + 2 * segments * plan.threads;
        // Rounding up may add a bucket to each segment, and a search has one more for `K::MAX`.
        let buckets = plan.goals.iter().map(|goal| moved / goal + 2 * segments).sum::<usize>();
        Ok(Self {
            spare: dev.uninit(moved)?,
            lengths: dev.uninit(1)?,
            segments: dev.uninit(segments)?,
            splits: dev.uninit(segments)?,
            buckets: dev.uninit(segments)?,
            tiles: dev.uninit(tiles)?,
            tile_counts: dev.uninit(tiles)?,
            labels: dev.uninit(labels)?,
            leaves: dev.uninit(1 + buckets + moved / FILL_LEN)?,
        })
    }
}
