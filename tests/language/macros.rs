//! `#[device] macro_rules!`. The host runs what rustc itself makes of each call.

use warpsmith::prelude::*;
use warpsmith_suite::{mixed, mixed_twice};

#[device]
macro_rules! triple {
    ($e:expr) => {
        $e * 3
    };
}

#[device]
macro_rules! sum {
    () => { 0 };
    ($first:expr $(, $rest:expr)*) => { $first + sum!($($rest),*) };
}

#[device]
macro_rules! six_times {
    ($e:expr) => {
        triple!($e * 2)
    };
}

#[device]
macro_rules! add_own_x {
    ($e:expr) => {{
        let x = 100u32;
        x + $e
    }};
}

#[device]
macro_rules! declare {
    ($($name:ident = $value:expr),*) => { let x = 55u8; $(let $name = $value ^ x;)* };
}

#[device]
macro_rules! leave {
    ($label:lifetime if $condition:expr) => {
        'a: loop {
            if $condition {
                break $label;
            }
            break 'a;
        }
    };
}

#[device]
macro_rules! or_return {
    ($option:expr, $otherwise:expr) => {
        match $option {
            Some(value) => value,
            None => return $otherwise,
        }
    };
}

#[device]
fn halved(x: u8) -> u8 {
    x / 2
}

#[device]
macro_rules! call_halved {
    ($e:expr) => {
        halved($e)
    };
}

#[device]
macro_rules! declare_halved {
    ($counter:ident) => {
        let halved = 1;
        $counter ^= halved
    };
}

/// A fragment that another macro has matched is no longer its tokens.
#[device]
macro_rules! which_rule {
    (0) => {
        1u8
    };
    ($name:ident) => {
        2u8
    };
    ($one:tt) => {
        3u8
    };
    ($($many:tt)*) => {
        4u8
    };
}

#[device]
macro_rules! forward {
    (expr $e:expr) => { which_rule!($e) };
    (tokens $($t:tt)*) => { which_rule!($($t)*) };
}

#[device]
macro_rules! small {
    () => {
        0 | 1 | 2
    };
}

#[device]
macro_rules! pair_of {
    ($first:pat, $name:ident) => { ($name @ $first, 1..=9) };
}

#[device]
macro_rules! wide {
    () => {
        u64
    };
}

#[device]
macro_rules! at {
    ($array:ident, $index:expr) => {
        $array[$index]
    };
}

#[device]
macro_rules! every_fragment {
    ($s:stmt; $b:block $i:item $t:ty, $p:path, $l:literal, $name:ident) => {{
        $i
        $s
        (if $name > $l $b else { 0 }) as $t + <$t>::from($p($name))
    }};
}

#[device]
macro_rules! require {
    ($e:expr) => {
        assert!($e < 200 && !matches!($e, 9 | 10));
        assert!(call_halved!($e) != 1);
        assert!([$e, 2][0].pow(1) as i32 * -1 != -128);
        assert!((&[$e][1..]).is_empty() && $e != 100);
        assert!(i32::from($e) * size_of::<u16>() as i32 != <i32>::from(7u8) * 2);
    };
}

#[device]
macro_rules! here {
    () => {
        (line!(), core::column!())
    };
}

