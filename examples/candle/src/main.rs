//! A kernel and a sort on candle's tensors, where they are: the likeliest next tokens after a penalty on repeats.
//!
//! `cargo run --release` in this folder runs on the CPU, and with `--features cuda` on a GPU.

use candle_core::{DType, Tensor};
use warpsmith::prelude::*;

const PENALTY: f32 = 1.5;

/// A thread for each token of each row's history, which has none twice.
#[kernel]
fn penalise(history: NdSlice<'_, u32, 2>, mut logits: NdSliceMut<'_, f32, 2>) {
    let [rows, len] = history.shape();
    let i = thread::global_id();
    if i < rows * len {
        logits[[i / len, history[[i / len, i % len]] as usize]] -= PENALTY;
    }
}

fn main() -> candle_core::Result<()> {
    let candle = candle_core::Device::cuda_if_available(0)?;
    let dev = Device::from_candle(&candle)?;
    let (rows, vocabulary) = (4, 1000);
    let logits = Tensor::randn(0f32, 1.0, (rows, vocabulary), &candle)?;
    // A transposed view, which the kernel reads by its strides.
    let history = Tensor::arange(0, 100 * rows as u32, &candle)?.reshape((100, rows))?.t()?;

    let penalties = Tensor::full(-PENALTY, history.shape(), &candle)?.contiguous()?;
    let expected = logits.scatter_add(&history.contiguous()?, &penalties, 1)?;

    let tokens = Tensor::zeros((rows, vocabulary), DType::U32, &candle)?;
    dev.with_candle([&history], [&logits, &tokens], |[history], [mut logits, mut tokens]| {
        let (history, mut logits) = (history.strided::<u32>()?, logits.array_mut::<f32>()?);
        penalise(history.view(), &mut logits).launch(&dev, 100 * rows)?;
        logits.sort_and_argsort_into(&mut tokens.array_mut::<u32>()?, Order::descending())
    })?;
    // candle would not hear of a panic.
    dev.sync()?;

    let sorted = logits.to_vec2::<f32>()?;
    assert_eq!(sorted, expected.sort_last_dim(false)?.0.to_vec2::<f32>()?);
    assert_eq!(sorted, expected.gather(&tokens, 1)?.to_vec2::<f32>()?);
    println!("the five likeliest tokens of each row, on the {dev}:\n{}", tokens.narrow(1, 0, 5)?);
    Ok(())
}
