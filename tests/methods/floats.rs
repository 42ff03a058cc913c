//! The methods of floats: through bounds and by name, for all four types.

use half::{bf16, f16};
use warpsmith::num::NumMethods;
use warpsmith::prelude::*;

use crate::compare::compare_with;
use crate::edges;
use crate::numbers::{Numbers, table_probe};
use crate::observe::{NAN, Observe, Observed};
use crate::probe::{Probe, Rows};

warpsmith::__float_table!(T, table_probe! { Classes<T: Float>, Bits });
warpsmith::__maths_table!(T, table_probe! { Maths<T: Float> });

warpsmith::__float_table!(T, table_probe! { SingleClasses for f32 });
warpsmith::__maths_table!(T, table_probe! { SingleMaths for f32 });
warpsmith::__float_table!(T, table_probe! { HalfClasses for f16 });

probe! {
    Operators[T: Float + Observe] for T, |case| { let x = case.value; }
    (x + case.rhs(), x - case.rhs());
    (x * case.rhs(), x / case.rhs());
    (x % case.rhs(), -x);
    [x < case.rhs(), x <= case.rhs(), x == case.rhs(), x != case.rhs(), x >= case.rhs(), x > case.rhs()];
    x.partial_cmp(&case.rhs());
    x.total_cmp(&case.rhs());
    [T::NAN, T::INFINITY, T::NEG_INFINITY, T::EPSILON, T::MIN_POSITIVE];
}

macro_rules! named_probes {
    ($($Probe:ident for $T:ident { $($row:ident)* })*) => {$(
        probe! {
            $Probe[] for $T, |case| { let x = case.value; }
            x.clamp(case.rhs(), case.addend());
            x.total_cmp(&case.rhs());
            $(x.$row();)*
        }
    )*};
}
named_probes! {
    Single for f32 {}
    Double for f64 { abs is_subnormal next_up next_down }
    Half for f16 { to_f32 to_f64 }
    Brain for bf16 { to_f32 to_f64 }
}

type Generic = (Numbers, (Classes, (Maths, Operators)));
pub type Named = (Single, (SingleClasses, SingleMaths));
pub type NamedHalf = (Half, HalfClasses);

/// How many units in the last place CUDA allows its `f32` functions; its `f64` ones are closer.
/// `log` and the inverse hyperbolics are std's formulas over `ln`, `ln_1p` and `hypot`.
const CUDA_ERRORS: [(u128, &str); 4] = [
    (1, "cbrt exp_m1 ln ln_1p log2 acosh atanh"),
    (2, "exp exp2 log10 sin cos sin_cos asin acos atan cosh tanh"),
    (3, "hypot atan2 sinh log asinh"),
    (4, "tan powf"),
];

/// The host's own functions are not correctly rounded either.
const HOST_ERROR: u128 = 1;

fn agree<T: Float>(row: &str, host: Observed, kernel: Observed) -> bool {
    let calls = |name: &str| row.starts_with(&format!("x.{name}("));
    let is_zero = |bits: u128| bits & !(1 << (T::BITS - 1)) == 0;
    if calls("min") || calls("max") {
        return is_zero(host[0]) && is_zero(kernel[0]);
    }
    let Some((error, _)) = CUDA_ERRORS.iter().find(|(_, names)| names.split(' ').any(calls)) else {
        return false;
    };
    // An error in `f32` can at most tip the rounding to a narrower type.
    let allowed = if T::BITS == 16 { 1 } else { error + HOST_ERROR };
    let is_near = |(a, b): (u128, u128)| (a == NAN) == (b == NAN) && a.abs_diff(b) <= allowed;
    host.into_iter().zip(kernel).all(is_near)
}

fn check<T: Float, P: Probe<T> + Rows>() {
    let any_bits =
        edges::scattered(300).map(|bits| T::from_bits(NumMethods::cast_from(bits >> 40)));
    let moderate = edges::scattered(300).map(|x| T::cast_from(f64::from(x as i32) / 3e8));
    let many: Vec<T> = any_bits.chain(moderate).collect();
    let edges = edges::floats();
    compare_with::<T, P>(|row| edges::for_row(row, &edges, &many), agree::<T>);
}

#[test]
fn f32() {
    check::<f32, (Generic, Named)>();
}

#[test]
fn f64() {
    check::<f64, (Generic, Double)>();
}

#[test]
fn f16() {
    check::<f16, (Generic, NamedHalf)>();
}

#[test]
fn bf16() {
    check::<bf16, (Generic, Brain)>();
}
