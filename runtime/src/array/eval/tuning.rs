//! The numbers that decide the speed of expressions. They were chosen on an H100.
//!
//! None depends on the device, because they also decide how a reduction's floats round.

/// Threads in a block.
pub const THREADS: usize = 256;
/// Threads that are enough to keep a device busy.
pub const BUSY_THREADS: usize = 1 << 19;
/// Vectors that a thread of a reduction loads before it combines them.
pub const BATCH: usize = 4;
/// The vectors of a row that a thread should combine, if the device stays busy.
pub const ROW_VECTORS_PER_THREAD: usize = 32;
/// Threads that share the rows of all columns: no more than run at once, because a second wave would be
/// partly idle.
pub const COLUMN_THREADS: usize = 1 << 18;
/// The fewest rows that are worth a thread of their own.
pub const MIN_ROWS_PER_THREAD: usize = 8;
/// Threads of a warp that share a vector of columns. With more, it would read less than a cache line.
pub const COLUMN_TEAM: usize = 4;
/// The rows of a block's tile in a transposed read, and of each warp's part of it.
pub const TILE_ROWS: usize = 32;
pub const WARP_ROWS: usize = 16;
/// Tiles down the columns that neighbouring blocks take, so that they read long stretches of memory together.
pub const TILE_STACK: usize = 8;
/// With fewer rows or columns, the cache serves a transposed read as well as tiles would.
pub const MIN_TILED_EXTENT: usize = 16;
