//! Reduces any result to two words, so that one kernel can try many methods.

use std::cmp::Ordering;

use half::{bf16, f16};
use warpsmith::prelude::*;

/// A number's bits are the first word, and a pair of numbers has one in each.
pub type Observed = [u128; 2];

/// Stands for every NaN.
pub const NAN: u128 = u128::MAX;

#[device]
pub trait Observe {
    fn observe(&self) -> Observed;
}

#[device]
fn word([first, second]: Observed) -> u128 {
    first ^ second.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835)
}

/// Adds `x` to a digest of the calls that a closure has had, and returns it.
#[device]
pub fn note(calls: &mut usize, x: usize) -> usize {
    *calls = (*calls ^ x).wrapping_add(1).wrapping_mul(0x100_0000_01b3);
    x
}

macro_rules! observe {
    ($($T:ty),* => |$x:ident| $bits:expr) => {$(
        #[device]
        impl Observe for $T {
            fn observe(&self) -> Observed {
                let $x = *self;
                [$bits, 0]
            }
        }
    )*};
}
observe!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize, bool, char => |x| x as u128);
observe!(u128 => |x| x);
observe!(Ordering => |x| x as i8 as u128);
observe!(f16, bf16, f32, f64 => |x| if x.is_nan() { NAN } else { x.to_bits() as u128 });

#[device]
impl Observe for () {
    fn observe(&self) -> Observed {
        [0, 0]
    }
}

#[device]
impl<T: Observe> Observe for Option<T> {
    fn observe(&self) -> Observed {
        match self {
            Some(x) => [word(T::observe(x)), 1],
            None => [0, 0],
        }
    }
}

#[device]
impl<T: Observe, E: Observe> Observe for Result<T, E> {
    fn observe(&self) -> Observed {
        match self {
            Ok(x) => [word(T::observe(x)), 1],
            Err(x) => [word(E::observe(x)), 2],
        }
    }
}

#[device]
impl<A: Observe, B: Observe> Observe for (A, B) {
    fn observe(&self) -> Observed {
        [word(A::observe(&self.0)), word(B::observe(&self.1))]
    }
}

#[device]
impl<T: Observe> Observe for &T {
    fn observe(&self) -> Observed {
        T::observe(*self)
    }
}

#[device]
impl<T: Observe> Observe for &[T] {
    fn observe(&self) -> Observed {
        let mut digest = 0;
        for item in *self {
            digest = word([word(T::observe(item)), digest]);
        }
        [digest, self.len() as u128]
    }
}

#[device]
impl<T: Observe, const N: usize> Observe for [T; N] {
    fn observe(&self) -> Observed {
        self.as_slice().observe()
    }
}

#[device]
pub fn observe<T: Observe>(result: T) -> Observed {
    T::observe(&result)
}
