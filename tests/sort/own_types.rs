//! Which order a user's type sorts in, and which algorithm it gets.

use std::cmp::Ordering;

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
#[repr(u8)]
enum Suit {
    Clubs,
    Hearts,
}

/// Its `Ord` and its sort key disagree, to show which one is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
struct Backwards(u32);

#[device]
impl Ord for Backwards {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

#[device]
impl PartialOrd for Backwards {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
impl SortKey for Backwards {
    type Key = u32;

    fn sort_key(self) -> u32 {
        !self.0
    }
}

fn sorted<T: SortKey>(values: &[T]) -> Result<Vec<T>> {
    let mut buffer = Device::auto()?.upload(values)?;
    buffer.sort()?;
    buffer.to_vec()
}

#[test]
fn a_sort_key_wins_over_ord() -> Result<()> {
    assert_eq!(sorted(&[2, 9, 4].map(Backwards))?, [9, 4, 2].map(Backwards));
    Ok(())
}

#[test]
fn a_key_that_is_only_ord_is_compared() -> Result<()> {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
    struct Card(Suit, Backwards);

    let mut cards = Device::auto()?.upload(&[13u32, 4, 10, 3, 7, 20])?;
    let key = device_fn!(|card: u32| {
        (Card(if card % 2 == 1 { Suit::Hearts } else { Suit::Clubs }, Backwards(card % 10)),)
    });
    cards.sort_by_key(key)?;
    assert_eq!(cards.to_vec()?, [10, 20, 4, 13, 3, 7]);
    let refusal = cards.sort_with(Order::ascending().by_key(key).bits(0..4));
    assert!(matches!(refusal, Err(Error::Bits { start: 0, end: 4, .. })));
    Ok(())
}
