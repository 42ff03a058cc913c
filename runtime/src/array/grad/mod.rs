//! Reverse-mode automatic differentiation, which builds the gradient as another expression.
//!
//! A node's *adjoint* is the derivative of the result with respect to each of its elements. Adjoints
//! are expressions too, so a gradient fuses like any other, and computes only the values that it needs.
//! A maths function or a user's own is differentiated in forward mode, with [`dual`] numbers.
//!
//! Both modes are in Griewank and Walther, *Evaluating Derivatives* (SIAM, 2008).

mod adjoints;
pub mod dependence;
mod derivatives;
pub mod dual;
pub mod dual_map;
pub mod real;

use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::adjoints::term_is_zero;
use self::adjoints::{backward, sum_of};
use self::dependence::Dependences;
use super::eval::Evaluation;
use super::graph::expr::operand_methods;
use super::graph::node::Node;
use super::numbers::{is_double, is_half};
use super::ops::elementwise::convert;
use super::ops::reductions::Axes;
use crate::host::memory::lineage::Source;
use crate::prelude::*;
use crate::{Error, Result, Storage};

/// How the adjoints of a node's inputs follow from its own.
pub enum Rule {
    /// Its derivative is zero.
    Zero,
    View,
    /// An identity view of the result of a closure that captures these arrays.
    Captures(Vec<Source>),
    /// It has no known derivative. The text names the operation for the error.
    Unknown(&'static str),
    /// Each input gets the node's own adjoint.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Abs,
    /// A minimum or maximum of two. The first input that equals the result gets the adjoint. Here and
    /// below, a NaN equals a NaN.
    MinMax,
    Select,
    Reshape,
    /// The inputs follow each other along this axis.
    Concatenate(usize),
    Sum(Axes),
    Product(Axes),
    /// The elements that equal the result share its adjoint.
    Extreme(Axes),
    /// A function of the node, its adjoint and the number of an input.
    Custom(fn(&Rc<Node>, &Adjoint, usize) -> Adjoint),
}

impl Rule {
    /// For steps from integers to integers. Their derivative is not zero, since a `map` can put a
    /// float's bits in an integer.
    pub const INTEGER: Self = Self::Unknown("an operation on integers");
}

/// An adjoint, with the arithmetic of its type. That is `f64` for a node of `f64`, and otherwise `f32`.
#[derive(Clone)]
pub struct Adjoint {
    pub node: Rc<Node>,
    /// Gives values of the node's type as the adjoint's type.
    pub widen: fn(&Rc<Node>) -> Rc<Node>,
    backward: fn(&Rc<Node>, &Self, usize) -> Rc<Node>,
    sum_of: fn(&Rc<Node>, &Rc<Node>) -> Rc<Node>,
}

impl Adjoint {
    /// The adjoint of a node of the float type `T`.
    fn new<T: Num>(node: Rc<Node>) -> Self {
        let widen = if const { is_half::<T>() } {
            |values: &Rc<Node>| convert::<T, f32>(values, Rule::Zero)
        } else {
            Rc::clone
        };
        if const { is_double::<T>() } {
            Self { node, widen, backward: backward::<f64>, sum_of: sum_of::<f64> }
        } else {
            Self { node, widen, backward: backward::<f32>, sum_of: sum_of::<f32> }
        }
    }

    fn constant<T: Float>(value: f32, shape: &[usize]) -> Self {
        let scalar = if const { is_double::<T>() } {
            Expr::<f64>::from(f64::from(value)).node
        } else {
            Expr::<f32>::from(value).node
        };
        Self::new::<T>(scalar.broadcast(shape))
    }

    /// Given the adjoint of a cast of `T` to `U`, that of its input.
    pub fn before_cast<T: Num, U: Num>(&self) -> Self {
        Self::new::<T>(match const { (is_double::<T>(), is_double::<U>()) } {
            (true, false) => convert::<f32, f64>(&self.node, Rule::Zero),
            (false, true) => convert::<f64, f32>(&self.node, Rule::Zero),
            _ => self.node.clone(),
        })
    }

    /// The adjoint rounded to `T`, the type of the node that it belongs to.
    fn rounded<T: Float>(&self) -> Rc<Node> {
        if const { is_half::<T>() } {
            convert::<f32, T>(&self.node, Rule::Zero)
        } else {
            self.node.clone()
        }
    }

    /// Another adjoint of the same type.
    pub fn with(&self, node: Rc<Node>) -> Self {
        Self { node, ..*self }
    }

