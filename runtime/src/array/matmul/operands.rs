//! Where the two sides of a product have their elements.

use std::rc::Rc;

use super::schedule::{BATCH_AXES, Problem, RANK};
use crate::Result;
use crate::array::eval::listing::Listing;
use crate::array::eval::{Evaluation, typed};
use crate::array::graph::node::Node;
use crate::lang::tile::swizzled::PIECE_BYTES;
use crate::prelude::*;

/// The elements that every kernel can load at once: 16 bytes, and four at least.
fn unit<T>() -> usize {
    (PIECE_BYTES / size_of::<T>()).max(4)
}

/// One side, before it is broadcast to the product's batch.
pub struct Side<'e, T> {
    elements: Elements<'e, T>,
    start: usize,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

enum Elements<'e, T> {
    InPlace(&'e Slice<T>),
    Packed(Buffer<T>),
}

impl<'e, T: DeviceData> Side<'e, T> {
    /// Of a node that has elements, and is a view of an array or of a stage that has been run.
    pub fn in_place(evaluation: &'e Evaluation, node: &'e Rc<Node>) -> Result<Self> {
        let load = Listing::of(node, evaluation)?.loads.remove(0);
        let elements = Elements::InPlace(typed(load.from.expect("it is stored")));
        Ok(Self { elements, start: load.start, shape: node.shape.clone(), strides: load.strides })
    }

    /// A row-major copy of any node, whose rows are filled up with zeros to whole [units](unit).
    pub fn packed(evaluation: &Evaluation, node: &Rc<Node>) -> Result<Self> {
        let (mut strides, mut len) = (vec![1; node.shape.len()], 1usize);
        for (axis, &extent) in node.shape.iter().enumerate().rev() {
            strides[axis] = len as isize;
            len = len
                .saturating_mul(extent)
                .checked_next_multiple_of(unit::<T>())
                .unwrap_or(usize::MAX);
        }
        let mut elements = evaluation.dev.uninit::<T>(len)?;
        if len > node.len() {
            elements.cast_mut::<u8>()?.clear()?;
        }
        let view = elements.strided(0, &node.shape, &strides)?.node;
        evaluation.write_view(node, &view, &mut elements)?;
        Ok(Self {
            elements: Elements::Packed(elements),
            start: 0,
            shape: node.shape.clone(),
            strides,
        })
    }

    /// The one or the other, so that its lines start at whole units, and have a multiple of `least` elements.
    pub fn aligned(evaluation: &'e Evaluation, node: &'e Rc<Node>, least: usize) -> Result<Self> {
        let side = Self::in_place(evaluation, node)?;
        let along_line = side.shape.len() - if side.is_row_major() { 1 } else { 2 };
        let fits = |(axis, (&extent, &stride)): (usize, (&usize, &isize))| match axis == along_line
        {
            true => extent.is_multiple_of(least) && (stride == 1 || extent == 1),
            false => extent == 1 || stride >= 0 && (stride as usize).is_multiple_of(unit::<T>()),
        };
        let first = side.slice().address() as usize + side.start * size_of::<T>();
        if first.is_multiple_of(PIECE_BYTES)
            && side.shape.iter().zip(&side.strides).enumerate().all(fits)
        {
            return Ok(side);
        }
        Self::packed_by_lines(evaluation, node, side.is_row_major())
    }

    /// A [`packed`](Self::packed) copy in either layout.
    pub fn packed_by_lines(
        evaluation: &Evaluation,
        node: &Rc<Node>,
        is_row_major: bool,
    ) -> Result<Self> {
        if is_row_major {
            return Self::packed(evaluation, node);
        }
        let mut side = Self::packed(evaluation, &super::transposed(node))?;
        let last = side.shape.len() - 1;
        side.shape.swap(last - 1, last);
        side.strides.swap(last - 1, last);
        Ok(side)
    }

    /// A copy in the same layout, with a matrix of its own for each of a batch.
    pub fn spread(&self, evaluation: &Evaluation, batch: &[usize]) -> Result<Self> {
        let shape = [batch, &self.shape[self.shape.len() - 2..]].concat();
        let all =
            self.slice().strided(self.start, &self.shape, &self.strides)?.broadcast_to(&shape).node;
        all.check()?;
        Self::packed_by_lines(evaluation, &all, self.is_row_major())
    }

