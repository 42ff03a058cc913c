//! Iterators: their items, and which items their closures see.

#![allow(
    clippy::cloned_instead_of_copied,
    clippy::double_ended_iterator_last,
    clippy::infinite_iter,
    clippy::into_iter_on_ref,
    clippy::iter_skip_next,
    clippy::manual_repeat_n,
    clippy::map_flatten,
    clippy::suspicious_map,
    clippy::useless_conversion
)]

use std::iter;

use warpsmith::prelude::*;

use crate::compare::compare;
use crate::edges;
use crate::observe::note;

/// For `fold`: a digest of the items in their order.
#[device]
fn digest(mut so_far: usize, item: usize) -> usize {
    note(&mut so_far, item);
    so_far
}

#[device]
fn digest_pair(so_far: usize, (first, second): (usize, usize)) -> usize {
    digest(digest(so_far, first), second)
}

#[device]
fn digest_piece(so_far: usize, piece: &[usize]) -> usize {
    piece.iter().copied().fold(digest(so_far, piece.len()), digest)
}

probe! {
    Sources[] for usize, |case| {
        let mut array = [3, 1, 4, 1, 5, 9];
        let (len, k, n) = (case.value, case.rhs, case.n as usize);
        let mut calls = 0;
    }
    array[..len].iter().copied().fold(0, digest);
    array[..len].iter().cloned().rev().fold(0, digest);
    (array[..len].iter_mut().for_each(|x| *x += n), array);
    array.into_iter().skip(len).rev().fold(0, digest);
    ((&array).into_iter().nth(k), array[..len].into_iter().last());
    ((&mut array).into_iter().for_each(|x| *x += n), array);
    ((&mut array[..len]).into_iter().for_each(|x| *x += n), array);
    array[..len].chunks(k).rev().fold(0, digest_piece);
    array[..len].chunks_exact(k).fold(0, digest_piece);
    array[..len].chunks_exact(k).remainder();
    array[..len].windows(k).fold(0, digest_piece);
    (array[..len].chunks_mut(k).for_each(|piece| piece.reverse()), array);
    (array[..len].chunks_exact_mut(k).for_each(|piece| piece.reverse()), array);
    ((n..k).len(), (n..len).into_iter().fold(0, digest));
    ((n..k).nth(len), (n..=k).rev().nth(len));
    (250..=249 + len as u8).map(usize::from).fold(0, digest);
    (i8::MIN..=i8::MAX).step_by(k).skip(n).take(len).map(|x| x as usize).fold(0, digest);
    (i8::MIN..i8::MAX).step_by(k).rev().take(len).map(|x| x as usize).fold(0, digest);
    ((i128::MIN..i128::MAX).nth(k), (0..=u128::MAX).rev().step_by(k).nth(n));
    (252u8..).take(len).last();
    (250u8..).nth(k);
    { for x in 252u8.. { if note(&mut calls, x.into()) > 250 + len || x == 255 { break; } } calls };
    { let mut range = n..len; ((range.next(), range.next_back()), (range.start, range.end)) };
    { let mut range = n..=len; (range.nth(k), (range.is_empty(), range.sum::<usize>())) };
    { for x in &mut array { *x += n; } for (i, x) in array.into_iter().enumerate() { note(&mut calls, i * x); } calls };
}

probe! {
    Consumers[] for usize, |case| {
        let array = [3, 1, 4, 1, 4, 9];
        let mut items = array[..case.value].iter().copied();
        let (k, mut calls) = (case.rhs, 0);
    }
    ((items.any(|x| note(&mut calls, x) == k), items.next()), calls);
    ((items.all(|x| note(&mut calls, x) != k), items.len()), calls);
    ((items.find(|&x| note(&mut calls, x) > k), items.next()), calls);
    ((items.rfind(|&x| note(&mut calls, x) < k), items.next_back()), calls);
    (items.find_map(|x| note(&mut calls, x).checked_sub(k)), calls);
    (items.position(|x| x == k), items.position(|x| x == k));
    (items.rposition(|x| x == k), items.rposition(|x| x == k));
    items.reduce(digest);
    items.count();
    items.map(|x| x as u8 * 20).sum::<u8>();
    items.map(|x| x as i8).product::<i8>();
    items.min();
    array[..case.value].iter().max();
    items.enumerate().map(|(i, x)| (x, i)).min();
    items.enumerate().map(|(i, x)| (x > 1, x % 2, i)).max().map(|best| best.2);
    (items.enumerate().min_by(|a, b| note(&mut calls, a.1).cmp(&b.1)), calls);
    (items.enumerate().max_by(|a, b| note(&mut calls, a.1).cmp(&b.1)), calls);
    (items.enumerate().min_by_key(|&(_, x)| note(&mut calls, x)), calls);
    (items.enumerate().max_by_key(|&(_, x)| note(&mut calls, x)), calls);
}

