//! A table is a list of expressions, its rows, which the host and a kernel both evaluate for each case.

use std::fmt::Debug;

use warpsmith::glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3,
    UVec4, Vec2, Vec3, Vec3A, Vec4,
};
use warpsmith::num_complex::Complex;
use warpsmith::prelude::*;

/// The numbers in the results of a case, each with its row.
#[derive(DeviceType)]
pub struct Log<'a> {
    entries: &'a mut [(u32, f64)],
    len: usize,
    row: u32,
}

const MOST_ENTRIES: usize = 1024;

#[device]
#[inline(never)]
fn push(log: &mut Log, number: f64) {
    log.entries[log.len] = (log.row, number);
    log.len += 1;
}

#[device]
pub fn row<T: Record>(log: &mut Log, result: T) {
    log.row += 1;
    result.record(log);
}

#[device]
pub trait Record {
    fn record(self, log: &mut Log);
}

macro_rules! record {
    (@one [$($generics:tt)*] $T:ty, $x:pat_param, [$($part:expr),*]) => {
        #[device]
        impl<$($generics)*> Record for $T {
            fn record(self, log: &mut Log) {
                let $x = self;
                $(Record::record($part, log);)*
            }
        }
    };
    ($names:tt: $($T:ty),*) => { $(record!(@fields $names $T);)* };
    (@fields ($($field:ident)*) $T:ty) => { record!(@one [] $T, v, [$(v.$field),*]); };
}
record!((x y): Vec2, IVec2, UVec2, BVec2);
record!((x y z): Vec3, Vec3A, IVec3, UVec3, BVec3);
record!((x y z w): Vec4, IVec4, UVec4, BVec4, Quat);
record!((x_axis y_axis z_axis): Mat3);
record!((x_axis y_axis z_axis w_axis): Mat4);
record!(@one [] f32, x, [x as f64]);
record!(@one [] i32, x, [x as f64]);
record!(@one [] u32, x, [x as f64]);
record!(@one [] usize, x, [x as f64]);
record!(@one [] bool, x, [x as u32]);
record!(@one [] BVec3A, mask, [mask.bitmask()]);
record!(@one [] BVec4A, mask, [mask.bitmask()]);
record!(@one [T: Record + Copy] Complex<T>, z, [z.re, z.im]);
record!(@one [A: Record, B: Record] (A, B), (a, b), [a, b]);
record!(@one [A: Record, B: Record, C: Record] (A, B, C), (a, b, c), [a, b, c]);
record!(@one [A: Record, B: Record, C: Record, D: Record] (A, B, C, D), (a, b, c, d), [a, b, c, d]);

#[device]
impl Record for f64 {
    fn record(self, log: &mut Log) {
        push(log, self);
    }
}

#[device]
impl<T: Record> Record for Option<T> {
    fn record(self, log: &mut Log) {
        self.is_some().record(log);
        if let Some(value) = self {
            value.record(log);
        }
    }
}

#[device]
impl<T: Record, const N: usize> Record for [T; N] {
    fn record(self, log: &mut Log) {
        for item in self {
            item.record(log);
        }
    }
}

#[device]
pub trait Table<Case> {
    const ROWS: &'static [&'static str];

    fn evaluate(case: Case, log: &mut Log);
}

/// Makes a `Table`, or one for each of several types of case.
macro_rules! table {
    ($Table:ident for $($Case:ty),*; $rows:tt) => {
        #[derive(warpsmith::DeviceType)]
        struct $Table;
        $(table!(@impl $Table $Case, $rows);)*
    };
    (@impl $Table:ident $Case:ty, { |$case:pat_param| $($row:expr;)* }) => {
        #[warpsmith::device]
        impl $crate::table::Table<$Case> for $Table {
            const ROWS: &'static [&'static str] = &[$(stringify!($row)),*];

            #[allow(clippy::op_ref, clippy::clone_on_copy)]
            fn evaluate($case: $Case, log: &mut $crate::table::Log) {
                $($crate::table::row(log, $row);)*
            }
        }
    };
}

