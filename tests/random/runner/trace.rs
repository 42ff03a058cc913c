//! What a run shows of itself: the bits of each value that it records, in order.

use std::cmp::Ordering;

use warpsmith::prelude::*;

use crate::library::{Level, Mixed, Packet, Pair, Shape, quiet};

const WORDS: usize = 32;

#[derive(Clone, Copy, Default, PartialEq, DeviceType)]
pub struct Trace {
    words: [u64; WORDS],
    count: usize,
}

impl Trace {
    pub fn words(&self) -> &[u64] {
        &self.words[..self.count.min(WORDS)]
    }
}

/// Once the trace is full, words are mixed into those before them.
#[device]
#[inline(never)]
fn put(word: u64, trace: &mut Trace) {
    let slot = &mut trace.words[trace.count % WORDS];
    *slot = slot.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ word;
    trace.count += 1;
}

#[device]
#[inline(never)]
pub fn record<T: Record>(value: T, trace: &mut Trace) {
    value.put_in(trace);
}

#[device]
#[inline(never)]
pub fn record_all<T: Record>(values: &[T], trace: &mut Trace) {
    put(values.len() as u64, trace);
    for &value in values {
        record(value, trace);
    }
}

/// Shows when an operand is evaluated.
#[device]
pub fn note<T: Record>(value: T, trace: &mut Trace) -> T {
    record(value, trace);
    value
}

#[device]
pub trait Record: Copy {
    fn put_in(self, trace: &mut Trace);
}

#[device]
impl Record for () {
    fn put_in(self, trace: &mut Trace) {
        put(0, trace);
    }
}

/// Implements `Record` by a block that has `self` as `$value`.
macro_rules! records {
    ($([$($generics:tt)*] $ty:ty => |$value:pat_param, $trace:ident| $body:expr;)*) => {$(
        #[device]
        impl<$($generics)*> Record for $ty {
            fn put_in(self, $trace: &mut Trace) {
                let $value = self;
                $body;
            }
        }
    )*};
}

macro_rules! records_as_word {
    ($($ty:ty),*) => { records! { $([] $ty => |value, trace| put(value as u64, trace);)* } };
}

records_as_word!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, bool, char, Level, Ordering);

records! {
    [] u128 => |value, trace| record(((value >> 64) as u64, value as u64), trace);
    [] i128 => |value, trace| record(value as u128, trace);
    [] f32 => |value, trace| record(quiet(value).to_bits(), trace);
    [] f64 => |value, trace| record(quiet(value).to_bits(), trace);
    [T: Record, const N: usize] [T; N] => |values, trace| record_all(&values, trace);
    [A: Record, B: Record] (A, B) => |(a, b), trace| { record(a, trace); record(b, trace) };
    [A: Record, B: Record, C: Record] (A, B, C) => |(a, b, c), trace| {
        record(a, trace);
        record(b, trace);
        record(c, trace)
    };
    [A: Record, B: Record] Pair<A, B> => |pair, trace| record((pair.first, pair.second), trace);
    [] Mixed => |mixed, trace| record((mixed.small, mixed.wide, mixed.real), trace);
    [T: Record] Option<T> => |option, trace| match option {
        None => put(0, trace),
        Some(value) => { put(1, trace); record(value, trace) }
    };
    [T: Record] Shape<T> => |shape, trace| match shape {
        Shape::Empty => put(0, trace),
        Shape::Square(side) => record_all(&[side], trace),
        Shape::Oblong { width, height } => record_all(&[width, height], trace),
    };
    [] Packet => |packet, trace| match packet {
        Packet::Byte(byte) => record((0u8, byte), trace),
        Packet::Nothing => put(1, trace),
        Packet::Wide(byte, wide) => record((2u8, byte, wide), trace),
        Packet::Real { value } => record((3u8, value), trace),
    };
}
