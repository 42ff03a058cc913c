//! Operators as methods, `?` that converts, constructors as functions, and `transmute`.

use warpsmith::Error;
use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Tally(u8);

#[device]
impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[device]
impl Tally {
    /// Only where `Add` is not in scope does a dot find this.
    fn add(&mut self, other: Self) -> Self {
        self.0 = self.0.max(other.0);
        *self
    }
}

#[device]
fn twice<T: std::ops::Add<Output = T> + Copy>(x: T) -> T {
    x.add(x)
}

agree! {
    fn a_method_is_the_operator_only_where_that_is_in_scope(a: u8, b: Below<3>) -> [Tally; 3] {
        let (mut a, b) = (Tally(a), Tally(b.0));
        let own = a.add(b);
        let operator = { use std::ops::Add as _; a.add(b).add(b.add(b)) };
        [own, operator, twice(b)]
    }
}

mod in_scope {
    use std::ops::*;

    use crate::edges::Below;

    agree! {
        fn operators_of_numbers_are_methods(a: i8, b: Below<10>) -> (i8, i8, bool, f32) {
            let b = b.0 as i8;
            let folded = [1.5, a as f32].into_iter().fold(2.0, f32::mul);
            (a.div(b).rem(&3).sub(b.neg()), (&a).shl(b).bitxor(i8::not(a)), (a < b).not(), folded)
        }

        fn assignments_are_methods(a: u8) -> (u8, [u8; 2], u32) {
            let (mut x, mut pair, mut steps) = (a, [a; 2], 0);
            AddAssign::add_assign(&mut x, 1);
            pair.iter_mut().for_each(|part| part.shr_assign(1));
            let mut halve = || pair[1].div_assign(2);
            let () = halve();
            while x > 0 { x.sub_assign(x.min(100)); steps += 1; }
            (x, pair, steps)
        }
    }
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(u8)]
enum Fault {
    Digit(u8),
    Range(u32, bool),
}

#[device]
impl From<u8> for Fault {
    fn from(byte: u8) -> Self {
        Self::Digit(byte + 1)
    }
}

type Parsed<T> = Result<T, Fault>;

#[device]
fn digit(byte: u8) -> Result<u32, u8> {
    (byte as char).to_digit(10).ok_or(byte)
}

#[device]
fn converted(byte: u8) -> Result<u32, Fault> {
    Ok(digit(byte)? + 1)
}

#[device]
fn aliased(byte: u8) -> Parsed<u32> {
    let widened = || -> Result<u32, u64> { Ok(digit(byte ^ 1)?) };
    Ok(digit(byte)? + converted(byte + 1)? + widened().unwrap_or(7))
}

#[derive(Clone, Copy, Debug, DeviceType)]
struct V(f32);

#[device]
fn apply<T>(make: impl Fn(u32, bool) -> T) -> T {
    make(1, true)
}

agree! {
    fn a_question_mark_converts_its_error(byte: Below<60>) -> (u32, Fault) {
        match aliased(byte.0) { Ok(x) => (x, Fault::Digit(0)), Err(fault) => (0, fault) }
    }

    fn a_question_mark_leaves_a_closure(a: Below<60>) -> (u32, u8) {
        let two = digit(b'4').and_then(|first| Ok(first * 10 + digit(a.0)?));
        let less = |x: u8| Some(x.checked_sub(30)? * 2);
        (two.unwrap_or_else(u32::from), less(a.0).unwrap_or(1))
    }

    fn constructors_are_functions(a: Below<60>) -> ([V; 2], Fault, Fault, u32) {
        use Fault::Digit as Renamed;
        let fault = digit(a.0).map_err(Renamed).err().unwrap_or(Fault::Digit(0));
        let ok: Result<u32, ()> = (0..a.0 as u32).map(Ok).sum();
        let some = (0..3).map(Some).flatten().sum::<u32>();
        ([1.0, a.0 as f32].map(V), fault, apply(Fault::Range), ok.unwrap() + some)
    }

    fn plain_types_are_transmuted(x: u32) -> (f32, [u16; 2], u64, char) {
        // SAFETY: these types have no invalid values.
        let (float, halves, wide) = unsafe {
            (std::mem::transmute::<u32, V>(x >> 2).0, mem::transmute(x), core::mem::transmute([x, !x]))
        };
        (float, halves, wide, std::char::from_u32(x).unwrap_or('?'))
    }

    fn a_type_converts_from_itself(x: u8) -> Tally {
        Tally::from(Tally(x)).into()
    }
}

#[test]
fn a_host_function_with_a_capital_is_no_constructor() {
    #[allow(non_snake_case)]
    fn Doubled(x: f32) -> V {
        V(x * 2.0)
    }

    #[kernel]
    fn make(out: &mut [V]) {
        out[0] = [1.0].map(Doubled)[0];
    }
    let line = line!() - 2;
    let error = make(&mut Device::cpu().unwrap().zeros(1).unwrap()).cuda_source().unwrap_err();
    assert!(
        matches!(&error, Error::Link(_)) && error.to_string().contains(&format!(":{line}:")),
        "{error}"
    );
}