probe! {
    Adaptors[] for usize, |case| {
        let array = [3, 1, 4, 1, 5, 9];
        let items = array[..case.value].iter().cloned();
        let (k, n, mut calls) = (case.rhs, case.n as usize, 0);
    }
    (items.filter(|&x| note(&mut calls, x) > n).rev().fold(0, digest), calls);
    (items.filter_map(|x| note(&mut calls, x).checked_sub(n)).nth(k), calls);
    (items.skip_while(|&x| note(&mut calls, x) < k).fold(0, digest), calls);
    (items.take_while(|&x| note(&mut calls, x) < k).fold(0, digest), calls);
    items.skip(n).enumerate().rev().fold(0, digest_pair);
    items.rev().enumerate().step_by(k).fold(0, digest_pair);
    items.zip(n..k).rev().fold(0, digest_pair);
    items.zip(array).skip(n).take(k).rev().fold(0, digest_pair);
    items.chain(0..n).step_by(k).fold(0, digest);
    items.chain([7, 8]).rev().skip(k).fold(0, digest);
    (n..case.value).step_by(k).zip(&array).map(|(i, x)| i * x).rev().fold(0, digest);
    { let mut stepped = items.step_by(k); ((stepped.next(), stepped.len()), (stepped.next_back(), stepped.nth(n))) };
}

// std computes an item that it then drops in some of these and not in others.
probe! {
    Effects[] for usize, |case| {
        let (k, n, mut calls) = (case.rhs, case.n as usize, 0);
        let mut noted = (0..case.value).map(|x| note(&mut calls, x));
    }
    (noted.nth(k), calls);
    (noted.count(), calls);
    (noted.last(), calls);
    (noted.zip(0..n).any(|(x, _)| x == k), calls);
    (noted.zip(1..=n).any(|(x, _)| x == k), calls);
    (noted.zip(1..=n).fold(0, digest_pair), calls);
    (noted.zip([7, 8]).any(|(x, _)| x == k), calls);
    (noted.zip([7, 8]).fold(0, digest_pair), calls);
    (noted.zip((0..n).filter(|x| x % 2 == 0)).fold(0, digest_pair), calls);
    (noted.zip(0..n).rev().nth(k), calls);
    ((0..n).rev().zip(noted).rev().nth(k), calls);
    (noted.skip(k).take(n).fold(0, digest), calls);
    (noted.skip(k).take(n).any(|x| x == 4), calls);
    (noted.skip(n).rev().nth(k), calls);
    (noted.skip(k).zip(0..n).fold(0, digest_pair), calls);
    (noted.take(n).rev().step_by(k).fold(0, digest), calls);
    (noted.step_by(k).nth(n), calls);
    (noted.step_by(k).rev().enumerate().fold(0, digest_pair), calls);
    (noted.skip(1).take(n).chain(0..2).nth(k), calls);
}

probe! {
    Generators[] for usize, |case| {
        let (len, k, n, mut calls) = (case.value, case.rhs, case.n as usize, 0);
        let (mut some, mut ok) = (len.checked_sub(2), len.checked_sub(2).ok_or(n));
    }
    iter::once(k).chain(iter::empty()).chain(some).chain(ok).rev().fold(0, digest);
    (some.iter_mut().chain(ok.iter_mut()).for_each(|x| *x += 1), some.iter().chain(ok.iter()).sum::<usize>());
    iter::repeat(k).take(len).enumerate().rev().fold(0, digest_pair);
    if k == 1 { iter::repeat(k).enumerate().skip(n).count() } else { 0 };
    (iter::repeat_with(|| note(&mut calls, k)).take(len).nth(n), calls);
    (iter::from_fn(|| (note(&mut calls, 1) + calls % 4 != k).then_some(1)).take(len).count(), calls);
    (iter::successors(some, |&x| note(&mut calls, x).checked_sub(k)).nth(n), calls);
    iter::zip(0..len, [4, 5, 6]).fold(0, digest_pair);
}

