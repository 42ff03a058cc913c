// Launches from the device.

namespace ws::spawn {

// A closure from the host. It refers to nothing but buffers, so a child can have a copy.
template <class Code>
struct FromHost {
  Code code;
  template <class... A> WS_FN auto operator()(A... arguments) const { return code(arguments...); }
};

template <class Code> WS_FN FromHost<Code> from_host(Code code) { return {code}; }

template <class F> constexpr bool is_from_host = false;
template <class Code> constexpr bool is_from_host<FromHost<Code>> = true;

template <class F>
WS_FN auto closure(const F& given) {
  static_assert(is_from_host<Bare<decltype(peel(given))>>,
                "a child kernel takes only closures from the host: pass on an impl Fn parameter");
  return peel(given);
}

template <usize N>
WS_FN usize product(const Array<usize, N>& shape) {
  usize count = 1;
  for (usize axis = 0; axis < N; axis++) count *= as_slice(shape).data[axis];
  return count;
}

// Why a child was not launched. cpu/children.rs declares the same layout.
struct Refusal {
  enum Cause : u64 { None, Pending, SharedMemory, Threads, Other } cause;
  u64 needed, limit;
};

#ifdef __CUDACC__

WS_FN bool is_in_buffer(const void* place) {
  // Unlike `__isGlobal`, this is beyond the optimiser's guesses about address spaces.
  u32 is_global;
  asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_global) : "l"(place));
  return is_global;
}

static __device__ __noinline__ Refusal explain(cudaError_t error, const void* kernel, u32 threads, usize shared_bytes) {
  if (error == cudaErrorLaunchPendingCountExceeded) {
    size_t limit = 0;
    cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount);
    return {Refusal::Pending, limit};
  }
  cudaFuncAttributes needs;
  int gpu, most;
  if (cudaFuncGetAttributes(&needs, kernel) || cudaGetDevice(&gpu) ||
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu)) {
    return {Refusal::Other, error};
  }
  if (shared_bytes > most - needs.sharedSizeBytes) {
    usize needed = shared_bytes + needs.sharedSizeBytes;
    return {Refusal::SharedMemory, needed < shared_bytes ? MAX<usize> : needed, u64(most)};
  }
  if (threads > needs.maxThreadsPerBlock) return {Refusal::Threads, threads, u64(needs.maxThreadsPerBlock)};
  return {Refusal::Other, error};
}

template <auto KERNEL, class... A>
WS_FN Refusal request(u32, Dim3 blocks, Dim3 threads, usize shared_bytes, bool after, A... arguments) {
  cudaError_t error = cudaErrorInvalidConfiguration;
  if (shared_bytes <= MAX<i32>) {
    KERNEL<<<dim3(blocks.x, blocks.y, blocks.z), dim3(threads.x, threads.y, threads.z), shared_bytes,
             after ? cudaStreamTailLaunch : cudaStreamFireAndForget>>>(arguments...);
    // Nothing else tells of a launch that is dropped.
    error = cudaGetLastError();
  }
  return error ? explain(error, (const void*)KERNEL, threads.x * threads.y * threads.z, shared_bytes) : Refusal{};
}

#else

// cpu/children.rs declares the same layout.
struct Request {
  void (*entry)(Context*, void**);
  const void* arguments;
  usize argument_bytes, shared_bytes;
  Dim3 blocks, threads;
  u32 kernel;
  bool after;
  Refusal refusal;
};

// A worker has its block's shared memory just below its stacks.
inline bool is_in_buffer(const void* place) {
  const u8* end = context->checking.stacks + context->checking.stacks_bytes;
  return usize(place) - usize(context->static_shared) >= usize(end - context->static_shared);
}

template <class Call>
void run_thread(Context* given, void** arguments) {
  context = given;
  alignas(Call) u8 call[sizeof(Call)];
  __builtin_memcpy(call, arguments[0], sizeof(Call));
  (*(Call*)call)();
}

template <auto KERNEL, class... A>
inline Refusal request(u32 kernel, Dim3 blocks, Dim3 threads, usize shared_bytes, bool after, A... arguments) {
  auto call = [=] { KERNEL(arguments...); };
  Request request{run_thread<decltype(call)>, &call, sizeof(call), shared_bytes, blocks, threads, kernel, after};
  context->spawn(context->spawn_queue, &request);
  return request.refusal;
}

#endif

template <class T>
WS_FN void check_slice(Slice<T> slice, u32 position, Site site) {
  if (slice.len > 0 && !is_in_buffer(slice.data)) {
    fail(site, "argument {} of the child kernel is in local or shared memory, which a child cannot reach; "
               "pass a part of a buffer", position);
  }
  if constexpr (is_reference<T>) {
    for (usize i = 0; i < slice.len; i++) check_slice(slice.data[i], position, site);
  }
}

WS_FN const char* words(Refusal::Cause cause) {
  switch (cause) {
    case Refusal::Pending:
      return "cannot spawn: {} grids are waiting or running, which is the limit; raise it with "
             "`Device::set_spawn_limit`";
    case Refusal::SharedMemory:
      return "the child kernel needs {} bytes of shared memory per block, but the limit is {}";
    case Refusal::Threads:
      return "the child kernel needs {} threads per block (`#[kernel(threads = ..)]` makes its registers "
             "fit), but the limit is {}";
    default:
      return "cannot spawn: the device runtime gave its error {}";
  }
}

template <auto KERNEL, class Sizes, class... A>
WS_FN Unit launch(u32 kernel, Sizes sizes, bool after, Site site, A... arguments) {
  constexpr usize BYTES = [] {
    usize end = 0;
    ((end = (end + alignof(A) - 1) / alignof(A) * alignof(A) + sizeof(A)), ...);
    return end;
  }();
  static_assert(BYTES <= 4096, "a child kernel can have at most 4096 bytes of arguments: pass a slice");
  Dim3 blocks = bit_cast<Dim3>(sizes.blocks), threads = bit_cast<Dim3>(sizes.threads);
  if (blocks.x == 0 || blocks.y == 0 || blocks.z == 0) return {};
  Refusal refusal = request<KERNEL>(kernel, blocks, threads, sizes.shared_bytes, after, arguments...);
  if (refusal.cause) fail(site, words(refusal.cause), refusal.needed, refusal.limit);
  return {};
}

}  // namespace ws::spawn

