//! Operations among the lanes of whole warps, short ones, and ones with lanes that have returned.

use std::fmt::Debug;

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::device;

/// A block's size, and the lanes of each warp that do not return early.
const CROWDS: [(u32, u32); 5] =
    [(64, !0), (45, !0), (1, !0), (64, 0xb6d1_0f06), (40, 1 << 31 | 1 << 3)];

/// The threads of `thread`'s warp that take part.
fn peers((threads, staying): (u32, u32), thread: u32) -> impl Iterator<Item = u32> + Clone {
    (0..threads).filter(move |peer| peer / 32 == thread / 32 && staying >> (peer % 32) & 1 == 1)
}

fn present(crowd: (u32, u32)) -> impl Iterator<Item = u32> {
    (0..crowd.0).filter(move |thread| crowd.1 >> (thread % 32) & 1 == 1)
}

fn mask(threads: impl Iterator<Item = u32>) -> u32 {
    threads.map(|thread| 1 << (thread % 32)).sum()
}

#[kernel]
fn shuffles<T: DeviceData>(staying: u32, n: u32, x: &[T], out: &mut [[T; 4]]) {
    if staying >> warp::lane() & 1 == 1 {
        let v = x[thread::global_id()];
        out[thread::global_id()] = [
            warp::shuffle(v, n),
            warp::shuffle_xor(v, n),
            warp::shuffle_up(v, n),
            warp::shuffle_down(v, n),
        ];
    }
}

fn check_shuffles<T: DeviceData + PartialEq + Debug>(value: impl Fn(u32) -> T) -> Result<()> {
    let dev = device();
    let x = dev.upload(&(0..64).map(&value).collect::<Vec<_>>())?;
    for crowd in CROWDS {
        for n in [0, 1, 5, 31, 32, 35, u32::MAX] {
            let mut out = dev.upload(&[[value(0); 4]; 64])?;
            shuffles(crowd.1, n, &x, &mut out).launch(&dev, Grid::new(1, crowd.0))?;
            let out = out.to_vec()?;
            for thread in present(crowd) {
                let lane = thread % 32;
                let down = lane.checked_add(n).filter(|&from| from < 32).unwrap_or(lane);
                let lanes = [n % 32, (lane ^ n) % 32, lane.checked_sub(n).unwrap_or(lane), down];
                for (from, found) in lanes.into_iter().zip(out[thread as usize]) {
                    let from = thread - lane + from;
                    if peers(crowd, thread).any(|peer| peer == from) {
                        assert_eq!(found, value(from), "{crowd:?}, thread {thread}, n = {n}");
                    }
                }
            }
        }
    }
    Ok(())
}

#[test]
fn numbers_of_every_width_shuffle() -> Result<()> {
    check_shuffles(|i| -(i as i8))?;
    check_shuffles(|i| i as f32 - 0.5)?;
    check_shuffles(|i| u64::MAX / (u64::from(i) + 1))?;
    check_shuffles(|i| i128::MIN / (i128::from(i) + 1))
}

#[test]
fn compound_values_shuffle() -> Result<()> {
    check_shuffles(|i| [i as u8, 1, 2, 3, !i as u8])?;
    check_shuffles(|i| (i as u16, f64::from(i), -(i as i8)))
}

/// The download would fail if an absent lane's junk arrived as a `char` or a `bool`.
#[test]
fn shuffles_never_make_an_invalid_value() -> Result<()> {
    check_shuffles(|i| (char::from(b'0' + i as u8), i % 3 == 0))
}

#[test]
fn votes_cover_the_present_lanes() -> Result<()> {
    #[kernel]
    fn votes(staying: u32, ayes: u64, out: &mut [[u32; 5]]) {
        if staying >> warp::lane() & 1 == 0 {
            return;
        }
        let aye = ayes >> thread::rank() & 1 == 1;
        let (any, all) = (warp::any(aye) as u32, warp::all(aye) as u32);
        out[thread::global_id()] =
            [warp::ballot(aye), any, all, warp::present(), warp::lanes_below()];
    }
    let dev = device();
    for crowd in CROWDS {
        for ayes in [0, !0, 1 << 35, 0xb6d1_0f06_1234_5678] {
            let mut out = dev.zeros(64)?;
            votes(crowd.1, ayes, &mut out).launch(&dev, Grid::new(1, crowd.0))?;
            let out = out.to_vec()?;
            for thread in present(crowd) {
                let all = mask(peers(crowd, thread));
                let ballot = mask(peers(crowd, thread).filter(|peer| ayes >> peer & 1 == 1));
                let expected = [
                    ballot,
                    (ballot != 0).into(),
                    (ballot == all).into(),
                    all,
                    mask(0..thread % 32),
                ];
                assert_eq!(out[thread as usize], expected, "{crowd:?}, thread {thread}");
            }
        }
    }
    Ok(())
}

#[kernel]
fn summarise<T: Int>(staying: u32, x: &[T], totals: &mut [[T; 6]], matches: &mut [[u32; 2]]) {
    if staying >> warp::lane() & 1 == 1 {
        let (i, v) = (thread::global_id(), x[thread::global_id()]);
        let (sum, min, max) = (warp::reduce_add(v), warp::reduce_min(v), warp::reduce_max(v));
        totals[i] = [sum, min, max, warp::reduce_and(v), warp::reduce_or(v), warp::reduce_xor(v)];
        matches[i] = [warp::match_any(v), warp::match_all(v) as u32];
    }
}

