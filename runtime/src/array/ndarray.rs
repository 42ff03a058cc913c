//! Copies to and from the arrays of the `ndarray` crate.

use ndarray::{ArrayBase, ArrayD, Data, Dimension};

use crate::prelude::*;
use crate::{Error, Result, Storage};

/// # With the `ndarray` feature
impl<T: DeviceData> Array<T> {
    /// Uploads an array or view, whatever its strides.
    ///
    /// # Errors
    ///
    /// If the device is out of memory.
    pub fn from_ndarray<S: Data<Elem = T>, D: Dimension>(
        dev: &Device,
        array: &ArrayBase<S, D>,
    ) -> Result<Self> {
        let elements = match array.as_slice() {
            Some(elements) => dev.upload(elements),
            None => dev.upload(&Vec::from_iter(array.iter().copied())),
        };
        elements?.reshape(array.shape())
    }
}

/// # With the `ndarray` feature
impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    /// Waits for the device, and downloads the array.
    ///
    /// # Errors
    ///
    /// Those of [`Slice::to_vec`], and if `ndarray` cannot have the shape.
    pub fn to_ndarray(&self) -> Result<ArrayD<T>> {
        ArrayD::from_shape_vec(self.shape(), self.to_vec()?).map_err(|error| Error::Array {
            problem: format!("`ndarray` cannot have the shape {:?}: {error}", self.shape),
        })
    }
}
