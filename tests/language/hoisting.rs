//! Bounds checks that are hoisted out of a loop or a run of statements.

use warpsmith::Error;
use warpsmith::prelude::*;

use crate::edges::Below;

const TABLE: [u32; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

agree! {
    fn wide_indices_meet_short_slices(form: Below<7>, a: usize, b: usize, count: Below<4>) -> u32 {
        let table = TABLE;
        let (x, count, mut sum) = (&table[..9], count.0 as usize, 0);
        let end = a.saturating_add(count);
        match form.0 {
            0 => for i in a..end { sum += x[i + b] },
            1 => for i in a..end { sum += x[i - b] },
            2 => for i in a..end { sum += x[b - i] },
            3 => for i in 0..count { let row = i * a; sum += x[row + b] },
            4 => for i in a..end { sum += x[i * b] },
            5 => for i in a..end { sum += x[i as u32 as usize] + table[b + i] },
            _ => for i in end..a { sum += x[i] },
        }
        sum
    }

    fn a_closure_replaces_the_slice(form: Below<2>, count: Below<6>) -> u32 {
        let table = TABLE;
        let (mut this, mut next, mut sum) = (&table[..5], &table[5..7], 0);
        let mut alternate = || for i in 0..count.0 as usize {
            sum += this[i];
            std::mem::swap(&mut this, &mut next);
        };
        if form.0 == 0 {
            alternate();
        }
        let (mut grown, mut a, mut b) = (&table[..0], 0, 0);
        let mut grow = || { grown = &table[..]; a = grown[0]; b = grown[1]; };
        grow();
        sum + a * b
    }

    fn narrow_and_signed_counters(form: Below<5>, a: i8, b: i8, count: Below<4>) -> u32 {
        let table = [1; 300];
        let (x, end, mut sum) = (&table[..130], a.saturating_add(count.0 as i8), 0);
        match form.0 {
            0 => for i in a..end { sum += x[(i + b) as usize] },
            1 => for i in a..end { sum += x[(i * b) as usize] },
            2 => for i in a..end { sum += x[(b - i) as usize] },
            3 => for i in a..end { sum += x[(i as u8 * b as u8) as usize] },
            _ => for i in a as u8..end as u8 { sum += x[i as i8 as usize] },
        }
        sum
    }

    fn adapted_ranges(form: Below<6>, start: Below<12>, end: Below<14>, step: Below<4>) -> u32 {
        let table = TABLE;
        let (start, end, step) = (start.0 as usize, end.0 as usize, step.0 as usize);
        let (x, mut sum) = (&table[..9], 0);
        match form.0 {
            0 => for i in (start..end).step_by(step) { sum = 2 * sum + x[i] },
            1 => for i in (start..=end).rev().step_by(step) { sum = 2 * sum + x[i] },
            2 => for i in (start..end).step_by(step).rev() { sum = 2 * sum + x[i - 1] },
            3 => for i in (start..end).skip(step).take(3) { sum = 2 * sum + x[i] },
            4 => for i in (start as u128..end as u128).step_by(step) { sum += x[i as usize] },
            _ => for i in start..end { if i == 8 + step { break } sum += x[i] },
        }
        sum
    }

    fn what_changes_is_not_foreseen(form: Below<5>, n: Below<8>) -> u32 {
        let (table, n, mut sum) = (TABLE, n.0 as usize, 0);
        let (x, mut shrinking) = (&table[..9], &table[..9]);
        match form.0 {
            0 => for i in 0..n { sum += shrinking[i] + x[i]; shrinking = &shrinking[1..] },
            1 => {
                let behind = &mut shrinking;
                for i in 0..n { sum += behind[i] + x[i]; *behind = &behind[1..] }
            }
            2 => for mut i in 0..n { i += 4; sum += x[i] },
            3 => for i in 0..n { let Some(i) = i.checked_add(4) else { break }; sum += x[i] },
            _ => {
                let late: usize;
                match n { 0 => late = 0, _ => late = n + 4 }
                sum += x[late];
                sum += x[n];
                sum += 1;
            }
        }
        sum
    }

    fn a_run_panics_first_where_rust_does(a: usize, b: usize, c: Below<11>) -> u32 {
        let (table, c, mut sum) = (TABLE, c.0 as usize, 0);
        let x = &table[..9];
        if c == 10 { return 0; }
        sum += if a < 40 && c != 3 { x[a + 1] } else { 1 };
        if b > 2 || x[c] == 2 { sum += 100 / c as u32 } else { sum += x[b - a] }
        if c == 5 { return sum; }
        sum += x[b * a];
        sum
    }

    fn unused_and_converted_indices(form: Below<5>, n: Below<12>, scale: f32) -> u32 {
        let (table, n, mut sum) = (TABLE, n.0 as usize, 0);
        let x = &table[..9];
        match form.0 {
            0 => { sum += x[0]; { let _ = x[n]; } sum += x[1]; sum += 1; }
            1 => { sum += x[0]; _ = x[n]; x[n + 1]; sum += 1; }
            2 => { sum += x[scale as usize]; sum += x[(n > 3) as usize + 8]; sum += 1; }
            3 => for i in 0..n { sum += x[scale as usize + i] },
            _ => {
                #[unroll]
                for i in 0..4 { sum += x[n + i] }
            }
        }
        sum
    }

    fn tests_that_share_a_limit(a: i64, b: i64, limit: i64) -> (bool, bool, bool, bool) {
        let (pair, mut moving) = ((a, limit), limit);
        (
            a < limit && b < limit,
            a >= limit || b >= limit,
            (b, a) < pair && (a, b) <= pair,
            a < moving && { moving = b; limit } < moving,
        )
    }
}

/// A loop and then a run, which both write before they may panic.
#[kernel]
fn copy(count: usize, last: usize, from: &[u32], to: &mut [u32]) {
    for i in 0..count {
        to[i] = from[i];
    }
    to[0] += from[1];
    to[1] += from[last];
}

#[test]
fn a_panic_leaves_exactly_what_came_before_it() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let from = dev.upload(&[1, 2, 3])?;
    for (count, last, index, expected) in
        [(4, 0, 3, [1, 2, 3, 0]), (2, 1 << 32, 1u64 << 32, [3, 2, 0, 0])]
    {
        let mut to = dev.zeros(4)?;
        let launch = copy(count, last, &from, &mut to);
        assert_eq!(versions(&launch), 2);
        launch.launch(&dev, Grid::new(1, 1))?;
        let Err(Error::Panic(panic)) = dev.sync() else { panic!("no panic at {index}") };
        let message = format!("index out of bounds: the len is 3 but the index is {index}");
        assert_eq!((panic.message, to.to_vec()?), (message, expected.to_vec()));
    }
    Ok(())
}

