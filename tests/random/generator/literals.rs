//! Literals and constants, mostly small or at an edge.

use crate::Generator;
use crate::expressions::Typing;
use crate::types::{Int, Type};

/// In order, as range patterns need.
pub const CHARS: [&str; 8] = [r"'\0'", r"'\n'", "'0'", "'7'", "'A'", "'z'", "'é'", r"'\u{10FFFF}'"];

const FLOATS: [&str; 14] = [
    "0.0",
    "1.0",
    "0.5",
    "2.",
    "0.1",
    "3.75",
    "1e-40",
    "255.5",
    "1e10",
    "16777217.0",
    "2147483648.0",
    "1.8446744073709552e19",
    "3.4e38",
    "1.000_000_059_604_644_776",
];

impl Generator {
    pub fn literal(&mut self, ty: &Type, typing: Typing) -> String {
        let suffix = if typing == Typing::Exact { ty.to_string() } else { String::new() };
        match ty {
            Type::Int(_) if self.one_in(12) => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            Type::Int(int) => self.int_literal(*int, &suffix),
            Type::Float(_) if self.one_in(8) => {
                let names = ["MIN", "MAX", "EPSILON", "MIN_POSITIVE", "INFINITY", "NAN"];
                format!("{ty}::{}", self.pick(&names))
            }
            Type::Float(_) => self.float_literal(&suffix),
            Type::Bool => self.rng.bool().to_string(),
            _ => self.pick(&CHARS).into(),
        }
    }

    pub fn int_literal(&mut self, int: Int, suffix: &str) -> String {
        let negative = int.signed && self.one_in(3);
        let most = int.max() + u128::from(negative);
        let size = match self.rng.u32(..12) {
            0 => most - self.rng.u128(..2),
            1 => most >> self.rng.u32(..int.bits),
            2 => self.rng.u128(..=most),
            _ => self.rng.u128(..9),
        };
        let digits = match self.rng.u32(..8) {
            0 => format!("{size:#x}{suffix}"),
            1 => format!("{size:#o}{suffix}"),
            2 => format!("0{size}_{suffix}"),
            _ => format!("{size}{suffix}"),
        };
        if negative { format!("(-{digits})") } else { digits }
    }

    pub fn float_literal(&mut self, suffix: &str) -> String {
        let digits = self.pick(&FLOATS);
        let digits = if suffix.is_empty() { digits } else { digits.trim_end_matches('.') };
        if self.one_in(3) { format!("(-{digits}{suffix})") } else { format!("{digits}{suffix}") }
    }
}
