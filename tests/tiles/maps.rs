//! Tensor maps and pipelines.

use warpsmith::Result;
use warpsmith::prelude::*;
use warpsmith::tile::{ColumnMajor, Element, Layout, RowMajor, TensorMap, TensorMapMut, Tile};

use crate::support::{acting_as, assert_error, expect_panic, hopper};

const SIDE: usize = 128;

/// Loads the tile at `from` and stores it at `to`, by way of the threads.
#[kernel(threads = 64)]
fn relay<T: Element, const N: usize, L: Layout>(
    source: TensorMap<'_, T, N, SIDE, SIDE, L>,
    from: [usize; N],
    mut target: TensorMapMut<'_, T, N, SIDE, SIDE, L>,
    to: [usize; N],
) {
    let (mut loads, mut tiles) = tile::pipeline(source, shared::slice(1));
    let copy = &mut shared::slice::<Tile<T, SIDE, SIDE, L>>(1)[0];
    loads.load(from);
    let tile = tiles.wait();
    for i in block::stride(SIDE * SIDE) {
        copy[[i / SIDE, i % SIDE]] = tile[[i / SIDE, i % SIDE]];
    }
    block::sync();
    if thread::rank() == 7 {
        target.store(copy, to);
    }
}

fn grid<T>() -> Grid {
    Grid::new(1, 64).shared_bytes(2 * SIDE * SIDE * size_of::<T>())
}

fn counting<T: Num>(dev: &Device, shape: &[usize]) -> Result<Array<T>> {
    let values = (0..shape.iter().product()).map(|i: usize| T::cast_from(i % 113 + 1));
    dev.upload(&Vec::from_iter(values))?.reshape(shape)
}

#[test]
fn loads_give_zeros_beyond_the_edges_and_stores_stop_there() -> Result<()> {
    let (dev, mut rng) = (hopper(), fastrand::Rng::with_seed(1));
    let source = counting::<u16>(&dev, &[160, 160])?;
    for _ in 0..12 {
        let [rows, columns, kept_rows, kept_columns] = [(); 4].map(|()| rng.usize(..=150));
        let kept_columns = kept_columns / 8 * 8;
        let [from, to] = [(); 2].map(|()| [rng.usize(..60), 8 * rng.usize(..8)]);
        let mut target = Array::full(&dev, &[160, 160], 999u16)?;
        let view = target.view_mut().slice_axis(0, ..kept_rows, 1).slice_axis(1, ..kept_columns, 1);
        relay::<u16, 2, RowMajor>(
            source.slice_axis(0, ..rows, 1).slice_axis(1, ..columns, 1),
            from,
            view,
            to,
        )
        .launch(&dev, grid::<u16>())?;
        let expected = (0..160 * 160).map(|i| {
            let [row, column] = [i / 160, i % 160];
            if !(to[0]..kept_rows.min(to[0] + SIDE)).contains(&row)
                || !(to[1]..kept_columns.min(to[1] + SIDE)).contains(&column)
            {
                return 999;
            }
            let [row, column] = [row - to[0] + from[0], column - to[1] + from[1]];
            if row < rows && column < columns { ((row * 160 + column) % 113 + 1) as u16 } else { 0 }
        });
        assert!(
            target.to_vec()?.into_iter().eq(expected),
            "{rows} {columns} {kept_rows} {kept_columns} {from:?} {to:?}"
        );
    }
    Ok(())
}

#[test]
fn a_map_takes_batches_that_are_permuted_or_broadcast() -> Result<()> {
    let dev = hopper();
    let (source, mut target) =
        (counting::<u8>(&dev, &[3, 2, 5, 32])?, Array::zeros(&dev, &[2, 1, 2, 5, 32])?);
    let view = source.permute(&[1, 0, 3, 2]).broadcast_to(&[4, 2, 3, 32, 5]);
    let far = [0, 0, usize::MAX, 1 << 40, 0];
    for (from, to) in [([3, 1, 2, 0, 0], [1, 0, 1, 0, 0]), (far, [0; 5]), ([0; 5], far)] {
        relay::<u8, 5, ColumnMajor>(&view, from, target.view_mut().permute(&[0, 1, 2, 4, 3]), to)
            .launch(&dev, grid::<u8>())?;
    }
    let matrix = source.index_axis(0, 2).index_axis(0, 1).eval()?.to_vec()?;
    assert_eq!(target.to_vec()?, [vec![0; 3 * 160], matrix].concat());
    Ok(())
}

