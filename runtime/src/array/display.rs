//! Printing an array as NumPy does.

use std::fmt::{self, Display, Write};

use crate::prelude::*;
use crate::{Result, Storage};

/// An array with more elements shows only the ends of its long axes.
const WHOLE_UP_TO: usize = 1000;
/// The indices that are shown at each end.
const EDGE: usize = 3;

/// Waits for the device, and prints nested rows with the elements aligned. A precision applies to each
/// element. If the download fails, its error is printed.
impl<T: DeviceData + Display, S: Storage<T>> Display for Array<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return write!(f, "[] of shape {:?}", self.shape);
        }
        let is_cut = |&extent: &usize| self.len() > WHOLE_UP_TO && extent > 2 * EDGE;
        let cuts: Vec<bool> = self.shape.iter().map(is_cut).collect();
        let elements = match self.shown(&cuts) {
            Ok(elements) => elements,
            Err(error) => return write!(f, "<{error}>"),
        };
        let text = |element: &T| match f.precision() {
            Some(precision) => format!("{element:.precision$}"),
            None => element.to_string(),
        };
        let texts: Vec<String> = elements.iter().map(text).collect();
        write_nested(f, &texts, &shown_shape(&self.shape, &cuts), &cuts)
    }
}

impl<T: DeviceData, S: Storage<T>> Array<T, S> {
    fn shown(&self, cuts: &[bool]) -> Result<Vec<T>> {
        if !cuts.contains(&true) {
            return self.to_vec();
        }
        let mut offsets = vec![0];
        for (&extent, &is_cut) in self.shape.iter().zip(cuts) {
            let skipped = if is_cut { EDGE..extent - EDGE } else { 0..0 };
            let indices = (0..skipped.start).chain(skipped.end..extent);
            offsets = offsets
                .iter()
                .flat_map(|offset| indices.clone().map(move |i| offset * extent + i))
                .collect();
        }
        let (all, offsets) = (&*self.elements, self.device().upload(&offsets)?);
        let element = device_fn!(move |i: usize| -> T { all[offsets[i]] });
        Array::from_fn(self.device(), &[offsets.len()], element)?.to_vec()
    }
}

fn shown_shape(shape: &[usize], cuts: &[bool]) -> Vec<usize> {
    shape
        .iter()
        .zip(cuts)
        .map(|(&extent, &is_cut)| if is_cut { 2 * EDGE } else { extent })
        .collect()
}

fn write_nested(
    f: &mut fmt::Formatter<'_>,
    texts: &[String],
    shape: &[usize],
    cuts: &[bool],
) -> fmt::Result {
    let (rank, width) =
        (shape.len(), texts.iter().map(|text| text.chars().count()).max().unwrap_or(0));
    let mut index = vec![0; rank];
    f.write_str(&"[".repeat(rank))?;
    for text in texts {
        write!(f, "{text:>width$}")?;
        // The axis that moves on to the next element; those after it start again.
        let Some(axis) = (0..rank).rfind(|&axis| index[axis] + 1 < shape[axis]) else { break };
        index[axis] += 1;
        index[axis + 1..].fill(0);
        let closed = rank - 1 - axis;
        let gap =
            if closed == 0 { " ".to_owned() } else { "\n".repeat(closed) + &" ".repeat(axis + 1) };
        write!(f, "{},{gap}", "]".repeat(closed))?;
        if cuts[axis] && index[axis] == EDGE {
            write!(f, "...,{gap}")?;
        }
        f.write_str(&"[".repeat(closed))?;
    }
    (0..rank).try_for_each(|_| f.write_char(']'))
}
