//! Asynchronous copies of a part of any matrix into a tile.

use warpsmith_macros::{device, intrinsic};

use super::element::Element;
use super::swizzled::{Layout, PIECE_BYTES, Tile, by_lines, swizzle};
use crate::lang::gpu::copies::HEADER;
use crate::lang::gpu::kernel_only;
use crate::lang::shapes::NdSlice;

#[device]
impl<T: Element, const ROWS: usize, const COLUMNS: usize, L: Layout> Tile<T, ROWS, COLUMNS, L> {
    /// Starts to copy the part of a matrix that begins at `index`, with zeros beyond the edges. The matrix is the last
    /// two axes. It needs sm_80 or later.
    ///
    /// All threads of the block make the call. The tile has arrived once they have all called
    /// [`shared::wait_for_copies`](crate::shared::wait_for_copies) and then passed a barrier. Any strides will do, but
    /// the copy is fast only if the layouts agree and each line starts at a multiple of 16 bytes.
    #[track_caller]
    pub fn copy_async<const N: usize>(&mut self, matrix: NdSlice<'_, T, N>, index: [usize; N]) {
        self.copy_share(matrix, index, block::size());
    }

    /// This thread's share of that, if the block's first so many `threads` make the call.
    #[track_caller]
    pub(super) fn copy_share<const N: usize>(
        &mut self,
        matrix: NdSlice<'_, T, N>,
        index: [usize; N],
        threads: u32,
    ) {
        const { assert!(N >= 2, "a matrix has two axes") }
        let (NdSlice { elements, layout }, piece) = (matrix, PIECE_BYTES / size_of::<T>());
        let (mut start, mut is_inside) = (layout.start, true);
        #[unroll]
        for axis in 0..N {
            start = start.wrapping_add(index[axis].wrapping_mul(layout.strides[axis] as usize));
            is_inside &= index[axis] < layout.shape[axis];
        }
        let left = |axis: usize, most: usize| {
            if is_inside { most.min(layout.shape[axis] - index[axis]) } else { 0 }
        };
        let [lines, len] = by_lines::<L>([left(N - 2, ROWS), left(N - 1, COLUMNS)]);
        let [line_stride, stride] =
            by_lines::<L>([layout.strides[N - 2] as usize, layout.strides[N - 1] as usize]);
        let first_byte = mem::address(elements).wrapping_add(start.wrapping_mul(size_of::<T>()));
        let is_wide = is_inside
            && stride == 1
            && first_byte.is_multiple_of(PIECE_BYTES)
            && line_stride.is_multiple_of(piece)
            && can_copy(self.elements_mut(), elements);

        let (to, pieces) = (self.elements_mut(), (ROWS * COLUMNS / piece) as u32);
        let in_line = pieces / Self::LINES as u32;
        let locate = |number: u32| {
            let (line, place) = (number / in_line, number % in_line * piece as u32);
            let given = if line < lines as u32 {
                (len as u32).saturating_sub(place).min(piece as u32)
            } else {
                0
            };
            let from = start.wrapping_add(line_stride.wrapping_mul(line as usize));
            (swizzle::<T>(Self::LINES as u32, line, place), from, place as usize, given as usize)
        };
        if is_wide {
            for round in 0..pieces.div_ceil(threads) {
                let number = round * threads + thread::rank();
                let (at, line, place, given) = locate(number);
                if number < pieces {
                    // SAFETY: the piece is in the tile, its given elements are in the matrix, and both are aligned.
                    unsafe {
                        copy_piece(
                            to,
                            at,
                            elements,
                            if given > 0 { line + place } else { start },
                            given,
                        )
                    };
                }
            }
            return;
        }
        #[unroll(1)]
        for number in (thread::rank()..pieces).step_by(threads as usize) {
            let (at, line, place, given) = locate(number);
            #[unroll(1)]
            for i in 0..piece {
                to[at + i] = if i < given {
                    elements[line.wrapping_add(stride.wrapping_mul(place + i))]
                } else {
                    T::PADDING
                };
            }
        }
    }
}

#[intrinsic(none, "(ws::shared::is_own($0.data) && ws::copies::is_global($1.data))", AsyncCopies)]
fn can_copy<T: Element>(to: &mut [T], from: &[T]) -> bool {
    kernel_only("Tile::copy_async")
}

/// Starts to copy 16 bytes, of which those after `given` elements are zeros.
///
/// # Safety
///
/// [`can_copy`] holds, and those bytes are aligned and within the slices.
#[intrinsic(memory, "ws::copies::piece<16>($0.data + $1, $2.data + $3, $4 * sizeof($T))")]
unsafe fn copy_piece<T: Element>(to: &mut [T], at: usize, from: &[T], start: usize, given: usize) {
    kernel_only("Tile::copy_async")
}
