//! Faults that users of other GPU libraries have met, with their right answers.

use half::f16;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{device, elements, vector};

#[test]
fn abs_of_a_vector_and_of_a_matrix() -> Result<()> {
    let dev = device();
    for shape in [&[64][..], &[32, 32]] {
        let x = Array::<f32>::normal(&dev, shape, 1)?;
        let (found, expected) = (x.abs().eval()?, x.to_ndarray()?.mapv(f32::abs));
        assert!(found.to_ndarray()? == expected && x.to_ndarray()? != expected);
    }
    Ok(())
}

#[test]
fn abs_goes_by_the_element_type_and_clears_the_sign_of_zero() {
    let dev = device();
    let half = vector(&dev, &[f16::MIN, f16::NEG_ZERO]);
    let (single, double) = (vector(&dev, &[-0.1f32, -0.0]), vector(&dev, &[-1e300f64, -0.0]));
    let (byte, short) = (vector(&dev, &[-127i8, 5]), vector(&dev, &[-i16::MAX, 5]));
    let (int, long) = (vector(&dev, &[-i32::MAX, 5]), vector(&dev, &[-i64::MAX, 5]));
    let bits = device_fn!(|a: f16, b: f32, c: f64, d: i8, e: i16, f: i32, g: i64| {
        ((a.to_bits(), b.to_bits(), c.to_bits()), (d, e, f, g))
    });
    let all =
        (half.abs(), single.abs(), double.abs(), byte.abs(), short.abs(), int.abs(), long.abs());
    let floats = (f16::MAX.to_bits(), 0.1f32.to_bits(), 1e300f64.to_bits());
    assert_eq!(
        elements(all.map(bits)),
        [(floats, (127, i16::MAX, i32::MAX, i64::MAX)), ((0, 0, 0), (5, 5, 5, 5))]
    );
}

#[test]
fn the_gradient_of_abs_is_zero_at_either_zero() -> Result<()> {
    let x = vector(&device(), &[-2.0f32, -0.0, 0.0, 3.0]);
    let found = (x.abs() + 1.0).sum().grad(&x)?.to_vec()?;
    assert!(found.iter().map(|x| x.to_bits()).eq([-1.0, 0.0, 0.0, 1.0].map(f32::to_bits)));
    Ok(())
}

#[test]
fn another_trait_with_abs_and_min_changes_nothing() {
    trait Unrelated {
        fn abs(&self) -> &'static str {
            "unrelated"
        }
        fn min(&self) -> &'static str {
            "unrelated"
        }
    }
    impl<T> Unrelated for T {}

    let x = vector(&device(), &[-2.0f32, 7.0, -0.5]);
    let capped = x.abs().map(device_fn!(|x: f32| (x - 1.0).abs().min(4.0)));
    assert_eq!(elements(capped.min()), [0.5]);
    assert_eq!(("".abs(), Unrelated::min(&x)), ("unrelated", "unrelated"));
}
