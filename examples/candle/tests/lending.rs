//! What `with_candle` lends, and what it refuses.

use candle_core::{DType, Result, Tensor};
use warpsmith::prelude::*;

/// With candle's stream for each thread, and with one of its own.
fn on_each_device(test: impl Fn(&candle_core::Device, &Device) -> Result<()>) -> Result<()> {
    let mut devices = vec![candle_core::Device::Cpu];
    if cfg!(feature = "cuda") {
        devices.push(candle_core::Device::new_cuda(0)?);
        devices.push(candle_core::Device::new_cuda_with_stream(0)?);
    }
    devices.iter().try_for_each(|candle| test(candle, &Device::from_candle(candle)?))
}

#[track_caller]
fn assert_error<T>(result: warpsmith::Result<T>, words: &str) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn views_are_read_and_written_where_they_are() -> Result<()> {
    on_each_device(|candle, dev| {
        let from = Tensor::arange(0i64, 12, candle)?.reshape((3, 4))?;
        let to = Tensor::zeros((3, 3), DType::I64, candle)?;
        let (columns, row) = (from.narrow(1, 1, 2)?.t()?, from.get(2)?.narrow(0, 1, 3)?);
        dev.with_candle([&columns, &row], [&to.narrow(1, 1, 2)?.t()?], |[a, b], [mut to]| {
            to.strided_mut::<i64>()?.view_mut().assign(a.strided()?.view() + &b.array()?)
        })?;
        assert_eq!(to.to_vec2::<i64>()?, [[0, 10, 11], [0, 15, 16], [0, 20, 21]]);
        Ok(())
    })
}

#[test]
fn work_goes_in_order_with_candles() -> Result<()> {
    on_each_device(|candle, dev| {
        let len = if dev.is_gpu() { 1 << 24 } else { 1000 };
        let mut x = Tensor::arange(0, len as u32, candle)?;
        for order in [Order::descending(), Order::ascending(), Order::descending()] {
            x = (&x + &x)?;
            dev.with_candle([], [&x], |[], [mut x]| x.array_mut::<u32>()?.sort_with(order))?;
        }
        assert!(x.to_vec1::<u32>()?.into_iter().eq((0..len as u32).rev().map(|i| 8 * i)));
        Ok(())
    })
}

#[test]
fn what_would_alias_or_hang_is_refused() -> Result<()> {
    on_each_device(|candle, dev| {
        let x = Tensor::zeros((2, 3), DType::F32, candle)?;
        let (first, second) = (&x.get(0)?, &x.get(1)?);
        assert_error(dev.with_candle([first], [second], |_, _| Ok(())), "shares its storage");
        assert_error(dev.with_candle([], [first, second], |_, _| Ok(())), "shares its storage");
        assert_error(
            dev.with_candle([], [first], |_, _| dev.with_candle([second], [], |_, _| Ok(()))),
            "cannot be nested",
        );
        assert_error(
            dev.with_candle([&x], [], |[mut x], []| x.array_mut::<f32>().map(drop)),
            "read-only",
        );
        let repeated = first.broadcast_as((2, 3))?;
        assert_error(
            dev.with_candle([], [&repeated], |[], [mut x]| x.strided_mut::<f32>().map(drop)),
            "repeated elements",
        );
        Ok(())
    })
}

#[test]
fn a_wrong_type_or_device_is_named() -> Result<()> {
    on_each_device(|candle, dev| {
        let x = Tensor::zeros(3, DType::BF16, candle)?;
        assert_error(
            dev.with_candle([&x], [], |[x], []| x.array::<f32>().map(drop)),
            "expected a tensor of f32, but found one of bf16",
        );
        let small = Tensor::zeros(3, DType::F8E4M3, &candle_core::Device::Cpu)?;
        let words = if dev.is_gpu() { "is on the CPU" } else { "f8e4m3 cannot be lent" };
        assert_error(dev.with_candle([&small], [], |_, _| Ok(())), words);
        Ok(())
    })
}
