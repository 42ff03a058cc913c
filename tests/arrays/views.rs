//! Views, against those of `ndarray`.

use fastrand::Rng;
use half::f16;
use ndarray::{ArrayD, Zip, array, s};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::layouts::{self, Layout, View};
use crate::support::{array, device, elements, evaluated, integer, vector};

#[test]
fn permuted_and_stepped_views_of_any_rank() {
    let (dev, random) = (device(), &mut Rng::with_seed(1));
    for (rank, rounds) in [(0, 2), (1, 40), (2, 40), (3, 30), (4, 10), (7, 3), (9, 1)] {
        for _ in 0..rounds {
            let shape = layouts::shape(random, rank, 2);
            let layout = Layout::scattered(random, &shape);
            let (stored, expected) = layout.draw(&dev, random, integer);
            assert_eq!(evaluated(layout.on_device(&stored)), expected, "{layout:?}");
        }
    }
}

/// Whether a type's loads are wide depends on the offset and on the length of the stored rows.
pub fn check_windows(dev: &Device, offsets: &[usize]) {
    type All = (u8, f16, [u8; 3], f32, f64, i128);
    let random = &mut Rng::with_seed(2);
    for (&offset, len) in offsets.iter().flat_map(|offset| (2..14).map(move |len| (offset, len))) {
        let layout =
            Layout { stored: vec![3, 20], views: vec![View::Slice(1, offset..offset + len, 1)] };
        let a = layout.draw(dev, random, |random| random.u8(..));
        let b = layout.draw(dev, random, |random| f16::from_f32(random.f32()));
        let c = layout.draw(dev, random, |random| [(); 3].map(|()| random.u8(..)));
        let d = layout.draw(dev, random, Rng::f32);
        let e = layout.draw(dev, random, Rng::f64);
        let f = layout.draw(dev, random, |random| random.i128(..));
        let views = (
            layout.on_device(&a.0),
            layout.on_device(&b.0),
            layout.on_device(&c.0),
            layout.on_device(&d.0),
            layout.on_device(&e.0),
            layout.on_device(&f.0),
        );
        let join = device_fn!(|a: u8, b: f16, c: [u8; 3], d: f32, e: f64, f: i128| -> All {
            (a, b, c, d, e, f)
        });
        let expected = ArrayD::from_shape_fn(a.1.shape(), |at| {
            (a.1[&at], b.1[&at], c.1[&at], d.1[&at], e.1[&at], f.1[&at])
        });
        assert_eq!(evaluated(views.map(join)), expected, "{layout:?}");
    }
}

#[test]
fn offsets_that_keep_and_break_alignment() {
    check_windows(&device(), &[0, 1, 3, 4]);
}

#[test]
fn views_of_views_of_an_expression() -> Result<()> {
    let dev = device();
    let (x, row) =
        (array(&dev, &[6, 7], &Vec::from_iter(0..42i64)), vector(&dev, &[1i64, 2, 3, 4, 5, 6, 7]));
    let host = x.to_ndarray()? * row.to_ndarray()?;
    let product = &x * &row;
    let twice_reversed = product.slice_axis(1, 1.., -1).transpose().slice_axis(0, ..5, -2);
    let found = twice_reversed - product.index_axis(1, 3).insert_axis(0);
    let mut expected = host.slice(s![.., 1..;-1]).t().slice(s![..5;-2, ..]).to_owned();
    Zip::from(expected.rows_mut()).for_each(|mut row| row -= &host.slice(s![.., 3]));
    assert_eq!(evaluated(found), expected.into_dyn());
    Ok(())
}

#[test]
fn an_array_meets_its_own_transpose() {
    let x = array(&device(), &[2, 2], &[1i64, 2, 30, 4]);
    assert_eq!(evaluated(&x - x.transpose()), array![[0, -28], [28, 0]].into_dyn());
}

#[test]
fn a_step_may_be_longer_than_any_array() {
    let x = vector(&device(), &[1i64, 2, 3]);
    assert_eq!(elements(x.slice_axis(0, 1.., isize::MAX).slice_axis(0, .., isize::MIN)), [2]);
    assert_eq!(elements(x.slice_axis(0, .., isize::MIN).slice_axis(0, .., -7)), [3]);
}

#[test]
fn ndarray_views_are_uploaded_in_their_logical_order() -> Result<()> {
    let (dev, host) = (device(), array![[1, 2, 3], [4, 5, 6]]);
    for view in [host.view(), host.t(), host.slice(s![..;-1, ..;2]), host.slice(s![..0, ..])] {
        let uploaded = Array::from_ndarray(&dev, &view)?;
        assert_eq!(uploaded.shape(), view.shape());
        assert!(uploaded.to_vec()?.iter().eq(view));
        assert_eq!(uploaded.to_ndarray()?, view.into_dyn());
    }
    Ok(())
}
