//! Reductions of segments that offsets mark out.
//!
//! Many short segments are reduced [`by_tile`], and few or long ones [`by_segment`]. Either checks the offsets as it
//! reads them, and stays within its slices whatever they are.

mod by_segment;
mod by_tile;

use crate::Result;
use crate::collective::device::Mapped;
use crate::collective::device::indexed::{CallSite, IndexType, offsets};
use crate::collective::device::tuning::{FEW_SEGMENTS, LONG_SEGMENT, with_tile_shape};
use crate::prelude::*;

/// Cuts `len` elements into segments, unless the offsets are bad.
#[derive(Clone, Copy, DeviceType, Arguments)]
struct Segments<'a, I: IndexType> {
    offsets: &'a [I],
    len: usize,
    call: CallSite,
}

/// # Reducing segments
///
/// Segment `i` is `offsets[i]..offsets[i + 1]`. The segments can have any lengths.
///
/// # Errors
///
/// If there are no offsets, lengths or devices differ, memory is short or the elements have more than 256 bytes.
/// The device checks that the offsets run from 0 to the slice's length without falling. If not, the next
/// synchronising call gives an [`Error::Panic`](crate::Error::Panic) that names them and this call's line.
#[expect(clippy::missing_errors_doc, reason = "the `impl` gives them")]
impl<T: DeviceData> Slice<T> {
    /// A [`reduce`](Self::reduce) of each segment, which does not wait.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let (x, offsets) = (dev.upload(&[3, 1, 4, 1, 5])?, dev.upload(&[0u32, 2, 2, 5])?);
    /// let totals = x.reduce_segments(&offsets, 0, device_fn!(|a: i32, b: i32| a + b))?;
    /// assert_eq!(totals.to_vec()?, [4, 0, 10]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    #[track_caller]
    pub fn reduce_segments(
        &self,
        offsets: &Slice<impl IndexType>,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<Buffer<T>> {
        self.unmapped().reduce_segments(offsets, identity, op)
    }

    /// [`reduce_segments`](Self::reduce_segments) into a slice with an element for each segment.
    #[track_caller]
    pub fn reduce_segments_into(
        &self,
        totals: &mut Slice<T>,
        offsets: &Slice<impl IndexType>,
        identity: T,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<()> {
        self.unmapped().reduce_segments_into(totals, offsets, identity, op)
    }
}

#[expect(clippy::missing_errors_doc, reason = "each has those of the slice's method")]
impl<T: DeviceData, V: DeviceData, F: DeviceFn<fn(T) -> V>> Mapped<'_, T, V, F> {
    /// [`Slice::reduce_segments`] of the mapped elements.
    #[track_caller]
    pub fn reduce_segments(
        self,
        offsets: &Slice<impl IndexType>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<Buffer<V>> {
        let _one_call = self.items.device().transaction();
        let mut totals = self.items.device().uninit(offsets.len().saturating_sub(1))?;
        self.reduce_segments_into(&mut totals, offsets, identity, op).map(|()| totals)
    }

    /// [`Slice::reduce_segments_into`] of the mapped elements.
    #[track_caller]
    pub fn reduce_segments_into<I: IndexType>(
        self,
        totals: &mut Slice<V>,
        offsets: &Slice<I>,
        identity: V,
        op: impl DeviceFn<fn(V, V) -> V>,
    ) -> Result<()> {
        let (len, call) = (self.items.len(), CallSite::here());
        let _one_call = self.items.device().transaction();
        self.items.expect_beside(offsets, "the slice of offsets")?;
        self.check(totals, offsets.len().saturating_sub(1))?;
        if len == 0 || offsets.len() < 2 {
            return offsets::check(offsets, len, call).and_then(|()| totals.fill(identity));
        }
        let segments = SegmentsArgs { offsets, len, call };
        if totals.len() <= FEW_SEGMENTS.max(len / LONG_SEGMENT) {
            use by_segment::launch;
            with_tile_shape!(Flags[T, V], launch::<T, V, I>(self, segments, (identity, op), totals))
        } else {
            use by_tile::launch;
            with_tile_shape!(Flags[T, V], launch::<T, V, I>(self, segments, (identity, op), totals))
        }
    }
}

#[device]
impl<I: IndexType> Segments<'_, I> {
    fn count(self) -> usize {
        self.offsets.len() - 1
    }

    fn start(self, segment: usize) -> usize {
        self.offsets[segment].cast()
    }

    /// How many segments end by this position. All lanes of a warp must make the call.
    fn ended_by(self, position: usize) -> usize {
        warp::partition_point::<32>(self.count(), |segment| self.start(segment + 1) <= position)
    }
}
