//! Lazy expressions over arrays and scalars.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use super::node::{Kind, Node};
use crate::array::eval::Evaluation;
use crate::array::eval::load::Stored;
use crate::array::grad::Rule;
use crate::array::grad::dependence::Dependences;
use crate::code::Location;
use crate::host::Part;
use crate::prelude::*;
use crate::{Result, Storage, StorageMut};

/// Elements of type `T` that are yet to be computed from the arrays that it borrows.
///
/// Operators and methods take expressions, `&Array`s and scalars, and broadcast them as NumPy does.
/// Nothing runs until [`eval`](Self::eval), [`grad`](Self::grad) or [`Array::assign`], which also
/// return any error in the shapes. All elementwise steps and views then make one kernel, which has no
/// temporaries. A reduction shares the kernel of what comes before it.
///
/// ```
/// use warpsmith::prelude::*;
///
/// let dev = Device::auto()?;
/// let x = dev.upload(&[-2.0f32, 0.0, 3.0])?.reshape(&[3])?;
/// assert_eq!((x.abs() + 1.0).eval()?.to_vec()?, [3.0, 1.0, 4.0]);
/// assert_eq!((x.abs() + 1.0).sum().grad(&x)?.to_vec()?, [-1.0, 0.0, 1.0]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[must_use = "an expression does nothing until `.eval()` is called"]
pub struct Expr<'a, T> {
    pub(in crate::array) node: Rc<Node>,
    // Only this has the lifetime, so that the borrows end at the last use and not at the drop.
    borrows: PhantomData<&'a T>,
}

impl<'a, T> Expr<'a, T> {
    /// The node's elements must be `T`s, and all that it borrows must last for `'a`.
    pub(in crate::array) fn of(node: Rc<Node>) -> Self {
        Self { node, borrows: PhantomData }
    }

    /// The shape that the result will have.
    ///
    /// # Errors
    ///
    /// If some step's shapes, axes or ranges do not fit.
    pub fn shape(&self) -> Result<&[usize]> {
        self.node.check().map(|()| &self.node.shape[..])
    }

    /// A step of the library's own. Its panics name the line that asked for it.
    #[track_caller]
    pub(in crate::array) fn step<Signature: 'static>(
        function: impl DeviceFn<Signature> + 'static,
        inputs: &[&Rc<Node>],
        rule: Rule,
    ) -> Self {
        Self::of(Node::map(Part::new(function).blaming(caller()), inputs, rule))
    }
}

impl<T: DeviceData> Expr<'_, T> {
    /// Computes the elements into a new array. Like a launch, that is queued and not waited for.
    ///
    /// # Errors
    ///
    /// If shapes, axes or ranges do not fit, the arrays are on different devices, or memory is short.
    pub fn eval(&self) -> Result<Array<T>> {
        let array = Evaluation::of(&self.node)?.evaluate(&self.node)?;
        Ok(array.with_lineage(Dependences::of(&self.node).lineage()))
    }
}

impl<T: DeviceData, S: StorageMut<T>> Array<T, S> {
    /// Computes an expression into this array, broadcasting it to the array's shape.
    ///
    /// # Errors
    ///
    /// Those of [`Expr::eval`]. The array is then as it was.
    pub fn assign<'a>(&mut self, value: impl Into<Expr<'a, T>>) -> Result<()> {
        let (root, mut evaluation) =
            (value.into().node.broadcast(&self.shape), Evaluation::on(self.device()));
        evaluation.run_stages(&root)?;
        let rest = self.source_of_rest();
        evaluation.write(&root, self)?;
        self.set_lineage(Dependences::of(&root).lineage_with(rest));
        Ok(())
    }
}

#[track_caller]
pub fn caller() -> Location {
    let at = std::panic::Location::caller();
    Location { file: at.file(), line: at.line(), column: at.column() }
}

impl<'a, T: DeviceData, S: Storage<T>> From<&'a Array<T, S>> for Expr<'a, T> {
    fn from(array: &'a Array<T, S>) -> Self {
        let kind = Kind::Array(array.span() as &dyn Stored, array.source());
        Self::of(Node::new(array.shape.clone(), Vec::new(), kind, Rule::Zero))
    }
}

impl<'a, T> From<&Expr<'a, T>> for Expr<'a, T> {
    fn from(expr: &Expr<'a, T>) -> Self {
        expr.clone()
    }
}

/// A scalar is an expression of rank 0.
impl<T: DeviceData> From<T> for Expr<'_, T> {
    fn from(value: T) -> Self {
        Self::of(Node::map(Part::new(device_fn!(move || -> T { value })), &[], Rule::Zero))
    }
}

/// A clone shares its steps, which a kernel computes only once.
impl<T> Clone for Expr<'_, T> {
    fn clone(&self) -> Self {
        Self::of(self.node.clone())
    }
}

impl<T> fmt::Debug for Expr<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            Ok(shape) => write!(f, "{shape:?} of {}, not evaluated", type_name::<T>()),
            Err(error) => write!(f, "a failed expression: {error}"),
        }
    }
}

/// Defines methods of an `Expr<'a, _>`, and gives an `Array` the same.
macro_rules! operand_methods {
    (
        impl<$a:lifetime $(, $T:ident: $bound:path)?> $element:ty {$(
            $(#[$attribute:meta])*
            fn $name:ident $([$($generics:tt)*])? (&$this:ident $(, $argument:ident: $ty:ty)*) -> $result:ty $body:block
        )*}
    ) => {
        impl<$a $(, $T: $bound)?> Expr<$a, $element> {$(
            $(#[$attribute])*
            #[track_caller]
            pub fn $name $(<$($generics)*>)? (&$this $(, $argument: $ty)*) -> $result $body
        )*}

        impl<$a $(, $T: $bound)?, S: $crate::Storage<$element>> Array<$element, S> {$(
            #[doc = concat!("[`Expr::", stringify!($name), "`] of this array.")]
            #[track_caller]
            pub fn $name $(<$($generics)*>)? (&$a $this $(, $argument: $ty)*) -> $result {
                Expr::<$a, $element>::from($this).$name($($argument),*)
            }
        )*}
    };
}
pub(in crate::array) use operand_methods;
