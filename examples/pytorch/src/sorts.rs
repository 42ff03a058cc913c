//! Warpsmith's sort and top-k, with PyTorch's meaning.

use pyo3::prelude::*;
use warpsmith::half::{bf16, f16};
use warpsmith::prelude::*;
use warpsmith::{Element, Error, Result, Tensor};

use crate::call::{Capsule, call};

/// Calls `$float` or `$other` with the type of the tensor's elements.
macro_rules! by_type {
    ($tensor:expr, $float:ident, $other:ident, $($argument:expr),*) => {
        match $tensor.element_type() {
            "f16" => $float::<f16>($($argument),*),
            "bf16" => $float::<bf16>($($argument),*),
            "f32" => $float::<f32>($($argument),*),
            "f64" => $float::<f64>($($argument),*),
            "bool" => $other::<bool>($($argument),*),
            "u8" => $other::<u8>($($argument),*),
            "u16" => $other::<u16>($($argument),*),
            "u32" => $other::<u32>($($argument),*),
            "u64" => $other::<u64>($($argument),*),
            "i8" => $other::<i8>($($argument),*),
            "i16" => $other::<i16>($($argument),*),
            "i32" => $other::<i32>($($argument),*),
            _ => $other::<i64>($($argument),*),
        }
    };
}

/// A stable sort of `x` along an axis, into contiguous arrays of its shape.
#[pyfunction]
pub fn sort(
    stream: Option<u64>,
    x: Capsule<'_>,
    values: Capsule<'_>,
    indices: Capsule<'_>,
    axis: isize,
    descending: bool,
) -> PyResult<()> {
    call(stream, [x, values, indices], |_, tensors| {
        let job = Job::new(tensors, axis, descending)?;
        by_type!(job.x, sort_floats, sort_others, job)
    })
}

/// The first elements of that sort, but with -0.0 below 0.0, into arrays that are shorter on the axis.
#[pyfunction]
pub fn topk(
    stream: Option<u64>,
    x: Capsule<'_>,
    values: Capsule<'_>,
    indices: Capsule<'_>,
    axis: isize,
    largest: bool,
) -> PyResult<()> {
    call(stream, [x, values, indices], |_, tensors| {
        let job = Job::new(tensors, axis, largest)?;
        by_type!(job.x, select, select, job)
    })
}

struct Job<'t> {
    x: Tensor<'t>,
    values: Tensor<'t>,
    indices: Tensor<'t>,
    axis: usize,
    order: Order,
}

impl<'t> Job<'t> {
    fn new([x, values, indices]: [Tensor<'t>; 3], axis: isize, descending: bool) -> Result<Self> {
        let rank = shape_of(&x).len();
        let from_start = if axis < 0 { rank.checked_add_signed(axis) } else { Some(axis as usize) };
        let Some(axis) = from_start.filter(|&axis| axis < rank) else {
            let problem = format!("axis {axis} is out of range for shape {:?}", x.shape());
            return Err(Error::Array { problem });
        };
        let order = if descending { Order::descending() } else { Order::ascending() }.axis(axis);
        Ok(Self { x, values, indices, axis, order })
    }
}

/// A scalar sorts as one element.
fn shape_of(tensor: &Tensor<'_>) -> Vec<usize> {
    if tensor.shape().is_empty() { vec![1] } else { tensor.shape().to_vec() }
}

/// Gives `work` the elements in row-major order, which takes a copy only if they are not.
fn with_elements<T: Element>(
    x: &Tensor<'_>,
    work: impl FnOnce(&Slice<T>) -> Result<()>,
) -> Result<()> {
    if x.is_contiguous() { work(&*x.array()?) } else { work(&*x.strided()?.view().eval()?) }
}

fn sort_others<T: Element + Sortable>(mut job: Job<'_>) -> Result<()> {
    let shape = shape_of(&job.x);
    let mut values = job.values.array_mut::<T>()?.reshape(&shape)?;
    with_elements(&job.x, |x| values.copy_from(x))?;
    values.sort_and_argsort_into(&mut job.indices.array_mut::<i64>()?.reshape(&shape)?, job.order)
}

/// PyTorch and NumPy tie -0.0 with 0.0, and Warpsmith puts it first. So zeros lose their signs for the sort.
fn sort_floats<T: Element + Sortable + Float>(mut job: Job<'_>) -> Result<()> {
    let (dev, shape) = (job.x.device(), shape_of(&job.x));
    let mut values = job.values.array_mut::<T>()?.reshape(&shape)?;
    let mut indices = job.indices.array_mut::<i64>()?.reshape(&shape)?;
    let (len, stride) = (shape[job.axis], shape[job.axis + 1..].iter().product());
    with_elements(&job.x, |x| {
        x.map_into(
            &mut values,
            device_fn!(|x: T| -> T { if x == T::ZERO { T::ZERO } else { x } }),
        )?;
        values.sort_and_argsort_into(&mut indices, job.order)?;
        restore_zeros(x, &indices, len, stride, &mut values).launch(dev, x.len().div_ceil(EACH))
    })
}

/// The elements that a thread looks at. With fewer, too few loads are under way.
const EACH: usize = 4;

/// The axis of the sort has this length and stride.
#[kernel]
fn restore_zeros<T: Float>(x: &[T], indices: &[i64], len: usize, stride: usize, sorted: &mut [T]) {
    let places: [usize; EACH] =
        std::array::from_fn(|k| thread::global_id() + k * thread::global_count());
    let are_zero = places.map(|i| sorted.get(i).is_some_and(|&value| value == T::ZERO));
    #[unroll]
    for k in 0..EACH {
        if are_zero[k] {
            let i = places[k];
            sorted[i] = x[i - i / stride % len * stride + indices[i] as usize * stride];
        }
    }
}

fn select<T: Element + Sortable>(mut job: Job<'_>) -> Result<()> {
    let (shape, selected) = (shape_of(&job.x), shape_of(&job.values));
    let mut values = job.values.array_mut::<T>()?.reshape(&selected)?;
    let mut indices = job.indices.array_mut::<i64>()?.reshape(&selected)?;
    with_elements(&job.x, |x| x.shaped(&shape)?.top_k_into(&mut values, &mut indices, job.order))
}
