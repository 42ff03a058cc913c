//! Inputs and devices for all of these tests.

use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;

/// The positions from `first` to `last`. Joining panics unless two are neighbours in one run, so it shows any
/// value that is lost, repeated, swapped, made up or taken from another run.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
pub struct Span<P> {
    pub first: u32,
    pub last: u32,
    pub run: P,
}

/// The `first` of the identity, which may only come in front.
pub const BEFORE_ALL: u32 = u32::MAX;

#[device]
impl<P: DeviceData + PartialEq> Span<P> {
    pub fn join(self, next: Self) -> Self {
        assert!(next.first != BEFORE_ALL);
        if self.first == BEFORE_ALL {
            return Self { first: next.first | 1 << 31, ..next };
        }
        assert!(self.last + 1 == next.first && self.run == next.run);
        Self { first: self.first, ..next }
    }
}

/// Composes two affine maps of 16-bit numbers, which is associative but not commutative.
#[device]
pub fn compose(f: u32, g: u32) -> u32 {
    let (scale, shift) = (g >> 16 | 1, g as u16);
    let scaled = |number: u32| scale.wrapping_mul(number) as u16;
    (scaled(f >> 16 | 1) as u32) << 16 | scaled(f).wrapping_add(shift) as u32
}

pub fn composing() -> impl DeviceFn<fn(u32, u32) -> u32> {
    device_fn!(|f: u32, g: u32| compose(f, g))
}

/// Calls `check` with seeded lengths on either side of a thread's share, a warp's, a tile and a group of tiles,
/// and with runs from one element to all. It gets the number of each element's run.
///
/// The checking mode gets a few of the short ones, with the oldest card's limits.
pub fn for_each_input(
    tile: usize,
    check: impl Fn(&Device, &mut Rng, &[u32]) -> Result<()>,
) -> Result<()> {
    let random = &mut Rng::with_seed(tile as u64);
    let edges = [1, tile.div_ceil(256), tile / 8, tile, 2 * tile]
        .into_iter()
        .flat_map(|len| len - 1..=len + 1);
    let lengths =
        Vec::from_iter(edges.chain([
            3 * tile + random.usize(..tile),
            if tile < 1000 { 70 } else { 34 } * tile + 5,
        ]));
    let dev = Device::auto()?;
    for (number, &len) in lengths.iter().enumerate() {
        let kinds =
            if len < 3 * tile { number % RUN_KINDS..number % RUN_KINDS + 1 } else { 0..RUN_KINDS };
        for kind in kinds {
            let runs = draw_runs(random, len, tile, kind);
            check(&dev, random, &runs)
                .inspect_err(|_| eprintln!("{len} elements, runs of kind {kind}"))?;
        }
    }
    let checked = Device::cpu_checked_with(Limits::T4)?;
    for kind in [1, 5] {
        let runs = draw_runs(random, 2 * tile + 77, tile, kind);
        check(&checked, random, &runs)?;
    }
    Ok(())
}

/// With fewer, a reduction gives each segment a block.
pub const MANY_SEGMENTS: usize = 8193;

const RUN_KINDS: usize = 6;

fn draw_runs(random: &mut Rng, len: usize, tile: usize, kind: usize) -> Vec<u32> {
    let mut run_len = || match kind {
        0 => 1,
        1 => random.usize(1..8),
        2 => random.usize(1..300),
        3 => tile / [8, 1, 2][random.usize(..3)],
        4 => len,
        _ => 1 + (random.f64().powi(8) * len as f64) as usize,
    };
    (0..).flat_map(|run| std::iter::repeat_n(run, run_len())).take(len).collect()
}

/// A copy on the device, which half the time is not aligned for wide accesses.
pub struct Placed<T>(Buffer<T>, usize);

impl<T: DeviceData> Placed<T> {
    pub fn new(dev: &Device, random: &mut Rng, items: &[T]) -> Result<Self> {
        let skipped = random.usize(..=items.len().min(1));
        Ok(Self(dev.upload(&[&items[..skipped], items].concat())?, skipped))
    }

    pub fn view(&self) -> warpsmith::View<'_, T> {
        self.0.slice(self.1..)
    }
}

/// Names the first difference, since the slices are long.
#[track_caller]
pub fn assert_holds<T: DeviceData + PartialEq + std::fmt::Debug>(found: &Slice<T>, expected: &[T]) {
    let found = found.to_vec().unwrap();
    assert_eq!(found.len(), expected.len());
    if let Some(at) = found.iter().zip(expected).position(|(a, b)| a != b) {
        panic!("element {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}
