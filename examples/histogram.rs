//! Counts each value of a byte: first for each block in shared memory, then for the whole grid.

use warpsmith::prelude::*;

const BINS: usize = 256;

#[kernel(threads = BINS)]
fn histogram(bytes: &[u8], counts: &mut [u32]) {
    let own_counts = shared::array::<u32, BINS>();
    let bin = thread::rank() as usize;
    own_counts[bin] = 0;
    block::sync();

    for i in grid::stride(bytes.len()) {
        atomic::add(&mut own_counts[usize::from(bytes[i])], 1);
    }
    block::sync();

    atomic::add(&mut counts[bin], own_counts[bin]);
}

fn main() -> warpsmith::Result<()> {
    let text = "the quick brown fox jumps over the lazy dog".repeat(1000);

    let dev = Device::auto()?;
    let mut counts = dev.zeros(BINS)?;
    histogram(&dev.upload(text.as_bytes())?, &mut counts).launch(&dev, Grid::new(16, BINS))?;

    let mut expected = [0; BINS];
    text.bytes().for_each(|byte| expected[usize::from(byte)] += 1);
    assert_eq!(counts.to_vec()?, expected);
    println!("{} of the {} bytes are spaces", expected[usize::from(b' ')], text.len());
    Ok(())
}
