//! Finds a device trait from the bound on std's trait alone, for generic host code.
//!
//! No bound on `PartialEq` can imply one on its device trait. So each type of data has a table of the device
//! traits that it has, and a kernel that generic code may launch is described for a stand-in, which has
//! them all and looks each up in that table.

pub mod probe;
mod stand_in;

pub use stand_in::{Assumed, Late};
