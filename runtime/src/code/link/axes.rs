//! Indexing by axes, as in `x[[i, j]]`.

use super::{HOIST, Linker};
use crate::code::flat::Reader;
use crate::code::program::{Header, Message};

const AXES: &Header =
    &Header { name: "axes.h", text: include_str!("../prelude/axes.h"), needs: &[HOIST] };

/// The message of an index that is out of bounds, on the host and in a kernel.
pub fn beyond_axis(axis: usize, extent: usize, index: usize) -> String {
    format!("index out of bounds: the extent of axis {axis} is {extent} but the index is {index}")
}

impl Linker {
    /// The `operands` are what is indexed, and the index.
    pub(super) fn index_by_axes(
        &mut self,
        operands: &[String],
        is_hoisted: bool,
        site: &str,
    ) -> String {
        self.include(AXES);
        let operands = operands.join(", ");
        if is_hoisted {
            return format!("ws::axes::hoisted_at({operands}, {site})");
        }
        let message = *self.axis_message.get_or_insert_with(|| {
            self.messages.push(Message::Format(|words: &mut Reader<'_>| {
                let [axis, extent, index] = std::array::from_fn(|_| words.word() as usize);
                beyond_axis(axis, extent, index)
            }));
            self.messages.len() - 1
        });
        format!("ws::axes::at({operands}, {message}, {site})")
    }
}
