//! Updates in place, writes through views, and copies.

use fastrand::Rng;
use ndarray::s;
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{array, assert_refused, device, draw, integer, upload, vector};

#[test]
fn an_update_of_each_element_needs_no_second_array() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(1));
    let (mut host, row) = (draw(random, &[40, 103], integer), draw(random, &[103], integer));
    let (mut x, y) = (upload(&dev, &host), upload(&dev, &row));
    dev.set_memory_limit(dev.memory_in_use() + 1000);
    x.update(|x| &x + &x * 2 - &y)?;
    x.view_mut().slice_axis(0, 3..9, 1).update(|rows| &rows + &rows * 2 - &y)?;
    host = host * 3 - &row;
    let changed = &host.slice(s![3..9, ..]) * 3 - &row;
    host.slice_mut(s![3..9, ..]).assign(&changed);
    x.update(|x| &x - x.max())?;
    assert_eq!(x.to_ndarray()?, &host - *host.iter().max().unwrap());
    Ok(())
}

pub fn check_overlapping_updates(dev: &Device) -> Result<()> {
    let mut host = draw(&mut Rng::with_seed(2), &[70, 70], integer);
    let mut x = upload(dev, &host);
    x.update(|x| &x - x.transpose())?;
    host = &host - &host.t();
    x.update(|x| &x - x.slice_axis(0, ..1, 1))?;
    host = &host - &host.slice(s![..1, ..]);
    x.update(|x| -x)?;
    x.view_mut().slice_axis(1, 1.., 2).update(|odd| odd.slice_axis(0, .., -1))?;
    host = -host;
    let reversed = host.slice(s![..;-1, 1..;2]).to_owned();
    host.slice_mut(s![.., 1..;2]).assign(&reversed);
    assert_eq!(x.to_ndarray()?, host);
    Ok(())
}

#[test]
fn an_update_that_reads_other_elements_sees_the_old_ones() -> Result<()> {
    check_overlapping_updates(&device())
}

#[test]
fn an_update_that_fails_leaves_the_array_as_it_was() -> Result<()> {
    let (dev, mut divisors) = (device(), vec![2; 5000]);
    divisors[4321] = 0;
    let (mut x, divisors) = (vector(&dev, &[8; 5000]), vector(&dev, &divisors));
    assert_refused(
        x.update(|x| x / &divisors).and_then(|()| dev.sync()),
        &["divide by zero", file!()],
    );
    assert_refused(x.update(|x| x.insert_axis(1)), &["[5000, 1]", "[5000]"]);
    assert_refused(x.view_mut().index_axis(0, 5000).update(|x| x), &["index 5000"]);
    assert_eq!(x.to_vec()?, [8; 5000]);

    let mut y = vector(&dev, &[1.0f32, 2.0, -1.0]);
    let root = device_fn!(|y: f32| if y < 0.0 { panic!("negative") } else { y.sqrt() });
    assert_refused(y.update(|y| y.map(root)).and_then(|()| dev.sync()), &["negative"]);
    assert_eq!(y.to_vec()?, [1.0, 2.0, -1.0]);
    Ok(())
}

#[test]
fn a_view_is_assigned_to_and_the_rest_is_left() -> Result<()> {
    let (dev, random) = (device(), &mut Rng::with_seed(3));
    for (rows, columns) in [(1, 2), (9, 7), (40, 67)] {
        let mut host = draw(random, &[3, rows, columns], integer);
        let (values, mut x) = (draw(random, &[columns, rows], integer), upload(&dev, &host));
        let y = upload(&dev, &values);
        x.view_mut().index_axis(0, 0).transpose().assign(&y)?;
        x.view_mut().index_axis(0, 1).slice_axis(1, 1.., 1).assign(y.transpose().slice_axis(
            1,
            1..,
            1,
        ))?;
        x.view_mut().index_axis(0, 2).slice_axis(1, .., -2).assign(7)?;
        x.view_mut().slice_axis(1, ..0, 1).assign(8)?;
        host.slice_mut(s![0, .., ..]).assign(&values.t());
        host.slice_mut(s![1, .., 1..]).assign(&values.t().slice(s![.., 1..]));
        host.slice_mut(s![2, .., ..;-2]).fill(7);
        assert_eq!(x.to_ndarray()?, host);
    }
    Ok(())
}

#[test]
fn a_gradient_knows_what_an_update_was_computed_from() -> Result<()> {
    let dev = device();
    let (mut w, mut average) = (vector(&dev, &[1.0f32, 2.0]), vector(&dev, &[0.0f32, 0.0]));
    for _ in 0..3 {
        let gradient = (&w * &w).sum().grad(&w)?;
        w.update(|w| w - &gradient * 0.25)?;
    }
    assert_eq!(w.to_vec()?, [0.125, 0.25]);
    average.view_mut().slice_axis(0, ..1, 1).assign(w.slice_axis(0, ..1, 1))?;
    average.view_mut().slice_axis(0, 1.., 1).assign(0.0)?;
    assert_refused((&w * &average).sum().grad(&w), &["detach"]);
    assert_refused((&w * &w.clone()).sum().grad(&w), &["detach"]);
    Ok(())
}

#[test]
fn a_clone_has_its_own_elements_and_an_item_is_the_only_one() -> Result<()> {
    let dev = device();
    let x = array(&dev, &[1, 2], &[3i64, 4]);
    let mut copy = x.clone();
    copy.update(|x| -x)?;
    assert_eq!((copy.shape(), x.sum().item()?, copy.sum().eval()?.item()?), (&[1, 2][..], 7, -7));
    assert_eq!(x.slice_axis(1, 1.., 1).item()?, 4);
    assert_refused(x.item(), &["one element", "[1, 2]"]);
    assert_refused(x.slice_axis(1, ..0, 1).item(), &["[1, 0]"]);
    dev.set_memory_limit(0);
    assert_refused(x.try_clone(), &["out of memory"]);
    Ok(())
}
