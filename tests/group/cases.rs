//! What each rank of a group does in a test, however it was started. Each draws the data of all from the same seeds.

use std::cmp::{Ordering, Reverse};
use std::fmt::Debug;
use std::time::Duration;

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::outcomes::assert_error;

/// Runs every case, on groups from `join`.
pub fn all(join: impl Fn() -> Result<Group>) -> Result<()> {
    let group = join()?;
    for case in [sorts, collectives, panics, too_little_memory, bad_arguments, other_captures] {
        case(&group)?;
    }
    one_leaves(group)?;
    one_is_late(join()?)
}

#[track_caller]
fn assert_blames<T: Debug>(result: Result<T>, culprit: usize, words: &[&str]) {
    assert!(matches!(result, Err(Error::OnRank { rank, .. }) if rank == culprit), "{result:?}");
    assert_error(result, &[&[&*format!("rank {culprit} ")], words].concat());
}

/// Keys, each with its place among those of all ranks.
type Rows = Vec<(u32, u32)>;

/// The rows of each rank.
fn draw(group: &Group, seed: u64) -> Vec<Rows> {
    let mut rng = Rng::with_seed(seed);
    let longest = if group.device().is_gpu() { 400_000 } else { 3000 };
    let lens = Vec::from_iter((0..group.size()).map(|_| {
        let most = [0, 3, 300, longest, longest][rng.usize(..5)];
        rng.usize(..=most)
    }));
    let distinct = [1, 3, 500, u32::MAX][seed as usize % 4];
    let mut keys = Vec::from_iter((0..lens.iter().sum()).map(|_| rng.u32(..distinct)));
    match seed % 5 {
        0 => keys.sort_unstable(),
        1 => keys.sort_unstable_by_key(|&key| Reverse(key)),
        _ => {}
    }
    let mut rows = keys.into_iter().zip(0..);
    lens.iter().map(|&len| rows.by_ref().take(len).collect()).collect()
}

/// So many rows for each rank, whose keys are all different.
fn even(group: &Group, len: u32) -> Vec<Rows> {
    let row = |place: u32| (place.wrapping_mul(0x9e37_79b9), place);
    (0..group.size() as u32).map(|rank| (rank * len..(rank + 1) * len).map(row).collect()).collect()
}

/// This rank's share of all the rows, after `sort`.
fn expected(group: &Group, all: &[Rows], sort: impl FnOnce(&mut Rows)) -> Rows {
    let mut sorted = all.concat();
    sort(&mut sorted);
    sorted[all[..group.rank()].concat().len()..][..all[group.rank()].len()].to_vec()
}

struct Table {
    keys: Buffer<u32>,
    places: Buffer<u32>,
}

impl Table {
    fn of(group: &Group, all: &[Rows]) -> Result<Self> {
        let (keys, places): (Vec<_>, Vec<_>) = all[group.rank()].iter().copied().unzip();
        Ok(Self { keys: group.device().upload(&keys)?, places: group.device().upload(&places)? })
    }

    fn rows(&self) -> Result<Rows> {
        Ok(self.keys.to_vec()?.into_iter().zip(self.places.to_vec()?).collect())
    }

    #[track_caller]
    fn assert_intact(&self, group: &Group, all: &[Rows]) -> Result<()> {
        let mut rows = self.rows()?;
        rows.sort_unstable_by_key(|row| row.1);
        assert!(rows == all[group.rank()], "rank {} has lost rows", group.rank());
        Ok(())
    }
}

/// How the comparator of the tests behaves.
#[derive(Clone, Copy, DeviceType)]
#[repr(u32)]
enum Mode {
    ByLastDigit,
    Inconsistent,
    /// At two keys of which either is this one.
    PanicsAt(u32),
    /// At these two, of which the first is less.
    PanicsBetween(u32, u32),
}

fn compared(mode: Mode) -> impl OrderOf<u32> {
    Order::ascending().by(device_fn!(move |a: u32, b: u32| -> Ordering {
        match mode {
            Mode::ByLastDigit => (a % 10).cmp(&(b % 10)),
            Mode::Inconsistent => (a.wrapping_mul(b | 1) >> 9 & 3).cmp(&1),
            Mode::PanicsAt(key) => {
                assert!(a != key && b != key, "met the key");
                a.cmp(&b)
            }
            Mode::PanicsBetween(low, high) => {
                assert!((a.min(b), a.max(b)) != (low, high), "met the keys");
                a.cmp(&b)
            }
        }
    }))
}

