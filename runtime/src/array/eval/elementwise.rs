//! The kernels that write every element of a fused expression: to new memory, in place, or through a view.

use std::rc::Rc;

use super::Evaluation;
use super::listing::{Listing, Load};
use super::load::VECTOR_LEN;
use super::loop_nest::LoopNest;
use super::tuning::{BUSY_THREADS, THREADS};
use super::walk::{Vector, Walk};
use crate::Result;
use crate::array::grad::Rule;
use crate::array::graph::node::{Kind, Node};
use crate::host::Part;
use crate::prelude::*;

/// These take an expression whose stages have been run. A `view` has its shape, and shows no element of `array` twice.
impl Evaluation {
    /// Writes to a slice of the expression's length.
    pub fn write<T: DeviceData>(&self, root: &Rc<Node>, out: &mut Slice<T>) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        if let Some(product) = self.fused.get(&Rc::as_ptr(root)) {
            return self.write_product(product, root, T::TYPE, &mut out.cast_mut()?);
        }
        let (listing, nest) = self.plan(root)?;
        // SAFETY: the arrays outlive this call, and the kernel keeps to the extents.
        let (load, walk) = (unsafe { nest.fuse(&listing, None) }, Walk::of(&nest));
        evaluate(walk, &load, out).launch(&self.dev, walk.grid())
    }

    /// Writes an expression that does not read the array.
    pub fn write_view<T: DeviceData>(
        &self,
        root: &Rc<Node>,
        view: &Rc<Node>,
        array: &mut Slice<T>,
    ) -> Result<()> {
        if root.len() == 0 {
            return Ok(());
        }
        let places = places_of(view);
        if let Some(start) = self.contiguous_start(&places)? {
            return self.write(root, &mut *array.try_slice_mut(start..start + root.len())?);
        }
        let pair = device_fn!(|place: usize, value: T| -> (usize, T) { (place, value) });
        let placed = Node::map(Part::new(pair), &[&places, root], Rule::Zero);
        let (listing, nest) = self.plan(&placed)?;
        // SAFETY: as in `write`.
        let (load, walk) = (unsafe { nest.fuse(&listing, None) }, Walk::of(&nest));
        evaluate_to_places(walk, &load, array).launch(&self.dev, walk.grid())
    }

    /// Writes an expression that may read the array, unless it panics.
    pub fn update_view<T: DeviceData>(
        &self,
        root: &Rc<Node>,
        view: &Rc<Node>,
        array: &mut Slice<T>,
    ) -> Result<()> {
        if root.len() == 0 {
            return Ok(());
        }
        let (listing, nest) = self.plan(root)?;
        let own = Listing::of(view, self)?.loads[0].from.expect("it is a view of an array");
        let is_in_place = |start: &usize| {
            let reads_own_element =
                |load: &Load| load.start == *start && load.is_contiguous(&root.shape);
            listing.loads.iter().filter(|load| load.is_from(own)).all(reads_own_element)
        };
        let Some(start) = self.contiguous_start(view)?.filter(is_in_place) else {
            let values = self.elements::<T>(root)?.reshape(&root.shape)?;
            return self.write_view(&Expr::from(&values).node, view, array);
        };
        let pass_on = Part::new(device_fn!(|old: [T; VECTOR_LEN]| -> [T; VECTOR_LEN] { old }));
        // SAFETY: as in `write`.
        let (change, walk) = (
            unsafe { nest.fuse_with(&listing, None, Some((&|load| load.is_from(own), pass_on))) },
            Walk::of(&nest),
        );
        let mut elements = array.try_slice_mut(start..start + root.len())?;
        if listing.may_panic() {
            let blocks = walk.blocks().min(BUSY_THREADS / THREADS);
            look_for_panics(walk, walk.blocks(), &change, &elements)
                .launch(&self.dev, Grid::new(blocks, THREADS))?;
        }
        update(walk, &change, &mut elements).launch(&self.dev, walk.grid())
    }

    fn plan<'e>(&'e self, root: &'e Rc<Node>) -> Result<(Listing<'e>, LoopNest)> {
        let listing = Listing::of(root, self)?;
        let nest = LoopNest::new(&listing.loads, &root.shape, |_| false);
        Ok((listing, nest))
    }

    /// Where a view's elements start, if they follow each other.
    fn contiguous_start(&self, view: &Rc<Node>) -> Result<Option<usize>> {
        let load = &Listing::of(view, self)?.loads[0];
        Ok(load.is_contiguous(&view.shape).then_some(load.start))
    }
}

