//! Sorting an array in generic code. Without these, a call would reach the slice's and ignore the shape.

use std::ops::RangeBounds;

use crate::prelude::*;
use crate::sort::api::by_ord::Ordered;
use crate::{Columns, Result, Storage, StorageMut};

macro_rules! sorts {
    ($(
        fn $name:ident [$($generics:tt)*] ([$($borrow:tt)*] $($parameter:ident: $ty:ty),*) -> $result:ty
        where S: $Storage:ident = $with:ident $direction:ident;
    )*) => {
        /// What [`SortByOrd`] is to a slice.
        #[expect(clippy::missing_errors_doc, reason = "each has those of the method that it stands for")]
        pub trait SortArrayByOrd<T: DeviceData, S> {$(
            #[doc = concat!("[`Array::", stringify!($name), "`], in the order of `Ord`.")]
            fn $name<$($generics)*>($($borrow)* self $(, $parameter: $ty)*) -> Result<$result>
            where
                T: Ordered,
                S: $Storage<T>;
        )*}

        impl<T: DeviceData, S: Storage<T>> SortArrayByOrd<T, S> for Array<T, S> {$(
            fn $name<$($generics)*>($($borrow)* self $(, $parameter: $ty)*) -> Result<$result>
            where
                T: Ordered,
                S: $Storage<T>,
            {
                self.$with($($parameter,)* Order::$direction().by_ord())
            }
        )*}
    };
}
sorts! {
    fn sort[]([&mut]) -> () where S: StorageMut = sort_with ascending;
    fn argsort[]([&]) -> Array<usize> where S: Storage = argsort_with ascending;
    fn argsort_u32[]([&]) -> Array<u32> where S: Storage = argsort_u32_with ascending;
    fn sort_and_argsort[]([&mut]) -> Array<usize> where S: StorageMut = sort_and_argsort_with ascending;
    fn sort_pairs[V: DeviceData]([&mut] values: &mut Array<V, impl StorageMut<V>>) -> ()
        where S: StorageMut = sort_pairs_with ascending;
    fn sort_together['a]([&mut] columns: impl Columns<'a>) -> ()
        where S: StorageMut = sort_together_with ascending;
    fn top_k[]([&] k: usize) -> (Array<T>, Array<usize>) where S: Storage = top_k_with descending;
    fn partial_sort[]([&mut] ranks: impl RangeBounds<usize>) -> ()
        where S: StorageMut = partial_sort_with ascending;
    fn select_nth[]([&mut] n: usize) -> Array<T> where S: StorageMut = select_nth_with ascending;
    fn searchsorted[]([&] needles: &Array<T, impl Storage<T>>, side: Side) -> Array<usize>
        where S: Storage = searchsorted_with ascending;
    fn is_sorted[]([&]) -> bool where S: Storage = is_sorted_with ascending;
}
