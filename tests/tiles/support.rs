//! Helpers for all of these tests.

use warpsmith::Panic;
use warpsmith::prelude::*;

pub use crate::outcomes::assert_error;
use crate::outcomes::take_panic;

/// The usual device as this card, or the CPU if a GPU cannot be that.
pub fn acting_as(card: Limits) -> Device {
    let dev = Device::auto().unwrap();
    let (own, wanted) = (dev.limits().compute_capability, card.compute_capability);
    // Only sm_90 itself has the warpgroup multiply.
    let can_act = dev.is_gpu() && (own == wanted || own > wanted && card != Limits::H100);
    if can_act { Device::cuda_with(0, card) } else { Device::cpu_with(card) }.unwrap()
}

pub fn hopper() -> Device {
    acting_as(Limits::H100)
}

/// Whole numbers from -3 to 3, whose products and sums every type holds exactly.
pub fn small_numbers(len: usize, seed: u64) -> Vec<i8> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.i8(-3..=3)).collect()
}

/// The product of row-major matrices.
pub fn product(a: &[i8], b: &[i8], [rows, columns, depth]: [usize; 3]) -> Vec<i32> {
    let term = |i: usize, k: usize| {
        i32::from(a[i / columns * depth + k]) * i32::from(b[k * columns + i % columns])
    };
    (0..rows * columns).map(|i| (0..depth).map(|k| term(i, k)).sum()).collect()
}

/// The device has a panic to report with these words, at a line of the caller's file.
#[track_caller]
pub fn expect_panic(dev: &Device, words: &str) -> Panic {
    let panic = take_panic(dev);
    assert!(panic.message.contains(words), "{panic}");
    assert_eq!(panic.location.file, std::panic::Location::caller().file(), "{panic}");
    panic
}
