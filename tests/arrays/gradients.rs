//! Gradients through broadcasts, views and reductions, against finite differences on the host.

use fastrand::Rng;
use half::f16;
use ndarray::{ArrayD, Axis, Zip};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::folds::reduced;
use crate::layouts::{Layout, View};
use crate::support::{array, assert_close, device, draw, fraction, upload, vector};

pub const TOLERANCE: f64 = 1e-6;

/// Central differences, for each element of each array.
pub fn differences<const N: usize>(
    at: &[ArrayD<f64>; N],
    loss: impl Fn(&[ArrayD<f64>; N]) -> f64,
) -> [ArrayD<f64>; N] {
    const STEP: f64 = 1e-6;
    std::array::from_fn(|which| {
        ArrayD::from_shape_fn(at[which].shape(), |index| {
            let [below, above] = [-STEP, STEP].map(|step| {
                let mut moved = at.clone();
                moved[which][&index] += step;
                loss(&moved)
            });
            (above - below) / (2.0 * STEP)
        })
    })
}

#[track_caller]
pub fn check<const N: usize>(
    shapes: [&[usize]; N],
    on_device: impl Fn(&[Array<f64>; N]) -> Expr<f64>,
    on_host: impl Fn(&[ArrayD<f64>; N]) -> f64,
) {
    let (dev, random) = (device(), &mut Rng::with_seed(1));
    let host = shapes.map(|shape| draw(random, shape, fraction));
    let arrays = host.each_ref().map(|host| upload(&dev, host));
    let found = on_device(&arrays).grads(arrays.each_ref()).unwrap();
    for (which, expected) in differences(&host, on_host).iter().enumerate() {
        let found = found[which].to_ndarray().unwrap();
        assert_close(&found, expected, TOLERANCE, &format!("array {which}"));
    }
}

/// The gradient of a weighted sum of a view is the sum of the weights that each element meets.
#[track_caller]
pub fn check_view(dev: &Device, random: &mut Rng, layout: &Layout) {
    let mut count = 0..;
    let indices = ArrayD::from_shape_simple_fn(&layout.stored[..], || count.next().unwrap());
    let seen = layout.on_host(indices.view());
    let (weights, mut expected) = (draw(random, seen.shape(), fraction), vec![0.0; indices.len()]);
    Zip::from(&seen).and(&weights).for_each(|&index: &usize, weight| expected[index] += weight);

    let (x, weights) = (Array::<f64>::zeros(dev, &layout.stored).unwrap(), upload(dev, &weights));
    let found = (layout.on_device(&x) * &weights).sum().grad(&x).unwrap().to_ndarray().unwrap();
    assert_close(&found, &indices.mapv(|index| expected[index]), 1e-12, &format!("{layout:?}"));
}

#[test]
fn stretched_axes_are_summed_over() {
    check(
        [&[3, 1], &[5], &[], &[2, 3, 5]],
        |[a, b, c, d]| (a * b / (c + d)).sum(),
        |[a, b, c, d]| (a * b / (c + d)).sum(),
    );
}

#[test]
fn an_array_and_a_step_may_each_be_used_twice() {
    check(
        [&[3, 3]],
        |[x]| {
            let y = x * x.transpose() + x;
            (&y * &y * x.index_axis(0, 1)).sum()
        },
        |[x]| {
            let y = x * &x.t() + x;
            (&y * &y * x.index_axis(Axis(0), 1)).sum()
        },
    );
}

#[test]
fn each_view() {
    let (dev, random) = (device(), &mut Rng::with_seed(2));
    for _ in 0..10 {
        let layout = Layout::scattered(random, &[3, 5]);
        check_view(&dev, random, &layout);
    }
    let views = vec![View::Insert(1), View::Broadcast(vec![2, 3, 7, 5])];
    check_view(&dev, random, &Layout { stored: vec![3, 5], views });
    let views = vec![View::Slice(0, 2..2, -1)];
    check_view(&dev, random, &Layout { stored: vec![3, 5], views });
}

