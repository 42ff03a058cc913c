//! Evaluates an expression graph by fusing it into kernels.
//!
//! A *stage*, such as a reduction, needs a kernel and a buffer of its own. Stages run first, in
//! topological order. Everything between them is fused: [`listing`] flattens it to a list of steps,
//! [`loop_nest`] orders the axes and joins the steps into one closure, and a kernel of
//! [`elementwise`] or of [`reduce`] calls that closure for each vector of elements. So can that of a
//! matrix product, as its [`epilogue`].

pub mod elementwise;
pub mod epilogue;
pub mod listing;
pub mod load;
mod loop_nest;
pub mod reduce;
mod tuning;
mod walk;

use std::any::Any;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::load::Stored;
use super::graph::node::{Kind, Node};
use crate::code::Type;
use crate::host::Transaction;
use crate::host::memory::slice::Span;
use crate::prelude::*;
use crate::{Error, Result};

/// The stages that have been run so far. It must not outlive the expressions that it is given.
pub struct Evaluation {
    pub dev: Device,
    stages: FxHashMap<*const Node, (Rc<Node>, Box<dyn Stored>)>,
    /// The products that were left to be run with the expressions that they are in, by those.
    fused: FxHashMap<*const Node, Rc<Node>>,
    /// Whether it keeps each product, as for the several expressions of a gradient.
    pub keeps_products: bool,
    _one_call: Transaction,
}

impl Evaluation {
    pub fn on(dev: &Device) -> Self {
        let (stages, fused) = Default::default();
        Self {
            dev: dev.clone(),
            stages,
            fused,
            keeps_products: false,
            _one_call: dev.transaction(),
        }
    }

    /// An evaluation on the device of the expression's arrays.
    pub fn of(root: &Rc<Node>) -> Result<Self> {
        root.check()?;
        let problem = || "an expression needs an array, to have a device to run on".into();
        let nodes = root.topological_order();
        let dev = nodes.iter().find_map(|node| Some(array(node)?.device()));
        let evaluation = dev.map(Self::on).ok_or_else(|| Error::Array { problem: problem() })?;
        evaluation.check_devices(&nodes).map(|()| evaluation)
    }

    /// `T` is the type of the expression's elements, here and below.
    pub fn evaluate<T: DeviceData>(&mut self, root: &Rc<Node>) -> Result<Array<T>> {
        self.run_stages(root, Some(T::TYPE))?;
        let staged = self
            .stages
            .remove(&Rc::as_ptr(root.unshaped()))
            .map(|(_, stored)| stored as Box<dyn Any>);
        match staged.and_then(|stored| stored.downcast::<Buffer<T>>().ok()) {
            Some(elements) => elements.reshape(&root.shape),
            None => self.elements(root)?.reshape(&root.shape),
        }
    }

    /// `written` is the type of the root's elements, if all that follows is one [`write`](Self::write) of it.
    pub fn run_stages(&mut self, root: &Rc<Node>, written: Option<&'static Type>) -> Result<()> {
        root.check()?;
        let nodes = root.topological_order();
        self.check_devices(&nodes)?;
        if !self.keeps_products {
            self.fused = epilogue::fusions(&nodes, written);
        }
        let left: FxHashSet<_> = self.fused.values().map(Rc::as_ptr).collect();
        for node in nodes {
            if let Kind::Stage(run, _) = &node.kind
                && !self.stages.contains_key(&Rc::as_ptr(node))
                && !left.contains(&Rc::as_ptr(node))
            {
                let result = run(self, node)?;
                self.stages.insert(Rc::as_ptr(node), (node.clone(), result));
            }
        }
        Ok(())
    }

    fn check_devices(&self, nodes: &[&Rc<Node>]) -> Result<()> {
        if nodes.iter().any(|node| array(node).is_some_and(|array| *array.device() != self.dev)) {
            return Err(Error::WrongDevice { what: "an array of the expression".into() });
        }
        Ok(())
    }

    /// The elements of an expression whose stages have been run.
    pub fn elements<T: DeviceData>(&self, root: &Rc<Node>) -> Result<Buffer<T>> {
        let mut elements = self.dev.uninit(root.len())?;
        self.write(root, &mut elements)?;
        Ok(elements)
    }

    /// The elements of a node that is an array or a stage, or one of those reshaped.
    pub fn stored<'e>(&'e self, node: &'e Rc<Node>) -> Option<&'e dyn Stored> {
        let node = node.unshaped();
        array(node).or_else(|| Some(&*self.stages.get(&Rc::as_ptr(node))?.1))
    }

    /// The same for a node that is known to be [contiguous](Node::contiguous).
    pub fn slice<'e, T: DeviceData>(&'e self, node: &'e Rc<Node>) -> &'e Slice<T> {
        typed(self.stored(node).expect("its stage has been run"))
    }
}

pub fn typed<T: DeviceData>(stored: &dyn Stored) -> &Slice<T> {
    let stored: &dyn Any = stored;
    let owned = || stored.downcast_ref::<Buffer<T>>().map(|buffer| &**buffer);
    stored
        .downcast_ref()
        .map(Span::as_slice)
        .or_else(owned)
        .expect("a node has its expression's type")
}

pub fn array(node: &Node) -> Option<&dyn Stored> {
    // SAFETY: nodes are evaluated only through an `Expr`, whose lifetime borrows its arrays.
    if let Kind::Array(array, _) = node.kind { Some(unsafe { &*array }) } else { None }
}
