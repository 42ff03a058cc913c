//! The order in which a kernel visits an expression's elements, and the fused closure that computes them.

use rustc_hash::FxHashMap;

use super::listing::{Listing, Load, Step};
use super::load::{Placement, VECTOR_LEN, advance, index_loader};
use super::tuning::MIN_TILED_EXTENT;
use crate::code::Location;
use crate::host::{Fused, Part};
use crate::prelude::*;
use crate::sort::common::axis::Axis;

type LoadTest<'a> = dyn Fn(&Load) -> bool + 'a;

/// The closure's arguments: a row's number among the kept axes and among the reduced ones, and a
/// vector's first column and length.
const ARGUMENTS: [usize; 4] = [0, 1, 2, 3];

/// An expression's elements as rows. The innermost loop is the row, and the outer loops number the rows.
/// Neighbouring axes are coalesced into one loop where every load's strides allow it.
pub struct LoopNest {
    kept: Vec<Loop>,
    reduced: Vec<Loop>,
    row: Loop,
    /// Whether a row runs along reduced axes, and not along kept ones.
    pub row_is_reduced: bool,
}

/// One or more coalesced axes, with the stride of each load.
struct Loop {
    extent: usize,
    strides: Vec<isize>,
}

impl LoopNest {
    /// Kept axes stay in their order, so that the result is row-major. The reduced ones take the order
    /// in which the largest array is stored.
    pub fn new(loads: &[Load], shape: &[usize], is_reduced: impl Fn(usize) -> bool) -> Self {
        let largest = loads.iter().filter(|load| load.from.is_some()).max_by_key(|load| load.len);
        // A stride of 0 wraps round, so that a broadcast axis extents as the outermost.
        let stride_rank = |&axis: &usize| {
            largest.map_or(0, |load| load.strides[axis].unsigned_abs().wrapping_sub(1))
        };
        let axes = (0..shape.len()).filter(|&axis| shape[axis] > 1);
        let (mut reduced, kept): (Vec<usize>, Vec<usize>) =
            axes.partition(|&axis| is_reduced(axis));
        reduced.sort_by_key(|axis| std::cmp::Reverse(stride_rank(axis)));
        let row_is_reduced = match (kept.last(), reduced.last()) {
            (Some(kept), Some(reduced)) => stride_rank(reduced) <= stride_rank(kept),
            (_, reduced) => reduced.is_some(),
        };

        let [mut kept, mut reduced] = [kept, reduced].map(|axes| coalesce(&axes, shape, loads));
        let row = if row_is_reduced { reduced.pop() } else { kept.pop() };
        let row = row.unwrap_or_else(|| Loop { extent: 1, strides: vec![0; loads.len()] });
        Self { kept, reduced, row, row_is_reduced }
    }

    /// A nest whose rows are those of the shape, however they could be coalesced.
    pub fn by_rows(loads: &[Load], shape: &[usize]) -> Self {
        let last = shape.len() - 1;
        let outer = Vec::from_iter((0..last).filter(|&axis| shape[axis] > 1));
        let (kept, row) =
            (coalesce(&outer, shape, loads), coalesce(&[last], shape, loads).remove(0));
        Self { kept, reduced: Vec::new(), row, row_is_reduced: false }
    }

    pub fn extents(&self) -> Extents {
        let [kept, reduced] = [&self.kept, &self.reduced]
            .map(|loops| loops.iter().map(|level| level.extent).product());
        Extents { kept, reduced, columns: self.row.extent }
    }

    /// The kept rows as an array, with the axis along which some load is denser than it is within a row.
    pub fn transposed_axis(&self) -> Option<Axis> {
        let density = |(number, level): (usize, &Loop)| {
            let strides = level.strides.iter().zip(&self.row.strides);
            let denser = strides
                .filter(|&(&own, in_row)| own != 0 && own.unsigned_abs() < in_row.unsigned_abs());
            let least = denser.map(|(own, _)| own.unsigned_abs()).min()?;
            (level.extent.min(self.row.extent) >= MIN_TILED_EXTENT).then_some((least, number))
        };
        let (_, number) = self.kept.iter().enumerate().filter_map(density).min()?;
        Axis::of(&Vec::from_iter(self.kept.iter().map(|level| level.extent)), Some(number)).ok()
    }

    /// A closure of the [`ARGUMENTS`] that gives a vector of the expression's elements.
    ///
    /// # Safety
    ///
    /// The listing is this nest's, and its arrays outlive the closure. That is called only for rows and
    /// columns within the [`extents`](Self::extents), with columns that are multiples of [`VECTOR_LEN`].
    pub unsafe fn fuse(&self, listing: &Listing, blamed: Option<Location>) -> Fused {
        // SAFETY: the caller's promise.
        unsafe { self.fuse_with(listing, blamed, None) }
    }

