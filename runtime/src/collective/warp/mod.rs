//! Reductions, scans, searches and sorts over the lanes of a warp.

mod present;
mod scan;
mod search;
mod sort;

pub use super::network::SortingNetwork;
pub use scan::*;
pub use search::*;
pub use sort::*;
