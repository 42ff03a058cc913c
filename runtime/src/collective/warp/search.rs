//! A search whose probes the lanes make side by side, so that it waits for fewer loads in a row.

use crate::prelude::*;

/// The first index below `len` for which `holds` is false, or else `len`. It must hold for all before that
/// index and for none after, as in [`slice::partition_point`].
///
/// Each group of `LANES` neighbouring lanes, a power of two, makes a search of its own. All 32 lanes must make
/// the call, and those of a group with the same arguments. Whatever `holds` says, the result is at most `len`.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel(threads = 32)]
/// fn count_below(x: &[u32], limit: u32, count: &mut [usize]) {
///     let found = warp::partition_point::<32>(x.len(), |i| x[i] < limit);
///     if warp::lane() == 0 {
///         count[0] = found;
///     }
/// }
///
/// let dev = Device::auto()?;
/// let mut count = dev.zeros(1)?;
/// count_below(&dev.upload(&Vec::from_iter(100..9000))?, 5000, &mut count).launch(&dev, 1)?;
/// assert_eq!(count.to_vec()?, [4900]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[device]
pub fn partition_point<const LANES: usize>(len: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut width, member) = (0, len, warp::lane() % LANES as u32);
    while warp::any(width > 0) {
        let step = width / (LANES + 1) + 1;
        let probe = (member as usize + 1) * step - 1;
        let failed = warp::ballot(probe >= width || !holds(low + probe)) >> (warp::lane() - member);
        let passed = (failed.trailing_zeros() as usize).min(LANES) * step;
        (low, width) = (low + passed, (width - passed).min(step - 1));
    }
    low
}
