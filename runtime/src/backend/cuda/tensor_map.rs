//! The driver's tensor maps. The function is declared here because cudarc has it only under some of its version features.

use cudarc::driver::sys::CUresult;

use super::driver::{Driver, During};
use crate::backend::tensor_map::{MAX_RANK, TensorLayout};
use crate::error::Result;
use crate::lang::tile::swizzled::PANEL_BYTES;
use crate::lang::tile::tensor_map::Descriptor;

type Encode = unsafe extern "C" fn(
    map: *mut Descriptor,
    element: u32,
    rank: u32,
    start: u64,
    extents: *const u64,
    strides: *const u64,
    box_extents: *const u32,
    steps: *const u32,
    interleave: u32,
    swizzle: u32,
    l2_promotion: u32,
    fill: u32,
) -> CUresult;

/// The `CUtensorMapDataType`s of unsigned integers of 1, 2, 4 and 8 bytes.
const UNSIGNED: [u32; 4] = [0, 1, 2, 4];
const NOT_INTERLEAVED: u32 = 0;
const SWIZZLE_128_BYTES: u32 = 3;
const PROMOTE_128_BYTES: u32 = 2;
const FILL_WITH_ZEROS: u32 = 0;

/// The context is current.
pub fn encode(layout: &TensorLayout) -> Result<Descriptor> {
    let (mut map, steps, mut panel) = (Descriptor { words: [0; 16] }, [1; MAX_RANK], [1; MAX_RANK]);
    (panel[0], panel[1]) = ((PANEL_BYTES / layout.element_bytes) as u32, layout.lines);
    // SAFETY: the type is that of cuda.h, and each array has an entry for each axis that it describes.
    unsafe {
        Driver::function::<Encode>("cuTensorMapEncodeTiled")?(
            &mut map,
            UNSIGNED[layout.element_bytes.ilog2() as usize],
            layout.rank as u32,
            layout.start,
            layout.extents.as_ptr(),
            layout.strides[1..].as_ptr(),
            panel.as_ptr(),
            steps.as_ptr(),
            NOT_INTERLEAVED,
            SWIZZLE_128_BYTES,
            PROMOTE_128_BYTES,
            FILL_WITH_ZEROS,
        )
    }
    .during("make a tensor map")
    .map(|()| map)
}
