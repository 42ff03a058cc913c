//! Twins of the constructors of std's owning types, which exist to be refused in our own words,
//! whatever alias or rename they are called by.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use crate::code::holes::{Call, dead};

/// Stands in for a descriptor, and is none.
pub struct Allocation;

pub trait Collection: Sized {
    fn __dev_new() -> Call<Self, Allocation> {
        dead()
    }

    fn __dev_with_capacity(_: usize) -> Call<Self, Allocation> {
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
    fn __dev_new(_: T) -> Call<Self, Allocation> {
        dead()
    }
}
impl<T> Pointer<T> for Box<T> {}
impl<T> Pointer<T> for Rc<T> {}
impl<T> Pointer<T> for Arc<T> {}
