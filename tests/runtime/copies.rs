//! The kernels that copy and fill, which a graph uses on either device.

use std::fmt::Debug;

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{delay, device};

#[test]
fn copies_of_any_alignment_and_length() -> Result<()> {
    let (dev, mut dice) = (&device(), fastrand::Rng::with_seed(1));
    let source: Vec<u8> = (0..70_000).map(|_| dice.u8(1..)).collect();
    let from = dev.upload(&source)?;
    for _ in 0..120 {
        let (to_at, shift) = (dice.usize(..32), dice.choice([0, 1, 2, 4, 8, 16]).unwrap());
        let (from_at, len) = (to_at + shift, dice.usize(1..2 << dice.clone().u32(..16)));
        let (mut to, mut expected) = (dev.zeros(len + 64)?, vec![0; len + 64]);
        let part = from.slice(from_at..from_at + len);
        let graph = dev.capture(|| to.slice_mut(to_at..to_at + len).copy_from(&part))?;
        graph.replay().reading(&from).writing(&mut to).launch()?;
        expected[to_at..][..len].copy_from_slice(&source[from_at..][..len]);
        assert!(to.to_vec()? == expected, "{len} bytes from {from_at} to {to_at}");
    }
    Ok(())
}

fn check_fills<T: DeviceData + PartialEq + Debug>(blank: T, value: T) -> Result<()> {
    let dev = &device();
    for (at, len) in [(0, 1), (1, 2), (3, 15), (5, 17), (0, 64), (7, 9001)] {
        let mut expected = vec![blank; len + 20];
        let (mut direct, mut replayed) = (dev.upload(&expected)?, dev.upload(&expected)?);
        direct.slice_mut(at..at + len).fill(value)?;
        let graph = dev.capture(|| replayed.slice_mut(at..at + len).fill(value))?;
        graph.replay().writing(&mut replayed).launch()?;
        expected[at..at + len].fill(value);
        assert!(direct.to_vec()? == expected && replayed.to_vec()? == expected, "{len} at {at}");
    }
    Ok(())
}

#[test]
fn fills_of_any_element() -> Result<()> {
    check_fills(false, true)?;
    check_fills([0u8; 2], [1, 2])?;
    check_fills([0u8; 3], [1, 2, 3])?;
    check_fills(0.0f32, 1.5)?;
    check_fills((0u8, 0u64), (1, 2))?;
    check_fills([0u32; 300], std::array::from_fn(|i| i as u32))
}

#[test]
fn pinned_transfers_behind_unfinished_kernels() -> Result<()> {
    let (dev, len) = (&device(), 300_007);
    let values: Vec<u16> = (0..len).map(|i| (i * 31) as u16).collect();
    for owner in [dev, &Device::cpu()?] {
        let (mut up, mut down, mut x) =
            (owner.pinned(len)?, owner.pinned(len)?, dev.zeros(len + 1)?);
        up.as_mut_slice()?.copy_from_slice(&values);
        delay(dev)?;
        x.slice_mut(1..).copy_from_pinned(&mut up)?;
        x.slice(1..).copy_to_pinned(&mut down)?;
        assert!(down.as_slice()? == values);
    }
    Ok(())
}

/// A GPU stages these on several threads.
#[test]
fn large_transfers_keep_every_byte_in_its_place() -> Result<()> {
    let dev = device();
    let pattern = Vec::from_iter(0..=250u8).repeat(170_000);
    let transfer = |start: usize, len: usize| -> Result<()> {
        let (bytes, other) = (&pattern[start..][..len], &pattern[7..][..len]);
        let mut buffer = dev.upload(&pattern[start..][..len + 2])?;
        assert!(buffer.slice(..len).to_vec()? == bytes);
        crate::support::delay(&dev)?;
        buffer.slice_mut(1..=len).copy_from_host(other)?;
        assert!(buffer.to_vec()? == [&bytes[..1], other, &[pattern[start + len + 1]]].concat());
        Ok(())
    };
    std::thread::scope(|scope| {
        let lens = [(8 << 20) - 1, 8 << 20, (9 << 20) + 1, 42_000_003];
        let threads = [0, 1, 2, 3].map(|i| scope.spawn(move || transfer(i, lens[i])));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    let mut pinned = dev.pinned::<u8>(9 << 20)?;
    pinned.as_mut_slice()?.copy_from_slice(&pattern[..9 << 20]);
    assert!(dev.upload(pinned.as_slice()?)?.to_vec()? == pattern[..9 << 20]);
    Ok(())
}
