//! A sort that is cut short leaves its input a permutation of what it was, each value with its key.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber, span};
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::behaviours::{Behaviour, scramble};

type Wide = [u32; 3];

/// Distinct keys, with two kinds of values that each repeat their key.
struct Table {
    input: Vec<u32>,
    keys: Buffer<u32>,
    words: Buffer<u32>,
    wides: Buffer<Wide>,
    bytes: Buffer<u8>,
    offsets: Buffer<usize>,
}

/// The columns that a sort moves with the keys, or instead of them.
#[derive(Clone, Copy, PartialEq)]
enum Moves {
    Keys,
    Words,
    Wides,
    OnlyWides,
    BytesAndWords,
}

type Sort = fn(&mut Table, Behaviour) -> Result<()>;

impl Table {
    fn new(dev: &Device, len: usize) -> Result<Self> {
        let input: Vec<u32> = (0..len as u32).map(|i| i.wrapping_mul(0x9e37_79b9)).collect();
        let wides: Vec<Wide> = input.iter().map(|&key| [key; 3]).collect();
        let bytes: Vec<u8> = input.iter().map(|&key| key as u8).collect();
        Ok(Self {
            keys: dev.upload(&input)?,
            words: dev.upload(&input)?,
            wides: dev.upload(&wides)?,
            bytes: dev.upload(&bytes)?,
            offsets: dev.upload(&[0, 3, len / 20, len / 4, len])?,
            input,
        })
    }

    fn check(&self, moves: Moves, what: &str) -> Result<()> {
        let (keys, words, wides) =
            (self.keys.to_vec()?, self.words.to_vec()?, self.wides.to_vec()?);
        let (mut firsts, bytes) =
            (Vec::from_iter(wides.iter().map(|w| w[0])), self.bytes.to_vec()?);
        let is_together = match moves {
            Moves::Words => keys == words,
            Moves::Wides => keys == firsts,
            Moves::BytesAndWords => words.iter().map(|&word| word as u8).eq(bytes.iter().copied()),
            Moves::Keys | Moves::OnlyWides => true,
        };
        assert!(is_together, "{what}: values have left their keys");
        assert!(wides.iter().all(|wide| *wide == [wide[0]; 3]), "{what}: an element is torn");
        let mut expected = self.input.clone();
        for column in [&mut expected, &mut firsts] {
            column.sort_unstable();
        }
        for mut column in [keys, words, firsts] {
            column.sort_unstable();
            assert!(column == expected, "{what}: elements are lost");
        }
        let sum =
            |bytes: &mut dyn Iterator<Item = u8>| bytes.map(|b| scramble(b.into()) as u64).sum();
        let sums: [u64; 2] =
            [sum(&mut bytes.into_iter()), sum(&mut expected.iter().map(|&k| k as u8))];
        assert_eq!(sums[0], sums[1], "{what}: bytes are lost");
        Ok(())
    }
}

fn by(behaviour: Behaviour) -> impl DeviceFn<fn(u32, u32) -> std::cmp::Ordering> {
    device_fn!(move |a: u32, b: u32| behaviour.compare(a, b))
}

/// One length of each algorithm that takes a comparator.
const COMPARED: [(&str, usize, Moves, Sort); 8] = [
    ("merge", 40_000, Moves::Keys, |t, m| t.keys.sort_by(by(m))),
    ("merge of pairs", 70_000, Moves::Words, |t, m| {
        t.keys.sort_pairs_with(&mut t.words, Order::ascending().by(by(m)))
    }),
    ("merge with wide values", 20_000, Moves::Wides, |t, m| {
        t.keys.sort_pairs_with(&mut t.wides, Order::ascending().by(by(m)))
    }),
    ("merge with short values", 20_000, Moves::BytesAndWords, |t, m| {
        t.words.sort_pairs_with(&mut t.bytes, Order::ascending().by(by(m)))
    }),
    ("ragged merge", 70_000, Moves::Words, |t, m| {
        t.keys.sort_pairs_segments(&mut t.words, &t.offsets, Order::ascending().by(by(m)))
    }),
    ("one tile", 200, Moves::Keys, |t, m| t.keys.sort_by(by(m))),
    ("ranking", 600, Moves::Words, |t, m| {
        t.keys.sort_pairs_with(&mut t.words, Order::ascending().by(by(m)))
    }),
    ("quick", 20_000, Moves::Keys, |t, m| {
        t.keys.sort_with(Order::ascending().by(by(m)).algorithm(Algorithm::Quick))
    }),
];

const OTHERS: [(&str, usize, Moves, Sort); 14] = [
    ("rows", 1000, Moves::Keys, |t, _| t.keys.sort()),
    ("tiny pairs", 1000, Moves::Words, |t, _| t.keys.sort_pairs(&mut t.words)),
    ("sample", 30_000, Moves::Keys, |t, _| t.keys.sort()),
    ("sample of pairs", 20_000, Moves::Words, |t, _| t.keys.sort_pairs(&mut t.words)),
    ("sample with wide values", 20_000, Moves::Wides, |t, _| t.keys.sort_pairs(&mut t.wides)),
    ("segments", 20_000, Moves::Words, |t, _| {
        t.keys.sort_pairs_segments(&mut t.words, &t.offsets, Order::ascending())
    }),
    ("bytes", 20_000, Moves::Keys, |t, _| t.bytes.sort()),
    ("carried columns", 9000, Moves::BytesAndWords, |t, _| {
        t.keys.sort_together((&mut t.bytes, &mut t.words))
    }),
    ("gathered columns", 9000, Moves::Wides, |t, _| {
        t.words.sort_together((&mut t.keys, &mut t.wides))
    }),
    ("hinted", 20_000, Moves::Keys, |t, _| t.keys.sort_with(Order::ascending().bits(0..30))),
    ("widened", 8000, Moves::BytesAndWords, |t, _| {
        t.bytes.sort_pairs_segments(&mut t.words, &t.offsets, Order::ascending())
    }),
    ("bytes with values", 8000, Moves::BytesAndWords, |t, _| t.bytes.sort_pairs(&mut t.words)),
    ("by words", 8000, Moves::OnlyWides, |t, _| t.wides.sort()),
    ("selection", 30_000, Moves::Keys, |t, _| t.keys.select_nth(100).map(drop)),
];

