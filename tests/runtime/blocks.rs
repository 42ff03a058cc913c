//! Barriers and shared memory.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{device, take_panic};

#[test]
fn each_block_has_its_own_shared_array() -> Result<()> {
    #[kernel(threads = 1024)]
    fn reverse(x: &mut [u32]) {
        let tile = shared::array::<u32, 1024>();
        let (me, i) = (thread::rank() as usize, thread::global_id());
        tile[me] = x[i];
        block::sync();
        x[i] = tile[1023 - me];
    }
    let dev = device();
    let mut values: Vec<u32> = (0..40 * 1024).collect();
    let mut x = dev.upload(&values)?;
    reverse(&mut x).launch(&dev, Grid::each())?;
    values.chunks_mut(1024).for_each(<[u32]>::reverse);
    assert!(x.to_vec()? == values);
    Ok(())
}

#[test]
fn each_call_site_is_one_allocation() -> Result<()> {
    #[device]
    fn first() -> &'static mut [u32; 1] {
        shared::array()
    }
    #[device]
    fn second() -> &'static mut [u32; 1] {
        shared::array()
    }
    #[kernel]
    fn sites(out: &mut [u32]) {
        let third = shared::array::<u32, 1>();
        first()[0] = 1;
        second()[0] = 2;
        third[0] = 3;
        first()[0] += 10;
        (out[0], out[1], out[2]) = (first()[0], second()[0], third[0]);
    }
    let dev = device();
    let mut out = dev.zeros(3)?;
    sites(&mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [11, 2, 3]);
    Ok(())
}

#[kernel]
fn pieces(words: usize, out: &mut [usize]) {
    let bytes = shared::slice::<u8>(3);
    let wide = shared::slice::<u64>(words);
    let halves = shared::slice::<u16>(1);
    let start = mem::address(bytes);
    (out[0], out[1], out[2]) =
        (start % 16, mem::address(wide) - start, mem::address(halves) - start);
    out[3] = wide.len();
}

#[test]
fn dynamic_pieces_follow_each_other_aligned() -> Result<()> {
    let dev = device();
    let mut out = dev.zeros(4)?;
    pieces(2, &mut out).launch(&dev, Grid::new(1, 1).shared_bytes(26))?;
    assert_eq!(out.to_vec()?, [0, 8, 24, 2]);
    Ok(())
}

#[test]
fn taking_more_than_the_launch_gave_panics() -> Result<()> {
    let dev = device();
    let mut out = dev.zeros(4)?;
    for (words, bytes, needs) in
        [(2, 25, 26), (2, 0, 3), (1 << 29, 64, (1 << 32) + 8), (1 << 61, 64, u64::MAX)]
    {
        pieces(words, &mut out).launch(&dev, Grid::new(1, 1).shared_bytes(bytes))?;
        let message = take_panic(&dev).message;
        assert!(message.contains(&format!("needs {needs} bytes")), "{message}");
        assert!(message.ends_with(&format!("is {bytes}")), "{message}");
    }
    Ok(())
}

#[test]
fn barriers_count_the_votes_of_threads_that_have_not_returned() -> Result<()> {
    #[kernel]
    fn vote(staying: u32, ayes: u32, out: &mut [(u32, bool, bool)]) {
        if thread::rank() >= staying {
            return;
        }
        let aye = thread::rank() < ayes;
        out[thread::global_id()] =
            (block::sync_count(aye), block::sync_or(aye), block::sync_and(aye));
    }
    let dev = device();
    for (staying, ayes) in [(100, 0), (100, 1), (100, 99), (100, 100), (64, 64), (45, 45), (45, 7)]
    {
        let mut out = dev.upload(&vec![(0, false, false); staying as usize])?;
        vote(staying, ayes, &mut out).launch(&dev, Grid::new(1, 100))?;
        assert_eq!(out.to_vec()?, vec![(ayes, ayes > 0, ayes == staying); staying as usize]);
    }
    Ok(())
}
