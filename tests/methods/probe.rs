//! A probe is a list of expressions, its rows, any of which can be evaluated by number.

use warpsmith::prelude::*;

use crate::observe::Observed;

/// A row's number and its operands.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Case<T> {
    pub row: u32,
    pub value: T,
    pub rhs: T,
    pub addend: T,
    pub n: u32,
}

#[device]
pub trait Probe<T> {
    const LEN: u32;

    fn evaluate(row: u32, case: Case<T>) -> Observed;
}

/// The source text of a probe's rows.
pub trait Rows: DeviceType {
    fn rows() -> Vec<&'static str>;
}

#[device]
pub fn is_next(row: &mut u32) -> bool {
    *row = row.wrapping_sub(1);
    *row == u32::MAX
}

macro_rules! probe {
    (
        $Probe:ident[$($generics:tt)*] for $T:ty $(where [$($bounds:tt)*])?,
        |$case:ident| { $($setup:tt)* }
        $($row:expr;)*
    ) => {
        #[derive(warpsmith::DeviceType)]
        pub struct $Probe;

        impl $crate::probe::Rows for $Probe {
            fn rows() -> Vec<&'static str> {
                vec![$(stringify!($row)),*]
            }
        }

        #[warpsmith::device]
        impl<$($generics)*> $crate::probe::Probe<$T> for $Probe $(where $($bounds)*)? {
            const LEN: u32 = [$(stringify!($row)),*].len() as u32;

            fn evaluate(mut row: u32, $case: $crate::probe::Case<$T>) -> $crate::observe::Observed {
                $($setup)*
                $(if $crate::probe::is_next(&mut row) {
                    return $crate::observe::observe($row);
                })*
                unreachable!()
            }
        }
    };
}

/// A pair of probes has the rows of both, so that they share a kernel.
#[device]
impl<T, A: Probe<T>, B: Probe<T>> Probe<T> for (A, B) {
    const LEN: u32 = A::LEN + B::LEN;

    fn evaluate(row: u32, case: Case<T>) -> Observed {
        if row < A::LEN { A::evaluate(row, case) } else { B::evaluate(row - A::LEN, case) }
    }
}

impl<A: Rows, B: Rows> Rows for (A, B) {
    fn rows() -> Vec<&'static str> {
        [A::rows(), B::rows()].concat()
    }
}
