//! What no input of a testable length reaches with the usual plan.

use super::{Plan, items_per_thread, run};
use crate::sort::common::codec::{Codec, Format};
use crate::sort::common::job::Keys;
use crate::sort::common::pairs::PairsArgs;
use crate::{Device, Limits};

const N: usize = items_per_thread(8);

#[test]
fn long_tiles_long_chunks_and_wide_counts() -> crate::Result<()> {
    const LEN: usize = 30_011;
    let input = Vec::from_iter((0..LEN as u32).map(|i| i.wrapping_mul(0x9e37_79b9) >> 12));
    let mut order = Vec::from_iter(0..LEN as u32);
    order.sort_by_key(|&i| input[i as usize]);
    let sorted = Vec::from_iter(order.iter().map(|&i| input[i as usize]));
    let codec = Codec::total(Format::Unsigned, false);
    for (dev, is_wide) in [(Device::auto()?, true), (Device::cpu_checked_with(Limits::T4)?, false)]
    {
        let _one_call = dev.transaction();
        let usual = Plan::new(LEN, 8, N, dev.limits());
        let plan = Plan {
            is_wide,
            tile_len: 5120,
            tiles: 6,
            tiles_per_chunk: 4,
            chunks: 2,
            is_one_wave: false,
            ..usual
        };
        let (mut keys, mut values) = (dev.upload(&input)?, dev.uninit(LEN)?);
        run::<u32, u32, u32, true, N>(
            plan,
            PairsArgs::new(Keys::Sort(&mut keys), &mut values, true),
            codec,
        )?;
        assert!(keys.to_vec()? == sorted && values.to_vec()? == order, "wide: {is_wide}");
    }
    Ok(())
}
