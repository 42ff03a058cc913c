//! Conversions to and from `f16` and `bf16`, at every value and on either side of every tie.

use half::{bf16, f16};

use crate::compare::{Operands, compare_with};

probe! {
    Conversions[] for u16, |case| {
        let (half, brain) = (f16::from_bits(case.value), bf16::from_bits(case.value));
        let next = case.value.wrapping_add(1);
        let half_tie = half.to_f64().midpoint(f16::from_bits(next).to_f64());
        let brain_tie = brain.to_f64().midpoint(bf16::from_bits(next).to_f64());
        let nudge = f64::from(case.n as i32);
        // Steps that an `f32` sees, that only the top half of an `f64` sees, and that neither does.
        let [coarse, medium, fine] = [1.0 + nudge * 1.2e-7, 1.0 + nudge * 1e-6, 1.0 + nudge * 1e-12];
    }
    ((f32::from(half), f64::from(half)), (f32::from(brain), f64::from(brain)));
    ((f16::from(case.value as u8), f16::from(case.value as i8)), (bf16::from(case.value as u8), bf16::from(case.value as i8)));
    (f16::from_f32((half_tie * coarse) as f32), bf16::from_f32((brain_tie * coarse) as f32));
    ((f16::from_f64(half_tie * medium), f16::from_f64(half_tie * fine)), (bf16::from_f64(brain_tie * medium), bf16::from_f64(brain_tie * fine)));
}

#[test]
fn halves_round_as_on_the_host() {
    let operands = |row: &str| Operands {
        value: (0..=if row.contains("as u8") { 255 } else { u16::MAX }).collect(),
        rhs: vec![0],
        addend: vec![0],
        n: if row.contains("tie") { vec![!0, 0, 1] } else { vec![0] },
    };
    compare_with::<u16, Conversions>(operands, |_, _, _| false);
}