    pub fn is_row_major(&self) -> bool {
        let [.., down, across] = self.strides[..] else { unreachable!("it is a matrix") };
        // A single column has no stride across to speak of.
        down != 1 || across == 1 && self.shape[self.shape.len() - 1] > 1
    }

    pub fn slice(&self) -> &Slice<T> {
        match &self.elements {
            Elements::InPlace(slice) => slice,
            Elements::Packed(buffer) => buffer,
        }
    }

    /// Its stride along an axis of a product of this rank.
    fn stride(&self, axis: usize, rank: usize) -> isize {
        let own = (axis + self.shape.len()).checked_sub(rank).filter(|&own| self.shape[own] > 1);
        own.map_or(0, |own| self.strides[own])
    }
}

/// A side in the [`RANK`] that the kernels take.
pub struct Operand<'e, T> {
    pub elements: &'e Slice<T>,
    pub start: usize,
    pub shape: [usize; RANK],
    pub strides: [isize; RANK],
    pub is_row_major: bool,
}

impl<'e, T: DeviceData> Operand<'e, T> {
    pub fn view(&self) -> Result<Expr<'e, T>> {
        self.elements.strided(self.start, &self.shape, &self.strides)
    }
}

/// Coalesces the axes of a product's batch, and joins them to its rows where all those share one right side. Gives
/// none if more than [`BATCH_AXES`] are left.
pub fn arrange<'e, T: DeviceData>(
    shape: &[usize],
    sides: [&'e Side<T>; 2],
) -> Option<(Problem, [Operand<'e, T>; 2])> {
    let (rank, [a, b]) = (shape.len(), sides);
    let mut loops: Vec<(usize, [isize; 2])> = Vec::new();
    for axis in (0..rank - 1).filter(|&axis| shape[axis] > 1 || axis == rank - 2) {
        let strides =
            [a.stride(axis, rank), if axis == rank - 2 { 0 } else { b.stride(axis, rank) }];
        let ends = strides.map(|stride| stride.wrapping_mul(shape[axis] as isize));
        // Single rows join in any stride, if the layout stays.
        let joins = |outer: &mut (usize, [isize; 2])| match shape[axis] {
            1 => outer.1[1] == 0 && a.is_row_major(),
            _ => outer.1 == ends,
        };
        let joined = match loops.pop_if(joins) {
            Some(outer) if shape[axis] == 1 => outer,
            outer => (shape[axis] * outer.map_or(1, |outer| outer.0), strides),
        };
        loops.push(joined);
    }
    let (rows, [row_stride, _]) = loops.pop().expect("the rows are a loop");
    let padding = BATCH_AXES.checked_sub(loops.len())?;
    loops.splice(0..0, std::iter::repeat_n((1, [0; 2]), padding));
    let (depth, columns) = (a.shape[a.shape.len() - 1], shape[rank - 1]);
    let operand = |number: usize, extents: [usize; 2], strides: [isize; 2]| Operand {
        elements: sides[number].slice(),
        start: sides[number].start,
        shape: std::array::from_fn(|axis| {
            loops.get(axis).map_or_else(|| extents[axis - BATCH_AXES], |level| level.0)
        }),
        strides: std::array::from_fn(|axis| {
            loops.get(axis).map_or_else(|| strides[axis - BATCH_AXES], |level| level.1[number])
        }),
        is_row_major: sides[number].is_row_major(),
    };
    let own = |side: &Side<T>, from_end: usize| side.strides[side.strides.len() - from_end];
    let row_stride = if rows == 1 { own(a, 2) } else { row_stride };
    let operands = [
        operand(0, [rows, depth], [row_stride, own(a, 1)]),
        operand(1, [depth, columns], [own(b, 2), own(b, 1)]),
    ];
    Some((
        Problem { batch: std::array::from_fn(|axis| loops[axis].0), rows, columns, depth },
        operands,
    ))
}
