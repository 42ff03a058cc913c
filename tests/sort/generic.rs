//! Sorts in code that knows of its elements only that they are data and `Ord`.

use std::cmp::{Ordering, Reverse};
use std::fmt::Debug;

use warpsmith::Result;
use warpsmith::prelude::*;

fn check<T: DeviceData + Ord + Debug>(make: impl FnMut() -> T) -> Result<()> {
    let (dev, keys) = (Device::auto()?, Vec::from_iter(std::iter::repeat_with(make).take(5_000)));
    let mut places = Vec::from_iter(0..keys.len());
    places.sort_by_key(|&i| keys[i]);
    let sorted = Vec::from_iter(places.iter().map(|&i| keys[i]));

    let mut on_device = dev.upload(&keys)?;
    assert!(!on_device.is_sorted()?);
    assert_eq!(on_device.argsort()?.to_vec()?, places);
    on_device.sort()?;
    assert_eq!(on_device.to_vec()?, sorted);
    let found = on_device.searchsorted(&dev.upload(&keys[..1])?, Side::Left)?;
    assert_eq!(found.to_vec()?, [sorted.partition_point(|key| *key < keys[0])]);

    on_device.sort_with(Order::descending().by_ord())?;
    assert!(on_device.to_vec()?.iter().eq(sorted.iter().rev()));
    Ok(())
}

#[test]
fn numbers_sort_by_a_bound_on_ord() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    check(|| random.i32(-900..900))?;
    check(|| random.u64(..))
}

/// Ordered by its last digit alone, so that ties show whether a sort is stable.
#[derive(Clone, Copy, Debug, DeviceType)]
struct Digit(u32);

#[device]
impl Ord for Digit {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 % 10).cmp(&(other.0 % 10))
    }
}

#[device]
impl PartialOrd for Digit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
impl PartialEq for Digit {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Digit {}

#[test]
fn other_data_sorts_by_its_own_ord() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    check(|| (random.bool().then_some(Reverse(7u8)), Digit(random.u32(..))))
}

#[test]
fn an_array_still_sorts_along_its_last_axis() -> Result<()> {
    fn sorted_rows<T: DeviceData + Ord>(items: &[T]) -> Result<Vec<T>> {
        let mut array = Device::auto()?.upload(items)?.reshape(&[2, 3])?;
        array.sort()?;
        assert!(array.is_sorted()?);
        array.to_vec()
    }
    assert_eq!(sorted_rows(&[6, 1, 5, 3, 4, 2])?, [1, 5, 6, 2, 3, 4]);
    Ok(())
}
