// Every launch of these programs is one case. Its name goes to standard output, in order.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <vector>

using u8 = uint8_t;
using u32 = uint32_t;
using u64 = unsigned long long;
constexpr int KB = 1 << 10, MB = 1 << 20, SMS = 132;

__host__ __device__ inline u32 mix(u32 h) {
  h = (h ^ h >> 16) * 0x85ebca6b;
  h = (h ^ h >> 13) * 0xc2b2ae35;
  return h ^ h >> 16;
}

__host__ __device__ inline float unit(u32 i) { return (mix(i + 1) >> 8) / 16777216.f; }

__device__ inline u32 threadId() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T> T* zeros(size_t count) {
  T* p;
  cudaMalloc(&p, count * sizeof(T));
  cudaMemset(p, 0, count * sizeof(T));
  return p;
}

template <class F> auto filled(size_t count, F value) {
  using T = decltype(value(0));
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) values[i] = value(i);
  T* p = zeros<T>(count);
  cudaMemcpy(p, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

/** Waits for the launch before it, and names it. */
template <class... Values> void name(const char* format, Values... values) {
  cudaError_t error = cudaGetLastError();
  if (error || (error = cudaDeviceSynchronize())) fprintf(stderr, "%s: %s\n", format, cudaGetErrorName(error)), exit(1);
  printf(format, values...), puts("");
}
