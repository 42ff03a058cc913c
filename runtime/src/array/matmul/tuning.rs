//! The numbers that decide the speed of matrix products. They were chosen on an H100.

/// The rows of tiles in a band.
pub const BAND_TILES: u32 = 16;

/// The least depth of a split, and the most splits.
pub const MIN_SPLIT_DEPTH: usize = 256;
pub const MAX_SPLITS: usize = 1024;

/// Matrices of up to so many elements get a thread for each vector, and no tiles.
pub const MAX_UNTILED: usize = 128;

/// A tile for warpgroups: its rows and columns, and the cycles that a step and the end of a job take.
pub const WARPGROUP_TILES: [([usize; 2], [usize; 2]); 4] = [
    ([128, 256], [1024, 5000]),
    ([128, 192], [880, 4000]),
    ([128, 128], [670, 3000]),
    ([64, 128], [480, 2500]),
];

/// The partial sums that the device stores and adds in a cycle.
pub const SUMS_PER_CYCLE: usize = 200;
