//! Borrows candle's tensors, under candle's own locks.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::sync::Arc;

use candle_core::backend::BackendStorage;
use candle_core::{
    CpuStorage, CudaDevice, CudaStorage, DType, DeviceLocation, InplaceOp1, Layout, Storage,
};
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop};
use half::{bf16, f16};

use crate::array::layout::reach;
use crate::{Device, Error, Result, Tensor};

impl Device {
    /// A device whose work goes in order with that of one of candle's. Keep it, since each loads its kernels anew.
    ///
    /// `candle_core::Device::new_cuda` uses a stream for each thread. This then takes the default stream, which
    /// waits for all of those and holds them back.
    ///
    /// # Errors
    ///
    /// Those of [`from_cudarc`](Self::from_cudarc), and if the device is neither the CPU nor a CUDA GPU.
    pub fn from_candle(device: &candle_core::Device) -> Result<Self> {
        match device {
            candle_core::Device::Cpu => Self::cpu(),
            candle_core::Device::Cuda(gpu) => Self::from_cudarc(own_stream(gpu.cuda_stream())),
            candle_core::Device::Metal(_) => {
                Err(Error::foreign("candle's Metal device is no CUDA GPU"))
            }
        }
    }

    /// Lends candle's tensors to `work` without a copy: some to read, and some to change in place. candle's
    /// gradients know nothing of what it does.
    ///
    /// The tensors are locked meanwhile, as in one of candle's own in-place operations. So `work` must not call candle
    /// on them.
    ///
    /// # Errors
    ///
    /// Those of `work`; if a tensor is on another device or of no [`Element`](crate::Element) type; if one that is
    /// written shares its storage with any other; and within another such call.
    pub fn with_candle<const READ: usize, const WRITTEN: usize, R>(
        &self,
        read: [&candle_core::Tensor; READ],
        written: [&candle_core::Tensor; WRITTEN],
        work: impl for<'t> FnOnce([Tensor<'t>; READ], [Tensor<'t>; WRITTEN]) -> Result<R>,
    ) -> Result<R> {
        let _not_nested = Lending::start()?;
        let loans = self.loans(&read, &written)?;
        let (mut work, mut result) = (Some(work), None);
        let lend = &mut |places: &[(usize, Place)]| {
            let tensor = |number: usize| {
                let loan =
                    loans.iter().find(|loan| loan.number == number).expect("each has a loan");
                let place = places.iter().find(|(storage, _)| *storage == loan.storage);
                self.candle_tensor(loan, place.expect("each storage is locked").1)
            };
            let mut all = (0..READ + WRITTEN).map(tensor).collect::<Result<Vec<_>>>()?.into_iter();
            let mut next = |_| all.next().expect("there are that many");
            let (read, written) = (std::array::from_fn(&mut next), std::array::from_fn(&mut next));
            result = work.take().map(|work| work(read, written)).transpose()?;
            Ok(())
        };
        self.lock(&loans, &[], lend).map(|()| result.expect("the work has been done"))
    }

    /// In the order of their storage, so that threads which lock the same tensors cannot wait for each other.
    fn loans<'t>(
        &self,
        read: &[&'t candle_core::Tensor],
        written: &[&'t candle_core::Tensor],
    ) -> Result<Vec<Loan<'t>>> {
        let mut loans = Vec::new();
        for (number, &tensor) in read.iter().chain(written).enumerate() {
            self.expect_to_share(tensor.device())?;
            let storage = std::ptr::from_ref::<Storage>(&tensor.storage_and_layout().0).addr();
            loans.push(Loan { tensor, number, storage, is_written: number >= read.len() });
        }
        loans.sort_by_key(|loan| loan.storage);
        if loans.array_windows().any(|[a, b]| a.storage == b.storage && b.is_written) {
            return Err(Error::foreign(
                "a tensor that is written shares its storage with another that is lent",
            ));
        }
        Ok(loans)
    }

