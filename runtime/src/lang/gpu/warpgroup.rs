//! Four neighbouring warps, which on sm_90 or later can have a role and a barrier of their own.
//!
//! A kernel that uses these needs `threads = N`, with a multiple of 128. [`tile`](crate::tile) has an example.

use warpsmith_macros::{device, intrinsic};

use super::{MBARRIER, kernel_only};
use crate::code::Header;

pub(in crate::lang) const HEADER: &Header =
    &Header { name: "warpgroup.h", text: include_str!("warpgroup.h"), needs: &[MBARRIER] };

/// The number of threads in a warpgroup.
pub const SIZE: u32 = 128;

/// This thread's number in its warpgroup.
#[device]
pub fn rank() -> u32 {
    thread::rank() % SIZE
}

/// Waits for the warpgroup's other threads, and then sees what they wrote before.
///
/// # Panics
///
/// If one of them has returned.
#[intrinsic(block, "ws::warpgroup::meet(true, $site)", WarpgroupBarriers)]
pub fn sync() {
    kernel_only("warpgroup::sync")
}

/// Has the block's first warpgroup run `producer`, and each other one `consumer` with its number from 0. Their threads then end.
///
/// On sm_90 each thread of the first keeps `REGISTERS` registers, a multiple of 8 from 24 on, and the others divide the rest.
/// A [`pipeline`](crate::tile::pipeline) leads from the first to the others. A panic in one role ends the waits of all.
///
/// # Panics
///
/// Unless all threads of the block make the call.
#[device]
#[track_caller]
pub fn roles<const REGISTERS: u32>(producer: impl FnOnce(), consumer: impl FnOnce(usize)) -> ! {
    const {
        assert!(
            REGISTERS >= 24 && REGISTERS.is_multiple_of(8),
            "a role's registers are a multiple of 8, from 24 on"
        );
    }
    let group = begin_roles();
    if group == 0 {
        trade_registers::<REGISTERS, true>();
        producer();
    } else {
        trade_registers::<REGISTERS, false>();
        consumer(group as usize - 1);
    }
    end_thread()
}

#[intrinsic(block, "ws::warpgroup::begin_roles($site)", Roles)]
fn begin_roles() -> u32 {
    kernel_only("warpgroup::roles")
}

#[intrinsic(block, "ws::warpgroup::trade_registers<$REGISTERS, $PRODUCES>()")]
fn trade_registers<const REGISTERS: u32, const PRODUCES: bool>() {}

#[intrinsic(memory, "ws::warpgroup::end_thread()")]
fn end_thread() -> ! {
    kernel_only("warpgroup::roles")
}
