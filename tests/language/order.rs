//! The order of evaluation, which C++ mostly leaves open.

use std::ops::{Add, AddAssign};

use warpsmith::prelude::*;

use crate::edges::Below;

/// Appends a digit to `log`, and returns it.
#[device]
fn note(log: &mut u64, digit: u64) -> u64 {
    *log = *log * 10 + digit;
    digit
}

#[device]
fn three(a: u64, b: u64, c: u64) -> u64 {
    a * 100 + b * 10 + c
}

#[derive(Clone, Copy, Debug, DeviceType)]
struct Pair {
    first: u64,
    second: u64,
}

#[device]
impl AddAssign<u64> for Pair {
    fn add_assign(&mut self, amount: u64) {
        self.first += amount;
    }
}

#[device]
impl Pair {
    fn plus(self, amount: u64) -> u64 {
        self.first + amount
    }
}

#[device]
fn add_generic<T: AddAssign + Copy>(items: &mut [T], value: T, log: &mut u64) {
    items[note(log, 1) as usize] += {
        note(log, 2);
        value
    };
}

#[derive(DeviceType)]
struct Counter<'a>(&'a mut u64);

#[device]
impl Add<u64> for Counter<'_> {
    type Output = u64;

    fn add(self, amount: u64) -> u64 {
        *self.0 += amount;
        1
    }
}

agree! {
    fn operands_go_left_to_right() -> [u64; 8] {
        let mut log = 0;
        let sum = note(&mut log, 1) + note(&mut log, 2) * note(&mut log, 3);
        let call = three(note(&mut log, 4), log % 10, note(&mut log, 5));
        let array = [note(&mut log, 6), log % 10, note(&mut log, 7)];
        let pair = Pair { second: note(&mut log, 8), first: note(&mut log, 9) };
        [sum, call, array[0], array[1], array[2], pair.first, pair.second, log]
    }

    fn a_variable_is_read_before_a_later_write(start: Below<3>) -> [u64; 5] {
        let mut x = start.0 as u64;
        let block = x + { x = 5; x };
        let call = x * note(&mut x, 2);
        let mut pair = Pair { first: 1, second: 0 };
        let receiver = pair.plus({ pair.first = 50; 1 });
        let compared = (x == { x += 1; x }) as u64;
        [block, call, receiver, compared, Counter(&mut x) + 7 + x]
    }

    fn assignment_evaluates_the_value_first() -> ([u64; 3], u64, u64) {
        let (mut items, mut log) = ([0; 3], 0);
        items[note(&mut log, 1) as usize] = note(&mut log, 2);
        let mut i = 0;
        items[i] = { i = 2; 9 };
        let mut x = 1;
        x += { x = 10; 5 };
        (items, log, x)
    }

    fn compound_assignment_order_depends_on_the_types() -> (u64, u64, u64, u64) {
        let (mut primitive, mut overloaded, mut generic) = (0, 0, 0);
        let mut numbers = [0u64; 3];
        numbers[note(&mut primitive, 1) as usize] += note(&mut primitive, 2);
        let mut pairs = [Pair { first: 0, second: 0 }; 3];
        pairs[note(&mut overloaded, 1) as usize] += note(&mut overloaded, 2);
        add_generic(&mut numbers, 5, &mut generic);
        (primitive, overloaded, generic, numbers[1] + pairs[1].first)
    }

    fn the_first_panic_wins(which: Below<6>, i: Below<5>, j: Below<5>) -> u32 {
        let (i, j) = (i.0 as usize, j.0 as usize);
        let (mut a, b, grid) = ([1u32, 2], [0u32, 4, 5], [[1u32; 2]; 3]);
        match which.0 {
            0 => a[i] + b[j],
            1 => 7 / b[j] + a[i],
            2 => { a[i] = b[j]; a[0] }
            3 => { a[i] /= b[j]; a[1] }
            4 => grid[i][b[j] as usize],
            _ => { let _ = a[i]; b[j]; 0 }
        }
    }

    fn lazy_operators_skip_their_right_side(i: Below<3>) -> (bool, bool, u64) {
        let (x, i, mut log) = ([5, 5, 7], i.0 as usize, 0);
        let is_new = i == 0 || x[i] != x[i - 1];
        let both = i > 0 && { note(&mut log, 1); i > 1 } && note(&mut log, 2) == 2 || note(&mut log, 3) == 0;
        (is_new, both, log)
    }

    fn destructuring_assignment(a: u8, b: u8) -> (u8, u8, [u8; 3], u64, u64) {
        let (mut a, mut b, mut items, mut first, mut log) = (a, b, [0; 3], 0, 0);
        (a, b) = (b, a);
        [items[0], _, items[2]] = [a, 1, b];
        (items[note(&mut log, 1) as usize], ..) = (9, note(&mut log, 2), 3);
        Pair { first, .. } = Pair { first: 4, second: 5 };
        _ = note(&mut log, 3);
        (a, b, items, first, log)
    }

    fn a_value_is_built_before_it_is_stored(a: u8, b: u8) -> ([u8; 2], Pair) {
        let mut items = [a, b];
        items = [items[1], items[0]];
        let mut pair = Pair { first: a as u64, second: b as u64 };
        pair = Pair { first: pair.second, second: pair.first };
        (items, pair)
    }
}