#[device]
macro_rules! repeat {
    ($times:literal, $body:block) => { #[unroll] for _ in 0..$times $body };
}

mod far {
    #[warpsmith::device]
    pub fn one() -> u32 {
        1
    }

    #[warpsmith::device]
    macro_rules! by_crate {
        () => {
            $crate::macros::far::one()
        };
    }
    pub(crate) use by_crate as renamed;
}

#[device]
macro_rules! getters {
    ($($name:ident $field:tt)*) => { $(fn $name(&self) -> u8 { triple!(self.$field) })* };
}

#[device]
macro_rules! doubling {
    ($name:ident of $other:ident) => {
        fn $name(&self) -> u8 {
            self.$other().wrapping_mul(2)
        }
    };
}

#[derive(DeviceType)]
struct Pair(u8, u8);

#[device]
impl Pair {
    getters!(first 0);
    getters! { second 1 }

    fn both(&self) -> u8 {
        sum!(self.first(), self.second())
    }
}

#[device]
trait Valued {
    fn value(&self) -> u8;
    doubling!(doubled of value);
}

#[device]
impl Valued for Pair {
    doubling!(value of first);
}

agree! {
    fn an_expansion_and_its_fragments_are_operands(x: u32) -> (u32, u32, u32) {
        (triple!(x + 1), six_times!(x + 1), sum!(x, 2, 3) * 2)
    }

    fn variables_are_hygienic(x: u8) -> (u32, u32, u8, u8, u8) {
        declare!(p = 4, q = x);
        declare! { r = x }
        (add_own_x!(x as u32), add_own_x!(add_own_x!(x as u32)), p ^ r, q, x)
    }

    fn a_variable_hides_no_function_across_a_macro(x: u8) -> (u8, u8) {
        let mut y = x;
        declare_halved!(y);
        let first = halved(y);
        let halved = |x: u8| x;
        (first, call_halved!(halved(x)))
    }

    fn labels_are_hygienic(x: u8) -> u8 {
        let mut turns = 0;
        'a: for i in 0..5 {
            leave!('a if i == x);
            turns += 1;
        }
        turns + or_return!(x.checked_sub(2), 77) / 2
    }

    fn rustc_picks_the_rule(x: u8) -> [u8; 7] {
        let _ = x;
        [
            which_rule!(0), forward!(expr 0), forward!(expr x), forward!(expr x + 1),
            forward!(tokens 0), forward!(tokens x), forward!(tokens x + 1),
        ]
    }

    fn macros_make_patterns_and_types(a: u8, b: u8) -> (u64, bool) {
        let found: wide!() = match (a, b) {
            pair_of!(3 | 127, first) => first.into(),
            (low @ small!(), _) => low as wide!() + 1000,
            _ => 7,
        };
        (found, matches!(triple!(b as u32), small!() if sum!(a, 0) > 1))
    }

    fn macros_make_places(i: u8, x: u8) -> [u8; 4] {
        let mut items = [1; 4];
        at!(items, i as usize) = x;
        at!(items, 0) +=
            at!(items, 1);
        items
    }

    fn all_kinds_of_fragments_work(x: u8) -> u32 {
        every_fragment!(let y = x / 3; { y + K } const K: u8 = 2; u32, halved, 1, y)
    }

    fn a_panic_in_a_macro_is_at_its_outermost_call(x: u8) -> u8 {
        require!(x / 2 + x / 2);
        assert!(call_halved!(x) != 63);
        six_times!(
            x
        )
    }

    fn stds_macros_can_have_their_paths(x: u8) -> u8 {
        if x == 1 { core::panic!("one is {}", triple!(x)) }
        std::assert_ne!(x, 2);
        // SAFETY: it touches only its registers.
        unsafe { warpsmith::ptx!("mov.b32 {out}, {x};", x = triple!(x as u32), else sum!(x)) as u8 }
    }

    fn a_macro_may_have_what_only_kernels_have(x: u32) -> u32 {
        let mut y = x;
        repeat!(3, { y = y.rotate_left(triple!(1)) });
        y
    }

    fn macros_follow_their_paths(x: u32) -> (u32, u32, u32) {
        (far::renamed!(), mixed!(x), mixed_twice!(x))
    }

    fn macros_make_methods(a: u8, b: u8) -> (u8, u8) {
        (Pair(a, b).both(), Pair(a, b).doubled())
    }
}

#[device]
fn location() -> (u32, u32) {
    here!()
}

#[device]
macro_rules! step {
    ($a:ident, $b:ident, $i:expr) => {
        let t = $a.rotate_left($i % 31) ^ $b;
        $b = $a;
        $a = t.wrapping_add(triple!($i + 1)).wrapping_add(forward!(expr $a) as u32);
    };
}

#[device]
macro_rules! steps {
    ($a:ident, $b:ident: $($i:literal)*) => { $(step!($a, $b, $i);)* };
}

#[device]
macro_rules! count {
    () => { 0u32 };
    ($first:tt $($rest:tt)*) => { 1 + count!($($rest)*) };
}

#[device]
macro_rules! method {
    ($name:ident $i:literal) => {
        fn $name(&self) -> u32 {
            let mut turns = 0;
            'a: for i in 0..3 {
                leave!('a if i + $i == self.0);
                turns += 1;
            }
            mixed!(turns) >> 4
        }
    };
}

#[derive(DeviceType)]
struct Many(u8);

#[rustfmt::skip]
#[device]
impl Many {
    method!(a 0); method!(b 1); method!(c 2); method!(d 3); method!(e 4); method!(f 5);
    method!(g 6); method!(h 7); method!(i 8); method!(j 9); method!(k 10); method!(l 11);
}

agree! {
    fn many_calls_can_make_methods(x: u8) -> u32 {
        let m = Many(x);
        sum!(m.a(), m.b(), m.c(), m.d(), m.e(), m.f(), m.g(), m.h(), m.i(), m.j(), m.k(), m.l())
    }

    fn hundreds_of_calls_need_no_higher_recursion_limit(x: u32, t: u32) -> (u32, u32, u32) {
        let (mut a, mut b) = (x, t);
        steps!(a, b: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65);
        (a, b, t + triple!(x % 2 + 1))
    }

    fn macros_nest_forty_deep(x: u32) -> u32 {
        x ^ count!(a a a a a a a a a a b b b b b b b b b b c c c c c c c c c c d d d d d d d d d d)
    }
}

#[device]
macro_rules! own_item {
    ($items:ident) => {
        $items[thread::global_id()]
    };
}

#[test]
fn kernels_and_closures_call_macros() -> warpsmith::Result<()> {
    #[kernel(threads = 2)]
    fn apply(f: impl Fn(u32) -> u32, items: &mut [u32], at: &mut [(u32, u32)]) {
        own_item!(items) = f(own_item!(items));
        own_item!(at) = location();
    }
    let dev = Device::auto()?;
    let (k, x) = (dev.upload(&[5u32])?, 1000u32);
    #[device]
    macro_rules! times_k {
        ($e:expr) => {
            $e * k[0]
        };
    }
    let (mut items, mut at) = (dev.upload(&[1, 2])?, dev.zeros(2)?);
    let f = device_fn!(move |k: u32| add_own_x!(times_k!(k + 1)) + x);
    apply(f, &mut items, &mut at).launch(&dev, Grid::each())?;
    assert_eq!(items.to_vec()?, [1110, 1115]);
    assert_eq!(at.to_vec()?, [location(); 2]);

    let many = device_fn!(move |mut a: u32| {
        let mut b = x;
        steps!(a, b: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
        a ^ b ^ sum!(0, 0, 0, 0, 0, 0, 0, 0, times_k!(1))
    });
    let mut items = dev.upload(&[7, 7])?;
    apply(many, &mut items, &mut at).launch(&dev, Grid::each())?;
    let (mut a, mut b) = (7u32, x);
    steps!(a, b: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    assert_eq!(items.to_vec()?, [a ^ b ^ 5; 2]);
    Ok(())
}

#[test]
fn a_macro_can_spawn() -> warpsmith::Result<()> {
    #[kernel]
    fn child(items: &mut [u32]) {
        own_item!(items) += 1;
    }
    #[device]
    macro_rules! later {
        ($kernel:ident, $items:ident) => {
            $kernel($items).spawn(Grid::new(1, 2))
        };
    }
    #[kernel]
    fn parent(items: &mut [u32]) {
        later!(child, items);
    }
    let dev = Device::auto()?;
    let mut items = dev.upload(&[1, 2])?;
    parent(&mut items).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(items.to_vec()?, [2, 3]);
    Ok(())
}
