// Kinds of instruction that the corpus's applications hardly use. Inputs are small whole numbers, so results are exact.
// nvcc -ptx -arch=sm_80 kinds.cu
#include <cuda_fp16.h>
#include <mma.h>

// A sliding dot product over 64 pairs of halves.
extern "C" __global__ void filter_f16(const half2 *x, const half2 *taps, half2 *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  half2 sum = __float2half2_rn(0);
#pragma unroll 4
  for (int k = 0; k < 64; k++) sum = __hfma2(__habs2(__hsub2(x[i + k], taps[k])), taps[k], sum);
  y[i] = sum;
}

// Each warp makes one 16 x 16 tile of the product of two square matrices.
extern "C" __global__ void product_wmma(const half *a, const half *b, float *c, int side) {
  using namespace nvcuda::wmma;
  const int row = 16 * blockIdx.y, column = 16 * (blockIdx.x * blockDim.y + threadIdx.y);
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
#pragma unroll 1
  for (int k = 0; k < side; k += 16) {
    load_matrix_sync(left, a + row * side + k, side);
    load_matrix_sync(right, b + k * side + column, side);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * side + column, sum, side, mem_row_major);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

extern "C" __global__ void recurse(const int *n, int *result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  result[i] = fibonacci(n[i]);
}
