//! Stable sorts by a comparator, for blocks of any size and shape.

use std::cmp::Ordering;

use super::{MergeSort, sync_all};
use crate::collective::network::{self, ThreadGroup};
use crate::prelude::*;

/// The most shared memory for values on their way between warps. If they need more, they take turns.
const EXCHANGE_BYTES: usize = 8 << 10;

/// Sorts the values of the block's threads stably, and returns the `n`th to the `n`th thread.
///
/// If `compare` is inconsistent, each value still goes to exactly one thread. The other rules are those
/// of [`reduce`](block::reduce).
#[device]
#[track_caller]
pub fn sort_by<T: DeviceData>(value: T, compare: impl Fn(T, T) -> Ordering) -> T {
    sync_all();
    network::sort_group(value, WholeBlock { size: block::size() }, &compare)
}

/// Sorts a slice in shared or global memory stably, in place, with up to `N` items for each thread.
///
/// Every thread of the block must make the call with the same slice. It starts and ends with a
/// [`sync`](block::sync), and takes 128 bytes of shared memory. An odd `N` is fastest in shared memory.
/// If `compare` is inconsistent, or panics, the slice still holds each of its items once.
///
/// # Panics
///
/// If the slice has more than `N` items for each thread, or a thread of the block has returned.
///
/// # Examples
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn sort_rows(x: &mut [i32], width: usize) {
///     let row = &mut x[block::id() * width..][..width];
///     block::sort_slice::<_, 3>(row, |a, b| a.abs().cmp(&b.abs()));
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[3, -1, 1, 0, -9, 4])?;
/// sort_rows(&mut x, 3).launch(&dev, Grid::new(2, 32))?;
/// assert_eq!(x.to_vec()?, [-1, 1, 3, 0, 4, -9]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[device]
#[track_caller]
pub fn sort_slice<T: DeviceData, const N: usize>(
    items: &mut [T],
    compare: impl Fn(T, T) -> Ordering,
) {
    let (len, size) = (items.len(), block::size());
    assert!(
        len <= N * size as usize,
        "`block::sort_slice` got {len} items, but {size} threads can sort only {} each",
        N
    );
    sync_all();
    let threads = (len as u32).div_ceil(N as u32);
    MergeSort::<N> { rank: thread::rank(), threads, items_per_thread: N as u32 }
        .sort(items, &|a: T, b: T| compare(a, b).is_lt());
    block::sync();
}

#[derive(Clone, Copy, DeviceType)]
struct WholeBlock {
    size: u32,
}

#[device]
impl ThreadGroup for WholeBlock {
    fn count(self) -> u32 {
        self.size
    }

    fn rank(self) -> u32 {
        thread::rank()
    }

    fn shuffle<T: DeviceData>(self, value: T, rank: u32) -> T {
        // SAFETY: only a thread's slot is read, after `sync_all` has seen that thread.
        let slots = unsafe { shared::uninit_array::<T, 1024, EXCHANGE_BYTES>() };
        let (mut fetched, mut first) = (value, 0);
        while first < self.size {
            if let Some(slot) = slots.get_mut(self.rank().wrapping_sub(first) as usize) {
                *slot = value;
            }
            sync_all();
            if rank < self.size
                && let Some(slot) = slots.get(rank.wrapping_sub(first) as usize)
            {
                fetched = *slot;
            }
            block::sync();
            first += slots.len() as u32;
        }
        fetched
    }

    fn shuffle_xor<T: DeviceData>(self, value: T, mask: u32) -> T {
        if mask < warp::SIZE {
            warp::shuffle_xor(value, mask)
        } else {
            self.shuffle(value, self.rank() ^ mask)
        }
    }
}
