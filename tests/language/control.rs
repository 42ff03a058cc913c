//! Branches, loops and jumps, as statements and as values.

use warpsmith::prelude::*;

use crate::edges::Below;

#[device]
fn halve(x: u32) -> Option<u32> {
    if x % 2 == 0 { Some(x / 2) } else { None }
}

#[device]
fn eighth(x: u32) -> Option<u32> {
    let quarter = halve(halve(x)?)?;
    Some(halve(quarter)? + 1)
}

#[device]
fn give_up(code: u32) -> ! {
    panic!("gave up with {code}")
}

agree! {
    fn blocks_and_branches_are_values(a: i32, b: i32) -> (i32, i32, i32) {
        let larger = if a > b { a } else if a < b { b } else { 0 };
        let nested = { let a = a / 2; { let a = a / 2; a } } + match b { 0 => 1, _ => { let b = b % 10; b } };
        (larger, nested, 1 + if a == 0 { return (7, 8, 9) } else { 2 })
    }

    fn labels_reach_outer_loops(limit: Below<40>) -> (u32, u32) {
        let (mut visits, mut last) = (0, 0);
        'rows: for row in 0..6u32 {
            let mut column = 0;
            'columns: while column < 6 {
                column += 1;
                loop {
                    if (row + column) % 4 == 0 { continue 'columns; }
                    if column > row + 1 { continue 'rows; }
                    if visits == limit.0 as u32 { break 'rows; }
                    break;
                }
                visits += 1;
                last = row * 10 + column;
            }
        }
        (visits, last)
    }

    fn break_carries_a_value(x: u32) -> (u32, u32, u32) {
        let mut n = 0;
        let root = 'search: loop {
            for step in 0..4 {
                if (n + step) * (n + step) >= x % 1000 { break 'search n + step; }
            }
            n += 4;
        };
        let class = 'class: {
            if x == 0 { break 'class 0; }
            let half = x / 2;
            if half < 4 { break 'class 1; }
            half
        };
        (root, class, loop { break x ^ 1; })
    }

    fn a_loop_can_be_the_result(x: u32) -> u32 {
        let mut x = x;
        loop {
            if x % 3 == 0 { break x; }
            if x == 1 { return 100; }
            x /= 2;
        }
    }

    fn ranges_are_evaluated_once(end: Below<6>) -> (u32, u8, u32) {
        let (mut limit, mut turns, mut sum) = (end.0, 0, 0);
        for mut i in 0..limit {
            limit += 1;
            i += 10;
            turns += 1;
            sum += i as u32;
        }
        for i in 250..=255u8 { sum += i as u32; }
        for _ in 5..limit { turns += 100; }
        (turns, limit, sum)
    }

    fn question_mark_returns_none(x: u32) -> u32 {
        let twice = |x| Some(halve(x)? * 4);
        eighth(x).unwrap_or(77) ^ twice(x / 4).unwrap_or(5)
    }

    fn if_let_and_let_chains(x: u32, y: u32) -> (u32, u32) {
        let single = if let Some(h) = halve(x) { h } else if let Some(h) = halve(y) { h / 2 } else { 9 };
        let chained = if x > 1 && let Some(a) = halve(x) && let Some(b) = halve(a) && b != y { b } else { 1 };
        (single, chained)
    }

    fn while_let_and_let_else(x: u32) -> (u32, u32) {
        let (mut rest, mut steps) = (x, 0);
        while let Some(next) = halve(rest) && next != 0 {
            rest = next;
            if steps == 20 { continue; }
            steps += 1;
        }
        let Some(h) = halve(x) else { return (rest, 1000) };
        let (1..=9 | 16) = h else { return (h, steps) };
        (rest, steps)
    }

    fn conditions_may_hold_statements(x: Below<9>) -> u32 {
        let (mut i, mut total) = (0, 0);
        while { i += 1; i < x.0 } && (i < 6 || { total += 100; i < 7 }) {
            if i == 2 { continue; }
            total += 1;
        }
        total
    }

    // Up to 13.3, ptxas would take the wrong operand for such a comparison.
    fn a_narrow_extremum_can_be_compared(x: u16) -> u16 {
        // SAFETY: it touches only its registers.
        unsafe {
            ptx!(
                "{{ .reg .pred p; .reg .u16 a;\nmax.u16 a, {x}, 1;\nsetp.eq.s16 p, a, 1;\nselp.u16 {out}, 77, a, p; }}",
                x = x,
                else if x <= 1 { 77 } else { x }
            )
        }
    }

    fn variables_can_be_set_later(x: i8) -> (i8, u64) {
        let sign;
        let (size, mut extra): (u64, u64) = (3, 0);
        let (low, high);
        if x < 0 { sign = -1; low = 1; high = 2 } else { sign = 1; (low, high) = (3, 4) }
        extra += low * high;
        (sign, size + extra)
    }

    fn diverging_expressions_fit_any_type(x: Below<6>) -> (u32, f32) {
        let a: u32 = match x.0 { 0 => give_up(3), 1 => { give_up(4); } 2 => return (1, 1.0), n => n as u32 };
        let pair = (a, if a == 3 { give_up(a) } else { 0.5 });
        if a == 4 { let _unused: f32 = { return (4, 4.0); }; }
        pair
    }

    // NVIDIA's older optimiser ends each of these loops after one turn.
    fn a_counter_can_be_compared_with_its_start(start: Below<3>, turns: Below<6>) -> [usize; 4] {
        let (start, turns, mut totals) = (start.0 as usize, turns.0 as usize, [0; 4]);
        let items = [1, 2, 3, 4, 5, 6, 7, 8];
        for i in 0..turns { totals[0] ^= start + i; }
        for i in start..start + turns { totals[1] ^= items[i - start]; }
        for i in 0..turns { totals[2] ^= items[start..start + i].len(); }
        for i in 0..turns {
            if start.wrapping_add(i) < start { break; }
            totals[3] ^= items[i];
        }
        totals
    }

    fn unroll_hints_change_nothing(x: u32) -> u32 {
        const TIMES: usize = 2;
        let mut total = x / 2;
        #[unroll]
        for i in 0..8 { total ^= i << i; }
        #[unroll(TIMES * 2)]
        for i in (0..x % 9).rev() { total = total / 2 + i; }
        #[unroll(1)]
        while total > 100 { total /= 3; }
        total
    }
}
