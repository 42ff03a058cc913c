//! The values at which translations go wrong.

use half::{bf16, f16};
use warpsmith::DeviceData;

pub trait Edges: DeviceData {
    fn edges() -> Vec<Self>;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Edges for $ty {
            fn edges() -> Vec<Self> {
                let (bits, half) = ($ty::BITS as $ty, 1 << ($ty::BITS / 2));
                let small = [0, 1, 2, 3, 7, bits - 1, bits, bits + 1, half - 1, half];
                let large = [$ty::MAX / 2, $ty::MAX / 3, $ty::MAX - 1, $ty::MAX, $ty::MIN, $ty::MIN + 1];
                // These sit on the rounding boundaries of `f32` and `f64`.
                let ties = [$ty::MAX - ($ty::MAX >> ($ty::BITS * 3 / 4)), ($ty::MAX / 2 + 1) | 1];
                let negative = [1, 2, 7].map($ty::wrapping_neg);
                small.into_iter().chain(large).chain(ties).chain(negative).collect()
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Edges for f64 {
    fn edges() -> Vec<Self> {
        let limits = [7, 8, 16, 31, 32, 63, 64, 127, 128].map(|bits| 2f64.powi(bits));
        let plain =
            [0.0, 0.1, 0.999, 1.0, 1.5, 3.0, 300.0, 1e-40, 5e-324, 1e30, f64::MAX, f64::INFINITY];
        let positive =
            plain.into_iter().chain(limits).chain([limits[3], limits[5]].map(f64::next_down));
        positive.flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
    }
}

macro_rules! narrower_floats {
    ($($ty:ident: $narrow:expr),*) => {$(
        impl Edges for $ty {
            fn edges() -> Vec<Self> {
                f64::edges().into_iter().map($narrow).chain([$ty::MAX, $ty::MIN_POSITIVE]).collect()
            }
        }
    )*};
}
narrower_floats!(f32: |x| x as f32, f16: f16::from_f64, bf16: bf16::from_f64);

impl Edges for bool {
    fn edges() -> Vec<Self> {
        vec![false, true]
    }
}

impl Edges for char {
    fn edges() -> Vec<Self> {
        vec!['\0', '0', 'a', 'z', 'é', '\u{d7ff}', '\u{e000}', char::MAX]
    }
}

/// Each number below `N`: which of several things a test does.
#[derive(Clone, Copy, Debug, warpsmith::DeviceType)]
pub struct Below<const N: u8>(pub u8);

impl<const N: u8> Edges for Below<N> {
    fn edges() -> Vec<Self> {
        (0..N).map(Self).collect()
    }
}

impl Edges for () {
    fn edges() -> Vec<Self> {
        vec![()]
    }
}

impl<A: Edges, B: Edges> Edges for (A, B) {
    fn edges() -> Vec<Self> {
        let rest = B::edges();
        A::edges().into_iter().flat_map(|a| rest.iter().map(move |&b| (a, b))).collect()
    }
}
