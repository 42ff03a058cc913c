//! The methods that sort host memory.

#![expect(clippy::missing_errors_doc, reason = "the `impl` gives the errors of all its methods")]

use super::segmented::{expect_stable, sort_stably};
use crate::prelude::*;
use crate::sort::common::axis::Axis;
use crate::sort::external::{self, Kernels};
use crate::{Error, Result};

/// # Sorting host memory
///
/// These sort stably and in place, and wait until that is done. The data can be larger than the device's memory or its
/// [limit](Self::set_memory_limit). They take one more copy of it on the host.
///
/// # Errors
///
/// Those of [`Slice::sort`] and of [`sync`](Self::sync), and if the order asks for [`Algorithm::Quick`]. The data is
/// then a permutation of what it was, each value with its key.
impl Device {
    /// Sorts in ascending order.
    ///
    /// ```
    /// let dev = warpsmith::Device::auto()?;
    /// dev.set_memory_limit(1 << 20);
    /// let mut keys = Vec::from_iter((0..150_000u64).rev());
    /// dev.sort_host(&mut keys)?;
    /// assert!(keys.into_iter().eq(0..150_000));
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn sort_host<T: Sortable>(&self, keys: &mut [T]) -> Result<()> {
        self.sort_host_with(keys, Order::ascending())
    }

    /// Sorts these keys, and moves a value with each.
    pub fn sort_host_pairs<T: Sortable, V: DeviceData>(
        &self,
        keys: &mut [T],
        values: &mut [V],
    ) -> Result<()> {
        self.sort_host_pairs_with(keys, values, Order::ascending())
    }

    /// [`sort_host`](Self::sort_host) in this order.
    pub fn sort_host_with<T: DeviceData>(
        &self,
        keys: &mut [T],
        order: impl OrderOf<T>,
    ) -> Result<()> {
        self.sort_host_with_progress(keys, order, |_| {})
    }

    /// [`sort_host_pairs`](Self::sort_host_pairs) in this order.
    pub fn sort_host_pairs_with<T: DeviceData, V: DeviceData>(
        &self,
        keys: &mut [T],
        values: &mut [V],
        order: impl OrderOf<T>,
    ) -> Result<()> {
        self.sort_host_pairs_with_progress(keys, values, order, |_| {})
    }

    /// [`sort_host_with`](Self::sort_host_with), which tells `progress` on this thread what fraction is done. That rises,
    /// and is 1 once the data is sorted.
    pub fn sort_host_with_progress<T: DeviceData>(
        &self,
        keys: &mut [T],
        order: impl OrderOf<T>,
        mut progress: impl FnMut(f64),
    ) -> Result<()> {
        check(keys.len(), order)?;
        let kernels = Kernels::<T, u8> {
            sort: &|keys, _| sort_stably(keys, order),
            argsort: &|samples, indices| samples.argsort_into(indices, order),
        };
        external::sort(self, (keys, &mut []), kernels, &mut progress)
    }

    /// [`sort_host_pairs_with`](Self::sort_host_pairs_with), with [`progress`](Self::sort_host_with_progress).
    pub fn sort_host_pairs_with_progress<T: DeviceData, V: DeviceData>(
        &self,
        keys: &mut [T],
        values: &mut [V],
        order: impl OrderOf<T>,
        mut progress: impl FnMut(f64),
    ) -> Result<()> {
        check(keys.len(), order)?;
        if values.len() != keys.len() {
            return Err(Error::Pairs { keys: keys.len(), values: values.len() });
        }
        let kernels = Kernels {
            sort: &|keys, values| keys.sort_pairs_with(values, order),
            argsort: &|samples, indices| samples.argsort_into(indices, order),
        };
        external::sort(self, (keys, values), kernels, &mut progress)
    }
}

fn check<T>(len: usize, order: impl OrderOf<T>) -> Result<()> {
    expect_stable(order, "sort host memory")?;
    Axis::of(&[len], order.checked_axis()?).map(drop)
}
