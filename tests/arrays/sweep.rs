//! Random shapes, views and axes, nearly all of which need kernels of their own.

use fastrand::Rng;
use half::f16;

use crate::folds::{check_extremes, check_sum};
use crate::gradients::check_view;
use crate::layouts::{self, Layout};
use crate::support::{device, evaluated, integer};

/// Gives each case a shape of rank 0 to 7, a layout and some axes.
fn sweep(
    cases: u64,
    least_extent: usize,
    check: impl Fn(&mut Rng, &[usize], &Layout, &[usize]) + Sync,
) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let case = |seed: u64| {
        let random = &mut Rng::with_seed(seed);
        let least = if seed.is_multiple_of(3) { least_extent } else { 1 };
        let shape = layouts::shape(random, seed as usize % 8, least);
        let axes = Vec::from_iter((0..shape.len()).filter(|_| random.bool()));
        let layout = Layout::random(random, &shape);
        check(random, &shape, &layout, &axes);
    };
    std::thread::scope(|scope| {
        for first in 0..threads as u64 {
            let case = &case;
            scope.spawn(move || (first..cases).step_by(threads).for_each(case));
        }
    });
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn expressions() {
    let dev = device();
    sweep(160, 0, |random, shape, layout, _| {
        let other = Layout::random(random, shape);
        let ((x, host_x), (y, host_y)) =
            (layout.draw(&dev, random, integer), other.draw(&dev, random, integer));
        let found = evaluated(layout.on_device(&x) * 3 - other.on_device(&y));
        assert_eq!(found, host_x * 3 - host_y, "{layout:?} and {other:?}");
    });
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn sums() {
    let dev = device();
    sweep(160, 0, |random, _, layout, axes| check_sum(&dev, random, layout, axes));
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn extremes() {
    let dev = device();
    sweep(40, 1, |random, _, layout, axes| {
        if random.bool() {
            let (x, host) = layout.draw(&dev, random, |random| random.i8(..));
            check_extremes(&layout.on_device(&x), &host, axes);
        } else {
            let (x, host) = layout.draw(&dev, random, |random| f16::from(random.i8(..)));
            check_extremes(&layout.on_device(&x), &host, axes);
        }
    });
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn gradients() {
    let dev = device();
    sweep(160, 0, |random, _, layout, _| check_view(&dev, random, layout));
}
