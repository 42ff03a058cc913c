//! Products of normal random matrices into existing memory, beside `cublasGemmEx`.

use anyhow::{Context, Result, ensure};
use cudarc::cublas::sys::cublasComputeType_t::{self, *};
use cudarc::cublas::sys::cublasGemmAlgo_t::CUBLAS_GEMM_DFALT;
use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::sys::cudaDataType_t::{self, *};
use cudarc::cublas::{self, CudaBlas};
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;

use crate::{medians, print_line, turn};

/// As a layer keeps its weights: the right side is a transpose.
const AS_A_LAYER: [bool; 2] = [false, true];

/// Rows, columns and depth: three of Llama 3 8B for 4096 tokens, one for a ragged number of them, GPT-2's
/// logits, and a step of decoding.
const LAYERS: [[usize; 3]; 6] = [
    [4096, 6144, 4096],
    [4096, 14336, 4096],
    [4096, 4096, 14336],
    [1237, 4096, 4096],
    [2047, 50257, 768],
    [16, 14336, 4096],
];

struct Kind<T> {
    name: &'static str,
    element: cudaDataType_t,
    compute: cublasComputeType_t,
    multiply: for<'a> fn(Expr<'a, T>, Expr<'a, T>) -> Expr<'a, T>,
    /// Whether cuBLAS's result is ours.
    is_same: bool,
}

const fn plain<T: Float>(
    name: &'static str,
    element: cudaDataType_t,
    compute: cublasComputeType_t,
) -> Kind<T> {
    Kind { name, element, compute, multiply: |a, b| a.matmul(b), is_same: true }
}

const BF16: Kind<bf16> = plain("bf16", CUDA_R_16BF, CUBLAS_COMPUTE_32F);
const F32: Kind<f32> = plain("f32", CUDA_R_32F, CUBLAS_COMPUTE_32F);

pub fn squares(dev: &Device, runs: usize) -> Result<()> {
    [1024, 2048, 4096, 8192]
        .into_iter()
        .try_for_each(|side| compare(dev, runs, &BF16, [side; 3], AS_A_LAYER).map(drop))
}

pub fn layers(dev: &Device, runs: usize) -> Result<()> {
    let ratios = LAYERS.map(|shape| compare(dev, runs, &BF16, shape, AS_A_LAYER));
    let logarithms: f64 = ratios.into_iter().map(|ratio| ratio.map(f64::ln)).sum::<Result<_>>()?;
    println!(
        "bf16\tthe geometric mean of those layers\t\t\t\t{:.2}",
        (logarithms / LAYERS.len() as f64).exp()
    );
    Ok(())
}

pub fn layouts(dev: &Device, runs: usize) -> Result<()> {
    for transposes in [[false, false], [true, false], [true, true]] {
        compare(dev, runs, &BF16, [4096; 3], transposes)?;
    }
    for shape in [[16, 4096, 4096], [256, 256, 65536], [4095; 3]] {
        compare(dev, runs, &BF16, shape, AS_A_LAYER)?;
    }
    let fused = Kind {
        name: "bf16, plus a bias and rectified",
        multiply: |a, b| (a.matmul(&b) + b.index_axis(1, 0)).maximum(bf16::ZERO),
        is_same: false,
        ..BF16
    };
    compare(dev, runs, &fused, [4096; 3], AS_A_LAYER).map(drop)
}

pub fn floats(dev: &Device, runs: usize) -> Result<()> {
    let tf32 = Kind {
        name: "tf32",
        compute: CUBLAS_COMPUTE_32F_FAST_TF32,
        multiply: |a, b| a.matmul_tf32(b),
        ..F32
    };
    compare(dev, runs, &F32, [4096; 3], [false, false])?;
    compare(dev, runs, &F32, [4096; 3], AS_A_LAYER)?;
    compare(dev, runs, &F32, [1024; 3], AS_A_LAYER)?;
    compare(dev, runs, &tf32, [4096; 3], AS_A_LAYER)?;
    compare(
        dev,
        runs,
        &plain::<f16>("f16", CUDA_R_16F, CUBLAS_COMPUTE_32F),
        [4096; 3],
        AS_A_LAYER,
    )?;
    compare(dev, runs, &plain::<f64>("f64", CUDA_R_64F, CUBLAS_COMPUTE_64F), [2048; 3], AS_A_LAYER)
        .map(drop)
}

fn compare<T: Float>(
    dev: &Device,
    runs: usize,
    kind: &Kind<T>,
    [m, n, k]: [usize; 3],
    transposes: [bool; 2],
) -> Result<f64> {
    let stored = |side: usize, mut shape: [usize; 2]| {
        shape.rotate_left(usize::from(transposes[side]));
        Array::<f32>::normal(dev, &shape, side as u64)?.cast::<T>().eval()
    };
    let sides = [stored(0, [m, k])?, stored(1, [k, n])?];
    let [a, b] = [0, 1].map(|side| {
        if transposes[side] { sides[side].transpose() } else { Expr::from(&sides[side]) }
    });
    let (mut ours, theirs) =
        (Array::full(dev, &[m, n], T::ZERO)?, Array::full(dev, &[m, n], T::ZERO)?);

    let blas = CudaBlas::new(dev.cudarc_stream().context("a GPU has a stream")?.clone())?;
    let [a_turn, b_turn] = transposes.map(|is| if is { CUBLAS_OP_T } else { CUBLAS_OP_N });
    let [a_pitch, b_pitch] = sides.each_ref().map(|side| side.shape()[1] as i32);
    let [one, zero]: [*const std::ffi::c_void; 2] = match kind.compute {
        CUBLAS_COMPUTE_64F => [&1.0f64, &0.0].map(|x| std::ptr::from_ref(x).cast()),
        _ => [&1.0f32, &0.0].map(|x| std::ptr::from_ref(x).cast()),
    };
    // cuBLAS is column-major, so it makes the transpose of the product.
    // SAFETY: the arrays have those shapes, and are on the handle's stream.
    let peer = || unsafe {
        let (a, b, c, ty) =
            (sides[0].address() as _, sides[1].address() as _, theirs.address() as _, kind.element);
        let [m, n, k] = [m, n, k].map(|extent| extent as i32);
        cublas::result::gemm_ex(
            *blas.handle(),
            b_turn,
            a_turn,
            n,
            m,
            k,
            one,
            b,
            ty,
            b_pitch,
            a,
            ty,
            a_pitch,
            zero,
            c,
            ty,
            n,
            kind.compute,
            CUBLAS_GEMM_DFALT,
        )
        .map_err(|error| warpsmith::Error::Foreign { problem: format!("cuBLAS failed: {error:?}") })
    };
    let times = medians(
        runs,
        || turn(dev, || ours.assign((kind.multiply)(a.clone(), b.clone()))),
        || turn(dev, peer),
    )?;

    let difference = (ours.cast::<f32>() - theirs.cast::<f32>()).abs().max().item()?;
    ensure!(
        !kind.is_same || difference <= 0.07 * (k as f32).sqrt(),
        "the results differ by {difference}"
    );
    let [left, right] = transposes.map(|is| if is { "ᵀ" } else { "" });
    Ok(print_line(
        &format!("A{left} B{right} in {}", kind.name),
        &[m, n, k],
        2 * m * n * k,
        times,
        "cuBLAS",
    ))
}
