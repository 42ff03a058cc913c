//! Comparison sorts of items in shared memory, of which each thread owns one *window*.

use super::hand::me;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::network::sort_held;

/// Items in a window. An odd number puts the windows of a warp's threads in different banks.
pub const WINDOW: usize = 15;

/// Where this thread's window starts.
#[device]
pub fn own_window() -> u32 {
    me() as u32 * WINDOW as u32
}

/// Sorts the window at `start`, which is made of sorted runs of `RUN` items.
#[device]
pub fn sort_window<K: UnsignedInt, const RUN: usize>(items: &mut [K], start: u32) {
    let window = &mut items[start as usize..][..WINDOW];
    let mut held = [K::ZERO; WINDOW];
    #[unroll]
    for i in 0..WINDOW {
        held[i] = window[i];
    }
    sort_held::<K, WINDOW, RUN>(&mut held);
    #[unroll]
    for i in 0..WINDOW {
        window[i] = held[i];
    }
}

/// Merge sort of `items[..end]`, a whole number of sorted windows. In each round a thread makes its
/// own window of a merged pair of runs. Ends with a barrier, unless there is only one window.
#[device]
pub fn merge_windows<K: UnsignedInt>(items: &mut [K], end: u32) {
    const LEN: u32 = WINDOW as u32;
    let (thread, own) = (me() as u32, own_window());
    let mut windows = 1;
    while windows * LEN < end {
        let left = (thread & !(2 * windows - 1)) * LEN;
        let middle = left + windows * LEN;
        let runs = Runs { left, middle, right: end.min(middle + windows * LEN) };
        let changes = own < end && middle < end && runs.merge_changes(items, own);
        let merged = if changes { runs.merged_window(items, own) } else { [K::ZERO; WINDOW] };
        block::sync();
        if changes {
            let window = &mut items[own as usize..][..WINDOW];
            #[unroll]
            for i in 0..WINDOW {
                window[i] = merged[i];
            }
        }
        block::sync();
        windows *= 2;
    }
}

/// Two sorted runs: `left..middle` and `middle..right`.
#[derive(Clone, Copy, DeviceType)]
struct Runs {
    left: u32,
    middle: u32,
    right: u32,
}

#[device]
impl Runs {
    /// Whether merging would change the window at `start`.
    fn merge_changes<K: UnsignedInt>(self, items: &[K], start: u32) -> bool {
        let (start, middle) = (start as usize, self.middle as usize);
        if start < middle {
            items[middle] < items[start + WINDOW - 1]
        } else {
            items[start] < items[middle - 1]
        }
    }

    /// Where each run stands when the merge has reached `position`.
    fn progress_at<K: UnsignedInt>(self, items: &[K], position: u32) -> (u32, u32) {
        let sum = position + self.middle;
        let mut low = sum.max(self.left + self.right) - self.right;
        let mut high = position.min(self.middle);
        while low < high {
            let probe = (low + high) / 2;
            if items[probe as usize] <= items[(sum - probe - 1) as usize] {
                low = probe + 1;
            } else {
                high = probe;
            }
        }
        (low, sum - low)
    }

    fn merged_window<K: UnsignedInt>(self, items: &[K], start: u32) -> [K; WINDOW] {
        // A finished run reads as `K::MAX`. A tie with a real `K::MAX` yields the same value.
        let read = |at: u32, end: u32| if at < end { items[at as usize] } else { K::MAX };
        let (mut a, mut b) = self.progress_at(items, start);
        let (mut x, mut y) = (read(a, self.middle), read(b, self.right));
        let mut merged = [K::ZERO; WINDOW];
        #[unroll]
        for i in 0..WINDOW {
            // Selecting, where branching would be plainer, keeps the warp together.
            let left = x <= y;
            merged[i] = x.min(y);
            (a, b) = if left { (a + 1, b) } else { (a, b + 1) };
            let next = read(if left { a } else { b }, if left { self.middle } else { self.right });
            (x, y) = if left { (next, y) } else { (x, next) };
        }
        merged
    }
}
