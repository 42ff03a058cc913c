//! Writing an expression into an array, or through a view of one.

use std::rc::Rc;

use super::eval::listing::Load;
use super::eval::{self, Evaluation};
use super::grad::dependence::Dependences;
use super::graph::node::Node;
use super::{StorageMut, StridedMut};
use crate::Result;
use crate::prelude::*;

impl<T: DeviceData, S: StorageMut<T>> Array<T, S> {
    /// Computes an expression into this array, broadcasting it to the array's shape.
    ///
    /// # Errors
    ///
    /// Those of [`Expr::eval`]. The array is then as it was.
    pub fn assign<'a>(&mut self, value: impl Into<Expr<'a, T>>) -> Result<()> {
        self.view_mut().assign(value)
    }

    /// Replaces the elements by an expression of them, as if that were evaluated first.
    ///
    /// It needs no second array if each new element reads only its own old one, or reductions. If a step
    /// panics, the array is as it was.
    ///
    /// # Errors
    ///
    /// Those of [`assign`](Self::assign).
    ///
    /// # Examples
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut w = Device::auto()?.upload(&[1.0f32, 3.0])?.reshape(&[2])?;
    /// let gradient = (&w * &w).sum().grad(&w)?;
    /// w.update(|w| w - &gradient * 0.25)?;
    /// w.view_mut().index_axis(0, 1).update(|last| -last)?;
    /// assert_eq!(w.to_vec()?, [0.5, -1.5]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn update<'a, E: Into<Expr<'a, T>>>(
        &'a mut self,
        change: impl FnOnce(Expr<'a, T>) -> E,
    ) -> Result<()> {
        self.view_mut().update(change)
    }
}

impl<'a, T: DeviceData> StridedMut<'a, T> {
    /// [`Array::assign`] to the elements of this view.
    ///
    /// # Errors
    ///
    /// Also if the view's axes or ranges do not fit.
    pub fn assign<'v>(self, value: impl Into<Expr<'v, T>>) -> Result<()> {
        self.write(&value.into().node, true, Evaluation::write_view)
    }

    /// [`Array::update`] of the elements of this view. Unless they are side by side in memory, it takes scratch
    /// for as many.
    ///
    /// # Errors
    ///
    /// Those of [`assign`](Self::assign).
    pub fn update<E: Into<Expr<'a, T>>>(self, change: impl FnOnce(Expr<'a, T>) -> E) -> Result<()> {
        self.write(&change(self.0.clone()).into().node, false, Evaluation::update_view)
    }

    /// `write` gets the value, the view, and all the elements of the view's array.
    fn write(
        &self,
        value: &Rc<Node>,
        overwrites: bool,
        write: impl FnOnce(&Evaluation, &Rc<Node>, &Rc<Node>, &mut Slice<T>) -> Result<()>,
    ) -> Result<()> {
        let (view, root) = (&self.0.node, value.broadcast(self.0.shape()?));
        // SAFETY: the view borrows its array.
        let load = unsafe { Load::of_view(view) }.expect("it is a view of an array");
        let array = eval::typed::<T>(load.from.expect("an array has elements"));
        let mut evaluation = Evaluation::on(array.device());
        let is_one_write = overwrites && load.is_contiguous(&view.shape);
        evaluation.run_stages(&root, is_one_write.then_some(T::TYPE))?;
        let rest =
            if view.len() < array.len() { Some(array.source()) } else { array.source_of_rest() };
        // SAFETY: that borrow is exclusive, and a kernel that writes the array reads it only through that argument.
        let mut elements = unsafe { array.alias_mut() };
        write(&evaluation, &root, view, &mut elements)?;
        elements.set_lineage(Dependences::of(&root).lineage_with(rest));
        Ok(())
    }
}
