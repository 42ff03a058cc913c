//! Each type and layout through the multiplies of a warp and of a warpgroup.

use warpsmith::Result;
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;
use warpsmith::tile::{
    Accumulator, ColumnMajor, FragmentA, FragmentB, Layout, Operand, RowMajor, Tf32, Tile,
};

use crate::support::{acting_as, assert_error, hopper, product, small_numbers};

/// Its tiles are 128 elements square, which suits every type and layout.
#[kernel(threads = 128)]
fn by_warps<T: Operand, A: Layout, B: Layout, const DEPTH: usize>(
    a: NdSlice<'_, T, 2>,
    b: NdSlice<'_, T, 2>,
    mut out: NdSliceMut<'_, i32, 2>,
) {
    let (left, right) = (
        &mut shared::slice::<Tile<T, 128, 128, A>>(1)[0],
        &mut shared::slice::<Tile<T, 128, 128, B>>(1)[0],
    );
    left.copy_async(a, [0, 0]);
    right.copy_async(b, [0, 0]);
    shared::wait_for_copies();
    block::sync();
    let [i, j] = [warp::id() as usize / 2, warp::id() as usize % 2];
    let mut sums = Accumulator::<T::Sum, 16, 32>::zero();
    for k in 0..128 / DEPTH {
        let a = FragmentA::load(left.view().part::<16, DEPTH>([i, k]));
        sums.add_product(&a, &FragmentB::load(right.view().part::<DEPTH, 32>([k, j])));
    }
    sums.store(&mut out, [16 * i, 32 * j]);
}

/// The left side comes from its tile for the first half of the depth, and then from registers.
#[kernel(threads = 256)]
fn by_warpgroups<T: Operand, A: Layout, B: Layout, const COLUMNS: usize>(
    a: NdSlice<'_, T, 2>,
    b: NdSlice<'_, T, 2>,
    mut out: NdSliceMut<'_, i32, 2>,
) {
    let (left, right) = (
        &mut shared::slice::<Tile<T, 128, 128, A>>(1)[0],
        &mut shared::slice::<Tile<T, 128, COLUMNS, B>>(1)[0],
    );
    left.copy_async(a, [0, 0]);
    right.copy_async(b, [0, 0]);
    shared::wait_for_copies();
    block::sync();
    let (group, mut sums) = (warp::id() as usize / 4, Accumulator::<T::Sum, 64, COLUMNS>::zero());
    let (left, right) = (left.view(), right.view());
    sums.add_product(left.part::<64, 64>([group, 0]), right.part::<64, COLUMNS>([0, 0]));
    sums.add_fragment_product(
        &FragmentA::load(left.part::<64, 64>([group, 1])),
        right.part::<64, COLUMNS>([1, 0]),
    );
    sums.store(&mut out, [64 * group, 0]);
}

type Multiply<T> = for<'a> fn(Expr<'a, T>, Expr<'a, T>, &'a mut Array<i32>) -> Launch<'a>;

/// Each side is stored in both ways, so that its copy is once wide and once not.
fn check<T: Operand>(
    dev: &Device,
    shape @ [m, n, k]: [usize; 3],
    threads: u32,
    from: fn(f32) -> T,
    multiply: Multiply<T>,
) -> Result<()> {
    let (a, b) = (small_numbers(m * k, 1), small_numbers(k * n, 2));
    let upload = |side: &[i8], shape: [usize; 2]| {
        dev.upload(&Vec::from_iter(side.iter().map(|&x| from(x.into()))))?.reshape(&shape)
    };
    let (left, right) = (upload(&a, [m, k])?, upload(&b, [k, n])?);
    let turned = [left.transpose().eval()?, right.transpose().eval()?];
    let grid =
        Grid::new(1, threads).shared_bytes(128 * (128 + n.next_multiple_of(128)) * size_of::<T>());
    for [left, right] in
        [[Expr::from(&left), Expr::from(&right)], turned.each_ref().map(|side| side.transpose())]
    {
        let mut out = Array::zeros(dev, &[m, n])?;
        multiply(left, right, &mut out).launch(dev, grid)?;
        assert_eq!(out.to_vec()?, product(&a, &b, shape));
    }
    Ok(())
}

macro_rules! multiplies {
    ($($name:ident: $dev:expr, $shape:expr, $threads:literal, $kernel:ident<$T:ty, $A:ty, $B:ty, $N:literal>, $from:expr;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            check::<$T>(&$dev, $shape, $threads, $from, |a, b, out| $kernel::<$T, $A, $B, $N>(a, b, out))
        }
    )*};
}
multiplies! {
    warps_of_f16: acting_as(Limits::A100), [32, 64, 120], 128, by_warps<f16, RowMajor, ColumnMajor, 16>, f16::from_f32;
    warps_of_turned_bf16: hopper(), [24, 56, 128], 128, by_warps<bf16, ColumnMajor, RowMajor, 64>, bf16::from_f32;
    warps_of_tf32: acting_as(Limits::A100), [31, 63, 100], 128, by_warps<Tf32, RowMajor, RowMajor, 16>, Tf32::from;
    warps_of_turned_tf32: hopper(), [32, 64, 128], 128, by_warps<Tf32, ColumnMajor, ColumnMajor, 8>, Tf32::from;
    warps_of_i8: hopper(), [32, 48, 112], 128, by_warps<i8, RowMajor, ColumnMajor, 64>, |x| x as i8;
    warps_of_turned_i8: hopper(), [17, 33, 127], 128, by_warps<i8, ColumnMajor, RowMajor, 32>, |x| x as i8;
    warpgroups_of_f16: hopper(), [128, 112, 128], 256, by_warpgroups<f16, RowMajor, ColumnMajor, 112>, f16::from_f32;
    warpgroups_of_turned_bf16: hopper(), [120, 184, 104], 256, by_warpgroups<bf16, ColumnMajor, RowMajor, 192>, bf16::from_f32;
    warpgroups_of_tf32: hopper(), [100, 32, 128], 256, by_warpgroups<Tf32, RowMajor, ColumnMajor, 32>, Tf32::from;
    warpgroups_of_i8: hopper(), [128, 256, 96], 256, by_warpgroups<i8, RowMajor, ColumnMajor, 256>, |x| x as i8;
}

