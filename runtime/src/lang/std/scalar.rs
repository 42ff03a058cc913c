//! Types whose comparisons and sums the C++ headers can do without calling back into Rust.

use half::{bf16, f16};

/// A type that C++'s comparison operators order as Rust's do.
#[diagnostic::on_unimplemented(
    message = "in a kernel, a range of `{Self}` has no methods",
    note = "only ranges of numbers, `bool` and `char` do; compare with `<` and `<=` instead"
)]
pub trait Scalar {}

/// A scalar, a reference to a key, or a pair or triple of keys.
#[diagnostic::on_unimplemented(
    message = "in a kernel, an iterator cannot order `{Self}` by itself",
    note = "it orders integers, `bool`, `char` and short tuples of them; use `min_by` or `max_by` with `|a, b| a.cmp(b)`"
)]
pub trait Key {}

impl<T: Key> Key for &T {}
impl<T: Key> Key for &mut T {}
impl<A: Key, B: Key> Key for (A, B) {}
impl<A: Key, B: Key, C: Key> Key for (A, B, C) {}

macro_rules! scalars {
    ($($T:ty)*) => {$(
        impl Scalar for $T {}
        impl Key for $T {}
    )*};
}
scalars!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f16 bf16 f32 f64 bool char);

/// An item of a sum or product of type `Total`.
#[diagnostic::on_unimplemented(
    message = "in a kernel, `sum` and `product` cannot make `{Total}` from `{Self}`",
    note = "they work on numbers; use `fold` for other types"
)]
pub trait Term<Total> {}

#[diagnostic::do_not_recommend]
impl<T: super::num::Num> Term<T> for T {}
#[diagnostic::do_not_recommend]
impl<T: super::num::Num> Term<T> for &T {}
