//! Atomic operations, under contention.

use half::{bf16, f16};
use warpsmith::Result;
use warpsmith::atomic::{Atomic, AtomicInt};
use warpsmith::num::{Half, Half2};
use warpsmith::prelude::*;

use crate::support::device;

const THREADS: usize = 2048;

#[kernel]
fn arithmetic<T: Atomic>(x: &[T], places: &mut [T]) {
    let v = x[thread::global_id()];
    atomic::add(&mut places[0], v);
    atomic::sub(&mut places[1], v);
    atomic::min(&mut places[2], v);
    atomic::max(&mut places[3], v);
}

#[kernel]
fn everything<T: AtomicInt>(x: &[T], places: &mut [T], replaced: &mut [T]) {
    let (i, v) = (thread::global_id(), x[thread::global_id()]);
    atomic::add(&mut places[0], v);
    atomic::sub(&mut places[1], v);
    atomic::min(&mut places[2], v);
    atomic::max(&mut places[3], v);
    atomic::and(&mut places[4], v);
    atomic::or(&mut places[5], v);
    atomic::xor(&mut places[6], v);
    replaced[i] = atomic::swap(&mut places[7], v);
}

macro_rules! integers {
    ($($name:ident: $int:ty),*) => {$(
        #[test]
        fn $name() -> Result<()> {
            let dev = device();
            let scrambled = |i| ((i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17) & !2 | 4) as $int;
            let mut values: Vec<$int> = (0..THREADS).map(scrambled).collect();
            let (mut places, mut replaced) = (dev.upload(&[9; 8])?, dev.zeros(THREADS)?);
            places.slice_mut(4..5).fill(!0)?;
            everything(&dev.upload(&values)?, &mut places, &mut replaced).launch(&dev, THREADS)?;
            let fold = |start, op: fn($int, $int) -> $int| values.iter().copied().fold(start, op);
            let expected = [
                fold(9, <$int>::wrapping_add),
                fold(9, <$int>::wrapping_sub),
                fold(9, Ord::min),
                fold(9, Ord::max),
                fold(!0, |a, b| a & b),
                fold(9, |a, b| a | b),
                fold(9, |a, b| a ^ b),
            ];
            let places = places.to_vec()?;
            assert_eq!(places[..7], expected);
            // Swaps neither lose nor repeat a value.
            let mut seen = [replaced.to_vec()?, vec![places[7]]].concat();
            values.push(9);
            seen.sort();
            values.sort();
            assert_eq!(seen, values);
            Ok(())
        }
    )*};
}
integers!(of_u8: u8, of_i16: i16, of_u32: u32, of_i32: i32, of_u64: u64, of_i64: i64);

macro_rules! floats {
    ($($name:ident: $float:ty),*) => {$(
        #[test]
        fn $name() -> Result<()> {
            let dev = device();
            // Halves add exactly, in any order.
            let values: Vec<$float> = (0..THREADS).map(|i| (i as $float - 1000.0) / 2.0).collect();
            let mut places = dev.upload(&[1.0, 1.0, <$float>::NAN, -1e9])?;
            arithmetic(&dev.upload(&values)?, &mut places).launch(&dev, THREADS)?;
            let sum: $float = values.iter().sum();
            assert_eq!(places.to_vec()?, [1.0 + sum, 1.0 - sum, -500.0, 523.5]);
            arithmetic(&dev.upload(&[<$float>::NAN])?, &mut places).launch(&dev, Grid::new(1, 1))?;
            assert_eq!(places.slice(2..).to_vec()?, [-500.0, 523.5]);
            Ok(())
        }
    )*};
}
floats!(of_f32: f32, of_f64: f64);

/// Many threads' sums are exact in any order. A lone thread's are subnormal, or rounded.
fn halves<T: Half + Atomic + Float<Bits = u16>>() -> Result<()> {
    let dev = device();
    let small = Vec::from_iter((0..96).map(|i| T::cast_from(i % 4 - 1)));
    let (tiny, third) = (T::from_bits(3), T::cast_from(1.0 / 3.0));
    for (values, start) in
        [(small, T::ONE), (vec![tiny], tiny + tiny), (vec![third], T::cast_from(7))]
    {
        let expected = |sign: T| {
            let fold = |start, op: fn(T, T) -> T| values.iter().map(|&v| v * sign).fold(start, op);
            [
                fold(start, T::add),
                fold(start, T::sub),
                fold(T::NAN, |a, b| a.min(b)),
                fold(start, |a, b| a.max(b)),
            ]
        };
        let (grid, starts) = (Grid::new(1, values.len()), [start, start, T::NAN, start]);
        let mut places = dev.upload(&starts)?;
        arithmetic(&dev.upload(&values)?, &mut places).launch(&dev, grid)?;
        assert_eq!(places.to_vec()?, expected(T::ONE));

        let pairs = Vec::from_iter(values.iter().map(|&v| Half2::new(v, -v)));
        let mut places = dev.upload(&starts.map(Half2::splat))?;
        arithmetic(&dev.upload(&pairs)?, &mut places).launch(&dev, grid)?;
        let (xs, ys): (Vec<T>, Vec<T>) =
            places.to_vec()?.iter().map(|pair| (pair.x, pair.y)).unzip();
        assert_eq!([xs, ys], [expected(T::ONE), expected(-T::ONE)]);
    }
    Ok(())
}

#[test]
fn of_halves() -> Result<()> {
    halves::<f16>()?;
    halves::<bf16>()
}

