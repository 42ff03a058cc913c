//! Sorts that move several columns, and keys of several fields.

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::behaviours::scramble;
use crate::case::Case;
use crate::distributions::Distribution::Zipf;
use crate::key_types::draw;
use crate::oracle::{Expected, Options, between, device};

/// Uploads columns of these values, sorts them together, and compares each.
macro_rules! check_together {
    ($case:expr, $order:expr, $($name:ident: $value:expr),*) => {{
        let case = &$case;
        let mut keys = case.upload(&case.keys);
        $(
            let input = Vec::from_iter((0..case.keys.len()).map($value));
            let mut $name = (case.upload(&input), case.expected.moved(&input));
        )*
        keys.sort_together_with(($(&mut $name.0,)*), $order)?;
        case.expected.assert_keys("sort_together", &keys, &case.keys);
        $(case.expected.assert_same(stringify!($name), &$name.0.to_vec()?, &$name.1);)*
    }};
}

#[test]
fn columns_of_any_sizes_follow_their_keys() -> Result<()> {
    let (dev, rng) = (&device(), &mut Rng::with_seed(1));
    for _ in 0..10 {
        let case = Case::<i32>::random(dev, rng, 2, 20_000);
        check_together!(case, case.order(), word: scramble);
        check_together!(case, case.order(), byte: |i| i as u8, short: |i| !i as u16);
        check_together!(case, case.order(), three: |i| [i as u8; 3], word: scramble);
        check_together!(
            case, case.order(), flag: |i| i % 3 == 0, long: |i| !i, wide: |i| (i as u128) << 70,
            nine: |i| [scramble(i); 9], odd: |i| [i as u16; 3]
        );
        let case = Case::<(i8, half::f16)>::random(dev, rng, 1, 20_000);
        check_together!(case, case.order(), word: scramble);
        check_together!(case, case.order(), long: |i| !i, byte: |i| i as u8);
    }
    Ok(())
}

#[test]
fn columns_follow_a_comparator_and_pass_the_checking_mode() -> Result<()> {
    let case = Case::<u32>::new(&Device::cpu_checked()?, Zipf, &[1500], 0, Options::ASCENDING);
    let compared = Order::ascending().by(device_fn!(|a: u32, b: u32| a.cmp(&b)));
    check_together!(case, compared, byte: |i| i as u8, short: |i| !i as u16);
    check_together!(case, case.order(), byte: |i| i as u8, short: |i| !i as u16);
    check_together!(case, case.order(), long: |i| !i, nine: |i| [scramble(i); 9]);
    Ok(())
}

#[test]
fn a_list_of_unaligned_views_follows_each_segment() -> Result<()> {
    const LEN: usize = 9000;
    let (dev, keys, offsets) = (&device(), draw::<u32>(Zipf, LEN), [0, 5, 5, 700, LEN]);
    let expected = Expected::new(&keys, &between(&offsets), &Options::ASCENDING, "segments");
    for count in [0, 1, 2, 9] {
        let input = |column| Vec::from_iter((0..=LEN).map(|i| scramble(i + column).to_le_bytes()));
        let mut buffers: Vec<_> =
            (0..count).map(|c| dev.upload(&input(c))).collect::<Result<_>>()?;
        let mut views = Vec::from_iter(buffers.iter_mut().map(|buffer| buffer.slice_mut(1..)));
        let (mut sorted, columns) = (dev.upload(&keys)?, Vec::from_iter(&mut views));
        sorted.sort_together_segments(columns, &dev.upload(&offsets)?, Order::ascending())?;
        drop(views);
        expected.assert_keys("sort_together_segments", &sorted, &keys);
        for (column, buffer) in buffers.iter().enumerate() {
            let (found, input) = (buffer.to_vec()?, input(column));
            expected.assert_same("a column", &found[1..], &expected.moved(&input[1..]));
            assert_eq!(found[0], input[0]);
        }
    }
    Ok(())
}

#[test]
fn a_column_that_does_not_match_moves_nothing() -> Result<()> {
    let dev = device();
    let upload = |shape: &[usize]| dev.upload(&[4, 3, 2, 1])?.reshape(shape);
    let (mut keys, mut good, mut flat) = (upload(&[2, 2])?, upload(&[2, 2])?, upload(&[4])?);
    let short = keys.sort_together((&mut good, &mut dev.upload(&[0u8; 3])?));
    assert!(matches!(short, Err(Error::Pairs { keys: 4, values: 3 })), "{short:?}");
    let misshapen = keys.sort_together([&mut good, &mut flat]);
    assert!(matches!(misshapen, Err(Error::ShapeMismatch { .. })), "{misshapen:?}");
    assert_eq!([keys.to_vec()?, good.to_vec()?, flat.to_vec()?], [[4, 3, 2, 1]; 3]);
    Ok(())
}

/// Fields of every width, with and without a sign, so that the packed bits fill from no word to three.
fn check_packing(dev: &Device, rounds: usize, len: usize) -> Result<()> {
    let rng = &mut Rng::with_seed(2);
    for round in 0..rounds {
        let widths = [(); 3].map(|()| [0, 2, rng.u32(..=64), 64][rng.usize(..4)]);
        let base = if rng.bool() { rng.i64(..) } else { 0 };
        let mut field = |i: usize| match widths[i] {
            0 => base,
            width => base.wrapping_add(rng.i64(..) >> (64 - width)),
        };
        let keys = Vec::from_iter((0..len).map(|_| (field(0), field(1) as i32, field(2) as u64)));
        let mut expected = Vec::from_iter(0..len);
        expected.sort_by(|&a, &b| {
            if round % 2 == 0 { keys[a].cmp(&keys[b]) } else { keys[b].cmp(&keys[a]) }
        });
        let order = Options { descending: round % 2 == 1, bits: None }.order();
        let mut sorted = dev.upload(&keys)?;
        assert!(sorted.sort_and_argsort_with(order)?.to_vec()? == expected, "{widths:?}, {base}");
        assert!(sorted.to_vec()?.into_iter().eq(expected.into_iter().map(|i| keys[i])));
    }
    Ok(())
}

#[test]
fn wide_keys_sort_by_the_bits_that_decide() -> Result<()> {
    check_packing(&device(), 40, 700)?;
    check_packing(&device(), 12, 9000)?;
    check_packing(&Device::cpu_checked()?, 3, 1500)
}
