//! Merge sort in place, by threads that each hold a share of the items in registers.
//!
//! A comparator that is no order can make neighbours disagree on where their shares meet, which
//! would lose some items and repeat others. So a merge is written back only if every thread stopped
//! where the next one started, and none has panicked. Otherwise the items stay as they were.

#![allow(clippy::needless_range_loop, reason = "counted loops unroll into registers")]

use crate::num::UnsignedInt;
use crate::prelude::*;

/// One thread's view of those that work on a slice: the first `size` of the block, or an aligned
/// group of lanes whose `size` is a power of two and the same throughout the warp.
///
/// Every thread of the block or the warp must make each call. `before` says whether its first
/// argument goes strictly before its second.
#[derive(Clone, Copy, DeviceType)]
pub struct Team<const N: usize> {
    pub rank: u32,
    pub size: u32,
    /// The most items for a thread: a constant up to `N`.
    pub share: u32,
}

/// What one thread has merged, and the stretch of the second run that went into it.
#[derive(Clone, Copy, DeviceType)]
struct Merged<T, const N: usize> {
    items: [T; N],
    from: u32,
    to: u32,
}

#[device]
impl<const N: usize> Team<N> {
    /// Sorts at most `size * share` items. It needs a barrier before and after.
    pub fn sort<T: DeviceData>(self, items: &mut [T], before: &impl Fn(T, T) -> bool) {
        let len = items.len() as u32;
        self.sort_share(items, before);
        let mut width = 1;
        while width < self.size {
            let pair = Self { rank: self.rank & (2 * width - 1), size: 2 * width, ..self };
            let start = ((self.rank - pair.rank) * self.share).min(len);
            let end = (start + pair.size * self.share).min(len);
            pair.sync();
            pair.merge(&mut items[start as usize..end as usize], width * self.share, before);
            width *= 2;
        }
    }

    /// Merges the runs on either side of `middle`. It needs a barrier before and after.
    pub fn merge<T: DeviceData>(
        self,
        items: &mut [T],
        middle: u32,
        before: &impl Fn(T, T) -> bool,
    ) {
        let (len, first) = (items.len() as u32, self.rank * self.share);
        let merged = if first < len && middle < len {
            Some(self.merge_share(items, middle, before))
        } else {
            None
        };
        let (from, to) = merged.map_or((0, 0), |merged| (merged.from, merged.to));
        let next = self.of_next_thread(from);
        let meets_next = to == next || first + self.share >= len;
        if self.all(meets_next, len)
            && let Some(merged) = merged
        {
            self.put_share(items, merged.items);
        }
    }

    /// Odd-even transposition swaps only neighbours, so it is stable.
    fn sort_share<T: DeviceData>(self, items: &mut [T], before: &impl Fn(T, T) -> bool) {
        let held = self.held(items.len() as u32);
        if held < 2 {
            return;
        }
        let mine = &items[(self.rank * self.share) as usize..][..held as usize];
        let mut own = [mine[0]; N];
        #[unroll]
        for i in 1..N {
            if self.is_among(i, held) {
                own[i] = mine[i];
            }
        }
        #[unroll(1)]
        for _ in 0..held.div_ceil(2) {
            #[unroll]
            for parity in 0..2 {
                #[unroll]
                for i in 1..N {
                    if i % 2 != parity && self.is_among(i, held) {
                        let (a, b) = (own[i - 1], own[i]);
                        (own[i - 1], own[i]) = if before(b, a) { (b, a) } else { (a, b) };
                    }
                }
            }
        }
        self.put_share(items, own);
    }

    /// For a thread that holds an item, and a `middle` within `items`.
    fn merge_share<T: DeviceData>(
        self,
        items: &[T],
        middle: u32,
        before: &impl Fn(T, T) -> bool,
    ) -> Merged<T, N> {
        let (len, first) = (items.len() as u32, self.rank * self.share);
        // SAFETY: the caller saw that the slice is not empty, and the index is at most its last.
        let item = |i: u32| unsafe { *items.get_unchecked(i.min(len - 1) as usize) };
        let mut a = split(middle, len - middle, first, |a, b| before(item(middle + b), item(a)));
        let from = middle + first - a;
        let mut b = from;
        let (mut at_a, mut at_b) = (item(a), item(b));
        let mut merged = [at_a; N];
        #[unroll]
        for i in 0..N {
            if (i as u32) < self.share {
                let takes_b = b < len && (a >= middle || before(at_b, at_a));
                merged[i] = if takes_b { at_b } else { at_a };
                (a, b) = if takes_b { (a, b + 1) } else { (a + 1, b) };
                let next = item(if takes_b { b } else { a });
                (at_a, at_b) = if takes_b { (at_a, next) } else { (next, at_b) };
            }
        }
        Merged { items: merged, from, to: b }
    }

    fn put_share<T: DeviceData>(self, items: &mut [T], own: [T; N]) {
        let held = self.held(items.len() as u32);
        let mine = &mut items[(self.rank * self.share) as usize..][..held as usize];
        #[unroll]
        for i in 0..N {
            if self.is_among(i, held) {
                mine[i] = own[i];
            }
        }
    }

    fn held(self, len: u32) -> u32 {
        len.saturating_sub(self.rank * self.share).min(self.share)
    }

    /// The first test is for the compiler, which then drops the registers past the share.
    fn is_among(self, i: usize, held: u32) -> bool {
        (i as u32) < self.share && (i as u32) < held
    }

    fn spans_warps(self) -> bool {
        self.size > warp::SIZE
    }

    fn sync(self) {
        if self.spans_warps() { block::sync() } else { warp::sync() }
    }

    /// The next thread's `value`, if there is such a thread in the team.
    fn of_next_thread(self, value: u32) -> u32 {
        let of_warps = shared::array::<u32, 32>();
        let mut next = warp::shuffle_down(value, 1);
        if self.spans_warps() {
            if warp::lane() == 0 {
                of_warps[warp::id() as usize % 32] = value;
            }
            block::sync();
            if warp::lane() == warp::SIZE - 1 && thread::rank() + 1 < block::size() {
                next = of_warps[(warp::id() as usize + 1) % 32];
            }
        }
        next
    }

    /// A barrier that gives whether all who hold some of `len` items are here, and voted `true`.
    fn all(self, vote: bool, len: u32) -> bool {
        if self.spans_warps() {
            return block::sync_count(vote) == block::size();
        }
        warp::sync();
        let votes = warp::ballot(vote) >> (warp::lane() - self.rank);
        votes.trailing_ones() * self.share >= len
    }
}

/// How many of the first `count` items of a merge come from the first run: the *merge path*.
/// `b_first(a, b)` says whether item `b` of the second run goes before item `a` of the first.
/// Whatever it says, the answer is one that the runs' lengths allow.
#[device]
pub fn split<I: UnsignedInt>(a_len: I, b_len: I, count: I, b_first: impl Fn(I, I) -> bool) -> I {
    let (mut low, mut high) = (count.saturating_sub(b_len), count.min(a_len));
    while low < high {
        let a = (low + high) >> 1;
        if b_first(a, count - a - I::ONE) {
            high = a;
        } else {
            low = a + I::ONE;
        }
    }
    low
}
