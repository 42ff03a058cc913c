//! Flattens an expression graph to a list of steps, and folds its views into the strides of its loads.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Evaluation;
use super::load::Stored;
use crate::array::graph::node::{AxisMap, Kind, Node};
use crate::host::Part;
use crate::{Error, Result};

/// The most steps that one kernel takes. More would keep the compiler busy for minutes.
pub const MAX_STEPS: usize = 4096;

/// The steps are in topological order, and a common subexpression is listed once.
#[derive(Default)]
pub struct Listing<'e> {
    pub steps: Vec<Step>,
    pub loads: Vec<Load<'e>>,
}

pub enum Step {
    /// The load with this index in [`Listing::loads`].
    Load(usize),
    /// A function of the results of these steps.
    Map(Part, Vec<usize>),
}

pub struct Load<'e> {
    /// None if the elements are their own indices.
    pub from: Option<&'e dyn Stored>,
    /// The node that has them.
    pub node: *const Node,
    /// How many elements there are to load from.
    pub len: usize,
    pub start: usize,
    /// For each axis of the expression.
    pub strides: Vec<isize>,
}

/// For each axis of a node, how its index follows from the expression's indices.
type IndexMap = Vec<AxisMap>;

impl<'e> Listing<'e> {
    /// For an expression that has elements, and whose stages the evaluation has run.
    pub fn of(root: &'e Rc<Node>, evaluation: &'e Evaluation) -> Result<Self> {
        let rank = root.shape.len();
        let whole = compose_views(root, (0..rank).map(AxisMap::along).collect());
        let (mut listing, mut numbers, mut pending) =
            (Self::default(), FxHashMap::default(), vec![whole]);
        while let Some((node, index_map)) = pending.pop() {
            let key = (node.identity(), index_map);
            if numbers.contains_key(&key) {
                continue;
            }
            let step = if let Kind::Map(function) = &node.kind {
                let inputs = node.inputs.iter().map(|input| compose_views(input, key.1.clone()));
                let (mut listed, mut missing) = (Vec::new(), Vec::new());
                for (input, index_map) in inputs {
                    let key = (input.identity(), index_map);
                    match numbers.get(&key) {
                        Some(&number) => listed.push(number),
                        None => missing.push((input, key.1)),
                    }
                }
                if !missing.is_empty() {
                    pending.push((node, key.1));
                    pending.extend(missing.into_iter().rev());
                    continue;
                }
                Step::Map(function.clone(), listed)
            } else {
                listing.loads.push(Load::new(evaluation.stored(node), node, &key.1, rank));
                Step::Load(listing.loads.len() - 1)
            };
            if listing.steps.len() == MAX_STEPS {
                let problem = format!(
                    "an expression can have {MAX_STEPS} operations and operands, and this has more; \
                     evaluate a part of it first"
                );
                return Err(Error::Array { problem });
            }
            numbers.insert(key, listing.steps.len());
            listing.steps.push(step);
        }
        Ok(listing)
    }
}

impl Listing<'_> {
    pub fn may_panic(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Map(function, _) if function.may_panic))
    }
}

impl<'e> Load<'e> {
    /// Whether it reads neighbouring elements, in their order, for an expression of this shape.
    pub fn is_contiguous(&self, shape: &[usize]) -> bool {
        let mut len = 1;
        shape.iter().zip(&self.strides).rev().all(|(&extent, &stride)| {
            let inner = len;
            len *= extent;
            extent == 1 || stride == inner as isize
        })
    }

    pub fn is_from(&self, array: &dyn Stored) -> bool {
        self.from.is_some_and(|from| std::ptr::addr_eq(from, array))
    }

    /// The one load of a node that is an array, or a view of one.
    ///
    /// # Safety
    ///
    /// That array is borrowed for `'e`.
    pub unsafe fn of_view(view: &Rc<Node>) -> Option<Self> {
        let rank = view.shape.len();
        let (node, index_map) = compose_views(view, (0..rank).map(AxisMap::along).collect());
        let Kind::Array(array, _) = node.unshaped().kind else { return None };
        // SAFETY: the caller's promise.
        Some(Self::new(Some(unsafe { &*array }), node, &index_map, rank))
    }

    fn new(from: Option<&'e dyn Stored>, node: &Node, index_map: &IndexMap, rank: usize) -> Self {
        let (start, own_strides) = match &node.kind {
            Kind::Strided { start, strides } => (*start, &strides[..]),
            _ => (0, &[][..]),
        };
        let mut load = Self { from, node, len: 1, start, strides: vec![0; rank] };
        for (own_axis, (&extent, axis_map)) in node.shape.iter().zip(index_map).enumerate().rev() {
            let stride = own_strides.get(own_axis).copied().unwrap_or(load.len as isize);
            // A view without elements may start anywhere.
            load.start = load.start.wrapping_add(axis_map.start.wrapping_mul(stride as usize));
            if let Some((axis, step)) = axis_map.along {
                load.strides[axis] = step.wrapping_mul(stride);
            }
            load.len *= extent;
        }
        load
    }
}

/// The first node under any views, and the composition of their index maps.
fn compose_views(mut node: &Rc<Node>, mut index_map: IndexMap) -> (&Rc<Node>, IndexMap) {
    while let Kind::View(axis_maps) = &node.kind {
        let compose = |axis_map: &AxisMap| {
            let Some((axis, step)) = axis_map.along else { return *axis_map };
            let outer = index_map[axis];
            AxisMap {
                start: axis_map.start.wrapping_add_signed(step.wrapping_mul(outer.start as isize)),
                along: outer.along.map(|(axis, outer_step)| (axis, step.wrapping_mul(outer_step))),
            }
        };
        (node, index_map) = (&node.inputs[0], axis_maps.iter().map(compose).collect());
    }
    (node, index_map)
}
