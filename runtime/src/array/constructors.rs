//! Arrays whose elements follow from their indices.

#![expect(clippy::missing_errors_doc, reason = "each `impl` gives the errors of all its methods")]

use super::graph::node::element_count;
use super::numbers::is_float;
use crate::host::memory::lineage::{Lineage, captured_arrays};
use crate::mixing::mix;
use crate::prelude::*;
use crate::sort::common::moves::tabulate;
use crate::{Error, Result, Zeroable};

/// # Making arrays
///
/// # Errors
///
/// If the device has no room for the shape.
impl<T: DeviceData> Array<T> {
    /// An array in which each element is its type's [zero](Zeroable).
    pub fn zeros(dev: &Device, shape: &[usize]) -> Result<Self>
    where
        T: Zeroable,
    {
        dev.zeros(len_of(shape)?)?.reshape(shape)
    }

    /// An array in which each element is `value`.
    pub fn full(dev: &Device, shape: &[usize], value: T) -> Result<Self> {
        Self::from_fn(dev, shape, device_fn!(move |_: usize| -> T { value }))
    }

    /// An array in which each element is a function of its row-major index.
    pub fn from_fn(
        dev: &Device,
        shape: &[usize],
        element: impl DeviceFn<fn(usize) -> T>,
    ) -> Result<Self> {
        let _one_call = dev.transaction();
        let mut elements = dev.uninit(len_of(shape)?)?;
        tabulate(&mut elements, element)?;
        Ok(elements.reshape(shape)?.with_lineage(Lineage::new(captured_arrays(&element))))
    }

    /// `start`, `start + step` and so on, for as long as they are short of `end`. Floats are computed
    /// in `f64` and rounded, and one that rounds to `end` is left out. A step of zero, and a float that
    /// is not finite, are errors.
    pub fn arange(dev: &Device, start: T, end: T, step: T) -> Result<Self>
    where
        T: Num,
    {
        let [from, to, by] = [start, end, step].map(|number| number.cast::<f64>());
        if by == 0.0 || ![from, to, by].iter().all(|number| number.is_finite()) {
            let problem = format!("cannot count from {start} to {end} in steps of {step}");
            return Err(Error::Array { problem });
        }
        if const { is_float::<T>() } {
            // Halved, the distance between any two numbers is finite.
            let scale = if (to - from).is_finite() { 1.0 } else { 2.0 };
            let [from, to, by] = [from, to, by].map(|number| number / scale);
            let is_short = |i: usize| {
                let element: T = counted(from, by, scale, i);
                if step > T::ZERO { element < end } else { element > end }
            };
            let len = partition_point((((to - from) / by).ceil() as usize).max(1), is_short);
            let element = device_fn!(move |i: usize| -> T { counted(from, by, scale, i) });
            return Self::from_fn(dev, &[len], element);
        }
        // Differences of any integers are exact when they wrap at 128 bits.
        let [from, to, by] = [start, end, step].map(|number| number.cast::<u128>());
        let len = match step > T::ZERO {
            true if start < end => to.wrapping_sub(from).div_ceil(by),
            false if start > end => from.wrapping_sub(to).div_ceil(by.wrapping_neg()),
            _ => 0,
        };
        let element = device_fn!(move |i: usize| -> T {
            T::cast_from(from.wrapping_add(by.wrapping_mul(i as u128)))
        });
        Self::from_fn(dev, &[usize::try_from(len).unwrap_or(usize::MAX)], element)
    }
}

/// # Random arrays
///
/// Each element depends only on the seed and its row-major index. The generator is SplitMix64, which is
/// not for secrets.
///
/// # Errors
///
/// If the device has no room for the shape.
impl<T: Float> Array<T> {
    /// Numbers spread evenly over `0..1`, with the same bits on every device.
    pub fn uniform(dev: &Device, shape: &[usize], seed: u64) -> Result<Self> {
        let (stream, spacing) = (stream_of(seed), T::EPSILON.cast::<f64>() / 2.0);
        let unused_bits = 64 - (spacing.recip() as u64).ilog2();
        let element = device_fn!(move |i: usize| -> T {
            T::cast_from((mix(stream.wrapping_add(i as u64)) >> unused_bits) as f64 * spacing)
        });
        Self::from_fn(dev, shape, element)
    }

    /// Numbers of the standard normal distribution. Devices agree on them to within rounding.
    pub fn normal(dev: &Device, shape: &[usize], seed: u64) -> Result<Self> {
        // Another stream than the uniform numbers of this seed, so that the two are independent.
        let stream = mix(!stream_of(seed));
        let element = device_fn!(move |i: usize| -> T {
            let unit = |draw: u64| {
                ((mix(stream.wrapping_add(2 * i as u64 + draw)) >> 12) as f64 + 0.5) * f64::EPSILON
            };
            T::cast_from((-2.0 * unit(0).ln()).sqrt() * (std::f64::consts::TAU * unit(1)).cos())
        });
        Self::from_fn(dev, shape, element)
    }
}

#[device]
fn counted<T: Num>(start: f64, step: f64, scale: f64, index: usize) -> T {
    T::cast_from((start + index as f64 * step) * scale)
}

/// The first index below `len` that fails a test which all later ones fail too, or else `len`.
fn partition_point(len: usize, test: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low.midpoint(high);
        if test(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

/// `mix(0)` is 0, and the common seed 0 must not give an exact zero as its first number.
fn stream_of(seed: u64) -> u64 {
    mix(seed ^ 0x5555_5555_5555_5555)
}

fn len_of(shape: &[usize]) -> Result<usize> {
    element_count(shape).ok_or_else(|| Error::uncountable(shape))
}
