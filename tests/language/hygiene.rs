//! Names mean what they mean in Rust, whatever they would mean in C++.

#![allow(non_snake_case, non_camel_case_types)]

use warpsmith::prelude::*;

#[derive(Clone, Copy, Debug, DeviceType)]
struct class {
    new: u8,
    class: u8,
    größe: u8,
    r#type: u8,
    _0: u8,
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(u8)]
enum Odd {
    NULL { tag: u8 },
    Odd(u8),
}

#[device]
fn main(int: u8) -> u8 {
    int / 2
}

#[device]
fn r#match(r#fn: u8) -> u8 {
    r#fn ^ 1
}

mod other {
    #[derive(Clone, Copy, Debug, warpsmith::DeviceType)]
    pub struct class {
        pub wide: u64,
    }

    #[warpsmith::device]
    pub fn main(x: u8) -> u8 {
        x / 3
    }
}

/// Its own `x` and `'outer` are not the caller's.
macro_rules! with_hidden_names {
    ($name:ident, $variable:ident, $label:lifetime) => {
        #[device]
        fn $name($variable: u8) -> (u8, u8) {
            let (x, mut turns) = (100, 0);
            $label: for _ in 0..3 {
                'outer: for _ in 0..3 {
                    turns += 1;
                    if $variable == x {
                        break 'outer;
                    }
                    continue $label;
                }
            }
            ($variable / 2 + x, turns)
        }
    };
}
with_hidden_names!(hidden, x, 'outer);

macro_rules! tripled {
    ($name:ident, $value:expr, $ty:ty) => {
        #[device]
        fn $name() -> $ty {
            <$ty>::from(1u8) + $value * 3
        }
    };
}
tripled!(ten, 1 + 2, u32);

agree! {
    fn cpp_keywords_are_fine_names(double: u8) -> (class, other::class, Odd, Odd, u8) {
        let (threadIdx, ws, dev, u32, NULL, __device__, caller, t, t_2, ünï) = (double, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        let linux = ws + dev + u32 + NULL + __device__ + caller + t + t_2 + ünï;
        let made = class { new: threadIdx, class: linux, größe: main(double), r#type: r#match(double), _0: 1 };
        (made, other::class { wide: made.größe as u64 }, Odd::NULL { tag: made.new }, Odd::Odd(made.r#type), other::main(double))
    }

    fn shadowing_reads_the_old_variable(x: u8) -> (u32, u8) {
        let kept = x;
        let x = x as u32 + 1;
        let x = { let x = x * 2; x + 1 } + x;
        let x_2 = x + 1;
        let main = |x| x + x_2;
        { let kept = 0; let _ = kept; }
        (main(x), kept)
    }

    fn macro_rules_hygiene_is_kept(x: u8) -> ((u8, u8), u32) {
        (hidden(x), ten())
    }

    fn the_kernel_modules_win_over_imports(x: u8) -> (u8, u8) {
        let (mut a, mut b) = (x, 1);
        mem::swap(&mut a, &mut b);
        (mem::replace(&mut a, 2), mem::take(&mut b))
    }
}

#[test]
fn thread_is_the_kernels_even_where_stds_is_imported() -> warpsmith::Result<()> {
    use std::thread;

    #[kernel]
    fn exp(out: &mut [usize]) {
        out[thread::global_id()] = thread::global_count();
    }
    let dev = thread::spawn(Device::auto).join().unwrap()?;
    let mut out = dev.zeros(2)?;
    exp(&mut out).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(out.to_vec()?, [2, 2]);
    Ok(())
}
