//! Helpers: generic, in other modules, renamed, and passed as values.

use std::cmp::{max, min};

use warpsmith::prelude::*;

use crate::edges::Below;

mod geometry {
    pub use inner::double as twice;

    pub mod inner {
        #[warpsmith::device]
        pub fn double(x: u32) -> u32 {
            x * 2
        }

        #[warpsmith::device]
        pub(crate) const fn scale<const BY: u32>(x: u32) -> u32 {
            x * BY
        }

        /// It is not std's.
        #[warpsmith::device]
        pub fn swap(a: u32, b: u32) -> u32 {
            a - b
        }
    }
}

#[device]
fn dot<T: Num, const N: usize>(a: [T; N], b: [T; N]) -> T {
    let mut total = T::ZERO;
    for i in 0..N {
        total += a[i] * b[i];
    }
    total
}

#[device]
fn spread<T: Int>(x: T) -> T {
    x.rotate_left(3) ^ (x >> 1)
}

#[device]
fn length<T: Float>(x: T, y: T) -> T {
    (x * x + y * y).sqrt()
}

#[device]
fn middle<T>(a: T, b: T, c: T) -> T
where
    T: Ord + Clone,
{
    max(min(a.clone(), b.clone()), min(max(a, b), c))
}

#[device]
fn polynomial<T: std::ops::Mul<Output = T> + std::ops::Add<Output = T> + Copy + From<u8>>(
    x: T,
) -> T {
    x * x + T::from(3) * x + 1.into()
}

#[device]
#[track_caller]
fn pick(items: &[u32], i: usize) -> u32 {
    assert!(i != 3, "three is unlucky");
    items[i]
}

#[device]
#[inline(never)]
fn apart(items: &mut [u32], i: usize) {
    items[i] += 1;
}

/// # Safety
///
/// `i` must be in bounds.
#[device]
unsafe fn unchecked(items: &[u32], i: usize) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { *items.get_unchecked(i) }
}

#[device]
fn change(mut x: u32, mut items: [u32; 2]) -> u32 {
    x += 1;
    items[0] = x;
    items[0]
}

