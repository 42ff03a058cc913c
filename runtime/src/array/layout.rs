//! Views of a slice in any layout, such as another program's tensor has.

use std::marker::PhantomData;
use std::ops::Range;

use super::StridedMut;
use super::grad::Rule;
use super::graph::node::{Kind, Node};
use crate::prelude::*;
use crate::{Error, Result};

impl<T: DeviceData> Slice<T> {
    /// A view in which index `[i, j, ..]` is element `start + i * strides[0] + j * strides[1] + ..`.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let x = Device::auto()?.upload(&[1, 2, 3, 4])?;
    /// let windows = x.strided(0, &[3, 2], &[1, 1])?;
    /// assert_eq!(windows.along(&[1]).sum().eval()?.to_vec()?, [3, 5, 7]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless each axis has a stride, and each index is that of an element.
    pub fn strided(&self, start: usize, shape: &[usize], strides: &[isize]) -> Result<Expr<'_, T>> {
        let reach = reach(shape, strides)?;
        let fits = || {
            start.checked_add_signed(reach.start).is_some()
                && start.checked_add_signed(reach.end).is_some_and(|end| end <= self.len())
        };
        if !reach.is_empty() && !fits() {
            let (layout, len) = (describe(shape, strides), self.len());
            let problem = format!("{layout} from element {start} reaches beyond {len} elements");
            return Err(Error::Array { problem });
        }
        let elements = Expr::of_slice(self, vec![self.len()]).node;
        let kind = Kind::Strided { start, strides: strides.to_vec() };
        let rule = Rule::Unknown("a strided view of a slice; use an array");
        let node = Node::new(shape.to_vec(), vec![elements], kind, rule);
        node.check().map(|()| Expr::of(node))
    }

    /// As [`strided`](Self::strided), to assign to or for a kernel to write through.
    ///
    /// # Errors
    ///
    /// Also if two indices may name one element: each stride must step over all the axes with smaller ones.
    pub fn strided_mut(
        &mut self,
        start: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<StridedMut<'_, T>> {
        let view = self.strided(start, shape, strides)?;
        expect_distinct(shape, strides).map(|()| StridedMut(view, PhantomData))
    }
}

/// The places of a layout's elements, from that of index zero.
pub fn reach(shape: &[usize], strides: &[isize]) -> Result<Range<isize>> {
    let refusal = |why| Error::Array { problem: format!("{} {why}", describe(shape, strides)) };
    if shape.len() != strides.len() {
        return Err(refusal("needs one stride for each axis"));
    }
    if shape.contains(&0) {
        return Ok(0..0);
    }
    let widen = |Range { start, end }: Range<isize>, (&extent, &stride): (&usize, &isize)| {
        let far = stride.checked_mul((extent - 1).try_into().ok()?)?;
        Some(start.checked_add(far.min(0))?..end.checked_add(far.max(0))?)
    };
    shape
        .iter()
        .zip(strides)
        .try_fold(0..1, widen)
        .ok_or_else(|| refusal("does not fit in the address space"))
}

/// The layout has a [`reach`].
pub fn expect_distinct(shape: &[usize], strides: &[isize]) -> Result<()> {
    let axes = strides.iter().map(|stride| stride.unsigned_abs()).zip(shape.iter().copied());
    let mut axes = Vec::from_iter(axes.filter(|&(_, extent)| extent > 1));
    axes.sort_unstable();
    let nest = |inner: usize, &(stride, extent): &(usize, usize)| {
        (stride >= inner).then(|| inner.saturating_add(stride * (extent - 1)))
    };
    if shape.contains(&0) || axes.iter().try_fold(1, nest).is_some() {
        return Ok(());
    }
    let problem =
        format!("cannot write through {}, which may repeat elements", describe(shape, strides));
    Err(Error::Array { problem })
}

pub fn describe(shape: &[usize], strides: &[isize]) -> String {
    format!("shape {shape:?} with strides {strides:?}")
}
