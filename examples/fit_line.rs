//! Fits a line by least absolute error, which outliers hardly move, with gradients of an expression.

use warpsmith::prelude::*;

const POINTS: usize = 2000;

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let random = |seed| Array::<f32>::uniform(&dev, &[POINTS], seed);
    let (x, noise, luck) = (random(1)?, random(2)?, random(3)?);
    // The line y = 3x - 1 with a little noise, and one point in twenty far above it.
    let y = (3.0 * &x - 1.0 + luck.lt(0.05).select(100.0f32, (&noise - 0.5) * 0.1)).eval()?;

    let (mut slope, mut intercept) = (Array::zeros(&dev, &[])?, Array::zeros(&dev, &[])?);
    for step in 0..300 {
        let error = (&x * &slope + &intercept - &y).abs().mean();
        let [by_slope, by_intercept] = error.grads([&slope, &intercept])?;
        let rate = 0.98f32.powi(step);
        slope.update(|slope| slope - rate * &by_slope)?;
        intercept.update(|intercept| intercept - rate * &by_intercept)?;
    }

    println!("slope {slope:.3}, intercept {intercept:.3}");
    assert!((slope.item()? - 3.0).abs() < 0.02 && (intercept.item()? + 1.0).abs() < 0.02);
    Ok(())
}
