//! The types and copies that the algorithms share.

pub mod axis;
pub mod bucket_ids;
pub mod codec;
pub mod columns;
pub mod digits;
pub mod exchange;
pub mod fill;
pub mod guard;
pub mod job;
pub mod moves;
pub mod pairs;
pub mod scratch;
pub mod segments;
pub mod stable_scatter;
pub mod striped;
