//! Memory from another program's allocator.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use warpsmith::prelude::*;
use warpsmith::{Allocator, Error, Result};

use crate::support::{assert_error, device, increment};

const LEAST_BYTES: usize = 4096;

/// Takes its memory from a sibling of the device that it serves.
#[derive(Clone)]
pub struct Theirs {
    source: Device,
    live: Arc<Mutex<HashMap<u64, Buffer<u8>>>>,
    /// Kept to the end, since the served device's stream may still use them.
    freed: Arc<Mutex<Vec<Buffer<u8>>>>,
}

impl Theirs {
    pub fn serve(dev: &Device) -> Result<Self> {
        let theirs = Self { source: device(), live: Arc::default(), freed: Arc::default() };
        // SAFETY: it gives out no memory twice, and frees none while the device lives.
        unsafe { dev.set_allocator(theirs.clone()) }.map(|()| theirs)
    }

    pub fn live_and_freed(&self) -> (usize, usize) {
        (self.live.lock().unwrap().len(), self.freed.lock().unwrap().len())
    }
}

impl Allocator for Theirs {
    fn least_bytes(&self) -> usize {
        LEAST_BYTES
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let Ok(buffer) = self.source.zeros(bytes) else { return Ok(None) };
        let address = buffer.address();
        self.live.lock().unwrap().insert(address, buffer);
        self.source.sync().map(|()| Some(address))
    }

    unsafe fn free(&self, address: u64, bytes: usize) {
        let buffer = self.live.lock().unwrap().remove(&address).unwrap();
        assert_eq!(buffer.len(), bytes);
        self.freed.lock().unwrap().push(buffer);
    }
}

#[test]
fn large_buffers_and_scratch_are_theirs_and_go_back_at_once() -> Result<()> {
    let dev = device();
    let (_older, theirs) = (dev.zeros::<u8>(LEAST_BYTES)?, Theirs::serve(&dev)?);
    let _small = dev.zeros::<u8>(LEAST_BYTES - 1)?;
    let mut keys = dev.upload(&Vec::from_iter((0..100_000u32).rev()))?;
    assert_eq!((theirs.live_and_freed(), dev.memory_in_use()), ((1, 0), 2 * LEAST_BYTES + 399_999));
    keys.sort()?;
    assert!(matches!(theirs.live_and_freed(), (1, 1..)));
    assert!(keys.to_vec()?.into_iter().eq(0..100_000));
    drop(keys);
    assert_eq!((theirs.live_and_freed().0, dev.memory_in_use()), (0, 2 * LEAST_BYTES - 1));
    Ok(())
}

#[test]
fn a_graph_holds_their_memory_until_it_is_dropped() -> Result<()> {
    let dev = device();
    let theirs = Theirs::serve(&dev)?;
    let mut count = dev.zeros(1)?;
    let graph = dev.capture(|| {
        let _scratch = dev.zeros::<u8>(LEAST_BYTES)?;
        increment(&mut count).launch(&dev, 1)
    })?;
    assert_eq!(theirs.live_and_freed(), (1, 0));
    drop(graph);
    assert_eq!(theirs.live_and_freed(), (0, 1));
    Ok(())
}

#[test]
fn their_memory_is_lent_to_a_sibling_and_not_moved() -> Result<()> {
    let dev = device();
    let (sibling, _theirs) = (dev.new_stream()?, Theirs::serve(&dev)?);
    let mut x = dev.zeros(LEAST_BYTES)?;
    assert_error(x.move_to(&sibling), &["allocator", "lend it"]);
    x.lend_mut(&sibling, |x| increment(x).launch(&sibling, LEAST_BYTES))?;
    assert_eq!(x.to_vec()?, [1; LEAST_BYTES]);
    Ok(())
}

#[test]
fn an_allocator_that_fails_costs_nothing() -> Result<()> {
    struct Fixed(fn() -> Result<Option<u64>>);

    impl Allocator for Fixed {
        fn least_bytes(&self) -> usize {
            1
        }

        fn allocate(&self, _: usize) -> Result<Option<u64>> {
            self.0()
        }

        unsafe fn free(&self, _: u64, _: usize) {}
    }

    for (allocator, words) in [
        (Fixed(|| Ok(None)), "cannot allocate"),
        (Fixed(|| Ok(Some(0))), "0x0, which is null"),
        (Fixed(|| Ok(Some(0x80))), "not aligned to 256"),
        (Fixed(|| Err(Error::Foreign { problem: "interrupted".into() })), "interrupted"),
    ] {
        let dev = device();
        // SAFETY: it gives no memory that can be used.
        unsafe { dev.set_allocator(allocator) }?;
        assert_error(dev.zeros::<u8>(1), &[words]);
        assert_eq!(dev.memory_in_use(), 0);
        assert_error(Theirs::serve(&dev).map(drop), &["already"]);
    }
    Ok(())
}
