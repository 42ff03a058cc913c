//! Sorting networks: fixed sequences of compare-exchanges, whose time does not depend on the items.
//!
//! K. E. Batcher, "Sorting networks and their applications", 1968, has both of those used here.
//! The bitonic merges start by comparing each item with its mirror image in the other run, so every
//! compare-exchange puts the lesser item first. Missing items at the end then act as greatest items
//! that never move, and any number of items can be sorted.

pub mod bitonic;
mod registers;

pub(crate) use bitonic::{ThreadGroup, sort_group};
pub use registers::SortingNetwork;
