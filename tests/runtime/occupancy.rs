//! How many blocks fit on a multiprocessor.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{assert_error, device, increment};

#[test]
fn blocks_beyond_a_limit_are_errors() -> Result<()> {
    let dev = device();
    let mut x = dev.zeros(1)?;
    assert_error(increment(&mut x).occupancy(&dev, 0, 0), &["at least one thread"]);
    assert_error(increment(&mut x).occupancy(&dev, 1025, 0), &["1025", "1024"]);
    assert_error(increment(&mut x).occupancy(&dev, 32, usize::MAX), &["shared memory"]);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn with_nvrtc_the_cpu_device_works_it_out_for_its_card() -> Result<()> {
    let occupancy = |limits, threads, shared_bytes| {
        let dev = Device::cpu_with(limits)?;
        let found = increment(&mut dev.zeros(1)?).occupancy(&dev, threads, shared_bytes)?;
        Result::<_>::Ok((found.blocks_per_multiprocessor, found.fraction))
    };
    assert_eq!(occupancy(Limits::H100, 256, 0)?, (8, 1.0));
    assert_eq!(occupancy(Limits::H100, 1, 0)?, (32, 0.5));
    assert_eq!(occupancy(Limits::H100, 256, 113 << 10)?, (2, 0.25));
    assert_eq!(occupancy(Limits::H100, 256, (113 << 10) + 1)?, (1, 0.125));
    assert_eq!(occupancy(Limits::T4, 768, 0)?, (1, 0.75));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_cpu_device_agrees_with_the_driver() -> Result<()> {
    #[kernel]
    fn hungry(x: &mut [u32]) {
        let tile = shared::array::<u32, 1000>();
        let held = mem::load::<u32, 80>(x, 80 * thread::global_id());
        tile[thread::global_id()] = held[0];
        block::sync();
        x[0] = tile[1];
        block::sync();
        mem::store(x, 80 * thread::global_id(), held);
    }
    let gpu = Device::cuda(0)?;
    let (cpu, mut x) = (Device::cpu_with(*gpu.limits())?, gpu.zeros(1)?);
    for threads in [1, 33, 96, 160, 256, 640, 1024] {
        for bytes in [0, 1, 6000, 7169, 20_000, 45_700, 60_000] {
            for is_hungry in [false, true] {
                let launch = if is_hungry { hungry(&mut x) } else { increment(&mut x) };
                let [worked_out, asked] =
                    [&cpu, &gpu].map(|dev| launch.occupancy(dev, threads, bytes));
                assert_eq!(worked_out?, asked?, "{threads} threads, {bytes} bytes");
            }
        }
    }
    Ok(())
}
