//! Device-wide sorts and selection.
//!
//! A call enters through [`api`], which checks it and makes a job of it. [`dispatch`] picks the
//! algorithm for that job. [`common`] has the types that they all share, and each other module is
//! an algorithm.

#![allow(
    clippy::needless_range_loop,
    clippy::manual_memcpy,
    reason = "counted loops unroll into registers"
)]

pub mod api;
mod block_radix_sort;
pub mod common;
mod counting;
pub mod dispatch;
mod external;
mod merge;
mod quick;
mod radix;
mod rank_sort;
mod register_sort;
mod sample;
pub mod splitters;
mod top_k;
mod two_way_merge;
mod warp_sort;
