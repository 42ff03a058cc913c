//! A tile, and views of it.
//!
//! A *line* is a row of a row-major tile, or a column of a column-major one. The lines are cut into *panels* of 128
//! bytes, and in each line of a panel the pieces of 16 bytes are permuted by the line's number. So neither rows nor
//! columns meet in a bank of shared memory. Bulk copies and the warpgroup multiply know this as the 128-byte swizzle.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use warpsmith_macros::{DeviceType, device};

use super::element::Element;
use crate::code::AnyBits;

pub const PANEL_BYTES: usize = 128;
pub const PIECE_BYTES: usize = 16;

/// Which neighbours in a matrix are neighbours in memory.
pub trait Layout: AnyBits + sealed::Sealed {
    /// Whether it is those in a row.
    const IS_ROW_MAJOR: bool;
    /// The other layout.
    type Transposed: Layout;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! layout {
    ($doc:literal, $name:ident, $is_row_major:literal, $other:ident) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, DeviceType)]
        pub struct $name;

        impl sealed::Sealed for $name {}

        impl Layout for $name {
            const IS_ROW_MAJOR: bool = $is_row_major;
            type Transposed = $other;
        }
    };
}
layout!("The [`Layout`] of an array.", RowMajor, true, ColumnMajor);
layout!("The [`Layout`] of a transposed array.", ColumnMajor, false, RowMajor);

/// A matrix for shared memory, from `shared::array` or `shared::slice`, that tensor cores and bulk copies can use.
/// Index it with `[[row, column]]`.
///
/// A row-major one has a multiple of 8 rows, each a multiple of 128 bytes long. A column-major one has such columns.
#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C, align(1024))]
pub struct Tile<T, const ROWS: usize, const COLUMNS: usize, L = RowMajor> {
    elements: [[T; COLUMNS]; ROWS],
    layout: PhantomData<L>,
}

/// A [`Tile`], a part of one, or the transpose of either, to read.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct TileView<'a, T, const ROWS: usize, const COLUMNS: usize, L = RowMajor> {
    /// Of the whole tile, which has this many lines.
    elements: &'a [T],
    lines: u32,
    /// Where it starts.
    line: u32,
    place: u32,
    is_row_major: bool,
    /// Whether anything but a bulk copy may have written it.
    pub(super) needs_fence: bool,
    layout: PhantomData<L>,
}

/// A row and a column as a line and a place in that, or the other way round.
#[device]
pub fn by_lines<L: Layout>([row, column]: [usize; 2]) -> [usize; 2] {
    if L::IS_ROW_MAJOR { [row, column] } else { [column, row] }
}

/// Which element of a tile with so many lines is at this place of this line.
#[device]
pub fn swizzle<T>(lines: u32, line: u32, place: u32) -> usize {
    let (panel, piece) =
        ((PANEL_BYTES / size_of::<T>()) as u32, (PIECE_BYTES / size_of::<T>()) as u32);
    ((place / panel * lines + line) * panel + ((place % panel) ^ (line % 8 * piece))) as usize
}

#[device]
#[track_caller]
fn expect_within(index: [usize; 2], shape: [usize; 2]) {
    assert!(
        index[0] < shape[0] && index[1] < shape[1],
        "index {index:?} is out of range for a tile of shape {shape:?}"
    );
}

impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> Tile<T, ROWS, COLUMNS, L> {
    pub(crate) const LINES: usize = {
        let (lines, len) = if L::IS_ROW_MAJOR { (ROWS, COLUMNS) } else { (COLUMNS, ROWS) };
        assert!(size_of::<T>() <= 8, "a tile's elements have at most 8 bytes");
        assert!(
            lines > 0
                && lines.is_multiple_of(8)
                && len > 0
                && (len * size_of::<T>()).is_multiple_of(PANEL_BYTES),
            "a tile has a multiple of 8 rows, each a multiple of 128 bytes long; or such columns, if it is column-major"
        );
        lines
    };
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> Tile<T, ROWS, COLUMNS, L> {
    /// All of it.
    pub fn view(&self) -> TileView<'_, T, ROWS, COLUMNS, L> {
        TileView {
            elements: self.elements.as_flattened(),
            lines: Self::LINES as u32,
            line: 0,
            place: 0,
            is_row_major: L::IS_ROW_MAJOR,
            needs_fence: true,
            layout: PhantomData,
        }
    }

    pub(super) fn elements_mut(&mut self) -> &mut [T] {
        self.elements.as_flattened_mut()
    }

    #[track_caller]
    fn offset(index: [usize; 2]) -> usize {
        expect_within(index, [ROWS, COLUMNS]);
        let [line, place] = by_lines::<L>(index);
        swizzle::<T>(Self::LINES as u32, line as u32, place as u32)
    }
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize> Tile<T, ROWS, COLUMNS> {
    /// `N` neighbours in a row, in one access. They take a power of two of bytes, up to 16.
    ///
    /// # Panics
    ///
    /// If the index is out of range, or the column is no multiple of `N`.
    #[track_caller]
    pub fn load<const N: usize>(&self, index: [usize; 2]) -> [T; N] {
        // SAFETY: an aligned vector lies within one piece.
        unsafe { mem::load_unchecked(self.elements.as_flattened(), Self::vector::<N>(index)) }
    }

    /// Writes what [`load`](Self::load) would read.
    #[track_caller]
    pub fn store<const N: usize>(&mut self, index: [usize; 2], values: [T; N]) {
        // SAFETY: as in `load`.
        unsafe { mem::store_unchecked(self.elements_mut(), Self::vector::<N>(index), values) }
    }

    #[track_caller]
    fn vector<const N: usize>(index: [usize; 2]) -> usize {
        const {
            assert!(
                N.is_power_of_two() && N * size_of::<T>() <= PIECE_BYTES,
                "a tile's vector has a power of two of bytes, up to 16"
            );
        }
        assert!(
            index[1].is_multiple_of(N),
            "a vector of {N} elements cannot start at column {}",
            index[1]
        );
        Self::offset(index)
    }
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> Index<[usize; 2]>
    for Tile<T, ROWS, COLUMNS, L>
{
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; 2]) -> &T {
        // SAFETY: the swizzle permutes the elements.
        unsafe { self.elements.as_flattened().get_unchecked(Self::offset(index)) }
    }
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> IndexMut<[usize; 2]>
    for Tile<T, ROWS, COLUMNS, L>
{
    #[track_caller]
    fn index_mut(&mut self, index: [usize; 2]) -> &mut T {
        // SAFETY: as in `index`.
        unsafe { self.elements_mut().get_unchecked_mut(Self::offset(index)) }
    }
}

#[device]
impl<'a, T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout>
    TileView<'a, T, ROWS, COLUMNS, L>
{
    /// One of the equal parts of `R` rows and `C` columns: the `i`th down and the `j`th across.
    ///
    /// # Panics
    ///
    /// If there is no such part.
    #[track_caller]
    pub fn part<const R: usize, const C: usize>(
        self,
        [i, j]: [usize; 2],
    ) -> TileView<'a, T, R, C, L> {
        const {
            assert!(
                ROWS.is_multiple_of(R) && COLUMNS.is_multiple_of(C),
                "a part's shape must divide the tile's"
            );
        }
        let parts = [ROWS / R, COLUMNS / C];
        assert!(i < parts[0] && j < parts[1], "there is no part {:?} among {parts:?}", [i, j]);
        let [line, place] = by_lines::<L>([i * R, j * C]);
        let Self { elements, lines, is_row_major, needs_fence, .. } = self;
        let (line, place) = (self.line + line as u32, self.place + place as u32);
        TileView { elements, lines, line, place, is_row_major, needs_fence, layout: PhantomData }
    }

    /// The same memory, with rows as columns.
    pub fn transpose(self) -> TileView<'a, T, COLUMNS, ROWS, L::Transposed> {
        let Self { elements, lines, line, place, needs_fence, .. } = self;
        TileView {
            elements,
            lines,
            line,
            place,
            is_row_major: !self.is_row_major,
            needs_fence,
            layout: PhantomData,
        }
    }
}

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> Index<[usize; 2]>
    for TileView<'_, T, ROWS, COLUMNS, L>
{
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; 2]) -> &T {
        expect_within(index, [ROWS, COLUMNS]);
        let [line, place] = by_lines::<L>(index);
        let offset = swizzle::<T>(self.lines, self.line + line as u32, self.place + place as u32);
        // SAFETY: a view lies within its tile, whose elements the swizzle permutes.
        unsafe { self.elements.get_unchecked(offset) }
    }
}
