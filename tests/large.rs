//! Lengths that only a GPU sorts in reasonable time. They are drawn and checked on the device.
//!
//! These tests are a program of their own, because they would leave others no device memory.

#[allow(dead_code, reason = "the benchmark uses the rest")]
#[path = "../benches/sort/checks.rs"]
mod checks;
#[path = "../benches/sort/distributions.rs"]
mod distributions;
#[path = "../benches/sort/on_device.rs"]
mod on_device;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use clap::ValueEnum;
use warpsmith::Error;
use warpsmith::cudarc::driver::result as driver;
use warpsmith::num::UnsignedInt;
use warpsmith::prelude::*;

use crate::checks::{Segments, expect_argsort, expect_none, expect_sorted, expect_top_k};
use crate::distributions::Distribution::{self, *};
use crate::distributions::{Format, mix};
use crate::on_device::{sum, tabulate};

const BEYOND_32_BITS: usize = (1 << 32) + 100_003;

/// A GPU for one of these tests at a time. Dropping it gives the pool's memory back first.
struct WholeGpu {
    dev: Device,
    _turn: MutexGuard<'static, ()>,
}

fn whole_gpu() -> Result<WholeGpu> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(WholeGpu { dev: Device::cuda(0)?, _turn })
}

fn draw<T: Int>(dev: &Device, distribution: Distribution, len: usize) -> Result<Buffer<T>> {
    let format = Format::of::<T>();
    let key = device_fn!(move |i: usize| -> T {
        T::cast_from(distribution.draw(format, 7, i as u64, len as u64))
    });
    Ok(tabulate(dev, len, key)?)
}

/// A hash of which keys are in which place, or only in which row of `row_len`.
fn hash<T: Int>(keys: &Slice<T>, row_len: usize) -> Result<u64> {
    let term = device_fn!(move |i: usize| -> u64 {
        mix(keys[i].cast::<u64>() ^ mix((i / row_len) as u64))
    });
    Ok(sum(keys.device(), keys.len(), term)?)
}

/// This keeps no copy of the input, to leave the memory to the sort.
fn check_rows<T: Int + SortKey>(keys: Buffer<T>, row_len: usize) -> Result<()> {
    check_sort(keys, row_len, Array::sort)
}

fn check_sort<T: Int>(
    keys: Buffer<T>,
    row_len: usize,
    sort: fn(&mut Array<T>) -> warpsmith::Result<()>,
) -> Result<()> {
    let (before, len) = (hash(&keys, row_len)?, keys.len());
    let mut rows = keys.reshape(&[len / row_len, row_len])?;
    sort(&mut rows)?;
    let keys: &Slice<T> = &rows;
    let falls =
        device_fn!(move |i: usize| -> bool { !i.is_multiple_of(row_len) && keys[i] < keys[i - 1] });
    expect_none(keys.device(), len, "keys are less than the one before", falls)?;
    assert_eq!(hash(keys, row_len)?, before, "{len} keys in rows of {row_len}");
    Ok(())
}

fn check<T: Int + SortKey>(dev: &Device, distribution: Distribution, len: usize) -> Result<()> {
    check_rows(draw::<T>(dev, distribution, len)?, len).with_context(|| format!("{distribution:?}"))
}

#[test]
#[ignore = "needs a GPU"]
fn either_side_of_full_leaves() -> Result<()> {
    fn check_floats<T: Float + SortKey, B: UnsignedInt>(dev: &Device, len: usize) -> Result<()> {
        let bits = draw::<B>(dev, AnyBits, len)?;
        let float = device_fn!(move |i: usize| -> T { mem::cast::<B, T>(bits)[i] });
        let (input, mut sorted) = (tabulate(dev, len, float)?, tabulate(dev, len, float)?);
        sorted.sort()?;
        expect_sorted::<T, B>(&input, &sorted, Segments::of(&[len], 0))
    }
    let WholeGpu { dev, .. } = &whole_gpu()?;
    check_floats::<f32, u32>(dev, 1 << 24)?;
    check_floats::<f64, u64>(dev, (1 << 24) + 1)
}

