//! `Option`s of data, in each of the layouts that rustc gives them.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::num::NonZero;

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{assert_error, device};

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(i16)]
enum Shape {
    Dot = -3,
    Line(Option<bool>, Option<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Hit {
    distance: f32,
    inside: bool,
    leaf: Option<u16>,
    front: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(align(32))]
struct Wide(u8);

/// A payload of each kind. Those that are `None` follow from the bits of a number.
macro_rules! samples {
    (|$n:ident, $bit:ident| $($field:ident: $ty:ty = $value:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
        struct Sample { $($field: Option<$ty>,)* }

        #[device]
        fn sample($n: u32) -> Sample {
            let mut bits = $n.wrapping_mul(0x9e37_79b9) | 1;
            let mut $bit = || {
                bits = bits.wrapping_mul(747_796_405).wrapping_add(1);
                bits >> 30 != 0
            };
            Sample { $($field: { let value = $value; $bit().then_some(value) },)* }
        }

        /// Takes each field from the other sample if only that has it.
        #[device]
        fn merge(own: &mut Sample, other: &Sample) {
            $(match (&mut own.$field, other.$field) {
                (Some(_), Some(_)) => _ = own.$field.take(),
                (None, Some(value)) => own.$field = Some(value),
                (_, None) => {}
            })*
        }
    };
}
samples! { |n, bit|
    byte: u8 = n as u8,
    float: f64 = n as f64,
    long: u128 = u128::MAX - n as u128,
    wide: Wide = Wide(n as u8),
    unit: () = (),
    flag: bool = bit(),
    letter: char = char::from_u32(0x10_ffff - n).unwrap(),
    order: Ordering = n.cmp(&20),
    count: NonZero<usize> = NonZero::new((1 + n as usize) << 40).unwrap(),
    nested: Option<u32> = bit().then_some(n),
    deep: Option<Option<bool>> = { let flag = bit(); let inner = bit().then_some(flag); bit().then_some(inner) },
    full: Option<NonZero<u8>> = NonZero::new(n as u8 % 3),
    shape: Shape = if bit() { Shape::Line(bit().then_some(n.is_multiple_of(2)), Some(n.into())) } else { Shape::Dot },
    hit: Hit = Hit { distance: n as f32, inside: bit(), leaf: bit().then_some(n as u16), front: bit() },
    flags: (u8, [bool; 3], u64) = (n as u8, [bit(), bit(), bit()], n.into()),
}

const FIXED: [Option<Option<Shape>>; 4] =
    [None, Some(None), Some(Some(Shape::Dot)), Some(Some(Shape::Line(None, Some(1))))];

#[test]
fn every_layout_crosses_in_buffers_arguments_and_captures() -> Result<()> {
    #[kernel]
    fn mix(
        given: Option<Sample>,
        captured: impl Fn() -> Sample,
        read: &[Sample],
        out: &mut [[Sample; 4]],
    ) {
        let i = thread::global_id();
        out[i][0] = sample(i as u32);
        merge(&mut out[i][1], &read[i]);
        merge(&mut out[i][2], &given.unwrap_or(captured()));
        out[i][3] = warp::shuffle_xor(read[i], 1);
        out[i][3].shape = FIXED[i % 4].flatten();
    }
    let dev = device();
    let read = Vec::from_iter((100..164).map(sample));
    let before = Vec::from_iter((200..264).map(|n| [sample(n); 4]));
    for given in [None, Some(sample(7))] {
        let (mut out, other) = (dev.upload(&before)?, sample(8));
        mix(given, device_fn!(move || other), &dev.upload(&read)?, &mut out)
            .launch(&dev, Grid::new(2, 32))?;
        for (i, (found, mut expected)) in out.to_vec()?.into_iter().zip(before.clone()).enumerate()
        {
            expected[0] = sample(i as u32);
            merge(&mut expected[1], &read[i]);
            merge(&mut expected[2], &given.unwrap_or(other));
            expected[3] = Sample { shape: FIXED[i % 4].flatten(), ..read[i ^ 1] };
            assert_eq!(found, expected);
        }
    }
    Ok(())
}

#[test]
fn constants_hold_stored_options_in_other_types() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    struct Inner((f32, Option<bool>), u8);
    #[derive(Clone, Copy, DeviceType)]
    enum Outer {
        Inner(u32, Inner),
        Marked(u8, Option<bool>, ()),
    }
    const TABLE: [Option<(Inner, Outer)>; 3] = [
        None,
        Some((Inner((1.0, None), 2), Outer::Marked(3, Some(true), ()))),
        Some((Inner((1.0, None), 2), Outer::Inner(3, Inner((4.0, Some(false)), 5)))),
    ];
    #[kernel]
    fn look_up(out: &mut [Option<bool>]) {
        out[thread::global_id()] = match TABLE[thread::global_id()] {
            Some((_, Outer::Inner(3, Inner((4.0, flag), 5)) | Outer::Marked(3, flag, ()))) => flag,
            _ => None,
        };
    }
    let dev = device();
    let mut out = dev.upload(&[Some(true), None, None])?;
    look_up(&mut out).launch(&dev, Grid::new(1, 3))?;
    assert_eq!(out.to_vec()?, [None, Some(true), Some(false)]);
    Ok(())
}

#[test]
fn methods_and_iterators_work_on_a_niche() -> Result<()> {
    type Flag = Option<bool>;
    #[device]
    #[allow(clippy::redundant_pattern_matching, reason = "a pattern reads the flag in its own way")]
    fn combine(a: Flag, mut b: Flag, flags: &[bool]) -> ([Flag; 12], [usize; 3]) {
        let is_some = a.is_some();
        let counts = [is_some as usize, matches!(b, Some(_)).into(), size_of::<Flag>()];
        let mut flags = flags.iter().copied();
        let results = [
            a.and(b),
            a.xor(b),
            a.filter(|&a| a),
            a.zip(b).map(|(a, b)| a ^ b),
            a.as_ref().copied().or(Flag::default()),
            (a < b).then_some(a == b),
            flags.next(),
            flags.next(),
            flags.next(),
            [true].into_iter().zip(flags).next().map(|pair| pair.1),
            b.replace(true),
            Some(*b.get_or_insert(false)),
        ];
        (results, counts)
    }
    #[kernel]
    fn each(pairs: &[[Flag; 2]], flags: &[bool], out: &mut [([Flag; 12], [usize; 3])]) {
        let i = thread::global_id();
        out[i] = combine(pairs[i][0], pairs[i][1], flags);
    }
    let (dev, all, flags) = (device(), [None, Some(false), Some(true)], [true, false]);
    let pairs = Vec::from_iter(all.into_iter().flat_map(|a| all.map(|b| [a, b])));
    let mut out = dev.upload(&[([Some(true); 12], [9; 3]); 9])?;
    each(&dev.upload(&pairs)?, &dev.upload(&flags)?, &mut out).launch(&dev, Grid::new(1, 9))?;
    assert_eq!(out.to_vec()?, Vec::from_iter(pairs.iter().map(|&[a, b]| combine(a, b, &flags))));
    Ok(())
}

#[test]
fn an_iterator_keeps_what_it_has_peeked_at() -> Result<()> {
    #[device]
    fn pairs(numbers: &[u32], out: &mut [Option<Option<u32>>]) {
        let mut numbers = numbers.iter().copied().peekable();
        for slot in out {
            *slot = numbers.next().map(|first| numbers.next_if(|&second| second > first));
        }
    }
    #[kernel]
    fn run(numbers: &[u32], out: &mut [Option<Option<u32>>]) {
        pairs(numbers, out);
    }
    let (dev, numbers, mut expected) = (device(), [5, 3, 4, 9], [None; 4]);
    let mut out = dev.zeros(4)?;
    run(&dev.upload(&numbers)?, &mut out).launch(&dev, Grid::new(1, 1))?;
    pairs(&numbers, &mut expected);
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[test]
fn an_option_that_is_not_stored_keeps_its_own_flag() -> Result<()> {
    #[kernel]
    fn digits(numbers: &[Option<u32>], out: &mut [char]) {
        out[0] = numbers[0].and_then(|n| char::from_digit(n, 10)).unwrap_or('?');
    }
    #[kernel]
    fn stored_digits(numbers: &[Option<u32>], out: &mut [Option<char>]) {
        out[0] = numbers[0].and_then(|n| char::from_digit(n, 10));
    }
    let dev = device();
    let (numbers, mut plain, mut stored) =
        (dev.upload(&[Some(7)])?, dev.upload(&[' '])?, dev.upload(&[None])?);
    assert!(!digits(&numbers, &mut plain).cuda_source()?.contains("InNiche"));
    assert!(stored_digits(&numbers, &mut stored).cuda_source()?.contains("InNiche"));
    stored_digits(&numbers, &mut stored).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(stored.to_vec()?, [Some('7')]);
    Ok(())
}

#[test]
fn shared_memory_holds_options_at_the_hosts_size() -> Result<()> {
    #[kernel(threads = 64)]
    fn reverse(x: &mut [u32]) {
        let (numbers, me) = (shared::array::<Option<u32>, 64>(), thread::rank() as usize);
        // SAFETY: each is written before the barrier, and read after it.
        let flags = unsafe { shared::uninit_slice::<Option<bool>>(64) };
        numbers[me] = x[me].checked_sub(10);
        flags[me] = (me % 3 > 0).then_some(me % 3 == 1);
        block::sync();
        let first = block::reduce(numbers[me], |a, b| a.or(b));
        x[me] = numbers[63 - me].filter(|_| flags[63 - me] == Some(true)).or(first).unwrap();
    }
    let dev = device();
    let mut x = dev.upload(&Vec::from_iter(5..69))?;
    reverse(&mut x).launch(&dev, Grid::new(1, 64).shared_bytes(64 * size_of::<Option<bool>>()))?;
    let expected = (0..64u32).rev().map(|i| if i % 3 == 1 { i.saturating_sub(5) } else { 0 });
    assert_eq!(x.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

fn scan_reduce_and_filter<T: DeviceData + Debug + PartialEq>(values: &[Option<T>]) -> Result<()> {
    let x = device().upload(values)?;
    let latest = device_fn!(|a: Option<T>, b: Option<T>| -> Option<T> { b.or(a) });
    let expected = Vec::from_iter(values.iter().scan(None, |last, value| {
        *last = value.or(*last);
        Some(*last)
    }));
    assert_eq!(x.inclusive_scan(latest)?.to_vec()?, expected);
    assert_eq!(Some(&x.reduce(None, latest)?), expected.last());
    let kept = x.filter(device_fn!(|x: Option<T>| -> bool { x.is_some() }))?.to_vec()?;
    assert!(kept.iter().eq(values.iter().filter(|value| value.is_some())));
    Ok(())
}

#[test]
fn collectives_take_options() -> Result<()> {
    let numbers = Vec::from_iter((0..20_000u32).map(|n| (n % 7 > 4).then_some(n)));
    scan_reduce_and_filter(&numbers)?;
    scan_reduce_and_filter(&Vec::from_iter(numbers.iter().map(|n| n.map(|n| n % 3 == 0))))
}

#[test]
fn a_download_completes_a_tag_and_refuses_an_invalid_one() -> Result<()> {
    #[kernel]
    fn overwrite<T: DeviceData>(bytes: &[u8], x: &mut [T]) {
        // SAFETY: no kernel uses the value, and the host checks it.
        unsafe { mem::bytes_mut(&mut x[1]) }.copy_from_slice(bytes);
    }
    fn read<T: DeviceData>(bytes: &[u8]) -> Result<Option<T>> {
        let (dev, mut x) = device().upload(&[None; 2]).map(|x| (x.device().clone(), x))?;
        overwrite(&dev.upload(bytes)?, &mut x).launch(&dev, Grid::new(1, 1))?;
        Ok(x.to_vec()?[1])
    }
    assert_eq!(read::<Option<u16>>(&[1, 9, 5, 0])?, Some(Some(5)));
    assert_eq!(read::<Option<u16>>(&[0, 9, 5, 0])?, Some(None));
    assert_error(read::<Option<u16>>(&[7, 0, 5, 0]), &["element 1 is not a valid"]);
    assert_error(read::<bool>(&[77]), &["element 1 is not a valid `core::option::Option<bool>`"]);
    assert_error(read::<Option<NonZero<u8>>>(&[2, 1]), &["element 1 is not a valid"]);
    Ok(())
}

#[test]
fn a_payload_that_a_race_takes_away_is_not_trusted() -> Result<()> {
    type Cell = (Option<bool>, Option<NonZero<u8>>);
    #[derive(DeviceType)]
    enum Held<'a> {
        Payloads(&'a bool, &'a NonZero<u8>),
        Whole(&'a mut Cell),
    }
    #[kernel]
    fn race(way: u32, cells: &mut [Cell], out: &mut [u32]) {
        let cell = &mut cells[0];
        let mut held = match cell {
            (Some(flag), Some(count)) if thread::rank() == 0 => Held::Payloads(flag, count),
            _ => Held::Whole(cell),
        };
        block::sync();
        if let Held::Whole(cell) = &mut held {
            **cell = (None, None);
        }
        block::sync();
        let (Held::Payloads(&flag, &count), two) = (held, &mut out[..2]) else { return };
        two[match way {
            0 => flag as usize,
            1 => usize::from(!flag),
            2 => {
                if flag {
                    1
                } else {
                    0
                }
            }
            _ => (9 % count).into(),
        }] = 1;
    }
    let dev = device();
    for way in 0..4 {
        let (mut cells, mut out) = (dev.upload(&[(Some(true), NonZero::new(2))])?, dev.zeros(512)?);
        race(way, &mut cells, &mut out).launch(&dev, Grid::new(1, 2))?;
        assert!(matches!(dev.sync(), Ok(()) | Err(Error::Panic(_))));
        assert_eq!(out.to_vec()?[2..], [0; 510], "way {way}");
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn stored_options_stay_in_registers_with_nvrtc() -> Result<()> {
    #[kernel]
    fn nearest(hits: &[Option<Hit>], letters: &mut [Option<char>], out: &mut [Option<Hit>]) {
        let mut best: Option<Hit> = None;
        for hit in hits {
            if hit.is_some_and(|hit| best.is_none_or(|best| hit.distance < best.distance)) {
                best = *hit;
            }
        }
        letters[0] = letters[1].or(letters[2]);
        out[0] = best;
    }
    let dev = Device::cpu()?;
    let (hits, mut letters, mut out) = (dev.upload(&[])?, dev.upload(&[])?, dev.upload(&[])?);
    assert_eq!(nearest(&hits, &mut letters, &mut out).inspect("sm_90")?.local_bytes, 0);
    Ok(())
}
