//! Tuples, arrays, structs, enums and constants, and their layout on both sides.

use std::cmp::Ordering;
use std::marker::PhantomData;

use warpsmith::prelude::*;

use crate::edges::Below;

/// rustc reorders these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, DeviceType)]
struct Mixed {
    small: u8,
    wide: f64,
    medium: i16,
    pair: (u8, u32, u16),
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C, align(32))]
struct Aligned(u8, u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Marker;

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Tagged<T, const N: usize>
where
    [T; N]: Default,
{
    marker: Marker,
    items: [T; N],
    unit: PhantomData<T>,
    nothing: [u16; 0],
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(u8)]
enum Packed {
    Nothing = 3,
    Two(u8, u32),
    Named { wide: f64 } = 200,
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
enum LikeC {
    Two(u8, u64),
    Nothing,
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C, i16)]
enum Nested<T> {
    Inner(Packed, T) = -5,
    Nothing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
enum Level {
    High = 1 << 40,
    #[default]
    Low = -2,
    Next,
}

#[rustfmt::skip]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[derive(PartialOrd, Ord, DeviceType)]
enum Tree<T> {
    #[default]
    Leaf,
    One(T),
    Two { left: T, right: Option<T> },
}

#[device]
fn tree(kind: u8, x: i8) -> Tree<i8> {
    match kind {
        0 => Tree::default(),
        1 => Tree::One(x),
        _ => Tree::Two { left: 1, right: if x < 0 { None } else { Some(x) } },
    }
}

const SQUARES: [u32; 5] = [0, 1, 4, 9, 16];
const GRID: [[f32; 2]; 2] = [[0.5, f32::NAN], [f32::NEG_INFINITY, -0.0]];
const PRIMES: &[u16] = &[2, 3, 5, 7];
const SAMPLE: Mixed = Mixed { small: 1, wide: 2.5, medium: -3, pair: (4, 5, 6) };
const CHOICES: [Option<Packed>; 3] = [None, Some(Packed::Two(1, 2)), Some(Packed::Nothing)];
static FIXED: [i8; 2] = [-1, 1];

impl Mixed {
    const SCALE: f64 = 1.5;
}

#[device]
impl Mixed {
    fn grow(&mut self) -> u8 {
        self.small += 1;
        self.small
    }
}

agree! {
    fn structs_have_the_hosts_layout(a: u8, b: f64) -> (u8, Mixed, Aligned, Tagged<u8, 3>, (u8, u64, bool, u16)) {
        let mixed = Mixed { pair: (a, 70000, 9), wide: b, small: a ^ 1, medium: -2 };
        (a, mixed, Aligned(a, 5), Tagged { items: [a, 2, 3], ..Default::default() }, (a, 1 << 40, true, 7))
    }

    fn update_syntax_copies_the_rest(a: u8) -> (Mixed, Mixed) {
        let mut first = Mixed { small: a, ..SAMPLE };
        first.pair.1 += 1;
        let second = Mixed { medium: { first.wide = 9.0; 4 }, ..first };
        (first, second)
    }

    fn enums_have_the_hosts_layout(kind: Below<3>, x: u8) -> (Packed, LikeC, Nested<u16>, Ordering) {
        let packed = match kind.0 { 0 => Packed::Nothing, 1 => Packed::Two(x, 70000), _ => Packed::Named { wide: x as f64 } };
        let like_c = match packed { Packed::Two(a, b) => LikeC::Two(a, b as u64), _ => LikeC::Nothing };
        (packed, like_c, if x > 2 { Nested::Inner(packed, 513) } else { Nested::Nothing }, x.cmp(&2))
    }

    fn enums_cast_to_their_discriminants(kind: Below<3>) -> (i64, u8, bool) {
        let level = [Level::High, Level::default(), Level::Next][kind.0 as usize];
        (level as i64, level as u8, level > Level::Next)
    }

    fn arrays_are_values(i: Below<4>, j: Below<3>) -> ([[u8; 2]; 3], [u8; 2], usize) {
        let mut grid = [[1u8; 2]; 3];
        let row = grid[1];
        grid[i.0 as usize][j.0 as usize] += 5;
        let none: [u32; 0] = [];
        (grid, row, none.len() + [(); 3].len() + [0u8; 300].len())
    }

    fn constants_and_tables(i: Below<6>) -> (u32, f32, u16, f64, u32, i8, u8, bool) {
        const LOCAL: u32 = u8::MAX as u32 + SQUARES[2];
        let i = i.0 as usize;
        let chosen = matches!(CHOICES[i % 3], Some(Packed::Two(1, 2)));
        let rest = (SAMPLE.wide * Mixed::SCALE, LOCAL + const { u32::BITS * 2 }, FIXED[i % 2], b"bytes!"[i]);
        (SQUARES[i], GRID[i / 2 % 2][i % 2], PRIMES[i], rest.0, rest.1, rest.2, rest.3, chosen)
    }

    fn changing_a_constant_changes_a_copy() -> (u8, u8, u32, u32) {
        #[allow(const_item_mutation)]
        let (first, second) = (SAMPLE.grow(), SAMPLE.grow());
        let mut squares = SQUARES;
        squares[1] = 7;
        (first, second, squares[1], SQUARES[1])
    }

    fn derived_traits_on_structs(a: f64, b: f64) -> ([bool; 6], Mixed) {
        let (x, y) = (Mixed { wide: a, ..SAMPLE }, Mixed { wide: b, medium: 0, ..SAMPLE }.clone());
        let tagged = Tagged::<f64, 2> { items: [a, b], ..Tagged::default() };
        ([x == x, x != y, x < y, x >= y, x.partial_cmp(&y).is_none(), tagged == Tagged::default()], Mixed::default())
    }

    fn derived_traits_on_enums(i: Below<3>, j: Below<3>, x: i8) -> (bool, bool, Ordering, bool) {
        let (a, b) = (tree(i.0, x), tree(j.0, 2));
        (a == b, a <= b, a.cmp(&b), a.clone().max(b.clone()) == a)
    }

    fn std_types_compare_as_in_std(a: f32, b: u8) -> [bool; 8] {
        let (left, right) = ([b, 2, 3], [2u8, 2, 3]);
        [
            (a, b) < (1.0, 3),
            (b, (a,)) >= (2, (1.0,)),
            Some(a) > None && Some(a) == Some(a),
            left < right,
            left[..2] < right[..],
            &left[1..] == [2, 3],
            &&a <= &&1.0,
            <(u8, [f32; 2], Option<u8>)>::default() == (b, [0.0; 2], None),
        ]
    }

    fn sizes_are_the_hosts() -> [usize; 3] {
        [size_of::<Mixed>(), std::mem::size_of::<Option<&u8>>(), core::mem::align_of::<Aligned>()]
    }
}
