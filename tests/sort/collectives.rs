//! `block::reduce` and `block::exclusive_scan`.

use warpsmith::prelude::*;

/// The map `x -> scale * x + shift`. Composing these is associative but not commutative.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Affine {
    scale: u64,
    shift: u16,
}

const IDENTITY: Affine = Affine { scale: 1, shift: 0 };

#[device]
fn then(first: Affine, second: Affine) -> Affine {
    let shift = first.shift.wrapping_mul(second.scale as u16).wrapping_add(second.shift);
    Affine { scale: first.scale.wrapping_mul(second.scale), shift }
}

#[kernel]
fn compose(maps: &[Affine], before: &mut [Affine], all: &mut [Affine]) {
    let i = block::id() * block::size() as usize + thread::rank() as usize;
    before[i] = block::exclusive_scan(maps[i], IDENTITY, then);
    all[i] = block::reduce(maps[i], then);
}

#[test]
fn any_block_shape_combines_in_thread_order() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let rows = [1, 2, 31, 32, 33, 63, 64, 65, 100, 993, 1023, 1024].map(|x| (x, 1, 1));
    for (x, y, z) in rows.into_iter().chain([(7, 5, 3), (1, 33, 1), (16, 16, 4)]) {
        let size: usize = x * y * z;
        let map = |i: usize| Affine { scale: 2 * i as u64 + 3, shift: (i * i + 1) as u16 };
        let maps: Vec<Affine> = (0..2 * size).map(map).collect();
        let (mut before, mut all) = (dev.zeros(maps.len())?, dev.zeros(maps.len())?);
        compose(&dev.upload(&maps)?, &mut before, &mut all)
            .launch(&dev, Grid::new(2, (x, y, z)))?;

        let (before, all) = (before.to_vec()?, all.to_vec()?);
        let composed = |maps: &[Affine]| maps.iter().copied().fold(IDENTITY, then);
        for i in 0..maps.len() {
            let first = i / size * size;
            assert_eq!(before[i], composed(&maps[first..i]), "thread {i} of {size}");
            assert_eq!(all[i], composed(&maps[first..first + size]), "thread {i} of {size}");
        }
    }
    Ok(())
}

#[test]
fn calls_in_a_loop_need_no_barrier_between_them() -> warpsmith::Result<()> {
    #[kernel]
    fn sum_rounds(out: &mut [u32]) {
        for round in 0..10 {
            out[thread::global_id()] += block::reduce(round, |a: u32, b| a + b);
        }
    }
    let dev = Device::auto()?;
    let mut out = dev.zeros(200)?;
    sum_rounds(&mut out).launch(&dev, Grid::new(1, 200))?;
    assert_eq!(out.to_vec()?, [45 * 200; 200]);
    Ok(())
}

#[test]
fn the_operator_sees_only_the_threads_values() -> warpsmith::Result<()> {
    /// Joins ranges of threads, and panics unless they are neighbours.
    #[kernel]
    fn join(out: &mut [[u32; 2]]) {
        let me = thread::rank();
        out[me as usize] = block::reduce([me, me + 1], |a, b| {
            assert!(a[1] == b[0]);
            [a[0], b[1]]
        });
    }
    let dev = Device::auto()?;
    let mut out = dev.zeros(70)?;
    join(&mut out).launch(&dev, Grid::new(1, 70))?;
    assert_eq!(out.to_vec()?, [[0, 70]; 70]);
    Ok(())
}
