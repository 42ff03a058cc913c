//! Running sums along an axis.
//!
//! In a parallel scan, neighbouring sums are rounded along different paths, and so can dip. Here every group of
//! elements adds its own running sums to the very last sum of the group before it, as in Sklansky's adder (1960).
//! Rounding keeps order, so the sums never fall at an element that is not negative, and stay level at a zero.

use std::rc::Rc;

use crate::Result;
use crate::array::grad::Rule;
use crate::array::graph::expr::{caller, operand_methods};
use crate::array::graph::node::Node;
use crate::array::numbers::{is_double, is_half};
use crate::host::{Fused, Part};
use crate::prelude::*;
use crate::sort::common::axis::Axis;

// None of these depends on the device, because they decide how floats round.
const THREADS: usize = 256;
/// Elements that a thread loads at a time.
const BATCH: usize = 8;
/// Contiguous segments of this length get a warp for each part, and all others a thread.
const MIN_WARP_LEN: usize = 64;
/// Threads that are enough to keep a device busy. With fewer, segments are cut into parts.
const BUSY_THREADS: usize = 1 << 17;
const MIN_PART_LEN: usize = 1 << 9;

operand_methods! {
    impl<'a, T: Num> T {
        /// For each element, the sum of those up to it along an axis. Integers overflow as `+` does, in any partial
        /// sum. `f16` and `bf16` are added as `f32`.
        ///
        /// Float sums give the same bits on every run. They never fall at an element that is not negative, and
        /// stay level at a zero, so those of weights can be [searched](Array::searchsorted).
        fn cumsum(&self, axis: usize) -> Expr<'a, T> {
            if const { is_half::<T>() } {
                return self.cast::<f32>().cumsum(axis).cast();
            }
            let add = Part::new(device_fn!(|a: T, b: T| -> T { a + b })).blaming(caller());
            Expr::of(self.node.and_then(|node| {
                let axis = Axis::of(&node.shape, Some(axis))?;
                Ok(along_middle_axis::<T>(node, axis, add).reshape::<T>(&node.shape))
            }))
        }
    }
}

/// The running sums, as a node of rank 3.
fn along_middle_axis<T: Num>(input: &Rc<Node>, axis: Axis, add: Part) -> Rc<Node> {
    fn from_the_end<A: Num>(adjoint: &Rc<Node>) -> Rc<Node> {
        Expr::<A>::of(adjoint.clone()).slice_axis(1, .., -1).cumsum(1).slice_axis(1, .., -1).node
    }
    let rule = Rule::Custom(|_, adjoint, _| {
        let sums =
            if const { is_double::<T>() } { from_the_end::<f64> } else { from_the_end::<f32> };
        adjoint.with(sums(&adjoint.node))
    });
    let shape = vec![axis.outer, axis.len, axis.inner];
    let input = input.reshape::<T>(&shape).contiguous::<T>();
    Node::stage(vec![input], shape, rule, move |evaluation, node| {
        let mut fused = Fused::new(2, 1, None);
        fused.call(add.clone(), vec![0, 1]);
        running_sums(evaluation.slice::<T>(&node.inputs[0]), axis, &fused)
    })
}

/// If segments have several parts, a first pass gives the parts' totals, and a thread for each segment scans those.
fn running_sums<T: Num>(x: &Slice<T>, axis: Axis, add: &Fused) -> Result<Buffer<T>> {
    if x.is_empty() {
        return x.device().uninit(0);
    }
    let pass = |x: &Slice<T>, parts: Parts, earlier: Option<&Slice<T>>, totals_only: bool| {
        x.result(if totals_only { parts.in_all() } else { x.len() }, |out| {
            scan_parts(x, parts, earlier, add, totals_only, out)
                .launch(x.device(), parts.in_all() * parts.team)
        })
    };
    let parts = Parts::of(axis);
    if parts.count == 1 {
        return pass(x, parts, None, false);
    }
    let whole = Parts { axis: parts.totals(), team: 1, len: parts.count, count: 1 };
    let earlier = pass(&pass(x, parts, None, true)?, whole, None, false)?;
    pass(x, parts, Some(&earlier), false)
}

