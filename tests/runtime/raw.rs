//! Memory and streams that are known only by their addresses and handles.

use warpsmith::Result;
use warpsmith::cudarc::driver::CudaContext;
use warpsmith::prelude::*;

use crate::support::{POKE_LINE, assert_error, delay, device, increment, poke, take_panic};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn an_address_is_borrowed_in_place() -> Result<()> {
    let (dev, len) = (device(), 6);
    let owner = dev.upload(&[0u32, 6, 5, 4, 3, 2, 1, 0])?;
    // SAFETY: the owner is not used until the borrows have ended.
    unsafe {
        let mut middle = dev.borrow_raw_mut::<u32>(owner.address() + 4, len)?;
        increment(&mut middle).launch(&dev, len)?;
        middle.shaped_mut(&[2, 3])?.sort()?;
        assert_eq!(dev.borrow_raw::<[u32; 2]>(owner.address(), 1)?.to_vec()?, [[0, 5]]);
    }
    assert_eq!(owner.to_vec()?, [0, 5, 6, 7, 2, 3, 4, 0]);
    Ok(())
}

#[test]
fn an_address_that_cannot_hold_the_elements_is_refused() -> Result<()> {
    let dev = device();
    // SAFETY: none of them gets any memory.
    unsafe {
        assert_error(dev.borrow_raw::<u32>(0, 1), &["null"]);
        assert_error(dev.borrow_raw_mut::<f64>(0x1004, 1), &["`f64`", "0x1004", "aligned to 8"]);
        assert_error(dev.borrow_raw::<u32>(256, usize::MAX / 2), &["address space"]);
        assert_error(dev.borrow_raw::<u8>(u64::MAX, 2), &["address space"]);
        assert_error(dev.borrow_raw::<()>(256, 1), &["no size"]);
        dev.borrow_raw_mut::<u32>(0, 0)?.sort()
    }
}

#[test]
fn a_panic_follows_the_memory_to_its_next_borrower() -> Result<()> {
    let (first, second) = (device(), device());
    let owner = first.zeros::<u32>(4)?;
    first.sync()?;
    // SAFETY: each borrow ends before the next.
    unsafe {
        delay(&first)?;
        poke(&mut first.borrow_raw_mut::<u32>(owner.address(), 4)?, 9).launch(&first, 1)?;
        assert_error(second.borrow_raw::<u32>(owner.address(), 4)?.to_vec(), &["index is 9"]);
    }
    Ok(())
}

#[test]
fn polling_gives_a_panic_once_it_has_happened() -> Result<()> {
    let dev = device();
    let mut x = dev.zeros(1)?;
    increment(&mut x).launch(&dev, 1)?;
    dev.poll()?;
    poke(&mut x, 3).launch(&dev, 1)?;
    let end = dev.record()?;
    while !end.is_done()? {}
    dev.capture(|| dev.poll())?;
    assert_error(dev.poll(), &[&format!("support.rs:{POKE_LINE}")]);
    dev.poll()?;
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}

#[test]
fn polling_tells_of_lost_work_though_another_thread_got_the_panic() -> Result<()> {
    let dev = device();
    poke(&mut dev.zeros(1)?, 3).launch(&dev, 1)?;
    std::thread::scope(|scope| _ = scope.spawn(|| take_panic(&dev)));
    assert_error(dev.poll(), &["index is 3"]);
    dev.poll()
}

