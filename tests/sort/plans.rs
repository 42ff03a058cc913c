//! What a sort decides from its look at the keys: how many digits, which buffers, or nothing to do.

use fastrand::Rng;
use half::bf16;
use warpsmith::prelude::*;
use warpsmith::{Limits, Result};

use crate::behaviours::scramble;
use crate::case::Case;
use crate::key_types::Key;
use crate::oracle::{Options, device};

/// Longer than a leaf, and than the sample has keys by far.
const LEN: usize = 9001;

/// The bits of some keys, and the same as one of the types.
struct Bits(Vec<u64>);

impl Bits {
    fn new(len: usize, bits: impl FnMut(u64) -> u64) -> Self {
        Self((0..len as u64).map(bits).collect())
    }

    fn random(rng: &mut Rng, mask: u64, base: u64) -> Self {
        Self::new(LEN, |_| base.wrapping_add(rng.u64(..) & mask))
    }

    fn with(mut self, at: usize, bits: u64) -> Self {
        self.0[at] = bits;
        self
    }

    fn case<T: Key>(&self, dev: &Device, options: Options, what: &str) -> Case<T> {
        let keys = self.0.iter().map(|&bits| T::make(&mut |_| bits)).collect();
        Case::of(dev, keys, &[self.0.len()], 0, options, what)
    }

    /// Between them, these calls take every route through the buffers.
    fn check<T: Key>(&self, dev: &Device, options: Options, what: &str) {
        let case = self.case::<T>(dev, options, what);
        case.check_sort();
        case.check_argsorts();
        case.check_pairs(scramble);
    }
}

