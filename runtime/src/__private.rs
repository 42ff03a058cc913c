//! What the macros' output names. It may change in any release.

pub use std::convert::identity;

pub use warpsmith_macros::{
    answer_cfg, device_impl, expanded_from, expect_version, find_hiders, host_impl, store_answers,
    translate_expanded,
};

pub use crate::code::holes::*;
pub use crate::code::{
    Admits, AnyBits, ByValue, Callee, Carrier, Certainly, Crosses, DeviceData, DeviceType,
    Diverges, Effect, Feature, Field, Fill, Form, Function, Gives, Identity, InParts, IsZero, Kind,
    Location, Never, Passing, Pointee, Reader, Receiver, Repr, Shape, Supports, Type, Variant,
    Writer, Zeroable, includes_zero,
};
pub use crate::code::{hiders, iterable, receivers};
pub use inventory;

pub use crate::host::launch::arguments::passing;
pub use crate::host::launch::called;
pub use crate::host::launch::captures::{Capture, closure_types, in_kernel};
pub use crate::host::launch::closure::{Closure, Retyped, closure_of, push_closure};
pub use crate::host::launch::shaped::IntoView;
pub use crate::host::launch::spawn::KernelPath;
pub use crate::host::{ArgumentList, HostArguments};
pub use crate::lang::foreign::functions as foreign_functions;
pub use crate::lang::ops::late::{Late, probe};
pub use crate::lang::ops::{by_path, operands};
pub use crate::lang::std::iter::{Iterating, functions as iter, opaque};
pub use crate::lang::std::{CATALOGUE, functions};
pub use crate::lang::std_names;
#[cfg(feature = "sort")]
pub use crate::sort::api::{
    compound::{VariantKey, rank_of},
    key::NormalisedKey,
};
pub use crate::sort_path::{
    Choice as SortChoice, Derived as DerivedPath, HasPath, Join as SortJoin, Path as SortPath,
    Probe as SortProbe, Unprobed,
};
pub use crate::{
    __if_sorting as if_sorting, __operators_of as operators_of, __twins_of as twins_of,
};

pub mod ops {
    pub use crate::lang::ops::*;
    pub use crate::lang::std::iter::traits::*;
}

pub mod spawn {
    pub use crate::host::launch::spawn::{child, kernel_only, slot, to_grid};
}

pub mod fill {
    pub use crate::code::fills::*;
    pub use crate::host::launch::arguments::parameter;
    pub use crate::host::launch::closure::closure;
    pub use crate::host::launch::spawn::fill as child;
    pub use crate::lang::ops::fills::*;
    pub use crate::lang::statements::{counter, register};
    pub use crate::lang::std::iter::fills::*;
}

pub mod methods {
    pub use crate::code::receivers::OpaqueSearch as _;
    #[cfg(any(feature = "glam", feature = "num-complex"))]
    pub use crate::lang::foreign::methods::*;
    pub use crate::lang::ops::by_path::methods::*;
    pub use crate::lang::refused::{
        Collection as _, OtherIteratorMethods as _, Pointer as _, TextMethods as _,
    };
    pub use crate::lang::std::methods::*;
}

/// The macros that a kernel knows by name, to check that the name means them.
pub mod macros {
    pub use std::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
        panic, print, println, todo, unimplemented, unreachable,
    };

    pub use crate::ptx;
}

/// Gives a generated module the name by which the code around it reaches this crate.
#[doc(hidden)]
#[macro_export]
macro_rules! __module_with_runtime {
    ($(#[$attribute:meta])* mod $name:ident { $($contents:tt)* }) => {
        $(#[$attribute])*
        mod $name {
            use $crate as warpsmith;
            $($contents)*
        }
    };
}

/// Has a trait's macro write the twins of an `impl`. To rustdoc, traits have no macros.
#[doc(hidden)]
#[macro_export]
macro_rules! __twins_of {
    ([$($path:tt)*] $twins:tt) => {
        #[cfg(not(doc))]
        $($path)*!($twins);
        #[cfg(doc)]
        $crate::__twins_of!($twins);
    };
    ({ $($twins:tt)* }) => { $($twins)* };
}
