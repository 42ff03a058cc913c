//! Sample sort of 32- and 64-bit keys, from the most significant end.
//!
//! A *segment* is a range of items too long for one block to sort. A *level* splits every segment
//! into at most 256 buckets, moving the items between the keys' memory and a spare copy:
//!
//! 1. [`choose`] sorts a sample of the segment, picks its bucket function and cuts it into *tiles*.
//! 2. [`count`] counts each tile's items by bucket.
//! 3. [`place`] gives each bucket its range, and files it as a segment or, if it is short, a *leaf*.
//! 4. A *scatter* moves each tile's items to their buckets.
//!
//! Then a *finish* sorts each leaf in one block. [`keys`] and [`pairs`] each have their own scatter
//! and finish. The work [`lists`] stay on the device and the launches depend only on the lengths, so
//! the host never waits, and no block waits for another. The sample decides the speed, never the
//! result.

mod bins;
mod block_sort;
mod choose;
mod count;
mod hand;
pub mod keys;
mod line;
mod lists;
pub mod pairs;
mod place;
mod plan;
mod runs;
mod splitter;
#[cfg(test)]
mod tests;
mod windows;
mod write;
