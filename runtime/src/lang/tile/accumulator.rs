//! The sums of a matrix product, spread over the registers of a warp or a warpgroup.

use warpsmith_macros::{DeviceType, device, intrinsic};

use super::element::{Element, Operand};
use super::fragment::{FragmentA, HEADER};
use super::swizzled::Tile;
use crate::lang::gpu::kernel_only;
use crate::lang::shapes::{NdSlice, NdSliceMut};
use crate::lang::std::num::{Half, Num};

/// A matrix in registers: of a warp if it has 16 rows, and of a warpgroup if it has 64. Its columns are a multiple of 16.
///
/// Each thread has `COLUMNS / 2` elements, which lie in two rows. Its methods see only those, unless they say otherwise.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Accumulator<S, const ROWS: usize, const COLUMNS: usize> {
    /// Stable Rust cannot halve the length. The compiler drops the rest.
    pub(super) values: [S; COLUMNS],
}

impl<S, const ROWS: usize, const COLUMNS: usize> Accumulator<S, ROWS, COLUMNS> {
    /// The elements that a thread has.
    pub const LEN: usize = {
        assert!(
            ROWS == 16 || ROWS == 64,
            "an accumulator has 16 rows for a warp, or 64 for a warpgroup"
        );
        assert!(
            COLUMNS > 0 && COLUMNS.is_multiple_of(16),
            "an accumulator has a multiple of 16 columns"
        );
        COLUMNS / 2
    };
}

#[device]
impl<S: Num, const ROWS: usize, const COLUMNS: usize> Accumulator<S, ROWS, COLUMNS> {
    /// All zeros.
    #[must_use]
    pub fn zero() -> Self {
        Self::from_fn(|_: [usize; 2]| S::ZERO)
    }

    /// Each element from its row and column.
    #[must_use]
    pub fn from_fn(element: impl Fn([usize; 2]) -> S) -> Self {
        Self {
            values: unrolled(
                |i: usize| if i < Self::LEN { element(Self::coordinates(i)) } else { S::ZERO },
            ),
        }
    }

    /// The part of a matrix that begins at `index`, with zeros beyond the edges. The matrix is the last two axes.
    #[must_use]
    pub fn load<T: Num, const N: usize>(matrix: NdSlice<'_, T, N>, index: [usize; N]) -> Self {
        Self::from_fn(|at: [usize; 2]| {
            moved(index, at, matrix.shape()).map_or(S::ZERO, |at| matrix[at].cast())
        })
    }

    /// The row and the column of this thread's element `i`.
    #[must_use]
    pub fn coordinates(i: usize) -> [usize; 2] {
        [Self::rows()[i / 2 % 2], i / 4 * 8 + warp::lane() as usize % 4 * 2 + i % 2]
    }

    /// This thread's two rows.
    #[must_use]
    pub fn rows() -> [usize; 2] {
        let first = warp::id() as usize % (ROWS / 16) * 16 + warp::lane() as usize / 4;
        [first, first + 8]
    }

    /// This thread's elements. An index that is no constant moves them all to local memory.
    pub fn elements(&self) -> &[S] {
        &self.values[..Self::LEN]
    }

    /// The same, to change.
    pub fn elements_mut(&mut self) -> &mut [S] {
        &mut self.values[..Self::LEN]
    }

    /// Replaces each element by a function of its row and column, and of itself.
    pub fn update(&mut self, change: impl Fn([usize; 2], S) -> S) {
        #[unroll]
        for i in 0..Self::LEN {
            self.values[i] = change(Self::coordinates(i), self.values[i]);
        }
    }

    /// Replaces each element by a function of itself, and of a value for its row, as [`reduce_rows`](Self::reduce_rows) gives.
    pub fn update_rows<R: Copy>(&mut self, of_rows: [R; 2], change: impl Fn(S, R) -> S) {
        #[unroll]
        for i in 0..Self::LEN {
            self.values[i] = change(self.values[i], of_rows[i / 2 % 2]);
        }
    }

