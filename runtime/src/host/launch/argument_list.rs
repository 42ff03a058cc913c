//! Collects a launch's arguments in the form that both back ends take.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use crate::backend::Parameters;
use crate::code::{Carrier, Function, FusionPlan, Passing};
use crate::host::device::queue::Access;
use crate::host::launch::shaped::Misfit;
use crate::host::launch::table::Table;
use crate::host::memory::Region;
use crate::host::{Arguments, Device, HostArguments, Launch, Slice, bytes_of};

/// The arguments of a launch, which `#[kernel]` gives in the order of the parameters.
#[derive(Default)]
pub struct ArgumentList<'l> {
    pub(in crate::host) parameters: Parameters,
    pub(in crate::host) slices: SmallVec<[SliceArgument<'l>; 8]>,
    pub(in crate::host) tables: Vec<Table>,
    count: u32,
    /// The first argument that cannot be passed, with its position.
    pub(in crate::host) misfit: Option<Box<(u32, Misfit)>>,
    /// The length of the first `&mut` slice.
    pub(in crate::host) each: Option<usize>,
    pub(in crate::host) plan: Option<&'l FusionPlan>,
}

#[derive(Clone)]
pub(in crate::host) struct SliceArgument<'l> {
    /// Of the argument that holds it, from 1.
    pub position: u32,
    pub device: &'l Device,
    pub region: &'l Region,
    pub access: Access,
}

impl<'l> ArgumentList<'l> {
    /// No arguments yet.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the argument for a parameter of the type `K`.
    #[inline]
    pub fn add<K: Arguments<'l>>(&mut self, argument: K::Host) {
        self.next_argument();
        argument.push(self);
    }

    /// Joins the arguments to their kernel, whose parameters the macro has made them match.
    #[inline]
    pub fn finish(self, kernel: &'static Function) -> Launch<'l> {
        Launch { kernel, arguments: self }
    }

    #[inline]
    pub(in crate::host) fn next_argument(&mut self) {
        self.count += 1;
    }

    #[inline]
    pub(in crate::host) fn value<T>(&mut self, value: T) {
        if size_of::<T>() > 0 {
            self.parameters.push(bytes_of(&[value]), align_of::<T>());
        }
    }

    #[inline]
    pub(in crate::host) fn slice<T>(&mut self, slice: &'l Slice<T>, access: Access) {
        self.pointer_and_len(slice.device(), slice.region(), slice.len(), access);
    }

    #[inline]
    fn pointer_and_len(&mut self, on: &'l Device, region: &'l Region, len: usize, access: Access) {
        if access == Access::Write {
            self.each.get_or_insert(len);
        }
        self.note_use(on, region, access);
        self.value(region.address);
        self.value(len);
    }

    /// The launch fills in the table's address.
    pub(in crate::host) fn table<T>(&mut self, slices: &[&'l Slice<T>]) {
        slices.iter().for_each(|slice| self.note_use(slice.device(), slice.region(), Access::Read));
        let entries = slices.iter().map(|slice| [slice.address(), slice.len() as u64]).collect();
        self.tables.push(Table { parameter: self.parameters.len(), entries });
        self.value(0u64);
        self.value(slices.len());
    }

    #[inline]
    pub(in crate::host) fn note_use(
        &mut self,
        device: &'l Device,
        region: &'l Region,
        access: Access,
    ) {
        self.slices.push(SliceArgument { position: self.count, device, region, access });
    }

    /// Makes the launch fail, for an argument that cannot be passed.
    pub(in crate::host) fn refuse(&mut self, misfit: Misfit, passing: &Passing) {
        self.misfit.get_or_insert_with(|| Box::new((self.count, misfit)));
        self.absent(passing);
    }

    /// Zeros in the place of what a `None` lacks.
    pub(in crate::host) fn absent(&mut self, passing: &Passing) {
        match passing.by {
            Carrier::Value if passing.ty.size == 0 => {}
            Carrier::Value | Carrier::InPlace => {
                let ty = passing.ty.peeled();
                self.parameters.push(&vec![MaybeUninit::new(0); ty.size], ty.align);
            }
            Carrier::Slice { .. } | Carrier::Table => (0..2).for_each(|_| self.value(0u64)),
            Carrier::Option(inner) => {
                self.value(false);
                self.absent(inner);
            }
            Carrier::Array(..) | Carrier::Fields(_) | Carrier::Shaped(_) => {
                passing.parts().into_iter().for_each(|part| self.absent(part));
            }
        }
    }
}
