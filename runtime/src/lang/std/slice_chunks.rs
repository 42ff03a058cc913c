//! The twins that take slices for arrays, and arrays for their elements.

use std::array::TryFromSliceError;

use warpsmith_macros::{callee, twins};

use super::result::out_of_range;
use crate::code::{Callee, DeviceType, Header};
use crate::lang::ops;

const HEADER: &Header =
    &Header { name: "slice_chunks.h", text: include_str!("slice_chunks.h"), needs: &[] };

#[twins(ChunkTwins)]
impl<T> [T] {
    #[cuda(none, "ws::seq::as_array<$N>($0)", views)]
    fn as_array<const N: usize>(&self) -> Option<&[T; N]>;
    #[cuda(none, "ws::seq::as_array<$N>($0)")]
    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]>;
    #[cuda(none, "ws::seq::end_chunk<$N, false>($0)", views)]
    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]>;
    #[cuda(none, "ws::seq::end_chunk<$N, false>($0)")]
    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]>;
    #[cuda(none, "ws::seq::end_chunk<$N, true>($0)", views)]
    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]>;
    #[cuda(none, "ws::seq::end_chunk<$N, true>($0)")]
    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]>;
    #[cuda(none, "ws::seq::split_first_chunk<$N>($0)", views)]
    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])>;
    #[cuda(none, "ws::seq::split_first_chunk<$N>($0)")]
    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])>;
    #[cuda(none, "ws::seq::split_last_chunk<$N>($0)", views)]
    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])>;
    #[cuda(none, "ws::seq::split_last_chunk<$N>($0)")]
    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])>;

    #[cuda(none, "ws::seq::as_chunks<$N, false>($0, $site)", views)]
    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]);
    #[cuda(none, "ws::seq::as_chunks<$N, false>($0, $site)")]
    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]);
    #[cuda(none, "ws::seq::as_chunks<$N, true>($0, $site)", views)]
    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]);
    #[cuda(none, "ws::seq::as_chunks<$N, true>($0, $site)")]
    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]);
    #[cuda(none, "ws::seq::whole_chunks<$N>($0)", view)]
    unsafe fn as_chunks_unchecked<const N: usize>(&self) -> &[[T; N]];
    #[cuda(none, "ws::seq::whole_chunks<$N>($0)")]
    unsafe fn as_chunks_unchecked_mut<const N: usize>(&mut self) -> &mut [[T; N]];
}

#[twins(FlattenTwins)]
impl<T, const N: usize> [[T; N]] {
    #[cuda(none, "ws::seq::as_flattened($0)", view)]
    fn as_flattened(&self) -> &[T];
    #[cuda(none, "ws::seq::as_flattened($0)")]
    fn as_flattened_mut(&mut self) -> &mut [T];
}

#[twins(ElementTwins)]
impl<T, const N: usize> [T; N] {
    #[cuda(none, "ws::seq::each_ref($0)")]
    fn each_ref(&self) -> [&T; N];
    #[cuda(none, "ws::seq::each_ref($0)")]
    fn each_mut(&mut self) -> [&mut T; N];
}

macro_rules! conversions {
    ($([$($bound:ident)?] $slice:ty => $array:ty, $view:ident $($copied:ident)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: DeviceType $(+ $bound)?, const N: usize> ops::TryFrom<$slice> for $array {
            const TRY_FROM: Callee = callee!(
                fn try_from(slice: $slice) -> Result<$array, TryFromSliceError> {
                    slice.$view::<N>()$(.$copied())?.ok_or(out_of_range())
                }
            );
        }
    )*};
}
conversions! {
    [] &'a [T] => &'a [T; N], as_array;
    [] &'a mut [T] => &'a mut [T; N], as_mut_array;
    [Copy] &'a [T] => [T; N], as_array copied;
    [Copy] &'a mut [T] => [T; N], as_array copied;
}
