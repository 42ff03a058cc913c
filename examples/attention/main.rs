//! Causal flash attention, checked against the same formula written with arrays.

mod kernel;

use kernel::{WIDTH, attention};
use warpsmith::half::bf16;
use warpsmith::prelude::*;

const HEADS: usize = 2;
const TOKENS: usize = 300;

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    // As one projection leaves them: each token has a query, a key and a value for each head.
    let projected =
        Array::<f32>::normal(&dev, &[1, TOKENS, 3, HEADS, WIDTH], 1)?.cast::<bf16>().eval()?;
    let [q, k, v] = [0, 1, 2].map(|i| projected.index_axis(2, i).permute(&[0, 2, 1, 3]));
    let mut out = Array::zeros(&dev, &[1, HEADS, TOKENS, WIDTH])?;
    attention(q.clone(), k.clone(), v.clone(), &mut out)?;

    let [q, k, v] = [q, k, v].map(|side| side.cast::<f32>());
    let token = Array::arange(&dev, 0, TOKENS as u32, 1)?;
    let scores = q.matmul(k.permute(&[0, 1, 3, 2])) / (WIDTH as f32).sqrt();
    let weights = token.insert_axis(1).ge(&token).select(scores.exp(), 0.0);
    let expected = weights.matmul(v) / weights.along(&[3]).sum().insert_axis(3);
    let error = (out.cast::<f32>() - expected).abs().max().item()?;

    println!("attended over {TOKENS} tokens on {dev}, to within {error:.4}");
    assert!(error < 0.02);
    Ok(())
}
