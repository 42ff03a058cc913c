// One of CUB's algorithms behind a C interface, for the benchmark to load. It is built once for each
// that is needed, with BENCHMARK defined as, say, sort_keys<f32>.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/reverse.h>

#include <cuda_bf16.h>

#include <cstdint>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i32 = int32_t;
using i64 = int64_t;
using bf16 = __nv_bfloat16;
using f32 = float;
using f64 = double;

// cub.rs declares the same. With no scratch, a call only sets scratch_bytes.
struct Call {
  void* scratch;
  size_t scratch_bytes;
  cudaStream_t stream;
  size_t len;
  void *input, *output;
  void *second_input, *second_output;
  size_t bits, segments;
  const int* offsets;
  int* count;
};

struct alignas(16) Record { u64 key, payload; };

struct Less {
  template <class T>
  __device__ bool operator()(T a, T b) const { return a < b; }
  __device__ bool operator()(const Record& a, const Record& b) const { return a.key < b.key; }
};

struct IsOdd {
  __device__ bool operator()(u32 x) const { return x & 1; }
};

// CUB is fastest with 32-bit offsets. Only this algorithm is asked for more than they can count.
template <class T>
cudaError_t sort_keys(Call& c) {
  auto sort = [&](auto len) {
    return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, len, 0,
                                          int(c.bits), c.stream);
  };
  return c.len <= INT32_MAX ? sort(int(c.len)) : sort(c.len);
}

template <class T>
cudaError_t sort_pairs(Call& c) {
  return cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output,
                                         (const u32*)c.second_input, (u32*)c.second_output, int(c.len), 0,
                                         int(c.bits), c.stream);
}

template <class T>
cudaError_t sort_pairs_descending(Call& c) {
  return cub::DeviceRadixSort::SortPairsDescending(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output,
                                                   (const u32*)c.second_input, (u32*)c.second_output, int(c.len), 0,
                                                   int(c.bits), c.stream);
}

// In place, which is CUB's faster form.
template <class T>
cudaError_t merge_sort(Call& c) {
  return cub::DeviceMergeSort::StableSortKeys(c.scratch, c.scratch_bytes, (T*)c.input, int(c.len), Less{}, c.stream);
}

template <class T>
cudaError_t segmented_sort(Call& c) {
  return cub::DeviceSegmentedSort::SortKeys(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, int(c.len),
                                            int(c.segments), c.offsets, c.offsets + 1, c.stream);
}

template <class T>
cudaError_t segmented_radix_sort(Call& c) {
  return cub::DeviceSegmentedRadixSort::SortKeys(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output,
                                                 int(c.len), int(c.segments), c.offsets, c.offsets + 1, 0,
                                                 int(c.bits), c.stream);
}

template <class T>
cudaError_t segmented_sort_pairs_descending(Call& c) {
  return cub::DeviceSegmentedSort::StableSortPairsDescending(
      c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, (const u32*)c.second_input, (u32*)c.second_output,
      int(c.len), int(c.segments), c.offsets, c.offsets + 1, c.stream);
}

template <class T>
cudaError_t segmented_radix_sort_pairs_descending(Call& c) {
  return cub::DeviceSegmentedRadixSort::SortPairsDescending(
      c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, (const u32*)c.second_input, (u32*)c.second_output,
      int(c.len), int(c.segments), c.offsets, c.offsets + 1, 0, int(c.bits), c.stream);
}

template <class T>
cudaError_t sum(Call& c) {
  return cub::DeviceReduce::Sum(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, int(c.len), c.stream);
}

template <class T>
cudaError_t exclusive_sum(Call& c) {
  return cub::DeviceScan::ExclusiveSum(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, int(c.len),
                                       c.stream);
}

template <class T>
cudaError_t select_odd(Call& c) {
  return cub::DeviceSelect::If(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, (u32*)c.second_output,
                               int(c.len), IsOdd{}, c.stream);
}

template <class T>
cudaError_t unique(Call& c) {
  return cub::DeviceSelect::Unique(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, c.count, int(c.len),
                                   c.stream);
}

template <class T>
cudaError_t run_lengths(Call& c) {
  return cub::DeviceRunLengthEncode::Encode(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output,
                                            (size_t*)c.second_output, c.count, int(c.len), c.stream);
}

template <class T>
cudaError_t sum_by_key(Call& c) {
  return cub::DeviceReduce::ReduceByKey(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output,
                                        (const u32*)c.second_input, (u32*)c.second_output, c.count,
                                        cuda::std::plus<>{}, int(c.len), c.stream);
}

template <class T>
cudaError_t scan_by_key(Call& c) {
  return cub::DeviceScan::InclusiveSumByKey(c.scratch, c.scratch_bytes, (const T*)c.input, (const u32*)c.second_input,
                                            (u32*)c.output, int(c.len), cuda::std::equal_to<>{}, c.stream);
}

template <class T>
cudaError_t sum_segments(Call& c) {
  return cub::DeviceSegmentedReduce::Sum(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, int(c.segments),
                                         c.offsets, c.offsets + 1, c.stream);
}

// It leaves the even elements reversed.
template <class T>
cudaError_t partition_odd(Call& c) {
  return cub::DevicePartition::If(c.scratch, c.scratch_bytes, (const T*)c.input, (T*)c.output, c.count, int(c.len),
                                  IsOdd{}, c.stream);
}

// It is told how many are odd, as `segments`, so that it need not wait for the count.
template <class T>
cudaError_t stable_partition_odd(Call& c) {
  cudaError_t error = partition_odd<T>(c);
  if (!error && c.scratch)
    thrust::reverse(thrust::cuda::par_nosync.on(c.stream), (T*)c.output + c.segments, (T*)c.output + c.len);
  return error;
}

// Each input has `len` keys.
template <class T>
cudaError_t merge(Call& c) {
  return cub::DeviceMerge::MergeKeys(c.scratch, c.scratch_bytes, (const T*)c.input, int(c.len),
                                     (const T*)c.second_input, int(c.len), (T*)c.output, cuda::std::less<>{}, c.stream);
}

// A bin for each of the `segments` least values.
template <class T>
cudaError_t histogram(Call& c) {
  return cub::DeviceHistogram::HistogramEven(c.scratch, c.scratch_bytes, (const T*)c.input, (u32*)c.output,
                                             int(c.segments + 1), T(0), T(c.segments), int(c.len), c.stream);
}

template <class T>
cudaError_t gather(Call& c) {
  const u32* indices = (const u32*)c.second_input;
  if (c.scratch)
    thrust::gather(thrust::cuda::par_nosync.on(c.stream), indices, indices + c.len, (const T*)c.input, (T*)c.output);
  return cudaSuccess;
}

extern "C" const char* run(Call* call) {
  cudaError_t error = BENCHMARK(*call);
  return error ? cudaGetErrorString(error) : nullptr;
}

extern "C" int cub_version() { return CUB_VERSION; }
extern "C" int cuda_version() { return CUDART_VERSION; }
