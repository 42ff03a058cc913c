//! Large items stay where they are while their positions are sorted, and then move once.

use std::cmp::Ordering;

use super::entry::Position;
use super::sort_entries;
use crate::Result;
use crate::prelude::*;
use crate::sort::job::{Cargo, Judge};
use crate::sort::lanes::Lanes;
use crate::sort::moves::{number, permute};

pub fn sort<T: DeviceData, K: DeviceData>(
    items: &mut Slice<T>,
    cargo: Cargo,
    lanes: Lanes,
    judge: Judge<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
) -> Result<()> {
    let (dev, len) = (&items.device().clone(), items.len());
    let positions = &mut dev.uninit(len)?;
    let whole = Lanes::Equal { len, count: 1 };
    number(&mut Cargo::Wide(positions), whole)?;
    sort_entries::<T, K, Position>(positions, &mut dev.uninit(0)?, items, lanes, judge)?;
    permute(items, cargo, &Cargo::Wide(positions), whole)
}
