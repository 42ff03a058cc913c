//! The numbers that decide the merge sort's speed. They were chosen on an H200.

/// Threads in a block that sorts or merges a tile.
pub const THREADS: usize = 256;
/// Such blocks that a multiprocessor should hold at once.
pub const RESIDENT: usize = 4;
/// The bytes of entries that each of them holds, if they are neither tiny nor large.
const SHARE_BYTES: usize = 124;
/// The most entries that a thread holds.
pub const MAX_SHARE: usize = 31;
/// Larger entries than this stay where they are while their positions are sorted.
pub const MAX_ENTRY_BYTES: usize = 96;
/// Threads in a block that looks for cuts. They mostly wait, so they are spread thinly.
pub const CUTTING_THREADS: usize = 32;

/// A shorter lane is sorted whole, however few of its ranks are wanted. A GPU must also make up for
/// the wait for the host.
pub const fn min_partial_len(is_gpu: bool) -> usize {
    if is_gpu { 1 << 23 } else { 1 << 20 }
}

/// The most items that are sampled to enclose those ranks.
pub const MAX_SAMPLES: usize = 16_384;
/// The warps that split a lane into parts, each a span of it. They make whole blocks of any size.
pub const SPANS: usize = 8192;

/// The entries that a thread holds. An odd number spreads the threads over shared memory's banks.
pub const fn share<E>() -> usize {
    let fitting = match SHARE_BYTES.checked_div(size_of::<E>()) {
        Some(fitting) => fitting,
        None => 1,
    };
    if fitting > MAX_SHARE { MAX_SHARE } else { fitting.saturating_sub(1) | 1 }
}
