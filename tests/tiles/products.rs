//! `matmul` against sums in `f64`, over random shapes and views.

use std::iter::zip;

use ndarray::{ArrayD, Axis, IxDyn, Slice as Part};
use warpsmith::Result;
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;

use crate::support::{acting_as, assert_error, hopper};

/// A view of random numbers, and the same on the host.
struct Side<T> {
    stored: Array<T>,
    is_transposed: bool,
    /// For each axis, what the view leaves out at its start, and its step.
    cuts: Vec<(usize, isize)>,
    expected: ArrayD<f64>,
}

impl<T: Float> Side<T> {
    fn draw(
        dev: &Device,
        rng: &mut fastrand::Rng,
        shape: &[usize],
        is_transposed: bool,
    ) -> Result<Self> {
        let (rank, is_plain) = (shape.len(), rng.u8(..3) > 0);
        let cut = |rng: &mut fastrand::Rng| {
            if is_plain {
                (0, 1)
            } else {
                ([0, 0, 1, 8][rng.usize(..4)], [1, 1, 1, 2, -1][rng.usize(..5)])
            }
        };
        let cuts: Vec<(usize, isize)> = shape.iter().map(|_| cut(rng)).collect();
        let mut whole = Vec::from_iter(
            zip(shape, &cuts).map(|(extent, (start, step))| start + extent * step.unsigned_abs()),
        );
        let is_transposed = is_transposed && rank > 1;
        if is_transposed {
            whole.swap(rank - 2, rank - 1);
        }
        let values = Vec::from_iter(
            (0..whole.iter().product()).map(|_| T::cast_from(rng.f64() * 2.0 - 1.0)),
        );
        let mut expected =
            ArrayD::from_shape_vec(IxDyn(&whole), values.iter().map(|x| x.cast()).collect())
                .unwrap();
        if is_transposed {
            expected.swap_axes(rank - 2, rank - 1);
        }
        for (axis, &(start, step)) in cuts.iter().enumerate() {
            expected.slice_axis_inplace(Axis(axis), Part::new(start as isize, None, step));
        }
        Ok(Self { stored: dev.upload(&values)?.reshape(&whole)?, is_transposed, cuts, expected })
    }

    fn view(&self) -> Expr<'_, T> {
        let mut axes = Vec::from_iter(0..self.cuts.len());
        if self.is_transposed {
            axes.swap(self.cuts.len() - 2, self.cuts.len() - 1);
        }
        let cuts = self.cuts.iter().enumerate();
        cuts.fold(self.stored.permute(&axes), |view, (axis, &(start, step))| {
            view.slice_axis(axis, start.., step)
        })
    }
}

/// Each element of the product, and the sum of its terms' sizes.
fn reference(
    a: &ArrayD<f64>,
    b: &ArrayD<f64>,
    batch: &[usize],
    [m, n, k]: [usize; 3],
) -> impl Fn(usize) -> (f64, f64) {
    let flat = |side: &ArrayD<f64>, last: [usize; 2]| {
        Vec::from_iter(side.broadcast([batch, &last].concat()).unwrap().iter().copied())
    };
    let (a, b) = (flat(a, [m, k]), flat(b, [k, n]));
    move |i: usize| {
        let (row, column) = (&a[i / n * k..][..k], &b[i / (m * n) * k * n..][..k * n]);
        let (mut sum, mut size) = (0.0, 0.0);
        for j in 0..k {
            let term = row[j] * column[j * n + i % n];
            (sum, size) = (sum + term, size + term.abs());
        }
        (sum, size)
    }
}

/// How a product is made, and the relative errors that its terms and its result can have.
struct Kind<T> {
    multiply: for<'a> fn(Expr<'a, T>, Expr<'a, T>) -> Expr<'a, T>,
    errors: [f64; 2],
}

fn plain<T: Float>() -> Kind<T> {
    let unit = T::EPSILON.cast::<f64>();
    Kind {
        multiply: |a, b| a.matmul(b),
        errors: [16.0 * unit.min(f32::EPSILON.into()), unit / 2.0],
    }
}

const TF32: Kind<f32> = Kind { multiply: |a, b| a.matmul_tf32(b), errors: [1.0 / 1024.0, 0.0] };

