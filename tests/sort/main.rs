//! `sort()` against the standard library's sort, the block collectives, and the examples.

mod checked;
mod collectives;
mod comparators;
mod device_wide;
#[path = "../../runtime/benches/sort/distributions.rs"]
mod distributions;
mod examples;
mod keys;
mod large;
mod manners;
mod oracle;
mod own_types;
