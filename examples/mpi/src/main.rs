//! Sorts random keys across the processes of an MPI job, each with a GPU or the CPU device, and checks the result.
//!
//! ```text
//! cargo build --release
//! mpirun -n 4 target/release/sort-across-ranks
//! ```

use std::time::Instant;

use warpsmith::prelude::*;

fn main() -> warpsmith::Result<()> {
    let group = Group::from_mpi()?;
    let dev = group.device();
    let len: usize = if dev.is_gpu() { 1 << 24 } else { 1 << 12 };
    let mut rng = fastrand::Rng::with_seed(group.rank() as u64);
    let mut keys = dev.upload(&Vec::from_iter((0..len).map(|_| rng.u32(..))))?;
    let before = checksum(&group, &keys)?;

    // The first sort compiles the kernels.
    group.sort(&mut keys.to_buffer()?)?;
    let start = Instant::now();
    group.sort(&mut keys)?;
    let time = start.elapsed();

    let ends = group.all_gather(&keys.gather(&dev.upload(&[0, len - 1])?)?)?;
    assert!(keys.is_sorted()? && ends.is_sorted()? && checksum(&group, &keys)? == before);
    if group.rank() == 0 {
        println!(
            "sorted {} keys on {} ranks ({dev}) in {time:.1?}",
            len * group.size(),
            group.size()
        );
    }
    Ok(())
}

/// The sum of the keys of all ranks.
fn checksum(group: &Group, keys: &Slice<u32>) -> warpsmith::Result<Vec<u32>> {
    let add = device_fn!(|a: u32, b: u32| a.wrapping_add(b));
    let mut sum = group.device().upload(&[keys.reduce(0, add)?])?;
    group.all_reduce(&mut sum, add)?;
    sum.to_vec()
}
