//! Moves *columns* along with a sort: slices of any type, with an element for each key.
//!
//! A row's elements are first *zipped* into one record. A sort can carry a short record as its value.
//! Longer ones are gathered by the sorted positions, at one random access for all the columns. The kernels
//! see only bytes, so the library has them for every type.

use std::cmp::Reverse;

use super::job::Values;
use super::moves::{MOVING_BLOCK, Origins, OriginsArgs, Permutation};
use super::segments::Segments;
use super::striped::tid;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::{Result, ViewMut};

/// A block moves this many records, unless they have more bytes than that. The cache then still holds
/// them when it comes to their last column.
const TILE_LEN: usize = 1024;
const TILE_BYTES: usize = 32 << 10;
/// Units that a thread loads before it stores any.
const BATCH: usize = 4;

pub struct Column<'a> {
    bytes: ViewMut<'a, u8>,
    /// Of an element.
    size: usize,
}

impl<'a> Column<'a> {
    pub fn of<V>(elements: &'a mut Slice<V>) -> Result<Self> {
        Ok(Self { bytes: elements.cast_mut()?, size: size_of::<V>() })
    }

    pub fn of_values(values: Values<'a>) -> Result<Self> {
        match values {
            Values::Narrow(values) => Self::of(values),
            Values::Wide(values) => Self::of(values),
        }
    }

    /// The bytes of the widest integer that the elements can be moved in.
    fn unit(&self) -> usize {
        1 << (self.bytes.address() as usize | self.size | size_of::<u128>()).trailing_zeros()
    }
}

/// Calls `sort` with the values that it is to move, and whether they are `numbered`. Then it makes the
/// columns follow. The sort must move all or nothing.
pub fn carry_or_gather(
    dev: &Device,
    columns: Vec<Column>,
    segments: Segments,
    sort: &mut dyn FnMut(Values, bool) -> Result<()>,
) -> Result<()> {
    let size: usize = columns.iter().map(|column| column.size).sum();
    if !(1..=size_of::<u64>()).contains(&size) || are_values(&columns) {
        return gather_unless_values(dev, columns, segments, sort);
    }
    let mut records =
        Records::new(dev, columns, segments, size.next_multiple_of(size_of::<u32>()))?;
    records.zip()?;
    as_values(&mut records.bytes, records.size, sort)?;
    records.unzip(None)
}

/// The same for a sort that can panic halfway, which would leave carried records out of the columns.
pub fn gather_unless_values(
    dev: &Device,
    mut columns: Vec<Column>,
    segments: Segments,
    sort: &mut dyn FnMut(Values, bool) -> Result<()>,
) -> Result<()> {
    if are_values(&columns) {
        let Column { bytes, size } = &mut columns[0];
        return as_values(bytes, *size, sort);
    }
    let mut positions = Permutation::new(dev, segments)?;
    let records = Records::packed(dev, columns, segments)?;
    sort(positions.values(), true)?;
    records.permute(&positions.values())
}

/// Reorders each segment of each column as the `positions` say. After an error, nothing has moved.
pub fn permute(
    dev: &Device,
    columns: Vec<Column>,
    positions: &Values,
    segments: Segments,
) -> Result<()> {
    Records::packed(dev, columns, segments)?.permute(positions)
}

/// Whether a sort can move them as they are.
fn are_values(columns: &[Column]) -> bool {
    matches!(columns, [only] if matches!(only.size, 4 | 8) && only.unit() == only.size)
}

fn as_values(
    bytes: &mut Slice<u8>,
    size: usize,
    sort: &mut dyn FnMut(Values, bool) -> Result<()>,
) -> Result<()> {
    match size {
        4 => sort(Values::Narrow(&mut bytes.cast_mut()?), false),
        _ => sort(Values::Wide(&mut bytes.cast_mut()?), false),
    }
}

/// Some columns, and scratch for their records.
struct Records<'a> {
    /// By falling unit, so that each is aligned in a record with no padding.
    columns: Vec<Column<'a>>,
    segments: Segments<'a>,
    bytes: Buffer<u8>,
    size: usize,
}

impl<'a> Records<'a> {
    /// It gets its scratch and its kernels now, so that it cannot fail once the keys have moved.
    fn new(
        dev: &Device,
        mut columns: Vec<Column<'a>>,
        segments: Segments<'a>,
        size: usize,
    ) -> Result<Self> {
        columns.sort_by_key(|column| Reverse(column.unit()));
        let mut bytes = dev.uninit(segments.total_len() * size)?;
        let (none, unmoved) = (GroupArgs::of(&mut [], &mut 0), OriginsArgs::new(None, segments));
        move_columns(none, &mut bytes, Tiling::new(0, 1), Direction::Zip, unmoved).prepare(dev)?;
        Ok(Self { columns, segments, bytes, size })
    }

    /// With the shortest records that can be moved in the columns' own units.
    fn packed(dev: &Device, columns: Vec<Column<'a>>, segments: Segments<'a>) -> Result<Self> {
        let unit = columns.iter().map(Column::unit).max().unwrap_or(1);
        let size = columns.iter().map(|column| column.size).sum::<usize>().next_multiple_of(unit);
        Self::new(dev, columns, segments, size)
    }

    fn permute(mut self, positions: &Values) -> Result<()> {
        self.zip()?;
        self.unzip(Some(positions))
    }

    fn zip(&mut self) -> Result<()> {
        self.launch(Direction::Zip, None)
    }

    fn unzip(&mut self, positions: Option<&Values>) -> Result<()> {
        self.launch(Direction::Unzip, positions)
    }

