//! Operations on whole slices: reductions, scans and filters, and what comes before and after a sort.
//!
//! Each block takes one [`tile`] of the slice. A reduction then repeats itself on the tiles'
//! aggregates. The others read the slice only once: a block gets the prefix of its tile from a
//! decoupled [`LookBack`](super::block::LookBack).

mod blocked;
mod filter;
mod mapped;
mod methods;
pub mod operands;
mod reduce;
mod scan;
mod tile;
mod tuning;

pub use mapped::Mapped;

#[cfg(feature = "sort")]
pub mod indexed;
#[cfg(feature = "sort")]
mod runs;
