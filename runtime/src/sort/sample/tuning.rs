//! The numbers that decide the sample sort's speed. They were chosen on an H100.

/// Threads in a block. Tiles, leaves and shared memory grow with this.
pub const WIDE_BLOCK: usize = 512;
/// The same, for a device whose shared memory is too small for [`WIDE_BLOCK`].
pub const NARROW_BLOCK: usize = 256;
/// Threads in a block that sorts leaves, for segments that fit one such block.
pub const SMALL_BLOCK: usize = 128;
/// The most static shared memory that the leaf sort of pairs has.
pub const STATIC_SHARED_BYTES: usize = 2 << 10;
/// The shared memory that [`WIDE_BLOCK`] needs for keys without values.
pub const WIDE_BLOCK_SHARED_BYTES: usize = 80 << 10;

/// Samples for each bucket. Skewed keys get twice as many for buckets of more than [`ROOMY_LEAF_LEN`].
pub const OVERSAMPLING: usize = 32;
/// A smaller sample than this cannot tell a uniform distribution from a skewed one.
pub const MIN_SAMPLES: usize = 1024;
/// The whole device sorts the sample of a single segment that is longer than this. That takes two
/// more launches.
pub const DEVICE_SAMPLING_LEN: usize = 1 << 18;
/// An early level makes this many times the buckets that an equal fan-out at every level would. That
/// leaves later levels fan-out to spare for buckets that came out long.
pub const UNIFORM_FAN_OUT_BOOST: f64 = 1.1;
pub const SKEWED_FAN_OUT_BOOST: f64 = 2.0;
/// A tile's atomics are warp-aggregated if one bucket has more than one in this many of its items.
pub const CONTENDED_SHARE: u32 = 6;

/// Items for each thread of a leaf sort. An odd number puts the blocked items of a warp's threads in
/// different banks.
pub const LEAF_ITEMS: usize = 15;
pub const SMALL_LEAF_LEN: usize = SMALL_BLOCK * LEAF_ITEMS;
pub const MAX_LEAF_LEN: usize = WIDE_BLOCK * LEAF_ITEMS;
/// A bucket with this mean length is next to never too long for a leaf.
pub const ROOMY_LEAF_LEN: usize = 4096;
/// A leaf takes the radix sort if a bin of its histogram has more items than this.
pub const MAX_BIN: u32 = 48;
/// The same if different keys can have tags with equal prefixes, which are slower to repair.
pub const MAX_INEXACT_BIN: u32 = 15;

/// The most passes of the radix sort that are quicker than a sample sort of `len` keys.
pub fn max_radix_passes(len: usize, has_values: bool) -> u32 {
    if has_values || len <= 1 << 22 { 3 } else { 2 }
}

/// Keys for each thread of a tile: as many as let two wide blocks share a multiprocessor's registers.
pub const fn tile_items_per_thread<K>() -> usize {
    128 / size_of::<K>()
}

/// The same for a stable scatter, if a key and its value take this many `bytes`.
pub const fn tile_pairs_per_thread(bytes: usize) -> usize {
    crate::sort::common::stable_scatter::items_per_thread(88, bytes)
}

/// The same for the kernels that take short tiles.
pub const SHORT_TILE_ITEMS: usize = 16;

/// How many of `len` keys a thread takes of a tile, where it could take `most`. Few keys would make too
/// few full tiles to fill the device.
pub fn key_tile_items(len: usize, most: usize) -> usize {
    if len <= 1 << 19 {
        SHORT_TILE_ITEMS / 2
    } else if len <= 1 << 22 {
        SHORT_TILE_ITEMS
    } else {
        most
    }
}

/// Ragged segments may be any number of subproblems. The grids are for at most so many.
pub const RAGGED_SUBPROBLEMS: usize = 1024;

/// About this many blocks with no work take as long as a launch with none.
pub const IDLE_BLOCKS_PER_LAUNCH: usize = 1000;

/// Blocks of a scatter that a multiprocessor should hold at once.
pub const RESIDENT_TILE_BLOCKS: usize = 2;

/// For each multiprocessor, the blocks of a leaf sort that strides over a list.
pub const STRIDING_LEAF_BLOCKS: usize = 6;

/// Blocks of the leaf sort that a multiprocessor should hold at once.
pub const fn resident_leaf_blocks(item_bytes: usize, threads: usize) -> usize {
    (if item_bytes <= 4 { 1536 } else { 1024 }) / threads
}

/// The mean length of leaf to aim at for `len` uniform keys. It leaves a margin for chance, and a wider
/// one in a short sort, where one oversized leaf keeps the whole device waiting. It is smaller still
/// when full leaves would be too few to fill the device.
pub fn uniform_leaf_len(len: usize, leaf_capacity: usize) -> usize {
    (len / 256).clamp(1024, leaf_capacity * if len > 1 << 24 { 88 } else { 84 } / 100)
}

/// The same for other keys, whose buckets vary more.
pub fn skewed_leaf_len(len: usize, leaf_capacity: usize) -> usize {
    (len / 256).clamp(1024, leaf_capacity * if len > 1 << 24 { 75 } else { 68 } / 100)
}