/// How each segment of an axis is cut.
#[derive(Clone, Copy, DeviceType)]
struct Parts {
    axis: Axis,
    /// The threads that scan a part: one, or a warp.
    team: usize,
    len: usize,
    count: usize,
}

impl Parts {
    fn of(axis: Axis) -> Self {
        let team =
            if axis.inner == 1 && axis.len >= MIN_WARP_LEN { warp::SIZE as usize } else { 1 };
        // The scan of the totals is serial, so it should be no longer than a part.
        let wanted = (BUSY_THREADS / team / (axis.outer * axis.inner)).clamp(1, axis.len.isqrt());
        let len = axis.len.div_ceil(wanted).max(MIN_PART_LEN).next_multiple_of(team * BATCH);
        Self { axis, team, len, count: axis.len.div_ceil(len) }
    }
}

#[device]
impl Parts {
    /// The array of the parts' totals.
    fn totals(self) -> Axis {
        Axis { len: self.count, ..self.axis }
    }

    fn in_all(self) -> usize {
        self.axis.outer * self.count * self.axis.inner
    }
}

/// Each team scans a part, on from the scanned total of those `earlier`.
#[kernel(threads = THREADS)]
fn scan_parts<T: Num>(
    x: &[T],
    parts: Parts,
    earlier: Option<&[T]>,
    add: impl Fn(T, T) -> T,
    totals_only: bool,
    out: &mut [T],
) {
    let Parts { axis, team, .. } = parts;
    let number = thread::global_id() >> team.trailing_zeros();
    if number >= parts.in_all() {
        return;
    }
    let (segment, part) = parts.totals().locate(number);
    let (start, len) =
        (axis.place(segment, part * parts.len), parts.len.min(axis.len - part * parts.len));
    // Adding it changes nothing, not even -0.
    let zero = T::cast_from(-0.0f32);
    let prefix = earlier.filter(|_| part > 0).map_or(zero, |earlier| earlier[number - axis.inner]);

    let (member, mut total) = (thread::global_id() & (team - 1), zero);
    for step in (0..len).step_by(team * BATCH) {
        let first = step + member * BATCH;
        let place = |i: usize| start + (first + i) * axis.inner;
        let is_wide = axis.inner == 1 && first + BATCH <= len;
        let mut sums: [T; BATCH] = if is_wide {
            mem::load(x, place(0))
        } else {
            std::array::from_fn(|i| if first + i < len { x[place(i)] } else { zero })
        };
        total = if team == 1 {
            scan_on(total, &mut sums, &add)
        } else {
            scan_warp(total, &mut sums, &add)
        };
        if totals_only {
            continue;
        }
        let sums = sums.map(|sum| add(prefix, sum));
        if is_wide {
            mem::store(out, place(0), sums);
            continue;
        }
        #[unroll]
        for i in 0..BATCH {
            if first + i < len {
                out[place(i)] = sums[i];
            }
        }
    }
    if totals_only && member == 0 {
        out[number] = total;
    }
}

/// Scans a thread's batch serially from `total` on, and gives the last sum.
#[device]
fn scan_on<T: Num>(mut total: T, batch: &mut [T; BATCH], add: &impl Fn(T, T) -> T) -> T {
    #[unroll]
    for element in batch {
        total = add(total, *element);
        *element = total;
    }
    total
}

/// The same for the batches of a warp.
#[device]
fn scan_warp<T: Num>(total: T, batch: &mut [T; BATCH], add: &impl Fn(T, T) -> T) -> T {
    scan_on(T::cast_from(-0.0f32), batch, add);
    #[unroll]
    for bit in 0..warp::SIZE.ilog2() {
        let lower_half =
            warp::shuffle(batch[BATCH - 1], (warp::lane() >> bit << bit).wrapping_sub(1));
        if warp::lane() >> bit & 1 == 1 {
            *batch = batch.map(|sum| add(lower_half, sum));
        }
    }
    *batch = batch.map(|sum| add(total, sum));
    warp::shuffle(batch[BATCH - 1], warp::SIZE - 1)
}
