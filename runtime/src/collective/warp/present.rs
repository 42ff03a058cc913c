//! The lanes of a warp that have not returned, as a group without gaps.

use crate::collective::network::ThreadGroup;
use crate::prelude::*;

/// The present lanes of this warp. A lane's rank is the number of present lanes before it.
#[derive(Clone, Copy, DeviceType)]
pub struct Present {
    mask: u32,
}

#[device]
impl Present {
    pub fn now() -> Self {
        Self { mask: warp::present() }
    }

    fn lane_of(self, rank: u32) -> u32 {
        let has_no_gaps = self.mask & self.mask.wrapping_add(1) == 0;
        if has_no_gaps {
            return rank;
        }
        (0..rank).fold(self.mask, |rest, _| rest & rest.wrapping_sub(1)).trailing_zeros()
    }
}

#[device]
impl ThreadGroup for Present {
    fn count(self) -> u32 {
        self.mask.count_ones()
    }

    fn rank(self) -> u32 {
        (self.mask & warp::lanes_below()).count_ones()
    }

    fn shuffle<T: DeviceData>(self, value: T, rank: u32) -> T {
        warp::shuffle(value, self.lane_of(rank))
    }
}
