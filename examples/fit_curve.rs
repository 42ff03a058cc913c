//! Trains a small network to follow a curve, by least absolute error, which outliers hardly move.

use std::iter::zip;

use warpsmith::prelude::*;

const POINTS: usize = 400;
const HIDDEN: usize = 16;
const STEPS: i32 = 400;

/// The weights and the biases of two layers.
type Parameters = [Array<f32>; 4];

/// When it is evaluated, each layer is one kernel.
fn network<'a>(x: &'a Array<f32>, [w1, b1, w2, b2]: &'a Parameters) -> Expr<'a, f32> {
    (x.matmul(w1) + b1).tanh().matmul(w2) + b2
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let uniform = |seed| Array::<f32>::uniform(&dev, &[POINTS, 1], seed);
    let (x, noise, luck) = ((&uniform(1)? * 6.0 - 3.0).eval()?, uniform(2)?, uniform(3)?);
    // A sine with a little noise, and one point in twenty far above it.
    let y = (x.sin() + luck.lt(0.05).select(100.0f32, (&noise - 0.5) * 0.1)).eval()?;

    let normal = |shape: &[usize], seed| (&Array::<f32>::normal(&dev, shape, seed)? * 0.5).eval();
    let mut parameters = [
        normal(&[1, HIDDEN], 4)?,
        normal(&[HIDDEN], 5)?,
        normal(&[HIDDEN, 1], 6)?,
        normal(&[1], 7)?,
    ];
    let mut velocities = parameters.clone();
    velocities.iter_mut().try_for_each(|velocity| velocity.fill(0.0))?;
    for step in 0..STEPS {
        let gradients =
            (network(&x, &parameters) - &y).abs().mean().grads(parameters.each_ref())?;
        let rate = 0.05 * 0.99f32.powi(step);
        for ((parameter, velocity), gradient) in
            zip(zip(&mut parameters, &mut velocities), &gradients)
        {
            velocity.update(|velocity| 0.9 * velocity + gradient)?;
            parameter.update(|parameter| parameter - rate * &*velocity)?;
        }
    }

    let error = (network(&x, &parameters) - x.sin()).abs().mean().item()?;
    println!("after {STEPS} steps, the network is {error:.3} from the curve on average");
    assert!(error < 0.05);
    Ok(())
}
