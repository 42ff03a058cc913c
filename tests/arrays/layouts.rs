//! Random views that have a given shape, made both here and by `ndarray`.

use std::ops::Range;

use fastrand::Rng;
use ndarray::{ArrayD, ArrayViewD, Axis};
use warpsmith::prelude::*;

use crate::support::{draw, upload};

#[derive(Debug)]
pub enum View {
    Permute(Vec<usize>),
    Slice(usize, Range<usize>, isize),
    Index(usize, usize),
    Insert(usize),
    Broadcast(Vec<usize>),
}

/// The shape of an array, and the views that are taken of it in turn. Only the last can broadcast.
#[derive(Debug)]
pub struct Layout {
    pub stored: Vec<usize>,
    pub views: Vec<View>,
}

impl Layout {
    pub fn contiguous(shape: &[usize]) -> Self {
        Self { stored: shape.to_vec(), views: Vec::new() }
    }

    /// No two axes can be joined and no row is contiguous, so each rank makes one pattern of strides.
    pub fn scattered(random: &mut Rng, shape: &[usize]) -> Self {
        let mut layout = Self::contiguous(shape);
        layout.permute(random);
        for axis in 0..shape.len() {
            let step = if shape.len() > 4 { 1 } else { random.isize(1..4) };
            layout.slice(random, axis, step);
        }
        layout.index(random, shape.len());
        layout
    }

    /// Any views, in any order.
    pub fn random(random: &mut Rng, shape: &[usize]) -> Self {
        let mut layout = Self::contiguous(shape);
        if random.u8(..3) == 0 {
            let missing = random.usize(..=shape.len()) / 2;
            let stretched = |&extent| if random.bool() { 1 } else { extent };
            layout.stored = shape[missing..].iter().map(stretched).collect();
            layout.views.push(View::Broadcast(shape.to_vec()));
        }
        for _ in 0..random.u8(..5) {
            let (rank, step) = (layout.stored.len(), random.isize(1..4));
            let axis = random.usize(..=rank);
            match random.u8(..4) {
                0 => layout.permute(random),
                _ if layout.stored.get(axis) == Some(&1) && random.bool() => {
                    layout.stored.remove(axis);
                    layout.views.insert(0, View::Insert(axis));
                }
                1.. if axis < rank => layout.slice(random, axis, step),
                _ => layout.index(random, axis),
            }
        }
        layout
    }

    fn permute(&mut self, random: &mut Rng) {
        let mut axes = Vec::from_iter(0..self.stored.len());
        random.shuffle(&mut axes);
        for (&axis, extent) in axes.iter().zip(self.stored.clone()) {
            self.stored[axis] = extent;
        }
        self.views.insert(0, View::Permute(axes));
    }

    /// Forwards or backwards, with a margin on one side.
    fn slice(&mut self, random: &mut Rng, axis: usize, step: isize) {
        let whole = self.stored[axis] * step as usize;
        let (start, len) = (random.usize(..2), whole.saturating_sub(random.usize(..step as usize)));
        self.stored[axis] = whole + 1;
        let step = if random.bool() { step } else { -step };
        self.views.insert(0, View::Slice(axis, start..start + len, step));
    }

    fn index(&mut self, random: &mut Rng, axis: usize) {
        self.stored.insert(axis, 2);
        self.views.insert(0, View::Index(axis, random.usize(..2)));
    }

    pub fn on_device<'a, T: DeviceData>(&self, stored: &'a Array<T>) -> Expr<'a, T> {
        self.views.iter().fold(stored.into(), |expr: Expr<T>, view| match *view {
            View::Permute(ref axes) => expr.permute(axes),
            View::Slice(axis, ref range, step) => expr.slice_axis(axis, range.clone(), step),
            View::Index(axis, index) => expr.index_axis(axis, index),
            View::Insert(axis) => expr.insert_axis(axis),
            View::Broadcast(ref shape) => expr.broadcast_to(shape),
        })
    }

    pub fn on_host<T: Clone>(&self, mut host: ArrayViewD<T>) -> ArrayD<T> {
        for view in &self.views {
            host = match *view {
                View::Permute(ref axes) => host.permuted_axes(&axes[..]),
                View::Slice(axis, ref range, step) => host
                    .slice_axis_move(Axis(axis), ndarray::Slice::from(range.clone()).step_by(step)),
                View::Index(axis, index) => host.index_axis_move(Axis(axis), index),
                View::Insert(axis) => host.insert_axis(Axis(axis)),
                View::Broadcast(ref shape) => {
                    return host.broadcast(&shape[..]).unwrap().to_owned();
                }
            };
        }
        host.to_owned()
    }

    /// An array of the stored shape, and what the views make of it.
    pub fn draw<T: DeviceData>(
        &self,
        dev: &Device,
        random: &mut Rng,
        element: fn(&mut Rng) -> T,
    ) -> (Array<T>, ArrayD<T>) {
        let stored = draw(random, &self.stored, element);
        (upload(dev, &stored), self.on_host(stored.view()))
    }
}

/// A few thousand elements at most, and no extent below `least`.
pub fn shape(random: &mut Rng, rank: usize, least: usize) -> Vec<usize> {
    let most = [0, 1100, 30, 9, 5, 3, 3].get(rank).copied().unwrap_or(2);
    (0..rank).map(|_| random.usize(least..=most)).collect()
}
