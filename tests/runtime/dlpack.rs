//! DLPack's tensors in both directions. `examples/pytorch` has the tests with real libraries.

use std::sync::Arc;

use warpsmith::dlpark::ffi::{DLDataType, DLDevice, DLDeviceType, DLTensor};
use warpsmith::dlpark::metadata::Dynamic;
use warpsmith::dlpark::{legacy, versioned};
use warpsmith::prelude::*;
use warpsmith::{Export, Result, Tensor};

use crate::support::{assert_error, delay, device, increment, poke};

/// A tensor of the owner's memory, as another library would make it.
fn tensor_of(
    owner: &Arc<Buffer<u32>>,
    (start, shape, strides): (u64, &[i64], &[i64]),
    change: impl FnOnce(&mut DLTensor),
) -> versioned::Dlpack {
    let mut tensor = Dynamic::new(shape, strides).initialize(Arc::clone(owner)).unwrap();
    tensor.set_data(owner.address() as _).set_byte_offset(4 * start);
    change(
        tensor.set_device(owner.device().dlpack_device()).set_dtype(DLDataType::U32).tensor_mut(),
    );
    // SAFETY: a test that describes the memory wrongly expects to be refused.
    unsafe { tensor.finish() }
}

fn import(dev: &Device, tensor: versioned::Dlpack) -> Result<Tensor<'static>> {
    // SAFETY: the owners are of this device, and are left alone meanwhile.
    unsafe { dev.import_dlpack(tensor, dev.raw_stream()) }
}

fn counting(dev: &Device) -> Result<Arc<Buffer<u32>>> {
    Ok(Arc::new(dev.upload(&Vec::from_iter(0..12))?))
}

#[test]
fn any_strides_are_read_and_written_in_place() -> Result<()> {
    let dev = &device();
    let owner = counting(dev)?;
    let mut backwards = import(dev, tensor_of(&owner, (3, &[2, 3], &[-2, 4]), |_| ()))?;
    assert_eq!(backwards.strided::<u32>()?.view().eval()?.to_vec()?, [3, 7, 11, 1, 5, 9]);
    backwards.strided_mut::<u32>()?.view_mut().update(|x| x * 10)?;
    let mut rows = import(dev, tensor_of(&owner, (4, &[2, 1, 4], &[4, 77, 1]), |_| ()))?;
    rows.array_mut::<u32>()?.sort()?;
    assert_eq!(owner.to_vec()?, [0, 10, 2, 30, 4, 6, 50, 70, 8, 10, 90, 110]);
    Ok(())
}

#[test]
fn a_negative_stride_as_cupy_gives_it() -> Result<()> {
    let (dev, stride) = (&device(), (-12i64 as u64 / 4) as i64);
    let backwards = import(dev, tensor_of(&counting(dev)?, (10, &[4], &[stride]), |_| ()))?;
    assert_eq!(backwards.strided::<u32>()?.view().eval()?.to_vec()?, [10, 7, 4, 1]);
    Ok(())
}

#[test]
fn a_scalar_and_an_empty_tensor_with_no_address() -> Result<()> {
    let dev = &device();
    let owner = counting(dev)?;
    assert_eq!(import(dev, tensor_of(&owner, (5, &[], &[]), |_| ()))?.array::<u32>()?.item()?, 5);
    let nowhere = |tensor: &mut DLTensor| tensor.data = std::ptr::null_mut();
    let mut empty = import(dev, tensor_of(&owner, (0, &[3, 0], &[0, 0]), nowhere))?;
    assert_eq!(empty.strided::<u32>()?.view().eval()?.shape(), [3, 0]);
    empty.array_mut::<u32>()?.sort()
}

