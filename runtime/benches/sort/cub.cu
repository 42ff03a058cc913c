// CUB's radix sort behind a C interface, for the benchmark to load.
#include <cub/device/device_radix_sort.cuh>

#include <cstdint>

// With no scratch, this only sets *scratch_bytes. CUB is fastest with 32-bit offsets, so it gets
// those where they are enough.
template <class Key>
static const char* sort(void* scratch, size_t* scratch_bytes, const Key* in, Key* out, size_t len,
                        cudaStream_t stream) {
  auto run = [&](auto count) {
    return cub::DeviceRadixSort::SortKeys(scratch, *scratch_bytes, in, out, count, 0, 8 * sizeof(Key), stream);
  };
  cudaError_t error = len <= INT32_MAX ? run(int(len)) : run(len);
  return error ? cudaGetErrorString(error) : nullptr;
}

#define EXPORT(name, Key)                                                                          \
  extern "C" const char* sort_##name(void* scratch, size_t* scratch_bytes, const Key* in, Key* out, \
                                     size_t len, cudaStream_t stream) {                            \
    return sort(scratch, scratch_bytes, in, out, len, stream);                                     \
  }

EXPORT(u8, uint8_t)
EXPORT(u16, uint16_t)
EXPORT(u32, uint32_t)
EXPORT(u64, uint64_t)
EXPORT(f32, float)
EXPORT(f64, double)

extern "C" int cub_version() { return CUB_VERSION; }
