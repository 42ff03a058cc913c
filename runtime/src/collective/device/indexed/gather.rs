//! The elements at some indices.

use super::{CallSite, IndexType};
use crate::Result;
use crate::prelude::*;

const THREADS: usize = 256;

impl<T: DeviceData> Slice<T> {
    /// The element at each of the `indices`, which may repeat.
    ///
    /// # Errors
    ///
    /// If the devices differ or memory is short. For an index that is out of range, the next synchronising
    /// call gives an [`Error::Panic`](crate::Error::Panic) that names it and this call's line.
    ///
    /// # Examples
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let (ages, initials) = (dev.upload(&[40, 20, 30])?, dev.upload(b"cab")?);
    /// assert_eq!(initials.gather(&ages.argsort()?)?.to_vec()?, b"abc");
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    #[track_caller]
    pub fn gather(&self, indices: &Slice<impl IndexType>) -> Result<Buffer<T>> {
        let _one_call = self.device().transaction();
        let mut gathered = self.device().uninit(indices.len())?;
        self.gather_into(&mut gathered, indices).map(|()| gathered)
    }

    /// [`gather`](Self::gather) into a slice as long as the indices.
    ///
    /// # Errors
    ///
    /// Also if it has another length.
    #[track_caller]
    pub fn gather_into<I: IndexType>(
        &self,
        gathered: &mut Slice<T>,
        indices: &Slice<I>,
    ) -> Result<()> {
        let _one_call = self.device().transaction();
        self.expect_beside(indices, "the slice of indices")?;
        self.expect_output(gathered, indices.len())?;
        let call = CallSite::here();
        let (launch, batch) = if const { size_of::<T>() <= 32 } {
            (gather_batches::<T, I, 4>(self, indices, call, gathered), 4)
        } else {
            (gather_batches::<T, I, 1>(self, indices, call, gathered), 1)
        };
        launch.launch(self.device(), Grid::new(indices.len().div_ceil(THREADS * batch), THREADS))
    }
}

/// Each thread moves `BATCH` elements, whose loads overlap.
#[kernel(threads = THREADS)]
fn gather_batches<T: DeviceData, I: IndexType, const BATCH: usize>(
    items: &[T],
    indices: &[I],
    call: CallSite,
    gathered: &mut [T],
) {
    let first = block::id() * THREADS * BATCH + thread::idx().x as usize;
    let positions: [usize; BATCH] = std::array::from_fn(|i| first + i * THREADS);
    // SAFETY: there is no block unless there are indices.
    let places: [usize; BATCH] =
        positions.map(|at| unsafe { *indices.get_unchecked(at.min(indices.len() - 1)) }.cast());
    // One test for all keeps each load from waiting for the check of the one before.
    if places.into_iter().fold(0, usize::max) >= items.len() {
        for at in (first..indices.len()).step_by(THREADS).take(BATCH) {
            checked_index(indices[at], at, items.len(), call);
        }
        // The bad one is the last index, which its own thread reports.
        return;
    }
    // SAFETY: they have just been checked.
    let elements = places.map(|place| unsafe { *items.get_unchecked(place) });
    #[unroll]
    for i in 0..BATCH {
        if let Some(place) = gathered.get_mut(positions[i]) {
            *place = elements[i];
        }
    }
}

/// The index that is at `position` among the indices, which must be below `len`.
#[device]
pub fn checked_index<I: IndexType>(index: I, position: usize, len: usize, call: CallSite) -> usize {
    assert!(
        index.cast::<usize>() < len,
        "bad index at {call}: the one at position {position} is {index}, but the length is {len}"
    );
    index.cast()
}
