//! The values at which methods tend to go wrong.

use warpsmith::num::NumMethods;
use warpsmith::prelude::*;

use crate::compare::Operands;

/// Values with no pattern to them, the same in every run.
pub fn scattered(count: usize) -> impl Iterator<Item = u128> {
    let next = |x: &u128| Some(x.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645) ^ x >> 71);
    std::iter::successors(Some(0x5851_f42d_4c95_7f2d_1405_7b7e_f767_814f), next).take(count)
}

pub fn integers<T: Int>() -> Vec<T> {
    let (top, root) = (1i128 << (T::BITS - 1), 1i128 << (T::BITS / 2));
    let small = [0, 1, 2, 3, 7, 9, 10, 100, -1, -2, -7, -10];
    let large =
        [top, top.wrapping_add(1), top.wrapping_sub(1), top >> 1, root, root - 1, -root / 2];
    let chosen = small.into_iter().chain(large).map(T::cast_from);
    chosen.chain(scattered(3).map(T::cast_from)).collect()
}

pub fn floats<T: Float>() -> Vec<T> {
    let least = T::from_bits(NumMethods::ONE);
    let limits = [T::MAX, T::MIN_POSITIVE, least, T::EPSILON, T::INFINITY, T::NAN];
    let near_one = [T::ONE - T::EPSILON, T::ONE + T::EPSILON];
    let plain = [0.0, 0.1, 0.49999997, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 7.3, 88.7, 1000.5, 8388609.0];
    let sizes = plain.map(T::cast_from::<f64>).into_iter().chain(limits).chain(near_one);
    sizes.flat_map(|x| [x, -x]).collect()
}

/// Edge values for the operands that a row of a table names, and many more for a lone receiver.
pub fn for_row<T: Num>(row: &str, edges: &[T], many: &[T]) -> Operands<T> {
    let names = |names: &[&str]| names.iter().any(|name| row.contains(&format!("{name}()")));
    let edges_if = |used, step| match used {
        true => edges.iter().copied().step_by(step).collect(),
        false => vec![T::ONE],
    };
    let n = if names(&[".carry"]) {
        vec![0, 1]
    } else if names(&[".n", ".exponent"]) {
        let around_width = [T::BITS - 2, T::BITS - 1, T::BITS, T::BITS + 1];
        [0, 1, 2, 3, 5, 32, 33, 256, 1 << 31, !0, !2].into_iter().chain(around_width).collect()
    } else {
        vec![0]
    };
    let rhs = edges_if(names(&[".rhs", ".signed", ".unsigned"]), 1);
    let value = if rhs.len() * n.len() == 1 { [edges, many].concat() } else { edges.to_vec() };
    Operands { value, rhs, addend: edges_if(names(&[".addend"]), 4), n }
}

/// Lengths, indices and counts.
pub fn sizes() -> Operands<usize> {
    let sizes = vec![0, 1, 2, 3, 4, 5, 6, 7, usize::MAX];
    Operands { value: (0..7).collect(), rhs: sizes, addend: vec![0], n: vec![0, 1, 2, 5] }
}
