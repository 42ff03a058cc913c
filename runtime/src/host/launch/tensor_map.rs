//! What the host passes for a kernel's `TensorMap` or `TensorMapMut`.

use std::fmt;
use std::marker::PhantomData;

use crate::backend::tensor_map::{MAX_RANK, TensorLayout};
use crate::code::{Carrier, Crosses, DeviceType, InParts, Passing};
use crate::host::device::queue::Access;
use crate::host::launch::arguments::passing;
use crate::host::launch::shaped::Misfit;
use crate::host::{ArgumentList, Arguments, HostArguments, NdView, NdViewMut, Slice};
use crate::lang::shapes;
use crate::lang::tile::element::Element;
use crate::lang::tile::swizzled::{Layout, PIECE_BYTES, RowMajor, Tile};
use crate::lang::tile::tensor_map::{Descriptor, MAX_EXTENT, TensorMap, TensorMapMut};

const MAX_STRIDE_BYTES: u64 = 1 << 40;

/// What the host passes for a [`TensorMap`]. All that converts to an [`NdView`] converts to it.
pub struct TensorMapArgs<
    'a,
    T,
    const N: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    L = RowMajor,
>(NdView<'a, T, N>, PhantomData<L>);

/// What the host passes for a [`TensorMapMut`]. All that converts to an [`NdViewMut`] converts to it.
pub struct TensorMapMutArgs<
    'a,
    T,
    const N: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    L = RowMajor,
>(NdViewMut<'a, T, N>, PhantomData<L>);

impl<'a, T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>
    TensorMapArgs<'a, T, N, ROWS, COLUMNS, L>
{
    const FIELDS: &'static [&'static Passing] = &[
        &Passing { ty: <&Descriptor>::TYPE, by: Carrier::InPlace },
        &Passing { ty: <[usize; N]>::TYPE, by: Carrier::Value },
        &Passing { ty: <PhantomData<(T, L)>>::TYPE, by: Carrier::Value },
    ];

    fn push_for<'l>(self, access: Access, list: &mut ArgumentList<'l>)
    where
        'a: 'l,
    {
        let described = self.0.0.and_then(|(elements, layout)| {
            let map =
                elements.device().backend().tensor_map(&Self::describe(elements, &layout, access)?);
            Ok((elements, map.map_err(Misfit::Failed)?, layout.shape))
        });
        match described {
            Ok((elements, map, shape)) => {
                list.note_use(elements.device(), elements.region(), access);
                list.value(map);
                list.value(shape);
            }
            Err(misfit) => list.refuse(misfit, Self::PASSING),
        }
    }

    fn describe(
        elements: &Slice<T>,
        view: &shapes::Layout<N>,
        access: Access,
    ) -> Result<TensorLayout, Misfit> {
        const {
            assert!(2 <= N && N <= MAX_RANK, "a tensor map has from 2 to 5 axes");
            assert!(
                Tile::<T, ROWS, COLUMNS, L>::LINES <= 256,
                "a tensor map's tile has at most 256 rows, or columns if it is column-major"
            );
        }
        let (element_bytes, piece) = (size_of::<T>(), PIECE_BYTES as u64);
        let mut layout = TensorLayout {
            start: crate::backend::ALIGNMENT as u64,
            element_bytes,
            rank: N,
            extents: [1; MAX_RANK],
            strides: [piece; MAX_RANK],
            lines: Tile::<T, ROWS, COLUMNS, L>::LINES as u32,
        };
        layout.strides[0] = element_bytes as u64;
        // The kernel then asks only for what lies beyond this one element.
        if view.shape.contains(&0) {
            return Ok(layout);
        }
        let refusal = |need| {
            Err(Misfit::Unmapped { shape: view.shape.into(), strides: view.strides.into(), need })
        };
        layout.start = elements.address() + (view.start * element_bytes) as u64;
        if !layout.start.is_multiple_of(piece) {
            return refusal("a first element that is aligned to 16 bytes");
        }
        let mut axes: [usize; N] = std::array::from_fn(|i| N - 1 - i);
        if !L::IS_ROW_MAJOR {
            axes.swap(0, 1);
        }
        // The hardware would write the whole of a line's last piece.
        if access == Access::Write
            && !(view.shape[axes[0]] * element_bytes).is_multiple_of(PIECE_BYTES)
        {
            return refusal("the lines that it stores to be a multiple of 16 bytes long");
        }
        for (i, axis) in axes.into_iter().enumerate().filter(|&(_, axis)| view.shape[axis] > 1) {
            let stride = (view.strides[axis] as u64).wrapping_mul(element_bytes as u64);
            match i {
                _ if view.shape[axis] > MAX_EXTENT => {
                    return refusal("axes of at most 2^31 - 2^20 elements");
                }
                0 if view.strides[axis] == 1 => {}
                0 if L::IS_ROW_MAJOR => {
                    return refusal("a stride of 1 along its rows, being row-major");
                }
                0 => return refusal("a stride of 1 along its columns, being column-major"),
                _ if stride < MAX_STRIDE_BYTES && stride.is_multiple_of(piece) => {}
                _ => {
                    return refusal(
                        "its other strides to be multiples of 16 bytes, and not negative",
                    );
                }
            }
            (layout.extents[i], layout.strides[i]) = (view.shape[axis] as u64, stride);
        }
        Ok(layout)
    }
}

