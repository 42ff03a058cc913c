//! Large items stay where they are while their positions are sorted, and then move once.

use std::cmp::Ordering;

use super::entry::Position;
use super::sort_entries;
use crate::Result;
use crate::prelude::*;
use crate::sort::job::{Cargo, Judge};
use crate::sort::lanes::Lanes;

pub fn sort<T: DeviceData, K: DeviceData, F, C>(
    items: &mut Slice<T>,
    cargo: Cargo,
    lanes: Lanes,
    judge: Judge<F, C>,
) -> Result<()>
where
    F: DeviceFn<fn(T) -> K>,
    C: DeviceFn<fn(K, K) -> Ordering>,
{
    let dev = &items.device().clone();
    let positions = &mut dev.uninit(items.len())?;
    let spare = &mut dev.uninit(items.len())?;
    count_up(positions).launch(dev, Grid::each())?;
    sort_entries::<T, K, Position, F, C>(positions, &mut dev.uninit(0)?, items, lanes, judge)?;
    match cargo {
        Cargo::None => {}
        Cargo::Narrow(cargo) => permute(cargo, positions, &mut dev.uninit(items.len())?)?,
        Cargo::Wide(cargo) => permute(cargo, positions, &mut dev.uninit(items.len())?)?,
    }
    permute(items, positions, spare)
}

/// Copies still happen after the comparator has panicked, so only a kernel may write to `items`.
fn permute<T: DeviceData>(
    items: &mut Slice<T>,
    positions: &Slice<usize>,
    spare: &mut Slice<T>,
) -> Result<()> {
    spare.copy_from(items)?;
    let dev = spare.device();
    gather(spare, positions, items).launch(dev, Grid::each())
}

#[kernel]
fn count_up(positions: &mut [usize]) {
    if let Some(position) = positions.get_mut(thread::global_id()) {
        *position = thread::global_id();
    }
}

#[kernel]
fn gather<T: DeviceData>(from: &[T], positions: &[usize], to: &mut [T]) {
    if let Some(&position) = positions.get(thread::global_id()) {
        to[thread::global_id()] = from[position];
    }
}