/// The same view of an array in which each element is its own index.
fn places_of(view: &Rc<Node>) -> Rc<Node> {
    let (mut views, mut node) = (Vec::new(), view);
    while let Kind::View(axis_maps) = &node.kind {
        views.push((node.shape.clone(), axis_maps.clone()));
        node = &node.inputs[0];
    }
    let indices = match &node.kind {
        Kind::Strided { start, strides } => {
            let kind = Kind::Strided { start: *start, strides: strides.clone() };
            let all = Node::indices(node.inputs[0].shape.clone());
            Node::new(node.shape.clone(), vec![all], kind, Rule::Zero)
        }
        _ => Node::indices(node.shape.clone()),
    };
    views.into_iter().rfold(indices, |input, (shape, axis_maps)| input.view(shape, axis_maps))
}

/// Each thread computes and stores one vector. `load` is a [fused](super::loop_nest::LoopNest::fuse)
/// expression.
#[kernel(threads = THREADS)]
fn evaluate<T: DeviceData>(
    walk: Walk,
    load: impl Fn(usize, usize, usize, usize) -> [T; VECTOR_LEN],
    out: &mut [T],
) {
    walk.visit(block::id(), |Vector { row, column, len }: Vector, index: usize| {
        store_vector(out, index, load(row, 0, column, len), len);
    });
}

/// The same for an expression that gives each element with its place.
#[kernel(threads = THREADS)]
fn evaluate_to_places<T: DeviceData>(
    walk: Walk,
    load: impl Fn(usize, usize, usize, usize) -> [(usize, T); VECTOR_LEN],
    out: &mut [T],
) {
    walk.visit(block::id(), |Vector { row, column, len }: Vector, _: usize| {
        let placed = load(row, 0, column, len);
        // The places are evenly spaced.
        if len == VECTOR_LEN && placed[1].0 == placed[0].0 + 1 {
            return mem::store(out, placed[0].0, placed.map(|(_, value)| value));
        }
        #[unroll]
        for i in 0..VECTOR_LEN {
            if i < len {
                out[placed[i].0] = placed[i].1;
            }
        }
    });
}

/// The same for an expression that is given the vector that it replaces.
#[kernel(threads = THREADS)]
fn update<T: DeviceData>(
    walk: Walk,
    change: impl Fn(usize, usize, usize, usize, [T; VECTOR_LEN]) -> [T; VECTOR_LEN],
    elements: &mut [T],
) {
    walk.visit(block::id(), |Vector { row, column, len }: Vector, index: usize| {
        let new = change(row, 0, column, len, load_vector(elements, index, len));
        store_vector(elements, index, new, len);
    });
}

/// An [`update`] that stores nothing. Of a step that cannot panic, the compiler leaves nothing.
#[kernel(threads = THREADS)]
fn look_for_panics<T: DeviceData>(
    walk: Walk,
    blocks: usize,
    change: impl Fn(usize, usize, usize, usize, [T; VECTOR_LEN]) -> [T; VECTOR_LEN],
    elements: &[T],
) {
    for block in (block::id()..blocks).step_by(grid::size()) {
        walk.visit(block, |Vector { row, column, len }: Vector, index: usize| {
            change(row, 0, column, len, load_vector(elements, index, len));
        });
    }
}

#[device]
fn load_vector<T: DeviceData>(from: &[T], at: usize, len: usize) -> [T; VECTOR_LEN] {
    if len == VECTOR_LEN {
        mem::load(from, at)
    } else {
        std::array::from_fn(|i| from[at + i.min(len - 1)])
    }
}

/// Stores the first `len` values.
#[device]
pub fn store_vector<T: DeviceData>(out: &mut [T], at: usize, values: [T; VECTOR_LEN], len: usize) {
    if len == VECTOR_LEN {
        mem::store(out, at, values);
    } else {
        #[unroll]
        for i in 0..VECTOR_LEN - 1 {
            if i < len {
                out[at + i] = values[i];
            }
        }
    }
}
