//! The macros of `warpsmith`.