#[test]
fn of_halves_in_shared_memory() -> Result<()> {
    #[kernel(threads = 64)]
    fn count(out: &mut [f16], pairs: &mut [Half2<bf16>]) {
        let (i, counts) = (thread::global_id(), shared::array::<f16, 2>());
        if i < 2 {
            atomic::store(&mut counts[i], f16::ZERO);
        }
        block::sync();
        out[i] = atomic::add(&mut counts[i % 2], f16::ONE);
        block::sync();
        if i == 0 {
            out[64] = atomic::swap(&mut counts[1], f16::NAN);
            let old = atomic::swap(&mut pairs[0], Half2::new(bf16::ONE, bf16::PI));
            let new = atomic::load(&pairs[0]);
            atomic::compare_exchange(&mut pairs[1], old, new);
        }
    }
    let dev = device();
    let (mut out, mut pairs) = (dev.zeros(65)?, dev.zeros(2)?);
    count(&mut out, &mut pairs).launch(&dev, 64)?;
    let mut found = out.to_vec()?;
    found.sort_by(f16::total_cmp);
    assert_eq!(found, Vec::from_iter((0..65u8).map(|i| f16::from(i / 2))));
    assert_eq!(pairs.to_vec()?, [Half2::new(bf16::ONE, bf16::PI); 2]);
    Ok(())
}

#[test]
fn tickets_from_shared_memory_are_unique() -> Result<()> {
    #[kernel(threads = 256)]
    fn tickets(out: &mut [u32]) {
        let next = shared::array::<u32, 1>();
        if thread::rank() == 0 {
            next[0] = 0;
        }
        block::sync();
        out[block::id() * 256 + atomic::add(&mut next[0], 1) as usize] += 1;
    }
    let dev = device();
    let mut out = dev.zeros(THREADS)?;
    tickets(&mut out).launch(&dev, Grid::each())?;
    assert_eq!(out.to_vec()?, [1; THREADS]);
    Ok(())
}

#[test]
fn a_threads_own_variable_can_be_the_place() -> Result<()> {
    #[kernel]
    fn private(which: usize, out: &mut [u32]) {
        let mut own = [5u32; 40];
        let place = if which < own.len() { &mut own[which] } else { &mut out[4] };
        let added = atomic::add(place, 2);
        let missed = atomic::compare_exchange(place, 5, 0);
        let hit = atomic::compare_exchange(place, 7, 30);
        let last = atomic::load(place);
        (out[0], out[1], out[2], out[3]) = (added, missed, hit, last);
    }
    let dev = device();
    for (which, left) in [(3, 5), (40, 30)] {
        let mut out = dev.upload(&[5; 5])?;
        private(which, &mut out).launch(&dev, Grid::new(1, 1))?;
        assert_eq!(out.to_vec()?, [5, 7, 7, 30, left]);
    }
    Ok(())
}

#[test]
fn locks_protect_plain_memory() -> Result<()> {
    #[kernel]
    fn count(locks: &mut [u32], totals: &mut [u32]) {
        while atomic::compare_exchange_acquire(&mut locks[0], 0, 1) != 0 {}
        totals[0] += 1;
        atomic::store_release(&mut locks[0], 0);

        while atomic::swap_acquire(&mut locks[1], 1) != 0 {}
        totals[1] += 1;
        atomic::fence();
        atomic::store(&mut locks[1], 0);
    }
    let dev = device();
    let mut totals = dev.zeros(2)?;
    count(&mut dev.zeros(2)?, &mut totals).launch(&dev, Grid::new(16, 40))?;
    assert_eq!(totals.to_vec()?, [640, 640]);
    Ok(())
}

#[test]
fn a_block_can_wait_for_the_one_before() -> Result<()> {
    #[kernel]
    fn relay(done: &mut [u32], sums: &mut [u64]) {
        let me = block::id();
        if me > 0 {
            while atomic::load_acquire(&done[me - 1]) == 0 {}
            sums[me] = sums[me - 1] + me as u64;
        }
        atomic::add_release(&mut done[me], 1);
    }
    let dev = device();
    let mut sums = dev.zeros(100)?;
    relay(&mut dev.zeros(100)?, &mut sums).launch(&dev, Grid::new(100, 1))?;
    assert_eq!(sums.to_vec()?, (0..100).map(|i| i * (i + 1) / 2).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_thread_can_wait_for_a_later_one_of_its_block() -> Result<()> {
    #[kernel(threads = 96)]
    fn countdown(turn: &mut [u32], order: &mut [u32]) {
        let me = 95 - thread::rank();
        while atomic::load(&turn[0]) != me {}
        atomic::fence_block();
        order[0] = order[0].wrapping_mul(31).wrapping_add(me);
        atomic::fence_system();
        atomic::store(&mut turn[0], me + 1);
    }
    let dev = device();
    let mut order = dev.zeros(1)?;
    countdown(&mut dev.zeros(1)?, &mut order).launch(&dev, 96)?;
    assert_eq!(
        order.to_vec()?,
        [(0..96).fold(0u32, |hash, me| hash.wrapping_mul(31).wrapping_add(me))]
    );
    Ok(())
}

#[test]
fn the_last_block_to_finish_sees_all_results() -> Result<()> {
    #[kernel]
    fn total(finished: &mut [usize], parts: &mut [usize], out: &mut [usize]) {
        parts[block::id()] = block::id() + 1;
        if atomic::add_acq_rel(&mut finished[0], 1) == grid::size() - 1 {
            for part in parts {
                out[0] += *part;
            }
        }
    }
    let dev = device();
    let mut out = dev.zeros(1)?;
    total(&mut dev.zeros(1)?, &mut dev.zeros(1000)?, &mut out).launch(&dev, Grid::new(1000, 1))?;
    assert_eq!(out.to_vec()?, [500_500]);
    Ok(())
}
