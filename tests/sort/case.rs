//! One input with one request, which any of the sorts can be checked on.

use std::fmt::Debug;

use fastrand::Rng;
use warpsmith::prelude::*;

use crate::distributions::Distribution;
use crate::key_types::{Key, draw};
use crate::oracle::{Expected, Options, along, any_distribution, any_len};

/// Keys in a shape, and the axis and order to sort them in.
pub struct Case<T> {
    pub dev: Device,
    pub keys: Vec<T>,
    pub shape: Vec<usize>,
    pub axis: usize,
    pub options: Options,
    pub expected: Expected,
}

impl<T: Key> Case<T> {
    pub fn new(
        dev: &Device,
        distribution: Distribution,
        shape: &[usize],
        axis: usize,
        options: Options,
    ) -> Self {
        let keys = draw(distribution, shape.iter().product());
        Self::of(dev, keys, shape, axis, options, distribution)
    }

    /// A failure names `what` the keys are.
    pub fn of(
        dev: &Device,
        keys: Vec<T>,
        shape: &[usize],
        axis: usize,
        options: Options,
        what: impl Debug,
    ) -> Self {
        let expected = Expected::new(&keys, &along(shape, axis), &options, (what, shape, axis));
        Self { dev: dev.clone(), keys, shape: shape.to_vec(), axis, options, expected }
    }

    /// About `limit` keys at most, in up to `max_rank` dimensions.
    pub fn random(dev: &Device, rng: &mut Rng, max_rank: usize, limit: usize) -> Self {
        let (mut shape, mut room) = (Vec::new(), limit);
        for _ in 0..rng.usize(1..=max_rank) {
            shape.push(any_len(rng, room));
            room /= shape[shape.len() - 1];
        }
        rng.shuffle(&mut shape);
        let axis = rng.usize(..shape.len());
        Self::new(dev, any_distribution(rng), &shape, axis, Options::random::<T>(rng))
    }

    pub fn order(&self) -> Order {
        self.options.order().axis(self.axis)
    }

    pub fn upload<V: DeviceData>(&self, values: &[V]) -> Array<V> {
        self.dev.upload(values).unwrap().reshape(&self.shape).unwrap()
    }

    pub fn check_sort(&self) {
        let mut keys = self.upload(&self.keys);
        keys.sort_with(self.order()).unwrap();
        self.expected.assert_lone_keys("sort", &keys, &self.keys);
    }

    /// Both widths of index, and the form that also sorts the keys.
    pub fn check_argsorts(&self) {
        let (mut keys, expected) = (self.upload(&self.keys), &self.expected);
        let narrow = keys.argsort_u32_with(self.order()).unwrap().to_vec().unwrap();
        let narrow: Vec<usize> = narrow.into_iter().map(|index| index as usize).collect();
        expected.assert_same("argsort_u32", &narrow, &expected.positions);
        let wide = keys.argsort_with(self.order()).unwrap();
        assert_eq!(wide.shape(), self.shape);
        expected.assert_same("argsort", &wide.to_vec().unwrap(), &expected.positions);
        self.check_sort_and_argsort_of(&mut keys);
    }

    pub fn check_sort_and_argsort(&self) {
        self.check_sort_and_argsort_of(&mut self.upload(&self.keys));
    }

    fn check_sort_and_argsort_of(&self, keys: &mut Array<T>) {
        let positions = keys.sort_and_argsort_with(self.order()).unwrap().to_vec().unwrap();
        self.expected.assert_same("sort_and_argsort", &positions, &self.expected.positions);
        self.expected.assert_keys("sort_and_argsort", keys, &self.keys);
    }

    pub fn check_pairs<V: DeviceData + PartialEq + Debug>(&self, value: impl Fn(usize) -> V) {
        let input: Vec<V> = (0..self.keys.len()).map(value).collect();
        let (mut keys, mut values) = (self.upload(&self.keys), self.upload(&input));
        keys.sort_pairs_with(&mut values, self.order()).unwrap();
        self.expected.assert_same(
            "sort_pairs",
            &values.to_vec().unwrap(),
            &self.expected.moved(&input),
        );
        self.expected.assert_keys("sort_pairs", &keys, &self.keys);
    }
}