#[test]
fn a_wrong_type_device_alignment_or_layout_is_named() -> Result<()> {
    let dev = &device();
    let owner = counting(dev)?;
    let changed =
        |change: fn(&mut DLTensor)| import(dev, tensor_of(&owner, (0, &[2], &[1]), change));
    assert_error(changed(|_| ())?.array::<i32>(), &["of i32", "of u32"]);
    assert_error(changed(|tensor| tensor.dtype = DLDataType::C64), &["complex64"]);
    assert_error(changed(|tensor| tensor.dtype.lanes = 4), &["4 x 32 bits"]);
    assert_error(changed(|tensor| tensor.device = DLDevice::cuda(7)), &["on GPU 7"]);
    assert_error(changed(|tensor| tensor.device.device_type = DLDeviceType::ROCM), &["type 10"]);
    assert_error(changed(|tensor| tensor.ndim = -1), &["malformed"]);
    assert_error(changed(|tensor| tensor.byte_offset = 2)?.array::<u32>(), &["aligned to 4"]);

    let laid_out = |strides| import(dev, tensor_of(&owner, (0, &[2, 3], strides), |_| ()));
    assert_error(laid_out(&[1, 2])?.array::<u32>(), &["[2, 3]", "[1, 2]", "not contiguous"]);
    assert_error(laid_out(&[0, 1])?.strided_mut::<u32>(), &["[0, 1]", "may repeat"]);
    assert_error(laid_out(&[1, i64::MAX])?.strided::<u32>(), &["address space"]);
    assert_eq!(Arc::strong_count(&owner), 1);
    Ok(())
}

#[test]
fn an_export_shares_its_elements_and_lives_as_long_as_its_tensors() -> Result<()> {
    let dev = &device();
    let array = dev.upload(&[3usize, 1, 2])?.reshape(&[3])?;
    let (address, export) = (array.address(), Export::from(array));
    let old: legacy::Dlpack = export.tensor()?;
    // SAFETY: the other tensor is used only afterwards.
    unsafe { dev.import_dlpack(old, None) }?.array_mut::<u64>()?.sort()?;

    let export = export.read_only();
    assert_error(export.tensor().map(|old: legacy::Dlpack| drop(old)), &["legacy", "read-only"]);
    let mut tensor = import(dev, export.tensor()?)?;
    drop(export);
    assert_error(tensor.array_mut::<u64>(), &["read-only"]);
    assert_eq!(tensor.array::<u64>()?.address(), address);
    assert_eq!((tensor.array::<u64>()?.to_vec()?, dev.memory_in_use()), (vec![1, 2, 3], 24));
    drop(tensor);
    assert_eq!(dev.memory_in_use(), 0);
    Ok(())
}

#[test]
fn what_failed_work_should_have_written_is_not_exported() -> Result<()> {
    let dev = &device();
    let mut x = dev.zeros::<u32>(2)?.reshape(&[2])?;
    poke(&mut x, 2).launch(dev, 1)?;
    let export = Export::from(x.argsort()?);
    assert_error(export.tensor().map(|tensor: versioned::Dlpack| drop(tensor)), &["index is 2"]);
    assert_error(export.tensor().map(|tensor: versioned::Dlpack| drop(tensor)), &["never written"]);
    Ok(())
}

/// Each device is slow to start, so a stream that failed to wait would see the count too soon.
#[test]
#[ignore = "needs a GPU"]
fn streams_take_turns_without_the_host() -> Result<()> {
    let (producer, consumer) = (&Device::cuda(0)?, &Device::cuda(0)?);
    let add_one = |dev: &Device, x: &mut Slice<u32>| {
        (0..20).try_for_each(|_| delay(dev))?;
        increment(x).launch(dev, 1)
    };
    for dev in [producer, consumer] {
        add_one(dev, &mut dev.zeros(1)?)?;
    }

    for stream in [producer.raw_stream(), None] {
        let mut count = producer.zeros(1)?;
        add_one(producer, &mut count)?;
        let owner = Arc::new(count);
        // SAFETY: the streams are live, and the owner is left alone meanwhile.
        let mut tensor = unsafe {
            if stream.is_none() {
                producer.hold_back_raw_stream(consumer.raw_stream().unwrap())?;
            }
            consumer.import_dlpack(tensor_of(&owner, (0, &[1], &[1]), |_| ()), stream)?
        };
        let seen = tensor.array::<u32>()?.to_buffer()?;
        add_one(consumer, &mut tensor.array_mut()?)?;
        drop(tensor);
        assert_eq!((owner.to_vec()?, seen.to_vec()?), (vec![2], vec![1]));
    }

    let mut count = producer.zeros(1)?.reshape(&[1])?;
    add_one(producer, &mut count)?;
    // SAFETY: the stream is live.
    let tensor = import(consumer, unsafe {
        Export::from(count).tensor_for(consumer.raw_stream().unwrap())
    }?)?;
    (0..20).try_for_each(|_| delay(consumer))?;
    let seen = tensor.array::<u32>()?.to_buffer()?;
    drop(tensor);
    let _reuser = producer.upload(&[9u32])?;
    assert_eq!(seen.to_vec()?, [1]);
    Ok(())
}
