//! A hash of a closure, which is the same in every process where the closure is.

use std::ffi::c_void;
use std::hash::Hash;
use std::mem::MaybeUninit;
use std::{slice, vec};

use warpsmith_macros::kernel;
use xxhash_rust::xxh3::Xxh3Default;

use super::argument_list::SliceArgument;
use crate::code::{
    Carrier, DeviceData, DeviceType, Fill, Passing, Shape, Type, UnknownLayout, Unpadded,
};
use crate::error::{Error, Result};
use crate::host::{DeviceFn, Launch, graph::recording};

/// How much of a slice is on the host at a time.
const CHUNK_BYTES: usize = 16 << 20;

/// It covers the code, the captured values and the elements of captured slices, for which it waits.
pub fn closure_digest<T: DeviceData, R: DeviceType, F: DeviceFn<fn(T, T) -> R>>(
    op: F,
) -> Result<u64> {
    digest(&call_on_pair(op, None), F::FILL)
}

/// Only a kernel can be linked, which gives the code of all that the closure calls.
#[kernel]
fn call_on_pair<T: DeviceData, R: DeviceType>(op: impl Fn(T, T) -> R, pair: Option<&[T]>) {
    if let Some(pair) = pair {
        let _ = op(pair[0], pair[1]);
    }
}

/// The closure is the launch's first argument.
fn digest(launch: &Launch<'_>, closure: Fill) -> Result<u64> {
    let mut digest = Digest {
        hasher: Xxh3Default::new(),
        parameters: launch.arguments.parameters.pointers().into_vec().into_iter(),
        slices: launch.arguments.slices.iter(),
    };
    // The path of a library's file depends on who built it.
    let lines = launch.program()?.code.lines().filter(|line| !line.starts_with("#line "));
    lines.for_each(|line| line.hash(&mut digest.hasher));
    digest.add_capture(closure).map(|()| digest.hasher.digest())
}

/// With the arguments that it has yet to take in.
struct Digest<'a> {
    hasher: Xxh3Default,
    parameters: vec::IntoIter<*mut c_void>,
    slices: slice::Iter<'a, SliceArgument<'a>>,
}

impl Digest<'_> {
    fn add_capture(&mut self, capture: Fill) -> Result<()> {
        match capture {
            Fill::Closure(captures, _) => {
                captures.iter().try_for_each(|capture| self.add_capture(capture))
            }
            Fill::Parameter(passing) => self.add_argument(passing, true),
            _ => unreachable!("a user's closure captures only arguments and closures"),
        }
    }

    /// Unless it `is_present`, it is part of a `None`: parameters of zeros, and no slices.
    fn add_argument(&mut self, passing: &Passing, is_present: bool) -> Result<()> {
        match passing.by {
            Carrier::Value if passing.ty.size == 0 => Ok(()),
            Carrier::Value => {
                // SAFETY: the parameter is a value of that type.
                let value = unsafe { slice::from_raw_parts(self.parameter(), passing.ty.size) };
                if is_present {
                    // SAFETY: as above.
                    unsafe {
                        unpadded(passing.ty)?.read(value, &mut |bytes| self.hasher.update(bytes))
                    };
                }
                Ok(())
            }
            Carrier::Slice { .. } | Carrier::Table => {
                let (_address, len) = (self.parameter(), self.parameter());
                // SAFETY: both carriers end in a length.
                let len = unsafe { len.cast::<usize>().read_unaligned() };
                len.hash(&mut self.hasher);
                match passing.by {
                    _ if !is_present => Ok(()),
                    Carrier::Table => {
                        (0..len).try_for_each(|_| self.add_slice(element(element(passing.ty))))
                    }
                    _ => self.add_slice(element(passing.ty)),
                }
            }
            Carrier::Option(inner) => {
                // SAFETY: it starts with a `bool`.
                let is_some = unsafe { self.parameter().cast::<bool>().read() };
                is_some.hash(&mut self.hasher);
                self.add_argument(inner, is_some)
            }
            Carrier::Array(..) | Carrier::Fields(_) => {
                passing.parts().into_iter().try_for_each(|part| self.add_argument(part, is_present))
            }
            Carrier::InPlace | Carrier::Shaped(_) => {
                unreachable!("views and tensor maps are not `Copy`")
            }
        }
    }

    fn add_slice(&mut self, element: &Type) -> Result<()> {
        let SliceArgument { device, region, .. } = self.slices.next().expect("each was pushed");
        recording::refuse(device, "download")?;
        region.bytes.hash(&mut self.hasher);
        let (layout, size) = (unpadded(element)?, element.size.max(1));
        let chunk_bytes = (CHUNK_BYTES / size).max(1) * size;
        let mut room = Box::new_uninit_slice(chunk_bytes.min(region.bytes));
        for start in (0..region.bytes).step_by(chunk_bytes) {
            let chunk = &mut room[..chunk_bytes.min(region.bytes - start)];
            // SAFETY: the chunk is no longer than the rest of the slice, which is live.
            unsafe { device.download_region((region, start), chunk)? };
            // SAFETY: they are whole elements, which have been written.
            unsafe { layout.read(chunk, &mut |bytes| self.hasher.update(bytes)) };
        }
        Ok(())
    }

    fn parameter(&mut self) -> *const MaybeUninit<u8> {
        self.parameters.next().expect("each was pushed").cast()
    }
}

