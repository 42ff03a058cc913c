//! The value and the derivative of each maths function, in expressions and with `Dual`.

use fastrand::Rng;
use half::f16;
use ndarray::{ArrayD, Zip};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::gradients::{TOLERANCE, differences};
use crate::support::{assert_close, device, draw, elements, evaluated, fraction, upload, vector};

type Host = fn(f64, f64) -> f64;

/// Each function, of expressions and of numbers.
macro_rules! functions {
    ($x:ident, $y:ident; $($unary:ident)*; $($other:expr),*) => {
        [
            $((stringify!($unary), $x.$unary(), (|x, _| x.$unary()) as Host),)*
            $((stringify!($other), $other, (|$x, $y| { let _ = $y; $other }) as Host),)*
        ]
    };
}

/// A weight picks each function in turn out of their sum, so that they all share two kernels.
#[test]
#[ignore = "slow in NVRTC; tests/slow runs it without"]
fn each_function_has_the_hosts_value_and_the_right_derivative() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(1));
    let host = [(); 2].map(|()| draw(random, &[8], fraction));
    let [x, y] = &host.each_ref().map(|host| upload(&dev, host));
    let functions = functions!(x, y;
        recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh
        asinh atanh;
        (x + 1.0).acosh(), (x * 7.0 - 3.0).floor(), (x * 7.0 - 3.0).ceil(), (x * 7.0 - 3.0).round(),
        (x * 7.0 - 3.0).trunc(), x.powi(-3), x.powf(y), x.atan2(y), x.hypot(y), (x - y).abs(),
        x + y, x - y, x * y, x / y, x * 5.0 % y, -x
    );
    for (name, _, function) in &functions {
        let weighted = functions.iter().map(|(other, term, _)| term * f64::from(other == name));
        let picked = weighted.reduce(|sum, term| sum + term).unwrap();
        let values =
            |[x, y]: &[ArrayD<f64>; 2]| Zip::from(x).and(y).map_collect(|&x, &y| function(x, y));
        assert_close(&evaluated(picked.clone()), &values(&host), 1e-14, name);
        let expected = differences(&host, |host| values(host).sum());
        for (found, expected) in picked.sum().grads([x, y])?.iter().zip(&expected) {
            assert_close(&found.to_ndarray()?, expected, TOLERANCE, name);
        }
    }
    Ok(())
}

#[test]
fn a_function_goes_by_the_element_type() {
    let dev = device();
    let (half, single) = (vector(&dev, &[f16::from_f32(2.0)]), vector(&dev, &[2.0f32]));
    let roots = (half.sqrt(), single.sqrt()).map(device_fn!(|a: f16, b: f32| (a, b)));
    assert_eq!(elements(roots), [(f16::SQRT_2, std::f32::consts::SQRT_2)]);
}

/// With a loop, a branch, a constant and each compound assignment.
#[device]
#[inline(never)]
fn tangle<T: Real>(x: T, y: T, rounds: u32) -> T {
    let mut z = T::constant(0.25);
    for _ in 0..rounds {
        z *= x;
        z += if x < y { y.sqrt() } else { -x / y };
        z /= T::constant(1.0) + z.abs().min(y).max(x * x);
        z -= x.powi(2);
    }
    z
}

#[test]
fn a_generic_function_is_differentiated_in_an_expression() -> Result<()> {
    let (dev, random, rounds) = (device(), &mut Rng::with_seed(2), 3u32);
    let host = [(); 2].map(|()| draw(random, &[20], fraction));
    let [x, y] = &host.each_ref().map(|host| upload(&dev, host));
    let z =
        (x, x * y).map_dual(device_fn!(move |a: Dual<f64>, b: Dual<f64>| tangle(a, b + b, rounds)));
    let expected = differences(&host, |[x, y]| {
        x.iter().zip(y).map(|(x, y)| tangle(*x, 2.0 * x * y, rounds).powi(2)).sum()
    });
    for (found, expected) in (&z * &z).sum().grads([x, y])?.iter().zip(&expected) {
        assert_close(&found.to_ndarray()?, expected, TOLERANCE, "tangle");
    }
    Ok(())
}

#[test]
fn a_generic_function_is_differentiated_on_the_host() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..100 {
        let (x, y) = (fraction(random), fraction(random));
        let z = tangle(Dual::variable(x), Dual::new(y, 2.0), 3);
        let at = |t: f64| tangle(x + t, y + 2.0 * t, 3);
        assert_eq!(z.value, at(0.0));
        assert!((z.derivative - (at(1e-7) - at(-1e-7)) / 2e-7).abs() < 1e-5, "{x}, {y}");
    }
}

#[test]
fn derivatives_at_the_edges_of_a_domain() {
    let (zero, constant) = (Dual::variable(0.0f64), |value| Dual::new(value, 0.0));
    let cases = [
        (zero.abs(), 0.0),
        (zero.sqrt(), f64::INFINITY),
        (constant(0.0).sqrt(), 0.0),
        (zero.powi(0), 0.0),
        (zero.powi(1), 1.0),
        (Dual::variable(1.0).powi(i32::MIN), f64::from(i32::MIN)),
        (zero.powf(constant(0.0)), 0.0),
        (zero.powf(Dual::variable(2.0)), 0.0),
        (Dual::variable(-3.0).powf(constant(2.0)), -6.0),
        (zero.hypot(zero), 0.0),
        (zero.min(constant(0.0)), 1.0),
        (constant(f64::NAN).max(zero), 1.0),
        (zero * constant(f64::INFINITY), f64::INFINITY),
    ];
    assert_eq!(cases.map(|(found, _)| found.derivative), cases.map(|(_, expected)| expected));
}
