//! A *segment* is a range of elements that is sorted by itself: a whole slice, a row, or the
//! range between two offsets.

use crate::prelude::*;

/// Segments that follow one another and cover a slice.
#[derive(Clone, Copy)]
pub enum Segments<'a> {
    Equal {
        len: usize,
        count: usize,
    },
    /// The host knows only that they have `len` elements in all.
    Ragged {
        offsets: &'a Slice<usize>,
        len: usize,
    },
}

impl<'a> Segments<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Equal { count, .. } => count,
            Self::Ragged { offsets, .. } => offsets.len() - 1,
        }
    }

    pub fn are_ragged(self) -> bool {
        matches!(self, Self::Ragged { .. })
    }

    /// The most elements that one can have.
    pub fn longest(self) -> usize {
        match self {
            Self::Equal { len, .. } | Self::Ragged { len, .. } => len,
        }
    }

    pub fn total_len(self) -> usize {
        match self {
            Self::Equal { len, count } => len * count,
            Self::Ragged { len, .. } => len,
        }
    }

    /// Whether a `u32` can number the elements of any segment.
    pub fn have_narrow_positions(self) -> bool {
        self.longest() <= 1 << 32
    }

    /// The segments as a kernel's argument.
    pub fn map(self) -> SegmentMapArgs<'a> {
        let offsets = match self {
            Self::Equal { .. } => None,
            Self::Ragged { offsets, .. } => Some(offsets),
        };
        SegmentMapArgs { offsets, longest: self.longest(), count: self.count() }
    }
}

/// [`Segments`] within a kernel. Without offsets, every segment is as long as the longest.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct SegmentMap<'a> {
    pub offsets: Option<&'a [usize]>,
    pub longest: usize,
    pub count: usize,
}

#[device]
impl SegmentMap<'_> {
    /// Where a segment starts. The one after the last starts at the end.
    pub fn start(self, segment: usize) -> usize {
        match self.offsets {
            Some(offsets) => offsets[segment],
            None => segment * self.longest,
        }
    }

    /// Where the segment starts that holds element `i`.
    pub fn start_around(self, i: usize) -> usize {
        match self.offsets {
            Some(offsets) => offsets[offsets.partition_point(|&start| start <= i) - 1],
            None if i < self.longest => 0,
            None => i - i % self.longest,
        }
    }
}