#[test]
fn an_accumulator_knows_where_its_elements_are() -> Result<()> {
    #[kernel(threads = 128)]
    fn spread(x: NdSlice<'_, i32, 2>, mut doubled: NdSliceMut<'_, i32, 2>, row_sums: &mut [i32]) {
        type Sums = Accumulator<i32, 64, 32>;
        let sums = Sums::load(x, [1, 2]);
        for (i, element) in sums.elements().iter().enumerate() {
            doubled[Sums::coordinates(i)] = 2 * element;
        }
        let totals = sums.columns::<16>(1).reduce_rows(|a: i32, b: i32| a + b);
        if warp::lane().is_multiple_of(4) {
            [row_sums[Sums::rows()[0]], row_sums[Sums::rows()[1]]] = totals;
        }
    }
    let dev = Device::auto()?;
    let x = Array::arange(&dev, 0, 60 * 30, 1)?.reshape(&[60, 30])?;
    let (mut doubled, mut row_sums) = (Array::zeros(&dev, &[64, 32])?, dev.zeros(64)?);
    spread(&x, &mut doubled, &mut row_sums).launch(&dev, 128)?;
    let at = |i: i32, j: i32| if i < 59 && j < 28 { (i + 1) * 30 + j + 2 } else { 0 };
    assert_eq!(doubled.to_vec()?, Vec::from_iter((0..64 * 32).map(|i| 2 * at(i / 32, i % 32))));
    assert_eq!(
        row_sums.to_vec()?,
        Vec::from_iter((0..64).map(|i| (16..32).map(|j| at(i, j)).sum::<i32>()))
    );
    Ok(())
}

#[test]
fn tf32_rounds_to_the_nearest_and_keeps_what_is_no_number() {
    let (rounded, unit) = (|x: f32| f32::from(Tf32::from(x)), 0.5f32.powi(10));
    let cases = [0.49, 0.5, 0.51, 1.5].map(|units| rounded(1.0 + units * unit));
    assert_eq!(cases, [0.0, 0.0, 1.0, 2.0].map(|units| 1.0 + units * unit));
    assert_eq!([f32::MAX, f32::NEG_INFINITY].map(rounded), [f32::INFINITY, f32::NEG_INFINITY]);
    assert!([0x7f80_0001, u32::MAX].iter().all(|&bits| rounded(f32::from_bits(bits)).is_nan()));
}

#[test]
fn a_thread_copies_any_slice_to_shared_memory() -> Result<()> {
    #[kernel(threads = 32)]
    fn stage(x: &[u16], len: usize, out: &mut [u16]) {
        let (staged, start) = (shared::array::<u16, 512>(), len * thread::global_id());
        shared::copy_async(&mut staged[start..][..len], &x[start..][..len]);
        shared::wait_for_copies();
        block::sync();
        for i in block::stride(32 * len) {
            out[i] = staged[32 * len - 1 - i];
        }
    }
    let dev = acting_as(Limits::A100);
    for len in [1, 2, 4, 8, 11, 16] {
        let (x, mut out) = (dev.upload(&Vec::from_iter(0..32 * len as u16))?, dev.zeros(32 * len)?);
        stage(&x, len, &mut out).launch(&dev, 32)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..32 * len as u16).rev()));
    }
    Ok(())
}

#[test]
fn a_card_says_what_it_lacks() -> Result<()> {
    let attempt = |dev: Device, threads, multiply: Multiply<f16>| {
        check(&dev, [8; 3], threads, f16::from_f32, multiply)
    };
    let warps: Multiply<f16> = |a, b, out| by_warps::<f16, RowMajor, ColumnMajor, 16>(a, b, out);
    let groups: Multiply<f16> =
        |a, b, out| by_warpgroups::<f16, RowMajor, ColumnMajor, 112>(a, b, out);
    assert_error(
        attempt(acting_as(Limits::T4), 128, warps),
        &["`by_warps` uses tensor cores", "sm_75 lacks", "sm_80 or later"],
    );
    for (card, name) in [(Limits::A100, "sm_80 lacks"), (Limits::RTX_5090, "sm_120 lacks")] {
        assert_error(
            attempt(acting_as(card), 256, groups),
            &["the warpgroup multiply", name, "sm_90 only"],
        );
    }
    Ok(())
}
