//! Patterns of every kind.

use std::cmp::Ordering;

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum Token {
    End,
    Number(i32),
    Pair(i32, i32),
    Span { from: u8, to: u8 },
}

#[device]
fn token(kind: u8, x: i32) -> Token {
    match kind {
        0 => Token::End,
        1 => Token::Number(x),
        2 => Token::Pair(x, x / 2),
        _ => Token::Span { to: x as u8, from: 3 },
    }
}

const LIMIT: i32 = 7;
const SPECIAL: Token = Token::Pair(2, 1);
const ORIGIN: (u8, [i8; 2]) = (0, [0, -1]);

agree! {
    fn literals_and_ranges(x: i32, c: char, f: f32) -> [u8; 3] {
        [
            match x { i32::MIN => 0, ..-2 => 1, -2 | -1 => 2, 0..3 => 3, LIMIT => 4, 3..=LIMIT => 5, 8.. => 6 },
            match c { 'a'..='y' | '0' => 0, 'é' => 1, '\u{e000}'.. => 2, _ => 3 },
            match f { 0.1 => 0, 0.0 => 1, ..0.0 => 2, 1.0..=3.0 => 3, f32::INFINITY => 4, _ => 5 },
        ]
    }

    fn wide_and_boolean_literals(x: u128, b: bool) -> u8 {
        match (x, b) { (u128::MAX, true) => 0, (0x1_0000_0000_0000_0000, _) => 1, (_, false) => 2, (..=7, true) => 3, _ => 4 }
    }

    fn variants_bindings_and_guards(kind: Below<4>, x: i32) -> i32 {
        match token(kind.0, x) {
            SPECIAL => -100,
            Token::Number(n @ 1..=3) => n * 10,
            Token::Number(n) | Token::Pair(_, n) if n < 0 => -1,
            whole @ Token::Pair(a, ..) if a > 30 => (whole == SPECIAL) as i32,
            Token::Pair(.., b) => b,
            Token::Span { to: 0, .. } | Token::End => 0,
            Token::Span { from, to: end } => from as i32 + end as i32,
            Token::Number(n) if let Some(next) = n.checked_add(1) => next,
            _ => 5,
        }
    }

    fn a_guard_is_tried_for_each_alternative(a: Below<4>, b: Below<4>) -> (u8, u32) {
        let mut tries = 0;
        let picked = match (a.0, b.0) { (x, _) | (_, x) if x > 1 => x, _ => 9 };
        match a.0 { 1 | 0..=2 if { tries += 1; false } => tries += 100, _ => {} }
        (picked, tries)
    }

    fn renamed_variants_are_followed(kind: Below<4>) -> (u8, i32) {
        use Token::{End as Number, Number as Pair, Pair as End};
        type Alias = Token;
        let made = match kind.0 { 0 => Number, 1 => Pair(4), 2 => End(1, 2), _ => Alias::Span { from: 1, to: 2 } };
        let payload = match made { Number => 0, Pair(n) => n, End(_, n) => n, Alias::Span { .. } => -1 };
        (match made { Token::End => 0, Token::Number(_) => 1, Token::Pair(..) => 2, _ => 3 }, payload)
    }

    fn bindings_borrow_through_references(kind: Below<4>, x: i32) -> (i32, i32) {
        let mut token = token(kind.0, x / 4);
        match &mut token {
            Token::Number(n) => *n += 1,
            Token::Pair(a, b) => std::mem::swap(a, b),
            Token::Span { to, .. } => *to /= 2,
            Token::End => {}
        }
        if let Token::Pair(ref mut a, ref b) = token { *a -= *b; }
        let twice = &&Some(&token);
        let seen = match twice { Some(Token::Number(n) | Token::Pair(n, _)) => *n, Some(Token::End) => -1, _ => -2 };
        let &(copied, &inner) = &(seen, &x);
        (copied, inner)
    }

    fn a_binding_is_a_copy(x: u8) -> (u8, u8) {
        let mut pair = (x, 1u8);
        let (mut first, _) = pair;
        first ^= 1;
        match pair { (kept, _) => { pair.0 = 0; (first, kept ^ pair.0) } }
    }

    fn slices_and_arrays(length: Below<6>) -> (u32, u32, [u32; 5]) {
        let mut all = [1u32, 2, 3, 4, 5];
        let class = match &all[..length.0 as usize] {
            [] => 0,
            [only] => *only,
            [1, second] => 10 + second,
            [first, middle @ .., 4] => 100 * first + middle.len() as u32,
            [.., before, last] => before * last,
        };
        let [head, rest @ ..] = all;
        let [first, inner @ .., _] = &mut all;
        (*first, inner[0]) = (9, 8);
        if let [_, ref mut tail @ ..] = all[2..] { tail[1] = 7; }
        (class, head + rest[3], all)
    }

    fn tuples_and_constants(a: Below<2>, b: i8) -> (u8, i8, bool) {
        let (first, .., last) = (a.0, 1.0, 'x', b);
        let [(_, inner)] = [((), (last,))];
        (first, inner.0, matches!((a.0, [0, b]), ORIGIN))
    }

    fn options_and_orderings(a: i8, b: i8) -> (u8, bool) {
        let nested = if a < 0 { None } else { Some(if b < 0 { None } else { Some(a.cmp(&b)) }) };
        let class = match nested {
            None => 0,
            Some(None) => 1,
            Some(Some(Ordering::Less)) => 2,
            Some(Some(order @ (Ordering::Equal | Ordering::Greater))) => (3 + order as i8) as u8,
        };
        (class, matches!(nested, Some(Some(order)) if order != Ordering::Equal))
    }

    fn parameters_and_loops_take_patterns(x: u8) -> u32 {
        #[device]
        fn weigh((a, b): (u32, u32), &[c, _]: &[u32; 2], _: bool) -> u32 { a + 2 * b + 3 * c }
        let mut total = 0;
        for &(weight, [low, high]) in &[(1, [x as u32, 2]), (3, [4, 5])] {
            total += weigh((weight, low), &[high, 0], true);
        }
        total
    }
}
