//! `Reverse`, `Wrapping` and `NonZero`.

#![allow(clippy::op_ref, clippy::clone_on_copy)]

use std::cmp::Reverse;
use std::num::{NonZero, NonZeroU8, Wrapping};
use std::ops::{Mul, Neg, SubAssign};

use warpsmith::prelude::*;

use crate::compare::{Operands, compare};

probe! {
    Wrapped[] for i8, |case| {
        let (mut a, b, n) = (Wrapping(case.value), Wrapping(case.rhs), case.n as usize);
        let wide = Wrapping(case.value as u64);
    }
    [a + b, a - &b, &a * b, &a & &b, a | b, a ^ b, -a, !&a, a << n, a >> &n].map(|x| x.0);
    [wide * wide + wide, -wide, wide << n, wide >> n].map(|Wrapping(x)| x);
    (a / b).0;
    (a % b).0;
    { a += b; a *= &b; a -= case.rhs; a ^= &case.rhs; a.0 };
    { a <<= n; a |= b; a >>= n; a &= !b; a.0 };
    { a /= b; a.0 };
    { a %= case.rhs; a.0 };
    (a.reverse_bits().0, (a.max(b).0, Wrapping::<i8>::default().clone().0));
    ([a == b, a < b, a >= b], a.cmp(&b));
    ([a, b, a].iter().sum::<Wrapping<i8>>().0, [a, b].into_iter().product::<Wrapping<i8>>().0);
    { a.sub_assign(b.mul(b).neg()); a.0 };
}

probe! {
    Reversed[] for i8, |case| {
        let (a, b) = (Reverse((case.value, case.n)), Reverse((case.rhs, 1)));
        let (x, y) = (Reverse(case.value as f32 / case.rhs as f32), Reverse(case.n as f32));
    }
    ([a == b, a < b, a <= b, a > b, a >= b], a.cmp(&b));
    ([x == y, x < y, x <= y, x > y, x >= y], x.partial_cmp(&y));
    (a.min(b).clone().0, Reverse::<u8>::default().0);
    [case.value, case.rhs, 3].into_iter().min_by_key(|&x| Reverse(x / 2));
    (Reverse(a), case.n) < (Reverse(b), 2);
}

const THREE: NonZeroU8 = NonZero::new(3).unwrap();

probe! {
    Positive[] for u8, |case| {
        let mut a = NonZero::new(case.value).unwrap_or(THREE);
        let (b, mut x) = (NonZeroU8::new(case.rhs).unwrap_or(NonZero::<u8>::MAX), case.value);
    }
    NonZero::new(case.n).map(NonZero::get);
    // SAFETY: the lowest bit is set.
    unsafe { NonZero::new_unchecked(case.n | 1) }.get();
    [a.leading_zeros(), a.trailing_zeros(), a.count_ones().get(), a.ilog2(), a.ilog10()];
    [a.checked_mul(b), a.checked_pow(case.n), a.checked_add(x)].map(|x| x.map(NonZero::get));
    [a.saturating_mul(b), a.saturating_pow(case.n), a.saturating_add(x)].map(u8::from);
    (a.checked_next_power_of_two().map(u8::from), (a.is_power_of_two(), a.cast_signed().get()));
    [a.isqrt(), a.midpoint(b), a.div_ceil(b), a | b, a | x, x | b, a.max(b).clone()].map(u8::from);
    (x / b, x % b);
    { x /= b; x %= THREE; a |= b; a |= x; (x, a.get()) };
    ([a == b, a < b, a >= b, matches!(a, THREE)], a.cmp(&b));
    NonZeroU8::try_from(x).unwrap().get();
    assert!(x > 0, "{a} {:?}", (Wrapping(x), Reverse(b)));
}

probe! {
    Signed[] for i8, |case| { let a = NonZero::new(case.value).unwrap(); }
    [a.is_positive(), a.is_negative(), a.overflowing_abs().1, a.overflowing_neg().1];
    a.abs().get();
    (-a).get();
    [a.checked_abs(), a.checked_neg()].map(|x| x.map(i8::from));
    [a.saturating_abs(), a.wrapping_abs(), a.saturating_neg(), a.wrapping_neg()].map(i8::from);
    (a.unsigned_abs().get(), a.cast_unsigned().get());
}

fn operands<T: Copy>(values: &[T]) -> Operands<T> {
    let (value, n) = (values.to_vec(), vec![0, 1, 2, 7, 8, 65]);
    Operands { rhs: value.clone(), addend: value[..1].to_vec(), value, n }
}

#[test]
fn wrappers_compute_and_compare_as_on_the_host() {
    compare::<i8, ((Wrapped, Reversed), Signed)>(operands(&[i8::MIN, -7, -1, 0, 1, 12, i8::MAX]));
    compare::<u8, Positive>(operands(&[0, 1, 3, 16, 100, 129, u8::MAX]));
}

#[test]
fn wrappers_are_data() -> warpsmith::Result<()> {
    #[kernel]
    fn hash(keys: &[Reverse<NonZero<u64>>], by: NonZero<u64>, hashes: &mut [Wrapping<u64>]) {
        let i = thread::global_id();
        hashes[i] -= Wrapping(keys[i].0.get() % by);
    }
    let (dev, by) = (Device::auto()?, NonZero::new(1000).unwrap());
    let keys = [NonZero::<u64>::MIN, NonZero::<u64>::MAX].map(Reverse);
    let (uploaded, mut hashes) = (dev.upload(&keys)?, dev.zeros(2)?);
    hash(&uploaded, by, &mut hashes).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(hashes.to_vec()?, keys.map(|key| -Wrapping(key.0.get() % by)));
    assert_eq!(uploaded.to_vec()?, keys);
    Ok(())
}
