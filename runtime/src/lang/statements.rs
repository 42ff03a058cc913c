//! What `for` and `ptx!` ask of their types.

use half::{bf16, f16};

use crate::code::holes::Hole;
use crate::code::{DeviceType, Fill, Shape, Type};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot count through a range of `{Self}`",
    note = "count in an integer type, and convert"
)]
pub trait Counter: DeviceType {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a PTX register",
    note = "use an integer of 16 to 64 bits, a float, a reference for its generic address, or an array or a tuple of those"
)]
pub trait Register: DeviceType {}

macro_rules! mark {
    ($marker:ident: $($ty:ty),*) => {$(impl $marker for $ty {})*};
}
mark!(Counter: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
mark!(Register: (), u16, u32, u64, usize, i16, i32, i64, isize, f16, bf16, f32, f64);
impl<T: DeviceType> Register for &T {}
impl<T: DeviceType> Register for &mut T {}
impl<T: Register, const N: usize> Register for [T; N] {}

macro_rules! tuples {
    () => {};
    ($First:ident $($T:ident)*) => {
        impl<$First: Register, $($T: Register),*> Register for ($First, $($T),*) {}
        tuples!($($T)*);
    };
}
tuples!(A B C D E F G H I J K L);

pub const fn counter<T: Counter>(_: Hole<T>) -> Fill {
    Fill::Type(T::TYPE)
}

/// `parts` are the paths that the instructions name in it.
#[track_caller]
pub const fn register<T: Register>(_: Hole<T>, mut parts: &[&[usize]]) -> Fill {
    while let [path, rest @ ..] = parts {
        assert!(has_part(T::TYPE, path), "the instructions name a part that this operand lacks");
        parts = rest;
    }
    Fill::Type(T::TYPE)
}

const fn has_part(ty: &Type, path: &[usize]) -> bool {
    let [index, rest @ ..] = path else { return true };
    match ty.shape {
        Shape::Array(element, len) => *index < len && has_part(element, rest),
        Shape::Tuple(fields) => *index < fields.len() && has_part(fields[*index].ty, rest),
        _ => false,
    }
}

/// Inline PTX, with Rust that does the same on the CPU device and on the host.
///
/// In the instructions, `{name}` is an operand and `{out}` the result, whose type is that of the
/// `else` expression; `{{` and `}}` are PTX's own braces. The instructions are volatile and may
/// read and write memory.
///
/// | An operand or a result | Stands for |
/// |---|---|
/// | An integer of 16 to 64 bits, or a float | A register |
/// | A reference | A register with its generic address |
/// | An array or a tuple of these | A vector such as `{%r1, %r2}`. `{name.0}` is one part |
/// | `name = const { .. }`, of such an integer | An immediate number |
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[device]
/// fn high_product(x: u32, y: u32) -> u32 {
///     // SAFETY: the instruction touches nothing but its registers.
///     unsafe { ptx!("mul.hi.u32 {out}, {a}, {b};", a = x, b = y, else (a as u64 * b as u64 >> 32) as u32) }
/// }
/// assert_eq!(high_product(1 << 31, 6), 3);
/// ```
///
/// A part that an operand lacks is an error in `cargo build`:
///
/// ```compile_fail
/// # use warpsmith::prelude::*;
/// #[kernel]
/// fn invert(x: &mut [u32]) {
///     x[0] = unsafe { ptx!("not.b32 {out}, {a.2};", a = [x[0], x[1]], else !a[1]) };
/// }
/// # let dev = Device::cpu().unwrap();
/// # invert(&mut dev.zeros(2).unwrap()).launch(&dev, 1).unwrap();
/// ```
///
/// # Safety
///
/// The instructions must leave a valid result and touch only memory that the `else` could.
#[macro_export]
macro_rules! ptx {
    ($instructions:literal, $($rest:tt)*) => {
        $crate::ptx!(@operands [] $($rest)*)
    };
    (@operands [$($name:ident = $value:expr,)*] else $otherwise:expr $(,)?) => {{
        // Makes the caller write `unsafe`.
        unsafe fn inline_ptx() {}
        inline_ptx();
        #[allow(unused_variables)]
        let ($($name,)*) = ($($value,)*);
        $otherwise
    }};
    (@operands [$($done:tt)*] $name:ident = $value:expr, $($rest:tt)*) => {
        $crate::ptx!(@operands [$($done)* $name = $value,] $($rest)*)
    };
}