fn check<T: Float>(
    dev: &Device,
    kind: &Kind<T>,
    seed: u64,
    batches: [&[usize]; 3],
    shape @ [m, n, k]: [usize; 3],
) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let a = Side::<T>::draw(dev, &mut rng, &[batches[0], &[m, k]].concat(), seed % 2 == 1)?;
    let b = Side::<T>::draw(dev, &mut rng, &[batches[1], &[k, n]].concat(), seed / 2 % 2 == 1)?;
    let found = (kind.multiply)(a.view(), b.view()).eval()?;
    assert_eq!(found.shape(), [batches[2], &[m, n]].concat());
    let expected = reference(&a.expected, &b.expected, batches[2], shape);
    // The host is too slow for all the elements of a large product.
    let stride = if found.len() > 1 << 21 { 37 } else { 1 };
    for (i, found) in found.to_vec()?.into_iter().enumerate().step_by(stride) {
        let (sum, size) = expected(i);
        // The least `f16`s are this far apart.
        let bound = kind.errors[0] * size
            + kind.errors[1] * sum.abs()
            + if size_of::<T>() == 2 { 6e-8 } else { 0.0 };
        assert!(
            (found.cast::<f64>() - sum).abs() <= bound,
            "element {i} of {batches:?} {shape:?}, seed {seed}: {found} for {sum}"
        );
    }
    Ok(())
}

/// The left side's, the right side's and the product's.
const BATCHES: [[&[usize]; 3]; 6] = [
    [&[], &[], &[]],
    [&[], &[], &[]],
    [&[3], &[], &[3]],
    [&[1], &[2], &[2]],
    [&[2, 1], &[1, 2], &[2, 2]],
    [&[2], &[2], &[2]],
];

/// A GPU gets more cases, and larger ones.
fn sweep<T: Float>(dev: &Device, kind: &Kind<T>, cases_on_cpu: u64) -> Result<()> {
    let (cases, most) = if dev.is_gpu() { (60, 300) } else { (cases_on_cpu, 100) };
    for seed in 0..cases {
        let mut rng = fastrand::Rng::with_seed(1000 + seed);
        let unit = [1, 8][rng.usize(..2)];
        let shape = [(); 3].map(|()| {
            if rng.u8(..8) == 0 {
                rng.usize(1..4)
            } else {
                rng.usize(1..most).next_multiple_of(unit)
            }
        });
        check(dev, kind, seed, BATCHES[rng.usize(..BATCHES.len())], shape)?;
    }
    Ok(())
}

macro_rules! sweeps {
    ($($name:ident: $card:ident, $kind:expr, $cases:literal;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            sweep(&acting_as(Limits::$card), &$kind, $cases)
        }
    )*};
}
sweeps! {
    of_bf16: H100, plain::<bf16>(), 12;
    of_f16: H100, plain::<f16>(), 2;
    of_f32: H100, plain::<f32>(), 16;
    of_f64: H100, plain::<f64>(), 3;
    of_tf32: H100, TF32, 3;
    of_bf16_on_other_cards: A100, plain::<bf16>(), 4;
    of_f16_on_other_cards: RTX_5090, plain::<f16>(), 1;
    of_tf32_on_other_cards: A100, TF32, 2;
    of_f16_on_the_oldest_card: T4, plain::<f16>(), 4;
}

/// Enough tiles for the largest, and for several jobs in each block.
#[test]
fn of_large_tiles() -> Result<()> {
    let mut few = Limits::H100;
    few.multiprocessors = 1;
    let (dev, times) = if hopper().is_gpu() { (hopper(), 11) } else { (Device::cpu_with(few)?, 1) };
    let none = [&[][..]; 3];
    // Each width of tile, with two jobs for a block. The seed chooses the layouts.
    for (seed, columns) in [(2, 248), (0, 184), (3, 127)] {
        check(&dev, &plain::<bf16>(), seed, none, [250 * times, columns * times, 72])?;
    }
    // More jobs for a block than a warp has lanes.
    check(&dev, &plain::<bf16>(), 0, [&[40 * times * times]; 3], [12, 16, 8])?;
    check(&dev, &plain::<f32>(), 1, none, [200 * times, 190 * times, 37])?;
    check(&dev, &plain::<f32>(), 2, none, [200 * times, 100 * times, 21])?;
    check(&dev, &plain::<f64>(), 2, none, [200 * times, 190 * times, 20])
}

#[test]
fn of_great_depth_and_of_many_axes() -> Result<()> {
    let (dev, none) = (hopper(), [&[][..]; 3]);
    check(&dev, &plain::<bf16>(), 2, none, [20, 24, 1100])?;
    check(&dev, &plain::<f32>(), 3, none, [20, 21, 1100])?;
    check(&dev, &plain::<f32>(), 0, none, [1, 2, 50_000])?;
    for seed in 0..4 {
        check(&dev, &plain::<f32>(), seed, [&[2, 1, 2, 1, 2], &[2, 1, 2, 1], &[2; 5]], [3, 2, 5])?;
        check(&dev, &plain::<f32>(), seed, [&[40, 5], &[], &[40, 5]], [1, 9, 7])?;
    }
    Ok(())
}

