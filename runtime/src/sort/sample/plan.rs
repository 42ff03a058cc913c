//! What the host decides from the segments' lengths alone: the levels, their grids and the sizes of
//! the work lists.

use super::classify::BUCKETS;
use super::level::{Level, MAX_LEVELS, OVERALLOCATION, TargetLen};
use super::tuning::{self, LEAF_ITEMS};
use crate::sort::common::scratch::{HasScratch, affordable_bytes, run_plan_that_fits};
use crate::sort::common::segments::Segments;
use crate::sort::common::stable_scatter;
use crate::sort::warp_sort;
use crate::{Device, Result};

/// The most levels that overallocate.
const MAX_OVERALLOCATING: usize = 2;

/// What the kernels that will follow a plan are compiled for.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Of a block that sorts a leaf or a sample.
    pub threads: usize,
    pub tile_len: usize,
    pub is_stable: bool,
    /// Whether they are behind an attempt that will likely spare them. They then have few blocks, which take
    /// their work from lists.
    pub is_fallback: bool,
}

#[derive(Clone)]
pub struct Plan {
    len: usize,
    policy: Policy,
    /// How many segments can be too long for the warp sort.
    long_segments: usize,
    has_one_segment: bool,
    /// Whether the device lists each segment by its length.
    pub is_ragged: bool,
    /// One for each level.
    pub targets: Vec<TargetLen>,
    overallocating_levels: usize,
    /// If the radix sort is queued too, the most passes for which it takes over.
    pub radix_passes: Option<u32>,
    /// Whether a stable scatter counts in 64 bits.
    pub is_wide: bool,
}

/// How long the worst input could make each work list.
pub struct Capacities {
    pub subproblems: usize,
    pub tiles: usize,
    pub leaves: usize,
    pub small_leaves: usize,
}

impl Plan {
    /// For `len` items in all, without overallocation.
    pub fn new(len: usize, segments: Segments, policy: Policy) -> Self {
        let has_one_segment = matches!(segments, Segments::Equal { count: 1, .. });
        let targets = targets(len, segments.longest(), policy.threads * LEAF_ITEMS);
        Self {
            len,
            policy,
            long_segments: segments.count().min(len / (warp_sort::MAX_LEN + 1)),
            has_one_segment,
            is_ragged: segments.are_ragged() || policy.is_fallback,
            // With an alternate no longer than the keys, the radix sort cannot always make more passes.
            radix_passes: (has_one_segment && !targets.is_empty()).then_some(2),
            targets,
            overallocating_levels: 0,
            is_wide: stable_scatter::is_wide(segments.longest()),
        }
    }

    /// The same levels, of which the first few overallocate.
    pub fn overallocated(&self) -> Self {
        let passes = tuning::max_radix_passes(self.len, self.policy.is_stable);
        Self {
            overallocating_levels: self.targets.len().min(MAX_OVERALLOCATING),
            radix_passes: self.radix_passes.and(Some(passes)),
            ..self.clone()
        }
    }

    /// Calls `sort` with the [overallocated](Self::overallocated) plan if the device can afford it, and
    /// otherwise with this one.
    pub fn execute(
        self,
        dev: &Device,
        item_bytes: usize,
        mut sort: impl FnMut(&Self, &mut HasScratch) -> Result<()>,
    ) -> Result<()> {
        if !self.has_levels() {
            return sort(&self, &mut HasScratch(false));
        }
        let overallocated = Some(self.overallocated())
            .filter(|plan| plan.alternates_len() * item_bytes <= affordable_bytes(dev));
        run_plan_that_fits(dev, overallocated, self, sort)
    }

    pub fn has_levels(&self) -> bool {
        !self.targets.is_empty()
    }

    /// The first level, if the whole input is its one subproblem.
    pub fn root(&self) -> Option<Level> {
        self.levels().next().filter(|level| level.is_root)
    }

    /// Whether any level writes to the primary buffer.
    pub fn writes_primary(&self) -> bool {
        self.levels().any(|level| !level.writes_alternate)
    }

