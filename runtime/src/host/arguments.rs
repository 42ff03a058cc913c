//! Collects a kernel's arguments in the form that both back ends take.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::{Device, Launch, Slice, bytes_of};
use crate::code::{DeviceData, Function};

/// The arguments of a launch, which `#[kernel]` gives in the order of the parameters.
#[derive(Default)]
pub struct Arguments<'l> {
    /// The parameters, laid out as the fields of a C struct.
    bytes: Vec<MaybeUninit<u8>>,
    offsets: Vec<usize>,
    /// The device of each slice, after its position among the arguments.
    pub(super) devices: Vec<(usize, &'l Device)>,
    count: usize,
    /// The length of the first `&mut` slice.
    pub(super) each: Option<usize>,
}

impl<'l> Arguments<'l> {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an argument that is passed by value.
    pub fn value<T: DeviceData>(&mut self, value: T) {
        self.count += 1;
        self.push(value);
    }

    /// Adds a `&[T]`.
    pub fn slice<T: DeviceData>(&mut self, slice: &'l Slice<T>) {
        self.count += 1;
        self.devices.push((self.count, slice.device()));
        self.push(slice.address());
        self.push(slice.len());
    }

    /// Adds a `&mut [T]`.
    pub fn slice_mut<T: DeviceData>(&mut self, slice: &'l mut Slice<T>) {
        self.each.get_or_insert(slice.len());
        self.slice(slice);
    }

    /// Joins the arguments to their kernel, whose parameters the macro has made them match.
    pub fn finish(self, kernel: &'static Function) -> Launch<'l> {
        Launch { kernel, arguments: self }
    }

    fn push<T>(&mut self, value: T) {
        if size_of::<T>() > 0 {
            let offset = self.bytes.len().next_multiple_of(align_of::<T>());
            self.bytes.resize(offset, MaybeUninit::uninit());
            self.bytes.extend_from_slice(bytes_of(&[value]));
            self.offsets.push(offset);
        }
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    /// A pointer to each parameter. Both back ends only read them, and need no alignment.
    pub(super) fn pointers(&self) -> Vec<*mut c_void> {
        self.offsets.iter().map(|&offset| self.bytes[offset..].as_ptr().cast_mut().cast()).collect()
    }
}
