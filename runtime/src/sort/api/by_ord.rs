//! Sorting for generic code, which knows of its elements only that they are data and `Ord`.

use std::cmp::Ordering;
use std::ops::RangeBounds;

use super::columns::Columns;
use super::order::{Compare, KeyOf};
use crate::Result;
use crate::code::{Scalar, Shape};
use crate::host::launch::closure::Retyped;
use crate::lang::ops::late::Late;
use crate::prelude::*;
use crate::sort::common::codec::Format;
use crate::sort::common::job::Comparator;
use crate::sort::dispatch::{Job, KeyOrder};

/// An [`Order`] that compares by `Ord`.
#[derive(Clone, Copy, Debug)]
pub struct ByOrd;

impl<K: DeviceData + Ord> Compare<K> for ByOrd {
    const WIDTH: Option<u32> = None;

    fn function(self, _: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        fn compare<K: DeviceData + crate::lang::ops::Ord>() -> impl DeviceFn<fn(K, K) -> Ordering> {
            device_fn!(|a: K, b: K| -> Ordering { a.cmp(&b) })
        }
        Retyped::new(compare::<Late<K>>())
    }

    fn sort<T: DeviceData>(
        self,
        job: impl Job<T>,
        key: impl KeyOf<T, Key = K>,
        order: KeyOrder,
    ) -> Result<()> {
        sort(job, key, order)
    }
}

fn sort<T: DeviceData, S: KeyOf<T, Key: Ord>, J: Job<T>>(
    job: J,
    key: S,
    order: KeyOrder,
) -> Result<()> {
    let sort: fn(J, S, KeyOrder) -> Result<()> = const {
        if S::IS_ITSELF && format::<T>().is_some() {
            |job, _, order| job.sort_numbers(format::<T>().expect("it has been checked"), order)
        } else {
            |job, key, order| {
                let (key, compare) = (key.function(), ByOrd.function(order));
                job.sort_compared(Comparator { key, compare, descending: order.descending })
            }
        }
    };
    sort(job, key, order)
}

/// That of a `T` which is `Ord`, if it is a number of up to 64 bits.
const fn format<T: DeviceType>() -> Option<Format> {
    match T::TYPE.shape {
        Shape::Scalar(Scalar::Unsigned(_, ..=8) | Scalar::Bool | Scalar::Char) => {
            Some(Format::Unsigned)
        }
        Shape::Scalar(Scalar::Signed(_, ..=8)) => Some(Format::Signed),
        _ => None,
    }
}

/// Data that is `Ord`, in the words of [`Sortable`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no order to sort by",
    note = "numbers, `bool` and `char` have one, and tuples, arrays, `Option` and `Reverse` of them",
    note = "for a type of your own, derive `Ord`, write a `#[device] impl SortKey`, or sort by a key \
            or a comparator"
)]
pub trait Ordered: DeviceData + Ord {}

#[diagnostic::do_not_recommend]
impl<T: DeviceData + Ord> Ordered for T {}

macro_rules! sorts {
    ($(
        fn $name:ident [$($generics:tt)*]
        ([$($borrow:tt)*] $($parameter:ident: $ty:ty),*) -> $result:ty = $with:ident $direction:ident;
    )*) => {
        /// The sorts of a [`Slice`] whose element is known only to be `DeviceData + Ord`.
        ///
        /// Rust calls these where the slice's own methods, which need [`Sortable`], do not apply.
        #[expect(clippy::missing_errors_doc, reason = "each has those of the method that it stands for")]
        pub trait SortByOrd<T: DeviceData> {$(
            #[doc = concat!("[`Slice::", stringify!($name), "`], in the order of `Ord`.")]
            #[track_caller]
            fn $name<$($generics)*>($($borrow)* self $(, $parameter: $ty)*) -> Result<$result>
            where
                T: Ordered;
        )*}

        impl<T: DeviceData> SortByOrd<T> for Slice<T> {$(
            fn $name<$($generics)*>($($borrow)* self $(, $parameter: $ty)*) -> Result<$result>
            where
                T: Ordered,
            {
                self.$with($($parameter,)* Order::$direction().by_ord())
            }
        )*}
    };
}
sorts! {
    fn sort[]([&mut]) -> () = sort_with ascending;
    fn argsort[]([&]) -> Buffer<usize> = argsort_with ascending;
    fn argsort_u32[]([&]) -> Buffer<u32> = argsort_u32_with ascending;
    fn sort_and_argsort[]([&mut]) -> Buffer<usize> = sort_and_argsort_with ascending;
    fn sort_pairs[V: DeviceData]([&mut] values: &mut Slice<V>) -> () = sort_pairs_with ascending;
    fn sort_together['a]([&mut] columns: impl Columns<'a>) -> () = sort_together_with ascending;
    fn top_k[]([&] k: usize) -> (Buffer<T>, Buffer<usize>) = top_k_with descending;
    fn partial_sort[]([&mut] ranks: impl RangeBounds<usize>) -> () = partial_sort_with ascending;
    fn select_nth[]([&mut] n: usize) -> T = select_nth_with ascending;
    fn searchsorted[]([&] needles: &Slice<T>, side: Side) -> Buffer<usize> = searchsorted_with ascending;
    fn merge[]([&] other: &Slice<T>) -> Buffer<T> = merge_with ascending;
    fn merge_pairs[V: DeviceData]([&] values: &Slice<V>, other: &Slice<T>, other_values: &Slice<V>)
        -> (Buffer<T>, Buffer<V>) = merge_pairs_with ascending;
    fn is_sorted[]([&]) -> bool = is_sorted_with ascending;
}
