//! One trip of all the data to the device and back, a part at a time.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::column::{Places, pieces_of};
use crate::Result;
use crate::backend::threads::side_by_side;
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
    if let [only] = parts {
        let mut part = load(dev, only)?;
        return sort(&mut part.0, &mut part.1).and_then(|()| dev.sync()).and_then(|()| store(part));
    }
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

fn append<T: DeviceData>(room: &mut &mut [MaybeUninit<T>], elements: &Slice<T>) -> Result<()> {
    elements.download_into(room.split_off_mut(..elements.len()).expect("the parts fill the room"))
}
