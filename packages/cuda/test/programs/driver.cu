// The driver API, on PTX that the program holds as text. It runs the cases that its arguments name.
#include <cuda.h>
#include "check.h"

#define GIVES(call, code) EXPECT((call) == code)
#define DONE(call) GIVES(call, CUDA_SUCCESS)

#define HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
#define TWICE ".func (.param .u32 r) twice(.param .u32 x)"
// out[thread] = twice(thread) + offset + bias
const char *KERNEL = HEADER ".extern " TWICE R"(;
.visible .global .u32 bias = 100;
.visible .entry fill(.param .u8 offset, .param .u64 out) {
  .reg .u32 %t, %v, %o; .reg .u64 %p;
  .param .u32 x; .param .u32 r;
  mov.u32 %t, %tid.x; st.param.u32 [x], %t; call (r), twice, (x); ld.param.u32 %v, [r];
  ld.param.u8 %o, [offset]; add.u32 %v, %v, %o; ld.global.u32 %o, [bias]; add.u32 %v, %v, %o;
  ld.param.u64 %p, [out]; mad.wide.u32 %p, %t, 4, %p; st.global.u32 [%p], %v;
  ret;
})";
const char *HELPER = HEADER ".visible " TWICE "{ .reg .u32 %v; ld.param.u32 %v, [x]; add.u32 %v, %v, %v; st.param.u32 [r], %v; ret; }";

CUcontext primary;

void contexts() {
  CUdevice device;
  CUcontext own, found;
  CUdeviceptr data;
  GIVES(cuDeviceGet(&device, 0), CUDA_ERROR_NOT_INITIALIZED);
  DONE(cuInit(0));
  GIVES(cuDeviceGet(&device, 9), CUDA_ERROR_INVALID_DEVICE);
  GIVES(cuMemAlloc(&data, 4), CUDA_ERROR_INVALID_CONTEXT);
  GIVES(cuCtxPopCurrent(&found), CUDA_ERROR_INVALID_CONTEXT);
  DONE(cuDevicePrimaryCtxRetain(&primary, 0));
  DONE(cuCtxSetCurrent(primary));
  DONE(cuCtxCreate(&own, nullptr, 0, 0));
  EXPECT(!cuCtxGetCurrent(&found) && found == own && own != primary);
  DONE(cuCtxDestroy(own));
  EXPECT(!cuCtxGetCurrent(&found) && found == primary);
  const char *name;
  EXPECT(!cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &name) && !strcmp(name, "CUDA_ERROR_INVALID_CONTEXT"));
  GIVES(cuGetErrorName(CUresult(12345), &name), CUDA_ERROR_INVALID_VALUE);
}

void modules() {
  CUlinkState linker;
  CUmodule module;
  CUfunction fill;
  CUdeviceptr out, bias;
  void *linked;
  size_t bytes;
  DONE(cuLinkCreate(0, nullptr, nullptr, &linker));
  for (auto unit : {KERNEL, HELPER}) DONE(cuLinkAddData(linker, CU_JIT_INPUT_PTX, (void *)unit, strlen(unit) + 1, "unit", 0, nullptr, nullptr));
  DONE(cuLinkComplete(linker, &linked, &bytes));
  DONE(cuModuleLoadData(&module, linked));
  DONE(cuLinkDestroy(linker));
  GIVES(cuModuleLoad(&module, "absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
  GIVES(cuModuleGetFunction(&fill, module, "absent"), CUDA_ERROR_NOT_FOUND);
  DONE(cuModuleGetFunction(&fill, module, "fill"));
  EXPECT(!cuModuleGetGlobal(&bias, &bytes, module, "bias") && bytes == 4);
  DONE(cuMemAlloc(&out, 16));

  struct { unsigned char offset; CUdeviceptr out; } given = {7, out};
  void *pointers[] = {&given.offset, &given.out};
  unsigned values[4];
  DONE(cuLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, pointers, nullptr));
  EXPECT(!cuMemcpyDtoH(values, out, 16) && values[0] == 107 && values[3] == 113);
  bytes = sizeof given;
  void *packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &given, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  DONE(cuMemsetD32(bias, 0x10000, 1));
  DONE(cuLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, packed));
  EXPECT(!cuMemcpyDtoH(values, out, 16) && values[3] == 0x10000 + 13);
  GIVES(cuLaunchKernel(fill, 1, 1, 1, 2048, 1, 1, 0, nullptr, pointers, nullptr), CUDA_ERROR_INVALID_VALUE);
  OK(cudaGetLastError());

  int threads, blocks, sms;
  DONE(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  EXPECT(!cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, fill) && threads == 1024);
  EXPECT(!cuOccupancyMaxPotentialBlockSize(&blocks, &threads, fill, nullptr, 0, 600) && threads == 512 && blocks == 4 * sms);
  DONE(cuModuleUnload(module));
}

void memory() {
  CUdeviceptr data, start;
  size_t bytes;
  unsigned short rows[3][4] = {};
  DONE(cuMemAlloc(&data, 64));
  DONE(cuMemsetD8(data, 0, 64));
  DONE(cuMemsetD2D16(data + 2, 16, 0x1234, 2, 3));
  GIVES(cuMemsetD32(data + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = data, copy.srcPitch = 16, copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = rows, copy.dstPitch = 8, copy.WidthInBytes = 8, copy.Height = 3;
  DONE(cuMemcpy2DUnaligned(&copy));
  EXPECT(rows[1][0] == 0 && rows[1][1] == 0x1234 && rows[1][2] == 0x1234 && rows[1][3] == 0 && rows[2][1] == 0);
  EXPECT(!cuMemGetAddressRange(&start, &bytes, data + 9) && start == data && bytes == 64);
  CUmemorytype type;
  EXPECT(!cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, data) && type == CU_MEMORYTYPE_DEVICE);
  GIVES(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(rows)), CUDA_ERROR_INVALID_VALUE);

  CUresult (*release)(CUdeviceptr);
  CUdriverProcAddressQueryResult found;
  DONE(cuGetProcAddress("cuMemFree", (void **)&release, 12000, 0, &found));
  DONE(release(data));
  GIVES(release(data), CUDA_ERROR_INVALID_VALUE);
}

int main(int argc, char **argv) {
  CASE(contexts) CASE(modules) CASE(memory)
}
