//! A ring of tiles between the threads that load them and those that read them.

use warpsmith_macros::{DeviceType, device, intrinsic};

use super::SWIZZLE;
use super::element::Element;
use super::swizzled::{Layout, RowMajor, Tile, TileView};
use super::tensor_map::TensorMap;
use crate::code::Header;
use crate::lang::gpu::{MBARRIER, kernel_only};
use crate::lang::shapes::NdSlice;

pub(super) const HEADER: &Header =
    &Header { name: "pipeline.h", text: include_str!("pipeline.h"), needs: &[MBARRIER, SWIZZLE] };

/// Of `Stage` in `mbarrier.h`.
const STAGE_BYTES: u32 = 88;

/// Makes the two ends of a pipeline, through which tiles of `source` pass in order. `stages` is shared memory for
/// the tiles that can be on their way or in use at once. It needs sm_80 or later.
///
/// In a kernel with [`roles`](crate::warpgroup::roles), the first warpgroup loads and all others read. Without, all threads
/// do both, and can load as many tiles ahead as there are stages.
///
/// # Panics
///
/// Unless all threads of the block make the call, with as many stages, of which a block can have 32 in all.
#[device]
#[track_caller]
pub fn pipeline<
    'a,
    S: Source<T, ROWS, COLUMNS, L>,
    T: Element,
    const ROWS: usize,
    const COLUMNS: usize,
    L: Layout,
>(
    source: S,
    stages: &'a mut [Tile<T, ROWS, COLUMNS, L>],
) -> (Producer<'a, S, T, ROWS, COLUMNS, L>, Consumer<'a, T, ROWS, COLUMNS, L>) {
    let ring =
        Ring { first: open(stages, S::IS_BULK), len: stages.len() as u32, next: 0, parity: 0 };
    // SAFETY: the barriers give each tile to one end at a time.
    let lent = unsafe { alias(stages) };
    let consumer = Consumer { stages: lent, ring, held: None, is_bulk: S::IS_BULK };
    let is_loader = thread::rank().wrapping_sub(loader(ring.first)) < loaders(S::IS_BULK);
    (Producer { source, stages, ring, is_loader }, consumer)
}

/// The end of a [`pipeline`] that loads tiles.
#[derive(Debug, DeviceType)]
pub struct Producer<'a, S, T, const ROWS: usize, const COLUMNS: usize, L = RowMajor> {
    source: S,
    stages: &'a mut [Tile<T, ROWS, COLUMNS, L>],
    ring: Ring,
    is_loader: bool,
}

/// The end of a [`pipeline`] that reads tiles. Each reading warp gets every tile.
#[derive(Debug, DeviceType)]
pub struct Consumer<'a, T, const ROWS: usize, const COLUMNS: usize, L = RowMajor> {
    stages: &'a [Tile<T, ROWS, COLUMNS, L>],
    ring: Ring,
    /// The place of the tile that it has lent.
    held: Option<Ring>,
    is_bulk: bool,
}

/// One end's place among the stages. Their barriers are in shared memory, from the address `first` on.
#[derive(Clone, Copy, Debug, DeviceType)]
pub(super) struct Ring {
    first: u32,
    len: u32,
    next: u32,
    /// Of the rounds that it has made.
    parity: u32,
}

#[device]
impl Ring {
    fn stage(self) -> u32 {
        self.first.wrapping_add(self.next.wrapping_mul(STAGE_BYTES))
    }

    fn advance(&mut self) {
        self.next = self.next.wrapping_add(1);
        if self.next == self.len {
            (self.next, self.parity) = (0, self.parity ^ 1);
        }
    }
}

#[device]
impl<S: Source<T, ROWS, COLUMNS, L>, T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout>
    Producer<'_, S, T, ROWS, COLUMNS, L>
{
    /// Waits for a stage that all readers have released, and starts to fill it with the tile that begins at `index`.
    /// What lies beyond the source's edges is zero. All threads of the producer make the same calls.
    ///
    /// # Panics
    ///
    /// If a reader or a thread of the producer has ended too soon, in a deadlock, or if a tensor map's lines would not start
    /// at a multiple of 16 bytes.
    #[track_caller]
    pub fn load(&mut self, index: S::Index) {
        if self.is_loader {
            let Ring { next, parity, .. } = self.ring;
            // SAFETY: the ring is as long as the slice.
            let tile = unsafe { self.stages.get_unchecked_mut(next as usize) };
            self.source.fill(index, Slot { tile, stage: self.ring.stage(), parity });
        }
        self.ring.advance();
    }
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout>
    Consumer<'_, T, ROWS, COLUMNS, L>
{
    /// Releases the tile before, waits until the next has arrived, and lends it. All lanes of a warp make the call.
    ///
    /// # Panics
    ///
    /// If the producer has ended without loading it, in a deadlock, or if this is a thread of the producer.
    #[track_caller]
    pub fn wait(&mut self) -> TileView<'_, T, ROWS, COLUMNS, L> {
        self.release();
        wait_to_read(self.ring.stage(), self.ring.parity);
        // SAFETY: the ring is as long as the slice.
        let mut tile = unsafe { self.stages.get_unchecked(self.ring.next as usize) }.view();
        (tile.needs_fence, self.held) = (!self.is_bulk, Some(self.ring));
        self.ring.advance();
        tile
    }

    /// Gives back the last tile before the next [`wait`](Self::wait) would, so that its stage is filled sooner.
    #[track_caller]
    pub fn release(&mut self) {
        if let Some(held) = self.held.take() {
            release_stage(held.stage(), held.parity, self.is_bulk);
        }
    }

    /// For a reader that holds two tiles at once, and does its own waiting: a view of the first stage, and the ring.
    #[track_caller]
    pub(super) fn stream(&mut self) -> (TileView<'_, T, ROWS, COLUMNS, L>, &mut Ring) {
        assert!(self.stages.len() >= 2, "`add_products` needs pipelines of two or more stages");
        self.release();
        let mut first = self.stages[0].view();
        first.needs_fence = !self.is_bulk;
        (first, &mut self.ring)
    }
}

