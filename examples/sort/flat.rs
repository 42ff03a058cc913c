//! Sorts all the keys as one row. That is done in host memory, so they need not fit on the device.

use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use warpsmith::prelude::*;

use crate::npy::HostArray;
use crate::report;

pub fn sort<T: SortKey>(dev: &Device, mut keys: Vec<T>, order: Order) -> Result<HostArray<T>> {
    with_bar::<T>(keys.len(), |progress| dev.sort_host_with_progress(&mut keys, order, progress))?;
    Ok(HostArray { shape: vec![keys.len()], values: keys })
}

pub fn argsort<T: SortKey>(dev: &Device, mut keys: Vec<T>, order: Order) -> Result<HostArray<i64>> {
    let mut indices = Vec::from_iter(0..keys.len() as i64);
    with_bar::<T>(keys.len(), |progress| {
        dev.sort_host_pairs_with_progress(&mut keys, &mut indices, order, progress)
    })?;
    Ok(HostArray { shape: vec![keys.len()], values: indices })
}

/// The bar shows only on a terminal.
fn with_bar<T>(len: usize, sort: impl FnOnce(&dyn Fn(f64)) -> warpsmith::Result<()>) -> Result<()> {
    let style = ProgressStyle::with_template("sorting {wide_bar} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.tick();
    let start = Instant::now();
    sort(&|done| bar.set_position((1000.0 * done) as u64))?;
    drop(bar);
    report::<T>("sorted", len, start.elapsed().as_secs_f64());
    Ok(())
}
