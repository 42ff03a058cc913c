//! The types and helpers that generated functions use.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "a small batch does not use everything"
)]

pub use std::cmp::{Ordering, Reverse};
pub use std::num::Wrapping;
pub use std::ops::{Add, AddAssign, BitXor, Mul, Neg, Not, Sub};

pub use warpsmith::prelude::*;

pub use crate::inputs::Inputs;
pub use crate::iterators::*;
pub use crate::trace::{Trace, note, record, record_all};

pub const TABLE: [i16; 4] = [i16::MIN, -1, 300, i16::MAX];

pub const LONG_TABLE: [u32; 320] = {
    let (mut table, mut i) = ([0; 320], 0);
    while i < table.len() {
        table[i] = (i as u32).wrapping_mul(0x9e37_79b9);
        i += 1;
    }
    table
};

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
pub struct Pair<A, B> {
    pub first: A,
    pub second: B,
}

/// rustc reorders these fields.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, DeviceType)]
pub struct Mixed {
    pub small: u8,
    pub wide: i64,
    pub real: f32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
pub enum Shape<T> {
    Empty,
    Square(T),
    Oblong { width: T, height: T },
}

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
#[repr(u8)]
pub enum Packet {
    Byte(u8) = 200,
    Nothing = 3,
    Wide(u8, i64),
    Real { value: f32 },
}

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
#[repr(i16)]
pub enum Level {
    Low = -3,
    Middle,
    High = 300,
}

#[device]
impl Mixed {
    /// Gives what it was before.
    pub fn grow(&mut self, by: i64) -> Self {
        let before = *self;
        self.wide = self.wide.wrapping_add(by);
        before
    }
}

#[device]
impl Add for Mixed {
    type Output = Self;

    /// Not commutative, so that swapped operands show.
    fn add(self, other: Self) -> Self {
        Self { small: self.small ^ other.small, wide: self.wide - other.wide, ..other }
    }
}

#[device]
impl AddAssign for Mixed {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl Mul<u8> for Mixed {
    type Output = Self;

    fn mul(self, times: u8) -> Self {
        Self { real: self.real * times as f32, ..self }
    }
}

#[device]
impl Neg for Mixed {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.wide = -self.wide;
        self
    }
}

#[device]
pub trait Weigh: Copy {
    fn counts(self) -> bool;

    fn weight<T: Num>(self, full: T) -> T {
        if self.counts() { full } else { T::ZERO }
    }
}

#[device]
impl Weigh for bool {
    fn counts(self) -> bool {
        self
    }
}

/// Makes all NaNs one, since their signs and payloads may differ.
#[device]
pub fn quiet<F: Float>(value: F) -> F {
    if value.is_nan() { F::NAN } else { value }
}

#[device]
pub fn pick<T>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[device]
pub fn either<'p, T>(first: bool, a: &'p mut T, b: &'p mut T) -> &'p mut T {
    if first { a } else { b }
}

#[device]
pub fn larger<'p, T: PartialOrd>(a: &'p T, b: &'p T) -> &'p T {
    if a > b { a } else { b }
}

#[device]
pub fn exchange<T: Copy>(place: &mut T, value: T) -> T {
    let before = *place;
    *place = value;
    before
}

#[device]
pub fn step<T: Int>(place: &mut T) -> T {
    *place = place.wrapping_add(T::ONE);
    *place
}

#[device]
pub fn accumulate<T: Num>(total: &mut T, value: T) -> T {
    *total += value;
    *total
}

#[device]
pub fn product_plus<T: Num>(mut a: T, b: T, c: T) -> T {
    a *= b;
    a + c
}

#[device]
pub fn last_of<T: Copy, const N: usize>(values: [T; N]) -> T {
    values[N - 1]
}

#[device]
pub fn twice<T>(value: T, mut change: impl FnMut(T) -> T) -> T {
    let once = change(value);
    change(once)
}

#[device]
pub fn apply<A, R, F: FnOnce(A) -> R>(argument: A, function: F) -> R {
    function(argument)
}

#[device]
pub fn doubled<T>(mut change: impl FnMut(T) -> T) -> impl FnMut(T) -> T {
    move |value| twice(value, &mut change)
}

#[device]
pub fn widened<T>(result: Result<T, u8>) -> Result<T, u32> {
    Ok(result?)
}

#[device]
macro_rules! choose {
    ($first:expr, $a:expr, $b:expr) => {
        if $first { $a } else { $b }
    };
}

/// Its variable has a name that generated code uses too.
#[device]
macro_rules! discarding {
    ($first:expr, $second:expr) => {
        ({
            let a = $first;
            #[cfg(any())]
            let b = a;
            _ = a;
            $second
        })
    };
}
pub(crate) use {choose, discarding};
