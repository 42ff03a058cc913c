//! Device code of every kind, which must bring no warning on its author.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_qualifications, rust_2018_idioms, clippy::pedantic)]

use std::ops::{Add, Index};

use gpu::prelude::*;

/// Imports by name, which only kernels use.
mod explicit {
    use gpu::{block, device, kernel};
    use gpu::{shared, thread};

    #[device]
    fn rank() -> usize {
        thread::rank() as usize
    }

    #[kernel(threads = 4)]
    pub fn reverse(items: &mut [u32]) {
        let tile = shared::array::<u32, 4>();
        tile[rank()] = items[rank()];
        block::sync();
        items[rank()] = tile[3 - rank()];
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, DeviceType)]
struct Pair<T>(T, T);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
#[repr(u8)]
enum Part {
    #[default]
    First,
    Nth(u8),
    Scaled {
        by: u16,
    },
}

#[device]
impl<T: Num> Pair<T> {
    fn of(value: T) -> Self {
        Self(value, value + T::ONE)
    }
}

#[device]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
impl<T> Index<bool> for Pair<T> {
    type Output = T;

    fn index(&self, second: bool) -> &T {
        if second {
            &self.1
        } else {
            &self.0
        }
    }
}

#[device]
trait Weigh {
    const BIAS: u32 = 1;

    fn weight(&self) -> u32;

    fn biased(&self) -> u32 {
        self.weight() + Self::BIAS
    }
}

#[device]
impl Weigh for Part {
    fn weight(&self) -> u32 {
        match *self {
            Self::First => 0,
            Self::Nth(n) => n.into(),
            Self::Scaled { by } => 10 * u32::from(by),
        }
    }
}

#[device]
impl<T: Weigh> Weigh for Pair<T> {
    fn weight(&self) -> u32 {
        self[false].biased() + self[true].biased()
    }
}

macro_rules! helper {
    ($name:ident, $factor:expr) => {
        #[device]
        fn $name(x: usize) -> u32 {
            u32::try_from(x).unwrap_or(u32::MAX) * $factor
        }
    };
}
helper!(hundreds, 100);

#[kernel(threads = 4, min_blocks = 2)]
fn weigh<T: Weigh + DeviceData, const ROUNDS: usize>(
    item: T,
    (skip, _): (usize, bool),
    adjust: impl Fn(u32) -> Result<u32, ()>,
    out: &mut [u32],
) {
    let i = thread::global_id();
    assert!(i < out.len(), "thread {i} has no place");
    let mut sum = Pair::default();
    #[unroll]
    for _ in skip..ROUNDS {
        sum = sum + Pair::of(item.weight());
    }
    out[i] = adjust(sum.1).unwrap() + hundreds(i);
}

#[device]
mod rounds {
    macro_rules! round {
        ($state:ident, $i:expr) => {
            $state = $state * 1 + ($i + 0);
        };
    }

    pub struct Seed;

    impl std::fmt::Debug for Seed {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("seed")
        }
    }

    pub fn mixed(mut state: u32) -> u32 {
        round!(state, 0);
        round!(state, 1 + 1);
        #[cfg(test)]
        {
            state
        }
        #[cfg(not(test))]
        {
            0
        }
    }
}

#[kernel]
fn mix(items: &mut [u32]) {
    items[thread::global_id()] = rounds::mixed(items[thread::global_id()]);
}

#[kernel]
fn reverse_later(items: &mut [u32]) {
    explicit::reverse(items).spawn(Grid::new(1, 4));
}

/// Clippy would advise a reference, which a kernel cannot take.
#[kernel]
fn look_up(table: [u32; 400], items: &mut [u32]) {
    let i = thread::global_id();
    items[i] = table[items[i] as usize];
}

#[test]
fn kernels_run_under_another_name() -> gpu::Result<()> {
    let dev = Device::auto()?;
    let (mut out, table, offset) = (dev.zeros(4)?, dev.upload(&[5u32])?, 1u32);
    let adjust = device_fn!(move |x: u32| x.checked_add(table[0] + offset).ok_or(()));
    let item = Pair(Part::Nth(2), Part::Scaled { by: 1 });
    weigh::<_, 3>(item, (1, true), adjust, &mut out).launch(&dev, 4)?;
    let mut reversed = out.to_buffer()?;
    reverse_later(&mut reversed).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [36, 136, 236, 336]);
    assert_eq!(reversed.to_vec()?, [336, 236, 136, 36]);
    look_up([7; 400], &mut out).launch(&dev, Grid::new(1, 4))?;
    assert_eq!(out.to_vec()?, [7; 4]);
    mix(&mut out).launch(&dev, Grid::new(1, 4))?;
    assert_eq!((out.to_vec()?, format!("{:?}", rounds::Seed)), (vec![9; 4], "seed".to_owned()));
    Ok(())
}