pub fn sorts(group: &Group) -> Result<()> {
    for seed in 0..20 {
        let all = draw(group, seed);
        let (mut bare, mut pairs) = (Table::of(group, &all)?.keys, Table::of(group, &all)?);
        group.sort(&mut bare)?;
        let ascending = expected(group, &all, |rows| rows.sort_by_key(|row| row.0));
        assert!(bare.to_vec()?.into_iter().eq(ascending.iter().map(|row| row.0)), "seed {seed}");
        let Table { keys, places } = &mut pairs;
        let rows = match seed % 3 {
            0 => group.sort_pairs(keys, places).map(|()| ascending)?,
            1 => {
                group.sort_pairs_with(keys, places, Order::descending())?;
                expected(group, &all, |rows| rows.sort_by_key(|row| Reverse(row.0)))
            }
            _ => {
                group.sort_pairs_with(keys, places, compared(Mode::ByLastDigit))?;
                expected(group, &all, |rows| rows.sort_by_key(|row| row.0 % 10))
            }
        };
        assert!(pairs.rows()? == rows, "seed {seed}");
    }
    // Even a comparator that is no order loses nothing.
    let all = even(group, 1500);
    let mut table = Table::of(group, &all)?;
    group.sort_pairs_with(&mut table.keys, &mut table.places, compared(Mode::Inconsistent))?;
    let everything =
        Table { keys: group.all_gather(&table.keys)?, places: group.all_gather(&table.places)? };
    let mut rows = everything.rows()?;
    rows.sort_unstable_by_key(|row| row.1);
    assert!(rows == all.concat());
    Ok(())
}

/// It does not commute, and overflows for a large total.
fn append_digit() -> impl DeviceFn<fn(u32, u32) -> u32> {
    device_fn!(|total: u32, digit: u32| -> u32 { total.strict_mul(10) + digit })
}

pub fn collectives(group: &Group) -> Result<()> {
    let (dev, rank, size) = (group.device(), group.rank(), group.size());
    for (seed, len) in (0..).zip([0, 1, 2, 7, 1000]) {
        let digit = |rank: usize, i: usize| (rank * 7 + i) as u32 % 10;
        let digits = |rank: usize, len: usize| Vec::from_iter((0..len).map(|i| digit(rank, i)));
        let mut data = dev.upload(&digits(rank, len))?;
        group.all_reduce(&mut data, append_digit())?;
        let total = |i| (0..size).fold(0, |total, rank| 10 * total + digit(rank, i));
        assert_eq!(data.to_vec()?, Vec::from_iter((0..len).map(total)));

        let mut data = dev.upload(&digits(rank, len + 2))?;
        group.broadcast(&mut data.slice_mut(1..=len), len % size)?;
        let source = |i: usize| if (1..=len).contains(&i) { len % size } else { rank };
        assert_eq!(data.to_vec()?, Vec::from_iter((0..len + 2).map(|i| digit(source(i), i))));

        let parts = (0..size).map(|from| digits(from, len * size)[rank * len..][..len].to_vec());
        let received = group.all_to_all(&dev.upload(&digits(rank, len * size))?)?;
        assert_eq!(received.to_vec()?, Vec::from_iter(parts).concat());

        let all = draw(group, seed);
        assert!(group.all_gather(&dev.upload(&all[rank])?)?.to_vec()? == all.concat());

        let part = |from: usize, to: usize| {
            Vec::from_iter(all[from].iter().copied().filter(|row| row.0 as usize % size == to))
        };
        let [sent, wanted] = [true, false].map(|sends| {
            Vec::from_iter(
                (0..size).map(|other| if sends { part(rank, other) } else { part(other, rank) }),
            )
        });
        let lens = |parts: &[Rows]| Vec::from_iter(parts.iter().map(Vec::len));
        let (received, found) =
            group.all_to_all_with(&dev.upload(&sent.concat())?, &lens(&sent))?;
        assert!((received.to_vec()?, found) == (wanted.concat(), lens(&wanted)));
    }
    // Longer than one of MPI's messages.
    let long = b"seventeen letters".repeat(1 << 20);
    let mut data = if rank == 0 { dev.upload(&long)? } else { dev.zeros(long.len())? };
    group.broadcast(&mut data, 0)?;
    let gathered =
        group.all_gather(&data.slice(..if rank == size - 1 { long.len() } else { 0 }))?;
    assert!(gathered.to_vec()? == long);
    Ok(())
}

