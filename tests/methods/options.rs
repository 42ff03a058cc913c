//! The methods of `Option`, `Result`, `Ordering` and `bool`, and std's free functions.

#![allow(
    clippy::unnecessary_lazy_evaluations,
    clippy::clone_on_copy,
    clippy::needless_option_as_deref,
    clippy::option_map_unit_fn,
    clippy::manual_map,
    clippy::map_flatten,
    clippy::mem_replace_with_default
)]

use std::{array, cmp};

use warpsmith::Error;
use warpsmith::prelude::*;

use crate::compare::compare;
use crate::edges;
use crate::observe::note;

probe! {
    Options[] for usize, |case| {
        let mut a = if case.value < 2 { None } else { Some(case.value) };
        let b = if case.rhs < 2 { None } else { Some(case.rhs) };
        let mut calls = 0;
    }
    (a.is_some(), a.is_none());
    (a.is_some_and(|x| note(&mut calls, x) > 3), calls);
    (a.is_none_or(|x| note(&mut calls, x) > 3), calls);
    a.as_ref();
    a.as_ref().copied();
    a.as_ref().cloned();
    (a.as_mut().copied(), a.as_mut().cloned());
    (a.as_mut().map(|x| *x += 1), a);
    a.unwrap();
    a.expect("no {value} here");
    a.unwrap_or(9);
    (a.unwrap_or_else(|| note(&mut calls, 9)), calls);
    a.unwrap_or_else(|| panic!("nothing but {}", case.rhs));
    a.unwrap_or_default();
    // SAFETY: the right side is `Some`.
    unsafe { a.or(Some(9)).unwrap_unchecked() };
    (a.map(|x| note(&mut calls, x) as f32), calls);
    (a.map_or(-1, |x| note(&mut calls, x) as i8), calls);
    (a.map_or_else(|| note(&mut calls, 9) as u8, |x| x as u8), calls);
    (a.filter(|&x| note(&mut calls, x) > 3), calls);
    (a.and(b), a.xor(b));
    (a.and_then(|x| b?.checked_sub(note(&mut calls, x))), calls);
    (a.or_else(|| b.map(|x| note(&mut calls, x))), calls);
    a.zip(b.map(|x| x as u8));
    a.ok_or(case.n).err();
    (a.take(), a);
    (a.replace(9), a);
    (*a.get_or_insert(9), a);
    (if case.n > 0 { Some(a) } else { None }).flatten();
    (a.ok_or_else(|| note(&mut calls, 9)), calls);
    (a.inspect(|&x| _ = note(&mut calls, x)), calls);
    (*a.insert(9), a);
    ((*a.get_or_insert_with(|| note(&mut calls, 9)), a), calls);
    ({ *a.get_or_insert_default() += 1 }, a);
    (a.take_if(|x| { *x += 1; *x > 4 }), a);
    (a.as_mut_slice().fill(9), a.as_slice());
    (a.as_ref().as_deref().copied(), b.map(|_| &[1, 2][..]).as_deref().map(|x| x.len()));
    { let mut c = a.as_mut(); c.as_deref_mut().map(|x| *x += 1); c.as_deref().copied() };
    a.zip(b.map(|x| x as u8)).unzip();
    a.map(|_| b.ok_or(case.n)).transpose();
}