macro_rules! pair {
    ($kernel:ident, $host:ident of $view:ident, $fields:expr, $access:ident, |$own:ident| $shared:expr) => {
        impl<
            'a,
            T,
            const N: usize,
            const ROWS: usize,
            const COLUMNS: usize,
            L,
            V: Into<$view<'a, T, N>>,
        > From<V> for $host<'a, T, N, ROWS, COLUMNS, L>
        {
            fn from(view: V) -> Self {
                Self(view.into(), PhantomData)
            }
        }

        // SAFETY: but for its lifetime, it is the `InKernel` of the host's type.
        #[diagnostic::do_not_recommend]
        unsafe impl<
            'l,
            T: Element,
            const N: usize,
            const ROWS: usize,
            const COLUMNS: usize,
            L: Layout,
        > Arguments<'l> for $kernel<'_, T, N, ROWS, COLUMNS, L>
        {
            type Host = $host<'l, T, N, ROWS, COLUMNS, L>;
        }

        // SAFETY: it pushes the fields of a `TensorMap`, whose descriptor keeps within the view.
        #[diagnostic::do_not_recommend]
        unsafe impl<
            'a,
            T: Element,
            const N: usize,
            const ROWS: usize,
            const COLUMNS: usize,
            L: Layout,
        > HostArguments for $host<'a, T, N, ROWS, COLUMNS, L>
        {
            type InKernel = $kernel<'a, T, N, ROWS, COLUMNS, L>;
            const PASSING: &'static Passing = &passing::<Self>(Carrier::Fields($fields));

            fn push<'l>(self, list: &mut ArgumentList<'l>)
            where
                Self: 'l,
            {
                let $own = self.0;
                TensorMapArgs::<T, N, ROWS, COLUMNS, L>($shared, PhantomData)
                    .push_for(Access::$access, list);
            }

            fn stand_in() -> Self {
                Self($view::stand_in(), PhantomData)
            }
        }

        impl<T, const N: usize, const ROWS: usize, const COLUMNS: usize, L> Crosses
            for $kernel<'_, T, N, ROWS, COLUMNS, L>
        {
            type By = InParts;
        }

        impl<T, const N: usize, const ROWS: usize, const COLUMNS: usize, L> Crosses
            for $host<'_, T, N, ROWS, COLUMNS, L>
        {
            type By = InParts;
        }

        impl<T, const N: usize, const ROWS: usize, const COLUMNS: usize, L> fmt::Debug
            for $host<'_, T, N, ROWS, COLUMNS, L>
        {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($host)).finish_non_exhaustive()
            }
        }
    };
}

pair!(TensorMap, TensorMapArgs of NdView, Self::FIELDS, Read, |view| view);
pair!(
    TensorMapMut,
    TensorMapMutArgs of NdViewMut,
    &[TensorMapArgs::<T, N, ROWS, COLUMNS, L>::PASSING],
    Write,
    |view| view.0
);