#[kernel]
fn poke(x: &mut [u32], at: usize) {
    x[at] = 0;
}

pub fn panics(group: &Group) -> Result<()> {
    let (dev, last) = (group.device(), group.size() - 1);
    let (all, is_last) = (even(group, 700), group.rank() == last);
    let mut table = Table::of(group, &all)?;
    if is_last {
        poke(&mut dev.zeros(1)?, 5).launch(dev, 1)?;
    }
    assert_blames(
        group.sort_pairs(&mut table.keys, &mut table.places),
        last,
        &["`poke`", "cases.rs:", "out of bounds"],
    );
    assert!(table.rows()? == all[group.rank()]);

    let order = compared(Mode::PanicsAt(all[last][5].0));
    assert_blames(
        group.sort_pairs_with(&mut table.keys, &mut table.places, order),
        last,
        &["met the key"],
    );
    table.assert_intact(group, &all)?;

    // Neighbours that start on different ranks meet among the samples, or else after the exchange.
    let mut sorted = all.concat();
    sorted.sort_unstable();
    let apart = sorted.array_windows().rev().filter(|[a, b]| a.1 / 700 != b.1 / 700);
    let mut culprits = Vec::new();
    for [low, high] in apart.take(4) {
        let order = compared(Mode::PanicsBetween(low.0, high.0));
        let result = group.sort_pairs_with(&mut table.keys, &mut table.places, order);
        let Err(Error::OnRank { rank, .. }) = result else { panic!("{result:?}") };
        assert_error(result, &["met the keys"]);
        culprits.push(rank);
        table.assert_intact(group, &all)?;
    }
    assert!(last == 0 || culprits.contains(&last), "{culprits:?}");

    if last > 0 {
        // Only the rank that combines the last share overflows.
        let digits = Vec::from_iter((0..=last).map(|i| if i == last { u32::MAX } else { 1 }));
        let mut data = dev.upload(&digits)?;
        assert_blames(group.all_reduce(&mut data, append_digit()), last, &["overflow"]);
        assert_eq!(data.to_vec()?, digits);
    }
    group.sort_pairs(&mut table.keys, &mut table.places)?;
    assert!(table.rows()? == expected(group, &all, |rows| rows.sort_unstable()));
    Ok(())
}

pub fn too_little_memory(group: &Group) -> Result<()> {
    let (dev, culprit, all) = (group.device(), group.size() / 2, even(group, 9000));
    let mut table = Table::of(group, &all)?;
    let allow = |more: usize| {
        if group.rank() == culprit {
            dev.set_memory_limit(dev.memory_in_use().saturating_add(more));
        }
    };
    allow(0);
    assert_blames(group.all_gather(&table.keys), culprit, &["out of memory"]);
    let mut failures = 0;
    while let error @ Err(_) = group.sort_pairs(&mut table.keys, &mut table.places) {
        assert_blames(error, culprit, &["out of memory"]);
        table.assert_intact(group, &all)?;
        failures += 1;
        allow(failures * 40_000);
    }
    allow(usize::MAX);
    assert!(failures > 1 && table.rows()? == expected(group, &all, |rows| rows.sort_unstable()));
    Ok(())
}

