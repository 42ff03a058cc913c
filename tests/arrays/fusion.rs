//! An expression is one kernel, without temporaries, up to its limits.

use std::cell::Cell;
use std::fmt::Debug;
use std::sync::Once;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_refused, device, elements, vector};

thread_local!(static LOADED: Cell<usize> = const { Cell::new(0) });

/// Counts the kernels that each thread has its devices load.
struct Counter;

impl Subscriber for Counter {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, value: &dyn Debug| {
            LOADED.set(LOADED.get() + usize::from(format!("{value:?}") == "loaded"));
        });
    }
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

pub fn start_counting() {
    static START: Once = Once::new();
    START.call_once(|| tracing::subscriber::set_global_default(Counter).unwrap());
}

#[test]
fn a_long_loop_is_one_kernel_whatever_its_scalars() {
    let (dev, values) = (device(), [0.1f32, 0.5, 0.7]);
    let (x, before) = (vector(&dev, &values), LOADED.get());
    for rate in [3.9, 3.7] {
        // Each step uses the last twice, so as a tree this would have 2^50 leaves.
        let orbit = (0..50).fold(Expr::from(&x), |y, _| &y * rate * (1.0 - &y));
        assert_eq!(elements(orbit), values.map(|x| (0..50).fold(x, |y, _| y * rate * (1.0 - y))));
    }
    assert_eq!(LOADED.get() - before, 1);
}

#[test]
fn no_step_is_ever_stored() {
    let (x, before) = (vector(&device(), &[1i64, 2, 3]), LOADED.get());
    let vast = x.broadcast_to(&[1 << 50, 3]) * 2 + 1;
    assert_eq!(elements(vast.index_axis(0, 1 << 49).sum()), [15]);
    assert_eq!(LOADED.get() - before, 1);
}

#[test]
fn too_many_steps_are_refused_without_overflowing_the_stack() {
    let x = vector(&device(), &[1.0f32, 2.0]);
    let deep = (0..30_000).fold(Expr::from(&x), |y, _| y * &x);
    assert_refused(deep.eval(), &["can have 4096 operations and operands"]);
    assert_refused(deep.sum().grad(&x), &["can have 4096 operations and operands"]);

    let viewed = (0..30_001).fold(Expr::from(&x), |y, _| y.slice_axis(0, .., -1));
    assert_eq!(elements(viewed), [2.0, 1.0]);
}

#[test]
#[ignore = "slow to compile"]
fn the_most_steps_make_one_kernel() {
    let x = vector(&device(), &[1.0f32, -0.5]);
    let longest = (1..4096).fold(Expr::from(&x), |y, _| y + &x);
    assert_eq!(elements(longest), [4096.0, -2048.0]);
}

#[test]
fn too_many_scalars_are_refused() {
    let x = vector(&device(), &[1.0f64]);
    let long = (0..600).fold(Expr::from(&x), |y, _| y + 1.0);
    assert_refused(long.eval(), &["bytes of arguments", "4096"]);
}

#[test]
fn a_graph_replays_an_expression_on_new_elements() -> Result<()> {
    let dev = device();
    let (mut x, mut centred) = (vector(&dev, &[0i64; 3]), vector(&dev, &[0i64; 3]));
    let graph = dev.capture(|| centred.assign(&x * 3 - x.sum()))?;
    for (input, expected) in [([1, 2, 6], [-6, -3, 9]), ([0, 0, -1], [1, 1, -2])] {
        x.copy_from_host(&input)?;
        graph.replay().reading(&x).writing(&mut centred).launch()?;
        assert_eq!(centred.to_vec()?, expected);
    }
    Ok(())
}
