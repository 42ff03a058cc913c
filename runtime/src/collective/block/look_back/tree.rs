//! A look-back for any associative operator, whose grouping never depends on timing.
//!
//! The tile status has three levels: an aggregate for each tile, one for each *group* of 32 tiles,
//! and an inclusive prefix for each *supergroup* of 32 groups. What precedes a tile is then at most
//! 31 tiles, 31 groups and one prefix, which three warps fetch at once. No block waits for a long
//! chain of others.

use super::status::{TileStatus, TileStatusArgs};
use crate::collective::block::append;
use crate::collective::warp::scan_lanes;
use crate::prelude::*;

/// The levels. Each is also the number of the warp that reads it.
const TILES: u32 = 0;
const GROUPS: u32 = 1;
const SUPERGROUPS: u32 = 2;
const LEVELS: usize = 3;
/// A warp reads a level with a lane for each entry.
const FAN_IN: u32 = warp::SIZE;

/// The entry that counts the tickets. The levels' entries follow it.
const TICKETS: usize = 0;

/// A block's decoupled look-back, which combines the aggregates of all tiles before its own.
///
/// It lets one launch scan a slice, with a block for each tile. The grid and the block must be
/// one-dimensional, and the block needs at least 96 threads. The grouping depends only on the tile's
/// number, so floats give the same bits on every run.
///
/// # Examples
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel(threads = 128)]
/// fn offsets(x: &mut [u32], status: block::TileStatus<'_>) {
///     let look_back = block::LookBack::start(status);
///     let i = look_back.tile() as usize * 128 + thread::idx().x as usize;
///     let (in_tile, aggregate) = block::prefix_sum(x[i]);
///     // SAFETY: `status` is made for this grid and type.
///     let prefix = unsafe { look_back.exclusive_prefix(aggregate, &|a: u32, b: u32| a + b) };
///     x[i] = prefix.unwrap_or(0) + in_tile;
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[2; 3 * 128])?;
/// block::LookBack::with_status::<u32>(&dev, 3, |status| {
///     offsets(&mut x, status).launch(&dev, Grid::new(3, 128))
/// })?;
/// assert_eq!(x.to_vec()?[300], 600);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Debug, DeviceType)]
pub struct LookBack<'a> {
    status: TileStatus<'a>,
    tile: u32,
}

impl LookBack<'_> {
    /// Calls `launch` with the tile status for one launch of this many blocks, whose aggregates are `T`s.
    ///
    /// # Errors
    ///
    /// Those of `launch`, and if the device is out of memory.
    pub fn with_status<T: DeviceData>(
        dev: &Device,
        tiles: usize,
        launch: impl FnOnce(TileStatusArgs<'_>) -> crate::Result<()>,
    ) -> crate::Result<()> {
        let groups = tiles / FAN_IN as usize;
        TileStatus::with::<T>(
            dev,
            tiles.saturating_add(1 + groups + groups / FAN_IN as usize),
            launch,
        )
    }
}

#[device]
impl<'a> LookBack<'a> {
    /// Takes the next tile for this block. Every thread must make the call, once. It acts as a
    /// [`sync`](block::sync).
    pub fn start(mut status: TileStatus<'a>) -> Self {
        let ticket = shared::array::<u32, 1>();
        if thread::idx().x == 0 {
            ticket[0] = status.count::<u32>(TICKETS);
        }
        block::sync();
        Self { status, tile: ticket[0] }
    }

    /// The number of this block's tile, which need not be the block's own.
    pub fn tile(&self) -> u32 {
        self.tile
    }

    /// Publishes this tile's `aggregate`, and gives every thread the combination of the earlier
    /// tiles' aggregates, if there are any. It acts as a [`sync`](block::sync).
    ///
    /// # Safety
    ///
    /// The status must be for this `T` and grid, and no graph's capture may have begun since it was
    /// made. The block must have at least 96 threads, and all must make the call with the same `aggregate`.
    pub unsafe fn exclusive_prefix<T: DeviceData>(
        self,
        aggregate: T,
        op: &impl Fn(T, T) -> T,
    ) -> Option<T> {
        // SAFETY: the caller's promise.
        unsafe { self.prefix_since(0, aggregate, op) }
    }

    /// An [`exclusive_prefix`](Self::exclusive_prefix) that may leave out tiles before `first`, and then does
    /// not wait for them. That suits a segmented scan which knows where its segment starts.
    ///
    /// # Safety
    ///
    /// As for `exclusive_prefix`, and all threads must give the same `first`.
    pub unsafe fn prefix_since<T: DeviceData>(
        self,
        first: u32,
        aggregate: T,
        op: &impl Fn(T, T) -> T,
    ) -> Option<T> {
        let Self { mut status, tile } = self;
        // The last tile of a group or a supergroup publishes for all that it covers.
        let ends_group = tile % FAN_IN == FAN_IN - 1;
        let ends_supergroup = (tile + 1).is_multiple_of(FAN_IN * FAN_IN);
        let first = match (ends_group, ends_supergroup) {
            (_, true) => 0,
            (true, _) => first.min(tile + 1 - FAN_IN),
            _ => first.min(tile),
        };
        // SAFETY: a level's part is read after the barrier, and only if its warp has written it.
        let parts = unsafe { shared::uninit_array::<T, LEVELS, { Limits::STATIC_SHARED_BYTES }>() };
        let me = thread::idx().x;
        if me == 0 {
            status.publish(entry(TILES, tile), aggregate);
        }
        let level = me / warp::SIZE;
        if level <= SUPERGROUPS && needed(first, tile, level) > 0 {
            let count = needed(first, tile, level);
            let mut part = aggregate;
            if warp::lane() < count {
                // SAFETY: the caller vouches that the status is for `T`s.
                part = unsafe {
                    status
                        .wait_for(entry(level, own_index(tile, level) - count + warp::lane()), part)
                };
            }
            let part = scan_lanes(part, count, op);
            if warp::lane() == count - 1 {
                parts[level as usize] = part;
                // This must not wait for the earlier groups, or the groups would form a chain.
                if level == TILES && ends_group {
                    status.publish(entry(GROUPS, tile / FAN_IN), op(part, aggregate));
                }
            }
        }
        block::sync();

        let mut prefix = None;
        #[unroll]
        for level in (TILES..=SUPERGROUPS).rev() {
            if needed(first, tile, level) > 0 {
                prefix = Some(append(prefix, parts[level as usize], op));
            }
        }
        if me == 0 && ends_supergroup {
            let own_entry = entry(SUPERGROUPS, own_index(tile, SUPERGROUPS));
            status.publish(own_entry, append(prefix, aggregate, op));
        }
        prefix
    }
}

/// The number of the tile, or of its group or supergroup.
#[device]
fn own_index(tile: u32, level: u32) -> u32 {
    tile >> (level * FAN_IN.ilog2())
}

/// How many entries just before its own a tile needs of a level, to reach back to tile `first`.
#[device]
fn needed(first: u32, tile: u32, level: u32) -> u32 {
    let most = if level == SUPERGROUPS { 1 } else { own_index(tile, level) % FAN_IN };
    most.min(own_index(tile, level) - own_index(first, level))
}

#[device]
fn entry(level: u32, index: u32) -> usize {
    let tiles = grid::dim().x;
    let level_start = match level {
        TILES => 0,
        GROUPS => tiles,
        _ => tiles + tiles / FAN_IN,
    };
    TICKETS + 1 + (level_start + index) as usize
}
