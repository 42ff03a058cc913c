//! The graph behind an expression. It is untyped, because [`Expr`](crate::Expr) has checked the types.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::array::eval::Evaluation;
use crate::array::eval::epilogue::Product;
use crate::array::eval::load::Stored;
use crate::array::grad::Rule;
use crate::code::Type;
use crate::host::Part;
use crate::host::memory::lineage::Source;
use crate::{DeviceData, Error, Result};

pub struct Node {
    pub shape: Vec<usize>,
    pub inputs: Vec<Rc<Node>>,
    pub kind: Kind,
    /// How a gradient passes through it.
    pub rule: Rule,
}

pub enum Kind {
    /// The elements of an array, which lives as long as the expression's lifetime says.
    Array(*const dyn Stored, Source),
    /// Each element is its own row-major index.
    Index,
    /// A function of the elements of the inputs, which all have this shape.
    Map(Part),
    /// The input's elements in another arrangement. There is a [`AxisMap`] for each of its axes.
    View(Vec<AxisMap>),
    /// The elements of the input, which is an array, a stage or another of these, in the same order.
    Reshape,
    /// The elements of the input, which is an array or indices, at these places.
    Strided { start: usize, strides: Vec<isize> },
    /// An operation that cannot be fused with its users, and so stores its result.
    Stage(Box<StageFn<'static>>, Fusion),
    /// An error, which evaluating this node or any of its users returns.
    Failed(Error),
}

/// How a stage can share a kernel after all.
pub enum Fusion {
    None,
    /// It only stores its input, which has this type.
    Stores(&'static Type),
    /// It is a product, whose kernel can go on with the elementwise steps after it.
    Product(Product),
}

pub type StageFn<'r> = dyn Fn(&Evaluation, &Rc<Node>) -> Result<Box<dyn Stored>> + 'r;

/// An affine map that gives the index on one axis of a view's input: `start + step * i`, where `i` is
/// the index on one axis of the view.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AxisMap {
    pub start: usize,
    /// That axis of the view, and the step. None if the index stays at `start`.
    pub along: Option<(usize, isize)>,
}

impl AxisMap {
    pub const FIRST: Self = Self { start: 0, along: None };

    pub fn along(axis: usize) -> Self {
        Self { start: 0, along: Some((axis, 1)) }
    }
}

impl Node {
    pub fn new(shape: Vec<usize>, inputs: Vec<Rc<Self>>, kind: Kind, rule: Rule) -> Rc<Self> {
        if let Some(failed) = inputs.iter().find(|input| input.check().is_err()) {
            return failed.clone();
        }
        if element_count(&shape).is_none() {
            return Self::failed(Error::uncountable(&shape));
        }
        Rc::new(Self { shape, inputs, kind, rule })
    }

    pub fn failed(error: Error) -> Rc<Self> {
        let kind = Kind::Failed(error);
        Rc::new(Self { shape: Vec::new(), inputs: Vec::new(), kind, rule: Rule::Zero })
    }

    /// Calls `make` unless this node has failed, and turns its error into a failed node.
    pub fn and_then(self: &Rc<Self>, make: impl FnOnce(&Rc<Self>) -> Result<Rc<Self>>) -> Rc<Self> {
        self.check().and_then(|()| make(self)).unwrap_or_else(Self::failed)
    }

    /// Applies a function to the elements of the inputs, once they are broadcast together.
    pub fn map(function: Part, inputs: &[&Rc<Self>], rule: Rule) -> Rc<Self> {
        let inputs = Self::broadcast_together(inputs);
        let shape = inputs.first().map_or(Vec::new(), |input| input.shape.clone());
        Self::new(shape, inputs, Kind::Map(function), rule)
    }

    pub fn broadcast_together(nodes: &[&Rc<Self>]) -> Vec<Rc<Self>> {
        let common = nodes.iter().try_fold(Vec::new(), |shape, node| {
            node.check()?;
            common_shape(&shape, &node.shape)
        });
        let broadcast = |node: &&Rc<Self>| match &common {
            Ok(shape) => node.broadcast(shape),
            Err(error) => Self::failed(error.clone()),
        };
        nodes.iter().map(broadcast).collect()
    }

    pub fn broadcast(self: &Rc<Self>, shape: &[usize]) -> Rc<Self> {
        if self.shape == shape {
            return self.clone();
        }
        self.and_then(|this| {
            if common_shape(&this.shape, shape)? != shape {
                let problem = format!("cannot broadcast shape {:?} to {shape:?}", this.shape);
                return Err(Error::Array { problem });
            }
            let axis_map =
                |(&extent, axis)| if extent == 1 { AxisMap::FIRST } else { AxisMap::along(axis) };
            let axis_maps =
                this.shape.iter().zip(shape.len() - this.shape.len()..).map(axis_map).collect();
            Ok(this.view(shape.to_vec(), axis_maps))
        })
    }

    pub fn view(self: &Rc<Self>, shape: Vec<usize>, axis_maps: Vec<AxisMap>) -> Rc<Self> {
        Self::new(shape, vec![self.clone()], Kind::View(axis_maps), Rule::View)
    }

    /// The same elements, under another rule for gradients.
    pub fn with_rule(self: &Rc<Self>, rule: Rule) -> Rc<Self> {
        let axis_maps = (0..self.shape.len()).map(AxisMap::along).collect();
        Self::new(self.shape.clone(), vec![self.clone()], Kind::View(axis_maps), rule)
    }

    /// Notes that a closure which made this node has captured these arrays.
    pub fn capturing(self: Rc<Self>, arrays: Vec<Source>) -> Rc<Self> {
        if arrays.is_empty() { self } else { self.with_rule(Rule::Captures(arrays)) }
    }

