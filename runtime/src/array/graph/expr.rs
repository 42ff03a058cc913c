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
use crate::array::numbers::is_float;
use crate::code::Location;
use crate::host::Part;
use crate::prelude::*;
use crate::{Error, Result, Storage};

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

    #[cfg(any(feature = "candle", feature = "dlpack"))]
    pub(crate) fn failed(error: Error) -> Self {
        Self::of(Node::failed(error))
    }

    /// The shape that the result will have.
    ///
    /// # Errors
    ///
    /// If some step's shapes, axes or ranges do not fit.
    pub fn shape(&self) -> Result<&[usize]> {
        self.node.check().map(|()| &self.node.shape[..])
    }

    /// A step of the library's own. Its panics name the line that asked for it, and one that gives floats has none.
    #[track_caller]
    pub(in crate::array) fn step<Signature: 'static>(
        function: impl DeviceFn<Signature> + 'static,
        inputs: &[&Rc<Node>],
        rule: Rule,
    ) -> Self
    where
        T: DeviceType,
    {
        let function = Part::new(function).blaming(caller()).may_panic(!is_float::<T>());
        Self::of(Node::map(function, inputs, rule))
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

    /// Computes the only element, and waits for it.
    ///
    /// # Errors
    ///
    /// Those of [`eval`](Self::eval) and of a kernel, and if there is another number of elements.
    pub fn item(&self) -> Result<T> {
        expect_one_element(self.shape()?)?;
        Evaluation::of(&self.node)?.evaluate(&self.node)?.item()
    }
}

impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    /// Waits for the device, and gives the only element.
    ///
    /// # Errors
    ///
    /// Those of [`to_vec`](Slice::to_vec), and if there is another number of elements.
    pub fn item(&self) -> Result<T> {
        expect_one_element(&self.shape)?;
        Ok(self.to_vec()?[0])
    }
}

fn expect_one_element(shape: &[usize]) -> Result<()> {
    if shape.iter().any(|&extent| extent != 1) {
        let problem = format!("`item` needs one element, and the shape is {shape:?}");
        return Err(Error::Array { problem });
    }
    Ok(())
}

#[track_caller]
pub fn caller() -> Location {
    let at = std::panic::Location::caller();
    Location { file: at.file(), line: at.line(), column: at.column() }
}

impl<'a, T: DeviceData> Expr<'a, T> {
    pub(in crate::array) fn of_slice(elements: &'a Slice<T>, shape: Vec<usize>) -> Self {
        let kind = Kind::Array(elements.span() as &dyn Stored, elements.source());
        Self::of(Node::new(shape, Vec::new(), kind, Rule::Zero))
    }
}

impl<'a, T: DeviceData, S: Storage<T>> From<&'a Array<T, S>> for Expr<'a, T> {
    fn from(array: &'a Array<T, S>) -> Self {
        Self::of_slice(array, array.shape.clone())
    }
}

/// A slice is an expression of rank 1.
impl<'a, T: DeviceData> From<&'a Slice<T>> for Expr<'a, T> {
    fn from(slice: &'a Slice<T>) -> Self {
        // It may be all of a gradient's variable, but in another shape.
        let rule = Rule::Unknown("a slice; use the array");
        let elements = Self::of_slice(slice, vec![slice.len()]).node;
        Self::of(Node::new(vec![slice.len()], vec![elements], Kind::Reshape, rule))
    }
}

impl<'a, T: DeviceData> From<&'a Buffer<T>> for Expr<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::from(&**buffer)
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
        let constant = Part::new(device_fn!(move || -> T { value })).may_panic(false);
        Self::of(Node::map(constant, &[], Rule::Zero))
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
