//! Faults that users of other GPU libraries have met, with their right answers.

use half::{bf16, f16};
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::edges;

#[device]
fn distance_from_one(x: f32) -> f32 {
    (x - 1.0).abs()
}

#[kernel]
fn absolute<T: Num>(values: &mut [T]) {
    let i = thread::global_id();
    if i < values.len() {
        values[i] = values[i].abs();
    }
}

fn absolutes<T: Num>(values: &[T]) -> Result<Vec<T>> {
    let dev = Device::auto()?;
    let mut buffer = dev.upload(values)?;
    absolute(&mut buffer).launch(&dev, Grid::each())?;
    buffer.to_vec()
}

fn samples(count: usize) -> Vec<f32> {
    edges::scattered(count).map(|x| x as i32 as f32 / 7e8).collect()
}

#[test]
fn abs_goes_by_the_element_type() -> Result<()> {
    let values = samples(64);
    assert_eq!(absolutes(&values)?, values.iter().map(|x| x.abs()).collect::<Vec<_>>());
    assert_eq!(absolutes(&[-0.1, -1e300])?, [0.1, 1e300]);
    assert_eq!(absolutes(&[-f16::PI, f16::MIN])?, [f16::PI, f16::MAX]);
    assert_eq!(absolutes(&[-bf16::PI, bf16::MIN])?, [bf16::PI, bf16::MAX]);
    assert_eq!(absolutes(&[-127i8, 5])?, [127, 5]);
    assert_eq!(absolutes(&[-i16::MAX, 5])?, [i16::MAX, 5]);
    assert_eq!(absolutes(&[-i32::MAX, 5])?, [i32::MAX, 5]);
    assert_eq!(absolutes(&[-i64::MAX, 5])?, [i64::MAX, 5]);
    Ok(())
}

#[test]
fn abs_of_negative_zero_has_no_bits_set() -> Result<()> {
    assert_eq!(absolutes(&[-0.0f32])?[0].to_bits(), 0);
    assert_eq!(absolutes(&[-0.0f64])?[0].to_bits(), 0);
    assert_eq!(absolutes(&[f16::NEG_ZERO])?[0].to_bits(), 0);
    Ok(())
}

#[test]
fn a_helper_with_abs_works_on_a_matrix_and_on_the_host() -> Result<()> {
    #[kernel]
    fn distances(matrix: &mut [[f32; 32]]) {
        let cell = &mut matrix[thread::idx().y as usize][thread::idx().x as usize];
        *cell = distance_from_one(*cell);
    }

    let values = samples(32 * 32);
    let dev = Device::auto()?;
    let mut matrix = dev.upload(values.as_chunks::<32>().0)?;
    distances(&mut matrix).launch(&dev, Grid::new(1, (32, 32)))?;
    let expected: Vec<f32> = values.into_iter().map(distance_from_one).collect();
    assert_eq!(matrix.to_vec()?.as_flattened(), expected);
    assert_eq!(distance_from_one(-2.0), 3.0);
    Ok(())
}

#[test]
fn shifts_wrap_and_euclidean_division_rounds_down() -> Result<()> {
    #[kernel]
    fn shift(amounts: &mut [u32]) {
        for amount in amounts {
            *amount = 255u8.wrapping_shl(*amount).into();
        }
    }
    #[kernel]
    fn divide(a: i32, b: i32, out: &mut [i32]) {
        out[0] = a.div_euclid(b);
    }

    let dev = Device::auto()?;
    let mut amounts = dev.upload(&[8, 32, 33])?;
    shift(&mut amounts).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(amounts.to_vec()?, [255, 255, 254]);

    let mut out = dev.zeros::<i32>(1)?;
    let mut quotient = |a, b| {
        divide(a, b, &mut out).launch(&dev, Grid::new(1, 1)).unwrap();
        match out.to_vec() {
            Err(Error::Panic(panic)) => Err(panic.message),
            other => Ok(other.unwrap()[0]),
        }
    };
    assert_eq!(quotient(-7, 2), Ok(-4));
    assert_eq!(quotient(7, -2), Ok(-3));
    assert_eq!(quotient(7, 0), Err("attempt to divide by zero".into()));
    assert_eq!(quotient(i32::MIN, -1), Err("attempt to divide with overflow".into()));
    Ok(())
}
