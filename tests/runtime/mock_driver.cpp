// A driver with GPUs of compute capability 9.0, 9.5 and 99.0, which run nothing. It writes each image
// that it loads, up to its first NUL, to the file `loaded` in the folder of LD_LIBRARY_PATH. Define VERSION first.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) int name() { return 0; }
#define GIVES(name, Type, value) int name(Type* out) { *out = value; return 0; }
#define GIVES_HANDLE(name) GIVES(name, size_t, 16)

GIVES(cuDriverGetVersion, int, VERSION)
GIVES(cuDeviceGetCount, int, 3)
GIVES(cuDeviceTotalMem_v2, size_t, 1 << 30)
GIVES(cuModuleGetFunctionCount, unsigned, 0)

int cuDeviceGet(int* gpu, int ordinal) { *gpu = ordinal; return 0; }
int cuDeviceGetName(char* name) { strcpy(name, "Mock"); return 0; }
int cuGetErrorString(int, const char** text) { *text = "mock"; return 0; }

int cuDeviceGetAttribute(int* value, int attribute, int gpu) {
    const int MAJOR = 75, MINOR = 76;
    *value = attribute == MAJOR ? (gpu == 2 ? 99 : 9) : attribute == MINOR ? (gpu == 1 ? 5 : 0) : 1024;
    return 0;
}

int cuFuncGetAttribute(int* value, int attribute) {
    const int MAX_THREADS = 0;
    *value = attribute == MAX_THREADS ? 1024 : 0;
    return 0;
}

int cuMemAllocAsync(void** memory, size_t bytes) { *memory = calloc(bytes, 1); return 0; }
int cuMemAllocFromPoolAsync(void** memory, size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuMemAlloc_v2(void** memory, size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuMemHostAlloc(void** memory, size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuModuleGetGlobal_v2(void** memory) { return cuMemAllocAsync(memory, 256); }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); return 0; }

int cuModuleLoadData(size_t* module, const char* image) {
    char path[4096];
    snprintf(path, sizeof path, "%s/loaded", getenv("LD_LIBRARY_PATH"));
    FILE* file = fopen(path, "w");
    fputs(image, file);
    *module = 16;
    return fclose(file);
}

static char* linked;

int cuLinkAddData_v2(void*, int kind, const char* data) {
    return asprintf(&linked, "linked %s %s", kind == 0 ? "CUBIN" : kind == 1 ? "PTX" : "other", data) < 0;
}

int cuLinkComplete(void*, char** image, size_t* bytes) {
    *image = linked;
    *bytes = strlen(linked) + 1;
    return 0;
}

GIVES_HANDLE(cuCtxGetCurrent)
GIVES_HANDLE(cuDeviceGetMemPool)
GIVES_HANDLE(cuDevicePrimaryCtxRetain)
GIVES_HANDLE(cuEventCreate)
GIVES_HANDLE(cuMemPoolCreate)
GIVES_HANDLE(cuModuleGetFunction)
GIVES_HANDLE(cuStreamCreate)
int cuStreamIsCapturing(void*, int* status) { return *status = 0; }

SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuFuncGetName)
SUCCEEDS(cuFuncLoad)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuInit)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuLaunchKernelEx)
SUCCEEDS(cuLinkAddFile_v2)
SUCCEEDS(cuLinkCreate_v2)
SUCCEEDS(cuLinkDestroy)
SUCCEEDS(cuMemFreeAsync)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemPoolDestroy)
SUCCEEDS(cuMemPoolGetAttribute)
SUCCEEDS(cuMemPoolSetAttribute)
SUCCEEDS(cuMemPoolTrimTo)
SUCCEEDS(cuMemcpyDtoDAsync_v2)
SUCCEEDS(cuMemcpyHtoDAsync_v2)
SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(cuModuleEnumerateFunctions)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamQuery)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
