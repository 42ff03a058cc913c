//! Users' own `impl`s of `Iterator`, `IntoIterator`, `Sum` and their kin.

use std::iter::{FusedIterator, Product, Sum};
use std::slice;

use warpsmith::Error;
use warpsmith::prelude::*;

use crate::edges::Below;
use crate::iterators::digest;

/// Never ends, but overflows.
#[derive(Clone, DeviceType)]
struct Fibonacci(u8, u8);

#[device]
impl Iterator for Fibonacci {
    type Item = u32;

    fn next(&mut self) -> Option<Self::Item> {
        (self.0, self.1) = (self.1, self.0 + self.1);
        Some(self.0.into())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        Vec::from([(usize::MAX, None)])[0]
    }
}

/// The set bits of a word. It notes which methods are called.
#[derive(DeviceType)]
struct Bits<'a> {
    word: u32,
    calls: &'a mut u32,
}

#[device]
impl Bits<'_> {
    fn clear(&mut self, bit: u32, call: u32) -> Option<u32> {
        *self.calls = self.calls.wrapping_mul(5).wrapping_add(call);
        (self.word != 0).then(|| {
            self.word ^= 1 << bit;
            bit
        })
    }
}

#[device]
impl Iterator for Bits<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.clear(self.word.trailing_zeros(), 1)
    }

    fn nth(&mut self, n: usize) -> Option<u32> {
        for _ in 0..n {
            self.word &= self.word.wrapping_sub(1);
        }
        self.clear(self.word.trailing_zeros(), 2)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

#[device]
impl DoubleEndedIterator for Bits<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.clear(self.word.checked_ilog2().unwrap_or(0), 3)
    }
}

#[device]
impl ExactSizeIterator for Bits<'_> {
    fn len(&self) -> usize {
        self.word.count_ones() as usize
    }
}

#[device]
impl FusedIterator for Bits<'_> {}

#[device]
fn high_bits(
    word: u32,
    calls: &mut u32,
) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator {
    Bits { word, calls }.skip(1)
}

/// Goes on after it has given `None`.
#[derive(Clone, Copy, DeviceType)]
struct Stutter(u32);

#[device]
impl Iterator for Stutter {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        (self.0 % 3 != 0).then_some(self.0)
    }
}

#[derive(DeviceType)]
struct Pairs<I>(I);

#[device]
impl<I: Iterator> Iterator for Pairs<I> {
    type Item = (I::Item, I::Item);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?))
    }
}

#[derive(DeviceType)]
struct Stack<const N: usize> {
    items: [u32; N],
    len: usize,
}

#[device]
impl<const N: usize> IntoIterator for Stack<N> {
    type Item = u32;
    type IntoIter = Stutter;

    fn into_iter(self) -> Stutter {
        Stutter(self.items[self.len])
    }
}

#[device]
impl<'a, const N: usize> IntoIterator for &'a Stack<N> {
    type Item = &'a u32;
    type IntoIter = slice::Iter<'a, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.items[..self.len].iter()
    }
}

#[device]
impl<'a, const N: usize> IntoIterator for &'a mut Stack<N> {
    type Item = &'a mut u32;
    type IntoIter = slice::IterMut<'a, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.items[self.len..].iter_mut()
    }
}

#[derive(Clone, Copy, Debug, DeviceType)]
struct Money<T>(T);

#[device]
impl<T: Num> Sum for Money<T> {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        Money(items.map(|money| money.0).sum())
    }
}

#[device]
impl<'a, T: Num> Sum<&'a Money<T>> for Money<T> {
    fn sum<I>(items: I) -> Self
    where
        I: Iterator<Item = &'a Money<T>>,
    {
        items.copied().sum()
    }
}

#[device]
impl Product<u32> for Money<u64> {
    fn product<I: Iterator<Item = u32>>(mut items: I) -> Self {
        Money(items.next().map_or(0, |first| u64::from(first) << items.count()))
    }
}

#[derive(DeviceType)]
struct Persistent(u64);

#[device]
impl Product<u32> for Persistent {
    fn product<I: Iterator<Item = u32>>(mut items: I) -> Self {
        let first = items.next().unwrap_or(1);
        Persistent(u64::from(items.fold(first, |total, item| total * item)))
    }
}

