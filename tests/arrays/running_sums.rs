//! `cumsum`.

use fastrand::Rng;
use half::bf16;
use ndarray::{ArrayD, Axis};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::gradients::check;
use crate::support::{assert_refused, device, draw, elements, evaluated, integer, upload, vector};

fn running_sums<T: Copy + std::ops::AddAssign>(mut x: ArrayD<T>, axis: usize) -> ArrayD<T> {
    x.accumulate_axis_inplace(Axis(axis), |&before, own| *own += before);
    x
}

pub fn check_shapes(dev: &Device, shapes: &[&[usize]]) {
    let random = &mut Rng::with_seed(1);
    for shape in shapes {
        let host = draw(random, shape, integer);
        for axis in 0..shape.len() {
            assert_eq!(
                evaluated(upload(dev, &host).cumsum(axis)),
                running_sums(host.clone(), axis),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn integers_along_each_axis() {
    let lengths: [&[usize]; 7] = [&[0], &[1], &[63], &[64], &[257], &[513], &[300_001]];
    check_shapes(&device(), &lengths);
    check_shapes(&device(), &[&[3, 0], &[7, 9], &[5, 1027], &[2, 1500, 3], &[5000, 65]]);
}

#[test]
fn sums_of_weights_never_fall_and_are_level_at_a_zero() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(2));
    let weights = Vec::from_iter((0..400_000).map(|i| (i % 2) as f32 * random.f32().powi(8)));
    for columns in [1, 5] {
        let shape = [weights.len() / columns, columns];
        let on = |dev: &Device| dev.upload(&weights)?.reshape(&shape)?.cumsum(0).eval()?.to_vec();
        let (sums, mut exact) = (on(&dev)?, vec![0.0; columns]);
        for (i, (&sum, &weight)) in sums.iter().zip(&weights).enumerate() {
            let before = i.checked_sub(columns).map_or(0.0, |before| sums[before]);
            assert!(
                if weight == 0.0 { sum == before } else { sum >= before },
                "{before} + {weight} is {sum}"
            );
            exact[i % columns] += f64::from(weight);
            assert!((f64::from(sum) - exact[i % columns]).abs() <= 1e-5 * exact[i % columns]);
        }
        assert!(on(&Device::cpu()?)? == sums);
    }

    let sums = vector(&dev, &weights).cumsum(0).eval()?;
    let luck = Array::<f32>::uniform(&dev, &[200_000], 3)?;
    let draws = sums.searchsorted(&(&luck * sums.max()).eval()?, Side::Right)?;
    assert!(draws.to_vec()?.into_iter().all(|drawn| weights[drawn] > 0.0));
    Ok(())
}

#[test]
fn halves_are_added_as_f32_and_special_values_as_in_a_loop() {
    let dev = device();
    assert_eq!(elements(vector(&dev, &[bf16::ONE; 1024]).cumsum(0))[1023], bf16::from_f32(1024.0));
    let sums = elements(vector(&dev, &[-0.0, 1.0, f32::INFINITY, 1.0, f32::NAN, 1.0]).cumsum(0));
    assert_eq!(format!("{sums:?}"), "[-0.0, 1.0, inf, inf, NaN, NaN]");
}

#[test]
fn a_bad_axis_and_an_overflow_are_errors() {
    let x = vector(&device(), &[i64::MAX, 1]);
    assert_refused(x.cumsum(1).eval(), &["axis 1", "rank 1"]);
    if cfg!(debug_assertions) {
        assert_refused(x.cumsum(0).max().item(), &["overflow", file!()]);
    }
}

#[test]
fn the_gradient_is_a_running_sum_from_the_end() {
    check(
        [&[3, 70]],
        |[x]| (x.cumsum(1) * 0.01).sin().cumsum(0).sum(),
        |[x]| running_sums((running_sums(x.clone(), 1) * 0.01).mapv(f64::sin), 0).sum(),
    );
}
