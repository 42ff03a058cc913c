//! `erf`, `erfc`, `gamma`, `ln_gamma` and `rsqrt`.

use std::f64::consts::PI;

use half::f16;
use warpsmith::Result;
use warpsmith::num::{self, erf};
use warpsmith::prelude::*;

use crate::device;

#[device]
fn each<T: Float>(x: T) -> [T; 5] {
    [erf(x), num::erfc(x), num::gamma(x), num::ln_gamma(x), num::rsqrt(x)]
}

#[test]
fn the_host_has_the_known_values() {
    let known = [
        (erf(1.0), 0.842_700_792_949_714_9),
        (num::erfc(10.0), 2.088_487_583_762_545e-45),
        (num::gamma(6.0), 120.0),
        (num::gamma(-0.5), -2.0 * PI.sqrt()),
        (num::ln_gamma(-0.5), (2.0 * PI.sqrt()).ln()),
        (num::ln_gamma(1001.0), (1..=1000).map(|n| f64::from(n).ln()).sum()),
        (num::rsqrt(16.0), 0.25),
    ];
    for (found, expected) in known {
        assert!((found / expected - 1.0).abs() < 1e-14, "{found} is not {expected}");
    }
    assert_eq!(each(4f32)[2..], [6.0, 6f32.ln(), 0.5]);
}

/// `distances` are in units in the last place, and are those of docs/numerics.md.
fn check<T: Float>(distances: [u32; 5]) -> Result<()> {
    #[kernel]
    fn apply<T: Float>(x: &[T], out: &mut [[T; 5]]) {
        if let Some(&x) = x.get(thread::global_id()) {
            out[thread::global_id()] = each(x);
        }
    }
    let mut rng = Philox::new(4, 0);
    let edges = [0.0, -0.0, 1.0, 2.0, -1.0, -30.0, 1e-30, 200.0, f64::INFINITY, f64::NAN];
    let random = (0..2000).map(|i| rng.range(-2.0..if i % 2 == 0 { 2.0 } else { 25.0 }));
    let x = Vec::from_iter(edges.into_iter().chain(random).map(T::cast_from));
    let dev = device();
    let mut out = dev.zeros(x.len())?;
    apply(&dev.upload(&x)?, &mut out).launch(&dev, Grid::each())?;
    for (&x, found) in x.iter().zip(out.to_vec()?) {
        for (host, kernel, distance) in itertools::izip!(each(x), found, distances) {
            let bits = |y: T| num::NumMethods::cast::<u64>(y.to_bits());
            let is_near = bits(host).abs_diff(bits(kernel)) <= distance.into();
            assert!(
                is_near || (host.is_nan() && kernel.is_nan()),
                "of {x}: {:?}, but {found:?} in a kernel",
                each(x)
            );
        }
    }
    Ok(())
}

#[test]
fn a_kernel_is_within_cudas_error() -> Result<()> {
    check::<f16>([1; 5])?;
    check::<f32>([3, 5, 6, 7, 3])?;
    check::<f64>([3, 10, 20, 8, 3])
}
