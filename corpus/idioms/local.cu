// Arrays that stay in local memory, because their indices are not known.
#include "idioms.cuh"

// Elimination with row swaps, on a matrix of each thread's own.
template <int MOST> __global__ void eliminate(float* out, int n) {
  float a[MOST][MOST];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = unit(threadId() * 256 + i * n + j);
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++) if (a[i][k] > a[pivot][k]) pivot = i;
    for (int j = k; j < n; j++) { float t = a[k][j]; a[k][j] = a[pivot][j], a[pivot][j] = t; }
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
  }
  out[threadId()] = a[n - 1][n - 1];
}

template <int MOST> __global__ void powers(double* out, int n, int times) {
  double a[MOST * MOST], b[MOST * MOST];
  for (int i = 0; i < n * n; i++) a[i] = unit(threadId() + i) / n;
  for (int time = 0; time < times; time++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        b[i * n + j] = 0;
        for (int k = 0; k < n; k++) b[i * n + j] += a[i * n + k] * a[k * n + j];
      }
    for (int i = 0; i < n * n; i++) a[i] = b[i] + .01;
  }
  out[threadId()] = a[n];
}

// Each load reads what the store before it wrote.
template <int WORDS> __global__ void chain(u32* out, u32 mask, u32 spread, int steps) {
  volatile u32 a[WORDS];
  for (u32 i = 0; i <= mask; i++) a[i] = i;
  for (int step = 0; step < steps; step++) {
    u32 at = step + threadIdx.x * spread;
    a[(at + 1) & mask] = a[at & mask] + 1;
  }
  out[threadId()] = a[0];
}

int main() {
  double* out = zeros<double>(MB);
  for (auto [blocks, threads] : {std::pair{8, 32}, {SMS, 128}, {SMS, 768}}) {
    eliminate<6><<<blocks, threads>>>((float*)out, 6), name("elimination of 6, %d x %d", blocks, threads);
    eliminate<12><<<blocks, threads>>>((float*)out, 12), name("elimination of 12, %d x %d", blocks, threads);
    powers<4><<<blocks, threads>>>(out, 3, 8), name("powers of 3, %d x %d", blocks, threads);
    powers<8><<<blocks, threads>>>(out, 6, 2), name("powers of 6, %d x %d", blocks, threads);
    for (u32 words : {8, 128})
      for (u32 spread : {0, 1}) chain<128><<<blocks, threads>>>((u32*)out, words - 1, spread, spread ? 64 : 256), name("chain in %d words, lanes %d apart, %d x %d", words, spread, blocks, threads);
  }
}
