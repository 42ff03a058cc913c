//! The types of std that have inherent methods.
//!
//! Listed are those methods that cannot be named without inferring a type or meeting a bound. One that
//! is missing here is still found, but as an error at the `impl` of the trait that shares its name.

use std::cmp::Ordering;
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use half::{bf16, f16};

use super::{Inherent, Owner, Takes};

macro_rules! inherent {
    ($([$($generics:tt)*] $ty:ty { $($takes:ident: $($method:ident)*;)* })*) => {$(
        impl<$($generics)*> Inherent for $ty {
            const OWNER: &'static Owner = &Owner {
                family: stringify!($ty),
                ..Owner::of::<Self>(&[$($((stringify!($method), Takes::$takes),)*)*])
            };
        }
    )*};
    ($($ty:ty),*) => { inherent! { $([] $ty {})* } };
}

inherent! {
    [] bool { Value: then then_some; }
    [] f32 { Value: to_int_unchecked; }
    [] f64 { Value: to_int_unchecked; }
    [] Ordering { Value: then_with; }
    [T, const N: usize] [T; N] { Value: map; }
    [T] Range<T> { Shared: contains is_empty; }
    [T] RangeFrom<T> { Shared: contains; }
    [T] RangeInclusive<T> { Shared: contains is_empty; }
    [T] RangeTo<T> { Shared: contains; }
    [T] RangeToInclusive<T> { Shared: contains; }
    [T] Wrapping<T> {}
    [T] Option<T> {
        Value:
            and and_then cloned copied filter flatten inspect is_none_or is_some_and map map_or
            map_or_else ok_or ok_or_else or_else transpose unwrap_or_default unwrap_or_else unzip
            zip;
        Shared: as_deref;
        Mutable: as_deref_mut get_or_insert_default get_or_insert_with take_if;
    }
    [T, E] Result<T, E> {
        Value:
            and and_then cloned copied expect expect_err flatten inspect inspect_err is_err_and
            is_ok_and map map_err map_or map_or_else or or_else transpose unwrap unwrap_err
            unwrap_or_default unwrap_or_else;
        Shared: as_deref;
        Mutable: as_deref_mut;
    }
    [T] [T] {
        Shared:
            align_to array_windows as_array as_chunks as_rchunks binary_search binary_search_by
            binary_search_by_key chunk_by concat connect contains ends_with first_chunk get
            get_unchecked is_sorted is_sorted_by is_sorted_by_key join last_chunk partition_point
            repeat rsplit rsplitn split split_first_chunk split_inclusive split_last_chunk splitn
            starts_with strip_prefix strip_suffix to_vec;
        Mutable:
            align_to_mut as_chunks_mut as_mut_array as_rchunks_mut chunk_by_mut clone_from_slice
            copy_from_slice copy_within fill fill_with first_chunk_mut get_disjoint_mut get_mut
            get_unchecked_mut last_chunk_mut rsplit_mut rsplitn_mut select_nth_unstable
            select_nth_unstable_by select_nth_unstable_by_key sort sort_by sort_by_cached_key
            sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key split_first_chunk_mut
            split_inclusive_mut split_last_chunk_mut split_mut splitn_mut;
        Other: into_vec split_off split_off_mut;
    }
}
inherent!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f16, bf16, char);
inherent!(NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<i128>, NonZero<isize>);
inherent!(NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<u128>, NonZero<usize>);