    /// A [`fuse`](Self::fuse) whose closure may have a further argument: the vector that some loads
    /// would give. The part makes theirs of it.
    ///
    /// # Safety
    ///
    /// As for `fuse`.
    pub unsafe fn fuse_with(
        &self,
        listing: &Listing,
        blamed: Option<Location>,
        given: Option<(&LoadTest, Part)>,
    ) -> Fused {
        let [kept_row, reduced_row, column, len] = ARGUMENTS;
        let mut fused =
            Fused::new(ARGUMENTS.len() + usize::from(given.is_some()), VECTOR_LEN, blamed);
        let mut indices = unravel(&mut fused, kept_row, &self.kept);
        indices.extend(unravel(&mut fused, reduced_row, &self.reduced));

        let (mut rows, mut values) = (FxHashMap::default(), Vec::<usize>::new());
        for step in &listing.steps {
            values.push(match *step {
                Step::Map(ref function, ref inputs) => fused.call_elementwise(
                    function.clone(),
                    inputs.iter().map(|&i| values[i]).collect(),
                ),
                Step::Load(number)
                    if let Some((is_given, pass_on)) = &given
                        && is_given(&listing.loads[number]) =>
                {
                    fused.call(pass_on.clone(), vec![ARGUMENTS.len()])
                }
                Step::Load(number) => {
                    let (Load { from, start, .. }, stride) =
                        (&listing.loads[number], self.row.strides[number]);
                    let loops = self.kept.iter().chain(&self.reduced);
                    let row_strides: Vec<isize> =
                        loops.map(|level| level.strides[number]).collect();
                    let placement = Placement { start: *start, row_strides: &row_strides, stride };
                    // SAFETY: views stay within their inputs, and the caller answers for the rest.
                    let loader = from.map_or_else(
                        || index_loader(stride),
                        |from| unsafe { from.loader(placement) },
                    );
                    let row =
                        rows.entry((*start, row_strides)).or_insert_with_key(|(start, strides)| {
                            row_start(&mut fused, *start, &indices, strides)
                        });
                    fused.call(loader, vec![*row, column, len])
                }
            });
        }
        fused
    }
}

/// The extents of a loop nest. It has `kept * reduced` rows.
#[derive(Clone, Copy, DeviceType)]
pub struct Extents {
    pub kept: usize,
    pub reduced: usize,
    pub columns: usize,
}

#[device]
impl Extents {
    pub fn vectors_per_row(self) -> usize {
        self.columns.div_ceil(VECTOR_LEN)
    }
}

fn coalesce(axes: &[usize], shape: &[usize], loads: &[Load]) -> Vec<Loop> {
    let mut loops: Vec<Loop> = Vec::new();
    for &axis in axes {
        let mut level = Loop {
            extent: shape[axis],
            strides: loads.iter().map(|load| load.strides[axis]).collect(),
        };
        let ends = level.strides.iter().map(|stride| stride.wrapping_mul(level.extent as isize));
        if let Some(outer) = loops.pop_if(|outer| ends.eq(outer.strides.iter().copied())) {
            level.extent *= outer.extent;
        }
        loops.push(level);
    }
    loops
}

/// Adds calls that split a row's number into an index for each loop, as `numpy.unravel_index` does.
fn unravel(fused: &mut Fused, mut number: usize, loops: &[Loop]) -> Vec<usize> {
    let mut indices = Vec::new();
    for &Loop { extent, .. } in loops.iter().skip(1).rev() {
        let quotient = fused.call(Part::new(device_fn!(move |n: usize| n / extent)), vec![number]);
        let remainder = device_fn!(move |n: usize, quotient: usize| n - quotient * extent);
        indices.push(fused.call(Part::new(remainder), vec![number, quotient]));
        number = quotient;
    }
    indices.extend(loops.first().map(|_| number));
    indices.reverse();
    indices
}

fn row_start(fused: &mut Fused, start: usize, indices: &[usize], strides: &[isize]) -> usize {
    let mut offset = fused.call(Part::new(device_fn!(move || start)), Vec::new());
    for (&index, &stride) in indices.iter().zip(strides).filter(|&(_, &stride)| stride != 0) {
        let moved = device_fn!(move |offset: usize, index: usize| advance(offset, index, stride));
        offset = fused.call(Part::new(moved), vec![offset, index]);
    }
    offset
}
