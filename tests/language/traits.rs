//! Traits, methods and overloaded operators.

use std::cmp::Ordering;
use std::ops::{Add, Index, IndexMut, Mul, MulAssign, Neg, Not, Shl, Sub};

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Vec2<T> {
    x: T,
    y: T,
}

#[device]
impl<T: Add<Output = T>> Add for Vec2<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[device]
impl Sub<&Vec2<f32>> for &Vec2<f32> {
    type Output = f32;

    fn sub(self, other: &Vec2<f32>) -> f32 {
        self.x - other.y
    }
}

#[device]
impl Mul<Vec2<f32>> for f32 {
    type Output = Vec2<f32>;

    fn mul(self, mut v: Vec2<f32>) -> Vec2<f32> {
        v *= self;
        v
    }
}

#[device]
impl<T: Num> MulAssign<T> for Vec2<T> {
    fn mul_assign(&mut self, factor: T) {
        *self = Self::new(self.x * factor, self.y * factor);
    }
}

#[device]
impl<T: Neg> Neg for Vec2<T> {
    type Output = Vec2<T::Output>;

    fn neg(self) -> Self::Output {
        Vec2 { x: -self.x, y: -self.y }
    }
}

#[device]
impl<T> From<(T, T)> for Vec2<T> {
    fn from((x, y): (T, T)) -> Self {
        Self::new(x, y)
    }
}

#[device]
impl<T> Vec2<T> {
    fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    fn map<U>(self, f: impl Fn(T) -> U) -> Vec2<U> {
        Vec2::new(f(self.x), f(self.y))
    }
}

/// Ordered backwards, and equal modulo ten.
#[derive(Debug, DeviceType)]
struct Odd(u32);

#[device]
impl PartialEq for Odd {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 10 == other.0 % 10
    }
}

impl Eq for Odd {}

#[device]
impl PartialOrd for Odd {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
impl Ord for Odd {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0 % 10).cmp(&(self.0 % 10))
    }
}

#[device]
impl Clone for Odd {
    fn clone(&self) -> Self {
        Self(self.0 / 2)
    }
}

#[device]
impl Default for Odd {
    fn default() -> Self {
        Self(42)
    }
}

#[device]
impl Not for Odd {
    type Output = bool;

    fn not(self) -> bool {
        self.0 == 0
    }
}

#[device]
impl Shl<u8> for Odd {
    type Output = u32;

    fn shl(self, digits: u8) -> u32 {
        self.0 % 7 * digits as u32
    }
}

#[derive(Clone, Default, PartialEq, PartialOrd, DeviceType)]
struct Wrapper(Odd, [Odd; 1]);

/// Reads and writes different cells, to tell `Index` from `IndexMut`.
#[derive(DeviceType)]
struct Skewed([Vec2<u32>; 4]);

#[device]
impl Index<(usize, usize)> for Skewed {
    type Output = Vec2<u32>;

    fn index(&self, (row, column): (usize, usize)) -> &Self::Output {
        &self.0[row * 2 + column]
    }
}

#[device]
impl IndexMut<(usize, usize)> for Skewed {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Self::Output {
        &mut self.0[column * 2 + row]
    }
}

#[device]
trait Shape {
    const SIDES: u32;
    type Unit: Num;

    fn side(&self) -> Self::Unit;
    fn grow(&mut self) {}
    fn name() -> u32 {
        Self::SIDES * 100
    }
    fn perimeter(&self) -> Self::Unit {
        let mut total = self.side();
        for _ in 1..Self::SIDES {
            total += self.side();
        }
        total
    }
}

#[device]
impl Shape for Vec2<u32> {
    const SIDES: u32 = 4;
    type Unit = u32;

    fn side(&self) -> u32 {
        self.x
    }

    fn grow(&mut self) {
        self.x += 1;
    }
}

#[device]
impl Shape for f32 {
    const SIDES: u32 = 3;
    type Unit = Self;

    fn side(&self) -> f32 {
        *self
    }

    fn perimeter(&self) -> f32 {
        -1.0
    }
}

#[device]
fn measure<S: Shape>(mut shape: S, other: &impl Shape) -> (S::Unit, u32) {
    shape.grow();
    other.side();
    (shape.perimeter(), S::name())
}

/// Its methods have the names of std's.
#[device]
trait Rival: Sized {
    fn abs(self) -> u8 {
        1
    }

    fn sqrt(&self) -> u8 {
        2
    }
}

#[device]
impl Rival for f32 {}

#[device]
fn rival<T: Rival>(x: T) -> u8 {
    x.sqrt() * 10 + x.abs()
}

#[device]
trait Depth {
    fn depth(self) -> u8;
}

#[device]
impl Depth for u8 {
    fn depth(self) -> u8 {
        0
    }
}

#[device]
impl Depth for &&u8 {
    fn depth(self) -> u8 {
        2
    }
}

#[device]
trait Describe {
    fn number(&self) -> u32;
}

#[device]
impl<T: Shape> Describe for [T; 2] {
    fn number(&self) -> u32 {
        T::SIDES
    }
}

#[test]
fn a_device_trait_can_still_be_dyn_on_the_host() {
    let shapes: &dyn Describe = &[1.0f32, 2.0];
    assert_eq!(shapes.number(), 3);
}

agree! {
    fn operators_can_be_overloaded(a: f32, b: i8) -> (Vec2<f32>, Vec2<i8>, f32, Vec2<u32>) {
        let v: Vec2<f32> = (a, 2.0).into();
        let mut w = Vec2::from((b, 1)) + Vec2::new(1, b);
        w *= 2;
        (-(2.0 * v + v), Add::add(-w, w), &v - &v, w.map(|part| part as u32))
    }

    fn hand_written_std_traits_are_used(a: u32, b: u32) -> ([bool; 6], [u32; 5]) {
        let (x, y) = (Wrapper(Odd(a), [Odd(b)]), Wrapper::default());
        (
            [Odd(a) == Odd(b), Odd(a) != Odd(b), Odd(a) < Odd(b), !Odd(a), x == y, x.clone() >= y],
            [Odd(a).max(Odd(b)).0, Odd(a).min(Odd(b)).0, (&Odd(a)).clone().0, x.clone().1[0].0, Odd(a) << 3],
        )
    }

    fn indexing_picks_index_or_index_mut(row: Below<3>) -> ([Vec2<u32>; 4], u32) {
        let (mut grid, at) = (Skewed([Vec2::new(1, 1); 4]), (row.0 as usize, 1));
        grid[at].y = 20;
        grid[at] *= 3;
        grid[at].grow();
        let view = &mut grid;
        view[at].x += view[at].side();
        let read = grid[at].perimeter() + (&grid)[(1, 0)].y;
        (grid.0, read)
    }

    fn traits_have_defaults_and_associated_items(x: u8) -> ((u32, u32), (f32, u32), u32, u32) {
        let square = Vec2::new(x as u32, 0);
        (measure(square, &1.0), measure(x as f32, &square), <f32 as Shape>::name() + Shape::side(&square), [square; 2].number())
    }

    fn method_lookup_is_rusts(x: f32) -> (f32, f32, u8, u8, [u8; 4]) {
        let n = 5u8;
        (x.abs(), x.sqrt(), rival(x), (&x).sqrt(), [n.depth(), (&n).depth(), (&&n).depth(), (&&&n).depth()])
    }
}
