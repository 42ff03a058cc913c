//! Counting the elements in each bin.
//!
//! Each block counts in shared memory, and then adds its counts to the result. With more bins than fit there, it
//! counts so for those that it meets first, which include any that are common, and adds the others directly.

use super::{CallSite, IndexType};
use crate::Result;
use crate::collective::device::tile::Tile;
use crate::collective::device::tuning::with_tile_shape;
use crate::prelude::*;

/// The most bins that all have a count in shared memory.
const MAX_SHARED_BINS: usize = 12_000;
/// With more, this many have.
const SLOTS: usize = 1 << 10;
const NO_BIN: usize = usize::MAX;
/// Blocks for each multiprocessor. Each takes many tiles, so that it adds to the result seldom.
const RESIDENT_BLOCKS: usize = 4;

/// # Histograms
///
/// # Errors
///
/// If the devices differ or memory is short. For a bin that is out of
/// range, the next synchronising call gives an [`Error::Panic`](crate::Error::Panic) that names it and this
/// call's line.
#[expect(clippy::missing_errors_doc, reason = "the `impl` gives them")]
impl<T: DeviceData> Slice<T> {
    /// For each number below `bins`, how many elements `bin_of` gives it for.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let ages = Device::auto()?.upload(&[34u32, 7, 31, 12])?;
    /// assert_eq!(ages.histogram(4, device_fn!(|age: u32| age / 10))?.to_vec()?, [1, 1, 0, 2]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    #[track_caller]
    pub fn histogram<I: IndexType>(
        &self,
        bins: usize,
        bin_of: impl DeviceFn<fn(T) -> I>,
    ) -> Result<Buffer<usize>> {
        let _one_call = self.device().transaction();
        let mut counts = self.device().uninit(bins)?;
        self.histogram_into(&mut counts, bin_of).map(|()| counts)
    }

    /// [`histogram`](Self::histogram) into a slice with an element for each bin, which it overwrites.
    #[track_caller]
    pub fn histogram_into<I: IndexType>(
        &self,
        counts: &mut Slice<usize>,
        bin_of: impl DeviceFn<fn(T) -> I>,
    ) -> Result<()> {
        let (call, _one_call) = (CallSite::here(), self.device().transaction());
        self.expect_any_output(counts)?;
        self.expect_written()?;
        counts.fill(0)?;
        with_tile_shape!(Elements[T], launch::<T, I>(self, bin_of, call, counts))?;
        counts.forget_lineage();
        Ok(())
    }
}

fn launch<
    T: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &Slice<T>,
    bin_of: impl DeviceFn<fn(T) -> I>,
    call: CallSite,
    counts: &mut Slice<usize>,
) -> Result<()> {
    let (dev, len) = (items.device(), items.len());
    if counts.len() > MAX_SHARED_BINS {
        return count_many_bins::<T, I, WARPS, WIDTH, ROWS>(items, bin_of, call, counts)
            .launch(dev, Tile::<WARPS, WIDTH, ROWS>::grid(len));
    }
    let multiprocessors = if dev.is_gpu() { dev.limits().multiprocessors as usize } else { 1 };
    // A block's counts have 32 bits.
    let blocks = (RESIDENT_BLOCKS * multiprocessors).max(len.div_ceil(1 << 31));
    let grid = Grid::new(blocks.min(Tile::<WARPS, WIDTH, ROWS>::count(len)), WARPS * 32)
        .shared_bytes(counts.len() * size_of::<u32>());
    count_few_bins::<T, I, WARPS, WIDTH, ROWS>(items, bin_of, call, counts).launch(dev, grid)
}

#[kernel(threads = WARPS * 32, min_blocks = RESIDENT_BLOCKS, starts_early)]
fn count_few_bins<
    T: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    bin_of: impl Fn(T) -> I,
    call: CallSite,
    counts: &mut [usize],
) {
    let own = shared::slice::<u32>(counts.len());
    for bin in block::stride(own.len()) {
        own[bin] = 0;
    }
    block::sync();
    let tiles = items.len().div_ceil(Tile::<WARPS, WIDTH, ROWS>::CAPACITY) as u32;
    for number in (block::idx().x..tiles).step_by(grid::dim().x as usize) {
        let tile = Tile::<WARPS, WIDTH, ROWS>::at(number, items.len());
        for_each_bin(tile, items, &bin_of, (counts.len(), call), |bin: usize| {
            // SAFETY: the bin has been checked.
            atomic::add(unsafe { own.get_unchecked_mut(bin) }, 1);
        });
    }
    block::sync();
    for bin in block::stride(own.len()) {
        if own[bin] > 0 {
            atomic::add(&mut counts[bin], own[bin] as usize);
        }
    }
}

#[kernel(threads = WARPS * 32, starts_early)]
fn count_many_bins<
    T: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    bin_of: impl Fn(T) -> I,
    call: CallSite,
    counts: &mut [usize],
) {
    let (holders, own) = (shared::array::<usize, SLOTS>(), shared::array::<u32, SLOTS>());
    for slot in block::stride(SLOTS) {
        (holders[slot], own[slot]) = (NO_BIN, 0);
    }
    block::sync();
    let tile = Tile::<WARPS, WIDTH, ROWS>::at(block::idx().x, items.len());
    for_each_bin(tile, items, &bin_of, (counts.len(), call), |bin: usize| {
        // Fibonacci hashing.
        let slot = ((bin as u32).wrapping_mul(0x9e37_79b9) >> (32 - SLOTS.ilog2())) as usize;
        let holder = match atomic::load(&holders[slot]) {
            NO_BIN => atomic::compare_exchange(&mut holders[slot], NO_BIN, bin),
            holder => holder,
        };
        if holder == NO_BIN || holder == bin {
            atomic::add(&mut own[slot], 1);
        } else {
            atomic::add(&mut counts[bin], 1);
        }
    });
    block::sync();
    for slot in block::stride(SLOTS) {
        if own[slot] > 0 {
            atomic::add(&mut counts[holders[slot]], own[slot] as usize);
        }
    }
}

/// Visits the bin of each of this thread's elements, which must be below `bins`.
#[device]
fn for_each_bin<
    T: DeviceData,
    I: IndexType,
    const WARPS: usize,
    const WIDTH: usize,
    const ROWS: usize,
>(
    tile: Tile<WARPS, WIDTH, ROWS>,
    items: &[T],
    bin_of: &impl Fn(T) -> I,
    (bins, call): (usize, CallSite),
    mut visit: impl FnMut(usize),
) {
    // One panic after the loop keeps branches out of it.
    let mut stray = None;
    tile.read(items, |position: u32, vector: [T; WIDTH], valid: u32| {
        #[unroll]
        for i in 0..WIDTH {
            if (i as u32) < valid {
                let bin = bin_of(vector[i]);
                if bin.cast::<usize>() < bins {
                    visit(bin.cast());
                } else {
                    stray = Some((position + i as u32, bin));
                }
            }
        }
    });
    if let Some((position, bin)) = stray {
        let position = tile.start + position as usize;
        panic!("bad bin at {call}: that of element {position} is {bin}, but there are {bins} bins");
    }
}
