//! Gradients, by going backwards through an expression and building another.
//!
//! A node's *adjoint* is the derivative of the result with respect to each of its elements. Adjoints
//! are expressions too, so a gradient fuses like any other, and computes only the values that it needs.

use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::adjoints::{pass_back, sum_of};
use super::evaluation::Evaluation;
use super::node::{Kind, Node};
use super::reductions::Axes;
use crate::prelude::*;
use crate::{Error, Result};

/// How the adjoints of a node's inputs follow from its own.
pub enum Rule {
    /// Its derivative is zero. A view needs no rule, and has this one too.
    Flat,
    /// It has no known derivative, and is named so.
    Unknown(&'static str),
    /// Each input gets the node's own adjoint.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Abs,
    /// The result is the first input that it equals.
    Either,
    Select,
    Sum(Axes),
    Product(Axes),
    /// The elements that equal the result share its adjoint.
    Extreme(Axes),
    /// A function of the node, its adjoint and the number of an input.
    Custom(fn(&Rc<Node>, &Adjoint, usize) -> Adjoint),
}

/// An adjoint, with the arithmetic of its float type.
#[derive(Clone)]
pub struct Adjoint {
    pub node: Rc<Node>,
    pass_back: fn(&Rc<Node>, &Rc<Node>, usize) -> Rc<Node>,
    sum_of: fn(&Rc<Node>, &Rc<Node>) -> Rc<Node>,
}

impl Adjoint {
    pub fn new<T: Num>(node: Rc<Node>) -> Self {
        Self { node, pass_back: pass_back::<T>, sum_of: sum_of::<T> }
    }

    /// Another of the same type.
    pub fn with(&self, node: Rc<Node>) -> Self {
        Self { node, ..*self }
    }

    /// What this adjoint of a node adds to that of an input, unless it is zero.
    fn for_input(&self, node: &Rc<Node>, input: usize) -> Result<Option<Self>> {
        Ok(match node.rule {
            Rule::Unknown(step) => {
                return Err(Error::Gradient { problem: format!("none passes through {step}") });
            }
            Rule::Flat if !matches!(node.kind, Kind::View(_)) => None,
            Rule::Select if input == 0 => None,
            Rule::Custom(rule) => Some(rule(node, self, input)),
            _ => Some(self.with((self.pass_back)(node, &self.node, input))),
        })
    }
}

impl<T: Float> Expr<'_, T> {
    /// The derivative of this scalar with respect to each element of one of its arrays.
    ///
    /// # Errors
    ///
    /// Those of [`eval`](Self::eval), and if the expression has more than one element, does not use the
    /// array, or uses it through `map` or `fold`.
    pub fn grad<U: Float>(&self, array: &Array<U>) -> Result<Array<U>> {
        self.grads([array]).map(|[gradient]| gradient)
    }

    /// [`grad`](Self::grad) for several arrays. A reduction that several need is run once.
    ///
    /// # Errors
    ///
    /// Those of [`grad`](Self::grad).
    pub fn grads<U: Float, const N: usize>(&self, arrays: [&Array<U>; N]) -> Result<[Array<U>; N]> {
        let shape = self.shape()?;
        if self.node.len() != 1 {
            let problem = format!("it needs a scalar, such as a sum, and this has shape {shape:?}");
            return Err(Error::Gradient { problem });
        }
        let seed = Adjoint::new::<T>(Expr::from(T::ONE).node.broadcast(shape));
        let wanted = arrays.map(|array| ptr::from_ref(&array.elements).cast::<()>());
        let adjoints = adjoints_of_arrays(&self.node, seed, &wanted)?;

        let mut evaluation = Evaluation::of(&self.node)?;
        let mut gradients = Vec::new();
        for (array, address) in arrays.iter().zip(wanted) {
            let Some(adjoint) = adjoints.get(&address) else {
                let problem =
                    format!("the expression does not use this array, of shape {:?}", array.shape);
                return Err(Error::Gradient { problem });
            };
            let zeros = || Expr::from(U::ZERO).node.broadcast(&array.shape);
            gradients.push(
                evaluation.evaluate(
                    &adjoint.as_ref().map_or_else(zeros, |adjoint| adjoint.node.clone()),
                )?,
            );
        }
        Ok(gradients.try_into().unwrap_or_else(|_| unreachable!("there is one for each array")))
    }
}

/// The adjoint of each wanted array that the expression uses, by its address; none if that is zero.
fn adjoints_of_arrays(
    root: &Rc<Node>,
    seed: Adjoint,
    wanted: &[*const ()],
) -> Result<FxHashMap<*const (), Option<Adjoint>>> {
    // Only the nodes that lead to a wanted array get an entry.
    let (nodes, mut adjoints) = (root.in_order(), FxHashMap::<_, Option<Adjoint>>::default());
    for node in &nodes {
        let mut inputs = node.inputs.iter();
        if wanted.contains(&node.identity())
            || inputs.any(|input| adjoints.contains_key(&input.identity()))
        {
            adjoints.insert(node.identity(), None);
        }
    }
    adjoints.entry(root.identity()).and_modify(|adjoint| *adjoint = Some(seed));
    for node in nodes.into_iter().rev() {
        let Some(Some(adjoint)) = adjoints.get(&node.identity()).cloned() else { continue };
        for (number, input) in node.inputs.iter().enumerate() {
            if let Some(total) = adjoints.get_mut(&input.identity())
                && let Some(share) = adjoint.for_input(node, number)?
            {
                *total = Some(match total.take() {
                    Some(earlier) => share.with((share.sum_of)(&earlier.node, &share.node)),
                    None => share,
                });
            }
        }
    }
    Ok(adjoints)
}
