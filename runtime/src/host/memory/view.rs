//! Borrowed parts of a slice.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use crate::backend::Address;
use crate::code::AnyBits;
use crate::error::{Error, Result};
use crate::host::Slice;
use crate::host::memory::slice::{Span, dereferences_to_slice};

/// A shared borrow of part of a [`Slice`], to which it dereferences.
pub struct View<'a, T> {
    span: Span<T>,
    borrow: PhantomData<&'a [T]>,
}

/// An exclusive borrow of part of a [`Slice`], to which it dereferences.
pub struct ViewMut<'a, T> {
    span: Span<T>,
    borrow: PhantomData<&'a mut [T]>,
}

dereferences_to_slice!(View<'_, T>);
dereferences_to_slice!(mut ViewMut<'_, T>);

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        Self {
            span: Span::new(self.device(), self.region().clone(), self.len()),
            borrow: PhantomData,
        }
    }
}

impl<T> Slice<T> {
    /// The elements in `range`.
    ///
    /// # Panics
    ///
    /// If the range is reversed or out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        or_panic(self.try_slice(range))
    }

    /// The elements in `range`, to change.
    ///
    /// # Panics
    ///
    /// If the range is reversed or out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        or_panic(self.try_slice_mut(range))
    }

    /// The elements before `mid`, and the rest.
    ///
    /// # Panics
    ///
    /// If `mid` is above the length.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        or_panic(self.try_split_at_mut(mid))
    }

    /// The elements in `range`.
    ///
    /// # Errors
    ///
    /// If the range is reversed or out of bounds.
    pub fn try_slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        Ok(View { span: self.part(range)?, borrow: PhantomData })
    }

    /// The elements in `range`, to change.
    ///
    /// # Errors
    ///
    /// If the range is reversed or out of bounds.
    pub fn try_slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        Ok(ViewMut { span: self.part(range)?, borrow: PhantomData })
    }

    /// The elements before `mid`, and the rest.
    ///
    /// # Errors
    ///
    /// If `mid` is above the length.
    pub fn try_split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        let view = |span| ViewMut { span, borrow: PhantomData };
        Ok((view(self.part(..mid)?), view(self.part(mid..)?)))
    }

    /// All the elements, to change, while the slice stays readable.
    ///
    /// # Safety
    ///
    /// The caller has borrowed the slice exclusively, and gives no launch both it and the view.
    pub(crate) unsafe fn alias_mut(&self) -> ViewMut<'_, T> {
        ViewMut { span: or_panic(self.part(..)), borrow: PhantomData }
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Span<T>> {
        let Range { start, end } = resolve_range(range, self.len())?;
        let (len, size) = (end - start, size_of::<T>());
        Ok(Span::new(self.device(), self.region().part(start * size, len * size), len))
    }
}

// Not public, because a cast could show the host a struct's padding as integers, or give a kernel
// an invalid value. The library only moves whole elements through them.
impl<T> Slice<T> {
    /// The same bytes as elements of another type.
    pub(crate) fn cast<U: AnyBits>(&self) -> Result<View<'_, U>> {
        Ok(View { span: self.retyped()?, borrow: PhantomData })
    }

    /// The same bytes as elements of another type, to change.
    pub(crate) fn cast_mut<U: AnyBits>(&mut self) -> Result<ViewMut<'_, U>> {
        Ok(ViewMut { span: self.retyped()?, borrow: PhantomData })
    }

    fn retyped<U>(&self) -> Result<Span<U>> {
        let aligned = self.address().is_multiple_of(align_of::<U>() as Address);
        if !aligned || self.bytes().checked_rem(size_of::<U>()) != Some(0) {
            let problem = "the memory is not aligned for it, or not a whole number of elements";
            return Err(Error::Element { element: type_name::<U>(), problem });
        }
        Ok(Span::new(self.device(), self.region().clone(), self.bytes() / size_of::<U>()))
    }
}

/// The indices of `range`, if it lies within `len` elements.
pub fn resolve_range(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::OutOfRange { start, end, len });
    }
    Ok(start as usize..end as usize)
}

#[track_caller]
pub fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
