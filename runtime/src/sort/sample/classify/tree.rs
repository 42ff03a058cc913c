//! Classifying by a branchless binary search among the splitters.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::{BUCKETS, BucketIds, IDS_PER_WORD};
use crate::sort::common::striped::{Striped, tid};

/// The splitters, each at its bucket's bit-reversed index. So the nodes of one depth are neighbours, in
/// different banks, and a path with a bit for each turn is the reversed bucket.
#[derive(DeviceType)]
pub struct SplitterTree<'a, K: UnsignedInt> {
    nodes: &'a mut [K; BUCKETS],
}

#[device]
impl<K: UnsignedInt> SplitterTree<'_, K> {
    pub fn in_shared_memory() -> Self {
        Self { nodes: shared::array::<K, BUCKETS>() }
    }

    /// Loads the splitter that this thread must give to [`build`](Self::build).
    pub fn load_node(splitters: &[K; BUCKETS]) -> K {
        splitters[(tid() as u8).reverse_bits() as usize]
    }

    /// Ends with a barrier.
    pub fn build(&mut self, node: K) {
        if tid() < BUCKETS {
            self.nodes[tid()] = node;
        }
        block::sync();
    }

    /// Classifies a thread's keys by the `items_of` each group of them, and calls `count` with each valid one's bucket.
    pub fn classify<const STRIDE: usize, const N: usize>(
        &self,
        keys: &Striped<K, STRIDE, N>,
        items_of: impl Fn([K; IDS_PER_WORD]) -> [K; IDS_PER_WORD],
        mut count: impl FnMut(u8),
    ) -> BucketIds {
        let mut ids = BucketIds::zeros();
        #[unroll]
        for word in 0..N / IDS_PER_WORD {
            let first = word * IDS_PER_WORD;
            if !keys.is_valid(first) {
                break;
            }
            // Four searches are interleaved, so that each hides the others' latency.
            let items = items_of(std::array::from_fn(|i| keys.items[first + i]));
            let mut paths = [0u32; IDS_PER_WORD];
            #[unroll]
            for depth in 0..const { BUCKETS.ilog2() } {
                #[unroll]
                for i in 0..IDS_PER_WORD {
                    let right = paths[i] + (1 << depth);
                    if self.nodes[right as usize] <= items[i] {
                        paths[i] = right;
                    }
                }
            }
            #[unroll]
            for i in 0..IDS_PER_WORD {
                let bucket = (paths[i].reverse_bits() >> 24) as u8;
                ids.set(first + i, bucket);
                if keys.is_valid(first + i) {
                    count(bucket);
                }
            }
        }
        ids
    }
}

/// What all items of a bucket equal, if it is an *equality bucket*: one of a tree, between the
/// splitters `x` and `x + 1`. It needs no sorting.
#[device]
pub fn equality_key<K: UnsignedInt>(
    uses_tree: bool,
    bucket: usize,
    splitter: impl Fn(usize) -> K,
) -> Option<K> {
    let own = splitter(bucket);
    let next = if bucket + 1 < BUCKETS { splitter(bucket + 1) } else { K::ZERO };
    (uses_tree && own.wrapping_add(K::ONE) == next).then_some(own)
}
