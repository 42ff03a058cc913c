//! The methods of `char`, and the ASCII ones of `u8` and of byte strings.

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
            { let (mut a, mut b) = (c, c); a.make_ascii_lowercase(); b.make_ascii_uppercase(); (a, b) };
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

probe! {
    Bytes[] for u32, |case| {
        let mut line = *b" \tGET /x \n";
        line[case.n as usize % 10] = case.value as u8;
    }
    (line.is_ascii(), line[2..5].eq_ignore_ascii_case(b"get"));
    (line.trim_ascii(), (line.trim_ascii_start(), line[..2].trim_ascii_end()));
    ((line[..4].make_ascii_lowercase(), line[4..].make_ascii_uppercase()), line);
    (line.starts_with(b" \t"), line.strip_suffix(b"\n"));
    (line == *b" \tGET /x \n", &line[2..5] == b"GET");
    match line.trim_ascii() { b"GET /x" => 1, b"ET /x" | br"GET /x \" => 2, b"" => 3, _ => 4 };
    (matches!(&[line[2], line[3]], b"GE" | b"\xffE"), matches!(line.first_chunk(), Some(b" \t")));
}

#[test]
fn characters() {
    let beyond = [0xd7ff, 0xd800, 0xdfff, 0xe000, 0x10041, 0x10ffff, 0x110000, u32::MAX];
    compare::<u32, ((Chars, Bytes), (AsciiBytes, AsciiChars))>(Operands {
        value: (0..0x180).chain(beyond).collect(),
        rhs: vec![0],
        addend: vec![0],
        n: vec![0, 1, 2, 10, 11, 36, 37],
    });
}
