//! Iterators and closures as parameters and results.

use std::iter::{self, StepBy};
use std::ops::Range;
use std::slice;

use warpsmith::prelude::*;

use crate::edges::Below;

#[device]
pub fn digest(items: impl IntoIterator<Item = u32>) -> u32 {
    items.into_iter().fold(7, |all: u32, x| all.wrapping_mul(31).wrapping_add(x))
}

#[device]
fn total<I>(items: I) -> I::Item
where
    I: Iterator,
    I::Item: std::ops::Add<Output = I::Item> + Default,
{
    let mut total = I::Item::default();
    for x in items {
        total = total + x;
    }
    total
}

#[device]
fn spread(items: impl Iterator<Item = u32> + Clone) -> Option<u32> {
    Some(items.clone().max()? - items.min()?)
}

#[device]
fn ends<I: DoubleEndedIterator + ExactSizeIterator>(mut items: I) -> (usize, Option<I::Item>) {
    (items.len(), items.next_back())
}

#[device]
fn take_two(items: &mut impl Iterator<Item = u32>) -> u32 {
    digest(items.take(2))
}

#[device]
fn in_turns(mut items: impl Iterator<Item = u32>) -> [u32; 3] {
    [take_two(&mut items), digest(items.by_ref().take(1)), digest(items)]
}

#[device]
fn nested<I: IntoIterator>(rows: I) -> u32
where
    I::Item: IntoIterator<Item = u32>,
{
    digest(rows.into_iter().flatten())
}

#[device]
fn evens(end: u32) -> StepBy<Range<u32>> {
    (0..end).step_by(2)
}

#[device]
fn skip_one(items: &mut slice::Iter<'_, u32>) {
    items.next();
}

#[device]
fn large() -> impl Iterator<Item = u64> {
    (1..3).map(|x| x << 40)
}

#[device]
fn scaled<'a>(
    items: impl DoubleEndedIterator<Item = &'a u32> + Clone,
    by: u32,
) -> impl DoubleEndedIterator<Item = u32> + Clone {
    items.map(move |x| x * by)
}

#[device]
fn nothing<T>() -> impl Iterator<Item = T> {
    iter::empty()
}

#[device]
fn give_up() -> ! {
    panic!("no such case")
}

#[device]
fn either<'a>(which: u8, a: &'a [u32], b: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    if which == 0 {
        return a.iter().cloned().map(u32::reverse_bits);
    }
    match which {
        1 | 2 => b.iter().cloned().map(u32::reverse_bits),
        _ => give_up(),
    }
}

#[device]
fn ordered(a: u32, b: u32) -> impl IntoIterator<Item = u32> {
    if a < b { [a, b] } else { [b, a] }
}

#[device]
fn rest<I: Iterator>(mut items: I) -> I {
    items.next();
    items
}

#[device]
fn adder(n: u32) -> impl Fn(u32) -> u32 {
    move |x| x.wrapping_add(n)
}

#[device]
fn compose<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |x| g(f(x))
}

#[device]
fn counter(mut next: u8) -> impl FnMut() -> u8 {
    move || {
        next += 1;
        next
    }
}

#[device]
fn picker(at: usize) -> impl Fn(&[u32]) -> &u32 {
    move |items| &items[at]
}

#[derive(DeviceType)]
struct Table<'a> {
    cells: &'a [u32],
    width: usize,
    scale: u32,
}

// None of these closures has `move`, so each borrows through a reference of a function that has ended.
#[device]
impl<'a> Table<'a> {
    #[inline(never)]
    fn scaled(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|x| x * self.scale)
    }

    #[inline(never)]
    fn backwards(&self) -> impl Iterator<Item = u32> + use<'a> {
        (0..self.cells.len()).rev().map(|i| self.cells[i])
    }

    fn transposed(&self) -> impl Iterator<Item = u32> {
        (0..self.width)
            .flat_map(|j| self.cells[j..].iter().step_by(self.width).map(|x| x + self.scale))
    }
}

#[device]
#[inline(never)]
fn by_index<'a>(items: &&'a [u32]) -> impl Iterator<Item = u32> + use<'a> {
    (0..items.len()).map(|i| items[i])
}

#[device]
#[inline(never)]
fn from_a_local(items: &[u32]) -> impl Iterator<Item = u32> {
    let mut shorter = items;
    shorter = &shorter[1..];
    by_index(&shorter)
}

#[device]
#[inline(never)]
fn taken_apart<'a>(pair: (&'a u32, &'a [u32])) -> impl Iterator<Item = u32> + 'a {
    (0..2).map(|i| {
        let (&first, _) = pair;
        first + pair.1[i]
    })
}

#[device]
#[inline(never)]
fn logging(log: &mut [u32]) -> impl FnMut(usize) {
    let mut seen = 0;
    log.iter().for_each(|x| seen += x);
    log[0] = seen;
    |i| log[i] += 1
}

