//! cuBLAS and cuFFT on Warpsmith's buffers, in order with its kernels. It needs a GPU and both libraries.

use std::error::Error;
use std::f32::consts::TAU;

use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::{self, CudaBlas};
use cudarc::cufft::{self, CudaFft, sys::cufftType::CUFFT_R2C};
use warpsmith::prelude::*;

const SIGNALS: usize = 3;
const LEN: usize = 256;
const BINS: usize = LEN / 2 + 1;

/// Signal `i` has `5 * (i + 1)` periods.
#[kernel]
fn waves(signals: &mut [f32]) {
    let i = thread::global_id();
    signals[i] = (TAU * (5 * (i / LEN + 1) * (i % LEN)) as f32 / LEN as f32).sin();
}

fn main() -> Result<(), Box<dyn Error>> {
    let dev = Device::cuda(0)?;
    let stream = dev.cudarc_stream().ok_or("a GPU has a stream")?;
    let mut signals = dev.zeros::<f32>(SIGNALS * LEN)?;
    waves(&mut signals).launch(&dev, Grid::each())?;

    // Each signal times each. To cuBLAS, which is column-major, a signal is a column.
    let (blas, products) = (CudaBlas::new(stream.clone())?, dev.zeros::<f32>(SIGNALS * SIGNALS)?);
    let (n, k, x, out) =
        (SIGNALS as i32, LEN as i32, signals.address() as _, products.address() as _);
    let (handle, t, plain) = (*blas.handle(), CUBLAS_OP_T, CUBLAS_OP_N);
    // SAFETY: the buffers have those sizes, and are freed in the order of the same stream.
    unsafe { cublas::result::sgemm(handle, t, plain, n, n, k, &1.0, x, k, x, k, &0.0, out, n) }?;
    let rounded = products.map(device_fn!(|x: f32| x.round() as i32))?;
    assert_eq!(rounded.to_vec()?, [128, 0, 0, 0, 128, 0, 0, 0, 128]);

    let (fft, spectra) = (
        CudaFft::plan_1d(k, CUFFT_R2C, n, stream.clone())?,
        dev.zeros::<[f32; 2]>(SIGNALS * BINS)?,
    );
    // SAFETY: as above.
    unsafe {
        cufft::result::exec_r2c(fft.handle(), signals.address() as _, spectra.address() as _)
    }?;
    let powers = spectra.map(device_fn!(|z: [f32; 2]| z[0] * z[0] + z[1] * z[1]))?;
    let peaks = powers.reshape(&[SIGNALS, BINS])?.top_k(1)?.1.to_vec()?;
    assert_eq!(peaks, [5, 10, 15]);
    println!("the signals are orthogonal, and have their peaks at {peaks:?}");
    Ok(())
}
