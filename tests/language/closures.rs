//! Closures in a kernel, and those that the host makes with `device_fn!`.

use warpsmith::prelude::*;

use crate::edges::Below;

#[device]
fn twice<T>(x: T, f: impl Fn(T) -> T) -> T {
    f(f(x))
}

#[device]
fn repeat<F>(times: u8, f: &mut F)
where
    F: FnMut(u32),
{
    for i in 0..times {
        f(i as u32);
    }
}

#[device]
fn pass_on(f: &impl Fn(&[u32]) -> u32, last: impl FnOnce() -> u32) -> u32 {
    f(&[1, 2, 3]) + twice(last(), |x| f(&[x]))
}

#[device]
fn square(x: u32) -> u32 {
    x * x
}

agree! {
    fn closures_capture_by_reference(times: Below<4>) -> (u32, u32) {
        let (mut total, offset) = (0, 10);
        let mut add = |x| total += x + offset;
        add(100);
        repeat(times.0, &mut add);
        (total, twice(total, |x| x + total))
    }

    fn move_closures_have_their_own_copies(x: u8) -> [u32; 4] {
        let mut count = x as u32;
        let mut next = move || { count += 1; count };
        count = 1000;
        let first = next();
        let mut copy = next;
        [first, next(), copy(), count]
    }

    fn a_closure_keeps_what_it_moved_or_reborrowed(x: Below<2>) -> [u32; 5] {
        #[derive(DeviceType)]
        struct Owned([u32; 1]);
        let (mut first, second) = ([1, 2], [3, 4]);
        let mut rest = &second[..];
        let head = || rest[x.0 as usize] + rest.len() as u32;
        rest = &rest[1..];
        let mut owned = Owned([10]);
        let consume = || { let taken = owned; taken.0[0] };
        owned = Owned([20]);
        let mut count = 0;
        let mut bump = || { first[0] += 1; count += 1 };
        bump();
        first[1] += count;
        [head(), rest[0], consume(), owned.0[0], first[0] * 10 + first[1]]
    }

    fn return_leaves_only_the_closure(x: i8) -> (i8, u32) {
        let clamp = |(low, high): (i8, i8)| -> i8 {
            for bound in [low, high] { if x == bound { return 0; } }
            if x < low { low } else { x.min(high) }
        };
        let nested = |a: u32| { let inner = |b| a * b; inner(2) + inner(3) };
        (clamp((-2, 7)), nested(4) + (|| 1)())
    }

    fn closures_can_be_passed_on(x: Below<3>) -> u32 {
        pass_on(&|items| items[x.0 as usize] + items.len() as u32, || 5)
    }

    fn functions_can_be_passed(x: u32, y: f32) -> (u32, u32, f32, u32) {
        let named = square;
        (twice(x, square), named(3), twice(y, f32::abs), [x, 7].into_iter().fold(0, u32::max))
    }
}

#[kernel]
fn transform<T: DeviceData>(items: &mut [T], f: impl Fn(T) -> T) {
    let i = thread::global_id();
    if i < items.len() {
        items[i] = twice(items[i], &f);
    }
}

#[kernel]
fn count<F>(keep: F, items: &[u32], weigh: impl Fn(u32, u32) -> u32, total: &mut [u32])
where
    F: Fn(&u32) -> bool,
{
    total[0] = items.iter().filter(|item| keep(item)).fold(0, |total, &item| weigh(total, item));
}

#[derive(Clone, Copy, DeviceType)]
struct Line {
    flip: bool,
    slope: f64,
}

