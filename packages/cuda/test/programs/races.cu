// Each case runs one kernel. With a second argument it has its mistake, at the lines that carry its name.
#include <cooperative_groups.h>
#include "check.h"

__global__ void reverse(int *out, bool is_wrong) {
  __shared__ int held[64];
  for (int round = 0; round < 2; round++) {
    held[threadIdx.x] = round; // barrier
    __syncthreads();
    out[threadIdx.x] = held[63 - threadIdx.x]; // barrier
    if (!is_wrong) __syncthreads();
  }
}

__global__ void swap_pairs(int *out, bool is_wrong) {
  __shared__ int held[32];
  held[threadIdx.x] = threadIdx.x; // lanes
  if (!is_wrong) __syncwarp();
  out[threadIdx.x] = held[threadIdx.x ^ 1]; // lanes
}

__global__ void count(int *total) { atomicAdd(total, 1); } // uncleared
__global__ void count_plainly(int *total) { *total += 1; } // blocks streams

__global__ void mark(char *marks, bool is_wrong) { marks[is_wrong ? threadIdx.x / 2 : threadIdx.x] = 1; } // bytes

template <bool is_wrong> __global__ void sum_in_last_block(int *words) {
  words[1 + blockIdx.x] = blockIdx.x; // fence
  if (!is_wrong) __threadfence();
  if (atomicAdd(words, 1) == gridDim.x - 1) words[9] = words[1] + words[2]; // fence
}

__global__ void half_filled(int *out, bool is_wrong) {
  __shared__ int held[64];
  if (!is_wrong || threadIdx.x < 32) held[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = held[63 - threadIdx.x]; // unfilled
}

__global__ void rotate(int *words, bool is_wrong) {
  words[blockIdx.x] = 1; // grid
  if (!is_wrong) cooperative_groups::this_grid().sync();
  words[8 + blockIdx.x] = words[blockIdx.x ^ 1]; // grid
}

int main(int argc, char **argv) {
  bool is_wrong = argc > 2;
  int *words;
  cudaStream_t streams[2];
  void *arguments[] = {&words, &is_wrong};
  auto is = [&](const char *name) { return !strcmp(argv[1], name) || !strcmp(argv[1], "all"); };
  for (cudaStream_t &each : streams) OK(cudaStreamCreate(&each));
  OK(cudaMalloc(&words, 256));
  if (!is("uncleared") || !is_wrong) OK(cudaMemset(words, 0, 256));
  if (is("fence")) (is_wrong ? sum_in_last_block<true> : sum_in_last_block<false>)<<<2, 1>>>(words);
  if (is("barrier")) reverse<<<1, 64>>>(words, is_wrong);
  if (is("lanes")) swap_pairs<<<1, 32>>>(words, is_wrong);
  if (is("uncleared")) count<<<2, 64>>>(words);
  if (is("blocks")) count_plainly<<<1 + is_wrong, 1>>>(words);
  if (is("streams")) for (int at = 0; at < 2; at++) count_plainly<<<1, 1, 0, streams[at * is_wrong]>>>(words);
  if (is("bytes")) mark<<<1, 64>>>((char *)words, is_wrong);
  if (is("unfilled")) half_filled<<<1, 64>>>(words, is_wrong);
  if (is("grid")) OK(cudaLaunchCooperativeKernel((void *)rotate, 2, 1, arguments));
  OK(cudaDeviceSynchronize());
}
