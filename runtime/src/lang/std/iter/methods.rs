//! The twins of `Iterator`'s methods.

use std::cmp::Ordering;
use std::iter::{
    Chain, Cloned, Copied, Cycle, Enumerate, Filter, FilterMap, FlatMap, Flatten, Fuse, Inspect,
    Map, MapWhile, Peekable, Rev, Scan, Skip, SkipWhile, StepBy, Take, TakeWhile, Zip,
};

use warpsmith_macros::twins;

use super::fills::{Back, Len, in_place, items, iterator, returned};
use super::traits::{
    Bitwise, DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, Product, Sum,
};
use super::{ITERATOR_HEADER as HEADER, Iterating};
use crate::code::holes::hole;
use crate::code::{DeviceType, Fill, Function, Pointee, Supports};
use crate::lang::ops::{self, Try};

#[twins(IteratorTwins)]
impl<I: Supports<Iterating>> I {
    #[cuda(none, "${iterator::<&mut I>()}0")]
    fn by_ref(&mut self) -> &mut I
    where
        I: Iterator;
    #[cuda(none, "ws::iter::rev($items0)")]
    fn rev(self) -> Rev<I>
    where
        I: Iterator + DoubleEndedIterator;
    #[cuda(none, "ws::iter::enumerate($items0)")]
    fn enumerate(self) -> Enumerate<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::copied($items0)")]
    fn copied<'a, T: Copy + 'a>(self) -> Copied<I>
    where
        I: Iterator<Item = &'a T>;
    #[cuda(none, "ws::iter::map($items0, $clone)")]
    fn cloned<'a, T: ops::Clone + 'a>(self) -> Cloned<I>
    where
        I: Iterator<Item = &'a T>;
    #[cuda(none, "ws::iter::map($items0, $1)")]
    fn map<B, F>(self, f: F) -> Map<I, F>
    where
        I: Iterator,
        F: FnMut(I::Item) -> B;
    #[cuda(none, "ws::iter::filter($items0, $1)")]
    fn filter<P>(self, predicate: P) -> Filter<I, P>
    where
        I: Iterator,
        P: FnMut(&I::Item) -> bool;
    #[cuda(none, "ws::iter::filter_map($items0, $1)")]
    fn filter_map<B, F>(self, f: F) -> FilterMap<I, F>
    where
        I: Iterator,
        F: FnMut(I::Item) -> Option<B>;
    #[cuda(none, "ws::iter::skip_while($items0, $1)")]
    fn skip_while<P>(self, predicate: P) -> SkipWhile<I, P>
    where
        I: Iterator,
        P: FnMut(&I::Item) -> bool;
    #[cuda(none, "ws::iter::take_while($items0, $1)")]
    fn take_while<P>(self, predicate: P) -> TakeWhile<I, P>
    where
        I: Iterator,
        P: FnMut(&I::Item) -> bool;
    #[cuda(none, "ws::iter::skip($items0, $1)")]
    fn skip(self, n: usize) -> Skip<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::take($items0, $1)")]
    fn take(self, n: usize) -> Take<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::step_by($items0, $1, $site)")]
    fn step_by(self, step: usize) -> StepBy<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::zip($items0, $items1)")]
    fn zip<U: IntoIterator>(self, other: U) -> Zip<I, U::IntoIter>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::chain($items0, $items1)")]
    fn chain<U>(self, other: U) -> Chain<I, U::IntoIter>
    where
        I: Iterator,
        U: IntoIterator<Item = I::Item>;
    #[cuda(none, "ws::iter::flatten($items0, ${items::<I::Item>(hole())})")]
    fn flatten(self) -> Flatten<I>
    where
        I: Iterator<Item: IntoIterator>;
    #[cuda(none, "ws::iter::flatten(ws::iter::map($items0, $1), ${items::<U>(hole())})")]
    fn flat_map<U: IntoIterator, F>(self, f: F) -> FlatMap<I, U, F>
    where
        I: Iterator,
        F: FnMut(I::Item) -> U;
    #[cuda(none, "ws::iter::map_while($items0, $1)")]
    fn map_while<B, P>(self, predicate: P) -> MapWhile<I, P>
    where
        I: Iterator,
        P: FnMut(I::Item) -> Option<B>;
    #[cuda(none, "ws::iter::scan<$S>($items0, $1, $2)")]
    fn scan<S: DeviceType, B, F>(self, state: S, f: F) -> Scan<I, S, F>
    where
        I: Iterator,
        F: FnMut(&mut S, I::Item) -> Option<B>;
    #[cuda(none, "ws::iter::inspect($items0, $1)")]
    fn inspect<F>(self, f: F) -> Inspect<I, F>
    where
        I: Iterator,
        F: FnMut(&I::Item);
    #[cuda(none, "ws::iter::peekable($items0)")]
    fn peekable(self) -> Peekable<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::fuse($items0)")]
    fn fuse(self) -> Fuse<I>
    where
        I: Iterator;
    #[cuda(none, "ws::iter::cycle($items0)")]
    fn cycle(self) -> Cycle<I>
    where
        I: Iterator + Bitwise;

