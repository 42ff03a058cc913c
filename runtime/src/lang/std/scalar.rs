//! Types whose comparisons the C++ headers can do without calling back into Rust.

use half::{bf16, f16};

/// A type that C++'s comparison operators order as Rust's do.
#[diagnostic::on_unimplemented(
    message = "in a kernel, a range of `{Self}` has no methods",
    note = "only ranges of numbers, `bool` and `char` do; compare with `<` and `<=` instead"
)]
pub trait Scalar {}

macro_rules! scalars {
    ($($T:ty)*) => {$(impl Scalar for $T {})*};
}
scalars!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f16 bf16 f32 f64 bool char);