fn low(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

fn hint(bits: u32) -> Options {
    Options { descending: false, bits: Some(0..bits) }
}

/// One input for each decision.
fn each_plan(dev: &Device) {
    let rng = &mut Rng::with_seed(1);
    for bits in [0, 8, 9, 17, 24, 25] {
        let what = &format!("{bits} bits");
        Bits::random(rng, low(bits) << 3, 1 << 50).check::<u64>(dev, Options::ASCENDING, what);
    }
    Bits::random(rng, low(7), -50i64 as u64).check::<i64>(dev, Options::DESCENDING, "both signs");
    Bits::random(rng, 0xff, 0).with(4321, 1 << 40).check::<u64>(dev, hint(64), "a missed digit");
    Bits::random(rng, 0xff, 0).with(4321, !0).check::<u64>(dev, hint(64), "many missed digits");
    Bits::new(LEN, |i| i << 40 | i).check::<u64>(dev, Options::ASCENDING, "in order");
    Bits::random(rng, low(40), 0).with(4321, 1 << 60).check::<u64>(dev, hint(40), "a missed tie");
    Bits::random(rng, low(20), 0).check::<u32>(dev, Options::DESCENDING, "three digits");
    Bits::random(rng, 0xff << 56, 0).check::<f64>(dev, Options::ASCENDING, "mirrored bits");
    Bits::random(rng, 0x101 << 20, 0).check::<u64>(dev, Options::ASCENDING, "a few values");
    Bits::random(rng, low(16), 0).check::<i16>(dev, Options::ASCENDING, "short keys");
}

#[test]
fn each_plan_sorts() {
    each_plan(&device());
}

#[test]
fn each_plan_fits_a_small_card() -> Result<()> {
    each_plan(&Device::cpu_with(Limits::T4)?);
    Ok(())
}

#[test]
fn each_plan_passes_the_checking_mode() -> Result<()> {
    each_plan(&Device::cpu_checked()?);
    Ok(())
}

/// No sort can afford the scratch that only makes it quicker.
#[test]
fn each_plan_works_in_the_least_scratch() {
    let dev = &device();
    dev.set_memory_limit(62 * LEN);
    each_plan(dev);
}

#[test]
fn random_fields_of_random_keys() {
    fn check<T: Key>(rng: &mut Rng) {
        let mut field = || low(rng.u32(..=T::WIDTH.min(18))) << rng.u32(..T::WIDTH);
        let mask = field() | field();
        let base =
            [0, rng.u64(..), (1u64 << (T::WIDTH - 1)).wrapping_sub(mask / 2)][rng.usize(..3)];
        let mut bits = Bits::random(rng, mask, base);
        if rng.bool() {
            bits.0[rng.usize(..LEN)] ^= 1 << rng.u32(..T::WIDTH);
        }
        let what = &format!("{base:#x} and {mask:#x}");
        bits.check::<T>(&device(), Options::random::<T>(rng), what);
    }
    let rng = &mut Rng::with_seed(2);
    for _ in 0..12 {
        check::<i8>(rng);
        check::<bf16>(rng);
        check::<i32>(rng);
        check::<f32>(rng);
        check::<u64>(rng);
        check::<f64>(rng);
    }
}

/// The low bits of these keys only follow the top one, except in one key.
#[test]
fn mirrored_bits_are_skipped_only_if_all_keys_have_them() {
    fn check<T: Key>(rng: &mut Rng) {
        for (field, stray) in itertools::iproduct!([3, 13], [0, 1]) {
            let mut bits = Bits::new(LEN, |_| {
                let top = rng.u64(..) & low(field);
                let rest = if T::IS_FLOAT || top >> (field - 1) == 0 { 0 } else { !0 };
                top << (T::WIDTH - field) | rest & low(T::WIDTH - field)
            });
            bits.0[4321] ^= stray;
            for options in [Options::ASCENDING, Options::DESCENDING] {
                bits.check::<T>(&device(), options, &format!("{field} bits, stray {stray}"));
            }
        }
    }
    let rng = &mut Rng::with_seed(8);
    check::<u16>(rng);
    check::<bf16>(rng);
    check::<i32>(rng);
    check::<f32>(rng);
    check::<u64>(rng);
}

#[test]
fn keys_are_written_from_their_counts_at_any_alignment() -> Result<()> {
    let (dev, rng) = (Device::cpu_checked()?, &mut Rng::with_seed(9));
    for (start, values) in [(0, 256), (1, 3), (7, 40), (15, 256)] {
        let mut expected = Vec::from_iter((0..LEN + start).map(|_| rng.u32(..values).pow(3) as u8));
        let mut keys = dev.upload(&expected)?;
        keys.slice_mut(start..LEN).sort()?;
        expected[start..LEN].sort_unstable();
        assert!(keys.to_vec()? == expected, "from {start}, {values} values");
    }
    Ok(())
}

#[test]
fn one_descent_anywhere_is_found() {
    let dev = &device();
    for at in [1, 32, 2047, 2048, 4096, 8192, LEN - 1] {
        let bits = Bits::new(LEN, |i| (i + 1) * 0x1_2345_6789).with(at, 0);
        let case = bits.case::<u64>(dev, Options::ASCENDING, &format!("a descent at {at}"));
        case.check_sort();
        case.check_pairs(scramble);
    }
    Bits::new(LEN, |i| i / 3).check::<u32>(dev, Options::DESCENDING, "the opposite order");
}

#[test]
fn a_hint_keeps_ties_in_order_whatever_the_other_bits_hold() {
    let (dev, rng) = (&device(), &mut Rng::with_seed(3));
    let ties = |rng: &mut Rng| Bits::new(LEN, |_| u64::from(scramble(rng.usize(..500))) << 8);
    ties(rng).case::<u64>(dev, hint(40), "no other bits").check_sort();
    for at in [0, 1, LEN / 2, LEN - 1] {
        let mut bits = ties(rng);
        bits.0[at] |= 1 << 63;
        bits.case::<u64>(dev, hint(40), &format!("another bit at {at}")).check_sort();
    }
    Bits::random(rng, !0, 0).case::<u64>(dev, hint(40), "all other bits").check_sort();
    for (stray, what) in [(0, "nearly in order"), (1 << 50, "the same with another bit")] {
        Bits::new(LEN, |i| (i / 2) << 27 | (i / 2))
            .with(4321, stray)
            .case::<u64>(dev, hint(40), what)
            .check_sort();
    }
}

/// So many keys first take the unstable sort. Another bit in one key of the last row must stop it.
#[test]
fn a_hint_on_many_rows_keeps_ties_in_order() {
    fn check<T: Key>(row_len: usize, stray: u64) {
        let (rows, rng) = ((1usize << 20).div_ceil(row_len), &mut Rng::with_seed(11));
        let mut key = |i: usize| {
            let stray = if i == (rows - 1) * row_len { stray } else { 0 };
            let bits = if stray > 0 { stray << 13 } else { rng.u64(..5) * 999 };
            T::make(&mut |_| bits)
        };
        let keys = (0..rows * row_len).map(&mut key).collect();
        Case::<T>::of(&device(), keys, &[rows, row_len], 1, hint(12), stray).check_sort();
    }
    for (row_len, stray) in [(20, 1), (256, 1), (1000, 1), (5000, 0), (5000, 1), (50_000, 1)] {
        check::<u32>(row_len, stray);
    }
    check::<i16>(256, 0);
    check::<u64>(50_000, 0);
}

/// The keys, their unwanted values and the scratch of both take four times the keys.
#[test]
fn a_hint_on_many_rows_needs_no_room_for_the_unstable_sort() {
    const KEYS: usize = 1 << 20;
    let (dev, rng) = (device(), &mut Rng::with_seed(12));
    dev.set_memory_limit(19 * KEYS);
    let keys = Vec::from_iter((0..KEYS).map(|_| rng.u32(..1 << 20)));
    Case::of(&dev, keys, &[2, KEYS / 2], 1, hint(20), "two rows").check_sort();
}

#[test]
fn leaves_sort_clumps_within_clumps() {
    let (dev, rng) = (&device(), &mut Rng::with_seed(4));
    for levels in [2, 3, 6] {
        let mut clump = |level| u64::from(rng.u8(..).leading_zeros()) << (60 * level / levels);
        let bits = Bits::new(3 * LEN, |_| (0..=levels).map(&mut clump).fold(0, |a, b| a | b));
        bits.check::<u64>(dev, Options::ASCENDING, &format!("{levels} levels"));
    }
}

#[test]
fn leaves_sort_floats_of_both_signs_whatever_their_ends() {
    let (dev, rng) = (&device(), &mut Rng::with_seed(10));
    let (max, tiny) = (f64::from(f32::MAX), f64::from(f32::from_bits(1)));
    for (scale, low, high) in [
        (1.0, -1.0, 1.0),
        (1.0, f64::NEG_INFINITY, 1.0),
        (1.0, -1.0, f64::NAN),
        (max, -max, max),
        (9.0 * tiny, -0.0, 0.0),
        (0.0, -0.0, 0.0),
    ] {
        let inner = (0..5500).map(|_| (rng.f64() - rng.f64()) * scale);
        let keys = Vec::from_iter(inner.chain([high, low]));
        let what = &format!("{low:e} to {high:e}");
        for options in [Options::ASCENDING, Options::DESCENDING] {
            Bits(keys.iter().map(|key| key.to_bits()).collect())
                .case::<f64>(dev, options.clone(), what)
                .check_pairs(scramble);
            Bits(keys.iter().map(|&key| (key as f32).to_bits().into()).collect())
                .case::<f32>(dev, options, what)
                .check_pairs(scramble);
        }
    }
}

#[test]
fn leaves_sort_repeats_by_their_top_bits_only_if_those_tell_all_apart() -> Result<()> {
    let (dev, rng) = (&Device::cpu_checked()?, &mut Rng::with_seed(5));
    let price = |cents: u32| (f64::from(cents) / 100.0).to_bits();
    let mut prices = || Bits::new(7000, |_| price(rng.u32(900..1000)));
    prices().case::<f64>(dev, Options::ASCENDING, "prices").check_pairs(scramble);
    for at in [0, 1535, 1536, 6999] {
        let bits = prices().with(at, price(950) + 1);
        bits.case::<f64>(dev, Options::ASCENDING, &format!("a near miss at {at}"))
            .check_pairs(scramble);
    }
    Ok(())
}

/// Each frequent key has more copies than two short tiles hold, and the rare keys between make leaves too.
#[test]
fn the_list_has_room_for_the_leaves_of_many_frequent_keys() {
    let rng = &mut Rng::with_seed(6);
    let frequent = Vec::from_iter((0..120).map(|_| rng.u64(..)));
    let bits =
        Bits::new(1 << 19, |i| if i % 100 == 0 { rng.u64(..) } else { frequent[rng.usize(..120)] });
    bits.case::<u64>(&device(), Options::ASCENDING, "120 frequent keys").check_sort_and_argsort();
}

/// The limit would allow more scratch, but other buffers have taken it.
#[test]
fn a_nearly_full_device_takes_the_plan_with_less_scratch() -> Result<()> {
    const LIMIT: usize = 1 << 22;
    let (dev, rng) = (&Device::cpu()?, &mut Rng::with_seed(7));
    dev.set_memory_limit(LIMIT);
    let _other = dev.zeros::<u8>(LIMIT - 12 * LEN)?;
    Bits::random(rng, low(20), 0).case::<u32>(dev, Options::ASCENDING, "three digits").check_sort();
    Ok(())
}
