//! The arguments of generated functions.

use fastrand::Rng;
use warpsmith::prelude::*;

/// A value of each scalar type.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Inputs {
    pub i8: i8,
    pub i16: i16,
    pub i32: i32,
    pub i64: i64,
    pub i128: i128,
    pub isize: isize,
    pub u8: u8,
    pub u16: u16,
    pub u32: u32,
    pub u64: u64,
    pub u128: u128,
    pub usize: usize,
    pub f32: f32,
    pub f64: f64,
    pub bool: bool,
    pub char: char,
}

impl Inputs {
    /// Extreme values make most arithmetic panic, so some pairs have few of them or none.
    pub fn pair(rng: &mut Rng) -> [Self; 2] {
        let extreme_share = [0.0, 0.2, 0.6, 1.0][rng.usize(..4)];
        let mut source = Source { rng, extreme_share };
        [source.inputs(), source.inputs()]
    }
}

struct Source<'r> {
    rng: &'r mut Rng,
    extreme_share: f32,
}

impl Source<'_> {
    fn inputs(&mut self) -> Inputs {
        Inputs {
            i8: self.int(8) as i8,
            i16: self.int(16) as i16,
            i32: self.int(32) as i32,
            i64: self.int(64) as i64,
            i128: self.int(128) as i128,
            isize: self.int(64) as isize,
            u8: self.int(8) as u8,
            u16: self.int(16) as u16,
            u32: self.int(32) as u32,
            u64: self.int(64) as u64,
            u128: self.int(128),
            usize: self.int(64) as usize,
            f32: self.float(f32::MAX.into(), f32::MIN_POSITIVE.into()) as f32,
            f64: self.float(f64::MAX, f64::MIN_POSITIVE),
            bool: self.rng.bool(),
            char: if self.is_extreme() { self.rng.char(..) } else { self.rng.alphanumeric() },
        }
    }

    fn is_extreme(&mut self) -> bool {
        self.rng.f32() < self.extreme_share
    }

    fn int(&mut self, bits: u32) -> u128 {
        if !self.is_extreme() {
            return self.rng.u128(1..8);
        }
        let near = match self.rng.u32(..6) {
            0 | 1 => 0,
            2 => 1 << (bits - 1),
            3 => 1 << self.rng.u32(..bits),
            4 => self.rng.i128(-130..130) as u128,
            _ => self.rng.u128(..),
        };
        near.wrapping_add_signed(self.rng.i128(-1..=1))
    }

    fn float(&mut self, largest: f64, least_normal: f64) -> f64 {
        if !self.is_extreme() {
            return f64::from(self.rng.i32(-8..24)) / 4.0;
        }
        let power = 2f64.powi(self.rng.i32(0..130));
        let (fraction, subnormal) = (self.rng.f64(), least_normal / 8.0);
        let sizes = [
            0.0,
            f64::NAN,
            f64::INFINITY,
            largest,
            subnormal,
            power,
            power - 0.5,
            power * fraction,
            fraction,
        ];
        sizes[self.rng.usize(..sizes.len())] * if self.rng.bool() { 1.0 } else { -1.0 }
    }
}
