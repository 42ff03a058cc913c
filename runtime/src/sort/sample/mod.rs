//! Sample sort of 32- and 64-bit keys: [`keys`] alone, or stably as [`pairs`] with their values.
//!
//! Like an MSD radix sort, it partitions the keys into up to 256 buckets at each *level*, until one
//! block can sort each bucket in shared memory. But the bucket boundaries come from a random sample,
//! so the number of levels depends on how many keys there are, not on their width or distribution.
//!
//! A *subproblem* is a segment or a bucket that is too long for one block. A level partitions all its
//! subproblems at once, from one side of a double buffer to the other:
//!
//! 1. `select_splitters` sorts a sample of each subproblem and picks its [classifier](classify):
//!    linear interpolation if the sample is uniform, and otherwise a search tree of splitters. If
//!    memory allows, it *overallocates*: each bucket gets about twice its expected length.
//! 2. `scatter_keys` or `scatter_pairs` classifies each tile and counts its items by bucket. Where
//!    buckets are overallocated it moves the items too, so they are read only once.
//! 3. `enqueue_buckets` scans the counts, which gives each bucket its range of the result. It lists
//!    long buckets as subproblems of the next level, and short ones as *leaves*.
//! 4. The scatter runs again, to exact offsets, for subproblems that were only counted or in which a
//!    bucket overflowed.
//!
//! After the last level, a block sorts each [`leaf`] and writes it to the result. A single segment is
//! first offered to the [radix sort](super::radix), and has no levels if that takes it.
//!
//! The host makes its [`plan`] from the lengths alone, and the [`work_lists`] stay on the device, so
//! the host never waits. The sample decides the speed, never the result. An *item* is a
//! [normalised key](super::common::codec): an unsigned integer whose order is the wanted one.
//!
//! # References
//!
//! - Sanders and Winkel, *Super Scalar Sample Sort*, ESA 2004: the branchless splitter tree.
//! - Leischner, Osipov and Sanders, *GPU Sample Sort*, IPDPS 2010: the levels, on a GPU.
//! - Axtmann, Witt, Ferizovic and Sanders, *In-Place Parallel Super Scalar Samplesort*, ESA 2017:
//!   equality buckets.
//! - Stehle and Jacobsen, *A Memory Bandwidth-Efficient Hybrid Radix Sort on GPUs*, SIGMOD 2017: an
//!   unstable scatter that reserves space with atomics, and a local sort of the short buckets.
//! - Kristo, Vaidya, Çetintemel, Misra and Kraska, *The Case for a Learned Sorting Algorithm*, SIGMOD
//!   2020: classifying by a model of the distribution, into overallocated buckets.
//! - Adinets and Merrill, *Onesweep: A Faster Least Significant Digit Radix Sort for GPUs*, 2022: a
//!   stable scatter with a decoupled look-back for each bucket.

mod classify;
pub mod keys;
mod leaf;
mod level;
pub mod pairs;
mod partition;
mod plan;
mod store;
#[cfg(test)]
mod tests;
mod tuning;
mod work_lists;

pub use tuning::{MAX_LEAF_LEN, tile_items_per_thread, tile_pairs_per_thread};
