//! Inputs of any key type, and the order that a sort must give them.

use std::any::type_name;
use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::{Pod, bytes_of};
use warpsmith::SortKey;
use warpsmith::prelude::*;

use crate::distributions::{Distribution, Format};

pub trait Key: SortKey + Pod + PartialOrd + Debug {}
impl<T: SortKey + Pod + PartialOrd + Debug> Key for T {}

pub fn draw<T: Key>(distribution: Distribution, len: usize) -> Vec<T> {
    let key = |i| {
        let bits = distribution.draw(Format::of::<T>(), len as u32, i, len as u64);
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
    };
    (0..len as u64).map(key).collect()
}

fn bits<T: Key>(key: &T) -> u64 {
    let mut bytes = [0; 8];
    bytes[..size_of::<T>()].copy_from_slice(bytes_of(key));
    u64::from_le_bytes(bytes)
}

fn is_nan<T: Key>(key: &T) -> bool {
    key.partial_cmp(key).is_none()
}

/// By value, with -0.0 before +0.0, and then the NaNs in the order of their bits.
fn order<T: Key>(a: &T, b: &T) -> Ordering {
    match a.partial_cmp(b) {
        Some(by_value) => by_value.then(bits(b).cmp(&bits(a))),
        None => (is_nan(a), bits(a)).cmp(&(is_nan(b), bits(b))),
    }
}

/// Compares bit for bit. The order among NaNs is unspecified, so theirs is made the same first.
#[track_caller]
pub fn assert_sorted<T: Key>(mut got: Vec<T>, input: &[T], what: impl Debug) {
    let mut expected = input.to_vec();
    expected.sort_unstable_by(order);
    assert_eq!(got.len(), expected.len());
    got[expected.partition_point(|key| !is_nan(key))..].sort_unstable_by(order);
    if let Some(at) = (0..got.len()).find(|&i| bits(&got[i]) != bits(&expected[i])) {
        let (len, key_type) = (got.len(), type_name::<T>());
        panic!("{what:?}, {len} {key_type} keys: [{at}] is {:?}, not {:?}", got[at], expected[at]);
    }
}

#[track_caller]
pub fn check_keys<T: Key>(dev: &Device, keys: &[T], what: impl Debug) {
    let mut buffer = dev.upload(keys).unwrap();
    buffer.sort().unwrap();
    assert_sorted(buffer.to_vec().unwrap(), keys, what);
}

#[track_caller]
pub fn check<T: Key>(dev: &Device, distribution: Distribution, len: usize) {
    check_keys(dev, &draw::<T>(distribution, len), distribution);
}