    fn expect_to_share(&self, theirs: &candle_core::Device) -> Result<()> {
        let is_shared = match theirs {
            candle_core::Device::Cuda(gpu) => {
                self.cudarc_stream() == Some(&own_stream(gpu.cuda_stream()))
            }
            other => other.is_cpu() && !self.is_gpu(),
        };
        let place = match theirs.location() {
            _ if is_shared => return Ok(()),
            DeviceLocation::Cpu => "the CPU".into(),
            DeviceLocation::Cuda { gpu_id } if self.ordinal() == Some(gpu_id) => {
                format!("another stream of GPU {gpu_id}")
            }
            DeviceLocation::Cuda { gpu_id } | DeviceLocation::Metal { gpu_id } => {
                format!("GPU {gpu_id}")
            }
        };
        Err(Error::foreign(format!(
            "the tensor is on {place}, but the device is the {self}; use `Device::from_candle` of the tensor's"
        )))
    }

    /// Locks each storage of `loans`, and calls `lend` with their places and those that are `held` already.
    fn lock(&self, loans: &[Loan], held: &[(usize, Place)], lend: Lend) -> Result<()> {
        let Some(loan) = loans.first() else { return lend(held) };
        let rest = &loans[loans.partition_point(|other| other.storage == loan.storage)..];
        let mut go_on = |place| self.lock(rest, &[held, &[(loan.storage, place)]].concat(), lend);
        if loan.is_written {
            let writer =
                Writer { device: self, go_on: RefCell::new(&mut go_on), result: Cell::new(Ok(())) };
            loan.tensor.inplace_op1(&writer).map_err(|error| Error::foreign(error.to_string()))?;
            return writer.result.into_inner();
        }
        match &*loan.tensor.storage_and_layout().0 {
            Storage::Cpu(storage) => go_on(on_cpu(storage)?),
            Storage::Cuda(storage) => {
                on_gpu(storage, stream_of(self)).and_then(|(place, _on_drop)| go_on(place))
            }
            Storage::Metal(_) => unreachable!("no device shares its memory"),
        }
    }

    fn candle_tensor<'t>(&self, loan: &Loan, Place { address, len }: Place) -> Result<Tensor<'t>> {
        let (layout, dtype) = (loan.tensor.layout(), loan.tensor.dtype());
        let (shape, start) = (layout.dims().to_vec(), layout.start_offset());
        let strides = Vec::from_iter(layout.stride().iter().map(|&stride| stride as isize));
        // Safe code can give a tensor any shape.
        let reach = reach(&shape, &strides)?;
        if !reach.is_empty() && start.saturating_add(reach.len()) > len {
            return Err(Error::foreign(format!(
                "a tensor of shape {shape:?} reaches beyond its {len} elements"
            )));
        }
        Ok(Tensor {
            device: self.clone(),
            address: address.wrapping_add(start.wrapping_mul(dtype.size_in_bytes()) as u64),
            element_type: dtype.as_str(),
            shape,
            strides,
            is_read_only: !loan.is_written,
            _owner: None,
            _borrow: PhantomData,
        })
    }
}

impl From<Error> for candle_core::Error {
    fn from(error: Error) -> Self {
        Self::wrap(error)
    }
}

fn own_stream(candles: Arc<CudaStream>) -> Arc<CudaStream> {
    let context = candles.context();
    if candles == context.per_thread_stream() { context.default_stream() } else { candles }
}

fn stream_of(gpu: &Device) -> &CudaStream {
    gpu.cudarc_stream().expect("it shares a GPU with candle")
}

struct Loan<'t> {
    tensor: &'t candle_core::Tensor,
    /// Its position among the arguments.
    number: usize,
    /// The address of what its lock guards.
    storage: usize,
    is_written: bool,
}

/// Where the elements of a storage are.
#[derive(Clone, Copy)]
struct Place {
    address: u64,
    len: usize,
}

type Lend<'f> = &'f mut dyn FnMut(&[(usize, Place)]) -> Result<()>;

/// A second call on this thread might wait for a lock that the first holds.
struct Lending;

thread_local!(static IS_LENDING: Cell<bool> = const { Cell::new(false) });

