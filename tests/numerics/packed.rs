//! `Half2`.

use half::{bf16, f16};
use warpsmith::Result;
use warpsmith::num::{Half, Half2};
use warpsmith::prelude::*;

use crate::device;

#[device]
fn each<T: Half>([a, b, c]: [Half2<T>; 3]) -> [Half2<T>; 11] {
    let mut assigned = a;
    assigned *= b;
    assigned += c;
    assigned /= Half2::splat(b.y);
    assigned -= a;
    let (least, greatest) = (a.abs().min(b.abs()), a.abs().max(b.abs()));
    let [x, y] = a.to_f32();
    [
        a + b,
        a - b,
        a * b,
        a / b,
        -a,
        a.abs(),
        a.mul_add(b, c),
        assigned,
        least,
        greatest,
        Half2::from_f32([y * 0.3, x]),
    ]
}

fn check<T: Half + Float<Bits = u16>>() -> Result<()> {
    #[kernel]
    fn apply<T: Half>(cases: &[[Half2<T>; 3]], out: &mut [[Half2<T>; 11]]) {
        out[thread::global_id()] = each(cases[thread::global_id()]);
    }
    let mut rng = Philox::new(5, 0);
    let edges = [T::ZERO, T::ONE, T::MAX, T::MIN_POSITIVE, T::from_bits(1), T::INFINITY, T::NAN];
    let mut number = || match rng.range(0..4) {
        0 => edges[rng.range(0..edges.len())].copysign(rng.normal()),
        1 => T::from_bits(rng.uniform()),
        _ => rng.normal(),
    };
    let cases =
        Vec::from_iter((0..1 << 14).map(|_| [(); 3].map(|()| Half2::new(number(), number()))));
    let dev = device();
    let mut out = dev.zeros(cases.len())?;
    apply(&dev.upload(&cases)?, &mut out).launch(&dev, Grid::each())?;
    let bits = |pair: Half2<T>| [pair.x, pair.y].map(|x| (!x.is_nan()).then(|| x.to_bits()));
    for (&case, found) in cases.iter().zip(out.to_vec()?) {
        assert_eq!(found.map(bits), each(case).map(bits), "of {case:?}");
    }
    Ok(())
}

#[test]
fn a_kernel_has_the_hosts_bits() -> Result<()> {
    check::<f16>()?;
    check::<bf16>()
}

/// The product is a tie, which the addend breaks although it is too small for an `f32` or an `f64` to hold.
#[test]
fn mul_add_rounds_once() {
    let [a, b] = [[17.0, 17.0], [17.0, 19.0]].map(Half2::<bf16>::from_f32);
    assert_eq!((a * b).to_f32(), [288.0, 324.0]);
    assert_eq!(a.mul_add(b, Half2::from_f32([1e-30, -1e-30])).to_f32(), [290.0, 322.0]);
    let [a, b] = [[3.0, 3.0], [683.0, 685.0]].map(Half2::<f16>::from_f32);
    assert_eq!((a * b).to_f32(), [2048.0, 2056.0]);
    assert_eq!(a.mul_add(b, Half2::from_f32([1e-7, -1e-7])).to_f32(), [2050.0, 2054.0]);
}
