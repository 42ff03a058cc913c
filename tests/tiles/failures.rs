//! A thread that panics or returns leaves no other waiting, and the device works afterwards.

use warpsmith::Result;
use warpsmith::half::bf16;
use warpsmith::prelude::*;
use warpsmith::tile::{
    Accumulator, ColumnMajor, FragmentA, FragmentB, TensorMap, TensorMapMut, Tile,
};

use crate::support::{assert_error, expect_panic, hopper};

const STEPS: usize = 6;

/// The threads of the first block that fail, and the step at which they do.
#[derive(Clone, Copy, DeviceType)]
struct Fault {
    ranks: [u32; 2],
    step: usize,
}

#[device]
impl Fault {
    fn at(self, step: usize) {
        let is_chosen =
            block::id() == 0 && (self.ranks[0]..self.ranks[1]).contains(&thread::rank());
        if is_chosen && step == self.step {
            give_up(step);
        }
    }
}

/// As a call, it could use more registers than the producer has.
#[device]
#[inline(never)]
fn give_up(step: usize) -> ! {
    panic!("fault at step {step}")
}

#[kernel(threads = 384)]
fn squares(
    x: TensorMap<'_, bf16, 2, 64, 64>,
    fault: Fault,
    steps: [usize; 2],
    mut out: TensorMapMut<'_, f32, 2, 64, 64>,
) {
    fault.at(100);
    let (mut loads, mut tiles) = tile::pipeline(x, shared::slice(2));
    let results = shared::slice::<Tile<f32, 64, 64>>(2);
    if steps[0] > 0 {
        loads.load([0, 0]);
    }
    fault.at(101);
    let producer = || {
        for step in 1..steps[0] {
            fault.at(step);
            loads.load([0, 0]);
        }
    };
    let consumer = |group: usize| {
        let mut sums = Accumulator::<f32, 64, 64>::zero();
        for step in 0..steps[1] {
            let tile = tiles.wait();
            fault.at(step);
            sums.add_product(tile, tile);
        }
        sums.store_to_tile(&mut results[group]);
        fault.at(STEPS);
        warpgroup::sync();
        if warpgroup::rank() == 0 {
            out.store(&results[group], [128 * block::id() + 64 * group, 0]);
        }
        fault.at(STEPS + 1);
    };
    warpgroup::roles::<40>(producer, consumer)
}

const NO_FAULT: Fault = Fault { ranks: [0; 2], step: 0 };

fn launch_squares(dev: &Device, fault: Fault, steps: [usize; 2]) -> Result<Array<f32>> {
    let blocks = if dev.is_gpu() { 1000 } else { 2 };
    let (x, mut out) =
        (Array::full(dev, &[64, 64], bf16::ONE)?, Array::zeros(dev, &[128 * blocks, 64])?);
    squares(&x, fault, steps, &mut out)
        .launch(dev, Grid::new(blocks, 384).shared_bytes(48 << 10))?;
    Ok(out)
}

fn expect_squares(dev: &Device) -> Result<()> {
    let out = launch_squares(dev, NO_FAULT, [STEPS; 2])?;
    assert!(out.to_vec()?.iter().all(|&sum| sum == (64 * STEPS) as f32));
    Ok(())
}

#[test]
fn a_panic_in_any_role_ends_the_others() -> Result<()> {
    let dev = hopper();
    let producers = [[0, 1], [1, 2], [0, 128]].map(|ranks| (ranks, &[100, 101, 1, 4][..]));
    let consumers = [[128, 129], [165, 166], [160, 192], [256, 384], [128, 384]];
    let consumers = consumers.map(|ranks| (ranks, &[100, 101, 0, 3, STEPS, STEPS + 1][..]));
    for (ranks, steps) in producers.into_iter().chain(consumers) {
        for &step in steps {
            launch_squares(&dev, Fault { ranks, step }, [STEPS; 2])?;
            let panic = expect_panic(&dev, &format!("fault at step {step}"));
            assert!((ranks[0]..ranks[1]).contains(&panic.thread[0]));
        }
        expect_squares(&dev)?;
    }
    Ok(())
}

