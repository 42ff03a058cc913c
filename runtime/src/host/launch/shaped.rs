//! What the host passes for a kernel's `NdSlice` or `NdSliceMut`.

use std::fmt;
use std::marker::PhantomData;

use crate::code::{Carrier, Crosses, DeviceData, InParts, Passing};
use crate::error::Error;
use crate::host::device::queue::Access;
use crate::host::launch::arguments::passing;
use crate::host::{ArgumentList, Arguments, HostArguments, Slice};
use crate::lang::shapes::{Layout, NdSlice, NdSliceMut};

/// What the host passes for an [`NdSlice`]. An `&Array` and a view of one convert to it.
///
/// A kernel converts its own parameters. In a struct's field or an `Option`, call `into()`.
pub struct NdView<'a, T, const N: usize>(pub(super) Result<(&'a Slice<T>, Layout<N>), Misfit>);

/// What the host passes for an [`NdSliceMut`], as [`NdView`] is for an `NdSlice`.
pub struct NdViewMut<'a, T, const N: usize>(pub(super) NdView<'a, T, N>, PhantomData<&'a mut [T]>);

/// Why an argument cannot be passed. The launch says so.
#[derive(Clone)]
pub enum Misfit {
    Rank {
        wanted: usize,
        shape: Vec<usize>,
    },
    NotAView,
    /// A tensor map cannot describe the view, for this reason.
    Unmapped {
        shape: Vec<usize>,
        strides: Vec<isize>,
        need: &'static str,
    },
    Failed(Error),
}

impl Misfit {
    pub(in crate::host) fn error(&self, position: u32, kernel: &str) -> Error {
        let problem = match self {
            Self::Rank { wanted, shape } => {
                format!("needs an array of rank {wanted}, but was given one of shape {shape:?}")
            }
            Self::NotAView => "needs an array or a view of one, but was given an expression that \
                               computes its elements; `eval` it first"
                .into(),
            Self::Unmapped { shape, strides, need } => format!(
                "is a tensor map, which needs {need}, but was given shape {shape:?} with strides {strides:?}"
            ),
            Self::Failed(error) => return error.clone(),
        };
        Error::Array { problem: format!("argument {position} of kernel `{kernel}` {problem}") }
    }
}

impl<'a, T, const N: usize> NdView<'a, T, N> {
    /// # Safety
    ///
    /// There is a stride for each axis, and they keep each index of the shape within the elements.
    pub(crate) unsafe fn new(
        elements: &'a Slice<T>,
        start: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Self {
        Self(match (shape.try_into(), strides.try_into()) {
            (Ok(shape), Ok(strides)) => Ok((elements, Layout { start, shape, strides })),
            _ => Err(Misfit::Rank { wanted: N, shape: shape.to_vec() }),
        })
    }

    pub(crate) fn refused(misfit: Misfit) -> Self {
        Self(Err(misfit))
    }

    /// # Safety
    ///
    /// The elements are borrowed exclusively for `'a`, and no two indices name the same one.
    pub(crate) unsafe fn writable(self) -> NdViewMut<'a, T, N> {
        NdViewMut(self, PhantomData)
    }

    fn push_for<'l>(self, access: Access, passing: &Passing, list: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        match self.0 {
            Ok((elements, layout)) => {
                if access == Access::Write {
                    list.each.get_or_insert(layout.shape.iter().product());
                }
                list.slice(elements, access);
                list.value(layout);
            }
            Err(misfit) => list.refuse(misfit, passing),
        }
    }
}

macro_rules! pair {
    ($kernel:ident, $host:ident, $elements:ty, $access:ident, |$view:ident| $shared:expr, $stand_in:expr) => {
        // SAFETY: but for its lifetime, it is the `InKernel` of the host's type.
        #[diagnostic::do_not_recommend]
        unsafe impl<'l, T: DeviceData, const N: usize> Arguments<'l> for $kernel<'_, T, N> {
            type Host = $host<'l, T, N>;
        }

        // SAFETY: it pushes the two fields of the kernel's type, whose layout fits its elements.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: DeviceData, const N: usize> HostArguments for $host<'a, T, N> {
            type InKernel = $kernel<'a, T, N>;
            const PASSING: &'static Passing =
                &passing::<Self>(Carrier::Shaped(&[<$elements>::PASSING, <Layout<N>>::PASSING]));

            fn push<'l>(self, list: &mut ArgumentList<'l>)
            where
                Self: 'l,
            {
                let $view = self;
                $shared.push_for(Access::$access, Self::PASSING, list);
            }

            fn stand_in() -> Self {
                $stand_in
            }
        }

        impl<T, const N: usize> Crosses for $kernel<'_, T, N> {
            type By = InParts;
        }

        impl<T, const N: usize> Crosses for $host<'_, T, N> {
            type By = InParts;
        }

        impl<T, const N: usize> fmt::Debug for $host<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($host)).finish_non_exhaustive()
            }
        }
    };
}

pair!(NdSlice, NdView, &Slice<T>, Read, |view| view, Self::refused(Misfit::NotAView));
pair!(
    NdSliceMut,
    NdViewMut,
    &mut Slice<T>,
    Write,
    |view| view.0,
    Self(NdView::stand_in(), PhantomData)
);

/// `Into`, with advice for what does not convert.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` for this parameter with a shape",
    label = "not an array or a view of the parameter's elements",
    note = "for an `NdSlice` pass `&array`, a view such as `array.transpose()`, or `&buffer.shaped(&shape)?`",
    note = "for an `NdSliceMut` pass `&mut array`, a view such as `array.view_mut().transpose()`, or \
            `&mut buffer.shaped_mut(&shape)?`"
)]
pub trait IntoView<View> {
    fn into_view(self) -> View;
}

#[diagnostic::do_not_recommend]
impl<View, T: Into<View>> IntoView<View> for T {
    fn into_view(self) -> View {
        self.into()
    }
}
