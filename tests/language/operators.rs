//! Every operator and cast, on every primitive type.

use half::{bf16, f16};

use crate::edges::Below;

macro_rules! integers {
    ($($module:ident: $ty:ident)*) => {$(
        mod $module {
            agree! {
                fn operators(which: crate::edges::Below<22>, a: $ty, b: $ty) -> ($ty, [bool; 6]) {
                    let mut x = a;
                    match which.0 {
                        0 => x = a + b,
                        1 => x = a - b,
                        2 => x = a * b,
                        3 => x = a / b,
                        4 => x = a % b,
                        5 => x = a & b | !a ^ b,
                        6 => x = a << b,
                        7 => x = a >> b,
                        8 => x = a << (b as i8) >> (b as u128),
                        9 => x += b,
                        10 => x -= b,
                        11 => x *= b,
                        12 => x /= b,
                        13 => x %= b,
                        14 => x &= b,
                        15 => x |= b,
                        16 => x ^= b,
                        17 => x <<= b,
                        18 => x >>= b,
                        19 => x = &a + &b - &b * 2 / &a,
                        20 => x += &b,
                        _ => x = (a * b) / 3 + ((a + b) >> 1),
                    }
                    (x, [a == b, a != b, a < b, a <= b, a > b, a >= b])
                }
            }
            casts!($ty);
        }
    )*};
}

macro_rules! casts {
    ($ty:ident) => {
        agree! {
            fn casts(x: $ty) -> ((u8, u16, u32, u64, u128, usize), (i8, i16, i32, i64, i128, isize), f32, f64, u64) {
                (
                    (x as u8, x as u16, x as u32, x as u64, x as u128, x as usize),
                    (x as i8, x as i16, x as i32, x as i64, x as i128, x as isize),
                    x as f32,
                    x as f64,
                    x as i8 as u16 as f32 as u64,
                )
            }
        }
    };
}

macro_rules! floats {
    ($($name:ident: $ty:ty),*) => {agree! {$(
        fn $name(a: $ty, b: $ty) -> ([$ty; 8], [bool; 6]) {
            let mut x = a;
            x += b;
            x *= a;
            x -= b;
            x /= a;
            x %= b;
            // The last must not be fused.
            ([a + b, a - b, a * b, a / b, a % b, -a, x, a * b + a], [a == b, a != b, a < b, a <= b, a > b, a >= b])
        }
    )*}};
}

integers!(of_u8: u8 of_u16: u16 of_u32: u32 of_u64: u64 of_u128: u128 of_usize: usize);
integers!(of_i8: i8 of_i16: i16 of_i32: i32 of_i64: i64 of_i128: i128 of_isize: isize);
floats!(f32_operators: f32, f64_operators: f64, f16_operators: f16, bf16_operators: bf16);

mod of_f32 {
    casts!(f32);
}

mod of_f64 {
    casts!(f64);
}

agree! {
    fn negation(a: i8, b: i128) -> (i8, i32, i128, i8) {
        (-a, -(a as i32), -b, -&a)
    }

    fn booleans(a: bool, b: bool) -> ([bool; 8], u8, i128) {
        let mut x = a;
        x ^= b;
        x |= a & b;
        x &= !a | b;
        ([a & b, a | b, a ^ b, !a, a && b, a || b, a < b, x], a as u8, b as i128)
    }

    fn characters(c: char, byte: u8) -> (u32, u8, i16, char, bool, bool) {
        (c as u32, c as u8, c as i16, byte as char, c < 'é', c == byte as char)
    }

    fn precedence_is_rusts(a: u32, b: u32) -> (bool, u32, u32, bool) {
        (a & b == b, a ^ b & a | b >> 1 + 1, !a as u8 as u32, a | 1 < b)
    }

    fn literals_take_their_inferred_types(x: u8) -> (u64, u64, i8, i32, i64, u128, i128, char, u8, u64) {
        let late = 200;
        let sum = x / 2 / 2 / 2 + late;
        let wide = 1 << 40;
        (
            3_000_000_000 as u64,
            { !0 } as u64,
            -128,
            -2147483648,
            -9223372036854775808,
            0xffff_0000_ffff_0000_1234_5678_9abc_def0,
            -170141183460469231731687303715884105728,
            97 as char,
            sum,
            wide,
        )
    }

    fn float_literals_are_exact() -> ([f32; 7], [f64; 4], u8) {
        let tie = 1.000000059604644775390626 as f32;
        ([0.1, 1e-45, 7.038531e-26, 16777217.0, 3.4028235e38, tie, 1f32], [0.1, 5e-324, -0.0, 1e300], b'\n')
    }

    fn work_on_a_sign_bit_keeps_a_nans_bits(x: f32, y: f64) -> (u32, u32, u64, u64) {
        (x.to_bits() & u32::MAX >> 1, x.to_bits() ^ 1 << 31, y.to_bits() & u64::MAX >> 1, y.to_bits() ^ 1 << 63)
    }

    fn wide_integers_round_once(high: u64, low: Below<3>) -> (f32, f64, f32) {
        let x = (high as u128) << 40 | low.0 as u128;
        let tie = (1u128 << 100) + (1 << 76) + low.0 as u128;
        (x as f32, -(x as i128) as f64, tie as f32)
    }

    fn lossless_conversions(a: u8, b: i16, c: f32, d: bool) -> (u32, i64, f64, f32, u8, char, f32, f16) {
        (a.into(), i64::from(b), c.into(), f32::from(b), u8::from(d), char::from(a), f16::from(a).into(), a.into())
    }
}