    /// The inputs whose derivative is not known to be zero, with their numbers.
    pub fn differentiable_inputs(&self) -> impl Iterator<Item = (usize, &Rc<Self>)> {
        let constant_inputs = match self.rule {
            Rule::Zero => self.inputs.len(),
            Rule::Select => 1,
            _ => 0,
        };
        self.inputs.iter().enumerate().skip(constant_inputs)
    }

    /// Whether it is an array, or a view of one.
    pub fn is_stored(&self) -> bool {
        matches!(self.viewed().kind, Kind::Array(..))
    }

    /// The first node under any views.
    pub fn viewed(&self) -> &Self {
        let mut node = self;
        while let Kind::View(_) | Kind::Reshape | Kind::Strided { .. } = node.kind {
            node = &node.inputs[0];
        }
        node
    }

    /// The node, or a stage that stores its elements, which are `T`s, if they are not side by side in memory.
    pub fn contiguous<T: DeviceData>(self: &Rc<Self>) -> Rc<Self> {
        if matches!(self.kind, Kind::Array(..) | Kind::Stage(..) | Kind::Reshape) {
            return self.clone();
        }
        let store: Box<StageFn> =
            Box::new(|evaluation, node| Ok(Box::new(evaluation.elements::<T>(&node.inputs[0])?)));
        let kind = Kind::Stage(store, Fusion::Stores(T::TYPE));
        Self::new(self.shape.clone(), vec![self.clone()], kind, Rule::Add)
    }

    /// The node's elements, which are `T`s, in a shape that holds as many.
    pub fn reshape<T: DeviceData>(self: &Rc<Self>, shape: &[usize]) -> Rc<Self> {
        if self.shape == shape {
            return self.clone();
        }
        Self::new(shape.to_vec(), vec![self.contiguous::<T>()], Kind::Reshape, Rule::Reshape)
    }

    /// The first node under any reshapes and strides.
    pub fn unshaped(self: &Rc<Self>) -> &Rc<Self> {
        let mut node = self;
        while let Kind::Reshape | Kind::Strided { .. } = node.kind {
            node = &node.inputs[0];
        }
        node
    }

    /// An array in which each element is its own row-major index.
    pub fn indices(shape: Vec<usize>) -> Rc<Self> {
        Self::new(shape, Vec::new(), Kind::Index, Rule::Zero)
    }

    pub fn stage<S: Stored>(
        inputs: Vec<Rc<Self>>,
        shape: Vec<usize>,
        rule: Rule,
        run: impl Fn(&Evaluation, &Node) -> Result<S> + 'static,
    ) -> Rc<Self> {
        // SAFETY: `run` borrows nothing.
        unsafe { Self::borrowing_stage(inputs, shape, rule, run) }
    }

    /// # Safety
    ///
    /// The node is not evaluated once a borrow of `run` has ended, and dropping `run` uses none.
    pub unsafe fn borrowing_stage<'r, S: Stored>(
        inputs: Vec<Rc<Self>>,
        shape: Vec<usize>,
        rule: Rule,
        run: impl Fn(&Evaluation, &Node) -> Result<S> + 'r,
    ) -> Rc<Self> {
        let run: Box<StageFn<'r>> =
            Box::new(move |evaluation, node| Ok(Box::new(run(evaluation, node)?)));
        // SAFETY: only the lifetime changes, which the caller answers for.
        let run = unsafe { std::mem::transmute::<Box<StageFn<'r>>, Box<StageFn<'static>>>(run) };
        Self::new(shape, inputs, Kind::Stage(run, Fusion::None), rule)
    }

    pub fn check(&self) -> Result<()> {
        if let Kind::Failed(error) = &self.kind { Err(error.clone()) } else { Ok(()) }
    }

    /// Its own address, or that of its array, so that all uses of an array count as one node.
    pub fn identity(&self) -> *const () {
        if let Kind::Array(array, _) = self.kind {
            array.cast()
        } else {
            std::ptr::from_ref(self).cast()
        }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn extent(&self, axis: usize) -> Result<usize> {
        self.shape.get(axis).copied().ok_or(Error::Axis { axis, rank: self.shape.len() })
    }

    /// This node and all that it depends on, once each, and each after its inputs.
    pub fn topological_order(self: &Rc<Self>) -> Vec<&Rc<Self>> {
        let (mut order, mut seen, mut pending) =
            (Vec::new(), FxHashSet::default(), vec![(self, false)]);
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                order.push(node);
            } else if seen.insert(Rc::as_ptr(node)) {
                pending.push((node, true));
                pending.extend(node.inputs.iter().map(|input| (input, false)));
            }
        }
        order
    }
}

/// A long chain would overflow the stack if each node dropped the next.
impl Drop for Node {
    fn drop(&mut self) {
        while let Some(input) = self.inputs.pop() {
            if let Some(mut input) = Rc::into_inner(input) {
                self.inputs.append(&mut input.inputs);
            }
        }
    }
}

/// None if the product of the non-zero extents overflows, even for an empty shape.
pub fn element_count(shape: &[usize]) -> Option<usize> {
    let product =
        shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent.max(1)))?;
    Some(if shape.contains(&0) { 0 } else { product })
}

/// Shapes line up at their last axes. An axis that is missing, or of extent 1, stretches.
pub fn common_shape(left: &[usize], right: &[usize]) -> Result<Vec<usize>> {
    let (long, short) = if left.len() >= right.len() { (left, right) } else { (right, left) };
    let mut shape = long.to_vec();
    for (extent, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            return Err(Error::Broadcast { left: left.to_vec(), right: right.to_vec() });
        }
    }
    Ok(shape)
}
