//! Views of a slice by explicit strides, against the same arithmetic on the host.

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

const LEN: usize = 20_000;

/// The place of each index, in row-major order.
fn places(start: usize, shape: &[usize], strides: &[isize]) -> Vec<isize> {
    shape.iter().zip(strides).fold(vec![start as isize], |outer, (&extent, &stride)| {
        outer
            .iter()
            .flat_map(|place| (0..extent as isize).map(move |i| place + i * stride))
            .collect()
    })
}

#[test]
fn random_layouts_are_read_written_or_refused() -> Result<()> {
    let (dev, random) = (Device::auto()?, &mut Rng::with_seed(0));
    let (counting, mut written) = (Vec::from_iter(0..LEN as i64), 0);
    for _ in 0..200 {
        let shape = Vec::from_iter((0..random.usize(..3)).map(|_| random.usize(..40)));
        let stride = |_| [1, random.isize(-3..4), random.isize(-400..400)][random.usize(..3)];
        let (strides, start) = (Vec::from_iter(shape.iter().map(stride)), random.usize(..LEN));
        let (mut x, places) = (dev.upload(&counting)?, places(start, &shape, &strides));
        if !places.iter().all(|place| (0..LEN as isize).contains(place)) {
            let error = x.strided(start, &shape, &strides).unwrap_err().to_string();
            assert!(error.contains("beyond 20000 elements"), "{error}");
            continue;
        }
        let read = x.strided(start, &shape, &strides)?.eval()?.to_vec()?;
        assert!(read.iter().map(|&value| value as isize).eq(places.iter().copied()));

        // Views that repeat an element would show here, as one that is negated only once.
        let Ok(view) = x.strided_mut(start, &shape, &strides) else { continue };
        view.transpose().update(|x| -x)?;
        let mut expected = counting.clone();
        places.iter().for_each(|&place| expected[place as usize] *= -1);
        assert!(x.to_vec()? == expected, "{start} {shape:?} {strides:?}");
        written += 1;
    }
    assert!(written > 100, "{written}");
    Ok(())
}

#[test]
fn views_reshapes_and_kernels_take_one() -> Result<()> {
    #[kernel]
    fn corner(x: NdSlice<'_, i32, 2>, mut out: NdSliceMut<'_, i32, 1>) {
        out[[1]] = x[[1, 1]];
    }
    let dev = Device::auto()?;
    let (x, mut out) = (dev.upload(&[0, 1, 2, 3, 4, 5, 6])?, dev.zeros(3)?);
    let view = x.strided(4, &[2, 3], &[-3, 1])?;
    assert_eq!(view.index_axis(1, 2).eval()?.to_vec()?, [6, 3]);
    assert_eq!(view.reshape(&[6]).eval()?.to_vec()?, [4, 5, 6, 1, 2, 3]);
    corner(&view, out.strided_mut(2, &[2], &[-2])?).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [2, 0, 0]);
    assert!(x.strided(0, &[2], &[]).unwrap_err().to_string().contains("one stride for each axis"));
    Ok(())
}
