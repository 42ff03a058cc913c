//! Sorts by any [`SortKey`], as the *words* of its normalised key.
//!
//! A key of up to 64 bits is one word. A wider one is [packed](super::packing), and takes a stable sort
//! for each word that it could fill, from the least significant. Where it fills fewer, the last sorts
//! find the words of the one before still in order.

use std::ops::Range;

use super::KeyOrder;
use super::numbers::Width;
use super::packing::Packing;
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::api::key::{NormalisedKey, SortKey, width};
use crate::sort::common::codec::{Codec, Format};
use crate::sort::common::columns::{self, Column};
use crate::sort::common::job::{ALL_RANKS, ColumnsJob, Keys, PairsJob, Values};
use crate::sort::common::moves::{
    MOVING_BLOCK, OriginsArgs, Permutation, move_elements, moving_grid,
};
use crate::sort::common::segments::Segments;

/// The elements that have the keys move as one more column.
pub fn sort_columns<T: DeviceData, K: SortKey, F: DeviceFn<fn(T) -> K>>(
    ColumnsJob { keys, columns, segments, ranks }: ColumnsJob<T>,
    key: F,
    order: KeyOrder,
) -> Result<()> {
    let run: fn(Sort, &mut Slice<T>, F, Vec<Column>) -> Result<()> =
        const { if width::<K>() <= 64 { move_by_word } else { move_by_packed_words } };
    run(Sort::new::<K>(order, segments, ranks), keys, key, columns)
}

pub fn sort_pairs<T: DeviceData, K: SortKey, F: DeviceFn<fn(T) -> K>>(
    PairsJob { keys, mut values, numbered, segments, ranks }: PairsJob<T>,
    key: F,
    order: KeyOrder,
) -> Result<()> {
    let argsort: fn(Sort, &Slice<T>, F, Values) -> Result<()> =
        const { if width::<K>() <= 64 { argsort_by_word } else { argsort_by_packed_words } };
    match keys {
        Keys::Read(keys) => argsort(Sort::new::<K>(order, segments, ranks), keys, key, values),
        Keys::Sort(keys) if numbered => {
            argsort(Sort::new::<K>(order, segments, ranks), keys, key, values.reborrow())?;
            columns::permute(&keys.device().clone(), vec![Column::of(keys)?], &values, segments)
        }
        Keys::Sort(keys) => {
            let columns = vec![Column::of_values(values)?];
            sort_columns(ColumnsJob { keys, columns, segments, ranks }, key, order)
        }
    }
}

struct Sort<'a> {
    /// Those of the normalised key that are compared.
    bits: Range<u32>,
    descending: bool,
    segments: Segments<'a>,
    ranks: Range<usize>,
}

impl<'a> Sort<'a> {
    fn new<K: SortKey>(order: KeyOrder, segments: Segments<'a>, ranks: Range<usize>) -> Self {
        Self { bits: order.bits_of(width::<K>()), descending: order.descending, segments, ranks }
    }

    fn pass<W: Width>(
        &self,
        words: &mut Slice<W>,
        (values, numbered): (Values, bool),
        ranks: Range<usize>,
    ) -> Result<()> {
        let (keys, segments) = (Keys::Sort(words), self.segments);
        let bits = 0..W::BITS.min(self.bits.len() as u32);
        let codec = Codec::tying(Format::Unsigned, self.descending, bits);
        W::sort_pairs(PairsJob { keys, values, numbered, segments, ranks }, codec)
    }
}

/// The one word of each key.
enum Words {
    Narrow(Buffer<u32>),
    Wide(Buffer<u64>),
}

impl Words {
    fn read<T: DeviceData, K: SortKey>(
        sort: &Sort,
        elements: &Slice<T>,
        key: impl DeviceFn<fn(T) -> K>,
    ) -> Result<Self> {
        let (dev, len, low) = (elements.device(), elements.len(), sort.bits.start);
        if sort.bits.len() <= 32 {
            let mut words = dev.uninit(len)?;
            read_words(elements, key, low, &mut words).launch(dev, moving_grid(len))?;
            Ok(Self::Narrow(words))
        } else {
            let mut words = dev.uninit(len)?;
            read_words(elements, key, low, &mut words).launch(dev, moving_grid(len))?;
            Ok(Self::Wide(words))
        }
    }

    fn sort(&mut self, sort: &Sort, values: Values, numbered: bool) -> Result<()> {
        match self {
            Self::Narrow(words) => sort.pass(words, (values, numbered), sort.ranks.clone()),
            Self::Wide(words) => sort.pass(words, (values, numbered), sort.ranks.clone()),
        }
    }
}

#[kernel(threads = MOVING_BLOCK)]
fn read_words<T: DeviceData, K: SortKey, W: UnsignedInt>(
    elements: &[T],
    key: impl Fn(T) -> K,
    low: u32,
    words: &mut [W],
) {
    move_elements(words, |i| (i, W::cast_from(key(elements[i]).sort_key().word(low as i32))));
}

fn argsort_by_word<T: DeviceData, K: SortKey>(
    sort: Sort,
    elements: &Slice<T>,
    key: impl DeviceFn<fn(T) -> K>,
    positions: Values,
) -> Result<()> {
    Words::read(&sort, elements, key)?.sort(&sort, positions, true)
}

fn move_by_word<T: DeviceData, K: SortKey>(
    sort: Sort,
    elements: &mut Slice<T>,
    key: impl DeviceFn<fn(T) -> K>,
    columns: Vec<Column>,
) -> Result<()> {
    let (dev, mut words) = (&elements.device().clone(), Words::read(&sort, elements, key)?);
    let columns = columns.into_iter().chain([Column::of(elements)?]).collect();
    columns::carry_or_gather(dev, columns, sort.segments, &mut |values, numbered| {
        words.sort(&sort, values, numbered)
    })
}

fn argsort_by_packed_words<T: DeviceData, K: SortKey>(
    sort: Sort,
    elements: &Slice<T>,
    key: impl DeviceFn<fn(T) -> K>,
    mut positions: Values,
) -> Result<()> {
    let mut words = elements.device().uninit(elements.len())?;
    let packing = Packing::find(elements, key, sort.bits.clone())?;
    let passes = sort.bits.len().div_ceil(64).max(1) as u32;
    (0..passes).try_for_each(|pass| {
        let origins = OriginsArgs::new((pass > 0).then_some(&positions), sort.segments);
        packing.read_words(elements, key, origins, 64 * pass, &mut words)?;
        // Until the last pass, it is not known which elements will have the wanted ranks.
        let ranks = if pass + 1 == passes { sort.ranks.clone() } else { ALL_RANKS };
        sort.pass(&mut words, (positions.reborrow(), pass == 0), ranks)
    })
}

fn move_by_packed_words<T: DeviceData, K: SortKey>(
    sort: Sort,
    elements: &mut Slice<T>,
    key: impl DeviceFn<fn(T) -> K>,
    columns: Vec<Column>,
) -> Result<()> {
    let (dev, segments) = (&elements.device().clone(), sort.segments);
    let mut positions = Permutation::new(dev, segments)?;
    argsort_by_packed_words(sort, elements, key, positions.values())?;
    let columns = columns.into_iter().chain([Column::of(elements)?]).collect();
    columns::permute(dev, columns, &positions.values(), segments)
}