#[test]
fn a_device_fn_captures_data_and_constants() -> warpsmith::Result<()> {
    const BIAS: f64 = 0.5;
    let dev = Device::auto()?;
    for (slope, expected) in [(2.0, [3.5, 7.5]), (3.0, [8.0, 17.0])] {
        let (line, shift) = (Line { flip: true, slope }, 0u8);
        let mut items = dev.upload(&[1.0, 2.0])?;
        let f =
            device_fn!(move |x: f64| if line.flip { -x * line.slope + BIAS } else { shift as f64 });
        transform(&mut items, f).launch(&dev, Grid::each())?;
        assert_eq!(items.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_device_fn_reads_captured_buffers() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let next = dev.upload(&[1u32, 2, 0])?;
    let mut items = dev.upload(&[0u32, 1, 2])?;
    transform(&mut items, device_fn!(|i: u32| next[i as usize])).launch(&dev, Grid::each())?;
    assert_eq!(items.to_vec()?, [2, 0, 1]);

    let first_two = next.slice(..2);
    transform(&mut items, device_fn!(|i: u32| first_two[i as usize])).launch(&dev, 1)?;
    let error = dev.sync().unwrap_err().to_string();
    assert!(error.contains(&format!("closures.rs:{}:", line!() - 2)), "{error}");
    assert!(error.ends_with("the len is 2 but the index is 2"), "{error}");
    Ok(())
}

#[test]
fn a_kernel_takes_several_device_fns() -> warpsmith::Result<()> {
    fn total_above<T: Int>(dev: &Device, least: T) -> warpsmith::Result<u32> {
        let (items, mut total) = (dev.upload(&[1, 5, 9])?, dev.zeros(1)?);
        let keep = device_fn!(move |item: &u32| T::cast_from(*item) > least);
        count(keep, &items, device_fn!(|total: u32, item: u32| total + square(item)), &mut total)
            .launch(dev, Grid::new(1, 1))?;
        Ok(total.to_vec()?[0])
    }
    let dev = Device::auto()?;
    assert_eq!((total_above(&dev, 4u8)?, total_above(&dev, -1i64)?), (106, 107));
    Ok(())
}

#[kernel]
fn tabulate(f: impl Fn(u32) -> u32, out: &mut [u32]) {
    out[thread::global_id()] = f(thread::global_id() as u32);
}

fn table(dev: &Device, f: impl DeviceFn<fn(u32) -> u32>) -> warpsmith::Result<Vec<u32>> {
    let mut out = dev.zeros(3)?;
    tabulate(f, &mut out).launch(dev, Grid::new(1, 3))?;
    out.to_vec()
}

fn composed<A: DeviceData, B: DeviceData, C: DeviceData>(
    first: impl DeviceFn<fn(A) -> B>,
    second: impl DeviceFn<fn(B) -> C>,
) -> impl DeviceFn<fn(A) -> C> {
    device_fn!(move |x: A| -> C { second(first(x)) })
}

#[test]
fn a_device_fn_calls_and_passes_on_others() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let (values, k) = (dev.upload(&[10u32, 20, 30])?, 3u32);
    let look_up = device_fn!(|i: u32| values[i as usize]);
    let scale = device_fn!(move |x: u32| x * k);
    let total = device_fn!(|all: &[u32]| all.iter().sum::<u32>());
    let mixed = device_fn!(move |i: u32| {
        assert!(look_up(i) > 0);
        total(&[look_up(i), twice(square(i), scale), scale(1), twice(0.5, |x| x * 2.0) as u32])
    });
    assert_eq!(table(&dev, mixed)?, [15, 34, 71]);
    assert_eq!(table(&dev, composed(look_up, composed(scale, scale)))?, [90, 180, 270]);
    assert_eq!(table(&dev, composed(scale, scale))?, [0, 9, 18]);

    let (pick, line) = (device_fn!(|i: u32| [1, 2, 3, 4][i as usize]), line!());
    let error = table(&dev, composed(scale, pick)).unwrap_err();
    assert!(
        matches!(&error, warpsmith::Error::Panic(panic) if panic.location.line == line),
        "{error}"
    );
    Ok(())
}

#[test]
fn a_barrier_in_a_captured_device_fn_is_still_one() -> warpsmith::Result<()> {
    let vote = device_fn!(|i: u32| block::sync_count(i > 0));
    let steps = [1u32, 2];
    let looped = device_fn!(move |i: u32| {
        let mut total = 0;
        for step in 0..2 {
            total += steps[step] * vote(i);
        }
        total
    });
    assert_eq!(table(&Device::auto()?, looped)?, [6; 3]);
    Ok(())
}

#[device]
#[inline(never)]
fn demanding(message: &'static str) -> impl Fn(Option<u32>) -> u32 {
    |x| x.expect(message)
}

#[device]
#[inline(never)]
fn after_the_first(pair: (&u32, u32)) -> impl Iterator<Item = u32> {
    let mut items = (0..3).flat_map(move |_| {
        (0..2).map(|j| {
            let (&first, _) = pair;
            first + j
        })
    });
    items.next();
    items
}

agree! {
    fn a_returned_closure_keeps_its_text(x: u8) -> u32 {
        let (first, second) = (demanding("the first is missing"), demanding("the second is missing"));
        first(u32::from(x).checked_sub(1)) + second(Some(0))
    }

    fn a_returned_iterator_keeps_its_inner_one(x: u8) -> u32 {
        after_the_first((&u32::from(x), 0)).sum()
    }
}

#[test]
fn a_returned_closure_that_borrows_in_a_pattern_needs_move() -> warpsmith::Result<()> {
    #[device]
    fn first(pair: &(u32, u32)) -> impl Fn() -> u32 {
        || {
            let &(ref first, _) = pair;
            *first
        }
    }
    let error = table(&Device::auto()?, device_fn!(|i: u32| first(&(i, 8))())).unwrap_err();
    assert!(error.to_string().contains("needs the keyword move"), "{error}");
    Ok(())
}
