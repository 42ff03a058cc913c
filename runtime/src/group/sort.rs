//! A sort across ranks.
//!
//! Each rank sorts its elements. They find exact [`splitters`] together, send each element straight to its final rank, and
//! sort what they have received. The caller's slices change hands only once all have got that far.

#![expect(clippy::missing_errors_doc, reason = "the `impl` gives the errors of all its methods")]

use std::cmp::Ordering;
use std::fmt::{self, Display};

use super::Group;
use super::call::{Call, closure, consecutive, elements, room};
use crate::Result;
use crate::prelude::*;
use crate::sort::api::segmented::{expect_stable, sort_stably};
use crate::sort::common::job::Comparator;
use crate::sort::splitters::{self, Splitter};

/// Of each rank, for each splitter, in each round. A round is mostly latency, so they are many.
const SAMPLES: usize = 256;

/// # Sorting
///
/// Afterwards the ranks' slices, one after another, are sorted, and each is as long as before. Ties stay in the order of
/// their ranks and positions. A rank needs room for a copy of its data, beside the scratch of [`Slice::sort`].
///
/// # Errors
///
/// Those of the [collectives](#collectives), and if the order asks for [`Algorithm::Quick`]. The rank then has
/// the elements that it had, each with its value, in some order. If other ranks got `Ok`, see [`take_sorted`](Self::take_sorted).
impl Group {
    /// Sorts in ascending order.
    pub fn sort<T: Sortable>(&self, keys: &mut Slice<T>) -> Result<()> {
        self.sort_with(keys, Order::ascending())
    }

    /// Sorts these keys, and moves a value with each.
    pub fn sort_pairs<T: Sortable, V: DeviceData>(
        &self,
        keys: &mut Slice<T>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        self.sort_pairs_with(keys, values, Order::ascending())
    }

    /// [`sort`](Self::sort) in this order.
    pub fn sort_with<T: DeviceData>(
        &self,
        keys: &mut Slice<T>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let (kind, by) = (elements::<T>(), described(order));
        let name = format_args!("`sort` of {kind}, {by}");
        self.sort_across::<T, u8>(self.call(&name), (keys, None), order, &|keys, _| {
            sort_stably(keys, order)
        })
    }

    /// [`sort_pairs`](Self::sort_pairs) in this order.
    pub fn sort_pairs_with<T: DeviceData, V: DeviceData>(
        &self,
        keys: &mut Slice<T>,
        values: &mut Slice<V>,
        order: impl OrderOf<T>,
    ) -> Result<()> {
        let (kind, of_values, by) = (elements::<T>(), elements::<V>(), described(order));
        let name = format_args!("`sort_pairs` of {kind} with {of_values}, {by}");
        self.sort_across(self.call(&name), (keys, Some(values)), order, &|keys, values| {
            keys.sort_pairs_with(values.expect("there are values"), order)
        })
    }

    fn sort_across<T: DeviceData, V: DeviceData>(
        &self,
        mut call: Call,
        (keys, mut values): Columns<T, V>,
        order: impl OrderOf<T>,
        sort: &SortFn<T, V>,
    ) -> Result<()> {
        let (rank, len) = (self.rank(), keys.len());
        let checked =
            expect_stable(order, "sort across ranks").and_then(|()| self.expect_own(keys));
        if self.size() == 1 {
            return call.step(|| checked.and_then(|()| sort(keys, values)));
        }
        let ready = checked.and_then(|()| keys.wait_until_readable());
        let ready = ready
            .and_then(|()| values.as_deref().map_or(Ok(()), |values| self.expect_ready(values)));
        let ready = ready.and_then(|()| call.compare_closure(as_closure(order)));
        let lens = call.share_one(ready.map(|()| len))?;
        call.step(|| sort(keys, values.as_deref_mut()))?;

        // `pieces[to][from]`
        let pieces = splitters::pieces(&self.find_splitters(&mut call, keys, &lens, order)?);
        let sent = Vec::from_iter(pieces.iter().map(|to_one| to_one[rank].clone()));
        let lens = Vec::from_iter(pieces[rank].iter().map(ExactSizeIterator::len));
        let (mut new_keys, mut new_values) = call.step(|| {
            Ok((
                room(self.device(), len)?,
                values.is_some().then(|| room(self.device(), len)).transpose()?,
            ))
        })?;
        // SAFETY: all ranks have agreed on the types, and have the same pieces.
        unsafe {
            call.exchange((keys, &sent), (&mut new_keys, &lens))?;
            if let Some((values, new)) = values.as_deref().zip(new_values.as_mut()) {
                call.exchange((values, &sent), (new, &lens))?;
            }
        }
        call.step(|| sort(&mut new_keys, new_values.as_deref_mut()))?;
        if let Err(error) = call.confirm() {
            return Err(self.unfinished.keep(new_keys, new_values, &error));
        }
        call.commit(keys, &new_keys)?;
        values.zip(new_values).map_or(Ok(()), |(values, new)| call.commit(values, &new))
    }

