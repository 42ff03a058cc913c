//! What the host decides from the lanes' lengths alone: the levels, their grids and the lists' sizes.

use super::lists::{BUCKETS, LABELS_PER_WORD, MAX_LEVELS};
use super::windows::WINDOW;
use crate::sort::lanes::Lanes;
use crate::sort::short;
use crate::sort::tuning::{self, FILL_LEN, SPARE_LEVEL_BLOCKS, SPARE_LEVEL_GOAL};

pub struct Plan {
    len: usize,
    lanes: usize,
    threads: usize,
    tile_len: usize,
    /// The mean bucket that each level aims at.
    pub goals: Vec<usize>,
}

/// One level's goal and the lengths expected of its lists. Every kernel strides over its list, so a
/// wrong guess costs only time.
#[derive(Clone, Copy)]
pub struct Level {
    pub number: usize,
    pub goal: usize,
    pub segments: usize,
    pub tiles: usize,
}

/// How long the worst input could make each list.
pub struct Capacities {
    /// Items that the levels move.
    pub moved: usize,
    pub segments: usize,
    pub tiles: usize,
    pub labels: usize,
    pub leaves: usize,
}

impl Plan {
    /// For `len` items in all.
    pub fn new(len: usize, lanes: Lanes, threads: usize, tile_items_per_thread: usize) -> Self {
        let mut plan = Self {
            len,
            lanes: lanes.count().min(len / (short::LONGEST + 1)),
            threads,
            tile_len: threads * tile_items_per_thread,
            goals: Vec::new(),
        };
        let mut size = lanes.longest();
        if size > plan.leaf_capacity() {
            let leaf_goal = plan.leaf_goal();
            let fewest_leaves = size.div_ceil(tuning::leaf_goal(usize::MAX, plan.leaf_capacity()));
            let levels = (fewest_leaves - 1).ilog(BUCKETS) + 1;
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
        self.goals.iter().enumerate().map(|(number, &goal)| {
            let segments = match number {
                0 => self.lanes.min(self.len / self.leaf_capacity()),
                _ => self.len.div_ceil(self.goals[number - 1]),
            };
            let tiles = self.len / self.tile_len + segments;
            if number + 1 < self.goals.len() {
                Level { number, goal, segments, tiles }
            } else {
                let blocks = tiles.min(SPARE_LEVEL_BLOCKS);
                Level { number, goal, segments: blocks, tiles: blocks }
            }
        })
    }

    /// The longest range that counts as a leaf after `levels` levels. After the last, all do.
    pub fn leaf_limit(&self, levels: usize) -> usize {
        if levels < self.goals.len() { self.leaf_capacity() } else { usize::MAX }
    }

    pub fn expected_leaves(&self) -> usize {
        self.lanes + if self.goals.is_empty() { 0 } else { self.len / self.leaf_goal() }
    }

    pub fn capacities(&self) -> Capacities {
        let moved = if self.goals.is_empty() { 0 } else { self.len };
        let segments = moved / (self.leaf_capacity() + 1);
        // Rounding up may add a bucket to each segment, and a search has one more for `K::MAX`.
        let buckets = self.goals.iter().map(|goal| moved / goal + 2 * segments).sum::<usize>();
        Capacities {
            moved,
            segments,
            // A segment may start and end with a partial tile, and so with a partial row of labels.
            tiles: moved / self.tile_len + 2 * segments,
            labels: moved / LABELS_PER_WORD + 2 * segments * self.threads,
            leaves: self.lanes + buckets + moved / FILL_LEN,
        }
    }

    fn leaf_capacity(&self) -> usize {
        self.threads * WINDOW
    }

    fn leaf_goal(&self) -> usize {
        tuning::leaf_goal(self.len, self.leaf_capacity())
    }
}
