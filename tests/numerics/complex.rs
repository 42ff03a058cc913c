//! `Complex`, against the real crate.

use warpsmith::Result;
use warpsmith::num_complex::{Complex, Complex32, Complex64, c32, c64};
use warpsmith::prelude::*;

use crate::device;
use crate::table::{check_exact, check_near, moderate, with_edges};

type Case<T> = (Complex<T>, Complex<T>, T);

table!(Exact for Case<f32>, Case<f64>; {
    |(z, w, s)|
    [z + w, z - w, z * w, z / w, z % w, -z, -&z];
    [z + s, z - s, z * s, z / s, z % s];
    [s + z, s - z, s * z, s / z, s % z];
    [&z + w, z * &w, &z / &s, &s - &z];
    { let mut x = z; x *= w; x /= &z; x += s; x -= w; x %= w; x.im = -x.im; x };
    [Complex::new(s, z.re), Complex::i(), Complex::I, Complex::default(), Complex::from(s), z.clone()];
    (c32(1u8, 2), c64(s, z.im), z == w, { let Complex { re, im } = z; re - im });
    [[z, w].iter().sum::<Complex<_>>(), [z, w].into_iter().product()];
    [z.conj(), z.inv(), z.scale(s), z.unscale(s)];
    ([z.norm_sqr(), z.l1_norm()], [z.is_nan(), z.is_infinite(), z.is_finite(), z.is_normal()]);
    ([0, 1, 2, 5, 12].map(|n| z.powu(n)), [-3, 0, 6, i32::MIN].map(|n| z.powi(n)));
});

table!(Near for Case<f32>, Case<f64>; {
    |(z, w, s)|
    (z.norm(), z.arg(), z.to_polar(), [Complex::cis(s), Complex::from_polar(z.re, s)]);
    [z.finv(), z.fdiv(w)];
    [z.exp(), z.exp2(), z.expf(s.abs())];
    [z.ln(), z.log(s.abs() + 2.0), z.log2(), z.log10()];
    [z.sqrt(), z.cbrt()];
    [z.powf(s), z.powc(w)];
    [z.sin(), z.cos(), z.sinh(), z.cosh()];
    // Near a pole, a small error is magnified.
    [(z / 3.0).tan(), (z / 3.0).tanh()];
    [z.asin(), z.acos(), z.atan(), z.asinh(), z.acosh(), z.atanh()];
});

/// Checks both tables. The functions also get the axes, their branch points and what is not finite.
macro_rules! check {
    ($T:ident, $error:expr) => {{
        let case = |next: &mut dyn FnMut() -> f32| {
            let mut part = || next() as $T;
            (Complex::new(part(), part()), Complex::new(part(), part()), part())
        };
        check_exact(Exact, &with_edges(case));
        let parts = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, $T::INFINITY, $T::NEG_INFINITY, $T::NAN];
        let special = itertools::iproduct!(parts, parts, [0.0, 0.5]);
        let special = special.map(|(re, im, s)| (Complex::new(re, im), Complex::from(s), s));
        check_near(Near, &Vec::from_iter(special.chain(moderate(case))), $error);
    }};
}

#[test]
fn of_f32() {
    check!(f32, 1e-5);
}

#[test]
fn of_f64() {
    check!(f64, 1e-13);
}

#[test]
fn in_generic_code_and_buffers() -> Result<()> {
    #[kernel]
    fn iterate<T: Num + num_traits::Num>(z: &mut [Complex<T>], c: Complex<T>) {
        let z = &mut z[thread::global_id()];
        *z = *z * *z + c.scale(T::ONE + T::ONE);
    }
    let dev = device();
    let mut singles = dev.upload(&[Complex32::I, c32(1.0, 2.0)])?;
    iterate(&mut singles, Complex::ONE).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(singles.to_vec()?, [c32(1.0, 0.0), c32(-1.0, 4.0)]);
    let mut doubles = dev.zeros::<Complex64>(1)?;
    iterate(&mut doubles, Complex::I).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(doubles.to_vec()?, [c64(0, 2)]);
    Ok(())
}