probe! {
    Results[] for usize, |case| {
        let mut a = if case.value < 2 { Err(case.n) } else { Ok(case.value) };
        let b = if case.rhs < 2 { Err(case.rhs as u32) } else { Ok(case.rhs) };
        let mut calls = 0;
    }
    ((a.is_ok(), a.is_err()), (a.ok(), a.err()));
    a.unwrap();
    a.expect("no {value} here");
    (a.unwrap_or(9), a.unwrap_or_else(|n| n as usize));
    (a.map(|x| note(&mut calls, x) as u8).map_err(|n| n as f32).ok(), calls);
    a.and_then(|x| x.checked_sub(case.rhs).ok_or(7)).map_err(|n| n + 1).err();
    (a.is_ok_and(|x| note(&mut calls, x) > 3), (a.is_err_and(|n| n > 1), calls));
    (a.as_ref().copied(), a.as_ref().cloned());
    (a.as_mut().copied().ok(), a.as_mut().cloned().ok());
    (a.as_mut().map(|x| *x += 1).map_err(|n| *n += 2), a);
    a.as_ref().as_deref().copied().ok();
    { let mut c = a.as_mut(); _ = c.as_deref_mut().map(|x| *x += 1); c.as_deref().copied().ok() };
    (a.map_or(-1, |x| x as i8), a.map_or_else(|n| n as u8, |x| x as u8 + 9));
    (a.inspect(|&x| _ = note(&mut calls, x)).inspect_err(|_| calls += 1), calls);
    a.unwrap_err();
    a.expect_err("a {value} here");
    a.unwrap_or_default();
    // SAFETY: the right sides are `Ok` and `Err`.
    unsafe { (a.or(Ok::<_, u8>(9)).unwrap_unchecked(), a.and(Err::<u8, _>(9)).unwrap_err_unchecked()) };
    (a.and(b), a.or(b));
    (a.or_else(|n| b.map(|x| note(&mut calls, x) ^ n as usize)), calls);
    (a.map(|_| b).flatten(), a.map(|_| b.ok()).transpose());
    ((a == b, a.clone()), (a.cmp(&b), a < b));
}

probe! {
    Orderings[] for usize, |case| {
        let (first, second) = (case.value.cmp(&case.rhs), case.n.cmp(&1));
        let mut calls = 0;
    }
    [first.is_eq(), first.is_ne(), first.is_lt(), first.is_le(), first.is_gt(), first.is_ge()];
    (first.reverse(), first.then(second));
    (first.then_with(|| note(&mut calls, 1).cmp(&case.value)), calls);
}

probe! {
    Bools[] for usize, |case| { let mut calls = 0; }
    ((case.value > 2).then(|| note(&mut calls, case.rhs)), calls);
    ((case.value > 2).then_some(note(&mut calls, case.rhs)), calls);
}

probe! {
    Functions[] for usize, |case| {
        let (mut a, mut b) = ((case.value, case.n), (case.rhs, 1));
        let mut calls = 0;
    }
    (std::mem::swap(&mut a, &mut b), (a, b));
    (std::mem::replace(&mut a, b), a);
    (std::mem::take(&mut a), a);
    (std::mem::size_of::<(u8, u64, u8)>(), std::mem::size_of::<Option<&u8>>());
    std::mem::align_of::<u128>();
    // SAFETY: any bits are numbers.
    unsafe { std::mem::transmute::<[usize; 2], [u32; 4]>([a.0, b.0]) };
    (cmp::min(a, b), cmp::max(a, b));
    (array::from_fn::<_, 5, _>(|i| note(&mut calls, i + case.value)), calls);
}

#[test]
fn options_results_orderings_bools_and_functions() {
    compare::<usize, (((Options, Results), Orderings), (Bools, Functions))>(edges::sizes());
}

#[test]
fn a_panic_names_the_line_of_the_call() -> warpsmith::Result<()> {
    const FIRST_ARM: u32 = line!() + 4;
    #[kernel]
    fn fail(arm: u32, out: &mut [f32]) {
        out[0] = match arm {
            0 => *out.get(1).unwrap(),
            1 => *out.get(1).expect("too short"),
            2 => out[0].clamp(1.0, out[0]),
            _ => out.split_at(2).0[0],
        };
    }

    let dev = Device::auto()?;
    let mut out = dev.zeros::<f32>(1)?;
    for arm in 0..4 {
        fail(arm, &mut out).launch(&dev, 1)?;
        let Err(Error::Panic(panic)) = dev.sync() else { panic!("arm {arm} did not panic") };
        assert_eq!((panic.location.file, panic.location.line), (file!(), FIRST_ARM + arm));
    }
    Ok(())
}
