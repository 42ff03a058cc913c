//! Buffers of zeros, of types that are not valid for all bits.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::num::{NonZero, Wrapping};

use warpsmith::Result;
use warpsmith::Zeroable;
use warpsmith::prelude::*;

use crate::support::{device, poke, take_panic};

const FIRST: i8 = -2;

/// Only the fields of its zero need one.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(i8)]
enum State<T> {
    Lost = FIRST,
    Counting(NonZero<u8>),
    Idle(T, Option<bool>),
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Cell {
    is_alive: bool,
    letters: [Option<char>; 3],
    state: State<char>,
}

fn assert_zeros<T: Zeroable + Debug + PartialEq>(len: usize, zero: T) -> Result<()> {
    assert!(device().zeros::<T>(len)?.to_vec()? == vec![zero; len], "{zero:?}");
    Ok(())
}

#[test]
fn each_type_has_its_own_zero() -> Result<()> {
    assert_zeros(3, (false, '\0', Ordering::Equal, Wrapping(0u8)))?;
    assert_zeros(3, (None::<u32>, None::<NonZero<u8>>))?;
    assert_zeros(3, (None::<Option<u32>>, None::<State<NonZero<u8>>>))?;
    assert_zeros(0, None::<bool>)?;
    let cell = Cell { is_alive: false, letters: [None; 3], state: State::Idle('\0', None) };
    // More than is uploaded at once.
    assert_zeros(200_001, cell)
}

#[test]
fn nones_are_written_behind_a_panic_and_by_each_replay() -> Result<()> {
    let dev = device();
    poke(&mut dev.zeros(1)?, 1).launch(&dev, 1)?;
    let mut flags = dev.zeros::<Option<bool>>(2)?;
    take_panic(&dev);
    assert_eq!(flags.to_vec()?, [None; 2]);

    flags.fill(Some(true))?;
    let graph = dev.capture(|| flags.copy_from(&dev.zeros(2)?))?;
    graph.replay().writing(&mut flags).launch()?;
    assert_eq!(flags.to_vec()?, [None; 2]);
    Ok(())
}
