//! A type's device versions of std's traits, for code that knows only std's.

use super::function::Callee;

/// The methods of one trait, in the order of its device trait. There are none if the type lacks it.
pub type Methods = &'static [Option<Callee>];

macro_rules! operators {
    ($($name:ident)*) => {
        /// Each operator has `Self` on both sides, and as its result.
        pub struct Operators {
            $(pub $name: Methods,)*
        }

        impl Operators {
            const NONE: Self = Self { $($name: &[]),* };
        }
    };
}
operators! {
    clone default partial_eq partial_ord ord neg not add sub mul div rem bitand bitor bitxor shl shr
    add_assign sub_assign mul_assign div_assign rem_assign bitand_assign bitor_assign bitxor_assign
    shl_assign shr_assign
}

pub trait Operated {
    const OPERATORS: &'static Operators = &Operators::NONE;
}

/// The table of a type that is no data.
pub struct Unoperated;

impl Operated for Unoperated {}