/// Those of the radix sort: its short tiles, its single wave, its longest input, and its 32-bit counts.
#[test]
#[ignore = "needs a GPU"]
fn either_side_of_each_length_that_changes_the_plan() -> Result<()> {
    fn check_both<T: Int + SortKey>(
        dev: &Device,
        distribution: Distribution,
        len: usize,
    ) -> Result<()> {
        check::<T>(dev, distribution, len)?;
        let keys = draw::<T>(dev, distribution, len)?;
        expect_argsort(&keys, &keys.argsort_u32()?, Segments::of(&[len], 0))
            .with_context(|| format!("{len} keys, {distribution:?}"))
    }
    let WholeGpu { dev, .. } = &whole_gpu()?;
    let wave = 2 * dev.limits().multiprocessors as usize;
    for last in [4096 * wave, 8192 * wave, 16_384 * wave, 1 << 22, (1 << 23) - 1] {
        for (&distribution, len) in
            itertools::iproduct!(Distribution::value_variants(), [last, last + 1])
        {
            check_both::<u32>(dev, distribution, len)?;
            check_both::<i16>(dev, distribution, len)?;
        }
    }
    for (distribution, len) in itertools::iproduct!([MostlyOne, Small], [(1 << 30) - 1, 1 << 30]) {
        check_both::<u32>(dev, distribution, len)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn keys_that_leave_no_room_for_scratch_are_left_as_they_were() -> Result<()> {
    let WholeGpu { dev, .. } = &whole_gpu()?;
    let mut keys = draw::<u64>(dev, Uniform, dev.limits().memory_bytes / 15)?;
    let before = hash(&keys, 1)?;
    assert!(matches!(keys.sort(), Err(Error::OutOfMemory { .. })));
    assert!(matches!(keys.sort_and_argsort(), Err(Error::OutOfMemory { .. })));
    assert_eq!(hash(&keys, 1)?, before);
    check::<u64>(dev, Uniform, 1 << 20)
}

#[test]
#[ignore = "needs a GPU"]
fn either_side_of_a_third_level() -> Result<()> {
    let WholeGpu { dev, .. } = &whole_gpu()?;
    for (i, &distribution) in Distribution::value_variants().iter().enumerate() {
        let [len, other_len] = [i % 2, 1 - i % 2].map(|extra| 256 * 256 * 5760 + extra);
        check::<u32>(dev, distribution, len)?;
        check::<u64>(dev, distribution, other_len)?;
        let keys = draw::<u32>(dev, distribution, len)?;
        expect_argsort(&keys, &keys.argsort_u32()?, Segments::of(&[len], 0))
            .with_context(|| format!("{distribution:?}"))?;
    }
    Ok(())
}

mod quicksort {
    use super::*;

    fn sort<T: Sortable>(keys: &mut Array<T>) -> warpsmith::Result<()> {
        keys.sort_with(Order::ascending().algorithm(Algorithm::Quick))
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn keys_that_fill_most_of_the_card() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        let len = dev.limits().memory_bytes * 7 / 10 / size_of::<u64>();
        check_sort(draw::<u64>(dev, Uniform, len)?, len, |keys| {
            let refusal = keys.sort().expect_err("there is no room for a copy").to_string();
            assert!(refusal.contains("Algorithm::Quick"), "{refusal}");
            sort(keys)
        })
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn either_side_of_2_to_the_32_bytes() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        for len in [(1 << 32) - 43, (1 << 32) + 41] {
            let keys = tabulate(dev, len, device_fn!(|i: usize| -> u8 { (i % 251) as u8 }))?;
            check_sort(keys, len, sort)?;
        }
        Ok(())
    }
}

/// These need 56 GiB of device memory, unless they say otherwise.
mod more_than_2_to_the_32 {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn keys() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        for len in [(1 << 32) - 43, (1 << 32) + 41] {
            check_rows(tabulate(dev, len, device_fn!(|i: usize| -> u8 { (i % 251) as u8 }))?, len)?;
        }
        for distribution in [Uniform, Zipf, Equal] {
            check::<i16>(dev, distribution, (1 << 32) + 41)?;
            check::<u32>(dev, distribution, BEYOND_32_BITS)?;
        }
        Ok(())
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn in_rows() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        [33, 5000, 100_000].into_iter().try_for_each(|row_len| {
            check_rows(
                draw::<u32>(dev, Uniform, BEYOND_32_BITS.next_multiple_of(row_len))?,
                row_len,
            )
        })
    }

    fn check_pairs(dev: &Device, shape: [usize; 2]) -> Result<()> {
        let (len, row_len) = (shape[0] * shape[1], shape[1]);
        /// Its low half holds the bits of the position that the value has no room for.
        #[device]
        fn key(i: usize, row_len: usize) -> u32 {
            (mix(i as u64) as u32 & 0xffff_0000) | ((i % row_len) >> 32) as u32
        }
        let mut keys = tabulate(dev, len, device_fn!(move |i: usize| -> u32 { key(i, row_len) }))?
            .reshape(&shape)?;
        let mut values =
            tabulate(dev, len, device_fn!(move |i: usize| -> u32 { (i % row_len) as u32 }))?
                .reshape(&shape)?;
        keys.sort_pairs(&mut values)?;
        let (keys, values): (&Slice<u32>, &Slice<u32>) = (&keys, &values);
        let misplaced = device_fn!(move |i: usize| -> bool {
            let position = ((keys[i] & 0xffff) as usize) << 32 | values[i] as usize;
            position >= row_len
                || keys[i] != key(i - i % row_len + position, row_len)
                || !i.is_multiple_of(row_len)
                    && (keys[i], values[i]) <= (keys[i - 1], values[i - 1])
        });
        expect_none(dev, len, "pairs are misplaced", misplaced)
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn indices_and_pairs_in_rows() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        for row_len in [300, 5000] {
            let shape = [BEYOND_32_BITS.div_ceil(row_len), row_len];
            check_pairs(dev, shape)?;
            let keys = draw::<u32>(dev, Zipf, shape[0] * row_len)?.reshape(&shape)?;
            expect_argsort::<u32, u32>(&keys, &keys.argsort_u32()?, Segments::of(&shape, 1))?;
        }
        Ok(())
    }

    /// With their scratch, these take up to 110 GiB. A smaller card must say so.
    #[test]
    #[ignore = "needs a GPU"]
    fn indices_and_pairs_in_one_slice() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        let or_no_room = |outcome: Result<()>| match outcome {
            Err(error) if matches!(error.downcast_ref(), Some(Error::OutOfMemory { .. })) => {
                assert!(dev.limits().memory_bytes < 128 << 30, "{error}");
                eprintln!("only the refusal was tested: {error}");
                Ok(())
            }
            outcome => outcome,
        };
        or_no_room(check_pairs(dev, [1, BEYOND_32_BITS]))?;
        let keys = draw::<u8>(dev, Uniform, BEYOND_32_BITS)?;
        let refusal = "32-bit indices cannot number 4295067299 elements: the limit is 4294967296 \
                       for `u32`, and half that for `i32`";
        assert_eq!(keys.argsort_u32().unwrap_err().to_string(), refusal);
        let check = |indices: Buffer<usize>| {
            expect_argsort(&keys, &indices, Segments::of(&[keys.len()], 0))
        };
        or_no_room(keys.argsort().map_err(Into::into).and_then(check))
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn selection() -> Result<()> {
        let WholeGpu { dev, .. } = &whole_gpu()?;
        // Half of the best are at the far end.
        let score = device_fn!(|i: usize| -> f32 {
            (mix(i as u64) >> 40) as f32 + if i >= 1 << 32 { 8000.0 } else { 0.0 }
        });
        let mut scores = tabulate(dev, BEYOND_32_BITS, score)?;
        let (values, indices) = scores.top_k(100)?;
        expect_top_k(&scores, &values, &indices, (BEYOND_32_BITS, 100))?;
        assert!(indices.to_vec()?.iter().any(|&i| i >= 1 << 32));

        let last = values.to_vec()?[99];
        assert_eq!(scores.select_nth(BEYOND_32_BITS - 100)?, last);
        assert!(!scores.is_sorted()?);
        scores.sort()?;
        assert!(scores.is_sorted()?);
        assert_eq!(
            scores.searchsorted(&dev.upload(&[1e9])?, Side::Left)?.to_vec()?,
            [BEYOND_32_BITS]
        );
        Ok(())
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn sum_scan_and_filter() -> Result<()> {
        let (WholeGpu { dev, .. }, len) = (&whole_gpu()?, BEYOND_32_BITS + (1 << 26));
        let items = tabulate(dev, len, device_fn!(|i: usize| -> u32 { i as u32 }))?;
        let add = device_fn!(|a: u32, b: u32| a.wrapping_add(b));
        #[device]
        fn sum_below(n: usize) -> u32 {
            (n.wrapping_mul(n.wrapping_sub(1)) / 2) as u32
        }
        assert_eq!(items.reduce(0, add)?, sum_below(len));
        let sums = items.exclusive_scan(0, add)?;
        expect_none(
            dev,
            len,
            "sums are wrong",
            device_fn!(move |i: usize| -> bool { sums[i] != sum_below(i) }),
        )?;
        drop(sums);

        let kept = items.filter(device_fn!(|x: u32| x % 128 != 127))?;
        assert_eq!(kept.len(), len - len / 128);
        let wrong = device_fn!(move |i: usize| -> bool { kept[i] != (i + i / 127) as u32 });
        expect_none(dev, kept.len(), "elements are not in their places", wrong)
    }

    /// Runs of 1000, and then one that is longer than 32 bits can count.
    #[test]
    #[ignore = "needs a GPU"]
    fn runs_and_segments() -> Result<()> {
        let (WholeGpu { dev, .. }, len) = (&whole_gpu()?, BEYOND_32_BITS + 3000);
        let keys = tabulate(dev, len, device_fn!(|i: usize| -> u8 { (i / 1000).min(3) as u8 }))?;
        let (lengths, one) = ([1000, 1000, 1000, BEYOND_32_BITS], device_fn!(|_: u8| 1usize));
        let (mut firsts, mut totals, mut count) = (dev.zeros(4)?, dev.zeros(4)?, dev.zeros(1)?);
        keys.run_lengths_into(&mut firsts, &mut totals, &mut count)?;
        assert_eq!((firsts.to_vec()?, totals.to_vec()?), (vec![0, 1, 2, 3], lengths.into()));
        let (ones, add) = (keys.mapped(one), device_fn!(|a: usize, b: usize| a + b));
        totals.fill(0)?;
        ones.reduce_runs_into(&mut firsts, &mut totals, &mut count, &keys, add)?;
        assert_eq!(totals.to_vec()?, lengths);
        let offsets = dev.upload(&[0, 1000, 2000, 3000, len as i64])?;
        assert_eq!(ones.reduce_segments(&offsets, 0, add)?.to_vec()?, lengths);
        assert_eq!(keys.histogram(4, device_fn!(|key: u8| key as u32))?.to_vec()?, lengths);
        let spread = device_fn!(|key: u8| key as u32 * 10_000);
        assert_eq!(keys.histogram(30_001, spread)?.slice(30_000..).to_vec()?, lengths[3..]);

        // More runs than 32 bits can count.
        let keys = tabulate(dev, len, device_fn!(|i: usize| -> u8 { i.saturating_sub(1) as u8 }))?;
        let add = device_fn!(|a: u8, b: u8| a.wrapping_add(b));
        let (firsts, sums) = keys.reduce_by_key(&keys, add)?;
        let (unique, scanned) = (keys.unique()?, keys.exclusive_scan_by_key(&keys, 9, add)?);
        assert_eq!([firsts.len(), unique.len()], [len - 1; 2]);
        let wrong = device_fn!(move |i: usize| -> bool {
            [firsts[i], sums[i], unique[i]] != [i as u8; 3] || scanned[i + 1] != 9
        });
        expect_none(dev, len - 1, "runs are wrong", wrong)
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn partition_merge_gather_and_scatter() -> Result<()> {
        let (WholeGpu { dev, .. }, len) = (&whole_gpu()?, BEYOND_32_BITS + (1 << 26));
        let items = tabulate(dev, len, device_fn!(|i: usize| -> u8 { i as u8 }))?;
        let (parts, kept) = items.partition(device_fn!(|x: u8| x == 255))?;
        assert_eq!(kept, len / 256);
        let wrong = device_fn!(move |i: usize| -> bool {
            parts[i] != i.checked_sub(kept).map_or(255, |rank| (rank % 255) as u8)
        });
        expect_none(dev, len, "elements are not in their parts", wrong)?;
        drop(parts);

        let mut rising = tabulate(dev, len, device_fn!(|i: usize| -> u8 { (i >> 25) as u8 }))?;
        let merged = rising.merge(&rising.slice(..1 << 25).map(device_fn!(|_: u8| 200u8))?)?;
        let wrong =
            device_fn!(move |i: usize| -> bool { merged[i] != rising.get(i).map_or(200, |&x| x) });
        expect_none(dev, merged.len(), "elements are not merged", wrong)?;
        drop(merged);

        let far = dev.upload(&[len - 1, 1 << 32, len - 1])?;
        dev.upload(&[1, 2, 3])?.scatter(&far, &mut rising)?;
        assert_eq!(rising.gather(&far)?.to_vec()?, [3, 2, 3]);
        let indices = items.map(device_fn!(|x: u8| 255 - x as u32))?;
        let (gathered, mut target) = (items.gather(&indices)?, dev.zeros::<u8>(256)?);
        expect_none(
            dev,
            len,
            "gathers are wrong",
            device_fn!(move |i: usize| -> bool { gathered[i] != !(i as u8) }),
        )?;
        rising.scatter(&indices, &mut target)?;
        let mut last = rising.slice(len - 256..).to_vec()?;
        last.rotate_right(len % 256);
        last.reverse();
        assert_eq!(target.to_vec()?, last);
        Ok(())
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn array_updates_transposes_and_running_sums() -> Result<()> {
        let (WholeGpu { dev, .. }, side) = (&whole_gpu()?, (1 << 16) + 3);
        let mut x =
            Array::from_fn(dev, &[side, side], device_fn!(move |i: usize| (i / side) as u32))?;
        x.update(|x| x + 1)?;
        let y = x.transpose().eval()?;
        expect_none(
            dev,
            y.len(),
            "elements are wrong",
            device_fn!(move |i: usize| -> bool { y[i] as usize != i % side + 1 }),
        )?;
        drop(y);
        x.assign(0)?;
        x.view_mut().index_axis(1, 0).assign(1)?;
        let sums = Expr::from(&x).reshape(&[x.len()]).cumsum(0).eval()?;
        expect_none(
            dev,
            sums.len(),
            "sums are wrong",
            device_fn!(move |i: usize| -> bool { sums[i] as usize != i / side + 1 }),
        )
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_program_can_have_the_memory_that_the_pool_keeps() -> Result<()> {
    const GIB: usize = 1 << 30;
    let gpu = whole_gpu()?;
    let _data = gpu.dev.zeros::<u8>(GIB)?;
    let (free, _) = driver::mem_get_info()?;
    drop(gpu.dev.zeros::<u8>(4 * GIB)?);
    gpu.dev.sync()?;
    assert!(driver::mem_get_info()?.0 < free - 3 * GIB, "the pool keeps it");
    // SAFETY: the memory is never used.
    unsafe { driver::free_sync(driver::malloc_sync(free - GIB)?) }?;
    Ok(())
}
