//! Wide loads and stores, and casts.

use std::fmt::Debug;

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{device, take_panic};

#[kernel]
fn transfer<T: DeviceData, const N: usize>(x: &[T], from: usize, y: &mut [T], to: usize) {
    mem::store(y, to, mem::load::<T, N>(x, from));
}

fn check_transfers<T: DeviceData + PartialEq + Debug, const N: usize>(
    value: impl Fn(u8) -> T,
) -> Result<()> {
    let dev = device();
    let values: Vec<T> = (1..=60).map(&value).collect();
    let x = dev.upload(&values)?;
    for (skipped, from, to) in
        [(0, 0, 0), (0, 16, 1), (0, 1, 16), (1, 0, 2), (1, 15, 4), (0, 60 - N, 60 - N)]
    {
        let mut expected = vec![value(0); 60];
        let mut y = dev.upload(&expected)?;
        transfer::<T, N>(&x.slice(skipped..), from, &mut y, to).launch(&dev, Grid::new(1, 1))?;
        expected[to..to + N].copy_from_slice(&values[skipped + from..][..N]);
        assert_eq!(y.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn wide_accesses_are_right_at_any_alignment() -> Result<()> {
    check_transfers::<u8, 16>(|i| i)?;
    check_transfers::<u16, 3>(u16::from)?;
    check_transfers::<f32, 4>(f32::from)?;
    check_transfers::<u32, 6>(u32::from)?;
    check_transfers::<(u8, u64), 2>(|i| (i, u64::from(i) << 40))?;
    check_transfers::<u32, 0>(u32::from)
}

#[test]
fn wide_accesses_are_checked_as_ranges_are() -> Result<()> {
    let dev = device();
    let (x, mut y) = (dev.zeros(10)?, dev.zeros(3)?);
    for (from, message) in [
        (7, "range end index 11 out of range for slice of length 10"),
        (usize::MAX, "range start index 18446744073709551615 out of range for slice of length 10"),
        (6, "range end index 4 out of range for slice of length 3"),
    ] {
        transfer::<f32, 4>(&x, from, &mut y, 0).launch(&dev, 1)?;
        assert_eq!(take_panic(&dev).message, message);
    }
    Ok(())
}

#[test]
fn unchecked_accesses_move_aligned_elements() -> Result<()> {
    #[kernel]
    fn reverse_fours(x: &mut [u32]) {
        let i = 4 * thread::global_id();
        if i + 4 <= x.len() && mem::address(x) & 15 == 0 {
            // SAFETY: the bounds and the alignment have just been tested.
            unsafe {
                let [a, b, c, d] = mem::load_unchecked(x, i);
                mem::store_unchecked(x, i, [d, c, b, a]);
            }
        }
    }
    let dev = device();
    let mut x = dev.upload(&[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
    reverse_fours(&mut x).launch(&dev, 3)?;
    assert_eq!(x.to_vec()?, [4, 3, 2, 1, 8, 7, 6, 5, 9]);
    Ok(())
}

/// A compiler that assumed different types to be different memory would give 1 for `out[0]`.
#[test]
fn a_write_through_a_cast_is_seen_through_the_original() -> Result<()> {
    #[kernel]
    fn pun(i: usize, j: usize, out: &mut [u32]) {
        let words = shared::array::<u32, 4>();
        words[i] = 1;
        mem::cast_mut::<u32, f32>(words)[j] = 2.0;
        out[0] = words[i];
        let halves: &[u16] = mem::cast(words);
        (out[1], out[2]) = (halves.len() as u32, halves[2 * i + 1] as u32);
    }
    let dev = device();
    let mut out = dev.zeros(3)?;
    pun(1, 1, &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [2f32.to_bits(), 8, 0x4000]);
    Ok(())
}

#[test]
fn casts_check_alignment_and_size() -> Result<()> {
    #[kernel]
    fn widen(x: &mut [u8]) {
        mem::cast_mut::<u8, u32>(x)[0] = 0x0403_0201;
    }
    let dev = device();
    let mut x = dev.zeros(9)?;
    widen(&mut x.slice_mut(1..5)).launch(&dev, 1)?;
    assert_eq!(take_panic(&dev).message, "cannot cast a slice that is not aligned to 4 bytes");
    widen(&mut x).launch(&dev, 1)?;
    assert_eq!(take_panic(&dev).message, "cannot cast a slice of 9 bytes to elements of 4 bytes");
    widen(&mut x.slice_mut(4..8)).launch(&dev, 1)?;
    assert_eq!(x.to_vec()?, [0, 0, 0, 0, 1, 2, 3, 4, 0]);
    Ok(())
}

#[test]
fn casts_refuse_elements_without_a_size() -> Result<()> {
    #[kernel]
    fn conjure<T: AnyBits>(empty: T, out: &mut [u8]) {
        out[0] = mem::cast::<T, u8>(&[empty; 4])[3];
    }
    let (dev, message) = (device(), "cannot cast a slice whose elements have no size");
    conjure([0u8; 0], &mut dev.zeros(1)?).launch(&dev, 1)?;
    assert_eq!(take_panic(&dev).message, message);
    conjure([(); 3], &mut dev.zeros(1)?).launch(&dev, 1)?;
    assert_eq!(take_panic(&dev).message, message);
    Ok(())
}

#[test]
fn the_module_also_has_stds_items() {
    assert_eq!(mem::replace(&mut mem::size_of::<u64>(), 0), 8);
    assert_eq!(mem::load::<u8, 2>(&[1, 2, 3], 1), [2, 3]);
}

#[test]
fn a_prefetch_changes_nothing_and_a_pair_is_loaded_at_any_address() -> warpsmith::Result<()> {
    #[kernel]
    fn pairs(words: &[u64], out: &mut [[u64; 2]]) {
        let i = thread::global_id();
        let own = shared::array::<u64, 8>();
        [&words[i..], &words[..i], &own[..]].into_iter().for_each(mem::prefetch);
        out[i] = atomic::load_pair(words[i..].first_chunk().unwrap());
    }
    let dev = Device::auto()?;
    let mut out = dev.zeros(3)?;
    pairs(&dev.upload(&Vec::from_iter(5..300_000))?, &mut out).launch(&dev, Grid::new(1, 3))?;
    assert_eq!(out.to_vec()?, [[5, 6], [6, 7], [7, 8]]);
    Ok(())
}
