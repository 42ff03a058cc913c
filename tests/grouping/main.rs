//! What comes before and after a sort, against plain loops.

mod indices;
mod merges;
mod pipelines;
mod refusals;
mod runs;
mod support;
