//! Exact splitters: where to cut each of several sorted *runs*, so that the first so many elements of their stable merge
//! lie before the cuts.
//!
//! This is multisequence selection by regular sampling. Each round takes evenly spaced samples from the range in which a run's
//! cut can still be, and has a device put them in order. With `s` samples of each run, the ranges shrink by `(s + 1) / 4`
//! at least, whatever the keys are. Ties go by run and position, and the host never compares.

use std::ops::Range;

/// The fewest samples of each run that are worth a round.
pub const LEAST_SAMPLES: usize = 8;

/// The search for one splitter.
pub struct Splitter {
    /// How many elements lie before it.
    pub count: usize,
    /// Each run's cut is in one of these, or at its end.
    pub ranges: Vec<Range<usize>>,
}

impl Splitter {
    /// `count` is at most the sum of the runs' lengths.
    pub fn new(count: usize, lens: impl IntoIterator<Item = usize>) -> Self {
        let mut splitter = Self { count, ranges: lens.into_iter().map(|len| 0..len).collect() };
        splitter.close_if_known();
        splitter
    }

    pub fn is_exact(&self) -> bool {
        self.ranges.iter().all(Range::is_empty)
    }

    /// The positions in a run of its samples for this round, of which there are at most `most`.
    pub fn samples(&self, run: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + use<> {
        let Range { start, end } = self.ranges[run];
        let count = most.min(end - start);
        (1..count + 1).map(move |i| start + i * (end - start + 1) / (count + 1) - 1)
    }

    /// `order` is a stable argsort of the samples of all the runs in turn.
    ///
    /// Only the run of each is used, so an inconsistent comparator still leaves cuts that add up to the count.
    pub fn narrow(&mut self, most: usize, order: &[u32]) {
        let samples = Vec::from_iter(
            (0..self.ranges.len()).map(|run| Vec::from_iter(self.samples(run, most))),
        );
        let runs = Vec::from_iter(
            samples.iter().enumerate().flat_map(|(run, own)| own.iter().map(move |_| run)),
        );
        // The part of a run between the samples that the walk has passed and those that it has not.
        let gap = |run: usize, passed: usize| {
            let start =
                passed.checked_sub(1).map_or(self.ranges[run].start, |last| samples[run][last] + 1);
            start..samples[run].get(passed).copied().unwrap_or(self.ranges[run].end)
        };
        let mut passed = vec![0; samples.len()];
        let mut narrowed = Vec::from_iter((0..samples.len()).map(|run| gap(run, 0)));
        // Bounds on how many elements precede the walk's place.
        let mut at_least: usize = narrowed.iter().map(|gap| gap.start).sum();
        let mut at_most: usize = narrowed.iter().map(|gap| gap.end).sum();
        for &sample in order {
            if at_least >= self.count {
                break;
            }
            let run = runs[sample as usize];
            let (before, after) = (gap(run, passed[run]), gap(run, passed[run] + 1));
            passed[run] += 1;
            at_least += after.start - before.start;
            at_most += after.end - before.end;
            narrowed[run].end = after.end;
            if at_most <= self.count {
                narrowed[run].start = after.start;
            }
        }
        self.ranges = narrowed;
        self.close_if_known();
    }

    fn close_if_known(&mut self) {
        if self.ranges.iter().map(|range| range.start).sum::<usize>() == self.count {
            self.ranges.iter_mut().for_each(|range| range.end = range.start);
        } else if self.ranges.iter().map(|range| range.end).sum::<usize>() == self.count {
            self.ranges.iter_mut().for_each(|range| range.start = range.end);
        }
    }
}

/// For each of these exact splitters, whose counts rise, the piece of each run between it and the one before.
pub fn pieces(splitters: &[Splitter]) -> Vec<Vec<Range<usize>>> {
    let mut cuts = vec![0; splitters.first().map_or(0, |first| first.ranges.len())];
    let between = |splitter: &Splitter| {
        // An inconsistent comparator can put a cut before the last one, and others then too far on.
        let mut wanted = splitter.count - cuts.iter().sum::<usize>();
        let piece = |(cut, next): (&mut usize, &Range<usize>)| {
            let len = next.end.saturating_sub(*cut).min(wanted);
            (*cut, wanted) = (*cut + len, wanted - len);
            *cut - len..*cut
        };
        cuts.iter_mut().zip(&splitter.ranges).map(piece).collect()
    };
    splitters.iter().map(between).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw_runs(rng: &mut fastrand::Rng) -> Vec<Vec<u32>> {
        let keys = [1, 3, 1000, u32::MAX][rng.usize(..4)];
        let run = |_| {
            let (len, base) = ([0, 1, 9, 3000][rng.usize(..4)], rng.u32(..keys) / 2);
            let mut run =
                Vec::from_iter((0..rng.usize(..=len)).map(|_| base + rng.u32(..keys) / 2));
            run.sort_unstable();
            run
        };
        (0..7).map(run).collect()
    }

    /// The pieces of five parts. `sort` orders the numbers of some samples.
    fn cut(runs: &[Vec<u32>], mut sort: impl FnMut(&mut [u32], &[u32])) -> Vec<Vec<Range<usize>>> {
        let total: usize = runs.iter().map(Vec::len).sum();
        let find = |part: usize| {
            let (mut splitter, mut rounds) =
                (Splitter::new(total * part / 5, runs.iter().map(Vec::len)), 0);
            while !splitter.is_exact() {
                let of_run =
                    |run: usize| splitter.samples(run, LEAST_SAMPLES).map(move |at| runs[run][at]);
                let samples = Vec::from_iter((0..runs.len()).flat_map(of_run));
                let mut order = Vec::from_iter(0..samples.len() as u32);
                sort(&mut order, &samples);
                splitter.narrow(LEAST_SAMPLES, &order);
                rounds += 1;
                assert!(rounds <= total.ilog2() + 1);
            }
            splitter
        };
        pieces(&Vec::from_iter((1..=5).map(find)))
    }

    #[test]
    fn the_parts_are_those_of_a_stable_merge() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let runs = draw_runs(&mut rng);
            let parts = cut(&runs, |order, samples| order.sort_by_key(|&i| samples[i as usize]));
            let mut merged = Vec::new();
            for part in parts {
                let start = merged.len();
                for (run, piece) in part.into_iter().enumerate() {
                    merged.extend(piece.map(|at| (runs[run][at], run, at)));
                }
                merged[start..].sort_unstable();
            }
            assert!(merged.is_sorted() && merged.len() == runs.iter().map(Vec::len).sum());
        }
    }

    #[test]
    fn any_order_of_the_samples_leaves_whole_parts() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let runs = draw_runs(&mut rng);
            let (total, mut ends) = (runs.iter().map(Vec::len).sum::<usize>(), vec![0; runs.len()]);
            for (number, part) in cut(&runs, |order, _| rng.shuffle(order)).into_iter().enumerate()
            {
                for (end, piece) in ends.iter_mut().zip(part) {
                    assert_eq!(std::mem::replace(end, piece.end), piece.start);
                }
                assert_eq!(ends.iter().sum::<usize>(), total * (number + 1) / 5);
            }
            assert!(ends.into_iter().eq(runs.iter().map(Vec::len)));
        }
    }
}