agree! {
    fn paths_and_renames_find_the_helper(x: u32) -> [u32; 5] {
        use geometry::inner::{scale as times, swap};
        [geometry::twice(x), self::geometry::inner::double(1), times::<3>(x), crate::calls::geometry::inner::scale::<5>(1), swap(x, 1)]
    }

    fn helpers_come_from_other_crates(x: u32) -> (u32, warpsmith_suite::Interval<f32>, bool) {
        use warpsmith_suite::{Interval, Measure, hash as mix};
        let sum = Interval::around(x as f32) + Interval::default();
        (mix(x) ^ Interval::around(7u32).length(), sum, sum == Interval::around(1.0))
    }

    fn each_instance_has_its_own_types(a: u8, b: f32) -> (u8, f32, i128, u8, i64, f32, f64) {
        let wide = a as i128;
        (dot([a, 1], [2, a]), dot([b; 3], [0.5; 3]), dot([wide], [-wide]), spread(a), spread(-(a as i64)), length(b, 4.0), length(b as f64, 4.0))
    }

    fn bounds_on_stds_traits_are_enough(a: i16, b: i16) -> (i16, (i16, u8), i32, f32) {
        (middle(a, b, 5), middle((a, 1), (b, 2), (a, 0)), polynomial(a as i32), polynomial(b as f32))
    }

    fn track_caller_names_the_call(i: Below<5>) -> u32 {
        pick(&[1, 2], i.0 as usize)
    }

    fn helpers_need_not_be_inlined(i: Below<3>) -> ([u32; 2], u32) {
        let mut items = [1, 2];
        apart(&mut items, i.0 as usize);
        // SAFETY: there are two items.
        (items, unsafe { unchecked(&items, 1) })
    }

    fn a_helper_changes_its_own_copy(x: Below<2>) -> (u32, u32, [u32; 2]) {
        let (x, items) = (x.0 as u32, [7, 8]);
        (change(x, items), x, items)
    }

    fn methods_can_be_called_by_path(a: i32, b: f32) -> (i32, f32, u32, i32, half::f16) {
        type Real = f32;
        (i32::abs(a / 2), Real::max(b, 1.0), <u32>::from(true), Ord::min(a, <i32 as Default>::default()), half::f16::from_f32(b))
    }

    fn inline_ptx_has_a_twin_for_the_cpu(x: u32, y: f32) -> (u32, f32, u32) {
        let items = [x, 5];
        // SAFETY: the first two touch only registers, and the last reads its own reference.
        unsafe {
            let reversed = ptx!("prmt.b32 {out}, {x}, 0, 0x0123;", x = x, else x.swap_bytes());
            let sum = ptx!("{{ .reg .f32 t; add.rn.f32 t, {a}, {b};\n mov.f32 {out}, t; }}", a = y, b = 1.5f32, else a + b);
            ptx!("membar.cta;", else ());
            (reversed, sum, ptx!("ld.u32 {out}, [{from}];", from = &items[0], else *from))
        }
    }

    fn inline_ptx_takes_constants_arrays_and_tuples(x: u64, y: u32) -> ([u32; 2], u64, (u32, [u16; 2]), u32, half::f16) {
        const TABLE: u32 = 0xF0 & 0xCC ^ 0xAA;
        // SAFETY: they touch only registers.
        unsafe {
            let halves = ptx!("mov.b64 {out}, {x};", x = x, else [x as u32, (x >> 32) as u32]);
            let joined = ptx!("mov.b64 {out}, {v};", v = (y, halves[0]), else u64::from(v.0) | u64::from(v.1) << 32);
            let nested = ptx!(
                "{{ .reg .b32 t; mov.b32 t, {v.1.0}; not.b32 {out.0}, {v.0}; mov.b32 {out.1}, t; }}",
                v = (y, halves),
                else (!v.0, [v.1[0] as u16, (v.1[0] >> 16) as u16])
            );
            let mixed = ptx!("lop3.b32 {out}, {v.0}, {v.1}, {y}, {table};", v = halves, y = y, table = const { TABLE }, else v[0] & v[1] ^ y);
            (halves, joined, nested, mixed, ptx!("neg.f16 {out}, {h};", h = half::f16::from_f32((y % 9) as f32 + 1.0), else -h))
        }
    }
}

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[test]
fn indirect_recursion_is_refused_with_its_cycle() {
    #[kernel]
    fn parity(n: u32) {
        assert!(is_even(n));
    }
    let error = parity(4).launch(&Device::auto().unwrap(), 1).unwrap_err().to_string();
    assert!(error.starts_with("tests/language/calls.rs:"), "{error}");
    assert!(error.contains("`is_even` calls `is_odd` calls `is_even`"), "{error}");
}

#[test]
fn a_host_function_with_a_name_of_stds_is_not_taken_for_it() {
    fn max(a: u32, b: u32) -> u32 {
        a + b
    }
    #[kernel]
    fn larger(n: u32) {
        assert!(max(n, 1) > n);
    }
    let error = larger(4).launch(&Device::auto().unwrap(), 1).unwrap_err().to_string();
    assert!(error.contains("::max` is not a #[device] function"), "{error}");
}

#[test]
fn a_kernel_can_come_from_another_crate() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let mut items = dev.upload(&[1, 2, 3])?;
    warpsmith_suite::hash_each(&mut items).launch(&dev, Grid::each())?;
    assert_eq!(items.to_vec()?, [1, 2, 3].map(warpsmith_suite::hash));
    Ok(())
}

#[test]
fn a_host_function_that_hides_a_device_one_is_not_taken_for_it() {
    fn is_even(_: u32) -> bool {
        true
    }
    #[kernel]
    fn parity(n: u32) {
        assert!(is_even(n));
    }
    let error = parity(3).launch(&Device::auto().unwrap(), 1).unwrap_err().to_string();
    assert!(error.contains("::is_even` is not a #[device] function"), "{error}");
}
