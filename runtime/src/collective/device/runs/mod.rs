//! Operations on runs of equal keys, and on segments.
//!
//! The first element of a run is its *head*. Each kernel flags the [`heads`] of its tile. With values, it then
//! makes a segmented scan (G. Blelloch, "Prefix sums and their applications", 1990), whose operator starts
//! afresh at each head.

mod by_key;
mod heads;
mod methods;
mod segments;
mod totals;
mod unique;