#[kernel]
fn give_up() {
    panic!("on purpose");
}

/// Counts this thread's launches. Just before one, it has another thread launch a panic.
struct Saboteur {
    dev: Device,
    before: usize,
    launches: AtomicUsize,
    accomplice: Mutex<Option<JoinHandle<Result<()>>>>,
}

impl Subscriber for Saboteur {
    fn event(&self, event: &Event<'_>) {
        let mut is_launch = false;
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            is_launch |= format!("{value:?}") == "launching";
        });
        if is_launch && self.launches.fetch_add(1, Relaxed) == self.before {
            let (dev, start) = (self.dev.clone(), Instant::now());
            let accomplice = thread::spawn(move || give_up().launch(&dev, Grid::new(1, 1)));
            // The device may keep it out until the sort has been queued.
            while !accomplice.is_finished() && start.elapsed() < Duration::from_millis(10) {
                thread::sleep(Duration::from_micros(100));
            }
            *self.accomplice.lock().unwrap() = Some(accomplice);
        }
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

/// Runs the sort with a panic before each of its launches in turn.
fn interrupt_each_launch(
    dev: &Device,
    (name, len, moves, sort): (&str, usize, Moves, Sort),
) -> Result<()> {
    give_up().prepare(dev)?;
    for before in 0.. {
        let mut table = Table::new(dev, len)?;
        let (launches, accomplice) = Default::default();
        let saboteur = Arc::new(Saboteur { dev: dev.clone(), before, launches, accomplice });
        let sorted = tracing::subscriber::with_default(saboteur.clone(), || {
            sort(&mut table, Behaviour::Honest)
        });
        let Some(accomplice) = saboteur.accomplice.lock().unwrap().take() else {
            assert!(before > 0, "{name} launched nothing");
            return sorted;
        };
        accomplice.join().unwrap()?;
        let error = sorted.and(dev.sync()).unwrap_err();
        assert!(error.to_string().contains("on purpose"), "{name}: {error}");
        table.check(moves, &format!("{name}, before launch {before}"))?;
    }
    unreachable!()
}

#[test]
fn another_threads_panic_before_each_launch() -> Result<()> {
    // `tracing` asks only the calling thread's subscriber about a new event, while there is just one.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let dev = &Device::auto()?;
    COMPARED.into_iter().chain(OTHERS).try_for_each(|case| interrupt_each_launch(dev, case))
}

/// A comparator that panics in anything from most sorts of `len` items, early, to few, at any time.
fn rarely_panicking(dice: &mut fastrand::Rng, len: usize) -> Behaviour {
    let mask = (1 << (len.ilog2() + dice.u32(1..5))) - 1;
    Behaviour::Panicking { mask, difference: dice.u32(1..=mask) }
}

fn panic_in_comparisons(dev: &Device, rounds: usize, shrink: usize) -> Result<()> {
    let dice = &mut fastrand::Rng::with_seed(3);
    for (name, len, moves, sort) in COMPARED {
        let len = if len > 1000 { len / shrink } else { len };
        let mut panics = 0;
        while panics < rounds {
            let (mut table, behaviour) = (Table::new(dev, len)?, rarely_panicking(dice, len));
            if let Err(error) = sort(&mut table, behaviour).and(dev.sync()) {
                assert!(error.to_string().ends_with("refused"), "{name}: {error}");
                panics += 1;
            }
            table.check(moves, &format!("{name}, {behaviour:?}"))?;
        }
    }
    Ok(())
}

#[test]
fn a_comparator_that_panics_at_a_random_call() -> Result<()> {
    let dev = &Device::auto()?;
    panic_in_comparisons(dev, if dev.is_gpu() { 30 } else { 8 }, 1)
}

#[test]
#[ignore = "slow"]
fn a_comparator_that_panics_under_the_checking_mode() -> Result<()> {
    panic_in_comparisons(&Device::cpu_checked()?, 6, 4)
}

#[test]
fn a_sort_under_any_memory_limit_finishes_or_loses_nothing() -> Result<()> {
    let dev = &Device::auto()?;
    for (name, len, moves, sort) in COMPARED.into_iter().chain(OTHERS) {
        let mut room = 0;
        loop {
            dev.set_memory_limit(usize::MAX);
            let mut table = Table::new(dev, len)?;
            let in_use = dev.memory_in_use();
            dev.set_memory_limit(in_use + room);
            let outcome = sort(&mut table, Behaviour::Honest);
            assert_eq!(dev.memory_in_use(), in_use, "{name} keeps scratch");
            table.check(moves, &format!("{name}, with {room} bytes"))?;
            match outcome {
                Err(Error::OutOfMemory { .. }) => {
                    assert!(table.keys.to_vec()? == table.input, "{name} has changed the data");
                    room += (room / 4).max(len);
                }
                done => break done?,
            }
        }
    }
    Ok(())
}
