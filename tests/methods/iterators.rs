//! Iterators: their items, and which items their closures see.

#![allow(
    clippy::cloned_instead_of_copied,
    clippy::double_ended_iterator_last,
    clippy::into_iter_on_ref,
    clippy::iter_skip_next,
    clippy::suspicious_map,
    clippy::useless_conversion
)]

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

pub type Iterators = ((Sources, Consumers), (Adaptors, Effects));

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