#[test]
fn vectors_and_empty_sides_are_as_in_numpy() -> Result<()> {
    let dev = Device::auto()?;
    let (v, m) = (
        Array::arange(&dev, 1.0f32, 4.0, 1.0)?,
        Array::arange(&dev, 0.0f32, 9.0, 1.0)?.reshape(&[3, 3])?,
    );
    let result = |product: Expr<f32>| {
        Ok::<_, warpsmith::Error>((product.shape()?.to_vec(), product.eval()?.to_vec()?))
    };
    assert_eq!(result(v.matmul(&v))?, (vec![], vec![14.0]));
    assert_eq!(result(m.matmul(&v))?, (vec![3], vec![8.0, 26.0, 44.0]));
    assert_eq!(result(v.matmul(m.insert_axis(0)))?, (vec![1, 3], vec![24.0, 30.0, 36.0]));
    let none = m.slice_axis(1, ..0, 1);
    assert_eq!(result(none.matmul(none.transpose()) + 1.0)?, (vec![3, 3], vec![1.0; 9]));
    assert_eq!(result(none.transpose().matmul(&m))?, (vec![0, 3], vec![]));
    Ok(())
}

#[test]
fn shapes_that_do_not_fit_are_both_shown() -> Result<()> {
    let dev = Device::auto()?;
    let refusal = |a: &[usize], b: &[usize]| {
        Array::<f32>::zeros(&dev, a)?.matmul(&Array::zeros(&dev, b)?).eval()
    };
    assert_error(refusal(&[2, 3], &[4, 5]), &["[2, 3] and [4, 5]", "3 columns", "4 rows"]);
    assert_error(refusal(&[2, 1, 3], &[4, 3, 1]), &["[2, 1, 3] and [4, 3, 1]", "broadcast"]);
    assert_error(refusal(&[], &[3]), &["[] and [3]", "scalar"]);
    Ok(())
}

#[test]
fn the_steps_after_a_product_need_no_memory_and_change_no_bits() -> Result<()> {
    let dev = hopper();
    let draw =
        |shape: &[usize], seed| Array::<f32>::normal(&dev, shape, seed)?.cast::<bf16>().eval();
    let (x, w, bias, scale) =
        (draw(&[2, 40, 64], 1)?, draw(&[64, 72], 2)?, draw(&[72], 3)?, draw(&[2, 40, 1], 4)?);
    let stored = x.matmul(&w).eval()?;
    let after = |product: Expr<bf16>| {
        ((&product + &bias).maximum(bf16::ZERO) * &scale + product).cast::<f32>().eval()
    };
    let expected = after((&stored).into())?.to_vec()?;
    dev.set_memory_limit(dev.memory_in_use() + 4 * stored.len() + 1024);
    assert_eq!(after(x.matmul(&w))?.to_vec()?, expected);
    let mut target = Array::zeros(&dev, &[2, 40, 72])?;
    target.assign(x.matmul(&w).cast::<f32>())?;
    assert_eq!(target.to_vec()?, Vec::from_iter(stored.to_vec()?.into_iter().map(f32::from)));
    Ok(())
}

#[test]
fn a_product_is_right_wherever_it_is_used() -> Result<()> {
    let dev = Device::auto()?;
    let x = (&Array::arange(&dev, 0.0f32, 25.0, 1.0)?.reshape(&[5, 5])? % 4.0).eval()?;
    let stored = x.matmul(&x).eval()?;
    let uses: [for<'a> fn(Expr<'a, f32>) -> Expr<'a, f32>; 5] = [
        |p| &p - p.transpose(),
        |p| &p / p.sum(),
        |p| (&p - 3.0).matmul(&p),
        |p| (p - 9.0).abs().reshape(&[25]).cumsum(0),
        |p| p.gt(10.0).cast(),
    ];
    for after in uses {
        assert_eq!(
            after(x.matmul(&x)).eval()?.to_vec()?,
            after((&stored).into()).eval()?.to_vec()?
        );
    }
    let mut y = x.clone();
    y.update(|y| y.matmul(&y))?;
    assert_eq!(y.to_vec()?, stored.to_vec()?);
    y.view_mut().transpose().assign(x.matmul(&x))?;
    assert_eq!(y.to_vec()?, stored.transpose().eval()?.to_vec()?);
    // A step is given only the product's own elements, and never what pads a tile.
    let checked = x.matmul(&x).map(device_fn!(|p: f32| -> f32 {
        assert!(p > 0.0);
        p
    }));
    assert_eq!(checked.eval()?.to_vec()?, stored.to_vec()?);
    Ok(())
}