impl Lending {
    fn start() -> Result<Self> {
        if IS_LENDING.replace(true) {
            return Err(Error::foreign(
                "`with_candle` cannot be nested; give all the tensors to one call",
            ));
        }
        Ok(Self)
    }
}

impl Drop for Lending {
    fn drop(&mut self) {
        IS_LENDING.set(false);
    }
}

/// candle gives write access only to its in-place operations.
struct Writer<'f> {
    device: &'f Device,
    go_on: RefCell<&'f mut dyn FnMut(Place) -> Result<()>>,
    result: Cell<Result<()>>,
}

impl InplaceOp1 for Writer<'_> {
    fn name(&self) -> &'static str {
        "warpsmith"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> candle_core::Result<()> {
        self.result.set(on_cpu_mut(storage).and_then(&mut **self.go_on.borrow_mut()));
        Ok(())
    }

    fn cuda_fwd(&self, storage: &mut CudaStorage, _: &Layout) -> candle_core::Result<()> {
        self.result.set(
            on_gpu_mut(storage, stream_of(self.device))
                .and_then(|(place, _on_drop)| self.go_on.borrow_mut()(place)),
        );
        Ok(())
    }
}

macro_rules! places {
    ($($variant:ident $ty:ty),*) => {
        fn on_cpu(storage: &CpuStorage) -> Result<Place> {
            match storage {
                $(CpuStorage::$variant(all) => Ok(Place { address: all.as_ptr() as u64, len: all.len() }),)*
                other => Err(no_element(other.dtype())),
            }
        }

        fn on_cpu_mut(storage: &mut CpuStorage) -> Result<Place> {
            match storage {
                $(CpuStorage::$variant(all) => Ok(Place { address: all.as_mut_ptr() as u64, len: all.len() }),)*
                other => Err(no_element(other.dtype())),
            }
        }

        /// Dropping the second result tells cudarc of the work that has been queued since.
        fn on_gpu<'s>(storage: &'s CudaStorage, stream: &'s CudaStream) -> Result<(Place, SyncOnDrop<'s>)> {
            match storage.dtype() {
                $(DType::$variant if let Ok(all) = storage.as_cuda_slice::<$ty>() => {
                    let (address, on_drop) = all.device_ptr(stream);
                    Ok((Place { address, len: all.len() }, on_drop))
                })*
                other => Err(no_element(other)),
            }
        }

        fn on_gpu_mut<'s>(storage: &'s mut CudaStorage, stream: &'s CudaStream) -> Result<(Place, SyncOnDrop<'s>)> {
            match storage.dtype() {
                $(dtype @ DType::$variant => {
                    let all = storage.as_cuda_slice_mut::<$ty>().map_err(|_| no_element(dtype))?;
                    let (len, (address, on_drop)) = (all.len(), all.device_ptr_mut(stream));
                    Ok((Place { address, len }, on_drop))
                })*
                other => Err(no_element(other)),
            }
        }
    };
}
places!(U8 u8, U32 u32, I16 i16, I32 i32, I64 i64, F16 f16, BF16 bf16, F32 f32, F64 f64);

fn no_element(dtype: DType) -> Error {
    Error::foreign(format!(
        "a tensor of {} cannot be lent; only one of an integer, f16, bf16, f32 or f64 can",
        dtype.as_str()
    ))
}

/// candle has these methods only with its feature `cuda`, which needs `nvcc` and so is the program's to turn on.
/// Its own then hide these. Otherwise it opens no GPU.
#[allow(dead_code, reason = "they are hidden")]
trait WithoutCuda {
    fn cuda_stream(&self) -> Arc<CudaStream> {
        unreachable!("candle has no GPU")
    }

    fn as_cuda_slice<T>(&self) -> Result<&CudaSlice<T>> {
        unreachable!("candle has no GPU")
    }

    fn as_cuda_slice_mut<T>(&mut self) -> Result<&mut CudaSlice<T>> {
        unreachable!("candle has no GPU")
    }
}

impl WithoutCuda for CudaDevice {}
impl WithoutCuda for CudaStorage {}
