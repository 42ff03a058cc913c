//! Filters in one pass: an element's place is the number of those before it that are kept.

use super::tile::Tile;
use super::tuning::{COPY_ROWS, TILE_BYTES, resident_blocks, with_tile_shape};
use crate::Result;
use crate::collective::block::{LookBack, TileStatus};
use crate::prelude::*;

/// `items` must not be empty.
pub fn run<T: DeviceData>(
    items: &Slice<T>,
    keep: impl DeviceFn<fn(T) -> bool>,
    kept: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    with_tile_shape!(Elements[T], launch::<T>(items, keep, kept, count))
}

fn launch<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &Slice<T>,
    keep: impl DeviceFn<fn(T) -> bool>,
    kept: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    Tile::<WARPS, WIDTH, ROWS>::launch::<usize>(items, |status, grid| {
        filter_tiles::<T, WARPS, WIDTH, ROWS>(items, keep, status, kept, count)
            .launch(items.device(), grid)
    })
}

#[kernel(threads = WARPS * 32, min_blocks = resident_blocks::<T, T>())]
fn filter_tiles<T: DeviceData, const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    items: &[T],
    keep: impl Fn(T) -> bool,
    status: TileStatus<'_>,
    kept: &mut [T],
    count: &mut [usize],
) {
    let look_back = LookBack::start(status);
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(look_back.tile(), items.len());
    let mut packed = Packed::new(tile);
    tile.prefetch(items);
    tile.read(items, |_: u32, vector: [T; WIDTH], valid: u32| {
        packed.push_row(vector, std::array::from_fn(|i| (i as u32) < valid && keep(vector[i])));
    });
    // SAFETY: `launch` made the status for this grid.
    let first = unsafe { count_earlier(look_back, tile, packed.len(), count) };
    copy_what_fits(packed.items(), kept, first);
}

/// The elements of a warp's chunk that pass, side by side in shared memory.
#[derive(DeviceType)]
pub struct Packed<T: DeviceData> {
    /// As long as the chunk.
    pub staging: &'static mut [T],
    len: u32,
}

#[device]
impl<T: DeviceData> Packed<T> {
    pub fn new<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
        tile: Tile<WARPS, WIDTH, ROWS>,
    ) -> Self {
        // SAFETY: only what has been pushed is read.
        let chunks =
            unsafe { shared::uninit_array::<[[[T; WIDTH]; ROWS]; 32], WARPS, TILE_BYTES>() };
        Self {
            staging: chunks[tile.own_warp() as usize].as_flattened_mut().as_flattened_mut(),
            len: 0,
        }
    }

    /// Appends what passes of the warp's vectors, once for each row of the chunk at most. Gives the place of
    /// this thread's first.
    pub fn push_row<const WIDTH: usize>(
        &mut self,
        vector: [T; WIDTH],
        passes: [bool; WIDTH],
    ) -> u32 {
        let mut first = self.len;
        #[unroll]
        for i in 0..WIDTH {
            let lanes = warp::ballot(passes[i]);
            first += (lanes & warp::lanes_below()).count_ones();
            self.len += lanes.count_ones();
        }
        self.store(first, vector, passes);
        first
    }

    /// Stores what passes of a vector, from a place that [`push_row`](Self::push_row) gave for these flags.
    pub fn store<const WIDTH: usize>(
        &mut self,
        mut place: u32,
        vector: [T; WIDTH],
        passes: [bool; WIDTH],
    ) {
        #[unroll]
        for i in 0..WIDTH {
            if passes[i] {
                // SAFETY: the place is no later than the element's position in the chunk.
                unsafe { *self.staging.get_unchecked_mut(place as usize) = vector[i] };
                place += 1;
            }
        }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// A barrier must have come after the last push.
    pub fn items(&self) -> &[T] {
        &self.staging[..self.len as usize]
    }
}

/// Given how many elements pass in each warp's chunk, gives how many do before this one's. The last tile
/// writes the `total`. It acts as a barrier.
///
/// # Safety
///
/// The look-back's status is for this grid, with `usize` aggregates.
#[device]
pub unsafe fn count_earlier<const WARPS: usize, const WIDTH: usize, const ROWS: usize>(
    look_back: LookBack<'_>,
    tile: Tile<WARPS, WIDTH, ROWS>,
    own: u32,
    total: &mut [usize],
) -> usize {
    let (earlier_chunks, in_tile) = tile.scan_chunks(own, &|a: u32, b: u32| a + b);
    let add = |a: usize, b: usize| a + b;
    // SAFETY: the caller's promise, and every tile shape has four warps or more.
    let earlier_tiles = unsafe { look_back.exclusive_prefix(in_tile as usize, &add) }.unwrap_or(0);
    if tile.is_last() && thread::idx().x == 0 {
        total[0] = earlier_tiles + in_tile as usize;
    }
    earlier_tiles + earlier_chunks.unwrap_or(0) as usize
}

/// Copies to `first` and on, with the whole warp.
#[device]
pub fn copy_what_fits<T: DeviceData>(from: &[T], to: &mut [T], first: usize) {
    // SAFETY: it is called only with indices below that length.
    write_what_fits(
        from.len() as u32,
        |at: u32| unsafe { *from.get_unchecked(at as usize) },
        to,
        first,
    );
}

/// Writes `len` elements to `first` and on, with the whole warp.
#[device]
pub fn write_what_fits<T: DeviceData>(
    len: u32,
    element: impl Fn(u32) -> T,
    to: &mut [T],
    first: usize,
) {
    if len == 0 || first >= to.len() {
        return;
    }
    let to = &mut to[first..];
    let len = (len as usize).min(to.len()) as u32;
    // The first lanes sit out the first store, so that each later one starts a cache line.
    // Partial sectors cost more to write.
    let skew = (mem::address(to) / size_of::<T>()) as u32 % warp::SIZE;
    #[unroll(1)]
    for row in (0..len + skew).step_by(COPY_ROWS * warp::SIZE as usize) {
        // In 64 bits, the rows' addresses differ by constants.
        let first = ((row + warp::lane()) as usize).wrapping_sub(skew as usize);
        #[unroll]
        for i in 0..COPY_ROWS {
            let at = first.wrapping_add(i * warp::SIZE as usize);
            if (at as u32) < len {
                // SAFETY: the slice has at least `len` elements, and `at` is either small or has wrapped in 32 bits too.
                unsafe { *to.get_unchecked_mut(at) = element(at as u32) };
            }
        }
    }
}