#[test]
fn choices_pass_it_to_what_was_chosen() {
    check(
        [&[12], &[12]],
        |[x, y]| (x.minimum(y) * 2.0 + x.maximum(y * y) + x.gt(0.5).select(x * y, -y)).sum(),
        |[x, y]| {
            let term = |(&x, &y): (&f64, &f64)| {
                x.min(y) * 2.0 + x.max(y * y) + if x > 0.5 { x * y } else { -y }
            };
            x.iter().zip(y).map(term).sum()
        },
    );
}

#[test]
fn reductions_within_reductions() {
    check(
        [&[3, 5]],
        |[x]| {
            let centred = x - x.along(&[1]).keep_axes().mean();
            ((centred * x).along(&[0]).max() + 1.0).product() * x.min()
        },
        |[x]| {
            let centred = x - x.sum_axis(Axis(1)).insert_axis(Axis(1)) / 5.0;
            let greatest = |segment: &[f64]| segment.iter().copied().fold(f64::MIN, f64::max);
            (reduced(&(centred * x), &[0], greatest) + 1.0).product()
                * x.fold(1.0, |a, &b| b.min(a))
        },
    );
}

#[test]
fn a_product_with_zeros_has_a_gradient() -> Result<()> {
    let x = array(&device(), &[3, 3], &[2.0f64, 3.0, 4.0, 2.0, 0.0, 4.0, 0.0, 3.0, 0.0]);
    let found = x.along(&[1]).product().sum().grad(&x)?;
    assert_eq!(found.to_vec()?, [12.0, 8.0, 6.0, 0.0, 8.0, 0.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn tied_extremes_share_it() -> Result<()> {
    let x = vector(&device(), &[7.0f64, f64::NAN, 7.0, 1.0]);
    assert_eq!(x.max().grad(&x)?.to_vec()?, [0.5, 0.0, 0.5, 0.0]);
    Ok(())
}

#[test]
fn it_goes_to_a_nan_only_if_that_was_chosen() -> Result<()> {
    let dev = device();
    let (x, y) = (vector(&dev, &[f64::NAN, 1.0, 2.0]), vector(&dev, &[1.0, f64::NAN, 2.0]));
    assert_eq!(x.maximum(&y).sum().grad(&x)?.to_vec()?, [1.0, 0.0, 1.0]);
    assert_eq!(x.fmax(&y).sum().grad(&x)?.to_vec()?, [0.0, 1.0, 1.0]);
    Ok(())
}

#[test]
fn what_was_not_chosen_adds_no_nan() -> Result<()> {
    let x = vector(&device(), &[0.0f64, 1.0]);
    let guarded = x.gt(0.0).select(1.0 / &x + &x * x.ln() + 2.5 % &x + &x / &x, 0.0);
    assert_eq!(guarded.sum().grad(&x)?.to_vec()?, [0.0, -2.0]);
    Ok(())
}

#[test]
fn it_passes_between_floats_but_not_through_integers() -> Result<()> {
    let x = vector(&device(), &[1.5, -2.25].map(f16::from_f32));
    let wide = x.cast::<f64>();
    let found = (&wide * &wide + x.cast::<i32>().cast::<f64>()).sum().grad(&x)?;
    assert_eq!(found.to_vec()?, [3.0, -4.5].map(f16::from_f32));
    assert_eq!(x.argmax().cast::<f32>().grad(&x)?.to_vec()?, [f16::ZERO; 2]);
    Ok(())
}

#[test]
fn an_empty_array_has_an_empty_gradient_and_adds_nothing() -> Result<()> {
    let dev = device();
    let (empty, row) = (Array::<f64>::zeros(&dev, &[0, 2])?, vector(&dev, &[1.0f64, 2.0]));
    let [of_empty, of_row] = (&empty * &row).sum().grads([&empty, &row])?;
    assert_eq!((of_empty.shape(), of_row.to_vec()?), (&[0, 2][..], vec![0.0; 2]));
    Ok(())
}
