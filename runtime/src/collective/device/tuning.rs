//! The numbers that decide the speed of reductions, scans and filters. They were chosen on an H200.
//!
//! A tile's shape depends on nothing but the element's size, for it also decides how floats round.

/// The largest element: a tile with one for each thread must fit in [`TILE_BYTES`].
pub const MAX_ELEMENT_BYTES: usize = 256;

/// The most elements in a tile of any shape.
pub const MAX_CAPACITY: usize = 16_384;
/// The most bytes in a tile of any shape.
pub const TILE_BYTES: usize = 32 << 10;

/// Blocks that a multiprocessor should hold at once. Most of them are waiting for earlier tiles, so
/// it takes many to keep the memory busy.
pub const fn resident_blocks<T>() -> usize {
    if size_of::<T>() <= 8 { 6 } else { 3 }
}

/// Calls `$run`, with the `WARPS`, `WIDTH` and `ROWS` of a tile of `$T`s as its last parameters.
/// `WIDTH` elements make one wide access.
macro_rules! with_tile_shape {
    ($run:ident::<$T:ty $(, $other:ty)*>$arguments:tt) => {
        if const { size_of::<$T>() == 1 } {
            $run::<$T, $($other,)* 8, 16, 4>$arguments
        } else if const { size_of::<$T>() == 2 } {
            $run::<$T, $($other,)* 8, 8, 8>$arguments
        } else if const { size_of::<$T>() <= 4 } {
            $run::<$T, $($other,)* 8, 4, 8>$arguments
        } else if const { size_of::<$T>() <= 8 } {
            $run::<$T, $($other,)* 8, 2, 8>$arguments
        } else if const { size_of::<$T>() <= 16 } {
            $run::<$T, $($other,)* 8, 1, 8>$arguments
        } else if const { size_of::<$T>() <= 64 } {
            $run::<$T, $($other,)* 8, 1, 2>$arguments
        } else {
            $run::<$T, $($other,)* 4, 1, 1>$arguments
        }
    };
}
pub(super) use with_tile_shape;
