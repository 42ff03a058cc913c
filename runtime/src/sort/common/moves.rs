//! Copies that rearrange elements of any type.

use super::job::Values;
use super::segments::{SegmentMap, Segments};
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// Threads in a block that rearranges elements.
pub const MOVING_BLOCK: usize = 256;
/// Elements that each of those threads moves.
const MOVED_PER_THREAD: usize = 4;

/// Sets each `to[i]` to `element(i)`.
pub fn tabulate<T: DeviceData>(
    to: &mut Slice<T>,
    element: impl DeviceFn<fn(usize) -> T>,
) -> Result<()> {
    let (dev, grid) = (to.device().clone(), moving_grid(to.len()));
    tabulate_elements(element, to).launch(&dev, grid)
}

/// Sets each value to its position in its segment.
pub fn number(values: &mut Values, segments: Segments) -> Result<()> {
    fn fill<I: UnsignedInt>(positions: &mut Slice<I>, segments: Segments) -> Result<()> {
        let (dev, grid) = (positions.device().clone(), moving_grid(positions.len()));
        number_elements(segments.map(), positions).launch(&dev, grid)
    }
    match values {
        Values::Narrow(positions) => fill(positions, segments),
        Values::Wide(positions) => fill(positions, segments),
    }
}

/// A buffer for the position of each element in its segment.
pub enum Permutation {
    Narrow(Buffer<u32>),
    Wide(Buffer<u64>),
}

impl Permutation {
    pub fn new(dev: &Device, segments: Segments) -> Result<Self> {
        let len = segments.total_len();
        Ok(if segments.have_narrow_positions() {
            Self::Narrow(dev.uninit(len)?)
        } else {
            Self::Wide(dev.uninit(len)?)
        })
    }

    pub fn values(&mut self) -> Values<'_> {
        match self {
            Self::Narrow(positions) => Values::Narrow(positions),
            Self::Wide(positions) => Values::Wide(positions),
        }
    }
}

/// Where each element of a gather comes from: its position in its segment. One kernel serves
/// positions of both widths.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct Origins<'a> {
    narrow: Option<&'a [u32]>,
    wide: Option<&'a [u64]>,
    segments: SegmentMap<'a>,
}

impl<'a> OriginsArgs<'a> {
    /// Without positions, the elements keep their places.
    pub fn new(positions: Option<&'a Values>, segments: Segments<'a>) -> Self {
        let (narrow, wide) = match positions {
            None => (None, None),
            Some(Values::Narrow(positions)) => (Some(&**positions), None),
            Some(Values::Wide(positions)) => (None, Some(&**positions)),
        };
        Self { narrow, wide, segments: segments.map() }
    }
}

#[device]
impl Origins<'_> {
    pub fn of(self, i: usize) -> usize {
        match (self.narrow, self.wide) {
            (Some(positions), _) => self.segments.start_around(i) + positions[i] as usize,
            (_, Some(positions)) => self.segments.start_around(i) + positions[i] as usize,
            (None, None) => i,
        }
    }
}

/// Transposes each of the matrices that `from` is made of.
pub fn transpose<T: DeviceData>(
    from: &Slice<T>,
    (rows, columns): (usize, usize),
    to: &mut Slice<T>,
) -> Result<()> {
    transpose_matrices(from, rows, columns, to).launch(from.device(), moving_grid(from.len()))
}

/// The grid for [`move_elements`] to write `len` elements.
pub fn moving_grid(len: usize) -> Grid {
    Grid::new(len.div_ceil(MOVING_BLOCK * MOVED_PER_THREAD), MOVING_BLOCK)
}

#[kernel(threads = MOVING_BLOCK)]
fn tabulate_elements<T: DeviceData>(element: impl Fn(usize) -> T, to: &mut [T]) {
    move_elements(to, |i| (i, element(i)));
}

#[kernel(threads = MOVING_BLOCK)]
fn number_elements<I: UnsignedInt>(segments: SegmentMap<'_>, positions: &mut [I]) {
    move_elements(positions, |i| (i, I::cast_from(i - segments.start_around(i))));
}

/// Writes the result in strips as wide as a warp, so that the stores coalesce and the rest of the
/// block uses the cache lines that a warp reads.
#[kernel(threads = MOVING_BLOCK)]
fn transpose_matrices<T: DeviceData>(from: &[T], rows: usize, columns: usize, to: &mut [T]) {
    const STRIP: usize = warp::SIZE as usize;
    move_elements(to, |i| {
        let in_matrix = if i < rows * columns { i } else { i % (rows * columns) };
        let first_row = in_matrix / (STRIP * columns) * STRIP;
        let in_strip = in_matrix - first_row * columns;
        let width = STRIP.min(rows - first_row);
        let column = if width == STRIP { in_strip / STRIP } else { in_strip / width };
        let (matrix, row) = (i - in_matrix, first_row + in_strip - column * width);
        (matrix + column * rows + row, from[matrix + row * columns + column])
    });
}

/// Writes this thread's part of `to`. For each `i` below its length, `find(i)` gives an index and the
/// element to write there.
#[device]
pub fn move_elements<T: DeviceData>(to: &mut [T], find: impl Fn(usize) -> (usize, T)) {
    let first = block::id() * MOVING_BLOCK * MOVED_PER_THREAD + thread::idx().x as usize;
    if first + (MOVED_PER_THREAD - 1) * MOVING_BLOCK < to.len() && size_of::<T>() <= 32 {
        // Reading all before writing any keeps several loads in flight.
        let moves: [(usize, T); MOVED_PER_THREAD] =
            std::array::from_fn(|i| find(first + i * MOVING_BLOCK));
        #[unroll]
        for (at, element) in moves {
            to[at] = element;
        }
    } else {
        #[unroll(1)]
        for i in (first..to.len()).step_by(MOVING_BLOCK).take(MOVED_PER_THREAD) {
            let (at, element) = find(i);
            to[at] = element;
        }
    }
}