/// Each block adds up the tiles of `x`, mirrored. Block 1 starts later, and so may run past the end.
#[kernel(threads = 64)]
fn mirror_tiles(tiles: usize, shift: usize, x: &[u32], sums: &mut [u32]) {
    let (tile, t) = (shared::array::<u32, 64>(), thread::idx().x as usize);
    let first = block::id() * shift;
    for start in (0..tiles * 64).step_by(64) {
        tile[t] = x[first + start + t];
        block::sync();
        for k in 0..2 {
            sums[thread::global_id()] += tile[63 - t] * x[k];
        }
        block::sync();
    }
}

#[test]
fn a_block_chooses_the_version_of_a_loop_with_barriers() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let x = dev.upload(&Vec::from_iter(0..192))?;
    for (tiles, shift) in [(0, 999), (3, 0), (2, 64), (2, 65)] {
        let mut sums = dev.zeros(128)?;
        let launch = mirror_tiles(tiles, shift, &x, &mut sums);
        assert!(launch.cuda_source()?.contains("&& ws::hoist::all_in_block("));
        launch.launch(&dev, Grid::new(2, 64))?;
        if shift == 65 {
            let Err(Error::Panic(panic)) = dev.sync() else { panic!("no panic") };
            assert_eq!(panic.message, "index out of bounds: the len is 192 but the index is 192");
            continue;
        }
        let sum =
            |i: usize| (0..tiles).map(move |n| (i / 64 * shift + n * 64 + 63 - i % 64) as u32);
        assert_eq!(sums.to_vec()?, Vec::from_iter((0..128).map(|i| sum(i).sum::<u32>())));
    }
    Ok(())
}

#[test]
fn both_versions_of_a_loop_have_the_same_shared_array() -> warpsmith::Result<()> {
    #[kernel(threads = 64)]
    fn mirror(n: usize, x: &[u32], y: &mut [u32]) {
        let t = thread::idx().x as usize;
        for i in 0..2 {
            let tile = shared::array::<u32, 64>();
            tile[t] = if t + i < n { x[t + i] } else { 0 };
            block::sync();
            y[t] += tile[63 - t];
            block::sync();
        }
    }
    // On the CPU device each thread chooses for itself, and here they differ.
    let dev = Device::auto()?;
    let (x, mut y) = (dev.upload(&[1; 40])?, dev.zeros(64)?);
    let launch = mirror(40, &x, &mut y);
    assert_eq!(versions(&launch), 1);
    launch.launch(&dev, Grid::new(1, 64))?;
    assert_eq!(y.to_vec()?, [&[0; 24][..], &[1], &[2; 39]].concat());
    Ok(())
}

#[test]
fn a_block_does_not_vote_unless_an_iteration_goes_straight_to_a_barrier() -> warpsmith::Result<()> {
    #[kernel]
    fn detours(n: usize, x: &[u32], y: &mut [u32]) {
        for i in 0..n {
            if x[i] == 0 {
                break;
            }
            block::sync();
        }
        for i in 0..n {
            if x[i] == 0 {
                block::sync();
            }
        }
        for i in 0..n {
            atomic::store(&mut y[i], 1);
            block::sync();
        }
    }
    let dev = Device::auto()?;
    assert_eq!(versions(&detours(0, &dev.zeros(9)?, &mut dev.zeros(9)?)), 0);
    Ok(())
}

#[test]
fn code_in_which_threads_meet_otherwise_has_one_version() -> warpsmith::Result<()> {
    #[device]
    fn wait(x: u32) -> u32 {
        block::sync();
        x
    }
    #[device]
    fn each(x: &[u32], visit: impl Fn(u32) -> u32) {
        for i in 0..9 {
            visit(x[i]);
        }
    }
    #[kernel]
    fn meeting(x: &[u32], y: &mut [u32]) {
        for i in 0..9 {
            y[i] = wait(x[i]);
        }
        y[0] = x[0];
        y[1] = warp::shuffle(x[1], 0);
        each(x, wait);
        each(x, &|item: u32| warp::shuffle(item, 0));
    }
    let dev = Device::auto()?;
    assert_eq!(versions(&meeting(&dev.zeros(9)?, &mut dev.zeros(9)?)), 0);
    Ok(())
}

/// How many pieces of a kernel have two versions.
fn versions(kernel: &Launch<'_>) -> usize {
    kernel.cuda_source().unwrap().matches("ws::hoist::all").count()
}
