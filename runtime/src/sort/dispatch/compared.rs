//! Brings a job into the form that the merge sort takes: in place, with its values written out.

use std::cmp::Ordering;

use crate::Result;
use crate::prelude::*;
use crate::sort::common::columns;
use crate::sort::common::job::{ColumnsJob, Comparator, Keys, KeysJob, PairsJob, Value, Values};
use crate::sort::common::moves::number;
use crate::sort::merge;

pub fn sort_keys<T: DeviceData, K: DeviceData>(
    KeysJob { keys, segments, ranks }: KeysJob<T>,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
) -> Result<()> {
    merge::sort_keys(keys, segments, ranks, comparator)
}

pub fn sort_pairs<T: DeviceData, K: DeviceData, V: Value>(
    PairsJob { keys, values, numbered, segments, ranks }: PairsJob<T, &mut Slice<V>>,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
) -> Result<()> {
    if numbered {
        number(&mut V::values(values), segments)?;
    }
    let sort = |keys: &mut Slice<T>| merge::sort_pairs(keys, values, segments, ranks, comparator);
    match keys {
        // The caller may permute other values by these positions, which a panic would prevent. So
        // the keys must not move unless the whole sort succeeds.
        Keys::Sort(keys) if numbered => {
            let mut copy = keys.to_buffer()?;
            sort(&mut copy)?;
            keys.copy_from(&copy)
        }
        Keys::Sort(keys) => sort(keys),
        Keys::Read(keys) => keys.to_buffer().and_then(|mut copy| sort(&mut copy)),
    }
}

pub fn sort_columns<T: DeviceData, K: DeviceData>(
    ColumnsJob { keys, columns, segments, ranks }: ColumnsJob<T>,
    comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
) -> Result<()> {
    let dev = &keys.device().clone();
    columns::gather_unless_values(dev, columns, segments, &mut |values, numbered| {
        let (keys, ranks) = (Keys::Sort(keys), ranks.clone());
        match values {
            Values::Narrow(values) => {
                sort_pairs(PairsJob { keys, values, numbered, segments, ranks }, comparator)
            }
            Values::Wide(values) => {
                sort_pairs(PairsJob { keys, values, numbered, segments, ranks }, comparator)
            }
        }
    })
}