/// A stage that is next to be filled.
#[derive(Debug, DeviceType)]
pub struct Slot<'a, T, const ROWS: usize, const COLUMNS: usize, L> {
    tile: &'a mut Tile<T, ROWS, COLUMNS, L>,
    stage: u32,
    parity: u32,
}

/// What a [`pipeline`] loads from: a [`TensorMap`] of such tiles, or any [`NdSlice`] as
/// [`Tile::copy_async`] does.
#[device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give tiles of this type",
    note = "a tensor map's elements, shape and layout must be those of the stages"
)]
pub trait Source<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout>:
    Copy + sealed::Sealed
{
    /// Where a tile begins: `[usize; N]`.
    type Index: crate::code::DeviceType;
    #[doc(hidden)]
    const IS_BULK: bool;

    #[doc(hidden)]
    #[track_caller]
    fn fill(self, index: Self::Index, slot: Slot<'_, T, ROWS, COLUMNS, L>);
}

mod sealed {
    pub trait Sealed {}
}

impl<T, const N: usize> sealed::Sealed for NdSlice<'_, T, N> {}
impl<T, const N: usize, const ROWS: usize, const COLUMNS: usize, L> sealed::Sealed
    for TensorMap<'_, T, N, ROWS, COLUMNS, L>
{
}

#[device]
impl<T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>
    Source<T, ROWS, COLUMNS, L> for NdSlice<'_, T, N>
{
    type Index = [usize; N];
    const IS_BULK: bool = false;

    #[track_caller]
    fn fill(self, index: [usize; N], slot: Slot<'_, T, ROWS, COLUMNS, L>) {
        wait_to_load(slot.stage, slot.parity, false);
        slot.tile.copy_share(self, index, loaders(false));
        commit_copies(slot.stage);
    }
}

#[device]
impl<T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>
    Source<T, ROWS, COLUMNS, L> for TensorMap<'_, T, N, ROWS, COLUMNS, L>
{
    type Index = [usize; N];
    const IS_BULK: bool = true;

    #[track_caller]
    fn fill(self, index: [usize; N], slot: Slot<'_, T, ROWS, COLUMNS, L>) {
        let coordinates = self.coordinates(index);
        wait_to_load(slot.stage, slot.parity, true);
        bulk::start_load(
            self.descriptor,
            coordinates,
            slot.tile,
            const { Tile::<T, ROWS, COLUMNS, L>::LINES as u32 },
            slot.stage,
        );
    }
}

mod bulk {
    use super::{Element, Layout, Tile, intrinsic, kernel_only};
    use crate::lang::tile::tensor_map::{Descriptor, HEADER};

    #[intrinsic(atomic, "ws::tensor_map::load<$T>($0, $1, $2, $3, $4)", TensorMaps)]
    pub fn start_load<
        T: Element,
        const N: usize,
        const ROWS: usize,
        const COLUMNS: usize,
        L: Layout,
    >(
        map: &Descriptor,
        coordinates: [u32; N],
        tile: &mut Tile<T, ROWS, COLUMNS, L>,
        lines: u32,
        stage: u32,
    ) {
        kernel_only("Producer::load")
    }
}

/// # Safety
///
/// The memory lasts for `'a`, and is not written while the result is read.
#[intrinsic(warp, "ws::pipeline::alias($0)")]
unsafe fn alias<'a, S>(stages: &[S]) -> &'a [S] {
    kernel_only("tile::pipeline")
}

macro_rules! steps {
    ($($effect:ident $template:literal fn $name:ident$(<$S:ident>)?($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
        #[intrinsic($effect, $template, Pipelines)]
        fn $name$(<$S>)?($($argument: $ty),*) $(-> $result)? {
            kernel_only("tile::pipeline")
        }
    )*};
}
steps! {
    block "ws::pipeline::open($0, $1, $site)" fn open<S>(stages: &[S], is_bulk: bool) -> u32;
    atomic "ws::pipeline::loader($0)" fn loader(stage: u32) -> u32;
    none "ws::pipeline::loaders($0)" fn loaders(is_bulk: bool) -> u32;
    block "ws::pipeline::wait_to_load($0, $1, $2, $site)" fn wait_to_load(stage: u32, parity: u32, is_bulk: bool);
    atomic "ws::pipeline::commit_copies($0)" fn commit_copies(stage: u32);
    block "ws::pipeline::wait_to_read($0, $1, $site)" fn wait_to_read(stage: u32, parity: u32);
    warp "ws::pipeline::release($0, $1, $2, $site)" fn release_stage(stage: u32, parity: u32, is_bulk: bool);
}