#[test]
fn ends_of_a_pipeline_that_disagree_are_a_panic() -> Result<()> {
    let dev = hopper();
    for (steps, words) in
        [([0, 1], "will never load"), ([3, 4], "will never load"), ([9, 2], "will never release")]
    {
        launch_squares(&dev, NO_FAULT, steps)?;
        expect_panic(&dev, words);
    }
    // Tiles that nobody reads do no harm.
    assert_eq!(launch_squares(&dev, NO_FAULT, [2, 0])?.max().item()?, 0.0);
    expect_squares(&dev)
}

/// The threads of `fault` return at its step.
#[device]
fn is_cut(fault: Fault, step: usize) -> bool {
    (fault.ranks[0]..fault.ranks[1]).contains(&thread::rank()) && step == fault.step
}

#[test]
fn a_part_of_a_role_that_returns_is_a_panic_only_if_it_is_missed() -> Result<()> {
    #[kernel(threads = 256)]
    fn with_roles(x: TensorMap<'_, bf16, 2, 8, 64>, y: NdSlice<'_, bf16, 2>, fault: Fault) {
        let (mut y_loads, mut y_tiles) = tile::pipeline(y, shared::array::<Tile<bf16, 8, 64>, 2>());
        let (mut x_loads, mut x_tiles) = tile::pipeline(x, shared::array::<_, 2>());
        let steps = || (0..STEPS).take_while(|&step| !is_cut(fault, step));
        let producer = || {
            for _ in steps() {
                x_loads.load([0, 0]);
                y_loads.load([0, 0]);
            }
        };
        warpgroup::roles::<64>(producer, |_: usize| {
            for _ in steps() {
                assert!(x_tiles.wait()[[0, 0]] == y_tiles.wait()[[0, 0]]);
            }
        })
    }

    #[kernel]
    fn without(x: NdSlice<'_, bf16, 2>, ahead: usize, fault: Fault) {
        let (mut loads, mut tiles) = tile::pipeline(x, shared::array::<Tile<bf16, 8, 64>, 2>());
        for step in (0..STEPS).take_while(|&step| !is_cut(fault, step)) {
            if step + 1 >= ahead {
                tiles.release();
            }
            if ahead > 0 {
                loads.load([0, 0]);
            }
            if step + 1 >= ahead {
                assert!(tiles.wait()[[0, 0]] == bf16::ONE);
            }
        }
    }

    let dev = hopper();
    let x = Array::full(&dev, &[8, 64], bf16::ONE)?;
    let expect = |words: Option<&str>| match words {
        Some(words) => drop(expect_panic(&dev, words)),
        None => dev.sync().unwrap(),
    };
    for (ranks, step, words) in [
        ([160, 192], 0, Some("will never release")),
        ([160, 161], 2, Some("will never release")),
        ([160, 192], STEPS - 1, None),
        ([161, 192], 0, None),
        ([170, 180], 2, None),
        ([64, 96], 3, Some("will never load")),
        ([32, 64], 0, Some("will never load")),
        ([70, 71], 3, Some("all threads of the producer")),
    ] {
        with_roles(&x, &x, Fault { ranks, step }).launch(&dev, Grid::new(2, 256))?;
        expect(words);
    }
    for (ahead, ranks, words) in [
        (2, [0, 0], None),
        (3, [0, 0], Some("will never release")),
        (0, [0, 0], Some("will never load")),
        (1, [32, 40], Some("will never load")),
        (1, [39, 40], Some("all threads of the producer")),
    ] {
        without(&x, ahead, Fault { ranks, step: 1 }).launch(&dev, Grid::new(2, 40))?;
        expect(words);
    }
    Ok(())
}

