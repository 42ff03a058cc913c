//! Copies and fills that are skipped behind a panic, as launches are.
//!
//! The driver's own cannot be skipped. So they serve only while no kernel is left that may panic,
//! and kernels do the work otherwise.

use warpsmith_macros::kernel;

use crate::backend::Bytes;
use crate::code::DeviceData;
use crate::error::Result;
use crate::host::device::queue::{Access, Work};
use crate::host::memory::Region;
use crate::host::memory::slice::Span;
use crate::host::{Device, Grid, Launch, Slice, bytes_of, graph::recording, memory::lineage};

const THREADS: usize = 256;
/// What a thread moves with one instruction.
const WIDE_BYTES: usize = 16;
/// How many such moves a thread has under way, which hides the bus's latency too.
const BATCH: usize = 4;
/// The largest element that a kernel takes by value, to fill with.
const FILL_ARGUMENT_BYTES: usize = 1 << 10;
/// How much of any other fill is uploaded; the device copies the rest from that.
const FILL_SEED_BYTES: usize = 16 << 10;

/// Each thread moves `N` words at a time, which the host has seen to suit both addresses once
/// `head` bytes are past.
#[kernel(threads = THREADS)]
fn copy_bytes<W: crate::code::AnyBits, const N: usize>(from: &[u8], head: usize, to: &mut [u8]) {
    let (me, threads, width) = (thread::global_id(), thread::global_count(), N * size_of::<W>());
    let count = (to.len() - head) / width;
    let tail = head + count * width;
    if me < head {
        to[me] = from[me];
    }
    if tail + me < to.len() {
        to[tail + me] = from[tail + me];
    }
    if count == 0 {
        return;
    }
    let from = mem::cast::<u8, W>(&from[head..tail]);
    let to = mem::cast_mut::<u8, W>(&mut to[head..tail]);
    // A block's batch is one stretch of memory.
    let mut first = me / THREADS * THREADS * BATCH + me % THREADS;
    while first < count {
        let places: [usize; BATCH] = core::array::from_fn(|k| first + k * THREADS);
        // SAFETY: each place is below `count`, and the host has checked the addresses.
        unsafe {
            let words = places.map(|at| mem::load_unchecked::<W, N>(from, N * at.min(count - 1)));
            for k in 0..BATCH {
                if places[k] < count {
                    mem::store_unchecked(to, N * places[k], words[k]);
                }
            }
        }
        first += threads * BATCH;
    }
}

/// Each thread writes `N` elements at a time.
#[kernel(threads = THREADS)]
fn fill_elements<T: DeviceData, const N: usize>(value: T, to: &mut [T]) {
    let head = (mem::address(to).wrapping_neg() % WIDE_BYTES / size_of::<T>()).min(to.len());
    let (me, count) = (thread::global_id(), (to.len() - head) / N);
    if me < head {
        to[me] = value;
    }
    if head + count * N + me < to.len() {
        to[head + count * N + me] = value;
    }
    for at in (me..count).step_by(thread::global_count()) {
        mem::store(to, head + at * N, [value; N]);
    }
}

/// The `unsafe` methods need their regions to be live memory that this device's kernels can use,
/// and those that they change to be the caller's alone. No region is empty.
impl Device {
    /// Whether the driver may do a copy that is given now, in this transaction.
    pub(in crate::host) fn can_transfer(&self) -> bool {
        !self.is_captured() && (!self.is_gpu() || self.queue().is_clear())
    }

    /// The CPU device copies and fills with kernels only in a graph, so a dry run needs none.
    fn skips_copies(&self) -> bool {
        !self.is_gpu() && recording::is_dry_run(self)
    }

    /// Queues the back end's own `copy`, unless the queue is behind a known panic.
    pub(in crate::host) fn transfer(
        &self,
        to: &Region,
        from: Option<&Region>,
        copy: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let uses = from.map(|from| (from, Access::Read)).into_iter();
        let uses = uses.chain([(to, Access::Overwrite)]);
        lineage::derive(uses.clone());
        self.queue().submit(Work::Transfer, uses, copy)
    }

    /// The regions are equally long, and do not overlap.
    pub(in crate::host) unsafe fn copy_region(&self, to: &Region, from: &Region) -> Result<()> {
        if self.skips_copies() {
            return Ok(());
        }
        let _one_call = self.transaction();
        // SAFETY: the caller vouches for the regions.
        unsafe {
            if !self.can_transfer() {
                return self.copy_by_kernel(to, from, usize::MAX);
            }
            self.transfer(to, Some(from), || {
                self.backend().copy(to.address, from.address, to.bytes)
            })
        }
    }

    /// As `copy_region`, on at most that many blocks.
    pub(in crate::host) unsafe fn copy_by_kernel(
        &self,
        to: &Region,
        from: &Region,
        most_blocks: usize,
    ) -> Result<()> {
        let width = 1 << (to.address ^ from.address | WIDE_BYTES as u64).trailing_zeros();
        let width = if width == 2 { 1 } else { width };
        let head = ((to.address as usize).wrapping_neg() % width).min(to.bytes);
        let grid = self.grid_for(to.bytes / width / BATCH, most_blocks);
        let [mut to, from] = [to, from].map(|all| Span::<u8>::new(self, all.clone(), all.bytes));
        let (to, from) = (to.as_mut_slice(), from.as_slice());
        let launch = match width {
            WIDE_BYTES => copy_bytes::<u32, 4>(from, head, to),
            8 => copy_bytes::<u32, 2>(from, head, to),
            4 => copy_bytes::<u32, 1>(from, head, to),
            _ => copy_bytes::<u8, 1>(from, head, to),
        };
        launch.overwriting().launch(self, grid)
    }

