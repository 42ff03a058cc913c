//! Host code that is bounded by `DeviceData` and std's traits launches kernels with the same bounds.

use std::cmp::{Ordering, Reverse};
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::num::{NonZero, Wrapping};
use std::ops::{Add, AddAssign, Mul, Neg};

use half::f16;
use warpsmith::Result;
use warpsmith::prelude::*;

#[kernel]
fn mark_heads<K: DeviceData + PartialEq>(keys: &[K], heads: &mut [bool]) {
    let i = thread::global_id();
    if i < heads.len() {
        heads[i] = i == 0 || keys[i] != keys[i - 1];
    }
}

fn check_heads<K: DeviceData + PartialEq>(keys: &[K]) -> Result<()> {
    let dev = Device::auto()?;
    let mut heads = dev.zeros(keys.len())?;
    mark_heads(&dev.upload(keys)?, &mut heads).launch(&dev, Grid::each())?;
    let expected = Vec::from_iter((0..keys.len()).map(|i| i == 0 || keys[i] != keys[i - 1]));
    assert!(expected.contains(&false));
    assert_eq!(heads.to_vec()?, expected);
    Ok(())
}

/// Its order and its equality are not those of its bytes, and its `max` is its own.
#[derive(Clone, Copy, Debug, Default, DeviceType)]
struct Digit(u32);

#[device]
impl PartialEq for Digit {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 10 == other.0 % 10
    }
}

impl Eq for Digit {}

#[device]
impl PartialOrd for Digit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
impl Ord for Digit {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 % 10).cmp(&(other.0 % 10))
    }

    fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
struct Pair<A, B>(A, B);

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Nested<T, const N: usize> {
    pairs: [Pair<T, u8>; N],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Id<Of>(u32, PhantomData<Of>);

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum Marker {
    Only,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(u8)]
enum Either<T> {
    Neither,
    Left(T),
}

#[test]
fn equality_is_each_types_own() -> Result<()> {
    let digits = [1, 11, 12, 3, 23].map(Digit);
    check_heads(&[1u32, 1, 2])?;
    check_heads(&[0.0, -0.0, f32::NAN, f32::NAN])?;
    check_heads(&digits)?;
    check_heads(&digits.map(|digit| (7u8, Some([Reverse(digit)]))))?;
    check_heads(&digits.map(|digit| Nested { pairs: [Pair(digit, 1); 2] }))?;
    check_heads(&[Either::Neither, Either::Left(Digit(1)), Either::Left(Digit(21))])?;
    check_heads(&[4, 4, 5].map(|raw| Id(raw, PhantomData::<Marker>)))?;
    check_heads(&[Marker::Only as u8, 0, 9].map(NonZero::new))
}

#[device]
fn largest<T: Ord + Default + Clone>(items: &[T]) -> T {
    items.iter().cloned().fold(T::default(), |most, item| most.max(item))
}

#[kernel]
fn summarise<T, F>(items: &[T], pick: F, out: &mut [Pair<T, Ordering>])
where
    T: DeviceData + Ord + Default + Clone,
    F: Fn(&Pair<T, T>) -> Option<T>,
{
    let most = largest(items);
    let picked = pick(&Pair(items[0], most)).unwrap_or_default();
    out[0] = Pair(picked, items[0].cmp(&items[1]));
}

fn summary<T: DeviceData + Ord + Default>(items: &[T]) -> Result<Pair<T, Ordering>> {
    let dev = Device::auto()?;
    let mut out = dev.upload(&[Pair(items[0], Ordering::Equal)])?;
    let second = device_fn!(|pair: &Pair<T, T>| -> Option<T> { Some(pair.1) });
    summarise(&dev.upload(items)?, second, &mut out).launch(&dev, Grid::new(1, 1))?;
    Ok(out.to_vec()?[0])
}

#[test]
fn orders_defaults_and_closures_reach_helpers() -> Result<()> {
    assert_eq!(summary(&[3i64, -4, 9])?, Pair(9, Ordering::Greater));
    let Pair(most, order) = summary(&[31, 18, 28].map(Digit))?;
    assert_eq!((most.0, order), (18, Ordering::Less));
    assert_eq!(summary(&[[1u8, 2], [1, 3]])?, Pair([1, 3], Ordering::Less));
    assert_eq!(summary(&[Pair(-1, 'a'), Pair(-2, 'b')])?, Pair(Pair(0, '\0'), Ordering::Greater));
    Ok(())
}

#[kernel]
fn negated_dot<T>(x: &[T], y: &[T], total: &mut [T])
where
    T: DeviceData + Mul<Output = T> + AddAssign + Neg<Output = T>,
{
    for (&x, &y) in x.iter().zip(y) {
        total[0] += -(x * y);
    }
}

fn check_dot<T>(start: T, x: &[T]) -> Result<()>
where
    T: DeviceData + Mul<Output = T> + AddAssign + Neg<Output = T> + PartialEq + Debug,
{
    let dev = Device::auto()?;
    let (on_device, mut total, mut expected) = (dev.upload(x)?, dev.upload(&[start])?, start);
    negated_dot(&on_device, &on_device, &mut total).launch(&dev, Grid::new(1, 1))?;
    x.iter().for_each(|&x| expected += -(x * x));
    assert_eq!(total.to_vec()?, [expected]);
    Ok(())
}

/// Its `impl`s have each kind of bound: std's, ours and the user's.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Both<T>(T, T);

#[device]
trait Signed: Copy {
    fn flipped(self) -> Self;
}

#[device]
impl Signed for f32 {
    fn flipped(self) -> f32 {
        0.0 - self
    }
}

#[device]
impl<T: Mul<Output = T> + 'static> Mul for Both<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Both(self.0 * other.1, self.1 * other.0)
    }
}