#[test]
fn bytes_match_in_all_their_bits() -> Result<()> {
    #[kernel]
    fn match_bytes(staying: u32, bytes: &[u8], matches: &mut [u32]) {
        if staying >> warp::lane() & 1 == 1 {
            matches[thread::global_id()] =
                warp::match_byte(bytes[thread::global_id()]) & warp::ballot(true);
        }
    }
    // Some differ from each of the two most frequent in a single bit.
    let byte = |thread: u32| [0x00, 0xa5][thread as usize / 32] ^ (1u32 << (thread % 11)) as u8;
    let dev = device();
    let bytes = dev.upload(&Vec::from_iter((0..64).map(byte)))?;
    for crowd in CROWDS {
        let mut matches = dev.zeros(64)?;
        match_bytes(crowd.1, &bytes, &mut matches).launch(&dev, Grid::new(1, crowd.0))?;
        let matches = matches.to_vec()?;
        for thread in present(crowd) {
            let same = mask(peers(crowd, thread).filter(|&peer| byte(peer) == byte(thread)));
            assert_eq!(matches[thread as usize], same, "{crowd:?}, thread {thread}");
        }
    }
    Ok(())
}

macro_rules! reductions_and_matches {
    ($($name:ident: $int:ty),*) => {$(
        #[test]
        fn $name() -> Result<()> {
            let dev = device();
            // The first warp has repeats, some of which differ only in a high bit; the second is even.
            let palette = [<$int>::MAX, <$int>::MIN, 6, !6, 6 | 1 << (<$int>::BITS - 2)];
            let value = |thread: u32| palette[if thread < 32 { thread as usize * 7 % 5 } else { 3 }];
            let x = dev.upload(&(0..64).map(value).collect::<Vec<_>>())?;
            let operations: [fn($int, $int) -> $int; 6] =
                [<$int>::wrapping_add, Ord::min, Ord::max, |a, b| a & b, |a, b| a | b, |a, b| a ^ b];
            for crowd in CROWDS {
                let (mut totals, mut matches) = (dev.zeros(64)?, dev.zeros(64)?);
                summarise(crowd.1, &x, &mut totals, &mut matches).launch(&dev, Grid::new(1, crowd.0))?;
                let (totals, matches) = (totals.to_vec()?, matches.to_vec()?);
                for thread in present(crowd) {
                    let peers = peers(crowd, thread);
                    let expected = operations.map(|op| peers.clone().map(value).reduce(op).unwrap());
                    assert_eq!(totals[thread as usize], expected, "{crowd:?}, thread {thread}");
                    let same = mask(peers.clone().filter(|&peer| value(peer) == value(thread)));
                    assert_eq!(matches[thread as usize], [same, (same == mask(peers)).into()]);
                }
            }
            Ok(())
        }
    )*};
}
reductions_and_matches!(
    i8_reduces_and_matches: i8,
    u16_reduces_and_matches: u16,
    i32_reduces_and_matches: i32,
    u32_reduces_and_matches: u32,
    i64_reduces_and_matches: i64,
    u128_reduces_and_matches: u128
);

#[test]
fn floats_reduce_in_whole_and_partial_warps() -> Result<()> {
    #[kernel]
    fn summarise<T: Float>(x: &[T], out: &mut [[T; 3]]) {
        let (i, v) = (thread::global_id(), x[thread::global_id()]);
        let gappy = if i % 4 == 0 { T::NAN } else { v };
        out[i] = [warp::reduce_add(v), warp::reduce_min(gappy), warp::reduce_max(gappy)];
    }
    fn check<T: Float>() -> Result<()> {
        let dev = device();
        let x =
            dev.upload(&(0..41).map(|i| T::cast_from(i) / T::cast_from(2)).collect::<Vec<_>>())?;
        let mut out = dev.zeros(41)?;
        summarise(&x, &mut out).launch(&dev, Grid::new(1, 41))?;
        for (i, found) in out.to_vec()?.into_iter().enumerate() {
            let expected = if i < 32 { [248.0, 0.5, 15.5] } else { [162.0, 16.5, 19.5] };
            assert_eq!(found.map(|total| total.cast::<f64>()), expected);
        }
        Ok(())
    }
    check::<f32>().and(check::<f64>()).and(check::<half::f16>())
}

#[test]
fn warp_sync_orders_shared_memory() -> Result<()> {
    #[kernel(threads = 64)]
    fn rotate(out: &mut [u32]) {
        let slots = shared::array::<u32, 64>();
        let me = thread::rank();
        slots[me as usize] = me;
        warp::sync();
        out[me as usize] = slots[(warp::id() * warp::SIZE + (me + 1) % warp::SIZE) as usize];
    }
    let dev = device();
    let mut out = dev.zeros(64)?;
    rotate(&mut out).launch(&dev, Grid::each())?;
    assert_eq!(out.to_vec()?, (0..64).map(|me| me / 32 * 32 + (me + 1) % 32).collect::<Vec<_>>());
    Ok(())
}
