//! `Philox`: its published answers, its distributions, and the same bits on both sides.

use half::{bf16, f16};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use warpsmith::prelude::*;
use warpsmith::{Result, num};

use crate::{device, panic_of};

/// The rows for `philox4x32 10` in Random123's `kat_vectors`: a counter, a key and the answer.
const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[test]
fn blocks_have_the_published_answers() -> Result<()> {
    #[kernel]
    fn answer(out: &mut [[u32; 4]]) {
        let (counter, key, _) = KNOWN_ANSWERS[thread::global_id()];
        out[thread::global_id()] = Philox::block(counter, key);
    }
    let dev = device();
    let mut out = dev.zeros(3)?;
    answer(&mut out).launch(&dev, Grid::new(1, 3))?;
    for ((counter, key, answer), found) in KNOWN_ANSWERS.into_iter().zip(out.to_vec()?) {
        assert_eq!([Philox::block(counter, key), found], [answer; 2]);
    }
    Ok(())
}

#[test]
fn a_stream_counts_blocks_and_can_skip() {
    let start = Philox::new(2 << 32 | 1, 4 << 32 | 3);
    let words = [0, 1, 2].map(|n| Philox::block([n, 0, 3, 4], [1, 2])).concat();
    for (drawn, skipped) in itertools::iproduct!(0..6, 0..6) {
        let mut rng = start;
        assert!((0..drawn).all(|i| rng.next_u32() == words[i]));
        rng.skip(skipped as u64);
        assert_eq!([rng.next_u32(), rng.next_u32()], words[drawn + skipped..][..2]);
    }
    let mut far = start;
    far.skip(5 << 34);
    assert_eq!(far.next_u32(), Philox::block([0, 5, 3, 4], [1, 2])[0]);
}

#[device]
fn draws(rng: &mut Philox) -> [u128; 20] {
    rng.skip(3);
    [
        rng.next_u32() as u128,
        rng.next_u64() as u128,
        rng.uniform::<i8>() as u128,
        rng.uniform::<usize>() as u128,
        rng.uniform(),
        rng.uniform::<f16>().to_bits() as u128,
        rng.uniform::<f32>().to_bits() as u128,
        rng.uniform::<f64>().to_bits() as u128,
        rng.range(-100..=100i8) as u128,
        rng.range(0..3u32 << 30) as u128,
        rng.range(i64::MIN..1 << 62) as u128,
        rng.range(0..=u64::MAX) as u128,
        rng.range(5..3 << 126),
        rng.range(-1.5..2.0f32).to_bits() as u128,
        rng.range(1.0..=1e300f64).to_bits() as u128,
        rng.range(bf16::ONE..bf16::PI).to_bits() as u128,
        rng.chance(0.3) as u128,
        rng.normal::<f16>().to_bits() as u128,
        rng.normal::<f32>().to_bits() as u128,
        rng.normal::<f64>().to_bits() as u128,
    ]
}

#[test]
fn a_kernel_draws_the_hosts_bits_and_leaves_its_state() -> Result<()> {
    #[kernel]
    fn draw(rngs: &mut [Philox], out: &mut [[u128; 20]]) {
        let i = thread::global_id();
        out[i] = draws(&mut rngs[i]);
    }
    let dev = device();
    let mut expected = Vec::from_iter((0..4096).map(|stream| Philox::new(u64::MAX - 9, stream)));
    let (mut rngs, mut out) = (dev.upload(&expected)?, dev.zeros(expected.len())?);
    draw(&mut rngs, &mut out).launch(&dev, Grid::each())?;
    assert_eq!(out.to_vec()?, Vec::from_iter(expected.iter_mut().map(draws)));
    assert_eq!(rngs.to_vec()?, expected);
    Ok(())
}

/// Asserts that `draw` gives each index about equally often: within five standard deviations.
#[track_caller]
fn assert_even(bins: usize, draw: impl Fn(&mut Philox) -> usize) {
    const EACH: f64 = 2000.0;
    let (mut rng, mut counts) = (Philox::new(3, 0), vec![0.0; bins]);
    (0..bins * EACH as usize).for_each(|_| counts[draw(&mut rng)] += 1.0);
    assert!(counts.iter().all(|count| (count - EACH).abs() < 5.0 * EACH.sqrt()), "{counts:?}");
}

