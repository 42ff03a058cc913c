//! `Option`, `Reverse`, enums and generic types as keys, against std's stable sort.

use std::cmp::{Ordering, Reverse};
use std::fmt::Debug;
use std::num::{NonZero, Wrapping};

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// Its order is not that of its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
#[repr(i16)]
enum Level {
    High = 300,
    Low = -7,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
#[repr(u8)]
enum Value<T> {
    Null,
    Number(T),
    Text { first: char, level: Option<Level> },
}

/// Its field is more private than it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
pub struct Entry<T> {
    level: Reverse<Level>,
    rest: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
struct BySecond<T>(u8, T);

#[device]
impl<T: Ord> Ord for BySecond<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.cmp(&other.1).then(self.0.cmp(&other.0))
    }
}

#[device]
impl<T: Ord> PartialOrd for BySecond<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn level(random: &mut Rng) -> Level {
    [Level::High, Level::Low, Level::Middle][random.usize(..3)]
}

fn maybe<T>(random: &mut Rng, draw: impl Fn(&mut Rng) -> T) -> Option<T> {
    (random.u8(..4) > 0).then(|| draw(random))
}

fn value(random: &mut Rng) -> Value<i64> {
    match random.u8(..3) {
        0 => Value::Null,
        1 => Value::Number(random.i64(..) >> random.u32(..64)),
        _ => Value::Text { first: random.char('x'..='z'), level: maybe(random, level) },
    }
}

fn draw<T>(element: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(1);
    (0..3000).map(|_| element(&mut random)).collect()
}

/// `width` is that of the key's bits, if it should have any.
fn check<T: Sortable + Ord + Debug>(width: Option<u32>, mut keys: Vec<T>) -> Result<()> {
    let mut x = Device::auto()?.upload(&keys)?;
    x.sort()?;
    keys.sort();
    assert_eq!(x.to_vec()?, keys);
    let Err(Error::Bits { problem, .. }) = x.sort_with(Order::ascending().bits(0..999)) else {
        panic!("no key has so many bits")
    };
    assert_eq!(problem.strip_prefix("the key has ").map(|bits| bits.parse().unwrap()), width);
    Ok(())
}

#[test]
fn stds_compounds_sort_by_their_bits() -> Result<()> {
    check(Some(65), draw(|r| maybe(r, |r| Reverse(r.i64(..)))))?;
    let small = |r: &mut Rng| (Wrapping(r.i8(-1..2)), NonZero::new(r.i8(-2..2)), r.u8(..3).cmp(&1));
    check(Some(22), draw(|r| Reverse((maybe(r, |r| maybe(r, Rng::bool)), small(r)))))
}

#[test]
fn a_derived_order_sorts_by_its_bits() -> Result<()> {
    check(Some(68), draw(|r| Entry { level: Reverse(level(r)), rest: value(r) }))?;
    check(Some(5), draw(|r| (level(r), maybe(r, level))))
}

#[test]
fn other_orders_of_generic_types_are_compared() -> Result<()> {
    let pair = |r: &mut Rng| maybe(r, |r| BySecond(r.u8(..), r.i8(..5)));
    check(None, draw(|r| Entry { level: Reverse(level(r)), rest: pair(r) }))?;
    check(Some(130), draw(|r| Entry { level: Reverse(level(r)), rest: r.u128(..) }))
}

#[test]
fn an_enum_as_the_key_keeps_ties_in_order() -> Result<()> {
    let mut rows = draw(|r| (r.u32(..), level(r)));
    let mut x = Device::auto()?.upload(&rows)?;
    let order = Order::descending().by_key(device_fn!(|row: (u32, Level)| row.1));
    x.sort_with(order)?;
    rows.sort_by_key(|row| Reverse(row.1));
    assert_eq!(x.to_vec()?, rows);
    assert!(x.is_sorted_with(order)?);
    Ok(())
}

#[test]
fn a_type_that_is_no_data_can_still_derive_ord() -> Result<()> {
    #[derive(PartialEq, Eq, PartialOrd, Ord, DeviceType)]
    struct Borrowing(&'static u8, u32);

    let mut x = Device::auto()?.upload(&[3u32, 1, 2])?;
    x.sort_by_key(device_fn!(|x: u32| Borrowing(&0, x) > Borrowing(&0, 2)))?;
    assert_eq!(x.to_vec()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_generic_sort_key_wins_over_its_derived_ord() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
    struct Newest<T>(T);

    #[device]
    impl<T: SortKey> SortKey for Newest<T> {
        type Key = Reverse<Option<T>>;

        fn sort_key(self) -> Reverse<Option<T>> {
            Reverse(Some(self.0))
        }
    }
    let mut x = Device::auto()?.upload(&[2.0, 9.0, -4.0].map(Newest))?;
    x.sort()?;
    assert_eq!(x.to_vec()?, [9.0, 2.0, -4.0].map(Newest));
    Ok(())
}