    pub fn levels(&self) -> impl Iterator<Item = Level> {
        // After the overallocating levels, items ping-pong between the last alternate and the primary.
        let last_alternate = self.overallocating_levels.saturating_sub(1);
        let writes_alternate = move |depth: usize| {
            depth < last_alternate || (depth - last_alternate).is_multiple_of(2)
        };
        self.targets.iter().enumerate().map(move |(depth, &target)| {
            let expected_subproblems = match depth {
                0 => self.long_segments.min(self.len / self.leaf_capacity()),
                _ => self.len.div_ceil(self.targets[depth - 1].skewed),
            };
            let most = if self.is_ragged { tuning::RAGGED_SUBPROBLEMS } else { usize::MAX };
            let expected_subproblems = expected_subproblems.min(most);
            Level {
                depth,
                target,
                short_target: self.short_target(target),
                tile_len: self.policy.tile_len,
                leaf_capacity: self.leaf_capacity(),
                is_root: depth == 0 && self.has_one_segment,
                is_last: depth + 1 == self.targets.len(),
                is_stable: self.policy.is_stable,
                reads_alternate: depth > 0 && writes_alternate(depth - 1),
                writes_alternate: writes_alternate(depth),
                overallocates: depth < self.overallocating_levels,
                alternate_offset: depth.min(last_alternate) * OVERALLOCATION * self.len,
                expected_subproblems,
                expected_tiles: self.len / self.policy.tile_len + expected_subproblems,
            }
        })
    }

    /// The items in all the alternate buffers together.
    pub fn alternates_len(&self) -> usize {
        self.scattered() * (OVERALLOCATION * self.overallocating_levels).max(1)
    }

    pub fn tile_len(&self) -> usize {
        self.policy.tile_len
    }

    pub fn leaf_capacity(&self) -> usize {
        self.policy.threads * LEAF_ITEMS
    }

    /// The leaves that get a block each: all that there can be, if the idle blocks cost less than a launch.
    pub fn expected_leaves(&self) -> usize {
        if self.policy.is_fallback {
            return 0;
        }
        let Some(leaf) = self.targets.last() else { return self.long_segments };
        let most = self.capacities().leaves;
        let subproblems = self.levels().last().map_or(0, |level| level.expected_subproblems);
        // The margin is for oversized buckets, whose parts would be slow to wait for in a launch of their own.
        let expected = self.len / leaf.skewed * 17 / 16 + subproblems;
        if most <= expected + tuning::IDLE_BLOCKS_PER_LAUNCH { most } else { expected }
    }

    pub fn capacities(&self) -> Capacities {
        let items = self.scattered();
        let subproblems = (items / (self.leaf_capacity() + 1)).min(self.most_subproblems());
        // Rounding up may add a bucket to each subproblem, and a tree has one more for `K::MAX`.
        let buckets = |&target| items / self.short_target(target).skewed + 2 * subproblems;
        let buckets: usize = self.targets.iter().map(buckets).sum();
        Capacities {
            subproblems,
            // A subproblem may start and end with a partial tile.
            tiles: items / self.policy.tile_len + 2 * subproblems,
            // A bucket makes one leaf, and at most one more for each full leaf that it holds.
            leaves: self.long_segments + buckets + items / self.leaf_capacity(),
            small_leaves: if self.is_ragged { self.long_segments } else { 0 },
        }
    }

    fn short_target(&self, target: TargetLen) -> TargetLen {
        *self.targets.last().filter(|_| self.is_ragged).unwrap_or(&target)
    }

    /// Those of the last level, if every earlier one made as many buckets as it can.
    fn most_subproblems(&self) -> usize {
        self.targets.iter().skip(1).fold(self.long_segments, |most, _| most.saturating_mul(BUCKETS))
    }

    /// The most items that a level moves.
    fn scattered(&self) -> usize {
        if self.has_levels() { self.len } else { 0 }
    }
}

/// The targets of the fewest levels that cut the `longest` segment into leaves.
fn targets(len: usize, longest: usize, leaf_capacity: usize) -> Vec<TargetLen> {
    if longest <= leaf_capacity {
        return Vec::new();
    }
    let fewest_leaves = longest.div_ceil(tuning::skewed_leaf_len(usize::MAX, leaf_capacity));
    let leaf = TargetLen {
        skewed: tuning::skewed_leaf_len(len, leaf_capacity),
        uniform: tuning::uniform_leaf_len(len, leaf_capacity),
    };
    let (mut targets, mut bucket) = (Vec::new(), TargetLen { skewed: longest, uniform: longest });
    for levels_left in (2..=(fewest_leaves - 1).ilog(BUCKETS) + 1).rev() {
        let divide = |bucket: usize, leaf: usize, boost: f64| {
            let equal_fan_out = (bucket as f64 / leaf as f64).powf(1.0 / f64::from(levels_left));
            bucket.div_ceil(((boost * equal_fan_out) as usize).min(BUCKETS))
        };
        bucket = TargetLen {
            skewed: divide(bucket.skewed, leaf.skewed, tuning::SKEWED_FAN_OUT_BOOST),
            uniform: divide(bucket.uniform, leaf.uniform, tuning::UNIFORM_FAN_OUT_BOOST),
        };
        targets.push(bucket);
    }
    targets.push(leaf);
    debug_assert!(targets.len() <= MAX_LEVELS);
    targets
}