#[kernel]
fn evaluate<Case: DeviceData, T: Table<Case>>(cases: &[Case], entries: &mut [(u32, f64)]) {
    let i = thread::global_id();
    if let Some(&case) = cases.get(i) {
        let entries = &mut entries[i * MOST_ENTRIES..][..MOST_ENTRIES];
        T::evaluate(case, &mut Log { entries, len: 0, row: 0 });
    }
}

/// Each number must have the host's bits, or be a NaN if that is.
pub fn check_exact<T: Table<Case> + DeviceType, Case: DeviceData + Debug>(
    table: T,
    cases: &[Case],
) {
    check(table, cases, |host, kernel, _| host.to_bits() == kernel.to_bits());
}

/// Each number must be within `error` of the host's, relative to one or to its row's largest if that is more.
pub fn check_near<T: Table<Case> + DeviceType, Case: DeviceData + Debug>(
    table: T,
    cases: &[Case],
    error: f64,
) {
    check(table, cases, |host, kernel, scale| {
        host == kernel || (host - kernel).abs() <= error * scale
    });
}

fn check<T: Table<Case> + DeviceType, Case: DeviceData + Debug>(
    _: T,
    cases: &[Case],
    agree: impl Fn(f64, f64, f64) -> bool,
) {
    let dev = crate::device();
    let mut found = dev.zeros(cases.len() * MOST_ENTRIES).unwrap();
    evaluate::<Case, T>(&dev.upload(cases).unwrap(), &mut found).launch(&dev, cases.len()).unwrap();
    for (&case, found) in cases.iter().zip(found.to_vec().unwrap().chunks(MOST_ENTRIES)) {
        let mut expected = [(0, 0.0); MOST_ENTRIES];
        T::evaluate(case, &mut Log { entries: &mut expected, len: 0, row: 0 });
        let [expected, found] = [&expected[..], found].map(|log| log.chunk_by(|a, b| a.0 == b.0));
        for ((expected, found), text) in expected.zip(found).zip(T::ROWS) {
            let [expected, found] =
                [expected, found].map(|row| Vec::from_iter(row.iter().map(|entry| entry.1)));
            let finite = expected.iter().filter(|x| x.is_finite());
            let scale = finite.fold(1.0, |scale, x| x.abs().max(scale));
            let are_alike =
                |(&a, &b): (&f64, &f64)| (a.is_nan() && b.is_nan()) || agree(a, b, scale);
            assert!(
                expected.len() == found.len() && expected.iter().zip(&found).all(are_alike),
                "`{text}` of {case:?} is {expected:?} on the host, but {found:?} in a kernel"
            );
        }
    }
}

/// Cases made of numbers in `-3..3`.
pub fn moderate<Case>(make: impl Fn(&mut dyn FnMut() -> f32) -> Case) -> Vec<Case> {
    let mut rng = Philox::new(1, 0);
    (0..200).map(|_| make(&mut || rng.range(-3.0..3.0))).collect()
}

/// Those, and cases in which numbers are often equal, halfway between integers, or not finite.
pub fn with_edges<Case>(make: impl Fn(&mut dyn FnMut() -> f32) -> Case) -> Vec<Case> {
    const EDGES: [f32; 12] =
        [0.0, 1.0, 0.5, 0.25, 1.5, 2.5, 2.0, 1e-40, 8_388_609.0, 1e30, f32::INFINITY, f32::NAN];
    let (mut rng, mut cases) = (Philox::new(2, 0), moderate(&make));
    for choices in (1..=EDGES.len()).flat_map(|choices| [choices; 50]) {
        cases.push(make(&mut || EDGES[rng.range(0..choices)].copysign(rng.range(-1.0..1.0))));
    }
    cases
}

/// Checks operations that have glam's bits where it uses SSE2 without fused multiplications.
pub fn check_like_sse2<T: Table<Case> + DeviceType, Case: DeviceData + Debug>(
    table: T,
    make: impl Fn(&mut dyn FnMut() -> f32) -> Case,
) {
    match Vec4::USES_SSE2 && !cfg!(target_feature = "fma") {
        true => check_exact(table, &with_edges(make)),
        false => check_near(table, &moderate(make), 1e-3),
    }
}
