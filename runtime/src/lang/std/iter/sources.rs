//! The twins that make an iterator of a slice, an array, an `Option` or a `Result`.

use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, Windows};
use std::{option, result};

use warpsmith_macros::twins;

use super::ITERATOR_HEADER as HEADER;
use super::fills::iterator;
use super::traits::IntoIterator;
use crate::code::DeviceType;

#[twins(SliceIterators)]
impl<T> [T] {
    #[cuda(none, "ws::iter::elements($0)")]
    fn iter(&self) -> Iter<'_, T>;
    #[cuda(none, "ws::iter::elements($0)")]
    fn iter_mut(&mut self) -> IterMut<'_, T>;
    #[cuda(none, "ws::iter::chunks<true>($0, $1, $site)")]
    fn chunks(&self, size: usize) -> Chunks<'_, T>;
    #[cuda(none, "ws::iter::chunks<true>($0, $1, $site)")]
    fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T>;
    #[cuda(none, "ws::iter::chunks<false>($0, $1, $site)")]
    fn chunks_exact(&self, size: usize) -> ChunksExact<'_, T>;
    #[cuda(none, "ws::iter::chunks<false>($0, $1, $site)")]
    fn chunks_exact_mut(&mut self, size: usize) -> ChunksExactMut<'_, T>;
    #[cuda(none, "ws::iter::windows($0, $1, $site)")]
    fn windows(&self, size: usize) -> Windows<'_, T>;
}

#[twins(ChunksExactTwins)]
impl<'a, T> ChunksExact<'a, T> {
    #[cuda(none, "ws::peel($0).source.remainder()")]
    fn remainder(&self) -> &'a [T];
}

#[twins(OptionIterators)]
impl<T> Option<T> {
    #[cuda(none, "ws::into_iter($0, $site)")]
    fn iter(&self) -> option::Iter<'_, T>;
    #[cuda(none, "ws::into_iter($0, $site)")]
    fn iter_mut(&mut self) -> option::IterMut<'_, T>;
}

#[twins(ResultIterators)]
impl<T: DeviceType, E: DeviceType> Result<T, E> {
    fn iter(&self) -> result::Iter<'_, T> {
        self.into_iter()
    }

    fn iter_mut(&mut self) -> result::IterMut<'_, T> {
        self.into_iter()
    }
}

#[twins(IntoIteratorTwins)]
impl<T: IntoIterator> T {
    #[cuda(none, "${iterator::<T>()}0")]
    fn into_iter(self) -> T::IntoIter;
}
