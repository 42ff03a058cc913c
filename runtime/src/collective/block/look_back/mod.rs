//! Decoupled look-back: how a block learns the prefix of its tile while the earlier blocks still run.
//!
//! D. Merrill and M. Garland, "Single-pass parallel prefix scan with decoupled look-back", 2016.
//! Each block publishes its tile's *aggregate* in the *tile status*, and combines what the earlier
//! tiles have published. A flag and its value share one atomic word, so no fence is needed.
//!
//! CUDA may start blocks in any order. So they take their tiles by ticket, and none waits for a tile
//! that has no block yet.
//!
//! The paper's look-back groups the aggregates by which blocks were faster. That suits [`counts`].
//! Floats need the fixed grouping of a [`tree`], which reads too much to do for each of many counts.

mod counts;
mod status;
mod tree;

pub use counts::CountLookBack;
pub use status::{TileStatus, TileStatusArgs};
pub use tree::LookBack;
