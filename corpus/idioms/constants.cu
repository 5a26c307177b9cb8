// Tables in constant memory: indexed by lane, and larger than the constant cache.
#include "idioms.cuh"

__constant__ u32 table[16 * KB];

// Each group of `together` lanes follows a chain of its own.
__global__ void chained(u32* out, u32 mask, int together, int steps) {
  u32 at = mix(threadId() / together);
  for (int step = 0; step < steps; step++) at = table[at & mask] + (at >> 3) + step;
  out[threadId()] = at;
}

__global__ void strided(u32* out, u32 mask, int stride, int steps) {
  u32 sum = 0;
  for (int step = 0; step < steps; step++) sum += table[(threadIdx.x % 32 * stride + step) & mask];
  out[threadId()] = sum;
}

// All warps go through the table in the same order, as with the atoms of a molecule.
__global__ void swept(float* out, int words, int passes) {
  float x = threadIdx.x, sum = 0;
  for (int pass = 0; pass < passes; pass++)
    for (int i = 0; i < words; i += 2) sum += (x - __uint_as_float(table[i])) * __uint_as_float(table[i + 1]);
  out[threadId()] = sum;
}

int main() {
  std::vector<u32> values(16 * KB);
  for (u32 i = 0; i < values.size(); i++) values[i] = mix(i) >> 3;
  cudaMemcpyToSymbol(table, values.data(), 64 * KB);
  u32* out = zeros<u32>(MB);
  for (int threads : {32, 1024})
    for (int bytes : {256, 2 * KB, 4 * KB, 16 * KB, 64 * KB}) {
      for (int together : {32, 8, 1})
        chained<<<SMS, threads>>>(out, bytes / 4 - 1, together, together == 1 ? 32 : 128), name("chains, %d B, %d indices, %d threads", bytes, 32 / together, threads);
      swept<<<threads == 32 ? SMS : 16, threads>>>((float*)out, bytes / 4, std::max(1, 4 * KB / bytes)), name("sweep, %d B, %d threads", bytes, threads);
    }
  for (int stride : {0, 1, 4, 16, 64}) strided<<<SMS, 1024>>>(out, 16 * KB - 1, stride, 64), name("lanes %d words apart", stride);
}
