//! Uploads and downloads of pageable memory.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use warpsmith::Device;
use warpsmith::cudarc::driver::result as driver;

use crate::{key, median, report, time};

pub fn run(dev: &Device, runs: usize) -> Result<()> {
    for (size, bytes) in [("16 MiB", 16 << 20), ("1 GiB", 1 << 30)] {
        let values: Vec<u64> = (0..bytes / 8).into_par_iter().map(key).collect();
        let buffer = dev.upload(&values)?;
        ensure!(buffer.to_vec()? == values, "a transfer has changed the values");
        let upload = || {
            // SAFETY: the buffer is as long and idle, and its context is current.
            unsafe { driver::memcpy_htod_sync(buffer.address(), &values) }?;
            Ok(driver::ctx::synchronize()?)
        };
        let download = || {
            let mut new = vec![0u64; values.len()];
            // SAFETY: as above.
            unsafe { driver::memcpy_dtoh_sync(&mut new, buffer.address()) }?;
            Ok(new)
        };
        let ours = median(runs, || time(|| Ok(dev.upload(&values)?)))?;
        report(
            &format!("upload of {size}"),
            ours,
            (median(runs, || time(upload))?, "cuMemcpyHtoD"),
        );
        let ours = median(runs, || time(|| Ok(buffer.to_vec()?)))?;
        report(
            &format!("to_vec of {size}"),
            ours,
            (median(runs / 3, || time(download))?, "cuMemcpyDtoH into a new Vec"),
        );
    }
    Ok(())
}