#[device]
impl<T: Float> AddAssign for Both<T> {
    fn add_assign(&mut self, other: Self) {
        *self = Both(self.0 + other.0, self.1 + other.1.abs());
    }
}

#[device]
impl<T: Signed> Neg for Both<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Both(self.0.flipped(), self.1.flipped())
    }
}

#[test]
fn operators_are_each_types_own() -> Result<()> {
    check_dot(1i32, &[2, -3])?;
    check_dot(f16::ONE, &[f16::PI, f16::E])?;
    check_dot(Wrapping(1i8), &[Wrapping(100), Wrapping(-77)])?;
    check_dot(Both(0.5f32, 1.0), &[Both(2.0, 3.0), Both(-1.0, 0.25)])
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Bounded<T: Copy + Add<Output = T>>(T);

#[device]
impl<T: Copy + Add<Output = T>> Add for Bounded<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Bounded(self.0 + other.0 + other.0)
    }
}

#[kernel]
fn double<T: DeviceData + Add<Output = T>>(x: &mut [T]) {
    x[0] = x[0] + x[0];
}

#[kernel]
fn double_often<T: DeviceData + Add<Output = T>>(x: &mut [T], times: u32) {
    if times > 0 {
        double(x).spawn_after(Grid::new(1, 1));
        double_often(x, times - 1).spawn_after(Grid::new(1, 1));
    }
}

#[test]
fn an_impl_with_the_bounds_of_its_type_is_found_for_a_child() -> Result<()> {
    let dev = Device::auto()?;
    let one = Bounded(Bounded(1u32));
    let mut x = dev.upload(&[one])?;
    double_often(&mut x, 2).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(x.to_vec()?, [(one + one) + (one + one)]);
    Ok(())
}

#[derive(DeviceType, Arguments)]
struct Column<'a, T> {
    values: &'a [T],
    wanted: T,
}

/// # Safety
///
/// `counts` is not empty.
#[kernel]
unsafe fn count<'a, T: AnyBits + Eq, C: Int, const STEP: usize>(
    column: Column<'a, T>,
    changed: impl Fn(T) -> T,
    counts: &mut [C],
) {
    let wanted = shared::array::<T, 1>();
    wanted[0] = changed(column.wanted);
    for value in column.values.iter().step_by(STEP) {
        if *value == wanted[0] {
            // SAFETY: the caller's promise.
            *unsafe { counts.get_unchecked_mut(0) } += C::ONE;
        }
    }
}

#[test]
fn other_parameters_stay_as_they_are() -> Result<()> {
    fn counted<T: AnyBits + Eq>(values: &[T]) -> Result<u8> {
        let dev = Device::auto()?;
        let (on_device, mut counts) = (dev.upload(values)?, dev.zeros(1)?);
        let (column, last) = (ColumnArgs { values: &on_device, wanted: values[0] }, values[4]);
        let changed = device_fn!(move |_: T| -> T { last });
        // SAFETY: there is one count.
        unsafe { count::<T, u8, 2>(column, changed, &mut counts) }.launch(&dev, Grid::new(1, 1))?;
        Ok(counts.to_vec()?[0])
    }
    assert_eq!(counted(&[1, 2, 12, 32, 22].map(Digit))?, 2);
    Ok(())
}

#[kernel]
fn complain<T: DeviceData + Display + PartialOrd + Default>(x: T) {
    assert!(x < T::default(), "{} is too large", Shown(x));
}

#[derive(DeviceType)]
struct Shown<T>(T);

impl<T: Copy + Display + PartialOrd + Default> Display for Shown<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.0 > T::default() { "+" } else { "" }, self.0)
    }
}

#[test]
fn a_message_formats_the_real_value() -> Result<()> {
    let dev = Device::auto()?;
    let failure =
        complain(7i16).launch(&dev, Grid::new(1, 1)).and_then(|()| dev.sync()).unwrap_err();
    assert!(failure.to_string().contains("+7 is too large"), "{failure}");
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
struct OnHost(u8);

impl PartialEq for OnHost {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[test]
fn a_part_that_has_the_trait_only_on_the_host_is_named() {
    let failure = check_heads(&[(1, OnHost(2)); 2]).unwrap_err().to_string();
    assert!(failure.contains("generic_hosts.rs:14:"), "{failure}");
    assert!(failure.contains("OnHost` has `PartialEq` only on the host"), "{failure}");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default, DeviceType)]
struct Point<T: Num>(T, T);

#[derive(DeviceType)]
struct Named<T: ?Sized>(u32, PhantomData<T>);

/// It has the name of one of std's.
#[device]
trait Hash {
    fn hash(self) -> u32;
}

#[device]
impl Hash for u8 {
    fn hash(self) -> u32 {
        Named::<[u8]>(u32::from(self) * 3, PhantomData).0
    }
}

#[kernel]
fn hash<K: DeviceData + Hash + PartialEq>(keys: &[K], out: &mut [u32]) {
    out[0] = if keys[0] == keys[1] { keys[0].hash() } else { 0 };
}

#[test]
fn other_bounds_on_types_and_kernels_still_work() -> Result<()> {
    assert_eq!(summary(&[Point(1u32, 5), Point(2, 0)])?, Pair(Point(2, 0), Ordering::Less));
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    hash(&dev.upload(&[7u8, 7])?, &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [21]);
    Ok(())
}