    #[cuda(none, "${in_place::<I, Len>()}0.len()")]
    fn len(&self) -> usize
    where
        I: Iterator + ExactSizeIterator;
    #[cuda(none, "$items0.step(ws::iter::Front{})")]
    fn next(&mut self) -> Option<I::Item>
    where
        I: Iterator;
    #[cuda(none, "${in_place::<I, Back>()}0.step(ws::iter::Back{})")]
    fn next_back(&mut self) -> Option<I::Item>
    where
        I: Iterator + DoubleEndedIterator;
    #[cuda(none, "$items0.jump(ws::iter::Front{}, $1)")]
    fn nth(&mut self, n: usize) -> Option<I::Item>
    where
        I: Iterator;
    #[cuda(none, "${in_place::<I, Back>()}0.jump(ws::iter::Back{}, $1)")]
    fn nth_back(&mut self, n: usize) -> Option<I::Item>
    where
        I: Iterator + DoubleEndedIterator;
    #[cuda(none, "ws::iter::try_fold<$B>($items0, $1, $2, ${R::OUTPUT}, ${R::FROM_OUTPUT})")]
    fn try_fold<B: DeviceType, F, R>(&mut self, init: B, f: F) -> R
    where
        I: Iterator,
        F: FnMut(B, I::Item) -> R,
        R: Try<Output = B>;
    #[cuda(none, "ws::iter::try_for_each($items0, $1, ${R::OUTPUT}, ${R::FROM_OUTPUT})")]
    fn try_for_each<F, R>(&mut self, f: F) -> R
    where
        I: Iterator,
        F: FnMut(I::Item) -> R,
        R: Try<Output = ()>;
    #[cuda(none, "ws::iter::any($items0, $1)")]
    fn any<F>(&mut self, f: F) -> bool
    where
        I: Iterator,
        F: FnMut(I::Item) -> bool;
    #[cuda(none, "ws::iter::all($items0, $1)")]
    fn all<F>(&mut self, f: F) -> bool
    where
        I: Iterator,
        F: FnMut(I::Item) -> bool;
    #[cuda(none, "ws::iter::find<ws::iter::Front>($items0, $1)")]
    fn find<P>(&mut self, predicate: P) -> Option<I::Item>
    where
        I: Iterator,
        P: FnMut(&I::Item) -> bool;
    #[cuda(none, "ws::iter::find<ws::iter::Back>(${in_place::<I, Back>()}0, $1)")]
    fn rfind<P>(&mut self, predicate: P) -> Option<I::Item>
    where
        I: Iterator + DoubleEndedIterator,
        P: FnMut(&I::Item) -> bool;
    #[cuda(none, "ws::iter::find_map<ws::iter::Front>($items0, $1)")]
    fn find_map<B, F>(&mut self, f: F) -> Option<B>
    where
        I: Iterator,
        F: FnMut(I::Item) -> Option<B>;
    #[cuda(none, "ws::iter::position<ws::iter::Front>($items0, $1)")]
    fn position<P>(&mut self, predicate: P) -> Option<usize>
    where
        I: Iterator,
        P: FnMut(I::Item) -> bool;
    #[cuda(none, "ws::iter::position<ws::iter::Back>(${in_place::<I, (Back, Len)>()}0, $1)")]
    fn rposition<P>(&mut self, predicate: P) -> Option<usize>
    where
        I: Iterator + DoubleEndedIterator + ExactSizeIterator,
        P: FnMut(I::Item) -> bool;