probe! {
    Flattened[] for usize, |case| {
        let (k, n, mut calls, mut inner_calls) = (case.rhs, case.n as usize, 0, 0);
        let noted = (0..case.value).map(|x| note(&mut calls, x));
    }
    (noted.flat_map(|x| n..x).rev().fold(0, digest), calls);
    (noted.flat_map(|x| (0..x).map(move |y| x * y)).map(|x| note(&mut inner_calls, x)).skip(n).nth(k), (calls, inner_calls));
    (noted.map(|x| x.checked_sub(n)).flatten().step_by(k).fold(0, digest), calls);
    (noted.flat_map(|x| [x, n]).zip(1..=k).fold(0, digest_pair), calls);
    { let mut all = noted.flat_map(|x| [x, n, k]); let (ends, mut sum) = ((all.nth(n), all.nth_back(k)), 0); for x in all { sum = digest(sum, x); } ((ends, sum), calls) };
    { let mut sum = 0; for x in noted.flat_map(|x| [[x, n], [k, x]]).flatten().take(n + k) { sum = digest(sum, x); } (sum, calls) };
    { let mut all = noted.take(n).flat_map(|x| [x, k]); (all.next_back(), (all.enumerate().map(|(i, x)| i * x).take(k + 3).fold(0, digest), calls)) };
    { let mut all = noted.flat_map(|x| 0..x); (((all.nth(n), all.nth_back(k)), all.find(|&x| x == 2)), (all.rfold(0, digest), calls)) };
    { let mut all = noted.zip((0..n).rev()).flat_map(|(x, _)| 0..x); ((all.next_back(), all.nth(k)), (all.count(), calls)) };
}

probe! {
    Stateful[] for usize, |case| {
        let (k, n, mut calls) = (case.rhs, case.n as usize, 0);
        let mut noted = (0..case.value).map(|x| note(&mut calls, x * 5 % 7));
    }
    (noted.scan(n, |total, x| { *total += x; (*total < 4 * k).then_some(*total) }).fold(0, digest), calls);
    { let mut some = noted.map_while(|x| x.checked_sub(n)); ((some.nth(k), some.next()), calls) };
    { let mut some = noted.map_while(|x| x.checked_sub(n)).fuse(); ((some.nth(k), some.last()), calls) };
    ((0..case.value).inspect(|&x| _ = note(&mut calls, x)).zip(0..n).skip(k).count(), calls);
    (n..case.value).map(|x| x * 2).cycle().skip(k % 99).take(9).step_by(2).fold(0, digest);
    (n..case.value).cycle().take(k % 99).clone().fold(0, digest);
    ((noted.by_ref().take(n).fold(0, digest), noted.try_fold(k, |left, x| left.checked_sub(x))), (noted.next(), calls));
    ((noted.try_for_each(|x| if x == k { Err(x) } else { Ok(()) }).err(), noted.len()), calls);
    (noted.is_sorted(), calls);
    (noted.is_sorted_by(|a, b| a + k > *b), calls);
    (noted.is_sorted_by_key(|x| (x > k) as u8 as f32), calls);
    noted.map(|x| [x % 2, x]).max_by_key(|pair| (pair[0], n.checked_sub(pair[1])));
    { let mut ahead = noted.peekable(); ((ahead.peek().copied(), ahead.len()), (ahead.nth(k), calls)) };
    { let mut ahead = noted.peekable(); (ahead.peek_mut().map(|x| *x += n), (ahead.rev().skip(k).fold(0, digest), calls)) };
    { let mut ahead = noted.skip(n).peekable(); ((ahead.next_if(|&x| x < k), ahead.next_if_eq(&k)), (ahead.rfind(|&x| x < 4), ahead.last())) };
}

pub type Iterators =
    (((Sources, Consumers), (Adaptors, Effects)), (Generators, (Flattened, Stateful)));

#[test]
fn sources() {
    compare::<usize, Sources>(edges::sizes());
}

#[test]
fn consumers() {
    compare::<usize, Consumers>(edges::sizes());
}

#[test]
fn adaptors() {
    compare::<usize, Adaptors>(edges::sizes());
}

#[test]
fn effects() {
    compare::<usize, Effects>(edges::sizes());
}

#[test]
fn generators() {
    compare::<usize, Generators>(edges::sizes());
}

#[test]
fn flattened() {
    compare::<usize, Flattened>(edges::sizes());
}

#[test]
fn stateful() {
    compare::<usize, Stateful>(edges::sizes());
}
