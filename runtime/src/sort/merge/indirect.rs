//! An indirect sort: large items stay where they are while their positions are sorted, and then
//! move once.

use std::cmp::Ordering;

use super::buffers::BuffersArgs;
use super::entry::{Entry, Position};
use super::sort_entries;
use crate::Result;
use crate::prelude::*;
use crate::sort::common::columns::{self, Column};
use crate::sort::common::job::{Comparator, Values};
use crate::sort::common::moves::number;
use crate::sort::common::segments::Segments;

pub fn sort<T: DeviceData, K: DeviceData, E: Entry<T>>(
    BuffersArgs { keys, values }: BuffersArgs<T, E::Value>,
    segments: Segments,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
) -> Result<()> {
    let whole = Segments::Equal { len: keys.len(), count: 1 };
    let positions = &mut keys.device().uninit(keys.len())?;
    number(&mut Values::Wide(positions), whole)?;
    let entries = BuffersArgs { keys: positions, values: None };
    sort_entries::<T, K, Position>(entries, Some(keys), segments, comparator)?;

    let mut columns = vec![Column::of(keys)?];
    columns.extend(values.map(Column::of).transpose()?);
    columns::permute(&positions.device().clone(), columns, &Values::Wide(positions), whole)
}