#[test]
#[ignore = "needs a GPU"]
fn work_goes_in_order_on_a_raw_stream() -> Outcome {
    let context = CudaContext::new(0)?;
    for stream in [context.new_stream()?, context.default_stream()] {
        // SAFETY: the stream outlives the device.
        let dev = unsafe { Device::from_raw_stream(0, stream.cu_stream() as u64) }?;
        assert_eq!(dev.raw_stream(), Some((stream.cu_stream() as u64).max(1)));
        let mut theirs = stream.clone_htod(&[3u32, 1, 2])?;
        increment(&mut dev.zeros(1)?).launch(&dev, 1)?;
        delay(&dev)?;
        increment(&mut dev.borrow_mut(&mut theirs)?).launch(&dev, 3)?;
        assert_eq!(stream.clone_dtoh(&theirs)?, [4, 2, 3]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_stream_that_is_no_queue_of_that_gpu_is_refused() -> Outcome {
    let other = CudaContext::new_non_primary(0, 0)?.new_stream()?;
    // SAFETY: the streams are live.
    unsafe {
        assert_error(Device::from_raw_stream(0, 2), &["per-thread"]);
        assert_error(Device::from_raw_stream(0, other.cu_stream() as u64), &["primary context"]);
        assert_error(Device::from_raw_stream(99, 0), &["no CUDA device 99"]);
    }
    Ok(())
}

/// Captures by the driver's own calls, in its strictest mode.
mod captured {
    use std::sync::Arc;
    use std::time::{Duration, Instant};

    use warpsmith::cudarc::driver::sys::CUgraphInstantiate_flags as Flags;
    use warpsmith::cudarc::driver::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
    use warpsmith::cudarc::driver::{CudaGraph, CudaStream};
    use warpsmith::{Export, dlpark::versioned::Dlpack};

    use super::*;
    use crate::allocators::Theirs;
    use crate::support::{in_process, pool_bytes};

    /// That mode restricts all of a process's threads.
    fn alone(test: fn(&Arc<CudaStream>) -> Outcome) {
        in_process(&[], || test(&CudaContext::new(0).unwrap().new_stream().unwrap()).unwrap());
    }

    fn capture(stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> CudaGraph {
        stream.begin_capture(CU_STREAM_CAPTURE_MODE_GLOBAL).unwrap();
        work().unwrap();
        stream.end_capture(Flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH).unwrap().unwrap()
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn a_device_that_lives_only_in_the_capture_sorts_at_each_replay() {
        alone(|stream| {
            let (owner, len) = (Device::cuda(0)?, 5_000_000);
            let (mut keys, sums) = (owner.zeros::<u32>(len)?, owner.zeros::<u32>(len)?);
            owner.sync()?;
            // SAFETY: the stream and the buffers outlive the graph.
            let graph = capture(stream, || unsafe {
                let dev = Device::from_raw_stream(0, stream.cu_stream() as u64)?;
                let mut keys = dev.borrow_raw_mut::<u32>(keys.address(), len)?;
                keys.sort()?;
                let scanned = keys.inclusive_scan(device_fn!(|a: u32, b: u32| a.max(b)))?;
                dev.borrow_raw_mut(sums.address(), len)?.copy_from(&scanned)
            });
            for seed in 0..3 {
                let mut random = fastrand::Rng::with_seed(seed);
                let mut expected = Vec::from_iter((0..len).map(|_| random.u32(..)));
                keys.copy_from_host(&expected)?;
                graph.launch()?;
                stream.synchronize()?;
                expected.sort_unstable();
                assert!(keys.to_vec()? == expected && sums.to_vec()? == expected);
            }
            Ok(())
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn the_graph_holds_its_scratch_until_it_is_destroyed() {
        alone(|stream| {
            const BYTES: usize = 1 << 30;
            let dev = Device::from_cudarc(stream.clone())?;
            let (constant, mut x) = (dev.upload(&[7u32])?, dev.zeros(1)?);
            let graph = capture(stream, || {
                (0..3).try_for_each(|_| dev.zeros::<u8>(BYTES).map(drop))?;
                x.copy_from(&constant).map(|()| drop(constant))
            });
            let holds = || dev.trim().map(|()| pool_bytes(&dev) as usize / BYTES);
            assert_eq!(holds()?, 1);
            let _reuser = dev.upload(&[8u32])?;
            graph.launch()?;
            assert_eq!(x.to_vec()?, [7]);
            drop(graph);
            let deadline = Instant::now() + Duration::from_secs(30);
            while holds()? > 0 {
                assert!(Instant::now() < deadline, "the memory has not come back");
            }
            Ok(())
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn a_panic_in_a_replay_is_reported_and_stops_only_replays() {
        alone(|stream| {
            let dev = Device::from_cudarc(stream.clone())?;
            let (mut index, mut x, mut y) = (dev.upload(&[0u32])?, dev.zeros(1)?, dev.zeros(1)?);
            let (source, mut gathered) = (dev.upload(&[5u32])?, dev.zeros(1)?);
            let graph = capture(stream, || {
                source.gather_into(&mut gathered, &index)?;
                increment(&mut x).launch(&dev, 1)
            });
            for (at, replays) in [(0, 3), (4, 2)] {
                index.copy_from_host(&[at])?;
                (0..replays).try_for_each(|_| graph.launch())?;
            }
            increment(&mut y).launch(&dev, 1)?;
            assert!(take_panic(&dev).message.contains(file!()));
            index.fill(0)?;
            graph.launch()?;
            assert_eq!((x.to_vec()?, y.to_vec()?), (vec![4], vec![1]));

            // The replays have not upset the count by which a later panic finds what it has lost.
            poke(&mut y, 1).launch(&dev, 1)?;
            let lost = source.gather(&index)?;
            take_panic(&dev);
            assert_error(lost.to_vec(), &["never written"]);
            Ok(())
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn the_graph_holds_what_came_from_their_allocator() {
        alone(|stream| {
            let dev = Device::from_cudarc(stream.clone())?;
            let theirs = Theirs::serve(&dev)?;
            let (constant, mut x) = (dev.upload(&[7u32; 2000])?, dev.zeros(2000)?);
            let graph =
                capture(stream, || x.copy_from(&constant.to_buffer()?).map(|()| drop(constant)));
            graph.launch()?;
            assert_eq!((x.to_vec()?, theirs.live_and_freed()), (vec![7; 2000], (2, 0)));
            drop(graph);
            let start = Instant::now();
            while theirs.live_and_freed() != (1, 1) {
                assert!(start.elapsed() < Duration::from_secs(20), "it was never given back");
                dev.sync()?;
            }
            Ok(())
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn drops_and_questions_leave_the_capture_whole() {
        alone(|stream| {
            let [dev, other] = [(); 2].map(|()| Device::from_cudarc(stream.clone()).unwrap());
            poke(&mut other.zeros(1)?, 0).launch(&other, 1)?;
            let export = || Export::from(dev.zeros::<u8>(1)?.reshape(&[1])?).tensor();
            let exported: Dlpack = export()?;
            // SAFETY: nothing else has the tensor.
            let imported = unsafe { dev.import_dlpack(export()?, None) }?;
            let (mut x, event) = (dev.zeros(1)?, dev.record()?);
            let graph = capture(stream, || {
                drop((other, exported, imported));
                event.is_done()?;
                increment(&mut x).occupancy(&dev, 32, 0)?;
                increment(&mut x).launch(&dev, 1)
            });
            increment(&mut x).launch(&dev, 1)?;
            graph.launch()?;
            assert_eq!((x.to_vec()?, dev.memory_in_use()), (vec![2], 6));
            drop(graph);
            let deadline = Instant::now() + Duration::from_secs(30);
            while dev.sync().map(|()| dev.memory_in_use() > 4)? {
                assert!(Instant::now() < deadline, "the arrays have not been freed");
            }
            Ok(())
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn calls_that_would_spoil_the_capture_are_refused() {
        alone(|stream| {
            let dev = Device::from_cudarc(stream.clone())?;
            let mut x = dev.zeros(1)?;
            let graph = capture(stream, || {
                assert!(dev.is_captured());
                assert_error(dev.sync(), &["cannot wait", "capturing"]);
                assert_error(x.to_vec(), &["cannot download"]);
                assert_error(x.copy_from_host(&[1]), &["capturing"]);
                assert_error(dev.upload(&[1]), &["cannot upload"]);
                assert_error(dev.record(), &["capturing"]);
                assert_error(dev.new_stream(), &["capturing"]);
                assert_error(dev.capture(|| Ok(())), &["another capture"]);
                increment(&mut x).launch(&dev, 1)
            });
            graph.launch()?;
            assert_eq!(x.to_vec()?, [1]);
            Ok(())
        });
    }
}
