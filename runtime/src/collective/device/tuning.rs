//! The numbers that decide the speed of reductions, scans and filters. They were chosen on an H100 and an H200.
//!
//! A tile's shape depends on nothing but the elements' sizes, for it also decides how floats round.

/// The largest element: a tile with one for each thread must fit in [`TILE_BYTES`].
pub const MAX_ELEMENT_BYTES: usize = 256;

/// The most bytes of a key and its value, which a reduction by key holds side by side.
pub const MAX_PAIR_BYTES: usize = 320;

/// The most bytes in a tile of one type, of any shape.
pub const TILE_BYTES: usize = 32 << 10;

/// Segments get a block each if there are at most this many, or their mean length is at least that.
pub const FEW_SEGMENTS: usize = 8192;
pub const LONG_SEGMENT: usize = 768;
/// Those blocks take stretches of at least this many vectors, and up to this many stretches.
pub const MIN_STRETCH_VECTORS: usize = 2048;
pub const MAX_STRETCHES: usize = 4096;

/// The warps of such a block. More end sooner where the device has room for all, and fewer waste less on a short segment.
pub const fn segment_warps(len: usize, segments: usize) -> usize {
    match segments {
        ..=512 => 8,
        2048.. if len / segments < 2048 => 2,
        _ => 4,
    }
}

/// Stores that a lane issues at a time, as it copies what a tile has kept.
pub const COPY_ROWS: usize = 4;

/// How far ahead of its own tile a block prefetches. From much further, the cache drops the elements
/// before their block comes.
pub const PREFETCH_BYTES: usize = 2 << 20;

/// Blocks that a multiprocessor should hold at once. Most of them are waiting for earlier tiles, so
/// it takes many to keep the memory busy.
pub const fn resident_blocks<T, U>() -> usize {
    if widest(&[size_of::<T>(), size_of::<U>()]) <= 8 { 6 } else { 3 }
}

/// The same for a kernel that holds all its keys in registers at once.
pub const fn resident_key_blocks<K, V>() -> usize {
    if widest(&[size_of::<K>(), size_of::<V>()]) <= 8 { 5 } else { 2 }
}

pub const fn widest(sizes: &[usize]) -> usize {
    match *sizes {
        [] => 0,
        [first, ref rest @ ..] if first > widest(rest) => first,
        [_, ref rest @ ..] => widest(rest),
    }
}

/// What a tile must allow for.
#[derive(Clone, Copy)]
pub enum Holds {
    Elements,
    /// A thread has at most 32 elements, and flags them in a `u32`.
    Flags,
    /// That, and shared memory holds both keys and values. An odd number of rows makes for fewer bank conflicts as
    /// the threads pack them.
    Pairs,
}

impl Holds {
    pub const fn warps(self) -> usize {
        if matches!(self, Self::Pairs) { 7 } else { 8 }
    }

    /// The rows of a tile whose vectors have this width, out of the `most` that fit.
    pub const fn rows(self, width: usize, most: usize) -> usize {
        let most = if matches!(self, Self::Pairs) { most * 5 / 8 } else { most };
        if matches!(self, Self::Elements) || width * most <= 32 { most } else { 32 / width }
    }
}

/// Calls `$run`, with the `WARPS`, `WIDTH` and `ROWS` of a tile as its last parameters. The tile [`Holds`] what
/// is named, for the widest of the types in brackets. `WIDTH` of those make one wide access.
macro_rules! with_tile_shape {
    ($holds:ident[$($T:ty),*], $run:ident::<$($generic:ty),*>$arguments:tt) => {{
        use $crate::collective::device::tuning::{Holds, widest};
        if const { widest(&[$(size_of::<$T>()),*]) == 1 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 16, { Holds::$holds.rows(16, 4) }>$arguments
        } else if const { widest(&[$(size_of::<$T>()),*]) == 2 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 8, { Holds::$holds.rows(8, 8) }>$arguments
        } else if const { widest(&[$(size_of::<$T>()),*]) <= 4 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 4, { Holds::$holds.rows(4, 8) }>$arguments
        } else if const { widest(&[$(size_of::<$T>()),*]) <= 8 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 2, { Holds::$holds.rows(2, 8) }>$arguments
        } else if const { widest(&[$(size_of::<$T>()),*]) <= 16 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 1, { Holds::$holds.rows(1, 8) }>$arguments
        } else if const { widest(&[$(size_of::<$T>()),*]) <= 64 } {
            $run::<$($generic,)* { Holds::$holds.warps() }, 1, { Holds::$holds.rows(1, 2) }>$arguments
        } else {
            $run::<$($generic,)* 4, 1, 1>$arguments
        }
    }};
}
pub(super) use with_tile_shape;