    fn launch(&mut self, direction: Direction, positions: Option<&Values>) -> Result<()> {
        let (dev, len, mut offset) = (&self.bytes.device().clone(), self.segments.total_len(), 0);
        let is_padded = self.columns.iter().map(|column| column.size).sum::<usize>() < self.size;
        self.columns.chunks_mut(GROUP_LEN).try_for_each(|columns| {
            let clears = direction == Direction::Zip && is_padded && offset == 0;
            let (group, tiling) = (
                GroupArgs::of(columns, &mut offset),
                Tiling { clears, ..Tiling::new(len, self.size) },
            );
            let origins = OriginsArgs::new(positions, self.segments);
            move_columns(group, &mut self.bytes, tiling, direction, origins)
                .launch(dev, Grid::new(len.div_ceil(tiling.tile_len), MOVING_BLOCK))
        })
    }
}

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u32)]
enum Direction {
    Zip,
    Unzip,
}

#[derive(Clone, Copy, DeviceType)]
struct Tiling {
    len: usize,
    tile_len: usize,
    record_size: usize,
    /// Whether the records are first zeroed. The cache would have to fetch memory that is only partly written.
    clears: bool,
}

impl Tiling {
    fn new(len: usize, record_size: usize) -> Self {
        let tile_len = 1 << (TILE_BYTES / record_size).clamp(1, TILE_LEN).ilog2();
        Self { len, tile_len, record_size, clears: false }
    }
}

/// A column, and where a record has its element.
#[derive(DeviceType, Arguments)]
struct Field<'a> {
    column: &'a mut [u8],
    size: usize,
    unit: usize,
    offset: usize,
}

const GROUP_LEN: usize = 4;

/// The columns that one launch moves.
#[derive(DeviceType, Arguments)]
struct Group<'a> {
    first: Option<Field<'a>>,
    second: Option<Field<'a>>,
    third: Option<Field<'a>>,
    fourth: Option<Field<'a>>,
}

impl<'a> GroupArgs<'a> {
    /// Their fields start at the `offset`, which moves past them.
    fn of(columns: &'a mut [Column], offset: &mut usize) -> Self {
        let mut fields = columns.iter_mut().map(|column| {
            let (size, unit) = (column.size, column.unit());
            *offset += size;
            FieldArgs { column: &mut column.bytes, size, unit, offset: *offset - size }
        });
        let [first, second, third, fourth] = std::array::from_fn(|_| fields.next());
        Self { first, second, third, fourth }
    }
}

/// A block for each tile of rows copies between each row and the record that is its origin.
#[kernel(threads = MOVING_BLOCK, starts_early)]
fn move_columns(
    mut group: Group<'_>,
    records: &mut [u8],
    tiling: Tiling,
    direction: Direction,
    origins: Origins<'_>,
) {
    let first = block::id() * tiling.tile_len;
    let len = tiling.tile_len.min(tiling.len - first);
    let starts = &mut shared::array::<usize, TILE_LEN>()[..len];
    for row in (tid()..len).step_by(MOVING_BLOCK) {
        starts[row] = origins.of(first + row) * tiling.record_size;
    }
    if tiling.clears {
        let (start, end) = (first * tiling.record_size, (first + len) * tiling.record_size);
        let vectors = &mut mem::cast_mut::<u8, u128>(&mut records[..end / 16 * 16]);
        for i in (start.div_ceil(16) + tid()..vectors.len()).step_by(MOVING_BLOCK) {
            vectors[i] = 0;
        }
    }
    block::sync();
    #[unroll(1)]
    for member in 0..GROUP_LEN {
        // Choosing among references would put the group in local memory.
        let field = match member {
            0 => group.first.take(),
            1 => group.second.take(),
            2 => group.third.take(),
            _ => group.fourth.take(),
        };
        let Some(Field { column, size, unit, offset }) = field else { break };
        let (rows, field) = (&mut column[first * size..][..len * size], (offset, size));
        match unit {
            1 => move_units::<u8>(rows, records, starts, field, direction),
            2 => move_units::<u16>(rows, records, starts, field, direction),
            4 => move_units::<u32>(rows, records, starts, field, direction),
            8 => move_units::<u64>(rows, records, starts, field, direction),
            _ => move_units::<u128>(rows, records, starts, field, direction),
        }
    }
}

/// Neighbouring threads move neighbouring units of the `rows`, however large an element is.
#[device]
fn move_units<U: UnsignedInt>(
    rows: &mut [u8],
    records: &mut [u8],
    record_starts: &[usize],
    (offset, size): (usize, usize),
    direction: Direction,
) {
    let (rows, records) = (mem::cast_mut::<u8, U>(rows), mem::cast_mut::<u8, U>(records));
    let units = size / size_of::<U>();
    let in_records = |at: usize| {
        // A tile with more units is a single row. Narrow numbers are quicker to divide.
        let quotient = || at.min(TILE_BYTES) as u32 / units.min(TILE_BYTES + 1) as u32;
        let row = if units == 1 { at } else { quotient() as usize };
        (record_starts[row] + offset) / size_of::<U>() + (at - row * units)
    };
    #[unroll(1)]
    for first in (tid()..rows.len()).step_by(BATCH * MOVING_BLOCK) {
        let moves: [(usize, U); BATCH] = std::array::from_fn(|i| {
            let at = (first + i * MOVING_BLOCK).min(rows.len() - 1);
            let from = in_records(at);
            (from, if direction == Direction::Zip { rows[at] } else { records[from] })
        });
        #[unroll]
        for (i, (in_records, unit)) in moves.into_iter().enumerate() {
            match rows.get_mut(first + i * MOVING_BLOCK) {
                Some(_) if direction == Direction::Zip => records[in_records] = unit,
                Some(in_rows) => *in_rows = unit,
                None => {}
            }
        }
    }
}
