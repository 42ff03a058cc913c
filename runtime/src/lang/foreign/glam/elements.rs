//! Every type as a short row of elements. A matrix's are its columns.
//!
//! All indices are constants once the helpers are inlined. An operation that may panic is passed as
//! a function and not in a closure, which would take the blame in place of the user's line.

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3,
    UVec4, Vec2, Vec3, Vec3A, Vec4,
};
use warpsmith_macros::{device, intrinsic};

use crate::code::DeviceType;
use crate::lang::foreign::declare::HEADER;
use crate::lang::gpu::kernel_only;

/// One side of an elementwise operation. A number is each of its own elements.
#[device]
pub trait Elements: DeviceType + Copy {
    type Element: Copy;

    fn element(self, index: usize) -> Self::Element;
}

#[device]
pub trait Vector: Elements {
    const LEN: usize;

    fn from_elements(element: impl FnMut(usize) -> Self::Element) -> Self;
}

#[device]
pub fn splat<V: Vector>(value: V::Element) -> V {
    V::from_elements(move |_| value)
}

#[device]
pub fn from_array<V: Vector, const N: usize>(array: [V::Element; N]) -> V {
    V::from_elements(move |i| array[i])
}

#[device]
pub fn map<V: Vector>(v: V, f: impl Fn(V::Element) -> V::Element) -> V {
    convert(v, f)
}

#[device]
pub fn convert<A: Elements, V: Vector>(a: A, f: impl Fn(A::Element) -> V::Element) -> V {
    V::from_elements(move |i| f(A::element(a, i)))
}

#[device]
pub fn zip<A: Elements, B: Elements, V: Vector>(
    a: A,
    b: B,
    f: impl Fn(A::Element, B::Element) -> V::Element,
) -> V {
    V::from_elements(move |i| f(A::element(a, i), B::element(b, i)))
}

/// Combines a term for each index of a `V`, from the left.
#[device]
pub fn fold<V: Vector, T>(_: V, term: impl Fn(usize) -> T, f: impl Fn(T, T) -> T) -> T {
    let mut total = f(term(0), term(1));
    if V::LEN > 2 {
        total = f(total, term(2));
    }
    if V::LEN > 3 {
        total = f(total, term(3));
    }
    total
}

#[device]
pub fn reduce<V: Vector>(v: V, f: impl Fn(V::Element, V::Element) -> V::Element) -> V::Element {
    fold(v, move |i| V::element(v, i), f)
}

/// Whether `holds` for each index of a `V`.
#[device]
pub fn all<V: Vector>(v: V, holds: impl Fn(usize) -> bool) -> bool {
    fold(v, holds, |a, b| a & b)
}

#[device]
impl<T: Elements> Elements for &T {
    type Element = T::Element;

    fn element(self, index: usize) -> T::Element {
        T::element(*self, index)
    }
}

macro_rules! numbers {
    ($($T:ident)*) => {$(
        #[device]
        impl Elements for $T {
            type Element = Self;

            fn element(self, _: usize) -> Self {
                self
            }
        }
    )*};
}
numbers!(f32 i8 i16 i32 i64 u8 u16 u32 u64);

/// A SIMD register from the array of its elements, or the reverse: neither has a constructor in Rust.
#[intrinsic(none, "ws::bit_cast<$To>($0)")]
fn reinterpret<From, To: DeviceType>(_value: From) -> To {
    kernel_only("reinterpret")
}

macro_rules! vector {
    ($V:ident: [$Element:ty; $len:literal], |$v:ident, $index:ident| $get:expr, |$element:ident| $make:expr) => {
        #[device]
        impl Elements for $V {
            type Element = $Element;

            fn element(self, $index: usize) -> $Element {
                let $v = self;
                $get
            }
        }

        #[device]
        impl Vector for $V {
            const LEN: usize = $len;

            fn from_elements(mut $element: impl FnMut(usize) -> $Element) -> Self {
                $make
            }
        }
    };
}

macro_rules! structs {
    ($len:literal $fields:tt $($V:ident: $Element:ty),*) => { $(structs!(@one $len $fields $V $Element);)* };
    (@one $len:literal { $first:ident $($index:literal $field:ident)* } $V:ident $Element:ty) => {
        vector!(
            $V: [$Element; $len],
            |v, index| match index { $($index => v.$field,)* _ => v.$first },
            |element| Self { $first: element(0), $($field: element($index)),* }
        );
    };
}
structs!(2 { x 1 y } Vec2: f32, IVec2: i32, UVec2: u32, BVec2: bool);
structs!(3 { x 1 y 2 z } Vec3: f32, IVec3: i32, UVec3: u32, BVec3: bool);
structs!(4 { x 1 y 2 z 3 w } IVec4: i32, UVec4: u32, BVec4: bool);
structs!(3 { x_axis 1 y_axis 2 z_axis } Mat3: Vec3);
structs!(4 { x_axis 1 y_axis 2 z_axis 3 w_axis } Mat4: Vec4);

/// The four elements of a register that uses `len` of them.
#[device]
fn padded<T: Copy>(len: usize, mut element: impl FnMut(usize) -> T) -> [T; 4] {
    let (x, y, z) = (element(0), element(1), element(2));
    [x, y, z, if len == 4 { element(3) } else { z }]
}

macro_rules! registers {
    ($($V:ident $len:literal { $($index:literal $field:ident)* })*) => {$(
        vector!(
            $V: [f32; $len],
            |v, index| match index { $($index => v.$field,)* _ => v.x },
            |element| reinterpret(padded($len, &mut element))
        );
    )*};
    (masks: $($V:ident $len:literal)*) => {$(
        vector!(
            $V: [bool; $len],
            |mask, index| reinterpret::<Self, UVec4>(mask).element(index) != 0,
            |element| reinterpret(padded($len, |i| if element(i) { u32::MAX } else { 0 }))
        );
    )*};
}
registers!(Vec3A 3 { 1 y 2 z } Vec4 4 { 1 y 2 z 3 w } Quat 4 { 1 y 2 z 3 w });
registers!(masks: BVec3A 3 BVec4A 4);