pub fn bad_arguments(group: &Group) -> Result<()> {
    let (dev, size, last) = (group.device(), group.size(), group.size() - 1);
    let (all, is_last) = (even(group, 30), group.rank() == last);
    let mut table = Table::of(group, &all)?;
    let (Table { keys, places }, odd) = (&mut table, usize::from(is_last));
    let mut elsewhere = dev.new_stream()?.zeros::<u32>(30)?;
    assert_blames(
        group.sort(if is_last { &mut elsewhere } else { keys }),
        last,
        &["another device"],
    );
    assert_blames(
        group.all_to_all_with(keys, &vec![30 / size + odd; size]),
        last,
        &["do not divide 30 elements"],
    );
    let quick =
        Order::ascending().algorithm(if is_last { Algorithm::Quick } else { Algorithm::Stable });
    assert_blames(group.sort_pairs_with(keys, places, quick), last, &["sort across ranks"]);
    assert_blames(
        group.sort_pairs(keys, &mut places.slice_mut(odd..)),
        last,
        &["30 keys with 29 values"],
    );
    assert_error(group.broadcast(keys, size), &[&format!("no rank {size} in a group of {size}")]);
    if last > 0 {
        assert_error(group.all_to_all(&keys.slice(..1)), &["equal parts"]);
        let order = if is_last { Order::descending() } else { Order::ascending() };
        assert_blames(group.sort_with(keys, order), last, &["descending, but rank 0", "ascending"]);
        assert_blames(
            group.sort_with(keys, Order::ascending().bits(0..8 + odd as u32)),
            last,
            &["bits 0..9", "bits 0..8"],
        );
        let by_closure = if is_last {
            group.sort_pairs_with(keys, places, compared(Mode::ByLastDigit))
        } else {
            group.sort_pairs(keys, places)
        };
        assert_blames(by_closure, last, &["by the closure at", "cases.rs"]);
        let of_other_type =
            if is_last { group.sort(&mut dev.zeros::<i32>(3)?) } else { group.sort(keys) };
        assert_blames(of_other_type, last, &["`i32`", "`u32`"]);
        let other_call = if is_last { group.all_gather(keys).map(drop) } else { group.sort(keys) };
        assert_blames(other_call, last, &["called `all_gather`", "called `sort`"]);
        assert_blames(group.broadcast(keys, odd), last, &["from rank 1", "from rank 0"]);
        assert_blames(
            group.all_reduce(&mut keys.slice_mut(odd..), append_digit()),
            last,
            &["of 29", "of 30"],
        );
    }
    if size > 2 {
        assert_blames(group.broadcast(keys, usize::from(group.rank() == 0)), 0, &["but rank 1"]);
    }
    table.assert_intact(group, &all)
}

pub fn other_captures(group: &Group) -> Result<()> {
    let (dev, last) = (group.device(), group.size() - 1);
    let (all, odd) = (even(group, 30), u32::from(group.rank() == last));
    let mut table = Table::of(group, &all)?;
    let Table { keys, places } = &mut table;
    let by_weight = |weights: &Slice<u32>, keys: &mut Slice<u32>, places: &mut Slice<u32>| {
        let weight = device_fn!(|key: u32| -> u32 { weights[key as usize % weights.len()] });
        group.sort_pairs_with(keys, places, Order::ascending().by_key(weight))
    };
    if last > 0 {
        let words = ["cases.rs:", "other captured values", "than rank 0"];
        let mode = [Mode::ByLastDigit, Mode::Inconsistent][odd as usize];
        assert_blames(group.sort_pairs_with(keys, places, compared(mode)), last, &words);
        assert_blames(by_weight(&dev.upload(&[2, 1, odd])?, keys, places), last, &words);
        let op = device_fn!(move |a: u32, b: u32| -> u32 { a ^ b ^ odd });
        assert_blames(group.all_reduce(keys, op), last, &words);
    }
    by_weight(&dev.upload(&[2, 1, 0])?, keys, places)?;
    let wanted = expected(group, &all, |rows| rows.sort_by_key(|row| Reverse(row.0 % 3)));
    assert!(table.rows()? == wanted);
    Ok(())
}

pub fn one_leaves(group: Group) -> Result<()> {
    if group.rank() == 0 {
        return Ok(());
    }
    let all = even(&group, 10);
    let mut table = Table::of(&group, &all)?;
    for _ in 0..2 {
        assert_blames(group.sort(&mut table.keys), 0, &["has left"]);
    }
    table.assert_intact(&group, &all)
}

pub fn one_is_late(group: Group) -> Result<()> {
    if group.size() == 1 {
        return Ok(());
    }
    let mut data = group.device().upload(&[1; 100_000])?;
    group.all_reduce(&mut data, append_digit())?;
    let before = data.to_vec()?;
    if group.rank() == 0 {
        std::thread::sleep(Duration::from_secs(2));
    }
    group.set_timeout(Duration::from_millis(100));
    for _ in 0..2 {
        assert!(matches!(group.all_reduce(&mut data, append_digit()), Err(Error::Group { .. })));
    }
    assert!(data.to_vec()? == before);
    Ok(())
}
