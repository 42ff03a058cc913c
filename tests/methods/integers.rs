//! The methods of integers: through bounds for all twelve types, and by name for two.

use std::fmt::Debug;

use warpsmith::num::{SignedInt, UnsignedInt};
use warpsmith::prelude::*;

use crate::compare::compare_with;
use crate::edges;
use crate::numbers::{Numbers, table_probe};
use crate::observe::Observe;
use crate::probe::{Probe, Rows};

warpsmith::__integer_table!(T, table_probe! { Common<T: Int>, Unsigned });
warpsmith::__signed_table!(T, table_probe! { SignedOnly<T: SignedInt>, Unsigned });
warpsmith::__unsigned_table!(T, table_probe! { UnsignedOnly<T: UnsignedInt>, Signed });

warpsmith::__number_table!(T, table_probe! { NamedBytes for u32 });
warpsmith::__integer_table!(T, table_probe! { NamedCommon for i32 });
warpsmith::__signed_table!(T, table_probe! { NamedSigned for i32 });
warpsmith::__unsigned_table!(T, table_probe! { NamedUnsigned for u32 });

// Each is a 16-bit negation in disguise, which NVIDIA's assembler gets wrong for `i16::MIN`.
probe! {
    Negations[] for i16, |case| { let x = case.value; }
    0i16.wrapping_sub(x);
    x.wrapping_mul(-1);
    (!x).wrapping_add(1);
    -i32::from(x) as i16;
    i32::from(x).abs() as i16;
    (x as u16).wrapping_neg() as i16;
    x.unsigned_abs() as i16;
    x.wrapping_abs() < 0;
}

type Signed = (Numbers, (Common, SignedOnly));
type Unsigned = (Numbers, (Common, UnsignedOnly));
pub type Named = ((NamedCommon, NamedSigned), (NamedBytes, NamedUnsigned));

fn check<T: Int + Debug, P: Probe<T> + Rows>() {
    let around = |x: T| [x.wrapping_sub(T::ONE), x, x.wrapping_add(T::ONE)];
    let powers_of_two = (0..T::BITS).map(|n| T::ONE << n);
    let powers_of_ten = (0..).map_while(|n| T::cast_from(10).checked_pow(n));
    let squares = (0..T::BITS / 2).map(|n| T::MAX.isqrt() >> n).map(|root| root * root);
    let many: Vec<T> = powers_of_two.chain(powers_of_ten).chain(squares).flat_map(around).collect();
    let edges = edges::integers();
    compare_with::<T, P>(|row| edges::for_row(row, &edges, &many), |_, _, _| false);
}

macro_rules! tests {
    ($($T:ident: $Probe:ty;)*) => {$(
        #[test]
        fn $T() {
            check::<$T, $Probe>();
        }
    )*};
}
tests! {
    i8: Signed;
    i16: (Signed, Negations);
    i32: (Signed, (NamedCommon, NamedSigned));
    i64: Signed;
    i128: Signed;
    isize: Signed;
    u8: Unsigned;
    u16: Unsigned;
    u32: (Unsigned, (NamedBytes, NamedUnsigned));
    u64: Unsigned;
    u128: Unsigned;
    usize: Unsigned;
}
