//! Calls as people write them: through references, by path, and leaning on inference.

use half::f16;
use warpsmith::num::HalfMaths;
use warpsmith::prelude::*;

use crate::compare::compare;
use crate::edges;

#[device]
fn softmax_peak<T: Float>(values: &[T]) -> T {
    let peak = values.iter().fold(T::NEG_INFINITY, |peak, x| x.max(peak));
    peak / values.iter().map(|x| (*x - peak).abs().sqrt()).sum::<T>()
}

#[device]
fn exponent_bits<T: Float>(x: T) -> u32 {
    use warpsmith::num::{IntMethods, NumMethods};
    x.to_bits().leading_zeros() + T::Bits::BITS
}

#[derive(Clone, Copy, Default, PartialEq, DeviceType)]
struct Point {
    x: f32,
    id: u8,
}

probe! {
    Idioms[] for usize, |case| {
        let floats = [1.5f32, -2.0, 0.25, -8.0, 3.0, 0.0];
        let (xs, i) = (&floats[..case.value], case.rhs);
        let mut points = [Point { x: 1.0, id: 1 }, Point { x: -1.0, id: 2 }, Point::default()];
    }
    xs.iter().map(|x| x.abs().min(2.0)).fold(0.0, f32::max);
    xs.iter().copied().map(f32::abs).reduce(f32::min);
    xs.iter().max_by(|a, b| a.total_cmp(b));
    xs.iter().copied().min_by(f32::total_cmp);
    xs.iter().max_by(|a, b| a.partial_cmp(b).unwrap());
    { let dot: f32 = xs.iter().zip(&floats[1..]).map(|(a, b)| a * b).sum(); dot };
    xs.get(i.wrapping_add(1)).copied().unwrap_or(0.0);
    xs.get(i..).unwrap_or(&[]).len();
    xs.get(..i).map_or(&floats[..], |part| part);
    xs.chunks(2).map(|pair| pair.iter().sum::<f32>()).filter(|x| x.is_sign_positive()).count();
    xs.windows(2).all(|pair| pair[0] <= pair[1]);
    (0..10).step_by(3).map(|k| k * k).sum::<i32>();
    (1..=5).product::<u64>();
    (u32::pow(2, case.n), usize::checked_sub(i, 1));
    (u32::from_le_bytes([1, 2, 3, case.n as u8]), f32::from_bits(case.n << 28));
    [i, 3].iter().map(|k| k.count_ones() + k.min(&2).pow(2) as u32).max();
    (softmax_peak(xs), (exponent_bits(floats[1]), exponent_bits(f16::ONE)));
    (f16::from_f32(floats[3]).abs().sqrt(), f16::from_bits(case.n as u16));
    (points.contains(&Point::default()), points.iter().position(|p| p.x < 0.0));
    (points.iter_mut().min_by_key(|p| p.id).map(|p| p.x = 5.0), points[2].x);
    { let mut rest = xs; while let Some((_, tail)) = rest.split_first() { rest = tail; } rest.len() };
    { let mut it = xs.iter().rev(); let mut n = 0.0; while let Some(x) = it.next() { n = n * 2.0 + x; it.next(); } n };
    { let mut total = 0.0; for (k, x) in xs.iter().enumerate().skip(1) { if k == i { continue; } total += x; } total };
}

#[test]
fn idioms() {
    compare::<usize, Idioms>(edges::sizes());
}
