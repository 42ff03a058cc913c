//! Stable ranking by an 8-bit digit: the step that radix sorts and stable partitions are made of.
//!
//! The counts come first, as in A. Adinets and D. Merrill, "Onesweep: a faster least significant digit
//! radix sort for GPUs", 2022, so that a device-wide sort can publish them while it ranks.

use crate::prelude::*;

/// The values of a digit.
pub const RADIX: usize = 256;
const WARP: usize = warp::SIZE as usize;
/// The counters that each thread scans.
const PER_THREAD: usize = RADIX / WARP;

/// Ranks a block's items stably by a digit, in a time that does not depend on the digits.
///
/// Each warp has consecutive items, which it takes in *rows* of one for each lane. The block is a row of
/// `THREADS` threads, a power of two from 32 to 1024, all of which take these steps:
///
/// 1. [`clear`](Self::clear), [`count`](Self::count) each item, and a barrier.
/// 2. An exclusive scan of [`own_count`](Self::own_count), then [`start_at`](Self::start_at) and a barrier.
/// 3. [`rank`](Self::rank) the same items, row by row.
///
/// [`sort_by_digit`](Self::sort_by_digit) takes them all.
///
/// # Examples
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel(threads = 32)]
/// fn sort(x: &mut [u16]) {
///     let counters = shared::slice::<u32>(block::RadixRank::<32>::COUNTERS);
///     let mut ranker = block::RadixRank::<32>::new(counters);
///     for shift in [0, 8] {
///         ranker.sort_by_digit::<u16, 2>(x, 2, |x| (x >> shift) as u8);
///     }
/// }
///
/// fn main() -> warpsmith::Result<()> {
///     let dev = Device::auto()?;
///     let mut x = dev.upload(&Vec::from_iter((0..64).map(|i| 999 * (63 - i))))?;
///     sort(&mut x).launch(&dev, Grid::new(1, 32).shared_bytes(4 * block::RadixRank::<32>::COUNTERS))?;
///     assert!(x.to_vec()?.is_sorted());
///     Ok(())
/// }
/// ```
#[derive(Debug, DeviceType)]
pub struct RadixRank<'a, const THREADS: usize> {
    /// For each warp and digit, first its count, and then the rank of its next item.
    counters: &'a mut [u32],
}

impl<const THREADS: usize> RadixRank<'_, THREADS> {
    /// The words of shared memory that it needs.
    pub const COUNTERS: usize = Self::WARPS * Self::PITCH;
    const WARPS: usize = THREADS / WARP;
    /// From one warp's counters to the next's. The padding spares the scan bank conflicts.
    const PITCH: usize = RADIX + WARP / Self::WARPS;
}

#[device]
impl<'a, const THREADS: usize> RadixRank<'a, THREADS> {
    /// Takes at least [`COUNTERS`](Self::COUNTERS) words, which need not have been written.
    pub fn new(counters: &'a mut [u32]) -> Self {
        Self { counters: &mut counters[..Self::COUNTERS] }
    }

    /// Zeroes this warp's counts. Other warps may still be ranking.
    pub fn clear(&mut self) {
        warp::sync();
        #[unroll]
        for row in 0..PER_THREAD {
            *self.counter((row as u32 * warp::SIZE + lane()) as u8) = 0;
        }
        warp::sync();
    }

    /// Counts one of this thread's items.
    pub fn count(&mut self, digit: u8) {
        atomic::add(self.counter(digit), 1);
    }

    /// This thread's part of the counts, which are shared out in the order of their digits. In a block of
    /// 256 threads, it is the count of the digit that is the thread's index.
    pub fn own_count(&self) -> u32 {
        let mut count = 0;
        #[unroll]
        for i in 0..PER_THREAD {
            count += self.counters[Self::scanned(i)];
        }
        count
    }

    /// Gives the first of the items that this thread has the count of their `rank`.
    pub fn start_at(&mut self, mut rank: u32) {
        #[unroll]
        for i in 0..PER_THREAD {
            rank += mem::replace(&mut self.counters[Self::scanned(i)], rank);
        }
    }

    /// The rank of this thread's item in its warp's next row.
    pub fn rank(&mut self, digit: u8) -> u32 {
        let (peers, next) = (warp::match_byte(digit), self.counter(digit));
        let rank = *next + (peers & warp::lanes_below()).count_ones();
        warp::sync();
        if peers & !(2 * warp::lanes_below() + 1) == 0 {
            *next = rank + 1;
        }
        warp::sync();
        rank
    }

    /// One pass of a radix sort, in place, of the first `rows * THREADS` of at least `N * THREADS` items.
    /// `rows` is at most `N`. It needs a barrier before it, and ends with one.
    pub fn sort_by_digit<T: AnyBits, const N: usize>(
        &mut self,
        items: &mut [T],
        rows: u32,
        digit: impl Fn(T) -> u8,
    ) {
        let own = Self::load::<T, N>(items, rows);
        self.scatter::<T, N>(own, |i| digit(own[i]), rows, items);
    }

    /// The position of this thread's first item, where each warp has this many `rows`.
    pub fn first(rows: u32) -> u32 {
        thread::idx().x / warp::SIZE * rows * warp::SIZE + lane()
    }

    /// The first half of [`sort_by_digit`](Self::sort_by_digit). Those beyond `rows` are its first again.
    pub fn load<T: AnyBits, const N: usize>(items: &[T], rows: u32) -> [T; N] {
        let striped = &items[Self::first(rows) as usize..][..=(N - 1) * WARP];
        let mut own = [striped[0]; N];
        #[unroll]
        for i in 1..N {
            if (i as u32) < rows {
                own[i] = striped[i * WARP];
            }
        }
        own
    }

    /// The second half, which stores this thread's items in the order of the `digit` of each, given its
    /// index in `own`.
    pub fn scatter<T: AnyBits, const N: usize>(
        &mut self,
        own: [T; N],
        digit: impl Fn(usize) -> u8,
        rows: u32,
        items: &mut [T],
    ) {
        // The shuffle shows the compiler that the lanes stay together, which halves the code of `rank`.
        let (rows, items) = (warp::shuffle(rows, 0), &mut items[..N * THREADS]);
        self.clear();
        #[unroll]
        for i in 0..N {
            if i as u32 == rows {
                break;
            }
            self.count(digit(i));
        }
        block::sync();
        let (start, _) = block::prefix_sum(self.own_count());
        self.start_at(start);
        block::sync();
        #[unroll]
        for i in 0..N {
            if i as u32 == rows {
                break;
            }
            // The `min` changes nothing, but is cheaper than a bounds check.
            items[(self.rank(digit(i)) as usize).min(N * THREADS - 1)] = own[i];
        }
        block::sync();
    }

    fn counter(&mut self, digit: u8) -> &mut u32 {
        let own_warp = thread::idx().x as usize % THREADS / WARP;
        &mut self.counters[own_warp * Self::PITCH..][..RADIX][digit as usize]
    }

    /// Where the `i`th counter is that this thread scans.
    fn scanned(i: usize) -> usize {
        let first = thread::idx().x as usize % THREADS * PER_THREAD;
        let at = |number: usize| number % Self::WARPS * Self::PITCH + number / Self::WARPS;
        at(first) + at(i)
    }
}

/// In a block that is a row, this takes fewer registers than [`warp::lane`].
#[device]
fn lane() -> u32 {
    thread::idx().x % warp::SIZE
}