    /// Combines all the columns of this thread's two [`rows`](Self::rows), with an `op` that commutes. All lanes of a warp make the call.
    #[track_caller]
    pub fn reduce_rows(&self, op: impl Fn(S, S) -> S) -> [S; 2] {
        unrolled(|row: usize| {
            let mut total = op(self.values[2 * row], self.values[2 * row + 1]);
            #[unroll]
            for block in 1..COLUMNS / 8 {
                total = op(
                    total,
                    op(self.values[4 * block + 2 * row], self.values[4 * block + 2 * row + 1]),
                );
            }
            total = op(total, warp::shuffle_xor(total, 1));
            op(total, warp::shuffle_xor(total, 2))
        })
    }

    /// The `j`th of its equal parts of `N` columns. `j` should be a constant, as in an unrolled loop.
    #[must_use]
    #[track_caller]
    pub fn columns<const N: usize>(&self, j: usize) -> Accumulator<S, ROWS, N> {
        const { assert!(COLUMNS.is_multiple_of(N), "a part's shape must divide the accumulator's") }
        assert!(j < COLUMNS / N, "there is no part {j} among {}", COLUMNS / N);
        Accumulator {
            values: unrolled(
                |i: usize| if i < N / 2 { self.values[j * (N / 2) + i] } else { S::ZERO },
            ),
        }
    }

    /// The 16 rows that this warp has. A warpgroup's four warps have them in order.
    #[must_use]
    pub fn of_warp(&self) -> Accumulator<S, 16, COLUMNS> {
        Accumulator { values: self.values }
    }

    /// Writes the elements, cast to `T`, to a tile of the same shape.
    #[track_caller]
    pub fn store_to_tile<T: Num + Element>(&self, tile: &mut Tile<T, ROWS, COLUMNS>) {
        #[unroll]
        for pair in 0..Self::LEN / 2 {
            let (a, b) = (self.values[2 * pair], self.values[2 * pair + 1]);
            tile.store(Self::coordinates(2 * pair), cast_pair(a, b, || [a.cast::<T>(), b.cast()]));
        }
    }

    /// Writes the elements, cast to `T`, to a matrix from `index` on, but for those beyond its edges.
    #[track_caller]
    pub fn store<T: Num, const N: usize>(
        &self,
        matrix: &mut NdSliceMut<'_, T, N>,
        index: [usize; N],
    ) {
        #[unroll]
        for i in 0..Self::LEN {
            if let Some(at) = moved(index, Self::coordinates(i), matrix.shape()) {
                matrix[at] = self.values[i].cast();
            }
        }
    }
}

#[device]
impl<const ROWS: usize, const COLUMNS: usize> Accumulator<f32, ROWS, COLUMNS> {
    /// The elements rounded, as the left side of another product.
    #[must_use]
    pub fn to_fragment<T: Half + Operand>(&self) -> FragmentA<T, ROWS, COLUMNS> {
        let word = |i: usize| {
            let (a, b) = (self.values[2 * i], self.values[2 * i + 1]);
            as_word(cast_pair(a, b, || [T::cast_from(a), T::cast_from(b)]))
        };
        FragmentA::of_words(unrolled(|i: usize| if i < Self::LEN / 2 { word(i) } else { 0 }))
    }
}

/// `index`, moved on by a row and a column, if that is within the shape.
#[device]
fn moved<const N: usize>(
    mut index: [usize; N],
    [row, column]: [usize; 2],
    shape: [usize; N],
) -> Option<[usize; N]> {
    const { assert!(N >= 2, "a matrix has two axes") }
    (index[N - 2], index[N - 1]) =
        (index[N - 2].saturating_add(row), index[N - 1].saturating_add(column));
    let mut is_inside = true;
    #[unroll]
    for axis in 0..N {
        is_inside &= index[axis] < shape[axis];
    }
    is_inside.then_some(index)
}

/// `array::from_fn`, unrolled however long it is.
#[intrinsic(none, "ws::tile::unrolled<$T, $N>($0)")]
fn unrolled<T: Num, const N: usize>(element: impl Fn(usize) -> T) -> [T; N] {
    std::array::from_fn(element)
}

/// Two `f32`s become halves in one instruction.
#[intrinsic(none, "ws::tile::cast_pair<$T>($0, $1, $2)")]
fn cast_pair<S: Num, T: Num>(a: S, b: S, otherwise: impl Fn() -> [T; 2]) -> [T; 2] {
    otherwise()
}

#[intrinsic(none, "ws::bit_cast<u32>($0)")]
fn as_word<T: Half>(pair: [T; 2]) -> u32 {
    kernel_only("Accumulator::to_fragment")
}
