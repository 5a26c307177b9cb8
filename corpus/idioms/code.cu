// Kernels with much code: run once from cold caches, skipped through, and in loops that outgrow the instruction caches.
#include "idioms.cuh"

// 64 instructions, which are 1 KB, in four chains.
__device__ __forceinline__ void kilobyte(float (&x)[4], int salt) {
#pragma unroll
  for (int i = 0; i < 64; i++) x[i % 4] = x[i % 4] * x[i % 4] + (salt * 64 + i) * 1e-6f;
}

template <int KILOBYTES> __global__ void loop(float* out, int trips, int stagger) {
  float x[4] = {unit(threadIdx.x) / 4, out[0], out[1], out[2]};
  for (int wait = threadIdx.x / 32 * stagger; wait > 0; wait--) x[0] *= x[0];
#pragma unroll 1
  for (int trip = 0; trip < trips; trip++)
#pragma unroll
    for (int part = 0; part < KILOBYTES; part++) kilobyte(x, part);
  out[3 + threadId()] = x[0] + x[1] + x[2] + x[3];
}

// Runs one in `every` of 32 parts, and jumps over the others.
template <int KILOBYTES> __global__ void skipping(float* out, int every) {
  float x[4] = {unit(threadIdx.x) / 4, 0, .1, .2};
#pragma unroll
  for (int part = 0; part < 32; part++) {
    x[1] += x[0] * x[2];
    if (((part + 1) & (every - 1)) == 0)
#pragma unroll
      for (int i = 0; i < KILOBYTES; i++) kilobyte(x, part * KILOBYTES + i);
  }
  out[3 + threadId()] = x[0] + x[1] + x[2] + x[3];
}

float* out;

template <int KILOBYTES> void measure() {
  int trips = std::max(3, 128 / KILOBYTES);
  for (int blocks : {1, SMS}) loop<KILOBYTES><<<blocks, 32>>>(out, 1, 0), name("%d KB once, %d x 32", KILOBYTES, blocks);
  loop<KILOBYTES><<<16, 512>>>(out, 1, 0), name("%d KB once, 16 x 512", KILOBYTES);
  for (auto [blocks, threads] : {std::pair{1, 32}, {SMS, 32}, {1, 128}, {8, 512}})
    loop<KILOBYTES><<<blocks, threads>>>(out, trips, 0), name("%d KB %d times, %d x %d", KILOBYTES, trips, blocks, threads);
  loop<KILOBYTES><<<8, 512>>>(out, trips, 200), name("%d KB %d times, 8 x 512 out of step", KILOBYTES, trips);
}

int main() {
  out = zeros<float>(MB);
  measure<1>(), measure<4>(), measure<16>(), measure<28>(), measure<48>(), measure<96>(), measure<160>(), measure<256>();
  for (int every : {64, 4, 1}) {
    skipping<1><<<SMS, 32>>>(out, every), name("one in %d parts of 1 KB", every);
    skipping<4><<<SMS, 32>>>(out, every), name("one in %d parts of 4 KB", every);
  }
}
