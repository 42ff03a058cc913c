//! Twins that exist to be refused in our own words, whatever alias or rename they are called by.
//! rustc words a missing twin itself when the receiver's type is not fully inferred yet, as is usual
//! for these.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::std::iter::Iterating;
use crate::code::Supports;
use crate::code::holes::{Call, Shared, dead};

/// Stands in for a descriptor, and is none.
pub struct Allocation;

pub trait Collection: Sized {
    fn __d_new() -> Call<Self, Allocation> {
        dead()
    }

    fn __d_with_capacity(_: usize) -> Call<Self, Allocation> {
        dead()
    }
}
impl Collection for String {}
impl<T> Collection for Vec<T> {}
impl<T> Collection for VecDeque<T> {}
impl<T> Collection for BinaryHeap<T> {}
impl<T> Collection for BTreeSet<T> {}
impl<T> Collection for HashSet<T> {}
impl<K, V> Collection for BTreeMap<K, V> {}
impl<K, V> Collection for HashMap<K, V> {}

pub trait Pointer<T>: Sized {
    fn __d_new(_: T) -> Call<Self, Allocation> {
        dead()
    }
}
impl<T> Pointer<T> for Box<T> {}
impl<T> Pointer<T> for Rc<T> {}
impl<T> Pointer<T> for Arc<T> {}

#[diagnostic::on_unimplemented(
    message = "this method has no device version",
    label = "only the host can call this",
    note = "write a loop over numbers or a slice; docs/methods.md lists the methods that a kernel can call"
)]
pub trait Translated {
    type Result;
}

macro_rules! untranslated {
    ($($twin:ident($($argument:ident),*))*) => {$(
        fn $twin<$($argument),*>(self $(, _: $argument)*) -> <Self as Translated>::Result
        where
            Self: Translated,
        {
            dead()
        }
    )*};
}

pub trait OtherIteratorMethods: Sized {
    fn __d_collect<B>(self) -> Call<B, Allocation, Shared, Self> {
        dead()
    }

    untranslated! {
        __d_partition(F) __d_size_hint() __d_try_rfold(B, F) __d_unzip()
    }
}
impl<I: Supports<Iterating>> OtherIteratorMethods for I {}

/// The methods of `str` that share their names with twins of other types.
pub trait TextMethods: Sized {
    untranslated! {
        __d_eq_ignore_ascii_case(T) __d_find(P) __d_is_ascii() __d_len() __d_rfind(P)
        __d_to_ascii_lowercase() __d_to_ascii_uppercase()
    }
}
impl TextMethods for &str {}