#[test]
fn a_warp_releases_a_stage_once_whatever_its_other_lanes_release() -> Result<()> {
    #[kernel(threads = 256)]
    fn astray(x: NdSlice<'_, bf16, 2>, sums: &mut [bf16]) {
        let (mut a_loads, mut a) = tile::pipeline(x, shared::array::<Tile<bf16, 8, 64>, 1>());
        let (mut b_loads, mut b) = tile::pipeline(x, shared::array::<Tile<bf16, 8, 64>, 1>());
        let producer = || {
            for _ in 0..4 {
                a_loads.load([0, 0]);
                b_loads.load([0, 0]);
            }
        };
        warpgroup::roles::<64>(producer, |_: usize| {
            let rank = warpgroup::rank() as usize;
            for _ in 0..4 {
                sums[rank] += a.wait()[[0, 0]] + b.wait()[[0, 0]];
                (if rank == 5 { &mut b } else { &mut a }).release();
                if rank == 5 {
                    return;
                }
                b.release();
            }
        })
    }
    let dev = hopper();
    let mut sums = dev.zeros(128)?;
    astray(&Array::full(&dev, &[8, 64], bf16::ONE)?, &mut sums).launch(&dev, 256)?;
    let expected = (0..128).map(|rank| bf16::from_f32(if rank == 5 { 2.0 } else { 8.0 }));
    assert_eq!(sums.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn a_stream_of_products_ends_cleanly_however_it_is_cut_short() -> Result<()> {
    /// The last warp takes `steps[2]` steps.
    #[kernel(threads = 256)]
    fn streams(
        x: TensorMap<'_, bf16, 2, 64, 64>,
        y: NdSlice<'_, bf16, 2>,
        stages: usize,
        fault: Fault,
        steps: [usize; 3],
        out: &mut [f32],
    ) {
        let (mut x_loads, mut x_tiles) = tile::pipeline(x, shared::slice(stages));
        let (mut y_loads, mut y_tiles) =
            tile::pipeline(y, shared::slice::<Tile<bf16, 64, 16, ColumnMajor>>(3));
        let producer = || {
            for step in 0..steps[0] {
                x_loads.load([0, 0]);
                fault.at(step);
                y_loads.load([0, 0]);
            }
        };
        let consumer = |_: usize| {
            let mut sums = Accumulator::<f32, 64, 16>::zero();
            sums.add_product(x_tiles.wait(), y_tiles.wait());
            fault.at(0);
            sums.add_products(
                (&mut x_tiles, 0),
                &mut y_tiles,
                steps[if warp::id() == 7 { 2 } else { 1 }],
            );
            sums.add_product(x_tiles.wait(), y_tiles.wait());
            out[128 * block::id() + warpgroup::rank() as usize] = sums.elements()[0];
        };
        warpgroup::roles::<64>(producer, consumer)
    }
    let dev = hopper();
    let blocks = if dev.is_gpu() { 500 } else { 1 };
    let (x, mut out) = (Array::full(&dev, &[64, 64], bf16::ONE)?, dev.zeros(128 * blocks)?);
    let grid = Grid::new(blocks, 256).shared_bytes(32 << 10);
    for (stages, fault, steps, words) in [
        (1, NO_FAULT, [5, 3, 3], "two or more stages"),
        (2, NO_FAULT, [5, 3, 2], "as many steps"),
        (2, NO_FAULT, [259, 257, 256], "as many steps"),
        (2, NO_FAULT, [5, usize::MAX, usize::MAX], "will never load"),
        (2, Fault { ranks: [0, 1], step: 3 }, [9, 7, 7], "fault at step 3"),
        (2, Fault { ranks: [40, 41], step: 3 }, [9, 7, 7], "fault at step 3"),
        (2, Fault { ranks: [170, 171], step: 0 }, [9, 7, 7], "fault at step 0"),
    ] {
        streams(&x, x.transpose(), stages, fault, steps, &mut out).launch(&dev, grid)?;
        expect_panic(&dev, words);
    }
    for steps in [0, 1, 257] {
        streams(&x, x.transpose(), 2, NO_FAULT, [steps + 2, steps, steps], &mut out)
            .launch(&dev, grid)?;
        assert_eq!(out.to_vec()?, vec![(64 * (steps + 2)) as f32; 128 * blocks]);
    }
    Ok(())
}

#[test]
fn roles_that_wait_for_each_other_are_a_panic() -> Result<()> {
    /// The producer loads `ahead` tiles of `x` before one of `y`, which the consumers want first.
    #[kernel(threads = 384)]
    fn crossed(
        x: TensorMap<'_, bf16, 2, 64, 64>,
        y: NdSlice<'_, bf16, 2>,
        ahead: usize,
        case: u32,
    ) {
        let (mut x_loads, mut x_tiles) = tile::pipeline(x, shared::array::<_, 2>());
        let (mut y_loads, mut y_tiles) =
            tile::pipeline(y, shared::array::<Tile<bf16, 64, 16, ColumnMajor>, 2>());
        let producer = || {
            (0..ahead).for_each(|_| x_loads.load([0, 0]));
            if case == 1 {
                block::sync();
            }
            y_loads.load([0, 0]);
        };
        warpgroup::roles::<64>(producer, |_: usize| {
            let mut sums = Accumulator::<f32, 64, 16>::zero();
            if case == 2 && warp::id() == 5 {
                warpgroup::sync();
            } else if case == 3 {
                sums.add_products((&mut x_tiles, 0), &mut y_tiles, 1);
            } else {
                assert!(y_tiles.wait()[[0, 0]] == x_tiles.wait()[[0, 0]]);
            }
        })
    }
    let dev = hopper();
    let (x, blocks) =
        (Array::full(&dev, &[64, 64], bf16::ONE)?, if dev.is_gpu() { 500 } else { 1 });
    let launch =
        |ahead, case| crossed(&x, x.transpose(), ahead, case).launch(&dev, Grid::new(blocks, 384));
    for (ahead, case) in [(3, 0), (1, 1), (3, 2), (3, 3)] {
        launch(ahead, case)?;
        expect_panic(&dev, "deadlock");
    }
    launch(2, 0).and_then(|()| launch(2, 3)).and_then(|()| dev.sync())
}

#[test]
fn a_warp_that_a_deadlock_frees_does_not_go_on_alone() -> Result<()> {
    #[kernel(threads = 128)]
    fn astray(passed: &mut [u32]) {
        if warp::id() == 0 {
            block::sync();
        }
        warpgroup::sync();
        atomic::add(&mut passed[0], 1);
    }
    let dev = hopper();
    let mut passed = dev.zeros(1)?;
    astray(&mut passed).launch(&dev, 128)?;
    expect_panic(&dev, if dev.is_gpu() { "deadlock" } else { "divergent barrier" });
    assert_eq!(passed.to_vec()?, [0]);
    Ok(())
}

#[test]
fn a_slow_thread_is_no_deadlock() -> Result<()> {
    /// At each step another thread takes long, while all others wait for it at a pipeline or a barrier.
    #[kernel(threads = 384)]
    fn dawdling(x: NdSlice<'_, bf16, 2>, steps: u32, delay: u32, out: &mut [u32]) {
        let (mut loads, mut tiles) = tile::pipeline(x, shared::array::<Tile<bf16, 8, 64>, 1>());
        let mut dawdle = |step: u32| {
            if thread::rank() == (step * 80 + block::id() as u32) % 384 {
                // Each add waits for the one before.
                (0..delay).fold(0, |old, _| atomic::add(&mut out[block::id()], 1 + (old >> 31)));
            }
        };
        for step in 0..steps {
            dawdle(3 * step);
            loads.load([0, 0]);
            dawdle(3 * step + 1);
            assert!(tiles.wait()[[0, 0]] == bf16::ONE);
            dawdle(3 * step + 2);
            tiles.release();
            match step % 3 {
                0 => warpgroup::sync(),
                1 => block::sync(),
                _ => {}
            }
        }
    }
    let dev = hopper();
    let (blocks, steps, delay) = if dev.is_gpu() { (300, 24, 4000) } else { (1, 6, 100) };
    let (x, mut out) = (Array::full(&dev, &[8, 64], bf16::ONE)?, dev.zeros(blocks)?);
    dawdling(&x, steps, delay, &mut out).launch(&dev, Grid::new(blocks, 384))?;
    assert_eq!(out.to_vec()?, vec![3 * steps * delay; blocks]);
    Ok(())
}

#[test]
fn a_multiply_needs_all_its_threads_and_shared_memory() -> Result<()> {
    #[kernel(threads = 128)]
    fn short_handed(leaving: [u32; 2], case: u32, out: &mut [f32]) {
        let own = &mut shared::array::<Tile<bf16, 64, 64>, 1>()[0];
        block::stride(64 * 64).for_each(|i| own[[i / 64, i % 64]] = bf16::ONE);
        block::sync();
        let local = *own;
        let tile = if case >= 3 { local.view() } else { own.view() };
        if (leaving[0]..leaving[1]).contains(&thread::rank()) {
            return;
        }
        let mut sums = Accumulator::<f32, 64, 64>::zero();
        match case % 3 {
            0 => sums.add_product(tile, tile),
            1 => sums.add_fragment_product(&FragmentA::load(tile), tile),
            _ => warpgroup::sync(),
        }
        out[thread::global_id()] = sums.elements()[0];
    }
    let dev = hopper();
    let mut out = dev.zeros(128)?;
    for (leaving, case, words) in [
        ([5, 6], 0, "all 128 threads"),
        ([32, 64], 0, "all 128 threads"),
        ([5, 6], 1, "all 32 lanes"),
        ([0, 96], 2, "all 128 threads"),
        ([0, 0], 3, "in this block's shared memory"),
        ([0, 0], 4, "in this block's shared memory"),
    ] {
        short_handed(leaving, case, &mut out).launch(&dev, 128)?;
        expect_panic(&dev, words);
    }
    Ok(())
}

#[test]
fn a_lane_can_panic_between_a_load_and_a_multiply() -> Result<()> {
    #[kernel(threads = 32)]
    fn late(fault: Fault, out: &mut [f32]) {
        let tile = &mut shared::array::<Tile<bf16, 16, 64>, 1>()[0];
        block::stride(16 * 64).for_each(|i| tile[[i / 64, i % 64]] = bf16::ONE);
        block::sync();
        let (a, b) = (FragmentA::load(tile.view()), FragmentB::load(tile.view().transpose()));
        let mut sums = Accumulator::<f32, 16, 16>::zero();
        fault.at(0);
        sums.add_product(&a, &b);
        out[thread::global_id()] = sums.elements()[0];
    }
    let dev = hopper();
    let mut out = dev.zeros(32)?;
    late(Fault { ranks: [3, 20], step: 0 }, &mut out).launch(&dev, 32)?;
    expect_panic(&dev, "fault at step 0");
    late(NO_FAULT, &mut out).launch(&dev, 32)?;
    assert_eq!(out.to_vec()?, [64.0; 32]);
    Ok(())
}

#[test]
fn a_tile_checks_its_indices_and_a_pipeline_its_stages() -> Result<()> {
    #[kernel(threads = 32)]
    fn misuse(x: NdSlice<'_, f32, 2>, case: usize, out: &mut [f32]) {
        let tiles = shared::slice::<Tile<f32, 8, 32>>(50);
        match case {
            0 => out[0] = tiles[0][[8, 0]],
            1 => out[0] = tiles[0].view().part::<8, 16>([0, 1])[[0, 16]],
            2 => out[0] = tiles[0].view().part::<8, 16>([0, 2])[[0, 0]],
            3 => out[0] = tiles[0].load::<4>([0, 2])[0],
            4 => _ = tile::pipeline(x, &mut tiles[..0]),
            5 => _ = tile::pipeline(x, tiles),
            _ => _ = tile::pipeline(x, &mut tiles[..1 + thread::global_id() % 2]),
        }
    }
    let dev = hopper();
    let (x, mut out) = (Array::zeros(&dev, &[1, 1])?, dev.zeros(1)?);
    let messages = [
        "index [8, 0] is out of range for a tile of shape [8, 32]",
        "index [0, 16] is out of range for a tile of shape [8, 16]",
        "there is no part [0, 2] among [1, 2]",
        "a vector of 4 elements cannot start at column 2",
        "a pipeline needs a stage",
        "32 stages in all, not 50",
        "as many stages",
    ];
    for (case, words) in messages.into_iter().enumerate() {
        misuse(&x, case, &mut out).launch(&dev, Grid::new(1, 32).shared_bytes(50 << 10))?;
        expect_panic(&dev, words);
    }
    Ok(())
}

#[test]
fn a_kernel_that_cannot_have_roles_is_refused() {
    #[kernel(threads = 128)]
    fn alone() {
        warpgroup::roles::<40>(|| {}, |_: usize| {})
    }
    #[kernel]
    fn child() {
        grid::sync();
    }
    #[kernel]
    fn parent() {
        child().spawn(1);
    }
    assert_error(alone().launch(&hopper(), 128), &["`alone` uses roles", "at least 256"]);
    assert_error(
        parent().launch(&hopper(), 1),
        &["grid-wide barriers", "neither spawn nor be spawned"],
    );
}
