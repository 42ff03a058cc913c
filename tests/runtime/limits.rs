//! Kernels at and beyond what a device allows.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_error, device};

#[kernel]
fn static_and_dynamic(bytes: usize, out: &mut [u32]) {
    let word = shared::array::<u32, 1>();
    let dynamic = shared::slice::<u8>(bytes);
    if thread::rank() == 0 {
        word[0] = 40;
        dynamic[0] = 1;
        dynamic[bytes - 1] = 2;
    }
    block::sync();
    if thread::rank() == 63 {
        out[0] = word[0] + dynamic[0] as u32 + dynamic[bytes - 1] as u32;
    }
}

fn with_shared(dev: &Device, bytes: usize) -> Result<Vec<u32>> {
    let mut out = dev.zeros(1)?;
    static_and_dynamic(bytes, &mut out).launch(dev, Grid::new(1, 64).shared_bytes(bytes))?;
    out.to_vec()
}

#[test]
fn shared_memory_goes_above_48_kib_up_to_the_limit() -> Result<()> {
    let dev = device();
    let limit = dev.limits().shared_bytes_per_block;
    for bytes in [49152, 102400.min(limit - 16), limit - 16] {
        assert_eq!(with_shared(&dev, bytes)?, [43]);
    }
    for bytes in [limit, 1 << 20, usize::MAX] {
        assert_error(with_shared(&dev, bytes), &["shared memory", &format!("limit is {limit}")]);
    }
    Ok(())
}

#[test]
fn the_cpu_device_has_a_cards_limits() -> Result<()> {
    assert_eq!(Device::cpu()?.limits().shared_bytes_per_block, 232448);
    assert_eq!(with_shared(&Device::cpu()?, 102400)?, [43]);
    assert_error(with_shared(&Device::cpu_with(Limits::T4)?, 102400), &["102400", "65536"]);
    Ok(())
}

#[test]
fn static_shared_memory_has_its_own_limit() -> Result<()> {
    #[kernel]
    fn hoard<const N: usize>(out: &mut [u32]) {
        let (a, b) = (shared::array::<u32, N>(), shared::array::<u32, N>());
        let i = out[0] as usize;
        (a[i], b[i]) = (1, 2);
        block::sync();
        out[0] = a[0] + b[0];
    }
    let dev = device();
    let mut out = dev.zeros(1)?;
    hoard::<6144>(&mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [3]);
    let refused = hoard::<6148>(&mut out).launch(&dev, Grid::new(1, 1));
    assert_error(refused, &["49184 bytes of static shared memory", "49152", "shared::slice"]);
    Ok(())
}

#[test]
fn large_local_arrays_work_up_to_the_limit() -> Result<()> {
    #[kernel]
    fn tally<const N: usize>(x: &mut [u32]) {
        let me = thread::global_id();
        let mut table = [me as u32; N];
        table[x[me] as usize] += 1;
        block::sync();
        x[me] = table[x[me] as usize] + table[N - 1];
    }
    let dev = device();
    let mut x = dev.zeros(64)?;
    tally::<20_000>(&mut x).launch(&dev, Grid::new(1, 64))?;
    assert_eq!(x.to_vec()?, (0..64).map(|me| 2 * me + 1).collect::<Vec<_>>());
    let refused = tally::<200_000>(&mut x).launch(&dev, Grid::new(1, 64));
    assert_error(refused, &["local variables", "524288"]);
    Ok(())
}

#[test]
fn arguments_have_a_limit() -> Result<()> {
    #[kernel]
    fn last<const N: usize>(table: [u64; N], out: &mut [u64]) {
        out[0] = table[N - 1];
    }
    let dev = device();
    let mut out = dev.zeros(1)?;
    last([6; 510], &mut out).launch(&dev, 1)?;
    assert_eq!(out.to_vec()?, [6]);
    assert_error(last([6; 511], &mut out).launch(&dev, 1), &["4104 bytes of arguments", "4096"]);
    Ok(())
}