#[test]
fn integers_have_no_bias() {
    assert_even(7, |rng| (rng.range(-3..=3i8) + 3) as usize);
    assert_even(1, |rng| rng.range(5..=5) - 5);
    assert_even(4, |rng| (rng.range(i32::MIN..=i32::MAX) as u32 >> 30) as usize);
    // Without rejection, a third of these would be twice as likely as the rest.
    assert_even(3, |rng| (rng.range(0..3u32 << 30) % 3) as usize);
    assert_even(3, |rng| (rng.range(0..3u64 << 62) % 3) as usize);
    assert_even(3, |rng| (rng.range(0..3u128 << 126) >> 126) as usize);
}

#[test]
fn floats_fill_their_range_and_stay_in_it() {
    assert_even(16, |rng| (rng.uniform::<bf16>().to_f32() * 16.0) as usize);
    assert_even(16, |rng| (rng.uniform::<f32>() * 16.0) as usize);
    assert_even(2, |rng| (rng.uniform::<f64>() * 2f64.powi(53)) as usize % 2);
    assert_even(8, |rng| (rng.range(-3.0..5.0) + 3.0) as usize);
    assert_even(1, |rng| (rng.range(1.0..1f32.next_up()) != 1.0).into());
    assert_even(2, |rng| rng.chance(0.5).into());
}

#[test]
fn normal_numbers_have_the_normal_distribution() {
    let percentile = |x: f64, bins: f64| (num::erfc(-x / 2f64.sqrt()) / 2.0 * bins) as usize;
    assert_even(50, |rng| percentile(rng.normal(), 50.0));
    assert_even(50, |rng| percentile(rng.normal::<f32>().into(), 50.0));
}

#[test]
fn normal_numbers_are_box_muller_by_the_maths_library() {
    let mut rng = Philox::new(6, 0);
    for _ in 0..50_000 {
        let (mut single, mut double) = (rng, rng);
        let draws = [
            ((f64::from(single.next_u32()) + 0.5) / 2f64.powi(32), single.uniform::<f32>().into()),
            ((double.next_u64() | 1) as f64 / 2f64.powi(64), double.uniform::<f64>()),
        ];
        let found = [({ rng }.normal::<f32>().into(), 6e-7), (rng.normal::<f64>(), 1e-15)];
        for ((fraction, half_turns), (found, error)) in draws.into_iter().zip(found) {
            let radius = (-2.0 * fraction.ln()).sqrt();
            let expected = radius * ((half_turns - 0.5) * std::f64::consts::PI).sin();
            // A small radius magnifies the rounding of the fraction.
            assert!(
                (found - expected).abs() < error * radius.max(radius.recip()),
                "{found} is not {expected}"
            );
        }
    }
}

#[test]
fn a_bad_range_panics_at_the_users_line() {
    const FIRST_LINE: u32 = line!() + 4;
    #[kernel]
    fn fail(which: u32, mut rng: Philox) {
        match which {
            0 => _ = rng.range(which..0),
            1 => _ = rng.range(0.0..=f32::NAN),
            _ => _ = rng.range(f32::MIN..f32::MAX),
        }
    }
    let dev = device();
    for (which, problem) in (0..).zip(["empty", "empty", "not finite"]) {
        let (message, line) =
            panic_of(&dev, fail(which, Philox::new(0, 0)).launch(&dev, Grid::new(1, 1)));
        assert!(message.contains(problem) && line == FIRST_LINE + which, "{line}: {message}");
    }
}

#[test]
fn it_is_a_generator_for_rand() {
    let (mut ours, mut theirs) = (Philox::new(9, 0), Philox::seed_from_u64(9));
    assert_eq!(ours.next_u64(), theirs.random::<u64>());
    let mut bytes = [0; 5];
    theirs.fill_bytes(&mut bytes);
    assert_eq!(bytes, ours.next_u64().to_le_bytes()[..5]);
    assert_eq!(ours, theirs);
    assert_eq!(Philox::from_seed((5u128 << 64 | 4).to_le_bytes()), Philox::new(4, 5));
    assert_even(4, |rng| {
        let mut order = [0, 1, 2, 3];
        order.shuffle(rng);
        order[0]
    });
}
