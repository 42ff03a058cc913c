//! The elementwise steps after a matrix product, which its kernel takes before it stores anything.

use std::rc::Rc;

use half::{bf16, f16};
use rustc_hash::FxHashMap;

use super::Evaluation;
use super::elementwise::store_vector;
use super::listing::{Listing, Load};
use super::load::VECTOR_LEN;
use super::loop_nest::LoopNest;
use crate::Result;
use crate::array::graph::node::{AxisMap, Fusion, Kind, Node};
use crate::code::{Scalar, Shape, Type};
use crate::host::{Fused, Part};
use crate::prelude::*;

pub struct Product {
    /// Makes a vector of its elements of one of its sums.
    pub round: Part,
    /// Queues the kernels, for a product that has elements.
    pub run: fn(&Evaluation, &Node, &Epilogue, &mut Slice<u8>) -> Result<()>,
}

pub struct Epilogue {
    /// A function of a row, zero, a vector's first column, its length and its sums, that gives it [`Finished`].
    /// The rows of all matrices are numbered together.
    pub finish: Fused,
    /// The result's type, if there is nothing to do but round.
    pub plain: Option<Scalar>,
}

impl Epilogue {
    /// Leaves sums of this type as they are.
    pub fn none(sums: &Type) -> Self {
        let mut finish = Fused::new(5, VECTOR_LEN, None);
        finish.call(erasure(sums).expect("it is a float"), vec![4]);
        Self { finish, plain: Some(sums.scalar()) }
    }
}

/// A vector of floats of any type, so that a product's kernel is not compiled by rustc for each. The size folds away.
#[derive(Clone, Copy, DeviceType)]
pub struct Finished {
    size: usize,
    bits: [u64; VECTOR_LEN],
}

#[device]
impl Finished {
    /// Stores the first `len` from this element on.
    pub fn store(self, out: &mut [u8], at: usize, len: usize) {
        match self.size {
            2 => store_vector(mem::cast_mut(out), at, self.bits.map(|bits| bits as u16), len),
            4 => store_vector(mem::cast_mut(out), at, self.bits.map(|bits| bits as u32), len),
            _ => store_vector(mem::cast_mut(out), at, self.bits, len),
        }
    }
}

/// The step that gives a vector of this type `Finished`, if it is a float.
fn erasure(ty: &Type) -> Option<Part> {
    macro_rules! erase {
        ($T:ty) => {
            Part::new(device_fn!(|vector: [$T; VECTOR_LEN]| -> Finished {
                Finished { size: size_of::<$T>(), bits: vector.map(|x| x.to_bits() as u64) }
            }))
        };
    }
    Some(match ty.shape {
        Shape::Scalar(Scalar::Half("ws::f16")) => erase!(f16),
        Shape::Scalar(Scalar::Half(_)) => erase!(bf16),
        Shape::Scalar(Scalar::F32) => erase!(f32),
        Shape::Scalar(Scalar::F64) => erase!(f64),
        _ => return None,
    })
}

/// For each expression of floats that is only stored, a product that it alone uses, element for element.
///
/// The nodes are in order, and the last is only stored if it has a type in `written`.
pub fn fusions(
    nodes: &[&Rc<Node>],
    written: Option<&'static Type>,
) -> FxHashMap<*const Node, Rc<Node>> {
    if !nodes.iter().any(|node| is_product(node)) {
        return FxHashMap::default();
    }
    let mut uses = FxHashMap::<_, usize>::default();
    for input in nodes.iter().flat_map(|node| &node.inputs) {
        *uses.entry(Rc::as_ptr(input)).or_default() += 1;
    }
    let inner = nodes.iter().filter_map(|node| match node.kind {
        Kind::Stage(_, Fusion::Stores(ty)) if uses[&Rc::as_ptr(&node.inputs[0])] == 1 => {
            Some((&node.inputs[0], ty))
        }
        _ => None,
    });
    let stored =
        inner.chain(nodes.last().copied().zip(written)).filter(|(_, ty)| erasure(ty).is_some());
    stored
        .filter_map(|(root, _)| Some((Rc::as_ptr(root), own_product(root, &uses)?.clone())))
        .collect()
}

fn own_product<'n>(
    root: &'n Rc<Node>,
    uses: &FxHashMap<*const Node, usize>,
) -> Option<&'n Rc<Node>> {
    let (mut pending, mut own_uses) = (vec![root], FxHashMap::<_, usize>::default());
    while let Some(node) = pending.pop() {
        let is_elementwise = match &node.kind {
            _ if is_product(node) => return Some(node),
            Kind::View(axis_maps) => {
                let is_same =
                    |(axis, &axis_map): (usize, &AxisMap)| axis_map == AxisMap::along(axis);
                node.inputs[0].shape == node.shape && axis_maps.iter().enumerate().all(is_same)
            }
            kind => matches!(kind, Kind::Map(_)),
        };
        for input in node.inputs.iter().filter(|_| is_elementwise) {
            let count = own_uses.entry(Rc::as_ptr(input)).or_default();
            *count += 1;
            pending.extend((*count == uses[&Rc::as_ptr(input)]).then_some(input));
        }
    }
    None
}

fn is_product(node: &Node) -> bool {
    matches!(node.kind, Kind::Stage(_, Fusion::Product(_)))
}

impl Evaluation {
    /// Writes an expression of a product's shape, with elements of the float type `ty`. Its other stages have been run.
    pub fn write_product(
        &self,
        product: &Rc<Node>,
        root: &Rc<Node>,
        ty: &Type,
        out: &mut Slice<u8>,
    ) -> Result<()> {
        let Kind::Stage(_, Fusion::Product(Product { round, run })) = &product.kind else {
            unreachable!("it is a product")
        };
        if out.is_empty() {
            return Ok(());
        }
        let listing = Listing::of(root, self)?;
        let is_product = |load: &Load| load.node == Rc::as_ptr(product);
        let nest = LoopNest::by_rows(&listing.loads, &root.shape);
        // SAFETY: the arrays outlive this call, and the kernels keep to the extents.
        let mut finish =
            unsafe { nest.fuse_with(&listing, None, Some((&is_product, round.clone()))) };
        finish.call(erasure(ty).expect("it is a float"), vec![finish.last()]);
        run(
            self,
            product,
            &Epilogue { finish, plain: (listing.steps.len() == 1).then(|| ty.scalar()) },
            out,
        )
    }
}
