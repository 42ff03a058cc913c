//! One trip of all the data to the device and back, a part at a time.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::column::{Column, Places, change_places, pieces_of};
use crate::Result;
use crate::backend::threads::{self, side_by_side};
use crate::host::{bytes_of, bytes_of_mut};
use crate::prelude::*;

/// The pieces of the data that are sorted together.
pub type Part = Vec<Range<usize>>;

pub type SortFn<'a, T, V> = dyn Fn(&mut Slice<T>, &mut Slice<V>) -> Result<()> + 'a;

/// Writes each part, sorted, after the one before. `on_stored` is told their lengths.
///
/// While one part is sorted, the next is uploaded and the one before downloaded, each on a stream of its own.
pub fn run<T: DeviceData, V: DeviceData>(
    dev: &Device,
    (mut keys, mut values): (Places<T>, Places<V>),
    parts: &[Part],
    sort: &SortFn<T, V>,
    on_stored: &mut dyn FnMut(usize),
) -> Result<()> {
    let load = |on: &Device, part: &Part| {
        let keys = on.upload_parts(&pieces_of(keys.from, part))?;
        on.upload_parts(&pieces_of(values.from, part)).map(|values| (keys, values))
    };
    let mut store = |sorted: (Buffer<T>, Buffer<V>)| {
        append(&mut keys.to, &sorted.0).and_then(|()| append(&mut values.to, &sorted.1))
    };
    let (up, down) = (dev.new_stream()?, dev.new_stream()?);
    let (mut loaded, mut sorted) = (None, None::<(Buffer<T>, Buffer<V>)>);
    for next in parts.iter().map(Some).chain([None, None]) {
        let (mut current, len) = (loaded.take(), sorted.as_ref().map_or(0, |part| part.0.len()));
        let mut upload =
            || next.map_or(Ok(()), |part| load(&up, part).map(|part| loaded = Some(part)));
        let mut download = || sorted.take().map_or(Ok(()), &mut store);
        let mut sort_current = || {
            let Some((keys, values)) = &mut current else { return Ok(()) };
            keys.move_to(dev).and_then(|()| values.move_to(dev))?;
            sort(keys, values).and_then(|()| dev.sync())?;
            keys.move_to(&down).and_then(|()| values.move_to(&down))
        };
        side_by_side(&mut sort_current, vec![&mut upload, &mut download])?;
        sorted = current;
        on_stored(len);
    }
    Ok(())
}

/// Sorts data that fits on the device, and leaves it where it was. The other place gets a copy during the upload, in case
/// the download fails.
pub fn run_at_once<T: DeviceData, V: DeviceData>(
    dev: &Device,
    (keys, values): (&mut Column<T>, &mut Column<V>),
    sort: &SortFn<T, V>,
) -> Result<()> {
    let (of_keys, of_values, mut sorted) = (keys.places(), values.places(), None);
    let mut load_and_sort = || {
        let (mut keys, mut values) = (dev.upload(of_keys.from)?, dev.upload(of_values.from)?);
        sort(&mut keys, &mut values)
            .and_then(|()| dev.sync())
            .map(|()| sorted = Some((keys, values)))
    };
    let mut copy = || {
        threads::copy(bytes_of_mut(of_keys.to), bytes_of(of_keys.from));
        threads::copy(bytes_of_mut(of_values.to), bytes_of(of_values.from));
        Ok(())
    };
    side_by_side(&mut load_and_sort, vec![&mut copy])?;
    let sorted = sorted.expect("the sort has succeeded");
    // SAFETY: both places hold the elements, and do again after the downloads, which check them.
    unsafe {
        change_places(keys, values);
        sorted.0.download_into(keys.places().to)?;
        sorted.1.download_into(values.places().to)?;
        change_places(keys, values);
    }
    Ok(())
}

fn append<T: DeviceData>(room: &mut &mut [MaybeUninit<T>], elements: &Slice<T>) -> Result<()> {
    elements.download_into(room.split_off_mut(..elements.len()).expect("the parts fill the room"))
}
