// program ELEMENTS ROUNDS MANAGED_MB: each round copies an array to the GPU, smooths it there, and copies it back.
// The managed memory is filled and then left alone, as most of it is by a launch on a large data set.
#include <cstdlib>
#include <cstring>
#include <vector>

__global__ void smooth(const int *in, int *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, n - 1)]) / 3 + 1;
}

int main(int, char **argv) {
  const int n = atoi(argv[1]), rounds = atoi(argv[2]), managedMb = atoi(argv[3]);
  std::vector<int> values(n);
  int *in, *out, *managed;
  if (managedMb > 0) {
    cudaMallocManaged(&managed, (size_t)managedMb << 20);
    memset(managed, 1, (size_t)managedMb << 20);
  }
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(int));
  for (int round = 0; round < rounds; round++) {
    cudaMemcpy(in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    smooth<<<(n + 255) / 256, 256>>>(in, out, n);
    cudaMemcpy(values.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  }
  return values != std::vector<int>(n, rounds);
}