agree! {
    fn helpers_take_any_iterable(n: Below<5>) -> [u32; 8] {
        let (array, n) = ([3, 1, 4, 1], n.0 as u32);
        let part = &array[..n as usize];
        [
            digest(0..n), digest(array), digest(part.iter().copied()), digest(n.checked_sub(2)),
            digest(u32::try_from(n as i32 - 2)), total(part.iter().map(|x| x * n)), total(1..=n),
            nested([0..n, n..4]),
        ]
    }

    fn bounds_give_more_ways(n: Below<5>) -> (u32, usize, u32) {
        let array = [3, 1, 4, 1];
        let part = &array[..n.0 as usize];
        let (len, last) = ends(part.iter().zip(1u32..9).map(|(x, i)| x * i));
        (spread(part.iter().map(|x| x * 2)).unwrap_or(9), len, last.unwrap_or(9))
    }

    fn a_borrowed_iterator_keeps_its_place(n: Below<6>) -> ([u32; 3], [u32; 3], u32, u32) {
        let (mut range, array) = (0..n.0 as u32, [5, 6, 7]);
        for x in &mut range {
            if x == 1 { break; }
        }
        let mut items = array.iter();
        skip_one(&mut items);
        (in_turns(0..n.0 as u32), in_turns((1..).map(|x| x * x).take(n.0 as usize)), range.start, digest(items.copied()))
    }

    fn helpers_return_iterators(n: Below<5>) -> (u32, u64, u32, u32, u32) {
        let array = [3, 1, 4];
        let items = scaled(array.iter(), n.0 as u32);
        (
            digest((0..n.0 as u32).flat_map(evens)), large().sum(), digest(items.clone().chain(items.rev())),
            digest(nothing()), digest(rest(rest(0..n.0 as u32).map(|x| x + 1))),
        )
    }

    fn branches_return_one_type(which: Below<4>) -> (u32, u32) {
        let pairs = (0..3).flat_map(|x| ordered(x, which.0 as u32));
        (digest(either(which.0, &[1, 2], &[3])), digest(pairs))
    }

    fn helpers_return_closures(n: u8) -> (u32, u8, u32, u32) {
        let mut next = counter(n);
        next();
        let both = compose(adder(n as u32), |x| x * 2);
        (both(1), next(), digest((0..3).map(adder(2))), *picker(n as usize % 4)(&[7, 8, 9]))
    }

    fn a_returned_closure_outlives_its_function(n: Below<4>) -> [u32; 6] {
        let cells = [1, 2, 3, 4, 5, 6];
        let table = Table { cells: &cells, width: n.0 as usize, scale: 10 };
        let (a, b, c, d) = (table.scaled(), table.backwards(), from_a_local(&cells), taken_apart((&7, &cells)));
        let mut log = [1, 2, 3];
        (0..n.0 as usize).for_each(logging(&mut log));
        [digest(a), digest(b), digest(c), digest(d), digest(table.transposed()), digest(log)]
    }

    fn closures_return_iterators(n: Below<4>) -> (u32, u32, u32) {
        let (rows, k): ([&[u32]; 3], _) = ([&[1, 2], &[], &[3, 4, 5]], n.0 as u32);
        let mut cells = rows.iter().flat_map(|row| (0..row.len()).map(|i| row[i] * k));
        let first = cells.nth(n.0 as usize).unwrap_or(0);
        let moved = cells;
        let sums = rows.iter().map(|row| row.iter().map(|x| x + k)).map(|row| row.sum());
        (first, digest(moved.rev()), digest(sums))
    }

    fn an_iterator_with_a_closure_can_be_replaced(n: Below<3>) -> u32 {
        let k = n.0 as u32;
        let scale = |x| x * k;
        let mut items = (0..3).map(scale);
        if k == 1 { items = (5..7).map(scale); }
        digest(items)
    }
}

#[test]
fn strides_give_each_index_to_one_thread() -> warpsmith::Result<()> {
    #[kernel]
    fn owners(of_grid: &mut [usize], of_block: &mut [u32]) {
        for i in grid::stride(of_grid.len()) {
            of_grid[i] += thread::global_id() + 1;
        }
        if block::id() == 1 {
            block::stride(of_block.len()).for_each(|i| of_block[i] += thread::rank() + 1);
        }
    }
    let dev = Device::auto()?;
    for len in [0, 5, 6, 100] {
        let (mut of_grid, mut of_block) = (dev.zeros(len)?, dev.zeros(len)?);
        owners(&mut of_grid, &mut of_block).launch(&dev, Grid::new(2, 3))?;
        assert_eq!(of_grid.to_vec()?, Vec::from_iter((0..len).map(|i| i % 6 + 1)));
        assert_eq!(of_block.to_vec()?, Vec::from_iter((0..len as u32).map(|i| i % 3 + 1)));
    }
    Ok(())
}

#[test]
fn the_host_passes_its_own_iterators() {
    assert_eq!(total(vec![1, 2].into_iter()), 3);
    assert_eq!(digest(scaled(std::collections::BTreeSet::from([1]).iter(), 2)), 7 * 31 + 2);
}