    /// Waits for the device, and fills `to` from the region's byte `start` on. It fails if a panic may have spoilt the region.
    ///
    /// # Safety
    ///
    /// The region is live, and has so many bytes.
    pub(in crate::host) unsafe fn download_region(
        &self,
        (from, start): (&Region, usize),
        to: &mut Bytes,
    ) -> Result<()> {
        let point = self.queue().point();
        if to.is_empty() {
            self.backend().wait()?;
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.backend().download(to, from.address + start as u64)? };
        }
        self.queue().check_memory(&point, from)
    }

    /// Waits for the device. `from` is as long as the region.
    pub(in crate::host) unsafe fn upload_region(&self, to: &Region, from: &Bytes) -> Result<()> {
        // A graph keeps the values on the device, and copies them from there.
        if recording::is_on(self) {
            let kept = self.allocate_now(to.bytes as u128)?;
            recording::with(self, |recording| recording.keep(kept.clone()));
            // SAFETY: the caller vouches for `to`, and the other region is new and as long.
            return unsafe {
                self.upload_new(&kept, &[from]).and_then(|()| self.copy_region(to, &kept))
            };
        }
        // Other threads can go on launching during this wait, which is usually the only long one.
        let point = self.queue().point();
        self.backend().wait()?;
        point.confirm();
        let transaction = self.transaction();
        if !self.can_transfer() {
            self.backend().wait()?;
        }
        // SAFETY: the caller vouches for the region, and `from` is borrowed during the wait.
        self.transfer(to, None, || unsafe { self.backend().upload(to.address, &[from]) })?;
        drop(transaction);
        self.backend().wait()
    }

    /// As `upload_region`, but from several parts, and even behind a panic or in a capture.
    pub(in crate::host) unsafe fn upload_new(&self, to: &Region, from: &[&Bytes]) -> Result<()> {
        // SAFETY: the caller vouches for the region, and `from` is borrowed during the wait.
        unsafe { self.backend().upload(to.address, from) }?;
        self.backend().wait()
    }

    /// For a kernel that strides over its work.
    fn grid_for(&self, threads: usize, most_blocks: usize) -> Grid {
        // The CPU device pays for each thread.
        let most_blocks = most_blocks.min(if self.is_gpu() { 1 << 24 } else { 2 });
        Grid::new(threads.div_ceil(THREADS).clamp(1, most_blocks), THREADS)
    }
}

impl Launch<'_> {
    /// Promises that the kernel writes all of its `&mut` slices, and reads none of them.
    fn overwriting(mut self) -> Self {
        let written =
            self.arguments.slices.iter_mut().filter(|slice| slice.access == Access::Write);
        written.for_each(|slice| slice.access = Access::Overwrite);
        self
    }
}

impl<T: DeviceData> Slice<T> {
    /// Sets every element to `value`.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let device = &self.device().clone();
        if self.is_empty() || device.skips_copies() {
            return Ok(());
        }
        if !device.is_gpu() && !recording::is_on(device) {
            let (first, len) = (self.address() as *mut T, self.len());
            // SAFETY: the CPU device's memory is the host's, and this is the slice's own.
            let fill = || (0..len).for_each(|at| unsafe { first.add(at).write(value) });
            return device.transfer(self.region(), None, || {
                fill();
                Ok(())
            });
        }
        if size_of::<T>() > FILL_ARGUMENT_BYTES {
            return self.fill_by_doubling(value);
        }
        let grid = device.grid_for(self.bytes() / size_of::<T>().max(WIDE_BYTES) / 2, usize::MAX);
        // A constant, so that only one kernel is built for each type.
        let launch = if const { size_of::<T>() == 1 } {
            fill_elements::<T, 16>(value, self)
        } else if const { size_of::<T>() == 2 } {
            fill_elements::<T, 8>(value, self)
        } else if const { size_of::<T>() == 4 } {
            fill_elements::<T, 4>(value, self)
        } else {
            fill_elements::<T, 1>(value, self)
        };
        launch.overwriting().launch(device, grid)
    }

    fn fill_by_doubling(&mut self, value: T) -> Result<()> {
        let seed = vec![value; FILL_SEED_BYTES.div_ceil(size_of::<T>()).min(self.len())];
        let (device, whole, mut filled) = (self.device(), self.region(), size_of_val(&*seed));
        // SAFETY: the seed is no longer than this slice.
        unsafe { device.upload_region(&whole.part(0, filled), bytes_of(&seed))? };
        while filled < self.bytes() {
            let more = filled.min(self.bytes() - filled);
            // SAFETY: the source ends where the destination starts, or sooner, and both are in
            // this slice.
            unsafe { device.copy_region(&whole.part(filled, more), &whole.part(0, more))? };
            filled += more;
        }
        Ok(())
    }
}
