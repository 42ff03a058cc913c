//! A function of each element.

use crate::Result;
use crate::collective::device::tuning::widest;
use crate::prelude::*;

const THREADS: usize = 256;

impl<T: DeviceData> Slice<T> {
    /// A buffer of `map(element)` for each element. Before a reduction or a scan, [`mapped`](Self::mapped)
    /// spares that buffer.
    ///
    /// # Errors
    ///
    /// If the device is out of memory.
    pub fn map<U: DeviceData>(&self, map: impl DeviceFn<fn(T) -> U>) -> Result<Buffer<U>> {
        self.result(self.len(), |results| self.map_into(results, map))
    }

    /// [`map`](Self::map) into an existing slice.
    ///
    /// # Errors
    ///
    /// If the slices' lengths or devices differ.
    pub fn map_into<U: DeviceData>(
        &self,
        results: &mut Slice<U>,
        map: impl DeviceFn<fn(T) -> U>,
    ) -> Result<()> {
        let _one_call = self.device().transaction();
        self.expect_output(results, self.len())?;
        let (launch, width) = if const { widest(&[size_of::<T>(), size_of::<U>()]) <= 2 } {
            (map_vectors::<T, U, 16>(self, map, results), 16)
        } else if const { widest(&[size_of::<T>(), size_of::<U>()]) <= 8 } {
            (map_vectors::<T, U, 4>(self, map, results), 4)
        } else {
            (map_vectors::<T, U, 1>(self, map, results), 1)
        };
        launch.launch(self.device(), self.len().div_ceil(width))
    }
}

/// Each thread maps `WIDTH` neighbours, which it moves with wide accesses.
#[kernel(threads = THREADS)]
fn map_vectors<T: DeviceData, U: DeviceData, const WIDTH: usize>(
    items: &[T],
    map: impl Fn(T) -> U,
    results: &mut [U],
) {
    let first = thread::global_id() * WIDTH;
    if first + WIDTH <= items.len() {
        mem::store(results, first, mem::load::<T, WIDTH>(items, first).map(&map));
    } else {
        #[unroll(1)]
        for at in first..items.len() {
            results[at] = map(items[at]);
        }
    }
}
