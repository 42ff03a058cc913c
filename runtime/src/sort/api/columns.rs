//! The lists of slices that one sort can move along with its keys.

use super::segmented::expect_values;
use crate::code::each_tuple;
use crate::prelude::*;
use crate::sort::common::columns::Column;
use crate::{Result, ViewMut};

/// What [`sort_together`](Slice::sort_together) moves with the keys: `&mut` of a slice, a buffer, a view
/// or an array, or a tuple, array or `Vec` of such columns.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of columns",
    note = "give a tuple, an array or a `Vec` of `&mut` buffers or slices, such as `(&mut a, &mut b)`"
)]
pub trait Columns<'a> {
    /// Refuses any that does not match the keys, which have a shape if they are an array.
    #[doc(hidden)]
    fn checked<T>(self, keys: &Slice<T>, shape: Option<&[usize]>) -> Result<Vec<Column<'a>>>;
}

macro_rules! column {
    ($($slice:ty),*) => {$(
        impl<'a, V: DeviceData> Columns<'a> for &'a mut $slice {
            fn checked<T>(self, keys: &Slice<T>, _: Option<&[usize]>) -> Result<Vec<Column<'a>>> {
                expect_values(keys, self)?;
                Ok(vec![Column::of(self)?])
            }
        }
    )*};
}
column!(Slice<V>, Buffer<V>, ViewMut<'_, V>);

impl<'a, C: Columns<'a>> Columns<'a> for Vec<C> {
    fn checked<T>(self, keys: &Slice<T>, shape: Option<&[usize]>) -> Result<Vec<Column<'a>>> {
        self.into_iter().try_fold(Vec::new(), |mut all, columns| {
            all.extend(columns.checked(keys, shape)?);
            Ok(all)
        })
    }
}

impl<'a, C: Columns<'a>, const N: usize> Columns<'a> for [C; N] {
    fn checked<T>(self, keys: &Slice<T>, shape: Option<&[usize]>) -> Result<Vec<Column<'a>>> {
        Vec::from(self).checked(keys, shape)
    }
}

macro_rules! tuple_of_columns {
    ($($index:tt $part:ident)*) => {
        impl<'a, $($part: Columns<'a>),*> Columns<'a> for ($($part,)*) {
            fn checked<T>(self, keys: &Slice<T>, shape: Option<&[usize]>) -> Result<Vec<Column<'a>>> {
                Ok([$(self.$index.checked(keys, shape)?),*].into_iter().flatten().collect())
            }
        }
    };
}
each_tuple!(tuple_of_columns);
