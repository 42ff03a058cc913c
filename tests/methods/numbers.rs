//! Turns the library's tables of numeric methods into probes, and probes what every number has.

use half::{bf16, f16};
use warpsmith::prelude::*;

use crate::observe::Observe;
use crate::probe::Case;

/// The arguments, under the names that the tables give them.
#[device]
impl<T: Num> Case<T> {
    pub fn value(&self) -> T {
        self.value
    }
    pub fn rhs(&self) -> T {
        self.rhs
    }
    pub fn addend(&self) -> T {
        self.addend
    }
    pub fn signed<U: Num>(&self) -> U {
        self.rhs.cast()
    }
    pub fn unsigned<U: Num>(&self) -> U {
        self.rhs.cast()
    }
    pub fn n(&self) -> u32 {
        self.n
    }
    pub fn exponent(&self) -> i32 {
        self.n as i32
    }
    pub fn carry(&self) -> bool {
        self.n != 0
    }
    pub fn bytes(&self) -> T::Bytes {
        self.value.to_le_bytes()
    }
}

#[device]
impl<T: Float> Case<T> {
    pub fn bits(&self) -> T::Bits {
        self.value.to_bits()
    }
}

/// A probe of a table's rows: through a bound, or on a named type.
macro_rules! table_probe {
    (
        { $Probe:ident<$T:ident: $Bound:ident> $(, $Part:ident)* }
        methods $methods:tt functions $functions:tt concrete $concrete:tt
    ) => {
        table_probe!(
            @ { $Probe[$T: $Bound + Observe] for $T where [$($T::$Part: Observe),*], }
            $T $methods {} $functions
        );
    };
    (
        { $Probe:ident for $T:ident }
        methods $methods:tt functions $functions:tt concrete $concrete:tt
    ) => {
        table_probe!(@ { $Probe[] for $T, } $T $methods $concrete $functions);
    };
    (
        @ { $($header:tt)* } $T:ident
        { $(fn $method:ident(self $(, $arg:ident: $_A:ty)*) -> $_M:ty = $_m:literal;)* }
        { $(fn $concrete:ident(self $(, $other:ident: $_O:ty)*) -> $_C:ty = $_c:literal;)* }
        { $(fn $function:ident($input:ident: $_I:ty) -> $_F:ty = $_f:literal;)* }
    ) => {
        probe! {
            $($header)* |case| { let x = case.value; }
            $(x.$method($(case.$arg()),*);)*
            $(x.$concrete($(case.$other()),*);)*
            $($T::$function(case.$input());)*
        }
    };
}
pub(crate) use table_probe;

warpsmith::__number_table!(T, table_probe! { Bytes<T: Num>, Bytes });

probe! {
    Shared[T: Num + Observe] for T, |case| { let x = case.value; }
    x.abs();
    x.min(case.rhs());
    x.max(case.rhs());
    x.clamp(case.rhs(), case.addend());
    (T::ZERO, T::ONE);
    (T::MIN, T::MAX);
    T::BITS;
    (x.cast::<i8>(), x.cast::<u16>());
    (x.cast::<i32>(), x.cast::<u64>());
    (x.cast::<i128>(), x.cast::<u128>());
    (x.cast::<f32>(), x.cast::<f64>());
    (x.cast::<f16>(), x.cast::<bf16>());
    (T::cast_from(300), T::cast_from(-1.5));
    [x, case.rhs(), case.addend()].iter().sum::<T>();
    [x, case.rhs(), case.addend()].into_iter().product::<T>();
    [x][..0].iter().sum::<T>();
}

/// What every `Num` has.
pub type Numbers = (Bytes, Shared);