#[device]
fn sum_of<T: Sum<T> + Copy>(items: &[T]) -> T {
    items.iter().copied().sum()
}

agree! {
    fn loops_and_adaptors_call_next(n: Below<16>) -> (u32, u32, u32) {
        let (mut numbers, mut last) = (Fibonacci(0, 1), 0);
        for x in &mut numbers {
            last = x;
            if x > n.0 as u32 { break; }
        }
        (last, digest(numbers.clone().take(n.0 as usize)), numbers.find(|x| x % 2 == 0).unwrap())
    }

    fn a_total_that_goes_on_after_a_none_is_none(gap: Below<4>) -> Option<u64> {
        let factors = (0..3u32).map(|i| (i != gap.0 as u32).then_some(i + 1));
        factors.product::<Option<Persistent>>().map(|total| total.0)
    }

    fn adaptors_call_the_methods_that_std_does(word: u8, n: Below<4>) -> ([u32; 5], [u32; 5]) {
        let (word, n, [mut a, mut b, mut c, mut d, mut e]) = (word as u32, n.0 as usize, [0; 5]);
        let digests = [
            digest(Bits { word, calls: &mut a }.skip(n).step_by(2)),
            digest(Bits { word, calls: &mut b }.enumerate().rev().map(|(i, x)| i as u32 * x)),
            digest(Bits { word, calls: &mut c }.zip(0..n).rev().map(|(x, _)| x)),
            digest(high_bits(word, &mut d).take(n).rev()),
            digest(Bits { word, calls: &mut e }.flat_map(|x| Stutter(x)).skip(n)),
        ];
        (digests, [a, b, c, d, e])
    }

    fn an_iterator_may_go_on_after_its_end(start: Below<3>) -> [u32; 5] {
        let mut items = Stutter(start.0 as u32);
        let copied = digest((&items).map(|x| x + 1));
        let (first, second) = (digest(&mut items), digest(items.by_ref()));
        let mut fused = items.fuse();
        [copied, first, second, digest(&mut fused) + digest(fused), digest(items.cycle().take(5))]
    }

    fn a_generic_adaptor_takes_ranges_and_own_iterators(n: Below<6>) -> (u32, u32) {
        let product = |(a, b): (u32, u32)| a * b;
        (digest(Pairs(1..n.0 as u32).map(product)), digest(Pairs(Fibonacci(0, n.0)).take(2).map(product)))
    }

    fn each_into_iter_is_its_own(len: Below<4>) -> (u32, u32, u32) {
        let mut stack = Stack { items: [3, 4, 6], len: len.0 as usize };
        for x in &mut stack { *x += 10; }
        let (low, twice) = (digest((&stack).into_iter().copied()), [&stack, &stack].into_iter().flatten().sum());
        (low, twice, digest((0..1).chain(stack)))
    }

    fn sums_and_products_are_the_users(x: u8) -> (Money<u8>, Money<u8>, Money<u64>, u8) {
        let all = [Money(x), Money(100)];
        (all.iter().sum(), sum_of(&all), Stutter(x as u32).product(), sum_of(&[x / 2, 1]))
    }

    fn options_and_results_stop_a_sum(n: Below<5>) -> (u32, u32, u32) {
        let mut seen = 0;
        let some: Option<u32> = (1..4).map(|x| { seen += 1; (x != n.0 as u32).then_some(x) }).sum();
        let ok: Result<u32, u8> = (1..4).map(|x| if x > n.0 { Err(x) } else { Ok(x as u32) }).product();
        (seen, some.unwrap_or(99), ok.unwrap_or_else(|error| 100 + error as u32))
    }
}

#[test]
fn a_host_method_that_hides_an_iterators_is_an_error() {
    #[derive(DeviceType)]
    struct Endless;

    #[device]
    impl Iterator for Endless {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            None
        }
    }

    macro_rules! unseen {
        () => {
            impl Endless {
                fn count(self) -> usize {
                    7
                }
            }
        };
    }
    unseen!();

    #[kernel]
    fn count(out: &mut [usize]) {
        out[0] = Endless.count();
    }
    let error = count(&mut Device::cpu().unwrap().zeros(1).unwrap()).cuda_source().unwrap_err();
    assert!(
        matches!(&error, Error::Link(_)) && error.to_string().contains("Iterator::count"),
        "{error}"
    );
}
