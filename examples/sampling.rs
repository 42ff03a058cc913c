//! Draws a token from the `K` likeliest of each row of logits, as a language model does.

use warpsmith::prelude::*;

const K: usize = 40;
const TEMPERATURE: f32 = 0.7;

fn main() -> warpsmith::Result<()> {
    let (rows, vocabulary) = (4, 10_000);
    let dev = Device::auto()?;
    let logits = Array::<f32>::normal(&dev, &[rows, vocabulary], 1)?;
    let luck = Array::<f32>::uniform(&dev, &[rows, 1], 2)?;

    // A token's chance is in proportion to its softmax, so its stretch of the running sums is that long.
    let (best, tokens) = logits.top_k(K)?;
    let sums = ((&best - best.slice_axis(1, ..1, 1)) / TEMPERATURE).exp().cumsum(1).eval()?;
    let thresholds = (&luck * sums.slice_axis(1, K - 1.., 1)).eval()?;
    let ranks = sums.searchsorted(&thresholds, Side::Right)?;
    let chosen = tokens.take_along(1, &ranks).eval()?.to_vec()?;

    let luck = luck.to_vec()?;
    for (row, logits) in logits.to_vec()?.chunks(vocabulary).enumerate() {
        let mut tokens: Vec<usize> = (0..vocabulary).collect();
        tokens.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let weight = |&token: &usize| ((logits[token] - logits[tokens[0]]) / TEMPERATURE).exp();
        let mut left = luck[row] * tokens[..K].iter().map(weight).sum::<f32>();
        let drawn = tokens[..K].iter().find(|token| {
            left -= weight(token);
            left < 0.0
        });
        assert_eq!(Some(&chosen[row]), drawn);
    }
    println!("drew the tokens {chosen:?}");
    Ok(())
}
