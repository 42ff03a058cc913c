//! Corners where a translation that looks right is not.

use std::fmt;
use std::ops::Add;
use std::sync::Mutex;

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, Default, DeviceType)]
struct View<'a>(&'a [f32]);

#[device]
impl View<'_> {
    #[inline(never)]
    fn blur() -> Self {
        Self(&[1.0 / 4.0, 1.0 / 2.0, 1.0 / 4.0])
    }
}

const TABLE: [u32; 2] = [5, 6];

#[device]
#[inline(never)]
fn promoted(which: u8, out: &mut &'static [u32]) {
    let from_closure = || &[1 << 2, 1 << 3];
    *out = match which {
        0 => &[TABLE[1], TABLE[0]],
        1 => [1 + 1, !0].as_slice(),
        _ => from_closure(),
    };
}

#[derive(DeviceType)]
struct Owned(u32);

#[device]
impl Owned {
    fn take(self) -> u32 {
        self.0
    }

    fn bump(&mut self) {
        self.0 += 1;
    }
}

#[device]
impl Add for Owned {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

const TWO: Owned = Owned(2);

#[derive(DeviceType)]
enum Term<'a> {
    Negate(&'a Term<'a>),
    Number(&'a i32),
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
struct Gapped(u8, [u16; 0], u8, u32);

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(u8)]
enum GappedEnum {
    Full([u32; 0], u8),
    Empty,
}

#[device]
trait Real {
    fn sqrt(self) -> Self;
}

#[device]
impl Real for f32 {
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
}

#[device]
trait Peek {
    fn take(&self) -> u32 {
        7
    }
}

#[device]
impl Peek for Option<u32> {}

#[device]
fn apply(f: impl Fn(u32) -> u32) -> u32 {
    f(1)
}

agree! {
    fn computed_constants_are_promoted(which: Below<3>) -> (f32, u32, u32, u32) {
        let (blur, mut items) = (View::blur(), Default::default());
        promoted(which.0, &mut items);
        let mut noise = [0; 8];
        for item in [1 + 1, 3].iter_mut() { *item += 1; noise[*item] += 1; }
        (blur.0[1] + View::default().0.len() as f32, items[0], items[1], (&(TWO + TWO)).0 + noise[3])
    }

    fn closures_keep_parts_that_change_later(a: u8) -> [u32; 6] {
        let floats = [1.0, 2.0, 3.0];
        let mut view = View(&floats);
        let length = || view.0.len() as u32;
        view.0 = &floats[1..];

        let (mut x, mut y) = (0, 0);
        let mut pair = (&mut x, 1);
        let mut add = || *pair.0 += a as u32;
        pair.0 = &mut y;
        add();
        *pair.0 += pair.1;

        let mut owned = Owned(a as u32);
        let take = || owned.take();
        owned = Owned(100);
        let mut bump = || owned.bump();
        bump();
        owned.bump();
        [length(), view.0.len() as u32, x, y, take(), owned.0]
    }

    fn a_range_index_finds_its_base_first() -> (u32, u32) {
        let (x, y) = ([1, 2], [7, 8]);
        let mut items = &x[..];
        (items[{ items = &y[..]; 0..2 }][0], items[0])
    }

    fn an_enum_can_start_with_itself(x: i8) -> i32 {
        let x = x as i32;
        match Term::Negate(&Term::Number(&x)) { Term::Negate(Term::Number(n)) => -**n, _ => 0 }
    }

    fn empty_fields_can_be_aligned(x: u8) -> (Gapped, GappedEnum, GappedEnum) {
        (Gapped(1, [], x, 3), <GappedEnum>::Full([], x), GappedEnum::Empty)
    }

    fn a_trait_can_wrap_or_precede_stds_method(x: f32) -> (f32, u32) {
        (Real::sqrt(x), Some(1u32).take())
    }

    fn imports_leave_variables_alone(x: Below<3>) -> (u32, u32) {
        let (offset, cmp) = (x.0 as u32, 5);
        {
            use std::cmp::{self, Ordering::*};
            let shift = |n| if cmp::max(n, 1).cmp(&offset) == Less { n + offset } else { cmp };
            (apply(shift), (0..=offset).clone().map(Some).last().flatten().unwrap())
        }
    }
}

#[test]
fn a_kernels_parameters_can_have_any_names() -> warpsmith::Result<()> {
    #[kernel]
    fn convolve(kernel: &[u32], arguments: &mut [u32]) {
        arguments[0] = kernel[0];
    }
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    convolve(&dev.upload(&[4])?, &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [4]);
    Ok(())
}

#[test]
fn a_static_reference_in_a_message_stays_valid() {
    static KEPT: Mutex<&[u32]> = Mutex::new(&[]);

    #[derive(DeviceType)]
    struct Keeper(&'static [u32]);

    impl fmt::Display for Keeper {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            *KEPT.lock().unwrap() = self.0;
            Ok(())
        }
    }

    #[kernel]
    fn show() {
        print!("{}", Keeper(&[1, 2, 3, 4]));
    }
    let dev = Device::auto().unwrap();
    show().launch(&dev, Grid::new(1, 1)).and_then(|()| dev.sync()).unwrap();
    let reuse: Vec<Vec<u8>> = (1..200).map(|size| vec![0xaa; 8 * size]).collect();
    assert_eq!(*KEPT.lock().unwrap(), [1, 2, 3, 4], "after {} allocations", reuse.len());
}

#[test]
fn a_choice_between_a_shared_and_a_mutable_slice_sees_writes() -> warpsmith::Result<()> {
    #[kernel]
    fn reread(input: &[u32], from_input: bool, work: &mut [u32], out: &mut [u32]) {
        for (i, value) in [3, 7].into_iter().enumerate() {
            work[0] = value;
            out[i] = (if from_input { input } else { &*work })[0];
        }
    }
    let dev = Device::auto()?;
    let (input, mut work, mut out) = (dev.upload(&[1])?, dev.zeros(1)?, dev.zeros(2)?);
    reread(&input, false, &mut work, &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [3, 7]);
    Ok(())
}