    /// What this adjoint of a node adds to that of a differentiable input.
    fn for_input(&self, node: &Rc<Node>, input: usize) -> Result<Self> {
        match node.rule {
            Rule::Unknown(step) => {
                Err(Error::Gradient { problem: format!("none passes through {step}") })
            }
            Rule::Custom(rule) => Ok(rule(node, self, input)),
            _ => Ok(self.with((self.backward)(node, self, input))),
        }
    }
}

operand_methods! {
    impl<'a, T: DeviceData> T {
        /// The same elements, as a constant for gradients. So is any array that is evaluated from it.
        ///
        /// ```
        /// use warpsmith::prelude::*;
        ///
        /// let x = Device::auto()?.upload(&[1.0f32, 2.0, 3.0])?.reshape(&[3])?;
        /// let squares = (&x * &x).eval()?;
        /// assert!((&x * &squares).sum().grad(&x).is_err());
        /// assert_eq!((&x * squares.detach()).sum().grad(&x)?.to_vec()?, [1.0, 4.0, 9.0]);
        /// # warpsmith::Result::<()>::Ok(())
        /// ```
        fn detach(&self) -> Expr<'a, T> {
            Expr::of(self.node.with_rule(Rule::Zero))
        }
    }
}

impl<T: Float> Expr<'_, T> {
    /// The derivative of this scalar with respect to each element of one of its arrays. For `f16` and
    /// `bf16` it is worked out in `f32`, and rounded at the end.
    ///
    /// # Errors
    ///
    /// Those of [`eval`](Self::eval), and if the expression has more than one element, does not use the
    /// array, or uses it in a way that no gradient passes: through `map` or `fold`, through a closure's
    /// capture, or through another array that was computed from it. [`detach`](Self::detach) says that
    /// such a use is meant as a constant.
    pub fn grad<U: Float>(&self, array: &Array<U, impl Storage<U>>) -> Result<Array<U>> {
        self.grads([array]).map(|[gradient]| gradient)
    }

    /// [`grad`](Self::grad) for several arrays. A reduction that several need is run once.
    ///
    /// # Errors
    ///
    /// Those of [`grad`](Self::grad).
    pub fn grads<U: Float, const N: usize>(
        &self,
        arrays: [&Array<U, impl Storage<U>>; N],
    ) -> Result<[Array<U>; N]> {
        let shape = self.shape()?;
        if self.node.len() != 1 {
            let problem = format!("it needs a scalar, such as a sum, and this has shape {shape:?}");
            return Err(Error::Gradient { problem });
        }
        let mut evaluation = Evaluation::of(&self.node)?;
        evaluation.keeps_products = true;
        let (nodes, dependences) = (self.node.topological_order(), Dependences::of(&self.node));
        let wanted = arrays.map(|array| ptr::from_ref(array.span()).cast::<()>());
        for (array, address) in arrays.iter().zip(wanted) {
            dependences.check(&array.source(), array.span())?;
            if !nodes.iter().any(|node| node.identity() == address) {
                let problem =
                    format!("the expression does not use this array, of shape {:?}", array.shape);
                return Err(Error::Gradient { problem });
            }
        }
        let adjoints = adjoints_of(&nodes, Adjoint::constant::<T>(1.0, shape), &wanted)?;

        let mut gradients = Vec::new();
        for (array, address) in arrays.iter().zip(wanted) {
            let zeros = || Adjoint::constant::<U>(0.0, &array.shape);
            let adjoint = adjoints.get(&address).cloned().flatten().unwrap_or_else(zeros);
            let gradient = evaluation.evaluate(&adjoint.rounded::<U>())?;
            gradients.push(gradient.with_lineage(dependences.lineage()));
        }
        Ok(gradients.try_into().unwrap_or_else(|_| unreachable!("there is one for each array")))
    }
}

/// The adjoint of each node that leads to a wanted array, by its identity; none if that is zero. The
/// nodes are in order, and the seed is the adjoint of the last.
fn adjoints_of(
    nodes: &[&Rc<Node>],
    seed: Adjoint,
    wanted: &[*const ()],
) -> Result<FxHashMap<*const (), Option<Adjoint>>> {
    let mut adjoints = FxHashMap::<_, Option<Adjoint>>::default();
    for node in nodes {
        let mut inputs = node.differentiable_inputs();
        if wanted.contains(&node.identity())
            || inputs.any(|(_, input)| adjoints.contains_key(&input.identity()))
        {
            adjoints.insert(node.identity(), None);
        }
    }
    if let Some(root) = nodes.last().and_then(|root| adjoints.get_mut(&root.identity())) {
        *root = Some(seed);
    }
    for node in nodes.iter().rev() {
        let Some(Some(adjoint)) = adjoints.get(&node.identity()).cloned() else { continue };
        for (number, input) in node.differentiable_inputs() {
            if let Some(total) = adjoints.get_mut(&input.identity()) {
                let term = adjoint.for_input(node, number)?;
                *total = Some(match total.take() {
                    Some(earlier) => term.with((term.sum_of)(&earlier.node, &term.node)),
                    None => term,
                });
            }
        }
    }
    Ok(adjoints)
}
