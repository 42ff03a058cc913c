//! Kernels follow `overflow-checks`. `tests/slow` also runs this where that is not `debug-assertions`.

use std::hint::black_box;

/// Whether this crate's arithmetic panics on overflow.
pub fn is_checked() -> bool {
    std::panic::catch_unwind(|| black_box(u8::MAX) + 1).is_err()
}

agree! {
    fn operators_and_methods_overflow_as_on_the_host(x: u32, y: i8) -> (u32, i8, u32) {
        (u32::MAX + x % 2, y.abs(), [x, x].iter().sum())
    }

    fn debug_assertions_are_a_setting_of_their_own(x: u32) -> bool {
        debug_assert!(x != 1);
        cfg!(debug_assertions)
    }
}