#[test]
fn a_view_that_a_map_cannot_describe_is_refused() -> Result<()> {
    let dev = hopper();
    let (x, odd, mut target) = (
        counting::<u16>(&dev, &[16, 16])?,
        counting::<u16>(&dev, &[16, 9])?,
        Array::zeros(&dev, &[16, 16])?,
    );
    for (view, words) in [
        (
            x.transpose(),
            "a stride of 1 along its rows, being row-major, but was given shape [16, 16] with strides [1, 16]",
        ),
        (x.slice_axis(1, 1.., 1), "a first element that is aligned to 16 bytes"),
        (x.slice_axis(0, .., -1), "not negative"),
        (Expr::from(&odd), "multiples of 16 bytes"),
        (x.insert_axis(0), "rank 2"),
        (&x + 1, "`eval` it first"),
    ] {
        let launch = relay::<u16, 2, RowMajor>(view, [0; 2], &mut target, [0; 2]);
        assert_error(launch.launch(&dev, grid::<u16>()), &["argument 1 of kernel `relay`", words]);
    }
    let ragged =
        relay::<u16, 2, RowMajor>(&x, [0; 2], target.view_mut().slice_axis(1, ..9, 1), [0; 2]);
    assert_error(
        ragged.launch(&dev, grid::<u16>()),
        &["argument 3", "a multiple of 16 bytes long"],
    );
    relay::<u16, 2, RowMajor>(&x, [0, 4], &mut target, [0; 2]).launch(&dev, grid::<u16>())?;
    expect_panic(&dev, "a bulk copy starts at a multiple of 8 elements in its line, not at 4");
    assert_eq!(target.to_vec()?, [0; 256]);

    let old = acting_as(Limits::A100);
    let (x, mut target) = (counting::<u16>(&old, &[16, 16])?, Array::zeros(&old, &[16, 16])?);
    let launch = relay::<u16, 2, RowMajor>(&x, [0; 2], &mut target, [0; 2]);
    assert_error(
        launch.launch(&old, grid::<u16>()),
        &["tensor maps", "sm_80 lacks", "sm_90 or later"],
    );
    Ok(())
}

#[test]
fn a_graph_keeps_its_maps() -> Result<()> {
    let dev = hopper();
    let (mut x, mut target) = (counting::<u16>(&dev, &[8, 8])?, Array::zeros(&dev, &[8, 8])?);
    let graph = dev.capture(|| {
        relay::<u16, 2, RowMajor>(&x, [0; 2], &mut target, [0; 2]).launch(&dev, grid::<u16>())
    })?;
    x.fill(5)?;
    graph.replay().reading(&x).writing(&mut target).launch()?;
    assert_eq!(target.to_vec()?, [5; 64]);
    Ok(())
}

#[test]
fn a_producer_can_copy_from_any_view() -> Result<()> {
    #[kernel(threads = 384)]
    fn column_sums(x: NdSlice<'_, u64, 2>, sums: &mut [u64]) {
        let (mut loads, mut tiles) = tile::pipeline(x, shared::array::<Tile<u64, 8, 256>, 2>());
        let steps = x.shape()[0].div_ceil(8);
        let consumer = |group: usize| {
            let column = 128 * group + warpgroup::rank() as usize;
            for _ in 0..steps {
                let tile = tiles.wait();
                sums[column] += (0..8).map(|row| tile[[row, column]]).sum::<u64>();
            }
        };
        warpgroup::roles::<64>(|| (0..steps).for_each(|step| loads.load([8 * step, 0])), consumer)
    }
    let dev = hopper();
    let x = counting::<u64>(&dev, &[70, 250])?;
    for view in [Expr::from(&x), x.slice_axis(1, .., -1), x.slice_axis(0, .., -2)] {
        let mut sums = dev.zeros(256)?;
        column_sums(&view, &mut sums).launch(&dev, 384)?;
        assert_eq!(sums.to_vec()?, [view.along(&[0]).sum().eval()?.to_vec()?, vec![0; 6]].concat());
    }
    Ok(())
}
