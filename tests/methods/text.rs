//! The methods of `char`, and the ASCII ones of `u8`.

use crate::compare::{Operands, compare};

macro_rules! ascii_probe {
    ($Probe:ident, |$case:ident| $character:expr) => {
        probe! {
            $Probe[] for u32, |$case| { let c = $character; }
            [c.is_ascii(), c.is_ascii_alphabetic(), c.is_ascii_alphanumeric(), c.is_ascii_control()];
            [c.is_ascii_digit(), c.is_ascii_graphic(), c.is_ascii_hexdigit(), c.is_ascii_lowercase()];
            [c.is_ascii_punctuation(), c.is_ascii_uppercase(), c.is_ascii_whitespace()];
            (c.to_ascii_lowercase(), c.to_ascii_uppercase());
            [c.eq_ignore_ascii_case(&b'k'.into()), c.eq_ignore_ascii_case(&b'@'.into())];
        }
    };
}
ascii_probe!(AsciiBytes, |case| case.value as u8);
ascii_probe!(AsciiChars, |case| char::from_u32(case.value).unwrap_or('?'));

probe! {
    Chars[] for u32, |case| { let c = char::from_u32(case.value).unwrap_or('?'); }
    char::from_u32(case.value);
    char::from_digit(case.value, case.n);
    c.to_digit(case.n);
    c.is_digit(case.n);
}

#[test]
fn characters() {
    let beyond = [0xd7ff, 0xd800, 0xdfff, 0xe000, 0x10041, 0x10ffff, 0x110000, u32::MAX];
    compare::<u32, (Chars, (AsciiBytes, AsciiChars))>(Operands {
        value: (0..0x180).chain(beyond).collect(),
        rhs: vec![0],
        addend: vec![0],
        n: vec![0, 1, 2, 10, 11, 36, 37],
    });
}