    #[cuda(none, "ws::iter::for_each($items0, $1)")]
    fn for_each<F>(self, f: F)
    where
        I: Iterator,
        F: FnMut(I::Item);
    #[cuda(none, "ws::iter::fold<$B>($items0, $1, $2)")]
    fn fold<B: DeviceType, F>(self, init: B, f: F) -> B
    where
        I: Iterator,
        F: FnMut(B, I::Item) -> B;
    #[cuda(
        none,
        "ws::iter::fold<$B>(ws::iter::rev(${returned::<I, Back>(hole(), hole())}0), $1, $2)"
    )]
    fn rfold<B: DeviceType, F>(self, init: B, f: F) -> B
    where
        I: Iterator + DoubleEndedIterator,
        F: FnMut(B, I::Item) -> B;
    #[cuda(none, "ws::iter::is_sorted_by($items0, ${at_most::<I::Item>()})")]
    fn is_sorted(self) -> bool
    where
        I: Iterator<Item: ops::PartialOrd>;
    #[cuda(none, "ws::iter::is_sorted_by($items0, $1)")]
    fn is_sorted_by<F>(self, in_order: F) -> bool
    where
        I: Iterator,
        F: FnMut(&I::Item, &I::Item) -> bool;
    #[cuda(none, "ws::iter::is_sorted_by(ws::iter::map($items0, $1), ${at_most::<K>()})")]
    fn is_sorted_by_key<F, K: ops::PartialOrd>(self, f: F) -> bool
    where
        I: Iterator,
        F: FnMut(I::Item) -> K;
    #[cuda(none, "ws::iter::reduce($items0, $1)")]
    fn reduce<F>(self, f: F) -> Option<I::Item>
    where
        I: Iterator,
        F: FnMut(I::Item, I::Item) -> I::Item;
    #[cuda(none, "ws::iter::count($items0)")]
    fn count(self) -> usize
    where
        I: Iterator;
    #[cuda(none, "ws::iter::last($items0)")]
    fn last(self) -> Option<I::Item>
    where
        I: Iterator;
    #[cuda(none, "${Fill::Function(sum::<I, S>, 1)}(${iterator::<I>()}0)")]
    fn sum<S>(self) -> S
    where
        I: Iterator,
        S: Sum<I::Item>;
    #[cuda(none, "${Fill::Function(product::<I, P>, 1)}(${iterator::<I>()}0)")]
    fn product<P>(self) -> P
    where
        I: Iterator,
        P: Product<I::Item>;
    #[cuda(none, "ws::iter::extreme_by<ws::iter::LEAST>($items0, ${order::<I::Item>()})")]
    fn min(self) -> Option<I::Item>
    where
        I: Iterator<Item: ops::Ord>;
    #[cuda(none, "ws::iter::extreme_by<ws::iter::LEAST>($items0, $1)")]
    fn min_by<F>(self, compare: F) -> Option<I::Item>
    where
        I: Iterator,
        F: FnMut(&I::Item, &I::Item) -> Ordering;
    #[cuda(none, "ws::iter::extreme_by_key<ws::iter::LEAST>($items0, $1, ${order::<B>()})")]
    fn min_by_key<B: ops::Ord, F>(self, f: F) -> Option<I::Item>
    where
        I: Iterator,
        F: FnMut(&I::Item) -> B;
    #[cuda(none, "ws::iter::extreme_by<ws::iter::GREATEST>($items0, ${order::<I::Item>()})")]
    fn max(self) -> Option<I::Item>
    where
        I: Iterator<Item: ops::Ord>;
    #[cuda(none, "ws::iter::extreme_by<ws::iter::GREATEST>($items0, $1)")]
    fn max_by<F>(self, compare: F) -> Option<I::Item>
    where
        I: Iterator,
        F: FnMut(&I::Item, &I::Item) -> Ordering;
    #[cuda(none, "ws::iter::extreme_by_key<ws::iter::GREATEST>($items0, $1, ${order::<B>()})")]
    fn max_by_key<B: ops::Ord, F>(self, f: F) -> Option<I::Item>
    where
        I: Iterator,
        F: FnMut(&I::Item) -> B;
}

#[twins(PeekableTwins)]
impl<I: Iterator> Peekable<I> {
    #[cuda(none, "(*$items0.place).peek()")]
    fn peek(&mut self) -> Option<&I::Item>;
    #[cuda(none, "(*$items0.place).peek_mut()")]
    fn peek_mut(&mut self) -> Option<&mut I::Item>;
    #[cuda(none, "(*$items0.place).next_if($1)")]
    fn next_if(&mut self, wants: impl FnOnce(&I::Item) -> bool) -> Option<I::Item>;
    #[cuda(
        none,
        "(*$items0.place).next_if_eq($1, ${Fill::Function(<I::Item as ops::PartialEq<T>>::EQ, 2)})"
    )]
    fn next_if_eq<T: Pointee + ?Sized>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: ops::PartialEq<T>;
}

const fn order<T: ops::Ord>() -> Fill {
    Fill::Function(T::CMP, 2)
}

const fn at_most<T: ops::PartialOrd>() -> Fill {
    Fill::Function(T::LE, 2)
}

fn sum<I: Iterator, S: Sum<I::Item>>() -> &'static Function {
    <S as Sum<_>>::sum::<I>()()
}

fn product<I: Iterator, P: Product<I::Item>>() -> &'static Function {
    <P as Product<_>>::product::<I>()()
}