fn element(slice: &Type) -> &'static Type {
    let Shape::Slice(element) = slice.shape else { unreachable!("its carrier is that of a slice") };
    element()
}

fn unpadded(ty: &Type) -> Result<Unpadded> {
    Unpadded::of(ty).map_err(|UnknownLayout| {
        Error::group("this version of rustc lays out a captured `Option` in an unknown way")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    #[derive(Clone, Copy, DeviceType)]
    #[repr(u8)]
    enum Step {
        Stay,
        Jump(u8, u32),
    }

    #[derive(Clone, Copy, DeviceType)]
    struct Row {
        small: u8,
        pairs: [(u8, u16); 2],
        nothing: [[(u8, u16); 0]; 2],
        step: Step,
        tagged: Option<u64>,
        niche: Option<(bool, u32)>,
    }

    const ROW: Row = Row {
        small: 1,
        pairs: [(2, 3); 2],
        nothing: [[]; 2],
        step: Step::Stay,
        tagged: None,
        niche: None,
    };

    /// Writes the bytes that matter of `ROW` over any others.
    #[kernel]
    fn reset(row: &mut [Row]) {
        let row = &mut row[0];
        (row.small, row.pairs[0].0, row.pairs[1].0) = (1, 2, 2);
        (row.pairs[0].1, row.pairs[1].1) = (3, 3);
        (row.step, row.tagged, row.niche) = (Step::Stay, None, None);
    }

    fn of_value<T: DeviceData>(value: T) -> u64 {
        closure_digest(device_fn!(move |_: u8, _: u8| -> T { value })).unwrap()
    }

    fn of_slice<T: DeviceData>(slice: &Slice<T>) -> u64 {
        closure_digest(device_fn!(move |_: u8, _: u8| -> T { slice[0] })).unwrap()
    }

    #[track_caller]
    fn assert_distinct(digests: &[u64]) {
        let distinct = std::collections::HashSet::<_>::from_iter(digests);
        assert_eq!(distinct.len(), digests.len(), "{digests:?}");
    }

    #[test]
    fn every_field_counts() -> Result<()> {
        let rows = [
            ROW,
            Row { small: 0, ..ROW },
            Row { pairs: [(2, 3), (2, 0x103)], ..ROW },
            Row { step: Step::Jump(0, 0), ..ROW },
            Row { step: Step::Jump(0, 1 << 24), ..ROW },
            Row { tagged: Some(0), ..ROW },
            Row { tagged: Some(1 << 63), ..ROW },
            Row { niche: Some((false, 0)), ..ROW },
            Row { niche: Some((false, 1)), ..ROW },
        ];
        assert_distinct(&rows.map(of_value));
        let dev = Device::auto()?;
        assert_distinct(&rows.map(|row| of_slice(&dev.upload(&[ROW, row]).unwrap())));
        Ok(())
    }

    #[test]
    fn padding_and_addresses_do_not() -> Result<()> {
        let dev = Device::auto()?;
        let clean = dev.upload(&[ROW])?;
        for byte in [0u8, 0xff] {
            let mut dirty = dev.upload(&[ROW])?;
            let bytes = [MaybeUninit::new(byte); size_of::<Row>()];
            // SAFETY: they are as long as the buffer, and the kernel makes them a row.
            unsafe { dev.upload_region(dirty.region(), &bytes) }?;
            reset(&mut dirty).launch(&dev, 1)?;
            assert_eq!(of_slice(&dirty), of_slice(&clean));
            assert_eq!(of_value(dirty.to_vec()?[0]), of_value(ROW));
        }
        Ok(())
    }

    #[test]
    fn all_of_a_long_slice_counts() -> Result<()> {
        let mut long = Device::auto()?.zeros::<[u8; 3]>(CHUNK_BYTES / 3 + 2)?;
        let mut digests = vec![of_slice(&long), of_slice(&long.slice(1..))];
        for at in [0, CHUNK_BYTES / 3, long.len() - 1] {
            long.slice_mut(at..=at).copy_from_host(&[[0, 0, 1]])?;
            digests.push(of_slice(&long));
        }
        assert_distinct(&digests);
        Ok(())
    }

    #[test]
    fn so_do_slices_in_other_arguments() -> Result<()> {
        let dev = Device::auto()?;
        let (a, b) = (&*dev.upload(&[1u32])?, &*dev.upload(&[2u32])?);
        let digest = |maybe: Option<&Slice<u32>>, table: &[&Slice<u32>], pair: [&Slice<u32>; 2]| {
            let sum = device_fn!(move |_: u8, _: u8| -> usize {
                usize::from(maybe.is_some()) + table.len() + pair[0].len()
            });
            closure_digest(sum).unwrap()
        };
        assert_distinct(&[
            digest(None, &[a, a], [a, a]),
            digest(None, &[a, a], [a, b]),
            digest(None, &[a, b], [a, a]),
            digest(None, &[a], [a, a]),
            digest(Some(a), &[a, a], [a, a]),
            digest(Some(b), &[a, a], [a, a]),
        ]);
        assert_eq!(digest(Some(a), &[a], [a, b]), digest(Some(a), &[&a.to_buffer()?], [a, b]));
        Ok(())
    }

    #[test]
    fn so_does_the_code_wherever_it_comes_from() {
        fn around(inner: impl DeviceFn<fn() -> u32>) -> u64 {
            closure_digest(device_fn!(move |_: u8, _: u8| -> u32 { inner() })).unwrap()
        }
        fn constant<const N: u32>() -> u64 {
            around(device_fn!(|| -> u32 { N }))
        }
        fn unused(_: impl Sized) -> u64 {
            around(device_fn!(|| -> u32 { 0 }))
        }
        macro_rules! literal {
            ($value:literal) => {
                around(device_fn!(|| -> u32 { $value }))
            };
        }
        assert_eq!(unused(0u8), unused("other"));
        let captured = |value: u32| around(device_fn!(move || -> u32 { value }));
        assert_distinct(&[
            literal!(3),
            literal!(4),
            constant::<1>(),
            constant::<2>(),
            captured(1),
            captured(2),
        ]);
    }

    #[test]
    fn every_kernel_here_runs() -> Result<()> {
        let dev = Device::auto()?;
        let divide = device_fn!(|a: u8, b: u8| -> u8 { a / b });
        call_on_pair(divide, Some(&dev.upload(&[1, 0])?)).launch(&dev, 1)?;
        assert!(matches!(dev.sync(), Err(Error::Panic { .. })));
        Ok(())
    }
}