    /// The splitter at the end of each rank. That rank alone orders its samples, so all come to the same cuts even if
    /// the comparator is no total order.
    fn find_splitters<T: DeviceData>(
        &self,
        call: &mut Call,
        keys: &Slice<T>,
        lens: &[usize],
        order: impl OrderOf<T>,
    ) -> Result<Vec<Splitter>> {
        let (dev, rank) = (self.device(), self.rank());
        let ends = consecutive(lens).into_iter().map(|own| own.end);
        let mut all = Vec::from_iter(ends.map(|end| Splitter::new(end, lens.iter().copied())));
        while !all.iter().all(Splitter::is_exact) {
            let places =
                Vec::from_iter(all.iter().flat_map(|splitter| splitter.samples(rank, SAMPLES)));
            let sent =
                Vec::from_iter(all.iter().map(|splitter| splitter.samples(rank, SAMPLES).len()));
            let received =
                Vec::from_iter((0..lens.len()).map(|from| all[rank].samples(from, SAMPLES).len()));
            let (own, mut samples) = call.step(|| {
                Ok((keys.gather(&dev.upload(&places)?)?, room(dev, received.iter().sum())?))
            })?;
            // SAFETY: all ranks have agreed on the type, and have the same splitters.
            unsafe { call.exchange((&own, &consecutive(&sent)), (&mut samples, &received)) }?;
            let narrowed =
                samples.argsort_u32_with(order).and_then(|order| order.to_vec()).map(|order| {
                    all[rank].narrow(SAMPLES, &order);
                    all[rank].ranges.iter().flat_map(|range| [range.start, range.end]).collect()
                });
            for (splitter, bounds) in all.iter_mut().zip(call.share(narrowed)?) {
                splitter.ranges =
                    bounds.as_chunks().0.iter().map(|&[start, end]| start..end).collect();
            }
        }
        Ok(all)
    }
}

type Columns<'a, T, V> = (&'a mut Slice<T>, Option<&'a mut Slice<V>>);
type SortFn<'a, T, V> = dyn Fn(&mut Slice<T>, Option<&mut Slice<V>>) -> Result<()> + 'a;

/// An order but for its direction, which the call's name has.
fn as_closure<T: DeviceData, O: OrderOf<T>>(order: O) -> impl DeviceFn<fn(T, T) -> Ordering> {
    let Comparator { key, compare, .. } = order.comparator();
    device_fn!(move |a: T, b: T| -> Ordering { compare(key(a), key(b)) })
}

/// An order, for a call's name.
fn described<T>(order: impl OrderOf<T>) -> impl Display {
    fmt::from_fn(move |f| {
        let comparator = order.comparator();
        let direction = if comparator.descending { "descending" } else { "ascending" };
        write!(f, "{direction}{}{}", closure(comparator.key), closure(comparator.compare))?;
        order.key_order().bits.map_or(Ok(()), |bits| write!(f, " in bits {bits:?}"))
    })
}
