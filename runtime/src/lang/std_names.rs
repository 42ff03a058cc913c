//! The items of std that the macros know by name. Imported by a glob, each is ambiguous with any
//! other item of its name, so rustc confirms that the name means std's.
//!
//! A trait and its derive share a name, and a user may replace either alone. Each module here keeps
//! one of the two, by hiding the other behind a private item.
#![allow(dead_code, hidden_glob_reexports, unused_imports, unused_macros)]

mod both {
    pub use std::clone::Clone;
    pub use std::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use std::default::Default;
    pub use std::marker::Copy;
}

pub mod traits {
    pub use std::convert::{From, Into, TryFrom, TryInto};
    pub use std::iter::{
        DoubleEndedIterator, ExactSizeIterator, FusedIterator, IntoIterator, Iterator, Product, Sum,
    };
    pub use std::ops::*;

    pub use super::both::*;

    macro_rules! nothing {
        () => {};
    }
    use {nothing as Ord, nothing as PartialEq, nothing as PartialOrd};
    use {nothing as Clone, nothing as Copy, nothing as Default, nothing as Eq};
}

pub mod derives {
    pub use super::both::*;

    enum Nothing {}
    use {Nothing as Ord, Nothing as PartialEq, Nothing as PartialOrd};
    use {Nothing as Clone, Nothing as Copy, Nothing as Default, Nothing as Eq};
}
